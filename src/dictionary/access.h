/*
 * access.h
 *		Questions to a Policy, from functions that are written in SQL.
 */
#ifndef AIG_ACCESS_H
#define AIG_ACCESS_H

#include "policy/policy.h"

extern void aig_lend_policy(Policy *policy);
extern Policy *aig_lent_policy(void);

#endif /* AIG_ACCESS_H */
