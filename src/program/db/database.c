/*
 * database.c
 *		Calling a tool on an agent's connection.
 *
 * Whatever goes wrong comes back in the extension's envelope, so the front
 * ends know one kind of result.  A call whose answer was lost is never sent
 * again: it may have been counted, and its signature used up.
 */
#include <poll.h>

#include "program/db/database.h"

#define CANCEL_CHECK_MS 50

#define CALL_NAME "call"
#define CALL "ai_gateway.ai_call_tool($1, $2::jsonb #> $3, NULL, $4, $5, $6)"
#define CALL_WITH_MORE                                                        \
	"ai_gateway.ai_call_tool($1, coalesce(nullif($2::jsonb #> $3, 'null') || $7, $7), NULL, $4, $5, $6)"
#define EXPORT                                                                \
	"ai_gateway.ai_export($1, coalesce(nullif($2::jsonb #> $3, 'null') || $6, $6), NULL, $4, $5)"
#define AND_DOCUMENT "r, r ->> 'document', r ->> 'etag' FROM "

/*
 * A call goes to a standby if there is one, unless it must see at once what
 * was written on the primary: the tools listed here, and any call in a
 * session.  A signed call goes there too, since each server keeps its own
 * record of the signatures that have been used.  A person's token serves again
 * and again, so any server can check it.
 */
static Server
server_for(const Caller *caller, const ToolCall *call)
{
	static const char *const tools[] = {
		"ai_open_session",		 "ai_validate_session", "ai_close_session",
		"ai_set_window_context", "ai_window_context",	"ai_draft",
		"ai_list_drafts",		 "ai_withdraw_draft"};
	bool needs_primary =
		caller->session != NULL ||
		(caller->signature != NULL && !caller->link->is_portal);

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
 * As PQgetResult(), and NULL too if the connection failed.  The server ignores
 * a cancel request that overtakes its statement, so we repeat the request until
 * it answers.
 */
static PGresult *
next_result(const Caller *caller, PGconn *connection)
{
	struct pollfd socket = {PQsocket(connection), POLLIN, 0};

	while (PQisBusy(connection))
	{
		if (poll(&socket, 1, CANCEL_CHECK_MS) > 0)
		{
			if (!PQconsumeInput(connection))
				return NULL;
		}
		else if (caller->has_cancelled &&
				 caller->has_cancelled(caller->context))
			cancel(connection);
	}
	return PQgetResult(connection);
}

/* The last result; NULL if the connection failed before there was one. */
static PGresult *
await_result(const Caller *caller, PGconn *connection)
{
	PGresult *last = NULL;
	PGresult *result;

	while ((result = next_result(caller, connection)) != NULL)
	{
		PQclear(last);
		last = result;
	}
	return last;
}

static char *
explain_error(const Link *link, Server server, const PGresult *result)
{
	PGconn *connection = link->connections[server];
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

	if (code == NULL || starts_with(code, "57P") ||
		PQstatus(connection) != CONNECTION_OK)
		return link_unavailable(
			link, connection,
			"the connection to the database was lost during the call");

	/* The library is not preloaded, or does not match the installed SQL. */
	if (is_equal(code, "55000"))
		return failure(SQLSTATE_NOT_INSTALLED, message, hint);

	/* There is no schema ai_gateway, or no ai_call_tool() in it. */
	if (is_equal(code, "3F000") || is_equal(code, "42883"))
		return failure(
			SQLSTATE_NOT_INSTALLED,
			"the extension ai_gateway is not installed in this database",
			"The administrator must preload it and run CREATE EXTENSION ai_gateway. Check PGDATABASE too.");

	/* The cast to jsonb is stricter than cJSON. */
	if (hint == NULL && (is_equal(code, "22P02") || is_equal(code, "22003")))
		hint =
			"Send strict JSON: write a line break in a string as \\n, leave out any byte order mark, and use numbers that fit PostgreSQL's numeric.";
	return failure(code, message, hint);
}

/* A function's own refusal is passed on as it is. */
static char *
explain_function_error(const Link *link, Server server, const PGresult *result)
{
	const char *code = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	if (!is_equal(code, "55000") && !starts_with(code, "22"))
		return explain_error(link, server, result);
	return failure(code, PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY),
				   PQresultErrorField(result, PG_DIAG_MESSAGE_HINT));
}

static char *
copy_value(const PGresult *result, int column)
{
	return !PQgetisnull(result, 0, column)
			   ? format("%s", PQgetvalue(result, 0, column))
			   : NULL;
}

/*
 * The commonest call is worth preparing: to parse and plan it is an eighth of
 * the server's work for a short query.  But a pooler such as PgBouncer loses
 * prepared statements.  So the first call also asks for the server's process
 * id, and only if that is the one we were given at login, which a pooler makes
 * up, does the second call prepare.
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

/* The first row is the envelope.  It stands only if all the others arrive. */
static char *
export_on(const Caller *caller, Server server, const ToolCall *call,
		  const char *more)
{
	PGconn *connection = caller->link->connections[server];
	const char *values[] = {call->name,		   call->text,
							call->path,		   caller->session,
							caller->signature, more ? more : "{}"};
	char *envelope = NULL;
	PGresult *last = NULL;
	PGresult *result;

	PQsendQueryParams(connection, "SELECT " EXPORT, lengthof(values), NULL,
					  values, NULL, NULL, 0);
	PQsetSingleRowMode(connection);
	while ((result = next_result(caller, connection)) != NULL)
	{
		if (PQntuples(result) > 0 && envelope == NULL)
			envelope = copy_value(result, 0);
		else if (PQntuples(result) > 0)
			fputs(PQgetvalue(result, 0, 0), call->file);
		PQclear(last);
		last = result;
	}
	if (PQresultStatus(last) != PGRES_TUPLES_OK)
	{
		free(envelope);
		envelope = explain_error(caller->link, server, last);
	}
	PQclear(last);
	return envelope;
}

static char *
call_on(const Caller *caller, Server server, ToolCall *call, const char *more)
{
	char *envelope = link_open(caller->link, server);
	PGresult *result;

	if (envelope != NULL)
		return envelope;
	if (call->file != NULL)
		return export_on(caller, server, call, more);
	result = run_call(caller, server, call, more);
	if (PQresultStatus(result) != PGRES_TUPLES_OK)
		envelope = explain_error(caller->link, server, result);
	else
	{
		envelope = copy_value(result, 0);
		if (call->wants_document)
		{
			call->document = copy_value(result, 1);
			call->etag = copy_value(result, 2);
		}
	}
	PQclear(result);
	return envelope;
}

static char *
call_on_link(const Caller *caller, ToolCall *call)
{
	char *more = call->more ? json_print(call->more) : NULL;
	Server server = server_for(caller, call);
	char *envelope = call_on(caller, server, call, more);

	/*
	 * A tool that writes need not be known to us: the standby refuses it.  And
	 * a token may be too new for the standby to have it.
	 */
	if (server == STANDBY && has_choice_of_hosts() &&
		(fails_with(envelope, "code", SQLSTATE_READ_ONLY) ||
		 fails_with(envelope, "cause", CAUSE_INVALID_TOKEN)))
	{
		free(envelope);
		envelope = call_on(caller, PRIMARY, call, more);
	}
	free(more);
	return envelope;
}

/* Returns the result's envelope. */
char *
call_tool(const Caller *caller, ToolCall *call)
{
	return caller->call_for_person ? caller->call_for_person(caller, call)
								   : call_on_link(caller, call);
}

/*
 * Calls a function of the extension that returns json, and
 * returns its result or a failure's envelope.  The names of the function and of
 * its arguments must be the program's own.  A value that is no string is sent
 * as its JSON.
 */
char *
call_function(const Caller *caller, Server wanted, const char *function,
			  const cJSON *arguments)
{
	Server server = has_choice_of_hosts() ? wanted : STANDBY;
	char *text = link_open(caller->link, server);
	PGconn *connection = caller->link->connections[server];
	const cJSON *argument;
	char **values;
	int count = 0;
	char *sql;
	size_t length;
	FILE *statement;
	PGresult *result;

	if (text != NULL)
		return text;
	values = allocate((cJSON_GetArraySize(arguments) + 1) * sizeof(char *));
	statement = open_memstream(&sql, &length);
	if (statement == NULL)
		die("out of memory");
	fprintf(statement, "SELECT ai_gateway.%s(", function);
	cJSON_ArrayForEach(argument, arguments)
	{
		if (cJSON_IsString(argument))
			values[count] = format("%s", argument->valuestring);
		else if (!cJSON_IsNull(argument))
			values[count] = cJSON_PrintUnformatted(argument);
		count++;
		fprintf(statement, "%s\"%s\" => $%d", count > 1 ? ", " : "",
				argument->string, count);
	}
	fputc(')', statement);
	fclose(statement);

	PQsendQueryParams(connection, sql, count, NULL,
					  (const char *const *) values, NULL, NULL, 0);
	result = await_result(caller, connection);
	text = PQresultStatus(result) == PGRES_TUPLES_OK
			   ? copy_value(result, 0)
			   : explain_function_error(caller->link, server, result);
	PQclear(result);
	while (count > 0)
		free(values[--count]);
	free(values);
	free(sql);
	return text ? text : format("{}");
}
