/*
 * variables.c
 *		Context variables in table validation rules.
 *
 * As in the ERP, substitution is textual: quotes in a value are doubled and
 * none are added.  A variable with no value and no default refuses the table.
 * The rule's text may name hidden records, so it goes to the audit only.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "parser/scansup.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "policy/internal.h"

#define SYSCONFIG_PREFIX "$sysconfig."
#define ENVIRONMENT_PREFIX "$env."

void
aig_refuse_rule(const TablePolicy *table, const char *code,
				const char *problem)
{
	ereport(
		ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
		errmsg(
			"permission denied for table \"%s\": its validation rule cannot be evaluated",
			table->name),
		errdetail_log("%s in: %s", problem, code),
		errhint(
			"Ask the administrator to correct the rule; the audit has the cause."));
}

static bool
starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static char *
trim(char *text)
{
	char *end = text + strlen(text);

	while (scanner_isspace(*text))
		text++;
	while (end > text && scanner_isspace(end[-1]))
		*--end = '\0';
	return text;
}

/* The last "name=value" line for this name in one role, else "value". */
static char *
predefined_in_role(const Role *role, const char *name, char *value)
{
	char *lines = aig_row_has(role->row, "predefinedcontextvariables")
					  ? aig_row_text(role->row, "predefinedcontextvariables")
					  : NULL;
	char *line;

	while ((line = strsep(&lines, "\n")) != NULL)
	{
		char *key = strsep(&line, "=");
		size_t length;

		if (line == NULL || strcmp(trim(key), name) != 0)
			continue;
		value = trim(line);
		length = strlen(value);
		if (length >= 2 && (value[0] == '"' || value[0] == '\'') &&
			value[length - 1] == value[0])
			value = pnstrdup(value + 1, length - 2);
	}
	return value;
}

/* Directly included roles first, the role's own last; the later wins. */
static char *
predefined(const Policy *policy, const char *name)
{
	char *value = NULL;
	ListCell *cell;

	foreach(cell, policy->role->included)
		value = predefined_in_role(lfirst(cell), name, value);
	return predefined_in_role(policy->role, name, value);
}

/* An agent picks no org at login: take the first that the ERP would offer. */
static int32
login_org(const Policy *policy)
{
	const Role *role = policy->role;

	if (role->orgs == NIL || aig_row_flag(role->row, "isaccessallorgs"))
		return 0;
	return linitial_int(role->orgs);
}

static char *
org_list(const Policy *policy)
{
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	foreach(cell, policy->role->orgs)
		appendStringInfo(&text, "%s%d", text.len ? "," : "", lfirst_int(cell));
	return text.data;
}

/* The start of today.  What is built on it expires at the next midnight. */
static char *
today(Table *table)
{
	Datum date = DirectFunctionCall1(
		timestamptz_date, TimestampTzGetDatum(GetCurrentTimestamp()));
	Datum tomorrow = DirectFunctionCall1(
		date_timestamptz, DateADTGetDatum(DatumGetDateADT(date) + 1));

	aig_evidence_expires(table->evidence, DatumGetTimestampTz(tomorrow));
	return psprintf("%s 00:00:00",
					DatumGetCString(DirectFunctionCall1(date_out, date)));
}

/* A column of the row with this key; NULL if either does not exist. */
static char *
look_up(Table *table, const char *name, const char *key, const char *id,
		const char *column)
{
	Row *row;

	if (id == NULL || *id == '\0' || id[strspn(id, "0123456789")] != '\0')
		return NULL;
	row = aig_read_row(table->evidence,
					   ErpSearch(table->owner, name, key, pg_strtoint32(id),
								 .optional = true));
	return row && aig_row_has(row, column) ? aig_row_text(row, column) : NULL;
}

static char *
accounting_value(Table *table, const char *name)
{
	char *schema =
		look_up(table, "ad_clientinfo", "ad_client_id",
				psprintf("%d", table->owner->client_id), "c_acctschema1_id");

	if (strcmp(name, "C_AcctSchema_ID") == 0)
		return schema;
	if (strcmp(name, "C_Currency_ID") == 0)
		return look_up(table, "c_acctschema", "c_acctschema_id", schema,
					   "c_currency_id");
	return NULL;
}

static char *
user_id_text(Table *table)
{
	table->is_personal = true;
	return psprintf("%d", table->owner->user_id);
}

static char *
login_value(Table *table, const char *name)
{
	const Policy *policy = table->owner;
	const struct
	{
		const char *name;
		const Row *row;
		const char *column;
	} fields[] = {
		{"AD_Client_ID", policy->client, "ad_client_id"},
		{"AD_Client_Name", policy->client, "name"},
		{"AD_Role_ID", policy->role->row, "ad_role_id"},
		{"AD_Role_Name", policy->role->row, "name"},
		{"ShowAdvanced", policy->role->row, "isaccessadvanced"},
		{"ShowAcct", policy->role->row, "isshowacct"},
		{"User_Level", policy->role->row, "userlevel"},
	};

	if (strcmp(name, "AD_User_ID") == 0 || strcmp(name, "SalesRep_ID") == 0)
		return user_id_text(table);
	if (strcmp(name, "AD_User_Name") == 0)
		return look_up(table, "ad_user", "ad_user_id", user_id_text(table),
					   "name");
	if (strcmp(name, "AD_Language") == 0)
		return unconstify(char *, aig_policy_language(policy));
	if (strcmp(name, "AD_Org_ID") == 0)
		return psprintf("%d", login_org(policy));
	if (strcmp(name, "User_Org") == 0)
		return org_list(policy);
	if (strcmp(name, "Date") == 0)
		return today(table);
	for (size_t i = 0; i < lengthof(fields); i++)
		if (strcmp(name, fields[i].name) == 0)
			return aig_row_text(fields[i].row, fields[i].column);
	return NULL;
}

static char *
plain_value(Table *table, const char *name)
{
	switch (name[0])
	{
		case '+':
			return predefined(table->owner, name + 1);
		case '$':
			return accounting_value(table, name + 1);
		case '#':
			return login_value(table, name + 1);
		default:
			return login_value(table, name);
	}
}

/* For SQL in the dictionary other than rules; NULL if it has no value. */
char *
aig_login_variable(Policy *policy, const char *name)
{
	Table none = {.owner = policy, .evidence = aig_new_evidence()};
	char *value = plain_value(&none, name);

	if (value != NULL && strcmp(name + (*name == '#'), "AD_User_Name") == 0)
		return text_to_cstring(aig_conceal(policy, cstring_to_text(value)));
	return value;
}

/* X_ID.Column: a column of the row of table X that the variable names. */
static char *
referenced_value(Table *table, const char *name, const char *column)
{
	const char *bare = name + strspn(name, "#$+");
	char *key = asc_tolower(bare, strlen(bare));
	size_t length = strlen(key);

	if (length <= 3 || strcmp(key + length - 3, "_id") != 0)
		return NULL;
	if (strcmp(key, "salesrep_id") == 0)
		key = "ad_user_id";
	return look_up(table, pnstrdup(key, strlen(key) - 3), key,
				   plain_value(table, name),
				   asc_tolower(column, strlen(column)));
}

/* The value of what stands between two @ signs. */
static char *
variable_value(Table *table, const char *code, char *variable)
{
	char *fallback = variable;
	char *name = strsep(&fallback, ":");
	char *value;

	/* The application server's environment is unknown here, not empty. */
	if (starts_with(name, ENVIRONMENT_PREFIX))
		aig_refuse_rule(&table->policy, code,
						psprintf("@%s@ is not available", name));

	if (starts_with(name, SYSCONFIG_PREFIX))
		value = aig_sysconfig(table->owner, table->evidence,
							  name + strlen(SYSCONFIG_PREFIX),
							  login_org(table->owner));
	else
	{
		char *column = pstrdup(name);
		char *reference = strsep(&column, ".");

		value = column ? referenced_value(table, reference, column)
					   : plain_value(table, name);
	}

	if (value == NULL || *value == '\0')
		value = fallback;
	if (value == NULL || *value == '\0')
		aig_refuse_rule(&table->policy, code,
						psprintf("@%s@ has no value", name));
	return value;
}

char *
aig_resolve_variables(Table *table, const char *code)
{
	char *rest = pstrdup(code);
	StringInfoData sql;

	initStringInfo(&sql);
	for (;;)
	{
		char *variable;

		appendStringInfoString(&sql, strsep(&rest, "@"));
		if (rest == NULL)
			return sql.data;

		variable = strsep(&rest, "@");
		if (rest == NULL)
			aig_refuse_rule(&table->policy, code, "an @ has no partner");
		if (*variable == '\0')
		{
			appendStringInfoChar(&sql, '@');
			continue;
		}

		for (char *c = variable_value(table, code, variable); *c; c++)
		{
			if (*c == '\'')
				appendStringInfoChar(&sql, '\'');
			appendStringInfoChar(&sql, *c);
		}
	}
}
