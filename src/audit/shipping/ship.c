/*
 * ship.c
 *		Sending a standby's journal to the primary.
 *
 * A standby can insert no row, so its worker sends each file's calls to
 * receive.c on the primary.  It keeps the file until replication has brought
 * those calls back as links of the chain, and sends it again if they are slow
 * to come.  So nothing rests on an acknowledgement: whichever server is the
 * primary in the end, this one included, gets what its chain lacks, and
 * replay.c ignores what it has.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/timestamp.h"

#include "audit/internal.h"

#define SHIPMENT_BYTES (1024 * 1024)
#define RESEND_MS 10000
#define MAX_RESEND_MS 300000

typedef struct SentFile
{
	char name[JOURNAL_NAME_LENGTH + 1];
	TimestampTz when;
	int pause_ms; /* until it is sent again; doubles each time */
} SentFile;

typedef struct Shipment
{
	const char *file_name;
	StringInfoData contents; /* see receive.c */
} Shipment;

static HTAB *sent_files;

/* Sends what has been collected, if anything. */
static void
dispatch(Shipment *shipment)
{
	if (shipment->contents.len > 0)
		aig_send_to_primary(&shipment->contents);
	resetStringInfo(&shipment->contents);
}

static bool
add_call(const JournalRecord *record, AuditRow *row, void *arg)
{
	Shipment *shipment = arg;
	StringInfo contents = &shipment->contents;

	if (contents->len == 0)
	{
		pq_sendint32(contents, MyDatabaseId);
		pq_sendbytes(contents, shipment->file_name, JOURNAL_NAME_LENGTH);
	}
	pq_sendint32(contents, record->encoded.len);
	pq_sendbytes(contents, record->encoded.data, record->encoded.len);
	if (contents->len >= SHIPMENT_BYTES)
		dispatch(shipment);
	return true;
}

static const char *
name_of(const char *path)
{
	return last_dir_separator(path) + 1;
}

/*
 * Sends a file, unless it has just been sent.  After an error, the caller must
 * call aig_leave_primary().
 */
bool
aig_send_file(const char *path)
{
	Shipment shipment = {name_of(path)};
	SentFile *sent;
	int pause_ms = RESEND_MS;

	if (sent_files == NULL)
		sent_files = hash_create("ai_gateway sent files", 64,
								 &(HASHCTL){.keysize = sizeof(sent->name),
											.entrysize = sizeof(SentFile)},
								 HASH_ELEM | HASH_STRINGS);
	sent = hash_search(sent_files, shipment.file_name, HASH_FIND, NULL);
	if (sent != NULL)
	{
		if (!TimestampDifferenceExceeds(sent->when, GetCurrentTimestamp(),
										sent->pause_ms))
			return true;
		pause_ms = Min(2 * sent->pause_ms, MAX_RESEND_MS);

		/*
		 * The calls were accepted and have not come back, so that server may
		 * have lost its place as the primary.  Connect afresh.
		 */
		aig_leave_primary(sent->when);
	}

	initStringInfo(&shipment.contents);
	aig_each_call(path, add_call, &shipment);
	dispatch(&shipment);
	sent = hash_search(sent_files, shipment.file_name, HASH_ENTER, NULL);
	sent->when = GetCurrentTimestamp();
	sent->pause_ms = pause_ms;
	return true;
}

static bool
is_in_chain(const JournalRecord *record, AuditRow *row, void *links)
{
	return aig_find_by_uuid(links, row->values[AUDIT_UUID]);
}

/* Have all of the file's calls come back in the chain? */
bool
aig_file_has_arrived(const char *path)
{
	OwnTable *links = aig_open_links(AccessShareLock);
	bool has_arrived = aig_each_call(path, is_in_chain, links);

	aig_close_table(links);
	if (has_arrived && sent_files != NULL)
		hash_search(sent_files, name_of(path), HASH_REMOVE, NULL);
	return has_arrived;
}
