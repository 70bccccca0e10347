/*
 * tables.c
 *		Whether a table may be read at all.
 *
 * Four parties must agree: the gateway's own list of closed tables (which the
 * administrator can amend), the dictionary, the role's AD_Table_Access rows,
 * and the agent's grants.  A "no" is a refusal, never an empty result.
 */
#include "postgres.h"

#include "access/relation.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "policy/internal.h"
#include "policy/snapshot.h"

#define TRANSLATION_SUFFIX "_trl"
#define ACCESS_LEVEL_ORG 1 /* the levels are sums of these bits */
#define ACCESS_LEVEL_SYSTEM 4

/* Of one policy; see table_entry(). */
#define MAX_PERSONAL_TABLES 256

typedef struct TableKey
{
	Oid relid;
	int32 user_id; /* NO_ID for the table that is shared */
} TableKey;

typedef struct TableEntry
{
	TableKey key;
	Table *table;
} TableEntry;

typedef struct DictionaryEntry
{
	char relname[NAMEDATALEN];
	Row *row;
} DictionaryEntry;

/* For X_Trl, the table X; InvalidOid for any other relation. */
Oid
aig_translated_table(Policy *policy, Oid relid)
{
	char *name = get_rel_name(relid);
	size_t length = strlen(name);
	size_t suffix = strlen(TRANSLATION_SUFFIX);

	if (length <= suffix ||
		strcmp(name + length - suffix, TRANSLATION_SUFFIX) != 0 ||
		get_rel_relkind(relid) == RELKIND_VIEW)
		return InvalidOid;
	name[length - suffix] = '\0';
	return aig_lock_relation(policy->grants->erp, name);
}

static bool
is_dual(const Table *table, Relation rel)
{
	return RelationGetNamespace(rel) == table->owner->grants->erp &&
		   strcmp(table->relname, "dual") == 0;
}

/* Is the relation closed to every role? */
static TableAccess
gateway_access(const Table *table, Relation rel)
{
	char kind = rel->rd_rel->relkind;
	bool in_erp = RelationGetNamespace(rel) == table->owner->grants->erp;
	ListCell *cell;

	if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE &&
		kind != RELKIND_VIEW && kind != RELKIND_MATVIEW)
		return TABLE_UNSUPPORTED;

	/*
	 * Rules name the ERP's tables; a partition would slip past its parent's.
	 */
	if (!in_erp || rel->rd_rel->relispartition)
		return TABLE_UNSUPPORTED;

	foreach(cell, table->owner->table_overrides)
	{
		Row *row = lfirst(cell);

		if (strcmp(aig_row_text(row, "table_name"), table->relname) == 0)
			return aig_row_flag(row, "is_open")
					   ? TABLE_READABLE
					   : TABLE_CLOSED_BY_ADMINISTRATOR;
	}

	if (aig_stock_table_is_closed(table->relname))
		return TABLE_CLOSED_SECRETS;
	if (kind == RELKIND_MATVIEW)
		return TABLE_CLOSED_COPY;
	if (kind != RELKIND_VIEW && !is_dual(table, rel) &&
		get_attnum(RelationGetRelid(rel), "ad_client_id") == InvalidAttrNumber)
		return TABLE_CLOSED_NO_CLIENT;
	return TABLE_READABLE;
}

static bool
reads_beyond_includes(Table *table)
{
	char *value =
		aig_sysconfig(table->owner, table->evidence,
					  "READ_TABLES_NOT_IN_TABLE_ACCESS_INCLUDE_LIST", 0);

	return value != NULL && (pg_strcasecmp(value, "Y") == 0 ||
							 pg_strcasecmp(value, "true") == 0);
}

static TableAccess
role_access(Table *table)
{
	bool has_includes = false;
	ListCell *cell;

	foreach(cell, table->owner->role->table_rules)
	{
		AccessRule *rule = lfirst(cell);

		if (!rule->governs_reading)
			continue;

		/* A read-only exclusion only excludes writing. */
		if (rule->table_id == table->id)
			return rule->exclude && !rule->read_only ? TABLE_EXCLUDED
													 : TABLE_READABLE;
		has_includes |= !rule->exclude;
	}
	return has_includes && !reads_beyond_includes(table) ? TABLE_NOT_INCLUDED
														 : TABLE_READABLE;
}

static TableAccess
decide_access(Table *table, Relation rel)
{
	TableAccess access = gateway_access(table, rel);
	Oid base = aig_translated_table(table->owner, RelationGetRelid(rel));

	if (access != TABLE_READABLE || is_dual(table, rel))
		return access;
	if (OidIsValid(base))
	{
		access = aig_identify_table(table->owner, base, table->evidence)
					 ->policy.access;
		if (!ReadableThroughView(access))
			return access;
	}
	if (table->id == NO_ID)
		return TABLE_NOT_IN_DICTIONARY;

	access = role_access(table);
	if (access == TABLE_READABLE && table->grant == NULL &&
		!table->owner->grants->all_tables)
		return TABLE_NOT_GRANTED;
	return access;
}

static HTAB *
read_dictionary(Policy *policy)
{
	HASHCTL options = {.keysize = NAMEDATALEN,
					   .entrysize = sizeof(DictionaryEntry),
					   .hcxt = CurrentMemoryContext};
	HTAB *dictionary = hash_create("ai_gateway dictionary", 1024, &options,
								   HASH_ELEM | HASH_STRINGS | HASH_CONTEXT);
	ListCell *cell;

	foreach(cell, aig_read_rows(NULL, ErpSearch(policy, "ad_table")))
	{
		char *name = aig_row_text(lfirst(cell), "tablename");
		DictionaryEntry *entry = hash_search(
			dictionary, asc_tolower(name, Min(strlen(name), NAMEDATALEN - 1)),
			HASH_ENTER, NULL);

		entry->row = lfirst(cell);
	}
	return dictionary;
}

/*
 * No index finds a name in any letter case.  Lists ask about many tables and
 * keep no evidence, so for them AD_Table is read once in a call.
 */
static Row *
dictionary_row(Policy *policy, const char *relname, Evidence *evidence)
{
	DictionaryEntry *entry;

	if (evidence != NULL)
		return aig_read_row_where(evidence, ErpSearch(policy, "ad_table"),
								  "tablename", relname);

	if (policy->dictionary_call != policy->call)
	{
		MemoryContext caller = MemoryContextSwitchTo(policy->call_context);

		policy->dictionary = read_dictionary(policy);
		policy->dictionary_call = policy->call;
		MemoryContextSwitchTo(caller);
	}
	entry = hash_search(policy->dictionary, relname, HASH_FIND, NULL);
	return entry ? entry->row : NULL;
}

/* A Table with its access decided, and no row rules yet. */
static Table *
identify_table(Policy *policy, Relation rel, Evidence *evidence)
{
	Table *table = palloc0(sizeof(Table));
	Row *entry = NULL;

	table->owner = policy;
	table->evidence = evidence;
	aig_evidence_rests_on(evidence, RelationGetRelid(rel));
	table->relname = pstrdup(RelationGetRelationName(rel));
	if (RelationGetNamespace(rel) == policy->grants->erp)
		entry = dictionary_row(policy, table->relname, evidence);
	table->id = entry ? aig_row_id(entry, "ad_table_id") : NO_ID;
	table->is_systems = entry != NULL && aig_row_id(entry, "accesslevel") ==
											 ACCESS_LEVEL_SYSTEM;
	table->policy.is_setup =
		entry != NULL &&
		(aig_row_id(entry, "accesslevel") & ACCESS_LEVEL_ORG) == 0;

	table->grant =
		aig_find_grant(policy->grants, policy->role->id, table->relname);

	table->policy.relid = RelationGetRelid(rel);
	table->policy.name =
		entry ? aig_row_text(entry, "tablename") : table->relname;
	table->policy.access = decide_access(table, rel);
	return table;
}

Table *
aig_identify_table(Policy *policy, Oid relid, Evidence *evidence)
{
	Relation rel = relation_open(relid, AccessShareLock);
	Table *table = identify_table(policy, rel, evidence);

	relation_close(rel, AccessShareLock);
	return table;
}

/* For a table that the query does not read: nothing is kept. */
TableAccess
aig_table_access(Policy *policy, Oid relid)
{
	return aig_identify_table(policy, relid, NULL)->policy.access;
}

static Table *
build_table(Policy *policy, Relation rel)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "ai_gateway table", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Table *table = identify_table(policy, rel, aig_new_evidence());

	table->context = context;
	table->ncolumns = RelationGetNumberOfAttributes(rel);
	table->columns = palloc0(table->ncolumns * sizeof(Column));
	if (ReadableThroughView(table->policy.access))
		aig_add_row_rules(table);

	MemoryContextSetParent(context, policy->context);
	MemoryContextSwitchTo(caller);
	return table;
}

/*
 * The users of a policy share a Table, except one whom its rules name or ask
 * about.  That user has a "personal" one.
 */
static TableEntry *
table_entry(Policy *policy, Oid relid, int32 user_id, HASHACTION action)
{
	HASHCTL options = {.keysize = sizeof(TableKey),
					   .entrysize = sizeof(TableEntry),
					   .hcxt = policy->context};

	if (policy->tables == NULL)
		policy->tables = hash_create("ai_gateway tables", 32, &options,
									 HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	return hash_search(policy->tables, &(TableKey){relid, user_id}, action,
					   NULL);
}

static void
forget_table(Policy *policy, TableEntry *entry)
{
	aig_policy_changed(policy);
	policy->personal_tables -= entry->table->is_personal;
	MemoryContextDelete(entry->table->context);
	hash_search(policy->tables, &entry->key, HASH_REMOVE, NULL);
}

/* Between calls, as a call keeps pointers to its tables. */
void
aig_trim_personal_tables(Policy *policy)
{
	HASH_SEQ_STATUS scan;
	TableEntry *entry;

	if (policy->personal_tables < MAX_PERSONAL_TABLES)
		return;
	hash_seq_init(&scan, policy->tables);
	while ((entry = hash_seq_search(&scan)) != NULL)
		if (entry->table->is_personal)
			forget_table(policy, entry);
}

/* The entry that would serve the caller, if it is still true; or NULL. */
static TableEntry *
find_table(Policy *policy, Oid relid)
{
	TableEntry *entry = table_entry(policy, relid, policy->user_id, HASH_FIND);

	if (entry != NULL)
		return entry;
	return table_entry(policy, relid, NO_ID, HASH_FIND);
}

static bool
is_callers_table(const Policy *policy, const Table *table)
{
	return table->is_personal ||
		   !list_member_int(table->named_users, policy->user_id);
}

static Table *
check_or_build_table(Policy *policy, Relation rel)
{
	Oid relid = RelationGetRelid(rel);
	TableEntry *entry;
	Table *table;

	while (
		(entry = find_table(policy, relid)) != NULL &&
		(entry->table->discard || !aig_evidence_holds(entry->table->evidence)))
		forget_table(policy, entry);
	if (entry != NULL && is_callers_table(policy, entry->table))
		return entry->table;

	table = build_table(policy, rel);
	policy->personal_tables += table->is_personal;
	table_entry(policy, relid, table->is_personal ? policy->user_id : NO_ID,
				HASH_ENTER)
		->table = table;
	return table;
}

/*
 * The policy of any relation, readable or not.  The relation stays locked, so
 * the answer cannot be overtaken by DDL.
 */
const TablePolicy *
aig_table_policy(Policy *policy, Oid relid)
{
	TableEntry *entry = find_table(policy, relid);
	Relation rel;
	Table *table;

	if (entry != NULL && entry->table->checked_in_call == policy->call)
		return &entry->table->policy;

	rel = relation_open(relid, AccessShareLock);
	aig_check_snapshot(relid, GetActiveSnapshot());
	table = check_or_build_table(policy, rel);
	relation_close(rel, NoLock);

	table->checked_in_call = policy->call;
	policy->gave_personal_table |= table->is_personal;
	return &table->policy;
}

#define OPEN_IT "Tell the user, who can ask the administrator to open it."
#define CHANGE_ROLE                                                           \
	"Tell the user, who can ask the ERP's administrator to change the role."

static const struct
{
	const char *reason;
	const char *hint;
} refusals[] = {
	[TABLE_NOT_GRANTED] =
		{"it is not among the agent's tables",
		 "Tell the user, who can ask the administrator to grant it."},
	[TABLE_NOT_INCLUDED] = {"it is not among the role's tables", CHANGE_ROLE},
	[TABLE_NOT_IN_DICTIONARY] =
		{"it is not in the ERP's dictionary",
		 "Use the tables and views listed in AD_Table."},
	[TABLE_EXCLUDED] = {"the role excludes it", CHANGE_ROLE},
	[TABLE_CLOSED_SECRETS] =
		{"it is closed, because it holds secrets or copies of other tables' values",
		 OPEN_IT},
	[TABLE_CLOSED_NO_CLIENT] =
		{"it is closed, because it has no client column to filter by",
		 OPEN_IT},
	[TABLE_CLOSED_COPY] =
		{"it is closed, because a materialized view holds copies of other tables' values",
		 OPEN_IT},
	[TABLE_CLOSED_BY_ADMINISTRATOR] = {"the administrator has closed it",
									   OPEN_IT},
	[TABLE_UNSUPPORTED] = {"it is not one of the ERP's tables or views",
						   "Use the tables and views listed in AD_Table."},
};

/* NULL for TABLE_READABLE. */
const char *
aig_access_reason(TableAccess access)
{
	return refusals[access].reason;
}

/* Refuse a table that the caller may not name. */
void
aig_require_readable(const TablePolicy *table)
{
	if (table->access != TABLE_READABLE)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for table \"%s\": %s", table->name,
					   refusals[table->access].reason),
				errhint("%s", refusals[table->access].hint));
}
