/*
 * orgs.c
 *		The orgs granted to one role.
 *
 * They come from the role's rows or, with IsUseUserOrgAccess, the user's.  If
 * the role names an org tree, a summary org brings its active descendants.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "policy/internal.h"

typedef struct TreeNode
{
	int32 org_id;
	bool granted[2]; /* by whether the grant is read-only */
	List *children;
} TreeNode;

static TreeNode *
tree_node(HTAB *tree, int32 org_id)
{
	bool found;
	TreeNode *node = hash_search(tree, &org_id, HASH_ENTER, &found);

	if (!found)
		*node = (TreeNode){.org_id = org_id};
	return node;
}

static HTAB *
read_tree(Policy *policy, int32 tree_id)
{
	HASHCTL options = {.keysize = sizeof(int32),
					   .entrysize = sizeof(TreeNode),
					   .hcxt = CurrentMemoryContext};
	HTAB *tree = hash_create("ai_gateway org tree", 64, &options,
							 HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	Search search = ErpSearch(policy, "ad_treenode", "ad_tree_id", tree_id);
	ListCell *cell;

	foreach(cell, aig_read_active_rows(policy->evidence, search))
	{
		Row *row = lfirst(cell);
		TreeNode *parent = tree_node(tree, aig_row_id(row, "parent_id"));

		parent->children =
			lappend_int(parent->children, aig_row_id(row, "node_id"));
	}
	return tree;
}

static Row *
read_org(Policy *policy, int32 org_id)
{
	return aig_read_row(policy->evidence,
						ErpSearch(policy, "ad_org", "ad_org_id", org_id));
}

/* "row" is any row that carries the org's client and id. */
static void
grant_org(Policy *policy, Role *role, const Row *row, bool read_only)
{
	if (read_only)
		role->read_only_orgs =
			lappend_int(role->read_only_orgs, aig_row_id(row, "ad_org_id"));
	role->orgs = lappend_int(role->orgs, aig_row_id(row, "ad_org_id"));
	if (aig_row_id(row, "ad_client_id") == policy->client_id)
		role->reaches_own_client = true;
}

static void
grant_descendants(Policy *policy, Role *role, HTAB *tree, const Row *org,
				  bool read_only)
{
	TreeNode *node = tree_node(tree, aig_row_id(org, "ad_org_id"));
	ListCell *cell;

	check_stack_depth();
	if (node->granted[read_only] || !aig_row_flag(org, "issummary"))
		return;
	node->granted[read_only] = true;

	foreach(cell, node->children)
	{
		Row *child = read_org(policy, lfirst_int(cell));

		if (child != NULL && aig_row_flag(child, "isactive"))
		{
			grant_org(policy, role, child, read_only);
			grant_descendants(policy, role, tree, child, read_only);
		}
	}
}

/* For a user's rows the evidence is user.c's, which policy.c asks in each call. */
static List *
read_org_grants(Policy *policy, const Role *role)
{
	if (!aig_row_flag(role->row, "isuseuserorgaccess"))
		return aig_read_active_rows(
			policy->evidence,
			ErpSearch(policy, "ad_role_orgaccess", "ad_role_id", role->id));

	policy->uses_user_orgs = true;
	policy->user_org_grants =
		list_copy(aig_user_org_grants(policy->grants->erp, policy->user_id));
	return aig_read_active_rows(
		NULL,
		ErpSearch(policy, "ad_user_orgaccess", "ad_user_id", policy->user_id));
}

void
aig_load_orgs(Policy *policy, Role *role)
{
	int32 client_id = aig_row_id(role->row, "ad_client_id");
	int32 tree_id = aig_row_id(role->row, "ad_tree_org_id");
	HTAB *tree = tree_id > 0 ? read_tree(policy, tree_id) : NULL;
	ListCell *cell;

	foreach(cell, read_org_grants(policy, role))
	{
		Row *row = lfirst(cell);
		int32 org_id = aig_row_id(row, "ad_org_id");
		bool read_only = aig_row_flag(row, "isreadonly");
		Row *org;

		if (aig_row_id(row, "ad_client_id") != client_id)
			continue;
		grant_org(policy, role, row, read_only);

		if (tree == NULL || tree_node(tree, org_id)->children == NIL)
			continue;
		org = read_org(policy, org_id);
		if (org != NULL)
			grant_descendants(policy, role, tree, org, read_only);
	}
}
