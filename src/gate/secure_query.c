/*
 * secure_query.c
 *		From the gate into the query path: ai_secure_query, and the tools like
 * it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "nodes/value.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "gate/gate.h"

/* No value turns a cap off: zero and less mean the usual one. */
static int
cap(int asked, int usual, int ceiling)
{
	return Min(asked > 0 ? asked : usual, ceiling);
}

QueryRequest
aig_query_request(const Call *call, const char *sql, Jsonb *params,
				  int max_rows)
{
	const Limits *limits = &call->limits;

	return (QueryRequest){
		.sql = sql ? sql : "",
		.params = params,
		.max_rows = cap(max_rows, limits->default_rows, limits->max_rows),
		.row_ceiling = limits->max_rows,
		.max_bytes = cap(aig_id_argument(call, "max_bytes"), limits->max_bytes,
						 limits->max_bytes) -
					 AIG_ENVELOPE_BYTES,
		.max_value_chars = limits->max_value_chars,
	};
}

/* A caller is warned only of what is the caller's own doing. */
static WarningScope
warning_scope(const Call *call, const QueryRequest *request)
{
	if (!request->is_generated || request->sql == call->tool.sql)
		return WARN_OF_ALL;
	if (aig_argument(call, "filter") || aig_argument(call, "order_by") ||
		aig_argument(call, "expand"))
		return WARN_OF_CONDITIONS;
	return WARN_OF_NOTHING;
}

/* For the query whose rows are the call's result. */
void
aig_answer_query(Call *call, QueryRequest *request)
{
	request->warn_of = warning_scope(call, request);
	request->only_plan = call->only_checks;
	if (call->is_export)
		aig_ask_for_all(call, request);
	XactReadOnly = true;
	aig_run_query(call->policy, request, &call->trace, &call->out);
}

void
aig_secure_query(Call *call)
{
	QueryRequest request = aig_query_request(
		call, call->entry.sql, aig_json_argument(call, "params"),
		aig_id_argument(call, "max_rows"));

	aig_answer_query(call, &request);
}

void
aig_run_as(Call *call)
{
	aig_secure_query(call);
	appendStringInfoString(&call->out, ",\"secured_sql\":");
	escape_json(&call->out, strVal(linitial(call->trace.secured_sql)));
}

/* A published query's arguments, up to "top", are its $1, $2 and so on. */
void
aig_run_published_query(Call *call)
{
	StringInfoData params;
	QueryRequest request;
	ListCell *cell;

	initStringInfo(&params);
	foreach(cell, call->tool.parameters)
	{
		const char *name = ((Parameter *) lfirst(cell))->name;
		const Argument *argument = aig_argument(call, name);

		if (strcmp(name, "top") == 0)
			break;
		appendStringInfoString(&params, params.len > 0 ? "," : "");
		if (argument != NULL)
			aig_write_argument(&params, argument);
		else
			appendStringInfoString(&params, "null");
	}

	request = aig_query_request(
		call, call->tool.sql,
		DatumGetJsonbP(DirectFunctionCall1(
			jsonb_in, CStringGetDatum(psprintf("[%s]", params.data)))),
		aig_id_argument(call, "top"));
	request.is_generated = true;
	aig_answer_query(call, &request);
}
