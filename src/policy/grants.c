/*
 * grants.c
 *		An agent's own boundaries, from the arrays in which they are stored.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/builtins.h"
#include "utils/formatting.h"

#include "policy/policy.h"

/* Entries are "*", "C_Order" or "C_BPartner:Value,Name"; see table_list(). */
static void
add_table(Grants *grants, const char *entry)
{
	char *rest = asc_tolower(entry, strlen(entry));
	TableGrant *grant = palloc0(sizeof(TableGrant));

	grant->table = strsep(&rest, ":");
	while (rest != NULL)
		grant->columns = lappend(grant->columns, strsep(&rest, ","));

	if (strcmp(grant->table, "*") == 0)
		grants->all_tables = true;
	else
		grants->tables = lappend(grants->tables, grant);
}

/*
 * "tables" is a text[]; "orgs" is an integer[], or NULL for all of a role's.
 */
Grants *
aig_new_grants(const char *erp_schema, ArrayType *tables, ArrayType *orgs)
{
	Grants *grants = palloc0(sizeof(Grants));
	ListCell *cell;

	grants->context = CurrentMemoryContext;
	grants->erp = get_namespace_oid(erp_schema, false);
	foreach(cell, aig_array_texts(tables))
		add_table(grants, lfirst(cell));
	grants->all_orgs = orgs == NULL;
	grants->orgs = aig_array_ids(orgs);
	return grants;
}
