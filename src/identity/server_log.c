/*
 * server_log.c
 *		Keeping credentials out of the server log, and statements in it.
 *
 * PostgreSQL logs a statement beside its errors and warnings, or for being
 * slow, and the statement may hold a password, a session token or a signature.
 * To leave such a statement out would let anyone hide one by making it look
 * like that.  So it is always logged, with a question mark in place of each
 * credential that blank.c finds.  The message beside it is treated likewise,
 * since it can quote the statement or a part of it.  The client gets the
 * message unchanged.
 */
#include "postgres.h"

#include "access/xact.h"
#include "fmgr.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"

#include "identity/blank.h"
#include "identity/identity.h"

/* The running statement, and the credentials that it may hold. */
typedef struct Statement
{
	Blanking text;
	bool may_hold_password;
	bool may_hold_token;
} Statement;

PG_FUNCTION_INFO_V1(aig_hide_statement);

static emit_log_hook_type next_emit_log;
static MemoryContext scratch;

/* When the latest statement that was given a password started. */
static TimestampTz password_statement_start;

/*
 * hide_statement(): the running statement has passed a password, so none of
 * its strings may be logged.  This covers one that does not show its call, as
 * EXECUTE or a site's own function does not.
 */
Datum
aig_hide_statement(PG_FUNCTION_ARGS)
{
	password_statement_start = GetCurrentStatementStartTimestamp();
	PG_RETURN_VOID();
}

static bool
has_passed_password(void)
{
	return password_statement_start != 0 &&
		   password_statement_start == GetCurrentStatementStartTimestamp();
}

/* False if memory is short: an error raised here would come back here. */
static bool
begin_blanking(Blanking *text, const char *original)
{
	size_t length = strlen(original);
	char *copy = MemoryContextAllocExtended(
		scratch, length + 1, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);

	*text = (Blanking){original, copy, length};
	if (copy != NULL)
		memcpy(copy, original, length + 1);
	return copy != NULL;
}

/*
 * A message that holds the whole statement, as log_statement's does, gets the
 * blanked one.  It ends there, since a plan with the values may follow.  Any
 * other message loses what it has in quotes.
 */
static void
blank_password_in_message(Blanking *message, const Blanking *statement)
{
	const char *text = message->original;
	const char *whole = strstr(text, statement->original);
	const char *first_quote = strchr(text, '"');
	const char *last_quote = strrchr(text, '"');

	if (whole != NULL)
	{
		memcpy(message->copy + (whole - text), statement->copy,
			   statement->length);
		aig_blank(message, whole + statement->length, text + message->length);
	}
	else if (first_quote != last_quote)
		aig_blank(message, first_quote + 1, last_quote);
}

/* A message, detail, hint or context as the log may have it, or NULL. */
static char *
loggable(const char *original, const Statement *statement)
{
	Blanking message;

	if (original == NULL || !begin_blanking(&message, original))
		return NULL;
	if (statement->may_hold_password)
		blank_password_in_message(&message, &statement->text);
	if (statement->may_hold_token)
		aig_blank_tokens(&message);
	return aig_finish_blanking(&message);
}

/*
 * Each language has quotation marks of its own, so in a translation we could
 * not find what is quoted.  Its English pattern, which has no values, stands in.
 */
static const char *
searchable_message(const ErrorData *report)
{
	const char *pattern = report->message_id;

	if (pattern != NULL && strchr(pattern, '"') != NULL &&
		strcmp(dgettext(report->domain, pattern), pattern) != 0)
		return pattern;
	return report->message;
}

static void
blank_report(ErrorData *report, const Statement *statement)
{
	const char *message = report->message;

	if (statement->may_hold_password)
	{
		message = searchable_message(report);

		/* These hold bound parameters and inner statements, in no set form. */
		report->detail = report->detail_log = report->hint = report->context =
			report->internalquery = NULL;
	}

	report->message = loggable(message, statement);
	report->detail = loggable(report->detail, statement);
	report->detail_log = loggable(report->detail_log, statement);
	report->hint = loggable(report->hint, statement);
	report->context = loggable(report->context, statement);
	report->internalquery = loggable(report->internalquery, statement);
}

/*
 * PostgreSQL takes the statement from debug_query_string after the hook has
 * returned, and sends the same report to the log and to the client.  So we
 * have it log the report now, with the blanked texts swapped in, and leave it
 * only the client to serve.
 */
static void
log_blanked(ErrorData *report, Statement *statement)
{
	const ErrorData original = *report;
	const emit_log_hook_type first_hook = emit_log_hook;

	PG_TRY();
	{
		blank_report(report, statement);
		report->output_to_client = false;
		debug_query_string = aig_finish_blanking(&statement->text);
		emit_log_hook = next_emit_log;
		EmitErrorReport();
	}
	PG_FINALLY();
	{
		emit_log_hook = first_hook;
		debug_query_string = statement->text.original;
		*report = original;
		MemoryContextReset(scratch);
	}
	PG_END_TRY();
	report->output_to_server = false;
}

static void
emit_log(ErrorData *report)
{
	const char *sql = debug_query_string;
	Statement statement = {.may_hold_token = sql && aig_names_tool(sql)};
	bool is_sensitive =
		sql != NULL && (statement.may_hold_token || has_passed_password() ||
						aig_names_password_function(sql));

	if (is_sensitive && begin_blanking(&statement.text, sql))
	{
		statement.may_hold_password =
			aig_blank_passwords(&statement.text) || has_passed_password();
		if (has_passed_password())
			aig_blank_strings(&statement.text);
		if (statement.may_hold_token)
			aig_blank_tokens(&statement.text);
		log_blanked(report, &statement);
		return;
	}

	/* Without memory for a copy, we can only leave the statement out. */
	report->hide_stmt |= is_sensitive;
	if (next_emit_log != NULL)
		next_emit_log(report);
}

void
aig_password_init(void)
{
	scratch = AllocSetContextCreate(TopMemoryContext, "ai_gateway server log",
									ALLOCSET_SMALL_SIZES);
	MemoryContextAllowInCriticalSection(scratch, true);
	next_emit_log = emit_log_hook;
	emit_log_hook = emit_log;
}
