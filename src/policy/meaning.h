/*
 * meaning.h
 *		What the dictionary and the indexes say that a table's columns hold.
 *
 * Pointers obtained here are good until the end of the gateway call.
 */
#ifndef AIG_MEANING_H
#define AIG_MEANING_H

#include "nodes/bitmapset.h"

#include "policy/policy.h"

typedef enum ColumnKind
{
	COLUMN_OTHER,
	COLUMN_KEY,	 /* a table's own, or a reference to one */
	COLUMN_CODE, /* a flag, or a value of a list */
	COLUMN_MONEY,
	COLUMN_PRICE,
	COLUMN_QUANTITY,
	COLUMN_DAY,
	COLUMN_MOMENT /* a day with a time */
} ColumnKind;

typedef struct Code
{
	char *value;
	char *name;
} Code;

typedef struct ColumnMeaning
{
	char *name; /* as the dictionary spells it */
	ColumnKind kind;
	bool withheld;
	Oid target;	 /* of a key, the table whose rows it identifies */
	List *codes; /* Code */
} ColumnMeaning;

typedef struct TableMeaning
{
	Oid relid;
	char *name; /* as the dictionary spells it */
	bool readable;
	List *keys;			 /* a Bitmapset for each that is unique in a tenant */
	List *parent_links;	 /* attribute numbers */
	Bitmapset *not_null; /* likewise */
} TableMeaning;

extern const TableMeaning *aig_table_meaning(Policy *policy, Oid relid);
extern const ColumnMeaning *aig_column_meaning(const TableMeaning *table,
											   AttrNumber attnum);

#endif /* AIG_MEANING_H */
