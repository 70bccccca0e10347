/*
 * receive.c
 *		Taking a standby's calls into the primary's journal.
 *
 * A shipment is the database's OID, the name of the standby's file, and then
 * for each call its length and its row as row.c encodes it.  It is signed with
 * the key that the servers share.  We write its calls to our own journal, and
 * the worker replays them like any others.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "utils/timestamp.h"

#include "audit/internal.h"

PG_FUNCTION_INFO_V1(aig_receive_journal);

static void
require_genuine(StringInfo shipment, const bytea *mac)
{
	if (!has_rolreplication(GetUserId()) && !superuser())
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("only a replication role may send an audit journal"),
				errhint("Name one in ai_gateway.primary_conninfo."));
	if (aig_check_mac(MAC_SHIPMENT, shipment, mac) != MAC_GOOD)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("the audit journal is not signed with a key of ours"),
				errhint("Copy the primary's key file to the standby."));
	if (pq_getmsgint(shipment, 4) != MyDatabaseId)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("the audit journal belongs to another database"),
				errhint("Name this standby's own primary."));
}

/* receive_journal(shipment bytea, mac bytea) */
Datum
aig_receive_journal(PG_FUNCTION_ARGS)
{
	bytea *given = PG_GETARG_BYTEA_PP(0);
	int length = (int) VARSIZE_ANY_EXHDR(given);
	StringInfoData shipment = {VARDATA_ANY(given), length, length, 0};

	require_genuine(&shipment, PG_GETARG_BYTEA_PP(1));

	/*
	 * A standby that was made from a base backup has copies of our own journal
	 * files, and sends them back.  A copy may show a call as unfinished whose
	 * outcome is in the original.  So while we have the original, we ignore
	 * the copy.
	 */
	if (aig_has_journal_file(
			pnstrdup(pq_getmsgbytes(&shipment, JOURNAL_NAME_LENGTH),
					 JOURNAL_NAME_LENGTH)))
		PG_RETURN_VOID();

	/* No flush is needed: the standby keeps its file until we have committed. */
	while (shipment.cursor < shipment.len)
	{
		int size = (int) pq_getmsgint(&shipment, 4);
		JournalRecord record = {
			InvalidFullTransactionId,
			{unconstify(char *, pq_getmsgbytes(&shipment, size)), size, size}};
		AuditRow *row = aig_decode_row(&record.encoded);

		/*
		 * Our file needs a name of its own.  With the call's UUID it would be
		 * named as the standby's, and taken for the original above.
		 */
		pg_uuid_t name =
			aig_new_uuid(DatumGetTimestampTz(row->values[AUDIT_CREATED]));

		aig_journal_write(&name, &record, false);
	}
	aig_journal_release();
	PG_RETURN_VOID();
}
