-- The old and new values of administrative acts.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
SELECT set_enabled(true);
BEGIN;
CREATE FUNCTION pg_temp.last_act() RETURNS SETOF text LANGUAGE sql AS $$
	SELECT concat_ws(' ', act, c ->> 'table', (c -> 'key') - '{agent_id,client_id}'::text[], c -> 'old', '=>', c -> 'new')
	  FROM (SELECT * FROM audit_administration WHERE created >= now() ORDER BY created DESC LIMIT 1) a
	  LEFT JOIN jsonb_array_elements(changes) c ON true $$;
CREATE FUNCTION pg_temp.last_columns() RETURNS SETOF text LANGUAGE sql AS $$
	SELECT concat_ws(' ', act, c ->> 'table', side, (SELECT string_agg(k, ',' ORDER BY k) FROM jsonb_object_keys(c -> side) k
													  WHERE c ->> 'table' <> 'agent' OR k IN ('name', 'revoked')))
	  FROM (SELECT * FROM audit_administration WHERE created >= now() ORDER BY created DESC LIMIT 1) a,
		   jsonb_array_elements(changes) c, unnest('{old,new}'::text[]) side
	 WHERE c -> side <> 'null' $$;

-- An insert, an update, and an act that changes nothing
SELECT add_mask('C_BPartner', 'Description') \g /dev/null
SELECT pg_temp.last_act();
SELECT lift_mask('C_BPartner', 'Description') \g /dev/null
SELECT pg_temp.last_act();
SELECT set_enabled(true) \g /dev/null
SELECT pg_temp.last_act();
SELECT create_agent('regress_changed', 'North Sales') \g /dev/null
SELECT pg_temp.last_columns();
SELECT alter_agent('regress_changed', max_rows => 777, calls_per_minute => 7) \g /dev/null
SELECT pg_temp.last_act();

-- A row that is deleted and inserted again, and one that is deleted
CREATE ROLE regress_confined IN ROLE ai_gateway_auditor;
SELECT confine_auditor('regress_confined', 'alpine cycles') \g /dev/null
SELECT confine_auditor('regress_confined', (SELECT ad_client_id::text FROM ad_role WHERE name = 'North Sales')) \g /dev/null
SELECT pg_temp.last_act();
SELECT add_term('widget''s "x"', 'M_Product'), remove_term('widget''s "x"') \g /dev/null
SELECT pg_temp.last_act();

-- What was rolled back is not left for the next act.
SAVEPOINT undone;
UPDATE installation SET enabled = false;
ROLLBACK TO undone;
SELECT set_password_sign_in(false) \g /dev/null
SELECT pg_temp.last_act();

-- No secrets
SELECT add_person('regress_changed', 'North Rep') \g /dev/null
SELECT pg_temp.last_columns();
SELECT register_client('regress', '{https://client.example/back}', confidential => true) \g /dev/null
SELECT pg_temp.last_columns();
SELECT admit_role('North Sales') ->> 'name' AS admitted \gset
SELECT invite_person('North Rep', 'https://ai.example') \g /dev/null
SELECT pg_temp.last_columns();

-- The sign-ins that an act ends do not take its changes, and rows that go with another are among them.
SET search_path = ai_gateway_internal, ai_gateway, adempiere;
SELECT start_sign_in(103, 'personal', 'test', '1 day') \g /dev/null
RESET search_path;
SELECT revoke_agent(:'admitted') \g /dev/null
SELECT pg_temp.last_columns();
SELECT drop_agent('regress_changed') \g /dev/null
SELECT pg_temp.last_columns();

-- These tables hold no settings that an act changes.
SELECT relname FROM pg_extension e, pg_class c
 WHERE extname = 'ai_gateway' AND c.oid = ANY (extconfig) AND relkind = 'r'
   AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'note_change')
 ORDER BY relname;
ROLLBACK;
