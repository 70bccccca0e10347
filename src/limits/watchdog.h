/*
 * watchdog.h
 *		Making a call notice that it has been told to stop.
 */
#ifndef AIG_WATCHDOG_H
#define AIG_WATCHDOG_H

extern void aig_start_watchdog(void);
extern void aig_stop_watchdog(void);

#endif /* AIG_WATCHDOG_H */
