/*
 * api.c
 *		/api/ai: a route is a tool, and a result is the reply's body.
 *
 * A tool's arguments are the JSON body, the query's parameters and the part of
 * the path.  The extension checks them, and forgives their spelling.
 *
 * Every tool that the database declares is at /api/ai/tools/{name}, so a new
 * tool needs no row here.  The other rows are shorter ways to common ones.
 */
#include <inttypes.h>
#include <strings.h>

#include "program/http/server.h"

#define SEE_OPENAPI "GET " OPENAPI_PATH " describes the routes."

const Route routes[] = {
	{"POST", "/api/ai/query", "ai_secure_query", .summary = "Run one SELECT.",
	 .body = "sql:string params:array roleId:integer maxRows:integer"},
	{"GET", HEALTH_PATH, "ai_health",
	 .summary =
		 "Whether the gateway is ready. Without a token, only whether the database answers."},
	{"GET", "/api/ai/metadata/table/{tableName}", "ai_describe_table",
	 "table_name", "detail columns top skip", "Describe a table.", true},
	{"GET", "/api/ai/metadata/window/{windowId}", "ai_describe_window",
	 "window_name", "tab", "Describe a window.", true},
	{"GET", "/api/ai/context/window/{windowNo}", "ai_window_context",
	 "window_no", "top", "What the session's person has on screen."},
	{"PUT", "/api/ai/context/window/{windowNo}", "ai_set_window_context",
	 "window_no", NULL, "Say what is on screen.",
	 .body =
		 "windowName:string tab:string recordId:integer filter:string selection:array variables:object"},
	{"GET", "/api/ai/context/chart/{chartId}", "ai_chart_context", "chart",
	 NULL, "A chart's definition and data."},
	{"GET", "/api/ai/$metadata", "ai_model_metadata", NULL,
	 "format includeTables excludeTables",
	 "The model, as EDMX unless format is json, openapi or etags.", true},
	{"GET", "/api/ai/models/{tableName}", "ai_search_records", "table_name",
	 "$filter $select $orderby $top $skip $expand",
	 "Search a table with OData."},
	{"POST", "/api/ai/session", "ai_open_session",
	 .summary = "Open a session.",
	 .body = "roleId:integer language:string context:object minutes:integer"},
	{"POST", "/api/ai/session/{id}/validate", "ai_validate_session", "session",
	 NULL, "Check that a session is open."},
	{"POST", "/api/ai/session/{id}/terminate", "ai_close_session", "session",
	 NULL, "Close a session."},
	{"POST", "/api/ai/tools/discover", "ai_list_tools",
	 .summary = "List the tools."},
	{"POST", "/api/ai/tools/validate", "ai_check_tool",
	 .summary = "Whether a call would be allowed.",
	 .body = "name:string arguments:object"},
	{"POST", "/api/ai/tools/execute", NULL, .summary = "Call a tool.",
	 .body = "name:string arguments:object"},
	/* After the fixed paths that it would match too. */
	{"POST", "/api/ai/tools/{name}", NULL,
	 .summary =
		 "Call any tool that /api/ai/tools/discover lists. The body has its arguments.",
	 .body = ""},
	{0},
};

/* The path's {part}, or empty if it has none.  NULL if it does not match. */
static char *
match(const Route *route, const char *path)
{
	size_t before = strcspn(route->path, "{");
	const char *after = strchr(route->path, '}');
	size_t length;

	if (after == NULL)
		return is_equal(path, route->path) ? format("%s", "") : NULL;
	if (strncmp(path, route->path, before) != 0)
		return NULL;
	/* A window's name may have a slash. */
	length = is_equal(route->part_as, "window_name")
				 ? strlen(path + before)
				 : strcspn(path + before, "/");
	return length > 0 && is_equal(path + before + length, after + 1)
			   ? format("%.*s", (int) length, path + before)
			   : NULL;
}

/* The arguments that the URL gives. */
typedef struct Parameters
{
	cJSON *arguments;
	const cJSON *in_body;
	char *problem; /* the first */
} Parameters;

/* A parameter with no value, or with two, is refused rather than guessed at. */
static enum MHD_Result
add_parameter(void *context, enum MHD_ValueKind kind, const char *name,
			  const char *value)
{
	Parameters *parameters = context;

	if (parameters->problem != NULL || (*name == '\0' && value == NULL))
		return MHD_YES;
	if (strcasecmp(name, "$select") == 0)
		name = "columns";
	else if (strcasecmp(name, "$format") == 0)
		name = "format";

	if (value == NULL)
		parameters->problem = format("parameter \"%s\" has no value", name);
	else if (json_get(parameters->arguments, name) != NULL ||
			 json_get(parameters->in_body, name) != NULL)
		parameters->problem = format("argument \"%s\" is given twice", name);
	else
		cJSON_AddStringToObject(parameters->arguments, name, value);
	return MHD_YES;
}

/* The envelope's last fields are left out: they differ from call to call. */
static char *
hash_of(const char *envelope)
{
	const char *end = strstr(envelope, ",\"elapsed_ms\":");

	return format("%016" PRIx64,
				  hash_bytes(HASH_START, envelope, end ? end - envelope : 0));
}

/* Adds an ETag, and answers If-None-Match.  Frees the call's results. */
static Reply
reply_with_etag(const HttpRequest *request, Reply reply, ToolCall *call)
{
	char *tag = call->etag ? call->etag : hash_of(reply.body);
	const char *known = header(request, MHD_HTTP_HEADER_IF_NONE_MATCH);

	reply.header = MHD_HTTP_HEADER_ETAG;
	reply.header_value = format("W/\"%s\"", tag);
	if (call->document != NULL)
	{
		free(reply.body);
		reply.body = call->document;
		reply.type = *reply.body == '<' ? "application/xml" : NULL;
	}
	if (known != NULL &&
		(is_equal(known, "*") || strstr(known, reply.header_value + 2)))
	{
		free(reply.body);
		reply.body = NULL;
		reply.status = MHD_HTTP_NOT_MODIFIED;
	}
	free(tag);
	return reply;
}

static Reply
call_route(const HttpRequest *request, Caller *caller, const Route *route,
		   const char *part, const cJSON *body)
{
	Parameters parameters = {cJSON_CreateObject(), body};
	ToolCall call = {
		route->tool, body ? request->body : NULL, "{}", parameters.arguments,
		.wants_document = is_equal(route->tool, "ai_model_metadata")};
	Reply reply;

	if (route->tool == NULL && *part != '\0')
		call.name = part;
	else if (route->tool == NULL)
	{
		call.name = json_text(body, "name");
		call.path = "{arguments}";
		parameters.in_body = json_get(body, "arguments");
		if (call.name == NULL ||
			cJSON_GetArraySize(body) != (parameters.in_body ? 2 : 1))
			parameters.problem = format(
				"the body must have a tool's name and arguments, and nothing else");
	}
	if (is_equal(route->part_as, "session"))
		caller->session = part;
	else if (route->part_as != NULL)
		add_parameter(&parameters, MHD_GET_ARGUMENT_KIND, route->part_as,
					  part);
	MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND,
							  add_parameter, &parameters);
	if (parameters.problem != NULL)
	{
		reply = refuse(MHD_HTTP_BAD_REQUEST, parameters.problem, SEE_OPENAPI);
		cJSON_Delete(parameters.arguments);
		free(parameters.problem);
		return reply;
	}

	if (call.wants_document && !cJSON_HasObjectItem(call.more, "format") &&
		!cJSON_HasObjectItem(body, "format"))
		cJSON_AddStringToObject(call.more, "format", "edmx");
	if (call.more->child == NULL)
	{
		cJSON_Delete(call.more);
		call.more = NULL;
	}

	reply = reply_with(call_tool(caller, &call), route->part_as != NULL);
	return reply.status == MHD_HTTP_OK && route->has_etag
			   ? reply_with_etag(request, reply, &call)
			   : reply;
}

static Reply
serve_route(const HttpRequest *request, const Route *route, const char *part)
{
	const char *problem = NULL;
	cJSON *body = NULL;
	Caller caller;
	Reply reply = begin_as_agent(request, &caller);

	if (reply.status != 0)
		return reply;
	if (request->length > 0)
		body = json_parse(request->body, request->length, &problem);
	if (problem != NULL || (body != NULL && !cJSON_IsObject(body)))
		reply = refuse(MHD_HTTP_BAD_REQUEST,
					   problem ? problem : "the body is not a JSON object",
					   SEE_OPENAPI);
	else
		reply = call_route(request, &caller, route, part, body);
	cJSON_Delete(body);
	pool_return(caller.link);
	return reply;
}

static Reply
refuse_method(const char *allowed)
{
	Reply reply = refuse(MHD_HTTP_METHOD_NOT_ALLOWED,
						 "the route does not take this method", SEE_OPENAPI);

	reply.header = MHD_HTTP_HEADER_ALLOW;
	reply.header_value = format("%s", allowed);
	return reply;
}

Reply
serve_api(const HttpRequest *request)
{
	const char *method =
		is_equal(request->method, "HEAD") ? "GET" : request->method;
	char allowed[16] = "";

	if (is_equal(request->path, OPENAPI_PATH))
		return is_equal(method, "GET")
				   ? (Reply){MHD_HTTP_OK, openapi_document()}
				   : refuse_method("GET");
	if (is_equal(method, "GET") && is_equal(request->path, HEALTH_PATH) &&
		!header(request, MHD_HTTP_HEADER_AUTHORIZATION))
		return reply_with(server_is_up()
							  ? format("{\"status\":\"Success\"}")
							  : failure(SQLSTATE_UNAVAILABLE,
										"the database is not available", NULL),
						  false);

	for (const Route *route = routes; route->path != NULL; route++)
	{
		char *part = match(route, request->path);
		size_t length = strlen(allowed);

		if (part != NULL && is_equal(method, route->method))
		{
			Reply reply = serve_route(request, route, part);

			free(part);
			return reply;
		}
		if (part != NULL && strstr(allowed, route->method) == NULL)
			snprintf(allowed + length, sizeof(allowed) - length, "%s%s",
					 length ? ", " : "", route->method);
		free(part);
	}

	if (*allowed == '\0')
		return refuse(MHD_HTTP_NOT_FOUND, "there is no such route",
					  SEE_OPENAPI);
	return refuse_method(allowed);
}
