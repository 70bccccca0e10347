/*
 * spool.c
 *		An export, from the database into a temporary file.
 *
 * Nothing is passed on until all has arrived.  So a failure cannot leave a
 * short file that looks whole, a slow reader holds no connection to the
 * database, and memory does not grow with the rows.
 */
#include <errno.h>

#include "program/db/database.h"

/* Without it, Excel reads UTF-8 as the system's code page. */
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

#define MAX_CAVEAT_BYTES 2000

static char *
cannot_spool(void)
{
	char *message =
		format("the export could not be kept in /tmp: %s", strerror(errno));
	char *envelope = failure("53100", message,
							 "Make room there, or ask the administrator to.");

	free(message);
	return envelope;
}

/*
 * As call_tool().  On success call->file is the CSV, with the position at its
 * end, for the caller to close.  Otherwise it is NULL.
 */
char *
export_to_spool(const Caller *caller, ToolCall *call)
{
	char *envelope;

	call->file = tmpfile();
	if (call->file == NULL)
	{
		cJSON_Delete(call->more);
		return cannot_spool();
	}
	fputs(BYTE_ORDER_MARK, call->file);
	envelope = call_tool(caller, call);
	if (fflush(call->file) != 0 || ferror(call->file))
	{
		free(envelope);
		envelope = cannot_spool();
	}
	if (!is_success(envelope))
	{
		fclose(call->file);
		call->file = NULL;
	}
	return envelope;
}

static void
write_names(FILE *line, const char *lead, const cJSON *names)
{
	const cJSON *name;

	cJSON_ArrayForEach(name, names)
	{
		fprintf(line, "%s%s%s", name == names->child ? lead : ", ",
				name->valuestring, name->next ? "" : ". ");
	}
}

/*
 * What a result says of its rows, and a CSV has no place for: one line, fit for
 * a terminal or a header.  NULL if there is nothing to say.
 */
char *
describe_caveats(const char *envelope)
{
	cJSON *result = cJSON_Parse(envelope);
	const cJSON *warning;
	char *text;
	size_t length;
	FILE *line = open_memstream(&text, &length);

	if (line == NULL)
		die("out of memory");
	write_names(line, "Masked: ", json_get(result, "redacted"));
	write_names(line, "Pseudonyms: ", json_get(result, "pseudonyms"));
	write_names(line, "The role sees only part of ",
				json_get(result, "partial"));
	cJSON_ArrayForEach(warning, json_get(result, "warnings"))
	{
		fprintf(line, "Warning: %s. ", json_text(warning, "message"));
	}
	if (json_text(result, "note") != NULL)
		fprintf(line, "%s ", json_text(result, "note"));
	fclose(line);
	cJSON_Delete(result);

	if (length == 0)
	{
		free(text);
		return NULL;
	}
	text[length > MAX_CAVEAT_BYTES ? MAX_CAVEAT_BYTES : length - 1] = '\0';
	for (char *c = text; *c != '\0'; c++)
		if ((unsigned char) *c < ' ')
			*c = ' ';
	return text;
}
