/*
 * meaning.c
 *		What the dictionary and the indexes say that a table's columns hold.
 *
 * Warnings are made of this, and no row is shown or hidden by it.  So, unlike a
 * rule, it is not proved again in every call: only when the policy or the
 * catalogs have changed, or a few seconds have passed.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/relation.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/timestamp.h"

#include "policy/internal.h"
#include "policy/meaning.h"

#define TRUSTED_FOR_MS 5000

/* AD_Column.AD_Reference_ID */
typedef enum Reference
{
	REFERENCE_AMOUNT = 12,
	REFERENCE_ID = 13,
	REFERENCE_DATE = 15,
	REFERENCE_DATE_TIME = 16,
	REFERENCE_LIST = 17,
	REFERENCE_TABLE = 18,
	REFERENCE_TABLE_DIRECT = 19,
	REFERENCE_YES_NO = 20,
	REFERENCE_LOCATION = 21,
	REFERENCE_ACCOUNT = 25,
	REFERENCE_BUTTON = 28,
	REFERENCE_QUANTITY = 29,
	REFERENCE_SEARCH = 30,
	REFERENCE_LOCATOR = 31,
	REFERENCE_ATTRIBUTES = 35,
	REFERENCE_PRICE = 37,
	REFERENCE_PAYMENT = 200012,
	REFERENCE_ZONED_TIME = 200133,
	REFERENCE_RADIO = 200152
} Reference;

typedef struct Meaning
{
	TableMeaning table; /* must be first */
	Table *identity;
	MemoryContext context;
	Evidence *evidence;
	uint64 checked_in_call;
	uint64 checked_in_version;
	TimestampTz trusted_until;

	/* By attribute number. */
	Row **entries;			 /* of AD_Column */
	ColumnMeaning **columns; /* NULL until first asked about */
} Meaning;

typedef struct MeaningEntry
{
	Oid relid;
	Meaning *meaning;
} MeaningEntry;

static char *
lower(const char *name)
{
	return asc_tolower(name, strlen(name));
}

static bool
ends_with(const char *name, const char *suffix)
{
	return strlen(name) > strlen(suffix) &&
		   pg_strcasecmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

static Row *
read_by_id(Meaning *meaning, const char *table, const char *key, int32 id)
{
	return aig_read_row(
		meaning->evidence,
		ErpSearch(meaning->identity->owner, table, key, id, .optional = true));
}

/* The name of the key column that a Table or Search reference points at. */
static const char *
referred_key(Meaning *meaning, int32 reference_id)
{
	Row *row =
		read_by_id(meaning, "ad_ref_table", "ad_reference_id", reference_id);

	if (row != NULL)
		row = read_by_id(meaning, "ad_column", "ad_column_id",
						 aig_row_id(row, "ad_key"));
	return row ? aig_row_text(row, "columnname") : "";
}

/*
 * X_ID identifies the rows of table X.  Going by the key's name sees through a
 * reference to a view of X, or to a table that extends X.
 */
static void
set_target(const Meaning *meaning, ColumnMeaning *column, const char *key)
{
	Oid relid;

	if (!ends_with(key, "_ID"))
		return;
	relid = aig_find_relation(meaning->identity->owner->grants->erp,
							  asc_tolower(key, strlen(key) - strlen("_ID")));
	aig_evidence_rests_on(meaning->evidence, relid);
	if (OidIsValid(relid) && get_rel_relkind(relid) != RELKIND_VIEW)
	{
		column->kind = COLUMN_KEY;
		column->target = relid;
	}
}

static void
add_code(ColumnMeaning *column, char *value, char *name)
{
	Code *code = palloc(sizeof(Code));

	*code = (Code){value, name};
	column->kind = COLUMN_CODE;
	column->codes = lappend(column->codes, code);
}

/* Inactive values count, since old rows hold them. */
static void
add_list(Meaning *meaning, ColumnMeaning *column, int32 reference_id)
{
	Policy *policy = meaning->identity->owner;
	Search search = ErpSearch(policy, "ad_ref_list", "ad_reference_id",
							  reference_id, .optional = true);
	ListCell *cell;

	foreach(cell, aig_read_rows(meaning->evidence, search))
	{
		Row *row = lfirst(cell);
		int32 client = aig_row_id(row, "ad_client_id");

		if (client == 0 || client == policy->client_id)
			add_code(column, aig_row_text(row, "value"),
					 aig_row_text(row, "name"));
	}
}

static void
interpret(Meaning *meaning, ColumnMeaning *column, const Row *entry)
{
	int32 detail = aig_row_id(entry, "ad_reference_value_id");

	switch (aig_row_id(entry, "ad_reference_id"))
	{
		case REFERENCE_AMOUNT:
			column->kind = COLUMN_MONEY;
			break;
		case REFERENCE_PRICE:
			column->kind = COLUMN_PRICE;
			break;
		case REFERENCE_QUANTITY:
			column->kind = COLUMN_QUANTITY;
			break;
		case REFERENCE_DATE:
			column->kind = COLUMN_DAY;
			break;
		case REFERENCE_DATE_TIME:
		case REFERENCE_ZONED_TIME:
			column->kind = COLUMN_MOMENT;
			break;
		case REFERENCE_YES_NO:
			/* The stock dictionary has Fact_Acct_Summary.PostingType as one. */
			if (strcmp(column->name, "PostingType") == 0)
				break;
			add_code(column, "Y", "Yes");
			add_code(column, "N", "No");
			break;
		case REFERENCE_LIST:
		case REFERENCE_RADIO:
		case REFERENCE_PAYMENT:
		case REFERENCE_BUTTON:
			if (detail > 0)
				add_list(meaning, column, detail);
			break;
		case REFERENCE_TABLE:
		case REFERENCE_SEARCH:
			set_target(meaning, column,
					   detail > 0 ? referred_key(meaning, detail)
								  : column->name);
			break;
		case REFERENCE_ID:
		case REFERENCE_TABLE_DIRECT:
			set_target(meaning, column, column->name);
			break;
		case REFERENCE_LOCATION:
			set_target(meaning, column, "C_Location_ID");
			break;
		case REFERENCE_ACCOUNT:
			set_target(meaning, column, "C_ValidCombination_ID");
			break;
		case REFERENCE_LOCATOR:
			set_target(meaning, column, "M_Locator_ID");
			break;
		case REFERENCE_ATTRIBUTES:
			set_target(meaning, column, "M_AttributeSetInstance_ID");
			break;
		default:
			break;
	}
}

const ColumnMeaning *
aig_column_meaning(const TableMeaning *table, AttrNumber attnum)
{
	Meaning *meaning = (Meaning *) unconstify(TableMeaning *, table);
	const Row *entry = meaning->entries[attnum];
	MemoryContext caller;
	ColumnMeaning *column;

	if (meaning->columns[attnum] != NULL)
		return meaning->columns[attnum];

	caller = MemoryContextSwitchTo(meaning->context);
	column = palloc0(sizeof(ColumnMeaning));
	column->name = get_attname(table->relid, attnum, false);
	column->withheld = aig_column_is_withheld(meaning->identity, column->name,
											  entry, meaning->evidence);
	if (entry != NULL)
		column->name = aig_row_text(entry, "columnname");
	if (entry != NULL && !column->withheld)
		interpret(meaning, column, entry);
	MemoryContextSwitchTo(caller);

	meaning->columns[attnum] = column;
	return column;
}

/* A partial index counts: a warning needs more than a doubt. */
static List *
unique_keys(Relation rel)
{
	AttrNumber client = get_attnum(RelationGetRelid(rel), "ad_client_id");
	List *keys = NIL;
	ListCell *cell;

	foreach(cell, RelationGetIndexList(rel))
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);
		Bitmapset *key = NULL;

		for (int i = 0; i < index->rd_index->indnkeyatts; i++)
			if (index->rd_index->indkey.values[i] != client)
				key = bms_add_member(key, index->rd_index->indkey.values[i]);

		/* Attribute 0 stands for an expression. */
		if (index->rd_index->indisunique && !bms_is_member(0, key))
			keys = lappend(keys, key);
		index_close(index, AccessShareLock);
	}
	return keys;
}

static void
read_columns(Meaning *meaning, Relation rel)
{
	TableMeaning *table = &meaning->table;
	Search search = ErpSearch(meaning->identity->owner, "ad_column",
							  "ad_table_id", meaning->identity->id);
	int count = RelationGetNumberOfAttributes(rel);
	ListCell *cell;

	meaning->entries = palloc0((count + 1) * sizeof(Row *));
	meaning->columns = palloc0((count + 1) * sizeof(ColumnMeaning *));
	for (int i = 0; i < count; i++)
		if (TupleDescAttr(RelationGetDescr(rel), i)->attnotnull)
			table->not_null = bms_add_member(table->not_null, i + 1);

	foreach(cell, aig_read_rows(meaning->evidence, search))
	{
		Row *entry = lfirst(cell);
		AttrNumber attnum =
			get_attnum(table->relid, lower(aig_row_text(entry, "columnname")));

		if (attnum <= 0)
			continue;
		meaning->entries[attnum] = entry;
		if (aig_row_flag(entry, "iskey"))
			table->keys = lappend(table->keys, bms_make_singleton(attnum));
		if (aig_row_flag(entry, "isparent"))
			table->parent_links = lappend_int(table->parent_links, attnum);
	}
}

static Meaning *
build_meaning(Policy *policy, Oid relid)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "ai_gateway meaning", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Relation rel = relation_open(relid, AccessShareLock);
	Meaning *meaning = palloc0(sizeof(Meaning));

	meaning->context = context;
	meaning->evidence = aig_new_evidence();
	meaning->identity = aig_identify_table(policy, relid, meaning->evidence);
	meaning->table = (TableMeaning){
		.relid = relid,
		.name = meaning->identity->policy.name,
		.readable = meaning->identity->policy.access == TABLE_READABLE,
		.keys = unique_keys(rel),
	};
	read_columns(meaning, rel);
	relation_close(rel, NoLock);

	MemoryContextSetParent(context, policy->context);
	MemoryContextSwitchTo(caller);
	return meaning;
}

static MeaningEntry *
meaning_entry(Policy *policy, Oid relid)
{
	HASHCTL options = {.keysize = sizeof(Oid),
					   .entrysize = sizeof(MeaningEntry),
					   .hcxt = policy->context};
	MeaningEntry *entry;
	bool found;

	if (policy->meanings == NULL)
		policy->meanings = hash_create("ai_gateway meanings", 32, &options,
									   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	entry = hash_search(policy->meanings, &relid, HASH_ENTER, &found);
	if (!found)
		entry->meaning = NULL;
	return entry;
}

static bool
is_trusted(const Meaning *meaning, const Policy *policy)
{
	return meaning->checked_in_version == policy->version &&
		   meaning->evidence->catalog_version == aig_catalog_version() &&
		   GetCurrentTimestamp() < meaning->trusted_until;
}

/* If the answer differs from the last one, the policy takes a new version. */
const TableMeaning *
aig_table_meaning(Policy *policy, Oid relid)
{
	MeaningEntry *entry = meaning_entry(policy, relid);
	Meaning *meaning = entry->meaning;

	if (meaning != NULL && (meaning->checked_in_call == policy->call ||
							is_trusted(meaning, policy)))
	{
		meaning->checked_in_call = policy->call;
		return &meaning->table;
	}

	if (meaning != NULL && !aig_evidence_holds(meaning->evidence))
	{
		aig_policy_changed(policy);
		entry->meaning = NULL;
		MemoryContextDelete(meaning->context);
	}
	if (entry->meaning == NULL)
		entry->meaning = build_meaning(policy, relid);

	meaning = entry->meaning;
	meaning->checked_in_call = policy->call;
	meaning->checked_in_version = policy->version;
	meaning->trusted_until =
		TimestampTzPlusMilliseconds(GetCurrentTimestamp(), TRUSTED_FOR_MS);
	return &meaning->table;
}
