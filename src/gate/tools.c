/*
 * tools.c
 *		The tools, and running those that are written in SQL.
 *
 * ai_whoami is served by the SQL function tool_whoami, and so on.  That takes
 * those of the tool's arguments that it needs, under the same names, and
 *returns a JSON object of the result's fields.  It runs as the reader,
 *read-only, unless it is SECURITY DEFINER, which is how a tool says that it
 *writes.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_proc.h"
#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "parser/parse_func.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/syscache.h"

#include "dictionary/access.h"
#include "gate/gate.h"

#define PUBLIC_PREFIX "ai_"
#define SERVING_PREFIX "tool_"

PG_FUNCTION_INFO_V1(aig_this_call);

static void run_sql_tool(Call *call);

/* Any other is written in SQL, and needs a grant. */
static const Tool special_tools[] = {
	{"ai_secure_query", aig_secure_query},
	{"run_as", aig_run_as, .impersonates = true},
	{"ai_whoami", run_sql_tool, .is_free = true},
	{"ai_health", run_sql_tool, .is_free = true},
	{"ai_validate_session", run_sql_tool, .is_free = true},
	{"ai_close_session", run_sql_tool, .is_free = true},
};

Tool
aig_find_tool(const char *name)
{
	for (size_t i = 0; i < lengthof(special_tools); i++)
		if (strcmp(name, special_tools[i].name) == 0)
			return special_tools[i];
	return (Tool){name, run_sql_tool};
}

static void
allow_writing(Call *call, bool writes)
{
	if (writes && XactReadOnly)
		ereport(
			ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
			errmsg("%s cannot run in a read-only transaction",
				   call->tool.name),
			errhint(
				"Call it on the primary server, in a transaction that may write."));
	call->wrote = writes;
	XactReadOnly = !writes;
}

static Datum
call_serving_function(Call *call)
{
	char *name =
		psprintf(SERVING_PREFIX "%s", call->tool.name + strlen(PUBLIC_PREFIX));
	Oid funcid = LookupFuncName(
		list_make2(makeString(AIG_SCHEMA), makeString(name)), -1, NULL, false);
	HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(funcid));
	LOCAL_FCINFO(fcinfo, FUNC_MAX_ARGS);
	FmgrInfo flinfo;
	Oid *types;
	char **names;
	char *modes;
	int count = get_func_arg_info(function, &types, &names, &modes);
	Datum result;

	allow_writing(call, ((Form_pg_proc) GETSTRUCT(function))->prosecdef);
	ReleaseSysCache(function);

	fmgr_info(funcid, &flinfo);
	InitFunctionCallInfoData(*fcinfo, &flinfo, count, DEFAULT_COLLATION_OID,
							 NULL, NULL);
	for (int i = 0; i < count; i++)
	{
		const Argument *argument = aig_argument(call, names[i]);

		if (argument != NULL && argument->type != types[i])
			elog(ERROR, "argument \"%s\" of %s has another type", names[i],
				 name);
		fcinfo->args[i] =
			(NullableDatum){argument ? argument->value : 0, argument == NULL};
	}

	aig_lend_policy(call->policy);
	result = FunctionCallInvoke(fcinfo);
	if (fcinfo->isnull)
		elog(ERROR, "%s returned NULL", name);
	return result;
}

/* Stripping the nulls strips the blanks as well. */
static void
run_sql_tool(Call *call)
{
	text *object = DatumGetTextPP(
		OidFunctionCall1(F_JSON_STRIP_NULLS, call_serving_function(call)));
	int fields = (int) (VARSIZE_ANY_EXHDR(object) - strlen("{}"));

	if (call->out.len + fields + AIG_ENVELOPE_BYTES > call->limits.max_bytes)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the result is longer than the limit of %d bytes",
					   call->limits.max_bytes),
				errhint("Ask for less at a time."));
	if (fields > 0)
		appendStringInfoChar(&call->out, ',');
	appendBinaryStringInfo(&call->out, VARDATA_ANY(object) + 1, fields);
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

/* this_call(): for a tool in SQL, the fields of the type "call". */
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
		id_text(call->person_id),
		unconstify(char *, call->key_source),
		id_text(entry->session_id),
		unconstify(char *, aig_policy_language(call->policy)),
		id_text(ticket->calls_left),
		left_text(ticket->left.rows, ticket->budget.rows, 1),
		left_text(ticket->left.bytes, ticket->budget.bytes, 1),
		left_text(ticket->left.time_us, ticket->budget.time_us, 1000),
	};
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE ||
		desc->natts > (int) lengthof(fields))
		elog(ERROR, "this_call() has another result type");
	PG_RETURN_DATUM(HeapTupleGetDatum(
		BuildTupleFromCStrings(TupleDescGetAttInMetadata(desc), fields)));
}
