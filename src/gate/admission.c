/*
 * admission.c
 *		Whether a call may run, and under which policy.
 *
 * The door comes first: an agent in good standing, within its rate and its
 * budgets.  So the rate bounds all that follows, refusals too.  On a portal's
 * connection, a person and their admitted role take the agent's place.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "gate/gate.h"
#include "standby/lag.h"

/* A token names its person even when it is refused. */
Account
aig_account_of(const Call *call)
{
	return call->entry.client_name != NULL
			   ? (Account){InvalidOid, call->entry.user_id}
			   : (Account){call->login, NO_ID};
}

static int32
requested_role(const Call *call)
{
	char *text = aig_peek_argument(call, "role_id");
	long id = text ? strtol(text, NULL, 10) : 0;

	return id > 0 && id <= PG_INT32_MAX ? (int32) id : NO_ID;
}

/* The role decides the limits, so it must be known at the door. */
static Agent *
check_token(Call *call)
{
	AuditEntry *entry = &call->entry;
	char *signature = aig_text_argument(call, "signature");
	char *session = aig_peek_argument(call, "session");
	int32 role_id = requested_role(call);
	Agent *role = aig_check_token(signature, role_id, entry);

	if (role_id == NO_ID && session != NULL)
		role = aig_check_token(
			signature, aig_session_role(session, entry->user_id), entry);
	return role;
}

static Agent *
find_person(Call *call, const PortalLogin *portal)
{
	Agent *role;

	call->console_url =
		portal->public_url ? pstrdup(portal->public_url) : NULL;
	role = check_token(call);
	while (!aig_run_under(role->id))
	{
		PopActiveSnapshot();
		PushActiveSnapshot(GetLatestSnapshot());
		call->entry.sign_in_id = NO_ID;
		role = check_token(call);
	}
	call->caller.person_id = call->entry.user_id;
	return role;
}

/* For an administrator, who says whose view of an admitted role is wanted. */
static Agent *
find_impersonated(Call *call)
{
	char *name = aig_text_argument(call, "agent");
	Agent *agent = aig_find_agent(name != NULL ? name : "", false);

	if (!agent->is_admitted)
		return agent;
	call->entry.user_id = aig_id_argument(call, "person_id");
	if (call->entry.user_id == NO_ID)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("\"%s\" is an admitted role, which has no user of its own",
				   name),
			errhint(
				"Give person_id, the AD_User_ID of someone who holds the role."));
	return agent;
}

static char *
session_login(void)
{
	return GetUserNameFromId(GetSessionUserId(), false);
}

/* A call on an agent's second login is counted and audited as on its first. */
static Agent *
find_own_agent(Call *call)
{
	Agent *agent = aig_find_agent(call->entry.login, true);

	if (strcmp(agent->name, call->entry.login) != 0)
	{
		call->login = get_role_oid(agent->name, false);
		call->entry.login = pstrdup(agent->name);
	}
	return agent;
}

void
aig_pass_door(Call *call)
{
	AuditEntry *entry = &call->entry;
	const PortalLogin *portal;
	Agent *agent;

	if (call->tool.impersonates)
		agent = find_impersonated(call);
	else if ((portal = aig_find_portal(entry->login)) != NULL)
		agent = find_person(call, portal);
	else
		agent = find_own_agent(call);

	call->agent = agent;
	call->limits = agent->limits;
	entry->agent_id = agent->id;
	entry->client_id = agent->client_id;
	if (!agent->is_admitted)
		entry->user_id = agent->user_id;
	entry->created_by = entry->user_id;

	aig_require_good_standing(agent);
	if (!call->tool.impersonates)
		aig_require_current_login(agent, session_login());
	aig_require_current_standby();
	if (!call->tool.impersonates)
		aig_take_ticket(&call->ticket, agent, aig_account_of(call),
						entry->created, call->tool.is_free);
	if (call->ticket.reserved_us > 0)
		call->limits.timeout_ms =
			(int) ((call->ticket.reserved_us + 999) / 1000);
}

static void
check_signature(Call *call, const char *signature)
{
	SignedRequest request = {call->tool.name, NIL, call->only_checks};
	ListCell *cell;

	/* Who signs a question has not signed for all its rows. */
	if (call->is_export)
		request.tool = psprintf("ai_export %s", request.tool);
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
	if (signature != NULL && !call->agent->is_admitted)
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
	int32 person_id = call->caller.person_id;
	const char *language = call->caller.language;

	if (person_id == NO_ID)
		return aig_policy(agent->grants, agent->user_id, role_id, language);
	if (!agent->is_admitted)
		aig_policy(agent->grants, agent->user_id, role_id, language);
	return aig_policy(agent->grants, person_id, role_id, language);
}

void
aig_admit(Call *call)
{
	AuditEntry *entry = &call->entry;

	if (!call->tool.impersonates)
		aig_require_harmless_login(session_login());
	else if (!call->agent->is_admitted)
		aig_require_harmless_login(call->agent->name);
	aig_require_bounded_arguments(call);
	aig_mark_fillers(call);
	aig_unpack_call(call);
	if (call->is_export)
		aig_require_tool(call->agent, "ai_export");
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
