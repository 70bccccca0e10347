/*
 * password.c
 *		Turning a password into what PostgreSQL stores.
 *
 * CREATE ROLE and ALTER ROLE are given a SCRAM verifier, so that the password
 * is in no statement of ours.  server_log.c deals with the administrator's own
 * statement.
 */
#include "postgres.h"

#include "fmgr.h"
#include "libpq/crypt.h"
#include "utils/builtins.h"

PG_FUNCTION_INFO_V1(aig_scram_verifier);

/* scram_verifier(password text): one that is a verifier already is kept. */
Datum
aig_scram_verifier(PG_FUNCTION_ARGS)
{
	char *password = text_to_cstring(PG_GETARG_TEXT_PP(0));

	PG_RETURN_TEXT_P(cstring_to_text(
		encrypt_password(PASSWORD_TYPE_SCRAM_SHA_256, "", password)));
}
