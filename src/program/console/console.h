/*
 * console.h
 *		The web pages of "serve --public-url", and what they are built from.
 *
 * A page is a row of the table in pages.c and a handler, which asks the
 * database and fills a template.  Before the handler runs, the request's
 * fields are decoded, a POST is known to come from a page of ours, and the
 * database has said who is signed in.
 *
 *	pages.c		the tables of pages, navigation entries and static files
 *	visit.c		from a request to its handler
 *	fields.c	query strings and forms
 *	cookies.c	cookies, and the guard against forged forms
 *	render.c	the layout, its security headers, redirects and errors
 *	words.c		numbers, times and flags, as the templates need them
 *	sign_in.c	signing in and out
 *	person.c	what people see of themselves
 *	drafts.c	reading drafts, and deciding on them
 *	answer.c	the page of an answer, and its file
 *	auditor.c	signing an auditor in and out
 *	audit.c		the audit, for auditors
 *	digits.c	JSON whose numbers keep every digit
 */
#ifndef AIG_CONSOLE_H
#define AIG_CONSOLE_H

#include "program/http/server.h"
#include "program/text/text.h"

#define SIGN_IN_PATH "/sign-in"
#define TOKEN_COOKIE "sign_in"
#define AUDIT_PATH "/audit"
#define AUDITOR_SIGN_IN_PATH AUDIT_PATH "/sign-in"
#define FORM_KEY "form_key" /* names a cookie, and a field of each form */

typedef enum Access
{
	MACHINE,   /* for programs: no cookie is read, and a refusal is JSON */
	ANYONE,	   /* the database is not asked who it is */
	SIGNED_IN, /* anyone else is sent to sign in, and then back */
	AUDITOR	   /* likewise, with a sign-in of its own */
} Access;

typedef struct Visit
{
	const HttpRequest *request;
	const struct Page *page;
	char *part;	   /* what the {part} of the page's path stands for */
	cJSON *fields; /* the query's and the form's, as an object of strings */

	/* Only on a SIGNED_IN page, or after require_sign_in(). */
	const char *token; /* the console token */
	cJSON *home;	   /* what portal_home() says of it */

	/* On an AUDITOR page, what portal_auditor() says of "token", a pass's. */
	cJSON *auditor;

	/* A handler may set these before render_page(); they are not freed. */
	const char *form_action; /* another origin that its form may lead to */
	bool is_dialog;			 /* one narrow card, and no navigation */

	/* The framework's own. */
	char *form_key;
	cJSON *new_cookies;
} Visit;

typedef struct Page
{
	const char *method; /* GET also answers HEAD */
	const char *path;	/* with at most one {part}, which holds no slash */
	Reply (*handler)(Visit *visit);
	Access access;
	const char *title;
} Page;

typedef struct NavigationEntry
{
	const char *path; /* it is the current one for the paths below it, too */
	const char *label;
	const char *needs; /* a member of portal_home() that must be true */
} NavigationEntry;

typedef struct StaticFile
{
	const char *name; /* it is served as /static/name */
	const char *type;
	const char *text;
} StaticFile;

/* pages.c; each table ends with an empty row */
extern const Page pages[];
extern const NavigationEntry navigation[];
extern const NavigationEntry audit_navigation[];
extern const StaticFile static_files[];

/* visit.c */
extern Reply serve_console(const HttpRequest *request);
extern Reply identify_visitor(Visit *visit, const char *cookie,
							  const char *function, cJSON **who,
							  Reply (*ask)(Visit *visit));
extern Reply require_sign_in(Visit *visit);
extern cJSON *call_as_visitor(const Visit *visit, const char *function,
							  cJSON *arguments);

/* fields.c */
#define FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})

extern const char *read_fields(Visit *visit);
extern cJSON *parse_form(const char *text, const char **problem);
extern const char *visit_field(const Visit *visit, const char *name);
extern cJSON *arguments_from(const Visit *visit, const char *const *names);
extern char *url_encode(const char *text);
extern char *url_of_visit(const Visit *visit);
extern char *url_with_query(const char *url, const cJSON *fields);

/* cookies.c */
extern const char *visit_cookie(const Visit *visit, const char *name);
extern void set_cookie(Visit *visit, const char *name, const char *value,
					   int seconds);
extern void clear_cookie(Visit *visit, const char *name);
extern Reply with_cookies(const Visit *visit, Reply reply);
extern char *random_text(void);
extern const char *form_key(Visit *visit);
extern bool is_from_our_page(const Visit *visit);

/* render.c */
extern Reply render_page(Visit *visit, int status, const char *template,
						 cJSON *data);
extern Reply redirect_to(Visit *visit, const char *url);
extern Reply redirect_with(Visit *visit, const char *url, cJSON *message);
extern Reply error_page(Visit *visit, int status, const char *message,
						const char *hint);
extern Reply refusal_page(Visit *visit, cJSON *result);
extern Reply render_refusal(Visit *visit, const char *template, cJSON *data,
							cJSON *result);
extern Reply serve_static_file(Visit *visit);

/* words.c */
extern char *put_count(double value);
extern char *put_bytes(double value);
extern char *put_milliseconds(double value);
extern void add_in_words(cJSON *object, const char *name, const cJSON *number,
						 char *(*put)(double value));
extern void mark_up_time(cJSON *object, const char *name);
extern void flag_list(cJSON *data, const char *list, const char *flag);
extern void flag_outcome(cJSON *call);

/* digits.c */
extern cJSON *json_parse_exactly(const char *text);

/* answer.c */
extern Reply show_answer(Visit *visit);
extern Reply download_answer(Visit *visit);

/* auditor.c */
extern Reply require_auditor(Visit *visit);
extern Reply show_auditor_sign_in(Visit *visit);
extern Reply sign_auditor_in(Visit *visit);
extern Reply sign_auditor_out(Visit *visit);

/* audit.c */
extern Reply show_audit(Visit *visit);
extern Reply show_audit_by_person(Visit *visit);
extern Reply show_audit_by_table(Visit *visit);
extern Reply show_newest_calls(Visit *visit);
extern Reply show_slowest_calls(Visit *visit);
extern Reply show_audited_call(Visit *visit);

/* sign_in.c */
extern const char *safe_next(const char *next);
extern Reply ask_to_sign_in(Visit *visit);
extern Reply finish_sign_in(Visit *visit, cJSON *result, const char *next);
extern Reply show_sign_in(Visit *visit);
extern Reply sign_in_with_password(Visit *visit);
extern Reply sign_out(Visit *visit);

/* person.c */
extern Reply show_connect(Visit *visit);
extern Reply show_roles(Visit *visit);
extern Reply choose_role(Visit *visit);
extern Reply show_connections(Visit *visit);
extern Reply choose_role_of_connection(Visit *visit);
extern Reply create_token(Visit *visit);
extern Reply revoke_connection(Visit *visit);
extern Reply show_calls(Visit *visit);

/* drafts.c */
extern Reply show_drafts(Visit *visit);
extern Reply show_draft(Visit *visit);
extern Reply approve_draft(Visit *visit);
extern Reply reject_draft(Visit *visit);

#endif /* AIG_CONSOLE_H */
