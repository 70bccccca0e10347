/*
 * lag.h
 *		How far a standby is behind its primary.
 */
#ifndef AIG_LAG_H
#define AIG_LAG_H

#include "datatype/timestamp.h"

extern void aig_lag_init(void);
extern void aig_lag_request_memory(void);
extern void aig_lag_attach_memory(void);
extern TimestampTz aig_observe_replay(void);
extern void aig_require_current_standby(void);

#endif /* AIG_LAG_H */
