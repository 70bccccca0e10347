/*
 * columns.c
 *		Which columns of a table are masked.
 *
 * A mask belongs to the source column, whatever a query calls it.  Secrets
 * are masked for every role until the administrator lifts the mask; what the
 * role or the agent's grants withhold cannot be lifted here.  A column derived
 * from a masked one, as its translation or by generation, is masked too.
 *
 * A personal column (personal.c) that is not masked for one of those reasons has
 * pseudonyms or a mask, as the agent's setting and its type decide.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/sysattr.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "policy/internal.h"

#define REFERENCE_BUTTON 28

/* Throughout, "entry" is the column's row in AD_Column, or NULL. */

static bool
is_secret(const Table *table, const char *column, const Row *entry)
{
	Row *everywhere = NULL;
	ListCell *cell;

	foreach(cell, table->owner->mask_overrides)
	{
		Row *row = lfirst(cell);
		char *table_name = aig_row_text(row, "table_name");

		if (strcmp(aig_row_text(row, "column_name"), column) != 0)
			continue;
		if (strcmp(table_name, table->relname) == 0)
			return aig_row_flag(row, "is_masked");
		if (strcmp(table_name, "*") == 0)
			everywhere = row;
	}
	if (everywhere != NULL)
		return aig_row_flag(everywhere, "is_masked");

	return aig_stock_column_is_secret(table->relname, column) ||
		   (entry != NULL && (aig_row_flag(entry, "issecure") ||
							  aig_row_flag(entry, "isencrypted")));
}

/* Once a role includes one column of a table, those without a rule are hidden. */
static bool
role_withholds(const Table *table, const Row *entry)
{
	int32 column_id = entry ? aig_row_id(entry, "ad_column_id") : NO_ID;
	bool has_includes = false;
	ListCell *cell;

	foreach(cell, table->owner->role->column_rules)
	{
		AccessRule *rule = lfirst(cell);

		if (rule->item_id == column_id)
			return rule->exclude && !rule->read_only;
		has_includes |= rule->table_id == table->id && !rule->exclude;
	}
	return has_includes;
}

/* A button's column needs access to what the button opens. */
static bool
button_is_withheld(const Table *table, const Row *entry, Evidence *evidence)
{
	int32 id;

	if (entry == NULL ||
		aig_row_id(entry, "ad_reference_id") != REFERENCE_BUTTON)
		return false;

	id = aig_row_id(entry, "ad_process_id");
	if (id > 0)
		return !aig_role_can_open(table->owner, evidence, "ad_process_access",
								  "ad_process_id", id);

	id = aig_row_has(entry, "ad_infowindow_id")
			 ? aig_row_id(entry, "ad_infowindow_id")
			 : NO_ID;
	return id > 0 &&
		   !aig_role_can_open(table->owner, evidence, "ad_infowindow_access",
							  "ad_infowindow_id", id);
}

static bool
is_in_primary_key(const Table *table, const char *column)
{
	Relation rel = relation_open(table->policy.relid, NoLock);
	Bitmapset *key =
		RelationGetIndexAttrBitmap(rel, INDEX_ATTR_BITMAP_PRIMARY_KEY);

	relation_close(rel, NoLock);
	return bms_is_member(get_attnum(table->policy.relid, column) -
							 FirstLowInvalidHeapAttributeNumber,
						 key);
}

/* A grant of some columns brings the key, the client and the org along. */
static bool
grant_withholds(const Table *table, const char *column, const Row *entry)
{
	ListCell *cell;

	if (table->grant == NULL || table->grant->columns == NIL)
		return false;
	foreach(cell, table->grant->columns)
		if (strcmp(lfirst(cell), column) == 0)
			return false;
	return strcmp(column, "ad_client_id") != 0 &&
		   strcmp(column, "ad_org_id") != 0 &&
		   !(entry != NULL && aig_row_flag(entry, "iskey")) &&
		   !is_in_primary_key(table, column);
}

/* Why the column is masked for its own sake; NULL if it is not. */
static const char *
why_withheld(const Table *table, const char *column, const Row *entry,
			 Evidence *evidence)
{
	if (is_secret(table, column, entry))
		return "it is a secret";
	if (role_withholds(table, entry))
		return "the role may not read it";
	if (grant_withholds(table, column, entry))
		return "it is not among the agent's columns";
	if (button_is_withheld(table, entry, evidence))
		return "the role may not use its button";
	return NULL;
}

bool
aig_column_is_withheld(const Table *table, const char *column,
					   const Row *entry, Evidence *evidence)
{
	return why_withheld(table, column, entry, evidence) != NULL;
}

static Search
dictionary_columns(const Table *table)
{
	return ErpSearch(table->owner, "ad_column", "ad_table_id", table->id);
}

static void
decide_column(Table *table, Column *column, AttrNumber attnum)
{
	MemoryContext caller = MemoryContextSwitchTo(table->context);
	bool discard = table->discard || column->evidence != NULL;
	Evidence *evidence;
	char *name;
	Row *entry;

	/*
	 * Memory that an error or a second decision leaves in the table's context
	 * must not pile up, so either has the table built anew in the next call.
	 */
	table->discard = true;
	if (column->evidence != NULL)
		aig_policy_changed(table->owner);

	evidence = aig_new_evidence();
	name = get_attname(table->policy.relid, attnum, false);
	entry = aig_read_row_where(evidence, dictionary_columns(table),
							   "columnname", name);
	column->policy.name = entry ? aig_row_text(entry, "columnname") : name;
	column->withheld = why_withheld(table, name, entry, evidence) != NULL;
	column->evidence = evidence;

	table->discard = discard;
	MemoryContextSwitchTo(caller);
}

static bool
translates_masked_column(const Table *table, const char *column)
{
	Oid base = table->policy.base_relid;
	AttrNumber attnum;

	if (!OidIsValid(base))
		return false;
	attnum = get_attnum(base, asc_tolower(column, strlen(column)));
	return attnum > 0 &&
		   aig_column_policy(aig_table_policy(table->owner, base), attnum)
			   ->masked;
}

static bool
is_generated_from_hidden_column(const Table *table, AttrNumber attnum)
{
	Relation rel = relation_open(table->policy.relid, NoLock);
	Bitmapset *sources = NULL;
	int member = -1;

	if (TupleDescAttr(RelationGetDescr(rel), attnum - 1)->attgenerated)
		pull_varattnos(build_column_default(rel, attnum), 1, &sources);
	relation_close(rel, NoLock);

	while ((member = bms_next_member(sources, member)) >= 0)
	{
		int source = member + FirstLowInvalidHeapAttributeNumber;
		const ColumnPolicy *column;

		if (source <= 0)
			continue;
		column = aig_column_policy(&table->policy, (AttrNumber) source);
		if (column->masked || column->pseudonymous)
			return true;
	}
	return false;
}

const ColumnPolicy *
aig_column_policy(const TablePolicy *policy, AttrNumber attnum)
{
	Table *table = (Table *) unconstify(TablePolicy *, policy);
	Column *column;

	Assert(attnum > 0 && attnum <= table->ncolumns);
	column = &table->columns[attnum - 1];
	if (column->checked_in_call == table->owner->call)
		return &column->policy;

	check_stack_depth();
	if (column->evidence == NULL || !aig_evidence_holds(column->evidence))
		decide_column(table, column, attnum);

	/* The columns that it derives from have evidence of their own to check. */
	column->policy.masked =
		column->withheld ||
		translates_masked_column(table, column->policy.name) ||
		is_generated_from_hidden_column(table, attnum);
	column->policy.pseudonymous = false;
	if (!column->policy.masked &&
		bms_is_member(attnum, aig_personal_columns(policy)))
	{
		column->policy.pseudonymous = aig_gives_pseudonyms(
			table->owner, get_atttype(policy->relid, attnum));
		column->policy.masked = !column->policy.pseudonymous;
	}
	column->checked_in_call = table->owner->call;
	return &column->policy;
}

MaskedColumn *
aig_find_mask(List *masks, const char *name)
{
	ListCell *cell;

	foreach(cell, masks)
		if (pg_strcasecmp(((MaskedColumn *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	return NULL;
}

static bool
is_masked_by_generation(Policy *policy, Oid relid, const char *column)
{
	AttrNumber attnum = get_attnum(relid, column);

	return attnum > 0 && get_attgenerated(relid, attnum) &&
		   aig_column_policy(aig_table_policy(policy, relid), attnum)->masked;
}

/*
 * The dictionary's columns that are masked or have pseudonyms, for describing a
 * table.  It takes one pass and keeps little, since a caller may describe them
 * all.
 */
List *
aig_withheld_columns(Policy *policy, Oid relid)
{
	Table *table = aig_identify_table(policy, relid, NULL);
	Oid base = aig_translated_table(policy, relid);
	List *translated =
		OidIsValid(base) ? aig_withheld_columns(policy, base) : NIL;
	Bitmapset *personal = bms_copy(aig_recall_personal_columns(policy, relid));
	List *masks = NIL;
	ListCell *cell;

	foreach(cell, aig_read_rows(NULL, dictionary_columns(table)))
	{
		char *name = aig_row_text(lfirst(cell), "columnname");
		char *column = asc_tolower(name, strlen(name));
		const char *reason = why_withheld(table, column, lfirst(cell), NULL);
		MaskedColumn *mask = aig_find_mask(translated, column);
		AttrNumber attnum = personal ? get_attnum(relid, column) : 0;
		bool pseudonymous = false;

		if (reason == NULL && ((mask != NULL && !mask->pseudonymous) ||
							   is_masked_by_generation(policy, relid, column)))
			reason = "it comes from a masked column";
		if (reason == NULL && attnum > 0 && bms_is_member(attnum, personal))
		{
			pseudonymous =
				aig_gives_pseudonyms(policy, get_atttype(relid, attnum));
			reason = pseudonymous ? "it is personal data, and has pseudonyms"
								  : "it is personal data";
		}
		if (reason == NULL)
			continue;
		mask = palloc(sizeof(MaskedColumn));
		*mask = (MaskedColumn){name, reason, pseudonymous};
		masks = lappend(masks, mask);
	}
	return masks;
}
