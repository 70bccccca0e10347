/*
 * compat.h
 *		Every difference between the PostgreSQL majors that we support.
 *
 * The checker and the plan walker must know each node type of the server, so
 * a major that the test suite has not passed on does not compile.
 */
#ifndef AIG_COMPAT_H
#define AIG_COMPAT_H

#include "catalog/pg_class.h"
#include "catalog/pg_database.h"
#include "catalog/pg_namespace.h"
#include "executor/executor.h"
#include "nodes/parsenodes.h"
#include "storage/proc.h"
#include "utils/acl.h"
#include "utils/guc_tables.h"

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 160000
#error "ai_gateway supports PostgreSQL 15"
#endif

/*
 * The columns that a query reads from one of its relations, offset by
 * FirstLowInvalidHeapAttributeNumber.  16 moves them to RTEPermissionInfo.
 */
static inline Bitmapset *
compat_selected_columns(Query *query, RangeTblEntry *rte)
{
	return rte->selectedCols;
}

/*
 * Copy a relation's entry from "outer" into the empty range table of "inner".
 * From 16 its RTEPermissionInfo has to move with it.
 */
static inline RangeTblEntry *
compat_move_relation(Query *outer, RangeTblEntry *rte, Query *inner)
{
	RangeTblEntry *moved = makeNode(RangeTblEntry);

	*moved = *rte;
	inner->rtable = list_make1(moved);
	rte->requiredPerms = 0;
	rte->checkAsUser = InvalidOid;
	rte->selectedCols = NULL;
	return moved;
}

/* Before 16, a view's query opens with the unused entries OLD and NEW. */
static inline bool
compat_is_view_placeholder(const RangeTblEntry *rte)
{
	return !rte->inFromCl && rte->relkind == RELKIND_VIEW;
}

/* 16 folds the per-catalog checks into object_aclcheck(). */
static inline bool
compat_can_create_in_schema(Oid namespace, Oid role)
{
	return pg_namespace_aclcheck(namespace, role, ACL_CREATE) == ACLCHECK_OK;
}

static inline bool
compat_can_create_in_database(Oid database, Oid role)
{
	return pg_database_aclcheck(database, role, ACL_CREATE) == ACLCHECK_OK;
}

/* 16 keeps the settings in a hash table and returns a sorted copy. */
static inline struct config_generic **
compat_settings(int *count)
{
	*count = GetNumConfigOptions();
	return get_guc_variables();
}

/* From 0 to MaxBackends - 1.  17 calls it MyProcNumber. */
static inline int
compat_backend_number(void)
{
	return MyProc->pgprocno;
}

/* 18 drops the argument "execute_once". */
static inline void
compat_run_executor(QueryDesc *desc, uint64 count)
{
	ExecutorRun(desc, ForwardScanDirection, count, true);
}

#endif /* AIG_COMPAT_H */
