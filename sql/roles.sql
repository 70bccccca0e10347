-- Taking a role, and the rules that it gains from included and substitute roles.
\pset format unaligned
\pset tuples_only on
BEGIN;
SET client_min_messages = error;
SELECT count(create_agent('regress_' || name, role, ad_user => ad_user, tables => '{*}'))
  FROM (VALUES ('person', '102', '102'), ('super', '101', NULL), ('cover', '104', '112'),
			   ('past_cover', '104', '113')) agents(name, role, ad_user);
\set orgs 'SELECT array_agg(DISTINCT AD_Org_ID) FROM AD_Org'
\set products 'SELECT array_agg(DISTINCT M_Product_ID) FROM M_Product'
\set payments 'SELECT count(*) > 0 FROM C_Payment'
\set cost 'SELECT count(PriceCost) > 0 FROM C_OrderLine'
SAVEPOINT start;

-- Each condition of a login binds the very next call.
SELECT ask('person', 'SELECT 1');
UPDATE AD_User SET IsLocked = 'Y' WHERE AD_User_ID = 102;
SELECT ask('person', 'SELECT 1');
UPDATE AD_User SET IsLocked = 'N' WHERE AD_User_ID = 102;
SELECT ask('person', 'SELECT 1');
UPDATE AD_User SET IsActive = 'N' WHERE AD_User_ID = 102;
SELECT ask('person', 'SELECT 1');
ROLLBACK TO start;
SELECT ask('person', 'SELECT 1');
UPDATE AD_User_Roles SET IsActive = 'N' WHERE (AD_User_ID, AD_Role_ID) = (102, 102);
SELECT ask('person', 'SELECT 1');
UPDATE AD_User_Roles SET IsActive = 'Y', AD_Client_ID = 20 WHERE (AD_User_ID, AD_Role_ID) = (102, 102);
SELECT ask('person', 'SELECT 1');
ROLLBACK TO start;
SELECT ask('person', 'SELECT 1');
DELETE FROM AD_User_Roles WHERE (AD_User_ID, AD_Role_ID) = (102, 102);
SELECT ask('person', 'SELECT 1');
ROLLBACK TO start;
UPDATE AD_Role SET IsActive = 'N' WHERE AD_Role_ID = 102;
SELECT ask('person', 'SELECT 1');
UPDATE AD_Role SET IsActive = 'Y', IsMasterRole = 'Y' WHERE AD_Role_ID = 102;
SELECT ask('person', 'SELECT 1');
ROLLBACK TO start;
UPDATE AD_User SET AD_Client_ID = 0 WHERE Name = 'regress_super';
SELECT ask('super', 'SELECT 1');
UPDATE AD_Client SET IsActive = 'N' WHERE AD_Client_ID = 0;
SELECT ask('super', 'SELECT 1');
UPDATE AD_Client SET IsActive = 'N' WHERE AD_Client_ID = 10;
SELECT ask('person', 'SELECT 1');
ROLLBACK TO start;

-- The user holds role 103 as well, but the agent was given only 102.
SET SESSION AUTHORIZATION regress_person;
SELECT show(ai_secure_query('SELECT 1', role_id => 102));
SELECT show(ai_secure_query('SELECT 1', role_id => 103));
RESET SESSION AUTHORIZATION;

-- Trainee inherits an org, a record rule and a column rule from 113, and table rules from 114 behind it.
SELECT ask('trainee', :'orgs');
SELECT ask('trainee', :'products');
SELECT ask('trainee', :'cost');
SELECT ask('trainee', :'payments');
-- Its own row comes first; the key is the table, whatever the AccessTypeRule.
SELECT ask('trainee', 'SELECT Name FROM C_BankAccount');
UPDATE AD_Table_Access SET AccessTypeRule = 'R' WHERE AD_Role_ID = 112;
SELECT ask('trainee', 'SELECT Name FROM C_BankAccount');
DELETE FROM AD_Table_Access WHERE AD_Role_ID = 112;
SELECT ask('trainee', 'SELECT Name FROM C_BankAccount');
-- Inactive roles and inactive inclusions are skipped.
UPDATE AD_Role SET IsActive = 'N' WHERE AD_Role_ID = 114;
SELECT ask('trainee', :'payments');
UPDATE AD_Role_Included SET IsActive = 'N' WHERE AD_Role_ID = 112;
SELECT ask('trainee', :'orgs');
SELECT ask('trainee', :'cost');
ROLLBACK TO start;

-- A cycle ends, with every role's rules in force.
INSERT INTO AD_Role_Included (AD_Role_ID, Included_Role_ID, SeqNo) VALUES (114, 112, 10), (114, 113, 20), (112, 112, 5);
SELECT ask('trainee', :'orgs');
SELECT ask('trainee', :'payments');
ROLLBACK TO start;

-- Flags are not inherited: Harbor Admin has every org, and sees private records.
INSERT INTO AD_Role_Included (AD_Role_ID, Included_Role_ID, SeqNo) VALUES (104, 101, 10);
SELECT ask('south', :'orgs');
SELECT ask('south', 'SELECT C_Order_ID FROM C_Order WHERE C_Order_ID IN (10002, 10007)');
-- One inherited include puts the whole role on an allow-list.
INSERT INTO AD_Role_Included (AD_Role_ID, Included_Role_ID, SeqNo) VALUES (104, 107, 20);
SELECT ask('south', :'products');
SELECT ask('south', :'payments');
DELETE FROM AD_Role_Included WHERE Included_Role_ID = 107;
SELECT ask('south', :'payments');
ROLLBACK TO start;

-- Two of System's templates disagree about a table, a column and a record.
INSERT INTO AD_Role (AD_Role_ID, Name, IsMasterRole) VALUES (1, 'Strict', 'Y'), (2, 'Lenient', 'Y');
INSERT INTO AD_Table_Access (AD_Role_ID, AD_Table_ID, IsExclude) VALUES (1, 335, 'Y'), (2, 335, 'N'), (2, 260, 'N'), (2, 208, 'N');
INSERT INTO AD_Column_Access (AD_Role_ID, AD_Column_ID, IsExclude)
SELECT role, AD_Column_ID, exclude
  FROM (VALUES (1, 'PriceCost', 'Y'), (2, 'PriceCost', 'N'), (2, 'M_Product_ID', 'N')) v(role, name, exclude)
  JOIN AD_Column ON (AD_Table_ID, ColumnName) = (260, v.name);
INSERT INTO AD_Record_Access (AD_Role_ID, AD_Table_ID, Record_ID, IsExclude, IsDependentEntities)
VALUES (1, 208, 1008, 'Y', 'Y'), (2, 208, 1008, 'N', 'N');
\set sold 'SELECT array_agg(DISTINCT M_Product_ID) FROM C_OrderLine'
-- The lower SeqNo wins.
INSERT INTO AD_Role_Included (AD_Role_ID, Included_Role_ID, SeqNo) VALUES (102, 2, 20), (102, 1, 10);
SELECT ask('manager', unnest(ARRAY[:'payments', :'cost', :'products', :'sold']));
UPDATE AD_Role_Included SET SeqNo = 30 WHERE Included_Role_ID = 1;
SELECT ask('manager', unnest(ARRAY[:'payments', :'cost', :'products', :'sold']));
-- With equal SeqNo the later loosens the earlier: an exclude becomes an include, for what depends on the record too.
UPDATE AD_Role_Included SET SeqNo = 20 WHERE Included_Role_ID = 1;
SELECT ask('manager', unnest(ARRAY[:'payments', :'cost', :'products', :'sold']));
-- The role's own row is never loosened.
INSERT INTO AD_Table_Access (AD_Role_ID, AD_Table_ID) VALUES (102, 335);
SELECT ask('manager', :'payments');
-- Nor does a negative SeqNo loosen.
UPDATE AD_Role_Included SET SeqNo = -1 WHERE AD_Role_ID = 102;
SELECT ask('manager', :'products');
ROLLBACK TO start;

-- Dependent rules are merged apart from the others, so a rule without dependents does not displace one.
INSERT INTO AD_Role (AD_Role_ID, Name, IsMasterRole) VALUES (1, 'First', 'Y'), (2, 'Second', 'Y');
INSERT INTO AD_Role_Included (AD_Role_ID, Included_Role_ID, SeqNo) VALUES (102, 1, 10), (102, 2, 20);
\set ordered 'SELECT count(*) > 0 FROM C_Order WHERE C_BPartner_ID = 1001'
SELECT ask('manager', :'ordered');
INSERT INTO AD_Record_Access (AD_Role_ID, AD_Table_ID, Record_ID, IsExclude, IsDependentEntities)
VALUES (102, 291, 1001, 'Y', 'N'), (2, 291, 1001, 'Y', 'Y');
SELECT ask('manager', :'ordered');
UPDATE AD_Record_Access SET AD_Role_ID = 1 WHERE AD_Role_ID = 102;
SELECT ask('manager', :'ordered');
-- With equal SeqNo it stays too, whichever comes first.
UPDATE AD_Role_Included SET SeqNo = 10 WHERE AD_Role_ID = 102;
SELECT ask('manager', :'ordered');
UPDATE AD_Record_Access SET IsDependentEntities = CASE AD_Role_ID WHEN 1 THEN 'Y' ELSE 'N' END WHERE AD_Role_ID IN (1, 2);
SELECT ask('manager', :'ordered');
-- A dependent rule of the role's own does displace it.
INSERT INTO AD_Record_Access (AD_Role_ID, AD_Table_ID, Record_ID, IsExclude, IsDependentEntities)
VALUES (102, 291, 1001, 'N', 'Y');
SELECT ask('manager', :'ordered');

-- Of two grants of a window the first decides whether the role may write; with equal SeqNo, the last.
DELETE FROM AD_Window_Access WHERE AD_Role_ID = 102;
INSERT INTO AD_Window_Access (AD_Role_ID, AD_Window_ID, IsReadWrite) VALUES (1, 1, 'Y'), (2, 1, 'N');
UPDATE AD_Role_Included SET SeqNo = 20 WHERE Included_Role_ID = 2;
SELECT grant_draft('regress_person', 'C_BPartner') IS NOT NULL;
\set check 'ai_check_tool(''ai_draft'', ''{"kind": "C_BPartner", "document": {"Value": "A", "Name": "A"}}'')'
SELECT call('person', :'check') ->> 'allowed';
UPDATE AD_Role_Included SET SeqNo = 10 WHERE Included_Role_ID = 2;
SELECT call('person', :'check') ->> 'allowed';
ROLLBACK TO start;

-- A substitute gains the other user's roles from ValidFrom to ValidTo.
SELECT ask('past_cover', :'orgs');
SELECT ask('cover', :'orgs');
UPDATE AD_User_Substitute SET ValidFrom = now() + interval '1 day' WHERE Substitute_ID = 112;
SELECT ask('cover', :'orgs');
UPDATE AD_User_Substitute SET ValidFrom = NULL, ValidTo = now() + interval '1 day' WHERE Substitute_ID = 112;
SELECT ask('cover', :'orgs');
UPDATE AD_User_Substitute SET IsActive = 'N' WHERE Substitute_ID = 112;
SELECT ask('cover', :'orgs');
ROLLBACK TO start;
-- Only roles held actively, and in this tenant. Their restrictions come along.
INSERT INTO AD_User_Roles (AD_User_ID, AD_Role_ID, AD_Client_ID) VALUES (103, 202, 20);
INSERT INTO AD_Table_Access (AD_Role_ID, AD_Table_ID) VALUES (202, 208), (103, 335);
SELECT ask('cover', :'products');
SELECT ask('cover', :'payments');
UPDATE AD_User_Roles SET IsActive = 'N' WHERE (AD_User_ID, AD_Role_ID) = (103, 103);
SELECT ask('cover', :'payments');
SELECT ask('cover', :'orgs');
ROLLBACK TO start;
-- The wall clock ends a substitution, with no row changed and within one transaction.
-- The time is asked of the gateway, whose zone is not the session's.
DELETE FROM AD_User_Substitute;
SELECT ask('cover', :'orgs');
INSERT INTO AD_User_Substitute (AD_User_Substitute_ID, Name, AD_User_ID, Substitute_ID, ValidTo)
SELECT 3, 'Briefly', 103, 112, (line::json ->> 0)::timestamp + interval '0.3 s'
  FROM ask('cover', 'SELECT clock_timestamp()::timestamp') line;
SELECT count(*) FROM ask('cover', :'orgs');
SELECT pg_sleep(0.31);
SELECT ask('cover', :'orgs');
ROLLBACK;
