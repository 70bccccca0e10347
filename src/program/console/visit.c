/*
 * visit.c
 *		From a request to the handler of its page.
 *
 * Every guard that a page needs is here, so that no handler can forget one.
 */
#include "program/console/console.h"

#define PART "{part}"

/* Sets *part if the pattern has one, and fits. */
static bool
fits(const char *pattern, const char *path, char **part)
{
	const char *hole = strstr(pattern, PART);
	size_t length;

	if (hole == NULL)
		return is_equal(pattern, path);
	if (strncmp(pattern, path, hole - pattern) != 0)
		return false;
	path += hole - pattern;
	length = strcspn(path, "/");
	if (length == 0 || !is_equal(hole + strlen(PART), path + length))
		return false;
	free(*part);
	*part = format("%.*s", (int) length, path);
	return true;
}

/* Failing a page for the method, one that has the path; or NULL. */
static const Page *
find_page(const char *method, const char *path, char **part)
{
	const Page *found = NULL;

	for (const Page *page = pages; page->path != NULL; page++)
		if (fits(page->path, path, part))
		{
			found = page;
			if (is_equal(page->method, method))
				break;
		}
	return found;
}

/* Programs get the form of error that OAuth's endpoints have. */
static Reply
refuse_visit(Visit *visit, int status, const char *message)
{
	cJSON *error;

	if (visit->page->access != MACHINE)
		return error_page(visit, status, message,
						  "Go to the start page, and try again from there.");
	error = one_argument("error", "invalid_request");
	cJSON_AddStringToObject(error, "error_description", message);
	return (Reply){status, json_print(error)};
}

static Reply
refuse_method(Visit *visit)
{
	Reply reply = refuse_visit(visit, MHD_HTTP_METHOD_NOT_ALLOWED,
							   "this address cannot be opened in this way");

	for (const Page *page = pages; page->path != NULL; page++)
		if (is_equal(page->path, visit->page->path))
			reply_add_header(&reply, MHD_HTTP_HEADER_ALLOW, page->method);
	return reply;
}

/* A portal function whose "token" is the visitor's.  Frees the arguments. */
cJSON *
call_as_visitor(const Visit *visit, const char *function, cJSON *arguments)
{
	if (arguments == NULL)
		arguments = cJSON_CreateObject();
	cJSON_AddStringToObject(arguments, "token", visit->token);
	return portal_call(visit->request, function, arguments);
}

/*
 * Sets the visit's token from a cookie, and *who to what a portal function says
 * of it.  A visitor without a living token gets the reply of "ask".  The status
 * is 0 unless that fails.
 */
Reply
identify_visitor(Visit *visit, const char *cookie, const char *function,
				 cJSON **who, Reply (*ask)(Visit *visit))
{
	cJSON *result;

	visit->token = visit_cookie(visit, cookie);
	if (visit->token == NULL)
		return ask(visit);
	result = call_as_visitor(visit, function, NULL);
	if (json_get(result, "error") == NULL)
	{
		*who = result;
		return (Reply){0};
	}
	if (!is_equal(json_text(json_get(result, "error"), "code"),
				  SQLSTATE_LOGIN_REFUSED))
		return refusal_page(visit, result);
	cJSON_Delete(result);
	clear_cookie(visit, cookie);
	return ask(visit);
}

Reply
require_sign_in(Visit *visit)
{
	return identify_visitor(visit, TOKEN_COOKIE, "portal_home", &visit->home,
							ask_to_sign_in);
}

static Reply
serve_visit(Visit *visit)
{
	const HttpRequest *request = visit->request;
	const char *method =
		is_equal(request->method, "HEAD") ? "GET" : request->method;
	const char *problem;
	Reply refusal = {0};

	if (is_utf8(request->path))
		visit->page = find_page(method, request->path, &visit->part);
	if (visit->page == NULL)
		return error_page(visit, MHD_HTTP_NOT_FOUND, "there is no such page",
						  "Check the address, or go to the start page.");
	if (!is_equal(visit->page->method, method))
		return refuse_method(visit);

	problem = read_fields(visit);
	if (problem != NULL)
		return refuse_visit(visit, MHD_HTTP_BAD_REQUEST, problem);
	if (visit->page->access != MACHINE && !is_equal(method, "GET") &&
		!is_from_our_page(visit))
		return error_page(
			visit, MHD_HTTP_FORBIDDEN,
			"the form is out of date, or came from another site",
			"Nothing was changed. Go back, reload the page and try again. Your browser must accept this site's cookies.");

	if (visit->page->access == SIGNED_IN)
		refusal = require_sign_in(visit);
	else if (visit->page->access == AUDITOR)
		refusal = require_auditor(visit);
	return refusal.status != 0 ? refusal : visit->page->handler(visit);
}

Reply
serve_console(const HttpRequest *request)
{
	Visit visit = {request, .new_cookies = cJSON_CreateObject()};
	Reply reply = with_cookies(&visit, serve_visit(&visit));

	free(visit.part);
	free(visit.form_key);
	cJSON_Delete(visit.fields);
	cJSON_Delete(visit.home);
	cJSON_Delete(visit.auditor);
	cJSON_Delete(visit.new_cookies);
	return reply;
}
