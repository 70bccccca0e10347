/*
 * append.c
 *		Inserting a call's row into AIG_QueryAudit.
 *
 * The row goes through the executor's insert routine, so that constraints and
 * triggers apply, but without a statement to parse or a privilege to check: no
 * role but the table's owner can insert by SQL.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "commands/sequence.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/rel.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
#include "query/query.h"

/* Fills a slot column by column, in the order of schema/audit.sql. */
typedef struct RowWriter
{
	TupleTableSlot *slot;
	int next;
} RowWriter;

/* Version 7: the time comes first, so the index grows at its right edge. */
pg_uuid_t
aig_new_uuid(TimestampTz when)
{
	uint64 milliseconds =
		(when + (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * USECS_PER_DAY) /
		1000;
	pg_uuid_t uuid;

	if (!pg_strong_random(uuid.data, UUID_LEN))
		elog(ERROR, "could not generate random bytes");
	for (int i = 0; i < 6; i++)
		uuid.data[i] = (unsigned char) (milliseconds >> (40 - 8 * i));
	uuid.data[6] = (uuid.data[6] & 0x0F) | 0x70;
	uuid.data[8] = (uuid.data[8] & 0x3F) | 0x80;
	return uuid;
}

static void
put(RowWriter *row, Oid type, Datum value, bool isnull)
{
	TupleDesc desc = row->slot->tts_tupleDescriptor;

	if (row->next >= desc->natts ||
		TupleDescAttr(desc, row->next)->atttypid != type)
		elog(ERROR, "column %d of the audit table has been altered",
			 row->next + 1);
	row->slot->tts_values[row->next] = value;
	row->slot->tts_isnull[row->next++] = isnull;
}

static void
put_id(RowWriter *row, int32 id)
{
	put(row, INT4OID, Int32GetDatum(id), id == NO_ID);
}

static void
put_text(RowWriter *row, const char *text)
{
	put(row, TEXTOID, text ? CStringGetTextDatum(text) : 0, text == NULL);
}

static char *
join_names(List *names)
{
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	foreach(cell, names)
		appendStringInfo(&text, "%s%s", text.len ? ", " : "",
						 strVal(lfirst(cell)));
	return names != NIL ? text.data : NULL;
}

static void
fill_row(TupleTableSlot *slot, int64 id, const AuditEntry *entry)
{
	RowWriter row = {slot, 0};
	Jsonb *params = entry->params;

	memset(slot->tts_isnull, true, slot->tts_tupleDescriptor->natts);
	put(&row, INT8OID, Int64GetDatum(id), false);
	put(&row, UUIDOID, UUIDPGetDatum(&entry->uuid), false);
	put(&row, TIMESTAMPTZOID, TimestampTzGetDatum(entry->created), false);
	put_id(&row, entry->client_id);
	put_id(&row, 0);
	put_id(&row, entry->created_by);
	put_id(&row, entry->user_id);
	put_id(&row, entry->role_id);
	put_id(&row, entry->agent_id);
	put_text(&row, entry->agent);
	put_text(&row, entry->tool);
	put_text(&row, entry->sql);
	put(&row, JSONBOID, PointerGetDatum(params),
		!params ||
			VARSIZE(params) > AIG_MAX_INPUT_BYTES * AIG_JSONB_EXPANSION);
	put_text(&row, entry->secured_sql);
	put_text(&row, entry->purpose);
	put_text(&row, entry->status);
	put_text(&row, entry->error_code);
	put_text(&row, entry->error_message);
	put(&row, INT8OID, Int64GetDatum(entry->row_count), false);
	put(&row, NUMERICOID,
		NumericGetDatum(int64_div_fast_to_numeric(entry->elapsed_us, 3)),
		false);
	put_text(&row, join_names(entry->tables));
	put(&row, BOOLOID, BoolGetDatum(false), false);
	ExecStoreVirtualTuple(slot);
}

static void
insert_row(const AuditEntry *entry)
{
	Oid own = aig_own_namespace();
	int64 id = nextval_internal(
		get_relname_relid("aig_queryaudit_id_seq", own), false);
	Relation rel =
		table_open(get_relname_relid("aig_queryaudit", own), RowExclusiveLock);
	EState *estate = CreateExecutorState();
	ResultRelInfo *target = makeNode(ResultRelInfo);
	TupleTableSlot *slot = table_slot_create(rel, &estate->es_tupleTable);

	InitResultRelInfo(target, rel, 0, NULL, 0);
	estate->es_output_cid = GetCurrentCommandId(true);
	ExecOpenIndices(target, false);
	AfterTriggerBeginQuery();

	fill_row(slot, id, entry);
	ExecSimpleRelationInsert(target, estate, slot);
	if (!ItemPointerIsValid(&slot->tts_tid))
		elog(ERROR, "a trigger discarded the row");

	AfterTriggerEndQuery(estate);
	ExecCloseIndices(target);
	ExecCloseResultRelations(estate);
	ExecResetTupleTable(estate->es_tupleTable, false);
	FreeExecutorState(estate);
	table_close(rel, NoLock);
}

/*
 * Raises an error if the row cannot be written, so that the caller gets no
 * data.  The cause goes to the server log alone: it may quote the row, and
 * with it the secured SQL.
 */
void
aig_audit(const AuditEntry *entry)
{
	MemoryContext context = CurrentMemoryContext;

	PG_TRY();
	{
		insert_row(entry);
	}
	PG_CATCH();
	{
		ErrorData *error;

		if (geterrcode() == ERRCODE_QUERY_CANCELED)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		ereport(
			ERROR, errcode(error->sqlerrcode),
			errmsg("the call could not be audited, so its result is withheld"),
			errdetail_log("%s", error->message),
			errhint(
				"Call outside a read-only transaction. If that fails too, the server log has the cause."));
	}
	PG_END_TRY();
}
