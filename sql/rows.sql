-- Which rows a role sees: tenant, orgs, record access, private records, translations.
\pset format unaligned
\pset tuples_only on
BEGIN;
SET client_min_messages = error;
SELECT count(create_agent('regress_' || name, role, ad_user => ad_user, tables => '{*}', orgs => orgs::integer[]))
  FROM (VALUES ('system', '0', NULL, NULL), ('boss', '101', '101', NULL), ('locker', '102', '102', NULL),
			   ('boston', '105', '105', NULL), ('miami', '105', '106', NULL),
			   ('one_org', '102', NULL, '{121}'), ('overlap', '103', NULL, '{111,121}'),
			   ('disjoint', '103', NULL, '{121}')) agents(name, role, ad_user, orgs);
\set clients 'SELECT array_agg(DISTINCT AD_Client_ID) FROM AD_User'
\set orgs 'SELECT array_agg(DISTINCT AD_Org_ID) FROM AD_Org'
\set partners 'SELECT array_agg(DISTINCT C_BPartner_ID) FROM C_BPartner'
\set customers 'SELECT array_agg(DISTINCT C_BPartner_ID) FROM C_Order'
\set products 'SELECT array_agg(DISTINCT M_Product_ID) FROM M_Product'
\set translations 'SELECT array_agg(DISTINCT M_Product_ID) FROM M_Product_Trl'
\set locked 'SELECT array_agg(DISTINCT C_Order_ID) FROM C_Order WHERE C_Order_ID IN (10001, 10007, 10020)'
SAVEPOINT start;

-- A role sees its tenant and System, inactive rows included. That alone is not "partial".
SELECT ask('manager', :'clients');
SELECT ask('alpine', :'clients');
SELECT ask('system', :'clients');
SELECT ask('manager', :'partners');
SELECT ask('manager', :'orgs');

-- Orgs from the role: a read-only row counts; an inactive one, or another tenant's, does not.
SELECT ask('south', :'orgs');
INSERT INTO AD_Role_OrgAccess (AD_Role_ID, AD_Client_ID, AD_Org_ID) VALUES (104, 10, 101), (104, 20, 113);
SELECT ask('south', :'orgs');
UPDATE AD_Role_OrgAccess SET IsActive = 'Y' WHERE (AD_Role_ID, AD_Org_ID) = (104, 111);
SELECT ask('south', :'orgs');
-- An empty list leaves System only.
DELETE FROM AD_Role_OrgAccess WHERE AD_Role_ID = 104;
SELECT ask('south', :'clients');
UPDATE AD_Role SET IsAccessAllOrgs = 'Y' WHERE AD_Role_ID = 104;
SELECT ask('south', :'orgs');
ROLLBACK TO start;

-- Orgs from the user: the role's own row for 101 counts only once the flag is off.
SELECT ask('miami', :'orgs');
SELECT ask('boston', :'orgs');
INSERT INTO AD_User_OrgAccess (AD_User_ID, AD_Client_ID, AD_Org_ID) VALUES (105, 10, 121);
SELECT ask('boston', :'orgs');
UPDATE AD_User_OrgAccess SET IsActive = 'N' WHERE (AD_User_ID, AD_Org_ID) = (105, 111);
SELECT ask('boston', :'orgs');
DELETE FROM AD_User_OrgAccess WHERE AD_User_ID = 105;
SELECT ask('boston', :'orgs');
UPDATE AD_Role SET IsUseUserOrgAccess = 'N' WHERE AD_Role_ID = 105;
SELECT ask('boston', :'orgs');
ROLLBACK TO start;

-- A summary org brings its descendants, except 114 (inactive) and 115 (its node is inactive).
SELECT ask('north', :'orgs');
UPDATE AD_Org SET IsActive = 'Y' WHERE AD_Org_ID = 114;
SELECT ask('north', :'orgs');
DELETE FROM AD_TreeNode WHERE Node_ID = 111;
SELECT ask('north', :'orgs');
-- A loop in the tree ends.
UPDATE AD_TreeNode SET Parent_ID = 112 WHERE Node_ID = 110;
INSERT INTO AD_TreeNode (AD_Tree_ID, AD_Client_ID, Node_ID, Parent_ID) VALUES (10, 10, 111, 112);
SELECT ask('north', :'orgs');
-- Only summary orgs have descendants, and only in a role that names a tree.
UPDATE AD_Org SET IsSummary = 'N' WHERE AD_Org_ID = 112;
SELECT ask('north', :'orgs');
UPDATE AD_Role SET AD_Tree_Org_ID = NULL WHERE AD_Role_ID = 103;
SELECT ask('north', :'orgs');
ROLLBACK TO start;

-- The agent's orgs narrow the role's, and never widen them.
SELECT ask('one_org', :'orgs');
SELECT ask('overlap', :'orgs');
SELECT ask('disjoint', :'orgs');

-- Every relation is filtered, wherever it stands. South sees partner 1009, but neither 1008 nor 2001.
SELECT ask('south', $$SELECT id, b.Value FROM unnest('{1008,1009,2001}'::int[]) id
						LEFT JOIN C_BPartner b ON C_BPartner_ID = id ORDER BY 1$$);
SELECT ask('south', $$SELECT id, (SELECT Value FROM C_BPartner WHERE C_BPartner_ID = id),
							 id NOT IN (SELECT C_BPartner_ID FROM C_BPartner)
						FROM unnest('{1008,1009,2001}'::int[]) id$$);
SELECT ask('south', $$WITH b AS MATERIALIZED (SELECT * FROM C_BPartner)
					  SELECT Value FROM b WHERE C_BPartner_ID = 1008 OR C_BPartner_ID IN (1009, 2001)
					  UNION ALL SELECT Value FROM C_BPartner WHERE C_BPartner_ID IN (1008, 1009, 2001)$$);

-- A condition that fails shows a visible row's value, and never runs on a hidden row.
SELECT ask('south', 'SELECT 1 FROM C_BPartner WHERE C_BPartner_ID = 1009 AND Name::int = 0');
SELECT ask('south', 'SELECT 1 FROM C_BPartner WHERE C_BPartner_ID = 1008 AND Name::int = 0');
SELECT ask('accountant', 'SELECT 1 FROM C_BPartner WHERE C_BPartner_ID = 1007 AND Name::int = 0');
SELECT ask('manager', 'SELECT 1 FROM Fact_Acct WHERE Account_ID = 201 AND PostingType::text::int = 0');
SELECT ask('accountant', 'SELECT 1 FROM M_Product_Trl WHERE M_Product_ID = 1008 AND Name::int = 0');
SET LOCAL enable_indexscan = off;
SELECT ask('field', 'SELECT 1 FROM C_BPartner WHERE C_BPartner_ID = 1011 AND Name::int = 0');
ROLLBACK TO start;

-- Excluded records vanish, read-only ones too. Only a dependent rule reaches other tables.
SELECT ask('accountant', :'partners');
SELECT ask('accountant', :'customers');
SELECT ask('accountant', :'products');
SELECT ask('accountant', 'SELECT count(*) > 0 FROM C_OrderLine WHERE M_Product_ID = 1008');
-- It does so whether or not the query names the column, and not through a column of another name.
UPDATE C_Order SET Bill_BPartner_ID = 1007 WHERE C_Order_ID = 10001;
SELECT ask('accountant', 'SELECT C_Invoice_ID FROM C_Invoice WHERE C_Invoice_ID IN (10001, 10007)');
SELECT ask('accountant', 'SELECT C_Order_ID FROM C_Order WHERE Bill_BPartner_ID = 1007');
-- An exclusion lets NULL pass, and an inclusion does not.
SELECT ask('accountant', 'SELECT count(*) > 0 FROM Fact_Acct WHERE C_BPartner_ID IS NULL');
SELECT ask('key_accounts', 'SELECT count(*) > 0 FROM Fact_Acct WHERE C_BPartner_ID IS NULL');

-- Includes and excludes apply together; in other tables, dependent includes override excludes.
SELECT ask('key_accounts', :'partners');
SELECT ask('key_accounts', :'customers');
INSERT INTO AD_Record_Access (AD_Role_ID, AD_Table_ID, Record_ID, IsExclude, IsDependentEntities)
VALUES (110, 291, 1002, 'N', 'N'), (110, 291, 1004, 'Y', 'Y');
SELECT ask('key_accounts', :'partners');
SELECT ask('key_accounts', :'customers');
UPDATE AD_Record_Access SET IsActive = 'N' WHERE (AD_Role_ID, Record_ID) = (110, 1001);
SELECT ask('key_accounts', :'customers');
DELETE FROM AD_Record_Access WHERE (AD_Role_ID, Record_ID) = (110, 1003);
SELECT ask('key_accounts', :'partners');
SELECT ask('key_accounts', :'customers');
ROLLBACK TO start;

-- The two aliases: an account is Account_ID, in every partition, and a user is SalesRep_ID.
\set accounts 'SELECT extract(year FROM DateAcct), array_agg(DISTINCT Account_ID) FROM Fact_Acct GROUP BY 1 ORDER BY 1'
SELECT ask('manager', :'accounts');
SELECT ask('accountant', :'accounts');
SELECT ask('manager', 'SELECT array_agg(DISTINCT SalesRep_ID) FROM C_Invoice');
INSERT INTO AD_Record_Access (AD_Role_ID, AD_Table_ID, Record_ID, IsDependentEntities) VALUES (102, 114, 103, 'Y');
SELECT ask('manager', 'SELECT array_agg(DISTINCT SalesRep_ID) FROM C_Invoice');
SELECT ask('manager', 'SELECT AD_User_ID FROM AD_User WHERE AD_User_ID IN (103, 104)');

-- A record rule on a table without a key of its own refuses the table.
SELECT ask('manager', 'SELECT count(*) > 0 FROM AD_User_Roles');
INSERT INTO AD_Record_Access (AD_Role_ID, AD_Table_ID, Record_ID) VALUES (102, 157, 1);
SELECT ask('manager', 'SELECT count(*) > 0 FROM AD_User_Roles');
ROLLBACK TO start;

-- Another user's active lock hides a record, even from one who locked it too, unless IsPersonalAccess.
SELECT ask('manager', :'locked');
SELECT ask('boss', :'locked');
SELECT ask('locker', :'locked');
DELETE FROM AD_Private_Access WHERE AD_User_ID = 101;
SELECT ask('locker', :'locked');
INSERT INTO AD_Private_Access (AD_User_ID, AD_Table_ID, Record_ID) VALUES (103, 259, 10001);
SELECT ask('locker', :'locked');
UPDATE AD_Private_Access SET Record_ID = 10007 WHERE AD_User_ID = 103;
SELECT ask('locker', :'locked');
UPDATE AD_Role SET IsPersonalAccess = 'Y' WHERE AD_Role_ID = 102;
SELECT ask('locker', :'locked');
ROLLBACK TO start;

-- A translation follows its base row: record rules, orgs, locks and validation rules.
SELECT ask('manager', :'translations');
SELECT ask('accountant', :'translations');
SELECT ask('south', :'translations');
UPDATE M_Product SET AD_Org_ID = 111 WHERE M_Product_ID = 1001;
INSERT INTO AD_Private_Access (AD_User_ID, AD_Table_ID, Record_ID) VALUES (103, 208, 1002);
INSERT INTO AD_TableValRule (AD_Table_ID, Code) VALUES (208, 'M_Product.Weight > 0');
SELECT ask('south', :'translations');
ROLLBACK;
