/*
 * failure.c
 *		From an error to what the caller is told of it.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "gate/gate.h"

/* A message may quote a value of any size. */
#define MAX_MESSAGE_BYTES 1000

const char *
aig_failure_status(const Call *call, const ErrorData *error)
{
	return error->sqlerrcode == ERRCODE_INSUFFICIENT_PRIVILEGE ||
				   call->ticket.retry_after > 0
			   ? "PermissionDenied"
			   : "Error";
}

static char *
shorten(char *text)
{
	if (text == NULL ||
		strnlen(text, MAX_MESSAGE_BYTES + 1) <= MAX_MESSAGE_BYTES)
		return text;
	return psprintf(
		"%.*s...",
		pg_mbcliplen(text, MAX_MESSAGE_BYTES + 1, MAX_MESSAGE_BYTES), text);
}

static void
reword(ErrorData *error, char *message, char *hint)
{
	error->message = message;
	error->detail = NULL;
	error->hint = hint;
}

/* PostgreSQL words these for someone who can change its settings. */
void
aig_explain_failure(ErrorData *error, Call *call, bool timed_out)
{
	const Agent *agent = call->stage != STAGE_DOOR ? call->agent : NULL;
	int code = error->sqlerrcode;
	char *do_less =
		"Filter earlier, check the join conditions, or ask for a smaller part at a time.";
	char *cause = NULL;

	timed_out &= code == ERRCODE_QUERY_CANCELED;
	if (timed_out && call->trace.unfinished != NULL)
		cause = aig_why_slow(call->trace.unfinished);
	if (agent != NULL && timed_out &&
		call->limits.timeout_ms < agent->limits.timeout_ms)
		*error = *aig_out_of_time(&call->ticket);
	else if (agent != NULL && timed_out)
		reword(error,
			   psprintf("the call ran longer than the time limit of %d ms",
						agent->limits.timeout_ms),
			   cause != NULL ? cause : do_less);
	else if (agent != NULL && code == ERRCODE_OUT_OF_MEMORY)
		reword(error,
			   psprintf("the call needed more than the memory limit of %d MiB",
						agent->limits.memory_mb),
			   do_less);
	else if (agent != NULL && code == ERRCODE_CONFIGURATION_LIMIT_EXCEEDED &&
			 call->ticket.retry_after == 0)
		reword(
			error,
			psprintf(
				"the call needed more than the temporary file limit of %d MiB",
				agent->limits.temp_file_mb),
			do_less);
	else if (code == ERRCODE_AIG_RULE_FAILED)
	{
		error->sqlerrcode = ERRCODE_INSUFFICIENT_PRIVILEGE;
		error->detail_log = error->message;
		reword(
			error, "permission denied: a validation rule cannot be evaluated",
			"Ask the administrator to correct the rule; the audit has the cause.");
	}
	else if (code == ERRCODE_STATEMENT_TOO_COMPLEX)
		error->hint = "Nest the query less deeply.";
	else if (code == ERRCODE_DATETIME_FIELD_OVERFLOW ||
			 code == ERRCODE_INVALID_DATETIME_FORMAT)
		error->hint =
			"Write dates as YYYY-MM-DD, or give their format to to_date().";

	error->message = shorten(error->message);
	error->detail = shorten(error->detail);
	error->detail_log = shorten(error->detail_log);
	error->hint = shorten(error->hint);
}
