/*
 * constants.c
 *		Lifting the constants that columns are compared with into parameters.
 *
 * The planner is shown no key's or text's values (statistics.c), so it gains
 * nothing from knowing the 117 in "C_BPartner_ID = 117".  Without it, queries
 * that differ only in such constants are the same query, and can share a plan
 * (cache.c).
 *
 * A "bound" is a constant that limits a range of dates or amounts.  Bounds are
 * lifted too, but the planner is told them for its estimates.  The limits of
 * other ranges it is not told: with no histogram to place them in, it would
 * take such a range for a single row.
 *
 * Only WHERE and ON are touched.  Elsewhere the planner must find expressions
 * equal, such as an output and its GROUP BY, which two parameters never are.
 * A test such as "IsActive = 'Y'" keeps its constant too, so that the planner
 * can match it with a partial index.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "common/keywords.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/scanner.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"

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

/* Where a liftable operand stands. */
typedef struct Place
{
	ListCell *cell;
	bool is_bound;
} Place;

static bool
is_range(const OpExpr *comparison)
{
	RegProcedure estimator = get_oprrest(comparison->opno);

	return estimator == F_SCALARLTSEL || estimator == F_SCALARLESEL ||
		   estimator == F_SCALARGTSEL || estimator == F_SCALARGESEL;
}

static bool
is_liftable(const OpExpr *comparison, Node *column, Node *operand)
{
	if (!IsA(column, Var) || depends_on_row(operand, NULL) ||
		contain_volatile_functions(operand))
		return false;

	return is_range(comparison) ||
		   (get_oprrest(comparison->opno) == F_EQSEL &&
			exprType(column) != BPCHAROID && exprType(column) != BOOLOID);
}

/* "places" collects a Place for each liftable operand. */
static void
search_condition(Node *condition, List **places)
{
	OpExpr *comparison = (OpExpr *) condition;
	ListCell *cell;

	if (condition != NULL && IsA(condition, BoolExpr))
		foreach(cell, ((BoolExpr *) condition)->args)
			search_condition(lfirst(cell), places);
	if (condition == NULL || !IsA(condition, OpExpr) ||
		comparison->opno >= FirstNormalObjectId ||
		list_length(comparison->args) != 2)
		return;

	for (int side = 0; side < 2; side++)
	{
		Node *column =
			strip_implicit_coercions(list_nth(comparison->args, 1 - side));
		Place *place;

		cell = list_nth_cell(comparison->args, side);
		if (!is_liftable(comparison, column, lfirst(cell)))
			continue;
		place = palloc(sizeof(Place));
		place->cell = cell;
		place->is_bound =
			is_range(comparison) &&
			aig_has_histogram(exprType(column), exprTypmod(column));
		*places = lappend(*places, place);
	}
}

static bool
search_node(Node *node, List **places)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, search_node, places,
								 QTW_IGNORE_JOINALIASES);

	/* The walk comes first, as it is what checks the depth of the stack. */
	expression_tree_walker(node, search_node, places);
	if (IsA(node, FromExpr))
		search_condition(((FromExpr *) node)->quals, places);
	else if (IsA(node, JoinExpr))
		search_condition(((JoinExpr *) node)->quals, places);
	return false;
}

static List *
evaluate_operands(List *places)
{
	List *constants = NIL;
	ListCell *cell;

	foreach(cell, places)
	{
		Node *operand = lfirst(((Place *) lfirst(cell))->cell);
		Node *value = eval_const_expressions(NULL, operand);

		if (!IsA(value, Const))
			value = (Node *) evaluate_expr((Expr *) value, exprType(operand),
										   -1, exprCollation(operand));
		constants = lappend(constants, value);
	}
	return constants;
}

/*
 * The operands' values, or NIL if computing one raises a data exception.
 * PostgreSQL might never have reached that one, as in
 * "$1 = 0 OR Qty > 100 / $1", so the query is then run as it was written.
 */
static List *
try_operands(List *places)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	List *volatile constants = NIL;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		constants = evaluate_operands(places);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();

	if (error == NULL)
		ReleaseCurrentSubTransaction();
	else
		RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
	if (error != NULL &&
		ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION)
		ReThrowError(error);
	return constants;
}

/*
 * Replace the liftable operands by Params, and return their values.  This runs
 * the functions in them, so check/ must have put in its guards before.
 */
ParamListInfo
aig_lift_constants(Pipeline *pipeline, Query *query)
{
	List *places = NIL;
	ParamListInfo params;

	search_node((Node *) query, &places);
	pipeline->constants = places != NIL ? try_operands(places) : NIL;
	params = makeParamList(list_length(pipeline->constants));
	for (int i = 0; i < params->numParams; i++)
	{
		Const *constant = list_nth(pipeline->constants, i);
		Place *place = list_nth(places, i);
		Param *param = makeNode(Param);

		param->paramkind = PARAM_EXTERN;
		param->paramid = i + 1;
		param->paramtype = exprType(lfirst(place->cell));
		param->paramtypmod = -1;
		param->paramcollid = exprCollation(lfirst(place->cell));
		param->location = -1;
		lfirst(place->cell) = param;
		params->params[i] =
			(ParamExternData){constant->constvalue, constant->constisnull, 0,
							  constant->consttype};
		if (place->is_bound)
			pipeline->bounds = lappend(pipeline->bounds, constant);
	}
	return params;
}

/*
 * The bounds alone: a parameter without a type counts as unknown.  They lack
 * PARAM_FLAG_CONST, so the plan is right, if not quick, for any other values.
 */
ParamListInfo
aig_bounds_for_planner(const Pipeline *pipeline)
{
	ParamListInfo params = makeParamList(list_length(pipeline->constants));
	int found = 0;

	for (int i = 0; i < params->numParams; i++)
	{
		Const *constant = list_nth(pipeline->constants, i);
		bool is_bound = found < list_length(pipeline->bounds) &&
						list_nth(pipeline->bounds, found) == constant;

		params->params[i] =
			(ParamExternData){constant->constvalue, constant->constisnull, 0,
							  is_bound ? constant->consttype : InvalidOid};
		found += is_bound;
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
