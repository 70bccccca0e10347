/*
 * own_rules.c
 *		Whether the ERP has rules for one user alone.
 *
 * Users who have none are shown the same windows and tables under one role, so
 * checkup() draws that role's list of tables once for them all.  No access is
 * decided by this.
 */
#include "postgres.h"

#include "policy/internal.h"

static const struct
{
	const char *table;
	const char *user_column;
} rules_by_user[] = {
	{"ad_private_access", "ad_user_id"},	 {"ad_tablevalrule", "ad_user_id"},
	{"ad_user_substitute", "substitute_id"}, {"ad_userdef_proc", "ad_user_id"},
	{"ad_userdef_win", "ad_user_id"},
};

bool
aig_user_has_own_rules(Policy *policy)
{
	for (size_t i = 0; i < lengthof(rules_by_user); i++)
	{
		Search search = ErpSearch(policy, rules_by_user[i].table,
								  rules_by_user[i].user_column,
								  policy->user_id, .optional = true);

		if (aig_read_active_rows(NULL, search) != NIL)
			return true;
	}
	return false;
}
