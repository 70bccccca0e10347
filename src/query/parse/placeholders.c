/*
 * placeholders.c
 *		Which parameters a SELECT uses, and which columns it gives, without
 *		running it.
 *
 * publish_query() asks, so that it can refuse a query that no call could run.
 * The text is read as the query path will read it, by source.c and then by
 * PostgreSQL's grammar: a ? can be a placeholder, and a $2 in a string or a
 * comment is none.  No name is looked up, since that depends on the caller.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_target.h"
#include "parser/parser.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "query/pipeline.h"

PG_FUNCTION_INFO_V1(aig_placeholders_in);
PG_FUNCTION_INFO_V1(aig_output_names);

/* Show a syntax error in the parsed text, and not in the SQL that calls us. */
static void
show_position(void *sql)
{
	int position = geterrposition();

	if (position == 0)
		return;
	errposition(0);
	internalerrposition(position);
	internalerrquery(sql);
}

static List *
parse_statements(char *sql)
{
	ErrorContextCallback callback = {error_context_stack, show_position, sql};
	List *statements;

	error_context_stack = &callback;
	statements = raw_parser(sql, RAW_PARSE_DEFAULT);
	error_context_stack = callback.previous;
	return statements;
}

static bool
collect_placeholders(Node *node, ArrayBuildState *numbers)
{
	if (node != NULL && IsA(node, ParamRef))
		accumArrayResult(numbers, Int32GetDatum(((ParamRef *) node)->number),
						 false, INT4OID, CurrentMemoryContext);
	return raw_expression_tree_walker(node, collect_placeholders, numbers);
}

/*
 * placeholders_in(sql text, has_parameters boolean) RETURNS integer[]
 *
 * The n of each $n, or NULL if the text is anything but one SELECT.  Raises a
 * syntax error if it is not SQL.
 */
Datum
aig_placeholders_in(PG_FUNCTION_ARGS)
{
	/* source.c asks whether there are parameters, and not for their values. */
	Pipeline pipeline = {.params = PG_GETARG_BOOL(1) ? list_make1(NULL) : NIL};
	ArrayBuildState *numbers =
		initArrayResult(INT4OID, CurrentMemoryContext, false);
	List *statements;
	Node *statement;

	aig_prepare_source(&pipeline, text_to_cstring(PG_GETARG_TEXT_PP(0)));
	statements = parse_statements(pipeline.sql);
	if (list_length(statements) != 1)
		PG_RETURN_NULL();
	statement = linitial_node(RawStmt, statements)->stmt;
	if (!IsA(statement, SelectStmt))
		PG_RETURN_NULL();

	collect_placeholders(statement, numbers);
	return makeArrayResult(numbers, CurrentMemoryContext);
}

static const char *
output_name(ResTarget *target)
{
	if (target->name != NULL)
		return target->name;
	if (IsA(target->val, ColumnRef) &&
		IsA(llast(((ColumnRef *) target->val)->fields), A_Star))
		return "*";
	return FigureColname(target->val);
}

/*
 * output_names(sql text) RETURNS text[]
 *
 * The names of a SELECT's columns, which tell ai_measure by what a measure can
 * be split.  NULL if the text is anything but one SELECT.
 */
Datum
aig_output_names(PG_FUNCTION_ARGS)
{
	Pipeline pipeline = {0};
	ArrayBuildState *names =
		initArrayResult(TEXTOID, CurrentMemoryContext, false);
	List *statements;
	SelectStmt *select;
	ListCell *cell;

	aig_prepare_source(&pipeline, text_to_cstring(PG_GETARG_TEXT_PP(0)));
	statements = parse_statements(pipeline.sql);
	if (list_length(statements) != 1 ||
		!IsA(linitial_node(RawStmt, statements)->stmt, SelectStmt))
		PG_RETURN_NULL();

	/* The first arm of a UNION names its columns. */
	select = (SelectStmt *) linitial_node(RawStmt, statements)->stmt;
	while (select->op != SETOP_NONE)
		select = select->larg;

	foreach(cell, select->targetList)
		accumArrayResult(names, CStringGetTextDatum(output_name(lfirst(cell))),
						 false, TEXTOID, CurrentMemoryContext);
	return makeArrayResult(names, CurrentMemoryContext);
}
