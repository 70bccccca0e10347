/*
 * readable.c
 *		What a query would get of a relation, without querying it.
 *
 * A hint or a list of tables may name only what the caller could query.  For a
 * table, the policy has the answer.  A view must also read no table that is
 * excluded or closed, since secure.c would refuse it.
 */
#include "postgres.h"

#include "access/relation.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "query/query.h"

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
			reads_denied_table((Node *) aig_view_definition(rte->relid),
							   policy));
}

/* NULL for any other kind of relation. */
Query *
aig_view_definition(Oid relid)
{
	Relation view;
	Query *definition;

	if (get_rel_relkind(relid) != RELKIND_VIEW)
		return NULL;
	view = relation_open(relid, AccessShareLock);
	definition = copyObject(get_view_query(view));
	relation_close(view, AccessShareLock);
	return definition;
}

/* Why it cannot be read, or NULL. */
const char *
aig_relation_refusal(Policy *policy, Oid relid)
{
	const char *reason = aig_access_reason(aig_table_access(policy, relid));

	if (reason == NULL &&
		reads_denied_table((Node *) aig_view_definition(relid), policy))
		return "it reads a table that is excluded or closed";
	return reason;
}

/*
 * The relation's columns that are masked or have pseudonyms.  Those of a view
 * include each that merely passes one on, under any name, but none that computes
 * with one.
 */
List *
aig_masks_of(Policy *policy, Oid relid)
{
	List *masks = aig_withheld_columns(policy, relid);
	Query *view = aig_view_definition(relid);
	List *sources = NIL;
	ListCell *source;
	ListCell *cell;

	foreach(cell, view ? view->targetList : NIL)
		if (OidIsValid(lfirst_node(TargetEntry, cell)->resorigtbl))
			sources = list_append_unique_oid(
				sources, lfirst_node(TargetEntry, cell)->resorigtbl);

	foreach(source, sources)
	{
		List *inherited = aig_masks_of(policy, lfirst_oid(source));

		foreach(cell, inherited != NIL ? view->targetList : NIL)
		{
			TargetEntry *entry = lfirst(cell);
			MaskedColumn *origin;
			MaskedColumn *mask;

			if (entry->resjunk || entry->resorigtbl != lfirst_oid(source) ||
				entry->resorigcol <= 0)
				continue;
			origin = aig_find_mask(
				inherited,
				get_attname(entry->resorigtbl, entry->resorigcol, false));
			if (origin == NULL)
				continue;
			mask = palloc(sizeof(MaskedColumn));
			*mask = (MaskedColumn){get_attname(relid, entry->resno, false),
								   origin->pseudonymous
									   ? origin->reason
									   : "it comes from a masked column",
								   origin->pseudonymous};
			if (!aig_find_mask(masks, mask->name))
				masks = lappend(masks, mask);
		}
	}
	return masks;
}
