/*
 * mcp_route.c
 *		/mcp: Streamable HTTP, with one JSON reply to each POST.
 *
 * No state is kept.  A legacy client is given a session id all the same,
 * because it cancels by a request's id, which other clients of its agent use
 * too.
 */
#include "program/mcp/mcp.h"
#include "program/http/server.h"

#define MAX_CANCELLATION_BYTES 8192

static bool
is_base64_of(const char *encoded, const char *text)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	unsigned int bits = 0;
	int count = 0;

	for (; *encoded != '\0' && strchr(digits, *encoded); encoded++)
	{
		bits = bits << 6 | (unsigned int) (strchr(digits, *encoded) - digits);
		count += 6;
		if (count < 8)
			continue;
		count -= 8;
		if (*text == '\0' ||
			(unsigned char) *text++ != (unsigned char) (bits >> count))
			return false;
	}
	return *text == '\0' && is_equal(encoded + strspn(encoded, "="), "?=");
}

static bool
is_mirrored(const HttpRequest *request, const char *name, const char *value)
{
	const char *given = header(request, name);
	size_t length = given ? strlen(given) : 0;

	if (given == NULL || value == NULL)
		return given == value;
	if (starts_with(given, "=?base64?"))
		return is_base64_of(given + strlen("=?base64?"), value);
	while (length > 0 && strchr(" \t", given[length - 1]))
		length--;
	return length == strlen(value) && starts_with(given, value);
}

/* A proxy may route by these headers, so they must say what the body says. */
static bool
headers_fit(const HttpRequest *request, const cJSON *message)
{
	const char *method = json_text(message, "method");
	const char *key = mcp_naming_key(method);

	if (mcp_meta_version(message) == NULL || json_get(message, "id") == NULL)
		return true;
	return is_mirrored(request, "MCP-Protocol-Version",
					   mcp_meta_version(message)) &&
		   is_mirrored(request, "Mcp-Method", method) &&
		   (key == NULL ||
			is_mirrored(request, "Mcp-Name",
						json_text(json_get(message, "params"), key)));
}

/*
 * The name by which a call can be cancelled.  It includes the token, so that
 * only the same agent or person can do so.  Frees the id.
 */
static char *
call_name(const HttpRequest *request, char *id)
{
	const char *session = header(request, MCP_SESSION_HEADER);
	const char *token = header(request, MHD_HTTP_HEADER_AUTHORIZATION);
	char *name = id && token
					 ? format("%s\n%s\n%s", session ? session : "", id, token)
					 : NULL;

	free(id);
	return name;
}

static Reply
answer(const HttpRequest *request, Caller *caller, const cJSON *message)
{
	const char *version = header(request, "MCP-Protocol-Version");
	Exchange exchange = {.caller = caller,
						 .text = request->body,
						 .version = version ? mcp_known_version(version)
											: MCP_WITH_BATCHES};
	bool opens = is_equal(json_text(message, "method"), "initialize");
	Reply reply = {0};

	if (!headers_fit(request, message))
		return (Reply){
			MHD_HTTP_BAD_REQUEST,
			mcp_refusal(
				message, RPC_HEADER_MISMATCH,
				"MCP-Protocol-Version, Mcp-Method and Mcp-Name must repeat the body's values")};
	if (mcp_meta_version(message) == NULL && !opens &&
		exchange.version == NULL)
		return (Reply){
			MHD_HTTP_BAD_REQUEST,
			mcp_refusal(message, RPC_INVALID_REQUEST,
						"this MCP-Protocol-Version is not supported")};

	/*
	 * A modern client cancels by leaving; for a legacy one, that means
	 * nothing.
	 */
	if (mcp_meta_version(message) == NULL)
	{
		caller->has_cancelled = client_has_cancelled;
		client_name_call(request->client,
						 call_name(request, mcp_id(json_get(message, "id"))));
	}

	reply.body = mcp_answer(&exchange, message);
	reply.status = reply.body ? exchange.http_status : MHD_HTTP_ACCEPTED;
	if (opens && !exchange.is_modern)
	{
		char *id = mcp_new_session_id();

		reply_add_header(&reply, MCP_SESSION_HEADER, id);
		free(id);
	}
	return reply;
}

/*
 * A cancellation is acted on before the token is checked, because the call to
 * cancel may hold the pool's last connection.  So that a stranger cannot make
 * us parse much, a long body is not taken for one.
 */
static void
note_cancellation(const HttpRequest *request)
{
	const char *problem;
	cJSON *message;
	char *name;

	if (request->length > MAX_CANCELLATION_BYTES)
		return;
	message = json_parse(request->body, request->length, &problem);
	name = call_name(request, mcp_cancelled_id(message));
	clients_cancel(name);
	free(name);
	cJSON_Delete(message);
}

Reply
serve_mcp(const HttpRequest *request)
{
	const char *problem;
	cJSON *message;
	Caller caller;
	Reply reply;

	if (!is_equal(request->method, "POST"))
		return reply_with_header((Reply){MHD_HTTP_METHOD_NOT_ALLOWED},
								 MHD_HTTP_HEADER_ALLOW, "POST");
	note_cancellation(request);
	reply = begin_calls(request, &caller);
	if (reply.status != 0)
		return reply;

	message = json_parse(request->body, request->length, &problem);
	reply = message ? answer(request, &caller, message)
					: (Reply){MHD_HTTP_BAD_REQUEST,
							  mcp_refusal(NULL, RPC_PARSE_ERROR, problem)};
	cJSON_Delete(message);
	return end_calls(&caller, reply);
}
