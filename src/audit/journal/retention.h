/*
 * retention.h
 *		How long things are kept, and having the worker delete them then.
 */
#ifndef AIG_RETENTION_H
#define AIG_RETENTION_H

extern void aig_retention_init(void);

/* For the launcher */
extern bool aig_retention_is_overdue(Oid database);
extern void aig_stop_retention(Oid database);

/* For a worker; the last two run in a transaction. */
extern bool aig_should_expire(void);
extern void aig_expire_old_audit(void);
extern void aig_expire_old_records(void);

#endif /* AIG_RETENTION_H */
