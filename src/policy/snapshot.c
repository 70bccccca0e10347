/*
 * snapshot.c
 *		Refusing to read a relation with a snapshot that is older than it.
 *
 * Rows are read with a snapshot, but the catalogs always as they are now.  If
 * DDL commits between the snapshot and the lock, the two disagree.  ALTER
 * TABLE, TRUNCATE and REFRESH write new storage, in which the snapshot sees no
 * row, so a rule table would hold no rule.  A renamed column would not match
 * the dictionary's old row, and lose its mask.
 *
 * So whoever has locked a relation asks here before reading it.  We know which
 * transactions have written the relation's definition, and if the snapshot
 * does not see one of them, the statement is cancelled.  Nothing has been read
 * yet, so no cache can hold a wrong conclusion.  The gate then tries again
 * (gate/attempts.c).  It is a cancel because WHEN OTHERS, which the ERP's
 * functions are fond of, does not catch that; and it is told from any other by
 * naming a table, which survives the trip from a parallel worker.
 *
 * ANALYZE and VACUUM update pg_class in place, and so count for nothing.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_rewrite.h"
#include "executor/executor.h"
#include "storage/lmgr.h"
#include "storage/procarray.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "policy/catalog.h"
#include "policy/snapshot.h"

/* Where a relation's storage, columns, partitions and query are defined. */
static const struct
{
	Oid catalog;
	Oid index;
	AttrNumber relid_column;
} definitions[] = {
	{RelationRelationId, ClassOidIndexId, Anum_pg_class_oid},
	{AttributeRelationId, AttributeRelidNumIndexId,
	 Anum_pg_attribute_attrelid},
	{InheritsRelationId, InheritsParentIndexId, Anum_pg_inherits_inhparent},
	{RewriteRelationId, RewriteRelRulenameIndexId, Anum_pg_rewrite_ev_class},
};

typedef struct History
{
	Oid relid;
	bool is_current; /* no invalidation has come since it was read */
	List *authors;	 /* ids of the transactions that a snapshot could miss */
} History;

static HTAB *histories;
static bool check_statements;
static ExecutorStart_hook_type next_executor_start;

static void
relation_changed(Datum arg, Oid relid)
{
	HASH_SEQ_STATUS scan;
	History *history;

	if (histories == NULL)
		return;
	if (OidIsValid(relid))
	{
		history = hash_search(histories, &relid, HASH_FIND, NULL);
		if (history != NULL)
			history->is_current = false;
		return;
	}
	hash_seq_init(&scan, histories);
	while ((history = hash_seq_search(&scan)) != NULL)
		history->is_current = false;
}

/*
 * Every snapshot of ours, present or future, sees what is older than
 * TransactionXmin.  One in progress will send an invalidation if it commits.
 */
static List *
add_author(List *authors, TransactionId xid)
{
	if (TransactionIdPrecedes(xid, TransactionXmin) ||
		list_member_oid(authors, xid) || TransactionIdIsInProgress(xid) ||
		!TransactionIdDidCommit(xid))
		return authors;
	return lappend_oid(authors, xid);
}

/* Deleted rows count too: that is all that dropping a partition leaves. */
static List *
read_authors(Oid relid)
{
	List *authors = NIL;

	for (size_t i = 0; i < lengthof(definitions); i++)
	{
		Relation catalog = table_open(definitions[i].catalog, AccessShareLock);
		ScanKeyData key;
		SysScanDesc scan;
		HeapTuple tuple;

		ScanKeyInit(&key, definitions[i].relid_column, BTEqualStrategyNumber,
					F_OIDEQ, ObjectIdGetDatum(relid));
		scan = systable_beginscan(catalog, definitions[i].index, true,
								  SnapshotAny, 1, &key);
		while ((tuple = systable_getnext(scan)) != NULL)
		{
			HeapTupleHeader row = tuple->t_data;

			authors = add_author(authors, HeapTupleHeaderGetXmin(row));
			if (!(row->t_infomask & (HEAP_XMAX_INVALID | HEAP_XMAX_IS_MULTI)))
				authors = add_author(authors, HeapTupleHeaderGetRawXmax(row));
		}
		systable_endscan(scan);
		table_close(catalog, AccessShareLock);
	}
	return authors;
}

static History *
history_of(Oid relid)
{
	HASHCTL options = {.keysize = sizeof(Oid), .entrysize = sizeof(History)};
	History *history;
	bool found;

	if (histories == NULL)
		histories = hash_create("ai_gateway relation histories", 64, &options,
								HASH_ELEM | HASH_BLOBS);
	history = hash_search(histories, &relid, HASH_ENTER, &found);
	if (!found)
		*history = (History){relid};
	if (history->is_current)
		return history;

	/* Set first, so that an invalidation during the reading clears it. */
	history->is_current = true;
	PG_TRY();
	{
		List *authors = read_authors(relid);
		MemoryContext caller = MemoryContextSwitchTo(CacheMemoryContext);

		list_free(history->authors);
		history->authors = NIL;
		history->authors = list_copy(authors);
		MemoryContextSwitchTo(caller);
	}
	PG_CATCH();
	{
		history->is_current = false;
		PG_RE_THROW();
	}
	PG_END_TRY();
	return history;
}

/* The caller has locked the relation, and is about to read it. */
void
aig_check_snapshot(Oid relid, Snapshot snapshot)
{
	History *history = history_of(relid);
	ListCell *cell;

	foreach(cell, history->authors)
	{
		TransactionId author = lfirst_oid(cell);

		if (TransactionIdPrecedes(author, TransactionXmin))
			history->authors = foreach_delete_current(history->authors, cell);
		else if (XidInMVCCSnapshot(author, snapshot))
			ereport(
				ERROR, errcode(ERRCODE_QUERY_CANCELED),
				errmsg("\"%s\" was altered by another transaction meanwhile",
					   get_rel_name(relid)),
				errhint("Try again, in a new transaction."),
				err_generic_string(
					PG_DIAG_SCHEMA_NAME,
					get_namespace_name(get_rel_namespace(relid))),
				err_generic_string(PG_DIAG_TABLE_NAME, get_rel_name(relid)));
	}
}

/*
 * The relation that has this name once we hold its lock, or InvalidOid.  The
 * one that we wait for may be dropped or renamed, and another take its place.
 * RangeVarGetRelid() would do, but that it asks for a privilege on the schema.
 */
Oid
aig_lock_relation(Oid namespace, const char *name)
{
	Oid relid;

	while (OidIsValid(relid = aig_find_relation(namespace, name)))
	{
		LockRelationOid(relid, AccessShareLock);
		if (get_relname_relid(name, namespace) == relid)
			break;
		UnlockRelationOid(relid, AccessShareLock);
	}
	return relid;
}

/* This reaches the statements inside functions, in parallel workers too. */
static void
start_executor(QueryDesc *desc, int flags)
{
	ListCell *cell;

	if (check_statements && desc->snapshot != InvalidSnapshot)
		foreach(cell, desc->plannedstmt->rtable)
		{
			Oid relid = lfirst_node(RangeTblEntry, cell)->relid;

			if (OidIsValid(relid))
				aig_check_snapshot(relid, desc->snapshot);
		}

	if (next_executor_start != NULL)
		next_executor_start(desc, flags);
	else
		standard_ExecutorStart(desc, flags);
}

void
aig_snapshot_init(void)
{
	DefineCustomBoolVariable(
		AIG_CHECK_SNAPSHOTS,
		"Cancels a statement whose snapshot is older than one of its tables.",
		NULL, &check_statements, false, PGC_SUSET,
		GUC_NO_SHOW_ALL | GUC_DISALLOW_IN_FILE, NULL, NULL, NULL);
	CacheRegisterRelcacheCallback(relation_changed, 0);
	next_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
}
