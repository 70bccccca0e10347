-- An agent's boundaries, and the administrator's functions.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
CREATE ROLE regress_admin IN ROLE ai_gateway_admin;
BEGIN;
\set ON_ERROR_ROLLBACK on
SET SESSION AUTHORIZATION regress_admin;

-- Its identity
SELECT create_agent('regress_x', '101', ad_user => 'SuperUser');
SELECT create_agent('regress_x', '0', ad_user => 'system');
SELECT create_agent('regress_x', '103', other_roles => '{201}');
SELECT create_agent('regress_x', '103', expires => '-1 day');
SELECT create_agent('regress_x', '103', tools => '{ai_drop_table}') IS NULL;
SELECT create_agent('regress_boss', 'Harbor Admin', tables => '{C_Order}') IS NULL;

-- Left out, its tables are those behind the role's windows, info windows and reports.
SELECT create_agent('regress_clerk', 'North Sales') ->> 'tables';
SELECT table_name, why FROM agent_reach('regress_clerk')
 WHERE table_name IN ('C_Order', 'C_Currency', 'M_Product_Trl', 'RV_OpenItem', 'RV_BPartner', 'Fact_Acct', 'AD_User_Roles', 'T_Aging');
SELECT create_agent('regress_books', 'Junior Accountant')::jsonb -> 'tables' ? 'Fact_Acct';
SELECT create_agent('regress_catalogue', 'Catalog Reader') ->> 'tables';
RESET SESSION AUTHORIZATION;
SELECT ask('clerk', 'SELECT count(*) > 0 FROM C_Order');
SELECT ask('clerk', 'SELECT count(*) > 0 FROM Fact_Acct');

-- Without IsShowAcct, not even a report on a view of the facts brings them in.
SAVEPOINT facts;
CREATE VIEW adempiere.rv_facts AS SELECT ad_client_id, ad_org_id, amtacctdr FROM fact_acct;
INSERT INTO ad_table (ad_table_id, tablename, name, accesslevel, isview) VALUES (9001, 'RV_Facts', 'Facts', '3', 'Y');
UPDATE ad_reportview SET ad_table_id = 9001 WHERE ad_reportview_id = 1;
UPDATE ad_tab SET isinfotab = 'N';
SELECT alter_agent(name, clear => '{tables}')::jsonb -> 'tables' ?| '{Fact_Acct,RV_Facts}' FROM unnest('{regress_clerk,regress_books}'::text[]) name;
ROLLBACK TO facts;

-- Roles, orgs and tools
SELECT alter_agent('regress_clerk', other_roles => '{South Sales}', tables => '{AD_Org}', orgs => '{111,121}',
				   tools => '{" AI_Secure_Query"}')::jsonb - '{agent_id,ad_user_id,created,expires}'::text[];
SELECT call('clerk', $$ai_secure_query('SELECT Name FROM AD_Org ORDER BY 1')$$) -> 'rows';
SELECT call('clerk', $$ai_secure_query('SELECT Name FROM AD_Org ORDER BY 1', role_id => 104)$$) -> 'rows';
SELECT call('clerk', 'ai_open_session()');
SELECT call('clerk', 'ai_whoami()') - '{user,today,time_zone,expires,left}'::text[];
SELECT call('clerk', 'ai_health()') - '{postgresql,journal_lag_seconds,version}'::text[];
SELECT alter_agent('regress_clerk', other_roles => '{}', clear => '{Tools,orgs}') ->> 'role_ids';
SELECT call('clerk', $$ai_secure_query('SELECT 1', role_id => 104)$$) ->> 'status';
SELECT ad_role_id, r.isactive FROM ad_user_roles r JOIN ad_user USING (ad_user_id) WHERE name = 'regress_clerk' ORDER BY 1;
SELECT call('clerk', 'ai_open_session()') ->> 'status';
SELECT alter_agent('regress_clerk', clear => '{max_rows}');
SELECT alter_agent('Regress_Clerk', max_rows => 5);

-- Expiry: a notice in the last day, then a refusal, until it is renewed
SELECT call('clerk', 'ai_whoami()') ? 'notice';
SELECT alter_agent('regress_clerk', expires => '23 hours') IS NULL;
SELECT call('clerk', $$ai_secure_query('SELECT 1')$$) ->> 'notice' LIKE 'This agent expires at 2%';
SELECT call('clerk', $$ai_secure_query('SELECT nothing')$$) ? 'notice';
SELECT alter_agent('regress_clerk', expires => '1 microsecond') IS NULL;
SELECT ask('clerk', 'SELECT 1');
SELECT alter_agent('regress_clerk', expires => '7 days') IS NULL;
SELECT ask('clerk', 'SELECT 1');

-- Revoking one, and switching off all
SELECT revoke_agent('regress_clerk');
SELECT ask('clerk', 'SELECT 1');
SELECT call('clerk', 'ai_health()') ->> 'status';
SELECT ask('north', 'SELECT 1');
SELECT alter_agent('regress_clerk', clear => '{revoked}') IS NULL;
SELECT set_enabled(false);
SELECT ask('north', 'SELECT 1');
SELECT set_enabled(NULL);
SELECT set_enabled(true);
SELECT ask('clerk', 'SELECT 1');

-- Trying a query as an agent, and seeing why it gets what it gets
SET SESSION AUTHORIZATION regress_admin;
SELECT r ->> 'rows', r ->> 'secured_sql' LIKE '%ad_org_id = ANY%' FROM run_as('regress_north', 'SELECT count(*) FROM C_Order') r;
SELECT show(run_as('regress_warehouse', 'SELECT count(*) FROM C_Invoice'));
SELECT show(run_as('regress_field', 'SELECT DISTINCT SalesRep_ID FROM C_Order', person_id => 104));
SELECT show(run_as('nobody', 'SELECT 1'));
SELECT * FROM agent_reach('regress_support') WHERE table_name IN ('C_BPartner', 'RV_BPartner', 'AD_ChangeLog', 'AD_ChangeLog_v');
SELECT * FROM agent_reach('regress_accountant') WHERE table_name = 'C_Order';

-- Amending the stock lists
SELECT open_table(' "AD_ChangeLog"'), close_table('C_Country'), add_mask('*', 'Description'), lift_mask('C_BPartner', 'TaxID');
SELECT show(run_as('regress_manager', 'SELECT count(*) > 0 FROM AD_ChangeLog'));
SELECT show(run_as('regress_manager', 'SELECT 1 FROM C_Country'));
SELECT show(run_as('regress_manager', 'SELECT TaxID, Description FROM C_BPartner WHERE C_BPartner_ID = 1001'));
SELECT refuse_function('invoiceOpen');
SELECT show(run_as('regress_south', 'SELECT invoiceOpen(10002, 0)'));
SELECT vet_function('invoiceOpen', '{C_Invoice,NULL}');
SELECT run_as(agent, 'SELECT invoiceOpen(10002, 0) IS NULL') ->> 'rows' FROM unnest('{regress_manager,regress_alpine}'::text[]) agent;
SELECT open_table('pg_authid');
SELECT add_mask('C_Order', 'Nothing');
SELECT vet_function('invoiceOpen', '{C_Invoice,NULL,NULL}');
SELECT vet_function('invoiceOpen', NULL);
INSERT INTO table_override VALUES ('ad_sysconfig', true);

-- The login of another role is not the administrator's to change.
RESET SESSION AUTHORIZATION;
ALTER ROLE regress_boss SUPERUSER;
SET SESSION AUTHORIZATION regress_admin;
SELECT rotate_password('regress_boss');
SELECT drop_agent('regress_boss');
SELECT drop_agent('regress_clerk');
RESET SESSION AUTHORIZATION;
SELECT to_regrole('regress_clerk') IS NULL, isactive FROM ad_user WHERE name = 'regress_clerk';

-- An administrator's own deferred triggers do not get to run as a superuser.
SAVEPOINT triggers;
SELECT call('south', 'ai_open_session()') ->> 'status';
SET SESSION AUTHORIZATION regress_admin;
CREATE TEMP TABLE bait ();
CREATE FUNCTION pg_temp.who() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE WARNING '%', current_user; RETURN NULL; END $$;
CREATE CONSTRAINT TRIGGER who AFTER INSERT ON bait INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION pg_temp.who();
INSERT INTO bait DEFAULT VALUES;
SELECT drop_agent('regress_south');
ROLLBACK TO triggers;

-- Each act is in the audit, and run_as() puts nobody else's name to a call.
SELECT count(*), count(person_id) FROM audit_calls WHERE tool = 'run_as' AND params ? 'person_id';
SELECT act, details - '{agent_id,ad_user_id,created,expires,revoked}'::text[]
  FROM audit_administration WHERE login = 'regress_admin' AND act <> 'create_agent' AND NOT rolled_back ORDER BY created;
SELECT string_agg(DISTINCT act, ' ') FROM audit_administration WHERE created >= now();

-- None of it is for agents.
SET SESSION AUTHORIZATION regress_north;
SELECT run_as('regress_manager', 'SELECT 1');
SELECT alter_agent('regress_north', tables => '{*}');
ROLLBACK;
