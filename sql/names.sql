-- A wrong name gets the right one.
\pset tuples_only
\pset format unaligned
BEGIN;
CREATE FUNCTION hint(sql text) RETURNS text LANGUAGE sql
RETURN ai_secure_query(sql) -> 'error' ->> 'hint';

-- A site's own tables
CREATE TABLE adempiere.XX_Van (XX_Van_ID numeric PRIMARY KEY, AD_Client_ID numeric, AD_Org_ID numeric, C_BPartner_ID numeric,
	PlateNo text, DateInspected date);
INSERT INTO AD_Table SELECT (jsonb_populate_record(t, '{"ad_table_id": 990001, "tablename": "XX_Van",
	"name": "Delivery Vehicle", "ad_table_uu": null}')).* FROM AD_Table t WHERE TableName = 'C_BPartner';
INSERT INTO AD_Column
SELECT (jsonb_populate_record(c, jsonb_build_object('ad_column_id', 990000 + n, 'ad_table_id', 990001,
		'columnname', own, 'name', label, 'ad_column_uu', NULL))).*
  FROM AD_Column c JOIN AD_Table t USING (AD_Table_ID),
	   (VALUES (1, 'PlateNo', 'Registration Mark'), (2, 'DateInspected', 'Checked')) v(n, own, label)
 WHERE TableName = 'C_BPartner' AND ColumnName = 'Name';
SET SESSION AUTHORIZATION regress_manager;
SELECT sql, hint(sql) FROM unnest(ARRAY[
	'SELECT platenumber FROM XX_Van', 'SELECT inspection_date FROM XX_Van', 'SELECT RegistrationMark FROM XX_Van',
	'SELECT 1 FROM vans', 'SELECT 1 FROM DeliveryVehicles']) sql;

-- Word order, abbreviations, synonyms and slips
SELECT sql, hint(sql) FROM unnest(ARRAY[
	'SELECT DocumentNumber FROM C_Invoice', 'SELECT InvoiceDate FROM C_Invoice', 'SELECT Amount FROM C_Invoice',
	'SELECT Amount FROM C_Payment', 'SELECT customer_id FROM C_Order', 'SELECT id FROM C_OrderLine',
	'SELECT is_supplier FROM C_BPartner', 'SELECT nmae FROM C_BPartner']) sql;

-- Neighbours
SELECT sql, hint(sql) FROM unnest(ARRAY[
	'SELECT Email FROM C_BPartner', 'SELECT p.QtyOrdered FROM C_Order p', 'SELECT DueDate FROM C_Invoice',
	'SELECT customer_name FROM C_Order o', 'SELECT order_number FROM C_OrderLine']) sql;

-- Aliases, subqueries and USING
SELECT sql, hint(sql) FROM unnest(ARRAY[
	'SELECT o.Name FROM C_Order o JOIN C_BPartner b USING (C_BPartner_ID)',
	'WITH t AS (SELECT * FROM C_Invoice) SELECT InvoiceDate FROM t',
	'SELECT GrandTotal FROM (SELECT DocumentNo FROM C_Order) t',
	'SELECT sum(TotalLines) AS total FROM C_Order HAVING total > 0',
	'SELECT 1 FROM C_Order JOIN C_BPartner USING (customer_id)']) sql;

-- Tables; and nothing where nothing fits
SELECT sql, hint(sql) FROM unnest(ARRAY[
	'SELECT 1 FROM customers', 'SELECT 1 FROM order_items', 'SELECT 1 FROM unpaid_invoices', 'SELECT 1 FROM weather',
	'SELECT shoe_size FROM C_BPartner', 'SELECT nothing']) sql;

-- The other tools that take names
SELECT ai_describe_table('suppliers') -> 'error' ->> 'hint';
SELECT ai_search_records('C_Invoice', filter => 'InvoiceNumber eq ''1''') -> 'error' ->> 'hint';

-- Nothing that is masked or closed is named: not in a view, not as a neighbour.
SELECT hint('SELECT QtyOrdered FROM M_Product');
SELECT hint('SELECT vat_number FROM C_BPartner'), hint('SELECT BPTaxI FROM RV_BPartner');
SELECT hint('SELECT Rating FROM C_Order');
SELECT hint('SELECT vat_number FROM (SELECT * FROM C_BPartner) t'), hint('SELECT taxi FROM (SELECT * FROM C_BPartner) t');
SET SESSION AUTHORIZATION regress_support;
SELECT hint('SELECT Rating FROM C_Order');
SET SESSION AUTHORIZATION regress_catalog;
SELECT hint('SELECT 1 FROM customers'), hint('SELECT QtyOrdered FROM M_Product');
-- Nor in a join, or in the filter of a table.
RESET SESSION AUTHORIZATION;
SELECT add_mask('C_Order', 'C_BPartner_ID'), add_mask('C_BPartner', 'IsCustomer');
INSERT INTO vocabulary (term, table_name, filter) VALUES ('hot goods', 'M_Product', 'EXISTS (SELECT FROM C_OrderLine)');
SET SESSION AUTHORIZATION regress_manager;
SELECT hint('SELECT IsVendor FROM C_Order'), hint('SELECT 1 FROM customers'), hint('SELECT 1 FROM hot_goods');
SET SESSION AUTHORIZATION regress_catalog;
SELECT hint('SELECT 1 FROM hot_goods');
ROLLBACK;
