/*
 * source.c
 *		From the text that a caller sends to the text that the parser reads.
 *
 * Callers' habits are allowed for: a Markdown code fence around the SQL is
 * overwritten with blanks, typography.c deals with quotes around it and with
 * Unicode's spaces, and JDBC's placeholder ? becomes $n.  None of this bears
 * on security, since all checks see the text that results.
 *
 * An error's position must point into the caller's text.  Blanks move nothing;
 * aig_source_position() undoes the shift that each $n causes.
 */
#include "postgres.h"

#include "common/keywords.h"
#include "mb/pg_wchar.h"
#include "parser/scanner.h"
#include "parser/scansup.h"

#include "query/parse/input.h"
#include "query/pipeline.h"

#define FENCE "```"
#define FENCE_LENGTH 3

/* Every $n is padded to one width, so each shifts the text by as much. */
#define PLACEHOLDER_FORMAT " $%-6d"
#define PLACEHOLDER_WIDTH 8

/* The length of the "sql" that may follow an opening fence. */
static size_t
language_tag_length(const char *text)
{
	size_t blanks = strspn(text, " ");
	static const char *const tags[] = {"sql",	"postgresql", "postgres",
									   "pgsql", "psql",		  "plpgsql"};

	for (size_t i = 0; i < lengthof(tags); i++)
	{
		size_t length = strlen(tags[i]);

		if (pg_strncasecmp(text + blanks, tags[i], length) == 0 &&
			scanner_isspace(text[blanks + length]))
			return blanks + length;
	}
	return 0;
}

static void
blank_fence(char *sql)
{
	char *end = sql + strlen(sql);

	while (scanner_isspace(*sql))
		sql++;
	while (end > sql && scanner_isspace(end[-1]))
		end--;
	if (end - sql < 2 * FENCE_LENGTH ||
		strncmp(sql, FENCE, FENCE_LENGTH) != 0 ||
		strncmp(end - FENCE_LENGTH, FENCE, FENCE_LENGTH) != 0)
		return;

	memset(end - FENCE_LENGTH, ' ', FENCE_LENGTH);
	memset(sql, ' ', FENCE_LENGTH + language_tag_length(sql + FENCE_LENGTH));
}

/*
 * The offsets of the question marks outside strings, names and comments; NIL
 * if the text has a $n, for they are then jsonb's operators.  PostgreSQL's
 * scanner takes a ? for an operator, or a part of one as in "=?".  We tell
 * tokens by their text, because the header with their codes is not installed.
 */
static List *
find_question_marks(const char *sql)
{
	core_yy_extra_type extra;
	core_yyscan_t scanner =
		scanner_init(sql, &extra, &ScanKeywords, ScanKeywordTokens);
	core_YYSTYPE value;
	YYLTYPE start;
	List *offsets = NIL;
	bool numbered = false;

	while (core_yylex(&value, &start, scanner) != 0)
	{
		/* The scanner ends the current token with a NUL in its own copy. */
		const char *token = extra.scanbuf + start;

		if (token[0] == '$' && isdigit((unsigned char) token[1]))
			numbered = true;
		if (strchr("~!@#^&|`?+-*/%<>=", token[0]) == NULL)
			continue;
		for (int i = 0; token[i] != '\0'; i++)
			if (token[i] == '?')
				offsets = lappend_int(offsets, start + i);
	}
	scanner_finish(scanner);
	return numbered ? NIL : offsets;
}

/* As in JDBC, ?? stands for the operator character itself. */
static void
number_question_marks(Pipeline *pipeline)
{
	const char *sql = pipeline->sql;
	StringInfoData text;
	List *placeholders = NIL;
	int copied = 0;
	ListCell *cell;

	initStringInfo(&text);
	foreach(cell, find_question_marks(sql))
	{
		int offset = lfirst_int(cell);

		if (offset < copied)
			continue;
		appendBinaryStringInfo(&text, sql + copied, offset - copied);
		if (sql[offset + 1] == '?')
		{
			appendStringInfoString(&text, " ?");
			copied = offset + 2;
			continue;
		}
		placeholders = lappend_int(placeholders, text.len);
		appendStringInfo(&text, PLACEHOLDER_FORMAT, list_length(placeholders));
		copied = offset + 1;
	}
	appendStringInfoString(&text, sql + copied);
	pipeline->sql = text.data;
	pipeline->placeholders = placeholders;
}

void
aig_prepare_source(Pipeline *pipeline, const char *sql)
{
	if (strlen(sql) > AIG_MAX_INPUT_BYTES)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the SQL text is longer than %d bytes",
				   AIG_MAX_INPUT_BYTES),
			errhint(
				"Send a shorter query; long lists of values can go in params."));

	/* A space beyond ASCII may stand outside the fence, or inside the quotes. */
	pipeline->sql = aig_plain_margins(sql);
	blank_fence(pipeline->sql);
	pipeline->sql = aig_plain_spaces(aig_without_quotes(pipeline->sql));
	if (pipeline->params != NIL && strchr(pipeline->sql, '?') != NULL)
		number_question_marks(pipeline);
}

/* From a character position in the parser's text to one in the caller's. */
int
aig_source_position(const Pipeline *pipeline, int position)
{
	int shift = 0;
	int characters = 0;
	int bytes = 0;
	ListCell *cell;

	foreach(cell, pipeline->placeholders)
	{
		characters += pg_mbstrlen_with_len(pipeline->sql + bytes,
										   lfirst_int(cell) - bytes);
		bytes = lfirst_int(cell);
		if (position <= characters)
			break;
		shift += Min(position - characters, PLACEHOLDER_WIDTH) - 1;
	}
	return position - shift;
}
