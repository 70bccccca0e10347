/*
 * replay.c
 *		From a journal file to rows and links, exactly once.
 *
 * A call is known by its UUID.  If the chain has it, it is done; if only the
 * table has it, it is sealed; if neither, its transaction did not keep the
 * row, and we insert it.  So a file can be replayed any number of times:
 * after a crash, or on a base backup that copied it.
 */
#include "postgres.h"

#include "commands/async.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/procarray.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/memutils.h"

#include "audit/internal.h"

#define ALERT_CHANNEL "ai_gateway"

typedef struct Replay
{
	OwnTable *audit;
	Chain *chain;
	bool raises_alerts;
} Replay;

/* After a crash, a record can hold an id that has not been issued yet. */
static bool
is_running(FullTransactionId xid)
{
	uint64 next = U64FromFullTransactionId(ReadNextFullTransactionId());
	uint64 id = U64FromFullTransactionId(xid);

	return FullTransactionIdIsValid(xid) && id < next &&
		   next - id < PG_INT32_MAX &&
		   TransactionIdIsInProgress(XidFromFullTransactionId(xid));
}

/* From here, because the caller's own NOTIFY could be rolled back. */
static void
raise_alert(const AuditRow *row)
{
	char *agent = TextDatumGetCString(row->values[AUDIT_AGENT]);
	char *message = TextDatumGetCString(row->values[AUDIT_ERROR_MESSAGE]);
	int64 calls = DatumGetInt64(row->values[AUDIT_CALLS]);
	StringInfoData payload;

	initStringInfo(&payload);
	appendStringInfoString(&payload, "{\"agent\":");
	escape_json(&payload, agent);
	appendStringInfoString(&payload, ",\"message\":");
	escape_json(&payload, message);
	appendStringInfo(&payload,
					 ",\"calls\":" INT64_FORMAT ",\"audit_id\":\"%s\"}", calls,
					 DatumGetCString(DirectFunctionCall1(
						 uuid_out, row->values[AUDIT_UUID])));
	ereport(LOG, errmsg("ai_gateway alert: %s", payload.data));
	Async_Notify(ALERT_CHANNEL, payload.data);
}

static void
replay_row(Replay *replay, AuditRow *journaled, bool is_open)
{
	AuditRow stored;
	StringInfoData encoded;

	if (aig_find_by_uuid(replay->chain->table, journaled->values[AUDIT_UUID]))
		return;

	/* A caller cannot hold back an alert by staying in its transaction. */
	if (replay->raises_alerts && DatumGetBool(journaled->values[AUDIT_ALERT]))
		raise_alert(journaled);
	if (is_open)
		return;

	if (aig_find_by_uuid(replay->audit, journaled->values[AUDIT_UUID]))
	{
		aig_row_from_slot(&stored, replay->audit->slot);
		aig_extend_chain(replay->chain, &stored);
	}
	else
	{
		/* A tally, which stands for several calls, was in no transaction. */
		aig_set_column(journaled, AUDIT_ROLLED_BACK,
					   BoolGetDatum(!journaled->isnull[AUDIT_ROLLED_BACK]));
		aig_append_row(replay->audit, journaled, &encoded);
		aig_extend_chain(replay->chain, journaled);
	}
}

static bool
is_same_call(const AuditRow *a, const AuditRow *b)
{
	return memcmp(DatumGetUUIDP(a->values[AUDIT_UUID]),
				  DatumGetUUIDP(b->values[AUDIT_UUID]), UUID_LEN) == 0;
}

/*
 * Of a call's records, which are neighbours, the last counts.  So each waits
 * for the next to be read, and two memory contexts take turns.
 */
static bool
replay_records(Replay *replay, FILE *file)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext turns[2];
	AuditRow *waiting = NULL;
	bool is_open = false; /* the transaction of the waiting call */
	bool running = false;

	for (int i = 0; i < 2; i++)
		turns[i] = AllocSetContextCreate(caller, "ai_gateway replay",
										 ALLOCSET_DEFAULT_SIZES);

	for (int turn = 0;; turn = 1 - turn)
	{
		JournalRecord record;
		AuditRow *row;

		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(turns[turn]);
		MemoryContextSwitchTo(turns[turn]);
		row = aig_read_record(file, &record) ? aig_decode_row(&record.encoded)
											 : NULL;

		if (waiting != NULL && (row == NULL || !is_same_call(waiting, row)))
			replay_row(replay, waiting, is_open);
		if (row == NULL)
			break;

		waiting = row;
		is_open = is_running(record.xid);
		running |= is_open;
	}
	MemoryContextSwitchTo(caller);
	return !running;
}

/* False if some of the file's transactions are still open. */
bool
aig_replay_file(const char *path, bool raises_alerts)
{
	FILE *file = AllocateFile(path, PG_BINARY_R);
	Replay replay = {.raises_alerts = raises_alerts};
	bool complete;

	if (file == NULL)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not open file \"%s\": %m", path));

	replay.audit = aig_open_audit(RowExclusiveLock);
	replay.chain = aig_open_chain();
	complete = replay_records(&replay, file);
	aig_close_table(replay.chain->table);
	aig_close_table(replay.audit);
	FreeFile(file);
	return complete;
}

/*
 * Does the file wait for a transaction, such as one that creates our tables?
 */
bool
aig_file_is_pending(const char *path)
{
	FILE *file = AllocateFile(path, PG_BINARY_R);
	JournalRecord record;
	bool pending = false;

	while (file != NULL && !pending && aig_read_record(file, &record))
		pending = is_running(record.xid);
	if (file != NULL)
		FreeFile(file);
	return pending;
}

static bool
seal_if_genuine(const AuditRow *row, void *chain)
{
	if (aig_check_row(row) == MAC_GOOD)
		aig_extend_chain(chain, row);
	return true;
}

/* Seal the true rows that no journal file speaks for, as after a restore. */
void
aig_seal_strays(void)
{
	Chain *chain = aig_open_chain();

	aig_each_audit_row(UNSEALED_ROWS, seal_if_genuine, chain);
	aig_close_table(chain->table);
}
