/*
 * compat.h
 *		Every difference between the PostgreSQL majors that we support.
 *
 * The checker and the plan walker must know each node type of the server, so
 * a major that the test suite has not passed on does not compile.
 */
#ifndef AIG_COMPAT_H
#define AIG_COMPAT_H

#include "access/genam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_database.h"
#include "catalog/pg_namespace.h"
#include "executor/executor.h"
#include "nodes/parsenodes.h"
#include "parser/parse_relation.h"
#include "rewrite/rewriteManip.h"
#include "storage/proc.h"
#include "utils/acl.h"
#include "utils/guc_tables.h"

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "ai_gateway supports PostgreSQL 15 to 18"
#endif

/* 18 replaces the attribute with a specifier, which opens the declaration. */
#if PG_VERSION_NUM < 180000
#define pg_noreturn pg_attribute_noreturn()
#endif

/*
 * The columns that a query reads from one of its relations, offset by
 * FirstLowInvalidHeapAttributeNumber.  16 moves them to RTEPermissionInfo.
 */
static inline Bitmapset *
compat_selected_columns(Query *query, RangeTblEntry *rte)
{
#if PG_VERSION_NUM >= 160000
	return getRTEPermissionInfo(query->rteperminfos, rte)->selectedCols;
#else
	return rte->selectedCols;
#endif
}

/*
 * Copy a relation's entry from "outer" into the empty range table of "inner".
 * From 16 its RTEPermissionInfo has to go with it.
 */
static inline RangeTblEntry *
compat_copy_relation(Query *outer, RangeTblEntry *rte, Query *inner)
{
	RangeTblEntry *copy = makeNode(RangeTblEntry);

	*copy = *rte;
	inner->rtable = list_make1(copy);
#if PG_VERSION_NUM >= 160000
	inner->rteperminfos =
		list_make1(getRTEPermissionInfo(outer->rteperminfos, rte));
	copy->perminfoindex = 1;
#endif
	return copy;
}

/* For an entry that is no longer a relation's. */
static inline void
compat_forget_permissions(RangeTblEntry *rte)
{
#if PG_VERSION_NUM >= 160000
	rte->perminfoindex = 0;
#else
	rte->requiredPerms = 0;
	rte->checkAsUser = InvalidOid;
	rte->selectedCols = NULL;
#endif
}

/* Before 16, a view's query opens with the unused entries OLD and NEW. */
static inline bool
compat_is_view_placeholder(const RangeTblEntry *rte)
{
#if PG_VERSION_NUM >= 160000
	return false;
#else
	return !rte->inFromCl && rte->relkind == RELKIND_VIEW;
#endif
}

/*
 * Put a subquery's outputs in place of the Vars that name them.  18 adds an
 * argument for RETURNING.
 */
static inline Node *
compat_replace_vars(Node *node, int rtindex, RangeTblEntry *rte)
{
#if PG_VERSION_NUM >= 180000
	return ReplaceVarsFromTargetList(node, rtindex, 0, rte,
									 rte->subquery->targetList, 0,
									 REPLACEVARS_REPORT_ERROR, 0, NULL);
#else
	return ReplaceVarsFromTargetList(node, rtindex, 0, rte,
									 rte->subquery->targetList,
									 REPLACEVARS_REPORT_ERROR, 0, NULL);
#endif
}

/* 16 folds the per-catalog checks into object_aclcheck(). */
static inline bool
compat_can_create_in_schema(Oid namespace, Oid role)
{
#if PG_VERSION_NUM >= 160000
	return object_aclcheck(NamespaceRelationId, namespace, role, ACL_CREATE) ==
		   ACLCHECK_OK;
#else
	return pg_namespace_aclcheck(namespace, role, ACL_CREATE) == ACLCHECK_OK;
#endif
}

static inline bool
compat_can_create_in_database(Oid database, Oid role)
{
#if PG_VERSION_NUM >= 160000
	return object_aclcheck(DatabaseRelationId, database, role, ACL_CREATE) ==
		   ACLCHECK_OK;
#else
	return pg_database_aclcheck(database, role, ACL_CREATE) == ACLCHECK_OK;
#endif
}

/* 16 keeps the settings in a hash table and returns a sorted copy. */
static inline struct config_generic **
compat_settings(int *count)
{
#if PG_VERSION_NUM >= 160000
	return get_guc_variables(count);
#else
	*count = GetNumConfigOptions();
	return get_guc_variables();
#endif
}

/* From 0 to MaxBackends - 1.  17 calls it MyProcNumber. */
static inline int
compat_backend_number(void)
{
#if PG_VERSION_NUM >= 170000
	return MyProcNumber;
#else
	return MyProc->pgprocno;
#endif
}

/* 18 adds an argument for instrumentation. */
static inline IndexScanDesc
compat_index_beginscan(Relation heap, Relation index, Snapshot snapshot,
					   int nkeys)
{
#if PG_VERSION_NUM >= 180000
	return index_beginscan(heap, index, snapshot, NULL, nkeys, 0);
#else
	return index_beginscan(heap, index, snapshot, nkeys, 0);
#endif
}

/* 18 drops the argument "execute_once". */
static inline void
compat_run_executor(QueryDesc *desc, uint64 count)
{
#if PG_VERSION_NUM >= 180000
	ExecutorRun(desc, ForwardScanDirection, count);
#else
	ExecutorRun(desc, ForwardScanDirection, count, true);
#endif
}

#endif /* AIG_COMPAT_H */
