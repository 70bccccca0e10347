/*
 * value.c
 *		One value as JSON.
 *
 * Values read as to_json() writes them, with two exceptions.  One that is too
 * long becomes a string of its beginning and an ellipsis.  bytea, of which a
 * model can make nothing, becomes its length and its first bytes.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "query/pipeline.h"

#define BYTEA_PREFIX_BYTES 16

struct ValueWriter
{
	Oid type;
	int max_chars;
	FmgrInfo to_json;
};

ValueWriter *
aig_value_writer(Oid type, int max_chars)
{
	ValueWriter *writer = palloc(sizeof(ValueWriter));

	writer->type = getBaseType(type);
	writer->max_chars = max_chars;

	/* to_json() learns its argument's type from the calling expression. */
	fmgr_info(F_TO_JSON, &writer->to_json);
	fmgr_info_set_expr(
		(Node *) makeFuncExpr(F_TO_JSON, JSONOID,
							  list_make1(makeNullConst(type, -1, InvalidOid)),
							  InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL),
		&writer->to_json);
	return writer;
}

static bool
is_too_long(const text *value, int max_chars)
{
	int bytes = (int) VARSIZE_ANY_EXHDR(value);

	return bytes > max_chars &&
		   pg_mbcharcliplen(VARDATA_ANY(value), bytes, max_chars) < bytes;
}

static void
write_beginning(const text *value, int max_chars, StringInfo out)
{
	/* Other encodings may lack the one character, and then cannot read it. */
	bool is_unicode = GetDatabaseEncoding() == PG_UTF8;
	const char *data = VARDATA_ANY(value);
	int length = (int) VARSIZE_ANY_EXHDR(value);
	int bytes = pg_mbcharcliplen(data, length,
								 Max(max_chars - (is_unicode ? 1 : 3), 0));

	/* SQL_ASCII counts bytes, and may hold UTF-8. */
	if (GetDatabaseEncoding() == PG_SQL_ASCII)
		bytes = pg_encoding_mbcliplen(PG_UTF8, data, length, bytes);

	escape_json(out, pnstrdup(data, bytes));
	out->len--;
	appendStringInfoString(out, is_unicode ? "\\u2026\"" : "...\"");
}

static bool
write_bytea(Datum value, StringInfo out)
{
	Size length = toast_raw_datum_size(value) - VARHDRSZ;
	bytea *prefix = DatumGetByteaPSlice(value, 0, BYTEA_PREFIX_BYTES);
	char hex[2 * BYTEA_PREFIX_BYTES + 1] = {0};
	bool cut = length > BYTEA_PREFIX_BYTES;

	hex_encode(VARDATA_ANY(prefix), VARSIZE_ANY_EXHDR(prefix), hex);
	appendStringInfo(out, "{\"bytes\":%zu,\"hex\":\"%s\",\"cut\":%s}", length,
					 hex, cut ? "true" : "false");
	return cut;
}

static void
write_string(const text *value, StringInfo out)
{
	const char *data = VARDATA_ANY(value);
	int length = (int) VARSIZE_ANY_EXHDR(value);

	for (int i = 0; i < length; i++)
	{
		if ((unsigned char) data[i] < ' ' || data[i] == '"' || data[i] == '\\')
		{
			escape_json(out, text_to_cstring(value));
			return;
		}
	}
	appendStringInfoCharMacro(out, '"');
	appendBinaryStringInfo(out, data, length);
	appendStringInfoCharMacro(out, '"');
}

/*
 * A fast path for numeric and timestamp, which are nearly all of the ERP's
 * values other than text.  Returns false if the value is left to to_json().
 */
static bool
write_common_value(const ValueWriter *writer, Datum value, StringInfo out)
{
	char buffer[MAXDATELEN + 1];
	char *written;
	size_t length;

	if (writer->type == NUMERICOID)
		written = DatumGetCString(DirectFunctionCall1(numeric_out, value));
	else if (writer->type == TIMESTAMPOID)
		written = JsonEncodeDateTime(buffer, value, TIMESTAMPOID, NULL);
	else
		return false;

	/* NaN, infinity and years BC are special, and all end in a letter. */
	length = strlen(written);
	if (length + 2 > writer->max_chars ||
		!isdigit((unsigned char) written[length - 1]))
		return false;

	if (written == buffer)
		appendStringInfoCharMacro(out, '"');
	appendBinaryStringInfo(out, written, (int) length);
	if (written == buffer)
		appendStringInfoCharMacro(out, '"');
	return true;
}

/* Returns whether part of the value was left out. */
bool
aig_write_value(ValueWriter *writer, Datum value, StringInfo out)
{
	Oid type = writer->type;
	bool is_text = type == TEXTOID || type == VARCHAROID || type == BPCHAROID;
	text *written;

	if (type == BYTEAOID)
		return write_bytea(value, out);
	if (write_common_value(writer, value, out))
		return false;

	written = DatumGetTextPP(is_text ? value
									 : FunctionCall1(&writer->to_json, value));
	if (is_too_long(written, writer->max_chars))
	{
		write_beginning(written, writer->max_chars, out);
		return true;
	}

	if (is_text)
		write_string(written, out);
	else
		appendBinaryStringInfo(out, VARDATA_ANY(written),
							   (int) VARSIZE_ANY_EXHDR(written));
	return false;
}
