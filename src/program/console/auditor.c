/*
 * auditor.c
 *		Signing an auditor in and out.
 *
 * An auditor is a database login, not a person of the ERP, and comes with a
 * link that the database gave; see schema/audit/passes.sql.  Opening the link
 * only shows a button, so a program that previews links does not use it up.
 */
#include "program/console/console.h"

#define AUDITOR_COOKIE "auditor"

EMBED_TEXT(auditor_html, "src/program/console/templates/auditor.html");

static Reply
ask_for_link(Visit *visit)
{
	return redirect_to(visit, AUDITOR_SIGN_IN_PATH);
}

Reply
require_auditor(Visit *visit)
{
	return identify_visitor(visit, AUDITOR_COOKIE, "portal_auditor",
							&visit->auditor, ask_for_link);
}

Reply
show_auditor_sign_in(Visit *visit)
{
	cJSON *data = cJSON_CreateObject();

	cJSON_AddBoolToObject(data, "has_link", visit->part != NULL);
	return render_page(visit, MHD_HTTP_OK, auditor_html, data);
}

/* Ends the pass of the browser's cookie, and returns the result. */
static cJSON *
end_pass(Visit *visit)
{
	visit->token = visit_cookie(visit, AUDITOR_COOKIE);
	return visit->token ? call_as_visitor(visit, "portal_audit_sign_out", NULL)
						: NULL;
}

Reply
sign_auditor_in(Visit *visit)
{
	cJSON *arguments = one_argument("code", visit->part);
	cJSON *result;

	cJSON_AddStringToObject(arguments, "address",
							client_address(visit->request));
	result = portal_call(visit->request, "portal_audit_sign_in", arguments);
	if (json_text(result, "token") == NULL)
		return render_refusal(visit, auditor_html, cJSON_CreateObject(),
							  result);
	cJSON_Delete(end_pass(visit));
	set_cookie(visit, AUDITOR_COOKIE, json_text(result, "token"), -1);
	cJSON_Delete(result);
	return redirect_to(visit, AUDIT_PATH);
}

Reply
sign_auditor_out(Visit *visit)
{
	cJSON *result = end_pass(visit);

	if (json_get(result, "error") != NULL)
		return refusal_page(visit, result);
	cJSON_Delete(result);
	clear_cookie(visit, AUDITOR_COOKIE);
	return redirect_with(visit, AUDITOR_SIGN_IN_PATH,
						 one_argument("notice", "You are signed out."));
}
