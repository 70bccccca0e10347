/*
 * grants.c
 *		An agent's own boundaries, from the arrays in which they are stored.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/jsonb.h"

#include "policy/policy.h"

/* Entries are "*", "C_Order" or "C_BPartner:Value,Name"; see table_list(). */
static void
add_table(Grants *grants, const char *entry, int32 role_id)
{
	char *rest = asc_tolower(entry, strlen(entry));
	TableGrant *grant = palloc0(sizeof(TableGrant));

	grant->role_id = role_id;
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
		add_table(grants, lfirst(cell), NO_ID);
	grants->all_orgs = orgs == NULL;
	grants->orgs = aig_array_ids(orgs);
	return grants;
}

/*
 * Puts a list for each role in the place of the one for all.  "lists" is a
 * jsonb such as {"102": ["C_Order", ...]}; a role that it lacks gets nothing.
 */
void
aig_grant_by_role(Grants *grants, Datum lists)
{
	JsonbIterator *iterator = JsonbIteratorInit(&DatumGetJsonbP(lists)->root);
	JsonbIteratorToken token;
	JsonbValue value;
	int32 role_id = 0;

	grants->tables = NIL;
	while ((token = JsonbIteratorNext(&iterator, &value, false)) != WJB_DONE)
	{
		char *string;

		if ((token != WJB_KEY && token != WJB_ELEM) || value.type != jbvString)
			continue;
		string = pnstrdup(value.val.string.val, value.val.string.len);
		if (token == WJB_KEY)
			role_id = pg_strtoint32(string);
		else
			add_table(grants, string, role_id);
	}
}

/* "choice" is a value of agent.personal_data. */
void
aig_grant_personal_data(Grants *grants, const char *choice)
{
	if (strcmp(choice, "shown") == 0)
		grants->personal_data = PERSONAL_SHOWN;
	else if (strcmp(choice, "pseudonyms") == 0)
		grants->personal_data = PERSONAL_PSEUDONYMS;
	else
		grants->personal_data = PERSONAL_MASKED;
}

/* The entry that names a table under a role, or NULL. */
TableGrant *
aig_find_grant(const Grants *grants, int32 role_id, const char *relname)
{
	ListCell *cell;

	foreach(cell, grants->tables)
	{
		TableGrant *grant = lfirst(cell);

		if ((grant->role_id == NO_ID || grant->role_id == role_id) &&
			strcmp(grant->table, relname) == 0)
			return grant;
	}
	return NULL;
}
