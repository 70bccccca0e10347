/*
 * retired.c
 *		C functions that only the install scripts of earlier releases name.
 *
 * Such a script must still load, for a dump to be restored or a cluster to be
 * upgraded before the extension is updated.
 */
#include "postgres.h"

#include "fmgr.h"
#include "funcapi.h"

#include "version.h"

#define RETIRED(name)                                                         \
	PG_FUNCTION_INFO_V1(name);                                                \
	Datum name(PG_FUNCTION_ARGS)                                              \
	{                                                                         \
		aig_require_matching_version();                                       \
		elog(ERROR, "function \"%s\" is retired", #name);                     \
	}                                                                         \
	extern int no_such_variable

RETIRED(aig_bounded_call);
RETIRED(aig_bounded_json_document);
RETIRED(aig_bounded_json_variable);
RETIRED(aig_bounded_like_support);
RETIRED(aig_bounded_tsquery_input);

PG_FUNCTION_INFO_V1(aig_costly_builtins);

/* The script of 1.0 calls this, and wraps each function that it returns. */
Datum
aig_costly_builtins(PG_FUNCTION_ARGS)
{
	FuncCallContext *context = SRF_FIRSTCALL_INIT();

	SRF_RETURN_DONE(context);
}
