/*
 * sweep.h
 *		Having people's sign-ins looked over every few seconds.
 */
#ifndef AIG_SWEEP_H
#define AIG_SWEEP_H

/* For the launcher */
extern bool aig_sweep_is_overdue(Oid database);
extern void aig_stop_sweeping(Oid database);

/* For a worker; the second runs in a transaction. */
extern bool aig_should_sweep(void);
extern void aig_sweep(void);

#endif /* AIG_SWEEP_H */
