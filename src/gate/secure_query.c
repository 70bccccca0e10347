/*
 * secure_query.c
 *		The tool ai_secure_query.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "gate/gate.h"

#define MAX_PURPOSE_BYTES 2000
#define MAX_SESSION_BYTES 200

enum
{
	ARG_SQL,
	ARG_PARAMS,
	ARG_ROLE_ID,
	ARG_MAX_ROWS,
	ARG_MAX_BYTES,
	ARG_PURPOSE,
	ARG_SESSION
};

PG_FUNCTION_INFO_V1(ai_secure_query);

/* No value turns a cap off: zero and less mean the usual one. */
static int
cap_argument(FunctionCallInfo fcinfo, int n, int usual, int ceiling)
{
	int asked = PG_ARGISNULL(n) ? 0 : PG_GETARG_INT32(n);

	return Min(asked > 0 ? asked : usual, ceiling);
}

static void
secure_query(Call *call, FunctionCallInfo fcinfo)
{
	const Limits *limits = &call->agent->limits;
	QueryRequest request = {
		.sql = call->sql ? call->sql : "",
		.params = call->params,
		.max_rows = cap_argument(fcinfo, ARG_MAX_ROWS, limits->default_rows,
								 limits->max_rows),
		.row_ceiling = limits->max_rows,
		.max_bytes = cap_argument(fcinfo, ARG_MAX_BYTES, limits->max_bytes,
								  limits->max_bytes) -
					 AIG_ENVELOPE_BYTES,
		.max_value_chars = limits->max_value_chars,
	};

	aig_run_query(call->policy, &request, &call->trace, &call->out);
}

Datum
ai_secure_query(PG_FUNCTION_ARGS)
{
	Call call = {
		.tool = "ai_secure_query",
		.sql = aig_text_argument(fcinfo, ARG_SQL, AIG_MAX_INPUT_BYTES),
		.params =
			PG_ARGISNULL(ARG_PARAMS) ? NULL : PG_GETARG_JSONB_P(ARG_PARAMS),
		.purpose = aig_text_argument(
			fcinfo, ARG_PURPOSE, MAX_PURPOSE_BYTES - MAX_MULTIBYTE_CHAR_LEN),
		.session = aig_text_argument(fcinfo, ARG_SESSION, MAX_SESSION_BYTES),
		.role_id = aig_id_argument(fcinfo, ARG_ROLE_ID),
	};

	return aig_gate(&call, secure_query, fcinfo);
}
