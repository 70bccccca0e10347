-- Calls on a portal's connection, with a person's token.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
SET client_min_messages = error;
SELECT create_portal('regress_gate') IS NULL;
BEGIN;
SELECT count(admit_role(role, name, tables => '{*}', calls_per_minute => 1000, max_rows => max_rows))
  FROM (VALUES ('102', 'regress_managers', 500), ('103', 'regress_northerners', 3), ('104', 'regress_southerners', 500),
			   ('105', 'regress_clerks', 500), ('111', 'regress_reps', 500), ('201', 'regress_alpines', 500))
	   roles(role, name, max_rows);

CREATE FUNCTION test.token_of(user_id integer, role text, purpose text DEFAULT 'personal') RETURNS text
LANGUAGE sql SET search_path = ai_gateway_internal, adempiere AS $$
	SELECT issue_token(start_sign_in(user_id, CASE purpose WHEN 'personal' THEN purpose ELSE 'client' END, 'Desk', '1 day',
									 agent_id, 'desk-1', 'https://erp.test/mcp'),
					   purpose, '1 hour')
	  FROM ai_gateway.agent WHERE name = 'regress_' || role
$$;
CREATE FUNCTION test.by_token(token text, tool text, arguments jsonb DEFAULT NULL, login text DEFAULT 'gate') RETURNS jsonb
LANGUAGE sql RETURN call(login, format('ai_call_tool(%L, %L, signature => %L)', tool, arguments, token));
CREATE FUNCTION test.gist(result jsonb, field text DEFAULT 'rows') RETURNS text
LANGUAGE sql RETURN coalesce(result ->> field, concat_ws(' ', result #>> '{error,code}', result #>> '{error,cause}', result #>> '{error,message}'));
CREATE FUNCTION test.sees(token text, sql text DEFAULT 'SELECT 1') RETURNS text
LANGUAGE sql RETURN gist(by_token(token, 'ai_secure_query', jsonb_build_object('sql', sql)));

SELECT token_of(102, 'managers') AS boss, token_of(102, 'southerners') AS boss_south, token_of(104, 'southerners') AS south,
	   token_of(112, 'southerners') AS cover, token_of(103, 'reps') AS rep_n, token_of(104, 'reps') AS rep_s,
	   token_of(105, 'clerks') AS boston, token_of(106, 'clerks') AS miami \gset

-- People who take turns in one role have their own orgs, rules, substitutions and private records, each time.
CREATE FUNCTION test.turns(sql text, VARIADIC tokens text[]) RETURNS SETOF text
LANGUAGE sql AS $$ SELECT sees(token, sql) FROM unnest(tokens || tokens) token $$;
SELECT turns('SELECT array_agg(AD_Org_ID ORDER BY AD_Org_ID) FROM AD_Org', :'boston', :'miami');
SELECT turns('SELECT array_agg(AD_Org_ID ORDER BY AD_Org_ID) FROM AD_Org', :'south', :'cover');
SELECT turns('SELECT array_agg(DISTINCT SalesRep_ID) FROM C_Order', :'rep_n', :'rep_s');
SELECT min(c_order_id) AS locked FROM c_order WHERE ad_org_id = 121 AND c_order_id NOT IN (10007, 10020) \gset
SELECT turns('SELECT count(*) FROM C_Order WHERE C_Order_ID = ' || :locked, :'south', :'boss_south');
UPDATE ad_private_access SET record_id = :locked WHERE ad_user_id = 102 AND record_id = 10007;
SELECT turns('SELECT count(*) FROM C_Order WHERE C_Order_ID = ' || :locked, :'south', :'boss_south');
UPDATE ad_user_orgaccess SET ad_org_id = 113 WHERE ad_user_id = 105;
SELECT turns('SELECT array_agg(AD_Org_ID ORDER BY AD_Org_ID) FROM AD_Org', :'boston', :'miami');

-- ai_whoami; and role_id, which brings the other role's limits.
SELECT r -> 'agent', r -> 'person', r -> 'role_id', r -> 'roles' FROM by_token(:'boss', 'ai_whoami') r;
SELECT coalesce(r #>> '{limits,max_rows}', gist(r))
  FROM unnest('{"{\"role_id\": 103}", "{\"roleId\": \"103\"}", "{\"role_id\": 0}", "{\"role_id\": 105}", "{\"role_id\": 201}", "{\"role_id\": 106}"}'::jsonb[]) a,
	   by_token(:'boss', 'ai_whoami', a) r;

-- An OAuth client is told only of the role that it was given.
SELECT by_token(token_of(102, 'southerners', 'access') || ' ::1 https://erp.test/mcp', 'ai_whoami') -> 'roles';

-- The portal alone gets nothing from any tool, by name or directly.
SELECT DISTINCT gist(by_token(NULL, name)) FROM ai_gateway_internal.tool WHERE name LIKE 'ai\_%';
SELECT gist(call('gate', 'ai_secure_query(''SELECT 1'')')), gist(call('gate', format('ai_secure_query(''SELECT 1'', signature => %L)', :'boss')));
SELECT sees(token) FROM unnest(ARRAY['', ' ', 'aig_pt_0', :'boss' || '0', repeat('x', 5000),
									 (SELECT min(token_hash) FROM token)]) token;

-- An agent cannot use a token, and a login gains nothing by an admitted role's name.
SELECT gist(by_token(:'boss', 'ai_secure_query', '{"sql": "SELECT 1"}', 'manager'));
CREATE ROLE regress_managers;
SELECT gist(by_token(token, 'ai_whoami', login => 'managers')) FROM unnest(ARRAY[NULL, :'boss']) token;
SELECT call('managers', 'is_agent()::text::jsonb || ''[]''');

-- Each kind of token serves only where it is meant to.
SELECT purpose, sees(token || ' ::1'), sees(token || ' ::1 https://erp.test/mcp'), sees(token || ' ::1 https://other.test/mcp')
  FROM unnest('{access,console,personal,refresh,code}'::text[]) purpose, token_of(102, 'managers', purpose) token;
SELECT token_of(102, 'managers') AS brief \gset
SELECT sees(:'brief');
UPDATE token SET expires = now() WHERE token_hash = encode(sha256(:'brief'), 'hex');
SELECT sees(:'brief'), sees(:'boss');

-- The audit names the person, the client and its address, and never the token.
SELECT sees(:'boston' || ' 192.0.2.7', 'SELECT 7'), sees(:'miami' || ' ' || :'miami', 'SELECT 7');
SELECT agent, person_id, ad_role_id, client, oauth_client, address, sign_in_id IS NOT NULL
  FROM audit_calls WHERE sql = 'SELECT 7' AND agent = 'regress_gate' ORDER BY created;
SELECT count(*) FROM aig_queryaudit a WHERE a::text ~ 'aig_.t_[0-9a-f]{64}';

-- A session, with its window context, is its person's, and brings its role.
SELECT by_token(:'boss', 'ai_open_session', '{"role_id": 104}') ->> 'session' AS s \gset
SELECT gist(by_token(:'boss', 'ai_set_window_context',
					 jsonb_build_object('session', :'s', 'window_no', 1, 'window_name', 'Sales Order')), 'open');
SELECT gist(by_token(token, 'ai_window_context', jsonb_build_object('session', :'s')), 'window')
  FROM unnest(ARRAY[:'boss', :'boss_south', :'south']) token;
SELECT status, count(*) FROM generate_series(1, 101) n, LATERAL (SELECT by_token(:'cover', 'ai_open_session') ->> 'status', n) r(status)
 GROUP BY 1 ORDER BY 1;
SELECT by_token(:'south', 'ai_open_session') ->> 'status';

-- So are drafts, their keys and their cap.
SELECT grant_draft('regress_southerners', 'C_Order') IS NULL, alter_agent('regress_southerners', drafts_per_hour => 1) IS NULL;
CREATE FUNCTION test.drafts(token text, key text, dry_run boolean DEFAULT NULL) RETURNS jsonb
LANGUAGE sql RETURN by_token(token, 'ai_draft', jsonb_build_object('kind', 'C_Order', 'idempotency_key', key, 'dry_run', dry_run, 'document',
	'{"AD_Org_ID": 121, "C_BPartner_ID": 1001, "IsSOTrx": "Y", "lines": [{"M_Product_ID": 1005, "QtyOrdered": 2}]}'::jsonb));
SELECT drafts(:'south', 'a') -> 'draft_id' AS draft \gset
SELECT gist(drafts(:'south', 'a'), 'repeated'), gist(drafts(:'south', 'b')), gist(drafts(:'boss_south', 'a'), 'repeated');
SELECT regexp_replace(gist(by_token(token, 'ai_draft_status', jsonb_build_object('draft_id', :draft)), 'state'), '\d+$', 'N')
  FROM unnest(ARRAY[:'south', :'boss_south']) token;
SELECT jsonb_path_query_array(by_token(token, 'ai_list_drafts'), '$.drafts[*].draft_id') @> :'draft',
	   jsonb_path_query_array(drafts(token, 'c', dry_run => true), '$.warnings[*].draft_id') @> :'draft'
  FROM unnest(ARRAY[:'south', :'boss_south']) token;
SELECT by_token(:'boss_south', 'ai_withdraw_draft', jsonb_build_object('draft_id', :draft)) #>> '{error,code}';
SELECT approve_draft(draft_id, digest) IS NOT NULL FROM draft WHERE draft_id = :draft;
SELECT DISTINCT createdby FROM i_order WHERE i_order_id = ANY ((SELECT import_ids FROM draft WHERE draft_id = :draft)::integer[]);

-- An administrator must say whose view is wanted.
SELECT gist(run_as('regress_clerks', 'SELECT max(AD_Org_ID) FROM AD_Org', person_id => person)::jsonb)
  FROM unnest('{106,103,NULL}'::integer[]) person;

-- A leaver is refused at the next call, and the token stays dead when they return.
UPDATE ad_user SET isactive = 'N' WHERE ad_user_id = 105;
UPDATE ad_user SET islocked = 'Y' WHERE ad_user_id = 106;
UPDATE ad_user_roles SET isactive = 'N' WHERE ad_user_id = 103 AND ad_role_id = 111;
SELECT sees(token) FROM unnest(ARRAY[:'boston', :'miami', :'rep_n', :'rep_s']) token;
UPDATE ad_user SET isactive = 'Y', islocked = 'N' WHERE ad_user_id IN (105, 106);
UPDATE ad_user_roles SET isactive = 'Y' WHERE ad_user_id = 103 AND ad_role_id = 111;
SELECT sees(token) FROM unnest(ARRAY[:'boston', :'miami', :'rep_n', token_of(105, 'clerks')]) token;

-- An absence that was over before the next call counts too, if it left a trace.
UPDATE ad_user SET dateaccountlocked = '2025-01-01' WHERE ad_user_id = 104;
SELECT sees(:'rep_s');

-- Rates count for each person, across their tokens.
SELECT alter_agent('regress_alpines', calls_per_minute => 2) IS NULL;
INSERT INTO ad_user_roles SELECT (jsonb_populate_record(held, '{"ad_user_id": 202, "ad_user_roles_uu": null}')).*
  FROM ad_user_roles held WHERE ad_user_id = 201 AND ad_role_id = 201;
SELECT person, sees(token_of(person, 'alpines')) FROM unnest('{201,201,201,202}'::integer[]) person;
ROLLBACK;
SELECT drop_portal('regress_gate');
