-- The kinds that come with the gateway, and their fields; tables/draft_kinds.sql describes the columns.
--
-- An update replaces these rows.  A kind or a field that the site has made under the same name stays as it is.

INSERT INTO draft_kind VALUES
	('C_Order', 'I_Order', 'DocumentNo',
	 'The next run of Import Orders takes an approved draft. '
	 'Its DocAction parameter decides the order''s status: CO completes it, and by default it is prepared.', true),
	('C_Invoice', 'I_Invoice', 'DocumentNo',
	 'The next run of Import Invoices takes an approved draft. '
	 'Its DocAction parameter decides the invoice''s status: CO completes it, and by default it is prepared.', true),
	('C_BPartner', 'I_BPartner', 'Value',
	 'The next run of Import Business Partner takes an approved draft. '
	 'Run it soon: it would update a partner who has meanwhile been given this Value or EMail.', true),
	('C_Payment', 'I_Payment', 'DocumentNo',
	 'The next run of Import Payments takes an approved draft. '
	 'Its DocAction parameter decides the payment''s status: CO completes it.', true)
	ON CONFLICT (kind) DO UPDATE SET note = excluded.note WHERE draft_kind.is_stock;

CREATE TABLE stock_field (LIKE draft_field INCLUDING DEFAULTS);

-- "only_in" is NULL for a field of both orders and invoices.
INSERT INTO stock_field
	(kind, name, position, lands_in, is_line, is_mandatory, excludes, condition, description, is_stock)
SELECT kind, name, position, kind || CASE WHEN position >= 100 THEN 'Line.' ELSE '.' END || coalesce(lands_as, name),
	   position >= 100, is_mandatory, CASE name WHEN 'M_Product_ID' THEN 'C_Charge_ID' END, condition, description, true
  FROM (VALUES
	(1, 'AD_Org_ID', NULL, NULL, true, 'r.AD_Org_ID <> 0', 'An order or invoice needs one other than 0.'),
	(2, 'IsSOTrx', NULL, NULL, true, NULL, 'Y for a sale, N for a purchase.'),
	(3, 'C_BPartner_ID', NULL, NULL, true, NULL, NULL),
	(4, 'C_BPartner_Location_ID', NULL, NULL, false,
		$$r.C_BPartner_ID::text = header ->> 'C_BPartner_ID'$$, 'One of the partner''s.'),
	(5, 'BillTo_ID', 'C_Order', 'Bill_Location_ID', false,
		$$r.C_BPartner_ID::text = header ->> 'C_BPartner_ID'$$, 'One of the partner''s locations.'),
	(6, 'AD_User_ID', NULL, NULL, false,
		$$r.C_BPartner_ID::text = header ->> 'C_BPartner_ID'$$, 'One of the partner''s contacts.'),
	(7, 'C_DocType_ID', 'C_Order', 'C_DocTypeTarget_ID', false,
		$$r.DocBaseType = CASE header ->> 'IsSOTrx' WHEN 'Y' THEN 'SOO' ELSE 'POO' END AND $$
		|| $$r.DocSubTypeSO IS DISTINCT FROM 'RM'$$,
		'An order type that fits IsSOTrx; no return.'),
	(7, 'C_DocType_ID', 'C_Invoice', 'C_DocTypeTarget_ID', false,
		$$r.DocBaseType = CASE header ->> 'IsSOTrx' WHEN 'Y' THEN 'ARI' ELSE 'API' END$$,
		'An invoice type that fits IsSOTrx; no credit memo.'),
	(8, 'DateOrdered', 'C_Order', NULL, false, NULL, NULL),
	(8, 'DateInvoiced', 'C_Invoice', NULL, false, NULL, NULL),
	(9, 'DateAcct', NULL, NULL, false, NULL, 'The document''s date by default.'),
	(10, 'SalesRep_ID', NULL, NULL, false, NULL, NULL),
	(11, 'M_PriceList_ID', NULL, NULL, false,
		$$r.IsSOPriceList = header ->> 'IsSOTrx'$$, 'One that fits IsSOTrx; it sets the currency.'),
	(12, 'C_PaymentTerm_ID', NULL, NULL, false, NULL, NULL),
	(13, 'M_Warehouse_ID', 'C_Order', NULL, false, $$r.IsInTransit <> 'Y'$$, 'One of the org''s; not in transit.'),
	(14, 'DeliveryRule', 'C_Order', NULL, false, NULL, NULL),
	(15, 'C_Project_ID', NULL, NULL, false, NULL, NULL),
	(16, 'Description', NULL, NULL, false, NULL, NULL),
	(101, 'M_Product_ID', NULL, NULL, true, NULL, 'Or give C_Charge_ID.'),
	(102, 'C_Charge_ID', NULL, NULL, false, NULL, NULL),
	(103, 'QtyOrdered', 'C_Order', NULL, true, NULL, NULL),
	(103, 'QtyOrdered', 'C_Invoice', 'QtyInvoiced', true, NULL, NULL),
	(104, 'PriceActual', NULL, NULL, false, NULL, 'Leave it out for the ERP''s price.'),
	(105, 'C_Tax_ID', NULL, NULL, false, NULL, NULL),
	(106, 'LineDescription', NULL, 'Description', false, NULL, NULL)
	   ) f(position, name, only_in, lands_as, is_mandatory, condition, description)
  JOIN (VALUES ('C_Order'), ('C_Invoice')) k(kind) ON kind = coalesce(only_in, kind);

-- Left to itself, the import would take the newest location and warehouse, even an inactive one; make whoever runs it
-- the sales rep; date the document on its own day; and ignore the partner's settings.  So we choose, and show.
UPDATE stock_field f
   SET preference = v.preference, default_sql = v.default_sql, must_resolve = v.must_resolve
  FROM (VALUES
	('C_BPartner_Location_ID', 'C_Order', true, 'r.IsShipTo DESC', NULL),
	('C_BPartner_Location_ID', 'C_Invoice', true, 'r.IsBillTo DESC', NULL),
	('BillTo_ID', NULL, true, 'r.IsBillTo DESC', ARRAY['header.C_BPartner_Location_ID']),
	('C_DocType_ID', NULL, true, $$r.IsDefault DESC, r.DocSubTypeSO = 'SO' DESC NULLS LAST$$, NULL),
	('DateOrdered', NULL, false, NULL, ARRAY['current_date']),
	('DateInvoiced', NULL, false, NULL, ARRAY['current_date']),
	('DateAcct', 'C_Order', false, NULL, ARRAY['header.DateOrdered']),
	('DateAcct', 'C_Invoice', false, NULL, ARRAY['header.DateInvoiced']),
	('SalesRep_ID', NULL, false, 'r.AD_Client_ID DESC', ARRAY[
		'SELECT SalesRep_ID FROM C_BPartner WHERE C_BPartner_ID = header.C_BPartner_ID', 'header.drafted_for']),
	('M_PriceList_ID', NULL, false, 'r.IsDefault DESC', ARRAY[
		$$SELECT CASE header.IsSOTrx WHEN 'Y' THEN M_PriceList_ID ELSE PO_PriceList_ID END
			FROM C_BPartner WHERE C_BPartner_ID = header.C_BPartner_ID$$,
		$$SELECT CASE header.IsSOTrx WHEN 'Y' THEN g.M_PriceList_ID ELSE g.PO_PriceList_ID END
			FROM C_BPartner p JOIN C_BP_Group g USING (C_BP_Group_ID) WHERE p.C_BPartner_ID = header.C_BPartner_ID$$]),
	('C_PaymentTerm_ID', NULL, false, 'r.IsDefault DESC', ARRAY[
		$$SELECT CASE header.IsSOTrx WHEN 'Y' THEN C_PaymentTerm_ID ELSE PO_PaymentTerm_ID END
			FROM C_BPartner WHERE C_BPartner_ID = header.C_BPartner_ID$$]),
	('M_Warehouse_ID', NULL, true, $$r.AD_Org_ID::text = header ->> 'AD_Org_ID' DESC$$, ARRAY[
		'SELECT M_Warehouse_ID FROM AD_OrgInfo WHERE AD_Org_ID = header.AD_Org_ID']),
	('DeliveryRule', NULL, false, NULL, ARRAY[
		$$SELECT DeliveryRule FROM C_BPartner WHERE C_BPartner_ID = header.C_BPartner_ID AND header.IsSOTrx = 'Y'$$,
		$$'A'$$])
	   ) v(name, only_in, must_resolve, preference, default_sql)
 WHERE f.name = v.name AND f.kind = coalesce(only_in, f.kind);
UPDATE stock_field SET also_sets = '{Bill_BPartner_ID}' WHERE kind = 'C_Order' AND name = 'C_BPartner_ID';
UPDATE stock_field SET description = 'One on the order''s price list. Or give C_Charge_ID.'
 WHERE kind = 'C_Order' AND name = 'M_Product_ID';
UPDATE stock_field SET needs = '{PriceActual}' WHERE name = 'C_Charge_ID';

-- The import drops an address that lacks its street, city or country.
INSERT INTO stock_field
	(kind, name, position, lands_in, is_mandatory, is_unique, default_value, needs, description, is_stock)
SELECT 'C_BPartner', name, position, coalesce(lands_in, 'C_BPartner.' || name), position <= 3,
	   name IN ('Value', 'EMail'), CASE name WHEN 'AD_Org_ID' THEN jsonb '0' END, needs::text[], description, true
  FROM (VALUES
	(1, 'AD_Org_ID', NULL, '{}', 'By default 0, for all orgs, or else one that the role may write.'),
	(2, 'Value', NULL, '{}', 'A search key that no partner has.'),
	(3, 'Name', NULL, '{}', NULL),
	(4, 'Name2', NULL, '{}', NULL),
	(5, 'Description', NULL, '{}', NULL),
	(6, 'C_BP_Group_ID', NULL, '{}', NULL),
	(7, 'IsCustomer', NULL, '{}', 'Y or N. One that is no vendor is a customer in any case.'),
	(8, 'IsVendor', NULL, '{}', NULL),
	(9, 'TaxID', NULL, '{}', NULL),
	(10, 'Address1', 'C_Location.Address1', '{City,C_Country_ID}', NULL),
	(11, 'Address2', 'C_Location.Address2', '{Address1}', NULL),
	(12, 'Postal', 'C_Location.Postal', '{Address1}', NULL),
	(13, 'City', 'C_Location.City', '{Address1}', NULL),
	(14, 'C_Region_ID', 'C_Location.C_Region_ID', '{Address1}', NULL),
	(15, 'C_Country_ID', 'C_Location.C_Country_ID', '{Address1}', NULL),
	(16, 'Phone', 'C_BPartner_Location.Phone', '{Address1}', NULL),
	(17, 'ContactName', 'AD_User.Name', '{}', NULL),
	(18, 'EMail', 'AD_User.EMail', '{}', 'The contact''s; one that no user has.')
	   ) f(position, name, lands_in, needs, description);

UPDATE stock_field SET condition = $$r.C_Country_ID::text = header ->> 'C_Country_ID'$$,
	   description = 'One of the country''s.'
 WHERE name = 'C_Region_ID';
UPDATE stock_field SET condition = $$r.HasRegion <> 'Y' OR header ->> 'C_Region_ID' IS NOT NULL$$,
	   description = 'One that has regions needs C_Region_ID too.'
 WHERE name = 'C_Country_ID';
UPDATE stock_field SET preference = 'r.AD_Org_ID' WHERE kind = 'C_BPartner' AND name = 'AD_Org_ID';
UPDATE stock_field SET default_sql = ARRAY[$$SELECT max(C_BP_Group_ID) FROM C_BP_Group WHERE IsDefault = 'Y'$$]
 WHERE name = 'C_BP_Group_ID';
UPDATE stock_field SET default_sql = ARRAY[$$CASE header.IsVendor WHEN 'Y' THEN 'N' ELSE 'Y' END$$]
 WHERE name = 'IsCustomer';

-- A payment's direction is that of its document type, its accounting date is its date, and its org is its bank
-- account's, if that has one.  A charge would clear the invoice.
INSERT INTO stock_field
	(kind, name, position, lands_in, is_mandatory, must_resolve, excludes, condition, preference, default_sql,
	 description, is_stock)
SELECT 'C_Payment', name, position, 'C_Payment.' || name, position <= 6, name = 'C_Currency_ID',
	   CASE name WHEN 'C_Charge_ID' THEN 'C_Invoice_ID' END, condition, preference, default_sql, description, true
  FROM (VALUES
	(1, 'AD_Org_ID', 'r.AD_Org_ID <> 0', NULL, NULL, 'A payment needs one other than 0.'),
	(2, 'IsReceipt', NULL, NULL, NULL, 'Y for money that comes in, N for money that goes out.'),
	(3, 'C_BPartner_ID', NULL, NULL, NULL, NULL),
	(4, 'PayAmt', NULL, NULL, NULL, NULL),
	(5, 'C_DocType_ID',
		$$r.DocBaseType = CASE header ->> 'IsReceipt' WHEN 'Y' THEN 'ARR' ELSE 'APP' END
		  AND r.IsSOTrx = header ->> 'IsReceipt'$$, 'r.IsDefault DESC', NULL, 'A payment type that fits IsReceipt.'),
	(6, 'C_BankAccount_ID', $$r.AD_Org_ID::text IN ('0', header ->> 'AD_Org_ID')$$, 'r.IsDefault DESC', NULL,
		'One of the org''s, or of all orgs.'),
	(7, 'C_Invoice_ID',
		$$r.C_BPartner_ID::text = header ->> 'C_BPartner_ID' AND r.IsSOTrx = header ->> 'IsReceipt'
		  AND r.DocStatus IN ('CO', 'CL') AND r.IsPaid = 'N'$$, NULL, NULL,
		'A completed, unpaid one of the partner''s: of a sale for a receipt, else of a purchase.'),
	(8, 'C_Charge_ID', NULL, NULL, NULL, NULL),
	(9, 'C_Currency_ID', NULL, NULL, ARRAY[
		'SELECT C_Currency_ID FROM C_Invoice WHERE C_Invoice_ID = header.C_Invoice_ID',
		'SELECT C_Currency_ID FROM C_BankAccount WHERE C_BankAccount_ID = header.C_BankAccount_ID'],
		'By default the invoice''s, or else the bank account''s.'),
	(10, 'DateTrx', NULL, NULL, ARRAY['current_date'], NULL),
	(11, 'TenderType', NULL, NULL, ARRAY[$$'K'$$], NULL),
	(12, 'CheckNo', NULL, NULL, NULL, NULL),
	(13, 'Description', NULL, NULL, NULL, NULL)
	   ) f(position, name, condition, preference, default_sql, description);

DELETE FROM draft_field WHERE is_stock;
INSERT INTO draft_field SELECT f.* FROM stock_field f JOIN draft_kind k USING (kind) WHERE k.is_stock
	ON CONFLICT DO NOTHING;
DROP TABLE stock_field;
