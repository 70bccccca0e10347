/*
 * table.c
 *		Writing to the audit's tables, and finding a call in them.
 *
 * Rows go through the executor's routines, so constraints and triggers
 * apply, but there is no statement to parse and no privilege to check: no role
 * but the tables' owner can write them by SQL.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "audit/internal.h"

Oid
aig_own_relation(const char *name)
{
	Oid relid = get_relname_relid(name, aig_own_namespace());

	if (!OidIsValid(relid))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation \"%s.%s\" is missing", AIG_SCHEMA, name),
				errhint("Restore it from a backup."));
	return relid;
}

OwnTable *
aig_open_table(const char *name, LOCKMODE mode)
{
	OwnTable *table = palloc0(sizeof(OwnTable));

	table->rel = table_open(aig_own_relation(name), mode);
	table->slot = table_slot_create(table->rel, NULL);
	if (mode == AccessShareLock)
		return table;

	table->estate = CreateExecutorState();
	table->estate->es_output_cid = GetCurrentCommandId(true);
	table->target = makeNode(ResultRelInfo);
	InitResultRelInfo(table->target, table->rel, 0, NULL, 0);
	ExecOpenIndices(table->target, false);
	return table;
}

/* Fetches any one row that is committed, or our own, into the table's slot. */
bool
aig_find_any(OwnTable *table)
{
	TableScanDesc scan = table_beginscan(table->rel, SnapshotSelf, 0, NULL);
	bool found =
		table_scan_getnextslot(scan, ForwardScanDirection, table->slot);

	if (found)
		ExecMaterializeSlot(table->slot);
	table_endscan(scan);
	return found;
}

/*
 * Fetches a call's row into the table's slot.  A table that was opened for
 * reading is seen with the active snapshot.  The worker opens it for writing,
 * and sees all that is committed, and its own rows.
 */
bool
aig_find_by_uuid(OwnTable *table, Datum uuid)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(table));
	ScanKeyData key;

	if (table->uuid_scan == NULL)
	{
		table->uuid_index =
			index_open(aig_own_relation(psprintf(
						   "%s_by_uuid", RelationGetRelationName(table->rel))),
					   AccessShareLock);
		table->uuid_scan = compat_index_beginscan(
			table->rel, table->uuid_index,
			table->target ? SnapshotSelf : GetActiveSnapshot(), 1);
	}
	ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_UUID_EQ, uuid);
	index_rescan(table->uuid_scan, &key, 1, NULL, 0);
	MemoryContextSwitchTo(caller);
	return aig_find_next(table);
}

/*
 * Fetches the next row with the same UUID.  The scan allocates as it goes, and
 * must not do so in the caller's context, which it outlives.
 */
bool
aig_find_next(OwnTable *table)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(table));
	bool found = index_getnext_slot(table->uuid_scan, ForwardScanDirection,
									table->slot);

	MemoryContextSwitchTo(caller);
	return found;
}

/* Columns past "count" are NULL. */
void
aig_insert(OwnTable *table, const Datum *values, const bool *isnull, int count)
{
	TupleTableSlot *slot = table->slot;

	ExecClearTuple(slot);
	memset(slot->tts_isnull, true, slot->tts_tupleDescriptor->natts);
	memcpy(slot->tts_values, values, count * sizeof(Datum));
	memcpy(slot->tts_isnull, isnull, count * sizeof(bool));
	ExecStoreVirtualTuple(slot);

	AfterTriggerBeginQuery();
	ExecSimpleRelationInsert(table->target, table->estate, slot);
	if (!ItemPointerIsValid(&slot->tts_tid))
		elog(ERROR, "a trigger discarded the row");
	AfterTriggerEndQuery(table->estate);
	ResetPerTupleExprContext(table->estate);
}

/*
 * Changes the row that is in the table's slot, from column "first" on and as
 * far as it has columns.  The caller's lock keeps others from changing it.
 */
void
aig_update(OwnTable *table, int first, const Datum *values, const bool *isnull,
		   int count)
{
	TupleDesc desc = RelationGetDescr(table->rel);
	TupleTableSlot *changed = table_slot_create(table->rel, NULL);
	MemoryContext caller;

	slot_getallattrs(table->slot);
	for (int i = 0; i < desc->natts; i++)
	{
		bool is_given = i >= first && i < first + count;

		changed->tts_values[i] =
			is_given ? values[i - first] : table->slot->tts_values[i];
		changed->tts_isnull[i] =
			is_given ? isnull[i - first] : table->slot->tts_isnull[i];
	}
	ExecStoreVirtualTuple(changed);

	table->estate->es_snapshot = GetActiveSnapshot();
	caller = MemoryContextSwitchTo(table->estate->es_query_cxt);
	AfterTriggerBeginQuery();
	ExecSimpleRelationUpdate(table->target, table->estate, NULL, table->slot,
							 changed);
	AfterTriggerEndQuery(table->estate);
	MemoryContextSwitchTo(caller);
	if (!ItemPointerIsValid(&changed->tts_tid))
		elog(ERROR, "a trigger discarded the change");
	ResetPerTupleExprContext(table->estate);
	ExecDropSingleTupleTableSlot(changed);
}

void
aig_close_table(OwnTable *table)
{
	ExecDropSingleTupleTableSlot(table->slot);
	if (table->uuid_scan != NULL)
	{
		index_endscan(table->uuid_scan);
		index_close(table->uuid_index, NoLock);
	}
	if (table->target != NULL)
	{
		ExecCloseIndices(table->target);
		ExecCloseResultRelations(table->estate);
		ExecResetTupleTable(table->estate->es_tupleTable, false);
		FreeExecutorState(table->estate);
	}
	table_close(table->rel, NoLock);
}
