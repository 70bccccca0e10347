/*
 * deparse.c
 *		The secured query as SQL, for the audit.
 *
 * PostgreSQL writes the text.  The tree is dressed for it, and put back as it
 * was before the planner sees it.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/namespace.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "query/pipeline.h"

/* Keep the placeholders out of deparsed SQL, which omits junk entries. */
static void
hide_placeholders(Pipeline *pipeline, bool hidden)
{
	ListCell *cell;
	ListCell *each;

	foreach(cell, pipeline->wrappers)
		foreach(each, ((Wrapper *) lfirst(cell))->placeholders)
			lfirst_node(TargetEntry, each)->resjunk = hidden;
}

/*
 * For a table, the deparser compares the name of each column with that of every
 * other, which takes as long as planning.  A reference to a CTE of the same name
 * is written alike, and can name only the columns that are used.  Returns such
 * a stand-in, or the table's own entry where the text could differ.
 */
static RangeTblEntry *
stand_in(const Pipeline *pipeline, const Wrapper *wrapper)
{
	RangeTblEntry *table = linitial(wrapper->query->rtable);
	RangeTblEntry *cte;
	String *no_name = makeString("");
	Bitmapset *used = NULL;
	int member = -1;

	if (table->rtekind != RTE_RELATION || !table->inh || pipeline->has_ctes ||
		wrapper->conditions != NIL || !RelationIsVisible(table->relid))
		return table;

	cte = makeNode(RangeTblEntry);
	cte->rtekind = RTE_CTE;
	cte->ctename = table->eref->aliasname;
	cte->eref = makeAlias(cte->ctename, NIL);
	cte->inFromCl = true;

	pull_varattnos((Node *) wrapper->query->targetList, 1, &used);
	pull_varattnos(wrapper->query->jointree->quals, 1, &used);
	while ((member = bms_next_member(used, member)) >= 0)
	{
		AttrNumber attnum = member + FirstLowInvalidHeapAttributeNumber;
		List **names = &cte->eref->colnames;

		while (list_length(*names) < attnum - 1)
			*names = lappend(*names, no_name);
		*names = lappend(*names,
						 makeString(get_attname(table->relid, attnum, false)));
	}
	return cte;
}

char *
aig_deparse(Pipeline *pipeline, Query *query)
{
	List *rtables = NIL;
	ListCell *cell;
	ListCell *rtable;
	char *sql;

	foreach(cell, pipeline->wrappers)
	{
		Wrapper *wrapper = lfirst(cell);

		rtables = lappend(rtables, wrapper->query->rtable);
		wrapper->query->rtable = list_make1(stand_in(pipeline, wrapper));
	}
	hide_placeholders(pipeline, true);
	sql = compat_deparse(query);
	hide_placeholders(pipeline, false);
	forboth(cell, pipeline->wrappers, rtable, rtables)
		((Wrapper *) lfirst(cell))->query->rtable = lfirst(rtable);
	return sql + strspn(sql, " ");
}
