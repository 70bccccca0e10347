/*
 * database.c
 *		One agent's connection, and a call on it.
 *
 * Whatever goes wrong comes back in the extension's envelope, so the front
 * ends know one kind of result.  A call that was sent is never sent again: it
 * may have been counted, and its signature spent.
 */
#include <poll.h>

#include "program/db/database.h"

#define CANCEL_CHECK_MS 50

#define CALL_NAME "call"
#define CALL "ai_gateway.ai_call_tool($1, $2::jsonb #> $3, NULL, $4, $5, $6)"
#define CALL_WITH_MORE                                                        \
	"ai_gateway.ai_call_tool($1, coalesce(nullif($2::jsonb #> $3, 'null') || $7, $7), NULL, $4, $5, $6)"
#define AND_DOCUMENT "r, r ->> 'document', r ->> 'etag' FROM "

/* With the first line of what libpq has to say. */
static char *
connection_failure(const char *code, const char *what,
				   const PGconn *connection, const char *hint)
{
	const char *cause = PQerrorMessage(connection);
	char *message =
		format("%s: %.*s", what, (int) strcspn(cause, "\n"), cause);
	char *result = failure(code, message, hint);

	free(message);
	return result;
}

static char *
unavailable(const char *what, const PGconn *connection)
{
	return connection_failure(
		SQLSTATE_UNAVAILABLE, what, connection,
		"Try again in a moment. If it lasts, tell the user that the ERP's database is down.");
}

/*
 * libpq gives no SQLSTATE for a connection that failed.  An HTTP client is not
 * told which logins exist.
 */
static char *
explain_connection(const Link *link, const PGconn *connection)
{
	const char *cause = PQerrorMessage(connection);

	if (strstr(cause, "FATAL:  database"))
		return connection_failure(
			SQLSTATE_UNAVAILABLE, "the database is not available", connection,
			"Check PGDATABASE, or the connection string.");
	if (strstr(cause, "hot standby mode"))
		return failure(
			SQLSTATE_UNAVAILABLE, "the primary database is not available",
			"This call needs it, but calls that only read still work. Try again in a moment.");
	if (strstr(cause, "too many") || strstr(cause, "remaining connection") ||
		strstr(cause, "the database system is") || !server_is_up())
		return unavailable("the database is not available", connection);
	if (link->user != NULL)
		return failure(
			SQLSTATE_LOGIN_REFUSED, "the name or the password is wrong",
			"The token is the agent's name, a colon, and its password.");
	return connection_failure(
		SQLSTATE_LOGIN_REFUSED, "the login was refused", connection,
		"Check PGUSER and PGPASSWORD in the client's configuration.");
}

bool
link_is_open(const Link *link)
{
	return link->connections[STANDBY] != NULL ||
		   link->connections[PRIMARY] != NULL;
}

static void
disconnect(PGconn **connection)
{
	PQfinish(*connection);
	*connection = NULL;
}

void
link_close(Link *link)
{
	disconnect(&link->connections[STANDBY]);
	disconnect(&link->connections[PRIMARY]);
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

/* Returns NULL, or the failure. */
char *
link_open(Link *link, Server server)
{
	PGconn **connection = &link->connections[server];
	char *result = NULL;

	if (*connection != NULL && is_usable(*connection))
		return NULL;
	disconnect(connection);
	link->preparations[server] = MAY_BE_POOLED;
	*connection = connect_to(server, link->user, link->password);

	if (PQstatus(*connection) != CONNECTION_OK)
		result = explain_connection(link, *connection);
	else if (link->user != NULL && !PQconnectionUsedPassword(*connection))
		result = failure(
			SQLSTATE_LOGIN_REFUSED,
			"PostgreSQL let this login in without checking its password",
			"The administrator must have pg_hba.conf ask this server's connections for scram-sha-256.");
	if (result != NULL)
		disconnect(connection);
	return result;
}

/*
 * Some tools write, and the rest of their families must see at once what was
 * written, as must a call in a session.  A signature is spent on one server.
 */
static Server
server_for(const Caller *caller, const ToolCall *call)
{
	static const char *const tools[] = {
		"ai_open_session",		 "ai_validate_session", "ai_close_session",
		"ai_set_window_context", "ai_window_context",	"ai_draft"};
	bool needs_primary = caller->session != NULL || caller->signature != NULL;

	/* The extension forgives letter case and blanks. */
	for (size_t i = 0; call->name != NULL && i < lengthof(tools); i++)
		needs_primary |= strcasestr(call->name, tools[i]) != NULL;
	return needs_primary && has_choice_of_hosts() ? PRIMARY : STANDBY;
}

static void
cancel(PGconn *connection)
{
	PGcancel *request = PQgetCancel(connection);
	char problem[256];

	PQcancel(request, problem, sizeof(problem));
	PQfreeCancel(request);
}

/*
 * NULL if nothing could be sent.  A cancel that arrives before the statement
 * is ignored, so it is repeated.
 */
static PGresult *
await_result(const Caller *caller, PGconn *connection)
{
	struct pollfd socket = {PQsocket(connection), POLLIN, 0};
	PGresult *last = NULL;

	for (;;)
	{
		PGresult *result;

		while (PQisBusy(connection))
		{
			if (poll(&socket, 1, CANCEL_CHECK_MS) > 0)
			{
				if (!PQconsumeInput(connection))
					return last;
			}
			else if (caller->has_cancelled &&
					 caller->has_cancelled(caller->context))
				cancel(connection);
		}
		result = PQgetResult(connection);
		if (result == NULL)
			return last;
		PQclear(last);
		last = result;
	}
}

static char *
explain_error(PGconn *connection, const PGresult *result)
{
	const char *code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

	if (code == NULL || starts_with(code, "57P") ||
		PQstatus(connection) != CONNECTION_OK)
		return unavailable(
			"the connection to the database was lost during the call",
			connection);

	/* No schema, no function, or a library that is not loaded. */
	if (is_equal(code, "3F000") || is_equal(code, "42883") ||
		is_equal(code, "55000"))
		return failure(
			SQLSTATE_NOT_INSTALLED,
			"the extension ai_gateway is not installed in this database",
			"The administrator must preload it and run CREATE EXTENSION ai_gateway. Check PGDATABASE too.");

	/* The cast to jsonb is stricter than cJSON. */
	if (hint == NULL && (is_equal(code, "22P02") || is_equal(code, "22003")))
		hint =
			"Send strict JSON: write a line break in a string as \\n, leave out any byte order mark, and use numbers that fit PostgreSQL's numeric.";
	return failure(code, PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY),
				   hint);
}

static char *
copy_value(const PGresult *result, int column)
{
	return !PQgetisnull(result, 0, column)
			   ? format("%s", PQgetvalue(result, 0, column))
			   : NULL;
}

/*
 * The call that serves MCP.  Parsing and planning it is an eighth of the
 * server's work for a short query, but a pooler would lose it if it were
 * prepared.  A pooler gives itself away by making up the process id.
 */
static PGresult *
run_plain_call(const Caller *caller, Server server, int count,
			   const char *const *values)
{
	PGconn *connection = caller->link->connections[server];
	Preparation *preparation = &caller->link->preparations[server];
	PGresult *result;

	if (*preparation == DIRECT)
	{
		PQsendPrepare(connection, CALL_NAME, "SELECT " CALL, 0, NULL);
		result = await_result(caller, connection);
		if (PQresultStatus(result) != PGRES_COMMAND_OK)
			return result;
		PQclear(result);
		*preparation = PREPARED;
	}
	if (*preparation == PREPARED)
	{
		PQsendQueryPrepared(connection, CALL_NAME, count, values, NULL, NULL,
							0);
		return await_result(caller, connection);
	}

	PQsendQueryParams(connection,
					  "SELECT " CALL ", pg_catalog.pg_backend_pid()", count,
					  NULL, values, NULL, NULL, 0);
	result = await_result(caller, connection);
	if (PQresultStatus(result) == PGRES_TUPLES_OK &&
		strtol(PQgetvalue(result, 0, 1), NULL, 10) == PQbackendPID(connection))
		*preparation = DIRECT;
	return result;
}

static PGresult *
run_call(const Caller *caller, Server server, const ToolCall *call,
		 const char *more)
{
	PGconn *connection = caller->link->connections[server];
	char max_bytes[16];
	const char *values[] = {
		call->name,		   call->text, call->path, caller->session,
		caller->signature, max_bytes,  more};

	snprintf(max_bytes, sizeof(max_bytes), "%d", call->max_bytes);
	if (more == NULL && !call->wants_document)
		return run_plain_call(caller, server, lengthof(values) - 1, values);

	PQsendQueryParams(connection,
					  call->wants_document
						  ? "SELECT " AND_DOCUMENT CALL_WITH_MORE " r"
						  : "SELECT " CALL_WITH_MORE,
					  lengthof(values), NULL, values, NULL, NULL, 0);
	return await_result(caller, connection);
}

/* Returns the result's envelope. */
char *
call_tool(const Caller *caller, ToolCall *call)
{
	char *more = call->more ? json_print(call->more) : NULL;
	Server server = server_for(caller, call);
	char *envelope = link_open(caller->link, server);
	PGresult *result = envelope ? NULL : run_call(caller, server, call, more);

	if (PQresultStatus(result) == PGRES_TUPLES_OK)
	{
		envelope = copy_value(result, 0);
		if (call->wants_document)
		{
			call->document = copy_value(result, 1);
			call->etag = copy_value(result, 2);
		}
	}
	else if (envelope == NULL)
		envelope = explain_error(caller->link->connections[server], result);
	PQclear(result);
	free(more);
	return envelope;
}

cJSON *
one_argument(const char *name, const char *value)
{
	cJSON *arguments = cJSON_CreateObject();

	cJSON_AddStringToObject(arguments, name, value);
	return arguments;
}

/* The message and hint of an envelope, as one text. */
char *
describe_failure(const char *result)
{
	cJSON *envelope = cJSON_Parse(result);
	const char *message = json_text(json_get(envelope, "error"), "message");
	const char *hint = json_text(json_get(envelope, "error"), "hint");
	char *text = format("%s%s%s", message ? message : "the call failed",
						hint ? ". " : "", hint ? hint : "");

	cJSON_Delete(envelope);
	return text;
}
