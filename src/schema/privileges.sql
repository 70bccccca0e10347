-- Who may do what.  Everything is closed first, then opened by name.

REVOKE ALL ON SCHEMA ai_gateway FROM PUBLIC;
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA ai_gateway FROM PUBLIC;
GRANT USAGE ON SCHEMA ai_gateway TO PUBLIC;

-- Anyone may call a tool: the gate refuses, and audits, a login that is no agent.
-- The reader, as whom tools run, may call what neither writes nor lends privilege.
DO $$
DECLARE
	f record;
BEGIN
	FOR f IN
		SELECT oid::regprocedure AS name, proname LIKE 'ai\_%' AS is_tool FROM pg_proc
		 WHERE pronamespace = 'ai_gateway'::regnamespace
		   AND (proname LIKE 'ai\_%' OR (provolatile <> 'v' AND NOT prosecdef))
	LOOP
		EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s', f.name, CASE WHEN f.is_tool THEN 'PUBLIC' ELSE 'ai_gateway_reader' END);
	END LOOP;
END
$$;
GRANT EXECUTE ON FUNCTION fail TO ai_gateway_reader;

-- It admits replication roles only, for which there is no group to grant to.
GRANT EXECUTE ON FUNCTION receive_journal TO PUBLIC;

GRANT SELECT ON
	AIG_QueryAudit, audit_calls, audit_administration, audit_by_agent, audit_by_person, audit_by_tool, audit_by_table,
	audit_by_hour, audit_refusals, audit_slowest, audit_table_readers
	TO ai_gateway_admin, ai_gateway_auditor;
GRANT EXECUTE ON FUNCTION verify_audit, audited_tenants, audited_user_name TO ai_gateway_admin, ai_gateway_auditor;

GRANT EXECUTE ON FUNCTION list_drafts, show_draft, approve_draft, reject_draft TO ai_gateway_admin, ai_gateway_approver;

-- An administrator writes only through functions, so that each act is audited.
GRANT SELECT ON
	installation, agent, person, session, audit_chain, auditor_confinement, table_override, mask_override, function_override,
	vocabulary, published_query, draft_kind, draft_field, draft_grant, draft
	TO ai_gateway_admin;
GRANT EXECUTE ON FUNCTION
	create_agent, alter_agent, rotate_password, revoke_agent, drop_agent, set_enabled, add_person, remove_person,
	open_table, close_table, add_mask, lift_mask, vet_function, refuse_function,
	add_term, remove_term, publish_query, unpublish_query, grant_draft, revoke_draft,
	run_as, agent_reach, checkup, journal_status, standby_lag, archive_audit, confine_auditor
	TO ai_gateway_admin;
