-- Sessions, and acting on behalf of a person.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
-- North Rep's calls in earlier tests, once those that were rolled back are out of the journal.
SELECT verify_audit() \gset
SELECT coalesce(sum(calls), 0) AS calls, coalesce(sum(refusals), 0) AS refusals
  FROM audit_by_person WHERE person_id = 103 \gset earlier_
SELECT create_agent('regress_desk', 'Field Sales', other_roles => '{North Sales}', tables => '{C_Order,AD_Org}') IS NULL;
SELECT create_agent('regress_desk2', 'Field Sales', tables => '{C_Order}', require_signature => true) IS NULL;
\set orgs 'SELECT array_agg(AD_Org_ID ORDER BY AD_Org_ID) FROM AD_Org'
\set reps 'SELECT array_agg(DISTINCT SalesRep_ID) FROM C_Order'

-- A session carries its role, language and context, and shows in the ERP.
SELECT call('desk', $$ai_open_session(103, 'DE-de', '{"screen": 7}')$$) ->> 'session' AS s \gset
SELECT call('desk', format('ai_validate_session(%L)', :'s')) - '{expires,ad_session_id}'::text[];
SELECT call('desk', format('ai_secure_query(%L, session => %L)', :'orgs', :'s')) -> 'rows';
SELECT call('desk', format('ai_whoami(session => %L)', :'s')) ->> 'language';
PREPARE in_erp AS
	SELECT e.ad_client_id, e.ad_role_id, u.name, e.processed, e.description
	  FROM session s JOIN ad_session e USING (ad_session_id) JOIN ad_user u ON u.ad_user_id = e.createdby
	 ORDER BY s.session_id DESC LIMIT 1;
EXECUTE in_erp;

-- It is its agent's alone, and no table or audit row holds its token.
SELECT call('north', format('ai_validate_session(%L)', :'s'));
SELECT call('desk', format('ai_secure_query(''SELECT 1'', role_id => 111, session => %L)', :'s')) #>> '{error,message}';
SELECT (SELECT count(*) FROM session t WHERE t::text ~ :'s'), (SELECT count(*) FROM aig_queryaudit t WHERE t::text ~ :'s');

SELECT call('desk', format('ai_close_session(%L)', :'s'));
SELECT call('desk', format('ai_secure_query(''SELECT 1'', session => %L)', :'s')) #>> '{error,message}';
EXECUTE in_erp;

SELECT call('desk', 'ai_open_session(minutes => 1)') ->> 'session' AS s \gset
UPDATE session SET expires = now() WHERE closed IS NULL;
SELECT call('desk', format('ai_validate_session(%L)', :'s')) #>> '{error,message}';
SET search_path = ai_gateway_internal;
SELECT publish_sessions();
RESET search_path;
EXECUTE in_erp;

SELECT call('desk', c) #>> '{error,message}'
  FROM unnest(ARRAY['ai_open_session(102)', 'ai_open_session(language => ''xx'')', 'ai_open_session(minutes => 0)',
					'ai_open_session(context => ''[1]'')', 'ai_close_session(NULL)', 'ai_validate_session('''')']) c;
BEGIN READ ONLY;
SELECT call('desk', 'ai_open_session()') #>> '{error,message}';
ROLLBACK;
BEGIN;
SELECT call('north', 'ai_open_session()') ->> 'status', count(*) FROM generate_series(1, 101) GROUP BY 1 ORDER BY 1;
ROLLBACK;

-- A signer that shares no code with the extension
CREATE FUNCTION test.padded(key text, pad integer) RETURNS bytea LANGUAGE sql
RETURN (SELECT decode(string_agg(lpad(to_hex(get_byte(key::bytea, i) # pad), 2, '0'), '' ORDER BY i), 'hex') FROM generate_series(0, 63) i);
CREATE FUNCTION test.sign(agent text, person integer, key text, tool text, lines text, age interval DEFAULT '0') RETURNS text LANGUAGE sql
RETURN (SELECT concat_ws(':', person, t, encode(sha256(padded(key, 92) || sha256(padded(key, 54) || convert_to(
			concat_ws(E'\n', 'regress_' || agent, person, t, tool, lines), 'UTF8'))), 'hex'))
		  FROM extract(epoch FROM clock_timestamp() - age) t);
CREATE FUNCTION test.signed(agent text, sql text, signature text) RETURNS text LANGUAGE sql
RETURN (SELECT coalesce(r ->> 'rows', r #>> '{error,message}')
		  FROM call(agent, format('ai_secure_query(%L, signature => %L)', sql, signature)) r);

SELECT add_person('regress_desk', 'North Rep') ->> 'key' AS north, add_person('regress_desk', '104') ->> 'key' AS south,
	   add_person('regress_desk2', 'North Rep') ->> 'key' AS north2, format(E'sql:%s:%s\n', length(:'reps'), :'reps') AS lines \gset
SELECT add_person('regress_desk', 'Bookkeeper');
SELECT add_person('regress_desk', 'SuperUser');
SELECT (SELECT count(*) FROM person t WHERE t::text ~ :'north'), (SELECT count(*) FROM aig_queryaudit t WHERE t::text ~ :'north');

-- The person's own rules apply, within the agent's grants, and the audit names them.
SELECT signed('desk', :'reps', NULL);
SELECT signed('desk', :'reps', sign('desk', 104, :'south', 'ai_secure_query', :'lines'));
SELECT sign('desk', 103, :'north', 'ai_secure_query', :'lines', '4 minutes') AS once \gset
BEGIN;
SELECT signed('desk', :'reps', upper(:'once'));
SELECT createdby, ad_user_id = (SELECT ad_user_id FROM agent WHERE name = aig_agent), aig_queryaudit::text ~* :'once'
  FROM aig_queryaudit WHERE aig_agent = 'regress_desk' ORDER BY created DESC LIMIT 1;
ROLLBACK;
SELECT signed('desk', 'TABLE C_Invoice', sign('desk', 103, :'north', 'ai_secure_query', E'sql:15:TABLE C_Invoice\n'));

-- Who signs a question has not signed its export.
SELECT tool, call('desk', format('ai_export(%L, %L, signature => %L)::json LIMIT 1', 'ai_secure_query',
					  jsonb_build_object('sql', :'reps'), sign('desk', 103, :'north', tool, :'lines'))) ->> 'status'
  FROM unnest('{ai_secure_query,ai_export ai_secure_query}'::text[]) tool;

-- Used, though rolled back; old; early; a wrong key; another's key; another agent's; moved to other SQL or another tool
SELECT signed('desk', :'reps', :'once');
SELECT call('desk', format('ai_check_tool(%L, %L, signature => %L)', 'ai_secure_query', jsonb_build_object('sql', :'reps'), :'once')) #>> '{reason,message}';
SELECT signed('desk', :'reps', sign('desk', 103, :'north', 'ai_secure_query', :'lines', '301 seconds'));
SELECT signed('desk', :'reps', sign('desk', 103, :'north', 'ai_secure_query', :'lines', '-2 minutes'));
SELECT signed('desk', :'reps', sign('desk', 103, repeat('0', 64), 'ai_secure_query', :'lines'));
SELECT signed('desk', :'reps', sign('desk', 103, :'south', 'ai_secure_query', :'lines'));
SELECT signed('desk', :'reps', sign('desk', 103, :'north2', 'ai_secure_query', :'lines'));
SELECT signed('desk', :'reps', sign('desk', 109, :'north', 'ai_secure_query', :'lines'));
SELECT signed('desk', :'reps' || ' ', sign('desk', 103, :'north', 'ai_secure_query', :'lines'));
SELECT call('desk', format('ai_secure_query(%L, max_rows => 5, signature => %L)', :'reps', sign('desk', 103, :'north', 'ai_secure_query', :'lines'))) #>> '{error,message}';
SELECT call('desk', format('ai_open_session(signature => %L)', sign('desk', 103, :'north', 'ai_whoami', ''))) #>> '{error,message}';
SELECT signed('desk', :'reps', '103:now:abc');

-- The person must hold the role of the call.
SELECT call('desk', format('ai_whoami(103, signature => %L)', sign('desk', 104, :'south', 'ai_whoami', E'role_id:3:103\n'))) #>> '{error,message}';

-- An agent that requires a signature; a signed session lasts as long as its key.
SELECT signed('desk2', :'reps', NULL);
SELECT call('desk2', 'ai_open_session()') #>> '{error,message}';
SELECT call('desk2', format('ai_open_session(signature => %L)', sign('desk2', 103, :'north2', 'ai_open_session', ''))) ->> 'session' AS s \gset
EXECUTE in_erp;
SELECT call('desk2', format('ai_secure_query(%L, session => %L)', :'reps', :'s')) -> 'rows';
SELECT call('desk2', format('ai_whoami(session => %L)', :'s')) -> 'person';
BEGIN;
UPDATE person SET key_source = ai_gateway_internal.new_key_source();
SELECT call('desk2', format('ai_validate_session(%L)', :'s')) #>> '{error,message}';
ROLLBACK;
SELECT remove_person('regress_desk2', 'North Rep');
SELECT call('desk2', format('ai_validate_session(%L)', :'s')) #>> '{error,message}';
SELECT signed('desk2', :'reps', sign('desk2', 103, :'north2', 'ai_secure_query', :'lines'));
SELECT remove_person('regress_desk2', 'North Rep');
SELECT verify_audit() ->> 'ok';
SELECT person, calls - :earlier_calls, refusals - :earlier_refusals FROM audit_by_person WHERE person_id = 103;
