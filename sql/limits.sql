-- Caps on the result, and limits on input, time, memory and temporary files.
\pset tuples_only
\pset format unaligned
SELECT create_agent('regress_small', '102', tables => '{*}', calls_per_minute => 1000, timeout => '300 ms') IS NOT NULL;
SELECT create_agent('regress_lean', '102', tables => '{*}', timeout => '1 min', memory_mb => 32, temp_file_mb => 1) IS NOT NULL;
SET SESSION AUTHORIZATION regress_manager;

-- Rows: always capped, and truncated only if another row exists
SELECT asked, r ->> 'row_count', r ->> 'truncated'
  FROM unnest(ARRAY[NULL, 5, 0, -1, 999999]) asked,
	   ai_secure_query('/* limit */ WITH t AS (SELECT generate_series(1, 2000)) SELECT * FROM t LIMIT 1500', max_rows => asked) r;
SELECT n, r ->> 'row_count', r ->> 'truncated', r ->> 'note'
  FROM unnest(ARRAY[99, 100, 101]) n, ai_secure_query('SELECT generate_series(1, $1)', jsonb_build_array(n)) r;
SELECT ai_secure_query('WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT * FROM t LIMIT ALL') ->> 'row_count';
SELECT show(ai_secure_query('SELECT generate_series(1, 9) OFFSET 7', max_rows => 2));

-- Bytes: the whole result fits, and an argument cannot raise the cap
SELECT bool_and(octet_length(r::text) <= cap), bool_and(octet_length(r::text) > cap - 80), bool_and((r ->> 'truncated')::bool)
  FROM generate_series(500, 900) cap, ai_secure_query('SELECT ''é'' || generate_series(1000, 1999)', max_rows => 1000, max_bytes => cap) r;
SELECT octet_length(r::text) BETWEEN 1030000 AND 1048576, r ->> 'note'
  FROM ai_secure_query('SELECT repeat(''x'', 8000) FROM generate_series(1, 999)', max_rows => 1000, max_bytes => 99999999) r;
SELECT show(ai_secure_query('SELECT 1', max_bytes => 10));

-- One value
SELECT n, length(r #>> '{rows,0,0}'), right(r #>> '{rows,0,0}', 2), r ->> 'truncated'
  FROM unnest(ARRAY[8000, 8001, 2000000]) n, ai_secure_query('SELECT repeat(''é'', $1)', jsonb_build_array(n)) r;
SELECT json_typeof(r #> '{rows,0,0}'), length(r #>> '{rows,0,0}'), r ->> 'note'
  FROM ai_secure_query('SELECT json_agg(g) FROM generate_series(1, 9999) g') r;
SELECT length(ai_secure_query('SELECT repeat(''x'', 99999)::int') #>> '{error,message}');

-- Input
SELECT q(rpad('SELECT 1', 65536));
SELECT q(rpad('SELECT 1', 65537));
SELECT q('SELECT length($1)', jsonb_build_array(repeat('x', 65532)));
SELECT q('SELECT length($1)', jsonb_build_array(repeat('x', 65533)));
SELECT q('SELECT 1' || repeat('+1', 30000));
SELECT ai_secure_query('SELECT ' || repeat('(', 30000) || '1' || repeat(')', 30000)) ->> 'status';

-- Time, whatever the caller sets; the connection stays usable
SET SESSION AUTHORIZATION regress_small;
SET statement_timeout = 0;
SELECT q('SELECT count(*) FROM c_order a, c_order b, c_order c, c_order d, c_order e');
SELECT q('SELECT 1');

-- The caller's own timeout is an exception, as a cancel is.
SET SESSION AUTHORIZATION regress_lean;
SET statement_timeout = '100 ms';
\set VERBOSITY terse
SELECT ai_secure_query('SELECT count(*) FROM c_order a, c_order b, c_order c, c_order d, c_order e');
RESET statement_timeout;

-- Memory
SELECT q('SELECT length(repeat(''x'', 1000000))');
SELECT q('SELECT length(repeat(''x'', 100000000))');
SELECT length(repeat('x', 100000000));

-- Temporary files; raising work_mem does not get around the limit
SET work_mem = '1GB';
SELECT q('SELECT count(*) FROM generate_series(1, 1000)');
SELECT q('SELECT count(*) FROM generate_series(1, 400000)');
SHOW work_mem;
