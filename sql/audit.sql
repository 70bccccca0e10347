-- Every call leaves a row.
\pset tuples_only
\pset format unaligned
CREATE ROLE regress_stranger;
SELECT now() AS before \gset

SET SESSION AUTHORIZATION regress_field;
SELECT ai_secure_query(E'```\nSELECT name FROM rv_bpartner WHERE c_bpartner_id = ?\n```', '[1001]', purpose => 'a look') ->> 'audit_id' AS id \gset
SELECT ai_secure_query('SELECT 1 FROM ad_changelog') ->> 'status';
SELECT ai_secure_query('SELECT 1 / (c_order_id - c_order_id) FROM c_order') ->> 'status';
SELECT ai_secure_query('SELECT 1', role_id => 101) ->> 'status';
SET SESSION AUTHORIZATION regress_stranger;
SELECT q('SELECT 1');
RESET SESSION AUTHORIZATION;

\x
SELECT aig_queryaudit_uu = :'id' AS is_first, ad_client_id, ad_org_id, createdby, ad_user_id, ad_role_id,
	   aig_provider_id = (SELECT agent_id FROM agent WHERE name = aig_agent) AS is_provider, aig_agent, aig_tool,
	   aig_querysql, aig_params, aig_securedsql LIKE '%ad_client_id = ANY%' AS is_secured, aig_querypurpose,
	   aig_querystatus, aig_errorcode, aig_errormessage, aig_rowcount, aig_tablesaccessed, aig_rolledback,
	   aig_executiontimems > 0 AND created > now() - interval '1 hour' AS is_timed
  FROM aig_queryaudit WHERE created > :'before' AND aig_tool = 'ai_secure_query' ORDER BY aig_queryaudit_id;
\x

-- An agent can neither read nor change it.
SET SESSION AUTHORIZATION regress_field;
SELECT count(*) FROM aig_queryaudit;
DELETE FROM aig_queryaudit;
SET SESSION AUTHORIZATION ai_gateway_auditor;
SELECT count(*) > 0 FROM aig_queryaudit;
DELETE FROM aig_queryaudit;
RESET SESSION AUTHORIZATION;

-- No row, no data; and the failure does not quote the row.
BEGIN;
ALTER TABLE aig_queryaudit ADD CHECK (aig_querysql <> 'SELECT 2 FROM c_order') NOT VALID;
SET SESSION AUTHORIZATION regress_field;
SELECT ai_secure_query('SELECT 1 FROM c_order') ->> 'status';
SELECT ai_secure_query('SELECT 2 FROM c_order');
ROLLBACK;

BEGIN;
CREATE FUNCTION test.discard() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE TRIGGER discard BEFORE INSERT ON aig_queryaudit FOR EACH ROW EXECUTE FUNCTION test.discard();
SET SESSION AUTHORIZATION regress_field;
SELECT ai_secure_query('SELECT 1 FROM c_order');
ROLLBACK;
