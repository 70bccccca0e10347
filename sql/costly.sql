-- Guards on the built-ins that do not check for interrupts.  The refused inputs
-- are large but easy, so that a missing guard shows as an answer, not as a wait.
\pset tuples_only
\pset format unaligned

-- A guard is declared as its built-in is
SELECT count(*) FILTER (WHERE (b.prorettype, b.proretset, b.provolatile, b.proparallel, b.proisstrict, b.procost, b.proargnames, b.pronargdefaults)
			 IS DISTINCT FROM (g.prorettype, g.proretset, g.provolatile, g.proparallel, g.proisstrict, g.procost, g.proargnames, g.pronargdefaults))
  FROM costly_builtins() f JOIN pg_proc b ON b.oid = f
  LEFT JOIN pg_proc g ON g.proname = 'bounded_' || b.proname AND g.proargtypes = b.proargtypes;

-- Every rule, called as a caller would write it.  With small values the gateway
-- answers as PostgreSQL does; with large ones it refuses.  "?" is linear, and
-- has its own case below.
CREATE TABLE test.costly_values(type regtype, small text, large text);
INSERT INTO test.costly_values VALUES
	('text', $$lower('1')$$, $$'%' || repeat('1', 200000)$$),
	('bpchar', $$lower('1')::bpchar$$, $$repeat('1', 200000)::bpchar$$),
	('bytea', $$lower('1')::bytea$$, $$('%' || repeat('1', 200000))::bytea$$),
	('bit', $$lower('1')::varbit$$, $$repeat('1', 200000)::varbit$$),
	('numeric', '2.0', '20000.0'),
	('anyarray', 'ARRAY[1]', 'array_fill(1, ARRAY[20000])'),
	('anycompatiblearray', 'ARRAY[1.0]', 'array_fill(1.0, ARRAY[20000])'),
	('anycompatible', '1.0', $$repeat('1', 100000)::numeric$$),
	('text[]', $$ARRAY['a']$$, $$array_fill('-1'::text, ARRAY[20000])$$),
	('json', $$to_json('a b'::text)$$, $$to_json(repeat('a', 200000))$$),
	('jsonb', $$jsonb_build_object('a', 1)$$, $$jsonb_build_object('a', repeat('a', 200000))$$),
	('jsonpath', $$'$.a == $.a'::jsonpath$$, NULL),
	('tsvector', $$'a:1'::tsvector$$, $$(SELECT string_agg('w' || n, ' ') FROM generate_series(1, 20000) n)::tsvector$$),
	('tsquery', $$lower('a')::tsquery$$, $$(repeat('a|', 200) || 'a')::tsquery$$),
	('regconfig', $$'simple'::regconfig$$, NULL),
	('real[]', $$'{1, 1, 1, 1}'::real[]$$, NULL),
	('integer', '1', NULL),
	('boolean', 'true', NULL);

CREATE TABLE test.costly_calls AS
SELECT f, size,
	   CASE WHEN o.oprname IS NOT NULL THEN format('(%s) %s (%s)', args[1], o.oprname, args[2])
			WHEN proname ~ 'normalize' THEN format('pg_catalog.%I(repeat(%L, %s))', proname, 'é', CASE size WHEN 'small' THEN 1 ELSE 10000 END)
			WHEN proname = 'ts_headline' THEN format('%I(%s, %L)', proname, array_to_string(trim_array(args, 1), ', '), 'MaxFragments=1')
			ELSE format('pg_catalog.%I(%s)', proname, array_to_string(args, ', ')) END AS call
  FROM costly_builtins() f JOIN pg_proc p ON p.oid = f
  LEFT JOIN pg_operator o ON oprcode = p.oid AND oprnamespace = pronamespace,
	   unnest(ARRAY['small', 'large']) size,
	   LATERAL (SELECT array_agg(CASE size WHEN 'small' THEN small ELSE coalesce(large, small) END ORDER BY n)
				  FROM unnest(proargtypes) WITH ORDINALITY a(type, n) JOIN test.costly_values v ON v.type = a.type) a(args)
 WHERE (proname, size) <> ('jsonb_exists', 'large');
GRANT SELECT ON test.costly_calls TO PUBLIC;
CREATE FUNCTION test.directly(call text, OUT answer text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('SELECT (%s)::text', call) INTO answer;
END $$;

SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
SET SESSION AUTHORIZATION regress_manager;
SELECT size, count(*) = count(DISTINCT f), r ->> 'status', r #>> '{error,code}',
	   bool_and(CASE size WHEN 'small' THEN r #>> '{rows,0,0}' IS NOT DISTINCT FROM directly(call) END)
  FROM costly_calls, ai_secure_query(format('SELECT (%s)::text', call)) r
 GROUP BY 1, 3, 4 ORDER BY 1 DESC, 3, 4;

-- The bound is on the product of the sizes, not on either one
SELECT q($$SELECT strpos(repeat('a', 5000000), lower('B')), strpos(lower('B'), repeat('a', 5000000))$$);
SELECT q($$SELECT strpos(repeat('a', 31000), repeat('a', 31000))$$);
SELECT q($$SELECT strpos(repeat('a', 32000), repeat('a', 32000))$$);

-- A short constant needs no guard, a long one does
SELECT q($$SELECT length(ltrim(repeat('a', 12000000), '0123456789'))$$);
SELECT q($$SELECT length(ltrim(repeat('a', 12000000), '01234567890123456789'))$$);

-- NULLs, collations, sets, defaults and named arguments pass through a guard
SELECT q($$SELECT string_to_array('ab', nullif(s, s)), string_to_array(nullif(s, s), s), jsonb_path_query_first('[]', '$[0]') FROM lower('A') s$$);
SELECT q($$SELECT 'É' ILIKE s COLLATE "C", 'E' ILIKE t COLLATE "C" FROM (VALUES ('é', 'e'), ('é', 'e')) v(s, t) LIMIT 1$$);
SELECT q($$SELECT t, jsonb_path_query(path => '$[*] ? (@ > $n)', target => '[1, 2, 3]', vars => '{"n": 1}') FROM string_to_table('a,b', lower(',')) t$$);
SELECT q($$SELECT strpos(s, s), count(*) FROM (VALUES ('a'), ('b')) v(s) GROUP BY strpos(s, s) HAVING strpos(s, s) > 0$$);

-- LIKE: only the longest run after a % counts, and an escaped % ends none
SELECT q($$SELECT repeat('a', 99999) LIKE repeat('a', 99998) || '%', repeat('a', 99999) LIKE repeat('%a', 9999)$$);
SELECT q($$SELECT repeat('a', 99999) LIKE '%' || repeat('b\%', 9999)$$);

-- Negation does not shed the guard, however it comes about
SELECT form, r ->> 'rows', r #>> '{error,message}'
  FROM unnest(ARRAY['NOT (s LIKE p)', '(s LIKE p) = false', 'NOT matches', 's LIKE ANY (ARRAY[p])', 'NOT (s LIKE ALL (ARRAY[''%'', p]))',
					's LIKE ANY (SELECT p)', 's LIKE p ESCAPE ''#''']) form,
	   unnest(ARRAY[10, 99999]) size,
	   ai_secure_query(format($$SELECT %s FROM (SELECT s, p, s LIKE p AS matches
		FROM generate_series(%s, %2$s) n, repeat('a', n) s, concat('%%', repeat('b', n)) p) t$$, form, size)) r;

-- Arrays: a long value counts in full, unless equality compares the lengths first
SELECT call, type, r ->> 'rows', r #>> '{error,message}'
  FROM unnest(ARRAY['array_position(a, v)', 'array_position(a, NULL)', 'a && ARRAY[NULL, v]']) call, unnest(ARRAY['text', 'bpchar']) type,
	   ai_secure_query(format($$SELECT %s FROM array_fill('a'::%s, ARRAY[5000]) a, CAST(repeat('b', 200000) AS %2$s) v$$, call, type)) r;
SELECT q($$SELECT a && a, array_position(a, 9999), cardinality(array_remove(a, 1)) FROM (SELECT array_agg(n::numeric) FROM generate_series(1, 9999) n) t(a)$$);

-- Paths into json: only the subscripts that count from the end
SELECT step, r ->> 'rows', r #>> '{error,message}'
  FROM unnest(ARRAY['0', 'a-1', NULL, '-1', ' -1']) step,
	   ai_secure_query(format($$SELECT to_json(repeat('a', 99999)) #> array_fill(%L::text, ARRAY[999])$$, step)) r;
SELECT q($$SELECT json_extract_path('{"a": [1, 2]}', 'a', '-1'), json_extract_path_text('[[1, 2]]', VARIADIC ARRAY['-1', '0'])$$);

-- "?" with many keys
SELECT q($$SELECT '["c"]'::jsonb ? ANY (string_to_array('a,b,c', ',')), '["c"]'::jsonb ? ALL (string_to_array('a,b,c', ','))$$);

-- Powers: by the size of the result
SELECT q($$SELECT round(1.05 ^ 30, 2), round(power(1.0001, 36500), 2), power(0.5, 2000000) = 0, power(0.0, 5000) = 0, power('inf'::numeric, 5000), power(2, 'nan'::numeric)$$);
SELECT q($$SELECT 7.0 ^ 100000 > 0$$);

-- Normalization: by the longest stretch without an ASCII character
SELECT q($$SELECT length(normalize(repeat('é ', 100000)))$$);
SELECT q($$SELECT repeat('é', 100000) IS NORMALIZED$$);

-- JSON paths: a large document may be compared with a constant or a variable, but not with itself
SELECT path, r ->> 'rows', r #>> '{error,message}'
  FROM unnest(ARRAY['$[*] ? (@ > 9998)', '$[*] ? (@ > $n)', '$ ? ($[*] == $[*])', 'exists($ ? (!(-$[*] < $[*])))', '$[0 ? ($[*] == $[*])]']) path,
	   ai_secure_query($$SELECT jsonb_path_query_first(jsonb_agg(n), $1::jsonpath, '{"n": 9998}') FROM generate_series(1, 9999) n$$, jsonb_build_array(path)) r;
-- and a path can make many values of a few
SELECT path, r ->> 'rows', r #>> '{error,message}'
  FROM unnest(ARRAY['$.** == $.**', '$.**.**.** == $.**.**.**', '$[0,0][0,0] == $[0,0][0,0]', replace('$x == $x', 'x', repeat('[0,0,0,0]', 5))]) path,
	   ai_secure_query($$SELECT jsonb_agg(n) @@ $1::jsonpath FROM generate_series(1, 20) n$$, jsonb_build_array(path)) r;

-- Casts to tsquery
SELECT q($$SELECT lower('A & B')::tsquery, lower('{A}')::tsquery[], ARRAY[lower('A')]::tsquery[], lower('A')::name::tsquery$$);
SELECT q($$SELECT rpad('a', 99999)::tsquery$$);
SELECT q($$SELECT rpad('{a}', 99999)::tsquery[]$$);
SELECT q($$SELECT (SELECT ARRAY[rpad('a', 99999)])::tsquery[]$$);

-- The audit shows SQL that names the guards
SELECT ai_secure_query($$SELECT trim(BOTH s FROM s), s LIKE s, s LIKE 'a%', ARRAY[s] && ARRAY[s], s::tsquery FROM lower('A') s$$) ->> 'audit_id' AS id \gset
RESET SESSION AUTHORIZATION;
SELECT AIG_SecuredSQL FROM AIG_QueryAudit WHERE AIG_QueryAudit_UU = :'id';
