/*
 * pages.c
 *		All that the console serves.
 */
#include "program/console/console.h"
#include "program/signin/oauth.h"
#include "program/signin/sign_on.h"

EMBED_TEXT(answer_css, "src/program/console/static/answer.css");
EMBED_TEXT(answer_js, "src/program/console/static/answer.js");
EMBED_TEXT(audit_css, "src/program/console/static/audit.css");
EMBED_TEXT(chart_js, CHART_JS);
EMBED_TEXT(console_css, "src/program/console/static/console.css");
EMBED_TEXT(console_js, "src/program/console/static/console.js");
EMBED_TEXT(icon_svg, "src/program/console/static/icon.svg");

const Page pages[] = {
	{"GET", "/static/{part}", serve_static_file, ANYONE},

	{"GET", SIGN_IN_PATH, show_sign_in, ANYONE, "Sign in"},
	{"POST", SIGN_IN_PATH, sign_in_with_password, ANYONE, "Sign in"},
	{"POST", SIGN_IN_PATH "/company", go_to_provider, ANYONE},
	{"GET", CALLBACK_PATH, return_from_provider, ANYONE},
	{"GET", "/invitation/{part}", show_invitation, ANYONE, "Invitation"},
	{"POST", "/sign-out", sign_out, ANYONE},

	{"GET", RESOURCE_METADATA_PATH, describe_resource, MACHINE},
	{"GET", RESOURCE_METADATA_PATH "/mcp", describe_resource, MACHINE},
	{"GET", ISSUER_METADATA_PATH, describe_issuer, MACHINE},
	{"GET", AUTHORIZE_PATH, authorize, ANYONE, "Allow access"},
	{"POST", AUTHORIZE_PATH, answer_consent, SIGNED_IN},
	{"POST", TOKEN_PATH, grant_tokens, MACHINE},
	{"POST", REVOKE_PATH, revoke_token, MACHINE},
	{"POST", REGISTER_PATH, register_client, MACHINE},

	{"GET", "/", show_connect, SIGNED_IN, "Connect an assistant"},
	{"GET", "/roles", show_roles, SIGNED_IN, "Roles and limits"},
	{"POST", "/roles", choose_role, SIGNED_IN},
	{"GET", "/connections", show_connections, SIGNED_IN, "Connections"},
	{"POST", "/connections/role", choose_role_of_connection, SIGNED_IN},
	{"POST", "/connections/token", create_token, SIGNED_IN, "Connections"},
	{"POST", "/connections/revoke", revoke_connection, SIGNED_IN},
	{"GET", "/calls", show_calls, SIGNED_IN, "Recent calls"},

	{"GET", "/drafts", show_drafts, SIGNED_IN, "Drafts"},
	{"GET", "/drafts/{part}", show_draft, SIGNED_IN, "Draft"},
	{"POST", "/drafts/{part}/approve", approve_draft, SIGNED_IN, "Draft"},
	{"POST", "/drafts/{part}/reject", reject_draft, SIGNED_IN, "Draft"},
	{"GET", "/answers/{part}", show_answer, SIGNED_IN},
	{"GET", "/answers/{part}/csv", download_answer, SIGNED_IN},

	{"GET", AUDITOR_SIGN_IN_PATH, show_auditor_sign_in, ANYONE, "Audit"},
	{"GET", AUDITOR_SIGN_IN_PATH "/{part}", show_auditor_sign_in, ANYONE,
	 "Audit"},
	{"POST", AUDITOR_SIGN_IN_PATH "/{part}", sign_auditor_in, ANYONE, "Audit"},
	{"POST", "/audit/sign-out", sign_auditor_out, ANYONE},
	{"GET", AUDIT_PATH, show_audit, AUDITOR, "Audit"},
	{"GET", "/audit/calls", show_newest_calls, AUDITOR, "Calls"},
	{"GET", "/audit/calls/{part}", show_audited_call, AUDITOR, "Call"},
	{"GET", "/audit/people", show_audit_by_person, AUDITOR, "People"},
	{"GET", "/audit/tables", show_audit_by_table, AUDITOR, "Tables"},
	{"GET", "/audit/slowest", show_slowest_calls, AUDITOR, "Slowest calls"},

	{NULL},
};

const NavigationEntry navigation[] = {
	{"/", "Start"},
	{"/drafts", "Drafts", "has_drafts"},
	{"/connections", "Connections"},
	{"/roles", "Roles"},
	{"/calls", "Calls"},
	{NULL},
};

const NavigationEntry audit_navigation[] = {
	{AUDIT_PATH, "Overview"},	   {"/audit/calls", "Calls"},
	{"/audit/people", "People"},   {"/audit/tables", "Tables"},
	{"/audit/slowest", "Slowest"}, {NULL},
};

const StaticFile static_files[] = {
	{"audit.css", "text/css; charset=utf-8", audit_css},
	{"answer.css", "text/css; charset=utf-8", answer_css},
	{"answer.js", "text/javascript; charset=utf-8", answer_js},
	{"chart.js", "text/javascript; charset=utf-8", chart_js},
	{"console.css", "text/css; charset=utf-8", console_css},
	{"console.js", "text/javascript; charset=utf-8", console_js},
	{"icon.svg", "image/svg+xml", icon_svg},
	{NULL},
};
