/*
 * act.c
 *		The way into every administrative function.
 *
 * Each function of schema ai_gateway that is not a tool is aig_act().  It calls
 * its body, the internal function of the same name and arguments, as the keeper.
 * See declare_act() in schema/base/declare.sql.  A portal's functions are
 * aig_portal_act(), which first makes sure that a portal is calling.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "fmgr.h"
#include "nodes/value.h"
#include "parser/parse_func.h"
#include "utils/lsyscache.h"

#include "policy/snapshot.h"
#include "rights/rights.h"
#include "version.h"

PG_FUNCTION_INFO_V1(aig_act);
PG_FUNCTION_INFO_V1(aig_portal_act);

/* It is kept from row to row, for a body that returns a set. */
static FmgrInfo *
find_body(const FmgrInfo *act)
{
	FmgrInfo *body = MemoryContextAlloc(act->fn_mcxt, sizeof(FmgrInfo));
	List *name = list_make2(makeString(AIG_INTERNAL_SCHEMA),
							makeString(get_func_name(act->fn_oid)));
	Oid *types;
	int count;

	get_func_signature(act->fn_oid, &types, &count);
	fmgr_info_cxt(LookupFuncName(name, count, types, false), body,
				  act->fn_mcxt);
	fmgr_info_set_expr(act->fn_expr, body);
	return body;
}

/* "prelude" is a statement to run before the body, or NULL. */
static Datum
call_body(FunctionCallInfo fcinfo, const char *prelude)
{
	LOCAL_FCINFO(inner, FUNC_MAX_ARGS);
	Loan loan;
	Datum result;

	aig_require_matching_version();
	loan = aig_borrow(KEEPER_ROLE, OWN_SEARCH_PATH);
	aig_set("row_security", "on"); /* the keeper reads the audit by a policy */
	aig_set(AIG_CHECK_SNAPSHOTS, "on");
	if (prelude != NULL)
	{
		SPI_connect();
		SPI_execute(prelude, false, 0);
		SPI_finish();
	}
	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->flinfo->fn_extra = find_body(fcinfo->flinfo);

	memcpy(inner, fcinfo, SizeForFunctionCallInfo(fcinfo->nargs));
	inner->flinfo = fcinfo->flinfo->fn_extra;
	result = FunctionCallInvoke(inner);
	fcinfo->isnull = inner->isnull;

	aig_give_back(loan);
	return result;
}

Datum
aig_act(PG_FUNCTION_ARGS)
{
	return call_body(fcinfo, NULL);
}

Datum
aig_portal_act(PG_FUNCTION_ARGS)
{
	return call_body(fcinfo, "SELECT enter_portal()");
}
