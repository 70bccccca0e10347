/*
 * outline.c
 *		A query as levels and sources, with its views and CTEs opened.
 *
 * A CTE that is named twice is two sources, since each use has its own joins
 * and filters.  The outline only points into the trees, and changes none.
 *
 * A figure relation is not opened: it has itself seen to currencies, signs and
 * statuses, and what holds of its tables' columns does not hold of its own.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/transam.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat.h"
#include "query/advice/warnings.h"
#include "query/parse/relations.h"

#define MAX_STEPS 200000
#define STEPS_PER_SOURCE 200
#define MAX_WARNINGS_PER_CODE 3

typedef struct Building
{
	Outline *outline;
	Level *level;
} Building;

static void add_branches(Outline *outline, Source *owner, Query *query,
						 Level *outer, Source *view);

/*
 * A short text can have exponentially many paths through its subqueries.  So
 * every recursion asks here whether it may go on, and what is concluded after
 * the answer has been no is thrown away.
 */
bool
aig_step(Outline *outline)
{
	CHECK_FOR_INTERRUPTS();
	if (outline->steps_left <= 0 || stack_is_too_deep())
		outline->steps_left = 0;
	else
		outline->steps_left--;
	return outline->steps_left > 0;
}

/* Adds a warning, unless enough has been said. */
void
aig_warn(List **warnings, const char *code, char *message, char *hint)
{
	Warning *warning;
	int alike = 0;
	ListCell *cell;

	foreach(cell, *warnings)
	{
		warning = lfirst(cell);
		if (strcmp(warning->code, code) == 0 &&
			(++alike == MAX_WARNINGS_PER_CODE ||
			 strcmp(warning->message, message) == 0))
			return;
	}
	warning = palloc(sizeof(Warning));
	*warning = (Warning){code, message, hint};
	*warnings = lappend(*warnings, warning);
}

const TableMeaning *
aig_meaning(Outline *outline, Oid relid)
{
	outline->advice->relids =
		list_append_unique_oid(outline->advice->relids, relid);
	return aig_table_meaning(outline->policy, relid);
}

const TableMeaning *
aig_source_meaning(Outline *outline, Source *source)
{
	if (source->meaning == NULL)
		source->meaning = aig_meaning(outline, source->relid);
	return source->meaning;
}

bool
aig_is_table(const Source *source)
{
	return OidIsValid(source->relid) && source->branches == NIL;
}

bool
aig_is_within(const Source *source, const Level *root)
{
	return source->level->first >= root->first &&
		   source->level->first <= root->last;
}

/* Can one of its rows stand for several of those in its FROM? */
bool
aig_merges_rows(const Level *level)
{
	return level->query->hasAggs || level->query->groupClause != NIL ||
		   level->query->distinctClause != NIL;
}

Source *
aig_sublink_source(const Level *level, const SubLink *link)
{
	ListCell *cell;

	foreach(cell, level->sublinks)
		if (((Source *) lfirst(cell))->link == link)
			return lfirst(cell);
	return NULL;
}

/* An operator's estimator tells its family, whatever the types. */
Relating
aig_relating(Oid opno)
{
	switch (opno < FirstNormalObjectId ? get_oprrest(opno) : InvalidOid)
	{
		case F_EQSEL:
			return RELATES_EQUAL;
		case F_NEQSEL:
			return RELATES_UNEQUAL;
		case F_SCALARLTSEL:
			return RELATES_LESS;
		case F_SCALARLESEL:
			return RELATES_AT_MOST;
		case F_SCALARGTSEL:
			return RELATES_GREATER;
		case F_SCALARGESEL:
			return RELATES_AT_LEAST;
		case F_LIKESEL:
		case F_ICLIKESEL:
			return RELATES_LIKE;
		default:
			return RELATES_OTHERWISE;
	}
}

List *
aig_conjuncts(Node *condition)
{
	List *conjuncts = NIL;
	ListCell *cell;

	if (condition == NULL || stack_is_too_deep())
		return NIL;
	if (!is_andclause(condition))
		return list_make1(condition);
	foreach(cell, ((BoolExpr *) condition)->args)
		conjuncts = list_concat(conjuncts, aig_conjuncts(lfirst(cell)));
	return conjuncts;
}

static void
add_conditions(Outline *outline, Level *level, Node *join)
{
	Node *quals = NULL;
	ListCell *cell;

	if (join == NULL || !aig_step(outline))
		return;
	if (IsA(join, FromExpr))
	{
		foreach(cell, ((FromExpr *) join)->fromlist)
			add_conditions(outline, level, lfirst(cell));
		quals = ((FromExpr *) join)->quals;
	}
	else if (IsA(join, JoinExpr))
	{
		add_conditions(outline, level, ((JoinExpr *) join)->larg);
		add_conditions(outline, level, ((JoinExpr *) join)->rarg);
		quals = ((JoinExpr *) join)->quals;
	}
	level->conditions = list_concat(level->conditions, aig_conjuncts(quals));
}

static Source *
new_source(Outline *outline, Level *level, int ncolumns)
{
	Source *source = palloc0(sizeof(Source));

	outline->steps_left -= STEPS_PER_SOURCE;
	source->level = level;
	source->ncolumns = ncolumns;
	source->marks = palloc0(ncolumns + 1);
	return source;
}

static void
open_view(Outline *outline, Source *source)
{
	Relation view = relation_open(source->relid, AccessShareLock);
	Source *named = source->level->view;

	outline->views = lappend(outline->views, view);
	add_branches(outline, source, get_view_query(view), NULL,
				 named ? named : source);
}

/* Within a recursive CTE, its own name is a source of which nothing is known. */
static void
open_cte(Outline *outline, Source *source, const RangeTblEntry *rte)
{
	Level *home = source->level;
	ListCell *cell;

	if (rte->self_reference)
		return;
	for (Index up = 0; up < rte->ctelevelsup; up++)
		home = home->outer;
	foreach(cell, home->query->cteList)
	{
		CommonTableExpr *cte = lfirst(cell);

		if (strcmp(cte->ctename, rte->ctename) != 0)
			continue;
		add_branches(outline, source, (Query *) cte->ctequery, home,
					 home->view);
		if (cte->cterecursive)
			source->branches = NIL;
	}
}

static void
add_source(Outline *outline, Level *level, int rtindex)
{
	RangeTblEntry *rte = rt_fetch(rtindex, level->query->rtable);
	Source *source;

	if (rte->rtekind == RTE_JOIN || compat_is_grouping_entry(rte) ||
		compat_is_view_placeholder(rte))
		return;

	source = new_source(outline, level, list_length(rte->eref->colnames));
	level->sources[rtindex] = source;
	level->from = lappend(level->from, source);
	if (rte->rtekind == RTE_RELATION)
		source->relid = rte->relid;

	if (rte->rtekind == RTE_RELATION && rte->relkind == RELKIND_VIEW)
		open_view(outline, source);
	else if (rte->rtekind == RTE_SUBQUERY && aig_relation_name(rte) == NULL)
		add_branches(outline, source, rte->subquery, level, level->view);
	else if (rte->rtekind == RTE_CTE)
		open_cte(outline, source, rte);
}

static bool
add_sublinks(Node *node, Building *building)
{
	Level *level = building->level;

	if (node == NULL || !aig_step(building->outline))
		return false;
	if (IsA(node, SubLink))
	{
		Query *query = (Query *) ((SubLink *) node)->subselect;
		Source *source = new_source(building->outline, level,
									list_length(query->targetList));

		source->link = (SubLink *) node;
		level->sublinks = lappend(level->sublinks, source);
		add_branches(building->outline, source, query, level, level->view);
	}
	return expression_tree_walker(node, add_sublinks, building);
}

/* The right side of EXCEPT or INTERSECT gives no rows, so it has no owner. */
static void
add_operands(Outline *outline, Source *owner, Level *level, Node *operand)
{
	SetOperationStmt *operation = (SetOperationStmt *) operand;

	if (!aig_step(outline))
		return;
	if (IsA(operand, RangeTblRef))
	{
		RangeTblEntry *rte =
			rt_fetch(((RangeTblRef *) operand)->rtindex, level->query->rtable);

		add_branches(outline, owner, rte->subquery, level, level->view);
		return;
	}
	add_operands(outline, owner, level, operation->larg);
	add_operands(outline, operation->op == SETOP_UNION ? owner : NULL, level,
				 operation->rarg);
}

static void
add_branches(Outline *outline, Source *owner, Query *query, Level *outer,
			 Source *view)
{
	int count = list_length(query->rtable);
	Level *level;
	Building building;

	if (!aig_step(outline))
		return;
	level = palloc(sizeof(Level));
	*level = (Level){.query = query,
					 .outer = outer,
					 .owner = owner,
					 .view = view,
					 .sources = palloc0((count + 1) * sizeof(Source *)),
					 .first = list_length(outline->levels)};
	outline->levels = lappend(outline->levels, level);
	building = (Building){outline, level};

	if (query->setOperations != NULL)
	{
		if (owner != NULL && owner->branches == NIL)
			owner->distinct |=
				!castNode(SetOperationStmt, query->setOperations)->all;
		add_operands(outline, owner, level, query->setOperations);
	}
	else
	{
		if (owner != NULL)
			owner->branches = lappend(owner->branches, level);
		for (int rtindex = 1; rtindex <= count; rtindex++)
			add_source(outline, level, rtindex);
		add_conditions(outline, level, (Node *) query->jointree);
		if (query->hasSubLinks)
			query_tree_walker(query, add_sublinks, &building,
							  QTW_IGNORE_RC_SUBQUERIES |
								  QTW_IGNORE_JOINALIASES);
	}
	level->last = list_length(outline->levels) - 1;
}

/* The outline is whole only if steps are left afterwards. */
void
aig_build_outline(Outline *outline, Query *query)
{
	outline->steps_left = MAX_STEPS;
	add_branches(outline, NULL, query, NULL, NULL);
}

void
aig_close_outline(Outline *outline)
{
	ListCell *cell;

	foreach(cell, outline->views)
		relation_close(lfirst(cell), NoLock);
}
