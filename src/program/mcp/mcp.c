/*
 * mcp.c
 *		JSON-RPC, and the two eras of MCP.
 *
 * A legacy client opens with "initialize", and the version then holds.  A
 * modern one names its version in every request, and nothing is remembered.
 * One process serves both.
 */
#include <math.h>
#include <sys/random.h>

#include "program/mcp/mcp.h"

#define SERVER_INFO "{\"name\":\"ai_gateway\",\"version\":\"" VERSION "\"}"
#define CAPABILITIES                                                          \
	"{\"tools\":{},\"resources\":{},\"prompts\":{},"                          \
	"\"extensions\":{\"" MCP_META "ui\":{\"mimeTypes\":[\"" MCP_VIEW_TYPE     \
	"\"]}}}"

/* The newest first. */
static const char *const versions[] = {MCP_MODERN, "2025-11-25", "2025-06-18",
									   MCP_WITH_BATCHES, "2024-11-05"};

typedef enum Eras
{
	LEGACY = 1,
	MODERN = 2,
	BOTH = LEGACY | MODERN
} Eras;

/* The same text in memory that lasts, if we speak that version; else NULL. */
const char *
mcp_known_version(const char *version)
{
	for (size_t i = 0; i < lengthof(versions); i++)
		if (is_equal(version, versions[i]))
			return versions[i];
	return NULL;
}

const char *
mcp_meta_version(const cJSON *message)
{
	return json_text(json_get(json_get(message, "params"), "_meta"),
					 MCP_META "protocolVersion");
}

/*
 * A request's id, printed as JSON.  NULL unless it is a string, or an integer
 * that cJSON has read without rounding.
 */
char *
mcp_id(const cJSON *id)
{
	if (cJSON_IsString(id))
		return cJSON_PrintUnformatted(id);
	if (cJSON_IsNumber(id) && fabs(id->valuedouble) < 0x1p53 &&
		id->valuedouble == floor(id->valuedouble))
		return format("%.0f", id->valuedouble);
	return NULL;
}

/* The id that a message cancels, or NULL. */
char *
mcp_cancelled_id(const cJSON *message)
{
	if (!is_equal(json_text(message, "method"), "notifications/cancelled"))
		return NULL;
	return mcp_id(json_get(json_get(message, "params"), "requestId"));
}

/* The parameter that the header Mcp-Name repeats, or NULL. */
const char *
mcp_naming_key(const char *method)
{
	if (is_equal(method, "tools/call") || is_equal(method, "prompts/get"))
		return "name";
	return is_equal(method, "resources/read") ? "uri" : NULL;
}

char *
mcp_new_session_id(void)
{
	unsigned long long bits[2];

	if (getrandom(bits, sizeof(bits), 0) != sizeof(bits))
		die("could not get random bytes");
	return format("%016llx%016llx", bits[0], bits[1]);
}

cJSON *
mcp_fail(Exchange *exchange, int code, const char *message)
{
	exchange->error = cJSON_CreateObject();
	cJSON_AddNumberToObject(exchange->error, "code", code);
	cJSON_AddStringToObject(exchange->error, "message", message);
	return NULL;
}

/* For a request that is wrong as a whole. */
static cJSON *
reject(Exchange *exchange, int code, const char *message)
{
	exchange->http_status = 400;
	return mcp_fail(exchange, code, message);
}

static cJSON *
response(const cJSON *request, const char *field, cJSON *value)
{
	cJSON *json = one_argument("jsonrpc", "2.0");
	char *id = mcp_id(json_get(request, "id"));

	if (id != NULL)
		cJSON_AddRawToObject(json, "id", id);
	cJSON_AddItemToObject(json, field, value);
	free(id);
	return json;
}

/* A transport's own error.  "message" is NULL if it could not be read. */
char *
mcp_refusal(const cJSON *message, int code, const char *text)
{
	Exchange exchange = {0};

	mcp_fail(&exchange, code, text);
	return json_print(response(message, "error", exchange.error));
}

static cJSON *
introduction(void)
{
	cJSON *result = one_argument("instructions", mcp_instructions);

	cJSON_AddRawToObject(result, "capabilities", CAPABILITIES);
	return result;
}

static cJSON *
initialize(Exchange *exchange)
{
	const char *asked =
		mcp_known_version(json_text(exchange->params, "protocolVersion"));
	cJSON *result = introduction();

	exchange->version =
		asked && !is_equal(asked, MCP_MODERN) ? asked : versions[1];
	cJSON_AddStringToObject(result, "protocolVersion", exchange->version);
	cJSON_AddRawToObject(result, "serverInfo", SERVER_INFO);
	return result;
}

static cJSON *
discover(Exchange *exchange)
{
	cJSON *result = introduction();

	cJSON_AddItemToObject(
		result, "supportedVersions",
		cJSON_CreateStringArray(versions, lengthof(versions)));
	return result;
}

static cJSON *
ping(Exchange *exchange)
{
	return cJSON_CreateObject();
}

static const struct Method
{
	const char *name;
	cJSON *(*answer)(Exchange *exchange);
	Eras eras;
	bool is_cacheable;
} methods[] = {
	{"initialize", initialize, LEGACY, false},
	{"ping", ping, LEGACY, false},
	{"server/discover", discover, MODERN, true},
	{"tools/list", mcp_list_tools, BOTH, true},
	{"tools/call", mcp_call_tool, BOTH, false},
	{"resources/list", mcp_list_resources, BOTH, true},
	{"resources/templates/list", mcp_list_templates, BOTH, true},
	{"resources/read", mcp_read_resource, BOTH, true},
	{"prompts/list", mcp_list_prompts, BOTH, true},
	{"prompts/get", mcp_get_prompt, BOTH, false},
};

static bool
check_modern_request(Exchange *exchange, const char *version)
{
	cJSON *data;

	if (version == NULL ||
		!cJSON_IsObject(json_get(json_get(exchange->params, "_meta"),
								 MCP_META "clientCapabilities")))
		reject(exchange, RPC_INVALID_PARAMS,
			   "_meta must have " MCP_META
			   "protocolVersion and clientCapabilities");
	else if (!is_equal(version, MCP_MODERN))
	{
		reject(
			exchange, RPC_UNSUPPORTED_VERSION,
			"this version of the protocol is not supported without initialize");
		data = one_argument("requested", version);
		cJSON_AddItemToObject(
			data, "supported",
			cJSON_CreateStringArray(versions, lengthof(versions)));
		cJSON_AddItemToObject(exchange->error, "data", data);
	}
	return exchange->error == NULL;
}

/* No client may cache a result: what a role may see can change at any time. */
static void
add_modern_fields(cJSON *result, const struct Method *method)
{
	cJSON_AddStringToObject(result, "resultType", "complete");
	cJSON_AddRawToObject(result, "_meta",
						 "{\"" MCP_META "serverInfo\":" SERVER_INFO "}");
	if (!method->is_cacheable)
		return;
	cJSON_AddNumberToObject(result, "ttlMs", 0);
	cJSON_AddStringToObject(result, "cacheScope", "private");
}

static cJSON *
dispatch(Exchange *exchange, const char *name, const char *meta_version)
{
	exchange->is_modern = meta_version != NULL ||
						  is_equal(name, "server/discover") ||
						  is_equal(exchange->version, MCP_MODERN);
	if (exchange->is_modern && !check_modern_request(exchange, meta_version))
		return NULL;

	for (const struct Method *method = methods;
		 method < methods + lengthof(methods); method++)
	{
		cJSON *result;

		if (!is_equal(name, method->name) ||
			!(method->eras & (exchange->is_modern ? MODERN : LEGACY)))
			continue;
		if (!exchange->is_modern && exchange->version == NULL &&
			method->eras != LEGACY)
			return reject(
				exchange, RPC_INVALID_PARAMS,
				"send initialize first, or give the protocol's version in _meta");
		result = method->answer(exchange);
		if (result != NULL && exchange->is_modern)
			add_modern_fields(result, method);
		return result;
	}
	exchange->http_status = exchange->is_modern ? 404 : 200;
	return mcp_fail(exchange, RPC_UNKNOWN_METHOD, "there is no such method");
}

/* NULL for a notification, and for a client's response. */
static cJSON *
answer_one(Exchange *exchange, const cJSON *message)
{
	const char *method = json_text(message, "method");
	bool has_id = json_get(message, "id") != NULL;
	char *id = mcp_id(json_get(message, "id"));
	bool is_valid = is_equal(json_text(message, "jsonrpc"), "2.0") &&
					(id != NULL || !has_id);
	cJSON *result;

	free(id);
	exchange->params = json_get(message, "params");
	exchange->error = NULL;
	if (is_valid &&
		(method ? !has_id
				: json_get(message, "result") || json_get(message, "error")))
		return NULL;

	if (!is_valid || method == NULL ||
		(exchange->params && !cJSON_IsObject(exchange->params)))
		result = reject(exchange, RPC_INVALID_REQUEST,
						"this is not a JSON-RPC 2.0 request");
	else
		result = dispatch(exchange, method, mcp_meta_version(message));
	return result ? response(message, "result", result)
				  : response(message, "error", exchange->error);
}

static cJSON *
answer_batch(Exchange *exchange, const cJSON *batch)
{
	cJSON *answers;

	if (!is_equal(exchange->version, MCP_WITH_BATCHES) ||
		batch->child == NULL || cJSON_GetArraySize(batch) > 20)
	{
		reject(
			exchange, RPC_INVALID_REQUEST,
			"a batch has 1 to 20 messages, and needs version " MCP_WITH_BATCHES);
		return response(NULL, "error", exchange->error);
	}

	answers = cJSON_CreateArray();
	for (const cJSON *message = batch->child; message; message = message->next)
	{
		exchange->index++;
		cJSON_AddItemToArray(answers, answer_one(exchange, message));
	}
	exchange->http_status = 200;
	if (answers->child != NULL)
		return answers;
	cJSON_Delete(answers);
	return NULL;
}

/* NULL if nothing is to be sent. */
char *
mcp_answer(Exchange *exchange, const cJSON *message)
{
	cJSON *answer;

	exchange->index = -1;
	exchange->http_status = 200;
	answer = cJSON_IsArray(message) ? answer_batch(exchange, message)
									: answer_one(exchange, message);
	return answer ? json_print(answer) : NULL;
}
