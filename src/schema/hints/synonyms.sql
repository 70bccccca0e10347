-- The words that people and models put into names, and what the ERP has instead.  words.sql says how they are compared.

-- Each entry is one word in several spellings.  Endings such as -s and -ed need no mention.
CREATE FUNCTION same_words() RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY[
	'number no num nr nbr', 'quantity qty qnty quant', 'amount amt', 'date dt day timestamp datetime when',
	'document doc', 'description desc descr', 'account acct acc', 'transaction trx txn trans tran tx',
	'partner bpartner bp party counterparty', 'customer cust', 'vendor supplier vend supp',
	'product prod article goods merchandise material', 'organization organisation org', 'warehouse wh whse depot',
	'invoice inv', 'order ord', 'payment pay pmt pymt', 'delivery deliver', 'shipment ship', 'receipt receive',
	'reference ref', 'address addr', 'email mail', 'phone telephone tel', 'currency curr ccy cur', 'category cat categ',
	'standard std', 'percent percentage pct perc', 'minimum min', 'maximum max', 'average avg', 'balance bal',
	'debit dr', 'credit cr', 'tax vat gst', 'representative rep', 'created creation create', 'uu uuid guid',
	'updated modified modification changed edited', 'id identifier pk', 'sequence seq', 'location loc', 'group grp',
	'employee emp staff', 'department dept', 'discount disc', 'message msg', 'header hdr head', 'value val',
	'attribute attr', 'allocation alloc', 'statement stmt', 'expiry expiration expire', 'start begin', 'end finish',
	'total tot', 'price prc', 'name nm', 'weight wt', 'year yr', 'movement move', 'reserved reservation',
	'physical phys', 'requisition req', 'manufacturer mfr mfg maker', 'language lang locale', 'image picture photo img',
	'colour color', 'centre center', 'cheque check', 'licence license', 'freight carriage postage', 'type kind',
	'comment remark memo note', 'cancelled canceled', 'production produce', 'active enabled', 'parent superior'];

-- Words that add nothing to a name.
CREATE FUNCTION filler_words() RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN '{is, has, flag, yn, the, of, at, on, for, per, ad, business, tbl, fk, col, dim}'::text[];

-- What a word may stand for, if it finds nothing as it is.
CREATE FUNCTION looser_words(OUT in_column jsonb, OUT in_table jsonb)
LANGUAGE sql IMMUTABLE AS $$ VALUES (
	'{"customer": "partner", "vendor": "partner", "client": "partner", "buyer": "partner", "company": "partner",
	  "payer": "partner", "payee": "partner", "employee": "user", "contact": "user", "person": "user",
	  "item": "product", "part": "product", "bill": "invoice", "sale": "document", "purchase": "document",
	  "po": "document", "so": "document", "entry": "document", "time": "date", "branch": "organization",
	  "store": "warehouse", "bin": "locator", "carrier": "shipper", "ticket": "request", "unit": "uom",
	  "sum": "amount", "value": "amount", "count": "quantity", "state": "status", "method": "rule",
	  "gl": "account", "ledger": "account", "title": "name", "delivery": "shipment"}'::jsonb,
	'{"customer": "partner", "vendor": "partner", "client": "partner", "item": "line", "detail": "line", "row": "line",
	  "position": "line", "entry": "line", "bill": "invoice", "address": "location", "class": "category",
	  "category": "group", "group": "category", "translation": "trl", "delivery": "shipment",
	  "part": "product"}'::jsonb)
$$;

-- Names for columns that neither a column's own name nor its label accounts for.  An entry has its phrases, with commas
-- between them, and its columns, the likeliest first.  A column with its table is also looked for two joins away.
CREATE FUNCTION column_vocabulary() RETURNS TABLE (phrases text, columns text)
LANGUAGE sql IMMUTABLE AS $$ VALUES
	-- any record
	('number, document code, document id, document reference', 'DocumentNo Value'),
	('code, key, search key, short name, short code, symbol',
	 'Value ISO_Code CountryCode UOMSymbol X12DE355 CurSymbol DocumentNo'),
	('title, label, full name, display name, legal name, first name, last name, surname, given name, subject',
	 'Name Summary'),
	('name', 'DocumentNo'),
	('comment, detail, text, narration, narrative, long description, reason, description, body',
	 'Description Comments Help Summary'),
	('created date, created time, date added, added, inserted, registered, registration date, signup date, '
	 'entered date, date opened, opened, since', 'Created'),
	('updated date, updated time, last updated, last updated date, last updated time, write date', 'Updated'),
	('creator, author, entered by, created by user, created user, created by id, created user id', 'CreatedBy'),
	('last updated by, editor, updated user, updated by id', 'UpdatedBy'),
	('inactive, disabled, deleted, archived, obsolete, active status', 'IsActive'),
	('status, state', 'DocStatus R_Status_ID PeriodStatus A_Asset_Status IsActive'),
	('completed, complete, cancelled, void, draft, closed, confirmed, approval status', 'DocStatus'),
	('company, company id, tenant id', 'AD_Client_ID AD_Org_ID'),
	('branch, branch id, department, department id, division, site, entity', 'AD_Org_ID'),
	('start date, start, from date, effective date, effective from, valid date',
	 'StartDate ValidFrom DateFrom DateStart DateContract'),
	('end date, end, to date, expiry date, expiry, valid until, effective to, deadline',
	 'EndDate ValidTo DateTo DateFinish GuaranteeDate'),
	('type, class, classification', 'C_DocType_ID ProductType AccountType TenderType DocBaseType R_RequestType_ID'),
	('type id', 'C_DocType_ID'),
	-- documents
	('date, document date, transaction date, issue date, issued, placed, placed date',
	 'DateInvoiced DateOrdered DateTrx MovementDate DateDoc StatementDate StatementLineDate DateAcct DateReport'),
	('posting date, gl date, ledger date, booking date, journal date', 'DateAcct'),
	('billing date', 'DateInvoiced'),
	('due date, due, payment due date, payment due, maturity date, days due, days overdue, overdue',
	 'DueDate DaysDue DatePromised DateRequired RV_OpenItem.DueDate C_InvoicePaySchedule.DueDate'),
	('days overdue, overdue, days late, days past due, age, days outstanding', 'RV_OpenItem.DaysDue'),
	('delivery date, shipment date, receipt date', 'MovementDate DateDelivered DatePromised DateTrx'),
	('expected date, expected delivery, expected delivery date, required date, requested date, need by date, eta, '
	 'promised delivery date, scheduled date, estimated delivery date, delivery due date', 'DatePromised DateRequired'),
	('payment date, paid date', 'C_Payment.DateTrx'),
	('amount, total, total amount, sum, value, total value, total price, gross, gross amount, gross total, revenue, '
	 'grand total, final amount, total with tax, total incl tax, total due, total cost, sales amount, total sales',
	 'GrandTotal LineNetAmt PayAmt Amount StmtAmt TrxAmt TaxAmt AmtAcctDr TotalDr TotalLines TotalAmt Amt '
	 'OpportunityAmt PlannedAmt'),
	('grand total, total sales, revenue', 'C_Invoice.GrandTotal'),
	('net, net amount, net total, subtotal, sub total, net value, amount before tax, total before tax, '
	 'total excl tax, amount excl tax, total without tax, untaxed amount, total net amount', 'TotalLines LineNetAmt'),
	('line total, line amount, line value, extended price, extended amount, ext price, row total, item total',
	 'LineNetAmt TotalLines'),
	('tax, tax amount, tax total, total tax amount, sales tax, tax value',
	 'TaxAmt C_InvoiceTax.TaxAmt C_OrderTax.TaxAmt'),
	('taxable amount, base amount, tax base', 'TaxBaseAmt C_InvoiceTax.TaxBaseAmt'),
	('tax rate, tax percent, percent', 'C_Tax.Rate'),
	('open amount, amount due, balance, balance due, outstanding, outstanding amount, outstanding balance, '
	 'open balance, remaining amount, remaining balance, unpaid amount, amount owed, current balance, total balance',
	 'OpenAmt TotalOpenBalance CurrentBalance EndingBalance RV_OpenItem.OpenAmt'),
	('paid amount, total paid, amount received', 'PayAmt PaidAmt RV_OpenItem.PaidAmt C_AllocationLine.Amount'),
	('payment status, paid status, unpaid, settled, fully paid, open', 'IsPaid'),
	('sale, purchase, sales order, purchase order, sales invoice, purchase invoice, so, direction, sales transaction',
	 'IsSOTrx'),
	('incoming, inbound, outgoing, direction', 'IsReceipt'),
	('payment method, payment type, payment mode, method, mode, payment method id', 'TenderType PaymentRule'),
	('term, term id, credit term', 'C_PaymentTerm_ID'),
	('days, due days, term days, days to pay', 'NetDays'),
	('reference, reference number, po number, customer po, customer po number, customer reference, '
	 'external reference, purchase order number', 'POReference ReferenceNo DocumentNo'),
	('salesperson, salesman, sales person, seller, sales agent, agent, representative, owner, account manager, '
	 'assigned to, assignee, employee, responsible', 'SalesRep_ID'),
	('shipment method, delivery method, shipment via', 'DeliveryViaRule M_Shipper_ID'),
	('shipment cost, shipment amount, shipment fee, shipment charge, freight, freight cost, delivery fee',
	 'FreightAmt'),
	('shipment address, delivery address, shipment to, shipment to address, address id', 'C_BPartner_Location_ID'),
	('billing address, bill to address, invoice address', 'Bill_Location_ID C_BPartner_Location_ID'),
	('tracking, tracking code, tracking id, waybill', 'TrackingNo'),
	('priority, urgency', 'PriorityRule Priority'),
	('currency code, currency iso code, currency name, currency', 'ISO_Code C_Currency_ID C_Currency.ISO_Code'),
	('rate, exchange rate, fx rate, conversion rate, factor', 'MultiplyRate CurrencyRate Rate'),
	-- lines
	('quantity, unit, quantity sold, unit sold, total quantity, count, pieces',
	 'QtyInvoiced QtyOrdered MovementQty QtyOnHand Qty QtyBOM QtyCount ProductionQty QtyEntered'),
	('quantity shipped, quantity received, quantity delivered', 'QtyDelivered MovementQty'),
	('quantity billed', 'QtyInvoiced'),
	('price, unit price, rate, price each, net price, selling price, sales price, sell price, base price, unit amount',
	 'PriceActual PriceStd PricePO M_ProductPrice.PriceStd'),
	('list price, retail price, msrp, rrp, catalog price, regular price', 'PriceList M_ProductPrice.PriceList'),
	('minimum price, floor price, lowest price', 'PriceLimit M_ProductPrice.PriceLimit'),
	('cost, unit cost, cost price, standard cost, average cost, current cost, cost amount',
	 'CurrentCostPrice PriceCost M_Cost.CurrentCostPrice'),
	('purchase price, buy price, vendor price, purchase cost', 'PricePO M_Product_PO.PricePO'),
	('discount percent, discount rate, discount amount, rebate, discount', 'Discount DiscountAmt FlatDiscount'),
	('position, sequence, sequence number, row number, sort order, line item number', 'Line SeqNo'),
	-- products and stock
	('part number, sku, product code, product number, stock code', 'M_Product.Value M_Product.SKU'),
	('barcode, bar code, ean, gtin, ean code, upc code', 'UPC M_Product.UPC'),
	('unit, unit of measure, unit of measure id, unit id, measure, measurement unit, base unit', 'C_UOM_ID'),
	('group, family, category, segment', 'M_Product_Category_ID C_BP_Group_ID'),
	('stock, inventory, on hand, quantity on hand, in stock, quantity in stock, stock quantity, stock level, '
	 'stock on hand, unit in stock, current stock, inventory quantity, inventory level, inventory count, available, '
	 'available quantity, available stock, quantity, stock count, current quantity',
	 'QtyOnHand QtyAvailable M_StorageOnHand.QtyOnHand M_Storage.QtyOnHand'),
	('reserved, quantity reserved, quantity allocated, quantity committed', 'QtyReserved M_StorageReservation.Qty'),
	('reorder level, reorder point, minimum stock, safety stock, minimum quantity, minimum stock level',
	 'Level_Min Order_Min M_Replenish.Level_Min'),
	('maximum stock, maximum quantity, maximum stock level', 'M_Replenish.Level_Max'),
	('lead time, lead time days, delivery time, delivery days', 'M_Product_PO.DeliveryTime_Promised'),
	('vendor, preferred vendor, default vendor', 'M_Product_PO.C_BPartner_ID'),
	('brand, manufacturer', 'M_Product_PO.Manufacturer'),
	('location, shelf, bin location, storage location', 'M_Locator_ID'),
	('warehouse', 'M_Warehouse_ID M_Locator.M_Warehouse_ID'),
	('batch, batch number, lot number, lot', 'Lot M_AttributeSetInstance.Lot'),
	('serial, serial number', 'SerNo M_AttributeSetInstance.SerNo'),
	('sellable, saleable, for sale, can be sold', 'IsSold'),
	('service', 'ProductType'),
	('net weight, gross weight, mass, weight kg', 'Weight'),
	-- partners and people
	('email, email address, contact email', 'EMail AD_User.EMail'),
	('phone, phone number, contact number, contact phone, work phone', 'Phone AD_User.Phone C_BPartner_Location.Phone'),
	('mobile, cell, mobile phone, cell phone, mobile number', 'Phone2 AD_User.Phone2'),
	('fax, fax number', 'Fax AD_User.Fax C_BPartner_Location.Fax'),
	('contact, contact name, contact person', 'AD_User_ID AD_User.Name'),
	('login, login name, username', 'AD_User.Name'),
	('job title, position, job', 'AD_User.Title'),
	('birth date, dob, born', 'Birthday'),
	('address, street, street address, address line, address line 1, street 1, street name, address 1',
	 'Address1 C_Location.Address1'),
	('address line 2, street 2', 'C_Location.Address2'),
	('city, town, city name, billing city, shipment city', 'City C_Location.City'),
	('zip, zip code, postal code, post code, postal', 'Postal C_Location.Postal'),
	('country, country code, country name, nation', 'C_Country_ID C_Location.C_Country_ID'),
	('region, province, state, county', 'C_Location.RegionName C_Location.C_Region_ID'),
	('territory, region, sales territory', 'C_SalesRegion_ID'),
	('website, web site, web, homepage, web address', 'URL'),
	('tax number, tax code, tax registration number, tin, ein, tax id number', 'TaxID'),
	('credit status, credit hold, on hold, blocked, credit stop', 'SOCreditStatus'),
	('lifetime value, total revenue, total spent, ltv', 'ActualLifeTimeValue'),
	('industry, sector', 'NAICS'),
	('employee count, number of employees, headcount', 'NumberEmployees'),
	('partner type', 'IsCustomer IsVendor C_BP_Group_ID'),
	-- the books
	('debit, debit amount, total debit', 'AmtAcctDr TotalDr'),
	('credit, credit amount, total credit', 'AmtAcctCr TotalCr'),
	('account number, account code, gl code, gl account number', 'AccountNo C_ElementValue.Value'),
	('account name', 'C_ElementValue.Name'),
	('account type', 'C_ElementValue.AccountType'),
	('year, fiscal year, financial year', 'FiscalYear C_Year_ID C_Year.FiscalYear'),
	('opening balance, start balance', 'BeginningBalance'),
	('closing balance', 'EndingBalance'),
	('cleared, matched', 'IsReconciled'),
	('budget, budget amount', 'PlannedAmt')
$$;

-- The same for tables, besides the terms of the table search.  These are what other systems call their tables.
CREATE FUNCTION table_synonyms() RETURNS TABLE (phrases text, table_name text, filter text)
LANGUAGE sql IMMUTABLE AS $$ VALUES
	('item, sku, part, catalog', 'M_Product', NULL),
	('category, item category, item group', 'M_Product_Category', NULL),
	('line item, order line item, sales order line, purchase order line, po line, order product', 'C_OrderLine', NULL),
	('invoice line item, sales invoice line, purchase invoice line, sales line', 'C_InvoiceLine', NULL),
	('sales invoice, customer invoice, ar invoice', 'C_Invoice', 'IsSOTrx = ''Y'''),
	('purchase invoice, vendor invoice, vendor bill, ap invoice', 'C_Invoice', 'IsSOTrx = ''N'''),
	('customer payment, incoming payment, cash receipt', 'C_Payment', 'IsReceipt = ''Y'''),
	('vendor payment, outgoing payment', 'C_Payment', 'IsReceipt = ''N'''),
	('shipment, delivery, delivery note', 'M_InOut', 'IsSOTrx = ''Y'''),
	('goods receipt, purchase receipt, grn', 'M_InOut', 'IsSOTrx = ''N'''),
	('shipment line, receipt line, goods receipt line', 'M_InOutLine', NULL),
	('stock, inventory, stock level, inventory level, stock on hand, on hand, product stock, warehouse stock, '
	 'stock balance, inventory balance, product inventory, inventory item, stock quantity', 'M_StorageOnHand', NULL),
	('stock movement, stock transaction, inventory transaction, stock ledger', 'M_Transaction', NULL),
	('stock transfer, inventory transfer, transfer', 'M_Movement', NULL),
	('stock count, inventory count, stock take, stock adjustment, inventory adjustment', 'M_Inventory', NULL),
	('bin, bin location, storage location, warehouse location', 'M_Locator', NULL),
	('unit, unit of measure', 'C_UOM', NULL),
	('price list item, price list line, item price', 'M_ProductPrice', NULL),
	('vendor product, vendor price, vendor item', 'M_Product_PO', NULL),
	('bill of material, bom', 'PP_Product_BOM', NULL),
	('carrier', 'M_Shipper', NULL),
	('customer contact, partner contact, vendor contact', 'AD_User', NULL),
	('tenant', 'AD_Client', NULL),
	('department, division', 'AD_Org', NULL),
	('state, province', 'C_Region', NULL),
	('territory', 'C_SalesRegion', NULL),
	('tax rate, tax code', 'C_Tax', NULL),
	('currency rate, fx rate', 'C_Conversion_Rate', NULL),
	('bank transaction', 'C_BankStatementLine', NULL),
	('payment allocation, allocation, invoice payment', 'C_AllocationLine', NULL),
	('general ledger, gl entry, ledger entry, accounting entry, gl transaction, gl posting, gl line',
	 'Fact_Acct', NULL),
	('gl account, ledger account, coa, account', 'C_ElementValue', NULL),
	('journal entry', 'GL_Journal', NULL),
	('journal line, journal entry line', 'GL_JournalLine', NULL),
	('accounting period, fiscal period', 'C_Period', NULL),
	('fiscal year, financial year', 'C_Year', NULL),
	('purchase requisition, purchase request', 'M_Requisition', NULL),
	('support ticket, case, issue', 'R_Request', NULL)
$$;
