/*
 * retired.c
 *		C functions that only the install scripts of earlier releases name.
 *
 * Such a script must still load, for a dump to be restored or a cluster to be
 * upgraded before the extension is updated.
 */
#include "postgres.h"

#include "fmgr.h"

#include "version.h"

#define RETIRED(name)                                                         \
	PG_FUNCTION_INFO_V1(name);                                                \
	Datum name(PG_FUNCTION_ARGS)                                              \
	{                                                                         \
		aig_require_matching_version();                                       \
		elog(ERROR, "function \"%s\" is retired", #name);                     \
	}                                                                         \
	extern int no_such_variable
