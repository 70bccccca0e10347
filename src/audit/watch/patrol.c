/*
 * patrol.c
 *		Looking for what no call announces: a stalled journal, a coming expiry.
 *
 * The journal is "stalled" when one file has been seen to be its oldest for too
 * long.  The file's age would not do, as it is high after any downtime.  The
 * cause may be that no worker can start, so it is the launcher that logs a
 * stall.  That is in no database and cannot NOTIFY, so a worker, if there is
 * one, sees the stall for itself and does.
 *
 * Only a worker can read who expires.  An idle database is therefore "visited"
 * by one now and then.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "audit/watch/watch.h"
#include "rights/rights.h"

#define VISIT_SECONDS (10 * SECS_PER_MINUTE)
#define PATROL_SECONDS SECS_PER_MINUTE

/* What this process knows of one database. */
typedef struct Beat
{
	Oid database;
	char oldest[JOURNAL_NAME_LENGTH + 1]; /* empty if no file waits */
	TimestampTz oldest_since;
	TimestampTz next_alert;
	TimestampTz next_visit; /* in a worker, its next patrol */
} Beat;

static List *beats;

static TimestampTz
from_now(int seconds)
{
	return GetCurrentTimestamp() + seconds * USECS_PER_SEC;
}

static Beat *
beat_of(Oid database)
{
	MemoryContext caller;
	ListCell *cell;
	Beat *beat;

	foreach(cell, beats)
		if (((Beat *) lfirst(cell))->database == database)
			return lfirst(cell);

	caller = MemoryContextSwitchTo(TopMemoryContext);
	beat = palloc0(sizeof(Beat));
	beat->database = database;
	beats = lappend(beats, beat);
	MemoryContextSwitchTo(caller);
	return beat;
}

/* A tally has one name for as long as a flood lasts, and sorts last. */
static void
observe(Beat *beat, List *files)
{
	const char *oldest = files != NIL ? strVal(linitial(files)) : "";

	if (aig_is_tally(oldest))
		oldest = "";
	if (strncmp(oldest, beat->oldest, JOURNAL_NAME_LENGTH) == 0)
		return;
	strlcpy(beat->oldest, oldest, sizeof(beat->oldest));
	beat->oldest_since = GetCurrentTimestamp();
}

static bool
stall_is_news(const Beat *beat)
{
	return aig_alert_stall_seconds > 0 && beat->oldest[0] != '\0' &&
		   beat->oldest_since <= from_now(-aig_alert_stall_seconds) &&
		   beat->next_alert <= GetCurrentTimestamp();
}

static char *
take_stall_alert(Beat *beat)
{
	beat->next_alert = from_now(SECS_PER_HOUR);
	return psprintf(
		"{\"agent\":null,\"message\":\"the journal of the database with OID %u has been stalled for %d s; see ai_gateway.checkup()\",\"calls\":0,\"audit_id\":null,\"kind\":\"journal\"}",
		beat->database, aig_alert_stall_seconds);
}

void
aig_log_stall(Oid database, List *files)
{
	Beat *beat = beat_of(database);

	observe(beat, files);
	if (stall_is_news(beat))
		aig_log_alert(take_stall_alert(beat));
}

bool
aig_visit_is_due(Oid database)
{
	return beat_of(database)->next_visit <= GetCurrentTimestamp();
}

void
aig_note_visit(Oid database)
{
	beat_of(database)->next_visit = from_now(VISIT_SECONDS);
}

/* Notes beforehand that it is done, so that a patrol that fails must wait. */
bool
aig_should_patrol(List *files)
{
	Beat *beat = beat_of(MyDatabaseId);

	observe(beat, files);
	if (!aig_visit_is_due(MyDatabaseId))
		return stall_is_news(beat);
	beat->next_visit = from_now(PATROL_SECONDS);
	return true;
}

void
aig_patrol(void)
{
	Beat *beat = beat_of(MyDatabaseId);

	/* Workers come and go, so a table remembers the last alert too. */
	if (stall_is_news(beat))
		aig_run_as_keeper(
			psprintf("SELECT pg_notify('" ALERT_CHANNEL
					 "', %s) WHERE claim_alert('journal', '', '1 hour')",
					 quote_literal_cstr(take_stall_alert(beat))));
	aig_run_as_keeper(psprintf("SELECT watch_time(make_interval(secs => %d))",
							   aig_alert_expiry_seconds));
}
