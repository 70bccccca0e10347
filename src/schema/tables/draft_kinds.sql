-- What can be drafted.  A kind is only these rows: types, lengths, lists and
-- foreign tables come from the dictionary's entry for its import table.

CREATE TABLE draft_kind (
	kind			text PRIMARY KEY,	-- the table in which the import makes a record
	import_table	text NOT NULL,
	found_by		text NOT NULL,		-- a column of both; if it is no field, approval numbers it
	note			text NOT NULL,		-- for the approver
	is_stock		boolean NOT NULL DEFAULT false
);
SELECT pg_extension_config_dump('draft_kind', 'WHERE NOT is_stock');

-- A column that is not listed here cannot be drafted.
CREATE TABLE draft_field (
	kind			text REFERENCES draft_kind ON DELETE CASCADE,
	name			text,				-- a column of the import table
	position		integer NOT NULL,
	lands_in		text NOT NULL,		-- Table.Column, which the role must be able to write
	is_line			boolean NOT NULL DEFAULT false,
	is_mandatory	boolean NOT NULL DEFAULT false,
	is_unique		boolean NOT NULL DEFAULT false,	-- the import would update a record that has the value
	default_value	jsonb,
	excludes		text,				-- a field that may be given in its place, and not with it
	needs			text[] NOT NULL DEFAULT '{}',
	condition		text,				-- SQL on the row "r" that it refers to, and the JSON "header"
	condition_reads	text[],				-- further tables; it is skipped for a caller who may not read them
	preference		text,				-- an ORDER BY; of the rows that fit, the first is the default
	description		text,				-- for the model; says what the condition is
	is_stock		boolean NOT NULL DEFAULT false,
	PRIMARY KEY (kind, name)
);
SELECT pg_extension_config_dump('draft_field', 'WHERE NOT is_stock');

INSERT INTO draft_kind VALUES
	('C_Order', 'I_Order', 'DocumentNo',
	 'The next run of Import Orders takes an approved draft. '
	 'Its DocAction parameter decides the order''s status: CO completes it, and by default it is prepared.', true),
	('C_Invoice', 'I_Invoice', 'DocumentNo',
	 'The next run of Import Invoices takes an approved draft. '
	 'Its DocAction parameter decides the invoice''s status: CO completes it, and by default it is prepared.', true),
	('C_BPartner', 'I_BPartner', 'Value',
	 'The next run of Import Business Partner takes an approved draft. '
	 'Run it soon: it would update a partner who has meanwhile been given this Value or EMail.', true);

-- "only_in" is NULL for a field of both orders and invoices.
INSERT INTO draft_field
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
	(9, 'DateAcct', 'C_Invoice', NULL, false, NULL, 'The day of the import by default.'),
	(10, 'SalesRep_ID', NULL, NULL, false, NULL, NULL),
	(11, 'M_PriceList_ID', NULL, NULL, false,
		$$r.IsSOPriceList = header ->> 'IsSOTrx'$$, 'One that fits IsSOTrx; it sets the currency.'),
	(12, 'C_PaymentTerm_ID', NULL, NULL, false, NULL, NULL),
	(13, 'M_Warehouse_ID', 'C_Order', NULL, false, NULL, NULL),
	(14, 'DeliveryRule', 'C_Order', NULL, false, NULL, NULL),
	(15, 'C_Project_ID', NULL, NULL, false, NULL, NULL),
	(16, 'Description', NULL, NULL, false, NULL, NULL),
	(101, 'M_Product_ID', NULL, NULL, true, NULL, 'Or give C_Charge_ID.'),
	(102, 'C_Charge_ID', NULL, NULL, false, NULL, NULL),
	(103, 'QtyOrdered', 'C_Order', NULL, true, NULL, NULL),
	(103, 'QtyOrdered', 'C_Invoice', 'QtyInvoiced', true, NULL, NULL),
	(104, 'PriceActual', NULL, NULL, false, NULL, 'Leave it out for the list price.'),
	(105, 'C_Tax_ID', NULL, NULL, false, NULL, NULL),
	(106, 'LineDescription', NULL, 'Description', false, NULL, NULL)
	   ) f(position, name, only_in, lands_as, is_mandatory, condition, description)
  JOIN (VALUES ('C_Order'), ('C_Invoice')) k(kind) ON kind = coalesce(only_in, kind);

-- The import would ignore the partner's price list and terms, and knows no
-- document type unless one is marked as the default.  So we choose, and show.
UPDATE draft_field SET preference = $$r.IsDefault DESC, r.DocSubTypeSO = 'SO' DESC NULLS LAST$$
 WHERE name = 'C_DocType_ID';
UPDATE draft_field
   SET preference = format(
	$$r.%s = (SELECT CASE header ->> 'IsSOTrx' WHEN 'Y' THEN p.%1$s ELSE p.%s END FROM C_BPartner p
									  WHERE p.C_BPartner_ID = (header ->> 'C_BPartner_ID')::numeric)$$
	|| ' DESC NULLS LAST, r.IsDefault DESC', name, of_purchases)
  FROM (VALUES ('M_PriceList_ID', 'PO_PriceList_ID'), ('C_PaymentTerm_ID', 'PO_PaymentTerm_ID'))
	   v(of_sales, of_purchases)
 WHERE name = of_sales;

-- A product that is not on the price list would stop the tenant's whole import.
UPDATE draft_field
   SET condition = $$header ->> 'M_PriceList_ID' IS NULL OR EXISTS (
			SELECT FROM M_PriceList l JOIN M_PriceList_Version v $$
			|| $$ON v.M_PriceList_ID IN (l.M_PriceList_ID, l.BasePriceList_ID)
			  JOIN M_ProductPrice p USING (M_PriceList_Version_ID)
			 WHERE l.M_PriceList_ID = (header ->> 'M_PriceList_ID')::numeric AND p.M_Product_ID = r.M_Product_ID)$$,
	   condition_reads = '{M_PriceList,M_PriceList_Version,M_ProductPrice}',
	   description = 'One on the order''s price list. Or give C_Charge_ID.'
 WHERE kind = 'C_Order' AND name = 'M_Product_ID';
UPDATE draft_field SET needs = '{PriceActual}' WHERE name = 'C_Charge_ID';

-- The import drops an address that lacks its street, city or country.
INSERT INTO draft_field
	(kind, name, position, lands_in, is_mandatory, is_unique, default_value, needs, description, is_stock)
SELECT 'C_BPartner', name, position, coalesce(lands_in, 'C_BPartner.' || name), position <= 3,
	   name IN ('Value', 'EMail'), CASE name WHEN 'AD_Org_ID' THEN jsonb '0' END, needs::text[], description, true
  FROM (VALUES
	(1, 'AD_Org_ID', NULL, '{}', 'A partner has 0, for all orgs, unless you give another.'),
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

UPDATE draft_field SET condition = $$r.C_Country_ID::text = header ->> 'C_Country_ID'$$,
	   description = 'One of the country''s.'
 WHERE name = 'C_Region_ID';
UPDATE draft_field SET condition = $$r.HasRegion <> 'Y' OR header ->> 'C_Region_ID' IS NOT NULL$$,
	   description = 'One that has regions needs C_Region_ID too.'
 WHERE name = 'C_Country_ID';
