/*
 * json.c
 *		Reading a client's JSON with cJSON, safely.
 *
 * cJSON cuts a string at \u0000, takes any bytes for UTF-8, and keeps the
 * first of two equal keys where PostgreSQL keeps the last.  Such text is
 * refused, so that both read the same.  Its numbers are doubles: arguments
 * therefore reach the database as the client's own text, and results return as
 * the database's.
 */
#include <wchar.h>

#include "program/program.h"

#define MAX_DEPTH 100

/* The locale is C.UTF-8; see main(). */
bool
is_utf8(const char *text)
{
	mbstate_t state = {0};
	const char *end = text + strlen(text);

	for (const char *c = text; c < end; c++)
	{
		wchar_t character;
		size_t length;

		if ((unsigned char) *c < 0x80)
			continue;
		length = mbrtowc(&character, c, end - c, &state);
		if (length > 4 || character > 0x10FFFF)
			return false;
		c += length - 1;
	}
	return true;
}

static const char *
problem_in_text(const char *text, size_t length)
{
	if (strlen(text) != length || !is_utf8(text))
		return "the JSON is not UTF-8 text";
	for (const char *c = strchr(text, '\\'); c != NULL && c[1] != '\0';
		 c = strchr(c + 2, '\\'))
		if (c[1] == 'u' && (strspn(c + 2, "0123456789abcdefABCDEF") < 4 ||
							starts_with(c, "\\u0000")))
			return "the JSON has \\u0000, or a malformed \\u escape";
	return NULL;
}

static int
compare_keys(const void *a, const void *b)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

static bool
has_repeated_key(const cJSON *object)
{
	const char **keys =
		allocate((cJSON_GetArraySize(object) + 1) * sizeof(char *));
	size_t count = 0;
	bool repeated = false;

	for (const cJSON *member = object->child; member; member = member->next)
		keys[count++] = member->string;
	qsort(keys, count, sizeof(char *), compare_keys);
	for (size_t i = 1; i < count; i++)
		repeated |= is_equal(keys[i - 1], keys[i]);
	free(keys);
	return repeated;
}

static const char *
problem_in_tree(const cJSON *json, int depth)
{
	const char *problem = NULL;

	if (depth > MAX_DEPTH)
		return "the JSON is nested more than 100 deep";
	if (cJSON_IsObject(json) && has_repeated_key(json))
		return "the JSON has the same key twice in an object";
	for (const cJSON *child = json->child; child && !problem;
		 child = child->next)
		problem = problem_in_tree(child, depth + 1);
	return problem;
}

/* NULL, with a problem, for what is refused.  text[length] must be a NUL. */
cJSON *
json_parse(const char *text, size_t length, const char **problem)
{
	cJSON *json;

	*problem = problem_in_text(text, length);
	if (*problem != NULL)
		return NULL;
	json = cJSON_ParseWithOpts(text, NULL, true);
	*problem = json ? problem_in_tree(json, 0) : "the text is not JSON";
	if (*problem == NULL)
		return json;
	cJSON_Delete(json);
	return NULL;
}

/* Prints it on one line, and frees it. */
char *
json_print(cJSON *json)
{
	char *text = cJSON_PrintUnformatted(json);

	cJSON_Delete(json);
	return text;
}

cJSON *
json_get(const cJSON *object, const char *key)
{
	return cJSON_IsObject(object)
			   ? cJSON_GetObjectItemCaseSensitive(object, key)
			   : NULL;
}

/* NULL unless it is a string. */
const char *
json_text(const cJSON *object, const char *key)
{
	return cJSON_GetStringValue(json_get(object, key));
}

/* An object with one member, which is a string. */
cJSON *
one_argument(const char *name, const char *value)
{
	cJSON *arguments = cJSON_CreateObject();

	cJSON_AddStringToObject(arguments, name, value);
	return arguments;
}
