-- An administrative function that is given NULL, or a value out of range, names the argument and the next step.
\pset tuples_only
\pset format unaligned
SET client_min_messages = error;

-- The outcome of a call, which is then undone.
CREATE FUNCTION pg_temp.try(call text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	hint text;
BEGIN
	EXECUTE 'SELECT ' || call;
	RAISE SQLSTATE 'UNDO0' USING MESSAGE = 'accepted';
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	RETURN concat(nullif(SQLSTATE, 'UNDO0') || ' ', SQLERRM, ' | ' || nullif(hint, ''));
END $$;

CREATE TEMP TABLE setting AS
SELECT name || ' => ' || value AS given
  FROM (SELECT * FROM unnest('{calls_per_minute,drafts_per_hour,default_rows,max_rows,max_bytes,max_value_chars,
							   memory_mb,temp_file_mb,rows_per_day,bytes_per_day}'::text[]) name,
					  unnest('{NULL::integer,-1,2147483647}'::text[]) value
		UNION ALL
		SELECT * FROM unnest('{timeout,time_per_day,expires}'::text[]) name,
					  unnest(ARRAY['NULL', '''0''', '''-178000000 years''', '''25 days''', '''178000000 years''']) value
		UNION ALL
		VALUES ('require_signature', 'NULL'), ('timeout', '''100 microseconds'''), ('timeout', '''24 days'''),
			   ('tables', '''{NULL}'''), ('other_roles', '''{NULL}'''), ('other_roles', '''{{103},{104}}'''),
			   ('orgs', '''{NULL}'''), ('orgs', '''{{0},{0}}'''), ('tools', '''{NULL}''')) settings;

SELECT given, pg_temp.try(format('create_agent(''regress_odd'', ''103'', %s)', given))
  FROM setting ORDER BY given COLLATE "C";

-- alter_agent() says the same, except that NULL leaves a setting as it is.
SELECT given, altered
  FROM setting, pg_temp.try(format('alter_agent(''regress_north'', %s)', given)) altered
 WHERE altered <> pg_temp.try(format('create_agent(''regress_odd'', ''103'', %s)', given))
   AND (altered <> 'accepted' OR given !~ '=> NULL');

-- PostgreSQL 17 and later have infinite intervals.
SELECT call, outcome
  FROM unnest('{timeout,time_per_day,expires}'::text[]) name, unnest('{infinity,-infinity}'::text[]) value,
	   format('alter_agent(''regress_north'', %s => %L)', name, value) call, pg_temp.try(call) outcome
 WHERE current_setting('server_version_num')::integer >= 170000 AND outcome !~ ('^22023 ' || name || ' .* \| ');

SELECT call, pg_temp.try(call) FROM unnest(ARRAY[
	$$create_agent(NULL, '103')$$, $$create_agent('regress_odd', NULL)$$,
	'alter_agent(NULL)', $$alter_agent('regress_north', clear => '{NULL}')$$,
	'rotate_password(NULL)', 'revoke_agent(NULL)', 'drop_agent(NULL)', 'set_enabled(NULL)',
	$$add_person(NULL, '103')$$, $$add_person('regress_north', NULL)$$, $$remove_person('regress_north', NULL)$$,
	'open_table(NULL)', 'close_table(NULL)', $$add_mask(NULL, 'Name')$$, $$lift_mask('C_Order', NULL)$$,
	$$vet_function(NULL, '{}')$$, $$vet_function('invoiceOpen', NULL)$$, 'refuse_function(NULL)',
	'agent_reach(NULL)', $$agent_reach('regress_north', -1)$$, $$agent_reach('regress_north', person_id => -5)$$,
	'checkup(NULL)', $$checkup('-1 day')$$, $$checkup('178000000 years')$$,
	'archive_audit(NULL)', $$archive_audit('-infinity')$$, $$confine_auditor(NULL, '11')$$,
	$$grant_draft(NULL, 'C_Order')$$, $$grant_draft('regress_north', NULL)$$, $$revoke_draft('regress_north', NULL)$$,
	$$grant_draft('regress_north', 'C_Order', '{NULL}')$$,
	$$grant_draft('regress_north', 'C_Order', lapses_after => NULL)$$,
	$$grant_draft('regress_north', 'C_Order', lapses_after => '178000000 years')$$,
	'show_draft(NULL)', 'approve_draft(NULL, NULL)', 'reject_draft(-1, NULL)']) call;

-- Terms and published queries.
SELECT call, pg_temp.try(call) FROM unnest(ARRAY[
	$$add_term(NULL, 'C_Order')$$, $$add_term('t', NULL)$$, $$add_term('t', repeat('x', 65537))$$,
	$$add_term(repeat('x', 1000), 'C_Order', repeat('x', 65536))$$, $$add_term(repeat('x', 1001), 'C_Order')$$,
	$$add_term('t', 'C_Order', repeat('x', 65537))$$, 'remove_term(NULL)', $$remove_term(repeat('x', 65537))$$,
	$$publish_query(NULL, 'd', 'SELECT 1')$$, $$publish_query('q', NULL, 'SELECT 1')$$, $$publish_query('q', 'd', NULL)$$,
	$$publish_query('q', 'd', 'SELECT 1', NULL)$$, $$publish_query(repeat('x', 65537), 'd', 'SELECT 1')$$,
	$$publish_query('q', repeat('x', 65537), 'SELECT 1')$$, $$publish_query('q', 'd', repeat('x', 65537))$$,
	$$publish_query('q', 'd', 'SELECT $1', format('[{"name": "a", "description": "%65537s"}]', '')::jsonb)$$,
	'unpublish_query(NULL)', $$unpublish_query(repeat('x', 65537))$$]) call;

-- The largest limits that are accepted give an agent that works.
\connect
SELECT create_agent('regress_vast', '103', calls_per_minute => 2147483647, default_rows => 2147483647,
	max_rows => 1000000, max_bytes => 268435456, max_value_chars => 2147483647, timeout => '24 days',
	memory_mb => 2147483647, temp_file_mb => 2000000, rows_per_day => 9223372036854775807,
	bytes_per_day => 9223372036854775807, time_per_day => '178000000 years', expires => '200000 years') IS NULL;
SELECT ask('vast', $$SELECT 'answered'$$), call('vast', 'ai_whoami()') ->> 'status';
SELECT drop_agent('regress_vast');

-- A reserved name is refused before a statement that holds the password is written.
\set VERBOSITY terse
SELECT create_agent('pg_bot', '103');
SELECT create_agent('public', '103');
