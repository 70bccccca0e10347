-- An agent whose role has :orgs orgs, the North's among them, and :records record rules.
SET search_path = adempiere;
INSERT INTO AD_Role (AD_Role_ID, AD_Client_ID, Name, IsAccessAllOrgs) VALUES (:role, 10, 'Rules ' || :role, 'N');
INSERT INTO AD_Org (AD_Client_ID, AD_Org_ID, Value, Name)
SELECT 10, n, n, n FROM generate_series(5001, 5000 + :orgs - 3) n ON CONFLICT DO NOTHING;
INSERT INTO AD_Role_OrgAccess (AD_Client_ID, AD_Role_ID, AD_Org_ID)
SELECT 10, :role, n FROM (SELECT generate_series(5001, 5000 + :orgs - 3) UNION VALUES (111), (112), (113)) orgs(n);
INSERT INTO AD_Record_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, Record_ID, IsExclude)
SELECT 10, :role, AD_Table_ID, 1000000 + 7 * n, 'Y' FROM AD_Table, generate_series(1, :records) n WHERE TableName = 'C_Order';
VACUUM ANALYZE AD_Org, AD_Role_OrgAccess, AD_Record_Access;

SELECT ai_gateway.create_agent(:'agent', :'role', tables => '{*}', calls_per_minute => 2000000000);
