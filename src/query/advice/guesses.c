/*
 * guesses.c
 *		Finding the pseudonyms in what the caller compares.
 *
 * "WHERE Name LIKE 'Joe%'" finds nothing among pseudonyms, and a model would
 * conclude that there is no Joe.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"

#include "query/advice/warnings.h"

typedef struct Seeking
{
	Outline *outline;
	Level *level;
	Origin way;
	char **label;
} Seeking;

static bool seek_node(Node *node, Seeking *seeking);

static bool
has_pseudonyms(Outline *outline, const Source *source, AttrNumber attnum)
{
	return OidIsValid(source->relid) &&
		   aig_column_policy(aig_table_policy(outline->policy, source->relid),
							 attnum)
			   ->pseudonymous;
}

static bool
seek_in_column(Outline *outline, Source *source, AttrNumber attnum,
			   void *context)
{
	Seeking inner = *(Seeking *) context;
	ListCell *cell;

	inner.way = aig_origin_at(inner.way, source, attnum);
	if (has_pseudonyms(outline, source, attnum))
	{
		*inner.label = aig_origin_label(outline, &inner.way);
		return true;
	}
	foreach(cell, source->branches)
	{
		inner.level = lfirst(cell);
		if (seek_node(aig_output(inner.level, attnum).node, &inner))
			return true;
	}
	return false;
}

/* A count or a test of pseudonyms is as good as one of the values. */
static bool
seek_node(Node *node, Seeking *seeking)
{
	Source *subquery;

	if (node == NULL || !aig_step(seeking->outline))
		return false;
	if (IsA(node, Var))
		return aig_visit_columns(seeking->outline,
								 (Place){seeking->level, node}, seek_in_column,
								 seeking);
	if (IsA(node, SubLink))
	{
		subquery = aig_sublink_source(seeking->level, (SubLink *) node);
		return subquery != NULL &&
			   ((SubLink *) node)->subLinkType == EXPR_SUBLINK &&
			   seek_in_column(seeking->outline, subquery, 1, seeking);
	}
	if (IsA(node, CaseWhen))
		return seek_node((Node *) ((CaseWhen *) node)->result, seeking);
	if (IsA(node, NullTest) || ((IsA(node, Aggref) || IsA(node, WindowFunc)) &&
								!aig_is_text(exprType(node))))
		return false;
	return expression_tree_walker(node, seek_node, seeking);
}

/* The name of a column whose pseudonyms the value is made of, or NULL. */
char *
aig_pseudonym_in(Outline *outline, Place place)
{
	char *label = NULL;

	if (aig_gives_pseudonyms(outline->policy, TEXTOID))
		seek_node(place.node, &(Seeking){outline, place.level, {0}, &label});
	return label;
}
