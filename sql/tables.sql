-- Which tables may be read: the role, the closed list and the grants of the agent.
\pset format unaligned
\pset tuples_only on
BEGIN;
-- "readable", or the reason for the refusal.
CREATE FUNCTION test.access(agent text, VARIADIC tables text[]) RETURNS SETOF text LANGUAGE sql AS $$
	SELECT t || ': ' || (SELECT CASE WHEN line ~ '^\[' THEN 'readable' ELSE regexp_replace(line, '^PermissionDenied 42501: [^:]*: ', '') END
						   FROM ask(agent, 'SELECT count(*) FROM ' || t) line LIMIT 1)
	  FROM unnest(tables) t
$$;
SELECT count(create_agent('regress_' || name, role, tables => tables::text[]))
  FROM (VALUES ('narrow', '102', '{C_Country,"C_BankAccount:Name,IBAN","M_Product_Trl:Name",AD_SysConfig}'),
			   ('hopeful', '106', '{C_Order,C_Invoice}'), ('nothing', '102', '{}')) agents(name, role, tables);
SAVEPOINT start;

-- An exclusion refuses, unless it is read-only (C_Order), about reports (M_Product) or inactive (C_BPartner).
SELECT access('warehouse', 'C_Invoice', 'Fact_Acct', 'C_Order', 'M_Product', 'C_BPartner', 'C_Country');
-- It refuses wherever the table stands, and not a CTE of the same name.
SELECT ask('warehouse', 'SELECT 1 FROM C_Order LEFT JOIN C_Invoice USING (C_Order_ID)');
SELECT ask('warehouse', 'SELECT 1 WHERE false AND EXISTS (SELECT FROM adempiere.C_Invoice)');
SELECT ask('warehouse', 'WITH unused AS (TABLE C_Invoice) SELECT 1');
SELECT ask('warehouse', 'WITH C_Invoice AS (SELECT 1) TABLE C_Invoice');

-- With an include, other tables need the setting, which is resolved for the tenant and org 0.
SELECT access('catalog', 'M_Product', 'C_Order', 'dual');
\set setting READ_TABLES_NOT_IN_TABLE_ACCESS_INCLUDE_LIST
INSERT INTO AD_SysConfig (AD_SysConfig_ID, AD_Client_ID, AD_Org_ID, Name, Value)
VALUES (11, 20, 0, :'setting', 'Y'), (12, 10, 111, :'setting', 'Y');
SELECT access('catalog', 'C_Order');
UPDATE AD_SysConfig SET Value = 'y' WHERE AD_SysConfig_ID = 3;
SELECT access('catalog', 'C_Order');
INSERT INTO AD_SysConfig (AD_SysConfig_ID, AD_Client_ID, Name, Value) VALUES (13, 10, :'setting', 'yes');
SELECT access('catalog', 'C_Order');
UPDATE AD_SysConfig SET Value = 'TRUE' WHERE AD_SysConfig_ID = 13;
SELECT access('catalog', 'C_Order');
UPDATE AD_SysConfig SET IsActive = 'N' WHERE AD_SysConfig_ID = 13;
DELETE FROM AD_SysConfig WHERE AD_SysConfig_ID = 3;
SELECT access('catalog', 'C_Order');
ROLLBACK TO start;

-- Changes bind the next call. A translation is excluded with its base.
SELECT access('manager', 'M_Product', 'M_Product_Trl');
INSERT INTO AD_Table_Access (AD_Role_ID, AD_Table_ID) VALUES (102, 208);
SELECT access('manager', 'M_Product', 'M_Product_Trl', 'C_Order');
UPDATE AD_Table_Access SET IsExclude = 'N' WHERE AD_Role_ID = 102;
SELECT access('manager', 'M_Product', 'C_Order');
-- An include for exporting makes no allow-list for reading.
UPDATE AD_Table_Access SET AccessTypeRule = 'E' WHERE AD_Role_ID = 102;
SELECT access('manager', 'C_Order');
UPDATE AD_Table_Access SET AccessTypeRule = 'A' WHERE AD_Role_ID = 102;
SELECT access('manager', 'C_Order');
DELETE FROM AD_Table_Access WHERE AD_Role_ID = 102;
SELECT access('manager', 'C_Order');
-- Neither AccessLevel nor IsShowAcct limits reading.
SELECT access('south', 'AD_Column', 'Fact_Acct');

-- Closed tables, and business tables with secrets, which stay open.
SELECT access('manager', 'AD_Password_History', 'AD_ChangeLog', 'AD_SysConfig', 'AD_PInstance_Log', 'T_Aging',
			  'AD_Record_Access', 'AD_Private_Access', 'AD_User', 'C_Payment');
CREATE FUNCTION test.add_table(name text, columns text DEFAULT 'AD_Client_ID numeric') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('CREATE TABLE adempiere.%s (%s)', name, columns);
	INSERT INTO AD_Table (AD_Table_ID, Name, TableName, AccessLevel) SELECT max(AD_Table_ID) + 1, add_table.name, add_table.name, 3 FROM AD_Table;
	RETURN name;
END $$;
-- Of these, only the last two are open.
SELECT t FROM unnest('{AD_AccessLog,AD_Archive,AD_Attachment,AD_AttachmentNote,AD_AuthorizationAccount,
	AD_AuthorizationCredential,AD_Issue,AD_Package_Imp_Backup,AD_PasswordResetToken,AD_PInstance,AD_PInstance_Para,
	AD_Preference,AD_UserMail,AD_WF_EventAudit,C_OnlineTrxHistory,I_Product,MFA_RegisteredDevice,MFA_Registration,
	SSO_PrincipalConfig,T_Report,Test,IMP_Processor}'::text[]) t, access('manager', add_table(t)) answer
 WHERE answer NOT LIKE '%it is closed%';
SELECT access('manager', add_table('X_NoClient', 'Name text'));
CREATE MATERIALIZED VIEW adempiere.X_Copy AS SELECT AD_Client_ID, TaxID AS Code FROM C_BPartner;
CREATE TABLE adempiere.X_Unlisted (AD_Client_ID numeric);
INSERT INTO AD_Table (AD_Table_ID, Name, TableName, AccessLevel) VALUES (1, 'Copy', 'X_Copy', 3), (2, 'Partition', 'Fact_Acct_2024', 3);
SELECT access('manager', 'X_Copy', 'X_Unlisted', 'Fact_Acct_2024', 'Fact_Acct_2025');
INSERT INTO AD_Table (AD_Table_ID, Name, TableName, AccessLevel) VALUES (3, 'Listed now', 'X_Unlisted', 3);
SELECT access('manager', 'X_Unlisted');
ROLLBACK TO start;

-- An opened table is still filtered and masked, and still subject to the role.
SELECT access('manager', 'AD_Password_History');
INSERT INTO table_override VALUES ('ad_password_history', true), ('ad_changelog', true), ('ad_pinstance_log', true), ('c_country', false);
SELECT ask('manager', 'SELECT AD_User_ID, Password FROM AD_Password_History');
SELECT ask('manager', 'SELECT array_agg(DISTINCT AD_Client_ID) FROM AD_ChangeLog');
SELECT access('manager', 'AD_PInstance_Log', 'C_Country');
SELECT access('catalog', 'AD_ChangeLog');
SELECT access('manager', 'AD_ChangeLog');
UPDATE table_override SET is_open = NOT is_open;
SELECT access('manager', 'AD_ChangeLog', 'C_Country');
DELETE FROM table_override;
SELECT access('manager', 'AD_ChangeLog');

-- The agent's list narrows the role, and opens nothing.
SELECT access('narrow', 'C_Country', 'C_Order', 'AD_SysConfig', 'M_Product_Trl', 'M_Product');
SELECT access('hopeful', 'C_Order', 'C_Invoice');
SELECT access('nothing', 'C_Country', 'dual');
-- A list of columns brings the key, the client and the org, and lifts no mask.
SELECT ask('narrow', 'SELECT C_BankAccount_ID, AD_Client_ID, AD_Org_ID, Name, IBAN, BankAccountType, C_Currency_ID FROM C_BankAccount');
SELECT ask('narrow', 'SELECT M_Product_ID, AD_Language, Name, IsTranslated FROM M_Product_Trl ORDER BY 1 LIMIT 1');
UPDATE agent SET tables = '{C_Order}' WHERE name = 'regress_narrow';
SELECT access('narrow', 'C_Country', 'C_Order');

-- A rule table that an older release lacks is no error; one that every release has is.
SELECT ask('field', 'SELECT count(DISTINCT SalesRep_ID) FROM C_Order');
DROP TABLE AD_TableValRule;
SELECT ask('field', 'SELECT count(DISTINCT SalesRep_ID) FROM C_Order');
DROP TABLE AD_Record_Access;
SELECT ask('field', 'SELECT count(DISTINCT SalesRep_ID) FROM C_Order');
ROLLBACK;
