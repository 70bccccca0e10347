/*
 * running.c
 *		Stopping the calls that are under way.
 *
 * Each backend says in shared memory whether it is in a call.  When a
 * revocation commits, those calls are flagged and sent a query cancel.  The
 * flag makes a refusal of the call, even of one that finished before the
 * cancel reached it.
 *
 * A portal's calls are those of many admitted roles, so each says which it runs
 * under, once it has read that.
 */
#include "postgres.h"

#include <signal.h>

#include "access/xact.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/memutils.h"

#include "compat.h"
#include "limits/sandbox.h"
#include "rights/rights.h"

#define TRANCHE "ai_gateway running"

typedef struct Running
{
	int pid; /* 0 between calls */
	Oid database;
	Oid login;
	int32 agent_id; /* of an admitted role; else 0 */
	bool stopped;
	bool passed_over; /* by a stop of other calls */
} Running;

PG_FUNCTION_INFO_V1(aig_stop_calls);
PG_FUNCTION_INFO_V1(aig_stop_role_calls);

/*
 * A backend changes its own entry under a shared lock; a stopper excludes all.
 */
static LWLock *lock;
static Running *running;

/* Whose calls to stop at commit; InvalidOid stands for everyone. */
static List *to_stop;
static List *to_disconnect;
static List *roles_to_stop;

void
aig_running_request_memory(void)
{
	RequestAddinShmemSpace(mul_size(MaxBackends, sizeof(Running)));
	RequestNamedLWLockTranche(TRANCHE, 1);
}

void
aig_running_attach_memory(void)
{
	bool found;

	running = ShmemInitStruct(TRANCHE, MaxBackends * sizeof(Running), &found);
	lock = &GetNamedLWLockTranche(TRANCHE)->lock;
	if (!found)
		memset(running, 0, MaxBackends * sizeof(Running));
}

static void
end_backend(int code, Datum arg)
{
	aig_end_running();
}

void
aig_begin_running(Oid login)
{
	static bool callback_registered;

	if (!callback_registered)
		on_shmem_exit(end_backend, 0);
	callback_registered = true;

	LWLockAcquire(lock, LW_SHARED);
	running[compat_backend_number()] =
		(Running){MyProcPid, MyDatabaseId, login};
	LWLockRelease(lock);
}

/*
 * False if a revocation may have come between the caller's reading of the role
 * and now.  The caller must then read it again.
 */
bool
aig_run_under(int32 agent_id)
{
	Running *own = &running[compat_backend_number()];
	bool passed_over;

	LWLockAcquire(lock, LW_SHARED);
	passed_over = own->passed_over;
	own->passed_over = false;
	own->agent_id = agent_id;
	LWLockRelease(lock);
	return !passed_over;
}

/* Was the call stopped? */
bool
aig_end_running(void)
{
	Running *own = &running[compat_backend_number()];
	bool stopped;

	LWLockAcquire(lock, LW_SHARED);
	stopped = own->stopped;
	*own = (Running){0};
	LWLockRelease(lock);

	if (stopped)
		QueryCancelPending = false;
	return stopped;
}

static void
stop_now(void)
{
	LWLockAcquire(lock, LW_EXCLUSIVE);
	for (Running *call = running; call < running + MaxBackends; call++)
	{
		if (call->pid == 0 || call->database != MyDatabaseId)
			continue;
		call->passed_over = !list_member_oid(to_stop, InvalidOid) &&
							!list_member_oid(to_stop, call->login) &&
							!list_member_int(roles_to_stop, call->agent_id);
		if (call->passed_over)
			continue;
		call->stopped = true;
		kill(call->pid, SIGINT);
	}
	LWLockRelease(lock);
}

static void
disconnect_now(void)
{
	for (int i = 0; i < MaxBackends; i++)
	{
		PGPROC *process = GetPGProcByNumber(i);
		int pid = process->pid;

		if (pid != 0 && list_member_oid(to_disconnect, process->roleId))
			kill(pid, SIGTERM);
	}
}

static void
end_transaction(XactEvent event, void *arg)
{
	if (event == XACT_EVENT_COMMIT && (to_stop != NIL || roles_to_stop != NIL))
		stop_now();
	if (event == XACT_EVENT_COMMIT && to_disconnect != NIL)
		disconnect_now();
	if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT ||
		event == XACT_EVENT_PREPARE)
		to_stop = to_disconnect = roles_to_stop = NIL;
}

/* Returns the memory context to switch back to. */
static MemoryContext
prepare_for_commit(void)
{
	static bool callback_registered;

	if (!callback_registered)
		RegisterXactCallback(end_transaction, NULL);
	callback_registered = true;
	return MemoryContextSwitchTo(TopTransactionContext);
}

/* stop_role_calls(agent_id integer), of an admitted role */
Datum
aig_stop_role_calls(PG_FUNCTION_ARGS)
{
	MemoryContext caller = prepare_for_commit();

	if (!aig_is_rehearsing())
		roles_to_stop = lappend_int(roles_to_stop, PG_GETARG_INT32(0));
	MemoryContextSwitchTo(caller);
	PG_RETURN_VOID();
}

/*
 * stop_calls(login regrole, disconnect boolean), where NULL means every login.
 */
Datum
aig_stop_calls(PG_FUNCTION_ARGS)
{
	List **logins = PG_GETARG_BOOL(1) ? &to_disconnect : &to_stop;
	MemoryContext caller = prepare_for_commit();

	if (!aig_is_rehearsing())
		*logins = lappend_oid(*logins,
							  PG_ARGISNULL(0) ? InvalidOid : PG_GETARG_OID(0));
	MemoryContextSwitchTo(caller);
	PG_RETURN_VOID();
}
