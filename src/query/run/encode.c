/*
 * encode.c
 *		Running a plan into JSON, within the caps.
 *
 * Rows are written as the executor makes them, and the executor is stopped at
 * the first that does not fit, so memory is bounded by the result's cap.  We do
 * not pass the executor a row count instead, because it then uses no parallel
 * workers.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "compat.h"
#include "query/advice/advice.h"
#include "query/pipeline.h"

typedef struct Encoder
{
	DestReceiver receiver; /* must be first */
	const QueryRequest *request;
	StringInfo out;
	MemoryContext row_context;
	ValueWriter **writers;
	const char *warnings; /* the whole field, or "" */

	int nrows;
	int *row_starts;   /* where in "out" each row begins */
	int first_cut_row; /* the first with a shortened value */
	bool hit_rows;
	bool hit_bytes;
} Encoder;

static char *
type_name(Oid type)
{
	Oid element = get_element_type(type);
	HeapTuple tuple = SearchSysCache1(
		TYPEOID, ObjectIdGetDatum(OidIsValid(element) ? element : type));
	char *name;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type);
	name =
		psprintf("%s%s", NameStr(((Form_pg_type) GETSTRUCT(tuple))->typname),
				 OidIsValid(element) ? "[]" : "");
	ReleaseSysCache(tuple);
	return name;
}

static void
write_columns(Encoder *encoder, TupleDesc desc)
{
	StringInfo out = encoder->out;

	encoder->writers = palloc(desc->natts * sizeof(ValueWriter *));
	appendStringInfoString(out, ",\"columns\":[");
	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(desc, i);

		appendStringInfoString(out, i > 0 ? ",{\"name\":" : "{\"name\":");
		escape_json(out, NameStr(column->attname));
		appendStringInfoString(out, ",\"type\":");
		escape_json(out, type_name(column->atttypid));
		appendStringInfoChar(out, '}');
		encoder->writers[i] = aig_value_writer(
			column->atttypid, encoder->request->max_value_chars);
	}
	appendStringInfoString(out, "],\"rows\":[");
}

static void
drop_last_row(Encoder *encoder)
{
	StringInfo out = encoder->out;

	out->len = encoder->row_starts[--encoder->nrows];
	out->data[out->len] = '\0';
	encoder->hit_bytes = true;
}

static bool
receive_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	Encoder *encoder = (Encoder *) receiver;
	StringInfo out = encoder->out;
	int max_bytes = encoder->request->max_bytes;
	MemoryContext caller;

	if (encoder->nrows == encoder->request->max_rows)
	{
		encoder->hit_rows = true;
		return false;
	}

	slot_getallattrs(slot);
	caller = MemoryContextSwitchTo(encoder->row_context);
	encoder->row_starts[encoder->nrows] = out->len;
	appendStringInfoString(out, encoder->nrows > 0 ? ",[" : "[");
	for (int i = 0; i < slot->tts_nvalid && out->len <= max_bytes; i++)
	{
		if (i > 0)
			appendStringInfoCharMacro(out, ',');
		if (slot->tts_isnull[i])
			appendBinaryStringInfo(out, "null", 4);
		else if (aig_write_value(encoder->writers[i], slot->tts_values[i],
								 out))
			encoder->first_cut_row =
				Min(encoder->first_cut_row, encoder->nrows);
	}
	appendStringInfoCharMacro(out, ']');
	encoder->nrows++;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(encoder->row_context);

	if (out->len > max_bytes)
		drop_last_row(encoder);
	return !encoder->hit_bytes;
}

static void
write_names(StringInfo out, const char *field, List *names)
{
	ListCell *cell;

	appendStringInfo(out, ",\"%s\":[", field);
	foreach(cell, names)
	{
		if (foreach_current_index(cell) > 0)
			appendStringInfoChar(out, ',');
		escape_json(out, strVal(lfirst(cell)));
	}
	appendStringInfoChar(out, ']');
}

/* Say what is missing from the result.  Each sentence ends in a space. */
static void
write_note(const Encoder *encoder, const Pipeline *pipeline, StringInfo note)
{
	const QueryRequest *request = encoder->request;
	ListCell *cell;

	if (encoder->hit_bytes)
		appendStringInfo(
			note,
			"More rows exist than fit the byte limit (max_bytes). Select fewer columns, %s. ",
			request->is_generated
				? "or narrow the request"
				: "aggregate, or page with ORDER BY and OFFSET");
	else if (encoder->hit_rows &&
			 request->max_rows == aig_policy_max_rows(pipeline->policy))
		appendStringInfo(
			note,
			"More rows exist than the %d that the ERP allows the role at a time (MaxQueryRecords). %s. ",
			request->max_rows,
			request->is_generated ? "Narrow the request"
								  : "Aggregate, or filter");
	else if (encoder->hit_rows && request->is_generated)
		appendStringInfo(
			note,
			"More rows exist than the row limit of %d. Narrow the request, raise top (up to %d), or page with skip where the tool has it. ",
			request->max_rows, request->row_ceiling);
	else if (encoder->hit_rows)
		appendStringInfo(
			note,
			"More rows exist than the row limit of %d. Aggregate, filter, %sor page with ORDER BY and OFFSET. ",
			request->max_rows,
			request->max_rows < request->row_ceiling
				? psprintf("raise max_rows (up to %d), ", request->row_ceiling)
				: "");
	if (encoder->first_cut_row < encoder->nrows)
		appendStringInfo(
			note,
			"Values were cut: the limit is %d characters, and binary data shows only its start. Read the rest with substr(). ",
			request->max_value_chars);
	foreach(cell, pipeline->secured.redacted_in_logic)
		appendStringInfo(
			note,
			"%s is masked, so joining, filtering, grouping or sorting on it used the mask, not the value. ",
			strVal(lfirst(cell)));
}

static bool
is_truncated(const Encoder *encoder)
{
	return encoder->hit_rows || encoder->hit_bytes ||
		   encoder->first_cut_row < encoder->nrows;
}

static void
write_summary(const Encoder *encoder, const Pipeline *pipeline, StringInfo out)
{
	StringInfoData note;

	appendStringInfo(out, "],\"row_count\":%d,\"truncated\":%s",
					 encoder->nrows, is_truncated(encoder) ? "true" : "false");
	if (encoder->request->is_paged && encoder->nrows > 0 &&
		(encoder->hit_rows || encoder->hit_bytes))
		appendStringInfo(out, ",\"next_skip\":" INT64_FORMAT,
						 (int64) encoder->request->skipped + encoder->nrows);
	write_names(out, "tables", pipeline->secured.tables);
	write_names(out, "partial", pipeline->secured.partial);
	write_names(out, "redacted", pipeline->secured.redacted);
	if (pipeline->secured.pseudonyms != NIL)
		write_names(out, "pseudonyms", pipeline->secured.pseudonyms);
	appendStringInfoString(out, encoder->warnings);

	initStringInfo(&note);
	write_note(encoder, pipeline, &note);
	if (note.len > 0)
	{
		note.data[note.len - 1] = '\0';
		appendStringInfoString(out, ",\"note\":");
		escape_json(out, note.data);
	}
}

/* The summary counts toward the cap too; rows give way to it. */
static void
finish(Encoder *encoder, const Pipeline *pipeline)
{
	StringInfo out = encoder->out;
	StringInfoData summary;

	initStringInfo(&summary);
	write_summary(encoder, pipeline, &summary);
	while (encoder->nrows > 0 &&
		   out->len + summary.len > encoder->request->max_bytes)
	{
		drop_last_row(encoder);
		resetStringInfo(&summary);
		write_summary(encoder, pipeline, &summary);
	}
	appendBinaryStringInfo(out, summary.data, summary.len);
}

/* The names are copied, since a kept plan may not outlive the call. */
static void
add_to_trace(const Encoder *encoder, Pipeline *pipeline)
{
	QueryTrace *trace = pipeline->trace;

	trace->row_count += encoder->nrows;
	trace->truncated |= is_truncated(encoder);
	trace->partial = list_concat_unique(trace->partial,
										copyObject(pipeline->secured.partial));
	trace->redacted = list_concat_unique(
		trace->redacted, copyObject(pipeline->secured.redacted));
}

void
aig_run_and_encode(Pipeline *pipeline, ParamListInfo params,
				   const QueryRequest *request, StringInfo out)
{
	Encoder encoder = {.receiver = *None_Receiver,
					   .request = request,
					   .out = out,
					   .first_cut_row = INT_MAX};
	QueryDesc *desc;

	encoder.receiver.receiveSlot = receive_row;
	encoder.row_starts = palloc(request->max_rows * sizeof(int));
	encoder.row_context = AllocSetContextCreate(
		CurrentMemoryContext, "ai_gateway row", ALLOCSET_DEFAULT_SIZES);

	encoder.warnings = aig_warnings_field(pipeline, request->max_bytes);

	desc = CreateQueryDesc(pipeline->secured.plan, pipeline->sql,
						   GetActiveSnapshot(), InvalidSnapshot,
						   &encoder.receiver, params, NULL, 0);
	ExecutorStart(desc, 0);
	write_columns(&encoder, desc->tupDesc);
	compat_run_executor(desc, 0);
	ExecutorFinish(desc);
	ExecutorEnd(desc);
	FreeQueryDesc(desc);

	finish(&encoder, pipeline);
	add_to_trace(&encoder, pipeline);
}
