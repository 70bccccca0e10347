/*
 * mark.c
 *		Carrying a table's policy through the planner in one piece.
 *
 * The planner takes conditions apart, turns subqueries into joins and runs
 * the cheapest condition first.  To find the policy again afterwards, we hand
 * it over as the arguments of one function call, which the planner can neither
 * split nor move away from the scan, and which no caller can write.  That call
 * is the "mark":
 *
 *		WHERE policy(<id filters>, <conditions>) AND <id filters>
 *
 * The bare copies of the id filters, which cannot fail, are there for indexes
 * and estimates.  order.c takes out both the call and the copies.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"

#include "query/pipeline.h"

PG_FUNCTION_INFO_V1(aig_policy_mark);
PG_FUNCTION_INFO_V1(aig_policy_mark_support);

static Oid
mark_function(void)
{
	static const Oid types[] = {BOOLOID, BOOLOID};
	static uint64 catalog_version;
	static Oid funcid;

	if (catalog_version != aig_catalog_version())
	{
		funcid = aig_own_function("policy", lengthof(types), types);
		catalog_version = aig_catalog_version();
	}
	return funcid;
}

/*
 * "ctid IS NOT NULL", which is always true.  The planner would move a mark that
 * names no column of its table out of the scan.
 */
static Node *
any_row(void)
{
	NullTest *test = makeNode(NullTest);

	test->arg = (Expr *) makeVar(1, SelfItemPointerAttributeNumber, TIDOID, -1,
								 InvalidOid, 0);
	test->nulltesttype = IS_NOT_NULL;
	test->location = -1;
	return (Node *) test;
}

void
aig_mark_policy(Wrapper *wrapper)
{
	RangeTblEntry *relation = linitial(wrapper->query->rtable);
	List *id_filters = wrapper->id_filters;
	FuncExpr *mark;

	/* A view has no scan; its base tables carry the marks. */
	if (relation->rtekind != RTE_RELATION)
		return;
	if (id_filters == NIL && wrapper->conditions == NIL)
	{
		relation->eref = makeAlias(UNFILTERED_ALIAS, relation->eref->colnames);
		return;
	}

	mark = makeFuncExpr(mark_function(), BOOLOID,
						list_make2(id_filters ? make_ands_explicit(id_filters)
											  : (Expr *) any_row(),
								   make_ands_explicit(wrapper->conditions)),
						InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
	wrapper->query->jointree->quals =
		(Node *) make_ands_explicit(lcons(mark, copyObject(id_filters)));
}

bool
aig_is_mark(Node *clause)
{
	return IsA(clause, FuncExpr) &&
		   ((FuncExpr *) clause)->funcid == mark_function();
}

/* The conditions that a mark in a finished plan holds. */
List *
aig_marked_policy(FuncExpr *mark)
{
	List *policy = list_copy(make_ands_implicit(linitial(mark->args)));
	Expr *rules = lsecond(mark->args);

	if (make_ands_implicit(rules) != NIL)
		policy = lappend(policy, aig_silence_rules(rules));
	return policy;
}

/* Not reached through the gateway, since order.c unwraps every mark. */
Datum
aig_policy_mark(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(PG_GETARG_BOOL(0) && PG_GETARG_BOOL(1));
}

/*
 * Tell the planner how many rows pass a mark.  Only the conditions count: it
 * has allowed for the id filters already, through their bare copies.
 */
Datum
aig_policy_mark_support(PG_FUNCTION_ARGS)
{
	SupportRequestSelectivity *request =
		(SupportRequestSelectivity *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestSelectivity))
		PG_RETURN_POINTER(NULL);
	request->selectivity = clause_selectivity(
		request->root, lsecond(request->args), request->varRelid,
		request->jointype, request->sjinfo);
	PG_RETURN_POINTER(request);
}
