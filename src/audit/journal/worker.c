/*
 * worker.c
 *		The background worker that drains one database's journal.
 *
 * It works in rounds, each of which goes through all files.  It exits as soon
 * as a round finds nothing to do: a connection that stayed would block DROP
 * DATABASE and CREATE DATABASE ... TEMPLATE.  Each step is a transaction of
 * its own, so one that fails, or one file whose transaction is still open,
 * holds up no other.  On a standby it sends the files to the primary, and
 * after a promotion replays those that are left.
 */
#include "postgres.h"

#include <unistd.h>

#include "access/xact.h"
#include "access/xlog.h"
#include "commands/extension.h"
#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "audit/internal.h"
#include "audit/journal/retention.h"
#include "audit/journal/sweep.h"
#include "audit/watch/watch.h"
#include "rights/rights.h"
#include "version.h"

#define ROUND_MS 400
#define SESSIONS_MS 60000
#define MAX_PAUSE_MS 10000

PGDLLEXPORT void aig_worker_main(Datum database);

/* Returns whether it has finished its job. */
typedef bool (*Step)(const char *argument);

/*
 * Files that were replayed but must stay, as a transaction of theirs is still
 * open.  We remember them so as not to raise their alerts again.
 */
static List *kept_files;

static bool
is_installed(void)
{
	return OidIsValid(get_extension_oid("ai_gateway", true));
}

/* An error is logged, and the step is tried again in a later round. */
static bool
run_step(Step step, const char *argument)
{
	MemoryContext context = CurrentMemoryContext;
	volatile bool finished = false;

	PG_TRY();
	{
		bool result;

		SetCurrentStatementStartTimestamp();
		StartTransactionCommand();
		PushActiveSnapshot(GetTransactionSnapshot());
		result = step(argument);
		PopActiveSnapshot();
		CommitTransactionCommand();
		finished = result;
	}
	PG_CATCH();
	{
		HOLD_INTERRUPTS();
		disable_timeout(STATEMENT_TIMEOUT, false);
		EmitErrorReport();
		AbortOutOfAnyTransaction();
		FlushErrorState();
		RESUME_INTERRUPTS();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(context);
	return finished;
}

/* Sets the file aside if the tables are gone for good. */
static bool
has_tables_for(const char *path)
{
	/*
	 * The tables may be missing only because the file's own transaction is
	 * creating them.  So ask whether that has ended, and then look again.
	 */
	if (!is_installed() && !aig_file_is_pending(path))
	{
		AcceptInvalidationMessages();
		if (!is_installed())
			aig_set_aside(path, "the extension has been dropped");
	}
	return is_installed();
}

static bool
replay_file(const char *path)
{
	bool is_new;

	/* A file waits for the extension to be updated. */
	if (!has_tables_for(path) || !aig_version_matches())
		return false;

	is_new = !list_member(kept_files, makeString(unconstify(char *, path)));
	if (aig_replay_file(path, is_new))
		return true;
	if (is_new)
	{
		MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

		kept_files = lappend(kept_files, makeString(pstrdup(path)));
		MemoryContextSwitchTo(caller);
	}
	return false;
}

/*
 * The rows that we have seen may have been committed asynchronously.  Flushing
 * a later commit flushes them, and only then can their journal go.
 */
static bool
flush_commits(const char *unused)
{
	GetTopTransactionId();
	ForceSyncCommit();
	return true;
}

static bool
seal_strays(const char *unused)
{
	if (aig_version_matches())
		aig_seal_strays();
	return true;
}

static bool
publish_sessions(const char *unused)
{
	if (aig_version_matches())
		aig_run_as_keeper("SELECT publish_sessions()");
	return true;
}

static bool
sweep_sign_ins(const char *unused)
{
	if (!is_installed())
		aig_stop_sweeping(MyDatabaseId);
	else if (aig_version_matches())
		aig_sweep();
	return true;
}

static bool
expire_audit(const char *unused)
{
	if (!is_installed())
		aig_stop_retention(MyDatabaseId);
	else if (aig_version_matches())
	{
		aig_require_sequence_set();
		aig_expire_old_audit();
	}
	return true;
}

static bool
expire_records(const char *unused)
{
	if (is_installed() && aig_version_matches())
	{
		aig_require_sequence_set();
		aig_expire_old_records();
	}
	return true;
}

static bool
patrol(const char *unused)
{
	if (is_installed() && aig_version_matches())
		aig_patrol();
	return true;
}

static bool
grant_erp_privileges(const char *unused)
{
	if (aig_version_matches())
		aig_grant_erp_privileges();
	return true;
}

static void
remove_file(char *path)
{
	ListCell *cell;

	unlink(path);
	foreach(cell, kept_files)
	{
		String *kept = lfirst(cell);

		if (strcmp(strVal(kept), path) != 0)
			continue;
		kept_files = foreach_delete_current(kept_files, cell);
		pfree(strVal(kept));
		pfree(kept);
	}
}

/* The paths of those files that will not grow again. */
static List *
claim(List *names)
{
	List *paths = NIL;
	ListCell *cell;

	foreach(cell, aig_claim_journal_files(names))
		if (!aig_is_tally(strVal(lfirst(cell))))
			paths = lappend(
				paths, aig_journal_path(MyDatabaseId, strVal(lfirst(cell))));
	return paths;
}

static void
replay_files(List *names, bool requested)
{
	static TimestampTz sessions_due;
	List *replayed = NIL;
	ListCell *cell;

	foreach(cell, claim(names))
		if (run_step(replay_file, lfirst(cell)))
			replayed = lappend(replayed, lfirst(cell));
	if (requested)
	{
		run_step(seal_strays, NULL);
		run_step(grant_erp_privileges, NULL);
	}

	/*
	 * Flush on a request too: verify_audit() is about to report the chain's
	 * last link, which a crash must not undo.
	 */
	if ((replayed != NIL || requested) && run_step(flush_commits, NULL))
		foreach(cell, replayed)
			remove_file(lfirst(cell));
	aig_finish_requests();

	/* AD_Session learns here of the sessions that have expired. */
	if (names != NIL && GetCurrentTimestamp() >= sessions_due)
	{
		run_step(publish_sessions, NULL);
		sessions_due =
			TimestampTzPlusMilliseconds(GetCurrentTimestamp(), SESSIONS_MS);
	}
}

static bool
ship_file(const char *path)
{
	if (!has_tables_for(path))
		return true;
	if (!aig_file_has_arrived(path))
		return aig_send_file(path);
	unlink(path);
	return true;
}

/* While the primary is out of reach, we try less and less often. */
static void
ship_files(List *names)
{
	static TimestampTz due;
	static int pause_ms = ROUND_MS;
	ListCell *cell;

	if (GetCurrentTimestamp() < due)
		return;
	foreach(cell, claim(names))
	{
		if (run_step(ship_file, lfirst(cell)))
			continue;
		aig_leave_primary(DT_NOEND);
		due = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), pause_ms);
		pause_ms = Min(2 * pause_ms, MAX_PAUSE_MS);
		return;
	}
	pause_ms = ROUND_MS;
}

/* Returns whether there was anything in the journal. */
static bool
run_round(void)
{
	bool requested = aig_accept_requests();
	List *names;

	if (!aig_can_list_journal(aig_journal_path(MyDatabaseId, NULL)))
	{
		aig_finish_requests();
		return false;
	}
	aig_close_tallies(requested);
	names = aig_journal_files(MyDatabaseId);
	if (RecoveryInProgress())
		ship_files(names);
	else
	{
		/* First, so that whoever has asked finds the sweep done too. */
		if (aig_should_sweep() || requested)
			run_step(sweep_sign_ins, NULL);
		if (aig_should_patrol(names) || requested)
			run_step(patrol, NULL);
		replay_files(names, requested);
		if (aig_should_expire())
		{
			run_step(expire_audit, NULL);
			run_step(expire_records, NULL);
		}
	}
	return names != NIL;
}

static void
set(const char *name, const char *value)
{
	SetConfigOption(name, value, PGC_SUSET, PGC_S_OVERRIDE);
}

void
aig_worker_main(Datum database)
{
	MemoryContext round = AllocSetContextCreate(
		TopMemoryContext, "ai_gateway round", ALLOCSET_DEFAULT_SIZES);

	pqsignal(SIGTERM, die);
	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	BackgroundWorkerUnblockSignals();
	BackgroundWorkerInitializeConnectionByOid(
		DatumGetObjectId(database), InvalidOid, BGWORKER_BYPASS_ALLOWCONN);

	/* The database's owner can set these, and we are a superuser. */
	set("search_path", "pg_catalog, pg_temp");
	set("default_transaction_isolation", "read committed");
	set("default_transaction_read_only", "off");
	set("lock_timeout", "1s");
	set("synchronous_commit", "off");
	aig_become_worker();

	for (;;)
	{
		MemoryContextReset(round);
		MemoryContextSwitchTo(round);
		aig_reload_if_asked();
		if (!run_round())
			return;

		/*
		 * Our own commits and lock waits have set the latch, which would end
		 * the wait at once.  A request may have too, so look for one.
		 */
		ResetLatch(MyLatch);
		if (!list_member_oid(aig_requesting_databases(), MyDatabaseId))
			WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
					  ROUND_MS, PG_WAIT_EXTENSION);
		CHECK_FOR_INTERRUPTS();
	}
}
