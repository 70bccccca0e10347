-- A drawn list belongs to its role, and can be amended a table at a time.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
BEGIN;
SET LOCAL client_min_messages = error;
-- Less for checkup() to go through
DELETE FROM agent WHERE name <> 'regress_north';
UPDATE ad_user SET password = NULL;
CREATE FUNCTION test.reads(sql text, agent text DEFAULT 'two') RETURNS text LANGUAGE sql AS $$
	SELECT string_agg(role_id || ' ' || (call(agent, format('ai_secure_query(%L, role_id => %s)', sql, role_id)) ->> 'status'),
					  ', ' ORDER BY role_id)
	  FROM agent a, unnest(role_ids) role_id WHERE a.name = 'regress_' || agent
$$;
CREATE FUNCTION test.findings(agent text DEFAULT 'two') RETURNS SETOF text LANGUAGE sql AS $$
	SELECT finding FROM checkup() WHERE subject = 'agent regress_' || agent
$$;

-- Only the manager's role is shown accounting facts.
INSERT INTO ad_window (ad_window_id, name) VALUES (90, 'Facts');
INSERT INTO ad_window_access (ad_client_id, ad_role_id, ad_window_id) VALUES (10, 102, 90), (10, 103, 90);
INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id)
SELECT 901, 90, 10, 0, 'Facts', ad_table_id FROM ad_table WHERE tablename = 'Fact_Acct';
SELECT create_agent('regress_two', 'North Sales', other_roles => '{Harbor Manager}') IS NULL;
SELECT reads('TABLE Fact_Acct'), reads('TABLE C_Order');
SELECT role_id, readable FROM unnest('{102,103}'::integer[]) role_id, agent_reach('regress_two', role_id)
 WHERE table_name = 'Fact_Acct';
SELECT findings();

-- Drift is told for each role.
SAVEPOINT drawn;
UPDATE ad_role SET isshowacct = 'Y' WHERE ad_role_id = 103;
SELECT findings();
ROLLBACK TO drawn;

-- One list for all roles, as release 1.0 stored it
UPDATE agent SET tables_by_role = NULL WHERE name = 'regress_two';
SELECT reads('TABLE Fact_Acct'), findings();
SELECT alter_agent('regress_two', clear => '{tables}') IS NULL;
SELECT reads('TABLE Fact_Acct');

-- Removing and adding outlast a new drawing, until they are cleared.
SELECT alter_agent('regress_two', remove_tables => '{" c_order "}', add_tables => '{"fact_acct: amtacctdr"}')::jsonb
	   @> '{"removed_tables": ["C_Order"], "added_tables": ["Fact_Acct:AmtAcctDr"]}';
SELECT alter_agent('regress_two', other_roles => '{102,104}') IS NULL;
SELECT reads('TABLE C_Order');
SELECT reads('TABLE C_OrderLine');
SELECT reads('SELECT AmtAcctDr FROM Fact_Acct');
SELECT ask('two', 'SELECT AmtAcctCr FROM Fact_Acct LIMIT 1');
SELECT why FROM agent_reach('regress_two') WHERE table_name = 'Fact_Acct';
SELECT findings();
SELECT alter_agent('regress_two', add_tables => '{C_Order}') IS NULL;
SELECT reads('TABLE C_Order'), added_tables, removed_tables FROM agent WHERE name = 'regress_two';
SELECT alter_agent('regress_two', clear => '{add_tables,remove_tables}') IS NULL;
SELECT reads('TABLE Fact_Acct');

-- A named list, and an admitted role's
SELECT alter_agent('regress_two', tables => '{C_Order,C_Invoice}') IS NULL;
SELECT alter_agent('regress_two', add_tables => '{M_Product}', remove_tables => '{C_Invoice,C_Payment}') ->> 'tables';
SELECT reads('TABLE M_Product'), reads('TABLE C_Invoice');
SELECT admit_role('South Sales') IS NULL;
SELECT run_as('South Sales', 'TABLE C_Order', person_id => 104) ->> 'status';
SELECT alter_agent('South Sales', remove_tables => '{C_Order}') IS NULL;
SELECT run_as('South Sales', 'TABLE C_Order', person_id => 104) ->> 'status';

-- Users of one role share a drawing in checkup(), unless the ERP tells them apart.
INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id) VALUES (902, 90, 20, 0, 'Notice', 389);
SELECT count(create_agent('regress_alike' || n, 'Harbor Manager')) FROM generate_series(1, 3) n;
SELECT ad_user_id AS second FROM agent WHERE name = 'regress_alike2' \gset
SELECT ad_user_id AS third FROM agent WHERE name = 'regress_alike3' \gset
UPDATE ad_tab SET displaylogic = '@#AD_User_ID@!' || :second WHERE ad_tab_id = 902;
INSERT INTO ad_userdef_win (ad_userdef_win_id, ad_client_id, ad_window_id, ad_user_id) VALUES (901, 10, 90, :third);
INSERT INTO ad_userdef_tab (ad_userdef_tab_id, ad_client_id, ad_userdef_win_id, ad_tab_id, whereclause)
VALUES (901, 10, 901, 902, 'Processed IS NULL');
SELECT subject, finding FROM checkup() WHERE subject LIKE '%alike%';

-- What is refused, and what draws a warning
\set ON_ERROR_ROLLBACK on
SET LOCAL client_min_messages = warning;
SELECT alter_agent('regress_two', add_tables => '{Nowhere}');
SELECT alter_agent('regress_two', remove_tables => '{Nowhere}');
SELECT alter_agent('regress_two', remove_tables => '{NULL}');
SELECT alter_agent('regress_two', add_tables => '{*}');
SELECT alter_agent('regress_two', remove_tables => '{C_Order:DocumentNo}');
SELECT alter_agent('regress_two', add_tables => '{C_Order}', remove_tables => '{c_order}');
SELECT alter_agent('regress_two', clear => '{add_tables}');
SELECT alter_agent('regress_north', remove_tables => '{C_Order}');
SELECT alter_agent('regress_two', add_tables => '{C_Invoice,RV_OpenItem}') IS NULL;
SELECT alter_agent('regress_two', remove_tables => '{C_Invoice}') IS NULL;

-- expires => NULL changes nothing, and says so; checkup() tells of an expiry.
SELECT alter_agent('regress_alike1', expires => NULL) ->> 'expires' IS NULL;
SELECT alter_agent('regress_alike1', max_rows => 500) ->> 'expires' IS NULL;
SELECT alter_agent('regress_alike1', expires => NULL, clear => '{expires}') ->> 'expires' IS NULL;
SELECT alter_agent('regress_alike1', expires => '2 days') IS NULL;
SELECT regexp_replace(findings('alike1'), ' at .*', '');
SELECT alter_agent('regress_alike1', expires => '1 microsecond') IS NULL;
SELECT regexp_replace(findings('alike1'), ' at .*', '');
ROLLBACK;
