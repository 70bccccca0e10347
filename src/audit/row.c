/*
 * row.c
 *		An audit row, and its one encoding as bytes.
 *
 * The encoding is what the journal stores and what a row's MAC covers, so it
 * is fixed for good, and is the same on every platform and after a restore.
 * For each column that is not NULL, in order: its number in one byte, its
 * length in four, and its value.  Integers, booleans and times take eight
 * bytes, in network order; numeric and jsonb are their text.  As NULLs leave
 * no trace, a column can be added without disturbing old rows.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "libpq/pqformat.h"
#include "utils/builtins.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"

#include "audit/internal.h"

static const Oid column_types[AUDIT_COLUMNS] = {
	[AUDIT_ID] = INT8OID,
	[AUDIT_UUID] = UUIDOID,
	[AUDIT_CREATED] = TIMESTAMPTZOID,
	[AUDIT_CLIENT] = INT4OID,
	[AUDIT_ORG] = INT4OID,
	[AUDIT_CREATED_BY] = INT4OID,
	[AUDIT_USER] = INT4OID,
	[AUDIT_ROLE] = INT4OID,
	[AUDIT_PROVIDER] = INT4OID,
	[AUDIT_AGENT] = TEXTOID,
	[AUDIT_TOOL] = TEXTOID,
	[AUDIT_SQL] = TEXTOID,
	[AUDIT_PARAMS] = JSONBOID,
	[AUDIT_SECURED_SQL] = TEXTOID,
	[AUDIT_PURPOSE] = TEXTOID,
	[AUDIT_STATUS] = TEXTOID,
	[AUDIT_ERROR_CODE] = TEXTOID,
	[AUDIT_ERROR_MESSAGE] = TEXTOID,
	[AUDIT_ROW_COUNT] = INT8OID,
	[AUDIT_TIME] = NUMERICOID,
	[AUDIT_TABLES] = TEXTOID,
	[AUDIT_ROLLED_BACK] = BOOLOID,
	[AUDIT_BYTES] = INT8OID,
	[AUDIT_CALLS] = INT8OID,
	[AUDIT_SESSION] = INT4OID,
	[AUDIT_ALERT] = BOOLOID,
	[AUDIT_MAC] = BYTEAOID,
	[AUDIT_TRUNCATED] = BOOLOID,
	[AUDIT_PARTIAL] = TEXTOID,
	[AUDIT_REDACTED] = TEXTOID,
	[AUDIT_WARNINGS] = TEXTOID,
	[AUDIT_SIGN_IN] = INT4OID,
	[AUDIT_CLIENT_NAME] = TEXTOID,
	[AUDIT_OAUTH_CLIENT] = TEXTOID,
	[AUDIT_CLIENT_ADDRESS] = TEXTOID,
	[AUDIT_ROWS_READ] = JSONBOID,
};

/*
 * The lowest UUID of version 7 for a time.  Such a UUID begins with the
 * milliseconds since 1970, so an index on it is in order of time.
 */
pg_uuid_t
aig_first_uuid_at(TimestampTz when)
{
	uint64 milliseconds =
		(when + (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * USECS_PER_DAY) /
		1000;
	pg_uuid_t uuid = {0};

	for (int i = 0; i < 6; i++)
		uuid.data[i] = (unsigned char) (milliseconds >> (40 - 8 * i));
	uuid.data[6] = 0x70;
	uuid.data[8] = 0x80;
	return uuid;
}

Oid
aig_column_type(AuditColumn column)
{
	return column_types[column];
}

bool
aig_is_row_of(const AuditRow *row, const char *tool)
{
	return !row->isnull[AUDIT_TOOL] &&
		   strcmp(TextDatumGetCString(row->values[AUDIT_TOOL]), tool) == 0;
}

void
aig_check_audit_columns(TupleDesc desc)
{
	for (int i = 0; i < AUDIT_COLUMNS; i++)
		if (i >= desc->natts ||
			TupleDescAttr(desc, i)->atttypid != column_types[i])
			ereport(
				ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("column %d of AIG_QueryAudit has been altered", i + 1),
				errhint("Restore the table from a backup."));
}

static AuditRow *
empty_row(void)
{
	AuditRow *row = palloc0(sizeof(AuditRow));

	memset(row->isnull, true, sizeof(row->isnull));
	return row;
}

void
aig_set_column(AuditRow *row, AuditColumn column, Datum value)
{
	row->values[column] = value;
	row->isnull[column] = false;
}

static void
set_id(AuditRow *row, AuditColumn column, int32 id)
{
	if (id != NO_ID)
		aig_set_column(row, column, Int32GetDatum(id));
}

static void
set_text(AuditRow *row, AuditColumn column, const char *text)
{
	if (text != NULL)
		aig_set_column(row, column, CStringGetTextDatum(text));
}

/* Joins a list of String nodes; NULL if it is empty. */
char *
aig_join_strings(List *strings, const char *separator)
{
	StringInfoData text;
	ListCell *cell;

	if (strings == NIL)
		return NULL;
	initStringInfo(&text);
	foreach(cell, strings)
	{
		appendStringInfoString(&text, text.len > 0 ? separator : "");
		appendStringInfoString(&text, strVal(lfirst(cell)));
	}
	return text.data;
}

/* The id and the MAC are given when the row is inserted. */
AuditRow *
aig_entry_to_row(const AuditEntry *entry)
{
	AuditRow *row = empty_row();

	aig_set_column(row, AUDIT_UUID, UUIDPGetDatum(&entry->uuid));
	aig_set_column(row, AUDIT_CREATED, TimestampTzGetDatum(entry->created));
	set_id(row, AUDIT_CLIENT, entry->client_id);
	set_id(row, AUDIT_ORG, 0);
	set_id(row, AUDIT_CREATED_BY, entry->created_by);
	set_id(row, AUDIT_USER, entry->user_id);
	set_id(row, AUDIT_ROLE, entry->role_id);
	set_id(row, AUDIT_PROVIDER, entry->agent_id);
	set_text(row, AUDIT_AGENT, entry->login);
	set_text(row, AUDIT_TOOL, entry->tool);
	set_text(row, AUDIT_SQL, entry->sql);
	if (entry->params != NULL)
		aig_set_column(row, AUDIT_PARAMS, JsonbPGetDatum(entry->params));
	set_text(row, AUDIT_SECURED_SQL, entry->secured_sql);
	set_text(row, AUDIT_PURPOSE, entry->purpose);
	set_text(row, AUDIT_STATUS, entry->status);
	set_text(row, AUDIT_ERROR_CODE, entry->error_code);
	set_text(row, AUDIT_ERROR_MESSAGE, entry->error_message);
	aig_set_column(row, AUDIT_ROW_COUNT, Int64GetDatum(entry->row_count));
	aig_set_column(
		row, AUDIT_TIME,
		NumericGetDatum(int64_div_fast_to_numeric(entry->elapsed_us, 3)));
	set_text(row, AUDIT_TABLES, aig_join_strings(entry->tables, ", "));
	aig_set_column(row, AUDIT_ROLLED_BACK, BoolGetDatum(false));
	aig_set_column(row, AUDIT_BYTES, Int64GetDatum(entry->bytes));
	aig_set_column(row, AUDIT_CALLS, Int64GetDatum(1));
	set_id(row, AUDIT_SESSION, entry->session_id);
	aig_set_column(row, AUDIT_ALERT, BoolGetDatum(entry->alert));
	aig_set_column(row, AUDIT_TRUNCATED, BoolGetDatum(entry->truncated));
	set_text(row, AUDIT_PARTIAL, aig_join_strings(entry->partial, ", "));
	set_text(row, AUDIT_REDACTED, aig_join_strings(entry->redacted, ", "));
	set_text(row, AUDIT_WARNINGS, aig_join_strings(entry->warnings, ", "));
	set_id(row, AUDIT_SIGN_IN, entry->sign_in_id);
	set_text(row, AUDIT_CLIENT_NAME, entry->client_name);
	set_text(row, AUDIT_OAUTH_CLIENT, entry->oauth_client);
	set_text(row, AUDIT_CLIENT_ADDRESS, entry->client_address);
	if (entry->rows_read != NULL)
		aig_set_column(row, AUDIT_ROWS_READ, JsonbPGetDatum(entry->rows_read));
	return row;
}

void
aig_row_from_slot(AuditRow *row, TupleTableSlot *slot)
{
	slot_getallattrs(slot);
	memcpy(row->values, slot->tts_values, sizeof(row->values));
	memcpy(row->isnull, slot->tts_isnull, sizeof(row->isnull));
}

/* Room is made once for all three parts, and mostly there is enough. */
static inline void
encode_bytes(StringInfo out, AuditColumn column, const void *data, int length)
{
	int needed = (int) (sizeof(uint8) + sizeof(uint32)) + length;

	if (needed >= out->maxlen - out->len)
		enlargeStringInfo(out, needed);
	pq_writeint8(out, column);
	pq_writeint32(out, length);
	memcpy(out->data + out->len, data, length);
	out->len += length;
}

static inline void
encode_integer(StringInfo out, AuditColumn column, int64 value)
{
	uint64 bytes = pg_hton64(value);

	encode_bytes(out, column, &bytes, sizeof(bytes));
}

static void
encode_value(StringInfo out, AuditColumn column, Datum value)
{
	Oid type = column_types[column];
	text *string;
	char *written;

	switch (type)
	{
		case BOOLOID:
			encode_integer(out, column, DatumGetBool(value));
			break;
		case INT4OID:
			encode_integer(out, column, DatumGetInt32(value));
			break;
		case INT8OID:
		case TIMESTAMPTZOID:
			encode_integer(out, column, DatumGetInt64(value));
			break;
		case UUIDOID:
			encode_bytes(out, column, DatumGetUUIDP(value), UUID_LEN);
			break;
		case TEXTOID:
			string = DatumGetTextPP(value);
			encode_bytes(out, column, VARDATA_ANY(string),
						 (int) VARSIZE_ANY_EXHDR(string));
			break;
		default:
			written = DatumGetCString(DirectFunctionCall1(
				type == JSONBOID ? jsonb_out : numeric_out, value));
			encode_bytes(out, column, written, (int) strlen(written));
	}
}

void
aig_encode_row(const AuditRow *row, StringInfo out)
{
	initStringInfo(out);
	for (int i = 0; i < AUDIT_COLUMNS; i++)
		if (!row->isnull[i] && i != AUDIT_MAC)
			encode_value(out, i, row->values[i]);
}

static Datum
decode_value(StringInfo encoded, Oid type)
{
	int length = (int) pq_getmsgint(encoded, 4);

	switch (type)
	{
		case BOOLOID:
			return BoolGetDatum(pq_getmsgint64(encoded) != 0);
		case INT4OID:
			return Int32GetDatum((int32) pq_getmsgint64(encoded));
		case INT8OID:
		case TIMESTAMPTZOID:
			return Int64GetDatum(pq_getmsgint64(encoded));
		case UUIDOID:
			return PointerGetDatum(pq_getmsgbytes(encoded, UUID_LEN));
		case TEXTOID:
			return PointerGetDatum(cstring_to_text_with_len(
				pq_getmsgbytes(encoded, length), length));
		default:
			return DirectFunctionCall3(
				type == JSONBOID ? jsonb_in : numeric_in,
				CStringGetDatum(
					pnstrdup(pq_getmsgbytes(encoded, length), length)),
				ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
	}
}

/* The row points into "encoded". */
AuditRow *
aig_decode_row(StringInfo encoded)
{
	AuditRow *row = empty_row();

	for (encoded->cursor = 0; encoded->cursor < encoded->len;)
	{
		int column = pq_getmsgbyte(encoded);

		if (column >= AUDIT_COLUMNS || column == AUDIT_MAC)
			elog(ERROR, "a journal record has the unknown column %d", column);
		aig_set_column(row, column,
					   decode_value(encoded, column_types[column]));
	}
	if (row->isnull[AUDIT_UUID])
		elog(ERROR, "a journal record has no UUID");
	return row;
}
