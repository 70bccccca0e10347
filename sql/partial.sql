-- "partial" is given only where a rule narrows the tenant, and the audit keeps what a result said of itself.
\pset tuples_only
\pset format unaligned
BEGIN;
CREATE FUNCTION test.partial(agent text, tab text) RETURNS text LANGUAGE sql AS $$
	SELECT test.call(agent, format('ai_secure_query(%L)', 'SELECT count(*) FROM ' || tab)) ->> 'partial'
$$;

-- A role that lists its orgs, and lacks one.  System's own tables are whole all the same.
SELECT partial('south', 'c_invoice'), partial('south', 'ad_table');

-- The same role with every org listed.
INSERT INTO AD_Role_OrgAccess (AD_Role_ID, AD_Client_ID, AD_Org_ID)
SELECT 104, 10, AD_Org_ID FROM AD_Org WHERE AD_Client_ID = 10 ON CONFLICT DO NOTHING;
UPDATE AD_Role_OrgAccess SET IsActive = 'Y' WHERE AD_Role_ID = 104;
UPDATE AD_Org SET IsActive = 'Y';
SELECT partial('south', 'c_invoice');

-- A new org of another tenant hides nothing; one of its own does, though it has no rows yet.
INSERT INTO AD_Org (AD_Org_ID, AD_Client_ID, Value, Name) VALUES (298, 20, 'Theirs', 'Theirs');
SELECT partial('south', 'c_invoice');
INSERT INTO AD_Org (AD_Org_ID, AD_Client_ID, Value, Name) VALUES (198, 10, 'Ours', 'Ours');
SELECT partial('south', 'c_invoice');

-- Private orders narrow their own tenant alone.
SELECT partial('support', 'c_order'), partial('alpine', 'c_order');

SELECT coalesce(max(aig_queryaudit_id), 0) AS before FROM aig_queryaudit \gset
SELECT call('south', $$ai_secure_query('SELECT taxid FROM c_bpartner', max_rows => 1)$$) ->> 'status';
SELECT call('alpine', $$ai_secure_query('SELECT 1 FROM c_invoice LIMIT 1')$$) ->> 'status';
SELECT call('south', $$ai_secure_query('SELECT taxid, 1 / (c_bpartner_id * 0) FROM c_bpartner')$$) ->> 'status';
SELECT truncated, partial, redacted FROM audit_calls JOIN aig_queryaudit ON aig_queryaudit_uu = audit_id
 WHERE aig_queryaudit_id > :before ORDER BY aig_queryaudit_id;
ROLLBACK;
