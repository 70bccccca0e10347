/*
 * evidence.c
 *		Reading rule tables, and proving later that they still say the same.
 *
 * A changed rule must bind the very next call, and we may put no trigger on
 * the ERP's tables.  So every call looks at the rules again; what it saves is
 * building the policy from them.  Each read is noted in an Evidence as the search that was made
 * and the row versions that it found.  An UPDATE makes a new version, so while
 * the same searches find the same versions, whatever was concluded from them
 * stands.  Where a single row settled the matter, it is fetched by its
 * address and no index is searched.  While nothing is committed but audit rows
 * (lull.c), one look serves all calls.
 *
 * Reads use the active snapshot, which the gate takes afresh for each call, and
 * which snapshot.c holds against the table.
 * They go straight to the table: no privilege, setting or plan has a say.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/heapam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_am.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "policy/evidence.h"
#include "policy/lull.h"
#include "policy/snapshot.h"

typedef struct RowVersion
{
	ItemPointerData address;
	TransactionId xmin; /* tells apart rows that reuse an address */
} RowVersion;

/* One search, and what it found. */
typedef struct Finding
{
	Oid relid;
	Oid indexid; /* InvalidOid: read the whole table */
	int nkeys;
	ScanKeyData key;
	bool settled; /* rows[0] is all that matters */
	int nrows;
	RowVersion *rows;
} Finding;

void
aig_evidence_init(void)
{
	aig_snapshot_init();
	aig_catalog_init();
}

Oid
aig_own_namespace(void)
{
	return get_namespace_oid(AIG_SCHEMA, false);
}

/* The rows that are read go into the context that is current at each read. */
Evidence *
aig_new_evidence(void)
{
	Evidence *evidence = palloc0(sizeof(Evidence));

	evidence->context = CurrentMemoryContext;
	evidence->catalog_version = aig_catalog_version();
	evidence->expires = DT_NOEND;
	return evidence;
}

void
aig_evidence_expires(Evidence *evidence, TimestampTz when)
{
	evidence->expires = Min(evidence->expires, when);
}

/* The conclusion depends on how a relation is defined.  "evidence" may be NULL. */
void
aig_evidence_rests_on(Evidence *evidence, Oid relid)
{
	MemoryContext caller;

	if (evidence == NULL)
		return;
	caller = MemoryContextSwitchTo(evidence->context);
	evidence->relids = list_append_unique_oid(evidence->relids, relid);
	MemoryContextSwitchTo(caller);
}

/* An index built over updated rows lacks the versions that we may need. */
static bool
is_too_new(Relation index)
{
	return index->rd_index->indcheckxmin &&
		   !TransactionIdPrecedes(
			   HeapTupleHeaderGetXmin(index->rd_indextuple->t_data),
			   TransactionXmin);
}

/* The narrowest complete b-tree that starts with the column, if any. */
static Oid
choose_index(Relation rel, Form_pg_attribute column)
{
	Oid best = InvalidOid;
	int best_width = INT_MAX;
	ListCell *cell;

	foreach(cell, RelationGetIndexList(rel))
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);

		if (index->rd_rel->relam == BTREE_AM_OID &&
			index->rd_index->indisvalid && !is_too_new(index) &&
			index->rd_index->indkey.values[0] == column->attnum &&
			index->rd_indcollation[0] == column->attcollation &&
			index->rd_index->indnatts < best_width &&
			RelationGetIndexPredicate(index) == NIL)
		{
			best = lfirst_oid(cell);
			best_width = index->rd_index->indnatts;
		}
		index_close(index, AccessShareLock);
	}
	return best;
}

static void
set_key(Finding *finding, Relation rel, const Search *search)
{
	AttrNumber attnum = get_attnum(finding->relid, search->key);
	Oid type = get_atttype(finding->relid, attnum);
	Form_pg_attribute column;
	RegProcedure equal;
	Datum value;

	if (search->text == NULL && type == NUMERICOID)
	{
		equal = F_NUMERIC_EQ;
		value = NumericGetDatum(int64_to_numeric(search->id));
	}
	else if (search->text == NULL && type == INT4OID)
	{
		equal = F_INT4EQ;
		value = Int32GetDatum(search->id);
	}
	else if (search->text != NULL && (type == TEXTOID || type == VARCHAROID))
	{
		equal = F_TEXTEQ;
		value = CStringGetTextDatum(search->text);
	}
	else
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"column \"%s\" of table \"%s\" is missing or has an unexpected type",
				search->key, search->table),
			errhint("Ask the administrator to check the ERP's schema."));

	column = TupleDescAttr(RelationGetDescr(rel), attnum - 1);
	ScanKeyEntryInitialize(&finding->key, 0, attnum, BTEqualStrategyNumber,
						   InvalidOid, column->attcollation, equal, value);
	finding->nkeys = 1;
	finding->indexid = choose_index(rel, column);
}

/* Open the table of a search; NULL if it is optional and absent. */
static Relation
open_rule_table(const Search *search)
{
	Oid relid = aig_lock_relation(search->namespace, search->table);
	Relation rel = OidIsValid(relid) ? table_open(relid, NoLock) : NULL;

	if (rel == NULL && search->optional)
		return NULL;
	if (rel == NULL || rel->rd_rel->relkind != RELKIND_RELATION)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("table \"%s\" is missing or is not a plain table",
					   search->table),
				errhint("Ask the administrator to check the ERP's schema."));
	aig_check_snapshot(relid, GetActiveSnapshot());
	return rel;
}

static SysScanDesc
begin_search(Relation rel, const Finding *finding, ScanKey scratch)
{
	/* systable_beginscan() writes to its key. */
	*scratch = finding->key;
	return systable_beginscan(rel, finding->indexid,
							  OidIsValid(finding->indexid),
							  GetActiveSnapshot(), finding->nkeys, scratch);
}

static RowVersion
version_of(HeapTuple tuple)
{
	return (RowVersion){tuple->t_self,
						HeapTupleHeaderGetRawXmin(tuple->t_data)};
}

static bool
is_version(HeapTuple tuple, RowVersion *version)
{
	return ItemPointerEquals(&tuple->t_self, &version->address) &&
		   HeapTupleHeaderGetRawXmin(tuple->t_data) == version->xmin;
}

static bool
row_matches(const Row *row, const char *column, const char *value)
{
	char *found = column ? aig_row_text(row, column) : NULL;

	return column == NULL || (found && pg_strcasecmp(found, value) == 0);
}

/*
 * Make a search and note it in "evidence", which may be NULL.  With "unique",
 * stop at the first row whose "column" reads "value".
 */
static List *
read_rows(Evidence *evidence, const Search *search, bool unique,
		  const char *column, const char *value)
{
	Relation rel = open_rule_table(search);
	MemoryContext caller = CurrentMemoryContext;
	Finding *finding;
	ScanKeyData scratch;
	SysScanDesc scan;
	Row row;
	List *rows = NIL;
	int capacity = 1;

	if (rel == NULL)
		return NIL;

	MemoryContextSwitchTo(evidence ? evidence->context : caller);
	finding = palloc0(sizeof(Finding));
	finding->relid = RelationGetRelid(rel);
	finding->rows = palloc(capacity * sizeof(RowVersion));
	if (search->key != NULL)
		set_key(finding, rel, search);
	MemoryContextSwitchTo(caller);

	row.table = search->table;
	row.desc = CreateTupleDescCopyConstr(RelationGetDescr(rel));
	scan = begin_search(rel, finding, &scratch);
	while (!finding->settled && (row.tuple = systable_getnext(scan)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if (row_matches(&row, column, value))
		{
			Row *copy = palloc(sizeof(Row));

			*copy = (Row){row.table, row.desc, heap_copytuple(row.tuple)};
			rows = lappend(rows, copy);
			finding->settled = unique;
		}

		if (finding->settled)
			finding->nrows = 0;
		if (finding->nrows == capacity)
		{
			capacity *= 2;
			finding->rows =
				repalloc(finding->rows, capacity * sizeof(RowVersion));
		}
		finding->rows[finding->nrows++] = version_of(row.tuple);
	}
	systable_endscan(scan);
	table_close(rel, AccessShareLock);

	if (evidence != NULL)
	{
		MemoryContextSwitchTo(evidence->context);
		evidence->findings = lappend(evidence->findings, finding);
		evidence->held_in_lull = NO_LULL;
		MemoryContextSwitchTo(caller);
	}
	return rows;
}

List *
aig_read_rows(Evidence *evidence, Search search)
{
	return read_rows(evidence, &search, false, NULL, NULL);
}

List *
aig_read_active_rows(Evidence *evidence, Search search)
{
	return read_rows(evidence, &search, false, "isactive", "Y");
}

/* The row of a search by a unique key, or NULL. */
Row *
aig_read_row(Evidence *evidence, Search search)
{
	return aig_read_row_where(evidence, search, NULL, NULL);
}

/*
 * The row whose "column" reads "value" in any letter case, or NULL.  The key
 * and the column together must be unique.
 */
Row *
aig_read_row_where(Evidence *evidence, Search search, const char *column,
				   const char *value)
{
	List *rows = read_rows(evidence, &search, true, column, value);

	return rows != NIL ? linitial(rows) : NULL;
}

/* VACUUM can truncate a table; it then clears the size that is cached here. */
static bool
block_exists(Relation rel, BlockNumber block)
{
	BlockNumber known =
		RelationGetSmgr(rel)->smgr_cached_nblocks[MAIN_FORKNUM];

	return (BlockNumberIsValid(known) && block < known) ||
		   block < RelationGetNumberOfBlocks(rel);
}

static bool
row_is_unchanged(Relation rel, RowVersion *version)
{
	HeapTupleData tuple = {.t_self = version->address};
	Buffer buffer;
	bool unchanged;

	if (!block_exists(rel, ItemPointerGetBlockNumber(&version->address)) ||
		!heap_fetch(rel, GetActiveSnapshot(), &tuple, &buffer, false))
		return false;

	unchanged = is_version(&tuple, version);
	ReleaseBuffer(buffer);
	return unchanged;
}

static bool
search_is_unchanged(Relation rel, const Finding *finding)
{
	ScanKeyData scratch;
	SysScanDesc scan = begin_search(rel, finding, &scratch);
	HeapTuple tuple;
	int same = 0;

	while ((tuple = systable_getnext(scan)) != NULL && same < finding->nrows &&
		   is_version(tuple, &finding->rows[same]))
		same++;
	systable_endscan(scan);
	return tuple == NULL && same == finding->nrows;
}

/* If so, notes the lull in which they were seen to. */
static bool
findings_hold(Evidence *evidence, uint64 lull)
{
	uint64 catalog_version = aig_catalog_version();
	ListCell *cell;

	foreach(cell, evidence->findings)
	{
		Finding *finding = lfirst(cell);
		Relation rel = try_table_open(finding->relid, AccessShareLock);
		bool holds;

		if (rel == NULL)
			return false;
		if (!RelationIsPermanent(rel))
			lull = NO_LULL;

		/* Taking the lock has brought the catalog version up to date. */
		holds =
			aig_relation_stands(finding->relid, evidence->catalog_version) &&
			(finding->settled ? row_is_unchanged(rel, finding->rows)
							  : search_is_unchanged(rel, finding));
		table_close(rel, AccessShareLock);
		if (!holds)
			return false;
	}
	evidence->held_in_lull = lull;
	evidence->held_in_version = catalog_version;
	return true;
}

/* Would the same reads give the same rows now? */
bool
aig_evidence_holds(Evidence *evidence)
{
	uint64 lull = aig_current_lull();
	bool is_known = lull != NO_LULL && lull == evidence->held_in_lull &&
					evidence->held_in_version == aig_catalog_version();

	if (evidence->expires != DT_NOEND &&
		GetCurrentTimestamp() >= evidence->expires)
		return false;
	if (!is_known && !findings_hold(evidence, lull))
		return false;
	if (evidence->rests_on_all)
		return evidence->catalog_version == aig_catalog_version();
	return aig_relations_stand(evidence->relids, evidence->catalog_version);
}
