/*
 * view.c
 *		The view of MCP Apps, in which a client shows a result to the person.
 *
 * It is one page without data, made of the console's own table and chart.  The
 * client hands it the same text block that the model gets.
 */
#include "program/mcp/mcp.h"
#include "program/text/text.h"

EMBED_TEXT(view_html, "src/program/mcp/view.html");
EMBED_TEXT(view_js, "src/program/mcp/view.js");

/* console/pages.c embeds these. */
extern const char answer_css[], answer_js[], chart_js[], console_css[];

/* Do its results have "columns" and "rows" that are meant for a person? */
static bool
has_view(const char *tool)
{
	static const char *const names[] = {
		"ai_secure_query", "ai_measure", "ai_trial_balance",
		"ai_financial_report", "ai_run_report"};

	for (size_t i = 0; i < lengthof(names); i++)
		if (is_equal(tool, names[i]))
			return true;
	return starts_with(tool, "ai_query_");
}

/*
 * Adds to a tool's _meta.  Ours calls no tool; that a view may call none which
 * writes is also said, for the client to enforce.  Every client is told, since
 * over HTTP its "initialize" is not remembered.
 */
void
mcp_describe_view(cJSON *meta, const char *tool, bool read_only)
{
	if (!read_only)
		cJSON_AddRawToObject(meta, "ui", "{\"visibility\":[\"model\"]}");
	else if (has_view(tool))
		cJSON_AddItemToObject(meta, "ui",
							  one_argument("resourceUri", MCP_VIEW_URI));
}

/* It asks for no "csp", so the client lets it reach no network. */
cJSON *
mcp_read_view(void)
{
	cJSON *parts = one_argument("version", VERSION);
	cJSON *contents = one_argument("uri", MCP_VIEW_URI);
	cJSON *result = cJSON_CreateObject();
	char *page;

	cJSON_AddRawToObject(parts, "console_css", console_css);
	cJSON_AddRawToObject(parts, "answer_css", answer_css);
	cJSON_AddRawToObject(parts, "chart_js", chart_js);
	cJSON_AddRawToObject(parts, "answer_js", answer_js);
	cJSON_AddRawToObject(parts, "view_js", view_js);
	page = fill_template(view_html, parts);

	cJSON_AddStringToObject(contents, "mimeType", MCP_VIEW_TYPE);
	cJSON_AddStringToObject(contents, "text", page);
	cJSON_AddRawToObject(contents, "_meta",
						 "{\"ui\":{\"prefersBorder\":true}}");
	cJSON_AddItemToArray(cJSON_AddArrayToObject(result, "contents"), contents);
	cJSON_Delete(parts);
	free(page);
	return result;
}
