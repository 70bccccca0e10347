/*
 * arguments.c
 *		Reading a tool's arguments, which may be NULL or of any size.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "gate/gate.h"

/*
 * Text beyond "max_bytes" is cut a character later, so that the tool can tell
 * that it was too long, and the audit need not keep it all.
 */
char *
aig_text_argument(FunctionCallInfo fcinfo, int n, int max_bytes)
{
	text *value;

	if (PG_ARGISNULL(n))
		return NULL;
	value = PG_GETARG_TEXT_PP(n);
	return pnstrdup(VARDATA_ANY(value),
					pg_mbcliplen(VARDATA_ANY(value),
								 (int) VARSIZE_ANY_EXHDR(value),
								 max_bytes + MAX_MULTIBYTE_CHAR_LEN));
}

/* NO_ID for NULL; an id that happens to equal NO_ID must not pass for that. */
int32
aig_id_argument(FunctionCallInfo fcinfo, int n)
{
	if (PG_ARGISNULL(n))
		return NO_ID;
	return PG_GETARG_INT32(n) == NO_ID ? PG_INT32_MIN : PG_GETARG_INT32(n);
}
