/*
 * policy.h
 *		What a user may read in a role: plain data, and no query tree.
 *
 * Pointers obtained here are good until the end of the gateway call.
 */
#ifndef AIG_POLICY_H
#define AIG_POLICY_H

#include "access/attnum.h"
#include "nodes/bitmapset.h"
#include "nodes/pg_list.h"

#include "compat.h"
#include "policy/evidence.h"

#define MASK_TEXT "[REDACTED]"

typedef enum PersonalData
{
	PERSONAL_SHOWN,
	PERSONAL_PSEUDONYMS,
	PERSONAL_MASKED
} PersonalData;

typedef struct TableGrant
{
	char *table;   /* lower case */
	List *columns; /* lower case; NIL for all */
	int32 role_id; /* under which it holds; NO_ID for all */
} TableGrant;

/* An agent's own boundaries, which only ever narrow its role. */
typedef struct Grants
{
	Oid erp; /* the ERP's schema */
	bool all_tables;
	List *tables; /* TableGrant */
	bool all_orgs;
	List *orgs;
	PersonalData personal_data;
	const char *pseudonym_secret; /* NULL unless pseudonyms are given */

	MemoryContext context; /* holds the above, and the cached policies */
	List *policies;
} Grants;

typedef struct Policy Policy;

/* Whether a user may log in, and in which roles. */
typedef struct Standing
{
	const char *obstacle; /* NULL if the user is active and not locked */
	int32 client_id;
	List *role_ids;
	List *role_clients; /* for each role, the tenant of its assignment */
} Standing;

typedef enum TableAccess
{
	TABLE_READABLE,
	TABLE_NOT_GRANTED,	/* not on the agent's list */
	TABLE_NOT_INCLUDED, /* not on the role's list of includes */
	TABLE_NOT_IN_DICTIONARY,

	/* Those above may be read through a view; those below may not. */
	TABLE_EXCLUDED,
	TABLE_CLOSED_SECRETS,
	TABLE_CLOSED_NO_CLIENT,
	TABLE_CLOSED_COPY,
	TABLE_CLOSED_BY_ADMINISTRATOR,
	TABLE_UNSUPPORTED
} TableAccess;

#define ReadableThroughView(access) ((access) < TABLE_EXCLUDED)

/* "The column is one of these ids", or "is NULL or none of them". */
typedef struct IdFilter
{
	AttrNumber attnum;
	bool exclude;
	Datum ids; /* numeric[] */
} IdFilter;

/* A row is visible if it passes every filter and condition, and its base. */
typedef struct TablePolicy
{
	Oid relid;
	char *name; /* as the dictionary spells it */
	TableAccess access;
	bool partial;	  /* narrowed by more than the tenant */
	bool has_rules;	  /* narrowed by more than the tenant and the orgs */
	bool is_setup;	  /* the ERP keeps it for the tenant, not for each org */
	List *id_filters; /* IdFilter */
	List *conditions; /* validation rules, as SQL */
	Oid base_relid;	  /* for a translation, the table translated */
	List *base_keys;  /* the column names that join the two */
} TablePolicy;

typedef struct ColumnPolicy
{
	char *name; /* as the dictionary spells it */
	bool masked;
	bool pseudonymous; /* never if it is masked */
} ColumnPolicy;

typedef struct MaskedColumn
{
	char *name; /* as the dictionary spells it */
	const char *reason;
	bool pseudonymous; /* it has pseudonyms rather than a mask */
} MaskedColumn;

/* One of the ERP's functions that callers may use. */
typedef struct VettedFunction
{
	List *key_tables; /* per argument, the table it is a key of, or NULL */
} VettedFunction;

typedef enum CustomizedPart
{
	CUSTOMIZED_WINDOW,
	CUSTOMIZED_TAB,
	CUSTOMIZED_FIELD,
	CUSTOMIZED_PROCESS,
	CUSTOMIZED_PARAMETER
} CustomizedPart;

/* A row of an AD_UserDef_* table. */
typedef struct Customization
{
	Row *row;
	struct Customization *parent; /* a field's is its tab's, and so on */
} Customization;

/* grants.c */
extern Grants *aig_new_grants(const char *erp_schema, ArrayType *tables,
							  ArrayType *orgs);
extern void aig_grant_by_role(Grants *grants, Datum lists);
extern void aig_grant_personal_data(Grants *grants, const char *choice);
extern TableGrant *aig_find_grant(const Grants *grants, int32 role_id,
								  const char *relname);

/* policy.c */
extern Policy *aig_policy(Grants *grants, int32 user_id, int32 role_id,
						  const char *language);
extern Policy *aig_policy_of_role(Grants *grants, int32 role_id);
extern uint64 aig_policy_version(const Policy *policy);
extern uint32 aig_policy_number(const Policy *policy);
extern int32 aig_policy_sole_user(const Policy *policy);
extern bool aig_policy_suits(const Policy *policy, int32 sole_user);
extern Oid aig_policy_erp(const Policy *policy);
extern int32 aig_policy_client(const Policy *policy);
extern Datum aig_policy_orgs(const Policy *policy);
extern const char *aig_policy_language(const Policy *policy);
extern int aig_policy_max_rows(const Policy *policy);
extern bool aig_policy_records_reads(const Policy *policy, const char *table);

/* user.c */
extern const Standing *aig_standing(Oid erp, int32 user_id);
extern bool aig_holds_role(const Standing *standing, int32 role_id,
						   int32 client_id);

/* customization.c */
extern List *aig_customizations(Policy *policy, CustomizedPart part,
								int32 owner_id);

/* own_rules.c */
extern bool aig_user_has_own_rules(Policy *policy);

/* roles.c */
extern bool aig_role_can_open(Policy *policy, Evidence *evidence,
							  const char *access_table, const char *key,
							  int32 id);
extern bool aig_role_can_report(const Policy *policy, int32 table_id);

/* exports.c */
extern void aig_require_exporting_role(const Policy *policy);
extern void aig_require_exportable(Policy *policy, const char *name,
								   bool is_named);

/* writes.c */
extern bool aig_can_write_column(const Policy *policy, int32 table_id,
								 int32 column_id);
extern bool aig_can_write_org(const Policy *policy, int32 org_id);
extern bool aig_can_write_in_window(Policy *policy, int32 window_id);

/* tables.c */
extern const TablePolicy *aig_table_policy(Policy *policy, Oid relid);
extern TableAccess aig_table_access(Policy *policy, Oid relid);
extern const char *aig_access_reason(TableAccess access);
extern void aig_require_readable(const TablePolicy *table);

/* columns.c */
extern const ColumnPolicy *aig_column_policy(const TablePolicy *policy,
											 AttrNumber attnum);
extern List *aig_withheld_columns(Policy *policy, Oid relid);
extern MaskedColumn *aig_find_mask(List *masks, const char *name);

/* personal.c */
extern const Bitmapset *aig_personal_columns(const TablePolicy *policy);
extern bool aig_gives_pseudonyms(const Policy *policy, Oid type);
extern text *aig_pseudonym(const char *secret, text *value);
extern text *aig_conceal(const Policy *policy, text *value);
extern bool aig_contains_pseudonym(const char *string);

/* variables.c */
extern char *aig_login_variable(Policy *policy, const char *name);
pg_noreturn extern void aig_refuse_rule(const TablePolicy *table,
										const char *code, const char *problem);

/* functions.c */
extern VettedFunction *aig_vetted_function(Policy *policy, Oid funcid);

#endif /* AIG_POLICY_H */
