/*
 * pipeline.c
 *		What every stage of the query path may call.  It calls none of them.
 */
#include "postgres.h"

#include "parser/parse_func.h"

#include "query/pipeline.h"

/* For the planner's hooks and the guards that run inside the plan. */
static Pipeline *running;

/* NULL outside the query path. */
Pipeline *
aig_running_pipeline(void)
{
	return running;
}

void
aig_set_running_pipeline(Pipeline *pipeline)
{
	running = pipeline;
}

Oid
aig_own_function(const char *name, int nargs, const Oid *types)
{
	return LookupFuncName(list_make2(makeString(AIG_INTERNAL_SCHEMA),
									 makeString(unconstify(char *, name))),
						  nargs, types, false);
}

/* Append to a list of distinct String nodes. */
void
aig_add_name(List **names, char *name)
{
	*names = list_append_unique(*names, makeString(name));
}

/* Note a relation whose rules go into the plan; see cache.c. */
TableRead *
aig_note_read(Pipeline *pipeline, Oid relid)
{
	TableRead *read = palloc0(sizeof(TableRead));

	read->relid = relid;
	pipeline->reads = lappend(pipeline->reads, read);
	return read;
}

void
aig_refuse_function(const char *name, int position)
{
	ereport(
		ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
		errmsg("function \"%s\" is not allowed", name),
		errhint(
			"Use functions that compute from their arguments alone, or those of the ERP that ai_list_functions() lists."),
		errposition(position));
}
