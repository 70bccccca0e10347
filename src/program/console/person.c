/*
 * person.c
 *		What people see of themselves: roles, connections, tokens and calls.
 *
 * The database decides what is theirs, and judges each field as it was typed.
 * Here its answers are only put into words.
 */
#include "program/console/console.h"

#define CONNECTIONS_PATH "/connections"

EMBED_TEXT(connect_html, "src/program/console/templates/connect.html");
EMBED_TEXT(roles_html, "src/program/console/templates/roles.html");
EMBED_TEXT(connections_html, "src/program/console/templates/connections.html");
EMBED_TEXT(calls_html, "src/program/console/templates/calls.html");

/* The limits of a role that a person may run into. */
static const struct Limit
{
	const char *name;
	const char *label;
	char *(*put)(double value);
} limits[] = {
	{"calls_per_minute", "Calls a minute", put_count},
	{"max_rows", "Rows in an answer", put_count},
	{"max_bytes", "Size of an answer", put_bytes},
	{"timeout_ms", "Time for a call", put_milliseconds},
	{"rows_per_day", "Rows a day", put_count},
	{"bytes_per_day", "Data a day", put_bytes},
	{"ms_per_day", "Query time a day", put_milliseconds},
	{"drafts_per_hour", "Drafts an hour", put_count},
};

static Reply
act(Visit *visit, const char *function, const char *const *fields,
	const char *url, const char *notice)
{
	cJSON *result =
		call_as_visitor(visit, function, arguments_from(visit, fields));

	if (json_get(result, "error") != NULL)
		return refusal_page(visit, result);
	cJSON_Delete(result);
	return redirect_with(visit, url, one_argument("notice", notice));
}

Reply
show_connect(Visit *visit)
{
	return render_page(visit, MHD_HTTP_OK, connect_html, NULL);
}

Reply
show_roles(Visit *visit)
{
	cJSON *role;

	cJSON_ArrayForEach(role, json_get(visit->home, "roles"))
	{
		cJSON *facts = cJSON_AddArrayToObject(role, "facts");

		for (size_t i = 0; i < lengthof(limits); i++)
		{
			cJSON *fact = one_argument("label", limits[i].label);

			add_in_words(fact, "value",
						 json_get(json_get(role, "limits"), limits[i].name),
						 limits[i].put);
			cJSON_AddItemToArray(facts, fact);
		}
	}
	return render_page(visit, MHD_HTTP_OK, roles_html, NULL);
}

Reply
choose_role(Visit *visit)
{
	return act(
		visit, "portal_choose_role", FIELDS("role_id"), "/roles",
		"This browser now uses the role that you chose. Your assistants and tokens keep theirs.");
}

/* The person's roles, for a list in which the sign-in's own is selected. */
static void
add_role_choices(cJSON *sign_in, const cJSON *roles)
{
	cJSON *choices = cJSON_AddArrayToObject(sign_in, "choices");
	const cJSON *role;

	cJSON_ArrayForEach(role, roles)
	{
		cJSON *choice = one_argument("name", json_text(role, "name"));
		double id = cJSON_GetNumberValue(json_get(role, "role_id"));

		cJSON_AddNumberToObject(choice, "role_id", id);
		cJSON_AddBoolToObject(
			choice, "is_chosen",
			id == cJSON_GetNumberValue(json_get(sign_in, "role_id")));
		cJSON_AddItemToArray(choices, choice);
	}
}

static cJSON *
describe_connections(const Visit *visit)
{
	const cJSON *roles = json_get(visit->home, "roles");
	cJSON *data = cJSON_CreateObject();
	cJSON *list = cJSON_AddArrayToObject(data, "connections");
	cJSON *browsers = cJSON_AddArrayToObject(data, "browsers");
	cJSON *sign_in;

	cJSON_AddBoolToObject(data, "has_choice", cJSON_GetArraySize(roles) > 1);
	cJSON_ArrayForEach(sign_in, json_get(visit->home, "sign_ins"))
	{
		const char *kind = json_text(sign_in, "kind");

		mark_up_time(sign_in, "created");
		mark_up_time(sign_in, "expires");
		add_role_choices(sign_in, roles);
		cJSON_AddBoolToObject(sign_in, "is_token", is_equal(kind, "personal"));
		cJSON_AddItemReferenceToArray(
			is_equal(kind, "console") ? browsers : list, sign_in);
	}
	flag_list(data, "connections", "has_connections");
	return data;
}

Reply
show_connections(Visit *visit)
{
	return render_page(visit, MHD_HTTP_OK, connections_html,
					   describe_connections(visit));
}

Reply
choose_role_of_connection(Visit *visit)
{
	return act(visit, "portal_choose_role", FIELDS("role_id", "sign_in_id"),
			   CONNECTIONS_PATH,
			   "The role is changed, from that connection's next call.");
}

Reply
revoke_connection(Visit *visit)
{
	return act(visit, "portal_end_sign_in", FIELDS("sign_in_id"),
			   CONNECTIONS_PATH, "Revoked. It no longer has access.");
}

Reply
create_token(Visit *visit)
{
	cJSON *result = call_as_visitor(
		visit, "portal_create_token",
		arguments_from(visit, FIELDS("label", "days", "role_id")));
	cJSON *message;

	if (json_get(result, "error") != NULL)
		return render_refusal(visit, connections_html,
							  describe_connections(visit), result);
	message = one_argument("token", json_text(result, "token"));
	cJSON_Delete(result);
	return redirect_with(visit, CONNECTIONS_PATH, message);
}

Reply
show_calls(Visit *visit)
{
	cJSON *data = call_as_visitor(visit, "portal_recent_calls", NULL);
	cJSON *call;

	if (json_get(data, "error") != NULL)
		return refusal_page(visit, data);
	cJSON_ArrayForEach(call, json_get(data, "calls"))
	{
		const char *status = json_text(call, "status");

		mark_up_time(call, "created");
		if (is_equal(status, "Success") && json_text(call, "sql") != NULL)
			add_in_words(call, "row_count", json_get(call, "rows"), put_count);
		add_in_words(call, "time", json_get(call, "ms"), put_milliseconds);
		flag_outcome(call);
	}
	flag_list(data, "calls", "has_calls");
	return render_page(visit, MHD_HTTP_OK, calls_html, data);
}
