/*
 * audit.c
 *		Auditing a call, or an administrator's act.
 *
 * A call is journaled twice: before it runs, in case the process never gets
 * further, and with its outcome.  The later record stands.
 */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "audit/internal.h"

PG_FUNCTION_INFO_V1(aig_record);

void
aig_audit_init(void)
{
	aig_keys_init();
	aig_journal_init();
	aig_drop_guard_init();
	aig_primary_init();

	/* pg_upgrade starts the servers too, and nothing else may write then. */
	if (!IsBinaryUpgrade)
		aig_register_launcher();
}

/* Each draw from OpenSSL has a high fixed cost, so one serves many calls. */
static const uint8 *
random_bytes_for_uuid(void)
{
	static uint8 stock[64][UUID_LEN];
	static int left;

	if (left == 0)
	{
		aig_fill_random(stock, sizeof(stock));
		left = lengthof(stock);
	}
	return stock[--left];
}

/* Sequence values and transaction ids are issued again after a crash. */
pg_uuid_t
aig_new_uuid(TimestampTz when)
{
	static const uint8 random_bits[UUID_LEN] = {
		0,	  0,	0,	  0,	0,	  0,	0x0F, 0xFF,
		0x3F, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF};
	pg_uuid_t uuid = aig_first_uuid_at(when);
	const uint8 *random = random_bytes_for_uuid();

	for (int i = 0; i < UUID_LEN; i++)
		uuid.data[i] |= random[i] & random_bits[i];
	return uuid;
}

static AuditEntry
new_entry(const char *login, const char *tool)
{
	TimestampTz now = GetCurrentTimestamp();

	return (AuditEntry){
		.uuid = aig_new_uuid(now),
		.created = now,
		.client_id = NO_ID,
		.user_id = NO_ID,
		.created_by = NO_ID,
		.role_id = NO_ID,
		.agent_id = NO_ID,
		.session_id = NO_ID,
		.login = login,
		.tool = tool,
		.status = "Success",
	};
}

/* For a call.  Raises an error if the trail cannot take one yet. */
AuditEntry
aig_new_entry(const char *login, const char *tool)
{
	aig_require_sequence_set();
	return new_entry(login, tool);
}

static void
journal_without_row(const AuditEntry *entry, bool flush)
{
	JournalRecord record = {InvalidFullTransactionId};
	AuditRow *row = aig_entry_to_row(entry);

	/* Tells replay.c that there was no row for the caller to roll back. */
	row->isnull[AUDIT_ROLLED_BACK] = RecoveryInProgress();
	aig_encode_row(row, &record.encoded);
	aig_journal_write(&entry->uuid, &record, flush);
}

static AuditEntry
as_failure(const AuditEntry *entry, const char *code, const char *message)
{
	AuditEntry failure = *entry;

	failure.status = "Error";
	failure.error_code = code;
	failure.error_message = message;
	failure.row_count = 0;
	failure.bytes = 0;
	return failure;
}

/* One of the functions below must follow. */
void
aig_audit_intent(const AuditEntry *entry)
{
	AuditEntry lost = as_failure(
		entry, "08006",
		"the call did not finish: its connection or the server was lost");

	journal_without_row(&lost, false);
}

/* For a call whose transaction will not keep a row. */
void
aig_audit_doomed(const AuditEntry *entry)
{
	journal_without_row(entry, true);
	aig_journal_release();
}

/* The cause may quote the row, secured SQL and all, so it is only logged. */
static void
insert_row(const AuditEntry *entry, StringInfo encoded, bool journal_failure)
{
	MemoryContext context = CurrentMemoryContext;

	PG_TRY();
	{
		OwnTable *audit = aig_open_audit(RowExclusiveLock);

		aig_append_row(audit, aig_entry_to_row(entry), encoded);
		aig_close_table(audit);
	}
	PG_CATCH();
	{
		ErrorData *error;
		AuditEntry failure;

		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();

		/* The error may have left us holding locks, so only write the file. */
		failure = as_failure(
			entry, pstrdup(unpack_sql_state(error->sqlerrcode)),
			psprintf("the result was withheld: %s", error->message));
		if (journal_failure)
			aig_journal_amend(aig_entry_to_row(&failure));

		if (error->sqlerrcode == ERRCODE_QUERY_CANCELED)
			ereport(ERROR, errcode(error->sqlerrcode),
					errmsg_internal("%s", error->message));
		ereport(
			ERROR, errcode(error->sqlerrcode),
			errmsg("the call could not be audited, so its result is withheld"),
			errdetail_log("%s", error->message),
			errhint("The administrator finds the cause in the server log."));
	}
	PG_END_TRY();
}

/* Raises an error if the call cannot be audited, so that no data goes out. */
void
aig_audit(const AuditEntry *entry)
{
	JournalRecord record;

	if (XactReadOnly)
	{
		aig_audit_doomed(entry);
		return;
	}

	insert_row(entry, &record.encoded, true);
	record.xid = GetTopFullTransactionId();

	/* Outside a block, a commit or an abort follows at once, and flushes. */
	aig_journal_write(&entry->uuid, &record, IsTransactionBlock());
	aig_journal_release();
}

/* For the refusal of a call that could not be journaled. */
void
aig_audit_without_journal(const AuditEntry *entry)
{
	StringInfoData encoded;

	if (!XactReadOnly)
		insert_row(entry, &encoded, false);
}

/*
 * record(act text, details jsonb, agent_id integer, tenant integer): one of an
 * administrator's acts.
 */
Datum
aig_record(PG_FUNCTION_ARGS)
{
	AuditEntry entry = new_entry(GetUserNameFromId(GetSessionUserId(), false),
								 text_to_cstring(PG_GETARG_TEXT_PP(0)));

	entry.params = PG_GETARG_JSONB_P(1);
	entry.agent_id = PG_ARGISNULL(2) ? NO_ID : PG_GETARG_INT32(2);
	entry.client_id = PG_ARGISNULL(3) ? NO_ID : PG_GETARG_INT32(3);
	aig_audit(&entry);
	PG_RETURN_VOID();
}
