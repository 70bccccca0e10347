/*
 * leavers.c
 *		Ending for good the sign-in of a person who has been turned away.
 *
 * A token that was refused because its user is inactive or locked, or has lost
 * the role, must stay dead if the user returns.  The call ends the sign-in
 * itself if it can.  But it may run on a standby, or be rolled back, and then
 * only its audit row gets through.  So the worker does the same for each such
 * row that it seals.
 *
 * The row is known by its code, and by naming a sign-in: a token that was dead
 * already names none.  A query can raise that code too, but it has a role.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"

#include "audit/internal.h"
#include "rights/rights.h"

static bool
is_invalid_token(const char *code)
{
	return code != NULL &&
		   strcmp(code, unpack_sql_state(
							ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION)) == 0;
}

static void
end_sign_in(int32 id, const char *reason, bool is_last_resort)
{
	aig_run_as_keeper(psprintf("SELECT end_refused_sign_in(%d, %s, %s)", id,
							   quote_literal_cstr(reason),
							   is_last_resort ? "true" : "false"));
}

void
aig_end_refused_sign_in(const AuditEntry *entry)
{
	if (entry->sign_in_id != NO_ID && entry->role_id == NO_ID &&
		is_invalid_token(entry->error_code) && !XactReadOnly)
		end_sign_in(entry->sign_in_id, entry->error_message, false);
}

void
aig_replay_refusal(const AuditRow *row)
{
	if (!row->isnull[AUDIT_SIGN_IN] && row->isnull[AUDIT_ROLE] &&
		!row->isnull[AUDIT_ERROR_CODE] &&
		is_invalid_token(TextDatumGetCString(row->values[AUDIT_ERROR_CODE])))
		end_sign_in(DatumGetInt32(row->values[AUDIT_SIGN_IN]),
					TextDatumGetCString(row->values[AUDIT_ERROR_MESSAGE]),
					true);
}
