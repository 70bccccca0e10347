/*
 * authorize.c
 *		/authorize: a client asks, a person answers, and the browser goes back.
 *
 * Nothing is stored until the person agrees.  The consent page carries the
 * request, which is reviewed again when it comes back.
 *
 * The browser is sent only to the redirect URI of the database's review, never
 * to that of the request.
 */
#include "program/signin/oauth.h"

EMBED_TEXT(consent_html, "src/program/signin/consent.html");

/* What the consent page passes on. */
static const char *const parameters[] = {
	"response_type",		 "client_id", "redirect_uri", "code_challenge",
	"code_challenge_method", "resource",  "state"};

/* Frees the answer. */
static Reply
return_to_client(Visit *visit, const cJSON *review, cJSON *answer)
{
	char *url;
	Reply reply;

	cJSON_AddStringToObject(answer, "state", visit_field(visit, "state"));
	cJSON_AddStringToObject(answer, "iss", options.public_url);
	url = url_with_query(json_text(review, "redirect_uri"), answer);
	reply = redirect_to(visit, url);
	free(url);
	cJSON_Delete(answer);
	return reply;
}

static cJSON *
ask_for_review(const Visit *visit)
{
	return portal_call(visit->request, "portal_review_authorization",
					   oauth_arguments(visit));
}

/* The status is 0 if the person may be asked.  The caller frees *review. */
static Reply
review_request(Visit *visit, cJSON **review)
{
	const char *client_id = visit_field(visit, "client_id");

	*review = NULL;
	if (is_barred_client(client_id))
		return error_page(
			visit, MHD_HTTP_BAD_REQUEST,
			"this application's domain is not allowed here",
			"Ask the administrator, who can name it with --allow-client-domain.");

	*review = ask_for_review(visit);
	if (json_get(*review, "needs_document") != NULL)
	{
		Reply reply = read_client_document(visit, client_id);

		if (reply.status != 0)
			return reply;
		cJSON_Delete(*review);
		*review = ask_for_review(visit);
	}

	if (json_get(*review, "error") != NULL)
		return refusal_page(visit, cJSON_Duplicate(*review, true));
	if (json_text(*review, "redirect_uri") == NULL)
		return error_page(visit, MHD_HTTP_SERVICE_UNAVAILABLE,
						  "the application was removed just now",
						  "Reload this page.");
	if (json_get(*review, "refusal") != NULL)
		return return_to_client(visit, *review,
								oauth_error(json_get(*review, "refusal")));
	return (Reply){0};
}

/*
 * The request travels in the form's URL, where each byte of it survives; a
 * browser rewrites the line ends of a hidden field.
 */
static char *
consent_action(const Visit *visit)
{
	cJSON *fields = cJSON_CreateObject();
	char *url;

	for (size_t i = 0; i < lengthof(parameters); i++)
		cJSON_AddStringToObject(fields, parameters[i],
								visit_field(visit, parameters[i]));
	url = url_with_query(AUTHORIZE_PATH, fields);
	cJSON_Delete(fields);
	return url;
}

static Reply
ask_for_consent(Visit *visit, const cJSON *review)
{
	cJSON *data = cJSON_CreateObject();
	char *action = consent_action(visit);

	cJSON_AddItemToObject(data, "client", cJSON_Duplicate(review, true));
	cJSON_AddStringToObject(data, "action", action);
	free(action);

	/*
	 * A browser holds each redirect after a form to the policy, and a client's
	 * callback may pass the person on.  Nor can a policy name [::1].
	 */
	visit->form_action = cJSON_IsTrue(json_get(review, "is_loopback"))
							 ? "https: http:"
							 : "https:";
	return render_page(visit, MHD_HTTP_OK, consent_html, data);
}

/* GET.  A bad request is refused before anyone is troubled to sign in. */
Reply
authorize(Visit *visit)
{
	cJSON *review;
	Reply reply;

	visit->is_dialog = true;
	reply = review_request(visit, &review);
	if (reply.status == 0)
		reply = require_sign_in(visit);
	if (reply.status == 0)
		reply = ask_for_consent(visit, review);
	cJSON_Delete(review);
	return reply;
}

static Reply
approve(Visit *visit, const cJSON *review)
{
	const char *role_id = visit_field(visit, "role_id");
	cJSON *arguments = oauth_arguments(visit);
	cJSON *result;

	cJSON_AddStringToObject(arguments, "role_id", role_id ? role_id : "");
	cJSON_AddStringToObject(arguments, "address",
							client_address(visit->request));
	result = call_as_visitor(visit, "portal_approve_authorization", arguments);
	return json_get(result, "error") ? refusal_page(visit, result)
									 : return_to_client(visit, review, result);
}

/* POST. */
Reply
answer_consent(Visit *visit)
{
	cJSON *review;
	Reply reply;

	visit->is_dialog = true;
	reply = review_request(visit, &review);
	if (reply.status == 0)
		reply = is_equal(visit_field(visit, "decision"), "allow")
					? approve(visit, review)
					: return_to_client(visit, review,
									   one_argument("error", "access_denied"));
	cJSON_Delete(review);
	return reply;
}

/* NULL if it is unknown. */
char *
name_of_client(const HttpRequest *request, const char *client_id)
{
	cJSON *result;
	char *name = NULL;

	if (client_id == NULL || is_barred_client(client_id))
		return NULL;
	result = portal_call(request, "portal_name_client",
						 one_argument("client_id", client_id));
	if (json_text(result, "name") != NULL)
		name = format("%s", json_text(result, "name"));
	cJSON_Delete(result);
	return name;
}
