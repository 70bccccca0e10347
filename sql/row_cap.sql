-- The ERP's MaxQueryRecords caps a result, which then says so.
\pset tuples_only
\pset format unaligned
BEGIN;
CREATE FUNCTION test.size(result jsonb) RETURNS text LANGUAGE sql
RETURN concat_ws(' | ', jsonb_array_length(result -> 'rows'), result ->> 'truncated', result ->> 'note',
				 result #>> '{error,message}');
SELECT publish_query('all_orders', 'All orders.', 'SELECT DocumentNo FROM C_Order');
SELECT size(call('north', $$ai_secure_query('SELECT 1 FROM C_Order LIMIT 9')$$));
UPDATE ad_role SET maxqueryrecords = 3 WHERE ad_role_id = 103;

-- In every tool, whatever the caller asks for
SELECT size(call('north', c))
  FROM unnest(ARRAY[$$ai_secure_query('SELECT 1 FROM C_Order')$$,
					$$ai_secure_query('SELECT 1 FROM C_Order', max_rows => 500)$$,
					$$ai_search_records('C_Order', top => 50)$$,
					$$ai_run_report('Open Items')$$,
					$$ai_call_tool('ai_query_all_orders', '{}')$$,
					$$ai_search_records('C_Order', top => 3, expand => 'C_OrderLine')$$]) c;

-- A result that fits, a lower limit of the caller's, and another role
SELECT size(call('north', $$ai_secure_query('SELECT 1 FROM C_Order LIMIT 3')$$));
SELECT size(call('north', $$ai_secure_query('SELECT 1 FROM C_Order', max_rows => 2)$$));
SELECT size(call('south', $$ai_secure_query('SELECT 1 FROM C_Order LIMIT 9')$$));

SELECT call('north', 'ai_whoami()') #> '{limits,max_rows}';

-- A sum still covers every row.
SELECT call('north', $$ai_secure_query('SELECT count(*) FROM C_Order')$$) #> '{rows,0,0}' > '3';

-- The ERP's number never raises the agent's own limit.
UPDATE ad_role SET maxqueryrecords = 5000 WHERE ad_role_id = 103;
SELECT size(call('north', $$ai_secure_query('SELECT generate_series(1, 2000)', max_rows => 2000)$$));
ROLLBACK;
