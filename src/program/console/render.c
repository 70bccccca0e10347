/*
 * render.c
 *		The replies of the console: pages, redirects, errors and static files.
 *
 * A template is the inside of <main>.  Besides its own data it can use:
 *
 *	{{csrf}}		the hidden field that every form which posts must hold
 *	{{public_url}}	the address of the console
 *	{{#home}}		what portal_home() says, if the page is SIGNED_IN
 *	{{#auditor}}	what portal_auditor() says, if it is for an AUDITOR
 *	{{#message}}	what redirect_with() left for it
 *	{{problem}}		the refusal that render_refusal() was given, as a notice
 */
#include <inttypes.h>

#include "program/console/console.h"

#define MESSAGE_COOKIE "message"
#define MESSAGE_SECONDS 60

#define POLICY                                                                \
	"default-src 'none'; style-src 'self'; script-src 'self'; "               \
	"img-src 'self'; base-uri 'none'; frame-ancestors 'none'; "               \
	"form-action 'self'"

EMBED_TEXT(layout_html, "src/program/console/templates/layout.html");
EMBED_TEXT(error_html, "src/program/console/templates/error.html");
EMBED_TEXT(problem_html, "src/program/console/templates/problem.html");

/* Frees the markup. */
static void
add_markup(cJSON *data, const char *name, char *markup)
{
	cJSON_AddRawToObject(data, name, markup);
	free(markup);
}

static bool
is_at_or_below(const char *path, const char *top)
{
	return starts_with(path, top) &&
		   (path[strlen(top)] == '\0' || path[strlen(top)] == '/');
}

/* Of the entries that the path is at or below, the last is the current one. */
static void
add_navigation(const Visit *visit, const NavigationEntry *entries, cJSON *data)
{
	cJSON *list = cJSON_AddArrayToObject(data, "navigation");
	cJSON *current = NULL;

	cJSON_AddTrueToObject(data, "has_navigation");
	for (const NavigationEntry *entry = entries; entry->path; entry++)
	{
		cJSON *item;

		if (entry->needs && !cJSON_IsTrue(json_get(visit->home, entry->needs)))
			continue;
		item = one_argument("path", entry->path);
		cJSON_AddStringToObject(item, "label", entry->label);
		cJSON_AddItemToArray(list, item);
		if (is_at_or_below(visit->request->path, entry->path))
			current = item;
	}
	if (current != NULL)
		cJSON_AddTrueToObject(current, "is_here");
}

/* A message is shown once. */
static void
add_message(Visit *visit, cJSON *data)
{
	const char *cookie = visit_cookie(visit, MESSAGE_COOKIE);
	const char *problem;

	if (cookie == NULL)
		return;
	cJSON_AddItemToObject(data, "message", parse_form(cookie, &problem));
	clear_cookie(visit, MESSAGE_COOKIE);
}

/* A source with anything else in it could add to the policy. */
static bool
is_plain_sources(const char *sources)
{
	for (const char *c = sources; *c != '\0'; c++)
		if (*c < ' ' || *c > '~' || strchr(";,'*", *c) != NULL)
			return false;
	return true;
}

/* Frees the data, which may be NULL.  Its "page_title" replaces the table's. */
Reply
render_page(Visit *visit, int status, const char *template, cJSON *data)
{
	Reply reply = {status, .type = "text/html; charset=utf-8"};
	char *policy = visit->form_action && is_plain_sources(visit->form_action)
					   ? format(POLICY " %s", visit->form_action)
					   : format(POLICY);

	if (data == NULL)
		data = cJSON_CreateObject();
	if (visit->page != NULL && json_get(data, "page_title") == NULL)
		cJSON_AddStringToObject(data, "page_title", visit->page->title);
	cJSON_AddStringToObject(data, "public_url", options.public_url);
	add_markup(data, "csrf",
			   format("<input type=\"hidden\" name=\"%s\" value=\"%s\">",
					  FORM_KEY, form_key(visit)));
	if (visit->home != NULL)
		cJSON_AddItemReferenceToObject(data, "home", visit->home);
	if (visit->home != NULL && !visit->is_dialog)
		add_navigation(visit, navigation, data);
	if (visit->auditor != NULL)
	{
		cJSON_AddItemReferenceToObject(data, "auditor", visit->auditor);
		add_navigation(visit, audit_navigation, data);
	}
	if (!visit->is_dialog)
		add_message(visit, data);
	add_markup(data, "page_content", fill_template(template, data));
	reply.body = fill_template(layout_html, data);
	cJSON_Delete(data);

	reply_add_header(&reply, "Content-Security-Policy", policy);
	reply_add_header(&reply, "X-Frame-Options", "DENY");
	reply_add_header(&reply, "Referrer-Policy", "same-origin");
	free(policy);
	return reply;
}

Reply
redirect_to(Visit *visit, const char *url)
{
	Reply reply = {MHD_HTTP_SEE_OTHER};

	reply_add_header(&reply, MHD_HTTP_HEADER_LOCATION, url);
	return reply;
}

/*
 * Ends a POST, so that reloading the page does not repeat it.  The message, a
 * small object of strings, is for the next page alone; the layout shows its
 * "notice".  Frees it.
 */
Reply
redirect_with(Visit *visit, const char *url, cJSON *message)
{
	char *query = url_with_query("", message);

	set_cookie(visit, MESSAGE_COOKIE, query + (*query == '?'),
			   MESSAGE_SECONDS);
	free(query);
	cJSON_Delete(message);
	return redirect_to(visit, url);
}

/* The hint says what to do next. */
Reply
error_page(Visit *visit, int status, const char *message, const char *hint)
{
	cJSON *data =
		one_argument("page_title", MHD_get_reason_phrase_for(status));

	cJSON_AddNumberToObject(data, "status", status);
	cJSON_AddStringToObject(data, "reason", message);
	cJSON_AddStringToObject(data, "hint", hint);
	return render_page(visit, status, error_html, data);
}

/* As the API's, but 401 would promise that a bearer token helps. */
static int
status_of_refusal(const cJSON *result, bool path_names_a_thing)
{
	Reply reply =
		reply_with(cJSON_PrintUnformatted(result), path_names_a_thing);
	int status = reply.status;

	reply_free(reply);
	return status == MHD_HTTP_UNAUTHORIZED ? MHD_HTTP_FORBIDDEN : status;
}

/* For a portal function's result that has an "error".  Frees it. */
Reply
refusal_page(Visit *visit, cJSON *result)
{
	const cJSON *error = json_get(result, "error");
	Reply reply =
		error_page(visit, status_of_refusal(result, visit->part != NULL),
				   json_text(error, "message"), json_text(error, "hint"));

	cJSON_Delete(result);
	return reply;
}

/* The same, but shows the form again.  Frees the data and the result. */
Reply
render_refusal(Visit *visit, const char *template, cJSON *data, cJSON *result)
{
	int status = status_of_refusal(result, false);

	add_markup(data, "problem", fill_template(problem_html, result));
	cJSON_Delete(result);
	return render_page(visit, status, template, data);
}

Reply
serve_static_file(Visit *visit)
{
	const StaticFile *file = static_files;
	Reply reply = {MHD_HTTP_NOT_MODIFIED};
	char *tag;

	while (file->name != NULL && !is_equal(file->name, visit->part))
		file++;
	if (file->name == NULL)
		return error_page(visit, MHD_HTTP_NOT_FOUND, "there is no such file",
						  "Check the address, or go to the start page.");

	tag = format("\"%016" PRIx64 "\"",
				 hash_bytes(HASH_START, file->text, strlen(file->text)));
	if (!is_equal(header(visit->request, MHD_HTTP_HEADER_IF_NONE_MATCH), tag))
		reply = (Reply){MHD_HTTP_OK, format("%s", file->text), file->type};
	reply_add_header(&reply, MHD_HTTP_HEADER_ETAG, tag);
	reply_add_header(&reply, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
	free(tag);
	return reply;
}
