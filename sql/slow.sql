-- A query that reaches the time limit is told what was slow, where its text shows it.
\pset tuples_only
\pset format unaligned
BEGIN;
SELECT alter_agent('regress_manager', timeout => '300ms') IS NULL AS altered \gset

-- The endless count beside the query makes sure of the timeout.
CREATE FUNCTION test.why(sql text) RETURNS text LANGUAGE sql AS $$
	SELECT concat_ws(' ', r #>> '{error,code}', r #>> '{error,hint}')
	  FROM test.call('manager', format('ai_secure_query(%L)',
		'SELECT (SELECT count(*) FROM (SELECT generate_series(1, 100000000000)) s), EXISTS (' || sql || ')')) r
$$;

SELECT why('SELECT 1 FROM c_order o, c_orderline l, m_product p WHERE l.m_product_id = p.m_product_id');
SELECT why('SELECT openamt FROM rv_openitem');
SELECT why('SELECT invoiceopen(c_invoice_id, 0) FROM c_invoice');
SELECT why('WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT n FROM up');
SELECT why('SELECT 1 FROM m_product WHERE m_product_id NOT IN (SELECT m_product_id FROM c_orderline)');
SELECT why('SELECT (SELECT sum(qtyordered) FROM c_orderline l WHERE l.c_order_id = o.c_order_id) FROM c_order o');

-- Their sound neighbours are blamed for nothing.
SELECT why('SELECT 1 FROM c_order JOIN c_orderline l USING (c_order_id), m_product p WHERE l.m_product_id = p.m_product_id');
SELECT why('SELECT invoiceopen(10002, 0), (SELECT sum(qtyordered) FROM c_orderline) FROM c_order');
ROLLBACK;
