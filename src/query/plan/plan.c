/*
 * plan.c
 *		Planning a secured query without showing the planner any hidden value.
 *
 * Statistics hold a column's most common values and a histogram, drawn from
 * all rows, hidden ones too.  They leak in two ways:
 *
 * - To estimate, the planner runs the caller's operators on those values.  The
 *   malformed LIKE '%guess\' raises its error only if one of them matches.
 * - They steer the choice of plan.  A caller can write a query that fails under
 *   one plan and not under another, and so find a hidden value by bisection.
 *
 * So while a gateway query runs, our hooks show the planner how many values a
 * column has, but not which.  The exceptions are the client and org columns,
 * which every policy filters by.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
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
is_client_or_org(Oid relid, AttrNumber attnum)
{
	char *name = get_attname(relid, attnum, false);

	return strcmp(name, "ad_client_id") == 0 || strcmp(name, "ad_org_id") == 0;
}

/* The planner skips a slot whose kind is 0. */
static void
forget_values(Form_pg_statistic statistics)
{
	int16 *kinds = &statistics->stakind1;

	for (int i = 0; i < STATISTIC_NUM_SLOTS; i++)
		if (kinds[i] != STATISTIC_KIND_CORRELATION)
			kinds[i] = 0;
}

static bool
supply_statistics(VariableStatData *data, Oid relid, AttrNumber attnum,
				  bool inherited)
{
	data->statsTuple =
		SearchSysCacheCopy3(STATRELATTINH, ObjectIdGetDatum(relid),
							Int16GetDatum(attnum), BoolGetDatum(inherited));
	data->freefunc = heap_freetuple;
	data->acl_ok = true;
	if (data->statsTuple != NULL && !is_client_or_org(relid, attnum))
		forget_values((Form_pg_statistic) GETSTRUCT(data->statsTuple));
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

	/*
	 * No view is left; this expands SEARCH and CYCLE, and adds row security.
	 */
	query = linitial(QueryRewrite(query));
	plan = pg_plan_query(query, pipeline->sql, options, NULL);
	aig_order_filters(plan);
	return plan;
}
