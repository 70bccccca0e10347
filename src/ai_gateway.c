/*
 * ai_gateway.c
 *		Module start.
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "utils/guc.h"

#include "compat.h"
#include "gate/sandbox.h"
#include "policy/evidence.h"
#include "query/query.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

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
	aig_query_init();
	aig_limits_init();
	MarkGUCPrefixReserved("ai_gateway");
}
