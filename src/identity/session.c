/*
 * session.c
 *		Taking up a session, and showing sessions in the ERP.
 *
 * A session is a row of ai_gateway.session, found by the hash of its token. To
 * "publish" it is to give it a row in the ERP's AD_Session.  That takes an id
 * from AD_Sequence, whose row every ERP login must lock too.  A caller with an
 * open transaction could hold that lock for as long as it liked, so we publish
 * only as the transaction commits.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "identity/identity.h"
#include "rights/rights.h"

PG_FUNCTION_INFO_V1(aig_publish_at_commit);

static bool publishing_due;

TokenHash
aig_token_hash(const char *token)
{
	bytea *digest = DatumGetByteaPP(
		DirectFunctionCall1(sha256_bytea, CStringGetTextDatum(token)));
	TokenHash hash = {0};

	hex_encode(VARDATA_ANY(digest), PG_SHA256_DIGEST_LENGTH, hash.hex);
	return hash;
}

static Row *
find_session(const char *token)
{
	TokenHash hash = aig_token_hash(token);

	return aig_read_row(NULL, (Search){aig_own_namespace(), "session",
									   "token_hash", .text = hash.hex});
}

/* NO_ID unless it is a session of this person's. */
int32
aig_session_role(const char *token, int32 person_id)
{
	Row *session = find_session(token);

	return session != NULL && aig_row_id(session, "person_id") == person_id
			   ? aig_row_id(session, "ad_role_id")
			   : NO_ID;
}

static void
require(bool condition, const char *problem)
{
	if (!condition)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("the session %s", problem),
			errhint(
				"Open another with ai_open_session(), or leave out session."));
}

/*
 * The ERP ends a session by marking its row, as it does for all of a user's
 * when their password is reset.  A twin that is yet to be written ends
 * nothing.
 */
static bool
is_ended_in_erp(const Agent *agent, const Row *session)
{
	int32 twin_id = aig_row_id(session, "ad_session_id");
	Row *twin;

	if (twin_id == NO_ID)
		return false;
	twin = aig_read_row(NULL, (Search){agent->grants->erp, "ad_session",
									   "ad_session_id", twin_id});
	return twin == NULL || aig_row_flag(twin, "processed") ||
		   !aig_row_flag(twin, "isactive");
}

/* Gives the call the session's role, language and person. */
void
aig_join_session(const Agent *agent, const char *token, Caller *caller,
				 AuditEntry *entry)
{
	Row *session = find_session(token);
	int32 person_id;

	require(session != NULL && aig_row_id(session, "agent_id") == agent->id &&
				(!agent->is_admitted ||
				 aig_row_id(session, "person_id") == caller->person_id),
			"is unknown");
	entry->session_id = aig_row_id(session, "session_id");
	require(aig_row_time(session, "closed") == DT_NOEND, "has been closed");
	require(aig_row_time(session, "expires") > GetCurrentTimestamp(),
			"has expired");
	require(!is_ended_in_erp(agent, session), "has been ended in the ERP");
	require(entry->role_id == NO_ID ||
				entry->role_id == aig_row_id(session, "ad_role_id"),
			"has another role");

	person_id = aig_row_id(session, "person_id");
	if (person_id != NO_ID && !agent->is_admitted)
	{
		caller->key_source = aig_key_source(agent, person_id);
		require(caller->key_source != NULL &&
					strcmp(caller->key_source,
						   aig_row_text(session, "key_source")) == 0,
				"was opened with a signing key that has been withdrawn");
	}
	caller->person_id = person_id;
	caller->language = aig_row_text(session, "language");
	entry->role_id = aig_row_id(session, "ad_role_id");
}

/* What is not published now, the worker publishes later. */
static void
end_transaction(XactEvent event, void *arg)
{
	bool due = publishing_due;

	publishing_due = false;
	if (!due || event != XACT_EVENT_PRE_COMMIT || XactReadOnly)
		return;
	PushActiveSnapshot(GetTransactionSnapshot());
	aig_run_as_keeper("SELECT publish_sessions()");
	PopActiveSnapshot();
}

/* publish_at_commit() */
Datum
aig_publish_at_commit(PG_FUNCTION_ARGS)
{
	static bool callback_registered;

	if (!callback_registered)
		RegisterXactCallback(end_transaction, NULL);
	callback_registered = true;
	publishing_due = true;
	PG_RETURN_VOID();
}
