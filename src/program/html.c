/*
 * html.c
 *		The audit report as one page, with no script and nothing to fetch.
 */
#include <sys/param.h>

#include "report.h"

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<title>AI gateway audit</title>\n<style>\n"
	":root { color-scheme: light dark; --line: #8884; --quiet: #777f8a; --calls: #4a7fc1; --bad: #d1483f; --good: #2e8b57 }\n"
	"body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }\n"
	"h1 { margin: 0; font-size: 1.6rem } h2 { margin: 2rem 0 .5rem; font-size: 1.1rem }\n"
	".quiet, th { color: var(--quiet) } p { margin: .3rem 0; overflow-wrap: anywhere }\n"
	".chain { margin-top: 1.2rem; padding: .6rem 1rem; border-left: 5px solid var(--good); background: #2e8b5718 }\n"
	".chain.broken { border-color: var(--bad); background: #d1483f22 }\n"
	".scroll { overflow-x: auto } table { border-collapse: collapse; width: 100%; font-size: .92em }\n"
	"th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; unicode-bidi: isolate }\n"
	"th { font-weight: 500; white-space: nowrap } .number { text-align: right; font-variant-numeric: tabular-nums }\n"
	".request, code { font: .88em ui-monospace, monospace } .request, .error { overflow-wrap: anywhere; min-width: 14rem }\n"
	".time { white-space: nowrap } .high { color: var(--bad); font-weight: 600 }\n"
	".bars { display: flex; align-items: flex-end; gap: 2px; height: 8rem; border-bottom: 1px solid var(--quiet) }\n"
	".bars > div { flex: 1; background: var(--calls) } .bars > div > div { background: var(--bad) }\n"
	".axis { display: flex; justify-content: space-between; font-size: .85em }\n"
	".key { display: inline-block; width: .7em; height: .7em; background: var(--calls) } .key.bad { background: var(--bad) }\n"
	"</style>\n<h1>AI gateway audit</h1>\n";

static void
write_escaped(FILE *file, const char *text)
{
	for (; *text != '\0'; text++)
	{
		if (strchr("<>&\"'", *text) != NULL)
			fprintf(file, "&#%d;", *text);
		else
			fputc(*text, file);
	}
}

/* "class" is ours, never the database's. */
static void
write_element(FILE *file, const char *tag, const char *class, const char *text)
{
	fprintf(file, "<%s class=\"%s\">", tag, class);
	write_escaped(file, text);
	fprintf(file, "</%s>", tag);
}

static const char *
class_of(const PGresult *rows, int column, const char *value)
{
	if (is_number_column(rows, column))
		return "number";
	return is_equal(PQfname(rows, column), "severity") &&
				   is_equal(value, "high")
			   ? "high"
			   : PQfname(rows, column);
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
			write_element(
				file, "td",
				class_of(rows, column, PQgetvalue(rows, row, column)),
				PQgetvalue(rows, row, column));
	}
	fputs("\n</table></div>\n", file);
}

static double
number(const PGresult *rows, int row, int column)
{
	return strtod(PQgetvalue(rows, row, column), NULL);
}

static void
write_chart(FILE *file, const PGresult *periods)
{
	int count = PQntuples(periods);
	double most = 1;

	for (int i = 0; i < count; i++)
		most = MAX(most, number(periods, i, 1));
	fprintf(
		file,
		"<p class=\"quiet\"><span class=\"key\"></span> other calls &ensp;<span class=\"key bad\"></span> refusals &ensp;The tallest bar is %.0f.</p>\n"
		"<div class=\"bars\" role=\"img\" aria-label=\"Calls and refusals over time\">\n",
		most);
	for (int i = 0; i < count; i++)
	{
		double calls = number(periods, i, 1);
		double refusals = number(periods, i, 2);

		fputs("<div title=\"", file);
		write_escaped(file, PQgetvalue(periods, i, 0));
		fprintf(
			file,
			": %.0f calls, %.0f refused\" style=\"height:%.1f%%\"><div style=\"height:%.1f%%\"></div></div>\n",
			calls, refusals, 100 * calls / most,
			100 * refusals / MAX(calls, 1));
	}
	fputs("</div>\n<div class=\"axis quiet\">", file);
	write_element(file, "span", "", PQgetvalue(periods, 0, 0));
	write_element(file, "span", "", PQgetvalue(periods, count - 1, 0));
	fputs("</div>\n", file);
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
		"<p class=\"quiet\">Keep this head elsewhere, to check later that no row was cut off: ",
		file);
	write_element(file, "code", "", PQgetvalue(report->chain, 0, CHAIN_HEAD));
	fputs("</p></div>\n<h2>Calls over time</h2>\n", file);
	if (PQntuples(report->periods) > 0)
		write_chart(file, report->periods);
	else
		write_element(file, "p", "quiet", "None.");

	for (const Section *section = report->sections; section->title; section++)
	{
		write_element(file, "h2", "", section->title);
		if (section->rows != NULL && PQntuples(section->rows) > 0)
			write_table(file, section->rows);
		else
			write_element(file, "p", "quiet",
						  section->rows ? "None." : NOT_FOR_AUDITORS);
	}
	fputs("</html>\n", file);
}
