/*
 * tools.c
 *		What the tools are, and what each takes.
 *
 * A tool is a function of ours whose name begins with "ai_", or a query that
 * the administrator has published.  Its arguments are the function's.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/syscache.h"

#include "gate/gate.h"

#define TOOL_PREFIX "ai_"

PG_FUNCTION_INFO_V1(aig_may_use_tool);
PG_FUNCTION_INFO_V1(aig_is_one_select);

/* Any other is written in SQL, needs a grant, and keeps to the result cap. */
static const Tool special_tools[] = {
	{"ai_secure_query", aig_secure_query},
	{"run_as", aig_run_as, .impersonates = true},
	{"recheck_draft", .impersonates = true},
	{"ai_whoami", .is_free = true},
	{"ai_health", .is_free = true},
	{"ai_list_tools", .is_free = true, .is_uncapped = true},
	{"ai_validate_session", .is_free = true},
	{"ai_close_session", .is_free = true},
	{"ai_model_metadata", .is_uncapped = true},
};

static Tool
tool_named(const char *name)
{
	Tool tool = {name};

	for (size_t i = 0; i < lengthof(special_tools); i++)
		if (strcmp(name, special_tools[i].name) == 0)
			tool = special_tools[i];
	if (tool.run == NULL)
		tool.run = aig_run_sql_tool;
	return tool;
}

static Parameter *
new_parameter(const char *name, Oid type, bool is_required)
{
	Parameter *parameter = palloc(sizeof(Parameter));

	*parameter = (Parameter){name, type, is_required};
	return parameter;
}

/* "function" is a row of pg_proc. */
List *
aig_parameters_of(HeapTuple function)
{
	List *parameters = NIL;
	Oid *types;
	char **names;
	char *modes;
	int count = get_func_arg_info(function, &types, &names, &modes);
	int required =
		count - ((Form_pg_proc) GETSTRUCT(function))->pronargdefaults;

	for (int i = 0; i < count; i++)
		parameters = lappend(parameters,
							 new_parameter(names[i], types[i], i < required));
	return parameters;
}

static Tool
tool_of(HeapTuple function)
{
	Tool tool = tool_named(
		pstrdup(NameStr(((Form_pg_proc) GETSTRUCT(function))->proname)));

	tool.parameters = aig_parameters_of(function);
	return tool;
}

Tool
aig_tool_of_function(Oid funcid)
{
	HeapTuple function =
		SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(funcid));

	if (!HeapTupleIsValid(function))
		elog(ERROR, "cache lookup failed for function %u", funcid);
	return tool_of(function);
}

/*
 * A copy of the row of pg_proc, or NULL.  None of these names is overloaded.
 */
HeapTuple
aig_own_function_row(const char *name)
{
	CatCList *candidates =
		SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
	HeapTuple found = NULL;

	for (int i = 0; i < candidates->n_members; i++)
		if (((Form_pg_proc) GETSTRUCT(&candidates->members[i]->tuple))
				->pronamespace == aig_own_namespace())
			found = heap_copytuple(&candidates->members[i]->tuple);
	ReleaseSysCacheList(candidates);
	return found;
}

/* publish_query() allows only these types. */
static bool
find_published_query(const char *name, Tool *tool)
{
	Row *row =
		aig_read_row(NULL, (Search){aig_own_namespace(), "published_query",
									"name", .text = name});
	ListCell *parameter;
	ListCell *type;

	if (row == NULL)
		return false;
	*tool =
		(Tool){name, aig_run_published_query, .sql = aig_row_text(row, "sql")};
	forboth(parameter, aig_array_texts(aig_row_array(row, "parameter_names")),
			type, aig_array_texts(aig_row_array(row, "parameter_types")))
		tool->parameters = lappend(
			tool->parameters,
			new_parameter(lfirst(parameter),
						  DatumGetObjectId(DirectFunctionCall1(
							  regtypein, PointerGetDatum(lfirst(type)))),
						  foreach_current_index(parameter) <
							  aig_row_id(row, "required")));
	return true;
}

/* By a name that a caller gave. */
bool
aig_find_agents_tool(const char *name, Tool *tool)
{
	HeapTuple function;

	if (strncmp(name, TOOL_PREFIX, strlen(TOOL_PREFIX)) != 0 ||
		strlen(name) >= NAMEDATALEN)
		return false;
	function = aig_own_function_row(name);
	if (function != NULL)
		*tool = tool_of(function);
	return function != NULL || find_published_query(name, tool);
}

/* may_use_tool(name text): for the catalogue. */
Datum
aig_may_use_tool(PG_FUNCTION_ARGS)
{
	char *name = text_to_cstring(PG_GETARG_TEXT_PP(0));

	PG_RETURN_BOOL(tool_named(name).is_free ||
				   aig_has_tool(aig_current_call()->agent, name));
}

/* is_one_select(sql text): for publishing.  It raises a syntax error. */
Datum
aig_is_one_select(PG_FUNCTION_ARGS)
{
	List *statements =
		raw_parser(text_to_cstring(PG_GETARG_TEXT_PP(0)), RAW_PARSE_DEFAULT);

	PG_RETURN_BOOL(list_length(statements) == 1 &&
				   IsA(linitial_node(RawStmt, statements)->stmt, SelectStmt));
}
