/*
 * matching.c
 *		The functions of our own schema that a caller may use.
 *
 * They match names (schema/query/matching.sql), and compute a value from their
 * arguments alone, as the built-ins of builtins.c do.  A caller writes them
 * without a schema, and gets ours whether or not the site has the extensions
 * that they come from.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "query/check/builtins.h"
#include "query/pipeline.h"

static bool
is_matching_name(const char *name)
{
	return strcmp(name, "unaccent") == 0 || strcmp(name, "similarity") == 0 ||
		   strcmp(name, "closeness") == 0;
}

/* If the call names one of them, complete the name with our schema. */
bool
aig_qualify_matching_call(FuncCall *call)
{
	if (list_length(call->funcname) != 1 ||
		!is_matching_name(strVal(linitial(call->funcname))))
		return false;
	call->funcname = lcons(makeString(AIG_INTERNAL_SCHEMA), call->funcname);
	return true;
}

bool
aig_is_matching_function(Oid funcid)
{
	return is_matching_name(get_func_name(funcid)) &&
		   strcmp(get_namespace_name(get_func_namespace(funcid)),
				  AIG_INTERNAL_SCHEMA) == 0;
}
