/*
 * openapi.c
 *		The OpenAPI document, made from the table of routes.
 */
#include <ctype.h>

#include "program/http/server.h"

static const char frame[] =
	"{\"openapi\":\"3.0.3\",\"info\":{\"title\":\"ai_gateway\",\"version\":\"" VERSION
	"\"},\"security\":[{\"agent\":[]}],"
	"\"components\":{\"securitySchemes\":{\"agent\":{\"type\":\"http\",\"scheme\":\"bearer\",\"description\":\"<agent>:<password>\"}},"
	"\"schemas\":{\"Result\":{\"type\":\"object\",\"required\":[\"status\"],\"properties\":{"
	"\"status\":{\"type\":\"string\",\"enum\":[\"Success\",\"Error\",\"PermissionDenied\"]},\"audit_id\":{\"type\":\"string\"},"
	"\"error\":{\"type\":\"object\",\"properties\":{\"code\":{\"type\":\"string\"},\"message\":{\"type\":\"string\"},\"hint\":{\"type\":\"string\"}}}}}}},"
	"\"paths\":{\"" OPENAPI_PATH
	"\":{\"get\":{\"summary\":\"This document.\",\"security\":[],\"responses\":{\"200\":{\"description\":\"OK\",\"content\":{\"application/json\":{}}}}}}}}";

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
	const char *part = strchr(route->path, '{');

	if (part != NULL)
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

static cJSON *
content_of(const Route *route)
{
	cJSON *content = cJSON_CreateObject();
	cJSON *schema = one_argument("type", "object");
	cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
	char *members = format("%s", route->body);

	for (char *rest = members; rest != NULL && *rest != '\0';)
	{
		const char *name = strsep(&rest, ":");
		const char *type = strsep(&rest, " ");
		cJSON *property = one_argument("type", type);

		if (is_equal(type, "array"))
			cJSON_AddObjectToObject(property, "items");
		cJSON_AddItemToObject(properties, name, property);
	}
	cJSON_AddItemToObject(cJSON_AddObjectToObject(content, "application/json"),
						  "schema", schema);
	free(members);
	return content;
}

/* The tool's name.  Two routes call any tool, and ids must differ. */
static const char *
operation_id(const Route *route)
{
	if (route->tool != NULL)
		return route->tool;
	return strchr(route->path, '{') ? "call_named_tool" : "ai_call_tool";
}

static cJSON *
operation_of(const Route *route)
{
	cJSON *operation = one_argument("summary", route->summary);
	cJSON *all = cJSON_AddObjectToObject(operation, "responses");

	cJSON_AddStringToObject(operation, "operationId", operation_id(route));
	cJSON_AddItemToObject(operation, "parameters", parameters_of(route));
	if (route->body != NULL)
		cJSON_AddItemToObject(
			cJSON_AddObjectToObject(operation, "requestBody"), "content",
			content_of(route));
	if (is_equal(route->path, HEALTH_PATH))
		cJSON_AddRawToObject(operation, "security", "[{},{\"agent\":[]}]");
	for (size_t i = 0; i < lengthof(responses); i++)
	{
		cJSON *response = one_argument("description", responses[i][1]);
		cJSON *content = cJSON_AddObjectToObject(response, "content");

		cJSON_AddRawToObject(
			content, "application/json",
			"{\"schema\":{\"$ref\":\"#/components/schemas/Result\"}}");
		if (is_equal(responses[i][0], "200") &&
			is_equal(route->tool, "ai_model_metadata"))
			cJSON_AddObjectToObject(content, "application/xml");
		cJSON_AddItemToObject(all, responses[i][0], response);
	}
	if (route->has_etag)
		cJSON_AddItemToObject(
			all, "304",
			one_argument("description", "If-None-Match has the ETag."));
	return operation;
}

char *
openapi_document(void)
{
	cJSON *document = cJSON_Parse(frame);
	cJSON *paths = json_get(document, "paths");

	for (const Route *route = routes; route->path != NULL; route++)
	{
		cJSON *item = json_get(paths, route->path);
		char *method = format("%s", route->method);

		for (char *c = method; *c != '\0'; c++)
			*c = (char) tolower(*c);
		cJSON_AddItemToObject(
			item ? item : cJSON_AddObjectToObject(paths, route->path), method,
			operation_of(route));
		free(method);
	}
	return json_print(document);
}
