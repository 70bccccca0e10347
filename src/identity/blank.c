/*
 * blank.c
 *		Finding the credentials in a statement, which may not be valid SQL.
 *
 * A session token or a signature is known by its shape: a long run of hex
 * digits.  A password can be anything, so it is known by its place: in a
 * statement that calls a function which takes one, the call's arguments and
 * all other strings are blanked.  The rest stays, to show what was done.
 *
 * A comment, a string or a quoted name is searched as a text of its own.  That
 * finds a call in the body of a DO block, and it means that whoever writes
 * such a call into a comment blanks nothing outside that comment.
 *
 * PostgreSQL's scanner is of no use here: it raises errors, and we run while
 * one is being reported, often on the very text that it has refused.  Nothing
 * in this file allocates memory or raises an error.
 */
#include "postgres.h"

#include "parser/parser.h"
#include "parser/scansup.h"

#include "identity/blank.h"

/* A token has 32 digits and a signature 64; allow for a slip in pasting. */
#define MIN_TOKEN_DIGITS 24
#define MAX_TOKEN_DIGITS 72
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* Of quotes within quotes.  It keeps the work linear in the text's length. */
#define MAX_NESTING 4

/*
 * The last stands for all of a portal's functions.  A text that is being erased
 * is kept from the log as a password is.
 */
static const char *const password_functions[] = {
	"create_agent",	 "alter_agent",		 "rotate_password",
	"create_portal", "erase_from_audit", "portal_"};

typedef struct Span
{
	const char *start;
	const char *end;
} Span;

typedef enum LexemeKind
{
	LEXEME_SPACE,
	LEXEME_COMMENT,
	LEXEME_STRING,
	LEXEME_QUOTED_NAME,
	LEXEME_WORD,  /* a keyword, a name or a number */
	LEXEME_SYMBOL /* any other byte */
} LexemeKind;

typedef struct Lexeme
{
	LexemeKind kind;
	Span whole;
	Span inside; /* without the quotes or comment marks, if it has any */
	bool is_unclosed;
} Lexeme;

void
aig_blank(Blanking *text, const char *from, const char *to)
{
	memset(text->copy + (from - text->original), 0, to - from);
}

/* Returns the copy, with one question mark for each blanked stretch. */
char *
aig_finish_blanking(Blanking *text)
{
	char *out = text->copy;
	char previous = ' ';

	for (size_t i = 0; i < text->length; i++)
	{
		char byte = text->copy[i];

		if (byte != '\0')
			*out++ = byte;
		else if (previous != '\0')
			*out++ = '?';
		previous = byte;
	}
	*out = '\0';
	return text->copy;
}

static bool
starts_with(const char *at, const char *end, const char *prefix)
{
	size_t length = strlen(prefix);

	return (size_t) (end - at) >= length &&
		   pg_strncasecmp(at, prefix, length) == 0;
}

static bool
is_word_byte(char byte)
{
	return isalnum((unsigned char) byte) || byte == '_' || byte == '$' ||
		   IS_HIGHBIT_SET(byte);
}

/* "close" is where the closing mark stands, or "end" if there is none. */
static Lexeme
enclosed(LexemeKind kind, const char *start, const char *inside,
		 const char *close, size_t close_length, const char *end)
{
	if (close >= end)
		return (Lexeme){kind, {start, end}, {inside, end}, true};
	return (Lexeme){kind, {start, close + close_length}, {inside, close}};
}

static Lexeme
read_quoted(LexemeKind kind, const char *start, const char *quote,
			const char *end, bool has_escapes)
{
	const char *at = quote + 1;

	while (at < end)
	{
		if (at + 1 < end && ((has_escapes && *at == '\\') ||
							 (at[0] == *quote && at[1] == *quote)))
			at++;
		else if (*at == *quote)
			break;
		at++;
	}
	return enclosed(kind, start, quote + 1, at, 1, end);
}

static Lexeme
read_block_comment(const char *start, const char *end)
{
	const char *at = start + 2;

	for (int depth = 1; at < end; at++)
	{
		if (starts_with(at, end, "/*"))
			depth++;
		else if (!starts_with(at, end, "*/"))
			continue;
		else if (--depth == 0)
			break;
		at++;
	}
	return enclosed(LEXEME_COMMENT, start, start + 2, at, 2, end);
}

/* The length of the $tag$ that stands here, or 0. */
static size_t
dollar_tag_length(const char *start, const char *end)
{
	const char *at = start + 1;

	if (*start != '$' || (at < end && isdigit((unsigned char) *at)))
		return 0;
	while (at < end && *at != '$' && is_word_byte(*at))
		at++;
	return at < end && *at == '$' ? at + 1 - start : 0;
}

/* The lexeme at "start", by PostgreSQL's rules for quotes and comments. */
static Lexeme
read_lexeme(const char *start, const char *end)
{
	size_t tag = dollar_tag_length(start, end);
	const char *at = start + 1;
	LexemeKind kind = LEXEME_SYMBOL;

	if (*start == '\'')
		return read_quoted(LEXEME_STRING, start, start, end,
						   !standard_conforming_strings);
	if (starts_with(start, end, "e'"))
		return read_quoted(LEXEME_STRING, start, start + 1, end, true);
	if (*start == '"')
		return read_quoted(LEXEME_QUOTED_NAME, start, start, end, false);
	if (starts_with(start, end, "/*"))
		return read_block_comment(start, end);
	if (tag > 0)
	{
		at = memmem(start + tag, end - start - tag, start, tag);
		return enclosed(LEXEME_STRING, start, start + tag, at ? at : end, tag,
						end);
	}
	if (starts_with(start, end, "--"))
	{
		while (at < end && *at != '\n' && *at != '\r')
			at++;
		return (Lexeme){LEXEME_COMMENT, {start, at}, {start + 2, at}};
	}

	if (scanner_isspace(*start))
		kind = LEXEME_SPACE;
	else if (is_word_byte(*start))
		kind = LEXEME_WORD;
	while (kind == LEXEME_WORD && at < end && is_word_byte(*at))
		at++;
	return (Lexeme){kind, {start, at}, {start, at}};
}

/* Takes the first lexeme off "rest"; false if there is none. */
static bool
take_lexeme(Span *rest, Lexeme *lexeme)
{
	if (rest->start >= rest->end)
		return false;
	*lexeme = read_lexeme(rest->start, rest->end);
	rest->start = lexeme->whole.end;
	return true;
}

static bool
is_gap(const Lexeme *lexeme)
{
	return lexeme->kind == LEXEME_SPACE || lexeme->kind == LEXEME_COMMENT;
}

/* Does this come next, after any spaces and comments? */
static bool
comes_next(Span rest, const char *text)
{
	Lexeme lexeme;

	while (take_lexeme(&rest, &lexeme))
		if (!is_gap(&lexeme))
			return starts_with(lexeme.whole.start, rest.end, text);
	return false;
}

/* Where the first name of a password function ends; NULL if there is none. */
static const char *
find_function_name(Span text)
{
	for (const char *at = text.start; at < text.end; at++)
		for (int i = 0; i < (int) lengthof(password_functions); i++)
			if (pg_strncasecmp(at, password_functions[i], 1) == 0 &&
				starts_with(at, text.end, password_functions[i]))
				return at + strlen(password_functions[i]);
	return NULL;
}

/* A name counts if it has letters to spare, or lacks its parenthesis. */
static bool
starts_call(const Lexeme *lexeme, Span rest)
{
	return (lexeme->kind == LEXEME_WORD ||
			lexeme->kind == LEXEME_QUOTED_NAME) &&
		   find_function_name(lexeme->inside) != NULL &&
		   (comes_next(rest, "(") || comes_next(rest, "'"));
}

/* By how much a lexeme changes the number of open parentheses. */
static int
nesting_change(const Lexeme *lexeme)
{
	return (*lexeme->whole.start == '(') - (*lexeme->whole.start == ')');
}

/* Takes a statement, with its semicolon, off "rest". */
static Span
take_statement(Span *rest)
{
	const char *start = rest->start;
	Lexeme lexeme;
	int depth = 0;

	while (take_lexeme(rest, &lexeme))
	{
		depth += nesting_change(&lexeme);
		if (*lexeme.whole.start == ';' && depth <= 0)
			break;
	}
	return (Span){start, rest->start};
}

static bool
blank_strings(Blanking *sql, Span rest)
{
	Lexeme lexeme;
	bool blanked = false;

	while (take_lexeme(&rest, &lexeme))
	{
		if (lexeme.kind != LEXEME_STRING)
			continue;
		aig_blank(sql, lexeme.whole.start, lexeme.whole.end);
		blanked = true;
	}
	return blanked;
}

/*
 * Takes a call's arguments off "rest", and blanks them: a password may have
 * been written without quotes, or with double ones.  The arguments' names
 * stay, and so does what is in further parentheses, such as a subquery.
 */
static bool
blank_arguments(Blanking *sql, Span *rest)
{
	Lexeme lexeme;
	int depth = 0;
	bool blanked = false;

	while (take_lexeme(rest, &lexeme))
	{
		depth += nesting_change(&lexeme);
		if (is_gap(&lexeme))
			continue;
		if (depth <= 0)
			break;
		if (depth > 1 || strchr("(),=>:", *lexeme.whole.start) != NULL ||
			comes_next(*rest, "=>") || comes_next(*rest, ":="))
			continue;
		aig_blank(sql, lexeme.whole.start, lexeme.whole.end);
		blanked = true;
	}
	return blanked;
}

static bool
has_unclosed_quote(Span rest)
{
	Lexeme lexeme;

	while (take_lexeme(&rest, &lexeme))
		if (lexeme.is_unclosed)
			return true;
	return false;
}

/*
 * For a text in which a quote is missing, so that strings cannot be told from
 * the rest.  PostgreSQL runs no part of such a text.
 */
static bool
blank_from_first_name(Blanking *sql, Span rest)
{
	Lexeme lexeme;

	while (take_lexeme(&rest, &lexeme))
	{
		const char *name_end = find_function_name(lexeme.whole);

		if (name_end == NULL)
			continue;
		while (starts_with(name_end, rest.end, "(") ||
			   starts_with(name_end, rest.end, " "))
			name_end++;
		if (lexeme.kind == LEXEME_COMMENT)
			aig_blank(sql, name_end, lexeme.inside.end);
		else
		{
			aig_blank(sql, name_end, rest.end);
			return name_end < rest.end;
		}
	}
	return false;
}

static bool blank_text(Blanking *sql, Span text, int nesting);

static bool
blank_statement(Blanking *sql, Span statement, int nesting)
{
	Span rest = statement;
	Lexeme lexeme;
	bool has_call = false;
	bool blanked = false;

	while (take_lexeme(&rest, &lexeme))
	{
		if (lexeme.inside.start != lexeme.whole.start &&
			blank_text(sql, lexeme.inside, nesting + 1))
		{
			blanked = true;

			/* Code may be building the call from several strings. */
			has_call |= nesting > 0 && lexeme.kind == LEXEME_STRING;
		}
		if (starts_call(&lexeme, rest))
		{
			has_call = true;
			blanked |= blank_arguments(sql, &rest);
		}
	}
	if (has_call)
		blanked |= blank_strings(sql, statement);
	return blanked;
}

/* "nesting" counts the quotes and comments around the text. */
static bool
blank_text(Blanking *sql, Span text, int nesting)
{
	bool blanked = false;

	if (find_function_name(text) == NULL)
		return false;
	if (nesting > MAX_NESTING)
	{
		aig_blank(sql, text.start, text.end);
		return true;
	}
	if (has_unclosed_quote(text))
		return blank_from_first_name(sql, text);

	/* The statements of a DO block share variables, so they count as one. */
	if (nesting > 0)
		return blank_statement(sql, text, nesting);
	while (text.start < text.end)
		blanked |= blank_statement(sql, take_statement(&text), nesting);
	return blanked;
}

static Span
whole_of(const Blanking *text)
{
	return (Span){text->original, text->original + text->length};
}

bool
aig_names_password_function(const char *sql)
{
	return find_function_name((Span){sql, sql + strlen(sql)}) != NULL;
}

/* Returns whether there was anything that may be a password. */
bool
aig_blank_passwords(Blanking *sql)
{
	return blank_text(sql, whole_of(sql), 0);
}

void
aig_blank_strings(Blanking *sql)
{
	blank_strings(sql, whole_of(sql));
}

/* Every tool's name starts with ai_, as does the name of our schema. */
bool
aig_names_tool(const char *sql)
{
	const char *end = sql + strlen(sql);

	for (const char *at = sql; (at = strcasestr(at, "ai_")) != NULL; at++)
		if (!starts_with(at, end, "ai_gateway"))
			return true;
	return false;
}

/* Blanks what has the shape of a session token or of a signature's HMAC. */
void
aig_blank_tokens(Blanking *text)
{
	const char *at = text->original;

	while (*at != '\0')
	{
		size_t digits = strspn(at, HEX_DIGITS);

		if (digits >= MIN_TOKEN_DIGITS && digits <= MAX_TOKEN_DIGITS)
			aig_blank(text, at, at + digits);
		at += Max(digits, 1);
	}
}
