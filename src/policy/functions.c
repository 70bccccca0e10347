/*
 * functions.c
 *		Which of the ERP's functions a caller may use.
 *
 * They read tables with no filter, so each must be vetted, by us (stock.c) or
 * by the administrator: either it reads nothing, or it reads only about the
 * rows that its key arguments name.  Functions are known by name and number of
 * arguments, because the ERP's migrations drop and recreate them.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "policy/internal.h"

/* NULL if the function is not the ERP's, or is not vetted. */
VettedFunction *
aig_vetted_function(Policy *policy, Oid funcid)
{
	Search search = {aig_own_namespace(), "function_override",
					 "function_name"};
	int nargs = get_func_nargs(funcid);
	VettedFunction *function;
	Row *row;

	if (get_func_namespace(funcid) != policy->grants->erp)
		return NULL;

	search.text = get_func_name(funcid);
	row = aig_read_row_where(NULL, search, "arguments", psprintf("%d", nargs));
	if (row == NULL)
		return aig_stock_function(search.text, nargs);
	if (!aig_row_flag(row, "is_allowed"))
		return NULL;

	function = palloc(sizeof(VettedFunction));
	function->key_tables = aig_array_texts(aig_row_array(row, "key_tables"));
	return function;
}
