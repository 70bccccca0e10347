/*
 * login.c
 *		Making, changing and dropping an agent's PostgreSQL login.
 *
 * A role with CREATEROLE could, before PostgreSQL 16, take over almost any
 * other.  So these run as a superuser, and each refuses a role that is not a
 * plain login of our own making.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "commands/dbcommands.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "rights/rights.h"

/* A login's comment is this, and the name of its database. */
#define OUR_MARK "ai_gateway agent of "

PG_FUNCTION_INFO_V1(aig_create_login);
PG_FUNCTION_INFO_V1(aig_require_plain_login);
PG_FUNCTION_INFO_V1(aig_set_login_limits);
PG_FUNCTION_INFO_V1(aig_set_login_password);
PG_FUNCTION_INFO_V1(aig_set_login_term);
PG_FUNCTION_INFO_V1(aig_end_connections);
PG_FUNCTION_INFO_V1(aig_drop_login);

/* Returns its name, quoted. */
static const char *
plain_login(Oid login)
{
	char *name = GetUserNameFromId(login, false);

	if (aig_run_as_superuser(psprintf(
			"SELECT 1 FROM pg_roles r JOIN pg_shdescription d"
			" ON d.objoid = r.oid AND d.classoid = 'pg_authid'::regclass"
			" WHERE r.oid = %u AND starts_with(description, '" OUR_MARK "')"
			" AND NOT (rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication OR rolbypassrls)"
			" AND NOT EXISTS (SELECT FROM pg_auth_members WHERE member = r.oid)",
			login)) == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg(
				"role \"%s\" was not made by create_agent(), or has since been given privileges",
				name),
			errhint(
				"A superuser must take the privileges back, or drop the role."));
	return quote_identifier(name);
}

static char *
literal_argument(FunctionCallInfo fcinfo, int number)
{
	return quote_literal_cstr(text_to_cstring(PG_GETARG_TEXT_PP(number)));
}

/* create_login_role(name text, verifier text) */
Datum
aig_create_login(PG_FUNCTION_ARGS)
{
	const char *login =
		quote_identifier(text_to_cstring(PG_GETARG_TEXT_PP(0)));
	char *database = get_database_name(MyDatabaseId);

	aig_run_as_superuser(
		psprintf("CREATE ROLE %s LOGIN CONNECTION LIMIT 50 PASSWORD %s", login,
				 literal_argument(fcinfo, 1)));
	aig_run_as_superuser(
		psprintf("COMMENT ON ROLE %s IS %s", login,
				 quote_literal_cstr(psprintf(OUR_MARK "%s", database))));
	aig_run_as_superuser(psprintf("GRANT CONNECT ON DATABASE %s TO %s",
								  quote_identifier(database), login));
	aig_run_as_superuser(
		psprintf("ALTER ROLE %s SET search_path = " AIG_SCHEMA, login));
	PG_RETURN_VOID();
}

/* require_plain_login(login regrole) */
Datum
aig_require_plain_login(PG_FUNCTION_ARGS)
{
	plain_login(PG_GETARG_OID(0));
	PG_RETURN_VOID();
}

/* set_login_limits(login regrole, timeout_seconds integer) */
Datum
aig_set_login_limits(PG_FUNCTION_ARGS)
{
	const char *login = plain_login(PG_GETARG_OID(0));

	aig_run_as_superuser(psprintf(
		"ALTER ROLE %s SET statement_timeout = '%ds';"
		"ALTER ROLE %s SET idle_in_transaction_session_timeout = '5min';"
		"ALTER ROLE %s SET temp_file_limit = '1GB'",
		login, PG_GETARG_INT32(1), login, login));
	PG_RETURN_VOID();
}

/* set_login_password(login regrole, verifier text) */
Datum
aig_set_login_password(PG_FUNCTION_ARGS)
{
	const char *login =
		plain_login(PG_ARGISNULL(0) ? InvalidOid : PG_GETARG_OID(0));

	aig_run_as_superuser(
		PG_ARGISNULL(1)
			? psprintf("ALTER ROLE %s NOLOGIN PASSWORD NULL", login)
			: psprintf("ALTER ROLE %s PASSWORD %s", login,
					   literal_argument(fcinfo, 1)));
	PG_RETURN_VOID();
}

/*
 * set_login_term(login regrole, valid_until timestamptz, can_log_in boolean),
 * where a NULL for the last leaves that as it is.
 */
Datum
aig_set_login_term(PG_FUNCTION_ARGS)
{
	const char *login =
		plain_login(PG_ARGISNULL(0) ? InvalidOid : PG_GETARG_OID(0));
	const char *until = "infinity";
	const char *attribute = "";

	/* JSON's form of a time reads back the same under any DateStyle. */
	if (!PG_ARGISNULL(1))
		until =
			JsonEncodeDateTime(NULL, PG_GETARG_DATUM(1), TIMESTAMPTZOID, NULL);
	if (!PG_ARGISNULL(2))
		attribute = PG_GETARG_BOOL(2) ? "LOGIN" : "NOLOGIN";
	aig_run_as_superuser(psprintf("ALTER ROLE %s %s VALID UNTIL %s", login,
								  attribute, quote_literal_cstr(until)));
	PG_RETURN_VOID();
}

/* end_connections(login regrole) */
Datum
aig_end_connections(PG_FUNCTION_ARGS)
{
	plain_login(PG_GETARG_OID(0));
	if (aig_is_rehearsing())
		PG_RETURN_VOID();
	aig_run_as_superuser(psprintf(
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usesysid = %u",
		PG_GETARG_OID(0)));
	PG_RETURN_VOID();
}

/* drop_login_role(login regrole) */
Datum
aig_drop_login(PG_FUNCTION_ARGS)
{
	const char *login = plain_login(PG_GETARG_OID(0));

	aig_run_as_superuser(
		psprintf("DROP OWNED BY %s; DROP ROLE %s", login, login));
	PG_RETURN_VOID();
}
