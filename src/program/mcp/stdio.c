/*
 * stdio.c
 *		"ai-gateway mcp": MCP on stdin and stdout, as one agent or person.
 *
 * What needs no database is answered as it is read; the rest waits its turn.
 * While a call runs we go on reading now and then, so ping and cancellation
 * work during a query.
 *
 * A script closes stdin and still wants its answers.  A client that leaves
 * also closes stdout or sends a signal, and that cancels what it has asked.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "program/mcp/mcp.h"

#define MAX_WAITING 256
#define CHUNK_BYTES 65536

/*
 * A line with its inner objects and arrays emptied.  When a request is too
 * long or malformed, its outline may still give its id, without which the
 * client could not tell which request our refusal answers.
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
	bool cancelled;
} Request;

/* A request stays in the queue while it is being answered. */
static Request *queue;
static bool input_ended;

static volatile sig_atomic_t signalled;
static Link agent_link;

static void read_input(void);

/* Sends the text and frees it; does nothing for NULL. */
static void
send_line(char *text)
{
	if (text == NULL)
		return;
	puts(text);
	fflush(stdout);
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
is_unwanted(const Request *request)
{
	struct pollfd output = {STDOUT_FILENO, 0, 0};

	return request->cancelled || signalled || poll(&output, 1, 0) > 0;
}

/* Reads a bounded amount, so that a flood cannot keep us from the call. */
static void
read_what_has_come(void)
{
	struct pollfd input = {STDIN_FILENO, POLLIN, 0};

	for (int taken = 0; taken <= MAX_MESSAGE_BYTES; taken += CHUNK_BYTES)
	{
		if (input_ended || poll(&input, 1, 0) <= 0)
			return;
		read_input();
	}
}

static bool
has_cancelled(void *request)
{
	read_what_has_come();
	return is_unwanted(request);
}

static bool
needs_database(const cJSON *message)
{
	const char *method = json_text(message, "method");

	return cJSON_IsArray(message) || starts_with(method, "tools/") ||
		   starts_with(method, "resources/");
}

/* One that has no version is refused by mcp_answer(), before any call. */
static char *
find_answer(Exchange *exchange, const cJSON *message)
{
	if (options.url != NULL && needs_database(message) &&
		(exchange->version != NULL || mcp_meta_version(message) != NULL))
		return relay_answer(exchange, message);
	return mcp_answer(exchange, message);
}

/* Returns the version, which "initialize" sets. */
static const char *
answer(Request *request)
{
	const char *session = getenv("AI_GATEWAY_SESSION");
	Caller caller = {.link = &agent_link,
					 .session = session && *session ? session : NULL,
					 .has_cancelled = has_cancelled,
					 .context = request};
	Exchange exchange = {
		.caller = &caller, .text = request->text, .version = request->version};
	char *text =
		is_unwanted(request) ? NULL : find_answer(&exchange, request->message);

	if (is_unwanted(request))
		free(text);
	else
		send_line(text);
	return exchange.version;
}

static bool
enqueue(Request *request)
{
	Request **end = &queue;
	int waiting = 0;

	for (; *end != NULL; end = &(*end)->next)
		waiting++;
	if (waiting < MAX_WAITING)
		*end = request;
	return waiting < MAX_WAITING;
}

static void
note_cancellation(const cJSON *message)
{
	char *id = mcp_cancelled_id(message);

	for (Request *request = queue; request && id; request = request->next)
		if (is_equal(request->id, id))
			request->cancelled = true;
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

	if (!needs_database(message))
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
take_character(char c)
{
	static char line[MAX_MESSAGE_BYTES + 1];
	static size_t length;
	static Outline outline;
	static const char *version;

	if (c != '\n')
	{
		if (length < MAX_MESSAGE_BYTES)
			line[length] = c;
		length++;
		add_to_outline(&outline, c);
		return;
	}
	line[length < MAX_MESSAGE_BYTES ? length : MAX_MESSAGE_BYTES] = '\0';
	if (length > strspn(line, " \t\r"))
		version = receive(length <= MAX_MESSAGE_BYTES ? line : NULL, length,
						  &outline, version);
	outline = (Outline){0};
	length = 0;
}

static void
read_input(void)
{
	static char chunk[CHUNK_BYTES];
	ssize_t length = read(STDIN_FILENO, chunk, sizeof(chunk));

	for (ssize_t i = 0; i < length; i++)
		take_character(chunk[i]);
	input_ended = length <= 0;
	if (input_ended)
		take_character('\n');
}

/* Ends the input, whether or not a read has begun.  A second signal kills. */
static void
handle_signal(int number)
{
	signalled = true;
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
}

int
run_mcp(void)
{
	struct sigaction action = {.sa_handler = handle_signal,
							   .sa_flags = SA_RESTART | SA_RESETHAND};

	if (options.url != NULL)
		relay_start();
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	while (queue != NULL || !input_ended)
	{
		Request *request = queue;

		if (request == NULL)
		{
			read_input();
			continue;
		}
		if (request->next != NULL)
			read_what_has_come();
		answer(request);
		queue = request->next;
		free_request(request);
	}
	link_close(&agent_link);
	return EXIT_SUCCESS;
}
