/*
 * logic.c
 *		The ERP's display logic, as far as the login alone decides it.
 *
 * Whether a tab or a field is displayed, or read-only, is written in a small
 * language (the ERP's SimpleBoolean.g4):
 *
 *		logic	= term { ("&" | "|") term }		from the left, no precedence
 *		term	= "$!" term | "(" logic ")" | operand [ comparator operand ]
 *		operand	= @variable@ | @variable:default@ | 'text' | "text" | word
 *
 * Variables that begin with #, $ or + are the login's; the others are those
 * of the record on screen, and have no value here.  So there are three
 * answers, as in SQL: "1=2" and "@#AD_Role_ID@=7 & @IsVendor@=Y" are false for
 * role 8, and the second is unknown for role 7.
 *
 * A test of the user or the role that we cannot decide, such as one in SQL or
 * against a field of the record, leaves the answer "in doubt".  The caller
 * says what doubt is to mean, so that it can fail closed.
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "dictionary/access.h"

PG_FUNCTION_INFO_V1(aig_logic_value);

#define BLANKS " \t\r\n\f"
#define COMPARATORS "=!^<>~"

/* In this order, "and" is the lesser of two answers and "or" the greater. */
typedef enum Answer
{
	ANSWER_NO = -1,
	ANSWER_UNKNOWN = 0,
	ANSWER_YES = 1
} Answer;

typedef struct Reader
{
	const char *next;
	bool is_malformed;
	bool is_in_doubt;
} Reader;

static Answer read_logic(Reader *reader);

static bool
names_user_or_role(const char *logic)
{
	return strstr(logic, "@#AD_User_") || strstr(logic, "@#AD_Role_") ||
		   strstr(logic, "@#SalesRep_ID") || strstr(logic, "@+");
}

/* Skips the token, if it is next. */
static bool
take(Reader *reader, const char *token)
{
	reader->next += strspn(reader->next, BLANKS);
	if (strncmp(reader->next, token, strlen(token)) != 0)
		return false;
	reader->next += strlen(token);
	return true;
}

static char *
take_bytes(Reader *reader, size_t length)
{
	char *text = pnstrdup(reader->next, length);

	reader->next += length;
	return text;
}

/* What stands before the closing "quote". */
static char *
take_quoted(Reader *reader, const char *quote)
{
	char *text = take_bytes(reader, strcspn(reader->next, quote));

	reader->is_malformed |= !take(reader, quote);
	return text;
}

/* NULL if it is not known.  A predefined variable that is not set is empty. */
static const char *
variable_value(char *variable)
{
	char *fallback = variable;
	char *name = strsep(&fallback, ":");
	size_t length = strlen(name);
	char *value;

	if (strspn(name, "#$+") == 0)
		return NULL;
	value = aig_login_variable(aig_lent_policy(), name);
	if (value == NULL && name[0] != '+')
		return NULL;
	if (value != NULL && *value != '\0')
		return value;
	if (fallback != NULL)
		return fallback;
	return length > 3 && strcmp(name + length - 3, "_ID") == 0 ? "0" : "";
}

/* Its values: one, or those of a list with commas.  NULL is an unknown one. */
static List *
read_operand(Reader *reader)
{
	List *values = NIL;

	do
	{
		const char *value;

		if (take(reader, "@"))
			value = variable_value(take_quoted(reader, "@"));
		else if (take(reader, "'"))
			value = take_quoted(reader, "'");
		else if (take(reader, "\""))
			value = take_quoted(reader, "\"");
		else
		{
			value = take_bytes(
				reader, strcspn(reader->next, BLANKS COMPARATORS "&|(),"));
			reader->is_malformed |= *value == '\0';
		}
		values = lappend(values, unconstify(char *, value));
	} while (take(reader, ","));
	return values;
}

static bool
is_number(const char *text, double *number)
{
	char *end;

	*number = strtod(text, &end);
	return end != text && *end == '\0' &&
		   text[strspn(text, "+-.0123456789")] == '\0';
}

static Answer
answer(bool condition)
{
	return condition ? ANSWER_YES : ANSWER_NO;
}

static Answer
equals(const char *left, List *right)
{
	double x;
	double y;
	ListCell *cell;

	/* In the ERP, too, a number is in no list. */
	if (is_number(left, &x))
		return answer(list_length(right) == 1 &&
					  is_number(linitial(right), &y) && x == y);
	foreach(cell, right)
		if (strcmp(left, lfirst(cell)) == 0)
			return ANSWER_YES;
	return ANSWER_NO;
}

/* Java's patterns, and its order of texts and dates, are left unknown. */
static Answer
compare(const char *left, const char *comparator, List *right)
{
	double x;
	double y;

	if (left == NULL || list_member_ptr(right, NULL))
		return ANSWER_UNKNOWN;
	if (strcmp(comparator, "=") == 0)
		return equals(left, right);
	if (strcmp(comparator, "!") == 0 || strcmp(comparator, "^") == 0)
		return -equals(left, right);
	if (strspn(comparator, "<>") != 1 || !is_number(left, &x) ||
		!is_number(linitial(right), &y))
		return ANSWER_UNKNOWN;
	if (x == y)
		return answer(comparator[1] == '=');
	return answer(comparator[0] == '<' ? x < y : x > y);
}

static Answer
read_comparison(Reader *reader)
{
	const char *start = reader->next;
	const char *left = linitial(read_operand(reader));
	char *comparator = take_bytes(reader, strspn(reader->next, COMPARATORS));
	Answer result;

	if (*comparator != '\0')
		result = compare(left, comparator, read_operand(reader));
	else if (left && (strcmp(left, "true") == 0 || strcmp(left, "false") == 0))
		result = answer(strcmp(left, "true") == 0);
	else
		result = ANSWER_UNKNOWN;

	if (result == ANSWER_UNKNOWN)
		reader->is_in_doubt |=
			names_user_or_role(pnstrdup(start, reader->next - start));
	return result;
}

static Answer
read_term(Reader *reader)
{
	Answer result;

	check_stack_depth();
	if (take(reader, "$!"))
		return -read_term(reader);
	if (!take(reader, "("))
		return read_comparison(reader);
	result = read_logic(reader);
	reader->is_malformed |= !take(reader, ")");
	return result;
}

static Answer
read_logic(Reader *reader)
{
	Answer result = read_term(reader);

	for (;;)
	{
		bool is_and = take(reader, "&");
		Answer term;

		if (!is_and && !take(reader, "|"))
			return result;
		term = read_term(reader);
		result = is_and ? Min(result, term) : Max(result, term);
	}
}

/*
 * logic_value(logic text, in_doubt boolean) RETURNS boolean: NULL if the
 * answer depends on the record.
 */
Datum
aig_logic_value(PG_FUNCTION_ARGS)
{
	char *logic = text_to_cstring(PG_GETARG_TEXT_PP(0));
	Reader reader = {logic};
	bool is_sql = take(&reader, "@SQL=");
	Answer result = is_sql ? ANSWER_UNKNOWN : read_logic(&reader);

	if (is_sql || reader.is_malformed || *reader.next != '\0')
	{
		result = ANSWER_UNKNOWN;
		reader.is_in_doubt = names_user_or_role(logic);
	}

	if (result != ANSWER_UNKNOWN)
		PG_RETURN_BOOL(result == ANSWER_YES);
	if (reader.is_in_doubt)
		PG_RETURN_BOOL(PG_GETARG_BOOL(1));
	PG_RETURN_NULL();
}
