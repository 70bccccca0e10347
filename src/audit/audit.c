/*
 * audit.c
 *		Auditing a call, or an administrator's act.
 *
 * A call is journaled twice.  Before it runs, a "record of intent" says that
 * it did not finish, in case the process never gets further.  Afterwards a
 * second record gives the outcome, and the worker uses only the later one.
 */
#include "postgres.h"

#include "access/xact.h"
#include "access/xlog.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "audit/internal.h"
#include "policy/lull.h"
#include "rights/rights.h"
#include "version.h"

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

/* Asking OpenSSL for random bytes is slow, so we ask for many at a time. */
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

/*
 * The id of a call: a UUID of version 7.  A sequence value or a transaction id
 * would not do, since PostgreSQL can issue those again after a crash.
 */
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
		.sign_in_id = NO_ID,
		.login = login,
		.tool = tool,
		.status = "Success",
	};
}

/* Starts a call's entry.  Raises an error while a restore is under way. */
AuditEntry
aig_new_entry(const char *login, const char *tool)
{
	aig_require_sequence_set();
	return new_entry(login, tool);
}

/* Journals a call for which the running transaction holds no row. */
static void
journal_without_row(const AuditEntry *entry, bool flush)
{
	JournalRecord record = {InvalidFullTransactionId};
	AuditRow *row = aig_entry_to_row(entry);

	/* A standby never had a row to roll back; NULL tells replay.c so. */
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

/*
 * Writes the record of intent.  The caller must go on to aig_audit() or
 * aig_audit_doomed(), which let the worker have the journal file.
 */
void
aig_audit_intent(const AuditEntry *entry)
{
	AuditEntry lost = as_failure(
		entry, "08006",
		"the call did not finish: its connection or the server was lost");

	journal_without_row(&lost, false);
}

/*
 * Audits a call whose transaction is read-only or about to abort.  The worker
 * will insert its row.
 */
void
aig_audit_doomed(const AuditEntry *entry)
{
	journal_without_row(entry, true);
	aig_journal_release();
}

/*
 * Inserts the row, and returns its encoding.  If that fails, the cause goes
 * only to the server log: it may quote the row, whose secured SQL shows the
 * access rules.
 */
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
	bool had_written = TransactionIdIsValid(GetTopTransactionIdIfAny());
	CommandId command = GetCurrentCommandId(false);
	JournalRecord record;

	if (XactReadOnly)
	{
		aig_audit_doomed(entry);
		return;
	}

	insert_row(entry, &record.encoded, true);
	record.xid = GetTopFullTransactionId();

	/* A site's trigger that has run any SQL has begun another command. */
	if (!had_written && command == GetCurrentCommandId(false))
		aig_note_audit_only();

	/*
	 * Outside a transaction block we can save the flush.  Either a commit
	 * follows at once and makes the row durable, or an abort does, at which
	 * journal.c flushes.
	 */
	aig_journal_write(&entry->uuid, &record,
					  IsTransactionBlock() || entry->must_flush);
	aig_journal_release();
}

/*
 * For a call that was refused because the journal cannot be written.  Its row
 * is kept only if the transaction can write, and commits.
 */
void
aig_audit_without_journal(const AuditEntry *entry)
{
	StringInfoData encoded;

	if (!XactReadOnly)
		insert_row(entry, &encoded, false);
}

/*
 * write_audit(act text, details jsonb, agent_id integer, tenant integer,
 * person integer, sign_in_id integer, refusal text)
 */
Datum
aig_record(PG_FUNCTION_ARGS)
{
	AuditEntry entry = new_entry(GetUserNameFromId(GetSessionUserId(), false),
								 text_to_cstring(PG_GETARG_TEXT_PP(0)));

	aig_require_matching_version();
	entry.params = PG_GETARG_JSONB_P(1);
	entry.agent_id = PG_ARGISNULL(2) ? NO_ID : PG_GETARG_INT32(2);
	entry.client_id = PG_ARGISNULL(3) ? NO_ID : PG_GETARG_INT32(3);
	entry.user_id = PG_ARGISNULL(4) ? NO_ID : PG_GETARG_INT32(4);
	entry.sign_in_id = PG_ARGISNULL(5) ? NO_ID : PG_GETARG_INT32(5);
	if (!PG_ARGISNULL(6))
	{
		entry.status = "PermissionDenied";
		entry.error_code = pstrdup(
			unpack_sql_state(ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION));
		entry.error_message = text_to_cstring(PG_GETARG_TEXT_PP(6));
	}
	if (!aig_is_rehearsing())
		aig_audit(&entry);
	PG_RETURN_VOID();
}
