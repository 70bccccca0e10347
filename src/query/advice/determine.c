/*
 * determine.c
 *		Given some rows and values of a join, which others follow?
 *
 * A column is "known" if it can have only one value, and a source's row if there
 * can be only one.  Constants are known, and so is whatever comes from outside
 * the root level.  An equality passes knowledge from one side to the other, a
 * unique key from columns to their row, and a row to all its columns.  We apply
 * these until nothing more follows.
 *
 * This is the closure under functional dependencies, but for one thing: a
 * warning comes of what is not known, so where the query very probably picks
 * one row, we take it that it does.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"

#include "query/advice/warnings.h"

static bool is_known(Outline *outline, Place place);

List *
aig_sources_within(const Outline *outline, const Level *root)
{
	List *sources = NIL;

	for (int i = root->first; i <= root->last; i++)
	{
		Level *level = list_nth(outline->levels, i);

		sources = list_concat(sources, level->from);
		sources = list_concat(sources, level->sublinks);
	}
	return sources;
}

void
aig_forget(Outline *outline, Level *root)
{
	ListCell *cell;

	outline->root = root;
	foreach(cell, aig_sources_within(outline, root))
	{
		Source *source = lfirst(cell);

		aig_step(outline);
		for (int i = 1; i <= source->ncolumns; i++)
			source->marks[i] &= ~MARK_KNOWN;
		source->row_known = false;
		source->chosen = NULL;
		source->bounds[0] = source->bounds[1] = InvalidAttrNumber;
	}
}

static List *
live_branches(const Source *source)
{
	return source->chosen ? list_make1(source->chosen) : source->branches;
}

static bool
is_unknown_column(Outline *outline, Source *source, AttrNumber attnum,
				  void *context)
{
	ListCell *cell;

	if (source->row_known || (source->marks[attnum] & MARK_KNOWN) ||
		!aig_is_within(source, outline->root))
		return false;
	foreach(cell, live_branches(source))
	{
		Place output = aig_output(lfirst(cell), attnum);
		Query *query = output.level->query;

		if ((query->hasAggs && contain_aggs_of_level(output.node, 0)) ||
			(query->hasWindowFuncs && contain_windowfuncs(output.node)) ||
			!is_known(outline, output))
			return true;
	}
	return source->branches == NIL;
}

static bool
is_known(Outline *outline, Place place)
{
	return !aig_visit_columns(outline, place, is_unknown_column, NULL);
}

static void
learn_row(Outline *outline, Source *source)
{
	outline->learned |= !source->row_known;
	source->row_known = true;
}

static void
learn(Outline *outline, Place place)
{
	AttrNumber attnum;
	Source *source = aig_locate(&place, &attnum);
	ListCell *cell;

	if (place.node == NULL || !aig_step(outline))
		return;
	if (IsA(place.node, CoalesceExpr))
		foreach(cell, ((CoalesceExpr *) place.node)->args)
			learn(outline, (Place){place.level, lfirst(cell)});
	if (source == NULL || !aig_is_within(source, outline->root) ||
		(source->marks[attnum] & MARK_KNOWN))
		return;

	source->marks[attnum] |= MARK_KNOWN;
	outline->learned = true;
	foreach(cell, live_branches(source))
		learn(outline, aig_output(lfirst(cell), attnum));
}

static bool
know_column(Outline *outline, Source *source, AttrNumber attnum, void *context)
{
	source->marks[attnum] |= MARK_KNOWN;
	return false;
}

/*
 * The row also tells which branch of each UNION around it we are in and, if it
 * is a lateral subquery's, the values that it was made for.
 */
void
aig_know_row(Outline *outline, Source *source)
{
	ListCell *cell;

	source->row_known = true;
	foreach(cell, source->branches)
	{
		Level *branch = lfirst(cell);

		if (branch->outer == source->level)
			aig_visit_columns(outline,
							  (Place){source->level, (Node *) branch->query},
							  know_column, NULL);
	}
	for (Level *level = source->level;
		 level != outline->root && level->owner != NULL;
		 level = level->owner->level)
		level->owner->chosen = level;
}

void
aig_know_values(Outline *outline, Level *level, List *values)
{
	ListCell *cell;

	foreach(cell, values)
		learn(outline, (Place){level, lfirst(cell)});
}

/* A subquery in an expression does not narrow the rows around it. */
static bool
can_narrow(Place place)
{
	Node *node = aig_strip_casts(place.node);

	return !IsA(node, Var) || ((Var *) node)->varlevelsup == 0 ||
		   place.level->owner == NULL || place.level->owner->link == NULL;
}

static void
equate(Outline *outline, Place left, Place right)
{
	if (can_narrow(left) && is_known(outline, right))
		learn(outline, left);
	else if (can_narrow(right) && is_known(outline, left))
		learn(outline, right);
}

/* "day BETWEEN StartDate AND EndDate" finds one period, or one rate. */
static void
bound(Outline *outline, Place column, Place value, int side)
{
	AttrNumber attnum;
	Source *source = aig_locate(&column, &attnum);

	if (source == NULL || !aig_is_within(source, outline->root) ||
		!contain_var_clause(value.node) || !is_known(outline, value))
		return;
	source->bounds[side] = attnum;
	if (source->bounds[1 - side] != InvalidAttrNumber &&
		source->bounds[1 - side] != attnum)
		learn_row(outline, source);
}

/* A joined or mandatory column is NULL only where an outer join found no row. */
static void
apply_null_test(Outline *outline, Place column)
{
	AttrNumber attnum;
	Source *source = aig_locate(&column, &attnum);

	if (source != NULL && aig_is_within(source, outline->root) &&
		((source->marks[attnum] & MARK_KNOWN) ||
		 (aig_is_table(source) &&
		  bms_is_member(attnum,
						aig_source_meaning(outline, source)->not_null))))
		learn_row(outline, source);
}

/* "x IN (SELECT y ...)" is a join of x and y. */
static void
apply_membership(Outline *outline, Level *level, const SubLink *link)
{
	Source *source = aig_sublink_source(level, link);
	ListCell *cell;

	if (source == NULL || link->subLinkType != ANY_SUBLINK ||
		!IsA(link->testexpr, OpExpr) ||
		aig_relating(((OpExpr *) link->testexpr)->opno) != RELATES_EQUAL)
		return;
	foreach(cell, source->branches)
		equate(outline, aig_output(lfirst(cell), 1),
			   (Place){level, get_leftop(link->testexpr)});
}

static void
apply_condition(Outline *outline, Level *level, Node *condition)
{
	Place left = {level};
	Place right = {level};
	Relating relating;

	if (!aig_step(outline))
		return;
	if (IsA(condition, SubLink))
		apply_membership(outline, level, (SubLink *) condition);
	if (IsA(condition, NullTest) &&
		((NullTest *) condition)->nulltesttype == IS_NULL)
		apply_null_test(
			outline, (Place){level, (Node *) ((NullTest *) condition)->arg});

	/* IS NOT DISTINCT FROM */
	if (is_notclause(condition) &&
		IsA(get_notclausearg(condition), DistinctExpr))
		condition = (Node *) get_notclausearg(condition);
	else if (!IsA(condition, OpExpr))
		return;
	left.node = get_leftop((OpExpr *) condition);
	right.node = get_rightop((OpExpr *) condition);

	relating = aig_relating(((OpExpr *) condition)->opno);
	if (relating == RELATES_EQUAL)
		equate(outline, left, right);
	else if (relating >= RELATES_LESS && relating <= RELATES_AT_LEAST)
	{
		bound(outline, left, right, relating >= RELATES_GREATER);
		bound(outline, right, left, relating < RELATES_GREATER);
	}
}

static bool
has_known_key(Outline *outline, Source *source)
{
	const TableMeaning *table = aig_source_meaning(outline, source);
	ListCell *cell;

	foreach(cell, table->keys)
	{
		int attnum = -1;

		while ((attnum = bms_next_member(lfirst(cell), attnum)) > 0 &&
			   attnum <= source->ncolumns &&
			   (source->marks[attnum] & MARK_KNOWN))
			;
		if (attnum < 0)
			return true;
	}

	/* The ERP keeps these as good as unique, without an index. */
	for (int i = 1; i <= source->ncolumns; i++)
	{
		const char *name;

		if (!(source->marks[i] & MARK_KNOWN))
			continue;
		name = aig_column_meaning(table, i)->name;
		if (strcmp(name, "DocumentNo") == 0 ||
			strcmp(name, "IsCurrentVendor") == 0 ||
			strcmp(name, "IsDefault") == 0)
			return true;
	}
	return false;
}

/* An output that is not a plain column can be known only by its own mark. */
static bool
are_known(Outline *outline, Level *level, List *clauses)
{
	Source *owner = level->owner;
	ListCell *cell;

	foreach(cell, clauses)
	{
		TargetEntry *entry =
			get_sortgroupclause_tle(lfirst(cell), level->query->targetList);

		if (!(entry->resno <= owner->ncolumns &&
			  (owner->marks[entry->resno] & MARK_KNOWN)) &&
			!is_known(outline, (Place){level, (Node *) entry->expr}))
			return false;
	}
	return true;
}

/* As in "WHERE rn = 1", with rn a row_number() over known partitions. */
static bool
has_known_rank(Outline *outline, Level *level)
{
	ListCell *cell;
	ListCell *window;

	foreach(cell, level->query->targetList)
	{
		TargetEntry *entry = lfirst(cell);
		WindowFunc *rank = (WindowFunc *) entry->expr;

		if (!IsA(rank, WindowFunc) || rank->winagg ||
			entry->resno > level->owner->ncolumns ||
			!(level->owner->marks[entry->resno] & MARK_KNOWN))
			continue;
		foreach(window, level->query->windowClause)
			if (lfirst_node(WindowClause, window)->winref == rank->winref &&
				are_known(outline, level,
						  lfirst_node(WindowClause, window)->partitionClause))
				return true;
	}
	return false;
}

static bool
is_limited_to_one(const Query *query)
{
	Const *limit = (Const *) aig_strip_casts(query->limitCount);

	return limit != NULL && IsA(limit, Const) && !limit->constisnull &&
		   limit->consttype == INT4OID &&
		   DatumGetInt32(limit->constvalue) <= 1;
}

static bool
gives_one_row(Outline *outline, Level *level)
{
	Query *query = level->query;
	ListCell *cell;

	if (is_limited_to_one(query) ||
		((query->hasAggs || query->groupClause != NIL) &&
		 are_known(outline, level, query->groupClause)) ||
		(query->distinctClause != NIL &&
		 are_known(outline, level, query->distinctClause)) ||
		(query->hasWindowFuncs && has_known_rank(outline, level)))
		return true;

	foreach(cell, level->from)
	{
		Source *source = lfirst(cell);

		if (!source->row_known &&
			(aig_is_table(source) || source->branches != NIL))
			return false;
	}

	/* Without a table it may be a list of constants, and says nothing. */
	foreach(cell, level->from)
		if (((Source *) lfirst(cell))->row_known)
			return true;
	return level->from == NIL;
}

static bool
has_one_row(Outline *outline, Source *source)
{
	int known = 0;
	ListCell *cell;

	if (aig_is_table(source))
		return has_known_key(outline, source);

	while (source->distinct && known < source->ncolumns &&
		   (source->marks[known + 1] & MARK_KNOWN))
		known++;
	if (source->distinct && known == source->ncolumns)
		return true;

	foreach(cell, live_branches(source))
		if (!gives_one_row(outline, lfirst(cell)))
			return false;
	return source->branches != NIL;
}

/* "conditions" are Places that hold besides those of the levels. */
void
aig_deduce(Outline *outline, List *conditions)
{
	ListCell *cell;
	ListCell *each;

	do
	{
		outline->learned = false;
		foreach(cell, conditions)
			foreach(each, aig_conjuncts(((Place *) lfirst(cell))->node))
				apply_condition(outline, ((Place *) lfirst(cell))->level,
								lfirst(each));

		for (int i = outline->root->last; i >= outline->root->first; i--)
		{
			Level *level = list_nth(outline->levels, i);

			foreach(cell, level->conditions)
				apply_condition(outline, level, lfirst(cell));
			foreach(cell, level->from)
				if (!((Source *) lfirst(cell))->row_known &&
					aig_step(outline) && has_one_row(outline, lfirst(cell)))
					learn_row(outline, lfirst(cell));
		}
	} while (outline->learned && aig_step(outline));
}
