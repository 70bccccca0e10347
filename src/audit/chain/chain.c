/*
 * chain.c
 *		The hash chain over the audit's rows.
 *
 * A link is the MAC of the link before it, its own position, and its row's id,
 * UUID and MAC.  So the last link, the "head", vouches for every row before
 * it.  Links have a table of their own, so sealing updates no row.
 * They are in the order in which the worker added them, which is roughly that
 * of the calls.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "libpq/pqformat.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "audit/internal.h"

#define ROWS_PER_FETCH 100

static const Oid link_types[] = {INT8OID, INT8OID, UUIDOID, BYTEAOID};

OwnTable *
aig_open_links(LOCKMODE mode)
{
	OwnTable *table = aig_open_table("audit_chain", mode);
	TupleDesc desc = RelationGetDescr(table->rel);

	for (int i = 0; i < (int) lengthof(link_types); i++)
		if (i >= desc->natts ||
			TupleDescAttr(desc, i)->atttypid != link_types[i] ||
			!TupleDescAttr(desc, i)->attnotnull)
			ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
					errmsg("column %d of audit_chain has been altered", i + 1),
					errhint("Restore the table from a backup."));
	return table;
}

/* A link of the wrong length is cut or padded, and will not verify. */
static void
set_mac(Link *link, const bytea *mac)
{
	memcpy(link->mac, VARDATA_ANY(mac),
		   Min(VARSIZE_ANY_EXHDR(mac), MAC_BYTES));
}

/* Visit the links in order of position, until "visit" returns false. */
void
aig_each_link(OwnTable *links, ScanDirection direction,
			  bool (*visit)(const Link *link, void *arg), void *arg)
{
	Relation index =
		index_open(aig_own_relation("audit_chain_pkey"), AccessShareLock);
	SysScanDesc scan = systable_beginscan_ordered(
		links->rel, index, links->target ? SnapshotSelf : GetActiveSnapshot(),
		0, NULL);
	HeapTuple tuple;
	bool more = true;

	while (more && (tuple = systable_getnext_ordered(scan, direction)) != NULL)
	{
		Datum values[lengthof(link_types)];
		bool isnull;
		Link link = {0};

		for (int i = 0; i < (int) lengthof(link_types); i++)
			values[i] = heap_getattr(tuple, i + 1,
									 RelationGetDescr(links->rel), &isnull);
		link.position = DatumGetInt64(values[0]);
		link.audit_id = DatumGetInt64(values[1]);
		link.audit_uuid = *DatumGetUUIDP(values[2]);
		set_mac(&link, DatumGetByteaPP(values[3]));
		more = visit(&link, arg);
	}
	systable_endscan_ordered(scan);
	index_close(index, NoLock);
}

/* What a link's MAC covers.  That is not what erased.c adds to a row's. */
void
aig_link_contents(const Link *previous, const Link *link, const AuditRow *row,
				  StringInfo out)
{
	initStringInfo(out);
	appendBinaryStringInfo(out, previous->mac, MAC_BYTES);
	pq_sendint64(out, link->position);
	pq_sendint64(out, link->audit_id);
	appendBinaryStringInfo(out, (const char *) link->audit_uuid.data,
						   UUID_LEN);
	if (!row->isnull[AUDIT_MAC])
	{
		bytea *mac = DatumGetByteaPP(row->values[AUDIT_MAC]);

		appendBinaryStringInfo(out, VARDATA_ANY(mac),
							   (int) Min(VARSIZE_ANY_EXHDR(mac), MAC_BYTES));
	}
}

static bool
take_first(const Link *link, void *first)
{
	*(Link *) first = *link;
	return false;
}

/* The last link, or with a forward direction the first; zeros if none. */
Link
aig_end_of_chain(OwnTable *links, ScanDirection direction)
{
	Link link = {0};

	aig_each_link(links, direction, take_first, &link);
	return link;
}

/*
 * Opens the chain for the worker to extend.  Should two workers ever run at
 * once, the primary key on the position makes one of them fail.
 */
Chain *
aig_open_chain(void)
{
	Chain *chain = palloc(sizeof(Chain));

	chain->table = aig_open_links(RowExclusiveLock);
	chain->head = aig_end_of_chain(chain->table, BackwardScanDirection);
	return chain;
}

void
aig_extend_chain(Chain *chain, const AuditRow *row)
{
	static const bool isnull[lengthof(link_types)];
	Link link = {chain->head.position + 1,
				 DatumGetInt64(row->values[AUDIT_ID]),
				 *DatumGetUUIDP(row->values[AUDIT_UUID])};
	StringInfoData contents;
	bytea *mac;

	aig_link_contents(&chain->head, &link, row, &contents);
	mac = aig_mac(MAC_LINK, &contents);
	set_mac(&link, mac);
	aig_insert(
		chain->table,
		(Datum[]){Int64GetDatum(link.position), Int64GetDatum(link.audit_id),
				  UUIDPGetDatum(&link.audit_uuid), PointerGetDatum(mac)},
		isnull, lengthof(link_types));
	chain->head = link;
}

/* Visit the rows of a query on AIG_QueryAudit, until "visit" returns false. */
void
aig_each_audit_row(const char *condition,
				   bool (*visit)(const AuditRow *row, void *arg), void *arg)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "ai_gateway rows", ALLOCSET_DEFAULT_SIZES);
	Portal cursor;
	bool more = true;

	SPI_connect();
	cursor = SPI_cursor_open_with_args(
		NULL,
		psprintf(
			"SELECT * FROM ai_gateway.aig_queryaudit a WHERE %s ORDER BY 1",
			condition),
		0, NULL, NULL, NULL, true, CURSOR_OPT_NO_SCROLL);
	while (more)
	{
		SPITupleTable *batch;

		SPI_cursor_fetch(cursor, true, ROWS_PER_FETCH);
		batch = SPI_tuptable;
		aig_check_audit_columns(batch->tupdesc);
		more = batch->numvals > 0;
		for (uint64 i = 0; more && i < batch->numvals; i++)
		{
			MemoryContext caller = MemoryContextSwitchTo(scratch);
			AuditRow row;

			for (int column = 0; column < AUDIT_COLUMNS; column++)
				row.values[column] =
					heap_getattr(batch->vals[i], column + 1, batch->tupdesc,
								 &row.isnull[column]);
			more = visit(&row, arg);
			MemoryContextSwitchTo(caller);
			MemoryContextReset(scratch);
		}
		SPI_freetuptable(batch);
	}
	SPI_cursor_close(cursor);
	SPI_finish();
}
