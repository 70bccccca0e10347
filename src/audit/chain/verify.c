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
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "audit/internal.h"

#define UNKNOWN_KEY "signed with a key that is not in the key file"

typedef struct Verification
{
	OwnTable *audit;
	MemoryContext scratch;
	int64 archived; /* links up to here have given up their rows */
	Link head;		/* the last link that is sound */

	int64 saved_position;
	const char *saved_head;

	int64 unsealed;
	const char *problem;
	Link broken; /* zero where a part is unknown */
} Verification;

PG_FUNCTION_INFO_V1(aig_verify_audit);

static char *
head_text(const Link *link)
{
	char hex[2 * MAC_BYTES + 1] = {0};

	hex_encode(link->mac, MAC_BYTES, hex);
	return psprintf(INT64_FORMAT ":%s", link->position, hex);
}

static bool
fail(Verification *verification, const char *problem, Link where)
{
	verification->problem = problem;
	verification->broken = where;
	return false;
}

static const char *
problem_with(Verification *verification, const Link *link)
{
	AuditRow row;
	StringInfoData contents;
	MacCheck check;

	if (!aig_find_by_uuid(verification->audit,
						  UUIDPGetDatum(&link->audit_uuid)))
		return "removed";
	aig_row_from_slot(&row, verification->audit->slot);
	check = aig_check_row(&row);
	if (check != MAC_GOOD)
		return check == MAC_BAD ? "edited" : UNKNOWN_KEY;

	aig_link_contents(&verification->head, link, &row, &contents);
	check = aig_check_mac(
		MAC_LINK, &contents,
		(bytea *) cstring_to_text_with_len(link->mac, MAC_BYTES));
	if (check != MAC_GOOD)
		return check == MAC_BAD ? "reordered, or its link was edited"
								: UNKNOWN_KEY;
	return aig_find_next(verification->audit) ? "inserted a second time"
											  : NULL;
}

static bool
check_link(const Link *link, void *arg)
{
	Verification *verification = arg;
	const char *problem = NULL;

	CHECK_FOR_INTERRUPTS();
	if (link->position != verification->archived || link->position == 0)
	{
		MemoryContext caller;

		if (link->position != verification->head.position + 1)
			return fail(verification, "removed, with its link",
						(Link){verification->head.position + 1});
		caller = MemoryContextSwitchTo(verification->scratch);
		problem = problem_with(verification, link);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(verification->scratch);
	}
	if (problem != NULL)
		return fail(verification, problem, *link);

	if (link->position == verification->saved_position)
	{
		if (strcmp(head_text(link), verification->saved_head) != 0)
			return fail(
				verification,
				"differs from the saved head: the chain was rewritten at or before this row",
				*link);
	}
	verification->head = *link;
	return true;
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

/*
 * A row whose key is not in the key file is accepted here.  The pass along the
 * chain will report it, and name the missing key as the cause.
 */
static bool
note_unless_forged(const AuditRow *row, void *found)
{
	*(bool *) found = aig_check_row(row) != MAC_BAD;
	return !*(bool *) found;
}

/*
 * The position through which rows have been archived, or 0.  A chain may begin
 * past position 1 only if a genuine audit row of archive_audit() names its
 * first link; otherwise its beginning has been removed.
 */
static int64
archived_through(OwnTable *links)
{
	Link first = aig_end_of_chain(links, ForwardScanDirection);
	bool recorded = false;

	aig_each_audit_row(
		psprintf(
			"aig_tool = 'archive_audit' AND NOT aig_rolledback AND aig_params ->> 'head' = '%s'",
			head_text(&first)),
		note_unless_forged, &recorded);
	return recorded ? first.position : 0;
}

static void
read_saved_head(Verification *verification, const char *head)
{
	char *rest;

	verification->saved_head = head;
	verification->saved_position = strtoi64(head, &rest, 10);
	if (rest == head || *rest != ':' || verification->saved_position < 0 ||
		strlen(rest + 1) != 2 * MAC_BYTES ||
		strspn(rest + 1, "0123456789abcdef") != 2 * MAC_BYTES)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("\"%s\" is not a head of the chain", head),
			errhint(
				"Give the \"head\" of an earlier result of verify_audit(), unchanged."));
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
		head_text(&verification->head));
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
		appendStringInfoChar(out, '}');
	}
	appendStringInfo(out, ",\"waiting_files\":%d",
					 list_length(aig_journal_files(MyDatabaseId)));
	if (verification->saved_position > 0 &&
		verification->saved_position < verification->archived)
		appendStringInfoString(
			out,
			",\"note\":\"The saved head lies in the archived part, so it was not compared.\"");
	appendStringInfoChar(out, '}');
}

/* verify_audit(head text) */
Datum
aig_verify_audit(PG_FUNCTION_ARGS)
{
	Verification verification = {0};
	OwnTable *links;
	StringInfoData result;

	if (!PG_ARGISNULL(0))
		read_saved_head(&verification, text_to_cstring(PG_GETARG_TEXT_PP(0)));
	aig_read_keys();
	aig_seal_waiting();

	verification.scratch = AllocSetContextCreate(
		CurrentMemoryContext, "ai_gateway verify", ALLOCSET_DEFAULT_SIZES);
	verification.audit = aig_open_audit(AccessShareLock);
	links = aig_open_links(AccessShareLock);

	/* The locks come first; see policy/snapshot.c. */
	PushActiveSnapshot(GetLatestSnapshot());
	verification.archived = archived_through(links);
	aig_each_link(links, ForwardScanDirection, check_link, &verification);
	if (verification.problem == NULL &&
		verification.saved_position > verification.head.position)
		fail(&verification, "removed: the chain ends before the saved head",
			 (Link){verification.head.position + 1});
	aig_each_audit_row(UNSEALED_ROWS, check_unsealed_row, &verification);

	aig_close_table(links);
	aig_close_table(verification.audit);
	PopActiveSnapshot();

	initStringInfo(&result);
	write_result(&verification, &result);
	PG_RETURN_TEXT_P(cstring_to_text(result.data));
}
