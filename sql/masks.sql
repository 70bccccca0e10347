-- Which columns are masked, and that a mask holds wherever a query uses the column.
\pset format unaligned
\pset tuples_only on
BEGIN;
-- The columns that an agent gets masked when it reads a whole table.
CREATE FUNCTION test.masked(agent text, table_name text) RETURNS text LANGUAGE sql AS $$
	SELECT coalesce(string_agg(replace(line, table_name || '.', ''), ' '), 'none')
	  FROM ask(agent, 'SELECT * FROM ' || table_name || ' LIMIT 0') line WHERE line !~ '^(partial|hint)'
$$;
SAVEPOINT start;

-- Text reads [REDACTED], even where it is NULL or its column is shorter; other types read NULL.
SELECT ask('support', 'SELECT Name, TaxID, Rating, SO_CreditLimit FROM C_BPartner WHERE C_BPartner_ID IN (1001, 1010) ORDER BY 1');
SELECT ask('manager', 'SELECT Name, Rating, SO_CreditLimit FROM C_BPartner WHERE C_BPartner_ID = 1001');

-- The mask belongs to the source column, not to the output's name.
SELECT ask('manager', 'SELECT TaxID AS name, Name AS password FROM C_BPartner WHERE C_BPartner_ID = 1001');
SELECT ask('manager', 'SELECT c, d FROM (SELECT Value, TaxID FROM C_BPartner) b(c, d) ORDER BY c LIMIT 1');
SELECT ask('manager', $$SELECT lower(TaxID), length(TaxID), TaxID || '!' FROM C_BPartner WHERE C_BPartner_ID = 1001$$);
SELECT ask('manager', 'SELECT TaxID::int FROM C_BPartner');
SELECT ask('manager', 'SELECT min(TaxID), count(DISTINCT TaxID) FROM C_BPartner');

-- Filtering, joining, grouping and sorting see the mask, and the answer says so.
SELECT ask('manager', $$SELECT count(*) FROM C_BPartner WHERE TaxID LIKE 'secret%'$$);
SELECT ask('manager', 'SELECT count(*) FROM C_BPartner WHERE TaxID IS NULL');
SELECT ask('manager', $$SELECT count(*) FROM C_BPartner JOIN (VALUES ('secret-tax-1001')) v(guess) ON TaxID = guess$$);
SELECT ask('manager', 'SELECT count(*) FROM C_BPartner a JOIN C_BPartner b USING (TaxID)');
SELECT ask('manager', 'SELECT count(*) FROM C_BPartner GROUP BY TaxID');
SELECT ask('manager', $$SELECT 1 FROM C_BPartner HAVING max(TaxID) LIKE 'secret%'$$);
SELECT ask('support', 'SELECT C_BPartner_ID FROM C_BPartner ORDER BY SO_CreditLimit DESC, 1 LIMIT 1');
SELECT ask('manager', 'SELECT C_BPartner_ID FROM C_BPartner ORDER BY SO_CreditLimit DESC, 1 LIMIT 1');
SELECT ask('support', 'SELECT max(r) FROM (SELECT rank() OVER (ORDER BY SO_CreditLimit) FROM C_BPartner) s(r)');
SELECT ask('manager', $$SELECT count(*) FROM (SELECT TaxID AS t FROM C_BPartner) b WHERE t LIKE 'secret%'$$);
SELECT ask('manager', $$SELECT count(*) FROM C_BPartner b WHERE EXISTS (SELECT WHERE b.TaxID LIKE 'secret%')$$);

-- Whole rows.
SELECT ask('manager', $$SELECT a::text LIKE '%secret%', a::text LIKE '%Harbor checking%' FROM C_BankAccount a$$);
SELECT ask('manager', $$SELECT to_json(a) ->> 'accountno', to_jsonb(a.*) ->> 'name', (a).IBAN FROM C_BankAccount a$$);
SELECT ask('manager', $$SELECT json_agg(j)::text LIKE '%secret%' FROM (C_BankAccount JOIN C_Currency USING (C_Currency_ID)) j$$);

-- CTEs, set operations and LATERAL.
SELECT ask('manager', 'WITH b AS MATERIALIZED (SELECT TaxID FROM C_BPartner) SELECT DISTINCT * FROM b');
SELECT ask('manager', $$WITH RECURSIVE r(n, t) AS (SELECT 1, ''::text UNION SELECT 2, Password FROM r, AD_User)
						SELECT * FROM r ORDER BY n$$);
SELECT ask('manager', 'SELECT Name FROM C_BankAccount UNION ALL SELECT AccountNo FROM C_BankAccount');
SELECT ask('manager', $$SELECT 'secret-tax-1001' INTERSECT SELECT TaxID FROM C_BPartner$$);
SELECT ask('manager', 'SELECT x FROM C_BankAccount a, LATERAL unnest(ARRAY[a.AccountNo]) x');
-- A row that an outer join supplies is NULL, not masked.
SELECT ask('manager', 'SELECT AccountNo FROM dual LEFT JOIN C_BankAccount ON false');

-- Views: a mask follows the column under another name, and into what is computed from it.
SELECT ask('support', 'SELECT Name, TaxID, BPTaxID, SO_CreditAvailable FROM RV_BPartner WHERE C_BPartner_ID = 1001');
SELECT ask('manager', 'SELECT SO_CreditAvailable IS NOT NULL FROM RV_BPartner WHERE C_BPartner_ID = 1001');
SELECT ask('manager', $$SELECT count(*) FROM RV_BPartner WHERE BPTaxID LIKE 'secret%'$$);

-- The stock secrets, IsSecure (Birthday) and IsEncrypted (ReferenceNo, A_Name); look-alikes are not listed.
SELECT t, masked('manager', t)
  FROM unnest('{AD_User,AD_AllUsers_V,AD_Client,AD_Session,C_BPartner,C_Payment,C_BankAccount,AD_Process,C_ElementValue}'::text[]) t;

-- No secret of the sample comes out of any table or view.
SELECT count(*) FILTER (WHERE line = '[false]') > 40, string_agg(TableName, ', ') FILTER (WHERE line = '[true]')
  FROM AD_Table, ask('manager', format($$SELECT bool_or(t::text LIKE '%%secret-%%') FROM %s t$$, TableName)) line;

-- Names that are secret in any table, and their harmless neighbours.
CREATE FUNCTION test.masked_among(table_name text, columns text) RETURNS TABLE (masked boolean, names text)
LANGUAGE plpgsql AS $f$
DECLARE
	list text[] := regexp_split_to_array(columns, '\s+');
BEGIN
	EXECUTE format('CREATE TABLE adempiere.%s (AD_Client_ID numeric DEFAULT 0, %s text)', table_name, array_to_string(list, ' text, '));
	EXECUTE format('INSERT INTO %s DEFAULT VALUES', table_name);
	INSERT INTO AD_Table (AD_Table_ID, Name, TableName, AccessLevel) SELECT max(AD_Table_ID) + 1, table_name, table_name, 3 FROM AD_Table;
	RETURN QUERY SELECT line = '["[REDACTED]"]', CASE WHEN count(*) = cardinality(list) THEN 'all' ELSE string_agg(c, ' ') END
				   FROM unnest(list) c, ask('manager', format('SELECT %s FROM %s', c, table_name)) line
				  WHERE line LIKE '[%' GROUP BY 1 ORDER BY 1;
END $f$;
SELECT * FROM masked_among('X_Secret', 'ProxyPassword ConnectionPassword LookupPassword Shop_ApiKey MFASecret MFALastSecret
	AuthorizationClientSecret Stored_CreditCard AccessToken RefreshToken ConnectionKey PasswordInfo OneTimeCode
	VerifiedTokenHash A_Ident_SSN A_Ident_DL Micr VoiceAuthCode BBAN BankAccountNo EncryptionKey
	SSO_ApplicationSecretKey MFADeviceIdentifier EMail_From_Pwd');
SELECT * FROM masked_among('X_Harmless', 'Classname ActionClassName SourceClassName ProcessName IsSuppressNull
	IsAlternateReturnAddress SaltAlgorithm C_BankAccount_ID C_BP_BankAccount_ID BankAccountType IsBankAccount
	DatePasswordChanged IsNoPasswordReset AD_PasswordRule_ID Days_Reuse_Password PasswordHashAlgorithm TokenEndpoint
	TokenStatus AccessTokenTimestamp CreditCardType R_CVV2Match LDAPUser LDAPHost LDAPDomain LdapPort
	AD_LdapProcessor_ID RequiresTaxCertificate');
-- Names that are secret only in some tables.
SELECT * FROM masked_among('C_Bank', 'AccountNo RoutingNo SwiftCode PIN Answer');
SELECT * FROM masked_among('C_PaymentTransaction', 'AccountNo RoutingNo SwiftCode');
SELECT * FROM masked_among('C_POSPayment', 'AccountNo RoutingNo SwiftCode');
SELECT * FROM masked_among('C_BP_BankAccount', 'AccountNo RoutingNo');
SELECT * FROM masked_among('C_BankStatementLoader', 'AccountNo PIN');
ROLLBACK TO start;

-- Column access: a read-only exclusion (Name) reads; one include hides the table's other columns.
SELECT masked('support', 'C_BPartner');
SELECT masked('support', 'M_Product_Category');
SELECT masked('manager', 'M_Product_Category');
-- Changes bind the next call. AD_Column_Access.AD_Table_ID may be left empty.
SELECT masked('manager', 'C_Country');
INSERT INTO AD_Column_Access (AD_Role_ID, AD_Column_ID)
SELECT 102, AD_Column_ID FROM AD_Column WHERE (AD_Table_ID, ColumnName) = (170, 'Name');
SELECT masked('manager', 'C_Country');
UPDATE AD_Column_Access SET IsExclude = 'N' WHERE AD_Role_ID = 102;
SELECT ask('manager', $$SELECT C_Country_ID, Name, CountryCode FROM C_Country ORDER BY Name LIMIT 1$$);
DELETE FROM AD_Column_Access WHERE AD_Role_ID = 102;
SELECT masked('manager', 'C_Country');
UPDATE AD_Column SET IsSecure = 'Y' WHERE (AD_Table_ID, ColumnName) = (170, 'Name');
SELECT masked('manager', 'C_Country');
-- Rows are filtered by the true values of masked keys.
SELECT ask('support', 'SELECT array_agg(Name ORDER BY Name) FROM M_Product_Category');
ROLLBACK TO start;

-- A button needs its process or info window: by the role's own row, else by an inherited one.
SELECT agent, masked(agent, 'C_Order'), masked(agent, 'M_Product') FROM unnest('{manager,warehouse,trainee}'::text[]) agent;
INSERT INTO AD_Process_Access (AD_Role_ID, AD_Process_ID, IsReadWrite) VALUES (114, 1, 'N');
INSERT INTO AD_InfoWindow_Access (AD_Role_ID, AD_InfoWindow_ID) VALUES (112, 1);
SELECT masked('trainee', 'C_Order'), masked('trainee', 'M_Product');
INSERT INTO AD_Process_Access (AD_Role_ID, AD_Process_ID, IsActive) VALUES (112, 1, 'N');
DELETE FROM AD_InfoWindow_Access WHERE AD_Role_ID = 112;
SELECT masked('trainee', 'C_Order'), masked('trainee', 'M_Product');
ROLLBACK TO start;

-- The administrator's overrides: a table's own entry comes before "*".
SELECT masked('manager', 'C_BankAccount');
INSERT INTO mask_override VALUES ('*', 'name', true), ('c_bankaccount', 'iban', false);
SELECT masked('manager', 'C_BankAccount'), masked('manager', 'C_Country');
INSERT INTO mask_override VALUES ('c_country', 'name', false);
SELECT masked('manager', 'C_BankAccount'), masked('manager', 'C_Country');
UPDATE mask_override SET is_masked = true;
SELECT masked('manager', 'C_BankAccount'), masked('manager', 'C_Country');
DELETE FROM mask_override;
SELECT masked('manager', 'C_BankAccount'), masked('manager', 'C_Country');
-- They cannot lift what the role withholds.
INSERT INTO mask_override VALUES ('c_bpartner', 'rating', false), ('c_bpartner', 'referenceno', false);
SELECT masked('support', 'C_BPartner');

-- A translation is masked with the column that it translates.
SELECT ask('manager', 'SELECT Name FROM M_Product_Trl WHERE M_Product_ID = 1001');
INSERT INTO mask_override VALUES ('m_product', 'name', true);
SELECT ask('manager', 'SELECT Name, AD_Language FROM M_Product_Trl WHERE M_Product_ID = 1001');
-- A dropped column, which stood before Name, shifts neither the mask nor the neighbours.
SELECT ask('manager', $$SELECT Value, Name, SKU, to_json(p) ->> 'sku' FROM M_Product p WHERE M_Product_ID = 1001$$);
-- A mask on a partitioned table holds in its partitions.
INSERT INTO mask_override VALUES ('fact_acct', 'amtacctdr', true);
SELECT ask('manager', 'SELECT count(AmtAcctDr), count(AmtAcctCr) FROM Fact_Acct');
-- A generated column is masked with its source.
ALTER TABLE C_BankAccount ADD Tail text GENERATED ALWAYS AS (right(AccountNo, 4)) STORED,
						  ADD Shout text GENERATED ALWAYS AS (upper(Name)) STORED;
SELECT ask('manager', 'SELECT Tail, Shout FROM C_BankAccount');
INSERT INTO mask_override VALUES ('c_bankaccount', 'accountno', false);
SELECT ask('manager', 'SELECT Tail, Shout FROM C_BankAccount');
ROLLBACK;
