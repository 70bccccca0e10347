/*
 * csv.c
 *		From a result's "columns" and "rows" to CSV (RFC 4180).
 *
 * The file is made of the JSON that the tool would have answered, so it has the
 * same values whichever tool made them.  A number is copied as it is written,
 * and all text is quoted.  Quotes do not keep a spreadsheet from running text
 * as a formula; an apostrophe before it does.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/value.h"

#include "compat.h"
#include "gate/csv.h"

#define DATE_LENGTH ((int) sizeof("YYYY-MM-DD") - 1)

static JsonTokenType
next(JsonLexContext *lex)
{
	if (json_lex(lex) != JSON_SUCCESS)
		ereport(ERROR, errcode(ERRCODE_UNTRANSLATABLE_CHARACTER),
				errmsg("a JSON value holds a character that text cannot"),
				errhint("Cast the column to text."));
	return lex->token_type;
}

/* To the next element of an array, or the next key of an object, if any. */
static bool
next_member(JsonLexContext *lex)
{
	if (next(lex) == JSON_TOKEN_COMMA)
		next(lex);
	return lex->token_type != JSON_TOKEN_ARRAY_END &&
		   lex->token_type != JSON_TOKEN_OBJECT_END &&
		   lex->token_type != JSON_TOKEN_END;
}

/* From a key, which is returned, to its value. */
static char *
pass_key(JsonLexContext *lex)
{
	char *key = pstrdup(lex->strval->data);

	next(lex);
	next(lex);
	return key;
}

/* From a value's first token to its last. */
static void
pass_value(JsonLexContext *lex)
{
	for (int depth = 0;; next(lex))
	{
		JsonTokenType type = lex->token_type;

		depth +=
			type == JSON_TOKEN_ARRAY_START || type == JSON_TOKEN_OBJECT_START;
		depth -= type == JSON_TOKEN_ARRAY_END || type == JSON_TOKEN_OBJECT_END;
		if (depth == 0)
			return;
	}
}

static bool
begins_formula(const char *text, const char *end)
{
	while (text < end && ((unsigned char) *text <= ' ' || *text == '"'))
		text++;
	return text < end && strchr("=+-@", *text) != NULL;
}

/*
 * Where lists are written with semicolons, a spreadsheet may begin a new cell
 * at one or at a line break, even between our quotes.
 */
static bool
may_end_cell(char c)
{
	return c == ';' || c == '\n' || c == '\r';
}

static void
write_text(StringInfo csv, const char *text, int length)
{
	const char *end = text + length;

	appendStringInfoCharMacro(csv, '"');
	if (begins_formula(text, end) && !IsValidJsonNumber(text, length))
		appendStringInfoCharMacro(csv, '\'');
	for (const char *c = text; c < end; c++)
	{
		appendStringInfoCharMacro(csv, *c);
		if (*c == '"')
			appendStringInfoCharMacro(csv, '"');
		else if (may_end_cell(*c) && c + 1 < end && !may_end_cell(c[1]) &&
				 begins_formula(c + 1, end))
			appendStringInfoCharMacro(csv, '\'');
	}
	appendStringInfoCharMacro(csv, '"');
}

static void
write_cell(JsonLexContext *lex, bool is_timestamp, StringInfo csv)
{
	const char *start = lex->token_start;
	StringInfo string = lex->strval;

	switch (lex->token_type)
	{
		case JSON_TOKEN_NULL:
			break;
		case JSON_TOKEN_STRING:
			/* With the T of ISO 8601, a spreadsheet takes a time for text. */
			if (is_timestamp && string->len > DATE_LENGTH &&
				string->data[DATE_LENGTH] == 'T')
				string->data[DATE_LENGTH] = ' ';
			write_text(csv, string->data, string->len);
			break;
		case JSON_TOKEN_ARRAY_START:
		case JSON_TOKEN_OBJECT_START:
			pass_value(lex);
			write_text(csv, start, (int) (lex->token_terminator - start));
			break;
		default:
			appendBinaryStringInfo(csv, start,
								   (int) (lex->token_terminator - start));
	}
}

/* Returns the places of the columns that hold timestamps. */
static Bitmapset *
write_header(JsonLexContext *lex, StringInfo csv)
{
	Bitmapset *timestamps = NULL;

	for (int column = 0; next_member(lex); column++)
	{
		if (column > 0)
			appendStringInfoChar(csv, ',');
		while (next_member(lex))
		{
			char *key = pass_key(lex);

			if (strcmp(key, "name") == 0)
				write_cell(lex, false, csv);
			else if (strcmp(key, "type") == 0 &&
					 strstr(lex->strval->data, "timestamp") != NULL)
				timestamps = bms_add_member(timestamps, column);
			pass_value(lex);
		}
	}
	if (csv->len > 0)
		appendStringInfoString(csv, "\r\n");
	return timestamps;
}

static void
write_rows(JsonLexContext *lex, const Bitmapset *timestamps, StringInfo csv)
{
	while (next_member(lex))
	{
		int start = csv->len;

		CHECK_FOR_INTERRUPTS();
		for (int column = 0; next_member(lex); column++)
		{
			if (column > 0)
				appendStringInfoCharMacro(csv, ',');
			write_cell(lex, bms_is_member(column, timestamps), csv);
		}

		/* Readers skip an empty line, which a lone NULL would make. */
		appendStringInfoString(csv, csv->len > start ? "\r\n" : "\"\"\r\n");
	}
}

/*
 * "result" has, from "start" on, a JSON object that is not closed yet.  Writes
 * its table to "csv", if it has one, and takes its "rows" out.  Returns its
 * "tables", as String nodes.
 */
List *
aig_move_rows_to_csv(StringInfo result, int start, StringInfo csv)
{
	JsonLexContext *lex =
		compat_json_lexer(result->data + start, result->len - start);
	Bitmapset *timestamps = NULL;
	List *tables = NIL;
	int rows_start = 0;
	int rows_end = 0;

	next(lex);
	while (next_member(lex))
	{
		int comma = (int) (lex->prev_token_terminator - result->data) - 1;
		char *key = pass_key(lex);

		if (strcmp(key, "columns") == 0)
			timestamps = write_header(lex, csv);
		else if (strcmp(key, "rows") == 0 && csv->len > 0)
		{
			write_rows(lex, timestamps, csv);
			rows_start = comma;
			rows_end = (int) (lex->token_terminator - result->data);
		}
		else if (strcmp(key, "tables") == 0)
			while (next_member(lex))
				tables =
					lappend(tables, makeString(pstrdup(lex->strval->data)));
		else
			pass_value(lex);
	}

	memmove(result->data + rows_start, result->data + rows_end,
			result->len - rows_end + 1);
	result->len -= rows_end - rows_start;
	return tables;
}
