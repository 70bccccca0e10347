/*
 * readable.c
 *		Whether a relation could be queried, without querying it.
 *
 * For naming it in a hint or a list.  The policy answers for a table; a view
 * must also read nothing that is excluded or closed, as secure.c demands.
 */
#include "postgres.h"

#include "access/relation.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "query/query.h"

static bool view_reads_denied_table(Policy *policy, Oid relid);

static bool
reads_denied_table(Node *node, Policy *policy)
{
	RangeTblEntry *rte = (RangeTblEntry *) node;

	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, reads_denied_table, policy,
								 QTW_EXAMINE_RTES_BEFORE |
									 QTW_IGNORE_JOINALIASES);
	if (!IsA(node, RangeTblEntry))
		return expression_tree_walker(node, reads_denied_table, policy);

	return rte->rtekind == RTE_RELATION && !compat_is_view_placeholder(rte) &&
		   (!ReadableThroughView(aig_table_access(policy, rte->relid)) ||
			view_reads_denied_table(policy, rte->relid));
}

static bool
view_reads_denied_table(Policy *policy, Oid relid)
{
	Relation view;
	Query *definition;

	if (get_rel_relkind(relid) != RELKIND_VIEW)
		return false;
	view = relation_open(relid, AccessShareLock);
	definition = copyObject(get_view_query(view));
	relation_close(view, AccessShareLock);
	return reads_denied_table((Node *) definition, policy);
}

bool
aig_relation_is_readable(Policy *policy, Oid relid)
{
	return aig_table_access(policy, relid) == TABLE_READABLE &&
		   !view_reads_denied_table(policy, relid);
}
