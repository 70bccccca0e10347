/*
 * sign_in.c
 *		Signing a browser in and out.
 *
 * The browser keeps a console token in a cookie.  "next" is the page that the
 * person was on the way to; it travels in the URL and the form, so anyone can
 * have written it.
 */
#include "program/console/console.h"
#include "program/signin/oauth.h"
#include "program/signin/sign_on.h"

#define MAX_NEXT_BYTES 8000

EMBED_TEXT(sign_in_html, "src/program/console/templates/sign_in.html");

/*
 * "next" if it is a path on this site, or else the start page.  Browsers read a
 * backslash as a slash, and skip tabs and line breaks.
 */
const char *
safe_next(const char *next)
{
	if (!starts_with(next, "/") || next[1] == '/' ||
		strlen(next) > MAX_NEXT_BYTES)
		return "/";
	for (const char *c = next; *c != '\0'; c++)
		if (*c <= ' ' || *c > '~' || *c == '\\')
			return "/";
	return next;
}

/* A form cannot be posted again later, so we return to the page it was on. */
static char *
page_to_return_to(const Visit *visit)
{
	const char *referrer = header(visit->request, MHD_HTTP_HEADER_REFERER);

	if (is_equal(visit->page->method, "GET"))
		return url_of_visit(visit);
	return format("%s", starts_with(referrer, options.public_url)
							? referrer + strlen(options.public_url)
							: "/");
}

Reply
ask_to_sign_in(Visit *visit)
{
	char *next = page_to_return_to(visit);
	cJSON *fields = is_equal(next, "/") ? NULL : one_argument("next", next);
	char *url = url_with_query(SIGN_IN_PATH, fields);
	Reply reply = redirect_to(visit, url);

	free(url);
	cJSON_Delete(fields);
	free(next);
	return reply;
}

/* The name of the OAuth client that "next" leads on to, or NULL. */
static char *
client_asking(const Visit *visit, const char *next)
{
	const char *problem;
	cJSON *query;
	char *name = NULL;

	if (!starts_with(next, "/authorize?"))
		return NULL;
	query = parse_form(strchr(next, '?') + 1, &problem);
	name = name_of_client(visit->request, json_text(query, "client_id"));
	cJSON_Delete(query);
	return name;
}

static cJSON *
describe_form(Visit *visit)
{
	const char *next = safe_next(visit_field(visit, "next"));
	char *client = client_asking(visit, next);
	cJSON *data = one_argument("next", next);

	cJSON_AddStringToObject(data, "client", client);
	cJSON_AddStringToObject(data, "name", visit_field(visit, "name"));
	cJSON_AddStringToObject(data, "tenant", visit_field(visit, "tenant"));
	cJSON_AddBoolToObject(data, "has_provider", options.oidc_issuer != NULL);
	free(client);

	if (options.oidc_issuer != NULL)
		let_form_lead_to_provider(visit);
	return data;
}

Reply
show_sign_in(Visit *visit)
{
	return render_page(visit, MHD_HTTP_OK, sign_in_html, describe_form(visit));
}

/* Ends the sign-in of the browser's cookie.  Returns the refusal, if it lasts. */
static cJSON *
end_own_sign_in(Visit *visit)
{
	const char *token = visit_cookie(visit, TOKEN_COOKIE);
	cJSON *result;
	const char *code;

	if (token == NULL)
		return NULL;
	result = portal_call(visit->request, "portal_end_sign_in",
						 one_argument("token", token));
	code = json_text(json_get(result, "error"), "code");
	if (code != NULL && !is_equal(code, SQLSTATE_LOGIN_REFUSED))
		return result;
	cJSON_Delete(result);
	return NULL;
}

/*
 * For what a portal_sign_in function returned, which is freed.  The forms that
 * the browser was given before stop working, as does its earlier sign-in.
 */
Reply
finish_sign_in(Visit *visit, cJSON *result, const char *next)
{
	if (json_text(result, "token") == NULL)
		return refusal_page(visit, result);
	cJSON_Delete(end_own_sign_in(visit));
	set_cookie(visit, TOKEN_COOKIE, json_text(result, "token"), -1);
	clear_cookie(visit, FORM_KEY);
	cJSON_Delete(result);
	return redirect_to(visit, safe_next(next));
}

Reply
sign_in_with_password(Visit *visit)
{
	const char *name = visit_field(visit, "name");
	const char *password = visit_field(visit, "password");
	const char *tenant = visit_field(visit, "tenant");
	cJSON *arguments;
	cJSON *result;
	cJSON *data;

	if (options.oidc_issuer != NULL)
		return error_page(
			visit, MHD_HTTP_FORBIDDEN, "passwords are not accepted here",
			"Go to the start page, and use your company account.");

	arguments = one_argument("name", name ? name : "");
	cJSON_AddStringToObject(arguments, "password", password ? password : "");
	if (tenant != NULL && *tenant != '\0')
		cJSON_AddStringToObject(arguments, "tenant", tenant);
	cJSON_AddStringToObject(arguments, "address",
							client_address(visit->request));
	result = portal_call(visit->request, "portal_sign_in", arguments);
	if (json_get(result, "error") == NULL)
		return finish_sign_in(visit, result, visit_field(visit, "next"));

	data = describe_form(visit);
	cJSON_AddBoolToObject(
		data, "asks_for_tenant",
		tenant != NULL ||
			is_equal(json_text(json_get(result, "error"), "cause"),
					 "tenant_needed"));
	return render_refusal(visit, sign_in_html, data, result);
}

/* With "next", for someone who finds another person signed in. */
Reply
sign_out(Visit *visit)
{
	cJSON *refusal = end_own_sign_in(visit);
	cJSON *fields;
	char *url;
	Reply reply;

	if (refusal != NULL)
		return refusal_page(visit, refusal);
	clear_cookie(visit, TOKEN_COOKIE);
	fields = one_argument("next", visit_field(visit, "next"));
	url = url_with_query(SIGN_IN_PATH, fields);
	reply = redirect_with(
		visit, url,
		one_argument("notice",
					 "You are signed out. Your assistants stay connected."));
	free(url);
	cJSON_Delete(fields);
	return reply;
}
