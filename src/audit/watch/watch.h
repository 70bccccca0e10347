/*
 * watch.h
 *		What the background processes do for metrics and alerts.
 *
 *	alert.c		the settings, and the two channels: the server log and NOTIFY
 *	calls.c		hands the calls that the worker replays to the SQL that counts
 *	patrol.c	what no call announces: a stalled journal, a coming expiry
 *
 * None of it runs in a caller's backend, which could roll a NOTIFY back.
 */
#ifndef AIG_WATCH_H
#define AIG_WATCH_H

#include "utils/array.h"

#include "audit/internal.h"

#define ALERT_CHANNEL "ai_gateway"

/* alert.c.  A setting of 0 turns its alert off. */
extern int aig_alert_refusals;
extern int aig_alert_rows;
extern int aig_alert_stall_seconds;
extern int aig_alert_expiry_seconds;

extern void aig_alert_init(void);
extern void aig_log_alert(const char *payload);
extern void aig_raise_limit_alert(const AuditRow *row);

/* calls.c */
typedef struct Digests
{
	MemoryContext context; /* the rest starts as zeros */
	TupleDesc desc;
	ArrayBuildState *seen;	 /* for the first time, for the alerts */
	ArrayBuildState *sealed; /* given their links, for the metrics */
} Digests;

extern void aig_note_seen(Digests *digests, const AuditRow *row);
extern void aig_note_sealed(Digests *digests, const AuditRow *row);
extern void aig_hand_over(const Digests *digests);

/* patrol.c, for the launcher */
extern void aig_log_stall(Oid database, List *files);
extern bool aig_visit_is_due(Oid database);
extern void aig_note_visit(Oid database);

/* patrol.c, for a worker; the second runs in a transaction. */
extern bool aig_should_patrol(List *files);
extern void aig_patrol(void);

#endif /* AIG_WATCH_H */
