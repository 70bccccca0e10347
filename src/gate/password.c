/*
 * password.c
 *		An agent's password, in the form that PostgreSQL stores.
 *
 * CREATE ROLE is given the verifier, so that the password itself is in no
 * statement that could be logged or quoted in an error.
 */
#include "postgres.h"

#include "fmgr.h"
#include "libpq/crypt.h"
#include "utils/builtins.h"

PG_FUNCTION_INFO_V1(aig_scram_verifier);

Datum
aig_scram_verifier(PG_FUNCTION_ARGS)
{
	char *password = text_to_cstring(PG_GETARG_TEXT_PP(0));

	PG_RETURN_TEXT_P(cstring_to_text(
		encrypt_password(PASSWORD_TYPE_SCRAM_SHA_256, "", password)));
}
