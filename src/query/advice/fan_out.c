/*
 * fan_out.c
 *		A sum of values whose rows a join repeats.
 *
 * A value is counted once if the rows that it comes from, together with the
 * group, determine the row of every other source.  Each addend is judged alone:
 * in "Qty * Price" the price is rightly used for every line, but in
 * "Qty + Freight" the freight is not.
 */
#include "postgres.h"

#include "common/string.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"

#include "query/advice/warnings.h"

/* A table of which several rows can go with those that are known, or NULL. */
static Source *
find_repeater(const Level *level)
{
	ListCell *cell;
	ListCell *branch;

	foreach(cell, level->from)
	{
		Source *source = lfirst(cell);

		if (source->row_known)
			continue;
		if (aig_is_table(source))
			return source;
		foreach(branch, source->branches)
		{
			Source *inner = NULL;

			if (source->chosen == NULL || source->chosen == lfirst(branch))
				inner = find_repeater(lfirst(branch));
			if (inner != NULL)
				return inner;
		}
	}
	return NULL;
}

/* The operand to name: a key is only what a function looks something up by. */
static Origin *
first_amount(Outline *outline, List *origins)
{
	ListCell *cell;

	foreach(cell, origins)
		if (!pg_str_endswith(aig_origin_label(outline, lfirst(cell)), "_ID"))
			return lfirst(cell);
	return linitial(origins);
}

static void
check_addend(Outline *outline, const Sum *sum, Place place, Origin way)
{
	Operands operands = {0};
	Source *repeater;
	Origin *first;
	const char *name;
	ListCell *cell;

	aig_forget(outline, sum->level);
	aig_find_operands(outline, place, way, &operands);
	if (operands.origins == NIL)
		return;
	foreach(cell, operands.origins)
	{
		Source *source = ((Origin *) lfirst(cell))->source;

		/* A function or VALUES has no key to go by. */
		if (!aig_is_table(source) && source->branches == NIL)
			return;
		aig_know_row(outline, source);
	}
	aig_know_values(outline, sum->level, sum->groups);
	aig_deduce(outline, sum->tests);

	repeater = find_repeater(sum->level);
	if (repeater == NULL || !aig_step(outline))
		return;
	if (repeater->level->view != NULL)
		repeater = repeater->level->view;
	name = aig_source_meaning(outline, repeater)->name;
	first = first_amount(outline, operands.origins);
	aig_warn(
		&outline->advice->warnings, "fan_out",
		psprintf("%s is %s once for each %s", aig_origin_label(outline, first),
				 sum->verb, name),
		repeater == first->named
			? psprintf(
				  "The value repeats in the rows of %s. Take it once for each key in a subquery, or from the table that holds it.",
				  name)
			: psprintf(
				  "Use a column of %s, aggregate it in a subquery before the join, or test it with EXISTS.",
				  name));
}

/* The parts of a value that are added up separately; NIL if it is one whole. */
static List *
addends_of(Node *node)
{
	List *results;
	ListCell *cell;

	if (IsA(node, OpExpr) && (((OpExpr *) node)->opfuncid == F_NUMERIC_ADD ||
							  ((OpExpr *) node)->opfuncid == F_NUMERIC_SUB))
		return ((OpExpr *) node)->args;
	if (IsA(node, CoalesceExpr))
		return list_make1(linitial(((CoalesceExpr *) node)->args));
	if (!IsA(node, CaseExpr))
		return NIL;

	results = list_make1(((CaseExpr *) node)->defresult);
	foreach(cell, ((CaseExpr *) node)->args)
		results = lappend(results, lfirst_node(CaseWhen, cell)->result);
	return results;
}

static bool
passes_rows_on(const Source *source)
{
	ListCell *cell;

	foreach(cell, source->branches)
		if (aig_merges_rows(lfirst(cell)) ||
			((Level *) lfirst(cell))->query->hasWindowFuncs)
			return false;
	return source->branches != NIL && !source->distinct;
}

static void
check_value(Outline *outline, const Sum *sum, Place place, Origin way)
{
	AttrNumber attnum;
	Source *source = aig_locate(&place, &attnum);
	List *addends;
	ListCell *cell;

	if (place.node == NULL || IsA(place.node, Const) || !aig_step(outline))
		return;
	if (source != NULL && passes_rows_on(source))
	{
		foreach(cell, source->branches)
			check_value(outline, sum, aig_output(lfirst(cell), attnum),
						aig_origin_at(way, source, attnum));
		return;
	}

	/* What a view computes, its author meant to be taken together. */
	addends = place.level->view ? NIL : addends_of(place.node);
	if (addends == NIL)
		check_addend(outline, sum, place, way);
	foreach(cell, addends)
		check_value(outline, sum, (Place){place.level, lfirst(cell)}, way);
}

void
aig_check_fan_out(Outline *outline, const Sum *sum)
{
	if (list_length(sum->level->from) > 1 ||
		sum->level->last > sum->level->first)
		check_value(outline, sum, (Place){sum->level, sum->argument},
					(Origin){0});
}
