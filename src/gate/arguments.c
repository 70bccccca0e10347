/*
 * arguments.c
 *		A tool's arguments, by the names that its SQL function gives them.
 *
 * They may be of any size, and are audited even if the call is refused.  So
 *they are measured as they are read: long text is cut, and other excess is
 *dropped.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/syscache.h"

#include "gate/gate.h"

#define MAX_DEPTH 100

/* jsonb needs up to this many times the room of its text. */
#define JSONB_EXPANSION 8

#define TOO_LONG "is longer than 65536 bytes"
StaticAssertDecl(AIG_MAX_INPUT_BYTES == 65536, "the message names the limit");

/* 1e131071 is short to store and long to print, so stop at the limit. */
static const char *
json_excess(Jsonb *json)
{
	JsonbIterator *iterator = JsonbIteratorInit(&json->root);
	JsonbIteratorToken token;
	JsonbValue value;
	size_t digits = 0;
	int depth = 0;

	while ((token = JsonbIteratorNext(&iterator, &value, false)) != WJB_DONE)
	{
		depth += (token == WJB_BEGIN_ARRAY || token == WJB_BEGIN_OBJECT) -
				 (token == WJB_END_ARRAY || token == WJB_END_OBJECT);
		if (depth > MAX_DEPTH)
			return "is nested more than " CppAsString2(MAX_DEPTH) " deep";
		if ((token == WJB_ELEM || token == WJB_VALUE) &&
			value.type == jbvNumeric)
			digits += strlen(DatumGetCString(DirectFunctionCall1(
				numeric_out, NumericGetDatum(value.val.numeric))));
		if (digits > AIG_MAX_INPUT_BYTES)
			return TOO_LONG;
	}
	return strlen(JsonbToCString(NULL, &json->root, 0)) > AIG_MAX_INPUT_BYTES
			   ? TOO_LONG
			   : NULL;
}

static void
measure(Argument *argument)
{
	size_t size = toast_raw_datum_size(argument->value) - VARHDRSZ;

	if (size > AIG_MAX_INPUT_BYTES *
				   (argument->type == JSONBOID ? JSONB_EXPANSION : 1))
		argument->excess = TOO_LONG;
	else if (argument->type == JSONBOID)
		argument->excess = json_excess(DatumGetJsonbP(argument->value));

	if (argument->excess != NULL && argument->type == TEXTOID)
	{
		char *start = VARDATA_ANY(DatumGetTextPP(argument->value));

		argument->value = PointerGetDatum(cstring_to_text_with_len(
			start, pg_mbcliplen(start, (int) size, AIG_MAX_INPUT_BYTES)));
	}
}

List *
aig_read_arguments(FunctionCallInfo fcinfo)
{
	HeapTuple function =
		SearchSysCache1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid));
	List *arguments = NIL;
	Oid *types;
	char **names;
	char *modes;
	int count;

	if (!HeapTupleIsValid(function))
		elog(ERROR, "cache lookup failed for function %u",
			 fcinfo->flinfo->fn_oid);
	count = get_func_arg_info(function, &types, &names, &modes);
	ReleaseSysCache(function);

	for (int i = 0; i < count; i++)
	{
		Argument *argument;

		if (PG_ARGISNULL(i))
			continue;
		argument = palloc(sizeof(Argument));
		*argument = (Argument){names[i], types[i], PG_GETARG_DATUM(i)};
		if (get_typlen(types[i]) == -1)
			measure(argument);
		arguments = lappend(arguments, argument);
	}
	return arguments;
}

/* The audit keeps the start of a long "purpose", and nothing else reads it. */
void
aig_require_bounded_arguments(const Call *call)
{
	ListCell *cell;

	foreach(cell, call->arguments)
	{
		Argument *argument = lfirst(cell);

		if (argument->excess != NULL && strcmp(argument->name, "purpose") != 0)
			ereport(
				ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("argument \"%s\" %s", argument->name, argument->excess),
				errhint(
					"Ask for less at a time. Long lists of values can go in params, split over several calls."));
	}
}

/* NULL if it was left out. */
const Argument *
aig_argument(const Call *call, const char *name)
{
	ListCell *cell;

	foreach(cell, call->arguments)
		if (strcmp(((Argument *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	return NULL;
}

char *
aig_argument_as_text(const Argument *argument)
{
	Oid output;
	bool is_varlena;

	getTypeOutputInfo(argument->type, &output, &is_varlena);
	return OidOutputFunctionCall(output, argument->value);
}

char *
aig_text_argument(const Call *call, const char *name)
{
	const Argument *argument = aig_argument(call, name);

	return argument ? TextDatumGetCString(argument->value) : NULL;
}

/* NO_ID for NULL; an id that happens to equal NO_ID must not pass for that. */
int32
aig_id_argument(const Call *call, const char *name)
{
	const Argument *argument = aig_argument(call, name);

	if (argument == NULL)
		return NO_ID;
	return DatumGetInt32(argument->value) == NO_ID
			   ? PG_INT32_MIN
			   : DatumGetInt32(argument->value);
}

Jsonb *
aig_json_argument(const Call *call, const char *name)
{
	const Argument *argument = aig_argument(call, name);

	return argument && !argument->excess ? DatumGetJsonbP(argument->value)
										 : NULL;
}
