/*
 * usage.h
 *		Calls a minute, and the daily budgets.
 */
#ifndef AIG_USAGE_H
#define AIG_USAGE_H

#include "identity/agent.h"

/* A call's claim on its agent's budgets. */
typedef struct Ticket
{
	bool is_open;
	Account account;
	TimestampTz day;
	Spending budget;
	int64 reserved_us; /* 0 if run time has no budget */

	/* As the call began. */
	int calls_left;
	Spending left;

	int retry_after; /* seconds; set by a refusal */
} Ticket;

extern void aig_usage_init(void);
extern void aig_usage_request_memory(void);
extern void aig_usage_attach_memory(void);

extern void aig_take_ticket(Ticket *ticket, const Agent *agent,
							Account account, TimestampTz start, bool is_free);
extern ErrorData *aig_settle(Ticket *ticket, Spending cost, bool may_refuse);
extern ErrorData *aig_refuse_until(Ticket *ticket, TimestampTz when,
								   char *message, const char *advice);
extern ErrorData *aig_out_of_time(Ticket *ticket);
extern bool aig_refusals_flood(Account account);
extern bool aig_failures_flood(Account account, size_t bytes);
extern ErrorData *aig_refusal(int code, char *message, char *hint);

#endif /* AIG_USAGE_H */
