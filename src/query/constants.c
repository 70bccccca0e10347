/*
 * constants.c
 *		Lifting the constants that columns are compared with into parameters.
 *
 * The planner is shown no statistical values (plan.c), so it gains nothing
 *from knowing the 117 in "C_BPartner_ID = 117".  Without it, queries that
 *differ only in such constants are the same query, and can share a plan
 *(cache.c). It also estimates better: a range between known bounds, with no
 *histogram to place them in, would be taken for a single row.
 *
 * Only WHERE and ON are touched; elsewhere the planner matches expressions
 *with each other.  Equality with a flag stays as it is, for partial indexes.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "common/keywords.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/scanner.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "query/pipeline.h"

/* Could it differ from row to row, for a reason other than a volatile call? */
static bool
depends_on_row(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var) || IsA(node, Param) || IsA(node, SubLink) ||
		IsA(node, Aggref) || IsA(node, GroupingFunc))
		return true;
	return expression_tree_walker(node, depends_on_row, context);
}

static bool
is_liftable(const OpExpr *comparison, Node *column, Node *operand)
{
	RegProcedure estimator;
	bool is_range;

	column = strip_implicit_coercions(column);
	if (!IsA(column, Var) || depends_on_row(operand, NULL) ||
		contain_volatile_functions(operand))
		return false;

	estimator = get_oprrest(comparison->opno);
	is_range = estimator == F_SCALARLTSEL || estimator == F_SCALARLESEL ||
			   estimator == F_SCALARGTSEL || estimator == F_SCALARGESEL;
	return is_range ||
		   (estimator == F_EQSEL && exprType(column) != BPCHAROID &&
			exprType(column) != BOOLOID);
}

static Param *
lift(Pipeline *pipeline, Node *operand)
{
	Param *param = makeNode(Param);

	param->paramkind = PARAM_EXTERN;
	param->paramtype = exprType(operand);
	param->paramtypmod = -1;
	param->paramcollid = exprCollation(operand);
	param->location = -1;

	if (!IsA(operand, Const))
		operand = eval_const_expressions(NULL, operand);
	if (!IsA(operand, Const))
		operand = (Node *) evaluate_expr((Expr *) operand, param->paramtype,
										 -1, param->paramcollid);
	pipeline->constants = lappend(pipeline->constants, operand);
	param->paramid = list_length(pipeline->constants);
	return param;
}

static void
lift_from_condition(Pipeline *pipeline, Node *condition)
{
	OpExpr *comparison = (OpExpr *) condition;
	ListCell *cell;

	if (condition != NULL && IsA(condition, BoolExpr))
		foreach(cell, ((BoolExpr *) condition)->args)
			lift_from_condition(pipeline, lfirst(cell));
	if (condition == NULL || !IsA(condition, OpExpr) ||
		comparison->opno >= FirstNormalObjectId ||
		list_length(comparison->args) != 2)
		return;

	for (int side = 0; side < 2; side++)
	{
		cell = list_nth_cell(comparison->args, side);
		if (is_liftable(comparison, list_nth(comparison->args, 1 - side),
						lfirst(cell)))
			lfirst(cell) = lift(pipeline, lfirst(cell));
	}
}

static bool
lift_from_node(Node *node, Pipeline *pipeline)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, lift_from_node, pipeline,
								 QTW_IGNORE_JOINALIASES);

	/* The walk comes first, as it is what checks the depth of the stack. */
	expression_tree_walker(node, lift_from_node, pipeline);
	if (IsA(node, FromExpr))
		lift_from_condition(pipeline, ((FromExpr *) node)->quals);
	else if (IsA(node, JoinExpr))
		lift_from_condition(pipeline, ((JoinExpr *) node)->quals);
	return false;
}

/* The operands are evaluated here, so their calls must be guarded already. */
ParamListInfo
aig_lift_constants(Pipeline *pipeline, Query *query)
{
	ParamListInfo params;
	ListCell *cell;

	lift_from_node((Node *) query, pipeline);
	params = makeParamList(list_length(pipeline->constants));
	foreach(cell, pipeline->constants)
	{
		Const *constant = lfirst(cell);

		params->params[foreach_current_index(cell)] =
			(ParamExternData){constant->constvalue, constant->constisnull, 0,
							  constant->consttype};
	}
	return params;
}

/* The offsets of the $n in deparsed SQL. */
List *
aig_find_constants(const Pipeline *pipeline, const char *sql)
{
	core_yy_extra_type extra;
	core_yyscan_t scanner;
	core_YYSTYPE value;
	YYLTYPE start;
	List *offsets = NIL;

	if (pipeline->constants == NIL)
		return NIL;
	scanner = scanner_init(sql, &extra, &ScanKeywords, ScanKeywordTokens);
	while (core_yylex(&value, &start, scanner) != 0)
		if (sql[start] == '$')
			offsets = lappend_int(offsets, start);
	scanner_finish(scanner);
	return offsets;
}

static char *
literal_of(const Const *constant)
{
	Oid output;
	bool is_varlena;

	if (constant->constisnull)
		return "NULL";
	getTypeOutputInfo(constant->consttype, &output, &is_varlena);
	return quote_literal_cstr(
		OidOutputFunctionCall(output, constant->constvalue));
}

/* The same SQL with this call's constants back in their places. */
char *
aig_restore_constants(const Pipeline *pipeline, const char *sql, List *offsets)
{
	StringInfoData text;
	const char *rest = sql;
	ListCell *cell;

	initStringInfo(&text);
	foreach(cell, offsets)
	{
		const char *dollar = sql + lfirst_int(cell);
		char *end;
		Const *constant =
			list_nth(pipeline->constants, strtol(dollar + 1, &end, 10) - 1);

		appendBinaryStringInfo(&text, rest, dollar - rest);
		appendStringInfo(&text, "%s::%s", literal_of(constant),
						 format_type_with_typemod(constant->consttype, -1));
		rest = end;
	}
	appendStringInfoString(&text, rest);
	return text.data;
}
