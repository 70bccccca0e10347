/*
 * gate.h
 *		The one way in: every tool is run by aig_gate().
 */
#ifndef AIG_GATE_H
#define AIG_GATE_H

#include "fmgr.h"

#include "gate/agent.h"
#include "query/query.h"

typedef struct Call Call;

/* Appends its fields to call->out, each after a comma, or raises an error. */
typedef void (*Tool)(Call *call, FunctionCallInfo fcinfo);

struct Call
{
	/* What was asked.  Text is NULL and ids are NO_ID where left out. */
	const char *tool;
	const char *sql;
	Jsonb *params;
	const char *purpose;
	const char *session;
	int32 role_id;

	/* Set by the gate, as far as it gets. */
	Agent *agent;
	Policy *policy;
	int32 client_id;
	StringInfoData out;

	/* Set by the tool. */
	QueryTrace trace;
};

/* What the gate appends to a tool's fields, at most. */
#define AIG_ENVELOPE_BYTES 80

extern Datum aig_gate(Call *call, Tool tool, FunctionCallInfo fcinfo);

/* failure.c */
extern const char *aig_failure_status(const ErrorData *error);
extern void aig_explain_failure(ErrorData *error, const Agent *agent,
								bool timed_out);
extern void aig_write_failure(StringInfo out, const ErrorData *error);

/* arguments.c */
extern char *aig_text_argument(FunctionCallInfo fcinfo, int n, int max_bytes);
extern int32 aig_id_argument(FunctionCallInfo fcinfo, int n);

#endif /* AIG_GATE_H */
