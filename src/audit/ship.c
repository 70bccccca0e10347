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

#include "access/xlogrecovery.h"
#include "commands/dbcommands.h"
#include "libpq/libpq-be-fe-helpers.h"
#include "libpq/pqformat.h"
#include "storage/ipc.h"
#include "utils/guc.h"
#include "utils/hsearch.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"

#include "audit/internal.h"

#define SHIPMENT_BYTES (1024 * 1024)
#define PATIENCE_MS 10000
#define RESEND_MS 10000

typedef struct SentFile
{
	char name[JOURNAL_NAME_LENGTH + 1];
	TimestampTz when;
} SentFile;

typedef struct Shipment
{
	const char *file_name;
	StringInfoData contents; /* see receive.c */
} Shipment;

static char *own_conninfo;
static PGconn *primary;
static HTAB *sent_files;

void
aig_ship_init(void)
{
	DefineCustomStringVariable(
		"ai_gateway.primary_conninfo",
		"Connection over which a standby sends its audit journal.",
		"If empty, primary_conninfo is used.", &own_conninfo, "", PGC_SIGHUP,
		GUC_SUPERUSER_ONLY, NULL, NULL, NULL);
}

void
aig_leave_primary(void)
{
	libpqsrv_disconnect(primary);
	primary = NULL;
}

static void
leave_at_exit(int code, Datum arg)
{
	aig_leave_primary();
}

static void
fail(const char *cause)
{
	ereport(
		ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
		errmsg("could not send the audit journal to the primary: %s",
			   pchomp(cause)),
		errhint(
			"The journal is kept. Check that ai_gateway.primary_conninfo lets a replication role into this database on the primary."));
}

static void
connect_to_primary(void)
{
	const char *conninfo = own_conninfo[0] ? own_conninfo : PrimaryConnInfo;

	/* Only the first dbname is read as a connection string. */
	const char *keywords[] = {"dbname", "dbname", "target_session_attrs",
							  "application_name", NULL};
	const char *values[] = {conninfo, get_database_name(MyDatabaseId),
							"primary", "ai_gateway journal", NULL};

	if (conninfo[0] == '\0')
		fail("no primary is named");

	/* The last attempt may have failed for want of the primary's key. */
	aig_read_keys();
	primary =
		libpqsrv_connect_params(keywords, values, true, PG_WAIT_EXTENSION);
	if (PQstatus(primary) != CONNECTION_OK)
		fail(PQerrorMessage(primary));
}

static void
describe_sending(void *unused)
{
	errcontext("while sending the audit journal to the primary");
}

/* Sends what has been collected, if anything. */
static void
dispatch(Shipment *shipment)
{
	ErrorContextCallback context = {error_context_stack, describe_sending};
	StringInfo contents = &shipment->contents;
	const char *values[2];
	PGresult *result;
	bool accepted;

	if (contents->len == 0)
		return;

	error_context_stack = &context;
	enable_timeout_after(STATEMENT_TIMEOUT, PATIENCE_MS);
	if (primary == NULL)
		connect_to_primary();
	values[0] = contents->data;
	values[1] = VARDATA(aig_mac(MAC_SHIPMENT, contents));
	result = libpqsrv_exec_params(
		primary,
		"SELECT ai_gateway.receive_journal($1::pg_catalog.bytea, $2::pg_catalog.bytea)",
		2, NULL, values, (int[]){contents->len, MAC_BYTES}, (int[]){1, 1}, 0,
		PG_WAIT_EXTENSION);
	accepted = PQresultStatus(result) == PGRES_TUPLES_OK;
	PQclear(result);
	disable_timeout(STATEMENT_TIMEOUT, false);
	error_context_stack = context.previous;

	if (!accepted)
		fail(PQerrorMessage(primary));
	resetStringInfo(contents);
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

/* Unless it has just been sent.  After an error, leave the primary. */
bool
aig_send_file(const char *path)
{
	Shipment shipment = {name_of(path)};
	SentFile *sent;

	if (sent_files == NULL)
	{
		sent_files = hash_create("ai_gateway sent files", 64,
								 &(HASHCTL){.keysize = sizeof(sent->name),
											.entrysize = sizeof(SentFile)},
								 HASH_ELEM | HASH_STRINGS);
		before_shmem_exit(leave_at_exit, 0);
	}
	sent = hash_search(sent_files, shipment.file_name, HASH_FIND, NULL);
	if (sent != NULL && !TimestampDifferenceExceeds(
							sent->when, GetCurrentTimestamp(), RESEND_MS))
		return true;

	/* A server that takes calls and returns no links may be a deposed one. */
	if (sent != NULL)
		aig_leave_primary();

	initStringInfo(&shipment.contents);
	aig_each_call(path, add_call, &shipment);
	dispatch(&shipment);
	sent = hash_search(sent_files, shipment.file_name, HASH_ENTER, NULL);
	sent->when = GetCurrentTimestamp();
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
