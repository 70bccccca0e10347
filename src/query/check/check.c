/*
 * check.c
 *		Accepting an analysed query, node by node.
 *
 * Only what is listed passes: node types here, built-in functions and types
 * in builtins.c, the ERP's functions in the policy.  Functions are judged by
 * their resolved OID, however the call was written: as an operator, a cast, a
 * field, an item of FROM or a sort order.  Views are still unexpanded, so all
 * that is seen here is the caller's own: calls written in a view are the
 * ERP's, and are neither checked nor guarded.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "compat.h"
#include "query/check/builtins.h"
#include "query/parse/input.h"
#include "query/parse/relations.h"
#include "query/pipeline.h"

static bool check_node(Node *node, Pipeline *pipeline);

pg_noreturn static void
refuse(const char *what, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("%s is not allowed", what), errhint("%s", hint));
}

/* Only a plain call can be guarded, so only there may a function read. */
static void
check_function(Pipeline *pipeline, Oid funcid, bool plain_call)
{
	VettedFunction *vetted;

	if (aig_builtin_function_allowed(funcid) ||
		aig_is_matching_function(funcid) || aig_is_missing_rate(funcid))
		return;
	vetted = aig_vetted_function(pipeline->policy, funcid);
	if (vetted == NULL || (vetted->key_tables != NIL && !plain_call))
		aig_refuse_function(get_func_name(funcid), 0);
}

static void
check_operator(Pipeline *pipeline, Oid opno)
{
	if (OidIsValid(opno))
		check_function(pipeline, get_opcode(opno), false);
}

/* The row of a table that the caller may read, or an array of such rows. */
static bool
is_erp_row_type(Pipeline *pipeline, Oid type)
{
	Oid element = get_element_type(type);
	Oid relid = get_typ_typrelid(OidIsValid(element) ? element : type);

	return OidIsValid(relid) &&
		   aig_table_policy(pipeline->policy, relid)->access == TABLE_READABLE;
}

static void
check_type(Pipeline *pipeline, Oid type)
{
	if (!aig_builtin_type_allowed(type) && !is_erp_row_type(pipeline, type))
		refuse(
			psprintf("type \"%s\"", format_type_be(type)),
			"Use an ordinary PostgreSQL type, such as text, numeric, date, timestamp or jsonb.");
}

static void
check_value_function(const SQLValueFunction *function)
{
	if (function->type == NAMEOID)
		refuse("asking for the database's user, schema or name",
			   "These describe the gateway, not the ERP user.");
}

static void
check_range_entry(Pipeline *pipeline, RangeTblEntry *rte)
{
	switch (rte->rtekind)
	{
		case RTE_RELATION:
			if (!aig_is_exempt_alias(rte->alias))
				aig_require_readable(
					aig_table_policy(pipeline->policy, rte->relid));
			break;
		case RTE_SUBQUERY:
			if (aig_relation_name(rte) != NULL)
				aig_require_closed_relation(rte);
			break;
		case RTE_JOIN:
		case RTE_FUNCTION:
		case RTE_VALUES:
		case RTE_CTE:
		case RTE_RESULT:
			break;
		default:
			if (compat_is_grouping_entry(rte) ||
				(rte->rtekind == RTE_TABLEFUNC &&
				 compat_is_json_clause((Node *) rte->tablefunc)))
				break;
			refuse("this kind of FROM item",
				   "Use tables, subqueries, VALUES and functions.");
	}
}

/* Is the node an expression, once all that it calls has been checked? */
static bool
check_expression(Node *node, Pipeline *pipeline)
{
	ListCell *cell;

	switch (nodeTag(node))
	{
		case T_FuncExpr:
			check_function(pipeline, ((FuncExpr *) node)->funcid, true);
			return true;
		case T_Aggref:
			check_function(pipeline, ((Aggref *) node)->aggfnoid, false);
			return true;
		case T_WindowFunc:
			check_function(pipeline, ((WindowFunc *) node)->winfnoid, false);
			return true;
		case T_OpExpr:
		case T_DistinctExpr:
		case T_NullIfExpr:
			check_operator(pipeline, ((OpExpr *) node)->opno);
			return true;
		case T_ScalarArrayOpExpr:
			check_operator(pipeline, ((ScalarArrayOpExpr *) node)->opno);
			return true;
		case T_RowCompareExpr:
			foreach(cell, ((RowCompareExpr *) node)->opnos)
				check_operator(pipeline, lfirst_oid(cell));
			return true;
		case T_SQLValueFunction:
			check_value_function((SQLValueFunction *) node);
			return true;
		case T_Param:
			if (((Param *) node)->paramkind != PARAM_SUBLINK)
				ereport(
					ERROR, errcode(ERRCODE_INDETERMINATE_DATATYPE),
					errmsg("could not determine the type of parameter $%d",
						   ((Param *) node)->paramid),
					errhint("Add a cast, as in $1::numeric[] or $1::jsonb."));
			return true;
		case T_ArrayCoerceExpr:
		case T_ArrayExpr:
		case T_BoolExpr:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
		case T_CoerceViaIO:
		case T_CollateExpr:
		case T_Const:
		case T_FieldSelect:
		case T_GroupingFunc:
		case T_MinMaxExpr:
		case T_NamedArgExpr:
		case T_NullTest:
		case T_RelabelType:
		case T_RowExpr:
		case T_SubLink:
		case T_SubscriptingRef:
			return true;
		default:
			return compat_is_json_expression(node);
	}
}

static bool
check_query(Query *query, Pipeline *pipeline)
{
	if (query->commandType != CMD_SELECT || query->utilityStmt != NULL ||
		query->hasModifyingCTE || query->rowMarks != NIL)
		refuse("writing or locking", "The gateway only reads.");
	return query_tree_walker(query, check_node, pipeline,
							 QTW_EXAMINE_RTES_BEFORE | QTW_EXAMINE_SORTGROUP);
}

/* The call in pg_typeof(x)::text, which names.c has written; else NULL. */
static Node *
type_question_in(Node *node)
{
	CoerceViaIO *cast = (CoerceViaIO *) node;

	return IsA(node, CoerceViaIO) && cast->resulttype == TEXTOID &&
				   IsA(cast->arg, FuncExpr) &&
				   ((FuncExpr *) cast->arg)->funcid == F_PG_TYPEOF
			   ? (Node *) cast->arg
			   : NULL;
}

static bool
check_node(Node *node, Pipeline *pipeline)
{
	if (node == NULL)
		return false;
	CHECK_FOR_INTERRUPTS();
	if (type_question_in(node) != NULL)
		return expression_tree_walker(type_question_in(node), check_node,
									  pipeline);

	switch (nodeTag(node))
	{
		case T_Query:
			return check_query((Query *) node, pipeline);
		case T_RangeTblEntry:
			check_range_entry(pipeline, (RangeTblEntry *) node);
			return false;
		case T_Var:
			/* A column may be of any type; what is done with it is checked. */
			if (((Var *) node)->varattno < 0)
				refuse(
					"reading a system column",
					"Use the table's key and its Created and Updated columns.");
			return false;
		case T_SortGroupClause:
			check_operator(pipeline, ((SortGroupClause *) node)->eqop);
			check_operator(pipeline, ((SortGroupClause *) node)->sortop);
			return false;
		case T_CTECycleClause:
		case T_CTESearchClause:
		case T_CommonTableExpr:
		case T_FromExpr:
		case T_JoinExpr:
		case T_List:
		case T_RangeTblFunction:
		case T_RangeTblRef:
		case T_SetOperationStmt:
		case T_TargetEntry:
		case T_WindowClause:
			break;
		default:
			if (compat_is_json_clause(node))
				break;
			if (!check_expression(node, pipeline))
				refuse(
					"this kind of expression",
					"XML and domains are not supported; use text or JSON functions.");
			check_type(pipeline, exprType(node));
	}
	return expression_tree_walker(node, check_node, pipeline);
}

/* The guards would not pass the check, so they go in after it. */
static bool
guard_calls(Node *node, Pipeline *pipeline)
{
	if (node == NULL)
		return false;
	CHECK_FOR_INTERRUPTS();
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, guard_calls, pipeline,
								 QTW_IGNORE_JOINALIASES);

	expression_tree_walker(node, guard_calls, pipeline);
	if (IsA(node, FuncExpr))
		aig_guard_erp_call(pipeline, (FuncExpr *) node);
	else if (IsA(node, CoerceViaIO))
		aig_guard_date_cast((CoerceViaIO *) node);
	return false;
}

void
aig_check(Pipeline *pipeline, Query *query)
{
	check_query(query, pipeline);
	guard_calls((Node *) query, pipeline);
}
