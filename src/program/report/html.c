/*
 * html.c
 *		The audit report as one page, with no script and nothing to fetch.
 */
#include <sys/param.h>

#include "program/report/report.h"

#define AXIS_LABELS 8

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<title>AI gateway audit</title>\n<style>\n"
	":root { color-scheme: light dark; --line: #8883; --quiet: #6b7380; --calls: #5b8ccb; --bad: #cf4238; --warn: #d9962b; --good: #2e8b57 }\n"
	"@media (prefers-color-scheme: dark) { :root { --quiet: #9aa3af; --bad: #f0746b } }\n"
	"* { print-color-adjust: exact }\n"
	"body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 1.5rem auto; padding: 0 1rem }\n"
	"h1 { margin: 0; font-size: 1.6rem } h2 { margin: 1.8rem 0 .4rem; font-size: 1.1rem }\n"
	".quiet, th, dt, .zero { color: var(--quiet) } p { margin: .3rem 0; overflow-wrap: anywhere }\n"
	".chain { margin-top: 1rem; padding: .6rem 1rem; border-left: 5px solid var(--good); background: #2e8b5718 }\n"
	".chain.broken { border-color: var(--bad); background: #d1483f22 } .chain p { font-size: .9em }\n"
	".urgent { padding: .4rem 1rem; border-left: 5px solid var(--warn); background: #d9962b22 } a { color: inherit }\n"
	"dl { display: flex; flex-wrap: wrap; gap: .7rem } dd { margin: 0; font-size: 1.6rem; font-weight: 600 }\n"
	"dl > div { flex: 1 0 7rem; padding: .5rem 1rem; border: 1px solid var(--line); border-radius: 6px }\n"
	".scroll { overflow-x: auto } table { border-collapse: collapse; width: 100%; font-size: .92em }\n"
	"th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: baseline; unicode-bidi: isolate; overflow: hidden }\n"
	"th { font-weight: 500; white-space: nowrap } .number { text-align: right; font-variant-numeric: tabular-nums }\n"
	".request, code { font: .88em ui-monospace, monospace } .request { width: 33% }\n"
	".request, .reason { overflow-wrap: anywhere; min-width: 14rem } .last, .subject { white-space: nowrap }\n"
	".high, .refusals { color: var(--bad) } .high, .medium { font-weight: 600 } .medium { color: var(--warn) }\n"
	".bars, .axis { display: flex; gap: 3px } .bars > div, .axis > span { flex: 1; min-width: 0 }\n"
	".bars { align-items: flex-end; height: 8rem; border-top: 1px dashed var(--line); border-bottom: 1px solid var(--quiet) }\n"
	".bars > div { display: flex; flex-direction: column } .axis { font-size: .8em; white-space: nowrap; overflow: hidden }\n"
	".other { background: var(--calls) } .refused { background: var(--bad) } .failed { background: var(--warn) }\n"
	".legend { display: flex; align-items: center; gap: .4em; font-size: .85em } .legend > span { margin-right: auto }\n"
	".legend > i { width: .8em; height: .8em; margin-left: .8em }\n"
	"</style>\n<h1>AI gateway audit</h1>\n";

static void
write_escaped(FILE *file, const char *text)
{
	char *visible = visible_text(text, NULL);

	for (const char *c = visible; *c != '\0'; c++)
	{
		if (strchr("<>&\"'", *c) != NULL)
			fprintf(file, "&#%d;", *c);
		else
			fputc(*c, file);
	}
	free(visible);
}

/* "class" is ours, never the database's. */
static void
write_element(FILE *file, const char *tag, const char *class, const char *text)
{
	fprintf(file, "<%s class=\"%s\">", tag, class);
	write_escaped(file, text);
	fprintf(file, "</%s>", tag);
}

/* With commas between the thousands. */
static void
write_number(FILE *file, const char *tag, const char *class, const char *text)
{
	size_t digits = strspn(text, "0123456789");

	fprintf(file, "<%s class=\"%s %s\">", tag, class,
			is_equal(text, "0") ? "zero" : "");
	for (size_t i = 0; i < digits; i++)
		fprintf(file, "%s%c", i > 0 && (digits - i) % 3 == 0 ? "," : "",
				text[i]);
	write_escaped(file, text + digits);
	fprintf(file, "</%s>", tag);
}

static void
write_cell(FILE *file, const char *name, bool is_number, const char *value)
{
	if (is_number)
		write_number(file, "td",
					 is_equal(name, "refusals") && !is_equal(value, "0")
						 ? "number refusals"
						 : "number",
					 value);
	else if (is_equal(name, "severity") && is_equal(value, "high"))
		write_element(file, "td", "high", value);
	else if (is_equal(name, "severity") && is_equal(value, "medium"))
		write_element(file, "td", "medium", value);
	else
		write_element(file, "td", name, value);
}

static void
write_table(FILE *file, const PGresult *rows)
{
	fputs("<div class=\"scroll\"><table>\n<tr>", file);
	for (int column = 0; column < PQnfields(rows); column++)
		write_element(file, "th",
					  is_number_column(rows, column) ? "number" : "",
					  PQfname(rows, column));
	for (int row = 0; row < PQntuples(rows); row++)
	{
		fputs("\n<tr>", file);
		for (int column = 0; column < PQnfields(rows); column++)
			write_cell(file, PQfname(rows, column),
					   is_number_column(rows, column),
					   PQgetvalue(rows, row, column));
	}
	fputs("\n</table></div>\n", file);
}

static void
write_totals(FILE *file, const PGresult *totals)
{
	fputs("<dl>\n", file);
	for (int column = 0; column < PQnfields(totals); column++)
	{
		fputs("<div>", file);
		write_element(file, "dt", "", PQfname(totals, column));
		write_number(file, "dd", "", PQgetvalue(totals, 0, column));
		fputs("</div>\n", file);
	}
	fputs("</dl>\n", file);
}

static double
number(const PGresult *rows, int row, int column)
{
	return strtod(PQgetvalue(rows, row, column), NULL);
}

static void
write_bar(FILE *file, const PGresult *periods, int row, double most)
{
	double calls = number(periods, row, PERIOD_CALLS);
	double refusals = number(periods, row, PERIOD_REFUSALS);
	double errors = number(periods, row, PERIOD_ERRORS);

	fputs("<div title=\"", file);
	write_escaped(file, PQgetvalue(periods, row, PERIOD_START));
	fprintf(
		file,
		": %.0f calls, %.0f refused, %.0f failed\" style=\"height:%.1f%%\">"
		"<i class=\"other\" style=\"flex:%.0f\"></i>"
		"<i class=\"failed\" style=\"flex:%.0f\"></i>"
		"<i class=\"refused\" style=\"flex:%.0f\"></i></div>\n",
		calls, refusals, errors, calls > 0 ? MAX(100 * calls / most, 1) : 0,
		calls - refusals - errors, errors, refusals);
}

static void
write_chart(FILE *file, const PGresult *periods)
{
	int count = PQntuples(periods);
	int step = (count + AXIS_LABELS - 1) / AXIS_LABELS;
	double most = 1;

	for (int i = 0; i < count; i++)
		most = MAX(most, number(periods, i, PERIOD_CALLS));
	fprintf(
		file,
		"<h2>Calls by %s</h2>\n"
		"<p class=\"legend quiet\"><span>%.0f</span><i class=\"other\"></i> answered"
		" <i class=\"failed\"></i> failed <i class=\"refused\"></i> refused</p>\n"
		"<div class=\"bars\" role=\"img\" aria-label=\"Calls and refusals over time\">\n",
		PQgetvalue(periods, 0, PERIOD_UNIT), most);
	for (int i = 0; i < count; i++)
		write_bar(file, periods, i, most);

	/* A label may reach under the bars that follow its own. */
	fputs("</div>\n<div class=\"axis quiet\">", file);
	for (int i = 0; i < count; i++)
		write_element(file, "span", "",
					  i % step == 0 && i + step <= count
						  ? PQgetvalue(periods, i, PERIOD_START)
						  : "");
	fputs("</div>\n", file);
}

/* The check-up is last on the page, so what is urgent is announced. */
static void
write_warning(FILE *file, const Section *section)
{
	int severity = PQfnumber(section->rows, "severity");
	int urgent = 0;

	for (int row = 0; severity >= 0 && row < PQntuples(section->rows); row++)
		if (is_equal(PQgetvalue(section->rows, row, severity), "high"))
			urgent++;
	if (urgent > 0)
		fprintf(
			file,
			"<p class=\"urgent\"><a href=\"#%s\">%s</a>: %d finding%s of high severity.</p>\n",
			section->title, section->title, urgent, urgent > 1 ? "s" : "");
}

void
write_html(FILE *file, const Report *report)
{
	fputs(head, file);
	write_element(file, "p", "quiet",
				  PQgetvalue(report->chain, 0, CHAIN_SUBJECT));
	fprintf(file, "\n<div class=\"chain%s\">",
			is_equal(PQgetvalue(report->chain, 0, CHAIN_IS_SOUND), "true")
				? ""
				: " broken");
	write_element(file, "strong", "",
				  PQgetvalue(report->chain, 0, CHAIN_STATE));
	fputs(
		"<p class=\"quiet\">Keep this head elsewhere, to show later that no row was cut off: ",
		file);
	write_element(file, "code", "", PQgetvalue(report->chain, 0, CHAIN_HEAD));
	fputs("</p></div>\n", file);
	for (const Section *section = report->sections; section->title; section++)
		if (section->rows != NULL)
			write_warning(file, section);
	write_totals(file, report->totals);
	if (PQntuples(report->periods) > 0)
		write_chart(file, report->periods);

	for (const Section *section = report->sections; section->title; section++)
	{
		fprintf(file, "<h2 id=\"%.*s\">%s</h2>\n",
				(int) strcspn(section->title, " "), section->title,
				section->title);
		if (section->rows != NULL && PQntuples(section->rows) > 0)
			write_table(file, section->rows);
		else
			write_element(file, "p", "quiet",
						  section->rows ? "None." : NOT_FOR_AUDITORS);
	}
	fputs("</html>\n", file);
}
