/*
 * rows_read.c
 *		Recording which rows a call read, of the tables chosen for that.
 *
 * Whatever tool, view or join leads to a table, its rows come from a scan.  So
 * each scan of a recorded table gets one more condition, which is always true:
 *
 *		WHERE <policy> AND <the caller's conditions> AND note_row(<key>)
 *
 * A row is thus noted if it is visible and passes what the scan asks of it.  A
 * join or a LIMIT above may yet drop it, so the record is an upper bound on
 * what the caller was shown.
 *
 * A condition that fails can quote its row, which never gets as far as
 * note_row().  So try_row(<key>) goes right after the policy, and if the query
 * fails, the last row that each scan tried counts as read.
 *
 * The keys are in this process's memory, so such a scan is never parallel.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/supportnodes.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/hsearch.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "query/pipeline.h"

PG_FUNCTION_INFO_V1(aig_note_row);
PG_FUNCTION_INFO_V1(aig_try_row);
PG_FUNCTION_INFO_V1(aig_note_row_support);

/* Of one table in one call.  Past it, only the least and greatest are kept. */
#define MAX_KEYS 10000

/* What a call has read of one table. */
typedef struct KeySet
{
	MemoryContext context; /* outlasts the call's failure */
	char *table;		   /* in lower case */
	HTAB *keys;			   /* int64; at most one more than MAX_KEYS */
	int64 least;
	int64 greatest;
	List *tries; /* Site, of a query that has not finished */
} KeySet;

/* One place in a plan where note_row() or try_row() is called. */
typedef struct Site
{
	KeySet *set;
	int64 last_key;
} Site;

static Oid
row_function(const char *name)
{
	static const Oid types[] = {TEXTOID, INT8OID};

	return aig_own_function(name, lengthof(types), types);
}

/* Before planning, and after the wrapper has its mark. */
void
aig_add_row_note(Policy *policy, Wrapper *wrapper)
{
	RangeTblEntry *relation = linitial(wrapper->query->rtable);
	FromExpr *from = wrapper->query->jointree;
	char *table;
	AttrNumber attnum;
	Oid type;
	Node *key = NULL;

	if (relation->rtekind != RTE_RELATION)
		return;
	table = get_rel_name(relation->relid);
	if (!aig_policy_records_reads(policy, table))
		return;

	attnum = get_attnum(relation->relid, psprintf("%s_id", table));
	type = get_atttype(relation->relid, attnum);
	if (attnum > 0)
		key = coerce_to_target_type(
			NULL, (Node *) makeVar(1, attnum, type, -1, InvalidOid, 0), type,
			INT8OID, -1, COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
	if (key == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg(
				"reads of table \"%s\" must be recorded, but it has lost its key",
				table),
			errhint(
				"Tell the user, who can ask the administrator to call stop_recording_reads()."));

	from->quals = make_and_qual(
		from->quals,
		(Node *) makeFuncExpr(
			row_function("note_row"), BOOLOID,
			list_make2(makeConst(TEXTOID, -1, InvalidOid, -1,
								 CStringGetTextDatum(table), false, false),
					   key),
			InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL));
}

/* Take the calls of note_row() out of a scan's conditions. */
List *
aig_take_row_notes(List **conditions)
{
	List *notes = NIL;
	ListCell *cell;

	foreach(cell, *conditions)
	{
		FuncExpr *call = lfirst(cell);

		if (!IsA(call, FuncExpr) || aig_is_mark((Node *) call) ||
			call->funcid != row_function("note_row"))
			continue;
		notes = lappend(notes, call);
		*conditions = foreach_delete_current(*conditions, cell);
	}
	return notes;
}

/* A call of try_row() for each of them. */
List *
aig_row_tries(List *notes)
{
	List *tries = copyObject(notes);
	ListCell *cell;

	foreach(cell, tries)
		lfirst_node(FuncExpr, cell)->funcid = row_function("try_row");
	return tries;
}

static KeySet *
key_set(QueryTrace *trace, const char *table)
{
	HASHCTL options = {.keysize = sizeof(int64),
					   .entrysize = sizeof(int64),
					   .hcxt = trace->context};
	MemoryContext caller;
	KeySet *set;
	ListCell *cell;

	foreach(cell, trace->key_sets)
		if (pg_strcasecmp(((KeySet *) lfirst(cell))->table, table) == 0)
			return lfirst(cell);

	caller = MemoryContextSwitchTo(trace->context);
	set = palloc(sizeof(KeySet));
	*set = (KeySet){
		.context = trace->context,
		.table = asc_tolower(table, strlen(table)),
		.keys = hash_create("ai_gateway rows read", 64, &options,
							HASH_ELEM | HASH_BLOBS | HASH_CONTEXT),
		.least = PG_INT64_MAX,
		.greatest = PG_INT64_MIN,
	};
	trace->key_sets = lappend(trace->key_sets, set);
	MemoryContextSwitchTo(caller);
	return set;
}

static void
add_key(KeySet *set, int64 key)
{
	set->least = Min(set->least, key);
	set->greatest = Max(set->greatest, key);
	if (hash_get_num_entries(set->keys) <= MAX_KEYS)
		hash_search(set->keys, &key, HASH_ENTER, NULL);
}

/* Tries that are left are those of a query that failed. */
static void
add_tries(KeySet *set)
{
	ListCell *cell;

	foreach(cell, set->tries)
		add_key(set, ((Site *) lfirst(cell))->last_key);
	set->tries = NIL;
}

/* A set that stays empty tells the auditor that no row was read. */
void
aig_begin_recording(Pipeline *pipeline)
{
	ListCell *cell;

	foreach(cell, pipeline->trace->key_sets)
		add_tries(lfirst(cell));
	foreach(cell, pipeline->secured.relations)
		if (aig_policy_records_reads(pipeline->policy, strVal(lfirst(cell))))
			key_set(pipeline->trace, strVal(lfirst(cell)));
}

/* The query has succeeded, so it has quoted no row in an error. */
void
aig_end_recording(Pipeline *pipeline)
{
	ListCell *cell;

	foreach(cell, pipeline->trace->key_sets)
		((KeySet *) lfirst(cell))->tries = NIL;
}

static Site *
site_of(FunctionCallInfo fcinfo, bool is_try)
{
	Pipeline *pipeline = aig_running_pipeline();
	MemoryContext caller;
	KeySet *set;

	if (fcinfo->flinfo->fn_extra != NULL)
		return fcinfo->flinfo->fn_extra;
	if (pipeline == NULL)
		elog(ERROR, "a row was noted outside the query path");

	set = key_set(pipeline->trace, text_to_cstring(PG_GETARG_TEXT_PP(0)));
	caller = MemoryContextSwitchTo(set->context);
	fcinfo->flinfo->fn_extra = palloc(sizeof(Site));
	*(Site *) fcinfo->flinfo->fn_extra = (Site){set, PG_GETARG_INT64(1)};
	if (is_try)
		set->tries = lappend(set->tries, fcinfo->flinfo->fn_extra);
	MemoryContextSwitchTo(caller);
	return fcinfo->flinfo->fn_extra;
}

/* Neither function is strict, which would hide a row that has no key. */
Datum
aig_note_row(PG_FUNCTION_ARGS)
{
	if (!PG_ARGISNULL(1))
		add_key(site_of(fcinfo, false)->set, PG_GETARG_INT64(1));
	PG_RETURN_BOOL(true);
}

Datum
aig_try_row(PG_FUNCTION_ARGS)
{
	if (!PG_ARGISNULL(1))
		site_of(fcinfo, true)->last_key = PG_GETARG_INT64(1);
	PG_RETURN_BOOL(true);
}

/* Tell the planner that every row passes. */
Datum
aig_note_row_support(PG_FUNCTION_ARGS)
{
	SupportRequestSelectivity *request =
		(SupportRequestSelectivity *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestSelectivity))
		PG_RETURN_POINTER(NULL);
	request->selectivity = 1.0;
	PG_RETURN_POINTER(request);
}

static int
compare_keys(const void *a, const void *b)
{
	int64 left = *(const int64 *) a;
	int64 right = *(const int64 *) b;

	return (left > right) - (left < right);
}

#define RANGE_FORMAT "[" INT64_FORMAT "," INT64_FORMAT "]"

/* As the ranges of an int8multirange. */
static void
write_keys(StringInfo out, HTAB *set)
{
	int64 *keys = palloc(hash_get_num_entries(set) * sizeof(int64));
	int count = 0;
	HASH_SEQ_STATUS scan;
	int64 *key;

	hash_seq_init(&scan, set);
	while ((key = hash_seq_search(&scan)) != NULL)
		keys[count++] = *key;
	qsort(keys, count, sizeof(int64), compare_keys);

	for (int first = 0, last = 0; first < count; first = ++last)
	{
		while (last + 1 < count && keys[last + 1] == keys[last] + 1)
			last++;
		appendStringInfo(out, "%s" RANGE_FORMAT, first > 0 ? "," : "",
						 keys[first], keys[last]);
	}
}

/*
 * For the audit: {"c_bpartner": {"keys": "{[1001,1003]}", "count": 3}}, or NULL
 * if no recorded table was read.  Past MAX_KEYS there is no count, and the one
 * range takes in keys that were not read.
 */
Jsonb *
aig_rows_read(const QueryTrace *trace)
{
	StringInfoData out;
	ListCell *cell;

	if (trace->key_sets == NIL)
		return NULL;
	initStringInfo(&out);
	foreach(cell, trace->key_sets)
	{
		KeySet *set = lfirst(cell);
		int count;

		add_tries(set);
		count = (int) hash_get_num_entries(set->keys);

		appendStringInfoChar(&out, out.len > 0 ? ',' : '{');
		escape_json(&out, set->table);
		appendStringInfoString(&out, ":{\"keys\":\"{");
		if (count > MAX_KEYS)
			appendStringInfo(&out, RANGE_FORMAT "}\"}", set->least,
							 set->greatest);
		else
		{
			write_keys(&out, set->keys);
			appendStringInfo(&out, "}\",\"count\":%d}", count);
		}
	}
	appendStringInfoChar(&out, '}');
	return DatumGetJsonbP(
		DirectFunctionCall1(jsonb_in, CStringGetDatum(out.data)));
}
