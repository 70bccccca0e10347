-- The plan suits the call's ranges and codes, and tells of no row's value.
\pset tuples_only
\pset format unaligned
BEGIN;
-- In a new file, the table's growth and row count do not outlive the rollback.
CLUSTER c_order USING c_order_pkey;
-- Three years of orders in no order of date, and two late ones, stored latest first.
CREATE TABLE test.template AS SELECT * FROM c_order WHERE c_order_id = 10001;
INSERT INTO c_order
SELECT (jsonb_populate_record(t, jsonb_build_object('c_order_id', 100000 + n, 'c_order_uu', NULL,
		'documentno', 'E' || n, 'ad_client_id', CASE WHEN n % 10 = 0 THEN 20 ELSE 10 END,
		'docstatus', CASE WHEN n % 10 = 0 THEN 'ZZ' WHEN n > 6000 THEN 'IP' ELSE 'CO' END,
		'dateordered', CASE WHEN n > 6000 THEN date '2033-12-31' + 6001 - n
							ELSE date '2030-01-01' + n * 389 % 1095 END))).*
  FROM test.template t, generate_series(1, 6002) n;
CREATE INDEX ON c_order (dateordered);
ANALYZE c_order;
SET LOCAL enable_bitmapscan = off;
SET LOCAL random_page_cost = 10;

-- The order of the two late ones shows how the table was read.
CREATE FUNCTION test.scan(since date) RETURNS text
LANGUAGE sql AS $$
	SELECT CASE ai_secure_query('SELECT documentno FROM c_order WHERE dateordered >= ? AND c_order_id + 0 > 106000',
								jsonb_build_array(since)) #>> '{rows,0,0}'
		   WHEN 'E6001' THEN 'table' WHEN 'E6002' THEN 'index' END
$$;
CREATE FUNCTION test.turning_point() RETURNS date
LANGUAGE sql AS $$
	SELECT min(date '2032-11-01' + n) FROM generate_series(0, 180) n WHERE test.scan(date '2032-11-01' + n) = 'index'
$$;

-- An immutable call is made by the planner, so its values count the plans.
CREATE OR REPLACE FUNCTION adempiere.charat(varchar, integer) RETURNS varchar
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN clock_timestamp(); END $$;
SET SESSION AUTHORIZATION regress_manager;

-- A plan serves the same bounds again, and any bounds on a row that is found by key.
SELECT condition, count(DISTINCT ai_secure_query('SELECT charat('''', 1), count(*) FROM c_order WHERE ' || condition,
												 jsonb_build_array(bound)) #>> '{rows,0,0}') AS plans
  FROM unnest(ARRAY['grandtotal > ?', 'c_order_id > ?', 'grandtotal > ? AND c_order_id = 10001']) condition,
	   unnest(ARRAY[5, 5, 5000]) bound
 GROUP BY 1 ORDER BY 1;

-- Each range gets its own plan, whichever came before.
SELECT since::text, scan(since) FROM unnest('{2033-12-01, 2030-06-01, 2033-12-01}'::date[]) since;

-- A pattern is not tried on the codes, of which this one is the other tenant's.
SELECT q('SELECT 1 FROM c_order WHERE docstatus LIKE ''%Z\''');

-- Where the outline takes thousands of rows for one, a join still does not try every pair.
-- A pair that does not match would divide by zero; the sums put the equality last in a loop.
SELECT condition, q(format('WITH o AS (SELECT c_order_id AS id FROM c_order WHERE %s AND c_order_id > 100000)
	SELECT count(*) FROM o a %s JOIN o b ON 1 / (a.id = b.id)::int > 0 AND a.id + 0 + 0 + 0 = b.id + 0 + 0 + 0', condition, kind))
  FROM (VALUES ('documentno LIKE ''E%'' AND docstatus LIKE ''C%''', 'INNER'),
			   ('c_order_id < 200000 AND documentno BETWEEN ''E'' AND ''F''', 'LEFT')) v(condition, kind);

-- A join without an equality has no other way.
SELECT q('SELECT count(*) FROM c_order a JOIN c_order b ON a.c_order_id + 0 < b.c_order_id + 0 WHERE b.documentno = ''E5'' AND a.c_order_id > 100000');

-- The day at which the plan turns does not move with the latest hidden date, which the index holds.
SELECT turning_point() AS before \gset
RESET SESSION AUTHORIZATION;
UPDATE c_order SET dateordered = '2090-01-01' WHERE c_order_id = 106000;
SET SESSION AUTHORIZATION regress_manager;
SELECT turning_point() - :'before';
ROLLBACK;
