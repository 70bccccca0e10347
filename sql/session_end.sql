-- A session that the ERP ends is over at the next call.
\pset tuples_only
\pset format unaligned
CREATE FUNCTION test.outcome(token text) RETURNS text LANGUAGE sql
RETURN (SELECT coalesce(r #>> '{error,message}', r ->> 'status')
		  FROM call('south', format('ai_secure_query(''SELECT 1'', session => %L)', token)) r);
SELECT call('south', 'ai_open_session()') ->> 'session' AS other \gset
SELECT call('south', 'ai_open_session()') ->> 'session' AS s \gset
SELECT call('south', format('ai_validate_session(%L)', :'s')) ->> 'ad_session_id' AS twin \gset
SELECT outcome(:'s');

-- Logged out, deactivated or deleted there.  The agent's other session goes on.
BEGIN;
UPDATE ad_session SET processed = 'Y' WHERE ad_session_id = :twin;
SELECT outcome(:'s'), outcome(:'other');
SELECT call('south', format('ai_validate_session(%L)', :'s')) #>> '{error,message}';
ROLLBACK;
BEGIN;
UPDATE ad_session SET isactive = 'N' WHERE ad_session_id = :twin;
SELECT outcome(:'s'), outcome(:'other');
ROLLBACK;
BEGIN;
DELETE FROM ad_session WHERE ad_session_id = :twin;
SELECT outcome(:'s'), outcome(:'other');
ROLLBACK;

-- It does not count toward the agent's 100.
BEGIN;
SELECT call('south', 'ai_open_session()') ->> 'status', count(*) FROM generate_series(1, 99) GROUP BY 1 ORDER BY 1;
UPDATE ad_session SET processed = 'Y' WHERE ad_session_id = :twin;
SELECT call('south', 'ai_open_session()') ->> 'status' FROM generate_series(1, 2);
ROLLBACK;

SELECT call('south', format('ai_close_session(%L)', token)) ->> 'closed' FROM unnest(ARRAY[:'s', :'other']) token;
DROP FUNCTION test.outcome;
