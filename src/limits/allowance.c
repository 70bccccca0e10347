/*
 * allowance.c
 *		Limits on how often something with a name may happen.
 *
 * An allowance of N lets its key be used N times at once, and grows back evenly
 * in a quarter of an hour.  So all there is to know of a key is the time at
 * which its allowance will be whole again.
 *
 * These times are in shared memory, not in a table: a rollback must not undo a
 * guess at a password, and guesses that run side by side must count at once.
 * Only a hash of the key is kept, which may be a password typed as a name.
 *
 * The space is fixed, and strangers choose the keys.  A new key takes the slot
 * of its set that owes least, and takes over the debt.  So a flood of keys can
 * make the limits stricter, but cannot wipe a debt out.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "limits/allowance.h"

#define TRANCHE "ai_gateway allowances"
#define PERIOD (15 * USECS_PER_MINUTE)
#define SETS 4096
#define SLOTS_PER_SET 8

typedef struct Slot
{
	uint64 key;
	Oid database;
	TimestampTz whole_at;
} Slot;

typedef struct Allowances
{
	uint64 seed;
	Slot sets[SETS][SLOTS_PER_SET];
} Allowances;

PG_FUNCTION_INFO_V1(aig_use_allowance);
PG_FUNCTION_INFO_V1(aig_refund_allowance);
PG_FUNCTION_INFO_V1(aig_reset_allowances);

static Allowances *allowances;
static LWLock *lock;

void
aig_allowance_request_memory(void)
{
	RequestAddinShmemSpace(sizeof(Allowances));
	RequestNamedLWLockTranche(TRANCHE, 1);
}

void
aig_allowance_attach_memory(void)
{
	bool found;

	allowances = ShmemInitStruct(TRANCHE, sizeof(Allowances), &found);
	lock = &GetNamedLWLockTranche(TRANCHE)->lock;
	if (found)
		return;
	memset(allowances, 0, sizeof(Allowances));
	if (!pg_strong_random(&allowances->seed, sizeof(allowances->seed)))
		elog(ERROR, "could not generate a random seed");
}

/* The slot of a key.  Returns with the lock held. */
static Slot *
lock_slot(const text *name)
{
	uint64 key = hash_bytes_extended((const unsigned char *) VARDATA_ANY(name),
									 (int) VARSIZE_ANY_EXHDR(name),
									 allowances->seed + MyDatabaseId);
	Slot *set = allowances->sets[key % SETS];
	Slot *least = set;

	LWLockAcquire(lock, LW_EXCLUSIVE);
	for (Slot *slot = set; slot < set + SLOTS_PER_SET; slot++)
	{
		if (slot->key == key && slot->database == MyDatabaseId)
			return slot;
		if (slot->whole_at < least->whole_at)
			least = slot;
	}
	least->key = key;
	least->database = MyDatabaseId;
	return least;
}

/* The time in which one use grows back. */
static int64
cost_of_use(int32 allowance)
{
	if (allowance < 1)
		elog(ERROR, "an allowance must be positive");
	return PERIOD / allowance;
}

/*
 * use_allowance(key text, allowance integer, at timestamptz) returns integer:
 * 0 if one use has been taken, or else the seconds until there will be one.
 */
Datum
aig_use_allowance(PG_FUNCTION_ARGS)
{
	int64 cost = cost_of_use(PG_GETARG_INT32(1));
	TimestampTz now = PG_GETARG_TIMESTAMPTZ(2);
	Slot *slot = lock_slot(PG_GETARG_TEXT_PP(0));
	TimestampTz whole_at = Max(slot->whole_at, now) + cost;
	int64 wait = Max(whole_at - PERIOD - now, 0);

	if (wait == 0)
		slot->whole_at = whole_at;
	LWLockRelease(lock);
	PG_RETURN_INT32((int32) ((wait + USECS_PER_SEC - 1) / USECS_PER_SEC));
}

/* refund_allowance(key text, allowance integer): undoes one use. */
Datum
aig_refund_allowance(PG_FUNCTION_ARGS)
{
	int64 cost = cost_of_use(PG_GETARG_INT32(1));
	Slot *slot = lock_slot(PG_GETARG_TEXT_PP(0));

	slot->whole_at -= cost;
	LWLockRelease(lock);
	PG_RETURN_VOID();
}

/* reset_allowances(): makes all those of this database whole. */
Datum
aig_reset_allowances(PG_FUNCTION_ARGS)
{
	LWLockAcquire(lock, LW_EXCLUSIVE);
	for (int set = 0; set < SETS; set++)
		for (int i = 0; i < SLOTS_PER_SET; i++)
			if (allowances->sets[set][i].database == MyDatabaseId)
				allowances->sets[set][i] = (Slot){0};
	LWLockRelease(lock);
	PG_RETURN_VOID();
}
