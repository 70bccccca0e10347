-- Recording the rows that a call read, and asking who saw one.
\pset format unaligned
\pset tuples_only on
BEGIN;
CREATE FUNCTION test.last_read() RETURNS text LANGUAGE sql AS $$
	SELECT AIG_QueryStatus || ' ' || coalesce(AIG_RowsRead::text, 'not recorded')
	  FROM AIG_QueryAudit ORDER BY Created DESC LIMIT 1
$$;
CREATE FUNCTION test.read_by(agent text, sql text) RETURNS text LANGUAGE sql AS $$
	SELECT count(*) FROM ask(agent, sql);
	SELECT last_read();
$$;
CREATE FUNCTION test.readers(id bigint) RETURNS SETOF text LANGUAGE sql AS $$
	SELECT concat_ws(' ', evidence, agent, calls, fewest_rows) FROM who_saw('C_BPartner', id, since => now())
$$;

-- Off by default: whoever read the table may have seen the record.
SELECT read_by('north', 'SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 1001');
SELECT read_by('south', 'SELECT Name FROM RV_BPartner WHERE C_BPartner_ID = 11001');
SELECT read_by('support', 'SELECT count(*) FROM M_Product');
SELECT readers(1001);

-- On, also for a plan that was kept before.
SELECT record_reads(' "c_BPARTNER" '), record_reads('C_BPartner');
SELECT read_by('north', 'SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 1001');
SELECT read_by('north', 'SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 1002');
SELECT read_by('north', 'SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 5');
SELECT read_by('north', 'SELECT count(*) FROM M_Product');

-- However the row is reached, and though neither the request nor the result has its key.
SELECT read_by('manager', $$SELECT Name FROM C_BPartner WHERE lower(Name) LIKE 'anchor%'$$);
SELECT read_by('manager', $$SELECT Name FROM RV_BPartner WHERE Name LIKE 'Anchor%'$$);
SELECT read_by('manager', $$WITH b AS MATERIALIZED (SELECT * FROM C_BPartner WHERE Name LIKE 'Anchor%')
							SELECT Name FROM b UNION SELECT Value FROM C_BPartner WHERE C_BPartner_ID = 1003$$);
SELECT read_by('manager', $$SELECT (SELECT Name FROM C_BPartner b WHERE b.C_BPartner_ID = o.C_BPartner_ID)
							  FROM C_Order o WHERE o.C_BPartner_ID = 1002$$);
SELECT call('support', $$ai_find('Anchor Builders')$$) ->> 'status';
SELECT (AIG_RowsRead #>> '{c_bpartner,keys}')::int8multirange @> 1001::bigint
  FROM AIG_QueryAudit ORDER BY Created DESC LIMIT 1;

-- Hidden rows are not read.
SELECT read_by('key_accounts', 'SELECT Name FROM C_BPartner');

-- An error can quote the row on which a condition failed.
SELECT ask('accountant', 'SELECT 1 FROM C_BPartner WHERE C_BPartner_ID = 1002 AND Name::int > 0');
SELECT last_read();

-- Under any kind of plan the rows are as without recording, and each one that is shown is on record.
CREATE FUNCTION test.misses(sql text, disabled text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	plain		text[];
	recorded	text[];
	keys		int8multirange;
BEGIN
	PERFORM set_config('enable_' || step, (step <> ALL (string_to_array(disabled, ' ')))::text, true)
	   FROM unnest('{sort, seqscan, indexscan, hashjoin, mergejoin, nestloop}'::text[]) step;
	PERFORM stop_recording_reads('C_BPartner');
	plain := ARRAY(SELECT line FROM ask('manager', sql) line WHERE line LIKE '[%' ORDER BY 1);
	PERFORM record_reads('C_BPartner');
	recorded := ARRAY(SELECT line FROM ask('manager', sql) line WHERE line LIKE '[%' ORDER BY 1);
	SELECT AIG_RowsRead #>> '{c_bpartner,keys}' INTO keys FROM AIG_QueryAudit ORDER BY Created DESC LIMIT 1;
	RETURN CASE WHEN plain = '{}' THEN 'no rows' WHEN plain <> recorded THEN 'other rows'
				WHEN EXISTS (SELECT FROM unnest(recorded) r WHERE (keys @> (r::jsonb ->> 0)::bigint) IS NOT TRUE)
				THEN 'a key is missing' END;
END $$;
SAVEPOINT plans;
SET LOCAL jit = off;
SELECT disabled, sql, fault
  FROM unnest('{sort, seqscan, hashjoin mergejoin, nestloop hashjoin, seqscan indexscan}'::text[]) disabled,
	   unnest(ARRAY[
		   'SELECT max(C_BPartner_ID) FROM C_BPartner',
		   'SELECT C_BPartner_ID FROM C_BPartner ORDER BY Name LIMIT 2',
		   'SELECT DISTINCT b.C_BPartner_ID, b.Name FROM C_Order o LEFT JOIN C_BPartner b USING (C_BPartner_ID)',
		   'SELECT a.C_BPartner_ID FROM C_BPartner a JOIN C_BPartner b USING (C_BPartner_ID) WHERE b.Name > ''C''',
		   'SELECT C_BPartner_ID FROM C_BPartner b WHERE NOT EXISTS (
				SELECT FROM C_Payment p WHERE p.C_BPartner_ID = b.C_BPartner_ID)',
		   'SELECT C_BPartner_ID, count(*) FROM RV_BPartner GROUP BY 1']) sql,
	   misses(sql, disabled) fault
 WHERE fault IS NOT NULL;
ROLLBACK TO plans;

-- A parallel worker could not report its keys.
SAVEPOINT parallel;
SELECT set_config(name, 'on', true) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SELECT read_by('manager', $$SELECT count(*) FROM C_BPartner WHERE lower(Name) LIKE 'anchor%'$$);
ROLLBACK TO parallel;

-- The call that found no row, and those that found others, are left out.
SELECT readers(1002);

-- Past 10,000 keys only their span is kept, and a record inside it is "possible".
INSERT INTO C_BPartner (C_BPartner_ID, AD_Client_ID, Value, Name, C_BP_Group_ID)
SELECT 100000 + 2 * n, 10, n, n, 1 FROM generate_series(1, 10001) n;
SELECT right(read_by('trainee', 'SELECT count(*) FROM C_BPartner WHERE C_BPartner_ID > 100002'), 45);
SELECT read_by('manager', 'SELECT count(*) FROM C_BPartner WHERE C_BPartner_ID > 100000');
SELECT readers(100004);
SELECT readers(100005);

-- An auditor may ask, and a confined one hears of one tenant.
SELECT read_by('alpine', 'SELECT count(*) FROM C_BPartner') LIKE 'Success%';
SELECT min(C_BPartner_ID) AS alpines FROM C_BPartner WHERE AD_Client_ID = 20 \gset
CREATE ROLE regress_officer IN ROLE ai_gateway_auditor;
SET SESSION AUTHORIZATION regress_officer;
SELECT readers(:alpines);
RESET SESSION AUTHORIZATION;
SELECT confine_auditor('regress_officer', '10');
SET SESSION AUTHORIZATION regress_officer;
SELECT readers(:alpines);
\set ON_ERROR_ROLLBACK on
\set SHOW_CONTEXT never
SELECT stop_recording_reads('C_BPartner');
SET SESSION AUTHORIZATION regress_north;
SELECT readers(1001);
RESET SESSION AUTHORIZATION;

SELECT record_reads('RV_BPartner');
SELECT record_reads('AD_User_Roles');
SELECT record_reads('Partners');
SELECT stop_recording_reads('Partners');
SELECT who_saw('C_BPartner', NULL);

-- A table that can no longer be recorded is not read.
SELECT record_reads('C_Location');
ALTER TABLE C_Location RENAME C_Location_ID TO id;
SELECT ask('manager', 'SELECT count(*) FROM C_Location');

SELECT stop_recording_reads('c_bpartner');
SELECT read_by('north', 'SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 1001');
ROLLBACK;
