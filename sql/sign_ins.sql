-- Portals, admitted roles, sign-ins and their tokens.  Nothing is committed, so the worker's sweep plays no part.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
BEGIN;
\set ON_ERROR_ROLLBACK on
CREATE ROLE regress_door_admin IN ROLE ai_gateway_admin;

-- What a portal's sign-in functions do once they know the person.
CREATE FUNCTION test.sign_in(user_id integer, kind text DEFAULT 'console', lifetime interval DEFAULT '1 hour')
RETURNS text LANGUAGE plpgsql SET search_path = ai_gateway_internal, adempiere AS $$
BEGIN
	RETURN issue_token(start_sign_in(user_id, kind, 'A ' || kind, lifetime, address => '192.0.2.1'),
					   CASE kind WHEN 'client' THEN 'access' ELSE kind END, '1 day');
END $$;
CREATE FUNCTION test.id_of(secret text) RETURNS integer LANGUAGE sql
RETURN (SELECT sign_in_id FROM ai_gateway.token WHERE token_hash = encode(sha256(secret::bytea), 'hex'));
CREATE FUNCTION test.sweep() RETURNS boolean LANGUAGE plpgsql SET search_path = ai_gateway_internal AS $$
BEGIN
	RETURN sweep_sign_ins();
END $$;
-- A portal function's result, or its refusal.
CREATE FUNCTION test.portal(name text, token text, more text DEFAULT NULL) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
	result jsonb;
BEGIN
	SET SESSION AUTHORIZATION regress_door;
	EXECUTE format('SELECT ai_gateway.portal_%s(%s)', name, concat_ws(', ', quote_nullable(token), more)) INTO result;
	RESET SESSION AUTHORIZATION;
	RETURN result;
EXCEPTION WHEN OTHERS THEN
	RETURN to_jsonb(SQLSTATE || ' ' || SQLERRM);
END $$;
CREATE FUNCTION test.who(token text) RETURNS text LANGUAGE sql
RETURN (SELECT coalesce(home #>> '{person,name}', home #>> '{}') FROM test.portal('home', token) home);

-- A portal
SET SESSION AUTHORIZATION regress_door_admin;
SELECT create_portal('regress_door') ->> 'password' ~ '^[0-9a-f]{32}$';
SELECT create_portal('regress_door');
SELECT create_portal('regress_north');
SELECT create_portal('regress_x', '');
SELECT create_agent('regress_door', '103');
SELECT rotate_password('regress_door', 'another one');
SELECT name FROM portal;

-- Admitting
SELECT admit_role(' north sales ', tables => '{C_Order}', rows_per_day => 500);
SELECT admit_role('104', name => 'south', timeout => '2 minutes')::jsonb -> 'tables' ? 'C_Order';
SELECT admit_role('North Sales', name => 'again');
SELECT admit_role('Warehouse', name => 'south');
SELECT admit_role('Warehouse', name => 'regress_north');
SELECT admit_role('Warehouse', name => 'regress_door');
SELECT admit_role('Warehouse', name => '');
SELECT admit_role('Warehouse', max_rows => 0);
SELECT admit_role('Warehouse', orgs => '{999}');
SELECT admit_role('System Administrator');
SELECT admit_role('Retired Role');
SELECT admit_role('Nobody''s');
SELECT create_agent('south', '104');
SELECT setting FROM pg_roles, unnest(rolconfig) setting WHERE rolname = 'regress_door' AND setting ~ '^statement';

-- It is administered as an agent is, less what needs a login.
SELECT alter_agent('south', timeout => '3 minutes', max_rows => 7) ->> 'max_rows';
SELECT setting FROM pg_roles, unnest(rolconfig) setting WHERE rolname = 'regress_door' AND setting ~ '^statement';
SELECT table_name, readable FROM agent_reach('North Sales') WHERE table_name IN ('C_Order', 'C_Invoice');
SELECT table_name, readable FROM agent_reach('North Sales', person_id => 103) WHERE table_name = 'C_Order';
SELECT count(*) FROM agent_reach('North Sales', person_id => 104);
SELECT grant_draft('south', 'C_BPartner') ->> 'kind';
SELECT alter_agent('south', role => 'Warehouse');
SELECT alter_agent('south', other_roles => '{Warehouse}');
SELECT alter_agent('south', require_signature => true);
SELECT rotate_password('south');
SELECT add_person('south', 'South Rep');
RESET SESSION AUTHORIZATION;
SELECT count(*) FROM pg_roles WHERE rolname IN ('south', 'North Sales');

-- A role that nobody holds can be admitted, and so can one whose orgs are each user's own.
SAVEPOINT s;
DELETE FROM ad_user_roles WHERE ad_role_id = 106;
SELECT r -> 'people', r -> 'tables' ? 'M_Product' FROM to_jsonb(admit_role('Warehouse')) r;
SELECT r -> 'people', r -> 'tables' ? 'C_Order' FROM to_jsonb(admit_role('Branch Clerk')) r;
SELECT admit_role('Field Sales', tables => '{*}') ->> 'people';
SELECT person, row_rules FROM unnest('{NULL,103}'::integer[]) person, agent_reach('Field Sales', person_id => person)
 WHERE table_name = 'C_Order';
SELECT run_as('North Sales', 'SELECT count(*) > 0 FROM C_Order', person_id => 103) -> 'rows';
SELECT show(run_as('North Sales', 'SELECT count(*) > 0 FROM C_Order', person_id => 104));
SELECT show(run_as('North Sales', 'SELECT count(*) > 0 FROM C_Order'));
ROLLBACK TO s;

-- Who may sign in: not SuperUser, the locked, the inactive, an agent's user, or one without an admitted role.
SELECT admit_role('Harbor Manager', tables => '{C_Order}') ->> 'name';
SELECT sign_in(102) AS manager, sign_in(103) AS rep, sign_in(102, 'client') AS client \gset
SELECT :'manager' ~ '^aig_ct_[0-9a-f]{64}$', :'client' ~ '^aig_at_[0-9a-f]{64}$';
SELECT sign_in(100);
SELECT sign_in(114);
SELECT sign_in(115);
SELECT sign_in(ad_user_id) FROM agent WHERE name = 'regress_north';
SELECT sign_in(107);
SELECT sign_in(9999);
SAVEPOINT s;
INSERT INTO ad_user_roles (ad_client_id, ad_user_id, ad_role_id) VALUES (10, 202, 103), (10, 107, 103);
SELECT sign_in(202);	-- of another tenant
SELECT who(sign_in(107));
ROLLBACK TO s;

-- Only a portal calls portal functions, and it can call no other.
SELECT portal_home(:'manager');
SET SESSION AUTHORIZATION regress_north;
SELECT portal_home(:'manager');
SET SESSION AUTHORIZATION regress_door;
SELECT portal_home(:'manager') -> 'person';
SELECT count(*) FROM adempiere.c_order;
SELECT count(*) FROM ai_gateway.token;
SELECT ai_gateway_internal.start_sign_in(102, 'console', 'x', '1 hour');
SELECT admit_role('Warehouse');
SELECT ai_secure_query('SELECT count(*) FROM C_Order')::jsonb ? 'rows';
SET SESSION AUTHORIZATION regress_door_admin;
SELECT count(*) FROM ai_gateway.token;
SELECT count(*) FROM ai_gateway.sign_in;
RESET SESSION AUTHORIZATION;

-- Only a console token opens the console.
SELECT portal('create_token', :'manager', $$'  My script ', 2, 104$$) AS made \gset
SELECT :'made'::jsonb ->> 'token' AS personal \gset
SELECT :'personal' ~ '^aig_pt_[0-9a-f]{64}$', (:'made'::jsonb ->> 'expires')::timestamptz - now() BETWEEN '46 h' AND '50 h';
SELECT who(t) FROM unnest(ARRAY[:'manager', :'client', :'personal', upper(:'manager'), '', NULL]) t;
SELECT who(token_hash) FROM token WHERE sign_in_id = id_of(:'manager');
SELECT portal('create_token', :'client', $$'x'$$), portal('recent_calls', :'client'), portal('end_sign_in', :'client'),
	   portal('choose_role', :'client', '104');

-- The console's home
SELECT r ->> 'name', r ->> 'is_current', r #>> '{limits,rows_per_day}'
  FROM jsonb_array_elements(portal('home', :'manager') -> 'roles') r;
SELECT s - '{id,created,expires}'::text[] FROM jsonb_array_elements(portal('home', :'manager') -> 'sign_ins') s;

-- Recent calls are the person's own, made with a token.
SET SESSION AUTHORIZATION regress_door;
SELECT ai_secure_query('SELECT count(*) FROM C_Order', purpose => 'mine', signature => :'personal') ->> 'status';
SELECT ai_secure_query('TABLE AD_Role', signature => :'personal') ->> 'status';
SELECT ai_secure_query('SELECT 1', purpose => 'the rep''s', signature => :'rep') ->> 'status';
RESET SESSION AUTHORIZATION;
SELECT ask('field', 'SELECT 2');	-- an agent whose user is the rep
SELECT c - '{audit_id,created,ms}'::text[] FROM jsonb_array_elements(portal('recent_calls', :'manager', '2') -> 'calls') c;
SELECT portal('recent_calls', :'rep', '1') #> '{calls,0,purpose}', portal('recent_calls', :'rep', '201');

-- Personal tokens
SELECT portal('create_token', :'rep', more)
  FROM unnest(ARRAY[$$' '$$, 'NULL', $$E'a\nb'$$, $$repeat('x', 101)$$, $$'x', 0$$, $$'x', 366$$, $$'x', NULL$$,
					$$'x', 1, 104$$]) more;
SAVEPOINT s;
SELECT count(*) FROM generate_series(1, 20) n WHERE portal('create_token', :'rep', format('%L, 365', n)) ? 'token';
SELECT portal('create_token', :'rep', $$'one more'$$);

-- A browser's sign-in gives way instead.
SELECT count(sign_in(103)) FROM generate_series(1, 19);
SELECT who(:'rep');
SELECT who(sign_in(103)), who(:'rep');
ROLLBACK TO s;

-- A sign-in keeps its newest tokens, and none outlives it.
SAVEPOINT s;
SET search_path = ai_gateway_internal, ai_gateway, test, adempiere;
SELECT id_of(:'rep') AS id \gset
SELECT count(issue_token(:id, 'console', '1 year')) FROM generate_series(1, 10);
SELECT count(*), bool_and(t.expires = s.expires) FROM token t JOIN sign_in s USING (sign_in_id) WHERE sign_in_id = :id;
SELECT who(:'rep');
SELECT who(issue_token(:id, 'console', '1 minute')), who(issue_token(:id, 'console', '-1 second'));
SELECT issue_token(:id, 'code', '1 minute') AS code \gset
SELECT (sign_in_of(:'code', 'code')).ad_user_id;
UPDATE token SET used = now() WHERE purpose = 'code';
SELECT (sign_in_of(:'code', 'code')).ad_user_id;
SELECT end_sign_in(:id, 'a test');
SELECT issue_token(:id, 'console', '1 minute');
ROLLBACK TO s;

-- Choosing a role, and ending a sign-in, reach only the person's own.
SELECT portal('choose_role', :'manager', '104, ' || id_of(:'client')) -> 'role_id';
SELECT portal('choose_role', :'rep', '104');
SELECT portal('choose_role', :'rep', '111');	-- held, but not admitted
SELECT portal('choose_role', :'rep', '103, ' || id_of(:'client')) #>> '{}' ~ '^42704 you have no sign-in';
SELECT portal('end_sign_in', :'rep', id_of(:'client')::text) #>> '{}' ~ '^42704 you have no sign-in';
SELECT name, role, kind, label, address FROM list_sign_ins();
SAVEPOINT s;
SELECT portal('end_sign_in', :'manager', id_of(:'client')::text) ? 'sign_in_id', who(:'manager');
SELECT portal('end_sign_in', :'manager') ? 'sign_in_id', who(:'manager');
SELECT kind, end_reason FROM list_sign_ins('general manager', include_ended => true);

-- Each step is audited, and no token is stored.
SELECT act, details ->> 'kind', details ->> 'ad_user_id', details ->> 'reason' FROM audit_administration
 WHERE details ? 'sign_in_id' AND created >= now() AND NOT rolled_back ORDER BY created;
SELECT count(*) FROM (SELECT a::text FROM aig_queryaudit a UNION ALL SELECT t::text FROM token t
					  UNION ALL SELECT s::text FROM sign_in s) stored(line)
 WHERE line ~ 'aig_[a-z]{2}_[0-9a-f]{8}|another one';
ROLLBACK TO s;

-- An absence ends a sign-in at once.  If the sweep sees it, that lasts when the person is back, who can sign in anew.
CREATE FUNCTION test.absence(token text, leave text, back text, swept boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	story text;
BEGIN
	EXECUTE leave;
	IF swept THEN
		story := who(token);
		PERFORM sweep();
	END IF;
	EXECUTE back;
	RAISE USING MESSAGE = concat_ws(' / ', story, who(token), who(sign_in(103)));
EXCEPTION WHEN raise_exception THEN
	RETURN SQLERRM;
END $$;
SELECT absence(:'rep', format(change, gone), format(change, back), swept => true) FROM (VALUES
	('UPDATE ad_user SET isactive = %L WHERE ad_user_id = 103', 'N', 'Y'),
	('UPDATE ad_user SET islocked = %L WHERE ad_user_id = 103', 'Y', 'N'),
	('UPDATE ad_user SET ad_client_id = %s WHERE ad_user_id = 103', '20', '10'),
	('UPDATE ad_user_roles SET isactive = %L WHERE (ad_user_id, ad_role_id) = (103, 103)', 'N', 'Y'),
	('UPDATE ad_role SET isactive = %L WHERE ad_role_id = 103', 'N', 'Y'),
	('UPDATE ad_client SET isactive = %L WHERE ad_client_id = 10', 'N', 'Y'),
	-- These end nothing.
	('UPDATE ad_user SET isactive = %L WHERE ad_user_id = 102', 'N', 'Y'),
	('UPDATE ad_user_roles SET isactive = %L WHERE (ad_user_id, ad_role_id) = (103, 111)', 'N', 'Y'),
	('UPDATE ad_user SET updated = now(), datelastlogin = now(), title = %L WHERE ad_user_id = 103', 'a', 'b')
) changes(change, gone, back);

-- An absence that nobody saw is known by its trace.
CREATE FUNCTION test.log_change(user_id integer, column_name text) RETURNS void LANGUAGE sql AS $$
	INSERT INTO ad_changelog (ad_changelog_id, ad_session_id, ad_table_id, ad_column_id, record_id)
	SELECT 990000, 1, ad_table_id, ad_column_id, user_id FROM ad_table JOIN ad_column USING (ad_table_id)
	 WHERE tablename = 'AD_User' AND columnname = column_name
$$;
SELECT absence(:'rep', trace, 'SELECT', swept => false) FROM unnest(ARRAY[
	'UPDATE ad_user SET dateaccountlocked = now() WHERE ad_user_id = 103',
	$$UPDATE ad_user SET password = 'a new one' WHERE ad_user_id = 103$$,
	'UPDATE ad_user_roles SET created = now() WHERE (ad_user_id, ad_role_id) = (103, 103)',
	'UPDATE ad_user_roles SET updated = now() WHERE (ad_user_id, ad_role_id) = (103, 103)',
	$$SELECT log_change(103, 'IsActive')$$,
	$$SELECT log_change(103, 'IsLocked')$$,
	-- These end nothing.
	$$SELECT log_change(103, 'Name')$$,
	$$SELECT log_change(102, 'IsActive')$$]) trace;

-- Nor does a trace that was there before, or that goes.
SAVEPOINT s;
SELECT log_change(103, 'IsActive');
SELECT sign_in(103) AS later \gset
SELECT who(:'later');
DELETE FROM ad_changelog WHERE ad_changelog_id = 990000;
SELECT who(:'later');
ROLLBACK TO s;

-- Choosing another role revives nothing.
SAVEPOINT s;
UPDATE ad_user_roles SET isactive = 'N' WHERE (ad_user_id, ad_role_id) = (102, 104);
SELECT portal('choose_role', :'manager', '103, ' || id_of(:'personal')) #>> '{}' ~ 'has ended: .* does not hold the role';
SELECT jsonb_path_query_array(portal('home', :'manager'), '$.sign_ins[*].kind');
ROLLBACK TO s;

-- An administrator ends one sign-in, or all of a person's.
SAVEPOINT s;
SELECT id_of(:'client') AS id \gset
SET SESSION AUTHORIZATION regress_door_admin;
SELECT count(invite_person(person, 'https://erp.test')) FROM unnest('{General Manager, North Rep}'::text[]) person;
SELECT end_sign_ins('General Manager', :id);
SELECT array_agg(ad_user_id ORDER BY ad_user_id) AS invited FROM ai_gateway.invitation;
SELECT end_sign_ins('North Rep', 0);
SELECT end_sign_ins(NULL);
SELECT end_sign_ins('General Manager'), end_sign_ins('General Manager');
SELECT array_agg(ad_user_id ORDER BY ad_user_id) AS invited FROM ai_gateway.invitation;
RESET SESSION AUTHORIZATION;
SELECT who(:'manager'), who(:'rep');

-- The dead are forgotten after 30 days.
UPDATE sign_in SET ended = now() - CASE kind WHEN 'client' THEN interval '31 days' ELSE '29 days' END WHERE ended IS NOT NULL;
SELECT sweep();
SELECT kind FROM list_sign_ins('102', true);
SELECT end_sign_ins('103'), sweep();
ROLLBACK TO s;

-- An admission that expires suspends its sign-ins; one that is revoked ends them.
UPDATE agent SET expires = now() - interval '1 second' WHERE name = 'North Sales';
SELECT sweep(), who(:'rep');
SELECT sign_in(103);
SELECT alter_agent('North Sales', expires => '1 day') IS NULL, who(:'rep');
SELECT revoke_agent('North Sales'), who(:'rep');
SELECT sign_in(103);
SELECT alter_agent('North Sales', clear => '{revoked}') IS NULL, who(:'rep'), who(sign_in(103));

-- A login that merely has an admitted role's name is left alone.
CREATE ROLE regress_namesake LOGIN;
SELECT admit_role('Warehouse', name => 'regress_namesake', tables => '{}') ->> 'people';
SELECT revoke_agent('regress_namesake'), drop_agent('regress_namesake'), drop_agent('south');
SELECT rolcanlogin FROM pg_roles WHERE rolname = 'regress_namesake';
SELECT count(*) FROM sign_in WHERE kind = 'personal';

SELECT drop_portal('regress_north');
SELECT drop_portal('regress_door');
SELECT count(*) FROM pg_roles WHERE rolname = 'regress_door';
ROLLBACK;
