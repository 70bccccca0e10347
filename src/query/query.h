/*
 * query.h
 *		The one path by which business data is read.
 */
#ifndef AIG_QUERY_H
#define AIG_QUERY_H

#include "lib/stringinfo.h"
#include "nodes/parsenodes.h"
#include "utils/jsonb.h"

#include "policy/policy.h"

/* Of the SQL text, and of the parameters as JSON text. */
#define AIG_MAX_INPUT_BYTES (64 * 1024)

/* A validation rule raised an error, whose text is not for the caller. */
#define ERRCODE_AIG_RULE_FAILED MAKE_SQLSTATE('A', 'I', 'G', '0', '1')

typedef enum WarningScope
{
	WARN_OF_NOTHING,
	WARN_OF_CONDITIONS, /* the caller wrote those, and a tool the rest */
	WARN_OF_ALL
} WarningScope;

typedef struct QueryRequest
{
	const char *sql;
	Jsonb *params; /* or NULL */
	int max_rows;
	int row_ceiling; /* the most that the caller could have asked for */
	int max_bytes;	 /* that the output buffer may hold afterwards */
	int max_value_chars;
	bool is_generated; /* by a tool, whose caller has not seen the text */
	WarningScope warn_of;
	bool only_plan;
	bool is_paged; /* the tool takes "skip", and has left out so many rows: */
	int skipped;
} QueryRequest;

/* For the audit.  Each of a call's queries adds to it, as far as it gets. */
typedef struct QueryTrace
{
	List *secured_sql; /* String */
	List *tables;	   /* String: the relations read, those inside views too */
	int64 row_count;
	List *key_sets;		   /* of the rows read; see secure/rows_read.c */
	MemoryContext context; /* holds them */

	/* What the results said of themselves.  The lists hold String nodes. */
	bool truncated;
	List *partial;
	List *redacted;
	List *warnings; /* their codes */

	Query *unfinished; /* as the caller wrote it, while it is being run */
} QueryTrace;

extern void aig_query_init(void);
extern Query *aig_view_definition(Oid relid);
extern const char *aig_relation_refusal(Policy *policy, Oid relid);
extern List *aig_masks_of(Policy *policy, Oid relid);
extern void aig_run_query(Policy *policy, const QueryRequest *request,
						  QueryTrace *trace, StringInfo out);

/*
 * advice/hints.c.  An adviser runs a function of schema/hints/ on a name and,
 * for a column, the query's sources.  It returns the hint, or NULL.
 */
typedef char *(*Adviser)(const char *function, const char *name,
						 const char *sources);
extern void aig_set_adviser(Adviser function);

/* secure/rows_read.c */
extern Jsonb *aig_rows_read(const QueryTrace *trace);

/* advice/slow.c */
extern char *aig_why_slow(Query *query);

#endif /* AIG_QUERY_H */
