/*
 * vetted.c
 *		Calling an ERP function only about rows that the caller can see.
 *
 * invoiceOpen(k, 0) reads invoice k whoever asks.  Such a call is rewritten as
 *
 *		if_visible(NULL::numeric, 'invoiceopen', k, 0)
 *
 * which looks each key up through the secured table, and gives NULL unless all
 * are there.  A key of NULL or 0 means "none", and passes.  Being a function,
 * the guard evaluates each argument once: the key that it checks is the key
 * that it passes on, whatever expression made it.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/analyze.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/numeric.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "compat.h"
#include "query/check/builtins.h"
#include "query/pipeline.h"

/* The guard's own arguments: the result type and the function. */
#define GUARD_ARGS 2

typedef struct KeyArgument
{
	char *table; /* NULL if the argument is no key */
	PlannedStmt *lookup;
	int64 last_visible; /* 0 at first, which always passes */
} KeyArgument;

typedef struct GuardedFunction
{
	Oid funcid;
	FmgrInfo flinfo;
	int nargs;
	Oid *types;
	KeyArgument *arguments;
} GuardedFunction;

PG_FUNCTION_INFO_V1(aig_if_visible);

static GuardedFunction *
find_guarded(const Pipeline *pipeline, Oid funcid)
{
	ListCell *cell;

	foreach(cell, pipeline ? pipeline->guarded_functions : NIL)
		if (((GuardedFunction *) lfirst(cell))->funcid == funcid)
			return lfirst(cell);
	return NULL;
}

static GuardedFunction *
add_guarded(Pipeline *pipeline, Oid funcid, List *key_tables)
{
	GuardedFunction *function = palloc0(sizeof(GuardedFunction));

	function->funcid = funcid;
	fmgr_info(funcid, &function->flinfo);
	get_func_signature(funcid, &function->types, &function->nargs);
	function->arguments = palloc0(function->nargs * sizeof(KeyArgument));
	for (int i = 0; i < function->nargs; i++)
	{
		Oid type = function->types[i];
		char *table = list_nth(key_tables, i);

		if (function->flinfo.fn_retset || IsPolymorphicType(type) ||
			(table && type != NUMERICOID && type != INT4OID &&
			 type != INT8OID))
			aig_refuse_function(get_func_name(funcid), 0);
		function->arguments[i].table = table;
	}
	pipeline->guarded_functions =
		lappend(pipeline->guarded_functions, function);
	return function;
}

/* The look-up goes down the same path as the caller's own query. */
static PlannedStmt *
plan_lookup(Pipeline *pipeline, const char *table)
{
	Pipeline nested = {.policy = pipeline->policy, .trace = pipeline->trace};
	Oid key_type = NUMERICOID;
	Query *query;

	nested.sql = psprintf(
		"SELECT FROM %s WHERE %s = $1",
		quote_qualified_identifier(
			get_namespace_name(aig_policy_erp(pipeline->policy)), table),
		quote_identifier(psprintf("%s_id", table)));
	query = parse_analyze_fixedparams(
		linitial(raw_parser(nested.sql, RAW_PARSE_DEFAULT)), nested.sql,
		&key_type, 1, NULL);
	aig_secure(&nested, query);

	pipeline->secured.partial =
		list_concat_unique(pipeline->secured.partial, nested.secured.partial);
	pipeline->reads = list_concat(pipeline->reads, nested.reads);
	return aig_plan(&nested, query, 0);
}

static bool
is_literal_none(Node *argument)
{
	Const *literal = (Const *) strip_implicit_coercions(argument);

	return IsA(literal, Const) &&
		   (literal->constisnull || (literal->consttype == INT4OID &&
									 DatumGetInt32(literal->constvalue) == 0));
}

/* Rewrites the call in place, if it is to an ERP function that reads. */
void
aig_guard_erp_call(Pipeline *pipeline, FuncExpr *call)
{
	static const Oid guard_types[] = {ANYELEMENTOID, REGPROCEDUREOID, ANYOID};
	GuardedFunction *function = find_guarded(pipeline, call->funcid);
	HeapTuple definition;
	ListCell *cell;

	if (function == NULL)
	{
		VettedFunction *vetted =
			aig_builtin_function_allowed(call->funcid)
				? NULL
				: aig_vetted_function(pipeline->policy, call->funcid);

		if (vetted == NULL || vetted->key_tables == NIL)
			return;
		function = add_guarded(pipeline, call->funcid, vetted->key_tables);
	}

	/* Put named arguments in order, and supply the defaults. */
	definition = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(call->funcid));
	call->args = expand_function_arguments(call->args, false,
										   call->funcresulttype, definition);
	foreach(cell, call->args)
	{
		KeyArgument *key = &function->arguments[foreach_current_index(cell)];

		if (key->table && !key->lookup && !is_literal_none(lfirst(cell)))
			key->lookup = plan_lookup(pipeline, key->table);
	}

	call->args = list_concat(
		list_make2(makeNullConst(call->funcresulttype, -1, call->funccollid),
				   makeConst(REGPROCEDUREOID, -1, InvalidOid, sizeof(Oid),
							 ObjectIdGetDatum(call->funcid), false, true)),
		call->args);
	call->funcid =
		aig_own_function("if_visible", lengthof(guard_types), guard_types);
	call->funcvariadic = false;
	call->funcformat = COERCE_EXPLICIT_CALL;
}

static bool
row_exists(PlannedStmt *lookup, Datum key)
{
	ParamListInfo params = makeParamList(1);
	QueryDesc *desc;
	bool exists;

	params->params[0] =
		(ParamExternData){key, false, PARAM_FLAG_CONST, NUMERICOID};
	desc = CreateQueryDesc(lookup, "", GetActiveSnapshot(), InvalidSnapshot,
						   None_Receiver, params, NULL, 0);
	ExecutorStart(desc, 0);
	compat_run_executor(desc, 1);
	exists = desc->estate->es_processed > 0;
	ExecutorFinish(desc);
	ExecutorEnd(desc);
	FreeQueryDesc(desc);
	return exists;
}

static bool
key_is_visible(KeyArgument *key, Oid type, Datum value)
{
	Numeric id =
		type == NUMERICOID
			? DatumGetNumeric(value)
			: int64_to_numeric(type == INT4OID ? DatumGetInt32(value)
											   : DatumGetInt64(value));
	bool overflow;
	int32 whole;

	if (DatumGetBool(
			DirectFunctionCall2(numeric_eq, NumericGetDatum(id),
								NumericGetDatum(int64_to_numeric(0)))) ||
		DatumGetBool(DirectFunctionCall2(
			numeric_eq, NumericGetDatum(id),
			NumericGetDatum(int64_to_numeric(key->last_visible)))))
		return true;
	if (key->lookup == NULL || !row_exists(key->lookup, NumericGetDatum(id)))
		return false;

	/* Currencies, tenants and orgs repeat from row to row. */
	whole = numeric_int4_opt_error(id, &overflow);
	key->last_visible = overflow ? 0 : whole;
	return true;
}

Datum
aig_if_visible(PG_FUNCTION_ARGS)
{
	LOCAL_FCINFO(inner, FUNC_MAX_ARGS);
	GuardedFunction *function =
		PG_ARGISNULL(1)
			? NULL
			: find_guarded(aig_running_pipeline(), PG_GETARG_OID(1));
	Datum result;

	if (function == NULL || PG_NARGS() != GUARD_ARGS + function->nargs)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("if_visible() works only inside the gateway"),
				errhint("Call the ERP's function itself."));

	InitFunctionCallInfoData(*inner, &function->flinfo, function->nargs,
							 PG_GET_COLLATION(), NULL, NULL);
	for (int i = 0; i < function->nargs; i++)
	{
		NullableDatum argument = fcinfo->args[GUARD_ARGS + i];
		KeyArgument *key = &function->arguments[i];

		if (argument.isnull
				? function->flinfo.fn_strict
				: key->table &&
					  !key_is_visible(key, function->types[i], argument.value))
			PG_RETURN_NULL();
		inner->args[i] = argument;
	}

	result = FunctionCallInvoke(inner);
	fcinfo->isnull = inner->isnull;
	return result;
}
