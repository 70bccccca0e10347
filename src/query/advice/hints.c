/*
 * hints.c
 *		Errors for names that do not exist, with what was probably meant.
 *
 * PostgreSQL's own hints go by spelling alone and would name masked columns.
 * Ours come from the dictionary, narrowed to what the caller may read.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "common/string.h"
#include "mb/pg_wchar.h"
#include "parser/scansup.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "policy/snapshot.h"
#include "query/pipeline.h"

#define MAX_SUGGESTIONS 3
#define TYPOGRAPHY_HINT                                                       \
	"Look for typographic quotes or non-breaking spaces here; SQL needs the plain ones."

/* From the best match to none. */
typedef enum Likeness
{
	LIKE_SAME,
	LIKE_WORD,
	LIKE_MISSPELT,
	LIKE_PART,
	LIKE_NOT
} Likeness;

typedef struct Match
{
	const DictionaryName *name;
	const char *table; /* for a column */
	Likeness likeness;
} Match;

static char *
fold(const char *name)
{
	return downcase_identifier(name, (int) strlen(name), false, false);
}

/* Lower case without separators: "Doc Status" and doc_status agree. */
static char *
squeeze(const char *name)
{
	char *squeezed = fold(name);
	char *to = squeezed;

	for (const char *from = squeezed; *from != '\0'; from++)
		if (*from != '_' && *from != ' ')
			*to++ = *from;
	*to = '\0';
	return squeezed;
}

static Likeness
likeness(const char *wanted, const DictionaryName *candidate)
{
	char *want = squeeze(wanted);
	char *name = squeeze(candidate->name);
	int length = (int) strlen(want);
	int slack = length < 8 ? 1 : 2;

	if (strcmp(want, name) == 0 ||
		(candidate->label && strcmp(want, squeeze(candidate->label)) == 0))
		return LIKE_SAME;
	if (length > 2 && strstr(psprintf("_%s_", fold(candidate->name)),
							 psprintf("_%s_", fold(wanted))) != NULL)
		return LIKE_WORD;
	if (length > 1 &&
		varstr_levenshtein_less_equal(want, length, name, (int) strlen(name),
									  1, 1, 1, slack, true) <= slack)
		return LIKE_MISSPELT;
	if ((length > 2 && strstr(name, want) != NULL) ||
		(strlen(name) > 3 && strstr(want, name) != NULL))
		return LIKE_PART;
	return LIKE_NOT;
}

static List *
add_matches(List *matches, const char *wanted, List *names, const char *table)
{
	size_t length = strlen(wanted);
	char *singular = pnstrdup(wanted, length - (wanted[length - 1] == 's'));
	ListCell *cell;

	foreach(cell, names)
	{
		Match match = {lfirst(cell), table, likeness(wanted, lfirst(cell))};
		Likeness as_singular = likeness(singular, lfirst(cell));

		match.likeness = Min(match.likeness, as_singular);
		if (match.likeness != LIKE_NOT)
			matches = lappend(
				matches, memcpy(palloc(sizeof(Match)), &match, sizeof(Match)));
	}
	return matches;
}

static int
compare_matches(const ListCell *a, const ListCell *b)
{
	const Match *x = lfirst(a);
	const Match *y = lfirst(b);
	int shorter = (int) strlen(x->name->name) - (int) strlen(y->name->name);

	if (x->likeness != y->likeness)
		return (int) x->likeness - (int) y->likeness;
	return shorter != 0 ? shorter : strcmp(x->name->name, y->name->name);
}

static bool
is_readable_table(Policy *policy, const char *name)
{
	Oid relid = aig_lock_relation(aig_policy_erp(policy), fold(name));

	return OidIsValid(relid) && aig_relation_refusal(policy, relid) == NULL;
}

void
aig_unknown_table(Pipeline *pipeline, const char *name, int position)
{
	List *matches =
		add_matches(NIL, name, aig_dictionary_tables(pipeline->policy), NULL);
	StringInfoData names;
	int found = 0;
	ListCell *cell;

	initStringInfo(&names);
	list_sort(matches, compare_matches);
	foreach(cell, matches)
	{
		const char *candidate = ((Match *) lfirst(cell))->name->name;

		if (found < MAX_SUGGESTIONS &&
			is_readable_table(pipeline->policy, candidate))
			appendStringInfo(&names, "%s\"%s\"", found++ ? " or " : "",
							 candidate);
	}

	ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("relation \"%s\" does not exist", name),
			found ? errhint("Perhaps you meant %s.", names.data)
				  : errhint("Use a table name from the ERP's dictionary."),
			errposition(position));
}

static bool
is_masked_somewhere(const Pipeline *pipeline, const char *column)
{
	ListCell *cell;

	foreach(cell, pipeline->named_tables)
	{
		const TablePolicy *table = lfirst(cell);
		AttrNumber attnum = get_attnum(table->relid, column);

		if (attnum > 0 && aig_column_policy(table, attnum)->masked)
			return true;
	}
	return false;
}

static List *
add_column_matches(List *matches, Pipeline *pipeline, const char *wanted,
				   const ParseNamespaceItem *item)
{
	List *names = NIL;
	ListCell *cell;

	if (item->p_rte->rtekind == RTE_RELATION)
	{
		const TablePolicy *table =
			aig_table_policy(pipeline->policy, item->p_rte->relid);

		return add_matches(matches, wanted, aig_readable_columns(table),
						   table->name);
	}

	/* A subquery, a CTE or a function; its * may have brought masks along. */
	foreach(cell, item->p_names->colnames)
	{
		DictionaryName *name = palloc0(sizeof(DictionaryName));

		name->name = strVal(lfirst(cell));
		if (!is_masked_somewhere(pipeline, name->name))
			names = lappend(names, name);
	}
	return add_matches(matches, wanted, names, item->p_names->aliasname);
}

static char *
column_hint(List *matches)
{
	StringInfoData hint;
	const Match *best;
	const Match *previous = NULL;
	int found = 0;
	ListCell *cell;

	if (matches == NIL)
		return "Use a column name from the ERP's dictionary; text goes in single quotes.";

	list_sort(matches, compare_matches);
	best = linitial(matches);
	if (best->name->is_virtual)
		return psprintf(
			"\"%s\" is a virtual column of %s: the ERP computes it for display and stores nothing. Compute it from stored columns.",
			best->name->name, best->table);

	initStringInfo(&hint);
	foreach(cell, matches)
	{
		const Match *match = lfirst(cell);

		if (match->likeness != best->likeness || match->name->is_virtual ||
			(previous && strcmp(previous->table, match->table) == 0 &&
			 strcmp(previous->name->name, match->name->name) == 0) ||
			found++ >= MAX_SUGGESTIONS)
			continue;
		appendStringInfo(&hint, "%s%s has \"%s\".", previous ? " " : "",
						 match->table, match->name->name);
		previous = match;
	}
	return hint.data;
}

/* "qualifier" is the table that the reference names, if it names one. */
void
aig_unknown_column(Pipeline *pipeline, ParseState *pstate,
				   ParseNamespaceItem *qualifier, const ColumnRef *ref)
{
	char *name = strVal(llast(ref->fields));
	List *matches = NIL;
	ListCell *cell;

	if (qualifier != NULL)
		matches = add_column_matches(NIL, pipeline, name, qualifier);
	for (ParseState *level = pstate; level && !qualifier;
		 level = level->parentParseState)
		foreach(cell, level->p_namespace)
			if (((ParseNamespaceItem *) lfirst(cell))->p_rel_visible)
				matches =
					add_column_matches(matches, pipeline, name, lfirst(cell));

	ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			qualifier ? errmsg("column %s does not exist",
							   NameListToString(ref->fields))
					  : errmsg("column \"%s\" does not exist", name),
			errhint("%s", pg_is_ascii(name) ? column_hint(matches)
											: TYPOGRAPHY_HINT),
			parser_errposition(pstate, ref->location));
}

/* For text from another dialect or a word processor; NULL if it is neither. */
const char *
aig_syntax_hint(const char *sql, int position)
{
	const char *token = sql;

	for (int i = 1; i < position && *token != '\0'; i++)
		token += pg_mblen(token);
	for (; *token != '\0' && !scanner_isspace(*token); token++)
		if (IS_HIGHBIT_SET(*token))
			return TYPOGRAPHY_HINT;

	/* These pass for operators, so the error comes some way after them. */
	if (strchr(sql, '`') != NULL)
		return "Write names without backticks.";
	if (strchr(sql, '?') != NULL)
		return "A ? is a placeholder only where params are given.";
	return NULL;
}
