-- Finding and describing tables and windows, and exporting the model.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
BEGIN;
CREATE FUNCTION test.found(agent text, search text, session text DEFAULT NULL) RETURNS text LANGUAGE sql
RETURN (SELECT concat_ws(' WHERE ', t ->> 'name', t ->> 'filter')
		  FROM jsonb_extract_path(call(agent, format('ai_list_tables(%L, session => %L)', search, session)), 'tables', '0') t);
SELECT call('manager', $$ai_open_session(language => 'de_DE')$$) ->> 'session' AS german \gset

-- By the vocabulary, a window, a menu, a column, a name; in German
SELECT search, found('manager', search)
  FROM unnest(ARRAY['customers', 'Unpaid!', 'receivables', 'credit memo', 'Purchase Order', 'assortment', 'postal', 'c_doctype', '%AllocationH%',
					$$'); ( [a-\ :*$$]) search;
SELECT search, found('manager', search, :'german') FROM unnest('{Rechnungen,Geschäftspartner,Bestellung,Belegstatus,customers}'::text[]) search;
-- Without a session, every installed language is searched, though not for the labels of columns.
SELECT search, found('manager', search) FROM unnest('{Rechnungen,GESCHÄFTSPARTNER,Bestellung,Belegstatus}'::text[]) search;
SAVEPOINT installed;
UPDATE ad_language SET issystemlanguage = 'N';
SELECT found('manager', 'Rechnungen');
ROLLBACK TO installed;
-- Terms whose words may stand apart, and terms that count only as written
SAVEPOINT terms;
SELECT add_term('jam + jar', 'C_Payment'), add_term('"canning"', 'C_Currency'), add_term('"all of it"', 'AD_Org');
SELECT search, found('manager', search)
  FROM unnest(ARRAY['jars full of jam', 'jam', 'Canning?', 'canned', 'scanning', 'all of it', 'all of them']) search;
ROLLBACK TO terms;
-- Wordings that no term has: by a synonym, and by a word of a term, which counts only in a sentence
SELECT add_term('vendor + jam', 'C_Currency'), found('manager', 'jam suppliers');
SELECT remove_term('vendor + jam');
SELECT search, found('manager', search) FROM unnest(ARRAY['Is there a ceiling for them?', 'ceiling']) search;
-- An abbreviation in the plural
SELECT found('manager', 'POs');
-- The joins: one for a pair of tables unless the search asks for another, and none through a column that is withheld
SELECT search, jsonb_pretty(call('manager', format('ai_list_tables(%L, 2)', search)) -> 'joins')
  FROM unnest(ARRAY['C_Order C_OrderLine', 'C_Order C_BPartner', 'C_Order AD_User by sales rep', 'C_Order M_Product']) search;
SAVEPOINT masked;
SELECT add_mask('C_OrderLine', 'C_Order_ID');
SELECT call('manager', $$ai_list_tables('C_Order C_OrderLine', 2)$$) ? 'joins';
ROLLBACK TO masked;
SELECT add_term('Moolah', 'c_payment', $$IsReceipt = 'Y'$$), found('manager', 'any moolahs?');
SELECT remove_term('moolah');
SELECT call('manager', $$ai_list_tables('moolah')$$);

-- Paged, and only what the caller may read
SELECT call('catalog', 'ai_list_tables(top => 2)');
SELECT call('catalog', 'ai_list_tables(top => 2, skip => 2)');
SELECT call('warehouse', $$ai_list_tables('unpaid invoice payment', 1000)$$)::text ~ '"(C_Invoice|C_Payment|RV_OpenItem)"';

-- A table
SELECT call('support', $$ai_describe_table(' "c_orderline" ')$$);
SELECT call('manager', format($$ai_describe_table('C_Order', columns => '{docstatus,C_BPartner_Location_ID,LineCount}', session => %L)$$, :'german'));
SELECT call('manager', $$ai_describe_table('C_Invoice', 'FULL', top => 1, skip => 8)$$);
SELECT call('catalog', $$ai_describe_table('M_Product')$$) @? '$.columns[*] ? (@.foreign_table == "AD_Org")';
SELECT jsonb_path_query_array(call('manager', $$ai_describe_table('RV_BPartner')$$), '$.columns[*] ? (@.masked == true).name');
SELECT call('warehouse', c) -> 'error'
  FROM unnest(ARRAY[$$ai_describe_table('C_Invoice')$$, $$ai_describe_table('orders')$$, $$ai_describe_table('pg_authid')$$, $$ai_describe_table('')$$,
					$$ai_describe_table('M_Product', columns => '{Category}')$$, $$ai_describe_table('M_Product', 'all')$$]) c;

-- Windows, under window access; a tab that the role is not shown is absent.
SELECT call('manager', $$ai_search_windows('buying from vendors', 2)$$);
SELECT jsonb_path_query_array(call('trainee', 'ai_search_windows()'), '$.windows[*].name');
SELECT call('north', $$ai_describe_window('purchase order')$$) -> 'error';
SELECT call('manager', format($$ai_describe_window('bestellung', 'Position', session => %L)$$, :'german')) #- '{tabs,1,fields}';
SELECT call('support', $$ai_describe_window('3', 'C_OrderLine')$$) #> '{tabs,1,fields}' @> '[{"column": "PriceCost", "masked": true}]';
INSERT INTO ad_window_access (ad_role_id, ad_window_id) VALUES (103, 8);
SELECT jsonb_path_query_array(call(agent, $$ai_describe_window('Account')$$), '$.tabs[*].table') FROM unnest('{north,accountant}'::text[]) agent;

-- The export, and its etags
SELECT call('catalog', $$ai_model_metadata(include_tables => '{m_product*}', exclude_tables => '{*_Trl,M_Product}')$$) - '{generatedAt,patterns}'::text[];
SELECT call('catalog', $$ai_model_metadata('EDMX', '{M_Product,M_Product_Trl}')$$) ->> 'document';
SELECT call('catalog', $$ai_model_metadata('openapi', '{M_Product}')$$) #> '{document,components,schemas,M_Product,properties,ProductType}';
SELECT r ->> 'etag' AS whole, r -> 'tables' AS each FROM call('catalog', $$ai_model_metadata('etags')$$) r \gset
SELECT call('catalog', format($$ai_model_metadata('etags', etag => '"%s"')$$, :'whole')) - 'etag';
UPDATE ad_column SET name = '<New> & "better"' WHERE ad_table_id = 209 AND columnname = 'Name';
SELECT key FROM jsonb_each(call('catalog', format($$ai_model_metadata('etags', etag => '%s')$$, :'whole')) -> 'tables') WHERE value <> :'each'::jsonb -> key;
SELECT alter_agent('regress_catalog', max_bytes => 1024) IS NULL;
SELECT call('catalog', c) ->> 'status' FROM unnest(ARRAY['ai_model_metadata()', $$ai_describe_table('M_Product')$$, $$ai_model_metadata('yaml')$$]) c;
ROLLBACK;
