/*
 * order.c
 *		Making the policy the first thing that a scan asks of a row.
 *
 * A caller's condition that ran on a hidden row could fail with the row's
 * value in its message.  So in the finished plan we find the mark (mark.c) at
 * each scan of a table, and put the policy ahead of every condition that could
 * fail.  Nothing above a scan sees a row that has not passed.
 *
 * This is also the last check of the whole path: a scan of a table without its
 * policy, or a plan node that we do not know, refuses the query.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "parser/parsetree.h"

#include "query/pipeline.h"

static void order_plans(PlannedStmt *statement, List *plans);

pg_noreturn static void
refuse_plan(const char *reason)
{
	ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("the query's plan cannot be proved safe: %s", reason),
			errhint("Tell the user, who can report it to the administrator."));
}

/*
 * The planner has sorted the conditions, cheapest first.  Insert the policy
 * before the first that could fail, and drop the mark and the bare copies of
 * the id filters.
 */
static List *
put_policy_first(List *conditions, List *policy)
{
	List *harmless = NIL;
	List *rest = NIL;
	ListCell *cell;

	foreach(cell, conditions)
	{
		Node *condition = lfirst(cell);

		if (aig_is_mark(condition) || list_member(policy, condition))
			continue;
		if (rest == NIL && aig_is_harmless_comparison(condition))
			harmless = lappend(harmless, condition);
		else
			rest = lappend(rest, condition);
	}
	return list_concat(list_concat(harmless, policy), rest);
}

/*
 * An index may return rows that do not match.  The scan then tests the index's
 * conditions, "recheck", before its own filter, so the policy must lead there
 * too.  "recheck" is NULL for a scan without an index.
 */
static void
order_scan(PlannedStmt *statement, Scan *scan, List **recheck)
{
	RangeTblEntry *rte = rt_fetch(scan->scanrelid, statement->rtable);
	List *notes = aig_take_row_notes(&scan->plan.qual);
	List *policy = NIL;
	ListCell *cell;

	foreach(cell, scan->plan.qual)
		if (aig_is_mark(lfirst(cell)))
			policy = list_concat(policy, aig_marked_policy(lfirst(cell)));

	/*
	 * The alias excuses a scan only if it has no mark: when the planner removes
	 * a self-join, one scan stands for both, under either name.
	 */
	if (policy == NIL && strcmp(rte->eref->aliasname, UNFILTERED_ALIAS) != 0)
		refuse_plan("a table is read without its policy");

	/* A recorded table's notes come last; see rows_read.c. */
	policy = list_concat(policy, aig_row_tries(notes));
	if (policy == NIL)
		return;
	scan->plan.qual =
		list_concat(put_policy_first(scan->plan.qual, policy), notes);
	foreach(cell, recheck ? *recheck : NIL)
	{
		if (!aig_is_harmless_comparison(lfirst(cell)))
		{
			*recheck = put_policy_first(*recheck, copyObject(policy));
			break;
		}
	}
}

static void
order_plan(PlannedStmt *statement, Plan *plan)
{
	if (plan == NULL)
		return;
	check_stack_depth();

	switch (nodeTag(plan))
	{
		case T_SeqScan:
			order_scan(statement, (Scan *) plan, NULL);
			break;
		case T_IndexScan:
			if (((IndexScan *) plan)->indexorderby != NIL)
				refuse_plan("it computes distances inside an index");
			order_scan(statement, (Scan *) plan,
					   &((IndexScan *) plan)->indexqualorig);
			break;
		case T_IndexOnlyScan:
			if (((IndexOnlyScan *) plan)->indexorderby != NIL)
				refuse_plan("it computes distances inside an index");
			order_scan(statement, (Scan *) plan,
					   &((IndexOnlyScan *) plan)->recheckqual);
			break;
		case T_BitmapHeapScan:
			/* Below it are index scans that yield addresses, not rows. */
			order_scan(statement, (Scan *) plan,
					   &((BitmapHeapScan *) plan)->bitmapqualorig);
			return;
		case T_Append:
			order_plans(statement, ((Append *) plan)->appendplans);
			break;
		case T_MergeAppend:
			order_plans(statement, ((MergeAppend *) plan)->mergeplans);
			break;
		case T_SubqueryScan:
			order_plan(statement, ((SubqueryScan *) plan)->subplan);
			break;
		case T_Agg:
		case T_CteScan:
		case T_FunctionScan:
		case T_Gather:
		case T_GatherMerge:
		case T_Group:
		case T_Hash:
		case T_HashJoin:
		case T_IncrementalSort:
		case T_Limit:
		case T_Material:
		case T_Memoize:
		case T_MergeJoin:
		case T_NestLoop:
		case T_ProjectSet:
		case T_RecursiveUnion:
		case T_Result:
		case T_SetOp:
		case T_Sort:
		case T_TableFuncScan:
		case T_Unique:
		case T_ValuesScan:
		case T_WindowAgg:
		case T_WorkTableScan:
			break;
		default:
			refuse_plan(
				"it has a kind of step that the gateway does not know");
	}
	order_plan(statement, plan->lefttree);
	order_plan(statement, plan->righttree);
}

static void
order_plans(PlannedStmt *statement, List *plans)
{
	ListCell *cell;

	foreach(cell, plans)
		order_plan(statement, lfirst(cell));
}

void
aig_order_filters(PlannedStmt *plan)
{
	order_plan(plan, plan->planTree);
	order_plans(plan, plan->subplans);
}
