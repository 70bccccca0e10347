/*
 * costly.h
 *		Keep built-ins that ignore interrupts from outlasting the time limit.
 */
#ifndef AIG_COSTLY_H
#define AIG_COSTLY_H

#include "nodes/nodes.h"

/*
 * To be called on each expression node of an analysed query, in any order,
 * after the query is checked and before it is planned.  Changes the node in
 * place; a second call on the same node does nothing.
 */
extern void aig_bound_costly_call(Node *node);

/* costly_json.c: likewise. */
extern void aig_bound_json_paths(Node *node);

#endif /* AIG_COSTLY_H */
