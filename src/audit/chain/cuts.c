/*
 * cuts.c
 *		Where the chain's beginning was taken off, by the audit's own account.
 *
 * Archiving and retention each make a "cut": they take the oldest rows out of
 * the audit, and write a row that gives their number and the last one's link.
 * That row is signed, so it tells a cut from a removal, and says where an
 * archive must begin and end.  It may itself have been archived since.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "audit/chain/trail.h"

#define CUTTING_ACTS "aig_tool IN ('archive_audit', 'expire_audit')"

typedef struct CutSearch
{
	MemoryContext context;
	List *cuts;
} CutSearch;

char *
aig_head_text(const Link *link)
{
	char hex[2 * MAC_BYTES + 1] = {0};

	hex_encode(link->mac, MAC_BYTES, hex);
	return psprintf(INT64_FORMAT ":%s", link->position, hex);
}

/* False if the text is not a head. */
bool
aig_read_head(const char *text, Link *link)
{
	char *rest;

	link->position = strtoi64(text, &rest, 10);
	if (rest == text || *rest != ':' || link->position < 0 ||
		strlen(rest + 1) != 2 * MAC_BYTES ||
		strspn(rest + 1, "0123456789abcdef") != 2 * MAC_BYTES)
		return false;
	hex_decode(rest + 1, 2 * MAC_BYTES, link->mac);
	return true;
}

static JsonbValue *
detail(const AuditRow *row, const char *key, enum jbvType type)
{
	Jsonb *details = DatumGetJsonbP(row->values[AUDIT_PARAMS]);
	JsonbValue *value = JB_ROOT_IS_OBJECT(details)
							? getKeyJsonValueFromContainer(
								  &details->root, key, (int) strlen(key), NULL)
							: NULL;

	return value != NULL && value->type == type ? value : NULL;
}

/*
 * A row whose key is not in the key file is accepted here.  The pass along the
 * chain will report it, and name the missing key as the cause.
 */
static bool
note_cut(const AuditRow *row, void *arg)
{
	CutSearch *search = arg;
	JsonbValue *head;
	JsonbValue *rows;
	MemoryContext caller;
	Cut cut = {0};

	if (row->isnull[AUDIT_PARAMS] ||
		DatumGetBool(row->values[AUDIT_ROLLED_BACK]) ||
		aig_check_row(row) == MAC_BAD)
		return true;
	head = detail(row, "head", jbvString);
	rows = detail(row, "rows", jbvNumeric);
	if (head == NULL || rows == NULL ||
		!aig_read_head(pnstrdup(head->val.string.val, head->val.string.len),
					   &cut.last))
		return true;
	cut.first = cut.last.position + 1 -
				DatumGetInt64(DirectFunctionCall1(
					numeric_int8, NumericGetDatum(rows->val.numeric)));

	caller = MemoryContextSwitchTo(search->context);
	search->cuts =
		lappend(search->cuts, memcpy(palloc(sizeof(Cut)), &cut, sizeof(Cut)));
	MemoryContextSwitchTo(caller);
	return true;
}

static bool
note_archived_cut(const Link *link, const AuditRow *row, void *search)
{
	if (aig_is_row_of(row, "archive_audit") ||
		aig_is_row_of(row, "expire_audit"))
		note_cut(row, search);
	return true;
}

/* The cuts that are on record in the audit, or in one of these archives. */
List *
aig_recorded_cuts(List *archives)
{
	CutSearch search = {CurrentMemoryContext};
	ListCell *cell;

	aig_each_audit_row(CUTTING_ACTS, note_cut, &search);
	foreach(cell, archives)
	{
		OwnTable *table =
			aig_open_table(((Archive *) lfirst(cell))->name, AccessShareLock);

		if (aig_is_shaped_as_archive(table))
			aig_each_archived_row(table, false, note_archived_cut, &search);
		aig_close_table(table);
	}
	return search.cuts;
}

/*
 * The position through which rows have left the audit, or 0.  A chain may
 * begin past position 1 only if a cut names its first link; otherwise its
 * beginning has been removed.
 */
int64
aig_archived_through(OwnTable *links, List *cuts)
{
	Link first = aig_end_of_chain(links, ForwardScanDirection);
	ListCell *cell;

	foreach(cell, cuts)
	{
		const Link *last = &((Cut *) lfirst(cell))->last;

		if (last->position == first.position &&
			memcmp(last->mac, first.mac, MAC_BYTES) == 0)
			return first.position;
	}
	return 0;
}
