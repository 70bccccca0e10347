/*
 * password.c
 *		Keeping an agent's password out of logs.
 *
 * CREATE ROLE is given the verifier, so that the password is in no statement
 * of ours.  It may be in the administrator's, which PostgreSQL would log
 * beside any error or warning, or for being slow.  A statement with a mistake
 * in it never reaches us, so one that fails is also known by the names in its
 * text.
 */
#include "postgres.h"

#include "access/xact.h"
#include "fmgr.h"
#include "libpq/crypt.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"

#include "identity/identity.h"

PG_FUNCTION_INFO_V1(aig_scram_verifier);
PG_FUNCTION_INFO_V1(aig_hide_statement);

static emit_log_hook_type next_emit_log;
static TimestampTz hidden_statement; /* known by when it started */

/* A verifier is returned as it is. */
Datum
aig_scram_verifier(PG_FUNCTION_ARGS)
{
	char *password = text_to_cstring(PG_GETARG_TEXT_PP(0));

	PG_RETURN_TEXT_P(cstring_to_text(
		encrypt_password(PASSWORD_TYPE_SCRAM_SHA_256, "", password)));
}

/* hide_statement(): log no more of the running statement's text. */
Datum
aig_hide_statement(PG_FUNCTION_ARGS)
{
	hidden_statement = GetCurrentStatementStartTimestamp();
	PG_RETURN_VOID();
}

static bool
may_hold_credential(const char *statement)
{
	return strcasestr(statement, "create_agent") ||
		   strcasestr(statement, "alter_agent") ||
		   strcasestr(statement, "rotate_password") ||
		   (strcasestr(statement, "ai_") && strcasestr(statement, "session"));
}

static void
emit_log(ErrorData *error)
{
	if (hidden_statement != 0 &&
		hidden_statement == GetCurrentStatementStartTimestamp())
	{
		error->hide_stmt = true;
		error->hide_ctx = true;
		if (debug_query_string != NULL && error->message != NULL &&
			strstr(error->message, debug_query_string) != NULL)
			error->output_to_server = false;
	}
	if (error->elevel >= ERROR && debug_query_string != NULL &&
		may_hold_credential(debug_query_string))
		error->hide_stmt = true;
	if (next_emit_log != NULL && error->output_to_server)
		next_emit_log(error);
}

void
aig_password_init(void)
{
	next_emit_log = emit_log_hook;
	emit_log_hook = emit_log;
}
