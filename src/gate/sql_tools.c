/*
 * sql_tools.c
 *		Running the tools that are written in SQL.
 *
 * The body of ai_whoami is the internal function tool_whoami, and so on.  It
 * returns either a JSON object of the result's fields, or a "statement", whose
 * rows are the result.  It runs read-only, as ai_gateway_tool, which can read
 * the dictionary and no business table.  For business data it has only the
 * query path: a statement, or run_query() in services.c.
 *
 * A tool that writes has a second function, store_<name>, which takes the first
 * one's JSON, and gives the result.  The first is rolled back before it runs, so
 * the caller is left with no lock on a table of the ERP.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"

#include "dictionary/access.h"
#include "gate/adviser.h"
#include "gate/gate.h"

/* The worker makes the grants: in a caller's transaction they could stay locked. */
static void
require_erp_privileges(void)
{
	if (aig_has_erp_privileges())
		return;
	aig_seal_waiting();
	AcceptInvalidationMessages();
	if (!aig_has_erp_privileges())
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"the gateway has lost its privileges on the ERP's dictionary"),
			errhint(
				"Ask the administrator to run ai_gateway.checkup() on the primary server, which restores them."));
}

static Loan
become_tool(const Call *call)
{
	char *erp = get_namespace_name(aig_policy_erp(call->policy));

	return aig_borrow(TOOL_ROLE, psprintf("pg_catalog, " AIG_INTERNAL_SCHEMA
										  ", %s, pg_temp",
										  quote_identifier(erp)));
}

static Datum
invoke(Call *call, HeapTuple function)
{
	Form_pg_proc form = (Form_pg_proc) GETSTRUCT(function);
	LOCAL_FCINFO(fcinfo, FUNC_MAX_ARGS);
	FmgrInfo flinfo;
	ListCell *cell;
	Loan loan;
	Datum result;

	fmgr_info(form->oid, &flinfo);
	InitFunctionCallInfoData(*fcinfo, &flinfo, form->pronargs,
							 DEFAULT_COLLATION_OID, NULL, NULL);
	foreach(cell, aig_parameters_of(function))
	{
		Parameter *parameter = lfirst(cell);
		const Argument *argument = aig_argument(call, parameter->name);

		if (argument != NULL && argument->type != parameter->type)
			elog(ERROR, "argument \"%s\" of %s has another type",
				 parameter->name, NameStr(form->proname));
		fcinfo->args[foreach_current_index(cell)] =
			(NullableDatum){argument ? argument->value : 0, argument == NULL};
	}

	aig_lend_policy(call->policy);
	loan = become_tool(call);
	result = FunctionCallInvoke(fcinfo);
	aig_give_back(loan);
	if (fcinfo->isnull)
		elog(ERROR, "%s returned NULL", NameStr(form->proname));
	return result;
}

/* Without its privileges the tool role has no advice, and the error stands. */
char *
aig_advise(const char *function, const char *name, const char *sources)
{
	Call *call = aig_current_call();
	HeapTuple row = aig_function_row(AIG_INTERNAL_SCHEMA, function);
	Form_pg_proc form = (Form_pg_proc) GETSTRUCT(row);
	LOCAL_FCINFO(fcinfo, 2);
	FmgrInfo flinfo;
	Loan loan;
	Datum hint;

	if (!aig_has_erp_privileges())
		return NULL;
	fmgr_info(form->oid, &flinfo);
	InitFunctionCallInfoData(*fcinfo, &flinfo, form->pronargs,
							 DEFAULT_COLLATION_OID, NULL, NULL);
	fcinfo->args[0] = (NullableDatum){CStringGetTextDatum(name), false};
	fcinfo->args[1] = (NullableDatum){
		sources ? CStringGetTextDatum(sources) : 0, sources == NULL};

	aig_lend_policy(call->policy);
	loan = become_tool(call);
	hint = FunctionCallInvoke(fcinfo);
	aig_give_back(loan);
	return fcinfo->isnull ? NULL : TextDatumGetCString(hint);
}

/* Stripping the nulls strips the blanks as well. */
static void
write_fields(Call *call, Datum json)
{
	text *object = DatumGetTextPP(OidFunctionCall1(F_JSON_STRIP_NULLS, json));
	int fields = (int) (VARSIZE_ANY_EXHDR(object) - strlen("{}"));

	if (!call->tool.is_uncapped && !call->wrote &&
		call->out.len + fields + AIG_ENVELOPE_BYTES > call->limits.max_bytes)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the result has %d bytes, and the limit is %d", fields,
				   call->limits.max_bytes),
			errhint(
				"Ask for less at a time, with the tool's arguments for paging or choosing."));
	if (fields > 0)
		appendStringInfoChar(&call->out, ',');
	appendBinaryStringInfo(&call->out, VARDATA_ANY(object) + 1, fields);
}

/* A field of a value of the type "statement"; 0 if it is NULL. */
static Datum
field(Datum statement, const char *name)
{
	bool isnull;
	Datum value =
		GetAttributeByName(DatumGetHeapTupleHeader(statement), name, &isnull);

	return isnull ? 0 : value;
}

/*
 * Count the rows that $expand has nested in a result.  The result's own rows
 * are JSON arrays, so each object among them is a nested row.
 */
static int
count_nested_rows(const char *json)
{
	bool in_string = false;
	int count = 0;

	for (const char *c = strstr(json, "],\"rows\":["); *c != '\0'; c++)
	{
		if (*c == '\\')
			c++;
		else if (*c == '"')
			in_string = !in_string;
		else if (*c == '{' && !in_string)
			count++;
	}
	return count;
}

/* The statement of a tool that takes "skip" has it as its OFFSET. */
static void
note_paging(const Call *call, QueryRequest *request)
{
	ListCell *cell;

	foreach(cell, call->tool.parameters)
		if (strcmp(((Parameter *) lfirst(cell))->name, "skip") == 0)
			request->is_paged = true;
	request->skipped = Max(aig_id_argument(call, "skip"), 0);
}

static void
run_statement(Call *call, Datum statement)
{
	Datum params = field(statement, "params");
	Datum fields = field(statement, "fields");
	bool has_nested_rows = DatumGetBool(field(statement, "has_nested_rows"));
	int64 rows_before = call->trace.row_count; /* of the body's own queries */
	QueryRequest request =
		aig_query_request(call, TextDatumGetCString(field(statement, "sql")),
						  params ? DatumGetJsonbP(params) : NULL,
						  DatumGetInt32(field(statement, "max_rows")));

	request.is_generated = true;
	note_paging(call, &request);
	if (has_nested_rows)
		request.max_value_chars = call->limits.max_bytes;
	if (fields != 0)
		write_fields(call, fields);
	aig_answer_query(call, &request);

	if (has_nested_rows && !call->only_checks)
		call->trace.row_count += count_nested_rows(call->out.data + VARHDRSZ);
	if (call->trace.row_count - rows_before > call->limits.max_rows)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("with what is expanded, the result has more than %d rows",
				   call->limits.max_rows),
			errhint("Lower top, or give each child table a $top."));
}

static Datum
invoke_and_roll_back(Call *call, HeapTuple function)
{
	ResourceOwner owner = CurrentResourceOwner;
	volatile Datum result = 0;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(call->context);
	XactReadOnly = true;
	PG_TRY();
	{
		result = invoke(call, function);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(call->context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(call->context);
	CurrentResourceOwner = owner;

	if (error != NULL)
		ReThrowError(error);
	return result;
}

static void
run_writing_tool(Call *call, HeapTuple function, HeapTuple store)
{
	Datum prepared;
	Datum result;
	Loan loan;

	if (XactReadOnly && !call->only_checks)
		ereport(
			ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
			errmsg("%s cannot run in a read-only transaction",
				   call->tool.name),
			errhint(
				"Call it on the primary server, in a transaction that may write."));
	prepared = invoke_and_roll_back(call, function);
	if (call->only_checks)
		return;
	call->wrote = true;
	loan = become_tool(call);
	result = OidFunctionCall1Coll(((Form_pg_proc) GETSTRUCT(store))->oid,
								  DEFAULT_COLLATION_OID, prepared);
	aig_give_back(loan);
	write_fields(call, result);
}

void
aig_run_sql_tool(Call *call)
{
	const char *name =
		call->tool.name + (call->tool.impersonates ? 0 : strlen("ai_"));
	HeapTuple function =
		aig_function_row(AIG_INTERNAL_SCHEMA, psprintf("tool_%s", name));
	HeapTuple store =
		aig_function_row(AIG_INTERNAL_SCHEMA, psprintf("store_%s", name));

	if (function == NULL)
		elog(ERROR, "no function serves %s", call->tool.name);
	require_erp_privileges();
	if (store != NULL)
	{
		run_writing_tool(call, function, store);
		return;
	}

	XactReadOnly = true;
	if (((Form_pg_proc) GETSTRUCT(function))->prorettype == JSONOID)
		write_fields(call, invoke(call, function));
	else
		run_statement(call, invoke(call, function));
}
