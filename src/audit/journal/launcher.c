/*
 * launcher.c
 *		The process that starts a worker for each database with a journal.
 *
 * It is connected to no database.  A backend wakes it on starting a file, and
 * it looks by itself at startup, which is what recovers from a crash.  A
 * database in which people are signed in gets a worker now and then (sweep.c),
 * and so does one that limits how long things are kept (retention.c).  Any
 * other gets one more rarely (watch/patrol.c).
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_database.h"
#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "audit/internal.h"
#include "audit/journal/retention.h"
#include "audit/journal/sweep.h"
#include "audit/watch/watch.h"
#include "standby/lag.h"

#define NAP_MS 1000

/* A worker that fails as it starts is not started again without a pause. */
#define RESTART_MS 100

typedef struct Worker
{
	Oid database;
	BackgroundWorkerHandle *handle;
} Worker;

PGDLLEXPORT void aig_launcher_main(Datum unused);

static List *workers;

static BackgroundWorker
describe(const char *name, const char *function)
{
	BackgroundWorker worker = {
		.bgw_flags =
			BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
		.bgw_start_time = BgWorkerStart_ConsistentState,
		.bgw_library_name = "ai_gateway",
	};

	strlcpy(worker.bgw_name, name, sizeof(worker.bgw_name));
	strlcpy(worker.bgw_type, name, sizeof(worker.bgw_type));
	strlcpy(worker.bgw_function_name, function,
			sizeof(worker.bgw_function_name));
	return worker;
}

void
aig_register_launcher(void)
{
	BackgroundWorker launcher =
		describe("ai_gateway launcher", "aig_launcher_main");

	launcher.bgw_restart_time = 5;
	RegisterBackgroundWorker(&launcher);
}

void
aig_reload_if_asked(void)
{
	if (!ConfigReloadPending)
		return;
	ConfigReloadPending = false;
	ProcessConfigFile(PGC_SIGHUP);
}

/* Returns whether any had stopped. */
static bool
forget_stopped_workers(void)
{
	int before = list_length(workers);
	ListCell *cell;

	foreach(cell, workers)
	{
		Worker *worker = lfirst(cell);
		pid_t pid;

		if (GetBackgroundWorkerPid(worker->handle, &pid) != BGWH_STOPPED)
			continue;
		workers = foreach_delete_current(workers, cell);
		pfree(worker->handle);
		pfree(worker);
	}
	return list_length(workers) < before;
}

static bool
has_worker(Oid database)
{
	ListCell *cell;

	foreach(cell, workers)
		if (((Worker *) lfirst(cell))->database == database)
			return true;
	return false;
}

static bool
database_exists(Oid database)
{
	MemoryContext caller = CurrentMemoryContext;
	Relation catalog;
	TableScanDesc scan;
	HeapTuple tuple;
	bool exists = false;

	StartTransactionCommand();
	(void) GetTransactionSnapshot();
	catalog = table_open(DatabaseRelationId, AccessShareLock);
	scan = table_beginscan_catalog(catalog, 0, NULL);
	while (!exists && (tuple = heap_getnext(scan, ForwardScanDirection)))
		exists = ((Form_pg_database) GETSTRUCT(tuple))->oid == database;
	table_endscan(scan);
	table_close(catalog, AccessShareLock);
	CommitTransactionCommand();
	MemoryContextSwitchTo(caller);
	return exists;
}

/* If max_worker_processes has no room, we try again after the next nap. */
static void
start_worker(Oid database)
{
	BackgroundWorker request =
		describe("ai_gateway worker", "aig_worker_main");
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
	BackgroundWorkerHandle *handle;

	request.bgw_restart_time = BGW_NEVER_RESTART;
	request.bgw_main_arg = ObjectIdGetDatum(database);
	request.bgw_notify_pid = MyProcPid;
	if (RegisterDynamicBackgroundWorker(&request, &handle))
	{
		Worker *worker = palloc(sizeof(Worker));

		*worker = (Worker){database, handle};
		workers = lappend(workers, worker);
		aig_note_visit(database);
	}
	MemoryContextSwitchTo(caller);
}

static void
start_needed_workers(void)
{
	ListCell *cell;

	foreach(cell, aig_requesting_databases())
		if (!has_worker(lfirst_oid(cell)))
			start_worker(lfirst_oid(cell));

	if (!aig_can_list_journal(aig_journal_root))
		return;
	foreach(cell, aig_list_directory(aig_journal_root))
	{
		Oid database = atooid(strVal(lfirst(cell)));
		List *files;

		if (!OidIsValid(database) ||
			!aig_can_list_journal(aig_journal_path(database, NULL)))
			continue;
		files = aig_journal_files(database);
		aig_log_stall(database, files);
		if (has_worker(database))
			continue;
		if (files == NIL && !aig_sweep_is_overdue(database) &&
			!aig_retention_is_overdue(database) &&
			(RecoveryInProgress() || !aig_visit_is_due(database)))
			continue;

		if (database_exists(database))
			start_worker(database);
		else if (files != NIL)
			aig_set_aside(aig_journal_path(database, NULL),
						  "its database has been dropped");
		else
		{
			aig_stop_sweeping(database);
			aig_stop_retention(database);
			aig_note_visit(database);
		}
	}
}

void
aig_launcher_main(Datum unused)
{
	MemoryContext scratch = AllocSetContextCreate(
		TopMemoryContext, "ai_gateway launcher", ALLOCSET_DEFAULT_SIZES);
	TimestampTz cleaning_due = 0;

	pqsignal(SIGTERM, die);
	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	BackgroundWorkerUnblockSignals();
	BackgroundWorkerInitializeConnection(NULL, NULL, 0);
	aig_become_launcher();

	for (;;)
	{
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(scratch);
		MemoryContextSwitchTo(scratch);
		aig_reload_if_asked();

		if (forget_stopped_workers())
			pg_usleep(RESTART_MS * 1000L);
		start_needed_workers();
		if (RecoveryInProgress())
			aig_observe_replay();

		if (GetCurrentTimestamp() >= cleaning_due)
		{
			aig_forget_old_uses();
			cleaning_due = GetCurrentTimestamp() + USECS_PER_MINUTE;
		}
		WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
				  NAP_MS, PG_WAIT_EXTENSION);
	}
}
