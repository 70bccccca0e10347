/*
 * hints.c
 *		Errors for names that do not exist, with what was probably meant.
 *
 * PostgreSQL's own hints go by spelling alone and would name masked columns.
 * Ours come from the dictionary, narrowed to what the caller may read.  This
 * file finds the name and the entries of the query in which it was looked for.
 * The suggesting is SQL, in schema/hints/, which the gate runs for us with the
 * rights of a tool.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "common/string.h"
#include "nodes/nodeFuncs.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "query/pipeline.h"

#define TYPOGRAPHY_HINT                                                       \
	"Look for typographic quotes or non-breaking spaces here; SQL needs the plain ones."

/* Past this many entries of a query, the rest get no say in the hint. */
#define MAX_SOURCES 20

PG_FUNCTION_INFO_V1(aig_edit_distance);

/* The entries of a query, as JSON for the type "query_source". */
typedef struct Sources
{
	StringInfoData json;
	int count;
	List *tables; /* TablePolicy of those that are tables */
} Sources;

/* The search for the SELECT in which a reference stands. */
typedef struct Enclosing
{
	const ColumnRef *ref;
	const SelectStmt *select;
	const ResTarget *target; /* that holds the reference, if one does */
} Enclosing;

static Adviser adviser;

void
aig_set_adviser(Adviser function)
{
	adviser = function;
}

/* edit_distance(a text, b text).  Two letters swapped count as one slip. */
Datum
aig_edit_distance(PG_FUNCTION_ARGS)
{
	char *a = text_to_cstring(PG_GETARG_TEXT_PP(0));
	char *b = text_to_cstring(PG_GETARG_TEXT_PP(1));
	int i = 0;

	while (a[i] != '\0' && a[i] == b[i])
		i++;
	if (a[i] != '\0' && b[i] != '\0' && a[i] == b[i + 1] && a[i + 1] == b[i] &&
		strcmp(a + i + 2, b + i + 2) == 0)
		PG_RETURN_INT32(1);
	PG_RETURN_INT32(varstr_levenshtein(a, (int) strlen(a), b, (int) strlen(b),
									   1, 1, 1, true));
}

/* The adviser's queries are not the caller's, and are planned as usual. */
static const char *
advise(Pipeline *pipeline, const char *function, const char *name,
	   const char *sources, const char *otherwise)
{
	char *hint;

	aig_set_running_pipeline(NULL);
	hint = adviser(function, name, sources);
	aig_set_running_pipeline(pipeline);
	return hint ? hint : otherwise;
}

void
aig_unknown_table(Pipeline *pipeline, const char *name, int position)
{
	const char *hint = advise(pipeline, "table_hint", name, NULL,
							  "Use a table name from the ERP's dictionary.");

	ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("relation \"%s\" does not exist", name),
			errhint("%s", hint), errposition(position));
}

/* A source has either a table or columns.  One out of reach has no alias. */
static void
add_source(Sources *sources, const char *alias, const TablePolicy *table,
		   List *columns, bool in_scope)
{
	StringInfo json = &sources->json;
	ListCell *cell;

	if (sources->count == MAX_SOURCES)
		return;
	if (sources->count++ == 0)
		initStringInfo(json);
	else
		appendStringInfoChar(json, ',');

	appendStringInfo(json, "{\"in_scope\":%s", in_scope ? "true" : "false");
	if (alias != NULL)
	{
		appendStringInfoString(json, ",\"alias\":");
		escape_json(json, table && pg_strcasecmp(alias, table->name) == 0
							  ? table->name
							  : quote_identifier(alias));
	}
	if (table != NULL)
	{
		appendStringInfoString(json, ",\"table_name\":");
		escape_json(json, table->name);
		sources->tables =
			lappend(sources->tables, unconstify(TablePolicy *, table));
	}
	appendStringInfoString(json, ",\"columns\":[");
	foreach(cell, columns)
	{
		if (foreach_current_index(cell) > 0)
			appendStringInfoChar(json, ',');
		escape_json(json, strVal(lfirst(cell)));
	}
	appendStringInfoString(json, "]}");
}

static void
add_item(Sources *sources, Pipeline *pipeline, const ParseNamespaceItem *item,
		 bool in_scope)
{
	const RangeTblEntry *entry = item->p_rte;

	if (entry->rtekind == RTE_RELATION &&
		(entry->alias == NULL || entry->alias->colnames == NIL))
		add_source(sources, item->p_names->aliasname,
				   aig_table_policy(pipeline->policy, entry->relid), NIL,
				   in_scope);
	else
		add_source(sources, item->p_names->aliasname, NULL,
				   item->p_names->colnames, in_scope);
}

/* The query's other tables are added, since a subquery's columns are theirs. */
static const char *
column_hint(Pipeline *pipeline, const char *name, Sources *sources)
{
	ListCell *cell;

	foreach(cell, pipeline->named_tables)
		if (!list_member_ptr(sources->tables, lfirst(cell)))
			add_source(sources, NULL, lfirst(cell), NIL, false);

	return advise(
		pipeline, "column_hint", name,
		psprintf("[%s]", sources->count > 0 ? sources->json.data : ""),
		pg_is_ascii(name)
			? "Use a column name from the ERP's dictionary; text goes in single quotes."
			: TYPOGRAPHY_HINT);
}

static bool
find_enclosing(Node *node, Enclosing *search)
{
	Enclosing outer = *search;

	if (node == NULL)
		return false;
	if (IsA(node, ColumnRef))
		return exprLocation(node) == search->ref->location;
	if (IsA(node, SelectStmt))
		search->select = (SelectStmt *) node;
	else if (IsA(node, ResTarget))
		search->target = (ResTarget *) node;
	if (raw_expression_tree_walker(node, find_enclosing, search))
		return true;
	*search = outer;
	return false;
}

/*
 * As in "SELECT sum(x) AS total ... HAVING total > 0", where GrandTotal would
 * be a bad suggestion.  The analyser keeps no raw tree, so we parse again.
 */
static bool
names_output_column(const Pipeline *pipeline, const ColumnRef *ref)
{
	RawStmt *raw = linitial(raw_parser(pipeline->sql, RAW_PARSE_DEFAULT));
	Enclosing search = {.ref = ref};
	ListCell *cell;

	if (list_length(ref->fields) > 1 || !find_enclosing(raw->stmt, &search))
		return false;
	foreach(cell, search.select->targetList)
	{
		const ResTarget *target = lfirst(cell);

		if (target == search.target)
			break;
		if (target->name != NULL &&
			pg_strcasecmp(target->name, strVal(linitial(ref->fields))) == 0)
			return true;
	}
	return false;
}

/* "qualifier" is the table that the reference names, if it names one. */
void
aig_unknown_column(Pipeline *pipeline, ParseState *pstate,
				   ParseNamespaceItem *qualifier, const ColumnRef *ref)
{
	char *name = strVal(llast(ref->fields));
	Sources sources = {0};
	const char *hint;
	ListCell *cell;

	if (qualifier != NULL)
		add_item(&sources, pipeline, qualifier, true);
	for (ParseState *level = pstate; level; level = level->parentParseState)
		foreach(cell, level->p_namespace)
		{
			const ParseNamespaceItem *item = lfirst(cell);

			if (item->p_rel_visible && item != qualifier &&
				(!item->p_lateral_only || level->p_lateral_active))
				add_item(&sources, pipeline, item, qualifier == NULL);
		}

	hint =
		names_output_column(pipeline, ref)
			? "An output column's name can only stand alone in ORDER BY or GROUP BY. Repeat its expression, or select from a subquery."
			: column_hint(pipeline, name, &sources);
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			qualifier ? errmsg("column %s does not exist",
							   NameListToString(ref->fields))
					  : errmsg("column \"%s\" does not exist", name),
			errhint("%s", hint), parser_errposition(pstate, ref->location));
}

/*
 * Is this side of a join made only of tables, none of which has the column?
 * names.c has given each table its schema; a CTE has none.
 */
static bool
lacks_column(Pipeline *pipeline, Node *side, const char *name, List **tables)
{
	RangeVar *range = (RangeVar *) side;
	JoinExpr *join = (JoinExpr *) side;

	if (IsA(side, JoinExpr))
		return join->alias == NULL &&
			   lacks_column(pipeline, join->larg, name, tables) &&
			   lacks_column(pipeline, join->rarg, name, tables);
	if (!IsA(side, RangeVar) || range->schemaname == NULL ||
		(range->alias != NULL && range->alias->colnames != NIL))
		return false;
	*tables = lappend(*tables, range);
	return get_attnum(RangeVarGetRelid(range, NoLock, false), name) ==
		   InvalidAttrNumber;
}

static void
require_using_column(Pipeline *pipeline, Node *side, const char *which,
					 const char *name)
{
	Sources sources = {0};
	List *tables = NIL;
	const char *hint;
	ListCell *cell;

	if (!lacks_column(pipeline, side, name, &tables))
		return;
	foreach(cell, tables)
	{
		RangeVar *range = lfirst(cell);

		add_source(&sources,
				   range->alias ? range->alias->aliasname : range->relname,
				   aig_table_policy(pipeline->policy,
									RangeVarGetRelid(range, NoLock, false)),
				   NIL, true);
	}
	sources.tables = pipeline->named_tables; /* the other side is no help */
	hint = column_hint(pipeline, name, &sources);
	ereport(
		ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
		errmsg(
			"column \"%s\" specified in USING clause does not exist in %s table",
			name, which),
		errhint("%s", hint));
}

/* The analyser has no hook for the names in USING, so they are tried first. */
void
aig_check_using(Pipeline *pipeline, const JoinExpr *join)
{
	ListCell *cell;

	foreach(cell, join->usingClause)
	{
		require_using_column(pipeline, join->larg, "left",
							 strVal(lfirst(cell)));
		require_using_column(pipeline, join->rarg, "right",
							 strVal(lfirst(cell)));
	}
}
