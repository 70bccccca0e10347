/*
 * internal.h
 *		What the files of policy/ share among themselves.
 */
#ifndef AIG_POLICY_INTERNAL_H
#define AIG_POLICY_INTERNAL_H

#include "utils/hsearch.h"
#include "utils/relcache.h"

#include "policy/policy.h"

/* A row of AD_Table_Access, AD_Column_Access or AD_Record_Access. */
typedef struct AccessRule
{
	int32 table_id;
	int32 item_id; /* the column or the record; NO_ID for a table */
	bool exclude;
	bool read_only;
	bool governs_reading; /* false for a table's report and export rules */
	bool governs_reporting;
	bool governs_exporting;
} AccessRule;

/* A role, with everything that it includes merged in. */
typedef struct Role
{
	int32 id;
	Row *row;
	List *included; /* Role, in order of precedence */
	bool ties;		/* it has the sequence number of the one included before */
	bool reaches_own_client; /* an org of the login's tenant is granted */
	List *orgs;				 /* sorted ids */
	List *read_only_orgs;
	List *table_rules;	   /* AccessRule */
	List *column_rules;	   /* AccessRule */
	List *record_rules;	   /* AccessRule */
	List *dependent_rules; /* AccessRule; see roles.c */
} Role;

/* The record rules of one table. */
typedef struct RecordRules
{
	int32 table_id;
	List *includes;
	List *excludes;
	List *dependent_includes;
	List *dependent_excludes;
	char *dependent_column; /* by which other tables refer to these records */
} RecordRules;

struct Policy
{
	MemoryContext context;
	Evidence *evidence;
	uint64 version;
	uint64 call; /* counts the calls that have used this policy */
	uint32 number;

	int32 client_id;
	Grants *grants;
	char *language;
	Row *client;
	Role *role;

	/* What it was built from of its user's.  All with the same can share it. */
	int32 user_client_id;
	bool uses_user_orgs;
	List *substitute_roles;
	List *user_org_grants;

	/* Of the call under way. */
	int32 user_id;
	bool gave_personal_table;

	Datum clients;	 /* numeric[] */
	Datum orgs;		 /* numeric[]; 0 if every org is visible */
	bool hides_orgs; /* the tenant has an org that is not among them */
	List *records;	 /* RecordRules */
	int max_rows;	 /* of one result */

	List *table_overrides; /* rows of ai_gateway.table_override */
	List *mask_overrides;  /* rows of ai_gateway.mask_override */
	List *recorded_tables; /* rows of ai_gateway.recorded_table */
	HTAB *meanings;		   /* relation OID -> meaning.c's Meaning */
	HTAB *tables;		   /* relation OID and user -> Table */
	int personal_tables;

	MemoryContext call_context;
	HTAB *dictionary; /* relation name -> row of AD_Table, in call_context */
	uint64 dictionary_call;
};

typedef struct Column
{
	ColumnPolicy policy;
	bool withheld;		/* masked for its own sake, and not as derived */
	Evidence *evidence; /* NULL until the column is first asked about */
	uint64 checked_in_call;
} Column;

typedef struct Table
{
	TablePolicy policy; /* must be first */
	Policy *owner;
	MemoryContext context;
	Evidence *evidence;
	uint64 checked_in_call;
	bool discard; /* build anew in the next call */

	bool is_personal;  /* it holds only for the user it was built for */
	List *named_users; /* those for whom it would be personal */

	char *relname;
	int32 id;		   /* NO_ID if not in the dictionary */
	bool is_systems;   /* only System has rows in it */
	TableGrant *grant; /* the agent's entry for this table, if any */
	int ncolumns;
	Column *columns;

	Bitmapset *personal_columns; /* see personal.c */
	uint64 classed_in_call;
} Table;

#define ErpSearch(policy, ...)                                                \
	((Search){.namespace = (policy)->grants->erp, __VA_ARGS__})

/* The row may be NULL. */
static inline bool
aig_is_active(const Row *row)
{
	return row != NULL && aig_row_flag(row, "isactive");
}

/* policy.c */
extern void aig_policy_changed(Policy *policy);
extern Datum aig_id_array(List *ids);
extern char *aig_sysconfig(Policy *policy, Evidence *evidence,
						   const char *name, int32 org_id);

/* user.c */
extern List *aig_substitute_roles(Oid erp, int32 user_id);
extern List *aig_user_org_grants(Oid erp, int32 user_id);

/* roles.c */
extern Role *aig_load_role(Policy *policy, Row *row);
extern Row *aig_granting_row(const Role *role, List *rows);

/* orgs.c */
extern void aig_load_orgs(Policy *policy, Role *role);

/* rows.c */
extern List *aig_group_record_rules(Policy *policy);
extern void aig_add_row_rules(Table *table);

/* tables.c */
extern Table *aig_identify_table(Policy *policy, Oid relid,
								 Evidence *evidence);
extern void aig_trim_personal_tables(Policy *policy);
extern Oid aig_translated_table(Policy *policy, Oid relid);

/* columns.c */
extern bool aig_column_is_withheld(const Table *table, const char *column,
								   const Row *entry, Evidence *evidence);

/* personal.c */
extern const Bitmapset *aig_recall_personal_columns(const Policy *policy,
													Oid relid);

/* variables.c */
extern char *aig_resolve_variables(Table *table, const char *code);

/* stock.c */
extern bool aig_stock_table_is_closed(const char *table);
extern bool aig_stock_column_is_secret(const char *table, const char *column);
extern VettedFunction *aig_stock_function(const char *name, int nargs);

#endif /* AIG_POLICY_INTERNAL_H */
