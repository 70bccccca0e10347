/*
 * secure_query.c
 *		The tool ai_secure_query, and its twin for administrators.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/json.h"

#include "gate/gate.h"

/* No value turns a cap off: zero and less mean the usual one. */
static int
cap_argument(const Call *call, const char *name, int usual, int ceiling)
{
	int asked = aig_id_argument(call, name);

	return Min(asked > 0 ? asked : usual, ceiling);
}

void
aig_secure_query(Call *call)
{
	const Limits *limits = &call->limits;
	QueryRequest request = {
		.sql = call->entry.sql ? call->entry.sql : "",
		.params = aig_json_argument(call, "params"),
		.max_rows = cap_argument(call, "max_rows", limits->default_rows,
								 limits->max_rows),
		.row_ceiling = limits->max_rows,
		.max_bytes = cap_argument(call, "max_bytes", limits->max_bytes,
								  limits->max_bytes) -
					 AIG_ENVELOPE_BYTES,
		.max_value_chars = limits->max_value_chars,
	};

	XactReadOnly = true;
	aig_run_query(call->policy, &request, &call->trace, &call->out);
}

void
aig_run_as(Call *call)
{
	aig_secure_query(call);
	appendStringInfoString(&call->out, ",\"secured_sql\":");
	escape_json(&call->out, call->trace.secured_sql);
}
