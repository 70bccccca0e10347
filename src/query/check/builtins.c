/*
 * builtins.c
 *		Which of PostgreSQL's own functions and types a caller may use.
 *
 * A function belongs here if it computes a value from its arguments, the
 * clock or chance, and does nothing else: it runs no SQL text, reads no
 * catalog, setting, file or server state on the caller's behalf, and neither
 * waits, locks nor changes the session.  Volatility says none of that, hence
 * a list.  The list is generous, because people switch off a guard that
 * refuses ordinary SQL.
 *
 * A function is allowed when every type in its signature is allowed, and it
 * either is listed by name or implements a built-in operator or cast.  The
 * test on types is what keeps a name from admitting too much (age(xid) reads
 * the transaction counter), and what makes the rule for operators and casts
 * safe: those that look into the catalogs all involve a type such as regclass
 * or aclitem.
 *
 * Names that this server does not have are harmless, so one list serves every
 * major version.  Before adding a name, read the function for a loop that
 * changes lasting state without a check for interrupts: see watchdog.c.
 *
 * Only pinned objects can pass.  They cannot be dropped and are the same in
 * every database, so verdicts are kept for the life of the process.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_cast.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "query/check/builtins.h"

/* clang-format off */

/* Both lists are sorted in place on first use. */
static const char *function_names[] = {
	/* arithmetic */
	"abs", "cbrt", "ceil", "ceiling", "div", "erf", "erfc", "exp", "factorial",
	"floor", "gamma", "gcd", "lcm", "lgamma", "ln", "log", "log10",
	"min_scale", "mod", "pi", "pow", "power", "round", "scale", "sign", "sqrt",
	"trim_scale", "trunc", "width_bucket",

	/* trigonometry */
	"acos", "acosd", "acosh", "asin", "asind", "asinh", "atan", "atan2",
	"atan2d", "atand", "atanh", "cos", "cosd", "cosh", "cot", "cotd",
	"degrees", "radians", "sin", "sind", "sinh", "tan", "tand", "tanh",

	/* chance, UUIDs */
	"gen_random_uuid", "random", "random_normal", "uuid_extract_timestamp",
	"uuid_extract_version", "uuidv4", "uuidv7",

	/* nulls */
	"num_nonnulls", "num_nulls",

	/* text, binary and bit strings */
	"ascii", "bit_count", "bit_length", "btrim", "casefold", "char_length",
	"character_length", "chr", "concat", "concat_ws", "get_bit", "get_byte",
	"initcap", "is_normalized", "left", "length", "lower", "lpad", "ltrim",
	"normalize", "octet_length", "overlay", "position",
	"repeat", "replace", "reverse", "right", "rpad", "rtrim", "set_bit",
	"set_byte", "split_part", "starts_with", "string_to_array",
	"string_to_table", "strpos", "substr", "substring", "to_ascii",
	"translate", "unicode_assigned", "unistr", "upper",

	/* patterns; the grammar makes the escape functions out of ESCAPE */
	"like_escape", "regexp_count", "regexp_instr", "regexp_like",
	"regexp_match", "regexp_matches", "regexp_replace",
	"regexp_split_to_array", "regexp_split_to_table", "regexp_substr",
	"similar_to_escape",

	/* formatting */
	"cash_words", "format", "pg_size_bytes", "pg_size_pretty", "quote_ident",
	"quote_literal", "quote_nullable", "to_bin", "to_char", "to_date",
	"to_hex", "to_number", "to_oct", "to_timestamp",

	/* encodings and hashes */
	"convert", "convert_from", "convert_to", "crc32", "crc32c", "decode",
	"encode", "md5", "sha224", "sha256", "sha384", "sha512",

	/*
	 * Full-text search.  Not ts_stat and ts_rewrite, which run SQL text, nor
	 * the debugging functions, which show the catalogs.
	 */
	"array_to_tsvector", "json_to_tsvector", "jsonb_to_tsvector", "numnode",
	"phraseto_tsquery", "plainto_tsquery", "querytree", "setweight", "strip",
	"to_tsquery", "to_tsvector", "ts_delete", "ts_filter", "ts_headline",
	"ts_rank", "ts_rank_cd", "tsquery_phrase", "tsvector_to_array",
	"websearch_to_tsquery",

	/* dates and times */
	"age", "clock_timestamp", "date_add", "date_bin", "date_part",
	"date_subtract", "date_trunc", "extract", "isfinite", "justify_days",
	"justify_hours", "justify_interval", "make_date", "make_interval",
	"make_time", "make_timestamp", "make_timestamptz", "now", "overlaps",
	"statement_timestamp", "timeofday", "timezone", "transaction_timestamp",

	/* arrays and series */
	"array_append", "array_cat", "array_dims", "array_fill", "array_length",
	"array_lower", "array_ndims", "array_position", "array_positions",
	"array_prepend", "array_remove", "array_replace", "array_reverse",
	"array_sample", "array_shuffle", "array_sort", "array_to_string",
	"array_upper", "cardinality", "generate_series", "generate_subscripts",
	"trim_array", "unnest",

	/* ranges; their constructors bear the names of the types */
	"isempty", "lower_inc", "lower_inf", "multirange", "range_merge",
	"upper_inc", "upper_inf",

	/* json */
	"array_to_json", "json_array_elements", "json_array_elements_text",
	"json_array_length", "json_build_array", "json_build_object", "json_each",
	"json_each_text", "json_extract_path", "json_extract_path_text",
	"json_object", "json_object_keys", "json_populate_record",
	"json_populate_recordset", "json_strip_nulls", "json_to_record",
	"json_to_recordset", "json_typeof", "row_to_json", "to_json",

	/* jsonb; the jsonb_exists family stands in for "?" beside JDBC's "?" */
	"jsonb_array_elements", "jsonb_array_elements_text", "jsonb_array_length",
	"jsonb_build_array", "jsonb_build_object", "jsonb_each", "jsonb_each_text",
	"jsonb_exists", "jsonb_exists_all", "jsonb_exists_any",
	"jsonb_extract_path", "jsonb_extract_path_text", "jsonb_insert",
	"jsonb_object", "jsonb_object_keys", "jsonb_populate_record",
	"jsonb_populate_record_valid", "jsonb_populate_recordset", "jsonb_pretty",
	"jsonb_set", "jsonb_set_lax", "jsonb_strip_nulls", "jsonb_to_record",
	"jsonb_to_recordset", "jsonb_typeof", "to_jsonb",

	/* jsonpath */
	"jsonb_path_exists", "jsonb_path_exists_tz", "jsonb_path_match",
	"jsonb_path_match_tz", "jsonb_path_query", "jsonb_path_query_array",
	"jsonb_path_query_array_tz", "jsonb_path_query_first",
	"jsonb_path_query_first_tz", "jsonb_path_query_tz",

	/* network addresses */
	"abbrev", "broadcast", "family", "host", "hostmask", "inet_merge",
	"inet_same_family", "macaddr8_set7bit", "masklen", "netmask", "network",
	"set_masklen",

	/* geometry */
	"area", "bound_box", "center", "diagonal", "diameter", "height", "radius",
	"slope", "width",

	/* aggregates */
	"any_value", "array_agg", "avg", "bit_and", "bit_or", "bit_xor",
	"bool_and", "bool_or", "count", "every", "max", "min", "range_agg",
	"range_intersect_agg", "string_agg", "sum",

	/* aggregates that build JSON */
	"json_agg", "json_agg_strict", "json_object_agg", "json_object_agg_strict",
	"json_object_agg_unique", "json_object_agg_unique_strict", "jsonb_agg",
	"jsonb_agg_strict", "jsonb_object_agg", "jsonb_object_agg_strict",
	"jsonb_object_agg_unique", "jsonb_object_agg_unique_strict",

	/* statistics */
	"corr", "covar_pop", "covar_samp", "mode", "percentile_cont",
	"percentile_disc", "regr_avgx", "regr_avgy", "regr_count",
	"regr_intercept", "regr_r2", "regr_slope", "regr_sxx", "regr_sxy",
	"regr_syy", "stddev", "stddev_pop", "stddev_samp", "var_pop", "var_samp",
	"variance",

	/* window functions */
	"cume_dist", "dense_rank", "first_value", "lag", "last_value", "lead",
	"nth_value", "ntile", "percent_rank", "rank", "row_number",
};

/*
 * Arrays of these are allowed too.  Left out are the types whose input or
 * output looks into the catalogs (regclass, aclitem and the like), those that
 * describe the server (oid, tid, xid, pg_lsn), and xml, path and polygon,
 * whose operations can run long without checking for interrupts.
 */
static const char *type_names[] = {
	"bool", "float4", "float8", "int2", "int4", "int8", "money", "numeric",
	"bit", "bpchar", "bytea", "char", "name", "text", "varbit", "varchar",
	"date", "interval", "time", "timestamp", "timestamptz", "timetz",
	"daterange", "int4range", "int8range", "numrange", "tsrange", "tstzrange",
	"datemultirange", "int4multirange", "int8multirange", "nummultirange",
	"tsmultirange", "tstzmultirange",
	"json", "jsonb", "jsonpath", "uuid",
	"cidr", "inet", "macaddr", "macaddr8",
	"box", "circle", "line", "lseg", "point",
	"record", "unknown",

	/* A regconfig names a language, and full-text search needs one. */
	"regconfig", "tsquery", "tsvector",
};

/* clang-format on */

typedef enum Verdict
{
	UNDECIDED = 0,
	ALLOWED,
	REFUSED
} Verdict;

/* Indexed by OID. */
static uint8 function_verdicts[FirstUnpinnedObjectId];
static uint8 type_verdicts[FirstUnpinnedObjectId];
static bool implements_syntax[FirstUnpinnedObjectId];

static int
compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

static bool
is_listed(const char *name, const char **list, size_t length)
{
	static bool sorted = false;

	if (!sorted)
	{
		qsort(function_names, lengthof(function_names), sizeof(char *),
			  compare_names);
		qsort(type_names, lengthof(type_names), sizeof(char *), compare_names);
		sorted = true;
	}
	return bsearch(&name, list, length, sizeof(char *), compare_names) != NULL;
}

/*
 * May a function of this name in pg_catalog be called at all?
 *
 * The name of a type also serves as a cast, date(x), or as a constructor,
 * daterange(x, y).
 */
bool
aig_builtin_name_allowed(const char *name)
{
	return is_listed(name, function_names, lengthof(function_names)) ||
		   is_listed(name, type_names, lengthof(type_names));
}

static bool
judge_type(Oid typid)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(typid));
	Form_pg_type type;
	bool allowed;

	if (!HeapTupleIsValid(tuple))
		return false;
	type = (Form_pg_type) GETSTRUCT(tuple);

	/* int2vector passes for an array, but is not stored like one. */
	if (IsTrueArrayType(type) && type->typstorage != TYPSTORAGE_PLAIN)
		allowed = aig_builtin_type_allowed(type->typelem);
	else
		allowed = is_listed(NameStr(type->typname), type_names,
							lengthof(type_names));

	ReleaseSysCache(tuple);
	return allowed;
}

/*
 * May an expression have this type?
 */
bool
aig_builtin_type_allowed(Oid typid)
{
	if (typid >= FirstUnpinnedObjectId)
		return false;
	if (type_verdicts[typid] == UNDECIDED)
		type_verdicts[typid] = judge_type(typid) ? ALLOWED : REFUSED;
	return type_verdicts[typid] == ALLOWED;
}

/*
 * Note the functions that the pinned rows of a catalog refer to.  Later rows
 * do not count: anyone can put an operator in front of current_setting().
 */
static void
note_implementations(Oid catalog, AttrNumber oid_column,
					 AttrNumber function_column)
{
	Relation rel = table_open(catalog, AccessShareLock);
	TupleDesc desc = RelationGetDescr(rel);
	SysScanDesc scan;
	HeapTuple tuple;

	scan = systable_beginscan(rel, InvalidOid, false, NULL, 0, NULL);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		bool isnull;
		Datum oid = heap_getattr(tuple, oid_column, desc, &isnull);
		Datum funcid = heap_getattr(tuple, function_column, desc, &isnull);

		if (DatumGetObjectId(oid) < FirstUnpinnedObjectId &&
			DatumGetObjectId(funcid) < FirstUnpinnedObjectId)
			implements_syntax[DatumGetObjectId(funcid)] = true;
	}
	systable_endscan(scan);
	table_close(rel, AccessShareLock);
}

static bool
implements_operator_or_cast(Oid funcid)
{
	static bool noted = false;

	/* Neither catalog has an index on the function. */
	if (!noted)
	{
		note_implementations(OperatorRelationId, Anum_pg_operator_oid,
							 Anum_pg_operator_oprcode);
		note_implementations(CastRelationId, Anum_pg_cast_oid,
							 Anum_pg_cast_castfunc);
		noted = true;
	}
	return implements_syntax[funcid];
}

/* What a polymorphic type stands for is checked where the call is. */
static bool
allowed_in_signature(Oid typid)
{
	return typid == ANYOID || IsPolymorphicType(typid) ||
		   aig_builtin_type_allowed(typid);
}

static bool
judge_function(Oid funcid)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(funcid));
	Form_pg_proc proc;
	bool allowed;

	if (!HeapTupleIsValid(tuple))
		return false;
	proc = (Form_pg_proc) GETSTRUCT(tuple);

	allowed = proc->pronamespace == PG_CATALOG_NAMESPACE &&
			  allowed_in_signature(proc->prorettype);
	for (int i = 0; allowed && i < proc->pronargs; i++)
		allowed = allowed_in_signature(proc->proargtypes.values[i]);

	allowed = allowed && (aig_builtin_name_allowed(NameStr(proc->proname)) ||
						  implements_operator_or_cast(funcid));

	ReleaseSysCache(tuple);
	return allowed;
}

/*
 * May this function be called: directly, as an aggregate or window function,
 * or through an operator, a cast or a length coercion?
 */
bool
aig_builtin_function_allowed(Oid funcid)
{
	if (funcid >= FirstUnpinnedObjectId)
		return false;
	if (function_verdicts[funcid] == UNDECIDED)
		function_verdicts[funcid] = judge_function(funcid) ? ALLOWED : REFUSED;
	return function_verdicts[funcid] == ALLOWED;
}
