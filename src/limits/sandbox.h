/*
 * sandbox.h
 *		The settings and the limits under which a call runs.
 */
#ifndef AIG_SANDBOX_H
#define AIG_SANDBOX_H

#include "identity/agent.h"
#include "rights/rights.h"

/* limits.c */
extern void aig_limits_init(void);
extern void aig_limit_time(const Limits *limits);
extern void aig_limit_space(const Limits *limits);
extern bool aig_lift_limits(void);

/* running.c */
extern void aig_running_request_memory(void);
extern void aig_running_attach_memory(void);
extern void aig_begin_running(Oid login);
extern bool aig_run_under(int32 agent_id);
extern bool aig_end_running(void);

#endif /* AIG_SANDBOX_H */
