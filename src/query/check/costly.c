/*
 * costly.c
 *		Keep built-ins that ignore interrupts from outlasting the time limit.
 *
 * The time limit is a query cancel, and takes effect only where the running
 * code checks for one.  translate() on two strings of 100 kB does not check
 * for a minute.  Such a call cannot be stopped, so it must not start.
 *
 * Each function in costly_rules.c has a guard: a function bounded_<name> in
 * our schema, with the same signature and properties, which weighs its
 * arguments and then calls the built-in.  We point the caller's expressions at
 * the guards.  Being ordinary functions, they hold wherever an expression is
 * evaluated, constant folding and parallel workers included, and they deparse
 * to SQL that runs.
 *
 * An operator keeps its OID and changes only its function, so that indexes and
 * estimates still know it.  That will not do for an operator with a negator,
 * which among ours means the LIKE family: the planner rewrites NOT (a LIKE b)
 * as a NOT LIKE b, and looks the function up afresh.  These are replaced by
 * operators of our own, which have no negator.  No index knows those, so the
 * planner is given the built-in back if the pattern folds to a cheap constant.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "policy/evidence.h"
#include "query/check/costly.h"
#include "query/check/costly_rules.h"

#define GUARD_PREFIX "bounded_"

/* What a guard keeps from call to call. */
typedef struct Guard
{
	const CostRule *rule;
	FmgrInfo builtin;
} Guard;

PG_FUNCTION_INFO_V1(aig_costly_builtins);
PG_FUNCTION_INFO_V1(aig_bounded_call);
PG_FUNCTION_INFO_V1(aig_bounded_like_support);
PG_FUNCTION_INFO_V1(aig_bounded_tsquery_input);

/*
 * The look-ups go by exact name and types, so that neither the search path
 * nor overloading has a say.
 */
static Oid
find_function(Oid schema, const char *name, const Oid *types, int count)
{
	Oid funcid = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid,
								 CStringGetDatum(name),
								 PointerGetDatum(buildoidvector(types, count)),
								 ObjectIdGetDatum(schema));

	if (!OidIsValid(funcid))
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("function \"%s\" is not installed", name),
			 errhint(
				 "Ask the administrator to run ALTER EXTENSION ai_gateway UPDATE.")));
	return funcid;
}

/* The function "name" in "schema" that has the argument types of "funcid". */
static Oid
find_twin(Oid funcid, Oid schema, const char *name)
{
	Oid *types;
	int count;

	get_func_signature(funcid, &types, &count);
	return find_function(schema, name, types, count);
}

static Oid
guard_of(Oid builtin)
{
	return find_twin(builtin, get_namespace_oid(AIG_INTERNAL_SCHEMA, false),
					 psprintf(GUARD_PREFIX "%s", get_func_name(builtin)));
}

static const CostRule *
rule_of_guard(Oid guard)
{
	const char *name = get_func_name(guard);
	const CostRule *rule = NULL;

	if (strncmp(name, GUARD_PREFIX, strlen(GUARD_PREFIX)) == 0)
		rule = aig_cost_rule(find_twin(guard, PG_CATALOG_NAMESPACE,
									   name + strlen(GUARD_PREFIX)));
	if (rule == NULL)
		elog(ERROR, "function \"%s\" guards no built-in", name);
	return rule;
}

/* The LIKE operator in "schema" that "funcid" implements. */
static Oid
like_operator(Oid funcid, Oid schema)
{
	static const char *const names[] = {"~~", "!~~", "~~*", "!~~*"};
	Oid *types;
	int count;

	get_func_signature(funcid, &types, &count);
	for (size_t i = 0; i < lengthof(names); i++)
	{
		Oid opno = GetSysCacheOid4(
			OPERNAMENSP, Anum_pg_operator_oid, CStringGetDatum(names[i]),
			ObjectIdGetDatum(types[0]), ObjectIdGetDatum(types[1]),
			ObjectIdGetDatum(schema));

		if (OidIsValid(opno) && get_opcode(opno) == funcid)
			return opno;
	}
	elog(ERROR, "function %u implements no LIKE operator", funcid);
}

static void
bound_operator(Oid *opno, Oid *opfuncid)
{
	*opfuncid = guard_of(*opfuncid);
	if (OidIsValid(get_negator(*opno)))
		*opno = like_operator(*opfuncid, get_func_namespace(*opfuncid));
}

/*
 * A cheap call is left as it is, and so still matches an index on the same
 * expression.  A rule's pattern never has a default.
 */
static bool
needs_guard(Oid funcid, List *args)
{
	const CostRule *rule = aig_cost_rule(funcid);

	return rule != NULL &&
		   !aig_pattern_is_cheap(rule, list_nth(args, rule->pattern));
}

/* x LIKE ANY (ARRAY['a%', 'b%']) is as cheap as its cases written out. */
static bool
any_needs_guard(const ScalarArrayOpExpr *any)
{
	const CostRule *rule = aig_cost_rule(any->opfuncid);
	Node *array = lsecond(any->args);
	ListCell *cell;

	if (rule == NULL)
		return false;
	if (!IsA(array, ArrayExpr) || ((ArrayExpr *) array)->multidims)
		return true;

	foreach(cell, ((ArrayExpr *) array)->elements)
	{
		if (!aig_pattern_is_cheap(rule, lfirst(cell)))
			return true;
	}
	return false;
}

/* A cast through text calls no function of its own, so guard its input. */
static void
bound_tsquery_cast(CoerceViaIO *cast)
{
	Node *input = (Node *) cast->arg;
	Oid type = exprType(input);
	Oid anyelement = ANYELEMENTOID;
	Oid guard;

	/* Constants and names are short. */
	if (IsA(input, Const) || get_typlen(type) != -1)
		return;

	guard = find_function(get_namespace_oid(AIG_INTERNAL_SCHEMA, false),
						  GUARD_PREFIX "tsquery_input", &anyelement, 1);
	if (IsA(input, FuncExpr) && ((FuncExpr *) input)->funcid == guard)
		return;

	cast->arg = (Expr *) makeFuncExpr(
		guard, type, list_make1(input), exprCollation(input),
		exprCollation(input), COERCE_EXPLICIT_CALL);
}

void
aig_bound_costly_call(Node *node)
{
	if (IsA(node, FuncExpr))
	{
		FuncExpr *call = (FuncExpr *) node;

		if (needs_guard(call->funcid, call->args))
		{
			call->funcid = guard_of(call->funcid);
			call->funcformat = COERCE_EXPLICIT_CALL;
		}
	}
	else if (IsA(node, OpExpr))
	{
		OpExpr *op = (OpExpr *) node;

		set_opfuncid(op);
		if (needs_guard(op->opfuncid, op->args))
			bound_operator(&op->opno, &op->opfuncid);
	}
	else if (IsA(node, ScalarArrayOpExpr))
	{
		ScalarArrayOpExpr *any = (ScalarArrayOpExpr *) node;

		set_sa_opfuncid(any);
		if (any_needs_guard(any))
			bound_operator(&any->opno, &any->opfuncid);
	}
	else if (IsA(node, CoerceViaIO))
	{
		CoerceViaIO *cast = (CoerceViaIO *) node;

		if (cast->resulttype == TSQUERYOID ||
			cast->resulttype == TSQUERYARRAYOID)
			bound_tsquery_cast(cast);
	}
}

/*
 * The body of every guard.
 */
Datum
aig_bounded_call(PG_FUNCTION_ARGS)
{
	FmgrInfo *flinfo = fcinfo->flinfo;
	Guard *guard = flinfo->fn_extra;
	LOCAL_FCINFO(inner, FUNC_MAX_ARGS);
	Datum result;

	if (guard == NULL)
	{
		guard = MemoryContextAlloc(flinfo->fn_mcxt, sizeof(Guard));
		guard->rule = rule_of_guard(flinfo->fn_oid);
		fmgr_info_cxt(guard->rule->funcid, &guard->builtin, flinfo->fn_mcxt);
		fmgr_info_set_expr(flinfo->fn_expr, &guard->builtin);
		flinfo->fn_extra = guard;
	}

	/* The executor does not check between the elements of ANY (...). */
	CHECK_FOR_INTERRUPTS();
	aig_check_cost(guard->rule, fcinfo);

	/* The built-in needs an fn_extra of its own. */
	memcpy(inner, fcinfo, SizeForFunctionCallInfo(fcinfo->nargs));
	inner->flinfo = &guard->builtin;
	result = FunctionCallInvoke(inner);
	fcinfo->isnull = inner->isnull;
	return result;
}

/*
 * Planner support for the guards of LIKE.  By now the pattern is folded, so
 * upper('abc') || '%' can be seen to be cheap, and can use an index.
 */
Datum
aig_bounded_like_support(PG_FUNCTION_ARGS)
{
	Node *request = (Node *) PG_GETARG_POINTER(0);
	FuncExpr *call;
	const CostRule *rule;
	Expr *like;

	if (!IsA(request, SupportRequestSimplify))
		PG_RETURN_POINTER(NULL);

	call = ((SupportRequestSimplify *) request)->fcall;
	rule = rule_of_guard(call->funcid);
	if (!aig_pattern_is_cheap(rule, lsecond(call->args)))
		PG_RETURN_POINTER(NULL);

	like = make_opclause(like_operator(rule->funcid, PG_CATALOG_NAMESPACE),
						 BOOLOID, false, linitial(call->args),
						 lsecond(call->args), InvalidOid, call->inputcollid);
	set_opfuncid((OpExpr *) like);
	PG_RETURN_POINTER(like);
}

Datum
aig_bounded_tsquery_input(PG_FUNCTION_ARGS)
{
	aig_check_tsquery_input(fcinfo);
	PG_RETURN_DATUM(PG_GETARG_DATUM(0));
}

/*
 * The functions that need a guard, for the install script.
 */
Datum
aig_costly_builtins(PG_FUNCTION_ARGS)
{
	FuncCallContext *context;
	Oid funcid;

	if (SRF_IS_FIRSTCALL())
		SRF_FIRSTCALL_INIT();
	context = SRF_PERCALL_SETUP();

	funcid = aig_cost_rules[context->call_cntr].funcid;
	if (!OidIsValid(funcid))
		SRF_RETURN_DONE(context);
	SRF_RETURN_NEXT(context, ObjectIdGetDatum(funcid));
}
