/*
 * openapi.c
 *		The OpenAPI document, made from the table of routes and the tools.
 *
 * A tool without a short route is described at /api/ai/tools/{its name}.  With
 * a token, the tools are the agent's own, published queries too.  Without one
 * we cannot ask the database, so they are those that this release declares,
 * which the build reads from the install script.
 */
#include <ctype.h>

#include "program/http/server.h"

EMBED_TEXT(declared_tools, "build/declared_tools.json");

static const char frame[] =
	"{\"openapi\":\"3.0.3\",\"info\":{\"title\":\"ai_gateway\",\"version\":\"" VERSION
	"\"},\"servers\":[{\"url\":\"/\"}],\"security\":[{\"agent\":[]}],"
	"\"components\":{\"securitySchemes\":{\"agent\":{\"type\":\"http\",\"scheme\":\"bearer\",\"description\":\"<agent>:<password>\"}},"
	"\"schemas\":{\"Result\":{\"type\":\"object\",\"required\":[\"status\"],\"properties\":{"
	"\"status\":{\"type\":\"string\",\"enum\":[\"Success\",\"Error\",\"PermissionDenied\"]},\"audit_id\":{\"type\":\"string\"},"
	"\"error\":{\"type\":\"object\",\"properties\":{\"code\":{\"type\":\"string\"},\"message\":{\"type\":\"string\"},\"hint\":{\"type\":\"string\"}}}}}}},"
	"\"paths\":{\"" OPENAPI_PATH
	"\":{\"get\":{\"operationId\":\"get_openapi\",\"summary\":\"This document.\",\"security\":[],\"responses\":{\"200\":{\"description\":\"OK\",\"content\":{\"application/json\":{\"schema\":{\"type\":\"object\",\"properties\":{\"openapi\":{\"type\":\"string\"}}}}}}}}}}}";

static const char *const responses[][2] = {
	{"200", "The tool's result."},
	{"400", "The request or its SQL is wrong; see the hint."},
	{"401", "The token is missing or wrong."},
	{"403", "The role or the agent may not."},
	{"404", "What the request names does not exist."},
	{"413", "The body or an argument is too long."},
	{"414", "The URL is too long."},
	{"429",
	 "The rate or a budget is spent, or too many logins have failed; see Retry-After."},
	{"503", "The database or the extension is not available."},
};

static void
add_parameter(cJSON *parameters, const char *place, const char *name,
			  size_t length)
{
	char *copy = format("%.*s", (int) length, name);
	cJSON *parameter = one_argument("name", copy);

	cJSON_AddStringToObject(parameter, "in", place);
	cJSON_AddBoolToObject(parameter, "required", is_equal(place, "path"));
	cJSON_AddItemToObject(parameter, "schema", one_argument("type", "string"));
	cJSON_AddItemToArray(parameters, parameter);
	free(copy);
}

static cJSON *
parameters_of(const Route *route)
{
	cJSON *parameters = cJSON_CreateArray();

	for (const char *part = strchr(route->path, '{'); part != NULL;
		 part = strchr(part + 1, '{'))
		add_parameter(parameters, "path", part + 1, strcspn(part + 1, "}"));
	for (const char *name = route->query; name && *name;
		 name += strspn(name, " "))
	{
		add_parameter(parameters, "query", name, strcspn(name, " "));
		name += strcspn(name, " ");
	}
	add_parameter(parameters, "header", SESSION_HEADER,
				  strlen(SESSION_HEADER));
	add_parameter(parameters, "header", SIGNATURE_HEADER,
				  strlen(SIGNATURE_HEADER));
	return parameters;
}

/* Importers reject an object without "properties", and items without a type. */
static cJSON *
schema_of_type(const char *type)
{
	cJSON *schema = one_argument("type", type);

	if (is_equal(type, "object"))
	{
		cJSON_AddObjectToObject(schema, "properties");
		cJSON_AddTrueToObject(schema, "additionalProperties");
	}
	return schema;
}

/* From a route's "body".  A type that ends in [] is an array. */
static cJSON *
schema_of(const char *body)
{
	cJSON *schema = schema_of_type("object");
	char *members = format("%s", body);

	for (char *rest = members; rest != NULL && *rest != '\0';)
	{
		const char *name = strsep(&rest, ":");
		char *brackets = strsep(&rest, " ");
		cJSON *property = schema_of_type(strsep(&brackets, "["));

		if (brackets != NULL)
		{
			cJSON *items = property;

			property = one_argument("type", "array");
			cJSON_AddItemToObject(property, "items", items);
		}
		cJSON_AddItemToObject(json_get(schema, "properties"), name, property);
	}
	free(members);
	return schema;
}

/* "body" is the schema of the request's body, or NULL. */
static cJSON *
operation_of(const Route *route, cJSON *body)
{
	cJSON *operation = one_argument("summary", route->summary);
	cJSON *all = cJSON_AddObjectToObject(operation, "responses");

	cJSON_AddStringToObject(operation, "operationId",
							route->id ? route->id : route->tool);
	cJSON_AddItemToObject(operation, "parameters", parameters_of(route));
	if (body != NULL)
	{
		cJSON *content = cJSON_AddObjectToObject(
			cJSON_AddObjectToObject(operation, "requestBody"), "content");

		cJSON_AddItemToObject(
			cJSON_AddObjectToObject(content, "application/json"), "schema",
			body);
	}
	if (is_equal(route->path, HEALTH_PATH))
		cJSON_AddRawToObject(operation, "security", "[{},{\"agent\":[]}]");
	for (size_t i = 0; i < lengthof(responses); i++)
	{
		cJSON *response = one_argument("description", responses[i][1]);
		cJSON *content = cJSON_AddObjectToObject(response, "content");

		if (is_equal(responses[i][0], "200") && route->is_export)
			cJSON_AddRawToObject(content, "text/csv",
								 "{\"schema\":{\"type\":\"string\"}}");
		else
			cJSON_AddRawToObject(
				content, "application/json",
				"{\"schema\":{\"$ref\":\"#/components/schemas/Result\"}}");
		if (is_equal(responses[i][0], "200") &&
			is_equal(route->tool, "ai_model_metadata"))
			cJSON_AddRawToObject(content, "application/xml",
								 "{\"schema\":{\"type\":\"string\"}}");
		cJSON_AddItemToObject(all, responses[i][0], response);
	}
	if (route->has_etag)
		cJSON_AddItemToObject(
			all, "304",
			one_argument("description", "If-None-Match has the ETag."));
	return operation;
}

static void
add_route(cJSON *paths, const Route *route, cJSON *body)
{
	cJSON *item = json_get(paths, route->path);
	char *method = format("%s", route->method);

	for (char *c = method; *c != '\0'; c++)
		*c = (char) tolower(*c);
	cJSON_AddItemToObject(item ? item
							   : cJSON_AddObjectToObject(paths, route->path),
						  method, operation_of(route, body));
	free(method);
}

static bool
has_short_route(const char *tool)
{
	for (const Route *route = routes; route->path != NULL; route++)
		if (is_equal(route->tool, tool))
			return true;
	return false;
}

/* "tool" is an entry of ai_list_tools(). */
static void
add_tool(cJSON *paths, cJSON *tool)
{
	const char *name = json_text(tool, "name");
	char *path = format("/api/ai/tools/%s", name);
	cJSON *body =
		cJSON_DetachItemFromObjectCaseSensitive(tool, "input_schema");

	/* Every operation has these as headers. */
	cJSON_DeleteItemFromObjectCaseSensitive(json_get(body, "properties"),
											"session");
	cJSON_DeleteItemFromObjectCaseSensitive(json_get(body, "properties"),
											"signature");
	add_route(paths,
			  &(Route){"POST", path, name,
					   .summary = json_text(tool, "description")},
			  body);
	free(path);
}

/* NULL unless the request's token gets a list: the document needs no token. */
static cJSON *
agents_tools(const HttpRequest *request)
{
	Caller caller;
	Reply refusal;
	char *envelope;
	cJSON *catalogue;

	if (header(request, MHD_HTTP_HEADER_AUTHORIZATION) == NULL)
		return NULL;
	refusal = begin_calls(request, &caller);
	reply_free(refusal);
	if (refusal.status != 0)
		return NULL;

	envelope = call_tool(&caller, &(ToolCall){.name = "ai_list_tools"});
	reply_free(end_calls(&caller, (Reply){0}));
	catalogue = is_success(envelope) ? cJSON_Parse(envelope) : NULL;
	free(envelope);
	return catalogue;
}

Reply
serve_openapi(const HttpRequest *request)
{
	cJSON *document = cJSON_Parse(frame);
	cJSON *paths = json_get(document, "paths");
	cJSON *catalogue = agents_tools(request);
	cJSON *tool;

	if (catalogue == NULL)
		catalogue = cJSON_Parse(declared_tools);
	for (const Route *route = routes; route->path != NULL; route++)
		add_route(paths, route, route->body ? schema_of(route->body) : NULL);
	cJSON_ArrayForEach(tool, json_get(catalogue, "tools"))
	{
		if (is_equal(json_text(tool, "audience"), "model") &&
			!has_short_route(json_text(tool, "name")))
			add_tool(paths, tool);
	}
	cJSON_Delete(catalogue);
	return (Reply){MHD_HTTP_OK, json_print(document)};
}
