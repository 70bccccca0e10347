/*
 * report.c
 *		"ai-gateway report": the audit's summary, as text, HTML or CSV.
 */
#include "program/report/report.h"

#define COUNTS                                                                \
	"calls, refusals, errors, rows, round(p50_ms, 1) AS \"median ms\", round(p95_ms, 1) AS \"95% ms\""

/* Repeats share a row, so that one agent in a loop does not fill a list. */
#define REPEATS                                                               \
	"SELECT agent, coalesce(sql, concat_ws(' ', tool, params)) AS asked, max(created) AS last, sum(calls) AS calls"
#define LAST_CALL "to_char(last, 'YYYY-MM-DD HH24:MI:SS') AS \"last call\""

/* Blanks are squeezed first, or they could push a query past the cut. */
#define REQUEST                                                                      \
	"(SELECT left(line, 300) || CASE WHEN length(line) > 300 THEN '...' ELSE '' END" \
	" FROM regexp_replace(asked, '[[:space:]]+', ' ', 'g') line) AS request"

static const char chain_sql[] =
	"SELECT r ->> 'ok', CASE WHEN r ->> 'ok' = 'true' THEN format('The chain of %s rows is sound.', r ->> 'entries')"
	" ELSE concat('The chain is broken', ' at position ' || (b ->> 'position'), ' (audit_id ' || (b ->> 'audit_id') || ')', ': ', b ->> 'problem', '.') END,"
	" r ->> 'head', format('Database %s, %s', current_database(), to_char(now(), 'YYYY-MM-DD HH24:MI TZ'))"
	" FROM ai_gateway.verify_audit() r, json_extract_path(r, 'first_broken') b";

static const char totals_sql[] =
	"SELECT coalesce(sum(calls), 0) AS calls, coalesce(sum(calls) FILTER (WHERE status = 'PermissionDenied'), 0) AS refusals,"
	" coalesce(sum(calls) FILTER (WHERE status = 'Error'), 0) AS errors, coalesce(sum(rows), 0) AS \"rows returned\","
	" count(DISTINCT agent) AS agents FROM ai_gateway.audit_calls";

/* Up to the last call, without gaps: 24 to 48 hours, or else up to 60 days. */
static const char periods_sql[] =
	"WITH hours AS MATERIALIZED (SELECT * FROM ai_gateway.audit_by_hour),"
	" span AS (SELECT min(hour) AS first, max(hour) AS last, CASE WHEN max(hour) - min(hour) < interval '48 hours' THEN 'hour' ELSE 'day' END AS unit FROM hours)"
	" SELECT to_char(start, CASE unit WHEN 'hour' THEN 'Mon DD HH24:MI' ELSE 'Mon DD' END), unit,"
	" coalesce(sum(calls), 0), coalesce(sum(refusals), 0), coalesce(sum(errors), 0)"
	" FROM span CROSS JOIN generate_series(0, 59) back"
	" CROSS JOIN LATERAL (SELECT date_trunc(unit, last) - back * ('1 ' || unit)::interval) period(start)"
	" LEFT JOIN hours ON date_trunc(unit, hour) = start"
	" WHERE start >= date_trunc(unit, least(first, last - interval '23 hours')) GROUP BY start, unit ORDER BY start";

static Section sections[] = {
	{"Agents", "SELECT agent, " COUNTS
			   ", to_char(last_call, 'YYYY-MM-DD HH24:MI:SS') AS \"last call\""
			   " FROM ai_gateway.audit_by_agent ORDER BY calls DESC, 1"},
	{"Latest refusals",
	 "SELECT " LAST_CALL ", agent, calls, left(error, 300) AS reason, " REQUEST
	 " FROM (" REPEATS
	 ", error FROM ai_gateway.audit_calls WHERE status = 'PermissionDenied'"
	 " GROUP BY agent, asked, error ORDER BY last DESC LIMIT 10) latest ORDER BY last DESC",
	 .ends_in_note = true},
	{"Busiest tables",
	 "SELECT table_name AS table, " COUNTS
	 " FROM ai_gateway.audit_by_table ORDER BY calls DESC, 1 LIMIT 10"},
	{"Slowest requests",
	 "SELECT " LAST_CALL
	 ", agent, calls, round(most, 1) AS \"slowest ms\", round(mean, 1) AS \"mean ms\", " REQUEST
	 " FROM (" REPEATS
	 ", max(ms) AS most, avg(ms) AS mean FROM ai_gateway.audit_calls"
	 " GROUP BY agent, asked ORDER BY most DESC LIMIT 10) slowest ORDER BY most DESC",
	 .ends_in_note = true},
	{"Check-up", "SELECT * FROM ai_gateway.checkup()", .ends_in_note = true,
	 .is_for_administrators = true},
	{0},
};

/* Row by row, since there may be millions. */
static void
write_csv(PGconn *connection, const char *path)
{
	FILE *file = NULL;
	PGresult *row;

	PQsendQuery(
		connection,
		"SELECT * FROM ai_gateway.audit_calls ORDER BY created, audit_id");
	PQsetSingleRowMode(connection);
	while ((row = PQgetResult(connection)) != NULL)
	{
		if (PQresultStatus(row) != PGRES_SINGLE_TUPLE &&
			PQresultStatus(row) != PGRES_TUPLES_OK)
			die("%s", PQerrorMessage(connection));
		if (file == NULL)
		{
			file = open_output(path);
			print_csv_row(file, row, true);
		}
		if (PQntuples(row) > 0)
			print_csv_row(file, row, false);
		PQclear(row);
	}
	if (file == NULL)
		die("%s", PQerrorMessage(connection));
	close_output(file, path);
}

static void
write_text(FILE *file, const Report *report)
{
	fprintf(file, "%s\n%s\nHead: %s\n\nTotals\n",
			PQgetvalue(report->chain, 0, CHAIN_SUBJECT),
			PQgetvalue(report->chain, 0, CHAIN_STATE),
			PQgetvalue(report->chain, 0, CHAIN_HEAD));
	print_table(file, report->totals, false);
	for (const Section *section = report->sections; section->title; section++)
	{
		fprintf(file, "\n%s\n", section->title);
		if (section->rows != NULL && PQntuples(section->rows) > 0)
			print_table(file, section->rows, section->ends_in_note);
		else
			fprintf(file, "  %s\n",
					section->rows ? "None." : NOT_FOR_AUDITORS);
	}
}

static void
write_summary(PGconn *connection, Report *report, bool is_administrator)
{
	FILE *file;

	report->totals = query_or_die(connection, totals_sql, 0, NULL);
	report->periods = query_or_die(connection, periods_sql, 0, NULL);
	for (Section *section = sections; section->title; section++)
		if (!section->is_for_administrators || is_administrator)
			section->rows = query_or_die(connection, section->sql, 0, NULL);

	file = open_output(options.html);
	(options.html ? write_html : write_text)(file, report);
	close_output(file, options.html);

	for (Section *section = sections; section->title; section++)
		PQclear(section->rows);
	PQclear(report->periods);
	PQclear(report->totals);
}

int
run_report(void)
{
	bool is_administrator;
	PGconn *connection = connect_as_person(
		"ai_gateway_auditor", "read the audit", &is_administrator);
	Report report = {.sections = sections};
	bool is_sound;

	report.chain = query_or_die(connection, chain_sql, 0, NULL);
	is_sound = is_equal(PQgetvalue(report.chain, 0, CHAIN_IS_SOUND), "true");

	/* One snapshot, so that the figures agree while agents go on calling. */
	execute(connection, "COMMIT");
	begin_as_person(connection, "BEGIN ISOLATION LEVEL REPEATABLE READ");
	if (options.csv != NULL)
		write_csv(connection, options.csv);
	if (options.html != NULL || options.csv == NULL)
		write_summary(connection, &report, is_administrator);
	execute(connection, "COMMIT");

	if (!is_sound)
		say("%s", PQgetvalue(report.chain, 0, CHAIN_STATE));
	PQclear(report.chain);
	PQfinish(connection);
	return is_sound ? EXIT_SUCCESS : EXIT_BROKEN_CHAIN;
}
