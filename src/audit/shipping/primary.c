/*
 * primary.c
 *		A standby's connection to its primary, for the journal.
 */
#include "postgres.h"

#include "access/xlogrecovery.h"
#include "commands/dbcommands.h"
#include "libpq-fe.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/ipc.h"
#include "storage/latch.h"
#include "utils/guc.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "audit/internal.h"

#define CONNECT_SECONDS "3"
#define PATIENCE_MS 10000

static char *own_conninfo;
static PGconn *primary;
static TimestampTz connected_at;

void
aig_primary_init(void)
{
	DefineCustomStringVariable(
		"ai_gateway.primary_conninfo",
		"Connection over which a standby sends its audit journal.",
		"If empty, primary_conninfo is used.", &own_conninfo, "", PGC_SIGHUP,
		GUC_SUPERUSER_ONLY, NULL, NULL, NULL);
}

/* Closes the connection, unless it was made after "made_by". */
void
aig_leave_primary(TimestampTz made_by)
{
	if (primary == NULL || connected_at > made_by)
		return;
	PQfinish(primary);
	primary = NULL;
	ReleaseExternalFD();
}

static void
leave_at_exit(int code, Datum arg)
{
	aig_leave_primary(DT_NOEND);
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

/*
 * We use libpq's blocking call, since only that moves on to the next host if
 * one is silent.  The price is that interrupts wait, for connect_timeout at
 * most on each host.
 */
static void
connect_to_primary(void)
{
	const char *conninfo = own_conninfo[0] ? own_conninfo : PrimaryConnInfo;

	/* Only the first dbname is read as a connection string. */
	const char *keywords[] = {"connect_timeout",  "dbname",
							  "dbname",			  "target_session_attrs",
							  "application_name", NULL};
	const char *values[] = {CONNECT_SECONDS,
							conninfo,
							get_database_name(MyDatabaseId),
							"primary",
							"ai_gateway journal",
							NULL};

	if (conninfo[0] == '\0')
		fail("no primary is named");
	if (connected_at == 0)
		before_shmem_exit(leave_at_exit, 0);

	/*
	 * The administrator may have copied the primary's key since we last tried.
	 */
	aig_read_keys();
	connected_at = GetCurrentTimestamp();
	primary = PQconnectdbParams(keywords, values, true);
	if (primary != NULL)
		ReserveExternalFD();
	if (PQstatus(primary) != CONNECTION_OK ||
		PQsetnonblocking(primary, true) != 0)
		fail(PQerrorMessage(primary));
}

/*
 * Waits for a result, and serves interrupts meanwhile.  libpq-be-fe-helpers.h
 * does the same, but the older minor releases of 15 and 16 lack it.
 */
static PGresult *
await_result(void)
{
	for (;;)
	{
		int unsent = PQflush(primary);

		if (unsent < 0 || !PQconsumeInput(primary))
			fail(PQerrorMessage(primary));
		if (unsent == 0 && !PQisBusy(primary))
			return PQgetResult(primary);
		WaitLatchOrSocket(MyLatch,
						  WL_LATCH_SET | WL_EXIT_ON_PM_DEATH |
							  WL_SOCKET_READABLE |
							  (unsent ? WL_SOCKET_WRITEABLE : 0),
						  PQsocket(primary), -1, PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
}

static void
describe_sending(void *unused)
{
	errcontext("while sending the audit journal to the primary");
}

/*
 * Signs a shipment and hands it to receive.c on the primary.  After an error,
 * the caller must call aig_leave_primary().
 */
void
aig_send_to_primary(StringInfo shipment)
{
	ErrorContextCallback context = {error_context_stack, describe_sending};
	const char *values[2];
	PGresult *result;

	if (primary == NULL)
		connect_to_primary();
	values[0] = shipment->data;
	values[1] = VARDATA(aig_mac(MAC_SHIPMENT, shipment));
	if (!PQsendQueryParams(
			primary,
			"SELECT ai_gateway.receive_journal($1::pg_catalog.bytea, $2::pg_catalog.bytea)",
			2, NULL, values, (int[]){shipment->len, MAC_BYTES}, (int[]){1, 1},
			0))
		fail(PQerrorMessage(primary));

	error_context_stack = &context;
	enable_timeout_after(STATEMENT_TIMEOUT, PATIENCE_MS);
	while ((result = await_result()) != NULL)
	{
		bool accepted = PQresultStatus(result) == PGRES_TUPLES_OK;

		PQclear(result);
		if (!accepted)
			fail(PQerrorMessage(primary));
	}
	disable_timeout(STATEMENT_TIMEOUT, false);
	error_context_stack = context.previous;
}
