/*
 * verify.c
 *		verify_audit(): has the audit trail been touched?
 *
 * One pass along the chain finds a row that was edited, removed or reordered,
 * and one over the rows without a link finds one that was inserted.  If the
 * newest rows are removed with their links, what is left is a sound chain.
 * That shows only by comparison with a head, the position and MAC of the last
 * link, that was saved elsewhere.  Memory does not grow with the number of
 * rows.
 *
 * An archive is a stretch of the same chain, and gets the same pass.  Where it
 * must begin and end is on record in the audit; see cuts.c.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "audit/chain/trail.h"

typedef struct Verification
{
	OwnTable *audit;
	OwnTable *records; /* the audit again, for aig_problem_with_row() */
	MemoryContext scratch;
	int64 archived; /* links up to here have given up their rows */
	int64 through;	/* the last position to look at */
	Link head;		/* the last link that is sound */

	Link saved;
	bool has_met_saved;

	const char *archive; /* that is being verified, or has the problem */
	bool knows_previous; /* else "head" has a position, but no MAC */
	int64 archive_entries;

	int64 unsealed;
	const char *problem;
	Link broken; /* zero where a part is unknown */
} Verification;

PG_FUNCTION_INFO_V1(aig_verify_audit);

static bool
fail(Verification *verification, const char *problem, Link where)
{
	verification->problem = problem;
	verification->broken = where;
	return false;
}

static const char *
problem_with(Verification *verification, const Link *link, const AuditRow *row)
{
	const char *problem = aig_problem_with_row(row, verification->records,
											   verification->archived);
	StringInfoData contents;
	MacCheck check;

	if (problem != NULL || !verification->knows_previous)
		return problem;
	aig_link_contents(&verification->head, link, row, &contents);
	check = aig_check_mac(
		MAC_LINK, &contents,
		(bytea *) cstring_to_text_with_len(link->mac, MAC_BYTES));
	if (check != MAC_GOOD)
		return check == MAC_BAD ? "reordered, or its link was edited"
								: UNKNOWN_KEY;
	return NULL;
}

static const char *
problem_in_audit(Verification *verification, const Link *link)
{
	const char *problem;
	AuditRow row;

	if (!aig_find_by_uuid(verification->audit,
						  UUIDPGetDatum(&link->audit_uuid)))
		return "removed";
	aig_row_from_slot(&row, verification->audit->slot);
	problem = problem_with(verification, link, &row);
	if (problem == NULL && aig_find_next(verification->audit))
		return "inserted a second time";
	return problem;
}

static bool
fail_at_next(Verification *verification)
{
	return fail(verification, "removed, with its link",
				(Link){verification->head.position + 1});
}

/* Goes on to a link, unless it has a problem. */
static bool
advance(Verification *verification, const Link *link, const char *problem)
{
	if (problem != NULL)
		return fail(verification, problem, *link);
	if (link->position == verification->saved.position)
	{
		verification->has_met_saved = true;
		if (memcmp(link->mac, verification->saved.mac, MAC_BYTES) != 0)
			return fail(
				verification,
				"differs from the saved head: the chain was rewritten at or before this row",
				*link);
	}
	verification->head = *link;
	verification->knows_previous = true;
	return true;
}

static bool
check_link(const Link *link, void *arg)
{
	Verification *verification = arg;
	const char *problem = NULL;

	CHECK_FOR_INTERRUPTS();
	if (verification->head.position >= verification->through)
		return false;
	if (link->position != verification->archived || link->position == 0)
	{
		MemoryContext caller;

		if (link->position != verification->head.position + 1)
			return fail_at_next(verification);
		caller = MemoryContextSwitchTo(verification->scratch);
		problem = problem_in_audit(verification, link);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(verification->scratch);
	}
	return advance(verification, link, problem);
}

static bool
check_archived_row(const Link *link, const AuditRow *row, void *arg)
{
	Verification *verification = arg;

	if (link->position <= verification->head.position)
		return fail(verification, "inserted", *link);
	if (link->position != verification->head.position + 1)
		return fail_at_next(verification);
	if (!advance(verification, link, problem_with(verification, link, row)))
		return false;
	verification->archive_entries++;
	return true;
}

/*
 * The records of the cuts are in later rows, so they are missing only if a
 * later archive has been dropped.  Then the archive's ends go unchecked.
 */
static bool
check_archive(Verification *verification, const Archive *archive, List *cuts)
{
	OwnTable *table = aig_open_table(archive->name, AccessShareLock);
	const Cut *own = NULL;
	ListCell *cell;

	verification->archive = archive->name;
	verification->head = (Link){archive->first - 1};
	verification->knows_previous = archive->first == 1;
	foreach(cell, cuts)
	{
		const Cut *cut = lfirst(cell);

		if (cut->last.position == archive->first - 1)
		{
			verification->head = cut->last;
			verification->knows_previous = true;
		}
		if (cut->first <= archive->last &&
			cut->last.position >= archive->first)
			own = cut;
	}

	if (archive->last > verification->archived ||
		(own != NULL && (own->first != archive->first ||
						 own->last.position != archive->last)))
		fail(verification, "in an archive that was not made under this name",
			 (Link){archive->first});
	else if (!aig_is_shaped_as_archive(table))
		fail(verification, "in an archive whose columns were altered",
			 (Link){archive->first});
	else
		aig_each_archived_row(table, true, check_archived_row, verification);
	aig_close_table(table);

	if (verification->problem != NULL)
		return false;
	if (verification->head.position < archive->last)
		return fail_at_next(verification);
	if (verification->head.position > archive->last ||
		(own != NULL &&
		 memcmp(own->last.mac, verification->head.mac, MAC_BYTES) != 0))
		return fail(verification, "not the end that the archive was made with",
					verification->head);
	verification->archive = NULL;
	return true;
}

static void
check_archives(Verification *verification, List *archives, List *cuts)
{
	Link head = verification->head;
	ListCell *cell;

	foreach(cell, archives)
		if (((Archive *) lfirst(cell))->first > verification->through ||
			!check_archive(verification, lfirst(cell), cuts))
			break;
	verification->head = head;
}

/* A genuine row may be waiting for its link; any other is forged or edited. */
static bool
check_unsealed_row(const AuditRow *row, void *arg)
{
	Verification *verification = arg;
	MacCheck check = aig_check_row(row);
	Link where = {0, DatumGetInt64(row->values[AUDIT_ID])};

	if (check == MAC_GOOD)
	{
		verification->unsealed++;
		return true;
	}
	if (!row->isnull[AUDIT_UUID])
		where.audit_uuid = *DatumGetUUIDP(row->values[AUDIT_UUID]);
	if (verification->problem == NULL ||
		where.audit_id < verification->broken.audit_id)
		fail(verification, "inserted, or edited before it was sealed", where);
	return false;
}

static void
write_result(const Verification *verification, StringInfo out)
{
	const Link *broken = &verification->broken;

	appendStringInfo(
		out,
		"{\"ok\":%s,\"entries\":" INT64_FORMAT ",\"archived\":" INT64_FORMAT
		",\"unsealed\":" INT64_FORMAT ",\"head\":\"%s\",\"first_broken\":",
		verification->problem ? "false" : "true",
		verification->head.position - verification->archived,
		verification->archived, verification->unsealed,
		aig_head_text(&verification->head));
	if (verification->problem == NULL)
		appendStringInfoString(out, "null");
	else
	{
		appendStringInfo(out, "{\"problem\":\"%s\"", verification->problem);
		if (broken->position != 0)
			appendStringInfo(out, ",\"position\":" INT64_FORMAT,
							 broken->position);
		if (broken->audit_id != 0 || broken->position == 0)
			appendStringInfo(
				out,
				",\"AIG_QueryAudit_ID\":" INT64_FORMAT ",\"audit_id\":\"%s\"",
				broken->audit_id,
				DatumGetCString(DirectFunctionCall1(
					uuid_out, UUIDPGetDatum(&broken->audit_uuid))));
		if (verification->archive != NULL)
			appendStringInfo(out, ",\"archive\":\"" AIG_SCHEMA ".%s\"",
							 verification->archive);
		appendStringInfoChar(out, '}');
	}
	appendStringInfo(out,
					 ",\"waiting_files\":%d,\"archive_entries\":" INT64_FORMAT,
					 list_length(aig_journal_files(MyDatabaseId)),
					 verification->archive_entries);
	if (verification->saved.position > 0 && !verification->has_met_saved &&
		verification->saved.position < verification->archived)
		appendStringInfoString(
			out,
			",\"note\":\"The saved head lies in the archived part, so it was not compared.\"");
	appendStringInfoChar(out, '}');
}

/*
 * Rows leave from the chain's beginning, so while the first is there none has
 * left, and we need not read the whole audit for the records of cuts.
 */
static bool
has_first_row(OwnTable *audit, OwnTable *links)
{
	Link first = aig_end_of_chain(links, ForwardScanDirection);

	return first.position == 1 &&
		   aig_find_by_uuid(audit, UUIDPGetDatum(&first.audit_uuid));
}

static void
verify(Verification *verification)
{
	OwnTable *links;
	List *archives;
	List *cuts = NIL;

	aig_read_keys();
	verification->scratch = AllocSetContextCreate(
		CurrentMemoryContext, "ai_gateway verify", ALLOCSET_DEFAULT_SIZES);
	verification->audit = aig_open_audit(AccessShareLock);
	verification->records = aig_open_audit(AccessShareLock);
	links = aig_open_links(AccessShareLock);

	/* The locks come first; see policy/snapshot.c. */
	PushActiveSnapshot(GetLatestSnapshot());
	archives = aig_list_archives();
	if (archives != NIL || !has_first_row(verification->audit, links))
		cuts = aig_recorded_cuts(archives);
	verification->archived = aig_archived_through(links, cuts);
	verification->knows_previous = true;
	aig_each_link(links, ForwardScanDirection, check_link, verification);
	if (verification->problem == NULL &&
		verification->saved.position > verification->head.position)
		fail(verification, "removed: the chain ends before the saved head",
			 (Link){verification->head.position + 1});
	if (verification->through == PG_INT64_MAX)
	{
		aig_each_audit_row(UNSEALED_ROWS, check_unsealed_row, verification);
		aig_each_audit_row("aig_queryaudit_uu IS NULL", check_unsealed_row,
						   verification);
	}
	if (verification->problem == NULL)
		check_archives(verification, archives, cuts);

	aig_close_table(links);
	aig_close_table(verification->records);
	aig_close_table(verification->audit);
	PopActiveSnapshot();
}

/* For retention, which must not remove the evidence of an edit. */
void
aig_require_sound_through(int64 position)
{
	Verification verification = {.through = position};

	verify(&verification);
	if (verification.problem != NULL)
		ereport(
			ERROR, errcode(ERRCODE_DATA_CORRUPTED),
			errmsg(
				"old audit rows are kept, because the one at position " INT64_FORMAT
				" is %s",
				verification.broken.position, verification.problem),
			errhint("Look into it with verify_audit()."));
}

/* verify_audit(head text) */
Datum
aig_verify_audit(PG_FUNCTION_ARGS)
{
	Verification verification = {.through = PG_INT64_MAX};
	char *head =
		PG_ARGISNULL(0) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(0));
	StringInfoData result;

	if (head != NULL && !aig_read_head(head, &verification.saved))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("\"%s\" is not a head of the chain", head),
			errhint(
				"Give the \"head\" of an earlier result of verify_audit(), unchanged."));
	aig_seal_waiting();
	verify(&verification);

	initStringInfo(&result);
	write_result(&verification, &result);
	PG_RETURN_TEXT_P(cstring_to_text(result.data));
}
