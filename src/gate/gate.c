/*
 * gate.c
 *		The one way in: who is it, may it call, run the tool, audit.
 *
 *	read	arguments.c, tools.c
 *	admit	admission.c: by_name.c, agent.c, token.c, usage.c, session.c,
 *			signature.c
 *	run		secure_query.c or sql_tools.c, under settings.c and limits.c;
 *			running.c can stop it
 *	answer	failure.c, envelope.c; export.c for a file
 *	audit	record.c
 *
 * Every tool's SQL function is aig_tool(), and none is SECURITY DEFINER.  For
 * the length of a call we become ai_gateway_reader, which can log in nowhere
 * and write nothing, in a security-restricted operation.  The tool runs
 * read-only in a subtransaction that is rolled back, unless it is one of the
 * few that write to our own tables.  A refusal or a failure comes back as a
 * result, not an exception, so that its audit row commits with the caller's
 * statement.
 *
 * Rules and data are read with one fresh snapshot.  A caller who holds an old
 * one gains nothing by it.  If a migration gets in the way, attempts.c starts
 * that part of the call again.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/resowner.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "gate/gate.h"
#include "policy/snapshot.h"

#define CALL_MEMORY_KEPT (512 * 1024)

PG_FUNCTION_INFO_V1(aig_tool);

/* A view could call a tool; the caches and the limits serve one at a time. */
static Call *current;

Call *
aig_current_call(void)
{
	if (current == NULL || current->stage != STAGE_TOOL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("no gateway call is under way"));
	return current;
}

/* The first block is kept, or malloc() would give back the pages each time. */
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
enter(Call *call)
{
	aig_name_target(call);
	aig_pass_door(call);
}

static void
run_tool(Call *call)
{
	aig_take_policy(call);
	aig_write_notice(call);
	if (call->is_export)
		aig_begin_export(call);
	else
		aig_write_page_url(call);
	call->tool.run(call);
	aig_require_sendable(&call->out);
	if (call->is_export)
		aig_end_export(call);
}

static void
admit_and_run(Call *call)
{
	int lost_ms;
	Limits left;

	/* A function that calls us would claim the errors' positions. */
	error_context_stack = NULL;
	/* The statistics views would count the hidden rows that we scan. */
	aig_set("track_counts", "off");
	aig_set(AIG_CHECK_SNAPSHOTS, "on");

	/* In this order, a revocation either is seen or finds us running. */
	aig_begin_running(call->login);
	lost_ms = aig_attempt(call, enter);

	call->stage = STAGE_IDENTITY;
	left = call->limits;
	left.timeout_ms = Max(left.timeout_ms - lost_ms, 1);
	aig_limit_time(&left);
	aig_attempt(call, aig_admit);

	call->stage = STAGE_TOOL;
	aig_set("search_path", call->agent->search_path);
	aig_limit_space(&call->limits);
	aig_attempt(call, run_tool);
}

/* Returns the error that ended the call, or NULL. */
static ErrorData *
run_in_sandbox(Call *call, bool *cancelled)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	int level = GetCurrentTransactionNestLevel();
	ErrorData *volatile error = NULL;
	volatile bool timed_out;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		current = call;
		admit_and_run(call);
		timed_out = aig_lift_limits();
	}
	PG_CATCH();
	{
		timed_out = aig_lift_limits();
		current = NULL;
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();

	current = NULL;
	if (aig_end_running())
		error = aig_refusal(ERRCODE_INSUFFICIENT_PRIVILEGE,
							"the call was stopped by the administrator",
							"Do not retry; ask the administrator.");
	if (error == NULL && call->wrote)
		ReleaseCurrentSubTransaction();

	/* A limit can strike while a tool handles an error in a subtransaction. */
	while (GetCurrentTransactionNestLevel() > level)
		RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	*cancelled = error != NULL &&
				 error->sqlerrcode == ERRCODE_QUERY_CANCELED && !timed_out;
	if (error != NULL && !*cancelled)
		aig_explain_failure(error, call, timed_out);
	return error;
}

/* A result that is more than the budget has left gives way to a refusal. */
static void
answer_and_charge(Call *call, const ErrorData *error)
{
	AuditEntry *entry = &call->entry;
	bool may_refuse = error == NULL && !call->wrote && !call->tool.is_free;
	ErrorData *refusal;

	entry->elapsed_us = GetCurrentTimestamp() - entry->created;
	if (error != NULL)
		call->file = NULL;
	aig_note_outcome(call, error);
	aig_write_envelope(call, error);
	if (call->ticket.is_open && call->ticket.retry_after == 0)
		entry->bytes =
			call->out.len - VARHDRSZ + (call->file ? call->file->len : 0);

	refusal = aig_settle(
		&call->ticket,
		(Spending){entry->row_count, entry->bytes, entry->elapsed_us},
		may_refuse);
	if (refusal != NULL)
	{
		entry->bytes = 0;
		call->file = NULL;
		aig_note_outcome(call, refusal);
		aig_write_envelope(call, refusal);
	}
}

static void
pass_gate(Call *call)
{
	bool cancelled;
	ErrorData *error;

	aig_note_request(call);
	aig_open_envelope(call, "Success");
	error = run_in_sandbox(call, &cancelled);
	if (call->only_checks && !cancelled)
	{
		aig_write_verdict(call, error);
		aig_note_error(call, error);
		error = NULL;
	}
	answer_and_charge(call, error);
	if (aig_record_call(call, cancelled))
		aig_write_envelope(call, error);
	aig_end_refused_sign_in(&call->entry);
	if (cancelled)
		ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED),
				errmsg_internal("%s", error->message));
}

Datum
aig_tool(PG_FUNCTION_ARGS)
{
	Call call = {.login = GetSessionUserId(),
				 .caller = {.person_id = NO_ID, .language = ""}};
	MemoryContext caller;
	Oid user;
	int security;
	int settings;

	if (current != NULL)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("a gateway call cannot make another"));

	initStringInfo(&call.out);
	call.context = empty_call_context();
	caller = MemoryContextSwitchTo(call.context);
	AcceptInvalidationMessages();
	call.tool = aig_tool_of_function(fcinfo->flinfo->fn_oid);
	call.entry =
		aig_new_entry(GetUserNameFromId(call.login, false), call.tool.name);
	call.arguments = aig_read_arguments(&call.tool, fcinfo);
	call.is_packed = strcmp(call.tool.name, "ai_call_tool") == 0;

	/* An error that escapes from here on has the abort undo all this. */
	GetUserIdAndSecContext(&user, &security);
	SetUserIdAndSecContext(get_role_oid(READER_ROLE, false),
						   security | SECURITY_LOCAL_USERID_CHANGE |
							   SECURITY_RESTRICTED_OPERATION);
	settings = NewGUCNestLevel();
	aig_pin_settings();

	pass_gate(&call);

	AtEOXact_GUC(false, settings);
	SetUserIdAndSecContext(user, security);
	MemoryContextSwitchTo(caller);
	if (fcinfo->flinfo->fn_retset)
		aig_return_export(&call, fcinfo);
	empty_call_context();
	return fcinfo->flinfo->fn_retset ? 0 : PointerGetDatum(call.out.data);
}
