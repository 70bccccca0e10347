-- The default list: the tables under a role's views, the settings of its tables, and the views over them.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
BEGIN;
CREATE FUNCTION test.declare(id integer, name text) RETURNS void LANGUAGE sql AS $$
	INSERT INTO ad_table (ad_table_id, tablename, name, accesslevel, isview)
	SELECT id, name, name, '3', CASE relkind WHEN 'v' THEN 'Y' ELSE 'N' END FROM pg_class WHERE oid = name::regclass;
	INSERT INTO ad_column (ad_column_id, ad_table_id, columnname, name, ad_reference_id)
	SELECT id * 100 + attnum, id, replace(replace(attname, 'ad_client_id', 'AD_Client_ID'), 'ad_org_id', 'AD_Org_ID'), attname, 10
	  FROM pg_attribute WHERE attrelid = name::regclass AND attnum > 0;
$$;
CREATE FUNCTION test.drawn(pattern text) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT entry FROM json_array_elements_text(alter_agent('regress_implied', clear => '{tables}') -> 'tables') entry
			  WHERE entry ~ pattern);
SELECT create_agent('regress_implied', 'North Sales') IS NULL;

-- A table under a view that a tab shows, with the columns that the view reads
CREATE TABLE adempiere.x_stockonhand (ad_client_id numeric, ad_org_id numeric, qty numeric, cost numeric);
CREATE VIEW adempiere.x_inner AS SELECT ad_client_id, ad_org_id, qty FROM x_stockonhand;
CREATE VIEW adempiere.x_stock AS SELECT * FROM x_inner;
SELECT test.declare(9001, 'X_StockOnHand'), test.declare(9002, 'X_Stock');
SELECT drawn('^X_');
INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id) VALUES (39, 3, 90, 1, 'Stock', 9002);
SELECT drawn('^X_');
SELECT why FROM agent_reach('regress_implied') WHERE table_name = 'X_StockOnHand';
SAVEPOINT shown;
-- Not if the tab is personal, or hidden
UPDATE ad_tab SET whereclause = 'CreatedBy = @#AD_User_ID@' WHERE ad_tab_id = 39;
SELECT drawn('^X_');
UPDATE ad_tab SET whereclause = NULL, displaylogic = '1=2' WHERE ad_tab_id = 39;
SELECT drawn('^X_');
ROLLBACK TO shown;
-- Not if the view has a mask, or a field withdrawn, that the table would give back
SELECT add_mask('X_Stock', 'qty');
SELECT drawn('^X_');
ROLLBACK TO shown;
INSERT INTO ad_field (ad_field_id, ad_tab_id, ad_column_id, name, seqno) VALUES (3901, 39, 900203, 'Qty', 10);
INSERT INTO ad_userdef_win (ad_userdef_win_id, ad_client_id, ad_window_id) VALUES (1, 10, 3);
INSERT INTO ad_userdef_tab (ad_userdef_tab_id, ad_userdef_win_id, ad_tab_id) VALUES (1, 1, 39);
INSERT INTO ad_userdef_field (ad_userdef_field_id, ad_userdef_tab_id, ad_field_id, isdisplayed) VALUES (1, 1, 3901, 'N');
SELECT drawn('^X_');
ROLLBACK TO shown;
-- Not if the view has a row rule that the table lacks, or is closed
INSERT INTO ad_record_access (ad_client_id, ad_role_id, ad_table_id, record_id, isexclude, isreadonly, isdependententities)
SELECT 10, 103, ad_table_id, 1007, 'Y', 'N', 'Y' FROM ad_table WHERE tablename = 'C_BPartner';
CREATE OR REPLACE VIEW adempiere.x_stock AS SELECT *, 1007::numeric AS c_bpartner_id FROM x_inner;
INSERT INTO ad_column (ad_column_id, ad_table_id, columnname, name, ad_reference_id)
VALUES (900204, 9002, 'C_BPartner_ID', 'Partner', 19);
SELECT drawn('^X_');
ROLLBACK TO shown;
SELECT close_table('X_Stock');
SELECT drawn('^X_');
ROLLBACK TO shown;
-- Not if it has a window of its own, which the role lacks
INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id) VALUES (89, 8, 90, 1, 'Stock', 9001);
SELECT drawn('^X_');
ROLLBACK TO shown;
-- In a database without its views, by its name
DROP VIEW x_stock;
SELECT drawn('^X_');
ROLLBACK TO shown;

-- Views over its tables: not one that reads another table, a part of one, no table, or a function that is not vetted
CREATE FUNCTION adempiere.x_peek() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM fact_acct';
CREATE VIEW adempiere.y_orders AS SELECT ad_client_id, ad_org_id, daysBetween(getDate(), dateordered) FROM c_order;
CREATE VIEW adempiere.y_other AS SELECT o.ad_client_id, o.ad_org_id FROM y_orders o, c_elementvalue;
CREATE VIEW adempiere.y_part AS SELECT ad_client_id, ad_org_id, cost FROM x_stockonhand;
CREATE VIEW adempiere.y_none AS SELECT 10::numeric AS ad_client_id, 0::numeric AS ad_org_id;
CREATE VIEW adempiere.y_peek AS SELECT ad_client_id, ad_org_id, x_peek() FROM c_order;
SELECT count(test.declare(9010 + n::integer, name))
  FROM unnest('{Y_Orders,Y_Other,Y_Part,Y_None,Y_Peek}'::text[]) WITH ORDINALITY v(name, n);
SELECT drawn('^Y_');
-- A vetted function must have its keys in those tables too.
SELECT vet_function('x_peek', '{}');
SELECT drawn('^Y_');
CREATE FUNCTION adempiere.x_balance(numeric) RETURNS numeric LANGUAGE sql AS 'SELECT 1';
CREATE OR REPLACE VIEW adempiere.y_peek AS SELECT ad_client_id, ad_org_id, x_balance(1)::bigint AS x_peek FROM c_order;
SELECT vet_function('x_balance', '{C_ElementValue}');
SELECT drawn('^Y_');
-- A view that is held back stays so.
INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id, whereclause)
VALUES (38, 3, 80, 1, 'Mine', 9011, 'SalesRep_ID = @#AD_User_ID@');
SELECT drawn('^Y_');
ROLLBACK TO shown;

-- A setting comes with the table that it applies to, unless it is held back.
SELECT drawn('^C_(Currency|Conversion_Rate)$');
INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id, displaylogic)
SELECT 38, 3, 80, 1, 'Rates', ad_table_id, '1=2' FROM ad_table WHERE tablename = 'C_Conversion_Rate';
SELECT drawn('^C_(Currency|Conversion_Rate)$');
ROLLBACK TO shown;
-- It does not come with a table that is held back.
INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id, displaylogic)
SELECT 38, 3, 80, 1, 'Currencies', ad_table_id, '1=2' FROM ad_table WHERE tablename = 'C_Currency';
SELECT drawn('^C_(Currency|Conversion_Rate)$');
ROLLBACK;
