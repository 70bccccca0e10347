/*
 * connection.c
 *		Opening a connection, to the right one of several hosts.
 *
 * libpq does the choosing, by target_session_attrs.  With one host, or with
 * that option set by the user, there is nothing to choose.
 */
#include <pthread.h>

#include "program/db/database.h"

/*
 * A later keyword overrides an earlier one, and all override the environment.
 * libpq reads only the first "dbname" as a connection string.
 */
static const char *const keywords[] = {"fallback_application_name",
									   "connect_timeout",
									   "dbname",
									   "dbname",
									   "client_encoding",
									   "user",
									   "password",
									   "target_session_attrs",
									   NULL};

#define CONNECTION_VALUES(user, password, dbname, target)                     \
	{                                                                         \
		PROGRAM, getenv("PGCONNECT_TIMEOUT") ? NULL : "10", options.database, \
			dbname, "UTF8", user, password, target, NULL                      \
	}

static bool has_choice;

/*
 * The hosts may come from the connection string, a service file or the
 * environment.  libpq combines these only when it starts a connection.
 */
static void
read_hosts(void)
{
	const char *values[] = CONNECTION_VALUES(NULL, NULL, NULL, NULL);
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

/* For target_session_attrs. */
static const char *
target_of(Server server)
{
	if (!has_choice_of_hosts())
		return NULL;
	return server == PRIMARY ? "primary" : "prefer-standby";
}

/*
 * The connection may have failed.  "database" is NULL for the ERP's.
 *
 * libpq gives the SQLSTATE of a failed login only within its message, and only
 * if the verbosity was set beforehand.  That takes a connection which has been
 * started; PQreset() then starts it again and, unlike PQconnectPoll(), waits
 * and keeps to connect_timeout.  For a remote client we ask for the code
 * alone, as the server's text would quote a name that the client chose.
 */
PGconn *
connect_to(Server server, const char *user, const char *password,
		   const char *database)
{
	const char *values[] =
		CONNECTION_VALUES(user, password, database, target_of(server));
	PGconn *connection = PQconnectStartParams(keywords, values, true);

	if (PQstatus(connection) == CONNECTION_BAD)
		return connection;
	PQsetErrorVerbosity(connection,
						user ? PQERRORS_SQLSTATE : PQERRORS_VERBOSE);
	PQreset(connection);
	PQsetErrorVerbosity(connection, PQERRORS_DEFAULT);
	return connection;
}

/*
 * The last SQLSTATE that a server sent to a failed connect_to(); empty if none
 * did.  In every language it follows the severity, a colon and two blanks.
 */
void
read_connection_sqlstate(const PGconn *connection, char code[SQLSTATE_SIZE])
{
	const size_t length = SQLSTATE_SIZE - 1;
	const char *text = PQerrorMessage(connection);

	*code = '\0';
	while ((text = strstr(text, ":  ")) != NULL)
	{
		text += strlen(":  ");
		if (strspn(text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == length &&
			(text[length] == ':' || text[length] == '\n'))
			snprintf(code, SQLSTATE_SIZE, "%.*s", (int) length, text);
	}
}

bool
server_is_up(void)
{
	const char *values[] = CONNECTION_VALUES(NULL, NULL, NULL, NULL);

	return PQpingParams(keywords, values, true) == PQPING_OK;
}

/* The rest is for the commands that a person runs. */
PGconn *
connect_or_die(Server server)
{
	const char *values[] =
		CONNECTION_VALUES(NULL, NULL, NULL, target_of(server));
	PGconn *connection = PQconnectdbParams(keywords, values, true);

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
 * Connects and begins a transaction.  Dies, saying that the login may not do
 * "action", unless it is a member of "role" or an administrator.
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
