/*
 * gate.c
 *		The one way in: who is it, may it call, run the tool, audit.
 *
 * Tools are not SECURITY DEFINER.  For the length of a call we become
 * ai_gateway_reader, which can log in nowhere and write nothing, in a
 * security-restricted operation.  The tool runs read-only in a subtransaction
 * that is always rolled back.  A refusal or a failure comes back as a result,
 * not an exception, so that its audit row commits with the caller's statement.
 *
 * Rules and data are read with one fresh snapshot.  A caller who holds an old
 * one gains nothing by it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
#include "compat.h"
#include "gate/gate.h"
#include "gate/sandbox.h"

#define READER_ROLE "ai_gateway_reader"
#define CALL_MEMORY_KEPT (512 * 1024)

/* A view could call a tool; the caches and the limits serve one at a time. */
static bool in_call;

/* Its first block is kept, or malloc() would return the pages after each call.
 */
static MemoryContext
empty_call_context(void)
{
	static MemoryContext context;

	if (context == NULL)
		context = AllocSetContextCreate(
			TopMemoryContext, "ai_gateway call", CALL_MEMORY_KEPT,
			ALLOCSET_DEFAULT_INITSIZE, ALLOCSET_DEFAULT_MAXSIZE);
	MemoryContextReset(context);
	return context;
}

static void
admit(Call *call, const char *login)
{
	Agent *agent = aig_find_agent(login);

	call->agent = agent;
	call->client_id = agent->client_id;
	aig_require_harmless_login(agent);
	call->role_id = aig_choose_role(agent, call->role_id);
	if (call->session != NULL)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("the session is unknown"),
				errhint("Leave out session."));

	aig_set("search_path", agent->search_path);
	aig_impose_limits(&agent->limits);
	call->policy =
		aig_policy(&agent->grants, agent->user_id, call->role_id, "");
	call->client_id = aig_policy_client(call->policy);
}

/* Returns the error that ended the tool, or NULL. */
static ErrorData *
run_in_sandbox(Call *call, const char *login, Tool tool,
			   FunctionCallInfo fcinfo)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;
	volatile bool timed_out;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		in_call = true;
		/* A function that calls us would claim the errors' positions. */
		error_context_stack = NULL;
		XactReadOnly = true;
		/* The statistics views would count the hidden rows that we scan. */
		aig_set("track_counts", "off");
		PushActiveSnapshot(GetLatestSnapshot());

		admit(call, login);
		tool(call, fcinfo);
		timed_out = aig_lift_limits();
	}
	PG_CATCH();
	{
		timed_out = aig_lift_limits();
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();

	in_call = false;
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error == NULL)
		return NULL;
	if (error->sqlerrcode == ERRCODE_QUERY_CANCELED && !timed_out)
		ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED),
				errmsg_internal("%s", error->message));
	aig_explain_failure(error, call->agent, timed_out);
	return error;
}

static AuditEntry
describe_call(const Call *call, const char *login, TimestampTz start,
			  const ErrorData *error)
{
	const Agent *agent = call->agent;
	AuditEntry entry = {
		.uuid = aig_new_uuid(start),
		.created = start,
		.client_id = call->client_id,
		.user_id = agent ? agent->user_id : NO_ID,
		.created_by = agent ? agent->user_id : NO_ID,
		.role_id = call->role_id,
		.agent_id = agent ? agent->id : NO_ID,
		.agent = login,
		.tool = call->tool,
		.sql = call->sql,
		.params = call->params,
		.secured_sql = call->trace.secured_sql,
		.purpose = call->purpose,
		.status = error ? aig_failure_status(error) : "Success",
		.row_count = error ? 0 : call->trace.row_count,
		.elapsed_us = GetCurrentTimestamp() - start,
		.tables = call->trace.tables,
	};

	if (error != NULL)
	{
		entry.error_code = pstrdup(unpack_sql_state(error->sqlerrcode));
		entry.error_message =
			error->detail_log
				? psprintf("%s (%s)", error->message, error->detail_log)
				: error->message;
	}
	return entry;
}

static void
open_envelope(StringInfo out, const char *status)
{
	/* The buffer becomes the json value, so it starts with a varlena header.
	 */
	resetStringInfo(out);
	appendStringInfoSpaces(out, VARHDRSZ);
	appendStringInfo(out, "{\"status\":\"%s\"", status);
}

static void
close_envelope(StringInfo out, AuditEntry *entry)
{
	appendStringInfo(
		out, ",\"elapsed_ms\":" INT64_FORMAT ".%03d,\"audit_id\":\"%s\"}",
		entry->elapsed_us / 1000, (int) (entry->elapsed_us % 1000),
		DatumGetCString(
			DirectFunctionCall1(uuid_out, UUIDPGetDatum(&entry->uuid))));
	SET_VARSIZE(out->data, out->len);
}

Datum
aig_gate(Call *call, Tool tool, FunctionCallInfo fcinfo)
{
	TimestampTz start = GetCurrentTimestamp();
	MemoryContext caller;
	Oid user;
	int security;
	int settings;
	char *login;
	ErrorData *error;
	AuditEntry entry;

	if (in_call)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("a gateway call cannot make another"));

	initStringInfo(&call->out);
	caller = MemoryContextSwitchTo(empty_call_context());

	/* An error that escapes from here on has the abort undo all this. */
	AcceptInvalidationMessages();
	login = GetUserNameFromId(GetSessionUserId(), false);
	GetUserIdAndSecContext(&user, &security);
	SetUserIdAndSecContext(get_role_oid(READER_ROLE, false),
						   security | SECURITY_LOCAL_USERID_CHANGE |
							   SECURITY_RESTRICTED_OPERATION);
	settings = NewGUCNestLevel();
	aig_pin_settings();

	call->client_id = NO_ID;
	open_envelope(&call->out, "Success");
	error = run_in_sandbox(call, login, tool, fcinfo);
	if (error != NULL)
	{
		open_envelope(&call->out, aig_failure_status(error));
		aig_write_failure(&call->out, error);
	}

	entry = describe_call(call, login, start, error);
	aig_audit(&entry);
	close_envelope(&call->out, &entry);

	AtEOXact_GUC(false, settings);
	SetUserIdAndSecContext(user, security);
	MemoryContextSwitchTo(caller);
	empty_call_context();
	return PointerGetDatum(call->out.data);
}
