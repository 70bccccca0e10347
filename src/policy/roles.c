/*
 * roles.c
 *		A role's access rows, merged with those of the roles it includes.
 *
 * The order of precedence is the ERP's: the role's own rows, its included
 * roles by sequence number, then the roles of the people whom the user stands
 * in for.  The first role with a row for a key wins, except that of two
 * neighbours with the same sequence number the later loosens the earlier.
 * Flags such as IsAccessAllOrgs are not inherited.
 *
 * The record rules that reach dependent records form a second list, which is
 * merged by itself: a rule can lose its place in one list and keep it in the
 * other.  As in the ERP's MRole, the two lists share their rules, so loosening
 * one loosens it in both, and never takes it out of the second.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "policy/internal.h"

/* A negative sequence number never ties.  Substitute roles have this one. */
#define NO_SEQNO (-1)

typedef struct Inclusion
{
	int32 seqno;
	int32 role_id;
	bool is_substitute;
} Inclusion;

typedef struct RuleKey
{
	int32 table_id;
	int32 item_id;
} RuleKey;

typedef struct RuleEntry
{
	RuleKey key;
	AccessRule *rule;
} RuleEntry;

static AccessRule *
make_rule(const Row *row, const char *item_column)
{
	AccessRule *rule = palloc0(sizeof(AccessRule));

	rule->table_id = aig_row_id(row, "ad_table_id");
	rule->item_id = item_column ? aig_row_id(row, item_column) : NO_ID;
	rule->exclude = aig_row_flag(row, "isexclude");
	rule->read_only = aig_row_flag(row, "isreadonly");
	rule->governs_reading =
		item_column || strcmp(aig_row_text(row, "accesstyperule"), "A") == 0;
	rule->governs_reporting =
		!item_column && strcmp(aig_row_text(row, "accesstyperule"), "R") == 0;
	rule->governs_exporting =
		!item_column && strcmp(aig_row_text(row, "accesstyperule"), "E") == 0;
	return rule;
}

static List *
read_rules(Policy *policy, const Role *role, const char *table,
		   const char *item_column)
{
	Search search = ErpSearch(policy, table, "ad_role_id", role->id);
	List *rules = NIL;
	ListCell *cell;

	foreach(cell, aig_read_active_rows(policy->evidence, search))
		rules = lappend(rules, make_rule(lfirst(cell), item_column));
	return rules;
}

static void
read_record_rules(Policy *policy, Role *role)
{
	Search search =
		ErpSearch(policy, "ad_record_access", "ad_role_id", role->id);
	ListCell *cell;

	foreach(cell, aig_read_active_rows(policy->evidence, search))
	{
		AccessRule *rule = make_rule(lfirst(cell), "record_id");

		role->record_rules = lappend(role->record_rules, rule);
		if (aig_row_flag(lfirst(cell), "isdependententities"))
			role->dependent_rules = lappend(role->dependent_rules, rule);
	}
}

/* AD_Column_Access.AD_Table_ID is optional; the column knows its table. */
static void
complete_column_rules(Policy *policy, List *rules)
{
	ListCell *cell;

	foreach(cell, rules)
	{
		AccessRule *rule = lfirst(cell);
		Row *column;

		if (rule->table_id != NO_ID)
			continue;
		column = aig_read_row(
			policy->evidence,
			ErpSearch(policy, "ad_column", "ad_column_id", rule->item_id));
		if (column != NULL)
			rule->table_id = aig_row_id(column, "ad_table_id");
	}
}

static void
loosen(AccessRule *earlier, const AccessRule *later)
{
	earlier->exclude &= later->exclude;
	if (earlier->item_id != NO_ID)
		earlier->read_only &= later->read_only;
}

/* Append the rules of "later" whose keys "rules" does not have yet. */
static List *
merge_rules(List *rules, List *later, bool loosens)
{
	HASHCTL options = {.keysize = sizeof(RuleKey),
					   .entrysize = sizeof(RuleEntry),
					   .hcxt = CurrentMemoryContext};
	HTAB *taken;
	ListCell *cell;

	if (later == NIL)
		return rules;

	taken = hash_create("ai_gateway rule keys", list_length(rules) + 1,
						&options, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	foreach(cell, rules)
	{
		AccessRule *rule = lfirst(cell);
		RuleKey key = {rule->table_id, rule->item_id};
		bool found;
		RuleEntry *entry = hash_search(taken, &key, HASH_ENTER, &found);

		if (!found || rule->governs_reading)
			entry->rule = rule;
	}

	foreach(cell, later)
	{
		AccessRule *rule = lfirst(cell);
		RuleKey key = {rule->table_id, rule->item_id};
		RuleEntry *entry = hash_search(taken, &key, HASH_FIND, NULL);

		if (entry == NULL)
			rules = lappend(rules, rule);
		else if (loosens)
			loosen(entry->rule, rule);
	}
	hash_destroy(taken);
	return rules;
}

static void
merge_role(Role *role, const Role *later, bool loosens)
{
	role->orgs = list_concat(role->orgs, later->orgs);
	role->read_only_orgs =
		list_concat(role->read_only_orgs, later->read_only_orgs);
	role->reaches_own_client |= later->reaches_own_client;
	role->table_rules =
		merge_rules(role->table_rules, later->table_rules, loosens);
	role->column_rules =
		merge_rules(role->column_rules, later->column_rules, loosens);
	role->record_rules =
		merge_rules(role->record_rules, later->record_rules, loosens);
	role->dependent_rules =
		merge_rules(role->dependent_rules, later->dependent_rules, loosens);
}

static Inclusion *
make_inclusion(int32 seqno, int32 role_id, bool is_substitute)
{
	Inclusion *inclusion = palloc(sizeof(Inclusion));

	*inclusion = (Inclusion){seqno, role_id, is_substitute};
	return inclusion;
}

static int
compare_inclusions(const ListCell *a, const ListCell *b)
{
	const Inclusion *x = lfirst(a);
	const Inclusion *y = lfirst(b);

	if (x->seqno != y->seqno)
		return x->seqno < y->seqno ? -1 : 1;
	return (x->role_id > y->role_id) - (x->role_id < y->role_id);
}

static List *
included_roles(Policy *policy, const Role *role)
{
	Search search = ErpSearch(policy, "ad_role_included", "ad_role_id",
							  role->id, .optional = true);
	List *inclusions = NIL;
	ListCell *cell;

	foreach(cell, aig_read_active_rows(policy->evidence, search))
		inclusions =
			lappend(inclusions,
					make_inclusion(
						aig_row_id(lfirst(cell), "seqno"),
						aig_row_id(lfirst(cell), "included_role_id"), false));
	list_sort(inclusions, compare_inclusions);
	return inclusions;
}

static List *
substitute_roles(const Policy *policy)
{
	List *inclusions = NIL;
	ListCell *cell;

	foreach(cell, policy->substitute_roles)
		inclusions = lappend(inclusions,
							 make_inclusion(NO_SEQNO, lfirst_int(cell), true));
	return inclusions;
}

/* "path" lists the roles that led here, so that a cycle ends. */
static Role *
load_role(Policy *policy, Row *row, List *path)
{
	Role *role = palloc0(sizeof(Role));
	Role inherited = {0};
	int32 previous_seqno = NO_SEQNO;
	List *inclusions;
	List *seen;
	ListCell *cell;

	check_stack_depth();
	role->id = aig_row_id(row, "ad_role_id");
	role->row = row;
	aig_load_orgs(policy, role);
	role->table_rules = read_rules(policy, role, "ad_table_access", NULL);
	role->column_rules =
		read_rules(policy, role, "ad_column_access", "ad_column_id");
	read_record_rules(policy, role);
	complete_column_rules(policy, role->column_rules);

	inclusions = included_roles(policy, role);
	if (path == NIL)
		inclusions = list_concat(inclusions, substitute_roles(policy));
	path = lappend_int(list_copy(path), role->id);
	seen = list_copy(path);

	foreach(cell, inclusions)
	{
		Inclusion *inclusion = lfirst(cell);
		Row *other;
		Role *included;

		if (list_member_int(seen, inclusion->role_id))
			continue;
		seen = lappend_int(seen, inclusion->role_id);

		other = aig_read_row(
			policy->evidence,
			ErpSearch(policy, "ad_role", "ad_role_id", inclusion->role_id));
		if (other == NULL || !aig_row_flag(other, "isactive") ||
			(inclusion->is_substitute &&
			 aig_row_id(other, "ad_client_id") != policy->client_id))
			continue;

		included = load_role(policy, other, path);
		included->ties =
			inclusion->seqno >= 0 && inclusion->seqno == previous_seqno;
		role->included = lappend(role->included, included);
		merge_role(&inherited, included, included->ties);
		previous_seqno = inclusion->seqno;
	}
	merge_role(role, &inherited, false);
	return role;
}

Role *
aig_load_role(Policy *policy, Row *row)
{
	Role *role = load_role(policy, row, NIL);
	ListCell *cell;
	List *distinct = NIL;

	list_sort(role->orgs, list_int_cmp);
	foreach(cell, role->orgs)
		if (distinct == NIL || llast_int(distinct) != lfirst_int(cell))
			distinct = lappend_int(distinct, lfirst_int(cell));
	role->orgs = distinct;
	return role;
}

/*
 * A role's own row decides, even an inactive one.  Else the first inherited
 * grant does, but that of a role that ties replaces it.
 */
Row *
aig_granting_row(const Role *role, List *rows)
{
	Row *grant = NULL;
	ListCell *cell;

	foreach(cell, rows)
		if (aig_row_id(lfirst(cell), "ad_role_id") == role->id)
			return aig_row_flag(lfirst(cell), "isactive") ? lfirst(cell)
														  : NULL;
	foreach(cell, role->included)
	{
		const Role *included = lfirst(cell);
		Row *later = aig_granting_row(included, rows);

		if (later != NULL && (grant == NULL || included->ties))
			grant = later;
	}
	return grant;
}

/* May the role open this window, process or info window? */
bool
aig_role_can_open(Policy *policy, Evidence *evidence, const char *access_table,
				  const char *key, int32 id)
{
	Search search = ErpSearch(policy, access_table, key, id, .optional = true);

	return aig_granting_row(policy->role, aig_read_rows(evidence, search)) !=
		   NULL;
}

/* A report needs this as well as the right to read its table. */
bool
aig_role_can_report(const Policy *policy, int32 table_id)
{
	bool allowed = true;
	ListCell *cell;

	if (!aig_row_flag(policy->role->row, "iscanreport"))
		return false;
	foreach(cell, policy->role->table_rules)
	{
		AccessRule *rule = lfirst(cell);

		if (rule->governs_reporting && rule->table_id == table_id)
			return !rule->exclude;
		allowed &= !rule->governs_reporting || rule->exclude;
	}
	return allowed;
}
