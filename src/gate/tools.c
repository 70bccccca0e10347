/*
 * tools.c
 *		What the tools are, and what each takes.
 *
 * A tool is a function that declare_tool() has made, or a query that the
 * administrator has published.  Its arguments are the function's, and the rest
 * of what the gate must know is its row in the table "tool".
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
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "gate/gate.h"
#include "version.h"

#define TOOL_PREFIX "ai_"

PG_FUNCTION_INFO_V1(aig_may_use_tool);
PG_FUNCTION_INFO_V1(aig_is_one_select);

/* The tools that have no body in SQL; by_name.c serves two more. */
static const Tool served_here[] = {
	{"ai_secure_query", aig_secure_query},
	{"run_as", aig_run_as},
};

/* The rows of the table "tool", which change only along with the catalogs. */
static MemoryContext declared_context;
static List *declared;
static uint64 declared_at;

static Tool *
read_declaration(const Row *row)
{
	Tool *tool = MemoryContextAlloc(declared_context, sizeof(Tool));
	char *audience = aig_row_text(row, "audience");

	*tool = (Tool){
		.name =
			MemoryContextStrdup(declared_context, aig_row_text(row, "name")),
		.run = aig_run_sql_tool,
		.is_free = aig_row_flag(row, "is_free"),
		.is_uncapped = aig_row_flag(row, "is_uncapped"),
		.has_page = aig_row_text(row, "page") != NULL,
		.impersonates =
			strcmp(audience, "model") != 0 && strcmp(audience, "host") != 0,
	};
	for (size_t i = 0; i < lengthof(served_here); i++)
		if (strcmp(tool->name, served_here[i].name) == 0)
			tool->run = served_here[i].run;
	return tool;
}

static void
read_declarations(void)
{
	uint64 catalog_version = aig_catalog_version();
	ListCell *cell;

	aig_require_matching_version();
	if (declared_context == NULL)
		declared_context = AllocSetContextCreate(
			TopMemoryContext, "ai_gateway tools", ALLOCSET_SMALL_SIZES);
	MemoryContextReset(declared_context);
	declared = NIL;

	PushActiveSnapshot(GetLatestSnapshot());
	foreach(cell, aig_read_rows(NULL, (Search){get_namespace_oid(
												   AIG_INTERNAL_SCHEMA, false),
											   "tool"}))
	{
		Tool *tool = read_declaration(lfirst(cell));
		MemoryContext caller = MemoryContextSwitchTo(declared_context);

		declared = lappend(declared, tool);
		MemoryContextSwitchTo(caller);
	}
	PopActiveSnapshot();
	declared_at = catalog_version;
}

/* False if no tool of this name is declared.  It leaves out the parameters. */
static bool
find_declared(const char *name, Tool *tool)
{
	ListCell *cell;

	while (declared_at != aig_catalog_version())
		read_declarations();
	foreach(cell, declared)
	{
		if (strcmp(((Tool *) lfirst(cell))->name, name) != 0)
			continue;
		*tool = *(Tool *) lfirst(cell);
		tool->name = name;
		return true;
	}
	return false;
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
	char *name =
		pstrdup(NameStr(((Form_pg_proc) GETSTRUCT(function))->proname));
	Tool tool;

	if (!find_declared(name, &tool))
		elog(ERROR, "function \"%s\" was not made by declare_tool()", name);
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
aig_function_row(const char *schema, const char *name)
{
	Oid namespace = get_namespace_oid(schema, false);
	CatCList *candidates =
		SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
	HeapTuple found = NULL;

	for (int i = 0; i < candidates->n_members; i++)
		if (((Form_pg_proc) GETSTRUCT(&candidates->members[i]->tuple))
				->pronamespace == namespace)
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
	*tool = (Tool){name, aig_run_published_query, .has_page = true,
				   .sql = aig_row_text(row, "sql")};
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

/* Find a tool or a published query by a name that a caller gave. */
bool
aig_find_agents_tool(const char *name, Tool *tool)
{
	HeapTuple function;

	if (strncmp(name, TOOL_PREFIX, strlen(TOOL_PREFIX)) != 0 ||
		strlen(name) >= NAMEDATALEN)
		return false;
	function = aig_function_row(AIG_SCHEMA, name);
	if (function != NULL)
		*tool = tool_of(function);
	return function != NULL || find_published_query(name, tool);
}

/* may_use_tool(name text): for the catalogue. */
Datum
aig_may_use_tool(PG_FUNCTION_ARGS)
{
	char *name = text_to_cstring(PG_GETARG_TEXT_PP(0));
	Tool tool;

	PG_RETURN_BOOL((find_declared(name, &tool) && tool.is_free) ||
				   aig_has_tool(aig_current_call()->agent, name));
}

/* is_one_select(sql text): only the script of release 1.0 names it. */
Datum
aig_is_one_select(PG_FUNCTION_ARGS)
{
	List *statements =
		raw_parser(text_to_cstring(PG_GETARG_TEXT_PP(0)), RAW_PARSE_DEFAULT);

	PG_RETURN_BOOL(list_length(statements) == 1 &&
				   IsA(linitial_node(RawStmt, statements)->stmt, SelectStmt));
}
