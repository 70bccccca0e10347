/*
 * drafts.c
 *		The inbox, a draft's page, and the decisions made on it.
 *
 * The database says what the visitor may see and decide, and gives amounts as
 * text, so that they keep every digit.
 */
#include "program/console/console.h"

#define DRAFTS_PATH "/drafts"

EMBED_TEXT(drafts_html, "src/program/console/templates/drafts.html");
EMBED_TEXT(draft_html, "src/program/console/templates/draft.html");

/* Adds the flag is_pending, is_approved or the like. */
static void
describe_heading(cJSON *draft)
{
	char *flag = format("is_%s", json_text(draft, "state"));

	cJSON_AddTrueToObject(draft, flag);
	free(flag);
	mark_up_time(draft, "created");
	mark_up_time(draft, "lapses");
	mark_up_time(draft, "decided");
}

Reply
show_drafts(Visit *visit)
{
	cJSON *data = call_as_visitor(visit, "portal_drafts", NULL);
	cJSON *draft;

	if (json_get(data, "error") != NULL)
		return refusal_page(visit, data);
	cJSON_ArrayForEach(draft, json_get(data, "pending"))
		describe_heading(draft);
	cJSON_ArrayForEach(draft, json_get(data, "earlier"))
		describe_heading(draft);
	flag_list(data, "pending", "has_pending");
	flag_list(data, "earlier", "has_earlier");
	return render_page(visit, MHD_HTTP_OK, drafts_html, data);
}

/* "refusal" is that of a decision, or NULL.  Frees it. */
static Reply
render_draft(Visit *visit, cJSON *refusal)
{
	cJSON *data = call_as_visitor(visit, "portal_draft",
								  one_argument("draft_id", visit->part));

	if (json_get(data, "error") != NULL)
	{
		cJSON_Delete(refusal);
		return refusal_page(visit, data);
	}
	describe_heading(data);
	flag_list(data, "lines", "has_lines");
	flag_list(data, "unusual", "has_unusual");
	flag_list(data, "not_carried", "has_not_carried");
	if (refusal == NULL)
		return render_page(visit, MHD_HTTP_OK, draft_html, data);
	cJSON_AddStringToObject(data, "typed_reason",
							visit_field(visit, "reason"));
	return render_refusal(visit, draft_html, data, refusal);
}

Reply
show_draft(Visit *visit)
{
	return render_draft(visit, NULL);
}

static Reply
decide(Visit *visit, const char *function, const char *const *fields,
	   const char *notice)
{
	cJSON *arguments = arguments_from(visit, fields);
	cJSON *result;
	char *path;
	Reply reply;

	cJSON_AddStringToObject(arguments, "draft_id", visit->part);
	result = call_as_visitor(visit, function, arguments);
	if (json_get(result, "error") != NULL)
		return render_draft(visit, result);
	cJSON_Delete(result);

	path = format(DRAFTS_PATH "/%s", visit->part);
	reply = redirect_with(visit, path, one_argument("notice", notice));
	free(path);
	return reply;
}

Reply
approve_draft(Visit *visit)
{
	return decide(visit, "portal_approve_draft", FIELDS("digest"),
				  "Approved. The ERP's next import makes the record.");
}

Reply
reject_draft(Visit *visit)
{
	return decide(visit, "portal_reject_draft", FIELDS("digest", "reason"),
				  "Rejected. The assistant can read your reason.");
}
