/*
 * admission.c
 *		Whether a call may run, and under which policy.
 *
 * The door comes first: an agent in good standing, within its rate and its
 * budgets.  So the rate bounds all that follows, refusals too.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "gate/gate.h"
#include "standby/lag.h"

void
aig_pass_door(Call *call)
{
	AuditEntry *entry = &call->entry;
	const char *name = call->tool.impersonates
						   ? aig_text_argument(call, "agent")
						   : entry->login;
	Agent *agent = aig_find_agent(name != NULL ? name : "");

	call->agent = agent;
	call->limits = agent->limits;
	entry->agent_id = agent->id;
	entry->client_id = agent->client_id;
	entry->user_id = entry->created_by = agent->user_id;

	aig_require_good_standing(agent);
	aig_require_current_standby();
	if (!call->tool.impersonates)
		aig_take_ticket(&call->ticket, agent, call->login, entry->created,
						call->tool.is_free);
	if (call->ticket.reserved_us > 0)
		call->limits.timeout_ms =
			(int) ((call->ticket.reserved_us + 999) / 1000);
}

static void
check_signature(Call *call, const char *signature)
{
	SignedRequest request = {call->tool.name, NIL, call->only_checks};
	ListCell *cell;

	foreach(cell, call->arguments)
	{
		Argument *argument = lfirst(cell);
		String *value = makeString(aig_argument_as_text(argument));

		request.arguments =
			lappend(request.arguments,
					makeDefElem(pstrdup(argument->name), (Node *) value, -1));
	}
	aig_check_signature(call->agent, signature, &request, &call->caller);
}

/* An administrator needs no signature to try what a person would get. */
static void
identify_person(Call *call)
{
	char *token = aig_text_argument(call, "session");
	char *signature = aig_text_argument(call, "signature");

	if (call->tool.impersonates)
	{
		call->caller.person_id = aig_id_argument(call, "person_id");
		return;
	}

	if (token != NULL)
		aig_join_session(call->agent, token, &call->caller, &call->entry);
	if (signature != NULL)
		check_signature(call, signature);
	if (call->agent->requires_signature && call->caller.person_id == NO_ID &&
		!call->tool.is_free)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("this agent acts only on behalf of a person"),
			errhint(
				"Have the call signed, or give a session that was opened with a signature."));
}

/* Both the agent's user and the person must hold the role. */
static Policy *
choose_policy(Call *call)
{
	Agent *agent = call->agent;
	int32 role_id = call->entry.role_id;
	Policy *own = aig_policy(agent->grants, agent->user_id, role_id,
							 call->caller.language);

	return call->caller.person_id == NO_ID
			   ? own
			   : aig_policy(agent->grants, call->caller.person_id, role_id,
							call->caller.language);
}

void
aig_admit(Call *call)
{
	AuditEntry *entry = &call->entry;

	aig_require_harmless_login(call->agent);
	aig_require_bounded_arguments(call);
	aig_mark_fillers(call);
	aig_unpack_call(call);
	if (!call->tool.is_free && !call->tool.impersonates)
		aig_require_tool(call->agent, call->tool.name);
	identify_person(call);
	if (call->caller.person_id != NO_ID && !call->tool.impersonates)
		entry->created_by = call->caller.person_id;
	entry->role_id = aig_choose_role(call->agent, entry->role_id);

	call->stage = STAGE_JOURNAL;
	aig_audit_intent(entry);
}

void
aig_take_policy(Call *call)
{
	call->policy = choose_policy(call);
	call->entry.client_id = aig_policy_client(call->policy);
	call->limits.max_rows =
		Min(call->limits.max_rows, aig_policy_max_rows(call->policy));
}
