/*
 * typography.c
 *		Undoing what a chat, a web page or a shell has done to SQL text.
 *
 * PostgreSQL takes every character beyond ASCII for a letter, so FROM between
 * no-break spaces becomes part of a column alias and the query still runs.
 * Here such spaces become plain ones, and quotes around the whole statement
 * go.  Each character is replaced by one, which keeps error positions true.
 */
#include "postgres.h"

#include "common/keywords.h"
#include "common/string.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "parser/scanner.h"
#include "parser/scansup.h"

#include "query/parse/input.h"

typedef enum Ink
{
	INK_VISIBLE,
	INK_SPACE,
	INK_ZERO_WIDTH
} Ink;

static const struct
{
	pg_wchar first;
	pg_wchar last;
	Ink ink;
} blanks[] = {
	{0x0085, 0x0085, INK_SPACE},	  {0x00A0, 0x00A0, INK_SPACE},
	{0x00AD, 0x00AD, INK_ZERO_WIDTH}, {0x061C, 0x061C, INK_ZERO_WIDTH},
	{0x1680, 0x1680, INK_SPACE},	  {0x180E, 0x180E, INK_ZERO_WIDTH},
	{0x2000, 0x200A, INK_SPACE},	  {0x200B, 0x200F, INK_ZERO_WIDTH},
	{0x2028, 0x2029, INK_SPACE},	  {0x202A, 0x202E, INK_ZERO_WIDTH},
	{0x202F, 0x202F, INK_SPACE},	  {0x205F, 0x205F, INK_SPACE},
	{0x2060, 0x2069, INK_ZERO_WIDTH}, {0x3000, 0x3000, INK_SPACE},
	{0xFEFF, 0xFEFF, INK_ZERO_WIDTH},
};

/*
 * The code point at "text", and its length in bytes.  SQL_ASCII is taken to
 * hold UTF-8; a byte that is not is 0.
 */
static pg_wchar
character_at(const char *text, int *length)
{
	const unsigned char *bytes = (const unsigned char *) text;

	*length = 1;
	if (!IS_HIGHBIT_SET(*text))
		return *bytes;
	if (GetDatabaseEncoding() != PG_UTF8 &&
		GetDatabaseEncoding() != PG_SQL_ASCII)
	{
		*length = pg_mblen(text);
		return utf8_to_unicode(
			(unsigned char *) pg_server_to_any(text, *length, PG_UTF8));
	}
	if (pg_encoding_verifymbchar(
			PG_UTF8, text, (int) strnlen(text, MAX_MULTIBYTE_CHAR_LEN)) < 0)
		return 0;
	*length = pg_utf_mblen(bytes);
	return utf8_to_unicode(bytes);
}

static Ink
ink_at(const char *text, int *length)
{
	pg_wchar character = character_at(text, length);

	for (size_t i = 0; i < lengthof(blanks) && character >= blanks[i].first;
		 i++)
		if (character <= blanks[i].last)
			return blanks[i].ink;
	return INK_VISIBLE;
}

/* The text with a blank for every such character, in literals too. */
static char *
blank_all(const char *sql)
{
	StringInfoData text;
	int length;

	initStringInfo(&text);
	for (; *sql != '\0'; sql += length)
		if (ink_at(sql, &length) == INK_VISIBLE)
			appendBinaryStringInfo(&text, sql, length);
		else
			appendStringInfoChar(&text, ' ');
	return text.data;
}

/* The text with plain spaces before its first character and after its last. */
char *
aig_plain_margins(const char *sql)
{
	const char *first = NULL;
	const char *end = sql;
	int margin = 0;
	int length;

	if (pg_is_ascii(sql))
		return pstrdup(sql);
	for (const char *at = sql; *at != '\0'; at += length)
		if (ink_at(at, &length) == INK_VISIBLE && !scanner_isspace(*at))
		{
			first = first ? first : at;
			end = at + length;
		}
		else if (first == NULL)
			margin++;
	return psprintf("%*s%s", margin, "",
					first ? pnstrdup(first, end - first) : "");
}

/* For each byte, whether it is part of a token, and so no space or comment. */
static bool *
find_tokens(const char *sql)
{
	bool *in_token = palloc0(strlen(sql) + 1);
	core_yy_extra_type extra;
	core_yyscan_t scanner =
		scanner_init(sql, &extra, &ScanKeywords, ScanKeywordTokens);
	core_YYSTYPE value;
	YYLTYPE start;

	/* The scanner ends the current token with a NUL in its own copy. */
	while (core_yylex(&value, &start, scanner) != 0)
		memset(in_token + start, true, strlen(extra.scanbuf + start));
	scanner_finish(scanner);
	return in_token;
}

/*
 * Unicode's spaces become plain, except in strings and quoted names.  So do
 * its characters of no width, but not between two letters: C_Order and Line
 * might be a table and its alias, or one name.
 */
char *
aig_plain_spaces(const char *sql)
{
	char *blanked = pg_is_ascii(sql) ? NULL : blank_all(sql);
	StringInfoData text;
	bool *in_token;
	bool after_word = false;
	int gap = -1; /* in "text", of a run of no width that follows a word */
	int length;

	if (blanked == NULL || strcmp(blanked, sql) == 0)
		return pstrdup(sql);

	in_token = find_tokens(blanked);
	initStringInfo(&text);
	for (; *sql != '\0'; sql += length)
	{
		Ink ink = ink_at(sql, &length);

		if (ink != INK_ZERO_WIDTH || *in_token)
		{
			after_word = *in_token && aig_is_word_byte(*sql);
			if (after_word && gap >= 0)
				ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
						errmsg("a zero-width character stands inside a word"),
						errhint("Remove it, or write a space in its place."),
						errposition(pg_mbstrlen_with_len(text.data, gap) + 1));
			gap = -1;
		}
		else if (after_word && gap < 0)
			gap = text.len;

		if (ink == INK_VISIBLE || *in_token)
			appendBinaryStringInfo(&text, sql, length);
		else
			appendStringInfoChar(&text, ' ');
		in_token += ink == INK_VISIBLE ? length : 1;
	}
	return text.data;
}

/*
 * Were the quotes in this text doubled when it was put in quotes?  A lone one
 * says no, and ''Y'' says yes.  Nothing but '' could be either.
 */
static bool
has_doubled_quotes(const char *text, const char *quote)
{
	bool any = false;
	bool certain = false;

	while ((text = strchr(text, *quote)) != NULL)
	{
		size_t run = strspn(text, quote);

		if (run % 2 == 1)
			return false;
		text += run;
		any = true;
		certain |= run > 2 || aig_is_word_byte(*text) || *text == '%';
	}
	if (any && !certain)
		ereport(
			ERROR, errcode(ERRCODE_SYNTAX_ERROR),
			errmsg(
				"the statement is in quotes, so the doubled quotes in it can be read in two ways"),
			errhint("Send it without the quotes around it."));
	return any;
}

/* The room that is gained is given back as blanks after each closing quote. */
static void
halve_quotes(char *text, char quote)
{
	char *to = text;
	bool inside = false;

	for (const char *from = text; *from != '\0'; from++)
	{
		while (!inside && *from != quote && to < from)
			*to++ = ' ';
		*to++ = *from;
		if (*from == quote)
		{
			inside = !inside;
			from++;
		}
	}
	*to = '\0';
}

static bool
is_pair_of_quotes(pg_wchar opening, pg_wchar closing)
{
	if (opening == 0x2018 || opening == 0x201C) /* the typographic ones */
		return closing == opening + 1;
	return closing == opening &&
		   (opening == '\'' || opening == '"' || opening == '`');
}

/* No statement begins with a quote, so this changes none that would run. */
char *
aig_without_quotes(char *sql)
{
	char *first = sql;
	char *last = sql + strlen(sql);
	char quote[2] = {0};
	char *inner;
	pg_wchar opening;
	int length;

	while (scanner_isspace(*first))
		first++;
	while (last > first && (scanner_isspace(last[-1]) || last[-1] == ';'))
		last--;

	/* Both quotes of a pair are of one length. */
	opening = character_at(first, &length);
	last -= length;
	if (last < first + length ||
		(!is_pair_of_quotes(opening, opening) &&
		 !is_pair_of_quotes(opening, opening + 1)) ||
		!is_pair_of_quotes(opening, character_at(last, &length)) ||
		(opening == '`' && first[1] == '`'))
		return sql;

	inner = pnstrdup(first + length, last - first - length);
	quote[0] = *first;
	if (length == 1 && has_doubled_quotes(inner, quote))
		halve_quotes(inner, *first);
	return psprintf("%*s%s", (int) (first - sql) + 1, "", inner);
}
