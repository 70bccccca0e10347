/*
 * record.c
 *		What the audit is told about a call.
 *
 * Sessions and signatures are credentials, and are left out.  A loop of
 * refusals must not fill the disk.  A login that is turned away at the door
 * can try again without end, so little of its request is kept, and past some
 * refusals a minute they are only counted.  Other requests that ran nothing
 * are cut once they add up.  All this is counted for each person, and what a
 * portal sends that leads to nobody is counted for the portal.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/formatting.h"

#include "gate/gate.h"

#define MAX_PURPOSE_BYTES 2000
#define SHORT_REQUEST_BYTES 500

static const char *
clip(const char *text, int max_bytes)
{
	return text ? pnstrdup(text,
						   pg_mbcliplen(text, (int) strlen(text), max_bytes))
				: NULL;
}

/*
 * Arguments that could not be unpacked may hold credentials anywhere, and the
 * chat that a workflow host has added.
 */
static char *
without_credentials(const Argument *packed)
{
	Jsonb *own = aig_without_workflow_arguments(DatumGetJsonbP(packed->value));
	char *text = JsonbToCString(NULL, &own->root, 0);
	char *folded = asc_tolower(text, strlen(text));

	return strstr(folded, "session") || strstr(folded, "signature") ||
				   strstr(folded, "chatinput")
			   ? "\"left out\""
			   : text;
}

static Jsonb *
arguments_as_object(const Call *call)
{
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	foreach(cell, call->arguments)
	{
		Argument *argument = lfirst(cell);

		if (strcmp(argument->name, "session") == 0 ||
			strcmp(argument->name, "signature") == 0)
			continue;
		appendStringInfo(&text, "%s\"%s\":", text.len > 0 ? "," : "",
						 argument->name);
		if (strcmp(argument->name, "arguments") == 0 &&
			argument->excess == NULL)
			appendStringInfoString(&text, without_credentials(argument));
		else
			aig_write_argument(&text, argument);
	}
	return DatumGetJsonbP(DirectFunctionCall1(
		jsonb_in, CStringGetDatum(psprintf("{%s}", text.data))));
}

/*
 * Packed arguments give way to the tool's own in all but a refused call, so
 * they are left to aig_note_outcome().
 */
void
aig_note_request(Call *call)
{
	AuditEntry *entry = &call->entry;

	entry->role_id = aig_id_argument(call, "role_id");
	entry->purpose =
		clip(aig_text_argument(call, "purpose"), MAX_PURPOSE_BYTES);
	entry->sql = aig_text_argument(call, "sql");
	if (!call->is_packed)
		entry->params = call->tool.run == aig_secure_query
							? aig_json_argument(call, "params")
							: arguments_as_object(call);
}

/* It leaves the status alone: ai_check_tool succeeds whatever its verdict. */
void
aig_note_error(Call *call, const ErrorData *error)
{
	AuditEntry *entry = &call->entry;

	if (error == NULL)
		return;
	entry->error_code = pstrdup(unpack_sql_state(error->sqlerrcode));
	entry->error_message =
		error->detail_log
			? psprintf("%s (%s)", error->message, error->detail_log)
			: error->message;
}

void
aig_note_outcome(Call *call, const ErrorData *error)
{
	AuditEntry *entry = &call->entry;
	QueryTrace given =
		error || call->only_checks ? (QueryTrace){0} : call->trace;

	if (call->is_packed)
		entry->params = arguments_as_object(call);
	entry->secured_sql = aig_join_strings(call->trace.secured_sql, ";\n");
	entry->tables = call->trace.tables;
	entry->rows_read = aig_rows_read(&call->trace);
	entry->row_count = given.row_count;
	entry->truncated = given.truncated;
	entry->partial = given.partial;
	entry->redacted = given.redacted;
	entry->warnings = given.warnings;
	entry->alert = call->ticket.retry_after > 0;
	if (error != NULL)
		entry->status = aig_failure_status(call, error);
	aig_note_error(call, error);
}

static size_t
params_length(const AuditEntry *entry)
{
	return entry->params
			   ? strlen(JsonbToCString(NULL, &entry->params->root, 0))
			   : 0;
}

static void
shorten_request(AuditEntry *entry)
{
	entry->sql = clip(entry->sql, SHORT_REQUEST_BYTES);
	entry->purpose = clip(entry->purpose, SHORT_REQUEST_BYTES);
	if (params_length(entry) > SHORT_REQUEST_BYTES)
		entry->params = NULL;
}

/* True if the call was counted in another's row, and has taken its UUID. */
bool
aig_record_call(Call *call, bool cancelled)
{
	AuditEntry *entry = &call->entry;
	Account account = aig_account_of(call);

	if (call->stage == STAGE_DOOR)
	{
		shorten_request(entry);
		if (aig_refusals_flood(account))
		{
			aig_audit_tally(entry, account);
			return true;
		}
	}
	else if (entry->error_code != NULL && entry->secured_sql == NULL &&
			 aig_failures_flood(account,
								(entry->sql ? strlen(entry->sql) : 0) +
									params_length(entry)))
		shorten_request(entry);

	/* The time limit is over, so do not wait for a lock: the journal will do. */
	if (cancelled || !aig_try_to_lock_audit())
		aig_audit_doomed(entry);
	else if (call->stage == STAGE_JOURNAL)
		aig_audit_without_journal(entry);
	else
		aig_audit(entry);
	return false;
}
