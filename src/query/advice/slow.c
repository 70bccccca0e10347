/*
 * slow.c
 *		Telling a query that ran out of time what made it slow.
 *
 * We go by the query's text and by the definitions of its views, never by its
 * plan or by how far it got: those depend on hidden rows.  So this is a guess,
 * and the patterns are tried from the most telling to the least.  It runs after
 * the time limit, and waits for no lock.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"

#include "query/advice/advice.h"

/* Looks at one node, and gives a hint or NULL. */
typedef char *(*Pattern)(Node *node);

typedef struct Hunt
{
	Pattern pattern;
	char *found;
} Hunt;

static bool
hunt_node(Node *node, Hunt *hunt)
{
	if (node == NULL)
		return false;
	hunt->found = hunt->pattern(node);
	if (hunt->found != NULL)
		return true;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, hunt_node, hunt,
								 QTW_EXAMINE_RTES_BEFORE |
									 QTW_IGNORE_JOINALIASES);
	return !IsA(node, RangeTblEntry) &&
		   expression_tree_walker(node, hunt_node, hunt);
}

static char *
find(Pattern pattern, Query *query)
{
	Hunt hunt = {pattern};

	hunt_node((Node *) query, &hunt);
	return hunt.found;
}

/* The name of a function of the ERP's that reads, called here or in this view. */
static char *
reading_function(Node *node)
{
	RangeTblEntry *rte = (RangeTblEntry *) node;
	FuncExpr *call = (FuncExpr *) node;
	Relation view;
	char *name;

	if (IsA(node, FuncExpr) && call->funcid >= FirstNormalObjectId &&
		func_volatile(call->funcid) != PROVOLATILE_IMMUTABLE &&
		contain_var_clause((Node *) call->args))
		return get_func_name(call->funcid);

	if (!IsA(node, RangeTblEntry) || rte->rtekind != RTE_RELATION ||
		rte->relkind != RELKIND_VIEW || compat_is_view_placeholder(rte) ||
		!ConditionalLockRelationOid(rte->relid, AccessShareLock))
		return NULL;
	view = try_relation_open(rte->relid, NoLock);
	name = view != NULL ? find(reading_function, get_view_query(view)) : NULL;
	if (view != NULL)
		relation_close(view, NoLock);
	UnlockRelationOid(rte->relid, AccessShareLock);
	return name;
}

static char *
view_with_function(Node *node)
{
	char *function = IsA(node, RangeTblEntry) ? reading_function(node) : NULL;

	if (function == NULL)
		return NULL;
	return psprintf(
		"The view %s calls %s() for each of its rows. Narrow it by a key or a short range of dates, or compute the figure from the tables with joins and sums.",
		get_rel_name(((RangeTblEntry *) node)->relid), function);
}

/* check/vetted.c has made the function an argument of its guard. */
static char *
function_for_each_row(Node *node)
{
	FuncExpr *guard = (FuncExpr *) node;
	Const *function;

	if (!IsA(node, FuncExpr) || list_length(guard->args) < 2 ||
		!contain_var_clause(node))
		return NULL;
	function = lsecond(guard->args);
	if (!IsA(function, Const) || function->consttype != REGPROCEDUREOID)
		return NULL;
	return psprintf(
		"%s() runs queries of its own for each row. Filter the rows first, or compute the figure with joins and sums.",
		get_func_name(DatumGetObjectId(function->constvalue)));
}

/* Which entries of a range table its conditions tie together. */
typedef struct Ties
{
	Query *query;
	int *group; /* for each entry, another of its group, or 0 */
	int first;	/* the first entry that the present condition names */
	Index depth;
} Ties;

static int
group_of(const Ties *ties, int entry)
{
	while (ties->group[entry] != 0)
		entry = ties->group[entry];
	return entry;
}

static void
tie(Ties *ties, int entry)
{
	entry = group_of(ties, entry);
	if (ties->first == 0)
		ties->first = entry;
	else if (entry != ties->first)
		ties->group[entry] = ties->first;
}

static bool
tie_columns(Node *node, Ties *ties)
{
	Var *var = (Var *) node;

	if (node == NULL)
		return false;
	if (IsA(node, Var) && var->varlevelsup == ties->depth)
		tie(ties, var->varno);
	if (!IsA(node, Query))
		return expression_tree_walker(node, tie_columns, ties);
	ties->depth++;
	query_tree_walker((Query *) node, tie_columns, ties,
					  QTW_IGNORE_JOINALIASES);
	ties->depth--;
	return false;
}

/* Each condition of an AND ties the entries that it names. */
static bool
tie_by_conditions(Node *node, Ties *ties)
{
	if (node == NULL || IsA(node, RangeTblRef))
		return false;
	if (IsA(node, FromExpr) || IsA(node, JoinExpr) || IsA(node, List) ||
		is_andclause(node))
		return expression_tree_walker(node, tie_by_conditions, ties);
	ties->first = 0;
	return tie_columns(node, ties);
}

/* A merged column of USING, and a LATERAL item, tie an entry to what it names. */
static void
tie_by_entries(Ties *ties)
{
	ListCell *cell;

	foreach(cell, ties->query->rtable)
	{
		RangeTblEntry *rte = lfirst(cell);

		ties->first = group_of(ties, foreach_current_index(cell) + 1);
		tie_columns((Node *) list_truncate(list_copy(rte->joinaliasvars),
										   rte->joinmergedcols),
					ties);
		tie_columns((Node *) rte->subquery, ties);
		tie_columns((Node *) rte->functions, ties);
	}
}

static char *
missing_join(Node *node)
{
	Ties ties = {(Query *) node};
	int first_table = 0;
	ListCell *cell;

	if (!IsA(node, Query))
		return NULL;
	ties.group = palloc0((list_length(ties.query->rtable) + 1) * sizeof(int));
	tie_by_conditions((Node *) ties.query->jointree, &ties);
	tie_by_entries(&ties);

	foreach(cell, ties.query->rtable)
	{
		RangeTblEntry *rte = lfirst(cell);
		int entry = foreach_current_index(cell) + 1;

		if (rte->rtekind != RTE_RELATION)
			continue;
		if (first_table == 0)
			first_table = entry;
		if (group_of(&ties, entry) != group_of(&ties, first_table))
			return psprintf(
				"Nothing joins %s to %s, so each row of one is paired with every row of the other. Add the join condition.",
				rte->eref->aliasname,
				rt_fetch(first_table, ties.query->rtable)->eref->aliasname);
	}
	return NULL;
}

static char *
recursion(Node *node)
{
	if (!IsA(node, CommonTableExpr) ||
		!((CommonTableExpr *) node)->cterecursive)
		return NULL;
	return psprintf(
		"The recursion of %s may never end. Bound its depth, or add a CYCLE clause.",
		((CommonTableExpr *) node)->ctename);
}

static char *
subquery_for_each_row(Node *node)
{
	SubLink *link = (SubLink *) node;

	if (is_notclause(node) && IsA(get_notclausearg(node), SubLink) &&
		((SubLink *) get_notclausearg(node))->subLinkType == ANY_SUBLINK)
		return "NOT IN may read its whole subquery again for each row. Write it as NOT EXISTS.";
	if (IsA(node, SubLink) && link->subLinkType != EXISTS_SUBLINK &&
		contain_vars_of_level(link->subselect, 1))
		return "A subquery refers to the outer row, and so runs once for each. Aggregate it in FROM and join that, or use a window function.";
	return NULL;
}

/* The name of a table that a figure tool adds up. */
static char *
table_with_figures(Node *node)
{
	RangeTblEntry *rte = (RangeTblEntry *) node;
	char *name = IsA(node, RangeTblEntry) && rte->rtekind == RTE_RELATION
					 ? get_rel_name(rte->relid)
					 : NULL;

	return name != NULL && aig_figure_hint(name) != NULL ? name : NULL;
}

/* A hint; NULL if the query shows no cause. */
char *
aig_why_slow(Query *query)
{
	static const Pattern patterns[] = {missing_join, view_with_function,
									   function_for_each_row, recursion,
									   subquery_for_each_row};
	char *hint = NULL;

	for (size_t i = 0; hint == NULL && i < lengthof(patterns); i++)
		hint = find(patterns[i], query);
	if (hint == NULL)
		return NULL;
	return aig_with_figure_hint(hint, find(table_with_figures, query));
}
