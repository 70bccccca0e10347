/*
 * stdio.c
 *		"ai-gateway mcp": MCP on stdin and stdout, as one agent.
 *
 * The main thread reads.  It answers at once what needs no database, and notes
 * cancellations, so both work during a query.  The rest waits its turn for a
 * second thread, which has the connection.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "mcp.h"

#define MAX_WAITING 256

/* A script closes stdin and still wants its answers; a client that left does
 * not. */
#define SECONDS_AFTER_INPUT 1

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
	return ((Request *) request)->cancelled;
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
	char *text =
		request->cancelled ? NULL : mcp_answer(&exchange, request->message);

	if (request->cancelled)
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
		pthread_cond_broadcast(&changed);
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

/* "line" is NULL if it was too long.  Returns the version from then on. */
static const char *
receive(const char *line, size_t length, const char *version)
{
	const char *problem = "the message is longer than 1 MiB";
	cJSON *message = line ? json_parse(line, length, &problem) : NULL;
	const char *method = json_text(message, "method");
	Request *request;

	if (message == NULL)
	{
		send_line(mcp_refusal(NULL, RPC_PARSE_ERROR, problem));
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

/* Waits for as long as requests are being finished, then cancels the rest. */
static void
end_input(void)
{
	struct timespec deadline;

	pthread_mutex_lock(&lock);
	input_ended = true;
	pthread_cond_broadcast(&changed);
	do
	{
		clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_sec += SECONDS_AFTER_INPUT;
	} while (queue != NULL &&
			 pthread_cond_timedwait(&changed, &lock, &deadline) == 0);

	for (Request *request = queue; request; request = request->next)
		request->cancelled = true;
	pthread_mutex_unlock(&lock);
}

int
run_mcp(void)
{
	char *line = allocate(MAX_MESSAGE_BYTES + 1);
	const char *version = NULL;
	pthread_t worker;
	size_t length = 0;
	int c;

	if (pthread_create(&worker, NULL, work, NULL) != 0)
		die("could not start a thread");
	do
	{
		c = getchar_unlocked();
		if (c != '\n' && c != EOF)
		{
			if (length < MAX_MESSAGE_BYTES)
				line[length] = (char) c;
			length++;
			continue;
		}
		line[length < MAX_MESSAGE_BYTES ? length : MAX_MESSAGE_BYTES] = '\0';
		if (length > strspn(line, " \t\r"))
			version = receive(length <= MAX_MESSAGE_BYTES ? line : NULL,
							  length, version);
		length = 0;
	} while (c != EOF);

	end_input();
	pthread_join(worker, NULL);
	free(line);
	return EXIT_SUCCESS;
}
