/*
 * envelope.c
 *		The JSON object around a tool's fields, or around an error.
 *
 * Of an error the caller gets the code, message, detail, hint and position.
 * The context and any internal query are dropped: they can quote the secured
 * SQL.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/timestamp.h"

#include "gate/gate.h"

/* The buffer becomes the json value, so it starts with a varlena header. */
void
aig_open_envelope(Call *call, const char *status)
{
	resetStringInfo(&call->out);
	appendStringInfoSpaces(&call->out, VARHDRSZ);
	appendStringInfo(&call->out, "{\"status\":\"%s\"", status);
}

static void
write_field(StringInfo out, const char *name, const char *text)
{
	if (text == NULL)
		return;
	appendStringInfo(out, ",\"%s\":", name);
	escape_json(out, text);
}

/* Warn of the agent's expiry: before the tool's fields, to count in their cap. */
void
aig_write_notice(Call *call)
{
	TimestampTz now = call->entry.created;

	if (call->agent != NULL && call->agent->expires > now &&
		call->agent->expires - USECS_PER_DAY <= now)
		write_field(
			&call->out, "notice",
			psprintf(
				"This agent expires at %s. Tell the user, who can ask the administrator to renew it.",
				aig_time_text(call->agent->expires)));
}

static char *
audit_id_of(const Call *call)
{
	return DatumGetCString(
		DirectFunctionCall1(uuid_out, UUIDPGetDatum(&call->entry.uuid)));
}

/* Likewise the link to the answer's page. */
void
aig_write_page_url(Call *call)
{
	if (call->console_url != NULL && call->tool.has_page)
		write_field(
			&call->out, "page_url",
			psprintf("%s/answers/%s", call->console_url, audit_id_of(call)));
}

/*
 * A word for programs, where the code alone does not say what went wrong.  A
 * query can raise these codes too, but only once the tool runs.
 */
static const char *
cause_of(const Call *call, const ErrorData *error)
{
	if (call->stage == STAGE_DOOR &&
		error->sqlerrcode == ERRCODE_INVALID_TOKEN)
		return "invalid_token";
	if (call->stage != STAGE_IDENTITY)
		return NULL;
	if (error->sqlerrcode == ERRCODE_UNDEFINED_FUNCTION)
		return "unknown_tool";
	if (error->sqlerrcode == ERRCODE_PROGRAM_LIMIT_EXCEEDED)
		return "argument_too_large";
	return NULL;
}

static void
write_error(Call *call, const char *field, const ErrorData *error)
{
	StringInfo out = &call->out;

	appendStringInfo(out, ",\"%s\":{\"code\":\"%s\"", field,
					 unpack_sql_state(error->sqlerrcode));
	write_field(out, "message", error->message);
	write_field(out, "detail", error->detail);
	write_field(out, "hint", error->hint);
	write_field(out, "cause", cause_of(call, error));
	if (error->cursorpos > 0)
		appendStringInfo(out, ",\"position\":%d", error->cursorpos);
	if (call->faults != NULL)
		appendStringInfo(out, ",\"faults\":%s", call->faults);
	if (call->ticket.retry_after > 0)
		appendStringInfo(out, ",\"retry_after\":%d", call->ticket.retry_after);
	appendStringInfoChar(out, '}');
}

/* For ai_check_tool, in place of whatever the tool has written. */
void
aig_write_verdict(Call *call, const ErrorData *error)
{
	aig_open_envelope(call, "Success");
	aig_write_notice(call);
	appendStringInfo(&call->out, ",\"allowed\":%s", error ? "false" : "true");
	if (error != NULL)
		write_error(call, "reason", error);
}

/*
 * An audit_id promises a row.  A call that could not be journaled has a row
 * only if its transaction can write and goes on to commit, so it gets no id.
 */
static void
write_audit_id(Call *call)
{
	if (call->stage == STAGE_JOURNAL)
		appendStringInfoString(&call->out, ",\"audit_id\":null");
	else
		write_field(&call->out, "audit_id", audit_id_of(call));
}

/* Close the envelope on the tool's fields, or write one anew for an error. */
void
aig_write_envelope(Call *call, const ErrorData *error)
{
	const AuditEntry *entry = &call->entry;

	if (error != NULL)
	{
		aig_open_envelope(call, entry->status);
		write_error(call, "error", error);
		aig_write_notice(call);
	}
	appendStringInfo(&call->out, ",\"elapsed_ms\":" INT64_FORMAT ".%03d",
					 entry->elapsed_us / 1000,
					 (int) (entry->elapsed_us % 1000));
	write_audit_id(call);
	appendStringInfoChar(&call->out, '}');
	SET_VARSIZE(call->out.data, call->out.len);
}
