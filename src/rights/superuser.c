/*
 * superuser.c
 *		Statements that only a superuser may run.
 *
 * docs/security.md lists the functions that come here.  Each writes its own
 * statements, and does not count on its caller being our own SQL.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "catalog/pg_type.h"

#include "rights/rights.h"

PG_FUNCTION_INFO_V1(aig_create_archive);
PG_FUNCTION_INFO_V1(aig_trusting_hba_lines);

/* Returns the first value of the last statement's first row, or NULL. */
char *
aig_run_as_superuser(const char *sql)
{
	MemoryContext caller = CurrentMemoryContext;
	Loan loan = aig_borrow_superuser();
	char *value = NULL;

	SPI_connect();
	SPI_execute(sql, false, 0);
	if (SPI_tuptable != NULL && SPI_processed > 0)
		value = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
	if (value != NULL)
		value = MemoryContextStrdup(caller, value);
	SPI_finish();
	aig_give_back(loan);
	return value;
}

/*
 * create_archive(first bigint, last bigint).  Whoever could create a table in
 * our schema could create a function there too.
 */
Datum
aig_create_archive(PG_FUNCTION_ARGS)
{
	uint64 last = PG_GETARG_INT64(1);
	char *archive =
		psprintf(AIG_SCHEMA ".audit_archive_" UINT64_FORMAT "_" UINT64_FORMAT,
				 (uint64) PG_GETARG_INT64(0), last);

	aig_run_as_superuser(psprintf(
		"CREATE TABLE %s AS SELECT c.position, c.link, a.*"
		" FROM ai_gateway.audit_chain c JOIN ai_gateway.aig_queryaudit a"
		" ON a.aig_queryaudit_uu = c.audit_uu"
		" WHERE c.position <= " UINT64_FORMAT " ORDER BY c.position;"
		"GRANT SELECT ON %s TO ai_gateway_admin",
		archive, last, archive));
	PG_RETURN_TEXT_P(cstring_to_text(archive));
}

/* trusting_hba_lines() RETURNS integer[] */
Datum
aig_trusting_hba_lines(PG_FUNCTION_ARGS)
{
	char *lines = aig_run_as_superuser(
		"SELECT ARRAY(SELECT line_number FROM pg_hba_file_rules"
		" WHERE auth_method = 'trust' AND database <> '{replication}')");

	return OidInputFunctionCall(F_ARRAY_IN, lines, INT4OID, -1);
}
