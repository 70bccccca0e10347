/*
 * parse.c
 *		From text to one analysed SELECT.
 *
 * PostgreSQL's parser does the work, in two steps.  The grammar gives a raw
 * tree, whose names check/names.c vets before anything is looked up.  Analysis
 * then resolves the names; our hooks put each parameter's value in place of its
 * $n, and take over when a column is not found.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "parser/analyze.h"
#include "parser/parse_expr.h"
#include "parser/parse_relation.h"
#include "parser/parser.h"
#include "parser/scansup.h"

#include "query/pipeline.h"

typedef struct Analysis
{
	Pipeline *pipeline;
	Bitmapset *params_used;
	Bitmapset *compared; /* locations of the $n beside =, <> or in IN */
} Analysis;

static void
explain_syntax_error(void *sql)
{
	const char *hint = aig_syntax_hint(sql, geterrposition());

	if (geterrcode() == ERRCODE_SYNTAX_ERROR && hint != NULL)
		errhint("%s", hint);
}

static RawStmt *
parse_one_statement(char *sql)
{
	ErrorContextCallback callback = {error_context_stack, explain_syntax_error,
									 sql};
	List *statements;

	error_context_stack = &callback;
	statements = raw_parser(sql, RAW_PARSE_DEFAULT);
	error_context_stack = callback.previous;

	if (statements == NIL)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("the SQL text holds no statement"),
				errhint("Send one SELECT."));
	if (list_length(statements) > 1)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("only one statement is allowed in a call"),
				errhint("Send each SELECT in a call of its own."));
	return linitial(statements);
}

/* Note an operand that is a $n, or a list of them, if "other" is a column. */
static void
note_if_param(Analysis *analysis, Node *operand, Node *other)
{
	ListCell *cell;

	if (!IsA(other, ColumnRef))
		return;
	if (IsA(operand, ParamRef))
		analysis->compared =
			bms_add_member(analysis->compared, exprLocation(operand));
	else if (IsA(operand, List))
		foreach(cell, (List *) operand)
			note_if_param(analysis, lfirst(cell), other);
}

static bool
find_compared_params(Node *node, Analysis *analysis)
{
	if (node != NULL && IsA(node, A_Expr))
	{
		A_Expr *expr = (A_Expr *) node;
		char *name = strVal(llast(expr->name));

		if ((expr->kind == AEXPR_OP || expr->kind == AEXPR_IN) &&
			expr->lexpr != NULL &&
			(strcmp(name, "=") == 0 || strcmp(name, "<>") == 0))
		{
			note_if_param(analysis, expr->rexpr, expr->lexpr);
			note_if_param(analysis, expr->lexpr, expr->rexpr);
		}
	}
	return raw_expression_tree_walker(node, find_compared_params, analysis);
}

static Node *
resolve_param(ParseState *pstate, ParamRef *ref)
{
	Analysis *analysis = pstate->p_ref_hook_state;
	List *params = analysis->pipeline->params;

	if (ref->number < 1 || ref->number > list_length(params))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_PARAMETER),
			errmsg("there is no value for parameter $%d", ref->number),
			errhint(
				"Give params as a JSON array with one value for each placeholder."),
			parser_errposition(pstate, ref->location));
	analysis->params_used = bms_add_member(analysis->params_used, ref->number);
	return aig_param_literal(pstate, list_nth(params, ref->number - 1), ref,
							 bms_is_member(ref->location, analysis->compared));
}

static Node *
coerce_param(ParseState *pstate, Param *param, Oid type, int32 typmod,
			 int location)
{
	Analysis *analysis = pstate->p_ref_hook_state;

	if (param->paramkind != PARAM_EXTERN)
		return NULL;
	return aig_coerce_param(
		pstate, list_nth(analysis->pipeline->params, param->paramid - 1), type,
		typmod, param->location);
}

/* Lower-case a name in place; false if it was lower case already. */
static bool
fold_name(Node *field)
{
	char *name;
	char *folded;

	if (!IsA(field, String))
		return false;
	name = strVal(field);
	folded = downcase_identifier(name, (int) strlen(name), false, false);
	strVal(field) = folded;
	return strcmp(name, folded) != 0;
}

/*
 * The dictionary spells names in mixed case, and models quote them as they
 * read them.  Where "Name" finds nothing, name is tried.
 */
static Node *
resolve_column(ParseState *pstate, ColumnRef *ref, Node *found)
{
	Analysis *analysis = pstate->p_ref_hook_state;
	int length = list_length(ref->fields);
	ParseNamespaceItem *qualifier = NULL;
	ColumnRef *folded;
	int levels_up;

	if (found != NULL)
		return NULL;

	folded = copyObject(ref);
	if (length > 1)
	{
		Node *table = list_nth(folded->fields, length - 2);

		qualifier = refnameNamespaceItem(pstate, NULL, strVal(table),
										 ref->location, &levels_up);
		if (qualifier == NULL)
			return fold_name(table) ? transformExpr(pstate, (Node *) folded,
													pstate->p_expr_kind)
									: NULL;
	}
	if (fold_name(llast(folded->fields)))
		return transformExpr(pstate, (Node *) folded, pstate->p_expr_kind);

	/* The parser has the better message for a misplaced schema or star. */
	if (length > 2 &&
		refnameNamespaceItem(pstate, strVal(linitial(ref->fields)),
							 qualifier->p_names->aliasname, ref->location,
							 &levels_up) == NULL)
		return NULL;
	if (!IsA(llast(ref->fields), String))
		return NULL;
	aig_unknown_column(analysis->pipeline, pstate, qualifier, ref);
}

static void
install_hooks(ParseState *pstate, void *analysis)
{
	pstate->p_ref_hook_state = analysis;
	pstate->p_paramref_hook = resolve_param;
	pstate->p_coerce_param_hook = coerce_param;
	pstate->p_post_columnref_hook = resolve_column;
}

Query *
aig_parse(Pipeline *pipeline)
{
	RawStmt *raw = parse_one_statement(pipeline->sql);
	Analysis analysis = {.pipeline = pipeline};
	Query *query;

	aig_check_names(pipeline, raw->stmt);
	if (pipeline->params != NIL)
		find_compared_params(raw->stmt, &analysis);
	query = parse_analyze_withcb(raw, pipeline->sql, install_hooks, &analysis,
								 NULL);

	if (bms_num_members(analysis.params_used) < list_length(pipeline->params))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("params has %d values, but the query uses %d",
				   list_length(pipeline->params),
				   bms_num_members(analysis.params_used)),
			errhint("Write $1, $2 ... or ? for each value, outside quotes."));
	return query;
}
