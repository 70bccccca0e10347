/*
 * own_rules.c
 *		Whether the ERP has rules for one user alone.
 *
 * Users who have none are shown the same windows and tables under one role, so
 * checkup() draws that role's list of tables once for them all.  No access is
 * decided by this.
 */
#include "postgres.h"

#include "fmgr.h"

#include "dictionary/access.h"
#include "policy/internal.h"

PG_FUNCTION_INFO_V1(aig_has_own_rules);

static const struct
{
	const char *table;
	const char *user_column;
} rules_by_user[] = {
	{"ad_private_access", "ad_user_id"},	 {"ad_tablevalrule", "ad_user_id"},
	{"ad_user_substitute", "substitute_id"}, {"ad_userdef_proc", "ad_user_id"},
	{"ad_userdef_win", "ad_user_id"},
};

/* has_own_rules(), for the user of look_as() */
Datum
aig_has_own_rules(PG_FUNCTION_ARGS)
{
	Policy *policy = aig_lent_policy();

	for (size_t i = 0; i < lengthof(rules_by_user); i++)
	{
		Search search = ErpSearch(policy, rules_by_user[i].table,
								  rules_by_user[i].user_column,
								  policy->user_id, .optional = true);

		if (aig_read_active_rows(NULL, search) != NIL)
			PG_RETURN_BOOL(true);
	}
	PG_RETURN_BOOL(false);
}
