-- Table validation rules and their context variables.
\pset format unaligned
\pset tuples_only on
BEGIN;
SET client_min_messages = error;
SELECT count(create_agent('regress_' || name, role, ad_user => ad_user, tables => '{*}'))
  FROM (VALUES ('boston', '105', '105'), ('miami', '105', '106'), ('rep', '104', '104')) agents(name, role, ad_user);
\set countries 'SELECT array_agg(DISTINCT CountryCode) FROM C_Country'

-- The countries that an agent sees under one rule.
CREATE FUNCTION test.under_rule(rule text, agent text DEFAULT 'rep') RETURNS SETOF text LANGUAGE sql AS $$
	DELETE FROM AD_TableValRule WHERE AD_Table_ID = 170;
	INSERT INTO AD_TableValRule (AD_Table_ID, Code) VALUES (170, rule);
	SELECT line FROM ask(agent, 'SELECT array_agg(DISTINCT CountryCode) FROM C_Country') line
	 WHERE line !~ '^(partial|hint)';
$$;
-- What a text becomes in a rule, read off the one country that the rule lets through.
CREATE FUNCTION test.resolves_to(template text, expected text, agent text DEFAULT 'rep') RETURNS boolean
LANGUAGE sql AS $$
	UPDATE C_Country SET Name = expected WHERE CountryCode = 'AT';
	SELECT line = '[["AT"]]' FROM under_rule('Name = ''' || template || '''', agent) line;
$$;
SAVEPOINT start;

-- A role's rules, under any alias and in any position; a subquery in a rule needs no access of its own.
SELECT ask('field', 'SELECT array_agg(DISTINCT o.SalesRep_ID) FROM C_Order o');
SELECT ask('field', 'SELECT (SELECT max(GrandTotal) <= 2000 FROM C_Invoice C_Order)');
SELECT ask('manager', 'SELECT (SELECT max(GrandTotal) <= 2000 FROM C_Invoice C_Order)');
INSERT INTO AD_Table_Access (AD_Role_ID, AD_Table_ID) VALUES (111, 394);
SELECT ask('field', 'SELECT array_agg(DISTINCT C_BP_Group_ID) FROM C_BPartner');
SELECT ask('field', 'SELECT count(*) FROM C_BP_Group');
-- A user's rule binds that user alone, and a tenant's that tenant.
SELECT ask('miami', 'SELECT array_agg(DISTINCT IsSOTrx) FROM C_Order');
SELECT ask('boston', 'SELECT array_agg(DISTINCT IsSOTrx) FROM C_Order');
UPDATE C_Payment SET C_Currency_ID = 100 WHERE C_Payment_ID = 20001;
SELECT ask('alpine', 'SELECT array_agg(DISTINCT C_Currency_ID) FROM C_Payment');
SELECT ask('manager', 'SELECT array_agg(DISTINCT C_Currency_ID) FROM C_Payment');

-- Rules are ANDed, each in its own parentheses, and a change binds the next call.
SELECT ask('trainee', :'countries');
INSERT INTO AD_TableValRule (AD_Table_ID, Code) VALUES (170, $$CountryCode = 'US' OR CountryCode = 'DE'$$);
SELECT ask('trainee', :'countries');
INSERT INTO AD_TableValRule (AD_Table_ID, AD_Role_ID, Code) VALUES (170, 112, $$CountryCode <> 'US' -- a comment$$);
SELECT ask('trainee', :'countries');
-- The rules of an included role do not apply, nor do inactive ones.
UPDATE AD_TableValRule SET AD_Role_ID = 113 WHERE AD_Role_ID = 112;
SELECT ask('trainee', :'countries');
UPDATE AD_TableValRule SET IsActive = 'N' WHERE AD_Table_ID = 170;
SELECT ask('trainee', :'countries');
UPDATE AD_TableValRule SET IsActive = 'Y' WHERE AD_Table_ID = 170;
SELECT ask('trainee', :'countries');
DELETE FROM AD_TableValRule WHERE AD_Table_ID = 170;
SELECT ask('trainee', :'countries');

-- A rule reads the true value of a masked column, and may use the ERP's SQL.
INSERT INTO AD_TableValRule (AD_Table_ID, Code) VALUES (291, $$C_BPartner.TaxID = 'secret-tax-1003'$$);
SELECT ask('manager', 'SELECT C_BPartner_ID, TaxID FROM C_BPartner');
SELECT under_rule($$Created < SYSDATE - 1 AND get_Sysconfig('NONE', 'DE', 0, 0) = CountryCode$$);
ROLLBACK TO start;

-- Every form of variable.
UPDATE AD_Role SET PredefinedContextVariables = E'Plain=a=b\n  Quoted = "it''s" \r\nTwice=1\nTwice=2' WHERE AD_Role_ID = 104;
SELECT template, resolves_to(template, expected)
  FROM (VALUES ('@#AD_Client_ID@', '10'), ('@#AD_Org_ID@', '121'), ('@#AD_Role_ID@', '104'), ('@#AD_User_ID@', '104'),
			   ('@#SalesRep_ID@', '104'), ('@#User_Org@', '121,122'), ('@#AD_Language@', 'en_US'),
			   ('@$C_AcctSchema_ID@', '10'), ('@$C_Currency_ID@', '100'), ('@AD_Client_ID@', '10'),
			   ('@#Missing:fallback@', 'fallback'), ('@#AD_Client_ID:99@', '10'),
			   ('@+Plain@', 'a=b'), ('@+Quoted@', 'it''s'), ('@+Twice@', '2'),
			   ('@#AD_User_ID.Name@', 'South Rep'), ('@#SalesRep_ID.Value@', 'south.rep'),
			   ('@$C_Currency_ID.ISO_Code@', 'USD'), ('@#AD_User_ID.Title:none@', 'none'),
			   ('@$sysconfig.IDENTIFIER_SEPARATOR@', '_'), ('@$sysconfig.MISSING:x@', 'x'),
			   ('a@@b', 'a@b'), ('@#AD_Client_ID@@#AD_Role_ID@', '10104')) v(template, expected);
SELECT resolves_to('@#AD_Client_ID@', '20'), resolves_to('@#AD_Client_ID@', '20', 'alpine');
SELECT under_rule($$'@#Date@'::timestamp = trunc('@#Date@'::timestamptz) AND current_date - '@#Date@'::date IN (-1, 0)$$);
SELECT under_rule('C_Country_ID + 120 IN (@#User_Org@)');

-- Quotes in a value are doubled, and a changed value binds the next call.
SELECT under_rule($$CountryCode = '@#AD_User_ID.Title:US@'$$);
UPDATE AD_User SET Title = 'DE' WHERE AD_User_ID = 104;
SELECT ask('rep', :'countries');
UPDATE AD_User SET Title = $$x' OR 'x' = 'x$$ WHERE AD_User_ID = 104;
SELECT ask('rep', :'countries');

-- Of several settings the tenant's wins over System's, then the org's; other tenants' and orgs' never count.
SELECT under_rule($$CountryCode = '@$sysconfig.HOME:none@'$$);
INSERT INTO AD_SysConfig (AD_SysConfig_ID, AD_Client_ID, AD_Org_ID, Name, Value)
VALUES (11, 0, 0, 'HOME', 'US'), (12, 20, 0, 'HOME', 'AT'), (13, 10, 111, 'HOME', 'AT');
SELECT ask('rep', :'countries');
INSERT INTO AD_SysConfig (AD_SysConfig_ID, AD_Client_ID, Name, Value) VALUES (14, 10, 'HOME', 'DE');
SELECT ask('rep', :'countries');
UPDATE AD_SysConfig SET AD_Org_ID = 121 WHERE AD_SysConfig_ID = 13;
SELECT ask('rep', :'countries');

-- Predefined variables come from directly included roles, then from the role itself.
UPDATE AD_Role SET PredefinedContextVariables = E'A=deep\nB=deep\nC=deep' WHERE AD_Role_ID = 114;
UPDATE AD_Role SET PredefinedContextVariables = E'A=included\nB=included' WHERE AD_Role_ID = 113;
UPDATE AD_Role SET PredefinedContextVariables = 'A=own' WHERE AD_Role_ID = 112;
SELECT resolves_to('@+A@ @+B@ @+C:none@', 'own included none', 'trainee');
ROLLBACK TO start;

-- A rule that cannot be evaluated refuses its table, and is not quoted.
SELECT under_rule($$Name <> '@#Missing@'$$);
SELECT under_rule($$Name <> '@#AD_User_ID.Missing@'$$);
SELECT under_rule($$Name <> '@$env.HOME:default@'$$);
SELECT under_rule($$Name <> 'secret@example'$$);
SELECT under_rule('secret_column = 1');
SELECT under_rule('secret syntax');
SELECT under_rule($$C_Country_ID = 'secret'$$);
SELECT under_rule('C_Country_ID');
SELECT under_rule('C_Country_ID = $1');
SELECT under_rule('');
-- So does one that is more than a condition.
SELECT under_rule('true); SELECT (1');
SELECT under_rule('true) UNION SELECT FROM C_Country WHERE (true');
SELECT under_rule('true) LIMIT (1');
SELECT under_rule('true) ORDER BY (Name');
SELECT under_rule('true) /* secret');
-- The cause is in the audit, and other tables stay open.
SELECT ask('rep', :'countries');
SELECT bool_or(AIG_ErrorMessage LIKE '%true) /* secret%') FROM AIG_QueryAudit WHERE AIG_Agent = 'regress_rep';
SELECT ask('rep', 'SELECT count(*) FROM C_Currency');
-- An OR outside the parentheses still cannot lift the tenant filter.
INSERT INTO AD_TableValRule (AD_Table_ID, Code) VALUES (208, 'false) OR (true');
SELECT ask('manager', 'SELECT array_agg(DISTINCT AD_Client_ID) FROM M_Product');
ROLLBACK;
