/*
 * fields.c
 *		Query strings and forms, read and written.
 *
 * A field is UTF-8 without NUL, and comes once: given twice, it could mean one
 * thing to us and another to a proxy or a client.
 */
#include <strings.h>

#include "program/console/console.h"

#define MAX_FIELDS 100
#define FORM_TYPE "application/x-www-form-urlencoded"
#define UNRESERVED                                                            \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"

typedef struct Reader
{
	cJSON *fields;
	const char *problem;
} Reader;

static enum MHD_Result
add_field(void *context, enum MHD_ValueKind kind, const char *name,
		  const char *value)
{
	Reader *reader = context;

	if (*name == '\0')
		return MHD_YES;
	if (value == NULL)
		value = "";
	if (!is_utf8(name) || !is_utf8(value))
		reader->problem = "a field is not UTF-8 text";
	else if (json_get(reader->fields, name) != NULL)
		reader->problem = "a field is given twice";
	else if (cJSON_GetArraySize(reader->fields) == MAX_FIELDS)
		reader->problem = "there are more than 100 fields";
	else
		cJSON_AddStringToObject(reader->fields, name, value);
	return reader->problem ? MHD_NO : MHD_YES;
}

/* In place.  False if that gives a NUL. */
static bool
decode(char *text)
{
	size_t length;

	for (char *plus = strchr(text, '+'); plus; plus = strchr(plus, '+'))
		*plus = ' ';
	length = MHD_http_unescape(text);
	return length == strlen(text);
}

static void
add_form(Reader *reader, const char *text)
{
	char *copy = format("%s", text);

	for (char *rest = copy; rest != NULL && reader->problem == NULL;)
	{
		char *value = strsep(&rest, "&");
		char *name = strsep(&value, "=");

		if (decode(name) && (value == NULL || decode(value)))
			add_field(reader, MHD_POSTDATA_KIND, name, value);
		else
			reader->problem = "a field holds a NUL";
	}
	free(copy);
}

/* An object of strings, or NULL and a problem. */
cJSON *
parse_form(const char *text, const char **problem)
{
	Reader reader = {cJSON_CreateObject()};

	add_form(&reader, text);
	*problem = reader.problem;
	if (reader.problem == NULL)
		return reader.fields;
	cJSON_Delete(reader.fields);
	return NULL;
}

/* Sets visit->fields.  Returns what is wrong with them, or NULL. */
const char *
read_fields(Visit *visit)
{
	const HttpRequest *request = visit->request;
	const char *type = header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
	Reader reader = {cJSON_CreateObject()};

	visit->fields = reader.fields;
	MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND,
							  add_field, &reader);
	if (type == NULL || strncasecmp(type, FORM_TYPE, strlen(FORM_TYPE)) != 0)
		return reader.problem;
	if (strlen(request->body) != request->length)
		return "a field holds a NUL";
	add_form(&reader, request->body);
	return reader.problem;
}

/* NULL if it is absent. */
const char *
visit_field(const Visit *visit, const char *name)
{
	return json_text(visit->fields, name);
}

static char *
encode_all_but(const char *text, const char *kept)
{
	char *encoded = allocate(strlen(text) * strlen("%00") + 1);
	char *end = encoded;

	for (const char *c = text; *c != '\0'; c++)
		if (strchr(kept, *c) != NULL)
			*end++ = *c;
		else
			end += snprintf(end, sizeof("%00"), "%%%02X", (unsigned char) *c);
	return encoded;
}

char *
url_encode(const char *text)
{
	return encode_all_but(text, UNRESERVED);
}

/* The members that are strings are added to any query that the URL has. */
char *
url_with_query(const char *url, const cJSON *fields)
{
	char *whole = format("%s", url);
	const cJSON *field;

	cJSON_ArrayForEach(field, fields)
	{
		char *start = whole;
		char *name;
		char *value;

		if (!cJSON_IsString(field))
			continue;
		name = url_encode(field->string);
		value = url_encode(field->valuestring);
		whole = format("%s%c%s=%s", start, strchr(start, '?') ? '&' : '?',
					   name, value);
		free(start);
		free(name);
		free(value);
	}
	return whole;
}

/* The path and the query that ask for this page again. */
char *
url_of_visit(const Visit *visit)
{
	char *path = encode_all_but(visit->request->path, UNRESERVED "/");
	char *url = url_with_query(path, visit->fields);

	free(path);
	return url;
}

/* The form's fields of these names, as a portal function's arguments. */
cJSON *
arguments_from(const Visit *visit, const char *const *names)
{
	cJSON *arguments = cJSON_CreateObject();

	/* A missing field must be refused, and not take the argument's default. */
	for (; *names != NULL; names++)
		cJSON_AddStringToObject(
			arguments, *names,
			visit_field(visit, *names) ? visit_field(visit, *names) : "");
	return arguments;
}
