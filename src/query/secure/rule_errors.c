/*
 * rule_errors.c
 *		Keeping quiet about why a validation rule failed on a row.
 *
 * A rule sees masked columns and the rows that it is about to hide, so an
 * error inside it may quote either.  In the finished plan the rules of a scan
 * become
 *
 *		leave_rule(enter_rule(), <rules>)
 *
 * and between the two calls an error context callback gives any error a code
 * of ours.  The gate replaces the message of an error with that code.  A code,
 * unlike a flag in memory, also reaches the gate from a parallel worker.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"

#include "query/pipeline.h"

PG_FUNCTION_INFO_V1(aig_enter_rule);
PG_FUNCTION_INFO_V1(aig_leave_rule);

static void
blame_rule(void *arg)
{
	int category = ERRCODE_TO_CATEGORY(geterrcode());

	if (category != ERRCODE_OPERATOR_INTERVENTION &&
		category != ERRCODE_INSUFFICIENT_RESOURCES)
		errcode(ERRCODE_AIG_RULE_FAILED);
}

static ErrorContextCallback in_rule = {.callback = blame_rule};

/*
 * Rules nest when a translation's rule tests its base row.  Only the outermost
 * call returns true, and so only its leave_rule() removes the callback.
 */
Datum
aig_enter_rule(PG_FUNCTION_ARGS)
{
	for (ErrorContextCallback *c = error_context_stack; c; c = c->previous)
		if (c == &in_rule)
			PG_RETURN_BOOL(false);
	in_rule.previous = error_context_stack;
	error_context_stack = &in_rule;
	PG_RETURN_BOOL(true);
}

Datum
aig_leave_rule(PG_FUNCTION_ARGS)
{
	if (PG_GETARG_BOOL(0) && error_context_stack == &in_rule)
		error_context_stack = in_rule.previous;
	PG_RETURN_BOOL(!PG_ARGISNULL(1) && PG_GETARG_BOOL(1));
}

static Expr *
call(const char *name, List *args)
{
	static const Oid types[] = {BOOLOID, BOOLOID};

	return (Expr *) makeFuncExpr(
		aig_own_function(name, list_length(args), types), BOOLOID, args,
		InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
}

Expr *
aig_silence_rules(Expr *rules)
{
	return call("leave_rule", list_make2(call("enter_rule", NIL), rules));
}
