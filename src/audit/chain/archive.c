/*
 * archive.c
 *		Reading the tables that archive_audit() has made.
 *
 * An archive has a link's position and MAC, and then the columns that the
 * audit had at the time.  Those added since read as NULL, which is no part of
 * what is signed.  It has no index, and is known by its name alone.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
#include "utils/tuplesort.h"

#include "audit/chain/trail.h"

#define PREFIX "audit_archive_"

/* NULL if the name is not an archive's. */
static Archive *
named(const char *name)
{
	Archive *archive;
	char *rest;

	if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
		return NULL;
	archive = palloc(sizeof(Archive));
	archive->first = strtoi64(name + strlen(PREFIX), &rest, 10);
	archive->last = *rest == '_' ? strtoi64(rest + 1, NULL, 10) : 0;
	archive->name = psprintf(PREFIX INT64_FORMAT "_" INT64_FORMAT,
							 archive->first, archive->last);
	return strcmp(archive->name, name) == 0 ? archive : NULL;
}

static int
compare_positions(const ListCell *a, const ListCell *b)
{
	int64 left = ((Archive *) lfirst(a))->first;
	int64 right = ((Archive *) lfirst(b))->first;

	return (left > right) - (left < right);
}

/*
 * The archives that the active snapshot sees, oldest first.  They are locked
 * against being dropped; one that has been dropped meanwhile is left out.
 */
List *
aig_list_archives(void)
{
	Oid schema = aig_own_namespace();
	Relation catalog = table_open(RelationRelationId, AccessShareLock);
	SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false,
										  GetActiveSnapshot(), 0, NULL);
	List *archives = NIL;
	HeapTuple tuple;

	while ((tuple = systable_getnext(scan)) != NULL)
	{
		Form_pg_class class = (Form_pg_class) GETSTRUCT(tuple);
		Archive *archive;

		if (class->relnamespace != schema ||
			class->relkind != RELKIND_RELATION ||
			(archive = named(NameStr(class->relname))) == NULL)
			continue;
		LockRelationOid(class->oid, AccessShareLock);
		if (SearchSysCacheExists1(RELOID, ObjectIdGetDatum(class->oid)))
			archives = lappend(archives, archive);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	list_sort(archives, compare_positions);
	return archives;
}

bool
aig_is_shaped_as_archive(const OwnTable *table)
{
	TupleDesc desc = RelationGetDescr(table->rel);

	if (desc->natts <= ARCHIVE_LINK_COLUMNS + AUDIT_MAC ||
		desc->natts > ARCHIVE_LINK_COLUMNS + AUDIT_COLUMNS ||
		TupleDescAttr(desc, 0)->atttypid != INT8OID ||
		TupleDescAttr(desc, 1)->atttypid != BYTEAOID)
		return false;
	for (int i = ARCHIVE_LINK_COLUMNS; i < desc->natts; i++)
		if (TupleDescAttr(desc, i)->atttypid !=
			aig_column_type(i - ARCHIVE_LINK_COLUMNS))
			return false;
	return true;
}

/* No column is NOT NULL.  A link has zeros for what is missing. */
static bool
visit_slot(TupleTableSlot *slot, MemoryContext scratch, ArchiveVisitor visit,
		   void *arg)
{
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	int count = slot->tts_tupleDescriptor->natts - ARCHIVE_LINK_COLUMNS;
	AuditRow row = {0};
	Link link = {0};
	bool more;

	CHECK_FOR_INTERRUPTS();
	slot_getallattrs(slot);
	memset(row.isnull, true, sizeof(row.isnull));
	memcpy(row.values, slot->tts_values + ARCHIVE_LINK_COLUMNS,
		   count * sizeof(Datum));
	memcpy(row.isnull, slot->tts_isnull + ARCHIVE_LINK_COLUMNS,
		   count * sizeof(bool));
	if (!slot->tts_isnull[0])
		link.position = DatumGetInt64(slot->tts_values[0]);
	if (!slot->tts_isnull[1])
	{
		bytea *mac = DatumGetByteaPP(slot->tts_values[1]);

		if (VARSIZE_ANY_EXHDR(mac) == MAC_BYTES)
			memcpy(link.mac, VARDATA_ANY(mac), MAC_BYTES);
	}
	if (!row.isnull[AUDIT_ID])
		link.audit_id = DatumGetInt64(row.values[AUDIT_ID]);
	if (!row.isnull[AUDIT_UUID])
		link.audit_uuid = *DatumGetUUIDP(row.values[AUDIT_UUID]);

	more = visit(&link, &row, arg);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scratch);
	return more;
}

static void
visit_in_order(OwnTable *table, TableScanDesc scan, MemoryContext scratch,
			   ArchiveVisitor visit, void *arg)
{
	TupleDesc desc = RelationGetDescr(table->rel);
	TupleTableSlot *slot = MakeSingleTupleTableSlot(desc, &TTSOpsMinimalTuple);
	Tuplesortstate *sort = tuplesort_begin_heap(
		desc, 1, (AttrNumber[]){1}, (Oid[]){Int8LessOperator},
		(Oid[]){InvalidOid}, (bool[]){false}, work_mem, NULL, TUPLESORT_NONE);

	while (table_scan_getnextslot(scan, ForwardScanDirection, table->slot))
	{
		CHECK_FOR_INTERRUPTS();
		tuplesort_puttupleslot(sort, table->slot);
	}
	tuplesort_performsort(sort);
	while (tuplesort_gettupleslot(sort, true, false, slot, NULL))
		if (!visit_slot(slot, scratch, visit, arg))
			break;
	ExecDropSingleTupleTableSlot(slot);
	tuplesort_end(sort);
}

/*
 * Visits the rows "in_order" of position, or else as they lie.  In that case
 * each is in the table's slot while it is visited.
 */
void
aig_each_archived_row(OwnTable *table, bool in_order, ArchiveVisitor visit,
					  void *arg)
{
	MemoryContext scratch;
	TableScanDesc scan;

	if (!aig_is_shaped_as_archive(table))
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("the columns of archive \"%s\" have been altered",
					   RelationGetRelationName(table->rel)),
				errhint("Restore the table from a backup."));

	scratch = AllocSetContextCreate(CurrentMemoryContext, "ai_gateway archive",
									ALLOCSET_DEFAULT_SIZES);
	scan = table_beginscan(table->rel, GetActiveSnapshot(), 0, NULL);
	if (in_order)
		visit_in_order(table, scan, scratch, visit, arg);
	else
		while (table_scan_getnextslot(scan, ForwardScanDirection, table->slot))
			if (!visit_slot(table->slot, scratch, visit, arg))
				break;
	table_endscan(scan);
	MemoryContextDelete(scratch);
}
