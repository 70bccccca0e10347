/*
 * report.c
 *		"ai-gateway report": the audit's summary, as text, HTML or CSV.
 */
#include "program/report/report.h"

/*
 * The views audit_by_* sort every call to find its percentiles.  We print them
 * to a tenth of a millisecond, so it does to count the calls of each tenth.
 */
#define TENTHS                                                                                                                       \
	"SELECT agent, tables, status, round(ms, 1) AS ms, count(*) AS entries, sum(calls)::bigint AS calls, sum(rows)::bigint AS rows," \
	" max(created) AS last FROM ai_gateway.audit_calls GROUP BY 1, 2, 3, 4"

/* Sorting is dear, so the tenths are first added up for each key. */
#define WITH_SHARE(key, tenths)                                                                        \
	"(SELECT *, sum(entries) OVER (PARTITION BY " key                                                  \
	" ORDER BY ms) / sum(entries) OVER (PARTITION BY " key ") AS share"                                \
	" FROM (SELECT " key                                                                               \
	", status, ms, sum(entries) AS entries, sum(calls) AS calls, sum(rows) AS rows, max(last) AS last" \
	" FROM " tenths " GROUP BY 1, 2, 3) sums) shares"

#define OUTCOMES                                                                                                        \
	"coalesce(sum(calls), 0) AS calls, coalesce(sum(calls) FILTER (WHERE status = 'PermissionDenied'), 0) AS refusals," \
	" coalesce(sum(calls) FILTER (WHERE status = 'Error'), 0) AS errors"
#define COUNTS                                                                   \
	OUTCOMES                                                                     \
	", sum(rows) AS rows, min(ms) FILTER (WHERE share >= 0.5) AS \"median ms\"," \
	" min(ms) FILTER (WHERE share >= 0.95) AS \"95% ms\""

#define COUNT_COLUMNS                                                         \
	"calls numeric, refusals numeric, errors numeric, rows numeric, \"median ms\" numeric, \"95% ms\" numeric"

/* A part of what figures_sql gave, as rows again. */
#define FIGURES(part, columns)                                                \
	"SELECT * FROM json_to_recordset($1::json -> '" part "') AS (" columns ")"

#define ASKED "coalesce(sql, concat_ws(' ', tool, params))"

/* Repeats share a row, so that one agent in a loop does not fill a list. */
#define REPEATS                                                               \
	"SELECT agent, " ASKED                                                    \
	" AS asked, max(created) AS last, sum(calls) AS calls"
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

#define TOTALS                                                                       \
	"SELECT " OUTCOMES                                                               \
	", coalesce(sum(rows), 0) AS \"rows returned\", count(DISTINCT agent) AS agents" \
	" FROM (SELECT agent, status, sum(calls) AS calls, sum(rows) AS rows FROM tenths GROUP BY 1, 2) sums"
#define AGENTS                                                                \
	"SELECT agent, " COUNTS                                                   \
	", to_char(max(last), 'YYYY-MM-DD HH24:MI:SS') AS \"last call\""          \
	" FROM " WITH_SHARE("agent", "tenths") " GROUP BY 1"
#define TABLES                                                                \
	"SELECT table_name AS table, " COUNTS " FROM " WITH_SHARE(                \
		"table_name",                                                         \
		"tenths, unnest(tables) table_name") " GROUP BY 1 ORDER BY calls DESC, 1 LIMIT 10"

/* Three parts of the report, from one reading of the audit. */
static const char figures_sql[] =
	"WITH tenths AS MATERIALIZED (" TENTHS ")"
	" SELECT json_build_object('totals', ARRAY(SELECT t FROM (" TOTALS ") t),"
	" 'agents', ARRAY(SELECT t FROM (" AGENTS ") t),"
	" 'tables', ARRAY(SELECT t FROM (" TABLES ") t))";

static const char totals_sql[] = FIGURES(
	"totals",
	"calls numeric, refusals numeric, errors numeric, \"rows returned\" numeric, agents bigint");

/* Up to the last call, without gaps: 24 to 48 hours, or else up to 60 days. */
static const char periods_sql[] =
	"WITH hours AS MATERIALIZED (SELECT date_bin('1 hour', created, (SELECT date_trunc('hour', now()))) AS hour, " OUTCOMES
	" FROM ai_gateway.audit_calls GROUP BY 1),"
	" span AS (SELECT min(hour) AS first, max(hour) AS last, CASE WHEN max(hour) - min(hour) < interval '48 hours' THEN 'hour' ELSE 'day' END AS unit FROM hours)"
	" SELECT to_char(start, CASE unit WHEN 'hour' THEN 'Mon DD HH24:MI' ELSE 'Mon DD' END), unit,"
	" coalesce(sum(calls), 0), coalesce(sum(refusals), 0), coalesce(sum(errors), 0)"
	" FROM span CROSS JOIN generate_series(0, 59) back"
	" CROSS JOIN LATERAL (SELECT date_trunc(unit, last) - back * ('1 ' || unit)::interval) period(start)"
	" LEFT JOIN hours ON date_trunc(unit, hour) = start"
	" WHERE start >= date_trunc(unit, least(first, last - interval '23 hours')) GROUP BY start, unit ORDER BY start";

static Section sections[] = {
	{"Agents",
	 FIGURES("agents", "agent text, " COUNT_COLUMNS
					   ", \"last call\" text") " ORDER BY calls DESC, 1",
	 .is_from_figures = true},
	{"Latest refusals",
	 "SELECT " LAST_CALL ", agent, calls, left(error, 300) AS reason, " REQUEST
	 " FROM (" REPEATS
	 ", error FROM ai_gateway.audit_calls WHERE status = 'PermissionDenied'"
	 " GROUP BY agent, asked, error ORDER BY last DESC LIMIT 10) latest ORDER BY last DESC",
	 .ends_in_note = true},
	{"Busiest tables",
	 FIGURES("tables",
			 "\"table\" text, " COUNT_COLUMNS) " ORDER BY calls DESC, 1",
	 .is_from_figures = true},
	/* If the 1,000 slowest calls hold ten requests, no other need be grouped. */
	{"Slowest requests",
	 "WITH slow AS (SELECT agent, asked FROM (SELECT agent, " ASKED
	 " AS asked, ms FROM ai_gateway.audit_calls"
	 " ORDER BY ms DESC LIMIT 1000) calls GROUP BY 1, 2 ORDER BY max(ms) DESC LIMIT 10)"
	 " SELECT " LAST_CALL
	 ", agent, calls, round(most, 1) AS \"slowest ms\", round(mean, 1) AS \"mean ms\", " REQUEST
	 " FROM (" REPEATS
	 ", max(ms) AS most, avg(ms) AS mean FROM ai_gateway.audit_calls"
	 " WHERE (SELECT count(*) < 10 FROM slow) OR (agent, " ASKED
	 ") IN (TABLE slow)"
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
read_summary(PGconn *connection, Report *report, bool is_administrator)
{
	PGresult *tallied;
	const char *figures;

	/* There are few groups, which the planner cannot know of an expression. */
	execute(connection, "SET LOCAL enable_sort = off");
	execute(connection, "SET LOCAL jit = off");
	execute(connection, "SET LOCAL work_mem = '64MB'");

	/* More processes would only take cores from verifying, which ends last. */
	execute(connection, "SET LOCAL max_parallel_workers_per_gather = 0");

	tallied = query_or_die(connection, figures_sql, 0, NULL);
	figures = PQgetvalue(tallied, 0, 0);
	report->totals = query_or_die(connection, totals_sql, 1, &figures);
	report->periods = query_or_die(connection, periods_sql, 0, NULL);
	for (Section *section = sections; section->title; section++)
		if (!section->is_for_administrators || is_administrator)
			section->rows =
				query_or_die(connection, section->sql,
							 section->is_from_figures ? 1 : 0, &figures);
	PQclear(tallied);
}

static void
write_summary(Report *report)
{
	FILE *file = open_output(options.html);

	(options.html ? write_html : write_text)(file, report);
	close_output(file, options.html);

	for (Section *section = sections; section->title; section++)
		PQclear(section->rows);
	PQclear(report->periods);
	PQclear(report->totals);
}

/*
 * Verifying takes longer than all the figures, so it runs beside them on a
 * connection of its own.  Its transaction ends without us, lest a pooler with
 * one connection keep the figures waiting for it.
 */
static PGconn *
start_verifying(void)
{
	PGconn *verifier = connect_to(PRIMARY, NULL, NULL, NULL);
	char *sql =
		format("SET LOCAL search_path = pg_catalog, pg_temp; %s", chain_sql);

	PQsendQuery(verifier, sql);
	free(sql);
	return verifier;
}

/* A login that may have only one connection verifies on that, and only now. */
static PGresult *
finish_verifying(PGconn *verifier, PGconn *connection)
{
	PGresult *chain;

	PQclear(PQgetResult(verifier)); /* of SET */
	chain = PQgetResult(verifier);
	PQfinish(verifier);
	if (PQresultStatus(chain) == PGRES_TUPLES_OK)
		return chain;

	PQclear(chain);
	begin_as_person(connection, "BEGIN");
	chain = query_or_die(connection, chain_sql, 0, NULL);
	execute(connection, "COMMIT");
	return chain;
}

int
run_report(void)
{
	bool is_administrator;
	PGconn *connection = connect_as_person(
		"ai_gateway_auditor", "read the audit", &is_administrator);
	bool has_summary = options.html != NULL || options.csv == NULL;
	Report report = {.sections = sections};
	PGconn *verifier;
	bool is_sound;

	/* A call that was rolled back has no row until then. */
	execute(connection, "SELECT ai_gateway.await_journal()");
	execute(connection, "COMMIT");
	verifier = start_verifying();

	/* One snapshot, so that the figures agree while agents go on calling. */
	begin_as_person(connection, "BEGIN ISOLATION LEVEL REPEATABLE READ");
	if (options.csv != NULL)
		write_csv(connection, options.csv);
	if (has_summary)
		read_summary(connection, &report, is_administrator);
	execute(connection, "COMMIT");

	report.chain = finish_verifying(verifier, connection);
	is_sound = is_equal(PQgetvalue(report.chain, 0, CHAIN_IS_SOUND), "true");
	if (has_summary)
		write_summary(&report);
	if (!is_sound)
		say("%s", PQgetvalue(report.chain, 0, CHAIN_STATE));
	PQclear(report.chain);
	PQfinish(connection);
	return is_sound ? EXIT_SUCCESS : EXIT_BROKEN_CHAIN;
}
