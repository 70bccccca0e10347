/*
 * rows.c
 *		Which rows of a table are visible.
 *
 * The filters are listed, and later run, in this order: tenant, orgs, record
 * access, private records, dependent records, then the validation rules.  The
 * last are SQL that can fail, so they see only rows that passed the others.
 *
 * Unlike the ERP, we apply all of it to every relation, views included, and
 * refuse the table where a rule cannot be applied.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/sysattr.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "policy/internal.h"

static char *
lower_case(const char *name)
{
	return asc_tolower(name, strlen(name));
}

/* The name of a dictionary table's single key column, or NULL. */
static char *
dictionary_key(Policy *policy, Evidence *evidence, int32 table_id)
{
	Row *key = aig_read_row_where(
		evidence, ErpSearch(policy, "ad_column", "ad_table_id", table_id),
		"iskey", "Y");

	return key ? lower_case(aig_row_text(key, "columnname")) : NULL;
}

/* The ERP's two fixed aliases: a user is a sales rep, a value an account. */
static char *
dependent_column(Policy *policy, int32 table_id)
{
	char *key = dictionary_key(policy, policy->evidence, table_id);

	if (key != NULL && strcmp(key, "ad_user_id") == 0)
		return "salesrep_id";
	if (key != NULL && strcmp(key, "c_elementvalue_id") == 0)
		return "account_id";
	return key;
}

static int
compare_rules(const ListCell *a, const ListCell *b)
{
	const AccessRule *x = lfirst(a);
	const AccessRule *y = lfirst(b);

	return (x->table_id > y->table_id) - (x->table_id < y->table_id);
}

static RecordRules *
group_of(List **groups, int32 table_id)
{
	RecordRules *group;
	ListCell *cell;

	foreach(cell, *groups)
		if (((RecordRules *) lfirst(cell))->table_id == table_id)
			return lfirst(cell);
	group = palloc0(sizeof(RecordRules));
	group->table_id = table_id;
	*groups = lappend(*groups, group);
	return group;
}

/*
 * The role's record rules, as one RecordRules per table.  IsReadOnly is
 * ignored, as in the ERP's queries.
 */
List *
aig_group_record_rules(Policy *policy)
{
	List *groups = NIL;
	ListCell *cell;

	list_sort(policy->role->record_rules, compare_rules);
	foreach(cell, policy->role->record_rules)
	{
		AccessRule *rule = lfirst(cell);
		RecordRules *group = group_of(&groups, rule->table_id);
		List **ids = rule->exclude ? &group->excludes : &group->includes;

		*ids = lappend_int(*ids, rule->item_id);
	}

	foreach(cell, policy->role->dependent_rules)
	{
		AccessRule *rule = lfirst(cell);
		RecordRules *group = group_of(&groups, rule->table_id);
		List **ids = rule->exclude ? &group->dependent_excludes
								   : &group->dependent_includes;

		if (group->dependent_includes == NIL &&
			group->dependent_excludes == NIL)
			group->dependent_column = dependent_column(policy, rule->table_id);
		*ids = lappend_int(*ids, rule->item_id);
	}
	return groups;
}

static void
add_filter(Table *table, AttrNumber attnum, Datum ids, bool exclude)
{
	IdFilter *filter = palloc(sizeof(IdFilter));

	*filter = (IdFilter){attnum, exclude, ids};
	table->policy.id_filters = lappend(table->policy.id_filters, filter);
}

static void
add_record_filter(Table *table, AttrNumber attnum, List *ids, bool exclude)
{
	if (ids == NIL)
		return;
	if (attnum == InvalidAttrNumber)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg(
				"permission denied for table \"%s\": it has record rules, but no single key to apply them to",
				table->policy.name),
			errhint("Ask the ERP's administrator to correct the rules."));
	list_sort(ids, list_int_cmp);
	add_filter(table, attnum, aig_id_array(ids), exclude);
	table->policy.has_rules = table->policy.partial = true;
}

static AttrNumber
key_column(Table *table)
{
	AttrNumber attnum =
		get_attnum(table->policy.relid, psprintf("%s_id", table->relname));
	char *key;

	if (attnum != InvalidAttrNumber)
		return attnum;
	key = dictionary_key(table->owner, table->evidence, table->id);
	return key ? get_attnum(table->policy.relid, key) : InvalidAttrNumber;
}

static void
add_tenant_and_orgs(Table *table)
{
	Policy *policy = table->owner;
	AttrNumber client = get_attnum(table->policy.relid, "ad_client_id");
	AttrNumber org = get_attnum(table->policy.relid, "ad_org_id");

	if (client != InvalidAttrNumber)
		add_filter(table, client, policy->clients, false);
	if (org != InvalidAttrNumber && policy->orgs != (Datum) 0)
	{
		add_filter(table, org, policy->orgs, false);
		table->policy.partial = policy->hides_orgs && !table->is_systems;
	}
}

static void
add_record_access(Table *table)
{
	ListCell *cell;

	foreach(cell, table->owner->records)
	{
		RecordRules *rules = lfirst(cell);
		AttrNumber attnum;

		if (rules->table_id == table->id)
		{
			attnum = key_column(table);
			add_record_filter(table, attnum, rules->includes, false);
			add_record_filter(table, attnum, rules->excludes, true);
			continue;
		}

		if (rules->dependent_column == NULL)
			continue;
		attnum = get_attnum(table->policy.relid, rules->dependent_column);
		if (attnum == InvalidAttrNumber)
			continue;
		if (rules->dependent_includes != NIL)
			add_record_filter(table, attnum, rules->dependent_includes, false);
		else
			add_record_filter(table, attnum, rules->dependent_excludes, true);
	}
}

/* Is a lock or a rule that names a user the caller's own? */
static bool
is_callers(Table *table, int32 user_id)
{
	bool is_own = user_id == table->owner->user_id;

	table->named_users = list_append_unique_int(table->named_users, user_id);
	table->is_personal |= is_own;
	return is_own;
}

/*
 * Hide what any other user has locked.  A lock made in another tenant is
 * obeyed too, but is on none of our rows, so the table stays whole.
 */
static void
add_private_records(Table *table)
{
	Policy *policy = table->owner;
	Search search = ErpSearch(policy, "ad_private_access", "ad_table_id",
							  table->id, .optional = true);
	List *locked = NIL;
	bool partial = table->policy.partial;
	ListCell *cell;

	if (aig_row_flag(policy->role->row, "ispersonalaccess"))
		return;
	foreach(cell, aig_read_active_rows(table->evidence, search))
	{
		Row *lock = lfirst(cell);
		int32 client = aig_row_id(lock, "ad_client_id");

		if (is_callers(table, aig_row_id(lock, "ad_user_id")))
			continue;
		locked = lappend_int(locked, aig_row_id(lock, "record_id"));
		partial |= client == 0 || client == policy->client_id;
	}
	if (locked != NIL)
		add_record_filter(table, key_column(table), locked, true);
	table->policy.partial = partial;
}

static void
add_validation_rules(Table *table)
{
	Policy *policy = table->owner;
	Search search = ErpSearch(policy, "ad_tablevalrule", "ad_table_id",
							  table->id, .optional = true);
	ListCell *cell;

	foreach(cell, aig_read_active_rows(table->evidence, search))
	{
		Row *rule = lfirst(cell);
		int32 client = aig_row_id(rule, "ad_client_id");
		int32 role = aig_row_id(rule, "ad_role_id");
		int32 user = aig_row_id(rule, "ad_user_id");

		if ((client != 0 && client != policy->client_id) ||
			(role != NO_ID && role != policy->role->id) ||
			(user != NO_ID && !is_callers(table, user)))
			continue;
		table->policy.conditions =
			lappend(table->policy.conditions,
					aig_resolve_variables(table, aig_row_text(rule, "code")));
		table->policy.has_rules = table->policy.partial = true;
	}
}

/* A translation is visible only if the row it translates is. */
static void
add_base_row(Table *table)
{
	Oid base = aig_translated_table(table->owner, table->policy.relid);
	Relation rel;
	Bitmapset *key;
	int member = -1;
	bool joinable;

	if (!OidIsValid(base))
		return;

	rel = relation_open(base, AccessShareLock);
	key = RelationGetIndexAttrBitmap(rel, INDEX_ATTR_BITMAP_PRIMARY_KEY);
	relation_close(rel, NoLock);

	joinable = !bms_is_empty(key);
	while ((member = bms_next_member(key, member)) >= 0)
	{
		char *name = get_attname(
			base, (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber),
			false);

		joinable &= get_attnum(table->policy.relid, name) != InvalidAttrNumber;
		table->policy.base_keys = lappend(table->policy.base_keys, name);
	}
	if (!joinable)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg(
				"permission denied for table \"%s\": its rows cannot be traced to the rows they translate",
				table->policy.name),
			errhint("Use the untranslated table."));
	table->policy.base_relid = base;
}

void
aig_add_row_rules(Table *table)
{
	add_tenant_and_orgs(table);
	add_record_access(table);
	if (table->id != NO_ID)
	{
		add_private_records(table);
		add_validation_rules(table);
	}
	add_base_row(table);
}
