-- Who may read the audit, and the auditor's reports.
--
-- An auditor can be "confined" to one tenant, which a row security policy on the audit table enforces.  The reports are
-- views that run with their reader's own privileges, so the policy binds them too.

-- Looks the role up whenever a confinement is inserted, since the OID that a restore brings may be another role's.
CREATE FUNCTION find_auditor() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	NEW.role_id := to_regrole(quote_ident(NEW.auditor));
	RETURN NEW;
END
$$;
CREATE OR REPLACE TRIGGER find_auditor BEFORE INSERT ON auditor_confinement
	FOR EACH ROW EXECUTE FUNCTION find_auditor();

-- The tenants to which the login is confined; NULL if it may read of all.  A confined role is known by its OID or by
-- its name.
CREATE FUNCTION tenants_audited_by(login name) RETURNS integer[]
LANGUAGE sql STABLE
RETURN (SELECT array_agg(ad_client_id) FROM ai_gateway.auditor_confinement
		 WHERE (pg_has_role(login, role_id, 'MEMBER') OR pg_has_role(login, to_regrole(quote_ident(auditor)), 'MEMBER'))
		   AND NOT pg_has_role(login, 'ai_gateway_admin', 'USAGE'));

-- We go by session_user, so that SET ROLE lifts nothing.
CREATE FUNCTION audited_tenants() RETURNS integer[]
LANGUAGE sql STABLE
RETURN tenants_audited_by(session_user);
CALL declare_act('audited_tenants', also_for => 'ai_gateway_auditor');

DROP POLICY IF EXISTS for_keeper ON AIG_QueryAudit;
CREATE POLICY for_keeper ON AIG_QueryAudit TO ai_gateway_keeper USING (true);

DROP POLICY IF EXISTS by_tenant ON AIG_QueryAudit;
CREATE POLICY by_tenant ON AIG_QueryAudit FOR SELECT
 USING ((SELECT ai_gateway.audited_tenants()) IS NULL
		OR AD_Client_ID = ANY ((SELECT ai_gateway.audited_tenants())::integer[]));

-- A NULL tenant lifts the confinement.
CREATE FUNCTION confine_auditor(auditor text, tenant text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	role		regrole := (SELECT oid FROM pg_roles WHERE rolname = confine_auditor.auditor);
	confinable	boolean := role IS NOT NULL AND pg_has_role(role, 'ai_gateway_auditor', 'MEMBER')
						   AND NOT pg_has_role(role, 'ai_gateway_admin', 'MEMBER');
	is_lifted	boolean;
	tenant_id	integer;
BEGIN
	PERFORM enter_erp();
	PERFORM require_given(auditor, 'auditor');
	DELETE FROM ai_gateway.auditor_confinement c WHERE c.auditor = confine_auditor.auditor OR c.role_id = role;
	is_lifted := FOUND AND tenant IS NULL;

	-- A confinement can be lifted whatever has become of its role.
	IF NOT confinable AND NOT is_lifted THEN
		PERFORM fail('invalid_parameter_value', format('"%s" is not an auditor that can be confined', auditor),
			'Name a member of ai_gateway_auditor that is neither a superuser nor a member of ai_gateway_admin.');
	END IF;

	IF tenant IS NOT NULL THEN
		tenant_id := find_id('client', tenant);
		INSERT INTO ai_gateway.auditor_confinement VALUES (auditor, role, tenant_id);
	END IF;
	PERFORM write_audit('confine_auditor', jsonb_build_object('auditor', auditor, 'ad_client_id', tenant_id));
END
$$;
CALL declare_act('confine_auditor');

-- The name of an ERP user, if the audit that the login may read has a call of theirs.  It is a function because a
-- view of ours that depended on an ERP table would block the ERP's migrations.
CREATE FUNCTION audited_user_name(user_id integer) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	PERFORM enter_erp();
	RETURN (SELECT name FROM ad_user
			 WHERE ad_user_id = user_id AND EXISTS (
				SELECT FROM ai_gateway.aig_queryaudit a
				 WHERE a.createdby = user_id AND coalesce(a.ad_client_id = ANY (audited_tenants()), true)));
END
$$;
CALL declare_act('audited_user_name', also_for => 'ai_gateway_auditor');

CREATE OR REPLACE VIEW ai_gateway.audit_calls WITH (security_invoker) AS
SELECT AIG_QueryAudit_UU AS audit_id, Created AS created, AD_Client_ID AS ad_client_id, AIG_Agent AS agent,
	   CASE WHEN CreatedBy <> AD_User_ID OR AIG_ClientName IS NOT NULL THEN CreatedBy END AS person_id,
	   AD_Role_ID AS ad_role_id, AIG_Tool AS tool,
	   AIG_QueryStatus AS status, AIG_ErrorMessage AS error, AIG_Calls AS calls, AIG_RowCount AS rows,
	   AIG_Bytes AS bytes, AIG_ExecutionTimeMs AS ms, string_to_array(AIG_TablesAccessed, ', ') AS tables,
	   AIG_QuerySQL AS sql, AIG_Params AS params, AIG_QueryPurpose AS purpose, AIG_Truncated AS truncated,
	   string_to_array(AIG_Partial, ', ') AS partial, string_to_array(AIG_Redacted, ', ') AS redacted,
	   string_to_array(AIG_Warnings, ', ') AS warnings, AIG_SignIn_ID AS sign_in_id, AIG_ClientName AS client,
	   AIG_OAuthClient AS oauth_client, AIG_ClientAddress AS address
  FROM AIG_QueryAudit
 WHERE AIG_Tool LIKE 'ai\_%' OR AIG_Tool = 'run_as';

CREATE OR REPLACE VIEW ai_gateway.audit_administration WITH (security_invoker) AS
SELECT AIG_QueryAudit_UU AS audit_id, Created AS created, AIG_Agent AS login, AIG_Tool AS act,
	   AIG_Params - 'changes' AS details, AIG_RolledBack AS rolled_back, AIG_Params -> 'changes' AS changes,
	   AIG_Calls AS times
  FROM AIG_QueryAudit
 WHERE AIG_Tool NOT LIKE 'ai\_%' AND AIG_Tool <> 'run_as';

-- The views audit_by_agent, audit_by_person and so on have the same figures, and differ in what they group by.
DO $$
DECLARE
	report record;
BEGIN
	FOR report IN
		SELECT * FROM (VALUES
			   ('agent', 'agent', ''),
			   ('person', 'person_id, ai_gateway.audited_user_name(person_id) AS person',
				'WHERE person_id IS NOT NULL'),
			   ('tool', 'tool', ''),
			   ('table', 'table_name', ', unnest(tables) table_name'),
			   ('hour', 'date_trunc(''hour'', created) AS hour', '')
		) reports(name, leading_columns, after_from)
	LOOP
		EXECUTE format($view$
			CREATE OR REPLACE VIEW ai_gateway.audit_by_%s WITH (security_invoker) AS
			SELECT %s, sum(calls) AS calls,
				   coalesce(sum(calls) FILTER (WHERE status = 'PermissionDenied'), 0) AS refusals,
				   coalesce(sum(calls) FILTER (WHERE status = 'Error'), 0) AS errors,
				   sum(rows) AS rows, sum(bytes) AS bytes,
				   percentile_disc(0.5) WITHIN GROUP (ORDER BY ms) AS p50_ms,
				   percentile_disc(0.95) WITHIN GROUP (ORDER BY ms) AS p95_ms,
				   percentile_disc(0.99) WITHIN GROUP (ORDER BY ms) AS p99_ms,
				   max(created) AS last_call
			  FROM ai_gateway.audit_calls %s
			 GROUP BY 1 ORDER BY 1
		$view$, report.name, report.leading_columns, report.after_from);
	END LOOP;
END
$$;

CREATE OR REPLACE VIEW ai_gateway.audit_refusals WITH (security_invoker) AS
SELECT created, agent, person_id, tool, calls, error, sql, params, audit_id
  FROM audit_calls WHERE status = 'PermissionDenied' ORDER BY created DESC;

CREATE OR REPLACE VIEW ai_gateway.audit_slowest WITH (security_invoker) AS
SELECT ms, created, agent, person_id, tool, status, rows, sql, params, audit_id
  FROM audit_calls ORDER BY ms DESC;

CREATE OR REPLACE VIEW ai_gateway.audit_table_readers WITH (security_invoker) AS
SELECT table_name, agent, person_id, ai_gateway.audited_user_name(person_id) AS person,
	   count(*) AS calls, sum(rows) AS rows, min(created) AS first_call, max(created) AS last_call
  FROM audit_calls, unnest(tables) table_name
 WHERE status <> 'PermissionDenied'	-- a call that failed counts, as its message can quote what it read
 GROUP BY table_name, agent, person_id ORDER BY table_name, agent, person_id;
