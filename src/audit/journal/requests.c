/*
 * requests.c
 *		Asking a database's worker to catch up now, and waiting until it has.
 *
 * Only the worker extends the chain.  A caller that did so itself could hold
 * up everyone else, or roll back links that it had already reported.  So
 * verify_audit(), which wants the chain up to date, has to ask.
 *
 * Each process has an entry in shared memory that says which part it plays.
 * One that asks goes from PART_ASKING to PART_BEING_SERVED when the worker
 * begins a round, and to PART_NONE when that round is over.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/shmem.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "audit/internal.h"
#include "compat.h"

#define TRANCHE "ai_gateway requests"
#define PATIENCE_MS 20000

PG_FUNCTION_INFO_V1(aig_await_journal);

typedef enum Part
{
	PART_NONE,
	PART_LAUNCHER,
	PART_WORKER,
	PART_ASKING,
	PART_BEING_SERVED
} Part;

typedef struct Process
{
	Part part;
	Oid database;
	Latch *latch;
} Process;

static LWLock *lock;
static Process *processes;

void
aig_requests_request_memory(void)
{
	RequestAddinShmemSpace(mul_size(MaxBackends, sizeof(Process)));
	RequestNamedLWLockTranche(TRANCHE, 1);
}

void
aig_requests_attach_memory(void)
{
	bool found;

	processes =
		ShmemInitStruct(TRANCHE, MaxBackends * sizeof(Process), &found);
	lock = &GetNamedLWLockTranche(TRANCHE)->lock;
	if (!found)
		memset(processes, 0, MaxBackends * sizeof(Process));
}

static void
take_part(Part part)
{
	LWLockAcquire(lock, LW_EXCLUSIVE);
	processes[compat_backend_number()] =
		(Process){part, MyDatabaseId, MyLatch};
	LWLockRelease(lock);
}

static void
leave(int code, Datum arg)
{
	take_part(PART_NONE);
}

void
aig_become_launcher(void)
{
	on_shmem_exit(leave, 0);
	take_part(PART_LAUNCHER);
}

void
aig_become_worker(void)
{
	on_shmem_exit(leave, 0);
	take_part(PART_WORKER);
}

/*
 * Wakes the processes of this database whose part is "from", and changes it to
 * "to".  The launcher counts for every database.  Returns whether there were
 * any.
 */
static bool
wake(Part from, Part to)
{
	bool any = false;

	LWLockAcquire(lock, LW_EXCLUSIVE);
	for (Process *each = processes; each < processes + MaxBackends; each++)
	{
		if (each->part != from ||
			(from != PART_LAUNCHER && each->database != MyDatabaseId))
			continue;
		each->part = to;
		SetLatch(each->latch);
		any = true;
	}
	LWLockRelease(lock);
	return any;
}

void
aig_wake_launcher(void)
{
	wake(PART_LAUNCHER, PART_LAUNCHER);
}

List *
aig_requesting_databases(void)
{
	List *databases = NIL;

	LWLockAcquire(lock, LW_SHARED);
	for (Process *each = processes; each < processes + MaxBackends; each++)
		if (each->part == PART_ASKING)
			databases = list_append_unique_oid(databases, each->database);
	LWLockRelease(lock);
	return databases;
}

/* A round serves those who asked before it began. */
bool
aig_accept_requests(void)
{
	return wake(PART_ASKING, PART_BEING_SERVED);
}

void
aig_finish_requests(void)
{
	wake(PART_BEING_SERVED, PART_NONE);
}

static bool
is_served(void)
{
	bool served;

	LWLockAcquire(lock, LW_SHARED);
	served = processes[compat_backend_number()].part == PART_NONE;
	LWLockRelease(lock);
	return served;
}

/*
 * Waits until the worker has replayed and sealed all that it can.  If the
 * worker is stalled it gives up without an error; checkup() reports that.
 */
void
aig_seal_waiting(void)
{
	TimestampTz deadline =
		TimestampTzPlusMilliseconds(GetCurrentTimestamp(), PATIENCE_MS);

	if (RecoveryInProgress())
		return;

	PG_ENSURE_ERROR_CLEANUP(leave, 0);
	{
		take_part(PART_ASKING);
		if (!wake(PART_WORKER, PART_WORKER))
			aig_wake_launcher();
		while (!is_served() && GetCurrentTimestamp() < deadline)
		{
			WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
					  1000, PG_WAIT_EXTENSION);
			ResetLatch(MyLatch);
			CHECK_FOR_INTERRUPTS();
		}
	}
	PG_END_ENSURE_ERROR_CLEANUP(leave, 0);
	take_part(PART_NONE);
}

/* await_journal() */
Datum
aig_await_journal(PG_FUNCTION_ARGS)
{
	aig_seal_waiting();
	PG_RETURN_VOID();
}
