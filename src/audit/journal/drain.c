/*
 * drain.c
 *		Waiting until the journal no longer holds a text that is to be erased.
 *
 * The journal is never edited.  The worker moves its calls into the audit,
 * where they can be erased from, and removes the files.  An open transaction
 * keeps it from that, and then the erasure is refused.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "audit/chain/trail.h"

/* For calls that are running to end. */
#define PATIENCE_MS 2000
#define PAUSE_MS 100

typedef struct Drain
{
	text *pattern;
	TimestampTz start;		 /* later calls are not waited for */
	char login[NAMEDATALEN]; /* of a call that holds the text */
} Drain;

PG_FUNCTION_INFO_V1(aig_drain_journal);

static bool
is_free_of_text(const JournalRecord *record, AuditRow *row, void *arg)
{
	Drain *drain = arg;

	if (DatumGetTimestampTz(row->values[AUDIT_CREATED]) > drain->start ||
		!aig_scrub_row(row, drain->pattern))
		return true;
	text_to_cstring_buffer(DatumGetTextPP(row->values[AUDIT_AGENT]),
						   drain->login, sizeof(drain->login));
	return false;
}

static bool
journal_has_text(Drain *drain)
{
	ListCell *cell;

	foreach(cell, aig_journal_files(MyDatabaseId))
		if (!aig_each_call(
				aig_journal_path(MyDatabaseId, strVal(lfirst(cell))),
				is_free_of_text, drain))
			return true;
	return false;
}

/* drain_journal(pattern text) */
Datum
aig_drain_journal(PG_FUNCTION_ARGS)
{
	Drain drain = {PG_GETARG_TEXT_PP(0), GetCurrentTimestamp()};

	for (aig_seal_waiting(); journal_has_text(&drain); aig_seal_waiting())
	{
		if (TimestampDifferenceExceeds(drain.start, GetCurrentTimestamp(),
									   PATIENCE_MS))
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_IN_USE),
				errmsg(
					"nothing was erased: a call of \"%s\" that holds the text is still in the journal",
					drain.login),
				errhint(
					"Repeat this when that login's transaction has ended; rotate_password() ends an agent's. If it has none, see checkup()."));
		pg_usleep(PAUSE_MS * 1000L);
	}
	PG_RETURN_VOID();
}
