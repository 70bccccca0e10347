/*
 * values.c
 *		Judging the value that a column is compared with.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "query/advice/warnings.h"

#define MAX_QUOTED_CHARS 40
#define MAX_LISTED_CODES 12

bool
aig_is_text(Oid type)
{
	return type == TEXTOID || type == VARCHAROID || type == BPCHAROID;
}

/* Without the blanks that char(n) ignores. */
char *
aig_text_of(const Const *value)
{
	char *string = TextDatumGetCString(value->constvalue);

	if (value->consttype == BPCHAROID)
		string[bpchartruelen(string, (int) strlen(string))] = '\0';
	return string;
}

/* A Const for each element.  The array itself must not be NULL. */
List *
aig_members_of(const Const *list)
{
	ArrayType *array = DatumGetArrayTypeP(list->constvalue);
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	List *members = NIL;
	int16 length;
	bool by_value;
	Datum member;
	bool isnull;

	get_typlenbyval(ARR_ELEMTYPE(array), &length, &by_value);
	while (array_iterate(iterator, &member, &isnull))
		members =
			lappend(members, makeConst(ARR_ELEMTYPE(array), -1, InvalidOid,
									   length, member, isnull, by_value));
	return members;
}

static bool
matches(const ValueTest *test, const Code *code, const char *string)
{
	if (OidIsValid(test->like))
		return DatumGetBool(OidFunctionCall2Coll(
			test->like, C_COLLATION_OID, CStringGetTextDatum(code->value),
			CStringGetTextDatum(string)));
	return (test->any_case ? pg_strcasecmp(code->value, string)
						   : strcmp(code->value, string)) == 0;
}

/* The code that the text names, or else the first few. */
static char *
suggest_codes(List *codes, const char *string)
{
	StringInfoData hint;
	ListCell *cell;

	foreach(cell, codes)
	{
		Code *code = lfirst(cell);

		if (pg_strcasecmp(code->name, string) == 0 ||
			pg_strcasecmp(code->value, string) == 0)
			return psprintf("Write %s for %s.",
							quote_literal_cstr(code->value), code->name);
	}

	initStringInfo(&hint);
	appendStringInfoString(&hint, "It holds ");
	for (int i = 0; i < Min(list_length(codes), MAX_LISTED_CODES); i++)
	{
		Code *code = list_nth(codes, i);

		appendStringInfo(&hint, "%s%s (%s)", i > 0 ? ", " : "",
						 quote_literal_cstr(code->value), code->name);
	}
	appendStringInfoString(&hint,
						   list_length(codes) > MAX_LISTED_CODES
							   ? ", and more that ai_describe_table lists."
							   : ".");
	return hint.data;
}

static void
test_code(Policy *policy, const ValueTest *test, const char *string,
		  List **warnings)
{
	List *codes =
		aig_column_meaning(aig_table_meaning(policy, test->code_relid),
						   test->code_attnum)
			->codes;
	int length = (int) strlen(string);
	int shown;
	ListCell *cell;

	/* A pattern with an escape could be malformed, and raise an error. */
	if (codes == NIL ||
		(OidIsValid(test->like) && (test->any_case || strchr(string, '\\'))))
		return;
	foreach(cell, codes)
		if (matches(test, lfirst(cell), string))
			return;

	shown = pg_mbcharcliplen(string, length, MAX_QUOTED_CHARS);
	aig_warn(warnings, "never_matches",
			 psprintf("%s is never %s%s%s", test->label,
					  OidIsValid(test->like) ? "like " : "",
					  quote_literal_cstr(pnstrdup(string, shown)),
					  shown < length ? "..." : ""),
			 suggest_codes(codes, string));
}

static bool
is_midnight(const Const *value)
{
	Timestamp moment = DatumGetTimestamp(value->constvalue);
	struct pg_tm time;
	fsec_t fraction;
	int zone;

	if (value->consttype == DATEOID)
		return true;
	return (value->consttype == TIMESTAMPOID ||
			value->consttype == TIMESTAMPTZOID) &&
		   !TIMESTAMP_NOT_FINITE(moment) &&
		   timestamp2tm(moment,
						value->consttype == TIMESTAMPTZOID ? &zone : NULL,
						&time, &fraction, NULL, NULL) == 0 &&
		   time.tm_hour == 0 && time.tm_min == 0 && time.tm_sec == 0 &&
		   fraction == 0;
}

void
aig_warn_of_day_end(const ValueTest *test, List **warnings)
{
	aig_warn(
		warnings, "day_end",
		psprintf(
			"%s holds times of day, so %s", test->label,
			test->equates
				? "it equals a date only at midnight"
				: "a range that ends at midnight leaves out the rest of its last day"),
		"End the range before the next day: with < in SQL, or lt in a filter.");
}

void
aig_warn_of_guess(const char *label, List **warnings)
{
	aig_warn(
		warnings, "pseudonym",
		psprintf(
			"%s holds pseudonyms, so the comparison says nothing of the real values",
			label),
		"Compare it only with a whole pseudonym from an earlier result. To find a record, ask the user for its id or for a document number.");
}

/* Blanks and wildcards alone only ask whether there is a value. */
static bool
is_guess(const Const *value)
{
	char *string;

	if (!aig_is_text(value->consttype))
		return true;
	string = aig_text_of(value);
	return string[strspn(string, " %")] != '\0' &&
		   !aig_contains_pseudonym(string);
}

void
aig_test_value(Policy *policy, const ValueTest *test, const Const *value,
			   List **warnings)
{
	if (value->constisnull)
	{
		if (test->equates)
			aig_warn(warnings, "never_matches",
					 "A comparison with NULL by =, <> or IN is never true",
					 "Write IS NULL or IS NOT NULL.");
	}
	else if (test->pseudonymous)
	{
		if (is_guess(value))
			aig_warn_of_guess(test->label, warnings);
	}
	else if (OidIsValid(test->code_relid))
		test_code(policy, test, aig_text_of(value), warnings);
	else if (test->ends_day && is_midnight(value))
		aig_warn_of_day_end(test, warnings);
}
