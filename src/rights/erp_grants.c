/*
 * erp_grants.c
 *		Giving our roles their privileges on the ERP's tables.
 *
 * schema/rights/erp_privileges.sql has the list.  Only the ERP's owner or a
 * superuser can grant them, and an administrator of the gateway is neither.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_namespace.h"
#include "commands/extension.h"
#include "executor/spi.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "utils/acl.h"

#include "rights/rights.h"

PG_FUNCTION_INFO_V1(aig_grant_erp_privileges_sql);

/* Without a relation, on the schema. */
static GrantStmt *
make_grant(const char *grantee, const char *privilege, const char *schema,
		   const char *relation)
{
	GrantStmt *grant = makeNode(GrantStmt);
	AccessPriv *what = makeNode(AccessPriv);
	RoleSpec *whom = makeNode(RoleSpec);

	what->priv_name = pstrdup(privilege);
	whom->roletype = ROLESPEC_CSTRING;
	whom->rolename = pstrdup(grantee);
	grant->is_grant = true;
	grant->targtype = ACL_TARGET_OBJECT;
	grant->objtype = relation ? OBJECT_TABLE : OBJECT_SCHEMA;
	grant->objects =
		relation
			? list_make1(makeRangeVar(pstrdup(schema), pstrdup(relation), -1))
			: list_make1(makeString(pstrdup(schema)));
	grant->privileges = list_make1(what);
	grant->grantees = list_make1(whom);
	return grant;
}

static List *
missing_grants(void)
{
	MemoryContext caller = CurrentMemoryContext;
	Loan loan = aig_borrow(KEEPER_ROLE, OWN_SEARCH_PATH);
	List *grants = NIL;

	SPI_connect();
	SPI_execute("SELECT * FROM missing_erp_privileges()", XactReadOnly, 0);
	MemoryContextSwitchTo(caller);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		HeapTuple row = SPI_tuptable->vals[i];
		TupleDesc desc = SPI_tuptable->tupdesc;

		grants = lappend(grants, make_grant(SPI_getvalue(row, desc, 1),
											SPI_getvalue(row, desc, 2),
											SPI_getvalue(row, desc, 3),
											SPI_getvalue(row, desc, 4)));
	}
	SPI_finish();
	aig_give_back(loan);
	return grants;
}

/* For a tool, whose tables are a fixed list.  A yes stands while the catalogs do. */
bool
aig_has_erp_privileges(void)
{
	static uint64 complete_at;
	uint64 catalog_version = aig_catalog_version();

	if (complete_at != catalog_version && missing_grants() != NIL)
		return false;
	complete_at = catalog_version;
	return true;
}

static void
execute_grants(List *grants)
{
	Loan loan = aig_borrow_superuser();
	bool in_script = creating_extension;
	ListCell *cell;

	/* In an extension's script they would count as its own, and not be dumped. */
	creating_extension = false;
	PG_TRY();
	{
		foreach(cell, grants)
		{
			ExecuteGrantStmt(lfirst(cell));
			CommandCounterIncrement();
		}
	}
	PG_FINALLY();
	{
		creating_extension = in_script;
	}
	PG_END_TRY();
	aig_give_back(loan);
}

void
aig_grant_erp_privileges(void)
{
	if (XactReadOnly || missing_grants() == NIL)
		return;

	/* Of two transactions that grant on one table, the second would fail. */
	LockDatabaseObject(NamespaceRelationId, aig_own_namespace(), 0,
					   ShareUpdateExclusiveLock);
	execute_grants(missing_grants());
}

/* grant_erp_privileges() */
Datum
aig_grant_erp_privileges_sql(PG_FUNCTION_ARGS)
{
	aig_grant_erp_privileges();
	PG_RETURN_VOID();
}
