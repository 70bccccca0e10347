/*
 * agent.h
 *		Who is calling.
 */
#ifndef AIG_AGENT_H
#define AIG_AGENT_H

#include "audit/audit.h"
#include "policy/policy.h"

#define NO_BUDGET PG_INT64_MAX

typedef struct Limits
{
	int default_rows;
	int max_rows;
	int max_bytes;
	int max_value_chars;
	int timeout_ms;
	int memory_mb;
	int temp_file_mb;
} Limits;

/* A row of ai_gateway.agent; good until the end of the gateway call. */
typedef struct Agent
{
	int32 id;
	char *name;
	bool is_admitted; /* an admitted role, which has no login and no user */
	int32 user_id;
	int32 client_id;
	List *role_ids; /* the first is the default */
	Grants *grants;
	bool all_tools;
	List *tools;
	bool requires_signature;

	Limits limits;
	int calls_per_minute;
	Spending budget; /* for a day */

	bool gateway_enabled;
	bool revoked;
	TimestampTz expires;
	char *old_login; /* whose password has been rotated, or NULL */
	TimestampTz old_login_ends;

	char *search_path;
	Evidence *evidence;
} Agent;

extern Agent *aig_find_agent(const char *name, bool as_login);
extern Agent *aig_admitted_role(int32 agent_id);
extern Agent *aig_admission_of(int32 role_id);
extern char *aig_time_text(TimestampTz time);
extern void aig_require_good_standing(const Agent *agent);
extern void aig_require_current_login(const Agent *agent, const char *login);
extern bool aig_has_tool(const Agent *agent, const char *name);
extern void aig_require_tool(const Agent *agent, const char *name);
extern void aig_require_harmless_login(const char *login);
extern int32 aig_choose_role(const Agent *agent, int32 requested);

#endif /* AIG_AGENT_H */
