-- Signing in with the ERP's password.  The sample has neither MFA tables nor LDAP columns, as an older ERP has not.
\set VERBOSITY terse
BEGIN;
SET client_min_messages = error;
SELECT count(admit_role(role)) FROM unnest('{102, 103, 202}'::text[]) role;
SELECT count(create_portal('regress_password_portal'));

-- Who is signed in by this, or why nobody is.  Unless it is "counted", earlier failures are forgotten first.
CREATE FUNCTION test.try(name text, password text, tenant text DEFAULT NULL, address text DEFAULT '192.0.2.1',
						 counted boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	result json;
BEGIN
	IF NOT counted THEN
		PERFORM ai_gateway_internal.reset_allowances();
	END IF;
	SET SESSION AUTHORIZATION regress_password_portal;
	result := portal_sign_in(name, password, tenant, address);
	RESET SESSION AUTHORIZATION;
	RETURN coalesce(result #>> '{error,cause}',
					(SELECT 'user ' || ad_user_id FROM sign_in JOIN token t USING (sign_in_id)
					  WHERE t.token_hash = ai_gateway_internal.token_hash(result ->> 'token') AND purpose = 'console'));
END $$;
CREATE FUNCTION test.rep() RETURNS text LANGUAGE sql AS $$ SELECT test.try('North Rep', 'secret-password-103') $$;
CREATE PROCEDURE test.setting(name text, value text) LANGUAGE sql AS $$
	DELETE FROM AD_SysConfig WHERE Name = setting.name;
	INSERT INTO AD_SysConfig (AD_SysConfig_ID, AD_Client_ID, Name, Value)
	SELECT max(AD_SysConfig_ID) + 1, 0, setting.name, setting.value FROM AD_SysConfig
$$;
\pset tuples_only on
\pset format unaligned
SAVEPOINT clean;

-- Names are taken as people type them, and passwords exactly.
SELECT name, password, try(name, password) FROM (VALUES
	('North Rep', 'secret-password-103'), (' north REP ', 'secret-password-103'), ('North Rep', 'SECRET-password-103'),
	('North Rep', 'secret-password-103 '), ('North Rep', 'secret-password-102'), ('North Rep', ''), ('North Rep', NULL),
	(NULL, 'x'), ('North%', 'secret-password-103'), ('north.rep@harbor.example', 'secret-password-103'),
	('Former Employee', 'secret-password-115'), ('Locked User', 'secret-password-114'), ('Locked User', 'wrong'),
	('Storekeeper', 'secret-password-107'), ('Storekeeper', 'wrong'), ('SuperUser', 'secret-password-100'),
	('SuperUser', 'wrong'), ('System', 'secret-password-10')) v(name, password);

-- A stranger cannot tell a user from nobody.  Only a portal may ask, and it cannot reach the readers of passwords.
SET SESSION AUTHORIZATION regress_password_portal;
SELECT count(DISTINCT portal_sign_in(name, 'wrong')::text), min(portal_sign_in(name, 'wrong')::text)
  FROM unnest('{North Rep, Nobody, Locked User, Former Employee, Storekeeper}'::text[]) name;
SET SESSION AUTHORIZATION regress_north;
SELECT portal_sign_in('North Rep', 'secret-password-103');
ROLLBACK TO clean;
SELECT role, has_function_privilege(role, 'ai_gateway_internal.judge_password(integer, text)', 'EXECUTE')
  FROM unnest('{ai_gateway_keeper, ai_gateway_tool, ai_gateway_writer, regress_password_portal}'::text[]) role;

-- Each stored form.  The hashes were computed with Python's hashlib and cryptography.
CREATE FUNCTION test.stored(algorithm text, hash text, offered text) RETURNS text LANGUAGE sql AS $$
	UPDATE AD_User SET Password = hash, Salt = '00ff10e0a1b2c3d4e5f60718293a4b5c', PasswordHashAlgorithm = algorithm
	 WHERE AD_User_ID = 103;
	SELECT try('North Rep', offered)
$$;
CREATE TABLE test.form (algorithm, hash) AS VALUES
	(NULL, '374df52452783881032c0f9164bd61c6c18f055b863c36f9ca6f41617479e838'
		   'fcb3d7b4d9005e7033f33cbec7daecd1c95671e33144a4c5526b814efd225c43'),
	('SHA-512', '819f0535e29ff1a4591307b36c56de2ffdfa6255a9a9d148071843d44c2280b7'
				'0b121ef0fe61d19abbfb12139170727cf37b3b6a3a6f81431fc1449198ce5096'),
	('PBKDF2', '53dfcc12479985b768dd93c208cb7dee'),
	('argon2', 'c1c9a35871af14abfdfa256d00b35a186442ae89d423208725ed418442b49077'),
	('scrypt', 'c1c9a35871af14abfdfa256d00b35a186442ae89d423208725ed418442b49077');
-- A hash is no password, even where the ERP's hashing has been switched off again.
SELECT algorithm, stored(algorithm, hash, hash) FROM form;
CALL setting('USER_PASSWORD_HASH', 'Y');
SELECT algorithm, stored(algorithm, hash, U&'Gr\00FC\00DFe, \6771\4EAC ') FROM form;
SELECT try('General Manager', 'secret-password-102') AS left_in_the_clear;
-- An ERP that names no algorithm.
SELECT stored(NULL, hash, 'wrong') FROM form WHERE algorithm IS NULL;
ALTER TABLE AD_User RENAME PasswordHashAlgorithm TO Gone;
SELECT try('North Rep', U&'Gr\00FC\00DFe, \6771\4EAC ');
ROLLBACK TO clean;
UPDATE AD_Column SET IsEncrypted = 'Y' WHERE ColumnName = 'Password' AND AD_Table_ID = 114;
SELECT rep(), try('Nobody', 'x');
ROLLBACK TO clean;

-- By e-mail, and by LDAPUser, each in place of the name.  The ERP without an LDAP server checks the password itself.
CALL setting('USE_EMAIL_FOR_LOGIN', 'Y');
SELECT rep(), try('North.Rep@harbor.example', 'secret-password-103'), try(EMail, Password)
  FROM AD_User WHERE AD_User_ID = 100;
ROLLBACK TO clean;
UPDATE AD_User SET LDAPUser = 'nrep' WHERE AD_User_ID = 103;
SELECT rep(), try('nrep', 'secret-password-103');
ALTER TABLE AD_System ADD LDAPHost text DEFAULT 'ldap.example', ADD LDAPDomain text DEFAULT 'example';
SELECT try('nrep', 'secret-password-103'), try('nrep', 'wrong'), try('General Manager', 'secret-password-102');
ROLLBACK TO clean;

-- One name in two tenants, and twice in one.
UPDATE AD_User SET Name = 'North Rep' WHERE AD_User_ID = 202;
SELECT rep(), try('North Rep', 'secret-password-202'), try('North Rep', 'secret-password-202', 'Harbor Tools');
UPDATE AD_User SET Password = 'secret-password-103' WHERE AD_User_ID = 202;
SELECT tenant, try('North Rep', 'secret-password-103', tenant)
  FROM unnest('{NULL, "", " alpine cycles", HARBOR, 20, Nowhere}'::text[]) tenant;
ALTER TABLE AD_Client ADD LoginPrefix text;
UPDATE AD_Client SET LoginPrefix = 'ac' WHERE AD_Client_ID = 20;
SELECT try('ac/North Rep', 'secret-password-103');
CALL setting('LOGIN_WITH_TENANT_PREFIX', 'A');
SELECT try('ac/North Rep', 'secret-password-103');
ROLLBACK TO clean;
UPDATE AD_User SET Name = 'NORTH REP' WHERE AD_User_ID = 102;
SELECT rep(), try('NORTH REP', 'secret-password-102'), try('north rep', 'secret-password-102');
UPDATE AD_User SET Name = 'North Rep' WHERE AD_User_ID = 102;
SELECT rep(), try('North Rep', 'wrong');
ROLLBACK TO clean;

-- What stands in the way of the right password.
CREATE FUNCTION test.rep_with(change text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('UPDATE AD_User SET %s WHERE AD_User_ID = 103', change);
	RAISE '%', (SELECT try(Name, Password) || ', ' || try(Name, 'wrong') FROM AD_User WHERE AD_User_ID = 103);
EXCEPTION WHEN raise_exception THEN
	RETURN SQLERRM;
END $$;
UPDATE AD_User SET DatePasswordChanged = now(), DateLastLogin = now();
SELECT rep_with($$DatePasswordChanged = '2001-01-01', DateLastLogin = '2001-01-01'$$) AS without_limits;
CALL setting('USER_LOCKING_MAX_PASSWORD_AGE_DAY', '90');
CALL setting('USER_LOCKING_MAX_INACTIVE_PERIOD_DAY', '30');
SELECT change, rep_with(change) FROM (VALUES
	($$IsExpired = 'Y'$$), ($$DatePasswordChanged = now() - interval '90.5 days'$$),
	($$DatePasswordChanged = now() - interval '91.5 days'$$), ($$DatePasswordChanged = NULL$$),
	($$DatePasswordChanged = '2001-01-01', IsNoPasswordReset = 'Y'$$),
	($$DateLastLogin = now() - interval '30.5 days'$$), ($$DateLastLogin = now() - interval '31.5 days'$$),
	($$DateLastLogin = '2001-01-01', IsNoExpire = 'Y'$$),
	($$AuthenticationType = 'SSO'$$), ($$AuthenticationType = 'APO'$$),
	($$Password = 'GardenUser'$$), ($$Password = 'north rep'$$), ($$Password = 'GardenUser7'$$)) v(change);
UPDATE AD_Client SET AuthenticationType = 'SSO' WHERE AD_Client_ID = 10;
SELECT rep(), rep_with($$AuthenticationType = 'APO'$$), try('Alpine Rep', 'secret-password-202');
ROLLBACK TO clean;
CREATE TABLE adempiere.MFA_Registration (AD_User_ID, IsActive, IsValid) AS
VALUES (103, 'Y', 'Y'), (102, 'Y', 'N'), (102, 'N', 'Y');
SELECT rep(), try('North Rep', 'wrong'), try('General Manager', 'secret-password-102');
ROLLBACK TO clean;
UPDATE AD_User SET Password = 'given later', Name = 'Robot'
 WHERE AD_User_ID = (SELECT ad_user_id FROM agent WHERE name = 'regress_north');
SELECT try('Robot', 'given later');
SELECT set_password_sign_in(false);
SELECT rep();
SELECT set_password_sign_in(true);
SELECT rep();
ROLLBACK TO clean;

-- Five tries at a name from one address, whatever its spelling, and a rollback gives none back.  Successes are free.
CREATE FUNCTION test.guess(name text, address text, password text DEFAULT 'wrong') RETURNS text
LANGUAGE sql AS $$ SELECT test.try(name, password, address => address, counted => true) $$;
SAVEPOINT guessing;
SELECT forget_failed_sign_ins();
SELECT guess('North Rep', '192.0.2.1', 'secret-password-103'), count(*) FROM generate_series(1, 7) GROUP BY 1;
SELECT guess(name, '192.0.2.1') FROM unnest('{North Rep, north rep, "North Rep ", NORTH REP, North Rep}'::text[]) name;
ROLLBACK TO guessing;
SELECT address, guess('North Rep', address, 'secret-password-103')
  FROM unnest('{192.0.2.1, ::ffff:192.0.2.1, 192.0.2.2}'::text[]) address;
SELECT guess('General Manager', '192.0.2.1', 'secret-password-102');
-- An unknown name is limited alike, and a /64 is one address.
SELECT guess('Nobody', '2001:db8::' || n), count(*) FROM generate_series(1, 7) n GROUP BY 1 ORDER BY 1;
-- Sixty from one address.
SELECT guess('Nobody ' || n, '192.0.2.3'), count(*) FROM generate_series(1, 62) n GROUP BY 1 ORDER BY 1;
-- Twenty at one name, which keeps the person out only where they have never signed in.
SELECT forget_failed_sign_ins();
SELECT guess('North Rep', '198.51.100.' || n), count(*) FROM generate_series(1, 22) n GROUP BY 1 ORDER BY 1;
SELECT guess('North Rep', '192.0.2.9', 'secret-password-103'), guess('North Rep', '192.0.2.2', 'secret-password-103');
-- An allowance grows back evenly, and a refusal costs nothing.
SELECT minute, ai_gateway_internal.use_allowance('test', 3, now() + minute * interval '1 minute')
  FROM unnest('{0, 0, 0, 0, 4, 5, 5, 60, 60, 60, 60}'::integer[]) minute;

-- The audit has the cause, the address and the user, and nothing that was typed.  A flood leaves one row.
ROLLBACK TO guessing;
SELECT forget_failed_sign_ins();
SELECT count(guess(name, '203.0.113.1')) FROM unnest('{secret-typed-as-name, Locked User}'::text[]) name;
SELECT count(guess('North Rep', '203.0.113.1', 'secret-guess-' || n)) FROM generate_series(1, 30) n;
SELECT AD_Client_ID, AIG_Params, count(*) FROM AIG_QueryAudit
 WHERE AIG_Tool = 'sign_in_failed' AND AIG_Params ->> 'address' = '203.0.113.1' GROUP BY 1, 2 ORDER BY 1, 2;
SELECT count(*) FROM AIG_QueryAudit a WHERE AIG_Tool LIKE '%sign\_in%' AND a::text LIKE '%secret%';
-- Past their own limit, strangers are only counted, and users still leave a row.
SELECT count(ai_gateway_internal.use_allowance('audit of strangers', 200, now() + interval '1 hour'))
  FROM generate_series(1, 200);
SELECT guess('Nobody', '203.0.113.2'), guess('North Rep', '203.0.113.2');
SELECT AIG_Params ->> 'cause' FROM AIG_QueryAudit WHERE AIG_Params ->> 'address' = '203.0.113.2';
SELECT forget_failed_sign_ins();
ROLLBACK;
