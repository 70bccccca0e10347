/*
 * html.c
 *		The audit report as one page, with no script and nothing to fetch.
 *
 * The markup is in page.html.  This file makes the data that fills it.
 */
#include <math.h>
#include <sys/param.h>

#include "program/report/report.h"

#define AXIS_LABELS 8

EMBED_TEXT(page_html, "src/program/report/page.html");
EMBED_TEXT(page_css, "src/program/report/page.css");

static cJSON *
add_object(cJSON *array)
{
	cJSON *object = cJSON_CreateObject();

	cJSON_AddItemToArray(array, object);
	return object;
}

static cJSON *
add_cell(cJSON *cells, const char *class, const char *text)
{
	cJSON *cell = add_object(cells);

	cJSON_AddStringToObject(cell, "class", class);
	cJSON_AddStringToObject(cell, "text", text);
	return cell;
}

static cJSON *
add_number_cell(cJSON *cells, const char *class, const char *number)
{
	char *text = with_thousands(number);
	char *classes =
		format("%s%s", class, is_equal(number, "0") ? " zero" : "");
	cJSON *cell = add_cell(cells, classes, text);

	free(classes);
	free(text);
	return cell;
}

static void
add_row(cJSON *cells, const PGresult *rows, int row)
{
	for (int column = 0; column < PQnfields(rows); column++)
	{
		const char *name = PQfname(rows, column);
		const char *value = PQgetvalue(rows, row, column);
		bool is_alarming = is_equal(name, "refusals") && !is_equal(value, "0");

		if (is_number_column(rows, column))
			add_number_cell(cells, is_alarming ? "number refusals" : "number",
							value);
		else
			add_cell(cells, is_equal(name, "severity") ? value : name, value);
	}
}

static void
add_table(cJSON *section, const PGresult *rows)
{
	cJSON *table = cJSON_AddObjectToObject(section, "table");
	cJSON *columns = cJSON_AddArrayToObject(table, "columns");
	cJSON *list = cJSON_AddArrayToObject(table, "rows");

	for (int column = 0; column < PQnfields(rows); column++)
		add_cell(columns, is_number_column(rows, column) ? "number" : "",
				 PQfname(rows, column));
	for (int row = 0; row < PQntuples(rows); row++)
		add_row(cJSON_AddArrayToObject(add_object(list), "cells"), rows, row);
}

static void
add_totals(cJSON *page, const PGresult *totals)
{
	cJSON *list = cJSON_AddArrayToObject(page, "totals");

	for (int column = 0; column < PQnfields(totals); column++)
		cJSON_AddStringToObject(
			add_number_cell(list, "", PQgetvalue(totals, 0, column)), "name",
			PQfname(totals, column));
}

static double
number(const PGresult *rows, int row, int column)
{
	return strtod(PQgetvalue(rows, row, column), NULL);
}

static cJSON *
add_bar(cJSON *bars, const PGresult *periods, int row, double most)
{
	double calls = number(periods, row, PERIOD_CALLS);
	double refusals = number(periods, row, PERIOD_REFUSALS);
	double errors = number(periods, row, PERIOD_ERRORS);
	double percent = round(1000 * calls / most) / 10;
	cJSON *bar = add_object(bars);

	cJSON_AddStringToObject(bar, "start",
							PQgetvalue(periods, row, PERIOD_START));
	cJSON_AddNumberToObject(bar, "calls", calls);
	cJSON_AddNumberToObject(bar, "answered", calls - refusals - errors);
	cJSON_AddNumberToObject(bar, "refused", refusals);
	cJSON_AddNumberToObject(bar, "failed", errors);
	cJSON_AddNumberToObject(bar, "height", calls > 0 ? MAX(percent, 1) : 0);
	return bar;
}

static void
add_chart(cJSON *page, const PGresult *periods)
{
	cJSON *chart = cJSON_AddObjectToObject(page, "chart");
	cJSON *bars = cJSON_AddArrayToObject(chart, "bars");
	int count = PQntuples(periods);
	int step = (count + AXIS_LABELS - 1) / AXIS_LABELS;
	double most = 1;

	for (int i = 0; i < count; i++)
		most = MAX(most, number(periods, i, PERIOD_CALLS));
	cJSON_AddStringToObject(chart, "unit",
							PQgetvalue(periods, 0, PERIOD_UNIT));
	cJSON_AddNumberToObject(chart, "most", most);
	for (int i = 0; i < count; i++)
	{
		cJSON *bar = add_bar(bars, periods, i, most);

		/* A label needs the width of "step" bars, starting with its own. */
		if (i % step == 0 && i + step <= count)
			cJSON_AddStringToObject(bar, "label",
									PQgetvalue(periods, i, PERIOD_START));
	}
}

/* An entry with the section's title, and the id by which a link finds it. */
static cJSON *
add_titled(cJSON *list, const Section *section)
{
	cJSON *entry = add_object(list);
	char *anchor =
		format("%.*s", (int) strcspn(section->title, " "), section->title);

	cJSON_AddStringToObject(entry, "title", section->title);
	cJSON_AddStringToObject(entry, "anchor", anchor);
	free(anchor);
	return entry;
}

/* The check-up is last on the page, so what is urgent is announced on top. */
static void
add_warning(cJSON *warnings, const Section *section)
{
	int severity = PQfnumber(section->rows, "severity");
	int urgent = 0;
	cJSON *warning;

	for (int row = 0; severity >= 0 && row < PQntuples(section->rows); row++)
		if (is_equal(PQgetvalue(section->rows, row, severity), "high"))
			urgent++;
	if (urgent == 0)
		return;
	warning = add_titled(warnings, section);
	cJSON_AddNumberToObject(warning, "count", urgent);
	cJSON_AddBoolToObject(warning, "are_several", urgent > 1);
}

static void
add_sections(cJSON *page, const Section *sections)
{
	cJSON *list = cJSON_AddArrayToObject(page, "sections");
	cJSON *warnings = cJSON_AddArrayToObject(page, "warnings");

	for (const Section *section = sections; section->title; section++)
	{
		cJSON *entry = add_titled(list, section);

		if (section->rows != NULL && PQntuples(section->rows) > 0)
		{
			add_table(entry, section->rows);
			add_warning(warnings, section);
		}
		else
			cJSON_AddItemToObject(
				entry, "note",
				one_argument("text",
							 section->rows ? "None." : NOT_FOR_AUDITORS));
	}
}

void
write_html(FILE *file, const Report *report)
{
	const PGresult *chain = report->chain;
	cJSON *page = one_argument("subject", PQgetvalue(chain, 0, CHAIN_SUBJECT));

	cJSON_AddRawToObject(page, "style", page_css);
	cJSON_AddStringToObject(page, "state", PQgetvalue(chain, 0, CHAIN_STATE));
	cJSON_AddStringToObject(page, "head", PQgetvalue(chain, 0, CHAIN_HEAD));
	cJSON_AddBoolToObject(
		page, "is_broken",
		!is_equal(PQgetvalue(chain, 0, CHAIN_IS_SOUND), "true"));
	add_totals(page, report->totals);
	if (PQntuples(report->periods) > 0)
		add_chart(page, report->periods);
	add_sections(page, report->sections);
	write_template(file, page_html, page);
	cJSON_Delete(page);
}
