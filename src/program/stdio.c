/*
 * stdio.c
 *		"ai-gateway mcp": MCP on stdin and stdout, as one agent.
 *
 * The main thread reads.  It answers at once what needs no database, and notes
 * cancellations, so both work during a query.  The rest waits its turn for a
 * second thread, which has the connection.
 *
 * A script closes stdin and still wants its answers.  A client that leaves
 * also closes stdout or sends a signal, and that cancels what it has asked.
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "mcp.h"

#define MAX_WAITING 256

/*
 * A line with its inner objects and arrays emptied.  It has the id of a
 * request that cannot be read, for which the client would else wait in vain.
 */
typedef struct Outline
{
	char text[512];
	size_t length;
	long depth;
	bool in_string;
	bool is_escaped;
} Outline;

typedef struct Request
{
	struct Request *next;
	char *text;
	cJSON *message;
	char *id;
	const char *version;
	atomic_bool cancelled;
} Request;

/* A request stays in the queue while it is being answered. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Request *queue;
static bool input_ended;

static atomic_bool signalled;
static Link agent_link;

/* It takes the text, which may be NULL. */
static void
send_line(char *text)
{
	if (text == NULL)
		return;
	flockfile(stdout);
	fputs(text, stdout);
	fputc('\n', stdout);
	fflush(stdout);
	funlockfile(stdout);
	free(text);
}

static void
free_request(Request *request)
{
	cJSON_Delete(request->message);
	free(request->text);
	free(request->id);
	free(request);
}

static bool
has_cancelled(void *request)
{
	struct pollfd output = {STDOUT_FILENO, 0, 0};

	return ((Request *) request)->cancelled || signalled ||
		   poll(&output, 1, 0) > 0;
}

/* Returns the version, which "initialize" sets. */
static const char *
answer(Request *request)
{
	const char *session = getenv("AI_GATEWAY_SESSION");
	Caller caller = {&agent_link, session && *session ? session : NULL, NULL,
					 has_cancelled, request};
	Exchange exchange = {
		.caller = &caller, .text = request->text, .version = request->version};
	char *text = has_cancelled(request)
					 ? NULL
					 : mcp_answer(&exchange, request->message);

	if (has_cancelled(request))
		free(text);
	else
		send_line(text);
	return exchange.version;
}

static void *
work(void *unused)
{
	pthread_mutex_lock(&lock);
	while (queue != NULL || !input_ended)
	{
		Request *request = queue;

		if (request == NULL)
		{
			pthread_cond_wait(&changed, &lock);
			continue;
		}
		pthread_mutex_unlock(&lock);
		answer(request);
		pthread_mutex_lock(&lock);
		queue = request->next;
		free_request(request);
	}
	pthread_mutex_unlock(&lock);
	link_close(&agent_link);
	return NULL;
}

static bool
enqueue(Request *request)
{
	Request **end = &queue;
	int waiting = 0;

	pthread_mutex_lock(&lock);
	for (; *end != NULL; end = &(*end)->next)
		waiting++;
	if (waiting < MAX_WAITING)
		*end = request;
	pthread_mutex_unlock(&lock);
	pthread_cond_broadcast(&changed);
	return waiting < MAX_WAITING;
}

static void
note_cancellation(const cJSON *message)
{
	char *id = mcp_cancelled_id(message);

	pthread_mutex_lock(&lock);
	for (Request *request = queue; request && id; request = request->next)
		if (is_equal(request->id, id))
			request->cancelled = true;
	pthread_mutex_unlock(&lock);
	free(id);
}

static void
add_to_outline(Outline *outline, char c)
{
	bool opens = !outline->in_string && (c == '{' || c == '[');
	bool closes = !outline->in_string && (c == '}' || c == ']');

	outline->depth -= closes;
	if (outline->depth <= 1 && outline->length < sizeof(outline->text) - 1)
		outline->text[outline->length++] = c;
	outline->depth += opens;

	if (c == '"' && !outline->is_escaped)
		outline->in_string = !outline->in_string;
	outline->is_escaped = c == '\\' && !outline->is_escaped;
}

static void
refuse_line(const Outline *outline, const char *problem)
{
	const char *unused;
	cJSON *message = json_parse(outline->text, outline->length, &unused);

	send_line(mcp_refusal(json_get(message, "method") ? message : NULL,
						  RPC_PARSE_ERROR, problem));
	cJSON_Delete(message);
}

/* "line" is NULL if it was too long.  Returns the version from then on. */
static const char *
receive(const char *line, size_t length, const Outline *outline,
		const char *version)
{
	const char *problem = "the message is longer than 1 MiB";
	cJSON *message = line ? json_parse(line, length, &problem) : NULL;
	const char *method = json_text(message, "method");
	Request *request;

	if (message == NULL)
	{
		refuse_line(outline, problem);
		return version;
	}
	note_cancellation(message);
	request = allocate(sizeof(Request));
	*request = (Request){NULL,	  format("%s", line),
						 message, mcp_id(json_get(message, "id")),
						 version, false};

	if (!cJSON_IsArray(message) && !starts_with(method, "tools/") &&
		!starts_with(method, "resources/"))
		version = answer(request);
	else if (enqueue(request))
		return version;
	else
		send_line(
			mcp_refusal(message, RPC_INTERNAL_ERROR,
						"too many requests are waiting; send it again later"));
	free_request(request);
	return version;
}

static void
read_input(void)
{
	char *line = allocate(MAX_MESSAGE_BYTES + 1);
	const char *version = NULL;
	Outline outline = {0};
	size_t length = 0;
	int c;

	do
	{
		c = getchar_unlocked();
		if (c != '\n' && c != EOF)
		{
			if (length < MAX_MESSAGE_BYTES)
				line[length] = (char) c;
			length++;
			add_to_outline(&outline, (char) c);
			continue;
		}
		line[length < MAX_MESSAGE_BYTES ? length : MAX_MESSAGE_BYTES] = '\0';
		if (length > strspn(line, " \t\r"))
			version = receive(length <= MAX_MESSAGE_BYTES ? line : NULL,
							  length, &outline, version);
		outline = (Outline){0};
		length = 0;
	} while (c != EOF);
	free(line);
}

/* Ends the input, whether or not a read has begun.  A second signal kills. */
static void
handle_signal(int number)
{
	signalled = true;
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
}

/* Signals are left to this thread, whose read they must interrupt. */
static pthread_t
start_worker(void)
{
	struct sigaction action = {.sa_handler = handle_signal,
							   .sa_flags = SA_RESTART | SA_RESETHAND};
	sigset_t signals;
	pthread_t worker;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	if (pthread_create(&worker, NULL, work, NULL) != 0)
		die("could not start a thread");
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
	return worker;
}

int
run_mcp(void)
{
	pthread_t worker = start_worker();

	read_input();
	pthread_mutex_lock(&lock);
	input_ended = true;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
	pthread_join(worker, NULL);
	return EXIT_SUCCESS;
}
