-- publish_query() reads the SQL as the query path will, and matches its placeholders with the parameters.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
BEGIN;
\set ON_ERROR_ROLLBACK on

-- Publishes the SQL with the first "count" of the parameters a, b and c, and calls it with A, B and C.
CREATE FUNCTION test.publish_and_call(sql text, count integer) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	names	text[] := ('{a,b,c}'::text[])[:count];
	result	jsonb;
BEGIN
	PERFORM publish_query('q', 'A query.', sql,
		(SELECT coalesce(jsonb_agg(jsonb_build_object('name', name)), '[]') FROM unnest(names) name));
	result := call('north', format('ai_call_tool(%L, %L)', 'ai_query_q',
		(SELECT jsonb_object_agg(name, upper(name)) FROM unnest(names) name)));
	RETURN coalesce(result ->> 'rows', 'published, but the call fails: ' || (result -> 'error' ->> 'message'));
END
$$;

-- What only looks like a placeholder is none.
SELECT publish_and_call($$SELECT $1, 'costs $2'$$, 1);
SELECT publish_and_call($$SELECT $1, E'it\'s $2'$$, 1);
SELECT publish_and_call($q$SELECT $1, $$ $2 $$ $q$, 1);
SELECT publish_and_call($$SELECT $1 /* not $2 /* nor $3 */ */ -- nor $4$$, 1);
SELECT publish_and_call($$SELECT $1 AS "$2", 1 AS us$3$$, 1);
SELECT publish_and_call($$SELECT '$1'$$, 0);
SELECT publish_and_call($$SELECT $1, '$2'$$, 2);
SELECT publish_and_call($$SELECT 1 -- $1$$, 1);

-- Each parameter is used, anywhere and however often, and no other.
SELECT publish_and_call($$SELECT $2, $1, $02$$, 2);
SELECT publish_and_call($$WITH w AS (SELECT $1::text x) SELECT x FROM w UNION ALL VALUES ($2) LIMIT length($3) + 1$$, 3);
SELECT publish_and_call($$SELECT $1, $3$$, 2);
SELECT publish_and_call($$SELECT $1, $3$$, 3);
SELECT publish_and_call($$SELECT $0$$, 1);
SELECT publish_and_call($$SELECT $1, $2000000000$$, 2);

-- A ? is a placeholder if there are parameters and no $n.  Otherwise it is jsonb's operator.
SELECT publish_and_call($$SELECT ?, '?', ? /* ? */$$, 2);
SELECT publish_and_call($$SELECT ?, ?$$, 1);
SELECT publish_and_call($$SELECT ?$$, 2);
SELECT publish_and_call($$SELECT '["A"]'::jsonb ?? ?$$, 1);
SELECT publish_and_call($$SELECT '["A"]'::jsonb ? $1$$, 1);
SELECT publish_and_call($$SELECT '["A"]'::jsonb ? 'A'$$, 0);

-- It must be one SELECT, perhaps in a code fence.
SELECT publish_and_call(E'```sql\nSELECT $1;\n```', 1);
SELECT publish_and_call($$SELECT $1; SELECT $2$$, 2);
SELECT publish_and_call($$DELETE FROM C_Order WHERE DocumentNo = $1$$, 1);
SELECT publish_and_call($$-- nothing$$, 0);
SELECT publish_and_call($$SELECT $1 FORM C_Order$$, 1);

-- The parameters are a list of objects.
SELECT publish_query('q', 'A query.', 'SELECT $1', '{"name": "a"}');
SELECT publish_query('q', 'A query.', 'SELECT $1', '["a"]');
ROLLBACK;
