/*
 * connection.c
 *		Opening a connection, to the right one of several hosts.
 *
 * libpq does the choosing, by target_session_attrs.  With one host, or with
 * that option set by the user, there is nothing to choose.
 */
#include <pthread.h>

#include "program/db/database.h"

/* Later keywords come before earlier ones, and all before the environment. */
static const char *const keywords[] = {"fallback_application_name",
									   "connect_timeout",
									   "dbname",
									   "client_encoding",
									   "user",
									   "password",
									   "target_session_attrs",
									   NULL};

#define CONNECTION_VALUES(user, password, target)                             \
	{                                                                         \
		PROGRAM, getenv("PGCONNECT_TIMEOUT") ? NULL : "10", options.database, \
			"UTF8", user, password, target, NULL                              \
	}

static bool has_choice;

/* Only a connection knows what string, service and environment add up to. */
static void
read_hosts(void)
{
	const char *values[] = CONNECTION_VALUES(NULL, NULL, NULL);
	PGconn *connection = PQconnectStartParams(keywords, values, true);
	PQconninfoOption *settings = PQconninfo(connection);
	bool several = false;
	bool any = false;

	for (PQconninfoOption *each = settings; each && each->keyword; each++)
	{
		if (starts_with(each->keyword, "host") && each->val != NULL)
			several |= strchr(each->val, ',') != NULL;
		if (is_equal(each->keyword, "target_session_attrs"))
			any = is_equal(each->val, "any");
	}
	has_choice = several && any;
	PQconninfoFree(settings);
	PQfinish(connection);
}

bool
has_choice_of_hosts(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_hosts);
	return has_choice;
}

/* The connection may have failed. */
PGconn *
connect_to(Server server, const char *user, const char *password)
{
	const char *target = server == PRIMARY ? "primary" : "prefer-standby";
	const char *values[] = CONNECTION_VALUES(
		user, password, has_choice_of_hosts() ? target : NULL);

	return PQconnectdbParams(keywords, values, true);
}

bool
server_is_up(void)
{
	const char *values[] = CONNECTION_VALUES(NULL, NULL, NULL);

	return PQpingParams(keywords, values, true) == PQPING_OK;
}

/* The rest is for the commands that a person runs. */
PGconn *
connect_or_die(Server server)
{
	PGconn *connection = connect_to(server, NULL, NULL);

	if (PQstatus(connection) != CONNECTION_OK)
		die("%s", PQerrorMessage(connection));
	return connection;
}

PGresult *
query_or_die(PGconn *connection, const char *sql, int count,
			 const char *const *values)
{
	PGresult *result =
		PQexecParams(connection, sql, count, NULL, values, NULL, NULL, 0);
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

	if (PQresultStatus(result) != PGRES_TUPLES_OK &&
		PQresultStatus(result) != PGRES_COMMAND_OK)
		die("%s%s%s", message ? message : PQerrorMessage(connection),
			hint ? "\n" : "", hint ? hint : "");
	return result;
}

void
execute(PGconn *connection, const char *sql)
{
	PQclear(query_or_die(connection, sql, 0, NULL));
}

/*
 * A function in the ERP's schema must not run with the person's rights.  The
 * setting is local, as a pooler would give a session's to someone else.
 */
void
begin_as_person(PGconn *connection, const char *begin)
{
	execute(connection, begin);
	execute(connection, "SET LOCAL search_path = pg_catalog, pg_temp");
}

/*
 * As a member of "role", or an administrator; else it cannot do "action".
 * The connection is in a transaction.
 */
PGconn *
connect_as_person(const char *role, const char *action, bool *is_administrator)
{
	PGconn *connection = connect_or_die(PRIMARY);
	PGresult *roles;

	begin_as_person(connection, "BEGIN");
	roles = query_or_die(
		connection,
		"SELECT pg_has_role('ai_gateway_admin', 'USAGE'), pg_has_role($1, 'USAGE') FROM pg_extension WHERE extname = 'ai_gateway'",
		1, &role);
	if (PQntuples(roles) == 0)
		die("the extension ai_gateway is not installed in the database \"%s\". Name the ERP's database.",
			PQdb(connection));
	*is_administrator = is_equal(PQgetvalue(roles, 0, 0), "t");
	if (!*is_administrator && !is_equal(PQgetvalue(roles, 0, 1), "t"))
		die("\"%s\" may not %s. Connect as a member of %s or ai_gateway_admin.",
			PQuser(connection), action, role);
	PQclear(roles);
	return connection;
}
