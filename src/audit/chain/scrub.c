/*
 * scrub.c
 *		What an erasure may change in a row, and what it puts there.
 *
 * It replaces each match of a pattern by one fixed mark, so it can take words
 * away but cannot add any.  It does so only where a caller's own words can
 * stand.  Who called, with which tool, on which tables, when and with what
 * outcome are out of its reach, and so is what an administrator acted on.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "audit/chain/trail.h"

#define MARK "[erased]"

static const AuditColumn free_text[] = {AUDIT_SQL, AUDIT_SECURED_SQL,
										AUDIT_PURPOSE, AUDIT_ERROR_MESSAGE};

/*
 * The details that say what an act was done to, from where, and why it failed.
 * cuts.c needs "head".
 */
static const char *const objects_of_acts[] = {
	"name",		"auditor",	 "table",  "column",  "function", "kind", "head",
	"audit_id", "client_id", "digest", "address", "cause",	  NULL};

/* The members of a draft's entries that are ours, and not its values. */
static const char *const frame_of_drafts[] = {"field", "label", NULL};

typedef struct Scrub
{
	text *pattern;
	bool has_changed;

	/*
	 * Of JSON that we have built: the members of its outermost objects that
	 * stay, as do all its keys and numbers.  NULL for a caller's JSON, of
	 * which only the names of the arguments stay.
	 */
	const char *const *kept;
} Scrub;

PG_FUNCTION_INFO_V1(aig_scrub_text);
PG_FUNCTION_INFO_V1(aig_scrub_draft);

static bool
matches(const text *string, text *pattern)
{
	return DatumGetBool(DirectFunctionCall2Coll(textregexeq, C_COLLATION_OID,
												PointerGetDatum(string),
												PointerGetDatum(pattern)));
}

/* Returns its argument if nothing changes.  An earlier mark stays whole. */
static text *
scrub_text(Scrub *scrub, text *string)
{
	Datum scrubbed;

	if (!matches(string, scrub->pattern))
		return string;
	scrubbed = DirectFunctionCall4Coll(
		textregexreplace, C_COLLATION_OID, PointerGetDatum(string),
		CStringGetTextDatum(
			psprintf("\\" MARK "|%s", text_to_cstring(scrub->pattern))),
		CStringGetTextDatum(MARK), CStringGetTextDatum("g"));
	if (strcmp(TextDatumGetCString(scrubbed), text_to_cstring(string)) == 0)
		return string;
	scrub->has_changed = true;
	return DatumGetTextPP(scrubbed);
}

static void
scrub_scalar(Scrub *scrub, JsonbValue *value)
{
	text *before;
	text *after;

	if (value->type == jbvString)
		before = cstring_to_text_with_len(value->val.string.val,
										  value->val.string.len);
	else if (value->type == jbvNumeric && scrub->kept == NULL)
		before = cstring_to_text(DatumGetCString(DirectFunctionCall1(
			numeric_out, NumericGetDatum(value->val.numeric))));
	else
		return;

	after = scrub_text(scrub, before);
	if (after == before)
		return;
	value->type = jbvString;
	value->val.string.val = VARDATA_ANY(after);
	value->val.string.len = (int) VARSIZE_ANY_EXHDR(after);
}

static bool
is_kept(const Scrub *scrub, const JsonbValue *key)
{
	char *name = pnstrdup(key->val.string.val, key->val.string.len);

	for (const char *const *kept = scrub->kept; kept && *kept; kept++)
		if (strcmp(name, *kept) == 0)
			return true;
	return false;
}

/* Any other key is the caller's own words, even where an argument should be. */
static bool
may_name_argument(const JsonbValue *key)
{
	char *name = pnstrdup(key->val.string.val, key->val.string.len);

	return name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0';
}

static Jsonb *
scrub_json(Scrub *scrub, Jsonb *json)
{
	JsonbIterator *iterator = JsonbIteratorInit(&json->root);
	JsonbParseState *state = NULL;
	JsonbValue *result = NULL;
	JsonbIteratorToken token;
	JsonbValue value;
	int nesting = 0;
	int objects = 0;
	bool keeps_member = false;

	while ((token = JsonbIteratorNext(&iterator, &value, false)) != WJB_DONE)
	{
		bool has_value =
			token < WJB_BEGIN_ARRAY ||
			(token == WJB_BEGIN_ARRAY && value.val.array.rawScalar);

		CHECK_FOR_INTERRUPTS();
		nesting += (token == WJB_BEGIN_ARRAY || token == WJB_BEGIN_OBJECT) -
				   (token == WJB_END_ARRAY || token == WJB_END_OBJECT);
		objects += (token == WJB_BEGIN_OBJECT) - (token == WJB_END_OBJECT);
		if (token == WJB_KEY)
			keeps_member = objects == 1 && is_kept(scrub, &value);

		if (token == WJB_ELEM || (token == WJB_VALUE && !keeps_member) ||
			(token == WJB_KEY && scrub->kept == NULL &&
			 (nesting > 1 || !may_name_argument(&value))))
			scrub_scalar(scrub, &value);
		result = pushJsonbValue(&state, token, has_value ? &value : NULL);
	}
	return JsonbValueToJsonb(result);
}

/* Is there a match in any column, erasable or not? */
bool
aig_row_mentions(const AuditRow *row, text *pattern)
{
	Scrub scrub = {pattern};

	for (int i = 0; i < AUDIT_COLUMNS && !scrub.has_changed; i++)
	{
		Oid type = row->isnull[i] ? InvalidOid : aig_column_type(i);

		if (type == TEXTOID)
			scrub_text(&scrub, DatumGetTextPP(row->values[i]));
		else if (type == JSONBOID)
			scrub_text(&scrub,
					   cstring_to_text(DatumGetCString(
						   DirectFunctionCall1(jsonb_out, row->values[i]))));
	}
	return scrub.has_changed;
}

static bool
is_call(const AuditRow *row)
{
	return aig_is_row_of(row, "run_as") ||
		   (!row->isnull[AUDIT_TOOL] &&
			strncmp(TextDatumGetCString(row->values[AUDIT_TOOL]), "ai_", 3) ==
				0);
}

/* Returns whether the row has changed. */
bool
aig_scrub_row(AuditRow *row, text *pattern)
{
	Scrub scrub = {pattern, .kept = is_call(row) ? NULL : objects_of_acts};

	for (int i = 0; i < (int) lengthof(free_text); i++)
		if (!row->isnull[free_text[i]])
			row->values[free_text[i]] = PointerGetDatum(
				scrub_text(&scrub, DatumGetTextPP(row->values[free_text[i]])));
	if (!row->isnull[AUDIT_PARAMS])
		row->values[AUDIT_PARAMS] = JsonbPGetDatum(
			scrub_json(&scrub, DatumGetJsonbP(row->values[AUDIT_PARAMS])));
	return scrub.has_changed;
}

/* scrubbed(string text, pattern text) */
Datum
aig_scrub_text(PG_FUNCTION_ARGS)
{
	Scrub scrub = {PG_GETARG_TEXT_PP(1)};

	PG_RETURN_TEXT_P(scrub_text(&scrub, PG_GETARG_TEXT_PP(0)));
}

/* scrubbed(part_of_draft jsonb, pattern text) */
Datum
aig_scrub_draft(PG_FUNCTION_ARGS)
{
	Scrub scrub = {PG_GETARG_TEXT_PP(1), .kept = frame_of_drafts};

	PG_RETURN_JSONB_P(scrub_json(&scrub, PG_GETARG_JSONB_P(0)));
}
