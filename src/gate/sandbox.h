/*
 * sandbox.h
 *		The settings and the limits under which a call runs.
 */
#ifndef AIG_SANDBOX_H
#define AIG_SANDBOX_H

#include "gate/agent.h"

/* settings.c */
extern void aig_pin_settings(void);
extern void aig_set(const char *name, const char *value);

/* limits.c */
extern void aig_limits_init(void);
extern void aig_impose_limits(const Limits *limits);
extern bool aig_lift_limits(void);

#endif /* AIG_SANDBOX_H */
