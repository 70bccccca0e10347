/*
 * ai_gateway.c
 *		Module start.
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "utils/guc.h"

#include "audit/watch/watch.h"
#include "compat.h"
#include "gate/adviser.h"
#include "gate/gate.h"
#include "limits/allowance.h"
#include "policy/evidence.h"
#include "policy/lull.h"
#include "query/query.h"
#include "standby/lag.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

static shmem_request_hook_type next_request_memory;
static shmem_startup_hook_type next_attach_memory;

static void
request_memory(void)
{
	if (next_request_memory != NULL)
		next_request_memory();
	aig_journal_request_memory();
	aig_usage_request_memory();
	aig_running_request_memory();
	aig_lag_request_memory();
	aig_allowance_request_memory();
	aig_lull_request_memory();
}

static void
attach_memory(void)
{
	if (next_attach_memory != NULL)
		next_attach_memory();
	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	aig_journal_attach_memory();
	aig_usage_attach_memory();
	aig_running_attach_memory();
	aig_lag_attach_memory();
	aig_allowance_attach_memory();
	aig_lull_attach_memory();
	LWLockRelease(AddinShmemInitLock);
}

void
_PG_init(void)
{
	if (!process_shared_preload_libraries_in_progress)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("ai_gateway must be loaded when the server starts"),
			errhint(
				"Add ai_gateway to shared_preload_libraries and restart PostgreSQL."));

	aig_evidence_init();
	aig_lull_init();
	aig_rights_init();
	aig_query_init();
	aig_set_adviser(aig_advise);
	aig_limits_init();
	aig_audit_init();
	aig_alert_init();
	aig_usage_init();
	aig_lag_init();
	aig_password_init();
	MarkGUCPrefixReserved("ai_gateway");

	next_request_memory = shmem_request_hook;
	shmem_request_hook = request_memory;
	next_attach_memory = shmem_startup_hook;
	shmem_startup_hook = attach_memory;
}
