/*
 * writes.c
 *		What a role could enter in the ERP itself, and so may draft.
 *
 * The gateway writes no business table.  These are the ERP's own rules for a
 * new record, except that of two rows for one org the read-only one counts.
 */
#include "postgres.h"

#include "policy/internal.h"

/* An exclusion forbids.  Once a role includes something, it forbids all else. */
static bool
rules_allow(List *rules, int32 table_id, int32 item_id)
{
	bool has_includes = false;
	ListCell *cell;

	foreach(cell, rules)
	{
		AccessRule *rule = lfirst(cell);

		if (!rule->governs_reading ||
			(rule->item_id != NO_ID && rule->table_id != table_id))
			continue;
		if (rule->table_id == table_id && rule->item_id == item_id)
			return !rule->exclude && !rule->read_only;
		has_includes |= !rule->exclude;
	}
	return !has_includes;
}

bool
aig_can_write_column(const Policy *policy, int32 table_id, int32 column_id)
{
	return rules_allow(policy->role->table_rules, table_id, NO_ID) &&
		   rules_allow(policy->role->column_rules, table_id, column_id);
}

/* Unlike reading, writing to org 0 needs a grant of its own. */
bool
aig_can_write_org(const Policy *policy, int32 org_id)
{
	const Role *role = policy->role;
	const Grants *grants = policy->grants;
	const char *level = aig_row_text(role->row, "userlevel");

	if (policy->client_id == 0 || level == NULL ||
		strpbrk(level, org_id == 0 ? "CO" : "O") == NULL ||
		!(grants->all_orgs || list_member_int(grants->orgs, org_id)))
		return false;
	return aig_row_flag(role->row, "isaccessallorgs") ||
		   (list_member_int(role->orgs, org_id) &&
			!list_member_int(role->read_only_orgs, org_id));
}

bool
aig_can_write_in_window(Policy *policy, int32 window_id)
{
	Row *grant = aig_granting_row(
		policy->role,
		aig_read_rows(NULL, ErpSearch(policy, "ad_window_access",
									  "ad_window_id", window_id)));

	return grant != NULL && aig_row_flag(grant, "isreadwrite");
}
