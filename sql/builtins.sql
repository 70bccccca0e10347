-- PostgreSQL's own functions and types: each allowed one beside a refused neighbour.
\pset tuples_only
\pset format unaligned
SET SESSION AUTHORIZATION regress_manager;

-- What the grammar turns into calls
SELECT q($$SELECT extract(year FROM date '2026-03-01'), timestamp '2026-03-01 09:00' AT TIME ZONE 'Asia/Tokyo' AT TIME ZONE 'UTC',
	(date '2026-01-01', date '2026-02-01') OVERLAPS (date '2026-01-15', interval '1 day')$$);
SELECT q($$SELECT trim(BOTH 'x' FROM 'xax'), trim(LEADING FROM ' a'), substring('abc' FROM 2 FOR 1), substring('abc' SIMILAR 'a#"b#"c' ESCAPE '#'),
	position('b' IN 'abc'), overlay('abc' PLACING 'x' FROM 2), 'abc' SIMILAR TO 'a%', 'a%' LIKE 'a#%' ESCAPE '#'$$);
SELECT q($$SELECT COLLATION FOR ('a'::text)$$);

-- Arithmetic and chance, but no seed
SELECT q($$SELECT round(2.567, 2), mod(7, 4), 2 ^ 10, sqrt(16.0)::int, log(100), width_bucket(5, 0, 10, 2), sind(30), random() < 1, gen_random_uuid() IS NULL$$);
SELECT q($$SELECT setseed(0)$$);

-- Text, patterns, formatting and hashes, but no settings or files
SELECT q($$SELECT initcap('ab cd'), lpad('7', 3, '0'), split_part('a-b', '-', 2), regexp_replace('a1', '\d', '#'), 'a' || 1, starts_with('ab', 'a'),
	format('%s/%L', 1, 'x'), to_char(1234.5, 'FM9999.00'), left(md5('a'), 4), encode(convert_to('a', 'UTF8'), 'hex'), pg_size_pretty(2048::bigint)$$);
SELECT q($$SELECT current_setting('data_directory')$$);
SELECT q($$SELECT pg_read_file('PG_VERSION')$$);
SELECT q($$SELECT pg_relation_size('c_order')$$);
SELECT q($$SELECT version()$$);

-- The clock, but no waiting, and no age of a transaction
SELECT q($$SELECT now() <= clock_timestamp(), date_trunc('month', timestamp '2026-03-15'), age(date '2026-03-01', date '2025-01-01'), make_date(2026, 3, 1) + 1$$);
SELECT q($$SELECT pg_sleep(0)$$);
SELECT q($$SELECT pg_advisory_lock(1)$$);
SELECT q($$SELECT age('3'::xid)$$);

-- Full-text search, but nothing that runs SQL or shows the catalogs
SELECT q($$SELECT to_tsvector('english', 'Planting seeds') @@ websearch_to_tsquery('english', 'seed'), ts_headline('english', 'two seeds', 'seed'::tsquery), 'english'::regconfig$$);
SELECT q($$SELECT * FROM ts_stat('SELECT to_tsvector(name) FROM ad_user')$$);
SELECT q($$SELECT ts_rewrite('a'::tsquery, 'SELECT ''a''::tsquery, ''b''::tsquery')$$);
SELECT q($$SELECT * FROM ts_debug('a')$$);

-- Arrays, ranges and JSON, but no XML
SELECT q($$SELECT array_position(ARRAY[3, 4], 4), ARRAY[1] || 2, ARRAY(SELECT unnest(ARRAY[1, 2]) + generate_series(1, 2)),
	daterange('2026-01-01', '2026-02-01') @> date '2026-01-05', int4multirange(int4range(1, 3)) + '{[3,5)}'$$);
SELECT q($$SELECT jsonb_build_object('a', 1) -> 'a', jsonb_exists('{"a": 1}', 'a'), jsonb_path_query_array('[1, 2]', '$[*] ? (@ > 1)'), row_to_json(ROW(1, 'x')), t.*
	FROM json_to_record('{"a": 5}') t(a int)$$);
SELECT q($$SELECT query_to_xml('SELECT 1', true, true, '')$$);
SELECT q($$SELECT '<a/>'::xml$$);

-- Aggregates and windows
SELECT q($$SELECT count(*), sum(n), max(n), string_agg(n::text, ',' ORDER BY n), jsonb_agg(n ORDER BY n), bool_and(n > 0), stddev(n)::int, corr(n, n),
	percentile_cont(0.5) WITHIN GROUP (ORDER BY n), mode() WITHIN GROUP (ORDER BY n), rank(2) WITHIN GROUP (ORDER BY n) FROM generate_series(1, 3) n$$);
SELECT q($$SELECT row_number() OVER w, lag(n) OVER w, ntile(2) OVER w, sum(n) OVER (w RANGE 1 PRECEDING) FROM generate_series(1, 2) n WINDOW w AS (ORDER BY n)$$);

-- Casts, in both spellings, and length coercions
SELECT q($$SELECT date('2026-03-01 10:00'::timestamp), int4(2.6), text(1), 'abcd'::varchar(2), 1.26::numeric(3, 1), '{1.26}'::numeric(3, 1)[], 5::bit(4), 'true'::jsonb::bool$$);
SELECT q($$SELECT regclass('pg_authid')$$);
SELECT q($$SELECT pg_typeof(1)$$);

-- The function behind an operator is not callable by its own name
SELECT q($$SELECT 1 + 2, inet '10.0.0.1' << '10.0.0.0/8', point(0, 0) <-> point(3, 4)$$);
SELECT q($$SELECT int4pl(1, 2)$$);

-- Every built-in type: the allowed ones with their arrays, then the refused ones
SELECT allowed, string_agg(typname, ' ' ORDER BY typname) FILTER (WHERE typname !~ '^pg_'), bool_and(allowed = array_allowed)
  FROM pg_type,
	   LATERAL (SELECT ai_secure_query(format('SELECT NULL::pg_catalog.%I', typname)) ->> 'status' = 'Success',
					   ai_secure_query(format('SELECT NULL::pg_catalog.%I[]', typname)) ->> 'status' = 'Success') t(allowed, array_allowed)
 WHERE typnamespace = 'pg_catalog'::regnamespace AND typarray <> 0 AND typtype <> 'p'
 GROUP BY 1 ORDER BY 1 DESC;
SELECT count(*) FROM pg_type
 WHERE typnamespace = 'pg_catalog'::regnamespace AND typname ~ '^pg_'
   AND ai_secure_query(format('SELECT NULL::pg_catalog.%I', typname)) ->> 'status' = 'Success';
