-- The dictionary tools leave out what the role, the grant or the tenant hides.
-- Each case is shown both ways.
\pset tuples_only
\pset format unaligned
BEGIN;
SET LOCAL client_min_messages = error;
SELECT count(create_agent('regress_' || name, '102', tables => tables, calls_per_minute => 1000000))
  FROM (VALUES ('orders', '{C_Order,C_OrderLine,C_DocType,M_Product}'::text[]), ('headers', '{C_Order}')) agents(name, tables);
CREATE FUNCTION test.part(agent text, tool text, path jsonpath) RETURNS text LANGUAGE sql AS $$
	SELECT agent || ': ' || coalesce(r #>> '{error,message}', jsonb_path_query_array(r, path)::text) FROM call(agent, tool) r
$$;
CREATE FUNCTION test.beside_manager(agent text, tool text, path jsonpath) RETURNS SETOF text LANGUAGE sql AS $$
	VALUES (part('manager', tool, path)), (part(agent, tool, path))
$$;
\set order_window '$$ai_describe_window(''Sales Order'')$$'
\set order_record '$$ai_record_context(''Sales Order'', 10002, top => 1)$$'
SAVEPOINT clean;

-- A hidden table is no tab, no child and no report.
SELECT beside_manager('headers', :order_window, '$.tabs[*].name');
SELECT beside_manager('headers', $$ai_describe_table('C_Order')$$, '$.children[*]');
SELECT beside_manager('headers', 'ai_list_reports()', '$.reports[*].name');

-- Nor is it exported.
SELECT beside_manager('headers', $$ai_model_metadata()$$, '$.tables.keyvalue().key ? (@ starts with "C_Order")');

-- Nor is it named by a field's own reference, a filter or a virtual column.
UPDATE ad_field SET ad_reference_id = 19 WHERE ad_tab_id = 31 AND name = 'Business Partner';
SELECT beside_manager('orders', :order_window, '$.tabs[0].fields[*] ? (@.column == "C_BPartner_ID").foreign_table');
UPDATE ad_tab SET whereclause = 'EXISTS (SELECT FROM C_Payment)' WHERE ad_tab_id = 32;
SELECT beside_manager('orders', :order_window, '$.tabs[1].filter');
SELECT beside_manager('orders', :order_record, '$.child_tabs[0].error');
SELECT beside_manager('headers', $$ai_describe_table('C_Order', columns => '{LineCount}')$$, '$.columns[0].computed_as');
ROLLBACK TO clean;

-- A row's name does without a hidden table: an order named by its partner, a product by its translation.
UPDATE ad_column SET isidentifier = 'Y', seqno = 99 WHERE ad_table_id = 259 AND columnname = 'C_BPartner_ID';
SELECT beside_manager('orders', :order_record, '$.child_tabs[0] ? (exists (@.rows)).rows[0][4]');
ROLLBACK TO clean;
INSERT INTO ad_table_access (ad_role_id, ad_table_id, accesstyperule, isexclude, isreadonly) VALUES (108, 312, 'A', 'Y', 'N');
SELECT part(agent, format($$ai_record_context('Sales Order', 10002, session => %L)$$, call(agent, $$ai_open_session(language => 'de_DE')$$) ->> 'session'),
			'$.child_tabs[0].rows[0][7]')
  FROM unnest('{manager,support}'::text[]) agent;
ROLLBACK TO clean;

-- A window that the role cannot open is not named beside its table.
SELECT beside_manager('accountant', $$ai_list_tables('sales order', top => 1)$$, '$.tables[0].keyvalue() ? (@.key == "name" || @.key == "window").value');
SELECT beside_manager('accountant', $$ai_model_metadata()$$, '$.tables.C_Order.defaultWindowId');

-- A masked virtual column does not show its formula.
INSERT INTO ad_column_access (ad_role_id, ad_table_id, ad_column_id, isexclude, isreadonly)
SELECT 108, 259, ad_column_id, 'Y', 'N' FROM ad_column WHERE ad_table_id = 259 AND columnname = 'LineCount';
SELECT beside_manager('support', $$ai_describe_table('C_Order', columns => '{LineCount}')$$, '$.columns[0]');
ROLLBACK TO clean;

-- A field that the window obscures shows neither its value nor the name behind it.
UPDATE ad_field SET obscuretype = '904' WHERE ad_tab_id = 31 AND name = 'Business Partner';
UPDATE ad_field SET isencrypted = 'Y' WHERE ad_tab_id = 31 AND name = 'Grand Total';
SELECT part('manager', :order_record, '$.fields[*] ? (@.label == "Business Partner" || @.label == "Bill BPartner" || @.label == "Grand Total")');
ROLLBACK TO clean;

-- Advanced tabs and fields need IsAccessAdvanced.
UPDATE ad_tab SET isadvancedtab = 'Y' WHERE ad_tab_id = 32;
UPDATE ad_field SET isadvancedfield = 'Y' WHERE ad_tab_id = 31 AND name = 'Grand Total';
SELECT part('manager', :order_window, '$.tabs[*].name'), part('manager', :order_window, '$.tabs[0].fields[*].column ? (@ == "GrandTotal")');
UPDATE ad_role SET isaccessadvanced = 'Y' WHERE ad_role_id = 102;
SELECT part('manager', :order_window, '$.tabs[*].name'), part('manager', :order_window, '$.tabs[0].fields[*].column ? (@ == "GrandTotal")');
ROLLBACK TO clean;

-- A child tab that is not linked to its parent shows no rows.
UPDATE ad_tab SET ad_table_id = 208 WHERE ad_tab_id = 32;
SELECT part('manager', :order_record, '$.child_tabs[0]');
ROLLBACK TO clean;

-- One tenant's list values and chart series are not another's.
INSERT INTO ad_ref_list (ad_ref_list_id, ad_client_id, ad_reference_id, value, name) VALUES (999999, 20, 501, 'ZZ', 'Snowed in');
SELECT beside_manager('alpine', $$ai_describe_table('C_Order', columns => '{DocStatus}')$$, '$.columns[0].values.ZZ');
INSERT INTO ad_chartdatasource (ad_chartdatasource_id, ad_client_id, ad_chart_id, name, valuecolumn, categorycolumn, fromclause)
VALUES (999999, 20, 1, 'Alpine only', 'count(*)', 'IsSOTrx', 'C_Order');
SELECT beside_manager('alpine', $$ai_chart_context('1')$$, '$.series[*].name ? (@ == "Alpine only")');
ROLLBACK TO clean;

-- What is on screen belongs to one session, which has at most 50 windows.
SELECT call('manager', 'ai_open_session()') ->> 'session' AS s, call('manager', 'ai_open_session()') ->> 'session' AS other \gset
SELECT part('manager', format($$ai_set_window_context(%s, '3', session => %L)$$, n, :'s'), '$.open'), count(*)
  FROM generate_series(1, 51) n GROUP BY 1 ORDER BY 2 DESC;
SELECT part('manager', format('ai_window_context(1, session => %L)', s), '$.table') FROM unnest(ARRAY[:'s', :'other']) s;
ROLLBACK;
