/*
 * drafts.c
 *		"ai-gateway drafts": listing, reading, approving and rejecting.
 */
#include "program/report/report.h"

static PGresult *
run(PGconn *connection, const char *sql, const char *first, const char *second)
{
	const char *values[] = {first, second};

	return query_or_die(connection, sql, second ? 2 : 1, values);
}

static PGresult *
act(PGconn *connection)
{
	if (options.approve != NULL)
		return run(
			connection,
			"SELECT r ->> 'draft_id' AS draft_id, r ->> 'state' AS state, r ->> 'import_table' AS import_table,"
			" r ->> 'found_as' AS found_as, r ->> 'note' FROM ai_gateway.approve_draft($1, $2) r",
			options.approve, options.digest);
	if (options.reject != NULL)
		return run(
			connection,
			"SELECT r ->> 'draft_id' AS draft_id, r ->> 'state' AS state FROM ai_gateway.reject_draft($1, $2) r",
			options.reject, options.reason);
	if (options.show != NULL)
		return run(connection, "SELECT * FROM ai_gateway.show_draft($1)",
				   options.show, NULL);
	return run(connection, "SELECT * FROM ai_gateway.list_drafts($1)",
			   options.all_drafts ? "true" : "false", NULL);
}

int
run_drafts(void)
{
	bool is_administrator;
	PGconn *connection = connect_as_person(
		"ai_gateway_approver", "decide on drafts", &is_administrator);
	PGresult *rows = act(connection);

	execute(connection, "COMMIT");
	if (PQntuples(rows) > 0)
		print_table(stdout, rows, !options.show && !options.reject);
	else
		puts(options.all_drafts ? "There are no drafts."
								: "No draft is pending.");
	close_output(stdout, NULL);
	PQclear(rows);
	PQfinish(connection);
	return EXIT_SUCCESS;
}
