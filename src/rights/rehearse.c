/*
 * rehearse.c
 *		Trying administrative acts without doing them.
 *
 * A rollback is not enough for that: the journal would keep the acts for the
 * audit, and a revocation would still stop calls and end connections.  Those effects are left out
 * during a rehearsal.  That hides no act, since a rehearsal cannot end in any
 * way but a rollback.  A call through the gate is audited as ever.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/spi.h"
#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/resowner.h"

#include "rights/rights.h"

PG_FUNCTION_INFO_V1(aig_rehearse);

static int depth;

bool
aig_is_rehearsing(void)
{
	return depth > 0;
}

/* The statement's one value, allocated in "context"; or NULL. */
static char *
value_of(const char *statement, MemoryContext context)
{
	char *value;

	SPI_connect();
	if (SPI_execute(statement, false, 0) != SPI_OK_SELECT ||
		SPI_processed != 1)
		elog(ERROR, "a rehearsed statement must select one row");
	value = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
	if (value != NULL)
		value = MemoryContextStrdup(context, value);
	SPI_finish();
	return value;
}

/* rehearse(statement text) returns text */
Datum
aig_rehearse(PG_FUNCTION_ARGS)
{
	char *statement = text_to_cstring(PG_GETARG_TEXT_PP(0));
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	char *volatile value = NULL;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	depth++;
	PG_TRY();
	{
		value = value_of(statement, context);
	}
	PG_CATCH();
	{
		depth--;
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	if (error == NULL)
		depth--;
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error != NULL)
		ReThrowError(error);
	if (value == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(value));
}
