/*
 * customized.c
 *		The customizations in force, as rows for functions written in SQL.
 *
 * policy/customization.c chooses them.  The SQL declaration of each function
 * says which columns it wants, by the ERP's names.  A column is taken from the
 * customization's own row or, if that table has none of the name, from the
 * nearest above it that has.  One that this release of the ERP lacks is NULL.
 */
#include "postgres.h"

#include "funcapi.h"

#include "dictionary/access.h"

PG_FUNCTION_INFO_V1(aig_customized_windows);
PG_FUNCTION_INFO_V1(aig_customized_tabs);
PG_FUNCTION_INFO_V1(aig_customized_fields);
PG_FUNCTION_INFO_V1(aig_customized_parameters);

static char *
column_text(const Customization *customization, const char *column)
{
	for (; customization != NULL; customization = customization->parent)
		if (aig_row_has(customization->row, column))
			return aig_row_text(customization->row, column);
	return NULL;
}

/* The one argument is the id of a window or a process, or NULL for all. */
static Datum
return_customizations(FunctionCallInfo fcinfo, CustomizedPart part)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	int32 owner_id = PG_ARGISNULL(0) ? NO_ID : PG_GETARG_INT32(0);
	List *found = aig_customizations(aig_lent_policy(), part, owner_id);
	AttInMetadata *inputs;
	TupleDesc desc;
	char **values;
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	if (found == NIL)
		return 0;

	desc = result->setDesc;
	inputs = TupleDescGetAttInMetadata(desc);
	values = palloc(desc->natts * sizeof(char *));
	foreach(cell, found)
	{
		for (int i = 0; i < desc->natts; i++)
			values[i] = column_text(lfirst(cell),
									NameStr(TupleDescAttr(desc, i)->attname));
		tuplestore_puttuple(result->setResult,
							BuildTupleFromCStrings(inputs, values));
	}
	return 0;
}

Datum
aig_customized_windows(PG_FUNCTION_ARGS)
{
	return return_customizations(fcinfo, CUSTOMIZED_WINDOW);
}

Datum
aig_customized_tabs(PG_FUNCTION_ARGS)
{
	return return_customizations(fcinfo, CUSTOMIZED_TAB);
}

Datum
aig_customized_fields(PG_FUNCTION_ARGS)
{
	return return_customizations(fcinfo, CUSTOMIZED_FIELD);
}

Datum
aig_customized_parameters(PG_FUNCTION_ARGS)
{
	return return_customizations(fcinfo, CUSTOMIZED_PARAMETER);
}
