-- The auditor's reports.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
CREATE ROLE regress_auditor IN ROLE ai_gateway_auditor;
SELECT count(create_agent('regress_' || name, role, tables => '{*}')) FROM (VALUES ('r_harbor', '106'), ('r_alpine', '201')) v(name, role);
SELECT count(*) FROM generate_series(1, 3), LATERAL (SELECT call('r_harbor', $$ai_secure_query('SELECT 1 FROM AD_Tree LIMIT 1')$$) WHERE generate_series > 0) c;
SELECT call('r_harbor', $$ai_secure_query('TABLE C_Invoice')$$) ->> 'status';
SELECT call('r_harbor', $$ai_secure_query('SELECT Name::integer FROM AD_Tree')$$) ->> 'status';
SELECT call('r_alpine', $$ai_secure_query('SELECT count(*) FROM AD_Tree, generate_series(1, 500000)')$$) ->> 'status';

SET SESSION AUTHORIZATION regress_auditor;
SELECT agent, calls, refusals, errors, rows, bytes > 0, p50_ms <= p95_ms AND p95_ms <= p99_ms FROM audit_by_agent WHERE agent ~ '^regress_r_';
SELECT table_name, calls, rows FROM audit_by_table WHERE table_name = 'AD_Tree';
SELECT (SELECT sum(calls) FROM audit_by_hour) = (SELECT sum(calls) FROM audit_by_tool);
SELECT agent, error, sql FROM audit_refusals LIMIT 1;
SELECT sql FROM audit_slowest WHERE agent ~ '^regress_r_' LIMIT 1;
SELECT agent, calls, rows FROM audit_table_readers WHERE table_name = 'AD_Tree';
SELECT verify_audit() ->> 'ok';
SELECT confine_auditor('regress_auditor', NULL);
SELECT archive_audit(now());

-- Confined to one tenant, in the table as in the reports
RESET SESSION AUTHORIZATION;
SELECT confine_auditor('regress_auditor', 'alpine cycles');
SELECT confine_auditor('regress_north', '10');
SELECT a.ad_user_id AS alpine, h.ad_user_id AS harbor FROM agent a, agent h WHERE a.name = 'regress_r_alpine' AND h.name = 'regress_r_harbor' \gset
SET SESSION AUTHORIZATION regress_auditor;
SELECT agent FROM audit_by_agent WHERE agent ~ '^regress_r_';
SELECT DISTINCT ad_client_id FROM aig_queryaudit;
SELECT audited_user_name(:alpine), audited_user_name(:harbor), audited_user_name(201);
SET ROLE ai_gateway_auditor;
SELECT DISTINCT ad_client_id FROM aig_queryaudit;
RESET SESSION AUTHORIZATION;
SELECT confine_auditor('regress_auditor', NULL);
SET SESSION AUTHORIZATION regress_auditor;
SELECT count(DISTINCT ad_client_id) > 1 FROM aig_queryaudit;
