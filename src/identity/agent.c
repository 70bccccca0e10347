/*
 * agent.c
 *		Who is calling.
 *
 * An agent is a PostgreSQL login.  PostgreSQL has authenticated it; we look
 * its name up in ai_gateway.agent.  Nothing that a caller can set has a part
 * in it.
 *
 * An admitted role is a row of the same table, which a person's token leads to
 * (token.c).  No login does, whatever its name.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/namespace.h"
#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "identity/agent.h"
#include "policy/memo.h"
#include "version.h"

PG_FUNCTION_INFO_V1(aig_is_agent);

#define MAX_CACHED_AGENTS 64

/* Those of recent calls: one, unless the login is a portal. */
static List *cached;

static Memo places = {"ai_gateway creatable places", sizeof(NameData)};
static Memo admissions = {"ai_gateway admissions", sizeof(int32)};

static int64
read_budget(const Row *row, const char *column, int64 unit)
{
	bool isnull;
	Datum value = aig_row_datum(row, column, &isnull);

	return isnull ? NO_BUDGET
				  : Min(DatumGetInt64(value), NO_BUDGET / unit) * unit;
}

/*
 * The database, or a schema, in which the login can create objects; NULL if
 * there is none.  aig_require_harmless_login() deals with temporary schemas.
 */
static char *
find_creatable_place(const char *name)
{
	Oid login = get_role_oid(name, false);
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

static void *
load_creatable_place(Evidence *evidence, const void *login)
{
	char *place = find_creatable_place(login);

	return place ? MemoryContextStrdup(evidence->context, place) : NULL;
}

/* An agent whose secret is lost gets masks, until alter_agent() makes one. */
static void
load_pseudonym_secret(Agent *agent)
{
	Row *row = aig_read_row(
		agent->evidence,
		(Search){aig_own_namespace(), "pseudonym_key", "agent_id", agent->id});

	if (row != NULL)
		agent->grants->pseudonym_secret = aig_row_text(row, "secret");
	else
		agent->grants->personal_data = PERSONAL_MASKED;
}

static Agent *
load_agent(Search search)
{
	Oid own = aig_own_namespace();
	Evidence *evidence = aig_new_evidence();
	Row *installation = aig_read_row(evidence, (Search){own, "installation"});
	Row *row = aig_read_row(evidence, search);
	char *erp;
	Agent *agent;
	Datum tables_by_role;
	bool has_one_list;

	if (row == NULL || installation == NULL)
		return NULL;

	agent = palloc0(sizeof(Agent));
	agent->evidence = evidence;
	agent->id = aig_row_id(row, "agent_id");
	agent->name = aig_row_text(row, "name");
	agent->is_admitted = aig_row_flag(row, "admitted");
	agent->user_id = aig_row_id(row, "ad_user_id");
	agent->client_id = aig_row_id(row, "ad_client_id");
	agent->role_ids = aig_array_ids(aig_row_array(row, "role_ids"));
	agent->all_tools = aig_row_array(row, "tools") == NULL;
	agent->tools = aig_array_texts(aig_row_array(row, "tools"));
	agent->requires_signature = aig_row_flag(row, "require_signature");
	agent->gateway_enabled = aig_row_flag(installation, "enabled");
	agent->revoked = aig_row_time(row, "revoked") != DT_NOEND;
	agent->expires = aig_row_time(row, "expires");
	agent->old_login = aig_row_text(row, "old_login");
	agent->old_login_ends = aig_row_time(row, "old_login_ends");
	agent->calls_per_minute = aig_row_id(row, "calls_per_minute");
	agent->budget = (Spending){read_budget(row, "rows_per_day", 1),
							   read_budget(row, "bytes_per_day", 1),
							   read_budget(row, "ms_per_day", 1000)};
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
	agent->grants = aig_new_grants(erp, aig_row_array(row, "tables"),
								   aig_row_array(row, "orgs"));
	tables_by_role = aig_row_datum(row, "tables_by_role", &has_one_list);
	if (!has_one_list)
		aig_grant_by_role(agent->grants, tables_by_role);
	aig_grant_personal_data(agent->grants, aig_row_text(row, "personal_data"));
	if (agent->grants->personal_data == PERSONAL_PSEUDONYMS)
		load_pseudonym_secret(agent);
	return agent;
}

/* The agent whose second login this is, or NO_ID; see admin/rotation.sql. */
static int32
second_login_of(const char *login)
{
	Row *row = aig_read_row(NULL, (Search){aig_own_namespace(), "agent",
										   "second_login", .text = login});

	return row ? aig_row_id(row, "agent_id") : NO_ID;
}

/*
 * is_agent(): whether the session's login is an agent, in good standing or
 * not.  It tells a caller only about itself, so it is not counted or audited.
 */
Datum
aig_is_agent(PG_FUNCTION_ARGS)
{
	char *login = GetUserNameFromId(GetSessionUserId(), false);

	Row *row;

	aig_require_matching_version();
	row = aig_read_row(
		NULL, (Search){aig_own_namespace(), "agent", "name", .text = login});
	PG_RETURN_BOOL((row != NULL && !aig_row_flag(row, "admitted")) ||
				   second_login_of(login) != NO_ID);
}

static void
forget_agent(Agent *agent)
{
	cached = list_delete_ptr(cached, agent);
	MemoryContextDelete(agent->grants->context);
}

/* By name, or if that is NULL by id.  It may free what was returned before. */
static Agent *
look_up(const char *name, int32 id)
{
	MemoryContext context;
	MemoryContext caller;
	Agent *agent;
	ListCell *cell;

	foreach(cell, cached)
	{
		agent = lfirst(cell);
		if (name ? strcmp(agent->name, name) != 0 : agent->id != id)
			continue;
		if (aig_evidence_holds(agent->evidence))
			return agent;
		forget_agent(agent);
		break;
	}
	if (list_length(cached) == MAX_CACHED_AGENTS)
		forget_agent(linitial(cached));

	context = AllocSetContextCreate(CurrentMemoryContext, "ai_gateway agent",
									ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(context);
	agent = load_agent((Search){aig_own_namespace(), "agent",
								name ? "name" : "agent_id", id, name});
	if (agent != NULL)
	{
		MemoryContextSwitchTo(CacheMemoryContext);
		cached = lappend(cached, agent);
		MemoryContextSetParent(context, CacheMemoryContext);
	}
	MemoryContextSwitchTo(caller);
	return agent;
}

/* Refuses a name that is no agent's.  An administrator may name a role too. */
Agent *
aig_find_agent(const char *name, bool as_login)
{
	Agent *agent = look_up(name, NO_ID);

	if (as_login && (agent == NULL || agent->is_admitted))
		agent = look_up(NULL, second_login_of(name));
	if (agent == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("login \"%s\" is not an agent", name),
			errhint("Connect as a login made by ai_gateway.create_agent()."));
	return agent;
}

/* The one that a sign-in names. */
Agent *
aig_admitted_role(int32 agent_id)
{
	Agent *agent = look_up(NULL, agent_id);

	if (agent == NULL || !agent->is_admitted)
		elog(ERROR, "agent %d is not an admitted role", agent_id);
	return agent;
}

/* Returns a pointer to the agent_id, or NULL. */
static void *
load_admission(Evidence *evidence, const void *role_id)
{
	ListCell *cell;

	foreach(cell,
			aig_read_rows(evidence, (Search){aig_own_namespace(), "agent"}))
	{
		Row *row = lfirst(cell);
		int32 *agent_id;

		if (!aig_row_flag(row, "admitted") ||
			aig_row_time(row, "revoked") != DT_NOEND ||
			linitial_int(aig_array_ids(aig_row_array(row, "role_ids"))) !=
				*(const int32 *) role_id)
			continue;
		agent_id = MemoryContextAlloc(evidence->context, sizeof(int32));
		*agent_id = aig_row_id(row, "agent_id");
		return agent_id;
	}
	return NULL;
}

/* NULL if this role of the ERP's is not admitted. */
Agent *
aig_admission_of(int32 role_id)
{
	int32 *agent_id = aig_recall(&admissions, &role_id, load_admission);

	return agent_id ? aig_admitted_role(*agent_id) : NULL;
}

/* To the second, in the server's time zone. */
char *
aig_time_text(TimestampTz time)
{
	return pstrdup(timestamptz_to_str(time - time % USECS_PER_SEC));
}

void
aig_require_good_standing(const Agent *agent)
{
	const char *kind = agent->is_admitted ? "admitted role" : "agent";

	if (!agent->gateway_enabled)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("the gateway is switched off"),
			errhint(
				"Do not retry; ask the administrator, who can run ai_gateway.set_enabled(true)."));
	if (agent->revoked)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("%s \"%s\" has been revoked", kind, agent->name),
				errhint("Do not retry; ask the administrator."));
	if (agent->expires <= GetCurrentTimestamp())
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("%s \"%s\" has expired", kind, agent->name),
			errhint(
				"Ask the administrator to renew it with ai_gateway.alter_agent()."));
}

/* PostgreSQL looks at a password's end only when the password is given. */
void
aig_require_current_login(const Agent *agent, const char *login)
{
	if (agent->old_login != NULL && strcmp(agent->old_login, login) == 0 &&
		agent->old_login_ends <= GetCurrentTimestamp())
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("the password of login \"%s\" was rotated, and ended at %s",
				   login, aig_time_text(agent->old_login_ends)),
			errhint(
				"Do not retry; ask the administrator for the new login and password."));
}

/*
 * Every agent has ai_call_tool and ai_check_tool.  They only lead to another
 * tool, which needs its own grant.
 */
bool
aig_has_tool(const Agent *agent, const char *name)
{
	ListCell *cell;

	foreach(cell, agent->tools)
		if (strcmp(lfirst(cell), name) == 0)
			return true;
	return agent->all_tools || strcmp(name, "ai_call_tool") == 0 ||
		   strcmp(name, "ai_check_tool") == 0;
}

void
aig_require_tool(const Agent *agent, const char *name)
{
	if (!aig_has_tool(agent, name))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("%s is not among the agent's tools", name),
			errhint(
				"ai_list_tools() lists them; the administrator can grant more."));
}

/*
 * An object of the caller's making can bring its code into a call: a temporary
 * domain has its CHECK run by the analyser, or by a PL/pgSQL function that was
 * compiled while the domain stood in for a built-in type.
 */
void
aig_require_harmless_login(const char *login)
{
	NameData name;
	char *can_create_in;
	Oid temporary;
	Oid temporary_toast;

	GetTempNamespaceState(&temporary, &temporary_toast);
	if (OidIsValid(temporary))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("this connection has created temporary objects"),
				errhint("Open a new connection, and create none on it."));

	namestrcpy(&name, login);
	can_create_in = aig_recall(&places, &name, load_creatable_place);
	if (can_create_in != NULL)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("login \"%s\" can create objects, which an agent must not",
				   login),
			errhint(
				"Ask the administrator to run: REVOKE CREATE ON %s FROM PUBLIC, %s.",
				can_create_in, quote_identifier(login)));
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
