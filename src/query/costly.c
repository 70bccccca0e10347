/*-------------------------------------------------------------------------
 *
 * costly.c
 *	  Keep built-ins that ignore interrupts from outlasting the time limit.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "query/costly.h"

void
aig_bound_costly_call(Node *node)
{
	/* No built-in has a guard yet. */
}
