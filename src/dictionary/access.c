/*
 * access.c
 *		Questions to a Policy, from functions that are written in SQL.
 *
 * The tools and the administrator's reports ask here, and apply no rule
 * themselves.  SQL cannot pass a Policy as an argument, so one is "lent" to
 * this file beforehand: the gate lends that of the call, and an administrative
 * function lends one with look_as().  Tables are named as the dictionary
 * spells them.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "dictionary/access.h"
#include "policy/snapshot.h"
#include "query/query.h"

PG_FUNCTION_INFO_V1(aig_look_as);
PG_FUNCTION_INFO_V1(aig_table_refusal);
PG_FUNCTION_INFO_V1(aig_masked_columns);
PG_FUNCTION_INFO_V1(aig_concealed);
PG_FUNCTION_INFO_V1(aig_pseudonym_by);
PG_FUNCTION_INFO_V1(aig_row_rules);
PG_FUNCTION_INFO_V1(aig_row_filters);
PG_FUNCTION_INFO_V1(aig_function_keys);
PG_FUNCTION_INFO_V1(aig_can_open);
PG_FUNCTION_INFO_V1(aig_can_report);
PG_FUNCTION_INFO_V1(aig_can_write_column_sql);
PG_FUNCTION_INFO_V1(aig_can_write_org_sql);
PG_FUNCTION_INFO_V1(aig_can_write_in_window_sql);
PG_FUNCTION_INFO_V1(aig_has_own_rules);
PG_FUNCTION_INFO_V1(aig_variable);
PG_FUNCTION_INFO_V1(aig_visible_orgs);

static Policy *lent;

static void
take_back(void *policy)
{
	if (lent == policy)
		lent = NULL;
}

/* The loan ends when the current memory context is reset or deleted. */
void
aig_lend_policy(Policy *policy)
{
	MemoryContextCallback *callback = palloc(sizeof(MemoryContextCallback));

	*callback = (MemoryContextCallback){take_back, policy};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
	lent = policy;
}

Policy *
aig_lent_policy(void)
{
	if (lent == NULL)
		elog(ERROR, "no policy has been chosen");
	return lent;
}

/*
 * look_as(erp text, user_id integer, role_id integer, tables text[], orgs
 * integer[], personal_data text)
 */
Datum
aig_look_as(PG_FUNCTION_ARGS)
{
	MemoryContext caller = MemoryContextSwitchTo(CurTransactionContext);
	Grants *grants = aig_new_grants(
		text_to_cstring(PG_GETARG_TEXT_PP(0)), PG_GETARG_ARRAYTYPE_P(3),
		PG_ARGISNULL(4) ? NULL : PG_GETARG_ARRAYTYPE_P(4));
	int32 role_id = PG_GETARG_INT32(2);

	aig_grant_personal_data(grants, text_to_cstring(PG_GETARG_TEXT_PP(5)));
	aig_lend_policy(PG_ARGISNULL(1)
						? aig_policy_of_role(grants, role_id)
						: aig_policy(grants, PG_GETARG_INT32(1), role_id, ""));
	MemoryContextSwitchTo(caller);
	PG_RETURN_VOID();
}

/*
 * Locks the table.  InvalidOid if the dictionary has it, and the database does
 * not.
 */
static Oid
table_argument(FunctionCallInfo fcinfo)
{
	text *name = PG_GETARG_TEXT_PP(0);
	Oid relid = aig_lock_relation(
		aig_policy_erp(aig_lent_policy()),
		asc_tolower(VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name)));

	/* A tool goes on to read its columns from the catalogs, with a snapshot. */
	if (OidIsValid(relid))
		aig_check_snapshot(relid, GetActiveSnapshot());
	return relid;
}

/* A tool may ask about every table, and locks take shared memory. */
static void
unlock_table(Oid relid)
{
	if (OidIsValid(relid))
		UnlockRelationOid(relid, AccessShareLock);
}

/* table_refusal(table_name text): why it cannot be read, or NULL. */
Datum
aig_table_refusal(PG_FUNCTION_ARGS)
{
	Oid relid = table_argument(fcinfo);
	const char *reason = OidIsValid(relid)
							 ? aig_relation_refusal(aig_lent_policy(), relid)
							 : "it is missing from the database";

	unlock_table(relid);
	if (reason == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(reason));
}

/*
 * masked_columns(table_name text, or_pseudonyms boolean) RETURNS TABLE
 * (column_name text, reason text, has_pseudonyms boolean)
 */
Datum
aig_masked_columns(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Oid relid = table_argument(fcinfo);
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	foreach(cell,
			OidIsValid(relid) ? aig_masks_of(aig_lent_policy(), relid) : NIL)
	{
		MaskedColumn *column = lfirst(cell);
		Datum values[] = {CStringGetTextDatum(column->name),
						  CStringGetTextDatum(column->reason),
						  BoolGetDatum(column->pseudonymous)};
		bool isnull[lengthof(values)] = {0};

		if (column->pseudonymous && !PG_GETARG_BOOL(1))
			continue;
		tuplestore_putvalues(result->setResult, result->setDesc, values,
							 isnull);
	}
	unlock_table(relid);
	return 0;
}

/* concealed(value text) */
Datum
aig_concealed(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(aig_conceal(aig_lent_policy(), PG_GETARG_TEXT_PP(0)));
}

/* pseudonym_by(secret text, value text) */
Datum
aig_pseudonym_by(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(aig_pseudonym(text_to_cstring(PG_GETARG_TEXT_PP(0)),
								   PG_GETARG_TEXT_PP(1)));
}

/*
 * row_rules(table_name text): the conditions that narrow a readable table, as
 * text.  They name the ids of hidden records, so no agent may be shown them.
 */
Datum
aig_row_rules(PG_FUNCTION_ARGS)
{
	const TablePolicy *table =
		aig_table_policy(aig_lent_policy(), table_argument(fcinfo));
	ArrayBuildState *rules =
		initArrayResult(TEXTOID, CurrentMemoryContext, false);
	List *texts = NIL;
	ListCell *cell;

	foreach(cell, table->id_filters)
	{
		IdFilter *filter = lfirst(cell);

		texts = lappend(
			texts, psprintf("%s %s %s",
							get_attname(table->relid, filter->attnum, false),
							filter->exclude ? "not in" : "in",
							OidOutputFunctionCall(F_ARRAY_OUT, filter->ids)));
	}
	texts = list_concat(texts, table->conditions);
	if (OidIsValid(table->base_relid))
		texts = lappend(texts, psprintf("its row in %s is visible",
										get_rel_name(table->base_relid)));

	foreach(cell, texts)
		accumArrayResult(rules, CStringGetTextDatum(lfirst(cell)), false,
						 TEXTOID, CurrentMemoryContext);
	return makeArrayResult(rules, CurrentMemoryContext);
}

/*
 * row_filters(table_name text) RETURNS TABLE (column_name text, excludes
 * boolean, ids numeric[], condition text): a table's own rules, as data.
 */
Datum
aig_row_filters(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	const TablePolicy *table =
		aig_table_policy(aig_lent_policy(), table_argument(fcinfo));
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	foreach(cell, table->id_filters)
	{
		IdFilter *filter = lfirst(cell);
		char *column = get_attname(table->relid, filter->attnum, false);

		tuplestore_putvalues(result->setResult, result->setDesc,
							 (Datum[]){CStringGetTextDatum(column),
									   BoolGetDatum(filter->exclude),
									   filter->ids, 0},
							 (bool[]){false, false, false, true});
	}
	foreach(cell, table->conditions)
		tuplestore_putvalues(
			result->setResult, result->setDesc,
			(Datum[]){0, 0, 0, CStringGetTextDatum(lfirst(cell))},
			(bool[]){true, true, true, false});
	return 0;
}

/* function_keys(function oid) RETURNS text[]: NULL unless it is vetted. */
Datum
aig_function_keys(PG_FUNCTION_ARGS)
{
	VettedFunction *function =
		aig_vetted_function(aig_lent_policy(), PG_GETARG_OID(0));
	ArrayBuildState *keys =
		initArrayResult(TEXTOID, CurrentMemoryContext, false);
	ListCell *cell;

	if (function == NULL)
		PG_RETURN_NULL();
	foreach(cell, function->key_tables)
		accumArrayResult(keys,
						 lfirst(cell) ? CStringGetTextDatum(lfirst(cell)) : 0,
						 lfirst(cell) == NULL, TEXTOID, CurrentMemoryContext);
	return makeArrayResult(keys, CurrentMemoryContext);
}

/*
 * can_open(kind text, id integer), for a "window", "process" or "infowindow".
 */
Datum
aig_can_open(PG_FUNCTION_ARGS)
{
	char *kind = text_to_cstring(PG_GETARG_TEXT_PP(0));

	PG_RETURN_BOOL(aig_role_can_open(
		aig_lent_policy(), NULL, psprintf("ad_%s_access", kind),
		psprintf("ad_%s_id", kind), PG_GETARG_INT32(1)));
}

/* can_report(table_id integer) */
Datum
aig_can_report(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(aig_role_can_report(aig_lent_policy(), PG_GETARG_INT32(0)));
}

/* can_write_column(table_id integer, column_id integer) */
Datum
aig_can_write_column_sql(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(aig_can_write_column(aig_lent_policy(), PG_GETARG_INT32(0),
										PG_GETARG_INT32(1)));
}

/* can_write_org(org_id integer) */
Datum
aig_can_write_org_sql(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(aig_can_write_org(aig_lent_policy(), PG_GETARG_INT32(0)));
}

/* can_write_in_window(window_id integer) */
Datum
aig_can_write_in_window_sql(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(
		aig_can_write_in_window(aig_lent_policy(), PG_GETARG_INT32(0)));
}

/* has_own_rules() */
Datum
aig_has_own_rules(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(aig_user_has_own_rules(aig_lent_policy()));
}

/* login_variable(name text), as in "#AD_User_ID". */
Datum
aig_variable(PG_FUNCTION_ARGS)
{
	char *value = aig_login_variable(aig_lent_policy(),
									 text_to_cstring(PG_GETARG_TEXT_PP(0)));

	if (value == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(value));
}

/* visible_orgs() RETURNS numeric[]: NULL for all of the tenant's. */
Datum
aig_visible_orgs(PG_FUNCTION_ARGS)
{
	Datum orgs = aig_policy_orgs(aig_lent_policy());

	if (orgs == 0)
		PG_RETURN_NULL();
	PG_RETURN_ARRAYTYPE_P(DatumGetArrayTypePCopy(orgs));
}
