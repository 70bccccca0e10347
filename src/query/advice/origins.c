/*
 * origins.c
 *		Following an expression down to the columns of tables.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "query/advice/warnings.h"

typedef struct Visiting
{
	Outline *outline;
	Level *level;
	Index depth; /* of subqueries entered since "level" */
	ColumnVisitor visit;
	void *context;
} Visiting;

typedef struct Gathering
{
	Outline *outline;
	Level *level;
	Origin way;
	Operands *operands;
} Gathering;

/* "" for one that is not PostgreSQL's own. */
const char *
aig_aggregate_name(Oid function)
{
	return function < FirstNormalObjectId ? get_func_name(function) : "";
}

/* A cast to a date or a time stays, since it drops a part of the value. */
Node *
aig_strip_casts(Node *node)
{
	while (node != NULL)
	{
		FuncExpr *call = (FuncExpr *) node;

		if (IsA(node, RelabelType))
			node = (Node *) ((RelabelType *) node)->arg;
		else if (IsA(node, ArrayCoerceExpr))
			node = (Node *) ((ArrayCoerceExpr *) node)->arg;
		else if (IsA(node, FuncExpr) &&
				 (call->funcformat == COERCE_IMPLICIT_CAST ||
				  call->funcformat == COERCE_EXPLICIT_CAST) &&
				 call->funcresulttype != DATEOID &&
				 call->funcresulttype != TIMEOID)
			node = linitial(call->args);
		else
			break;
	}
	return node;
}

/*
 * The source whose column the expression is, or NULL.  Either way "place" is
 * moved past casts and the aliases of joins and groupings.
 */
Source *
aig_locate(Place *place, AttrNumber *attnum)
{
	for (;;)
	{
		Var *var = (Var *) (place->node = aig_strip_casts(place->node));
		Level *level = place->level;
		RangeTblEntry *rte;

		if (var == NULL || !IsA(var, Var) || var->varattno <= 0)
			return NULL;
		for (Index up = 0; up < var->varlevelsup; up++)
			level = level->outer;

		rte = rt_fetch(var->varno, level->query->rtable);
		if (rte->rtekind != RTE_JOIN && !compat_is_grouping_entry(rte))
		{
			*attnum = var->varattno;
			return level->sources[var->varno];
		}
		*place =
			(Place){level, list_nth(rte->rtekind == RTE_JOIN
										? rte->joinaliasvars
										: compat_grouping_expressions(rte),
									var->varattno - 1)};
	}
}

Place
aig_output(Level *branch, AttrNumber attnum)
{
	TargetEntry *entry = get_tle_by_resno(branch->query->targetList, attnum);

	return (Place){branch, entry ? (Node *) entry->expr : NULL};
}

/* One step further on the way down. */
Origin
aig_origin_at(Origin way, Source *source, AttrNumber attnum)
{
	way.source = source;
	way.attnum = attnum;
	if (way.named == NULL && OidIsValid(source->relid))
	{
		way.named = source;
		way.named_attnum = attnum;
	}
	return way;
}

static Origin *
copy_origin(Origin origin)
{
	Origin *copy = palloc(sizeof(Origin));

	*copy = origin;
	return copy;
}

/* Of a table's column.  One that is masked on the way means nothing. */
const ColumnMeaning *
aig_origin_meaning(Outline *outline, const Origin *origin)
{
	const ColumnMeaning *named = aig_column_meaning(
		aig_source_meaning(outline, origin->named), origin->named_attnum);

	if (named->withheld)
		return named;
	return aig_column_meaning(aig_source_meaning(outline, origin->source),
							  origin->attnum);
}

/* By the table or view that the caller named, never by what is behind it. */
char *
aig_origin_label(Outline *outline, const Origin *origin)
{
	const TableMeaning *table;

	if (origin->named == NULL)
		return "A subquery's value";
	table = aig_source_meaning(outline, origin->named);
	return psprintf("%s.%s", table->name,
					aig_column_meaning(table, origin->named_attnum)->name);
}

static bool
visit_node(Node *node, Visiting *visiting)
{
	Visiting inner = *visiting;

	if (node == NULL || !aig_step(visiting->outline))
		return false;
	if (IsA(node, Query))
	{
		inner.depth++;
		return query_tree_walker((Query *) node, visit_node, &inner,
								 QTW_IGNORE_JOINALIASES);
	}
	if (IsA(node, Var))
	{
		Var var = *(Var *) node;
		Place place = {visiting->level, (Node *) &var};
		AttrNumber attnum;
		Source *source;

		if (var.varlevelsup < visiting->depth)
			return false;
		var.varlevelsup -= visiting->depth;
		source = aig_locate(&place, &attnum);
		if (source != NULL)
			return visiting->visit(visiting->outline, source, attnum,
								   visiting->context);
		inner.level = place.level;
		inner.depth = 0;
		return place.node != NULL && !IsA(place.node, Var) &&
			   visit_node(place.node, &inner);
	}
	return expression_tree_walker(node, visit_node, visiting);
}

/*
 * Visit the columns that an expression takes from its own level and from those
 * around it, until "visit" returns true.  Returns whether it did.
 */
bool
aig_visit_columns(Outline *outline, Place place, ColumnVisitor visit,
				  void *context)
{
	Visiting visiting = {outline, place.level, 0, visit, context};

	return visit_node(place.node, &visiting);
}

static bool
is_extreme(const Node *node)
{
	const char *name = IsA(node, Aggref)
						   ? aig_aggregate_name(((Aggref *) node)->aggfnoid)
						   : "";

	return strcmp(name, "min") == 0 || strcmp(name, "max") == 0;
}

static Node *
aggregated(const Node *node)
{
	return (Node *) linitial_node(TargetEntry, ((Aggref *) node)->args)->expr;
}

static bool
add_origins(Outline *outline, Place place, Origin way, List **origins)
{
	AttrNumber attnum = 1;
	Source *source = aig_locate(&place, &attnum);
	Node *node = place.node;
	ListCell *cell;

	if (node == NULL || !aig_step(outline))
		return false;
	if (IsA(node, Const))
		return ((Const *) node)->constisnull;
	if (is_extreme(node))
		return add_origins(outline, (Place){place.level, aggregated(node)},
						   way, origins);
	if (IsA(node, CoalesceExpr))
	{
		foreach(cell, ((CoalesceExpr *) node)->args)
			if (!add_origins(outline, (Place){place.level, lfirst(cell)}, way,
							 origins))
				return false;
		return true;
	}
	if (IsA(node, SubLink) && ((SubLink *) node)->subLinkType == EXPR_SUBLINK)
		source = aig_sublink_source(place.level, (SubLink *) node);
	if (source == NULL)
		return false;

	way = aig_origin_at(way, source, attnum);
	if (aig_is_table(source))
		*origins = lappend(*origins, copy_origin(way));
	foreach(cell, source->branches)
		if (!add_origins(outline, aig_output(lfirst(cell), attnum), way,
						 origins))
			return false;
	return aig_is_table(source) || source->branches != NIL;
}

/*
 * The columns of tables whose values the expression passes on unchanged; NIL if
 * it can have any other value than those and NULL.
 */
List *
aig_origins(Outline *outline, Place place)
{
	List *origins = NIL;

	return add_origins(outline, place, (Origin){0}, &origins) ? origins : NIL;
}

static bool
gather_column(Outline *outline, Source *source, AttrNumber attnum,
			  void *context)
{
	Gathering *gathering = context;
	Operands *operands = gathering->operands;
	Origin way = aig_origin_at(gathering->way, source, attnum);
	bool ends_here = source->branches == NIL;
	ListCell *cell;

	if (!aig_is_within(source, outline->root))
		return false;
	foreach(cell, operands->through_groups ? NIL : source->branches)
		ends_here |=
			source->distinct || aig_merges_rows(lfirst(cell)) ||
			contain_windowfuncs(aig_output(lfirst(cell), attnum).node);

	if (ends_here)
		operands->origins = lappend(operands->origins, copy_origin(way));
	foreach(cell, ends_here ? NIL : source->branches)
		aig_find_operands(outline, aig_output(lfirst(cell), attnum), way,
						  operands);
	return false;
}

static void
add_test(Gathering *gathering, Expr *test)
{
	Place *place = palloc(sizeof(Place));

	*place = (Place){gathering->level, (Node *) test};
	gathering->operands->tests = lappend(gathering->operands->tests, place);
}

/* check/vetted.c moves the function into an argument of its guard. */
static char *
called_name(const FuncExpr *call)
{
	Const *guarded = list_length(call->args) > 1 ? lsecond(call->args) : NULL;

	if (guarded != NULL && IsA(guarded, Const) &&
		guarded->consttype == REGPROCEDUREOID)
		return get_func_name(DatumGetObjectId(guarded->constvalue));
	return get_func_name(call->funcid);
}

static bool
gather_node(Node *node, Gathering *gathering)
{
	Operands *operands = gathering->operands;
	int before = list_length(operands->origins);
	ListCell *cell;

	if (node == NULL || !aig_step(gathering->outline))
		return false;

	if (IsA(node, Var) || IsA(node, SubLink))
	{
		/* What a subquery takes from outside, it looks something up by. */
		if (IsA(node, SubLink))
			add_test(gathering, (Expr *) node);
		if (IsA(node, Var) || !operands->through_groups)
			aig_visit_columns(gathering->outline,
							  (Place){gathering->level, node}, gather_column,
							  gathering);
		return false;
	}
	if (IsA(node, CaseExpr))
	{
		CaseExpr *choice = (CaseExpr *) node;

		add_test(gathering, choice->arg);
		foreach(cell, choice->args)
		{
			add_test(gathering, lfirst_node(CaseWhen, cell)->expr);
			gather_node((Node *) lfirst_node(CaseWhen, cell)->result,
						gathering);
		}
		return gather_node((Node *) choice->defresult, gathering);
	}
	if (IsA(node, Aggref))
	{
		add_test(gathering, ((Aggref *) node)->aggfilter);
		return ((Aggref *) node)->aggtype != INT8OID &&
			   gather_node((Node *) ((Aggref *) node)->args, gathering);
	}

	expression_tree_walker(node, gather_node, gathering);
	if (IsA(node, FuncExpr) &&
		((FuncExpr *) node)->funcid >= FirstNormalObjectId &&
		((FuncExpr *) node)->funcresulttype == NUMERICOID)
	{
		char *name = called_name((FuncExpr *) node);

		operands->converted |= strncmp(name, "currencyconvert", 15) == 0 ||
							   strncmp(name, "currencybase", 12) == 0 ||
							   strcmp(name, "currencyrate") == 0;
		operands->computed = list_concat(
			operands->computed, list_copy_tail(operands->origins, before));
	}
	return false;
}

/* Adds the columns within outline->root that the value is computed from. */
void
aig_find_operands(Outline *outline, Place place, Origin way,
				  Operands *operands)
{
	Gathering gathering = {outline, place.level, way, operands};

	gather_node(place.node, &gathering);
}
