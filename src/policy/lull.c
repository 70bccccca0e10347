/*
 * lull.c
 *		Knowing that nothing but audit rows has been committed.
 *
 * Two snapshots see different rows only if a transaction has ended in between,
 * and the snapshots themselves say which.  A call's own transaction mostly
 * writes its audit row and nothing else, and leaves word of that in shared
 * memory.  A "lull" is a run of snapshots that differ only by such
 * transactions.  They all see the same rules, which need be read only once.
 *
 * Nobody has to report a change.  Whatever has left no word ends the lull: a
 * commit of the ERP's, one in another database, a prepared transaction, an
 * abort, a subtransaction, or a call whose word is late or overwritten.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "executor/instrument.h"
#include "port/atomics.h"
#include "storage/procarray.h"
#include "storage/shmem.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "policy/lull.h"

#define REMEMBERED 4096

/* Full ids of transactions, each in the place that its remainder gives. */
static pg_atomic_uint64 *audit_only;

/* Our own, and how many WAL records we had written with its audit row. */
static FullTransactionId candidate;
static int64 candidate_records;

/* The lull of the snapshot last asked about; xmax and xip are all we keep. */
static uint64 lull;
static SnapshotData last;
static uint64 last_next_xid;

/* One more record is the commit itself.  Any other could be a changed rule. */
static void
leave_word(XactEvent event, void *arg)
{
	uint64 id = U64FromFullTransactionId(candidate);

	if (event == XACT_EVENT_COMMIT && FullTransactionIdIsValid(candidate) &&
		FullTransactionIdEquals(candidate, GetTopFullTransactionIdIfAny()) &&
		pgWalUsage.wal_records == candidate_records + 1)
		pg_atomic_write_u64(&audit_only[id % REMEMBERED], id);
}

void
aig_lull_init(void)
{
	RegisterXactCallback(leave_word, NULL);
}

void
aig_lull_request_memory(void)
{
	RequestAddinShmemSpace(REMEMBERED * sizeof(pg_atomic_uint64));
}

void
aig_lull_attach_memory(void)
{
	bool found;

	audit_only = ShmemInitStruct(
		"ai_gateway lull", REMEMBERED * sizeof(pg_atomic_uint64), &found);
	for (int i = 0; !found && i < REMEMBERED; i++)
		pg_atomic_init_u64(&audit_only[i], 0);
}

/* So far this transaction has written an audit row, and nothing else. */
void
aig_note_audit_only(void)
{
	candidate = GetTopFullTransactionId();
	candidate_records = pgWalUsage.wal_records;
}

static bool
has_left_word(TransactionId xid, uint64 next_xid)
{
	uint64 id = next_xid - (TransactionId) (next_xid - xid);

	return pg_atomic_read_u64(&audit_only[id % REMEMBERED]) == id;
}

/* Subtransactions need no look: their rows show when their parent's do. */
static bool
is_running(TransactionId xid, const SnapshotData *snapshot)
{
	for (uint32 i = 0; i < snapshot->xcnt; i++)
		if (snapshot->xip[i] == xid)
			return true;
	return TransactionIdFollowsOrEquals(xid, snapshot->xmax);
}

/* Does "a" see no transaction that "b" does not, but those that left word? */
static bool
sees_no_more(const SnapshotData *a, const SnapshotData *b, uint64 next_xid)
{
	for (uint32 i = 0; i < b->xcnt; i++)
		if (!has_left_word(b->xip[i], next_xid) && !is_running(b->xip[i], a))
			return false;
	for (TransactionId xid = b->xmax; TransactionIdPrecedes(xid, a->xmax);
		 xid++)
		if (!has_left_word(xid, next_xid) && !is_running(xid, a))
			return false;
	return true;
}

static bool
is_like_last(const SnapshotData *snapshot)
{
	return snapshot->xmax == last.xmax && snapshot->xcnt == last.xcnt &&
		   (last.xcnt == 0 || memcmp(snapshot->xip, last.xip,
									 last.xcnt * sizeof(TransactionId)) == 0);
}

static void
keep_as_last(const SnapshotData *snapshot, uint64 next_xid)
{
	if (last.xip == NULL)
		last.xip =
			MemoryContextAlloc(TopMemoryContext, GetMaxSnapshotXidCount() *
													 sizeof(TransactionId));
	for (uint32 i = 0; i < snapshot->xcnt; i++)
		last.xip[i] = snapshot->xip[i];
	last.xcnt = snapshot->xcnt;
	last.xmax = snapshot->xmax;
	last_next_xid = next_xid;
}

/*
 * Numbers the lull of the active snapshot.  Snapshots with the same number see
 * the same rows in every table that is WAL-logged, but the audit's.
 *
 * There is none for a transaction that has written, since a snapshot does not
 * list its own; nor on a standby, where no call leaves word.
 */
uint64
aig_current_lull(void)
{
	Snapshot snapshot = ActiveSnapshotSet() ? GetActiveSnapshot() : NULL;
	uint64 next_xid;
	bool is_recent;

	if (snapshot == NULL || snapshot->snapshot_type != SNAPSHOT_MVCC ||
		snapshot->takenDuringRecovery ||
		TransactionIdIsValid(GetTopTransactionIdIfAny()))
		return NO_LULL;

	/* After a long while, the snapshots' short ids may have wrapped around. */
	next_xid = U64FromFullTransactionId(ReadNextFullTransactionId());
	is_recent = lull != NO_LULL && next_xid - last_next_xid <= REMEMBERED;
	if (is_recent && is_like_last(snapshot))
		return lull;
	if (!is_recent || !sees_no_more(snapshot, &last, next_xid) ||
		!sees_no_more(&last, snapshot, next_xid))
		lull++;
	keep_as_last(snapshot, next_xid);
	return lull;
}
