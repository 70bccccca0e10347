/*
 * audit.c
 *		The audit, for auditors: its figures, its calls, and one call.
 *
 * The database reads the filter as it was typed, and decides which calls the
 * auditor may see.  The filter is in the URL, and every link carries it on.
 */
#include <sys/param.h>

#include "program/console/console.h"

/* In the chart's own units, of which it is 100 high. */
#define LEAST_BAR 1.0

EMBED_TEXT(audit_html, "src/program/console/templates/audit.html");
EMBED_TEXT(audit_call_html, "src/program/console/templates/audit_call.html");

static const char *const filter_names[] = {
	"person", "agent", "table", "outcome", "from", "to", NULL};

/* The filter's fields that are not empty. */
static cJSON *
read_filter(const Visit *visit)
{
	cJSON *filter = cJSON_CreateObject();

	for (const char *const *name = filter_names; *name != NULL; name++)
	{
		const char *value = visit_field(visit, *name);

		if (value != NULL && *value != '\0')
			cJSON_AddStringToObject(filter, *name, value);
	}
	return filter;
}

/* Adds the filter as a query, with "field" set to "value" unless it is NULL. */
static void
add_query(const Visit *visit, cJSON *object, const char *name,
		  const char *field, const char *value)
{
	cJSON *filter = read_filter(visit);
	char *query;

	if (field != NULL)
	{
		cJSON_DeleteItemFromObjectCaseSensitive(filter, field);
		cJSON_AddStringToObject(filter, field, value);
	}
	query = url_with_query("", filter);
	cJSON_AddStringToObject(object, name, query);
	free(query);
	cJSON_Delete(filter);
}

static double
number(const cJSON *object, const char *name)
{
	return cJSON_GetNumberValue(json_get(object, name));
}

/* Replaces those of the members that are numbers. */
static void
put_in_words(cJSON *object, const char *const *names,
			 char *(*put)(double value))
{
	for (; *names != NULL; names++)
	{
		cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(object, *names);

		add_in_words(object, *names, value, put);
		cJSON_Delete(value);
	}
}

static void
describe_figures(cJSON *figures)
{
	cJSON_AddBoolToObject(figures, "has_refused",
						  number(figures, "refused") > 0);
	put_in_words(figures, FIELDS("calls", "refused", "failed", "rows"),
				 put_count);
}

static void
describe_call(cJSON *call)
{
	flag_outcome(call);
	put_in_words(call, FIELDS("rows", "repeats"), put_count);
	put_in_words(call, FIELDS("ms"), put_milliseconds);
	put_in_words(call, FIELDS("bytes"), put_bytes);
}

/* Even one call must show. */
static double
height(double calls, double most)
{
	return calls > 0 ? MAX(100 * calls / most, LEAST_BAR) : 0;
}

/* Each bar is three that stand on the axis, the lower in front. */
static void
describe_chart(cJSON *chart)
{
	double most = number(chart, "most");
	int x = 0;
	cJSON *bar;

	cJSON_ArrayForEach(bar, json_get(chart, "bars"))
	{
		double refused = number(bar, "refused");

		cJSON_AddNumberToObject(bar, "x", x++);
		cJSON_AddNumberToObject(bar, "to_top",
								height(number(bar, "calls"), most));
		cJSON_AddNumberToObject(bar, "to_failed",
								height(refused + number(bar, "failed"), most));
		cJSON_AddNumberToObject(bar, "to_refused", height(refused, most));
		describe_figures(bar);
	}
	cJSON_AddNumberToObject(chart, "width", x);
	put_in_words(chart, FIELDS("most"), put_count);
}

/* Frees the arguments.  The function reads what it knows of the URL's fields. */
static cJSON *
ask(const Visit *visit, const char *function, cJSON *arguments)
{
	cJSON_AddItemReferenceToObject(arguments, "filter", visit->fields);
	return call_as_visitor(visit, function, arguments);
}

/* The result, or its refusal, below the form of the filter.  Frees it. */
static Reply
render_with_filter(Visit *visit, cJSON *result)
{
	static const char *const outcomes[] = {"answered", "refused", "failed"};
	bool is_refused = json_get(result, "error") != NULL;
	cJSON *data = is_refused ? cJSON_CreateObject() : result;
	cJSON *filter = read_filter(visit);
	cJSON *choices = cJSON_AddArrayToObject(filter, "outcomes");

	for (size_t i = 0; i < lengthof(outcomes); i++)
	{
		cJSON *choice = one_argument("name", outcomes[i]);

		cJSON_AddBoolToObject(
			choice, "is_chosen",
			is_equal(json_text(filter, "outcome"), outcomes[i]));
		cJSON_AddItemToArray(choices, choice);
	}
	cJSON_AddItemToObject(data, "filter", filter);
	cJSON_AddStringToObject(data, "here", visit->page->path);
	add_query(visit, data, "filter_query", NULL, NULL);
	return is_refused ? render_refusal(visit, audit_html, data, result)
					  : render_page(visit, MHD_HTTP_OK, audit_html, data);
}

/* "field" is the filter's field that the calls are grouped by. */
static Reply
show_figures(Visit *visit, const char *field)
{
	cJSON *data =
		ask(visit, "portal_audit_figures", one_argument("grouped_by", field));
	cJSON *entries = json_get(data, "entries");
	cJSON *entry;

	cJSON_ArrayForEach(entry, entries)
	{
		describe_figures(entry);
		add_query(visit, entry, "query", field, json_text(entry, "name"));
	}
	if (cJSON_IsObject(json_get(data, "totals")))
	{
		describe_figures(json_get(data, "totals"));
		describe_chart(json_get(data, "chart"));
	}
	if (cJSON_GetArraySize(entries) > 0)
		cJSON_AddStringToObject(data, "grouped_by", field);
	return render_with_filter(visit, data);
}

Reply
show_audit(Visit *visit)
{
	return show_figures(visit, "agent");
}

Reply
show_audit_by_person(Visit *visit)
{
	return show_figures(visit, "person");
}

Reply
show_audit_by_table(Visit *visit)
{
	return show_figures(visit, "table");
}

static Reply
list_calls(Visit *visit, bool slowest)
{
	cJSON *arguments = cJSON_CreateObject();
	cJSON *data;
	cJSON *call;

	cJSON_AddBoolToObject(arguments, "slowest", slowest);
	data = ask(visit, "portal_audit_calls", arguments);
	cJSON_ArrayForEach(call, json_get(data, "entries"))
		describe_call(call);
	flag_list(data, "entries", "has_calls");
	if (json_text(data, "older") != NULL)
		add_query(visit, data, "older_query", "older_than",
				  json_text(data, "older"));
	return render_with_filter(visit, data);
}

Reply
show_newest_calls(Visit *visit)
{
	return list_calls(visit, false);
}

Reply
show_slowest_calls(Visit *visit)
{
	return list_calls(visit, true);
}

Reply
show_audited_call(Visit *visit)
{
	cJSON *call = call_as_visitor(visit, "portal_audit_call",
								  one_argument("audit_id", visit->part));

	if (json_text(call, "audit_id") == NULL)
		return refusal_page(visit, call);
	describe_call(call);
	return render_page(visit, MHD_HTTP_OK, audit_call_html, call);
}
