/*
 * audit.c
 *		"ai-gateway audit": the audit as lines of JSON.
 *
 * audit_feed() decides what follows a cursor, and gives it in batches of a
 * limited size.  We write each batch and keep its last cursor, so after a lost
 * connection we go on where we were, on whichever server answers.
 *
 * Of several hosts a standby is preferred: what was read there is still there
 * when it is promoted.
 */
#include <signal.h>
#include <unistd.h>

#include "program/db/database.h"

#define EXIT_LOST_CURSOR 4
#define PAUSE_SECONDS 1

enum
{
	BATCH_CURSOR,
	BATCH_LINE,
	BATCH_IS_LAST
};

#define PASSING 0 /* in place of an exit status: --follow tries again */

/* What an SQLSTATE that begins so means to us. */
static const struct Fault
{
	const char *code;
	int status;
	const char *hint; /* for the errors that are not the extension's own */
} faults[] = {
	{"08", PASSING}, /* the connection */
	{"40", PASSING}, /* a conflict with recovery */
	{"53", PASSING}, /* too many connections, or the like */
	{"55", PASSING}, /* a standby is behind the cursor */
	{"57", PASSING}, /* a shutdown */
	{"24000", EXIT_LOST_CURSOR},
	{"34000", EXIT_USAGE},
	{"XX001", EXIT_BROKEN_CHAIN},
	{"42501", EXIT_FAILURE,
	 "Connect as a member of ai_gateway_auditor or ai_gateway_admin."},
	{"3F000", EXIT_FAILURE,
	 "Name the ERP's database, in which the extension is installed."},
	{"42883", EXIT_FAILURE, "Run ALTER EXTENSION ai_gateway UPDATE."},
	{"", EXIT_FAILURE},
};

/* A fault that passes is told once, and not at every try. */
static bool is_interrupted;

/* Exits, unless the fault may pass and we are to follow. */
static void
put_up_with(const char *code, const char *message, const char *hint)
{
	const struct Fault *fault = faults;
	bool waits;

	while (!starts_with(code, fault->code))
		fault++;
	waits = fault->status == PASSING && options.follow;
	if (fault->hint != NULL)
		hint = fault->hint;
	if (!waits || !is_interrupted)
		say("%s%s%s", message, hint ? "\n" : "", hint ? hint : "");
	if (!waits)
		exit(fault->status == PASSING ? EXIT_FAILURE : fault->status);
	if (!is_interrupted)
		say("trying again every second");
	is_interrupted = true;
}

static PGconn *
connect_again(void)
{
	for (;;)
	{
		PGconn *connection;
		char code[SQLSTATE_SIZE];

		sleep(PAUSE_SECONDS);
		connection = connect_to(STANDBY, NULL, NULL, NULL);
		if (PQstatus(connection) == CONNECTION_OK)
			return connection;
		read_connection_sqlstate(connection, code);
		put_up_with(*code ? code : SQLSTATE_UNAVAILABLE,
					PQerrorMessage(connection), NULL);
		PQfinish(connection);
	}
}

/*
 * NULL after a fault that may pass.  The statement is a transaction of its
 * own, and libpq returns once that has committed; only then are the rows safe
 * to pass on.
 */
static PGresult *
fetch_batch(PGconn *connection, const char *cursor, bool seal)
{
	PGresult *batch = PQexecParams(
		connection,
		"SELECT cursor, line, is_last FROM ai_gateway.audit_feed($1, $2)", 2,
		NULL, (const char *[]){cursor, seal ? "true" : "false"}, NULL, NULL,
		0);
	const char *code = PQresultErrorField(batch, PG_DIAG_SQLSTATE);

	if (PQresultStatus(batch) == PGRES_TUPLES_OK)
	{
		if (is_interrupted)
			say("going on");
		is_interrupted = false;
		return batch;
	}
	if (code == NULL || PQstatus(connection) != CONNECTION_OK)
		put_up_with(SQLSTATE_UNAVAILABLE, PQerrorMessage(connection), NULL);
	else
		put_up_with(code, PQresultErrorField(batch, PG_DIAG_MESSAGE_PRIMARY),
					PQresultErrorField(batch, PG_DIAG_MESSAGE_HINT));
	PQclear(batch);
	return NULL;
}

/* Whoever stops us finds a whole line at the end, to take the cursor from. */
static void
write_line(const char *line)
{
	sigset_t stops;
	sigset_t before;

	sigemptyset(&stops);
	sigaddset(&stops, SIGHUP);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	sigprocmask(SIG_BLOCK, &stops, &before);
	puts(line);
	close_output(stdout, NULL);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

/* Moves the cursor on.  True if the batch reached the end of the chain. */
static bool
write_batch(const PGresult *batch, char **cursor)
{
	int last = PQntuples(batch) - 1;

	for (int row = 0; row <= last; row++)
		if (!PQgetisnull(batch, row, BATCH_LINE))
			write_line(PQgetvalue(batch, row, BATCH_LINE));
	free(*cursor);
	*cursor = format("%s", PQgetvalue(batch, last, BATCH_CURSOR));
	return is_equal(PQgetvalue(batch, last, BATCH_IS_LAST), "t");
}

int
run_audit(void)
{
	PGconn *connection = connect_or_die(STANDBY);
	char *cursor = options.after ? format("%s", options.after) : NULL;
	bool is_at_end = false;

	for (bool is_first = true; options.follow || !is_at_end; is_first = false)
	{
		PGresult *batch = fetch_batch(connection, cursor, is_first);

		if (batch == NULL)
		{
			PQfinish(connection);
			connection = connect_again();
			continue;
		}
		is_at_end = write_batch(batch, &cursor);
		PQclear(batch);
		if (is_at_end && options.follow)
			sleep(PAUSE_SECONDS);
	}
	free(cursor);
	PQfinish(connection);
	return EXIT_SUCCESS;
}
