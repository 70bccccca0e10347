-- Making an agent.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
BEGIN;
\set ON_ERROR_ROLLBACK on
UPDATE ad_sequence SET currentnext = 1500000 WHERE name = 'AD_User';
CREATE ROLE regress_dba IN ROLE ai_gateway_admin;
SET SESSION AUTHORIZATION regress_dba;
SELECT r ->> 'name', length(r ->> 'password'), r ->> 'ad_user_id', r ->> 'tables'
  FROM create_agent('regress_a "b''c', ' north SALES', tables => '{c_order," C_BPARTNER: value, name"}') r;
SELECT r ->> 'password', r ->> 'ad_user_id' FROM create_agent('regress_b', '103', 'it''s', 'North Rep', '{*}') r;
RESET SESSION AUTHORIZATION;

-- A login with no privilege, and an ERP user with no password
SELECT rolcanlogin, rolsuper, rolconnlimit, left(rolpassword, 13), has_schema_privilege(oid, 'adempiere', 'USAGE')
  FROM pg_authid WHERE rolname = 'regress_b';
SELECT ad_client_id, name, password IS NULL, ad_user_uu IS NOT NULL, ARRAY(SELECT ad_role_id FROM ad_user_roles WHERE ad_user_id = 1500000)
  FROM ad_user WHERE ad_user_id = 1500000;
SELECT currentnext FROM ad_sequence WHERE name = 'AD_User';

SELECT create_agent('regress_b', '103');
SELECT create_agent('regress_c', 'Nobody');
SELECT create_agent('regress_c', 'Staff Template');
SELECT create_agent('regress_c', 'Retired Role');
SELECT create_agent('regress_c', '103', ad_user => 'South Rep');
SELECT create_agent('regress_c', '103', tables => '{C_Ordr}');
SELECT create_agent('regress_c', '103', tables => '{C_Order:Totl}');
SELECT create_agent('regress_c', '103', tables => '{C_Order:}');
SELECT create_agent('regress_c', '103', tables => '{C_Order,C_Order:GrandTotal}');
SELECT create_agent('regress_c', '103', orgs => '{201}');
SELECT create_agent('regress_c', '103', password => '');
SELECT create_agent(repeat('x', 64), '103');
SELECT create_agent(NULL, '103');
UPDATE ad_role SET name = 'North Sales' WHERE ad_role_id = 202;
SELECT create_agent('regress_c', 'North Sales');

-- Only administrators make agents.
SET SESSION AUTHORIZATION regress_b;
SELECT create_agent('regress_c', '101');
SELECT count(*) FROM adempiere.c_order;
ROLLBACK;
