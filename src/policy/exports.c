/*
 * exports.c
 *		What a role may take away as a file.
 *
 * As in the ERP's MRole, to export a table a role must be able to report on it
 * as well.  Each needs a flag of the role's own, and has a list of its own in
 * AD_Table_Access.  The flags on those rows count for nothing.
 */
#include "postgres.h"

#include "utils/formatting.h"
#include "utils/lsyscache.h"

#include "policy/internal.h"

void
aig_require_exporting_role(const Policy *policy)
{
	const Row *role = policy->role->row;
	bool can_export = aig_row_flag(role, "iscanexport");

	if (!can_export || !aig_row_flag(role, "iscanreport"))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("the role \"%s\" may not export: it lacks \"%s\"",
					   aig_row_text(role, "name"),
					   can_export ? "Can Report" : "Can Export"),
				errhint("Ask the ERP's administrator to change the role."));
}

/*
 * As with reading, an exclusion holds even inside a view, and a list of
 * inclusions is about what a query names.
 */
static bool
list_allows(const Policy *policy, bool of_exports, int32 table_id,
			bool is_named)
{
	bool has_includes = false;
	ListCell *cell;

	foreach(cell, policy->role->table_rules)
	{
		AccessRule *rule = lfirst(cell);

		if (!(of_exports ? rule->governs_exporting : rule->governs_reporting))
			continue;
		if (rule->table_id == table_id)
			return !rule->exclude;
		has_includes |= !rule->exclude;
	}
	return !(has_includes && is_named);
}

static void
require_exportable(Policy *policy, Oid relid, bool is_named)
{
	const Table *table = aig_identify_table(policy, relid, NULL);
	bool can_export = list_allows(policy, true, table->id, is_named);

	if (!can_export || !list_allows(policy, false, table->id, is_named))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("the role may not %s table \"%s\"",
				   can_export ? "report on, and so not export," : "export",
				   table->policy.name),
			errhint(
				"Leave the table out, or ask the ERP's administrator to change the role."));
}

/* For a relation that the call has read, and so holds a lock on. */
void
aig_require_exportable(Policy *policy, const char *name, bool is_named)
{
	Oid relid = get_relname_relid(asc_tolower(name, strlen(name)),
								  policy->grants->erp);
	Oid translated;

	if (!OidIsValid(relid))
		elog(ERROR, "relation \"%s\" is not the ERP's", name);
	require_exportable(policy, relid, is_named);
	translated = aig_translated_table(policy, relid);
	if (OidIsValid(translated))
		require_exportable(policy, translated, false);
}
