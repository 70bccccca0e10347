/*
 * plan.c
 *		Planning a secured query without showing it the statistics.
 *
 * To estimate a condition, the planner runs its operator on a column's most
 * common values, hidden ones included: LIKE '%guess\' fails only if one of
 *them matches.  PostgreSQL allows that when the user may read the column, and
 *the reader may read everything.  While a gateway query runs, our hooks allow
 *it only for types whose operators cannot fail; for the others the planner
 *keeps to leakproof operators, as it does under row security.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "optimizer/plancat.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/tcopprot.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"

#include "query/pipeline.h"

static get_relation_stats_hook_type next_relation_stats;
static get_index_stats_hook_type next_index_stats;
static get_relation_info_hook_type next_relation_info;

static bool
supply_statistics(VariableStatData *data, Oid relid, AttrNumber attnum,
				  bool inherited)
{
	data->statsTuple =
		SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(relid),
						Int16GetDatum(attnum), BoolGetDatum(inherited));
	data->freefunc = ReleaseSysCache;
	data->acl_ok = aig_type_compares_safely(get_atttype(relid, attnum));
	return true;
}

static bool
relation_statistics(PlannerInfo *root, RangeTblEntry *rte, AttrNumber attnum,
					VariableStatData *data)
{
	if (aig_running_pipeline() != NULL && rte->rtekind == RTE_RELATION)
		return supply_statistics(data, rte->relid, attnum, rte->inh);
	return next_relation_stats && next_relation_stats(root, rte, attnum, data);
}

static bool
index_statistics(PlannerInfo *root, Oid index, AttrNumber attnum,
				 VariableStatData *data)
{
	if (aig_running_pipeline() != NULL)
		return supply_statistics(data, index, attnum, false);
	return next_index_stats && next_index_stats(root, index, attnum, data);
}

/* Extended statistics have no hook, so they are not used. */
static void
relation_info(PlannerInfo *root, Oid relid, bool inherited, RelOptInfo *rel)
{
	if (next_relation_info != NULL)
		next_relation_info(root, relid, inherited, rel);
	if (aig_running_pipeline() != NULL)
		rel->statlist = NIL;
}

void
aig_plan_init(void)
{
	next_relation_stats = get_relation_stats_hook;
	get_relation_stats_hook = relation_statistics;
	next_index_stats = get_index_stats_hook;
	get_index_stats_hook = index_statistics;
	next_relation_info = get_relation_info_hook;
	get_relation_info_hook = relation_info;
}

PlannedStmt *
aig_plan(Pipeline *pipeline, Query *query, int options)
{
	PlannedStmt *plan;
	ListCell *cell;

	foreach(cell, pipeline->wrappers)
		aig_mark_policy(lfirst(cell));

	/* No view is left; this expands SEARCH and CYCLE, and adds row security.
	 */
	query = linitial(QueryRewrite(query));
	plan = pg_plan_query(query, pipeline->sql, options, NULL);
	aig_order_filters(plan);
	return plan;
}
