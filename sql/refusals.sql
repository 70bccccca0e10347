-- All but one SELECT on the ERP's tables is refused before it runs.
\pset tuples_only
\pset format unaligned
SET SESSION AUTHORIZATION regress_manager;

-- Other statements
SELECT q('DELETE FROM c_order');
SELECT q('SELECT 1; COMMIT; DELETE FROM c_order');
SELECT q('WITH d AS (DELETE FROM c_order RETURNING 1) SELECT * FROM d');
SELECT q('SELECT (WITH u AS (UPDATE c_order SET grandtotal = 0 RETURNING 1) SELECT 1)');
SELECT q('SELECT * INTO copy FROM c_order');
SELECT q('SELECT 1 INTO copy UNION SELECT 2');
SELECT q('SELECT 1 FROM (SELECT * FROM c_order FOR SHARE) o');
SELECT q('EXPLAIN SELECT 1');
SELECT q('SET ROLE postgres');
SELECT q('COPY c_order TO STDOUT');
SELECT q('DO $$ BEGIN END $$');
SELECT q(' -- nothing');
SELECT q(NULL);
SELECT q('SELECT count(*) FROM c_order');

-- Catalogs and other schemas.  The answer is the same whatever exists.
SELECT q('SELECT rolpassword FROM pg_authid');
SELECT q('SELECT rolpasswor FROM pg_authid');
SELECT q('SELECT 1 FROM pg_nothing');
SELECT q('SELECT 1 FROM information_schema.tables');
SELECT q('SELECT 1 FROM ai_gateway.aig_queryaudit');
SELECT q('WITH a AS (SELECT rolpasswor FROM pg_authid), pg_authid AS (SELECT 1) SELECT 1');
SELECT q('SELECT 1 FROM (WITH pg_authid AS (SELECT 1) SELECT 1) a, pg_authid');
SELECT q('WITH pg_authid AS (SELECT 1) SELECT * FROM pg_authid');
SELECT q('SELECT count(*) FROM adempiere.c_order');
SELECT q('SELECT * FROM dual');
SELECT q('SELECT ctid FROM c_order');
SELECT q('SELECT 1 FROM c_order WHERE xmin::text <> ''''');
SELECT q('SELECT 1 FROM c_order TABLESAMPLE SYSTEM (50)');

-- Types that look things up
SELECT q('SELECT ''regress_manager''::regrole');
SELECT q('SELECT ''nobody''::regrole');
SELECT q('SELECT regrole(''nobody'')');
SELECT q('SELECT (''nobody'').regrole');
SELECT q('SELECT ($1).regrole', '["nobody"]');
SELECT q('SELECT (''nobody''::text).regrole');
SELECT q('SELECT coalesce((NULL::text).regrole, ''nobody'')');
SELECT q('SELECT coalesce(t.regrole, ''nobody'') FROM unnest(ARRAY[''a'']) t');
SELECT q('SELECT ((''{}''::text)._pg_authid)[1].nothing');
SELECT q($$SELECT coalesce(t."REGROLE", 'nobody') FROM unnest(ARRAY['a']) t$$);
-- A function that is written as a field may take or give such a type.
SELECT q($$SELECT ('nobody').regroleout$$);
SELECT q($$SELECT ('nothing').pg_relation_size$$);
SELECT q($$SELECT ('{nobody=r/nobody}').aclexplode$$);
SELECT q($$SELECT coalesce(('x').regrolein, 'nobody')$$);
SELECT q($$SELECT coalesce(t."TO_REGROLE", 'nobody') FROM unnest(ARRAY['a']) t$$);
SELECT q($$SELECT t.area, t.count, t.row_to_json, (json_each('{"a": 1}')).key FROM (VALUES (1, 2, 3)) t(area, count, row_to_json)$$);
SELECT q('SELECT (l).line, t.cid FROM c_orderline l, (SELECT 1 AS cid) t ORDER BY 1 LIMIT 1');
SELECT q('SELECT * FROM json_to_record(''{}'') r(a regrole)');
SELECT q('SELECT (NULL::pg_authid).*');
SELECT q('SELECT ''{1,2}''::int[], date(''2024-01-31'')');

-- Functions, however they are called
SELECT q('SELECT * FROM pg_ls_dir(''.'')');
SELECT q('SELECT (0.1::float8).pg_sleep');
SELECT q('SELECT set_config(''search_path'', ''x'', false)');
SELECT q('SELECT current_setting(''data_directory'')');
SELECT q('SELECT table_to_xml(''ad_user'', true, true, '''')');
SELECT q('SELECT query_to_xml(''SELECT 1'', true, true, '''')');
SELECT q('SELECT 1 ORDER BY pg_backend_pid()');
SELECT q('SELECT sum(1) OVER (ROWS pg_backend_pid() PRECEDING)');
SELECT q('SELECT ai_gateway.ai_secure_query(''SELECT 1'')');
SELECT q('SELECT 1 WHERE ai_gateway_internal.policy(true, true)');
SELECT q('SELECT 1 OPERATOR(public.+) 1');
SELECT q('SELECT current_user');
SELECT q('SELECT xmlelement(name a)');
SELECT q('SELECT datediff(1, 2)');
SELECT q('SELECT (16::float8).sqrt, current_date > ''2000-01-01''');

-- The guard of ERP functions is no way in.
SELECT ai_gateway_internal.if_visible(NULL::numeric, 1, 2, 3);
