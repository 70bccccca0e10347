/*
 * costly_rules.c
 *		Which built-ins are costly, and what a call of each may cost.
 *
 * A built-in is costly if the work that it does between two checks for
 * interrupts grows faster than its arguments.  An estimate is for the worst
 * values of the given sizes, which are far slower than the usual ones.  The
 * rates were measured with such values; they are constants, so that a query
 * is refused on every machine or on none.
 *
 * Regular expressions, the text search parser and tsvector @@ tsquery check
 * for interrupts, and need no rule.  Numeric multiplication and division do
 * not, but the limits of the type end them within about a second, and they
 * are too common to be slowed down.  test/fuzz/survey looks for functions
 * that lack a rule, and docs/functions.md has the overruns that no rule
 * covers.
 *
 * A new rule needs its guard created in existing databases: see costly.sql.
 */
#include "postgres.h"

#include <math.h>

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/arrayaccess.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/jsonpath.h"
#include "utils/lsyscache.h"

#include "query/check/costly_rules.h"

/* What one call may take, in nanoseconds. */
#define CALL_BUDGET 5e8

/*
 * With a constant pattern the work is linear in the subject.  Up to this many
 * nanoseconds a byte, it is no worse than that of functions without a rule.
 */
#define CHEAP_RATE 50

/* The planner's own work on a LIKE prefix is quadratic. */
#define CHEAP_PATTERN_BYTES 1024

/* Up to this length, an element costs what any comparison does. */
#define SHORT_ELEMENT_BYTES 32

/* Does not fetch or decompress the value. */
static double
bytes(Datum value)
{
	return toast_raw_datum_size(value) - VARHDRSZ;
}

static double
one(Datum value)
{
	return 1;
}

/* Long elements take longer to compare, and count as several. */
static double
elements(Datum value)
{
	AnyArrayType *array = DatumGetAnyArrayP(value);
	double count = ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));

	return Max(count, bytes(value) / 16);
}

/*
 * Can a test for equality read all of a long value, however short the other
 * is?  It does for the blanks of a bpchar and the zeros of a numeric, and so
 * for whatever may hold one.  The types below compare their lengths first.
 */
static bool
equality_reads_all(Oid type)
{
	return type != TEXTOID && type != VARCHAROID && type != BYTEAOID &&
		   get_typlen(type) == -1;
}

/* As elements(), for an array whose every element is compared many times. */
static double
paired_elements(Datum value)
{
	AnyArrayType *array = DatumGetAnyArrayP(value);
	int count = ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));
	double long_bytes = 0;
	array_iter iter;
	int16 length;
	bool by_value;
	char align;

	if (!equality_reads_all(AARR_ELEMTYPE(array)))
		return elements(value);

	get_typlenbyvalalign(AARR_ELEMTYPE(array), &length, &by_value, &align);
	array_iter_setup(&iter, array);
	for (int i = 0; i < count; i++)
	{
		bool isnull;
		Datum element =
			array_iter_next(&iter, &isnull, i, length, by_value, align);

		if (!isnull && bytes(element) > SHORT_ELEMENT_BYTES)
			long_bytes += bytes(element);
	}

	/* Three bytes take as long as a comparison of short elements. */
	return elements(value) + long_bytes / 3;
}

/* The value sought is compared with each element, at a nanosecond a byte. */
static double
estimate_array_search(FunctionCallInfo fcinfo)
{
	AnyArrayType *array = PG_GETARG_ANY_ARRAY_P(0);

	if (!equality_reads_all(AARR_ELEMTYPE(array)) ||
		bytes(PG_GETARG_DATUM(1)) <= SHORT_ELEMENT_BYTES)
		return 0;
	return bytes(PG_GETARG_DATUM(1)) *
		   ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));
}

/* To count from the end of a json array, the array is parsed once more. */
static double
negative_subscripts(Datum value)
{
	ArrayIterator path =
		array_create_iterator(DatumGetArrayTypeP(value), 0, NULL);
	Datum step;
	bool isnull;
	int count = 0;

	while (array_iterate(path, &step, &isnull))
	{
		char *subscript;

		if (isnull)
			continue;
		subscript = TextDatumGetCString(step);
		if (strtol(subscript, NULL, 10) < 0)
			count++;
		pfree(subscript);
	}
	array_free_iterator(path);
	return count;
}

/*
 * LIKE tries what follows a % at each position of the subject, up to the next
 * %, and never goes back to an earlier one.
 */
static double
longest_floating_run(Datum value)
{
	text *pattern = DatumGetTextPP(value);
	const char *data = VARDATA_ANY(pattern);
	int length = VARSIZE_ANY_EXHDR(pattern);
	int start = -1;
	int longest = 0;

	for (int i = 0; i < length; i++)
	{
		if (data[i] == '%')
			start = i;
		else if (data[i] == '\\')
			i++;
		if (start >= 0)
			longest = Max(longest, i - start);
	}
	return longest;
}

/* Normalization sorts each run of combining marks by exchanging neighbours. */
static double
longest_non_ascii_run(Datum value)
{
	text *string = DatumGetTextPP(value);
	const char *data = VARDATA_ANY(string);
	int length = VARSIZE_ANY_EXHDR(string);
	int run = 0;
	int longest = 0;

	for (int i = 0; i < length; i++)
	{
		run = IS_HIGHBIT_SET(data[i]) ? run + 1 : 0;
		longest = Max(longest, run);
	}
	return longest;
}

static double
numeric_to_double(Datum value)
{
	return DatumGetFloat8(
		DirectFunctionCall1(numeric_float8_no_overflow, value));
}

/* Each squaring is carried out to the number of digits in the result. */
static double
estimate_power(FunctionCallInfo fcinfo)
{
	double exponent = numeric_to_double(PG_GETARG_DATUM(1));
	double digits;

	if (fabs(exponent) < 1000)
		return 0;
	digits = exponent * log10(fabs(numeric_to_double(PG_GETARG_DATUM(0))));

	/* Zeros, infinities, NaNs and underflows are answered at once. */
	return isfinite(digits) && digits > 0 ? 0.25 * digits * digits : 0;
}

typedef struct PathWalk
{
	double in_document; /* the most values that these can hold */
	double in_variables;
	double pairs; /* the most that one comparison can compare */
} PathWalk;

/*
 * A comparison in a JSON path pairs each value on its left with each on its
 * right.  Returns the most values that "path" can yield, and notes the largest
 * comparison inside it.
 */
static double
walk_path(const JsonPathItem *path, PathWalk *walk)
{
	JsonPathItem step = *path;
	JsonPathItem arg;
	JsonPathItem upper;
	double values = 1;
	double left;
	double right;
	bool descended = false;

	check_stack_depth();
	do
	{
		switch (step.type)
		{
			case jpiRoot:
			case jpiCurrent:
				values = walk->in_document + walk->in_variables;
				break;
			case jpiVariable:
				values = walk->in_variables;
				break;

				/* These can yield the same value more than once. */
			case jpiAny:
				if (descended)
					values *= walk->in_document + walk->in_variables;
				descended = true;
				break;
			case jpiIndexArray:
				values *= step.content.array.nelems;
				for (int i = 0; i < step.content.array.nelems; i++)
				{
					if (jspGetArraySubscript(&step, &arg, &upper, i))
						walk_path(&upper, walk);
					walk_path(&arg, walk);
				}
				break;

			case jpiPlus:
			case jpiMinus:
				jspGetArg(&step, &arg);
				values = walk_path(&arg, walk);
				break;
			case jpiFilter:
			case jpiExists:
			case jpiNot:
			case jpiIsUnknown:
				jspGetArg(&step, &arg);
				walk_path(&arg, walk);
				break;
			case jpiLikeRegex:
				jspInitByBuffer(&arg, step.base, step.content.like_regex.expr);
				walk_path(&arg, walk);
				break;

			case jpiAnd:
			case jpiOr:
			case jpiAdd:
			case jpiSub:
			case jpiMul:
			case jpiDiv:
			case jpiMod:
			case jpiStartsWith:
				jspGetLeftArg(&step, &arg);
				walk_path(&arg, walk);
				jspGetRightArg(&step, &arg);
				walk_path(&arg, walk);
				break;
			case jpiEqual:
			case jpiNotEqual:
			case jpiLess:
			case jpiLessOrEqual:
			case jpiGreater:
			case jpiGreaterOrEqual:
				jspGetLeftArg(&step, &arg);
				left = walk_path(&arg, walk);
				jspGetRightArg(&step, &arg);
				right = walk_path(&arg, walk);
				walk->pairs = Max(walk->pairs, left * right);
				break;

			default:
				break;
		}
	} while (jspGetNext(&step, &step));

	return values;
}

/* "document" and "variables" are sizes in bytes. */
static double
weigh_json_path(Datum jsonpath, double document, double variables)
{
	PathWalk walk = {document / sizeof(JEntry), variables / sizeof(JEntry), 0};
	JsonPathItem path;

	jspInit(&path, DatumGetJsonPathP(jsonpath));
	walk_path(&path, &walk);

	/* The second term is for .datetime(), which works as to_timestamp does. */
	return 8 * walk.pairs +
		   0.07 * (document + variables + bytes(jsonpath)) * bytes(jsonpath);
}

static double
estimate_json_path(FunctionCallInfo fcinfo)
{
	return weigh_json_path(PG_GETARG_DATUM(1), bytes(PG_GETARG_DATUM(0)),
						   PG_NARGS() > 2 ? bytes(PG_GETARG_DATUM(2)) : 0);
}

static const CostModel translation = {6, bytes, bytes};
static const CostModel text_trimming = {3, bytes, bytes};
static const CostModel bytea_trimming = {1, bytes, bytes};
static const CostModel text_search = {0.5, bytes, bytes};
static const CostModel bytea_search = {0.03, bytes, bytes};
static const CostModel bit_search = {7, bytes, bytes};
static const CostModel like = {1.5, bytes, longest_floating_run};
static const CostModel normalization = {2, bytes, longest_non_ascii_run};
static const CostModel date_parsing = {0.07, bytes, bytes};
static const CostModel array_pairing = {2.5, paired_elements, paired_elements};
static const CostModel array_search = {.estimate = estimate_array_search};
static const CostModel json_descent = {15, bytes, negative_subscripts};
static const CostModel jsonb_pairing = {0.3, bytes, bytes};
static const CostModel jsonb_key = {1.5, bytes, one};
static const CostModel jsonb_keys = {1.5, bytes, elements};
static const CostModel tsquery_parsing = {0.07, bytes, bytes};
static const CostModel ranking = {10, bytes, bytes};
static const CostModel cover_ranking = {1, bytes, bytes};
static const CostModel fragmenting = {0.1, bytes, bytes};
static const CostModel exponentiation = {.estimate = estimate_power};
static const CostModel json_path = {.estimate = estimate_json_path};

/* clang-format off */
const CostRule aig_cost_rules[] = {
	{F_TRANSLATE, "translate", &translation, 0, 1},
	{F_BTRIM_TEXT_TEXT, "btrim", &text_trimming, 0, 1},
	{F_LTRIM_TEXT_TEXT, "ltrim", &text_trimming, 0, 1},
	{F_RTRIM_TEXT_TEXT, "rtrim", &text_trimming, 0, 1},
	{F_BTRIM_BYTEA_BYTEA, "btrim", &bytea_trimming, 0, 1},
	{F_LTRIM_BYTEA_BYTEA, "ltrim", &bytea_trimming, 0, 1},
	{F_RTRIM_BYTEA_BYTEA, "rtrim", &bytea_trimming, 0, 1},

	{F_STRPOS, "strpos", &text_search, 0, 1},
	{F_POSITION_TEXT_TEXT, "position", &text_search, 0, 1},
	{F_POSITION_BYTEA_BYTEA, "position", &bytea_search, 0, 1},
	{F_POSITION_BIT_BIT, "position", &bit_search, 0, 1},
	{F_REPLACE, "replace", &text_search, 0, 1},
	{F_SPLIT_PART, "split_part", &text_search, 0, 1},
	{F_STRING_TO_ARRAY_TEXT_TEXT, "string_to_array", &text_search, 0, 1},
	{F_STRING_TO_ARRAY_TEXT_TEXT_TEXT, "string_to_array", &text_search, 0, 1},
	{F_STRING_TO_TABLE_TEXT_TEXT, "string_to_table", &text_search, 0, 1},
	{F_STRING_TO_TABLE_TEXT_TEXT_TEXT, "string_to_table", &text_search, 0, 1},

	{F_TEXTLIKE, "LIKE", &like, 0, 1},
	{F_BPCHARLIKE, "LIKE", &like, 0, 1},
	{F_BYTEALIKE, "LIKE", &like, 0, 1},
	{F_TEXTNLIKE, "NOT LIKE", &like, 0, 1},
	{F_BPCHARNLIKE, "NOT LIKE", &like, 0, 1},
	{F_BYTEANLIKE, "NOT LIKE", &like, 0, 1},
	{F_TEXTICLIKE, "ILIKE", &like, 0, 1},
	{F_BPCHARICLIKE, "ILIKE", &like, 0, 1},
	{F_TEXTICNLIKE, "NOT ILIKE", &like, 0, 1},
	{F_BPCHARICNLIKE, "NOT ILIKE", &like, 0, 1},

	{F_NORMALIZE, "normalize", &normalization, 0, 0},
	{F_IS_NORMALIZED, "IS NORMALIZED", &normalization, 0, 0},
	{F_TO_DATE, "to_date", &date_parsing, 0, 1},
	{F_TO_TIMESTAMP_TEXT_TEXT, "to_timestamp", &date_parsing, 0, 1},

	{F_NUMERIC_POWER, "^", &exponentiation, 0, 1},
	{F_POW_NUMERIC_NUMERIC, "pow", &exponentiation, 0, 1},
	{F_POWER_NUMERIC_NUMERIC, "power", &exponentiation, 0, 1},

	{F_ARRAYOVERLAP, "&&", &array_pairing, 0, 1},
	{F_ARRAYCONTAINS, "@>", &array_pairing, 0, 1},
	{F_ARRAYCONTAINED, "<@", &array_pairing, 0, 1},
	{F_ARRAY_POSITION_ANYCOMPATIBLEARRAY_ANYCOMPATIBLE, "array_position", &array_search, 0, 1},
	{F_ARRAY_POSITION_ANYCOMPATIBLEARRAY_ANYCOMPATIBLE_INT4, "array_position", &array_search, 0, 1},
	{F_ARRAY_POSITIONS, "array_positions", &array_search, 0, 1},
	{F_ARRAY_REMOVE, "array_remove", &array_search, 0, 1},
	{F_ARRAY_REPLACE, "array_replace", &array_search, 0, 1},

	{F_JSON_EXTRACT_PATH, "json_extract_path", &json_descent, 0, 1},
	{F_JSON_EXTRACT_PATH_TEXT, "json_extract_path_text", &json_descent, 0, 1},

	{F_JSONB_CONTAINS, "@>", &jsonb_pairing, 0, 1},
	{F_JSONB_CONTAINED, "<@", &jsonb_pairing, 0, 1},
	{F_JSONB_EXISTS_ANY, "?|", &jsonb_keys, 0, 1},
	{F_JSONB_EXISTS_ALL, "?&", &jsonb_keys, 0, 1},
	{F_JSONB_DELETE_JSONB__TEXT, "-", &jsonb_keys, 0, 1},

	/* Linear, but in "? ANY (...)" only a guard checks for interrupts. */
	{F_JSONB_EXISTS, "?", &jsonb_key, 0, 1},

	{F_JSONB_PATH_EXISTS_OPR, "@?", &json_path, 0, 1},
	{F_JSONB_PATH_MATCH_OPR, "@@", &json_path, 0, 1},
	{F_JSONB_PATH_EXISTS, "jsonb_path_exists", &json_path, 0, 1},
	{F_JSONB_PATH_EXISTS_TZ, "jsonb_path_exists_tz", &json_path, 0, 1},
	{F_JSONB_PATH_MATCH, "jsonb_path_match", &json_path, 0, 1},
	{F_JSONB_PATH_MATCH_TZ, "jsonb_path_match_tz", &json_path, 0, 1},
	{F_JSONB_PATH_QUERY, "jsonb_path_query", &json_path, 0, 1},
	{F_JSONB_PATH_QUERY_TZ, "jsonb_path_query_tz", &json_path, 0, 1},
	{F_JSONB_PATH_QUERY_ARRAY, "jsonb_path_query_array", &json_path, 0, 1},
	{F_JSONB_PATH_QUERY_ARRAY_TZ, "jsonb_path_query_array_tz", &json_path, 0, 1},
	{F_JSONB_PATH_QUERY_FIRST, "jsonb_path_query_first", &json_path, 0, 1},
	{F_JSONB_PATH_QUERY_FIRST_TZ, "jsonb_path_query_first_tz", &json_path, 0, 1},

	{F_TS_MATCH_TT, "@@", &tsquery_parsing, 1, 1},
	{F_TO_TSQUERY_TEXT, "to_tsquery", &tsquery_parsing, 0, 0},
	{F_TO_TSQUERY_REGCONFIG_TEXT, "to_tsquery", &tsquery_parsing, 1, 1},
	{F_PLAINTO_TSQUERY_TEXT, "plainto_tsquery", &tsquery_parsing, 0, 0},
	{F_PLAINTO_TSQUERY_REGCONFIG_TEXT, "plainto_tsquery", &tsquery_parsing, 1, 1},
	{F_PHRASETO_TSQUERY_TEXT, "phraseto_tsquery", &tsquery_parsing, 0, 0},
	{F_PHRASETO_TSQUERY_REGCONFIG_TEXT, "phraseto_tsquery", &tsquery_parsing, 1, 1},
	{F_WEBSEARCH_TO_TSQUERY_TEXT, "websearch_to_tsquery", &tsquery_parsing, 0, 0},
	{F_WEBSEARCH_TO_TSQUERY_REGCONFIG_TEXT, "websearch_to_tsquery", &tsquery_parsing, 1, 1},

	{F_TS_RANK_TSVECTOR_TSQUERY, "ts_rank", &ranking, 0, 1},
	{F_TS_RANK_TSVECTOR_TSQUERY_INT4, "ts_rank", &ranking, 0, 1},
	{F_TS_RANK__FLOAT4_TSVECTOR_TSQUERY, "ts_rank", &ranking, 1, 2},
	{F_TS_RANK__FLOAT4_TSVECTOR_TSQUERY_INT4, "ts_rank", &ranking, 1, 2},
	{F_TS_RANK_CD_TSVECTOR_TSQUERY, "ts_rank_cd", &cover_ranking, 0, 1},
	{F_TS_RANK_CD_TSVECTOR_TSQUERY_INT4, "ts_rank_cd", &cover_ranking, 0, 1},
	{F_TS_RANK_CD__FLOAT4_TSVECTOR_TSQUERY, "ts_rank_cd", &cover_ranking, 1, 2},
	{F_TS_RANK_CD__FLOAT4_TSVECTOR_TSQUERY_INT4, "ts_rank_cd", &cover_ranking, 1, 2},

	/* Only the forms that take options, where MaxFragments may be. */
	{F_TS_HEADLINE_TEXT_TSQUERY_TEXT, "ts_headline", &fragmenting, 0, 0},
	{F_TS_HEADLINE_JSON_TSQUERY_TEXT, "ts_headline", &fragmenting, 0, 0},
	{F_TS_HEADLINE_JSONB_TSQUERY_TEXT, "ts_headline", &fragmenting, 0, 0},
	{F_TS_HEADLINE_REGCONFIG_TEXT_TSQUERY_TEXT, "ts_headline", &fragmenting, 1, 1},
	{F_TS_HEADLINE_REGCONFIG_JSON_TSQUERY_TEXT, "ts_headline", &fragmenting, 1, 1},
	{F_TS_HEADLINE_REGCONFIG_JSONB_TSQUERY_TEXT, "ts_headline", &fragmenting, 1, 1},

	{InvalidOid}
};
/* clang-format on */

/*
 * The rule for a function, or NULL if it is not costly.
 */
const CostRule *
aig_cost_rule(Oid funcid)
{
	for (const CostRule *rule = aig_cost_rules; OidIsValid(rule->funcid);
		 rule++)
	{
		if (rule->funcid == funcid)
			return rule;
	}
	return NULL;
}

/*
 * Is this expression a constant that makes the call cheap, whatever the
 * subject?
 */
bool
aig_pattern_is_cheap(const CostRule *rule, Node *pattern)
{
	const CostModel *model = rule->model;
	Const *constant;

	while (IsA(pattern, RelabelType))
		pattern = (Node *) ((RelabelType *) pattern)->arg;
	if (model->estimate != NULL || !IsA(pattern, Const))
		return false;

	constant = (Const *) pattern;
	return constant->constisnull ||
		   (bytes(constant->constvalue) <= CHEAP_PATTERN_BYTES &&
			model->rate * model->pattern_size(constant->constvalue) <=
				CHEAP_RATE);
}

static void
require_affordable(double cost, const char *name)
{
	if (cost > CALL_BUDGET)
		ereport(
			ERROR,
			(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			 errmsg("input is too large for \"%s\"", name),
			 errdetail(
				 "The call could run past the time limit, and cannot be interrupted."),
			 errhint("Pass smaller values, or work on them in pieces.")));
}

/*
 * Raise an error if the call that "fcinfo" describes could take too long.
 */
void
aig_check_cost(const CostRule *rule, FunctionCallInfo fcinfo)
{
	const CostModel *model = rule->model;
	double cost;

	if (PG_ARGISNULL(rule->subject) || PG_ARGISNULL(rule->pattern))
		return;

	if (model->estimate != NULL)
		cost = model->estimate(fcinfo);
	else
		cost = model->rate *
			   model->subject_size(PG_GETARG_DATUM(rule->subject)) *
			   model->pattern_size(PG_GETARG_DATUM(rule->pattern));

	require_affordable(cost, rule->name);
}

/*
 * Likewise for the text in the first argument, about to be cast to tsquery.
 */
void
aig_check_tsquery_input(FunctionCallInfo fcinfo)
{
	static const CostRule rule = {F_TSQUERYIN, "tsquery", &tsquery_parsing};

	aig_check_cost(&rule, fcinfo);
}

/*
 * Likewise for a path that SQL/JSON is about to run on a document, with
 * variables of up to the given number of bytes.
 */
void
aig_check_json_path(Datum path, Datum document, int variables)
{
	require_affordable(weigh_json_path(path, bytes(document), variables),
					   "SQL/JSON path");
}
