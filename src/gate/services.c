/*
 * services.c
 *		What a tool that is written in SQL can ask of the gate.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "gate/gate.h"

PG_FUNCTION_INFO_V1(aig_query_for_tool);
PG_FUNCTION_INFO_V1(aig_this_call);
PG_FUNCTION_INFO_V1(aig_attach_faults);
PG_FUNCTION_INFO_V1(aig_refuse_until_sql);

/*
 * run_query(sql text, params jsonb, max_rows integer): the fields of
 * ai_secure_query.
 */
Datum
aig_query_for_tool(PG_FUNCTION_ARGS)
{
	Call *call = aig_current_call();
	QueryRequest request =
		aig_query_request(call, text_to_cstring(PG_GETARG_TEXT_PP(0)),
						  PG_ARGISNULL(1) ? NULL : PG_GETARG_JSONB_P(1),
						  PG_ARGISNULL(2) ? 0 : PG_GETARG_INT32(2));
	StringInfoData fields;
	MemoryContext caller;
	Loan loan;

	initStringInfo(&fields);
	request.is_generated = true;

	/* The trace must outlive the function that calls us. */
	caller = MemoryContextSwitchTo(call->context);
	loan = aig_borrow(READER_ROLE, call->agent->search_path);
	aig_run_query(call->policy, &request, &call->trace, &fields);
	aig_give_back(loan);
	MemoryContextSwitchTo(caller);

	fields.data[0] = '{';
	appendStringInfoChar(&fields, '}');
	PG_RETURN_TEXT_P(cstring_to_text(fields.data));
}

static char *
id_text(int32 id)
{
	return id != NO_ID ? psprintf("%d", id) : NULL;
}

static char *
left_text(int64 left, int64 budget, int64 unit)
{
	return budget != NO_BUDGET ? psprintf(INT64_FORMAT, left / unit) : NULL;
}

/* this_call(): for a tool in SQL, the fields of the type "tool_call". */
Datum
aig_this_call(PG_FUNCTION_ARGS)
{
	const Call *call = aig_current_call();
	const AuditEntry *entry = &call->entry;
	const Ticket *ticket = &call->ticket;
	char *fields[] = {
		id_text(entry->agent_id),
		id_text(entry->client_id),
		id_text(entry->role_id),
		id_text(entry->user_id),
		id_text(call->caller.person_id),
		unconstify(char *, call->caller.key_source),
		id_text(entry->session_id),
		unconstify(char *, aig_policy_language(call->policy)),
		id_text(ticket->calls_left),
		left_text(ticket->left.rows, ticket->budget.rows, 1),
		left_text(ticket->left.bytes, ticket->budget.bytes, 1),
		left_text(ticket->left.time_us, ticket->budget.time_us, 1000),
		DatumGetCString(
			DirectFunctionCall1(uuid_out, UUIDPGetDatum(&entry->uuid))),
		id_text(call->limits.max_rows),
		id_text(entry->sign_in_id),
	};
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE ||
		desc->natts > (int) lengthof(fields))
		elog(ERROR, "this_call() has another result type");
	PG_RETURN_DATUM(HeapTupleGetDatum(
		BuildTupleFromCStrings(TupleDescGetAttInMetadata(desc), fields)));
}

/* attach_faults(faults json): to the error that the tool is about to raise. */
Datum
aig_attach_faults(PG_FUNCTION_ARGS)
{
	Call *call = aig_current_call();

	call->faults = MemoryContextStrdup(call->context,
									   text_to_cstring(PG_GETARG_TEXT_PP(0)));
	PG_RETURN_VOID();
}

/* refuse_until(free_at timestamptz, message text): as the rate limit does. */
Datum
aig_refuse_until_sql(PG_FUNCTION_ARGS)
{
	ThrowErrorData(
		aig_refuse_until(&aig_current_call()->ticket, PG_GETARG_TIMESTAMPTZ(0),
						 text_to_cstring(PG_GETARG_TEXT_PP(1)), ""));
	PG_RETURN_VOID();
}
