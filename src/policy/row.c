/*
 * row.c
 *		The values of a rule row, by column name.
 *
 * Column order and types differ between ERP releases, so values are found by
 * name and read through their text form.  That is slow, and does not matter:
 * rows are only taken apart when a rule has changed (see evidence.c).
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "policy/evidence.h"

static int
column_number(const Row *row, const char *column)
{
	int attnum = SPI_fnumber(row->desc, column);

	if (attnum <= 0)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("table \"%s\" has no column \"%s\"", row->table, column),
			errhint("Ask the administrator to check the ERP's schema."));
	return attnum;
}

/* Ask this first about a column that older ERP releases lack. */
bool
aig_row_has(const Row *row, const char *column)
{
	return SPI_fnumber(row->desc, column) > 0;
}

Datum
aig_row_datum(const Row *row, const char *column, bool *isnull)
{
	return heap_getattr(row->tuple, column_number(row, column), row->desc,
						isnull);
}

char *
aig_row_text(const Row *row, const char *column)
{
	return SPI_getvalue(row->tuple, row->desc, column_number(row, column));
}

int32
aig_row_id(const Row *row, const char *column)
{
	char *value = aig_row_text(row, column);

	return value ? pg_strtoint32(value) : NO_ID;
}

/* True for the ERP's 'Y' and for a boolean true. */
bool
aig_row_flag(const Row *row, const char *column)
{
	char *value = aig_row_text(row, column);

	return value && (strcmp(value, "Y") == 0 || strcmp(value, "t") == 0);
}

/* A timestamptz; NULL is the end of time. */
TimestampTz
aig_row_time(const Row *row, const char *column)
{
	bool isnull;
	Datum value = aig_row_datum(row, column, &isnull);

	return isnull ? DT_NOEND : DatumGetTimestampTz(value);
}

ArrayType *
aig_row_array(const Row *row, const char *column)
{
	bool isnull;
	Datum array = aig_row_datum(row, column, &isnull);

	return isnull ? NULL : DatumGetArrayTypeP(array);
}

/* The elements of a text[], NULLs included.  The array may be NULL. */
List *
aig_array_texts(ArrayType *array)
{
	ArrayIterator elements =
		array ? array_create_iterator(array, 0, NULL) : NULL;
	List *texts = NIL;
	Datum element;
	bool isnull;

	while (elements && array_iterate(elements, &element, &isnull))
		texts = lappend(texts, isnull ? NULL : TextDatumGetCString(element));
	return texts;
}

/* The elements of an integer[]. */
List *
aig_array_ids(ArrayType *array)
{
	ArrayIterator elements =
		array ? array_create_iterator(array, 0, NULL) : NULL;
	List *ids = NIL;
	Datum element;
	bool isnull;

	while (elements && array_iterate(elements, &element, &isnull))
		ids = lappend_int(ids, isnull ? NO_ID : DatumGetInt32(element));
	return ids;
}
