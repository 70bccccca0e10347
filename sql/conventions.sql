-- What ai_describe_table tells of signs, statuses and currencies; ai_list_functions; the accounting currency.
\pset format unaligned
\pset tuples_only on
BEGIN;
CREATE FUNCTION test.notes(name text) RETURNS SETOF text LANGUAGE sql AS $$
	SELECT note FROM jsonb_array_elements_text(call('manager', format('ai_describe_table(%L)', name)) -> 'notes') note
	 WHERE note !~ '^(Inactive|IsSOTrx|Amounts are in)'
$$;
SELECT name, notes(name) FROM unnest('{C_Invoice,Fact_Acct,C_Invoice_v,RV_OpenItem,RV_C_Invoice_Month,RV_BPartner}'::text[]) name;

-- A site's own view, with this definition.
INSERT INTO ad_table (ad_table_id, tablename, name, accesslevel, isview) VALUES (1000000, 'Z_Own', 'Own', '3', 'Y');
INSERT INTO ad_column (ad_column_id, ad_table_id, columnname, name, ad_reference_id) VALUES (1000000, 1000000, 'Amt', 'Amount', 12);
CREATE FUNCTION test.notes_on(definition text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	SET LOCAL client_min_messages = warning;
	DROP VIEW IF EXISTS adempiere.z_own;
	EXECUTE format('CREATE VIEW adempiere.z_own AS SELECT 10::numeric AS ad_client_id, amt FROM (%s) own(amt)', definition);
	RETURN (SELECT string_agg(note, E'\n') FROM notes('Z_Own') note WHERE note !~ 'C_Currency_ID|instalment');
END $$;
SELECT notes_on($$SELECT sum(GrandTotal) FROM C_Invoice WHERE DocStatus IN ('CO', 'CL', 'RE') GROUP BY C_BPartner_ID$$);
SELECT notes_on($$WITH s AS (SELECT C_Invoice_ID, Multiplier FROM C_Invoice_v WHERE DocStatus = 'CO')
				  SELECT round(LineNetAmt * Multiplier, 2) FROM s JOIN C_InvoiceLine USING (C_Invoice_ID) GROUP BY 1$$);
SELECT notes_on($$SELECT CASE IsReceipt WHEN 'Y' THEN PayAmt ELSE -PayAmt END FROM C_Payment WHERE DocStatus <> 'VO'$$);
SELECT notes_on($$SELECT LineNetAmt FROM C_InvoiceLine WHERE C_Invoice_ID IN (SELECT C_Invoice_ID FROM C_Invoice WHERE DocStatus = 'CO')$$);
SELECT notes_on($$SELECT count(GrandTotal) FROM C_Invoice_v WHERE DocStatus = 'CO' OR IsPaid = 'Y'$$);
SELECT notes_on($$SELECT OpenAmt * MultiplierAP FROM RV_OpenItem JOIN C_Invoice_v USING (C_Invoice_ID)$$);
SELECT notes_on($$SELECT GrandTotal * CASE WHEN C_DocType_ID = 5 THEN -1 ELSE 1 END FROM C_Invoice$$);
-- A test in an outer join leaves out no row, and one in a single branch only some.
SELECT notes_on($$SELECT LineNetAmt FROM C_InvoiceLine l LEFT JOIN C_Invoice i ON i.C_Invoice_ID = l.C_Invoice_ID AND DocStatus = 'CO'$$);
SELECT notes_on($$SELECT GrandTotal FROM C_Order WHERE DocStatus = 'CO' UNION ALL SELECT GrandTotal FROM C_Order$$);

-- An inactive table is in no list, so no column leads to it.
SELECT call('manager', $$ai_describe_table('M_Product', columns => '{M_Product_Category_ID}')$$) #> '{columns,0,foreign_table}';
UPDATE ad_table SET isactive = 'N' WHERE tablename = 'M_Product_Category';
SELECT call('manager', $$ai_describe_table('M_Product', columns => '{M_Product_Category_ID}')$$) #> '{columns,0,foreign_table}' IS NULL;

-- The functions that are listed are those that may be called, less those about a table that the caller may not read.
CREATE FUNCTION test.functions(agent text, search text DEFAULT NULL) RETURNS jsonb LANGUAGE sql
RETURN jsonb_path_query_array(call(agent, format('ai_list_functions(%L, 100)', search)), '$.functions[*].name');
SELECT functions('manager');
SELECT functions('manager', 'open Invoice'), functions('warehouse', 'invoice'), functions('manager', '%');
SELECT call('manager', $$ai_list_functions('invoiceOpen')$$) -> 'functions';
INSERT INTO table_override VALUES ('c_invoicepayschedule', false);
SELECT call('manager', $$ai_list_functions('invoiceOpen')$$) #> '{functions,0,arguments,1}';
INSERT INTO function_override VALUES ('invoiceopen', 2, false);
SELECT functions('manager', 'invoiceOpen');

SELECT call(agent, 'ai_whoami()') -> 'accounting' FROM unnest('{catalog,alpine}'::text[]) agent;
ROLLBACK;
