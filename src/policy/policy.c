/*
 * policy.c
 *		From a user and a role to a Policy.
 *
 * A Policy has three levels, each with its own Evidence and each built when
 * first needed: the role (here), a table (tables.c) and a column (columns.c).
 * A call therefore checks only the rules that bear on what it reads.
 *
 * Users share a policy, and so its plans, if they stand in for the same roles
 * and are granted the same orgs (user.c).  It serves one of them in each call.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#include "policy/internal.h"

/* One connection may serve several roles and people in turn. */
#define MAX_CACHED_POLICIES 64

/*
 * No two policies share a version, and a policy takes a new one when it finds
 * that an answer it gave may no longer be true.
 */
uint64
aig_policy_version(const Policy *policy)
{
	return policy->version;
}

void
aig_policy_changed(Policy *policy)
{
	static uint64 last_version;

	policy->version = ++last_version;
}

/* Unlike the version, it stays the same.  Policies are numbered in turn. */
uint32
aig_policy_number(const Policy *policy)
{
	return policy->number;
}

/* The user, if an answer in this call was for them alone; else NO_ID. */
int32
aig_policy_sole_user(const Policy *policy)
{
	return policy->gave_personal_table ? policy->user_id : NO_ID;
}

/*
 * Is what an earlier call built, with this sole user, right for the present
 * one?  Ask about its tables again first.
 */
bool
aig_policy_suits(const Policy *policy, int32 sole_user)
{
	return sole_user == NO_ID ? !policy->gave_personal_table
							  : sole_user == policy->user_id;
}

Oid
aig_policy_erp(const Policy *policy)
{
	return policy->grants->erp;
}

int32
aig_policy_client(const Policy *policy)
{
	return policy->client_id;
}

/* A numeric[]; 0 if every org is visible. */
Datum
aig_policy_orgs(const Policy *policy)
{
	return policy->orgs;
}

const char *
aig_policy_language(const Policy *policy)
{
	return *policy->language != '\0'
			   ? policy->language
			   : aig_row_text(policy->client, "ad_language");
}

/* The role's MaxQueryRecords; INT_MAX if it has none. */
int
aig_policy_max_rows(const Policy *policy)
{
	return policy->max_rows;
}

Datum
aig_id_array(List *ids)
{
	Datum *elements = palloc(list_length(ids) * sizeof(Datum));
	ListCell *cell;

	foreach(cell, ids)
		elements[foreach_current_index(cell)] =
			NumericGetDatum(int64_to_numeric(lfirst_int(cell)));
	return PointerGetDatum(construct_array(
		elements, list_length(ids), NUMERICOID, -1, false, TYPALIGN_INT));
}

/* An AD_SysConfig value: the tenant's beats System's, an org's beats all. */
char *
aig_sysconfig(Policy *policy, Evidence *evidence, const char *name,
			  int32 org_id)
{
	Search search = ErpSearch(policy, "ad_sysconfig", "name", .text = name);
	char *value = NULL;
	int best = -1;
	ListCell *cell;

	foreach(cell, aig_read_active_rows(evidence, search))
	{
		Row *row = lfirst(cell);
		int32 client = aig_row_id(row, "ad_client_id");
		int32 org = aig_row_id(row, "ad_org_id");
		int rank = 2 * (client != 0) + (org != 0);

		if ((client == 0 || client == policy->client_id) &&
			(org == 0 || org == org_id) && rank > best)
		{
			value = aig_row_text(row, "value");
			best = rank;
		}
	}
	return value;
}

static Row *
read_by_id(Policy *policy, const char *table, int32 id)
{
	return aig_read_row(
		policy->evidence,
		ErpSearch(policy, table, psprintf("%s_id", table), id));
}

static void
require_login(bool condition, const char *message)
{
	if (!condition)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("%s", message),
				errhint("Ask the ERP's administrator to restore it."));
}

/*
 * What the ERP asks of a role before it lets a user take it.  aig_policy()
 * asks the rest.  Returns the role's row.
 */
static Row *
take_role(Policy *policy, int32 role_id)
{
	Row *role = read_by_id(policy, "ad_role", role_id);

	require_login(aig_is_active(role), "the ERP role is not active");
	require_login(!aig_row_flag(role, "ismasterrole"),
				  "the ERP role is a master role, which nobody can take");

	policy->client_id = aig_row_id(role, "ad_client_id");
	policy->client = read_by_id(policy, "ad_client", policy->client_id);
	require_login(aig_is_active(policy->client),
				  "the role's tenant is not active");
	if (policy->user_client_id != policy->client_id)
		require_login(aig_is_active(read_by_id(policy, "ad_client",
											   policy->user_client_id)),
					  "the user's tenant is not active");
	return role;
}

/* One hidden org settles it, so then only that row goes into the evidence. */
static bool
hides_an_org(Policy *policy, List *visible)
{
	Search of_tenant =
		ErpSearch(policy, "ad_org", "ad_client_id", policy->client_id);
	ListCell *cell;

	foreach(cell, aig_read_rows(NULL, of_tenant))
	{
		int32 org_id = aig_row_id(lfirst(cell), "ad_org_id");

		if (org_id != 0 && !list_member_int(visible, org_id))
			return read_by_id(policy, "ad_org", org_id) != NULL;
	}
	aig_read_rows(policy->evidence, of_tenant);
	return false;
}

/*
 * Everybody sees System's rows and those of org 0.  They go last, where a
 * linear search of the list reaches them least often.
 */
static void
choose_clients_and_orgs(Policy *policy)
{
	Grants *grants = policy->grants;
	bool all_orgs = aig_row_flag(policy->role->row, "isaccessallorgs");
	List *orgs = all_orgs ? grants->orgs : policy->role->orgs;
	List *clients = NIL;

	if (all_orgs || policy->role->reaches_own_client)
		clients = list_make1_int(policy->client_id);
	policy->clients =
		aig_id_array(list_append_unique_int(list_copy(clients), 0));

	if (all_orgs && grants->all_orgs)
		return;
	if (!all_orgs && !grants->all_orgs)
		orgs = list_intersection_int(orgs, grants->orgs);
	policy->hides_orgs = clients == NIL || hides_an_org(policy, orgs);
	policy->orgs =
		aig_id_array(lappend_int(list_delete_int(list_copy(orgs), 0), 0));
}

/* Like its flags, a role does not inherit this from those it includes. */
static int
role_max_rows(const Role *role)
{
	char *written = aig_row_text(role->row, "maxqueryrecords");
	int64 limit = written ? pg_strtoint64(written) : 0;

	return limit > 0 && limit < INT_MAX ? (int) limit : INT_MAX;
}

/* What a policy must have been built from to serve a call. */
typedef struct Wanted
{
	int32 user_id;
	int32 user_client_id;
	List *substitute_roles;
	int32 role_id;
	const char *language;
} Wanted;

static Policy *
build_policy(Grants *grants, const Wanted *wanted)
{
	static uint32 last_number;
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "ai_gateway policy", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Policy *policy = palloc0(sizeof(Policy));
	Oid own = aig_own_namespace();

	aig_policy_changed(policy);
	policy->context = context;
	policy->evidence = aig_new_evidence();
	policy->grants = grants;
	policy->number = ++last_number;
	policy->user_id = wanted->user_id;
	policy->user_client_id = wanted->user_client_id;
	policy->substitute_roles = list_copy(wanted->substitute_roles);
	policy->language = pstrdup(wanted->language);

	policy->role = aig_load_role(policy, take_role(policy, wanted->role_id));
	choose_clients_and_orgs(policy);
	policy->records = aig_group_record_rules(policy);
	policy->max_rows = role_max_rows(policy->role);
	policy->table_overrides =
		aig_read_rows(policy->evidence, (Search){own, "table_override"});
	policy->mask_overrides =
		aig_read_rows(policy->evidence, (Search){own, "mask_override"});
	policy->recorded_tables =
		aig_read_rows(policy->evidence, (Search){own, "recorded_table"});

	/* Only a finished policy outlives the call. */
	MemoryContextSetParent(context, grants->context);
	MemoryContextSwitchTo(grants->context);
	grants->policies = lcons(policy, grants->policies);
	MemoryContextSwitchTo(caller);
	return policy;
}

static void
forget_policy(Policy *policy)
{
	Grants *grants = policy->grants;

	grants->policies = list_delete_ptr(grants->policies, policy);
	MemoryContextDelete(policy->context);
}

static Policy *
find_policy(const Grants *grants, const Wanted *wanted)
{
	List *org_grants = NIL;
	bool knows_orgs = false;
	ListCell *cell;

	foreach(cell, grants->policies)
	{
		Policy *policy = lfirst(cell);

		if (policy->role->id != wanted->role_id ||
			policy->user_client_id != wanted->user_client_id ||
			strcmp(policy->language, wanted->language) != 0 ||
			!equal(policy->substitute_roles, wanted->substitute_roles))
			continue;
		if (!policy->uses_user_orgs)
			return policy;
		if (!knows_orgs)
			org_grants = aig_user_org_grants(grants->erp, wanted->user_id);
		knows_orgs = true;
		if (equal(policy->user_org_grants, org_grants))
			return policy;
	}
	return NULL;
}

static Policy *
current_policy(Grants *grants, const Wanted *wanted)
{
	Policy *policy = find_policy(grants, wanted);

	if (policy == NULL || !aig_evidence_holds(policy->evidence))
	{
		if (policy != NULL)
			forget_policy(policy);
		else if (list_length(grants->policies) == MAX_CACHED_POLICIES)
			forget_policy(llast(grants->policies));
		policy = build_policy(grants, wanted);
	}

	aig_trim_personal_tables(policy);
	policy->call++;
	policy->call_context = CurrentMemoryContext;
	policy->user_id = wanted->user_id;
	policy->gave_personal_table = false;
	return policy;
}

/*
 * The policy as the rules stand now; call once per gateway call.  Refuses a
 * user who may not take the role.  An empty "language" means the tenant's.
 */
Policy *
aig_policy(Grants *grants, int32 user_id, int32 role_id, const char *language)
{
	const Standing *standing = aig_standing(grants->erp, user_id);
	Wanted wanted = {user_id, standing->client_id,
					 aig_substitute_roles(grants->erp, user_id), role_id,
					 language};
	Policy *policy;

	require_login(standing->obstacle == NULL, standing->obstacle);
	policy = current_policy(grants, &wanted);
	require_login(aig_holds_role(standing, role_id, policy->client_id),
				  "the ERP user does not hold the role");
	return policy;
}

/*
 * The same for a holder of the role who has nothing of their own.  It shows an
 * administrator an admitted role, and serves no call.
 */
Policy *
aig_policy_of_role(Grants *grants, int32 role_id)
{
	return current_policy(
		grants,
		&(Wanted){.user_id = NO_ID, .role_id = role_id, .language = ""});
}

/* Does the audit record which of this table's rows a call reads? */
bool
aig_policy_records_reads(const Policy *policy, const char *table)
{
	ListCell *cell;

	foreach(cell, policy->recorded_tables)
		if (pg_strcasecmp(aig_row_text(lfirst(cell), "table_name"), table) ==
			0)
			return true;
	return false;
}
