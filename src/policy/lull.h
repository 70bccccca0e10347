/*
 * lull.h
 *		Knowing that nothing but audit rows has been committed.
 */
#ifndef AIG_LULL_H
#define AIG_LULL_H

#define NO_LULL 0

extern void aig_lull_init(void);
extern void aig_lull_request_memory(void);
extern void aig_lull_attach_memory(void);

extern void aig_note_audit_only(void);
extern uint64 aig_current_lull(void);

#endif /* AIG_LULL_H */
