-- Every shape of SELECT gives the rows that it gives on filtered copies of the tables.
\pset tuples_only
\pset format unaligned
BEGIN;
CREATE SCHEMA north;
DO $$
DECLARE
	name text;
BEGIN
	FOREACH name IN ARRAY ARRAY['c_order', 'c_orderline', 'c_bpartner', 'c_invoice', 'm_product', 'fact_acct', 'ad_org'] LOOP
		EXECUTE format('CREATE TABLE north.%1$I AS SELECT * FROM adempiere.%1$I
						 WHERE ad_client_id IN (0, 10) AND ad_org_id IN (0, 110, 111, 112, 113)', name);
	END LOOP;
END
$$;
DELETE FROM north.c_order WHERE c_order_id IN (10007, 10020);
ALTER TABLE north.c_bpartner ADD PRIMARY KEY (c_bpartner_id);
GRANT USAGE ON SCHEMA north TO PUBLIC;
GRANT SELECT ON ALL TABLES IN SCHEMA north TO PUBLIC;

CREATE FUNCTION test.compare(sql text) RETURNS text
LANGUAGE plpgsql SET search_path = north AS $$
DECLARE
	result		json := ai_gateway.ai_secure_query(sql, max_rows => 1000);
	expected	jsonb;
BEGIN
	EXECUTE format('SELECT jsonb_agg((SELECT jsonb_agg(value) FROM json_each(to_json(r)))) FROM (%s) r', sql) INTO expected;
	RETURN CASE WHEN (result -> 'rows')::jsonb = expected THEN format('same %s rows', result ->> 'row_count')
				ELSE format('DIFFERENT: %s, expected %s', result, expected) END;
END
$$;

SET SESSION AUTHORIZATION regress_north;
SELECT compare('SELECT o.documentno, b.name FROM c_order o JOIN c_bpartner b USING (c_bpartner_id) ORDER BY 1');
SELECT compare('SELECT b.name, o.documentno FROM c_bpartner b LEFT JOIN c_order o ON o.c_bpartner_id = b.c_bpartner_id AND o.grandtotal > 3000 ORDER BY 1, 2');
SELECT compare('SELECT c_order_id, o.documentno, i.documentno FROM c_order o FULL JOIN c_invoice i USING (c_order_id) ORDER BY 1, 2, 3');
SELECT compare('SELECT j.* FROM ((SELECT c_order_id, line FROM c_orderline) l NATURAL JOIN c_order) j ORDER BY 1, 2');
SELECT compare('SELECT a, b FROM c_order o(a, b) ORDER BY a');
SELECT compare('SELECT name FROM c_bpartner b WHERE NOT EXISTS (SELECT FROM c_order WHERE c_bpartner_id = b.c_bpartner_id) ORDER BY 1');
SELECT compare('SELECT line, c_order_id FROM c_orderline WHERE c_order_id NOT IN (SELECT c_order_id FROM c_invoice WHERE c_order_id > 0) ORDER BY 2, 1');
SELECT compare('SELECT name, (SELECT max(grandtotal) FROM c_order WHERE c_bpartner_id = b.c_bpartner_id) FROM c_bpartner b ORDER BY 1');
SELECT compare('SELECT b.name, o.documentno FROM c_bpartner b, LATERAL (SELECT * FROM c_order WHERE c_bpartner_id = b.c_bpartner_id ORDER BY c_order_id DESC LIMIT 2) o ORDER BY 1, 2');
SELECT compare('WITH t AS MATERIALIZED (SELECT * FROM c_order) SELECT count(*) FROM t, t u WHERE t.grandtotal > u.grandtotal');
SELECT compare('WITH c_order AS (SELECT * FROM c_order WHERE grandtotal > 1000) SELECT count(*) FROM c_order');
SELECT compare('WITH RECURSIVE r(id) AS (SELECT min(c_order_id) FROM c_order UNION ALL SELECT (SELECT min(c_order_id) FROM c_order WHERE c_order_id > id) FROM r WHERE id IS NOT NULL) SEARCH DEPTH FIRST BY id SET path SELECT id FROM r ORDER BY 1');
SELECT compare('SELECT c_bpartner_id FROM c_order UNION SELECT c_bpartner_id FROM c_invoice EXCEPT SELECT c_bpartner_id FROM c_bpartner WHERE isvendor = ''Y'' ORDER BY 1');
SELECT compare('SELECT c_order_id FROM c_order INTERSECT ALL SELECT c_order_id FROM c_orderline ORDER BY 1');
SELECT compare('SELECT documentno, rank() OVER w, sum(grandtotal) OVER (w ROWS 2 PRECEDING) FROM c_order WINDOW w AS (PARTITION BY ad_org_id ORDER BY c_order_id) ORDER BY 1');
SELECT compare('SELECT ad_org_id, docstatus, grouping(ad_org_id), count(*) FROM c_order GROUP BY CUBE (1, 2) ORDER BY 1, 2, 3');
SELECT compare('SELECT b.name, count(*) FROM c_bpartner b JOIN c_order USING (c_bpartner_id) GROUP BY b.c_bpartner_id HAVING count(*) > 1 ORDER BY 1');
SELECT compare('SELECT DISTINCT ON (c_bpartner_id) documentno FROM c_order ORDER BY c_bpartner_id, c_order_id');
SELECT compare('SELECT min(c_order_id), max(c_order_id) FROM c_order');
SELECT compare('SELECT extract(year FROM dateacct), sum(amtacctdr) FROM fact_acct GROUP BY 1 ORDER BY 1');
SELECT compare('SELECT to_jsonb(o) FROM ad_org o ORDER BY ad_org_id');
SELECT compare('SELECT v.n, (SELECT count(*) FROM c_order) FROM (VALUES (1), ((SELECT count(*) FROM c_invoice))) v(n)');
SELECT compare('SELECT g FROM generate_series(1, (SELECT count(*) FROM ad_org)) g LIMIT (SELECT count(*) FROM m_product)');
SELECT compare('TABLE ad_org ORDER BY 1');
SELECT compare('SELECT count(*) FROM ONLY c_order');

-- The secured SQL in the audit is what ran: by itself it gives the same rows.
SELECT ai_secure_query('SELECT b.name, b.taxid, count(*) FROM c_order JOIN c_bpartner b USING (c_bpartner_id) GROUP BY 1, 2 ORDER BY 1 LIMIT 2') -> 'rows';
RESET SESSION AUTHORIZATION;
SELECT aig_securedsql FROM aig_queryaudit ORDER BY created DESC LIMIT 1 \gexec
ROLLBACK;
