/*
 * replay.c
 *		From a journal file to rows and links, exactly once.
 *
 * A call is known by its UUID.  If the chain has it, there is nothing to do.
 * If only the table has it, we add its link.  If neither has, its transaction
 * did not keep the row, and we add both.  So a file can be replayed any number
 * of times: after a crash, or on a base backup that copied it.
 */
#include "postgres.h"

#include "storage/procarray.h"

#include "audit/internal.h"
#include "audit/watch/watch.h"

typedef struct Replay
{
	OwnTable *audit;
	Chain *chain;
	Digests digests;
	bool raises_alerts;
	bool is_pending; /* a transaction of the file is still open */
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

static bool
replay_call(const JournalRecord *record, AuditRow *journaled, void *arg)
{
	Replay *replay = arg;
	bool is_open = is_running(record->xid);
	AuditRow stored;
	StringInfoData encoded;

	replay->is_pending |= is_open;
	if (aig_find_by_uuid(replay->chain->table, journaled->values[AUDIT_UUID]))
		return true;

	/* A caller cannot hold back an alert by staying in its transaction. */
	if (replay->raises_alerts && DatumGetBool(journaled->values[AUDIT_ALERT]))
		aig_raise_limit_alert(journaled);
	if (replay->raises_alerts)
		aig_note_seen(&replay->digests, journaled);
	if (is_open)
		return true;

	aig_note_sealed(&replay->digests, journaled);
	aig_replay_refusal(journaled);
	if (aig_find_by_uuid(replay->audit, journaled->values[AUDIT_UUID]))
	{
		aig_row_from_slot(&stored, replay->audit->slot);
		aig_extend_chain(replay->chain, &stored);
	}
	else
	{
		/*
		 * A journaled NULL means that no transaction ever had the row, as with
		 * a tally or a standby's call.  Any other row was rolled back.
		 */
		aig_set_column(journaled, AUDIT_ROLLED_BACK,
					   BoolGetDatum(!journaled->isnull[AUDIT_ROLLED_BACK]));
		aig_append_row(replay->audit, journaled, &encoded);
		aig_extend_chain(replay->chain, journaled);
	}
	return true;
}

/* False if some of the file's transactions are still open. */
bool
aig_replay_file(const char *path, bool raises_alerts)
{
	Replay replay = {.digests.context = CurrentMemoryContext,
					 .raises_alerts = raises_alerts};

	replay.audit = aig_open_audit(RowExclusiveLock);
	replay.chain = aig_open_chain();
	aig_each_call(path, replay_call, &replay);
	aig_close_table(replay.chain->table);
	aig_close_table(replay.audit);
	aig_hand_over(&replay.digests);
	return !replay.is_pending;
}

static bool
has_ended(const JournalRecord *record, AuditRow *row, void *unused)
{
	return !is_running(record->xid);
}

/*
 * Does the file wait for a transaction, such as one that creates our tables?
 */
bool
aig_file_is_pending(const char *path)
{
	return !aig_each_call(path, has_ended, NULL);
}

static bool
seal_if_genuine(const AuditRow *row, void *chain)
{
	if (aig_check_row(row) == MAC_GOOD)
		aig_extend_chain(chain, row);
	return true;
}

/*
 * Seals the "strays": genuine rows that have neither a link nor a journal
 * record, as the newest rows of a restored dump.
 */
void
aig_seal_strays(void)
{
	Chain *chain = aig_open_chain();

	aig_each_audit_row(UNSEALED_ROWS, seal_if_genuine, chain);
	aig_close_table(chain->table);
}
