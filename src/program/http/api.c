/*
 * api.c
 *		/api/ai: a route is a tool, and a result is the reply's body.
 *
 * A tool's arguments are the JSON body, the query's parameters and the parts of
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
	 .body = "sql:string params:string[] roleId:integer maxRows:integer"},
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
		 "windowName:string tab:string recordId:integer filter:string selection:integer[] variables:object"},
	{"GET", "/api/ai/context/chart/{chartId}", "ai_chart_context", "chart",
	 NULL, "A chart's definition and data."},
	{"GET", "/api/ai/$metadata", "ai_model_metadata", NULL,
	 "format includeTables excludeTables",
	 "The model, as EDMX unless format is json, openapi or etags.", true},
	{"GET", "/api/ai/models/{tableName}", "ai_search_records", "table_name",
	 "$filter $select $orderby $top $skip $expand $count",
	 "Search a table with OData."},
	{"GET", "/api/ai/models/{tableName}/$count", "ai_search_records",
	 "table_name", "$filter", "Count the records that pass an OData filter.",
	 .id = "count_records", .only_counts = true},
	{"GET", "/api/ai/models/{tableName}/{id}", "ai_search_records",
	 "table_name id", "$select $expand", "Read one record, by its id or UUID.",
	 .id = "get_record"},
	{"GET", "/api/ai/models/{tableName}/{id}/{column}", "ai_search_records",
	 "table_name id columns", NULL, "Read one value of a record.",
	 .id = "get_record_value"},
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
	 .body = "name:string arguments:object", .id = "ai_call_tool"},
	{"POST", EXPORT_PATH, NULL,
	 .summary = "All the rows of a query, a figure or a report, as CSV.",
	 .body = "name:string arguments:object", .id = "ai_export",
	 .is_export = true},
	/* After the fixed paths that it would match too. */
	{"POST", "/api/ai/tools/{name}", NULL,
	 .summary =
		 "Call any tool that /api/ai/tools/discover lists. The body has its arguments.",
	 .body = "", .id = "call_named_tool"},
	{0},
};

/* What stands in a URL's path for the {parts} of a route. */
typedef struct Parts
{
	char *values[MAX_PARTS];
	int count;
} Parts;

static void
free_parts(Parts *parts)
{
	while (parts->count > 0)
		free(parts->values[--parts->count]);
}

/* The path may end in a slash.  The caller frees the parts, even if it fails. */
static bool
match(const Route *route, const char *path, Parts *parts)
{
	/* A window's name may have a slash. */
	const char *ends = is_equal(route->parts_as, "window_name") ? "" : "/";

	for (const char *pattern = route->path; *pattern != '\0'; pattern++)
	{
		size_t length = 1;

		if (*pattern == '{')
		{
			length = strcspn(path, ends);
			if (length == 0)
				return false;
			parts->values[parts->count++] = format("%.*s", (int) length, path);
			pattern = strchr(pattern, '}');
		}
		else if (*pattern != *path)
			return false;
		path += length;
	}
	return *path == '\0' || is_equal(path, "/");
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

static void
add_parts(Parameters *parameters, const Route *route, const Parts *parts)
{
	char *names = format("%s", route->parts_as);
	char *rest = names;

	for (int i = 0; i < parts->count; i++)
		add_parameter(parameters, MHD_GET_ARGUMENT_KIND, strsep(&rest, " "),
					  parts->values[i]);
	free(names);
	if (route->only_counts)
	{
		add_parameter(parameters, MHD_GET_ARGUMENT_KIND, "count", "true");
		add_parameter(parameters, MHD_GET_ARGUMENT_KIND, "top", "0");
	}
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
	char *weak = format("W/\"%s\"", tag);

	reply_add_header(&reply, MHD_HTTP_HEADER_ETAG, weak);
	reply_add_header(&reply, MHD_HTTP_HEADER_CACHE_CONTROL,
					 "private, no-cache");
	if (call->document != NULL)
	{
		free(reply.body);
		reply.body = call->document;
		reply.type = *reply.body == '<' ? "application/xml" : NULL;
	}
	if (known != NULL && (is_equal(known, "*") || strstr(known, weak + 2)))
	{
		free(reply.body);
		reply.body = NULL;
		reply.status = MHD_HTTP_NOT_MODIFIED;
	}
	free(weak);
	free(tag);
	return reply;
}

static Reply
call_route(const HttpRequest *request, Caller *caller, const Route *route,
		   const Parts *parts, const cJSON *body)
{
	Parameters parameters = {cJSON_CreateObject(), body};
	ToolCall call = {
		route->tool, body ? request->body : NULL, "{}", parameters.arguments,
		.wants_document = is_equal(route->tool, "ai_model_metadata")};
	Reply reply;

	if (route->tool == NULL && parts->count > 0)
		call.name = parts->values[0];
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
	if (is_equal(route->parts_as, "session"))
		caller->session = parts->values[0];
	else if (route->parts_as != NULL)
		add_parts(&parameters, route, parts);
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

	if (route->is_export)
		return reply_with_export(caller, &call, "export.csv");
	reply = reply_with(call_tool(caller, &call), route->parts_as != NULL);
	return reply.status == MHD_HTTP_OK && route->has_etag
			   ? reply_with_etag(request, reply, &call)
			   : reply;
}

static Reply
serve_route(const HttpRequest *request, const Route *route, const Parts *parts)
{
	const char *problem = NULL;
	cJSON *body = NULL;
	Caller caller;
	Reply reply = begin_calls(request, &caller);

	if (reply.status != 0)
		return reply;
	if (request->length > 0)
		body = json_parse(request->body, request->length, &problem);
	if (problem != NULL || (body != NULL && !cJSON_IsObject(body)))
		reply = refuse(MHD_HTTP_BAD_REQUEST,
					   problem ? problem : "the body is not a JSON object",
					   SEE_OPENAPI);
	else
		reply = call_route(request, &caller, route, parts, body);
	cJSON_Delete(body);
	return end_calls(&caller, reply);
}

static Reply
refuse_method(const char *allowed)
{
	Reply reply = refuse(MHD_HTTP_METHOD_NOT_ALLOWED,
						 "the route does not take this method", SEE_OPENAPI);

	return reply_with_header(reply, MHD_HTTP_HEADER_ALLOW, allowed);
}

Reply
serve_api(const HttpRequest *request)
{
	const char *method =
		is_equal(request->method, "HEAD") ? "GET" : request->method;
	char allowed[16] = "";

	if (is_equal(request->path, OPENAPI_PATH))
		return is_equal(method, "GET") ? serve_openapi(request)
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
		Parts parts = {0};
		bool matches = match(route, request->path, &parts);
		size_t length = strlen(allowed);

		if (matches && is_equal(method, route->method))
		{
			Reply reply = serve_route(request, route, &parts);

			free_parts(&parts);
			return reply;
		}
		if (matches && strstr(allowed, route->method) == NULL)
			snprintf(allowed + length, sizeof(allowed) - length, "%s%s",
					 length ? ", " : "", route->method);
		free_parts(&parts);
	}

	if (*allowed == '\0')
		return refuse(MHD_HTTP_NOT_FOUND, "there is no such route",
					  SEE_OPENAPI);
	return refuse_method(allowed);
}
