/*
 * mixed.c
 *		A sum of documents or postings that do not belong together.
 *
 * A document is a row of a table with DocStatus, and its lines are the rows of
 * a table whose parent that is.  Postings have an accounting schema and a
 * posting type.  Each "aspect" below is a column by which they must be kept
 * apart.  The query has regard to it if that column, or one that stands in for
 * it, is filtered, grouped by or looked at in the sum's FILTER or CASE; either
 * in the row that is summed, or in a row which that one determines.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "query/advice/advice.h"
#include "query/advice/warnings.h"

#define ONE_VALUE (MARK_FIXED | MARK_TESTED)
#define ANY_REGARD (ONE_VALUE | MARK_LISTED | MARK_EXCLUDED)

typedef struct Aspect
{
	const char *code;
	const char *column;
	uint8 regard;			  /* the marks that will do */
	const char *stand_ins[6]; /* columns that tell as much */
	const char *lookup;		  /* a table of which any column does */
	const char *what;
	const char *hint; /* follows the column's label */
} Aspect;

static const Aspect status = {
	"mixed_status", "docstatus", ANY_REGARD,
	.what = "drafts and voided documents as well as completed ones",
	.hint =
		"is 'CO', 'CL' or 'RE' in a document that counts: filter or group by it."};
static const Aspect trade = {
	"mixed_direction",
	"issotrx",
	ANY_REGARD,
	{"c_doctype_id", "c_doctypetarget_id", "movementtype", "isreceipt",
	 "issopricelist"},
	"c_doctype",
	"sales and purchases together",
	"is 'Y' for sales and 'N' for purchases: filter or group by it."};
static const Aspect payment = {
	"mixed_direction",
	"isreceipt",
	ANY_REGARD,
	{"c_doctype_id", "issotrx"},
	"c_doctype",
	"money received and money paid together",
	"is 'Y' for money received and 'N' for money paid: filter or group by it."};
static const Aspect currency = {
	"mixed_currency",
	"c_currency_id",
	ONE_VALUE,
	.lookup = "c_currency",
	.what = "whatever currencies there are",
	.hint =
		"has the currency: group or filter by it, or convert each amount."};
static const Aspect schema = {
	"mixed_ledger",
	"c_acctschema_id",
	ONE_VALUE,
	.lookup = "c_acctschema",
	.what = "every accounting schema, each of which holds the same postings",
	.hint = "must have one value: filter or group by it."};
static const Aspect posting_type = {
	"mixed_ledger", "postingtype", ONE_VALUE,
	.what = "budgets and commitments as well as actual postings",
	.hint = "is 'A' for actual postings: filter or group by it."};

/* A column that is summed, and the tables that say what its rows are. */
typedef struct Summed
{
	const Sum *sum;
	const Origin *origin;
	Oid table;
	Oid document; /* the table itself, its parent, or none */
	bool
		is_factor; /* a price, by which the quantity that is summed is valued */
	List *related; /* Source: the tables whose row its own determines */
} Summed;

static bool
has_column(Oid relid, const char *name)
{
	return OidIsValid(relid) && get_attnum(relid, name) > 0;
}

static Oid
document_of(Outline *outline, Oid relid)
{
	const TableMeaning *table;
	ListCell *cell;

	if (has_column(relid, status.column))
		return relid;
	table = aig_meaning(outline, relid);
	foreach(cell, table->parent_links)
	{
		Oid parent = aig_column_meaning(table, lfirst_int(cell))->target;

		if (has_column(parent, status.column))
			return parent;
	}
	return InvalidOid;
}

static bool
mark_column(Outline *outline, Source *source, AttrNumber attnum, void *mark)
{
	ListCell *cell;

	if (source->marks[attnum] & *(uint8 *) mark)
		return false;
	source->marks[attnum] |= *(uint8 *) mark;
	foreach(cell, source->branches)
	{
		Place output = aig_output(lfirst(cell), attnum);

		/* To test an amount is not to test what a view signs it by. */
		if (output.node != NULL && exprType(output.node) == NUMERICOID &&
			aig_origins(outline, output) == NIL && output.level->view != NULL)
			continue;
		aig_visit_columns(outline, output, mark_column, mark);
	}
	return false;
}

static void
mark_columns(Outline *outline, Place place, uint8 mark)
{
	aig_visit_columns(outline, place, mark_column, &mark);
}

static bool
is_own_key(Outline *outline, Place place)
{
	ListCell *cell;

	foreach(cell, aig_origins(outline, place))
	{
		Origin *origin = lfirst(cell);

		if (aig_origin_meaning(outline, origin)->target ==
			origin->source->relid)
			return true;
	}
	return false;
}

static bool
has_one_element(Node *array)
{
	Const *constant = (Const *) (array = aig_strip_casts(array));
	ArrayType *value;

	if (IsA(array, ArrayExpr))
		return list_length(((ArrayExpr *) array)->elements) == 1;
	if (!IsA(array, Const) || constant->constisnull)
		return false;
	value = DatumGetArrayTypeP(constant->constvalue);
	return ArrayGetNItems(ARR_NDIM(value), ARR_DIMS(value)) == 1;
}

/* How a condition looks at its columns; 0 if it keeps nothing apart. */
static uint8
regard_of(Outline *outline, Level *level, Node *condition)
{
	if (IsA(condition, NullTest))
		return 0;
	if (IsA(condition, SubLink))
		return ((SubLink *) condition)->subLinkType == ANY_SUBLINK
				   ? MARK_EXCLUDED
				   : 0;
	if (is_notclause(condition))
		return MARK_EXCLUDED;
	if (IsA(condition, ScalarArrayOpExpr))
	{
		ScalarArrayOpExpr *list = (ScalarArrayOpExpr *) condition;

		return !list->useOr							  ? MARK_EXCLUDED
			   : has_one_element(lsecond(list->args)) ? MARK_TESTED
													  : MARK_LISTED;
	}
	if (IsA(condition, OpExpr))
	{
		Relating relating = aig_relating(((OpExpr *) condition)->opno);
		Node *left = aig_strip_casts(get_leftop(condition));
		Node *right = aig_strip_casts(get_rightop(condition));

		if (relating == RELATES_UNEQUAL)
			return MARK_EXCLUDED;

		/* A join that merely looks a row up. */
		if (relating == RELATES_EQUAL && IsA(left, Var) && IsA(right, Var) &&
			(is_own_key(outline, (Place){level, left}) ||
			 is_own_key(outline, (Place){level, right})))
			return 0;
	}
	return MARK_TESTED;
}

/* Leaves every mark but MARK_KNOWN as it holds for this sum. */
static void
mark_regard(Outline *outline, const Sum *sum, List *sources, List *tests)
{
	Level *root = sum->level;
	ListCell *cell;

	aig_forget(outline, root);
	aig_know_values(outline, root, sum->groups);
	aig_deduce(outline, NIL);
	foreach(cell, sources)
	{
		Source *source = lfirst(cell);

		source->row_fixed = source->row_known;
		for (int i = 1; i <= source->ncolumns; i++)
			source->marks[i] =
				(source->marks[i] & MARK_KNOWN) ? MARK_FIXED : 0;
	}

	mark_columns(outline, (Place){root, (Node *) sum->groups}, MARK_TESTED);
	for (int i = root->first; i <= root->last; i++)
	{
		Level *level = list_nth(outline->levels, i);

		foreach(cell, level->conditions)
		{
			uint8 mark = regard_of(outline, level, lfirst(cell));

			if (mark != 0)
				mark_columns(outline, (Place){level, lfirst(cell)}, mark);
		}
	}

	/* A view's CASE on the document type is for the sign of credit memos. */
	foreach(cell, tests)
	{
		Place *test = lfirst(cell);
		bool signs = false;
		ListCell *each;

		foreach(each, test->level->view ? test->level->from : NIL)
			signs |=
				has_column(((Source *) lfirst(each))->relid, "docbasetype");
		if (!signs)
			mark_columns(outline, *test, MARK_TESTED);
	}
}

static bool
is_marked(const Source *source, const char *column, uint8 marks)
{
	AttrNumber attnum = get_attnum(source->relid, column);

	return attnum > 0 && attnum <= source->ncolumns &&
		   (source->row_fixed || (source->marks[attnum] & marks));
}

static bool
is_regarded_in(Outline *outline, Source *source, const Aspect *aspect)
{
	if (is_marked(source, aspect->column, aspect->regard))
		return true;
	for (int i = 0; aspect->stand_ins[i] != NULL; i++)
		if (is_marked(source, aspect->stand_ins[i], aspect->regard))
			return true;

	if (aspect->lookup != NULL &&
		pg_strcasecmp(aig_source_meaning(outline, source)->name,
					  aspect->lookup) == 0)
		for (int i = 1; i <= source->ncolumns; i++)
			if ((source->marks[i] & aspect->regard) &&
				strcmp(aig_column_meaning(source->meaning, i)->name,
					   "IsActive") != 0)
				return true;
	return false;
}

/* "Table.Column", if the caller can use it; or else NULL. */
static char *
usable_label(Outline *outline, Oid relid, const char *name)
{
	const TableMeaning *table;
	const ColumnMeaning *column;

	if (!has_column(relid, name))
		return NULL;
	table = aig_meaning(outline, relid);
	column = aig_column_meaning(table, get_attnum(relid, name));
	return table->readable && !column->withheld
			   ? psprintf("%s.%s", table->name, column->name)
			   : NULL;
}

static void
check_aspect(Outline *outline, const Summed *summed, const Aspect *aspect)
{
	Source *own = summed->origin->source;
	Oid holder = has_column(summed->table, aspect->column) ? summed->table
														   : summed->document;
	const char *name;
	char *label;
	ListCell *cell;

	if (!has_column(holder, aspect->column))
		return;

	/* The status of another document says nothing of this one's. */
	foreach(cell, aspect == &status && holder == summed->table
					  ? list_make1(own)
					  : summed->related)
		if (is_regarded_in(outline, lfirst(cell), aspect))
			return;

	label =
		usable_label(outline, summed->origin->named->relid, aspect->column);
	if (label == NULL)
		label = usable_label(outline, holder, aspect->column);
	if (label == NULL || !aig_step(outline))
		return;

	/* One warning for each table is enough, however many columns are summed. */
	name = aig_source_meaning(outline, summed->origin->named)->name;
	aig_warn(
		&outline->advice->warnings, aspect->code,
		psprintf("%s is %s over %s", name, summed->sum->verb, aspect->what),
		aig_with_figure_hint(psprintf("%s %s", label, aspect->hint), name));
}

/*
 * Is each sum that of one document, or of some that the caller has listed?  It
 * may be the summed rows' own, or one that they refer to.
 */
static void
find_picked(Outline *outline, const Summed *summed, bool *own, bool *other)
{
	ListCell *cell;

	foreach(cell, summed->related)
	{
		Source *source = lfirst(cell);
		const TableMeaning *table = aig_source_meaning(outline, source);

		if (source != summed->origin->source &&
			source->relid != summed->document)
			continue;
		*own |=
			source->row_fixed || is_marked(source, "documentno", MARK_LISTED);
		for (int i = 1; i <= source->ncolumns; i++)
		{
			Oid target = (source->marks[i] & (MARK_FIXED | MARK_LISTED))
							 ? aig_column_meaning(table, i)->target
							 : InvalidOid;

			if (OidIsValid(target) && target == summed->document)
				*own = true;
			else if (OidIsValid(target) && (source->marks[i] & MARK_FIXED))
				*other |= OidIsValid(document_of(outline, target));
		}
	}
}

static bool
is_joined(const Summed *summed, Oid relid)
{
	ListCell *cell;

	foreach(cell, summed->related)
		if (((Source *) lfirst(cell))->relid == relid)
			return true;
	return false;
}

/* The lines of a bank statement are in the currency of its account. */
static bool
is_in_one_account(const Summed *summed)
{
	ListCell *cell;

	foreach(cell, has_column(summed->document, currency.column)
					  ? NIL
					  : summed->related)
		if (is_marked(lfirst(cell), "c_bankaccount_id", MARK_FIXED) ||
			is_marked(lfirst(cell), "accountno", MARK_TESTED))
			return true;
	return false;
}

/* The ERP deactivates an allocation that it voids, and itself goes by that. */
static bool
are_active_allocations(Outline *outline, const Summed *summed)
{
	ListCell *cell;

	foreach(cell, summed->related)
	{
		Source *source = lfirst(cell);

		if (source->relid == summed->document &&
			is_marked(source, "isactive", ONE_VALUE) &&
			strcmp(aig_source_meaning(outline, source)->name,
				   "C_AllocationHdr") == 0)
			return true;
	}
	return false;
}

static bool
is_ledger(Oid relid)
{
	return has_column(relid, schema.column) &&
		   has_column(relid, posting_type.column);
}

static void
check_column(Outline *outline, const Summed *summed, bool in_own_currency)
{
	bool own = false;
	bool other = false;

	find_picked(outline, summed, &own, &other);
	if (own)
		return;
	if (is_ledger(summed->table) || is_ledger(summed->document))
	{
		const char *name = aig_origin_meaning(outline, summed->origin)->name;

		check_aspect(outline, summed, &schema);
		check_aspect(outline, summed, &posting_type);

		/* All other amounts are in the schema's currency. */
		in_own_currency &= strstr(name, "Source") != NULL;
	}

	/* What was shipped or paid for one document goes the way that it does. */
	if (!summed->is_factor &&
		(!other || is_joined(summed, summed->document)) &&
		!are_active_allocations(outline, summed))
		check_aspect(outline, summed, &status);
	if (!summed->is_factor && !other)
	{
		check_aspect(outline, summed, &trade);
		check_aspect(outline, summed, &payment);
	}
	if (!other && in_own_currency && !is_in_one_account(summed))
		check_aspect(outline, summed, &currency);
}

static bool
is_exchange_rate(const char *name)
{
	return strcmp(name, "MultiplyRate") == 0 ||
		   strcmp(name, "DivideRate") == 0 ||
		   strcmp(name, "CurrencyRate") == 0;
}

/* The ERP's functions make an amount of a document's key, as invoiceOpen does. */
static ColumnKind
kind_of(Outline *outline, const Operands *operands, const Origin *origin)
{
	const ColumnMeaning *column;

	if (!aig_is_table(origin->source))
		return COLUMN_OTHER;
	column = aig_origin_meaning(outline, origin);
	return column->target == origin->source->relid &&
				   list_member_ptr(operands->computed, origin)
			   ? COLUMN_MONEY
			   : column->kind;
}

static List *
related_tables(Outline *outline, Level *root, List *sources, Source *start)
{
	List *related = NIL;
	ListCell *cell;

	if (list_length(sources) == 1)
		return sources;
	aig_forget(outline, root);
	aig_know_row(outline, start);
	aig_deduce(outline, NIL);
	foreach(cell, sources)
		if (((Source *) lfirst(cell))->row_known && aig_is_table(lfirst(cell)))
			related = lappend(related, lfirst(cell));
	return related;
}

void
aig_check_mixing(Outline *outline, const Sum *sum)
{
	Operands operands = {.through_groups = true,
						 .tests = list_copy(sum->tests)};
	List *sources = NIL;
	bool has_quantity = false;
	ListCell *cell;

	outline->root = sum->level;
	aig_find_operands(outline, (Place){sum->level, sum->argument}, (Origin){0},
					  &operands);
	foreach(cell, operands.origins)
		if (aig_is_table(((Origin *) lfirst(cell))->source))
		{
			const ColumnMeaning *column =
				aig_origin_meaning(outline, lfirst(cell));

			operands.converted |= is_exchange_rate(column->name);
			has_quantity |= column->kind == COLUMN_QUANTITY;
		}

	foreach(cell, operands.origins)
	{
		Origin *origin = lfirst(cell);
		ColumnKind kind = kind_of(outline, &operands, origin);
		Summed summed = {sum, origin, origin->source->relid};

		if ((kind != COLUMN_MONEY && kind != COLUMN_PRICE &&
			 kind != COLUMN_QUANTITY) ||
			!aig_step(outline))
			continue;
		summed.is_factor = kind == COLUMN_PRICE && has_quantity;
		summed.document = document_of(outline, summed.table);
		if (!OidIsValid(summed.document) && !is_ledger(summed.table))
			continue;

		if (sources == NIL)
		{
			sources = aig_sources_within(outline, sum->level);
			mark_regard(outline, sum, sources, operands.tests);
		}
		summed.related =
			related_tables(outline, sum->level, sources, origin->source);
		check_column(outline, &summed,
					 kind != COLUMN_QUANTITY && !operands.converted);
	}
}
