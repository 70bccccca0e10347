/*
 * pseudonyms.c
 *		Putting a pseudonym in place of a personal column.
 *
 * The wrapper (secure.c) gives pseudonym(column), so nothing that the caller
 * writes ever meets the value.  The function is in no list of check/, and takes
 * the secret from the running query's policy.  So no caller can apply it to a
 * guess, and the secret is in neither the plan nor the audit.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "parser/parse_coerce.h"

#include "query/pipeline.h"

PG_FUNCTION_INFO_V1(aig_column_pseudonym);

/* Like a mask, it has the column's type but not its length. */
Expr *
aig_make_pseudonym(Var *column)
{
	Oid type = TEXTOID;
	Node *value =
		coerce_to_target_type(NULL, (Node *) column, column->vartype, type, -1,
							  COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1);
	Expr *call = (Expr *) makeFuncExpr(
		aig_own_function("pseudonym", 1, &type), type, list_make1(value),
		column->varcollid, column->varcollid, COERCE_EXPLICIT_CALL);

	if (column->vartype == type)
		return call;
	return (Expr *) makeRelabelType(call, column->vartype, -1,
									column->varcollid, COERCE_IMPLICIT_CAST);
}

/* pseudonym(value text) */
Datum
aig_column_pseudonym(PG_FUNCTION_ARGS)
{
	Pipeline *pipeline = aig_running_pipeline();

	if (pipeline == NULL)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("pseudonym() works only inside the gateway"),
				errhint("Use ai_gateway.look_up_pseudonym()."));
	PG_RETURN_TEXT_P(aig_conceal(pipeline->policy, PG_GETARG_TEXT_PP(0)));
}
