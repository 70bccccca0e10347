/*
 * model.c
 *		"ai-gateway model": the model export, for a build to embed.
 */
#include "program/db/database.h"

int
run_model(void)
{
	Link link = {.connections[STANDBY] = connect_or_die(STANDBY)};
	ToolCall call = {"ai_model_metadata",
					 .more = one_argument(
						 "format", options.format ? options.format : "json"),
					 .wants_document = true};
	char *result;
	FILE *file;

	if (options.include != NULL)
		cJSON_AddStringToObject(call.more, "include_tables", options.include);
	if (options.exclude != NULL)
		cJSON_AddStringToObject(call.more, "exclude_tables", options.exclude);
	result = call_tool(&(Caller){&link}, &call);
	link_close(&link);
	if (!is_success(result))
		die("%s", describe_failure(result));

	/* Only now, so that a failure leaves an earlier export as it was. */
	file = open_output(options.output);
	fprintf(file, "%s\n", call.document ? call.document : result);
	close_output(file, options.output);
	free(call.document);
	free(call.etag);
	free(result);
	return EXIT_SUCCESS;
}
