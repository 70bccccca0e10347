-- The words of business, and the tables that they mean.
--
-- The dictionary has the ERP's own words: nothing in it says "customer" of
-- C_BPartner, or "unpaid" of C_Invoice.

-- Terms with commas between them; tables, the likeliest first; a filter for the first.
CREATE FUNCTION stock_vocabulary() RETURNS TABLE (terms text, tables text, filter text)
LANGUAGE sql IMMUTABLE AS $$ VALUES
	-- partners
	('customer, client, buyer', 'C_BPartner', 'IsCustomer = ''Y'''),
	('vendor, supplier, creditor', 'C_BPartner M_Product_PO', 'IsVendor = ''Y'''),
	('employee, staff', 'C_BPartner AD_User', 'IsEmployee = ''Y'''),
	('prospect', 'C_BPartner', 'IsProspect = ''Y'''),
	('partner, company, credit limit, credit hold, credit status', 'C_BPartner', NULL),
	('customer group, vendor group, supplier group, partner group, customer segment', 'C_BP_Group', NULL),
	('contact, email, phone, login, user, people, person', 'AD_User C_BPartner', NULL),
	('sales rep, salesperson, salesman, representative', 'AD_User C_Order C_Invoice', NULL),
	('address, city, postcode, zip, located', 'C_Location C_BPartner_Location C_BPartner', NULL),
	('branch, store, subsidiary, business unit, organisation', 'AD_Org', NULL),
	('role, permission, privilege, access right', 'AD_Role AD_User_Roles AD_Window_Access', NULL),
	('document action, may void, may complete, may approve, may reverse', 'AD_Document_Action_Access', NULL),
	('dictionary, metadata, data model, foreign key', 'AD_Table AD_Column', NULL),
	('table', 'AD_Table', NULL),
	('column', 'AD_Column', NULL),
	('translation, translated, language', 'AD_Language M_Product_Trl', NULL),
	('lead, deal, pipeline', 'C_Opportunity', NULL),
	('ticket, complaint, helpdesk, support case', 'R_Request', NULL),
	-- selling and buying
	('sales order, customer order', 'C_Order C_OrderLine', 'IsSOTrx = ''Y'''),
	('purchase order, po', 'C_Order C_OrderLine', 'IsSOTrx = ''N'''),
	('order, quote, quotation, proposal', 'C_Order C_OrderLine', NULL),
	('backlog, backorder, undelivered, not delivered, late delivery', 'C_OrderLine C_Order', NULL),
	('revenue', 'C_Invoice Fact_Acct C_InvoiceLine', 'IsSOTrx = ''Y'''),
	('sales, turnover, sold, sell, best seller', 'C_Invoice C_InvoiceLine C_Order C_OrderLine', 'IsSOTrx = ''Y'''),
	('purchase, buy, bought, spend, spent, procurement', 'C_Invoice C_InvoiceLine C_Order C_OrderLine', 'IsSOTrx = ''N'''),
	('invoice, bill', 'C_Invoice C_InvoiceLine', NULL),
	('price paid, purchase price, price charged, selling price', 'C_InvoiceLine C_OrderLine M_Product_PO', NULL),
	('print, printout', 'C_Invoice_Header_v C_Order_Header_v AD_PrintFormat', NULL),
	('margin, markup, gross profit', 'C_InvoiceLine M_ProductPrice M_Cost', NULL),
	('discount', 'C_OrderLine C_InvoiceLine M_DiscountSchema', NULL),
	('credit memo, credit note, refund', 'C_Invoice C_DocType',
	 'C_DocType_ID IN (SELECT C_DocType_ID FROM C_DocType WHERE DocBaseType IN (''ARC'', ''APC''))'),
	('return, rma', 'M_RMA M_RMALine M_InOut', NULL),
	('vat, gst, sales tax, tax collected', 'C_InvoiceTax C_Tax', NULL),
	('tax', 'C_Tax C_InvoiceTax', NULL),
	('price, pricing, list price, expensive, cheap, cheapest', 'M_ProductPrice M_Product M_PriceList M_PriceList_Version', NULL),
	-- money
	('unpaid, outstanding, open item, open invoice, overdue, past due, owe, owed, debt, aging, ageing',
	 'C_Invoice RV_OpenItem', 'IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('open', 'RV_OpenItem C_Invoice C_Order', NULL),
	('receivable, debtor, dso', 'C_Invoice RV_OpenItem', 'IsSOTrx = ''Y'' AND IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('payable', 'C_Invoice RV_OpenItem', 'IsSOTrx = ''N'' AND IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('payment, pay, paid, cheque, remittance', 'C_Payment C_AllocationLine C_Invoice', NULL),
	('cash flow, net cash, inflow, outflow', 'C_Payment C_Payment_v C_BankStatementLine', NULL),
	('collection, collected, cash received', 'C_Payment', 'IsReceipt = ''Y'''),
	('settled, allocated, write-off, written off', 'C_AllocationLine C_AllocationHdr C_Payment', NULL),
	('instalment, installment', 'C_InvoicePaySchedule C_PaySchedule', NULL),
	('bank, reconcile, reconciliation', 'C_BankAccount C_BankStatement C_BankStatementLine', NULL),
	('petty cash', 'C_Cash C_CashLine', NULL),
	('exchange rate, fx, forex, convert', 'C_Conversion_Rate C_Currency', NULL),
	('reminder', 'C_DunningRun C_DunningRunEntry', NULL),
	-- the books
	('ledger, gl, posting, debit, balance sheet, profit, loss, income, earnings, expense, equity, liability',
	 'Fact_Acct C_ElementValue', NULL),
	('trial balance, account balance', 'Fact_Acct RV_Fact_Acct Fact_Acct_Balance', NULL),
	('chart of accounts, account', 'C_ElementValue Fact_Acct', NULL),
	('journal, accrual', 'GL_Journal GL_JournalLine', NULL),
	('fiscal, period, closing', 'C_Period C_PeriodControl C_Year', NULL),
	('fixed asset, depreciation', 'A_Asset A_Depreciation_Exp', NULL),
	('timesheet, expense report, hours worked', 'S_TimeExpense S_TimeExpenseLine', NULL),
	-- goods
	('product, item, article, sku, goods, catalog, catalogue', 'M_Product', NULL),
	('category, product group, product family', 'M_Product_Category', NULL),
	('stock, inventory, on hand, availability', 'M_StorageOnHand M_Product M_Transaction M_Warehouse', NULL),
	('reserved, on order', 'M_StorageReservation C_OrderLine', NULL),
	('reorder, restock, minimum stock, safety stock', 'M_Replenish M_StorageOnHand', NULL),
	('stock movement, stock history, stock ledger', 'M_Transaction M_Movement', NULL),
	('transfer', 'M_Movement M_MovementLine C_BankTransfer', NULL),
	('stocktake, stock count, cycle count, shrinkage', 'M_Inventory M_InventoryLine', NULL),
	('bin, shelf, aisle', 'M_Locator', NULL),
	('batch, serial number, lot, expiry', 'M_AttributeSetInstance M_Lot', NULL),
	('shipment, ship, delivery, deliver, dispatch', 'M_InOut M_InOutLine C_OrderLine', 'IsSOTrx = ''Y'''),
	('goods receipt, material receipt, received', 'M_InOut M_InOutLine', 'IsSOTrx = ''N'''),
	('three-way match', 'M_MatchPO M_MatchInv', NULL),
	('carrier', 'M_Shipper', NULL),
	('cost, valuation, cogs', 'M_Cost M_CostDetail', NULL),
	('bom, bill of materials, component, recipe, kit, ingredient, subassembly', 'PP_Product_BOM PP_Product_BOMLine M_Product_BOM M_Product', NULL),
	('manufacturing, work order, assembly', 'M_Production PP_Order', NULL)
$$;

CREATE FUNCTION add_term(term text, table_name text, filter text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	added ai_gateway.vocabulary;
BEGIN
	PERFORM enter_erp(), require_given(nullif(btrim(term), ''), 'term');
	INSERT INTO ai_gateway.vocabulary VALUES (lower(btrim(term)), find_table(table_name), filter)
		ON CONFLICT ON CONSTRAINT vocabulary_pkey DO UPDATE SET filter = excluded.filter
	RETURNING * INTO added;
	PERFORM write_audit('add_term', to_jsonb(added));
END
$$;
CALL declare_act('add_term');

CREATE FUNCTION remove_term(term text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	DELETE FROM ai_gateway.vocabulary v WHERE v.term = lower(btrim(remove_term.term));
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('no term "%s" has been added', term), 'The table ai_gateway.vocabulary lists them.');
	END IF;
	PERFORM write_audit('remove_term', jsonb_build_object('term', term));
END
$$;
CALL declare_act('remove_term');
