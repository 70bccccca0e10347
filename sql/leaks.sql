-- Ways in which a hidden value could get out other than in a result row.
\pset tuples_only
\pset format unaligned

-- Each of these conditions fails on one of the South's rows and on no other.  It
-- must not get to see that row for the North, however the table is scanned.
BEGIN;
UPDATE c_order SET documentno = CASE c_order_id WHEN 10002 THEN 'hidden' ELSE right(c_order_id::text, 4) || ad_org_id END;
CREATE FUNCTION test.probe() RETURNS SETOF text
LANGUAGE sql AS $$
	SELECT coalesce(ai_secure_query(sql) #>> '{error,message}', 'no error')
	  FROM unnest(ARRAY[
		'SELECT 1 FROM c_order WHERE c_order_id = 10002 AND documentno::int = 0',
		'SELECT 1 FROM c_order WHERE c_order_id = 10002 AND to_date(documentno, ''J'') IS NULL',
		'SELECT 1 FROM (VALUES (10002), (0)) v(id) JOIN c_order o ON o.c_order_id = id AND o.documentno::int = id',
		'SELECT 1 FROM dual WHERE EXISTS (SELECT FROM c_order WHERE c_order_id = 10002 AND documentno::int = 0)',
		'SELECT 1 FROM fact_acct WHERE 1 / (abs(ad_org_id - 121.5) - 0.5) IS NULL',
		'SELECT 1 FROM rv_openitem WHERE 1 / (abs(ad_org_id - 121.5) - 0.5) IS NULL']) sql
$$;
SET SESSION AUTHORIZATION regress_south;
SELECT probe();
RESET SESSION AUTHORIZATION;
SET enable_indexscan = off;
SET enable_bitmapscan = off;
SET SESSION AUTHORIZATION regress_north;
SELECT probe();
RESET SESSION AUTHORIZATION;
SET enable_seqscan = off;
SET enable_bitmapscan = on;
SET SESSION AUTHORIZATION regress_north;
SELECT probe();
RESET SESSION AUTHORIZATION;
SET enable_indexscan = on;
SET enable_bitmapscan = off;
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET SESSION AUTHORIZATION regress_north;
SELECT probe();
ROLLBACK;

-- A lossy index has its condition checked again before the filter, and this
-- LIKE fails once its prefix has matched.
BEGIN;
CREATE EXTENSION pg_trgm SCHEMA test;
CREATE INDEX ON c_order USING gin (description gin_trgm_ops);
UPDATE c_order SET description = 'zebra crossing' WHERE c_order_id = 10002;
UPDATE c_order SET description = 'pelican crossing' WHERE c_order_id = 10001;
SET LOCAL enable_seqscan = off;
SET SESSION AUTHORIZATION regress_north;
SELECT q('SELECT 1 FROM c_order WHERE description LIKE ''zebra\''');
SELECT q('SELECT 1 FROM c_order WHERE description LIKE ''pelican\''');
ROLLBACK;

-- The planner must not try a pattern on the statistics: of a column, of an
-- expression index, or extended ones.
BEGIN;
CREATE INDEX ON c_order (upper(description));
UPDATE c_order SET description = 'zebra crossing' WHERE ad_client_id = 20;
CREATE STATISTICS test.on_expression ON lower(description) FROM c_order;
ANALYZE c_order;
SET SESSION AUTHORIZATION regress_north;
SELECT q('SELECT 1 FROM c_order WHERE description LIKE ''%zebra\''');
SELECT q('SELECT 1 FROM c_order WHERE upper(description) LIKE ''%ZEBRA\''');
SELECT q('SELECT 1 FROM c_order WHERE lower(description) LIKE ''%zebra\''');
ROLLBACK;

-- Nor may hidden values steer the plan, and with it whether an error is reached.
BEGIN;
UPDATE c_order SET grandtotal = 777000 WHERE ad_client_id = 20;
ANALYZE c_order;
SET SESSION AUTHORIZATION regress_manager;
SELECT count(DISTINCT ai_secure_query('SELECT count(*) FROM c_order a JOIN c_order b ON a.c_order_id + 0 = b.c_order_id + 0
	WHERE a.grandtotal > ? AND 1 / (b.ad_client_id - 10) IN (0, 1, 2, 3, 4, 5, 6, 7)', jsonb_build_array(guess)) ->> 'status')
  FROM unnest(ARRAY[776999, 777000]) guess;
ROLLBACK;

-- A validation rule that fails quotes neither a row nor itself.
BEGIN;
INSERT INTO ad_tablevalrule (ad_table_id, ad_role_id, code)
SELECT ad_table_id, 103, code FROM ad_table JOIN (VALUES ('C_BPartner', 'TaxID::int > 0'), ('C_Order', '''secret''::text::int > 0')) r(tablename, code) USING (tablename);
SET SESSION AUTHORIZATION regress_north;
SELECT q('SELECT count(*) FROM c_bpartner');
SELECT q('SELECT count(*) FROM c_order');
RESET SESSION AUTHORIZATION;
SELECT set_config(name, 'on', true) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SET SESSION AUTHORIZATION regress_north;
SELECT q('SELECT count(*) FROM c_bpartner');
RESET SESSION AUTHORIZATION;
SELECT aig_errormessage FROM aig_queryaudit ORDER BY created DESC LIMIT 1;
ROLLBACK;

-- Settings do not show the secured query, and are the caller's again afterwards.
SET SESSION AUTHORIZATION regress_north;
BEGIN;
DECLARE call CURSOR FOR SELECT ai_secure_query('SELECT count(*) FROM c_order') -> 'rows';
SET LOCAL debug_print_plan = on;
SET LOCAL client_min_messages = log;
SET LOCAL search_path = public;
\set VERBOSITY terse
FETCH call;
SHOW search_path;
ROLLBACK;

-- The statistics views do not count what was scanned.
BEGIN;
SELECT sum(seq_tup_read + idx_tup_fetch) AS before FROM pg_stat_xact_user_tables WHERE relname = 'c_order' \gset
SELECT ai_secure_query('SELECT count(*) FROM c_order') -> 'rows';
SELECT sum(seq_tup_read + idx_tup_fetch) - :before FROM pg_stat_xact_user_tables WHERE relname = 'c_order';
ROLLBACK;
RESET SESSION AUTHORIZATION;

-- The call runs as the reader, read-only, even in the ERP's own code.
BEGIN;
CREATE OR REPLACE FUNCTION adempiere.charat(varchar, integer) RETURNS varchar
LANGUAGE plpgsql AS $$
BEGIN
	IF $2 = 1 THEN
		RETURN current_user || ' ' || current_setting('transaction_read_only');
	END IF;
	UPDATE c_order SET grandtotal = 0;
END
$$;
SET SESSION AUTHORIZATION regress_north;
SELECT q('SELECT charat('''', 1)');
SELECT q('SELECT charat('''', 2)');
SELECT current_user, current_setting('transaction_read_only');
ROLLBACK;

-- A login that can create objects is refused ...
BEGIN;
GRANT CREATE ON SCHEMA public TO PUBLIC;
SET SESSION AUTHORIZATION regress_north;
SELECT q('SELECT 1');
ROLLBACK;

-- ... and so is a connection that has made a temporary one.
SET SESSION AUTHORIZATION regress_north;
SELECT q('SELECT 1::numeric');
CREATE DOMAIN pg_temp.numeric AS int CHECK (current_user = 'nobody');
SELECT q('SELECT 1::"numeric"');
