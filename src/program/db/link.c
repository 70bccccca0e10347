/*
 * link.c
 *		Opening an agent's connections, and what to say when that fails.
 *
 * "mcp" and "model" log in with the environment of whoever started them, who
 * is told all that libpq says.  "serve" logs in with the name and password of
 * a remote client.  That client never sees libpq's text, which names the host.
 * And until it has shown itself to be an agent, a right password gets the same
 * answer as a wrong one: or else the server could be used to guess the
 * password of any login, such as the ERP's own.
 */
#include <poll.h>

#include "program/db/database.h"

#define HINT_DOWN                                                             \
	"Try again in a moment. If it lasts, tell the user that the ERP's database is down."

/* The comment that create_agent() puts on a role; any database can read it. */
#define HAS_AGENT_MARK                                                        \
	"SELECT pg_catalog.starts_with(pg_catalog.shobj_description("             \
	"pg_catalog.to_regrole(pg_catalog.quote_ident(session_user)), 'pg_authid'), 'ai_gateway agent of ')"

/* An administrator is none: that password must not be open to guesses here. */
#define IS_AUDITOR                                                                \
	"SELECT pg_catalog.pg_has_role(session_user, 'ai_gateway_auditor', 'USAGE') " \
	"AND NOT pg_catalog.pg_has_role(session_user, 'ai_gateway_admin', 'MEMBER')"

#define MAINTENANCE_DATABASE "postgres"

static bool
is_remote(const Link *link)
{
	return link->user != NULL;
}

static int
first_line_length(const char *text)
{
	return (int) strcspn(text, "\n");
}

/* "what" failed; only a local user is also told libpq's reason. */
static char *
connection_failure(const Link *link, const PGconn *connection,
				   const char *code, const char *what, const char *hint)
{
	const char *reason = PQerrorMessage(connection);
	char *message =
		is_remote(link) || link->is_portal
			? format("%s", what)
			: format("%s: %.*s", what, first_line_length(reason), reason);
	char *result = failure(code, message, hint);

	free(message);
	return result;
}

char *
link_unavailable(const Link *link, const PGconn *connection, const char *what)
{
	return connection_failure(link, connection, SQLSTATE_UNAVAILABLE, what,
							  HINT_DOWN);
}

static char *
wrong_token(const Link *link)
{
	if (link->wants_auditor)
		return failure(
			SQLSTATE_LOGIN_REFUSED, "the name or the password is wrong",
			"Use a login that is a member of ai_gateway_auditor, and neither a superuser nor a member of ai_gateway_admin.");
	return failure(
		SQLSTATE_LOGIN_REFUSED, "the name or the password is wrong",
		"The token is the agent's name, a colon, and its password. If it is right, the agent may have expired or been revoked; the administrator finds the cause in the log of ai-gateway serve.");
}

/* Sets "answer" and returns true, unless the query fails. */
static bool
ask(PGconn *connection, const char *sql, bool *answer)
{
	PGresult *result = PQexec(connection, sql);
	bool has_answered = PQresultStatus(result) == PGRES_TUPLES_OK;

	*answer = has_answered && is_equal(PQgetvalue(result, 0, 0), "t");
	PQclear(result);
	return has_answered;
}

/*
 * The extension knows.  Where it is missing or out of date, an agent should
 * still be told so, and the mark on its role has to do.
 */
static bool
is_agent(const Link *link, PGconn *connection)
{
	bool answer;

	if (link->wants_auditor)
		ask(connection, IS_AUDITOR, &answer);
	else if (!ask(connection, "SELECT ai_gateway.is_agent()", &answer))
		ask(connection, HAS_AGENT_MARK, &answer);
	return answer;
}

/* For a login that the ERP's database will not have. */
static bool
is_agent_elsewhere(const Link *link)
{
	PGconn *connection =
		connect_to(STANDBY, link->user, link->password, MAINTENANCE_DATABASE);
	bool answer;

	ask(connection, link->wants_auditor ? IS_AUDITOR : HAS_AGENT_MARK,
		&answer);
	PQfinish(connection);
	return answer;
}

/* Whether it was the name or the password that the server did not accept. */
static bool
is_login_refused(const char *code)
{
	/* PgBouncer reports every refusal as a protocol violation. */
	return starts_with(code, "28") || is_equal(code, "08P01");
}

static char *
explain_connection(const Link *link, Server server, PGconn *connection)
{
	const char *reason = PQerrorMessage(connection);
	char code[SQLSTATE_SIZE];

	/* The fault is not the client's, whose token must not seem to be dead. */
	if (link->is_portal)
	{
		say("the portal could not connect: %.*s", first_line_length(reason),
			reason);
		return link_unavailable(link, connection,
								"the database is not available");
	}

	read_connection_sqlstate(connection, code);
	if (is_login_refused(code))
		return is_remote(link)
				   ? wrong_token(link)
				   : connection_failure(
						 link, connection, SQLSTATE_LOGIN_REFUSED,
						 "the login was refused",
						 "Check PGUSER and PGPASSWORD in the client's configuration. If they are right, the agent may have expired or been revoked: ask the administrator.");

	/*
	 * PostgreSQL looks for the database, and for a free connection, only after
	 * it has accepted the password; so does libpq for a server of the right
	 * kind, and then there is no code.  To report any of these would confirm
	 * the password.
	 */
	if (is_remote(link) && (PQconnectionUsedPassword(connection) ||
							(*code == '\0' && server_is_up())))
	{
		say("\"%.63s\" could not connect: %.*s", link->user,
			first_line_length(reason), reason);
		if (!link->is_agent && !is_agent_elsewhere(link))
			return wrong_token(link);
	}

	if (PQconnectionNeedsPassword(connection))
		return connection_failure(
			link, connection, SQLSTATE_LOGIN_REFUSED, "the login was refused",
			"Set PGPASSWORD in the client's configuration.");
	if (is_equal(code, "3D000"))
		return connection_failure(
			link, connection, SQLSTATE_UNAVAILABLE,
			"the database is not available",
			"Check PGDATABASE, or the connection string.");
	if (server == PRIMARY && server_is_up())
		return failure(
			SQLSTATE_UNAVAILABLE, "the primary database is not available",
			"This call needs it, but calls that only read still work. Try again in a moment.");
	return link_unavailable(link, connection, "the database is not available");
}

/* NULL if a remote client may use the connection that it has opened. */
static char *
check_remote_login(Link *link, PGconn *connection)
{
	if (!PQconnectionUsedPassword(connection))
		return failure(
			SQLSTATE_LOGIN_REFUSED,
			"PostgreSQL let this login in without checking its password",
			"The administrator must have pg_hba.conf ask this server's connections for scram-sha-256.");
	if (is_agent(link, connection))
	{
		link->is_agent = true;
		return NULL;
	}
	if (link->is_agent && PQstatus(connection) != CONNECTION_OK)
		return link_unavailable(link, connection,
								"the database is not available");
	say("\"%.63s\" is not an %s, and was refused although it has the password",
		link->user, link->wants_auditor ? "auditor" : "agent");
	return wrong_token(link);
}

static void
disconnect(PGconn **connection)
{
	PQfinish(*connection);
	*connection = NULL;
}

/* An idle connection has something to say only when the server has left it. */
static bool
is_usable(PGconn *connection)
{
	struct pollfd socket = {PQsocket(connection), POLLIN, 0};

	return PQstatus(connection) == CONNECTION_OK &&
		   PQtransactionStatus(connection) == PQTRANS_IDLE &&
		   poll(&socket, 1, 0) == 0;
}

/* Returns NULL, or the failure's envelope. */
char *
link_open(Link *link, Server server)
{
	PGconn **connection = &link->connections[server];
	char *result = NULL;

	if (*connection != NULL && is_usable(*connection))
		return NULL;
	disconnect(connection);
	link->preparations[server] = MAY_BE_POOLED;
	*connection = connect_to(server, link->user, link->password, NULL);

	if (PQstatus(*connection) != CONNECTION_OK)
		result = explain_connection(link, server, *connection);
	else if (is_remote(link))
		result = check_remote_login(link, *connection);
	if (result != NULL)
		disconnect(connection);
	return result;
}

bool
link_is_open(const Link *link)
{
	return link->connections[STANDBY] != NULL ||
		   link->connections[PRIMARY] != NULL;
}

void
link_close(Link *link)
{
	disconnect(&link->connections[STANDBY]);
	disconnect(&link->connections[PRIMARY]);
}
