/*
 * snapshot.h
 *		Refusing to read a relation with a snapshot that is older than it.
 */
#ifndef AIG_SNAPSHOT_H
#define AIG_SNAPSHOT_H

#include "utils/snapshot.h"

/* While this setting is on, every statement has its relations checked. */
#define AIG_CHECK_SNAPSHOTS "ai_gateway.check_snapshots"

extern void aig_snapshot_init(void);
extern void aig_check_snapshot(Oid relid, Snapshot snapshot);
extern Oid aig_lock_relation(Oid namespace, const char *name);

#endif /* AIG_SNAPSHOT_H */
