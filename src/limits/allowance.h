/*
 * allowance.h
 *		Limits on how often something with a name may happen.
 */
#ifndef AIG_ALLOWANCE_H
#define AIG_ALLOWANCE_H

extern void aig_allowance_request_memory(void);
extern void aig_allowance_attach_memory(void);

#endif /* AIG_ALLOWANCE_H */
