/*
 * agent.c
 *		Who is calling.
 *
 * An agent is a PostgreSQL login.  PostgreSQL has authenticated it; we look
 *its name up in ai_gateway.agent.  Nothing that a caller can set has a part in
 *it.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/namespace.h"
#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/memutils.h"

#include "compat.h"
#include "gate/agent.h"

/* The agent of the last call, which is nearly always that of the next. */
static Agent *cached;

/* Entries are "*", "C_Order" or "C_BPartner:Value,Name"; see table_list(). */
static void
read_grants(Grants *grants, const Row *row)
{
	ListCell *cell;

	foreach(cell, aig_row_texts(row, "tables"))
	{
		char *rest = asc_tolower(lfirst(cell), strlen(lfirst(cell)));
		TableGrant *grant = palloc0(sizeof(TableGrant));

		grant->table = strsep(&rest, ":");
		while (rest != NULL)
			grant->columns = lappend(grant->columns, strsep(&rest, ","));

		if (strcmp(grant->table, "*") == 0)
			grants->all_tables = true;
		else
			grants->tables = lappend(grants->tables, grant);
	}
	aig_row_datum(row, "orgs", &grants->all_orgs);
	grants->orgs = aig_row_ids(row, "orgs");
}

/* Temporary schemas are aig_require_harmless_login()'s concern. */
static char *
find_creatable_place(Oid login)
{
	Relation schemas;
	TableScanDesc scan;
	HeapTuple tuple;
	char *place = NULL;

	if (compat_can_create_in_database(MyDatabaseId, login))
		return psprintf("DATABASE %s",
						quote_identifier(get_database_name(MyDatabaseId)));

	schemas = table_open(NamespaceRelationId, AccessShareLock);
	scan = table_beginscan_catalog(schemas, 0, NULL);
	while (!place && (tuple = heap_getnext(scan, ForwardScanDirection)))
	{
		Form_pg_namespace schema = (Form_pg_namespace) GETSTRUCT(tuple);

		if (!isAnyTempNamespace(schema->oid) &&
			compat_can_create_in_schema(schema->oid, login))
			place = psprintf("SCHEMA %s",
							 quote_identifier(NameStr(schema->nspname)));
	}
	table_endscan(scan);
	table_close(schemas, AccessShareLock);
	return place;
}

static Agent *
load_agent(const char *login)
{
	Oid own = aig_own_namespace();
	Evidence *evidence = aig_new_evidence();
	Row *installation = aig_read_row(evidence, (Search){own, "installation"});
	Row *row =
		aig_read_row(evidence, (Search){own, "agent", "name", .text = login});
	char *erp;
	Agent *agent;

	if (row == NULL || installation == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("login \"%s\" is not an agent", login),
			errhint("Connect as a login made by ai_gateway.create_agent()."));

	agent = palloc0(sizeof(Agent));
	agent->evidence = evidence;
	agent->id = aig_row_id(row, "agent_id");
	agent->name = pstrdup(login);
	agent->user_id = aig_row_id(row, "ad_user_id");
	agent->client_id = aig_row_id(row, "ad_client_id");
	agent->role_ids = aig_row_ids(row, "role_ids");
	agent->limits = (Limits){
		.default_rows = aig_row_id(row, "default_rows"),
		.max_rows = aig_row_id(row, "max_rows"),
		.max_bytes = aig_row_id(row, "max_bytes"),
		.max_value_chars = aig_row_id(row, "max_value_chars"),
		.timeout_ms = aig_row_id(row, "timeout_ms"),
		.memory_mb = aig_row_id(row, "memory_mb"),
		.temp_file_mb = aig_row_id(row, "temp_file_mb"),
	};

	erp = aig_row_text(installation, "erp_schema");
	agent->search_path =
		psprintf("pg_catalog, %s, pg_temp", quote_identifier(erp));
	agent->can_create_in = find_creatable_place(get_role_oid(login, false));
	agent->grants.erp = get_namespace_oid(erp, false);
	agent->grants.context = CurrentMemoryContext;
	read_grants(&agent->grants, row);
	return agent;
}

/* Refuses a login that is no agent. */
Agent *
aig_find_agent(const char *login)
{
	MemoryContext context;
	MemoryContext caller;

	if (cached != NULL && strcmp(cached->name, login) == 0 &&
		aig_evidence_holds(cached->evidence))
		return cached;

	if (cached != NULL)
		MemoryContextDelete(cached->grants.context);
	cached = NULL;

	context = AllocSetContextCreate(CurrentMemoryContext, "ai_gateway agent",
									ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(context);
	cached = load_agent(login);
	MemoryContextSetParent(context, CacheMemoryContext);
	MemoryContextSwitchTo(caller);
	return cached;
}

/*
 * An object of the caller's making can bring its code into a call: a temporary
 * domain has its CHECK run by the analyser, or by a PL/pgSQL function that was
 * compiled while the domain stood in for a built-in type.
 */
void
aig_require_harmless_login(const Agent *agent)
{
	Oid temporary;
	Oid temporary_toast;

	GetTempNamespaceState(&temporary, &temporary_toast);
	if (OidIsValid(temporary))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("this connection has created temporary objects"),
				errhint("Open a new connection, and create none on it."));

	if (agent->can_create_in != NULL)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("login \"%s\" can create objects, which an agent must not",
				   agent->name),
			errhint(
				"Ask the administrator to run: REVOKE CREATE ON %s FROM PUBLIC, %s.",
				agent->can_create_in, quote_identifier(agent->name)));
}

int32
aig_choose_role(const Agent *agent, int32 requested)
{
	if (requested == NO_ID)
		return linitial_int(agent->role_ids);
	if (!list_member_int(agent->role_ids, requested))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("role %d is not one of this agent's roles", requested),
				errhint("Leave out role_id to use role %d.",
						linitial_int(agent->role_ids)));
	return requested;
}
