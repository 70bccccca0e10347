/*
 * expire.c
 *		Deleting the audit's rows, and its archives, when their time is up.
 *
 * Only the chain's beginning can go, so a row stays as long as any before it
 * does, and an archive goes whole.  What goes is verified first, and the cut
 * is put on record (cuts.c).  Only the worker comes here: no function lets an
 * administrator destroy a row.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "audit/chain/trail.h"
#include "rights/rights.h"

/* The journal waits meanwhile. */
#define ROWS_AT_A_TIME 50000

typedef struct Expiry
{
	TimestampTz before;
	bool has_met_young_row;
	List *archives; /* to drop */

	OwnTable *audit;
	int64 archived;
	int64 rows; /* to delete from the audit */
	Link last;	/* of those */
} Expiry;

static bool
is_old(const Link *link, const AuditRow *row, void *arg)
{
	Expiry *expiry = arg;

	expiry->has_met_young_row =
		!row->isnull[AUDIT_CREATED] &&
		DatumGetTimestampTz(row->values[AUDIT_CREATED]) >= expiry->before;
	return !expiry->has_met_young_row;
}

static void
choose_archives(Expiry *expiry)
{
	ListCell *cell;

	foreach(cell, aig_list_archives())
	{
		Archive *archive = lfirst(cell);
		OwnTable *table = aig_open_table(archive->name, AccessShareLock);

		aig_each_archived_row(table, false, is_old, expiry);
		aig_close_table(table);
		if (expiry->has_met_young_row)
			return;
		expiry->archives = lappend(expiry->archives, archive);
	}
}

/* A row that is missing is chosen too, so that verifying comes upon it. */
static bool
choose_row(const Link *link, void *arg)
{
	Expiry *expiry = arg;
	AuditRow row;

	CHECK_FOR_INTERRUPTS();
	if (link->position <= expiry->archived)
		return true;
	if (aig_find_by_uuid(expiry->audit, UUIDPGetDatum(&link->audit_uuid)))
	{
		aig_row_from_slot(&row, expiry->audit->slot);
		if (!is_old(link, &row, expiry))
			return false;
	}
	expiry->last = *link;
	return ++expiry->rows < ROWS_AT_A_TIME;
}

/* Verifying will tell whether a first link has lost its row by a cut. */
static void
choose_rows(Expiry *expiry)
{
	OwnTable *links = aig_open_links(AccessShareLock);
	Link first = aig_end_of_chain(links, ForwardScanDirection);

	expiry->audit = aig_open_audit(AccessShareLock);
	if (!aig_find_by_uuid(expiry->audit, UUIDPGetDatum(&first.audit_uuid)))
		expiry->archived = first.position;
	aig_each_link(links, ForwardScanDirection, choose_row, expiry);
	aig_close_table(expiry->audit);
	aig_close_table(links);
}

/* As with archiving, the last link stays as the chain's new beginning. */
static void
remove_chosen(const Expiry *expiry)
{
	ListCell *cell;

	foreach(cell, expiry->archives)
		aig_run_as_superuser(psprintf("DROP TABLE " AIG_SCHEMA ".%s",
									  ((Archive *) lfirst(cell))->name));
	if (expiry->rows > 0)
		aig_run_as_keeper(psprintf("SELECT cut_chain(" INT64_FORMAT ")",
								   expiry->last.position));
}

static void
record(const Expiry *expiry)
{
	AuditEntry act = aig_new_entry(
		GetUserNameFromId(GetSessionUserId(), false), "expire_audit");
	StringInfoData details;
	ListCell *cell;

	initStringInfo(&details);
	appendStringInfo(&details, "{\"before\":\"%s\",\"rows\":" INT64_FORMAT ",",
					 timestamptz_to_str(expiry->before), expiry->rows);
	if (expiry->rows > 0)
		appendStringInfo(&details, "\"head\":\"%s\",",
						 aig_head_text(&expiry->last));
	appendStringInfoString(&details, "\"archives\":[");
	foreach(cell, expiry->archives)
		appendStringInfo(&details, "%s\"%s\"",
						 foreach_current_index(cell) > 0 ? "," : "",
						 ((Archive *) lfirst(cell))->name);
	appendStringInfoString(&details, "]}");
	act.params = DatumGetJsonbP(
		DirectFunctionCall1(jsonb_in, CStringGetDatum(details.data)));
	aig_audit(&act);
}

/* Returns false if there is more to do, or if the audit is busy. */
bool
aig_expire_audit(TimestampTz before)
{
	/* A call that is still in the journal would be inserted again. */
	Expiry expiry = {Min(before, aig_oldest_in_journal())};

	if (!ConditionalLockRelationOid(aig_own_relation("aig_queryaudit"),
									ShareUpdateExclusiveLock))
		return false;
	PushActiveSnapshot(GetLatestSnapshot());
	choose_archives(&expiry);
	if (!expiry.has_met_young_row)
		choose_rows(&expiry);
	PopActiveSnapshot();
	if (expiry.rows == 0 && expiry.archives == NIL)
		return true;

	aig_require_sound_through(
		expiry.rows > 0 ? expiry.last.position
						: ((Archive *) llast(expiry.archives))->last);
	remove_chosen(&expiry);
	record(&expiry);
	return expiry.rows < ROWS_AT_A_TIME;
}
