/*
 * export.c
 *		ai_export: all the rows of a query or a figure, as a file.
 *
 * An export is a call of the tool that it names (by_name.c), with larger caps
 * on its result.  The whole file is made, charged and audited before its first
 * byte leaves, so the caller gets all of it or a refusal, and neither a
 * rollback nor hanging up takes anything back.
 *
 * The function returns a set, so that a client need not hold the file: first
 * the envelope, less its rows, and then the file in pieces.
 */
#include "postgres.h"

#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/tuplestore.h"

#include "gate/csv.h"
#include "gate/gate.h"

#define MAX_ROWS 250000
#define MAX_MEGABYTES 100
#define MAX_BYTES (MAX_MEGABYTES * 1024 * 1024)
#define PIECE_BYTES (64 * 1024)

/* Before the tool runs. */
void
aig_begin_export(Call *call)
{
	if (call->entry.oauth_client != NULL)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("an assistant's connection cannot export"),
			errhint("The user can download the file from the answer's page."));
	if (!call->tool.has_page)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("the result of %s cannot be exported", call->tool.name),
			errhint(
				"Export a query, a figure, a report or a published query."));
	aig_require_exporting_role(call->policy);

	call->limits.max_rows = Min(MAX_ROWS, aig_policy_max_rows(call->policy));
	call->limits.max_bytes = call->limits.max_value_chars = MAX_BYTES;
	call->arguments = list_delete_ptr(
		list_copy(call->arguments),
		unconstify(Argument *, aig_find_argument(call->arguments, "skip")));
	call->entry.must_flush = true;
}

/* For the query whose rows are the file's: whatever page it was asked for. */
void
aig_ask_for_all(Call *call, QueryRequest *request)
{
	request->max_rows = call->limits.max_rows;
	request->max_bytes = call->limits.max_bytes;
	call->trace.truncated = false;
}

static void
require_whole(const Call *call)
{
	int max_rows = call->limits.max_rows;

	if (!call->trace.truncated)
		return;
	if (call->trace.row_count >= max_rows)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the result has more than the %d rows that %s", max_rows,
				   max_rows < MAX_ROWS
					   ? "the ERP allows the role at a time (MaxQueryRecords)"
					   : "an export may have"),
			errhint("Export it in parts, such as a month at a time."));
	ereport(
		ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
		errmsg("the result is larger than %d MiB, or holds binary data",
			   MAX_MEGABYTES),
		errhint(
			"Select fewer columns or rows, and write binary data with encode()."));
}

/* After the tool has run: its rows move from the result to the file. */
void
aig_end_export(Call *call)
{
	List *named;
	ListCell *cell;

	require_whole(call);
	call->file = makeStringInfo();
	named = aig_move_rows_to_csv(&call->out, VARHDRSZ, call->file);
	if (call->file->len == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the result is not a table"),
				errhint("Name a report, or select at least one column."));

	foreach(cell, call->trace.tables)
		aig_require_exportable(call->policy, strVal(lfirst(cell)),
							   list_member(named, lfirst(cell)));
}

static void
put_text(ReturnSetInfo *set, const char *data, int length)
{
	Datum value = PointerGetDatum(cstring_to_text_with_len(data, length));

	tuplestore_putvalues(set->setResult, set->setDesc, &value, &(bool){false});
	pfree(DatumGetPointer(value));
}

/* A piece ends between characters, and SQL_ASCII may hold UTF-8. */
void
aig_return_export(const Call *call, FunctionCallInfo fcinfo)
{
	ReturnSetInfo *set = (ReturnSetInfo *) fcinfo->resultinfo;
	const StringInfoData *file = call->file;
	int encoding = GetDatabaseEncoding() == PG_SQL_ASCII
					   ? PG_UTF8
					   : GetDatabaseEncoding();
	int length;

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	put_text(set, call->out.data + VARHDRSZ, call->out.len - VARHDRSZ);
	for (int at = 0; file != NULL && at < file->len; at += length)
	{
		length = file->len - at;
		if (length > PIECE_BYTES)
			length = pg_encoding_mbcliplen(encoding, file->data + at, length,
										   PIECE_BYTES);
		put_text(set, file->data + at, length);
	}
}
