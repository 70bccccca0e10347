/*
 * customization.c
 *		How the tenant has changed the ERP's windows and reports for this user.
 *
 * The ERP calls such a change a customization.  A row of AD_UserDef_Win is for
 * one window, and may name an org, a role, a user and a language.  Of the rows
 * that fit a login, only the best counts, with its tabs (AD_UserDef_Tab) and
 * their fields (AD_UserDef_Field); nothing is merged from the others, nor
 * inherited from included roles.  AD_UserDef_Proc and its parameters are
 * chosen in the same way.  MUserDefWin.getBestMatch() is the ERP's version.
 *
 * No Policy keeps these rows: they are read whenever a tool asks.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "policy/internal.h"

#define NO_FIT (-1)

/* Each outweighs all of the lesser ones together. */
#define WEIGHT_OF_LANGUAGE 8
#define WEIGHT_OF_USER 4
#define WEIGHT_OF_ROLE 2
#define WEIGHT_OF_ORG 1

typedef struct Candidate
{
	Row *row;
	int32 owner_id; /* the window or the process */
	int weight;
} Candidate;

/* How well a row fits the login.  An id that is NULL or 0 stands for any. */
static int
weigh(const Policy *policy, int32 org_id, const Row *row)
{
	const struct
	{
		const char *column;
		int32 login;
		int weight;
	} ids[] = {
		{"ad_user_id", policy->user_id, WEIGHT_OF_USER},
		{"ad_role_id", policy->role->id, WEIGHT_OF_ROLE},
		{"ad_org_id", org_id, WEIGHT_OF_ORG},
	};
	char *language = aig_row_text(row, "ad_language");
	int weight = language ? WEIGHT_OF_LANGUAGE : 0;

	/* Not even System's rows count in another tenant. */
	if (aig_row_id(row, "ad_client_id") != policy->client_id ||
		(language && strcmp(language, aig_policy_language(policy)) != 0))
		return NO_FIT;

	for (size_t i = 0; i < lengthof(ids); i++)
	{
		int32 named = aig_row_id(row, ids[i].column);

		if (named <= 0)
			continue;
		if (named != ids[i].login)
			return NO_FIT;
		weight += ids[i].weight;
	}
	return weight;
}

/* By owner, and for each owner the best first. */
static int
compare_candidates(const ListCell *a, const ListCell *b)
{
	const Candidate *x = lfirst(a);
	const Candidate *y = lfirst(b);

	if (x->owner_id != y->owner_id)
		return x->owner_id > y->owner_id ? 1 : -1;
	return y->weight - x->weight;
}

static List *
add_customization(List *list, Row *row, Customization *parent)
{
	Customization *customization = palloc(sizeof(Customization));

	*customization = (Customization){row, parent};
	return lappend(list, customization);
}

static List *
best_matches(Policy *policy, const char *table, const char *owner_key,
			 int32 owner_id)
{
	Search search =
		ErpSearch(policy, table, owner_id != NO_ID ? owner_key : NULL,
				  owner_id, .optional = true);
	int32 org_id = pg_strtoint32(aig_login_variable(policy, "#AD_Org_ID"));
	List *candidates = NIL;
	List *best = NIL;
	int32 last_owner = NO_ID;
	ListCell *cell;

	foreach(cell, aig_read_active_rows(NULL, search))
	{
		Row *row = lfirst(cell);
		Candidate *candidate = palloc(sizeof(Candidate));

		*candidate = (Candidate){row, aig_row_id(row, owner_key),
								 weigh(policy, org_id, row)};
		if (candidate->weight != NO_FIT)
			candidates = lappend(candidates, candidate);
	}

	list_sort(candidates, compare_candidates);
	foreach(cell, candidates)
	{
		Candidate *candidate = lfirst(cell);

		if (candidate->owner_id != last_owner)
			best = add_customization(best, candidate->row, NULL);
		last_owner = candidate->owner_id;
	}
	return best;
}

/* The rows of "table" that belong to any of "parents". */
static List *
children(Policy *policy, const char *table, const char *parent_key,
		 List *parents)
{
	List *found = NIL;
	ListCell *cell;
	ListCell *child;

	foreach(cell, parents)
	{
		Customization *parent = lfirst(cell);
		Search search = ErpSearch(policy, table, parent_key,
								  aig_row_id(parent->row, parent_key));

		foreach(child, aig_read_active_rows(NULL, search))
			found = add_customization(found, lfirst(child), parent);
	}
	return found;
}

/*
 * The Customizations in force for one kind of part.  "owner_id" is the window
 * or the process, or NO_ID for all of them.
 */
List *
aig_customizations(Policy *policy, CustomizedPart part, int32 owner_id)
{
	switch (part)
	{
		case CUSTOMIZED_WINDOW:
			return best_matches(policy, "ad_userdef_win", "ad_window_id",
								owner_id);
		case CUSTOMIZED_TAB:
			return children(
				policy, "ad_userdef_tab", "ad_userdef_win_id",
				aig_customizations(policy, CUSTOMIZED_WINDOW, owner_id));
		case CUSTOMIZED_FIELD:
			return children(
				policy, "ad_userdef_field", "ad_userdef_tab_id",
				aig_customizations(policy, CUSTOMIZED_TAB, owner_id));
		case CUSTOMIZED_PROCESS:
			return best_matches(policy, "ad_userdef_proc", "ad_process_id",
								owner_id);
		case CUSTOMIZED_PARAMETER:
			return children(
				policy, "ad_userdef_proc_parameter", "ad_userdef_proc_id",
				aig_customizations(policy, CUSTOMIZED_PROCESS, owner_id));
	}
	pg_unreachable();
}
