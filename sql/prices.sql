-- ai_price, and the amounts of a draft.  The price lists are in test/sample/prices.sql.
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never
BEGIN;
SET LOCAL client_min_messages = warning;
\set ECHO none
\i test/sample/prices.sql
\set ECHO all

-- These fields of the answer, or the fault.
CREATE FUNCTION test.price(fields text, arguments text, agent text DEFAULT 'manager') RETURNS text LANGUAGE sql AS $$
	WITH result AS MATERIALIZED (SELECT call(agent, format('ai_price(%s)', arguments)) r)
	SELECT coalesce(r ->> 'status' || ': ' || (r #>> '{error,message}'),
					(SELECT string_agg(coalesce(r #>> string_to_array(f, '.'), '-'), ' | ') FROM string_to_table(fields, ' ') f))
	  FROM result
$$;
\set price '''price list_price limit_price price_source'''
\set tax '''tax.name net tax_amount total note'''

SELECT jsonb_pretty(call('manager', $$ai_price('Anchor Builders', 'Claw Hammer', '3', '2025-06-01')$$));

-- The newest active version that has begun and has the product; then the base list
SELECT day, price(:price, format('''1001'', ''1001'', date => %L', day))
  FROM unnest('{2023-12-31,2024-12-31,2025-01-01,2025-03-01}'::text[]) day;
SELECT price(:price, $$'1001', '1004'$$);
SELECT price(:price, $$'1001', '1006', date => '2025-06-01'$$);
SELECT price(:price, $$'1003', '1001'$$);
SELECT price(:price, $$'1003', '1003'$$);
SELECT price('price price_list.name tax.name', $$'1012', '1001', purchase => true$$);

-- Quantity breaks: the partner's own first, and no discount on top
SELECT partner, n, price(:price, format('%L, ''1005'', %L', partner, n))
  FROM unnest('{1001,1004}'::text[]) partner, unnest('{4,10,50}'::int[]) n;

-- Discount schemas: the partner's own percentage, then the breaks of its group's schema
SELECT price(:price, $$'1005', '1001'$$);
SELECT product, n, price('price price_source', format('''1002'', %L, %L', product, n))
  FROM (VALUES (1001, 9), (1001, 10), (1003, 10), (1003, 100), (1005, 9)) v(product, n);
SAVEPOINT whole;
UPDATE M_DiscountSchema SET IsQuantityBased = 'N';
SELECT price('price', $$'1002', '1001', '4'$$);
SELECT price('price', $$'1002', '1001', '5'$$);
UPDATE M_DiscountSchema SET CumulativeLevel = 'D';
SELECT price('price', $$'1002', '1001', '500'$$);
ROLLBACK TO whole;

-- Components: each of the three prices by itself
SELECT price(:price, $$'1001', 'Chisel Set'$$);
SELECT price(:price, $$'1001', 'Table Saw'$$);
UPDATE M_Product SET IsVerified = 'N', IsBOMPriceOverride = 'N' WHERE M_Product_ID = 1002;
SELECT price('price', $$'1001', 'Chisel Set'$$);
SELECT price('price', $$'1001', 'Table Saw'$$);
ROLLBACK TO whole;
UPDATE PP_Product_BOMLine SET M_Product_ID = 1007 WHERE M_Product_ID = 1001;
SELECT price('price', $$'1001', 'Table Saw'$$);
ROLLBACK TO whole;

-- Tax: by destination unless collected, by region and date, by postal code, exempt, and the default
SELECT price(:tax, $$'1006', '1001'$$);
SELECT price(:tax, $$'1006', '1001', pickup => 'pier store'$$);
SELECT price(:tax, $$'1003', '1001', date => '2025-12-31'$$);
SELECT price(:tax, $$'1003', '1001', date => '2026-01-01'$$);
SELECT price(:tax, $$'1004', '1001'$$);
SELECT price(:tax, $$'1005', '1001'$$);
SELECT price('tax.name tax.source', $$'1006', '1004'$$);
-- Each part of a summary tax is rounded; a list may include the tax
SELECT price(:tax, $$'1001', '1009', '0.85'$$);
SELECT price(:tax, $$'1001', '1001', '2', price_list => 'shop'$$);
UPDATE C_Tax SET C_TaxProvider_ID = 1;
SELECT price(:tax, $$'1001', '1001'$$);
ROLLBACK TO whole;

-- As models write it, and what cannot be meant
SELECT call('manager', $$ai_call_tool('ai_price', '{"partner": " bp1001 ", "product": 1001, "quantity": 3.0, "date": "June 1, 2025", "org": ""}')$$)
	 = call('manager', $$ai_price('Anchor Builders', 'Claw Hammer', '3', '2025-06-01')$$);
SELECT price('price', '''1001'', ''1001'', ' || arguments) FROM unnest(ARRAY[
	$$'1,000'$$, $$'0'$$, $$'-1'$$, $$'1.5'$$, $$price_list => 'Buying'$$, $$price_list => 'x''; --'$$,
	$$location => 'Kiel'$$, $$pickup => 'PIER', purchase => true$$]) arguments;

-- The caller's rules: another tenant, a hidden partner or product, a table, other orgs
SELECT price('price', $$'1001', '1001'$$, 'alpine');
SELECT price('price', $$'1007', '1001'$$, 'accountant');
SELECT price('price', $$'1001', '1008'$$, 'accountant');
SELECT price('price', $$'1001', '1001'$$, 'catalog');
UPDATE M_ProductPrice SET AD_Org_ID = 121 WHERE M_PriceList_Version_ID = 12;
SELECT price('price partial note', $$'1001', '1001'$$, 'north');
ROLLBACK TO whole;
-- A hidden component stays out of a sum, and a hidden product does not stop the discounts of others.
SELECT price('price', $$'1001', 'Table Saw'$$, 'accountant');
UPDATE AD_Record_Access SET IsDependentEntities = 'Y' WHERE Record_ID = 1008;
SELECT price('price', $$'1001', 'Table Saw'$$, 'accountant');
SELECT price('price', $$'1002', '1001', '10'$$, 'accountant');
ROLLBACK TO whole;

-- A rule that may hide a row is a refusal, whether or not it does.
CREATE FUNCTION test.price_under(statement text, fields text, arguments text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE statement;
	RAISE USING MESSAGE = price(fields, arguments);
EXCEPTION WHEN raise_exception THEN
	RETURN SQLERRM;
END $$;
SELECT price_under(format($$INSERT INTO AD_TableValRule (AD_Client_ID, AD_Role_ID, AD_Table_ID, Code)
							SELECT 10, 102, AD_Table_ID, 'AD_Org_ID < 999' FROM AD_Table WHERE TableName = %L$$, t),
				   'price total note', $$'1002', 'Chisel Set', '10'$$)
  FROM unnest('{M_PriceList_Version,M_ProductPrice,M_ProductPriceVendorBreak,M_DiscountSchemaBreak,PP_Product_BOM,
				PP_Product_BOMLine,C_Tax,C_TaxPostal,C_CountryGroupCountry}'::text[]) t;

-- A mask stops what depends on it, and no more.
SELECT c, price_under(format('SELECT add_mask(%L, %L)', t, c), 'price list_price limit_price discount total redacted note',
					  $$'1005', 'Chisel Set'$$)
  FROM (VALUES ('M_ProductPrice', 'PriceLimit'), ('M_ProductPrice', 'PriceList'), ('M_ProductPrice', 'PriceStd'),
			   ('C_BPartner', 'FlatDiscount'), ('PP_Product_BOMLine', 'QtyBOM'), ('C_Tax', 'Rate')) v(t, c);

-- A draft's totals, each line's price, discount, net and tax, and what is unusual in its lines
SELECT grant_draft('regress_manager', 'C_Order') IS NULL;
CREATE FUNCTION test.appraise(changes jsonb, lines jsonb) RETURNS SETOF text LANGUAGE sql AS $$
	WITH result AS MATERIALIZED (SELECT call('manager', format('ai_draft(''C_Order'', %L, dry_run => true)',
		'{"AD_Org_ID": 111, "C_BPartner_ID": 1001, "IsSOTrx": "Y", "DateOrdered": "2025-06-01"}' || changes
		|| jsonb_build_object('lines', (
			SELECT jsonb_agg(jsonb_build_object('M_Product_ID', l -> 0, 'QtyOrdered', l -> 1, 'PriceActual', l -> 2))
			  FROM jsonb_array_elements(lines) l)))) r)
	SELECT concat_ws(' ', r #>> '{error,message}', r ->> 'net', r ->> 'tax', r ->> 'total', r ->> 'currency') FROM result
	UNION ALL
	SELECT concat_ws(' | ', l ->> 'price', l ->> 'discount', l ->> 'net', l ->> 'tax', l ->> 'tax_name')
	  FROM result, jsonb_array_elements(r -> 'lines') l
	UNION ALL
	SELECT concat_ws(': ', u ->> 'line', u ->> 'message') FROM result, jsonb_array_elements(r -> 'unusual') u
	 WHERE u ? 'line' OR u ->> 'message' ~ 'not known'
$$;
SELECT appraise('{}', '[[1001, 2], [1005, 1, 125], [1009, 0.85], [1001, 2], [1003, 1, 0.01]]');
SELECT appraise('{"C_BPartner_ID": 1006}', '[[1001, 2]]');
SELECT appraise('{"M_PriceList_ID": 3}', '[[1001, 2], [1009, 1]]');
-- Three taxes of 1.005 each, by line and then on the sum
SELECT appraise('{}', '[[1001, 1, 20.1], [1001, 1, 20.1], [1001, 1, 20.1]]') LIMIT 1;
UPDATE C_Tax SET IsDocumentLevel = 'Y';
SELECT appraise('{}', '[[1001, 1, 20.1], [1001, 1, 20.1], [1001, 1, 20.1]]') LIMIT 1;
-- With its own price, a draft tells nothing of a masked one.
SELECT add_mask('M_ProductPrice', 'PriceStd') IS NULL;
SELECT appraise('{}', '[[1001, 2, 1]]');
SELECT appraise('{}', '[[1001, 2]]');
ROLLBACK TO whole;

-- An agent that may read one row at a time gets the same.
SELECT alter_agent('regress_manager', default_rows => 1, max_rows => 1) IS NULL;
SELECT price(:price, $$'1001', 'Table Saw'$$);
SELECT price(:tax, $$'1001', '1009', '0.85'$$);
ROLLBACK;
