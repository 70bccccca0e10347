/*
 * report.c
 *		"ai-gateway report": the audit's summary, as text, HTML or CSV.
 */
#include "report.h"

#define EXIT_BROKEN_CHAIN 3

#define WHEN(column) "to_char(" column ", 'YYYY-MM-DD HH24:MI:SS')"
#define COUNTS                                                                \
	"calls, refusals, errors, rows, round(p50_ms, 1) AS \"median ms\", round(p95_ms, 1) AS \"95% ms\""

static const char chain_sql[] =
	"SELECT r ->> 'ok', CASE WHEN r ->> 'ok' = 'true' THEN format('The chain of %s rows is sound.', r ->> 'entries')"
	" ELSE format('The chain is broken. First broken row: %s', r -> 'first_broken') END, r ->> 'head',"
	" format('%s, %s', current_database(), to_char(now(), 'YYYY-MM-DD HH24:MI TZ')) FROM ai_gateway.verify_audit() r";

/* The last 48 hours with activity, or 60 days once there are more; no gaps. */
static const char periods_sql[] =
	"WITH hours AS MATERIALIZED (SELECT * FROM ai_gateway.audit_by_hour),"
	" span AS (SELECT max(hour) AS last, CASE WHEN max(hour) - min(hour) < interval '48 hours' THEN 'hour' ELSE 'day' END AS unit FROM hours)"
	" SELECT to_char(start, CASE unit WHEN 'hour' THEN 'Mon DD HH24:MI' ELSE 'Mon DD' END), coalesce(sum(calls), 0), coalesce(sum(refusals), 0)"
	" FROM span CROSS JOIN generate_series(CASE unit WHEN 'hour' THEN 47 ELSE 59 END, 0, -1) back"
	" CROSS JOIN LATERAL (SELECT date_trunc(unit, last) - back * ('1 ' || unit)::interval) period(start)"
	" LEFT JOIN hours ON date_trunc(unit, hour) = start WHERE last IS NOT NULL GROUP BY start, unit ORDER BY start";

static Section sections[] = {
	{"Check-up", "SELECT * FROM ai_gateway.checkup()", true},
	{"Agents",
	 "SELECT agent, " COUNTS ", " WHEN(
		 "last_call") " AS \"last call\" FROM ai_gateway.audit_by_agent ORDER BY calls DESC, 1 LIMIT 50"},
	{"Most read tables",
	 "SELECT table_name AS table, " COUNTS
	 " FROM ai_gateway.audit_by_table ORDER BY calls DESC, 1 LIMIT 15"},
	{"Latest refusals",
	 "SELECT " WHEN(
		 "created") " AS time, agent, calls, error, left(coalesce(sql, tool), 300) AS request FROM ai_gateway.audit_refusals LIMIT 15"},
	{"Slowest calls",
	 "SELECT round(ms, 1) AS ms, agent, status, rows, left(coalesce(sql, tool), 300) AS request FROM ai_gateway.audit_slowest LIMIT 10"},
	{0},
};

/* Row by row, since there may be millions. */
static void
write_csv(PGconn *connection, const char *path)
{
	FILE *file = NULL;
	PGresult *row;

	PQsendQuery(connection,
				"SELECT * FROM ai_gateway.audit_calls ORDER BY audit_id");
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
	print_text(file, PQgetvalue(report->chain, 0, CHAIN_STATE));
	fprintf(file, "\nHead: %s\n", PQgetvalue(report->chain, 0, CHAIN_HEAD));
	for (const Section *section = report->sections; section->title; section++)
	{
		fprintf(file, "\n%s\n", section->title);
		if (section->rows != NULL)
			print_table(file, section->rows);
		else
			fputs(NOT_FOR_AUDITORS "\n", file);
	}
}

static void
write_summary(PGconn *connection, Report *report)
{
	PGresult *role = query_or_die(
		connection, "SELECT WHERE pg_has_role('ai_gateway_admin', 'USAGE')", 0,
		NULL);
	FILE *file;

	report->periods = query_or_die(connection, periods_sql, 0, NULL);
	for (Section *section = sections; section->title; section++)
		if (!section->is_for_administrators || PQntuples(role) > 0)
			section->rows = query_or_die(connection, section->sql, 0, NULL);

	file = open_output(options.html);
	(options.html ? write_html : write_text)(file, report);
	close_output(file, options.html);

	for (Section *section = sections; section->title; section++)
		PQclear(section->rows);
	PQclear(report->periods);
	PQclear(role);
}

int
run_report(void)
{
	PGconn *connection = connect_or_die();
	Report report = {query_or_die(connection, chain_sql, 0, NULL),
					 .sections = sections};
	bool is_sound =
		is_equal(PQgetvalue(report.chain, 0, CHAIN_IS_SOUND), "true");

	if (options.csv != NULL)
		write_csv(connection, options.csv);
	if (options.html != NULL || options.csv == NULL)
		write_summary(connection, &report);
	if (!is_sound)
		say("%s", PQgetvalue(report.chain, 0, CHAIN_STATE));
	PQclear(report.chain);
	PQfinish(connection);
	return is_sound ? EXIT_SUCCESS : EXIT_BROKEN_CHAIN;
}
