/*
 * export.c
 *		"ai-gateway export": a query or a figure as CSV.
 *
 * As an agent, it asks the database; with --url and a personal token, a portal.
 * The output is opened only when the whole file is here, so that a failure
 * leaves an earlier export as it was.
 */
#include <errno.h>
#include <unistd.h>

#include "program/mcp/mcp.h"

/*
 * The tool's arguments as an object.  Those of --arguments stay text, which
 * keeps every digit of a number.
 */
static char *
arguments_text(void)
{
	const char *given = options.arguments ? options.arguments : "{}";
	const char *problem = NULL;
	cJSON *parsed = json_parse(given, strlen(given), &problem);
	char *sql;
	char *text;

	if (!cJSON_IsObject(parsed))
		die("--arguments must be a JSON object%s%s", problem ? ": " : "",
			problem ? problem : "");
	if (options.sql != NULL && !is_utf8(options.sql))
		die("--sql is not UTF-8 text");
	if (options.sql != NULL && json_get(parsed, "sql") != NULL)
		die("both --sql and --arguments have a query. Leave one out.");

	sql = options.sql ? json_print(cJSON_CreateString(options.sql)) : NULL;
	text = sql ? format("{\"sql\":%s%s%s", sql, parsed->child ? "," : "",
						strchr(given, '{') + 1)
			   : format("%s", given);
	free(sql);
	cJSON_Delete(parsed);
	return text;
}

static FILE *
export_as_agent(const char *tool, const char *arguments, char **caveats)
{
	Link link = {.connections[STANDBY] = connect_or_die(STANDBY)};
	ToolCall call = {tool, arguments, "{}"};
	char *envelope = export_to_spool(&(Caller){&link}, &call);

	link_close(&link);
	if (call.file == NULL)
		die("%s", describe_failure(envelope));
	*caveats = describe_caveats(envelope);
	free(envelope);
	return call.file;
}

static FILE *
export_as_person(const char *tool, const char *arguments, char **caveats)
{
	char *name = json_print(cJSON_CreateString(tool));
	char *request = format("{\"name\":%s,\"arguments\":%s}", name, arguments);
	FILE *spool = tmpfile();

	if (spool == NULL)
		die("could not make a file in /tmp: %s", strerror(errno));
	relay_start();
	*caveats = relay_export(request, spool);
	if (fflush(spool) != 0)
		die("the export could not be kept in /tmp: %s", strerror(errno));
	free(request);
	free(name);
	return spool;
}

/* If the disk fills, the file is emptied: a part of it would look whole. */
static void
copy_out(FILE *spool)
{
	FILE *output = open_output(options.output);
	char block[BUFSIZ];
	size_t length;

	setbuf(output, NULL);
	rewind(spool);
	while (!ferror(output) &&
		   (length = fread(block, 1, sizeof(block), spool)) > 0)
		fwrite(block, 1, length, output);
	if (ferror(spool) || ferror(output))
	{
		const char *cause = strerror(errno);
		bool is_emptied =
			output != stdout && ftruncate(fileno(output), 0) == 0;

		die("could not write \"%s\": %s. It is %s.",
			options.output ? options.output : "-", cause,
			is_emptied ? "empty" : "incomplete");
	}
	close_output(output, options.output);
}

int
run_export(void)
{
	const char *tool = options.tool ? options.tool : "ai_secure_query";
	char *arguments = arguments_text();
	char *caveats;
	FILE *spool = options.url ? export_as_person(tool, arguments, &caveats)
							  : export_as_agent(tool, arguments, &caveats);

	copy_out(spool);
	if (caveats != NULL)
		say("%s", caveats);
	fclose(spool);
	free(caveats);
	free(arguments);
	return EXIT_SUCCESS;
}
