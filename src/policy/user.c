/*
 * user.c
 *		What the ERP says of one user, whatever the role.
 *
 * A portal's connection serves thousands of people in turn, and most differ in
 * nothing that a policy depends on.  So what is a user's own is kept here, in
 * a few hundred bytes, and users whose facts agree share a policy (policy.c).
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"
#include "utils/timestamp.h"

#include "policy/internal.h"
#include "policy/memo.h"

#define UserSearch(erp, ...) ((Search){.namespace = (erp), __VA_ARGS__})

typedef struct UserKey
{
	Oid erp;
	int32 id;
} UserKey;

/* Each has evidence of its own, as not every call needs them all. */
static Memo standings = {"ai_gateway standings", sizeof(UserKey)};
static Memo substitutions = {"ai_gateway substitutions", sizeof(UserKey)};
static Memo org_grants = {"ai_gateway users' orgs", sizeof(UserKey)};

static List *
lappend_lasting(Evidence *evidence, List *ids, int32 id)
{
	MemoryContext caller = MemoryContextSwitchTo(evidence->context);

	ids = lappend_int(ids, id);
	MemoryContextSwitchTo(caller);
	return ids;
}

static List *
read_holdings(Evidence *evidence, Oid erp, int32 user_id)
{
	return aig_read_active_rows(
		evidence, UserSearch(erp, "ad_user_roles", "ad_user_id", user_id));
}

static void *
load_standing(Evidence *evidence, const void *key)
{
	const UserKey *user = key;
	Standing *standing =
		MemoryContextAllocZero(evidence->context, sizeof(Standing));
	Row *row = aig_read_row(
		evidence, UserSearch(user->erp, "ad_user", "ad_user_id", user->id));
	ListCell *cell;

	if (!aig_is_active(row))
		standing->obstacle = "the ERP user is not active";
	else if (aig_row_flag(row, "islocked"))
		standing->obstacle = "the ERP user is locked";
	else
		standing->client_id = aig_row_id(row, "ad_client_id");

	foreach(cell, read_holdings(evidence, user->erp, user->id))
	{
		standing->role_ids =
			lappend_lasting(evidence, standing->role_ids,
							aig_row_id(lfirst(cell), "ad_role_id"));
		standing->role_clients =
			lappend_lasting(evidence, standing->role_clients,
							aig_row_id(lfirst(cell), "ad_client_id"));
	}
	return standing;
}

/* Good until the next call of this function. */
const Standing *
aig_standing(Oid erp, int32 user_id)
{
	return aig_recall(&standings, &(UserKey){erp, user_id}, load_standing);
}

/* The assignment counts only if it was made in the role's own tenant. */
bool
aig_holds_role(const Standing *standing, int32 role_id, int32 client_id)
{
	ListCell *role;
	ListCell *client;

	forboth(role, standing->role_ids, client, standing->role_clients)
		if (lfirst_int(role) == role_id && lfirst_int(client) == client_id)
			return true;
	return false;
}

/* Has the clock passed this local time?  The answer holds until it does. */
static bool
has_passed(Evidence *evidence, const Row *row, const char *column,
		   bool if_null)
{
	bool isnull;
	Datum local = aig_row_datum(row, column, &isnull);
	TimestampTz when;

	if (isnull)
		return if_null;
	when =
		DatumGetTimestampTz(DirectFunctionCall1(timestamp_timestamptz, local));
	if (when <= GetCurrentTimestamp())
		return true;
	aig_evidence_expires(evidence, when);
	return false;
}

static void *
load_substitute_roles(Evidence *evidence, const void *key)
{
	const UserKey *user = key;
	Search search = UserSearch(user->erp, "ad_user_substitute",
							   "substitute_id", user->id, .optional = true);
	List *role_ids = NIL;
	ListCell *cell;

	foreach(cell, aig_read_active_rows(evidence, search))
	{
		Row *row = lfirst(cell);
		ListCell *holding;

		if (!has_passed(evidence, row, "validfrom", true) ||
			has_passed(evidence, row, "validto", false))
			continue;
		foreach(holding, read_holdings(evidence, user->erp,
									   aig_row_id(row, "ad_user_id")))
			role_ids = lappend_lasting(
				evidence, role_ids, aig_row_id(lfirst(holding), "ad_role_id"));
	}
	list_sort(role_ids, list_int_cmp);
	return role_ids;
}

/* The sorted roles of the people whom the user stands in for at this moment. */
List *
aig_substitute_roles(Oid erp, int32 user_id)
{
	return aig_recall(&substitutions, &(UserKey){erp, user_id},
					  load_substitute_roles);
}

static int
compare_orgs(const ListCell *a, const ListCell *b)
{
	return aig_row_id(lfirst(a), "ad_org_id") -
		   aig_row_id(lfirst(b), "ad_org_id");
}

static void *
load_org_grants(Evidence *evidence, const void *key)
{
	const UserKey *user = key;
	List *rows = aig_read_active_rows(
		evidence,
		UserSearch(user->erp, "ad_user_orgaccess", "ad_user_id", user->id));
	List *facts = NIL;
	ListCell *cell;

	list_sort(rows, compare_orgs);
	foreach(cell, rows)
	{
		Row *row = lfirst(cell);

		facts =
			lappend_lasting(evidence, facts, aig_row_id(row, "ad_client_id"));
		facts = lappend_lasting(evidence, facts, aig_row_id(row, "ad_org_id"));
		facts =
			lappend_lasting(evidence, facts, aig_row_flag(row, "isreadonly"));
	}
	return facts;
}

/* A list of integers, which is equal for users who are granted the same orgs. */
List *
aig_user_org_grants(Oid erp, int32 user_id)
{
	return aig_recall(&org_grants, &(UserKey){erp, user_id}, load_org_grants);
}
