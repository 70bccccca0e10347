/*
 * envelope.c
 *		The JSON object that every call returns, as text.
 *
 * A success is passed on unparsed, because cJSON would round its numbers.  A
 * failure has error.code, an SQLSTATE, and sometimes error.cause, a word that
 * tells apart failures with one code.  The program decides by these two.  The
 * message and the hint are for the reader, and may be in any language.
 */
#include "program/db/database.h"

/* A failure of our own, in the same shape as the extension's. */
char *
failure(const char *code, const char *message, const char *hint)
{
	cJSON *result = one_argument("status", "Error");
	cJSON *error = cJSON_AddObjectToObject(result, "error");

	cJSON_AddStringToObject(error, "code", code);
	cJSON_AddStringToObject(
		error, "message",
		is_utf8(message) ? message : "the message is not UTF-8 text");
	if (hint != NULL)
		cJSON_AddStringToObject(error, "hint", hint);
	return json_print(result);
}

/* The extension always writes the status first, and without blanks. */
bool
is_success(const char *envelope)
{
	return starts_with(envelope, "{\"status\":\"Success\"");
}

/* Whether it is a failure whose "code" or "cause" starts with the prefix. */
bool
fails_with(const char *envelope, const char *field, const char *prefix)
{
	cJSON *parsed = is_success(envelope) ? NULL : cJSON_Parse(envelope);
	bool matches =
		starts_with(json_text(json_get(parsed, "error"), field), prefix);

	cJSON_Delete(parsed);
	return matches;
}

/* The message and the hint, as one text. */
char *
describe_failure(const char *envelope)
{
	cJSON *parsed = cJSON_Parse(envelope);
	const char *message = json_text(json_get(parsed, "error"), "message");
	const char *hint = json_text(json_get(parsed, "error"), "hint");
	char *text = format("%s%s%s", message ? message : "the call failed",
						hint ? ". " : "", hint ? hint : "");

	cJSON_Delete(parsed);
	return text;
}
