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
#include "catalog/pg_type.h"
#include "common/jsonapi.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/parsenodes.h"
#include "parser/parse_relation.h"
#include "rewrite/rewriteManip.h"
#include "storage/proc.h"
#include "utils/acl.h"
#include "utils/datetime.h"
#include "utils/guc_tables.h"
#include "utils/ruleutils.h"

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

/*
 * From 18 a query's grouping expressions are in a range table entry, and Vars
 * stand for them.  NIL for any other entry.
 */
static inline List *
compat_grouping_expressions(const RangeTblEntry *rte)
{
#if PG_VERSION_NUM >= 180000
	return rte->groupexprs;
#else
	return NIL;
#endif
}

static inline bool
compat_is_grouping_entry(const RangeTblEntry *rte)
{
#if PG_VERSION_NUM >= 180000
	return rte->rtekind == RTE_GROUP;
#else
	return false;
#endif
}

/* 18 puts the grouping expressions back, in the very tree that it is given. */
static inline char *
compat_deparse(Query *query)
{
#if PG_VERSION_NUM >= 180000
	query = copyObject(query);
#endif
	return pg_get_querydef(query, true);
}

/* The expression nodes of SQL/JSON: the constructors of 16, the paths of 17. */
static inline bool
compat_is_json_expression(const Node *node)
{
	switch (nodeTag(node))
	{
#if PG_VERSION_NUM >= 170000
		case T_JsonExpr:
#endif
#if PG_VERSION_NUM >= 160000
		case T_JsonConstructorExpr:
		case T_JsonIsPredicate:
		case T_JsonValueExpr:
			return true;
#endif
		default:
			return false;
	}
}

/* Its nodes that have no value: ON EMPTY or ON ERROR, and JSON_TABLE. */
static inline bool
compat_is_json_clause(const Node *node)
{
#if PG_VERSION_NUM >= 170000
	return IsA(node, JsonBehavior) ||
		   (IsA(node, TableFunc) &&
			((const TableFunc *) node)->functype == TFT_JSON_TABLE);
#else
	return false;
#endif
}

/*
 * Can this raw node become a JsonValueExpr?  That holds its operand twice: as
 * written, and converted to JSON.
 */
static inline bool
compat_is_json_conversion(const Node *node)
{
#if PG_VERSION_NUM >= 160000
	return IsA(node, JsonValueExpr) || IsA(node, JsonIsPredicate);
#else
	return false;
#endif
}

/*
 * An analysed query in which no subquery is reached by two paths, as one that
 * is to be changed in place must be.  SQL/JSON's nodes share their operands.
 */
static inline Query *
compat_unshared(Query *query)
{
#if PG_VERSION_NUM >= 160000
	return copyObject(query);
#else
	return query;
#endif
}

/* In these raw nodes, a path or a DEFAULT, nothing may stand for a literal. */
static inline bool
compat_needs_json_literal(const Node *node)
{
#if PG_VERSION_NUM >= 170000
	return IsA(node, JsonTablePathSpec) || IsA(node, JsonBehavior);
#else
	return false;
#endif
}

/* The column names that a raw JSON_TABLE or one of its columns makes up. */
static inline List *
compat_json_column_names(const Node *node)
{
#if PG_VERSION_NUM >= 170000
	const JsonTableColumn *column = (const JsonTableColumn *) node;
	const JsonTable *table = (const JsonTable *) node;

	if (IsA(node, JsonTableColumn) && column->name != NULL)
		return list_make1(makeString(column->name));
	if (IsA(node, JsonTable) && table->alias != NULL)
		return table->alias->colnames;
#endif
	return NIL;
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

/* 16 adds an argument for the details of a fault. */
static inline int
compat_decode_datetime(char **fields, int *types, int count, int *kind,
					   struct pg_tm *tm, fsec_t *fraction, int *zone)
{
#if PG_VERSION_NUM >= 160000
	DateTimeErrorExtra extra;

	return DecodeDateTime(fields, types, count, kind, tm, fraction, zone,
						  &extra);
#else
	return DecodeDateTime(fields, types, count, kind, tm, fraction, zone);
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

/* Those of a memory context's method "alloc".  17 adds the flags. */
#if PG_VERSION_NUM >= 170000
#define COMPAT_ALLOC_PARAMETERS MemoryContext context, Size size, int flags
#define COMPAT_ALLOC_ARGUMENTS context, size, flags
#else
#define COMPAT_ALLOC_PARAMETERS MemoryContext context, Size size
#define COMPAT_ALLOC_ARGUMENTS context, size
#endif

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

/* From 17 on, the caller may supply the lexer's memory. */
static inline JsonLexContext *
compat_json_lexer(char *json, int length)
{
#if PG_VERSION_NUM >= 170000
	return makeJsonLexContextCstringLen(NULL, json, length,
										GetDatabaseEncoding(), true);
#else
	return makeJsonLexContextCstringLen(json, length, GetDatabaseEncoding(),
										true);
#endif
}

#endif /* AIG_COMPAT_H */
