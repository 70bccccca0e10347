-- Who may do what.  Everything is closed first, then opened by name.

REVOKE ALL ON SCHEMA ai_gateway FROM PUBLIC;
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA ai_gateway FROM PUBLIC;
GRANT USAGE ON SCHEMA ai_gateway TO PUBLIC;

-- The gate itself refuses, and audits, a login that is no agent.
GRANT EXECUTE ON FUNCTION ai_secure_query TO PUBLIC;

GRANT SELECT ON AIG_QueryAudit TO ai_gateway_admin, ai_gateway_auditor;
GRANT SELECT ON installation, agent TO ai_gateway_admin;
GRANT SELECT, INSERT, UPDATE, DELETE ON table_override, mask_override, function_override TO ai_gateway_admin;
GRANT EXECUTE ON FUNCTION create_agent TO ai_gateway_admin;
