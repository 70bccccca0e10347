/*
 * odata.c
 *		From an OData $filter to an SQL condition.
 *
 *	disjunction	= conjunction { "or" conjunction }
 *	conjunction	= negation { "and" negation }
 *	negation	= "not" negation | "(" disjunction ")" | comparison
 *	comparison	= operand [ operator operand | [ "not" ] "in" list ]
 *	operand		= literal | { reference "/" } column | function list
 *	list		= "(" operand { "," operand } ")"
 *
 * Nothing of the caller's text reaches the SQL but names, which are quoted.
 * Literals become parameters.  The query path judges the names.
 *
 * The ERP's flags are 'Y' and 'N', so that is what true and false mean beside
 * a column.  In OData a comparison with null is false, never unknown.
 *
 * A path through references needs the dictionary, so odata.sql fills it in.
 * We write {path} for its value, and {?path} for the condition that it leads
 * through no hidden row.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "parser/scansup.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "compat.h"

#define MAX_DEPTH 32
#define DIGITS "0123456789"

typedef struct Parser
{
	const char *start;
	const char *at;
	int depth;
	bool is_negated; /* by an odd number of "not"s around this place */
	List *paths;	 /* those of the comparison that is being read */

	const char *alias;
	const char *key;		 /* what "id" means, or NULL */
	const char *uuid_column; /* and "uid" */

	int last_param;
	StringInfoData params; /* JSON values, each after a comma */
} Parser;

typedef enum OperandKind
{
	OPERAND_VALUE,
	OPERAND_COLUMN,
	OPERAND_CONDITION,
	OPERAND_NULL,
	OPERAND_TRUE,
	OPERAND_FALSE
} OperandKind;

typedef struct Operand
{
	OperandKind kind;
	char *sql; /* NULL for null, true and false */
} Operand;

static const struct
{
	const char *name;
	const char *sql;
} operators[] = {{"eq", "="},
				 {"ne", "IS DISTINCT FROM"},
				 {"neq", "IS DISTINCT FROM"},
				 {"gt", ">"},
				 {"ge", ">="},
				 {"lt", "<"},
				 {"le", "<="}};

/* In the SQL, #1 or #2 stands for that argument. */
static const struct
{
	const char *name;
	int arguments;
	OperandKind result;
	const char *sql;
} functions[] = {
	{"contains", 2, OPERAND_CONDITION, "(strpos(#1::text, #2::text) > 0)"},
	{"startswith", 2, OPERAND_CONDITION, "starts_with(#1::text, #2::text)"},
	{"endswith", 2, OPERAND_CONDITION,
	 "(right(#1::text, length(#2::text)) = #2::text)"},
	{"tolower", 1, OPERAND_VALUE, "lower(#1::text)"},
	{"toupper", 1, OPERAND_VALUE, "upper(#1::text)"},
	{"trim", 1, OPERAND_VALUE, "btrim(#1::text)"},
	{"length", 1, OPERAND_VALUE, "length(#1::text)"},
	{"date", 1, OPERAND_VALUE, "(#1::date)"},
	{"year", 1, OPERAND_VALUE, "extract(year FROM #1)"},
	{"month", 1, OPERAND_VALUE, "extract(month FROM #1)"},
	{"day", 1, OPERAND_VALUE, "extract(day FROM #1)"},
	{"now", 0, OPERAND_VALUE, "now()"},
};

PG_FUNCTION_INFO_V1(aig_odata_filter);
PG_FUNCTION_INFO_V1(aig_odata_split);

static char *parse_disjunction(Parser *parser);
static Operand parse_operand(Parser *parser);

pg_noreturn static void
fail(const Parser *parser, const char *problem)
{
	int position = pg_mbstrlen_with_len(parser->start,
										(int) (parser->at - parser->start)) +
				   1;

	/* The SQL function that calls us would claim the position. */
	error_context_stack = NULL;
	ereport(
		ERROR, errcode(ERRCODE_SYNTAX_ERROR),
		errmsg("%s at character %d of \"%s\"", problem, position,
			   parser->start),
		errhint(
			"Write a filter as in: GrandTotal gt 100 and (DocStatus in ('CO','CL') or contains(Description,'rush')). The operators are eq, ne, gt, ge, lt, le and in."),
		errposition(position));
}

static void
skip_blanks(Parser *parser)
{
	while (scanner_isspace(*parser->at))
		parser->at++;
}

static size_t
name_length(const char *text)
{
	size_t length = 0;

	while (!IS_HIGHBIT_SET(text[length]) &&
		   (isalnum((unsigned char) text[length]) || text[length] == '_'))
		length++;
	return length;
}

/* A word in any letter case, or a sign. */
static bool
take(Parser *parser, const char *token)
{
	size_t length = strlen(token);

	skip_blanks(parser);
	if (pg_strncasecmp(parser->at, token, length) != 0 ||
		(isalpha((unsigned char) *token) && name_length(parser->at) != length))
		return false;
	parser->at += length;
	return true;
}

static void
expect(Parser *parser, const char *token)
{
	if (!take(parser, token))
		fail(parser, psprintf("expected \"%s\"", token));
}

static void
descend(Parser *parser)
{
	CHECK_FOR_INTERRUPTS();
	if (++parser->depth > MAX_DEPTH)
		fail(parser, "nested more than " CppAsString2(MAX_DEPTH) " deep");
}

/*
 * The ERP's times have no zone.  A literal with one must be read as timestamptz,
 * or PostgreSQL would ignore its offset.
 */
static bool
is_time_with_zone(const char *value)
{
	char zone;

	return sscanf(value, "%*4[0-9]-%*2[0-9]-%*2[0-9]T%*[0-9:.]%c", &zone) ==
			   1 &&
		   strchr("Z+-", zone) != NULL;
}

static char *
add_param(Parser *parser, const char *value, bool is_number)
{
	appendStringInfoChar(&parser->params, ',');
	if (is_number)
		appendStringInfoString(
			&parser->params,
			DatumGetCString(DirectFunctionCall1(
				numeric_out,
				DirectFunctionCall3(numeric_in, CStringGetDatum(value),
									ObjectIdGetDatum(InvalidOid),
									Int32GetDatum(-1)))));
	else
		escape_json(&parser->params, value);
	return psprintf("$%d%s", ++parser->last_param,
					is_time_with_zone(value) ? "::timestamptz" : "");
}

static char *
parse_string(Parser *parser)
{
	StringInfoData value;

	initStringInfo(&value);
	for (const char *c = parser->at + 1; *c != '\0'; c++)
	{
		if (*c == '\'' && *++c != '\'')
		{
			parser->at = c;
			return add_param(parser, value.data, false);
		}
		appendStringInfoChar(&value, *c);
	}
	fail(parser, "a quote is not closed");
}

/* A number, or a date, a time or a UUID without quotes; NULL for a name. */
static char *
parse_bare_literal(Parser *parser)
{
	const char *text = parser->at;
	size_t length = strspn(text, DIGITS "abcdefABCDEF+-.:TZ");
	bool is_uuid = length == 36 && text[8] == '-';
	bool is_date = strspn(text, DIGITS) == 4 && text[4] == '-';
	char *end;

	if (!is_uuid && !is_date)
	{
		if (!isdigit((unsigned char) text[*text == '-']))
			return NULL;
		(void) strtod(text, &end);
		if (end != text + strspn(text, DIGITS "+-.eE") ||
			name_length(end) > 0 ||
			strcspn(text, "eE") + 4 < (size_t) (end - text))
			fail(parser, "a number is malformed");
		length = end - text;
	}
	parser->at += length;
	return add_param(parser, pnstrdup(text, length), !is_uuid && !is_date);
}

/* An operand as SQL.  As values, true and false are the ERP's Y and N. */
static char *
as_value(Parser *parser, Operand operand)
{
	if (operand.kind == OPERAND_TRUE || operand.kind == OPERAND_FALSE)
		return add_param(parser, operand.kind == OPERAND_TRUE ? "Y" : "N",
						 false);
	return operand.kind == OPERAND_NULL ? "NULL" : operand.sql;
}

static Operand
parse_call(Parser *parser, size_t which)
{
	char *arguments[2] = {0};
	StringInfoData sql;

	descend(parser);
	for (int i = 0; i < functions[which].arguments; i++)
	{
		const char *start;
		Operand argument;

		if (i > 0)
			expect(parser, ",");
		start = parser->at;
		argument = parse_operand(parser);

		/*
		 * No function takes a condition.  And since endswith() repeats an
		 * argument, nesting it would double the SQL at each level.
		 */
		if (argument.kind == OPERAND_CONDITION)
		{
			parser->at = start;
			fail(parser, "expected a value, not a condition,");
		}
		arguments[i] = as_value(parser, argument);
	}
	expect(parser, ")");
	parser->depth--;

	initStringInfo(&sql);
	for (const char *c = functions[which].sql; *c != '\0'; c++)
		if (*c == '#')
			appendStringInfoString(&sql, arguments[*++c - '1']);
		else
			appendStringInfoChar(&sql, *c);
	return (Operand){functions[which].result, sql.data};
}

/* The parser is at the first slash of a path that began at "start". */
static Operand
parse_path(Parser *parser, const char *start)
{
	char *path;

	while (*parser->at == '/')
	{
		if (name_length(++parser->at) == 0)
			fail(parser, "expected a column");
		parser->at += name_length(parser->at);
	}
	if (*parser->at == '(')
		fail(parser, "a condition on child rows needs ai_secure_query,");
	path = pnstrdup(start, parser->at - start);
	parser->paths = lappend(parser->paths, path);
	return (Operand){OPERAND_COLUMN, psprintf("{%s}", path)};
}

static Operand
parse_name(Parser *parser)
{
	const char *start = parser->at;
	const char *name = pnstrdup(start, name_length(start));

	if (*name == '\0')
		fail(parser, "expected a column, a value or a function");
	parser->at += strlen(name);
	if (*parser->at == '/')
		return parse_path(parser, start);
	if (take(parser, "("))
	{
		for (size_t i = 0; i < lengthof(functions); i++)
			if (pg_strcasecmp(name, functions[i].name) == 0)
				return parse_call(parser, i);
		parser->at = start;
		fail(parser, psprintf("there is no function \"%s\"", name));
	}

	if (pg_strcasecmp(name, "id") == 0 && parser->key != NULL)
		name = parser->key;
	else if (pg_strcasecmp(name, "uid") == 0 && parser->uuid_column != NULL)
		name = parser->uuid_column;
	return (Operand){OPERAND_COLUMN,
					 psprintf("%s.%s", parser->alias,
							  quote_identifier(downcase_identifier(
								  name, (int) strlen(name), false, true)))};
}

static Operand
parse_operand(Parser *parser)
{
	char *literal;

	skip_blanks(parser);
	literal = *parser->at == '\'' ? parse_string(parser)
								  : parse_bare_literal(parser);
	if (literal != NULL)
		return (Operand){OPERAND_VALUE, literal};
	if (take(parser, "null"))
		return (Operand){OPERAND_NULL};
	if (take(parser, "true") || take(parser, "y"))
		return (Operand){OPERAND_TRUE};
	if (take(parser, "false") || take(parser, "n"))
		return (Operand){OPERAND_FALSE};
	return parse_name(parser);
}

static char *
parse_list(Parser *parser, Operand left)
{
	char *value = as_value(parser, left);
	StringInfoData list;
	bool has_null = false;

	initStringInfo(&list);
	expect(parser, "(");
	do
	{
		Operand item = parse_operand(parser);

		has_null |= item.kind == OPERAND_NULL;
		appendStringInfo(&list, "%s%s", list.len > 0 ? ", " : "",
						 as_value(parser, item));
	} while (take(parser, ","));
	expect(parser, ")");
	return has_null ? psprintf("(%s IN (%s) OR %s IS NULL)", value, list.data,
							   value)
					: psprintf("%s IN (%s)", value, list.data);
}

static char *
compare(Parser *parser, Operand left, const char *sign, Operand right)
{
	bool is_equality = strcmp(sign, "=") == 0;
	char *first = as_value(parser, left);

	if (left.kind == OPERAND_CONDITION &&
		(right.kind == OPERAND_TRUE || right.kind == OPERAND_FALSE))
		return psprintf("(%s IS TRUE) %s %s", first, sign,
						right.kind == OPERAND_TRUE ? "true" : "false");
	if (is_equality &&
		(left.kind == OPERAND_NULL || right.kind == OPERAND_NULL ||
		 (left.kind == OPERAND_COLUMN && right.kind == OPERAND_COLUMN)))
		sign = "IS NOT DISTINCT FROM";
	return psprintf("%s %s %s", first, sign, as_value(parser, right));
}

static bool
is_at_end_of_condition(Parser parser)
{
	return take(&parser, "and") || take(&parser, "or") || take(&parser, ")") ||
		   *parser.at == '\0';
}

static char *
parse_comparison(Parser *parser)
{
	Operand left = parse_operand(parser);

	for (size_t i = 0; i < lengthof(operators); i++)
		if (take(parser, operators[i].name))
			return compare(parser, left, operators[i].sql,
						   parse_operand(parser));
	if (take(parser, "in"))
		return parse_list(parser, left);
	if (take(parser, "not"))
	{
		expect(parser, "in");
		return psprintf("(%s) IS NOT TRUE", parse_list(parser, left));
	}

	if (!is_at_end_of_condition(*parser) || left.kind == OPERAND_VALUE ||
		left.kind == OPERAND_NULL)
		fail(parser, "expected an operator");
	return left.kind == OPERAND_CONDITION
			   ? left.sql
			   : compare(parser, left, "=", (Operand){OPERAND_TRUE});
}

/*
 * Nothing is known of a hidden row, so a comparison that reads one counts
 * against the match, however it is negated.  Otherwise "Name ne 'Oak'" would
 * hold for a hidden Oak.
 */
static char *
parse_guarded_comparison(Parser *parser)
{
	StringInfoData sql;
	char *comparison;
	ListCell *cell;

	parser->paths = NIL;
	comparison = parse_comparison(parser);
	if (parser->paths == NIL)
		return comparison;

	initStringInfo(&sql);
	appendStringInfo(&sql, "(%s", comparison);
	foreach(cell, parser->paths)
		appendStringInfo(&sql, " %s {?%s}",
						 parser->is_negated ? "OR NOT" : "AND",
						 (char *) lfirst(cell));
	appendStringInfoChar(&sql, ')');
	return sql.data;
}

static char *
parse_negation(Parser *parser)
{
	bool is_negated = take(parser, "not");
	char *sql;

	if (!is_negated && !take(parser, "("))
		return parse_guarded_comparison(parser);

	descend(parser);
	parser->is_negated ^= is_negated;
	sql = is_negated ? psprintf("(%s) IS NOT TRUE", parse_negation(parser))
					 : psprintf("(%s)", parse_disjunction(parser));
	if (!is_negated)
		expect(parser, ")");
	parser->is_negated ^= is_negated;
	parser->depth--;
	return sql;
}

/* SQL's AND binds tighter than its OR too, so one loop serves for both. */
static char *
parse_disjunction(Parser *parser)
{
	StringInfoData sql;

	initStringInfo(&sql);
	for (;;)
	{
		appendStringInfoString(&sql, parse_negation(parser));
		if (take(parser, "and"))
			appendStringInfoString(&sql, " AND ");
		else if (take(parser, "or"))
			appendStringInfoString(&sql, " OR ");
		else
			return sql.data;
	}
}

static char *
text_or_null(FunctionCallInfo fcinfo, int argument)
{
	return PG_ARGISNULL(argument)
			   ? NULL
			   : text_to_cstring(PG_GETARG_TEXT_PP(argument));
}

/*
 * parse_odata_filter(filter text, alias text, key text, uuid_column text,
 *				params_before integer, OUT condition text, OUT params jsonb)
 */
Datum
aig_odata_filter(PG_FUNCTION_ARGS)
{
	Parser parser = {
		.start = text_or_null(fcinfo, 0),
		.alias = text_or_null(fcinfo, 1),
		.key = text_or_null(fcinfo, 2),
		.uuid_column = text_or_null(fcinfo, 3),
		.last_param = PG_GETARG_INT32(4),
	};
	char *fields[2];
	TupleDesc desc;

	if (parser.start == NULL || parser.alias == NULL ||
		get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "parse_odata_filter() needs a filter and an alias");

	parser.at = parser.start;
	initStringInfo(&parser.params);
	fields[0] = parse_disjunction(&parser);
	if (*parser.at != '\0')
		fail(&parser, "expected \"and\", \"or\" or the end");
	fields[1] = psprintf("[%s]", parser.params.data + (parser.params.len > 0));
	PG_RETURN_DATUM(HeapTupleGetDatum(
		BuildTupleFromCStrings(TupleDescGetAttInMetadata(desc), fields)));
}

/*
 * odata_split(list text, separator "char"): outside of quotes and parentheses.
 */
Datum
aig_odata_split(PG_FUNCTION_ARGS)
{
	Parser parser = {.start = text_to_cstring(PG_GETARG_TEXT_PP(0))};
	ArrayBuildState *items =
		initArrayResult(TEXTOID, CurrentMemoryContext, false);
	const char *item = parser.start;
	bool in_quotes = false;

	for (parser.at = parser.start;; parser.at++)
	{
		char c = *parser.at;

		in_quotes ^= c == '\'';
		parser.depth += in_quotes ? 0 : (c == '(') - (c == ')');
		if (parser.depth < 0 || (c == '\0' && (parser.depth > 0 || in_quotes)))
			fail(&parser, "a parenthesis or a quote has no partner");
		if (c != '\0' &&
			(c != PG_GETARG_CHAR(1) || in_quotes || parser.depth > 0))
			continue;

		accumArrayResult(items,
						 PointerGetDatum(cstring_to_text_with_len(
							 item, (int) (parser.at - item))),
						 false, TEXTOID, CurrentMemoryContext);
		if (c == '\0')
			return makeArrayResult(items, CurrentMemoryContext);
		item = parser.at + 1;
	}
}
