/*
 * lineage.c
 *		Which masks a query really uses, and whether its logic rests on one.
 *
 * A mask is the constant that stands in for a column that the caller may not
 * see.  The result lists the masks that it shows, and warns of those that took
 * part in its "logic": a join, a filter, a grouping or a sort.  One that is
 * counted, added up or tested for an output misleads as much, and is noted too.
 *
 * Pseudonyms are only listed: they count, join and group as their values do.
 *
 * A view or a "SELECT *" in a subquery places masks that nothing reads.  To
 * report only those that matter, we start from the outputs and the conditions
 * and follow each column down to its source.  This informs the caller; the
 * masks hold whatever is found here.
 *
 * A figure relation promises a right figure, so one that would be made of a
 * mask refuses the query.  So does a view whose validation rule would be asked
 * about hidden personal data: "Name <> 'X'" would let X's row through.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/hsearch.h"

#include "compat.h"
#include "query/parse/relations.h"
#include "query/pipeline.h"

/* A query level and those around it, for Vars that refer outward. */
typedef struct Scope
{
	Query *query;
	const struct Scope *parent;
} Scope;

typedef enum Use
{
	USE_SHOWN,
	USE_IN_UNION, /* finding duplicate rows, as many a view does to no end */
	USE_RECKONED, /* counting, adding up or testing */
	USE_IN_LOGIC  /* joining, filtering, grouping or sorting */
} Use;

typedef struct Tracing
{
	Pipeline *pipeline;
	HTAB *visited;
	const Scope *scope;
	Use use;
	const char *relation; /* the outermost figure relation that we are in */
	const TablePolicy *ruled; /* the view whose rules we are in, or NULL */
} Tracing;

/* A node is traced at most once for each use. */
typedef struct Visit
{
	const void *node;
	uintptr_t use;
} Visit;

/* In place of a column number. */
#define ALL_COLUMNS 0
#define NO_COLUMN (-1)

static bool trace_node(Node *node, Tracing *tracing);
static void trace_output(Tracing outer, Query *query, int column);

static bool
first_visit(const Tracing *tracing, const void *node, Use use)
{
	Visit visit = {node, use};
	bool found;

	hash_search(tracing->visited, &visit, HASH_ENTER, &found);
	return !found;
}

static void
trace_as_logic(Node *node, Tracing tracing)
{
	tracing.use = USE_IN_LOGIC;
	trace_node(node, &tracing);
}

static void
climb(Tracing *tracing, Index levels)
{
	while (levels-- > 0)
	{
		tracing->scope = tracing->scope->parent;
		if (tracing->scope == NULL)
			elog(ERROR, "a reference leads out of the query");
	}
}

static void
trace_range_entry(Tracing tracing, RangeTblEntry *rte, int column)
{
	ListCell *cell;

	switch (rte->rtekind)
	{
		case RTE_SUBQUERY:
			if (tracing.relation == NULL)
				tracing.relation = aig_relation_name(rte);
			trace_output(tracing, rte->subquery, column);
			break;
		case RTE_CTE:
			climb(&tracing, rte->ctelevelsup);
			foreach(cell, tracing.scope->query->cteList)
			{
				CommonTableExpr *cte = lfirst(cell);

				if (strcmp(cte->ctename, rte->ctename) == 0)
					trace_output(tracing, (Query *) cte->ctequery, column);
			}
			break;
		case RTE_JOIN:
			if (column == ALL_COLUMNS)
				trace_node((Node *) rte->joinaliasvars, &tracing);
			else if (column != NO_COLUMN)
				trace_node(list_nth(rte->joinaliasvars, column - 1), &tracing);
			break;
		default:
			if (compat_is_grouping_entry(rte) && column > 0)
				trace_node(
					list_nth(compat_grouping_expressions(rte), column - 1),
					&tracing);
			else if (first_visit(&tracing, rte, tracing.use))
			{
				trace_node((Node *) rte->tablefunc, &tracing);
				trace_node((Node *) rte->functions, &tracing);
				trace_node((Node *) rte->values_lists, &tracing);
			}
	}
}

static void
trace_entry(Tracing *tracing, TargetEntry *entry)
{
	Pipeline *pipeline = tracing->pipeline;
	ListCell *cell;

	if (!first_visit(tracing, entry, tracing->use))
		return;
	foreach(cell, IsA(entry->expr, Var) ? NIL : pipeline->masks)
	{
		Mask *mask = lfirst(cell);

		if (mask->entry != entry)
			continue;
		if (tracing->ruled != NULL)
		{
			if (mask->is_personal &&
				(tracing->use == USE_SHOWN || tracing->use == USE_RECKONED))
				aig_refuse_rule(
					tracing->ruled, "the view's rules",
					psprintf("%s is hidden as personal data", mask->label));
			break;
		}
		if (mask->is_pseudonym)
		{
			aig_add_name(&pipeline->secured.pseudonyms, mask->label);
			break;
		}
		if (tracing->relation != NULL)
			ereport(
				ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg(
					"permission denied for column \"%s\", which relation \"%s\" needs here: it is masked",
					mask->label, tracing->relation),
				errhint(
					"Leave out what is made of that column, or tell the user. Only an administrator can lift a mask."));
		aig_add_name(&pipeline->secured.redacted, mask->label);
		if (tracing->use == USE_RECKONED || tracing->use == USE_IN_LOGIC)
			aig_add_name(&pipeline->masks_relied_on, mask->label);
		if (tracing->use == USE_IN_UNION || tracing->use == USE_IN_LOGIC)
			aig_add_name(&pipeline->secured.redacted_in_logic, mask->label);
	}
	trace_node((Node *) entry->expr, tracing);
}

static void
trace_sort_keys(Tracing tracing, List *entries)
{
	ListCell *cell;

	foreach(cell, entries)
		if (lfirst_node(TargetEntry, cell)->ressortgroupref != 0)
			trace_as_logic(lfirst(cell), tracing);
}

/* Is there a set operation that compares rows?  All do but UNION ALL. */
static bool
compares_rows(Node *node)
{
	SetOperationStmt *operation = (SetOperationStmt *) node;

	check_stack_depth();
	return node != NULL && IsA(node, SetOperationStmt) &&
		   (operation->groupClauses != NIL || compares_rows(operation->larg) ||
			compares_rows(operation->rarg));
}

/* Trace what a query level uses, no matter which outputs of it are read. */
static void
trace_logic(Tracing tracing, Query *query)
{
	ListCell *cell;

	trace_as_logic((Node *) query->jointree, tracing);
	trace_as_logic(query->havingQual, tracing);
	trace_sort_keys(tracing, query->targetList);
	if (compares_rows(query->setOperations))
	{
		tracing.use =
			castNode(SetOperationStmt, query->setOperations)->op == SETOP_UNION
				? USE_IN_UNION
				: USE_IN_LOGIC;
		trace_node((Node *) query->targetList, &tracing);
	}

	tracing.use = USE_SHOWN;
	foreach(cell, query->rtable)
		trace_range_entry(tracing, lfirst(cell), NO_COLUMN);
}

static void
trace_output(Tracing outer, Query *query, int column)
{
	Scope scope = {query, outer.scope};
	Tracing tracing = outer;
	ListCell *cell;

	check_stack_depth();
	tracing.scope = &scope;
	if (first_visit(&tracing, query, USE_SHOWN))
		trace_logic(tracing, query);

	foreach(cell, column != NO_COLUMN ? query->targetList : NIL)
	{
		TargetEntry *entry = lfirst(cell);

		if (!entry->resjunk &&
			(column == ALL_COLUMNS || column == entry->resno))
			trace_entry(&tracing, entry);
	}
}

static void
trace_var(Tracing tracing, const Var *var)
{
	Query *query;
	ListCell *cell;

	climb(&tracing, var->varlevelsup);
	query = tracing.scope->query;
	if (query->setOperations == NULL)
	{
		trace_range_entry(tracing, rt_fetch(var->varno, query->rtable),
						  var->varattno);
		return;
	}

	/* The Var names the first branch, and stands for all of them. */
	foreach(cell, query->rtable)
		trace_range_entry(tracing, lfirst(cell), var->varattno);
}

/* Is its value one in which a mask cannot be seen for what it is? */
static bool
reckons(Node *node)
{
	switch (nodeTag(node))
	{
		case T_Aggref:
		case T_WindowFunc:
			return exprType(node) == INT8OID ||
				   (exprType(node) == NUMERICOID && IsA(node, Aggref));
		case T_OpExpr:
		case T_DistinctExpr:
		case T_ScalarArrayOpExpr:
		case T_NullTest:
			return exprType(node) == BOOLOID;
		default:
			return false;
	}
}

static bool
trace_node(Node *node, Tracing *tracing)
{
	Tracing reckoning;

	if (node == NULL)
		return false;
	CHECK_FOR_INTERRUPTS();

	reckoning = *tracing;
	reckoning.use = USE_RECKONED;
	if (tracing->use == USE_SHOWN && reckons(node))
		tracing = &reckoning;

	switch (nodeTag(node))
	{
		case T_Var:
			trace_var(*tracing, (Var *) node);
			return false;
		case T_TargetEntry:
			trace_entry(tracing, (TargetEntry *) node);
			return false;
		case T_SubLink:
		{
			SubLink *link = (SubLink *) node;

			trace_output(*tracing, (Query *) link->subselect,
						 link->subLinkType == EXISTS_SUBLINK ? NO_COLUMN
															 : ALL_COLUMNS);
			return trace_node(link->testexpr, tracing);
		}
		case T_CaseExpr:
			if (tracing->use == USE_SHOWN)
				trace_node((Node *) ((CaseExpr *) node)->arg, &reckoning);
			break;
		case T_Aggref:
			trace_as_logic((Node *) ((Aggref *) node)->aggfilter, *tracing);
			trace_sort_keys(*tracing, ((Aggref *) node)->args);
			break;
		default:
			break;
	}
	return expression_tree_walker(node, trace_node, tracing);
}

static HTAB *
new_visits(void)
{
	HASHCTL options = {.keysize = sizeof(Visit),
					   .entrysize = sizeof(Visit),
					   .hcxt = CurrentMemoryContext};

	return hash_create("ai_gateway lineage", 64, &options,
					   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

/* A table's rules read its real values, but a view's read what it gives. */
static void
trace_view_rules(Pipeline *pipeline, const Wrapper *wrapper)
{
	Scope scope = {wrapper->query};
	RangeTblEntry *relation = linitial(wrapper->query->rtable);

	if (wrapper->conditions != NIL && relation->rtekind == RTE_SUBQUERY)
		trace_node((Node *) wrapper->conditions,
				   &(Tracing){pipeline, new_visits(), &scope,
							  .ruled = wrapper->table});
}

void
aig_trace_masks(Pipeline *pipeline, Query *query)
{
	ListCell *cell;

	if (pipeline->masks == NIL)
		return;
	foreach(cell, pipeline->wrappers)
		trace_view_rules(pipeline, lfirst(cell));
	trace_output((Tracing){pipeline, new_visits()}, query, ALL_COLUMNS);
}
