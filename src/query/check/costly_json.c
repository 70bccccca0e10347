/*
 * costly_json.c
 *		Bounding the paths of JSON_VALUE, JSON_QUERY, JSON_EXISTS and JSON_TABLE.
 *
 * These cost what jsonb_path_query() does, but call no function that costly.c
 * could replace.  So the guards go on their inputs:
 *
 *		JSON_VALUE(bounded_json_document(doc, <paths>, <allowance>), <path>
 *				   PASSING bounded_json_variable(x) AS x)
 *
 * No guard sees all the inputs, and to evaluate one twice could give two
 * values.  Hence the path must be a constant, and variables have a fixed
 * allowance, which the document's guard takes to be used up.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "query/check/costly.h"
#include "query/check/costly_rules.h"
#include "query/pipeline.h"

#define MAX_VARIABLE_BYTES 1024

/* As jsonb, a value of type json can hold a JEntry for every two bytes. */
#define VARIABLE_ALLOWANCE (2 * MAX_VARIABLE_BYTES)

#define PATH_FUNCTIONS_HINT "Use jsonb_path_query() or its like."

PG_FUNCTION_INFO_V1(aig_bounded_json_document);
PG_FUNCTION_INFO_V1(aig_bounded_json_variable);

/* Put a guard, which returns its first argument, around "input". */
static Node *
guard_input(Node *input, Oid guard, List *more_args)
{
	if (IsA(input, FuncExpr) && ((FuncExpr *) input)->funcid == guard)
		return input;
	input = compat_json_operand(input);
	return (Node *) makeFuncExpr(guard, exprType(input),
								 lcons(input, more_args), exprCollation(input),
								 exprCollation(input), COERCE_EXPLICIT_CALL);
}

static Const *
path_array(List *paths)
{
	ArrayBuildState *array =
		initArrayResult(JSONPATHOID, CurrentMemoryContext, false);
	ListCell *cell;

	foreach(cell, paths)
	{
		Const *path = lfirst(cell);

		if (!IsA(path, Const))
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("an SQL/JSON path must be a literal"),
					errhint(PATH_FUNCTIONS_HINT));
		if (!path->constisnull)
			accumArrayResult(array, path->constvalue, false, JSONPATHOID,
							 CurrentMemoryContext);
	}
	return makeConst(JSONPATHARRAYOID, -1, InvalidOid, -1,
					 makeArrayResult(array, CurrentMemoryContext), false,
					 false);
}

void
aig_bound_json_paths(Node *node)
{
	static const Oid document_types[] = {JSONBOID, JSONPATHARRAYOID, INT4OID};
	static const Oid variable_type = ANYELEMENTOID;
	JsonPathUse use = compat_json_path_use(node);
	Const *allowance;
	ListCell *cell;

	if (use.document == NULL)
		return;

	/* The result is converted inside the node, out of any guard's reach. */
	if (use.result_type == TSQUERYOID || use.result_type == TSQUERYARRAYOID)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("an SQL/JSON path cannot return tsquery"),
				errhint("Return text, and cast that."));

	allowance = makeConst(
		INT4OID, -1, InvalidOid, sizeof(int32),
		Int32GetDatum(use.variables ? VARIABLE_ALLOWANCE : 0), false, true);
	*use.document =
		guard_input(*use.document,
					aig_own_function("bounded_json_document",
									 lengthof(document_types), document_types),
					list_make2(path_array(use.paths), allowance));
	foreach(cell, use.variables)
		if (get_typlen(exprType(lfirst(cell))) == -1)
			lfirst(cell) = guard_input(
				lfirst(cell),
				aig_own_function("bounded_json_variable", 1, &variable_type),
				NIL);
}

Datum
aig_bounded_json_document(PG_FUNCTION_ARGS)
{
	ArrayIterator paths =
		array_create_iterator(PG_GETARG_ARRAYTYPE_P(1), 0, NULL);
	Datum path;
	bool isnull;

	while (array_iterate(paths, &path, &isnull))
		if (!isnull)
			aig_check_json_path(path, PG_GETARG_DATUM(0), PG_GETARG_INT32(2));
	PG_RETURN_DATUM(PG_GETARG_DATUM(0));
}

Datum
aig_bounded_json_variable(PG_FUNCTION_ARGS)
{
	Datum value = PG_GETARG_DATUM(0);

	if (get_typlen(get_fn_expr_argtype(fcinfo->flinfo, 0)) == -1 &&
		toast_raw_datum_size(value) > VARHDRSZ + MAX_VARIABLE_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a value in PASSING is larger than %d bytes",
					   MAX_VARIABLE_BYTES),
				errhint(PATH_FUNCTIONS_HINT));
	PG_RETURN_DATUM(value);
}
