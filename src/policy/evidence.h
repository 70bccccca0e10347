/*
 * evidence.h
 *		Reading rule tables, and proving later that they still say the same.
 */
#ifndef AIG_EVIDENCE_H
#define AIG_EVIDENCE_H

#include "access/htup.h"
#include "access/tupdesc.h"
#include "datatype/timestamp.h"
#include "nodes/pg_list.h"
#include "utils/array.h"

#include "policy/catalog.h"

/* The schema of our tables, and of the functions that users call. */
#define AIG_SCHEMA "ai_gateway"

/* The schema of the functions that users do not call. */
#define AIG_INTERNAL_SCHEMA "ai_gateway_internal"

/* What was read to reach a conclusion. */
typedef struct Evidence
{
	MemoryContext context; /* holds it, and its findings */
	uint64 catalog_version;
	TimestampTz expires; /* when the clock alone outdates the conclusion */
	List *findings;
	bool rests_on_all; /* any relation's definition counts */
	List *relids;	   /* besides the rule tables, whose definitions count */

	/* The lull and the catalog version in which the findings last held. */
	uint64 held_in_lull;
	uint64 held_in_version;
} Evidence;

/*
 * Which rows to read.  "key" names a column compared with "id", or with
 * "text" if that is set; without it the whole table is read.
 */
typedef struct Search
{
	Oid namespace;
	const char *table;
	const char *key;
	int32 id;
	const char *text;
	bool optional; /* older ERP releases lack the table */
} Search;

typedef struct Row
{
	const char *table;
	TupleDesc desc;
	HeapTuple tuple;
} Row;

extern void aig_evidence_init(void);
extern Oid aig_own_namespace(void);

extern Evidence *aig_new_evidence(void);
extern void aig_evidence_expires(Evidence *evidence, TimestampTz when);
extern void aig_evidence_rests_on(Evidence *evidence, Oid relid);
extern bool aig_evidence_holds(Evidence *evidence);

extern List *aig_read_rows(Evidence *evidence, Search search);
extern List *aig_read_active_rows(Evidence *evidence, Search search);
extern Row *aig_read_row(Evidence *evidence, Search search);
extern Row *aig_read_row_where(Evidence *evidence, Search search,
							   const char *column, const char *value);

/* row.c */
extern bool aig_row_has(const Row *row, const char *column);
extern Datum aig_row_datum(const Row *row, const char *column, bool *isnull);
extern char *aig_row_text(const Row *row, const char *column);
extern int32 aig_row_id(const Row *row, const char *column);
extern bool aig_row_flag(const Row *row, const char *column);
extern TimestampTz aig_row_time(const Row *row, const char *column);
extern ArrayType *aig_row_array(const Row *row, const char *column);
extern List *aig_array_texts(ArrayType *array);
extern List *aig_array_ids(ArrayType *array);

/* What aig_row_id() gives for NULL; 0 is a real id. */
#define NO_ID (-1)

#endif /* AIG_EVIDENCE_H */
