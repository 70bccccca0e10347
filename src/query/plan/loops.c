/*
 * loops.c
 *		Keeping a wrong estimate from making a join quadratic.
 *
 * A "blind" loop is a nested loop that reads all of its inner side for each
 * outer row.  The planner picks one when it expects a row or two, and then
 * saves next to nothing over a hash join.  If thousands of rows come instead,
 * the loop takes minutes.
 *
 * That is a bad bet with only an outline of the statistics (statistics.c),
 * which cannot tell whether LIKE 'INV-1%' holds for one row or for all.  So in
 * a query that reads a large table, a join that has an equality is not made by
 * a blind loop, unless its inner side is sure to be small.  This depends on
 * nothing but the tables' sizes.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/paths.h"

#include "query/pipeline.h"

static set_join_pathlist_hook_type next_join_pathlist;

/* The size of a table or a VALUES list is known; any other is an estimate. */
static bool
is_surely_small(PlannerInfo *root, RelOptInfo *side)
{
	int member = -1;

	while ((member = bms_next_member(side->relids, member)) >= 0)
	{
		RelOptInfo *rel = root->simple_rel_array[member];

		/* From PostgreSQL 16 on, outer joins are members too. */
		if (rel == NULL)
			continue;
		if ((rel->rtekind != RTE_RELATION && rel->rtekind != RTE_VALUES) ||
			rel->tuples >= LARGE_TABLE_ROWS)
			return false;
	}
	return true;
}

/* Returns whether there were any. */
static bool
drop_blind_loops(List **paths, RelOptInfo *outer, RelOptInfo *inner)
{
	int before = list_length(*paths);
	ListCell *cell;

	foreach(cell, *paths)
	{
		JoinPath *join = lfirst(cell);

		if (IsA(join, NestPath) && join->innerjoinpath->parent == inner &&
			!bms_overlap(PATH_REQ_OUTER(join->innerjoinpath), outer->relids))
			*paths = foreach_delete_current(*paths, cell);
	}
	return list_length(*paths) < before;
}

/*
 * The paths that lost to a blind loop are gone by now, so we have them made
 * again, with loops disabled.  That also ends the recursion, and leaves a loop
 * as the last resort.
 */
static void
join_pathlist(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer,
			  RelOptInfo *inner, JoinType type, JoinPathExtraData *extra)
{
	Pipeline *pipeline = aig_running_pipeline();
	bool dropped = false;

	if (pipeline != NULL && pipeline->reads_large_table && enable_nestloop &&
		extra->mergeclause_list != NIL && !is_surely_small(root, inner))
	{
		dropped |= drop_blind_loops(&join->pathlist, outer, inner);
		dropped |= drop_blind_loops(&join->partial_pathlist, outer, inner);
	}
	if (!dropped)
	{
		if (next_join_pathlist != NULL)
			next_join_pathlist(root, join, outer, inner, type, extra);
		return;
	}

	enable_nestloop = false;
	PG_TRY();
	{
		add_paths_to_joinrel(root, join, outer, inner, type, extra->sjinfo,
							 extra->restrictlist);
	}
	PG_FINALLY();
	{
		enable_nestloop = true;
	}
	PG_END_TRY();
}

void
aig_loops_init(void)
{
	next_join_pathlist = set_join_pathlist_hook;
	set_join_pathlist_hook = join_pathlist;
}
