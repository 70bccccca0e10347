/*
 * erase.c
 *		Erasing a text from the audit and its archives.
 *
 * Checking a row, changing it (scrub.c), signing it again (erased.c) and
 * recording the act are one function, so that none can be had without the
 * others.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "audit/chain/trail.h"

typedef struct Eraser
{
	text *pattern;
	AuditEntry act;
	Erasure erasure;

	OwnTable *table;   /* that is being erased from */
	OwnTable *records; /* the audit, for aig_problem_with_row() */
	int64 archived;

	int64 erased;
	int64 kept; /* rows that have the text where it cannot be erased */
} Eraser;

PG_FUNCTION_INFO_V1(aig_erase_from_trail);

/* A new signature would hide whatever else has been done to the row. */
static void
require_sound(Eraser *eraser, const AuditRow *row)
{
	const char *problem =
		aig_problem_with_row(row, eraser->records, eraser->archived);

	if (problem != NULL)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("nothing was erased: row " INT64_FORMAT " of %s is %s",
					   DatumGetInt64(row->values[AUDIT_ID]),
					   RelationGetRelationName(eraser->table->rel), problem),
				errhint("Erasing would hide the damage. Look into it first, "
						"with verify_audit()."));
}

/* The row is in the table's slot.  Only an archive's comes with its link. */
static bool
erase_from_row(const Link *link, const AuditRow *stored, void *arg)
{
	Eraser *eraser = arg;
	AuditRow row = *stored;

	if (!aig_row_mentions(&row, eraser->pattern))
		return true;
	if (aig_scrub_row(&row, eraser->pattern))
	{
		require_sound(eraser, stored);
		aig_sign_erased_row(&row, &eraser->erasure);
		aig_update(eraser->table, link != NULL ? ARCHIVE_LINK_COLUMNS : 0,
				   row.values, row.isnull, AUDIT_COLUMNS);
		eraser->erased++;
	}
	eraser->kept += aig_row_mentions(&row, eraser->pattern);
	return true;
}

static void
erase_from_audit(Eraser *eraser)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "ai_gateway erase", ALLOCSET_DEFAULT_SIZES);
	OwnTable *audit = eraser->table = aig_open_audit(RowExclusiveLock);
	TableScanDesc scan =
		table_beginscan(audit->rel, GetActiveSnapshot(), 0, NULL);

	while (table_scan_getnextslot(scan, ForwardScanDirection, audit->slot))
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);
		AuditRow row;

		CHECK_FOR_INTERRUPTS();
		aig_row_from_slot(&row, audit->slot);
		erase_from_row(NULL, &row, eraser);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
	}
	table_endscan(scan);
	aig_close_table(audit);
}

static void
erase_from_archives(Eraser *eraser)
{
	ListCell *cell;

	foreach(cell, aig_list_archives())
	{
		eraser->table =
			aig_open_table(((Archive *) lfirst(cell))->name, RowExclusiveLock);
		aig_each_archived_row(eraser->table, false, erase_from_row, eraser);
		aig_close_table(eraser->table);
	}
}

/*
 * erase_from_trail(pattern text, details jsonb): returns the details as they
 * were recorded, with the numbers of rows.
 */
Datum
aig_erase_from_trail(PG_FUNCTION_ARGS)
{
	Eraser eraser = {
		.pattern = PG_GETARG_TEXT_PP(0),
		.act = aig_new_entry(GetUserNameFromId(GetSessionUserId(), false),
							 "erase_from_audit")};
	OwnTable *links;
	int64 in_audit;
	char *counts;

	PreventCommandIfReadOnly("erase_from_audit()");
	aig_read_keys();

	/* This keeps out other erasures, archiving and retention, but no call. */
	LockRelationOid(aig_own_relation("aig_queryaudit"),
					ShareUpdateExclusiveLock);
	eraser.records = aig_open_audit(AccessShareLock);
	links = aig_open_links(AccessShareLock);
	PushActiveSnapshot(GetLatestSnapshot());
	eraser.archived = aig_archived_through(links, aig_recorded_cuts(NIL));
	eraser.erasure =
		(Erasure){eraser.act.uuid,
				  aig_end_of_chain(links, BackwardScanDirection).position};

	erase_from_audit(&eraser);
	in_audit = eraser.erased;
	erase_from_archives(&eraser);
	aig_close_table(links);
	aig_close_table(eraser.records);
	PopActiveSnapshot();

	counts =
		psprintf("{\"rows\":" INT64_FORMAT ",\"archived_rows\":" INT64_FORMAT
				 ",\"kept_in_rows\":" INT64_FORMAT "}",
				 in_audit, eraser.erased - in_audit, eraser.kept);
	eraser.act.params = DatumGetJsonbP(DirectFunctionCall2(
		jsonb_concat, PG_GETARG_DATUM(1),
		DirectFunctionCall1(jsonb_in, CStringGetDatum(counts))));
	aig_audit(&eraser.act);
	CommandCounterIncrement();
	PG_RETURN_JSONB_P(eraser.act.params);
}
