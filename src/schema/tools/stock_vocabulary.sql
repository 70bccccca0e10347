-- The words of business that come with the gateway, and the tables that they mean.  vocabulary.sql adds a site's own.
--
-- An entry has three parts: its terms, with commas between them; its tables, the likeliest first; and a filter that
-- picks the rows of the first table that the terms mean.  The words of a term must stand together in the search,
-- unless a + joins them.  They match in any inflection that has the same stem.  A term in quotes matches only as it is
-- written: "production" has the stem of "product", and "set aside" or "who" would lose words that search ignores.

CREATE FUNCTION stock_vocabulary() RETURNS TABLE (terms text, tables text, filter text)
LANGUAGE sql IMMUTABLE AS $$ VALUES
	-- partners
	('customer, client, buyer, account holder, shopper, patron, churn, "buys from us", "buy from us"',
	 'C_BPartner', 'IsCustomer = ''Y'''),
	('vendor, supplier, creditor, subcontractor, contractor, provider, "sells to us", "sell to us", "buy from"',
	 'C_BPartner M_Product_PO', 'IsVendor = ''Y'''),
	('employee, staff, worker, headcount, personnel, colleague, workforce, "work here", "works here", "work for us", '
	 '"works for us", team', 'C_BPartner HR_Employee AD_User', 'IsEmployee = ''Y'''),
	('prospect', 'C_BPartner', 'IsProspect = ''Y'''),
	('partner, company, credit limit, credit hold, credit status, credit stop, credit watch, "on hold", "on stop", '
	 'blocked, "over their limit", "stop supplying", duplicate, firm, "rating", "do business", "deal with", '
	 '"trade with", exposure, "their limit", "credit risk"', 'C_BPartner', NULL),
	('tax id, tax number, vat number, tax exempt, duns, lifetime value', 'C_BPartner', NULL),
	('customer group, vendor group, supplier group, partner group, segment, "kinds of customer", '
	 '"types of customer", customer + group, supplier + group, vendor + group', 'C_BP_Group', NULL),
	('contact, email, e-mail, phone, mobile, login, user, people, person, birthday, telephone, "speak to", '
	 '"talk to", "ring"', 'AD_User C_BPartner', NULL),
	('locked + account, locked + user, locked out, password, last login', 'AD_User', NULL),
	('sales rep, rep, salesperson, salespeople, salesman, representative, account manager, "looks after", '
	 '"look after", "in charge", "responsible for", agent, "handles"', 'AD_User C_Order C_Invoice', NULL),
	('address, city, town, postcode, postal code, zip, street, located, abroad, overseas, "based"',
	 'C_Location C_BPartner_Location C_BPartner', NULL),
	('ship-to, bill-to, delivery address, billing address, shipping address, site, deliver + address, '
	 'ship + address, send + address, "deliver to", "ship to", "where should", "where do we send", '
	 '"where do we deliver", "where do we ship", premises, "address of"', 'C_BPartner_Location', NULL),
	('country, nation, export, foreign, international, domestic', 'C_Country C_Location', NULL),
	('state, province, county', 'C_Region C_Location', NULL),
	('territory, sales area, region, area', 'C_SalesRegion C_Region', NULL),
	('iban, bank details, direct debit, mandate, card + file', 'C_BP_BankAccount C_BankAccount', NULL),
	('vendor + bank, supplier + bank, customer + bank + account, partner + bank, employee + bank',
	 'C_BP_BankAccount', NULL),
	('related + partner, relationship, on behalf, proxy', 'C_BP_Relation', NULL),
	('salutation', 'C_Greeting', NULL),
	-- marketing and service
	('lead', 'C_Opportunity AD_User', NULL),
	('deal, pipeline, funnel, win rate, won, probability, "close soon", "likely to close", "expected to close", '
	 '"win", "potential", sale + lost, business + lost, competitor', 'C_Opportunity C_SalesStage', NULL),
	('call, meeting, follow-up, visit, interaction, contacted, "spoke", "spoken", "talked", "last heard", '
	 '"in touch", "phoned"', 'C_ContactActivity R_Request', NULL),
	('marketing, promotion, advertising, advert, "ads", trade show, mailshot', 'C_Campaign C_Channel', NULL),
	('newsletter, mailing list, subscribe, unsubscribe, opt out, opted', 'R_ContactInterest R_InterestArea', NULL),
	('mail template, email template, email + wording', 'R_MailText', NULL),
	('email + sent, mail + sent', 'AD_UserMail', NULL),
	('ticket, complaint, complain, helpdesk, help desk, support, case, incident, inquiry, enquiry, escalate, '
	 'problem, "issues", "query", "queries", fault, urgent, unresolved, resolve, unanswered, feedback, repair',
	 'R_Request R_RequestType R_Status', NULL),
	('ticket + history, ticket + comment, ticket + update, request + comment, reassigned, ticket + note, '
	 'case + note, case + history, ticket + reply, case + update', 'R_RequestUpdate R_RequestAction', NULL),
	('sla, service level', 'PA_SLA_Goal PA_SLA_Measure C_ServiceLevel', NULL),
	('subscription, renewal, renew, membership', 'C_Subscription C_Recurring', NULL),
	('recurring, repeat, standing order', 'C_Recurring C_Recurring_Run', NULL),
	('course, training', 'S_Training S_Training_Class', NULL),
	-- selling
	('sales order, customer order', 'C_Order C_OrderLine', 'IsSOTrx = ''Y'''),
	('order, quote, quotation, proposal, offer, drop ship, dropship, estimate, basket, cancelled + order, "booking", '
	 '"bookings"', 'C_Order C_OrderLine', NULL),
	('backlog, backorder, back order, undelivered, not delivered, late delivery, unshipped, not shipped, promised, '
	 '"gone out", "still to ship", "still to deliver", waiting, await, "to come", partly, partially, pending, '
	 '"on time"', 'C_OrderLine C_Order', NULL),
	('uninvoiced, unbilled, not invoiced, not billed, yet + invoiced, yet + billed, fill rate, fulfil, fulfill',
	 'C_OrderLine C_Invoice_Candidate_v M_InOutLine', NULL),
	('revenue', 'C_Invoice C_InvoiceLine Fact_Acct', 'IsSOTrx = ''Y'''),
	('sales, turnover, sold, sell, seller, bestseller, top customer, best customer, biggest customer, "bring in", '
	 '"brings in", "brought in", takings, popular, "how is business", growth, best + month, worst + month, '
	 'best + year, best + quarter, best + day, busiest, "did we take", "we earn", trend, seasonal',
	 'C_Invoice C_InvoiceLine C_Order C_OrderLine', 'IsSOTrx = ''Y'''),
	('invoice, bill', 'C_Invoice C_InvoiceLine', NULL),
	('price paid, purchase price, price charged, selling price, "last pay", "last paid", "pay for", "paid for", '
	 '"paying for", price + went up, price + risen', 'C_InvoiceLine C_OrderLine M_Product_PO', NULL),
	('print, printout', 'C_Invoice_Header_v C_Order_Header_v AD_PrintFormat', NULL),
	('margin, markup, gross profit, profitable, below cost, "make on", "made on", "earn on", "most money", '
	 '"lose money", "losing money", "at a loss"', 'C_InvoiceLine M_ProductPrice M_Cost', NULL),
	('discount, rebate, markdown, "knocked off", "money off"', 'C_OrderLine C_InvoiceLine M_DiscountSchema', NULL),
	('volume discount, quantity discount, bulk, price break, quantity break, tier',
	 'M_DiscountSchemaBreak M_ProductPriceVendorBreak M_DiscountSchema', NULL),
	('credit memo, credit note, refund, credit + back, "credited", "money back", "credits", "give back", '
	 '"gave back"',
	 'C_Invoice C_DocType',
	 'C_DocType_ID IN (SELECT C_DocType_ID FROM C_DocType WHERE DocBaseType IN (''ARC'', ''APC''))'),
	('return, rma, sent + back, send + back, came + back, "bring back", "brought back", "come back", "take back", '
	 '"took back", faulty, reject', 'M_RMA M_RMALine M_InOut', NULL),
	('price, pricing, list price, expensive, cheap, cheapest, "we charge", "we ask", "sell for", "sells for", '
	 '"go for", priced, dearest, "how much is a", "how much does", retail, wholesale, rrp, msrp, "lowest price", '
	 '"floor price", "price of", "cost to buy"', 'M_ProductPrice M_Product M_PriceList M_PriceList_Version', NULL),
	('special price, negotiated, contract price, agreed price, special + deal, "own price", "their own prices", '
	 'preferential', 'M_BP_Price M_ProductPrice', NULL),
	('commission, bonus, incentive, rep + earn, salesperson + earn, salespeople + earn, agent + earn',
	 'C_CommissionAmt C_Commission C_CommissionRun C_CommissionDetail', NULL),
	('pos, point of sale, till, cash register, cashier, tender type', 'C_POS C_POSPayment C_Order', NULL),
	('fee, surcharge', 'C_Charge C_InvoiceLine', NULL),
	-- buying
	('purchase order, po', 'C_Order C_OrderLine', 'IsSOTrx = ''N'''),
	('expect + supplier, expect + vendor, order + supplier, order + vendor, "we order", "we ordered", "on order", '
	 '"have we ordered", due + supplier, "to arrive", "yet to receive", "not arrived", "not received", '
	 '"not yet received"', 'C_Order C_OrderLine', 'IsSOTrx = ''N'''),
	('purchase, buy, bought, spend, spent, procurement',
	 'C_Invoice C_InvoiceLine C_Order C_OrderLine', 'IsSOTrx = ''N'''),
	('requisition, purchase request, internal request, requested + buy, asked + buy, ask + order, '
	 'request + purchase, want + buy, staff + request, staff + asked, staff + need, department + request',
	 'M_Requisition M_RequisitionLine', NULL),
	('rfq, bid, bidder, tender, request for quote, vendor + quote, supplier + quote, "call for quotes", '
	 'quotation + supplier, quotation + vendor, supplier + offer, vendor + offer, "best offer", invited',
	 'C_RfQ C_RfQResponse C_RfQResponseLineQty C_RfQLine', NULL),
	('lead time, minimum order, moq, preferred, current vendor, main supplier, supply, source, smallest + quantity, '
	 'minimum + quantity, cheapest + supplier, cheapest + vendor, supplier + price, vendor + price, '
	 'supplier + charge, vendor + charge, "who sells", "can we buy", "can we get", "can we order", usual + supplier, '
	 'supplier + product, supplier + item, vendor + product, vendor + item', 'M_Product_PO', NULL),
	('part number, their + code, their + number', 'M_Product_PO C_BPartner_Product M_Product', NULL),
	('three-way match, 3-way, match, unmatched, price variance, received + invoiced, receipt + invoice, grni, '
	 'bill + differ, invoice + differ, overcharge, overbilled, billed + received, bill + ordered',
	 'M_MatchPO M_MatchInv', NULL),
	('landed, duty, duties, import cost, tariff, "customs", import + freight, import + shipping, "imports"',
	 'C_LandedCost C_LandedCostAllocation C_OrderLandedCost', NULL),
	-- tax
	('vat, gst, sales tax, tax collected, tax + charged, tax + paid, taxable, reclaim, tax + owe, tax + due, '
	 'input tax, output tax, tax + pay', 'C_InvoiceTax C_Tax', NULL),
	('tax', 'C_Tax C_InvoiceTax', NULL),
	('tax return, vat return, tax filing, declared', 'C_TaxDeclaration C_TaxDeclarationLine', NULL),
	('withhold, withheld', 'C_Withholding C_BP_Withholding', NULL),
	-- money
	('unpaid, outstanding, open item, open invoice, overdue, past due, owe, owed, debt, aging, ageing, arrears, '
	 '"not paid", "not been paid", "still to pay", "yet to pay", "have to pay", "must we pay", "need to pay", '
	 '"should we pay", "behind", "fall due", "falls due", "falling due", delinquent, "expect to collect", '
	 '"expect to receive", "oldest", "behind with", "behind on", "still open", "chasing", "waiting to be paid", '
	 '"waiting for payment", "paid us yet"',
	 'C_Invoice RV_OpenItem', 'IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('bill + pay, invoice + due, bill + due, money + expect, cash + expect, collect + next, pay + next, pay + week',
	 'RV_OpenItem C_Invoice', NULL),
	('open, due, late', 'RV_OpenItem C_Invoice C_Order', NULL),
	('debtor, dso, ar, "receivable", "receivables"',
	 'C_Invoice RV_OpenItem', 'IsSOTrx = ''Y'' AND IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('payable, dpo, ap',
	 'C_Invoice RV_OpenItem', 'IsSOTrx = ''N'' AND IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('payment, pay, paid, payer, cheque, remittance', 'C_Payment C_AllocationLine C_Invoice', NULL),
	('check, wire, ach, credit card, card, prepayment, advance, bounced, money, cash, unallocated, unapplied, '
	 '"paid out", "pay out", "went out of", outgoing, "on account", overpayment, upfront, "up front", "we pay", '
	 '"we paid", "paid us", "pay us", receipts + customer, receipts + today, "transfer to", "declined"',
	 'C_Payment', NULL),
	('cash flow, net cash, inflow, outflow', 'C_Payment C_Payment_v C_BankStatementLine', NULL),
	('cash + forecast, cash + plan, cash + projected, liquidity, cash + expected, cash + projection',
	 'C_CashPlan C_CashPlanLine', NULL),
	('collection, collected, cash received, money + received, came in', 'C_Payment', 'IsReceipt = ''Y'''),
	('settled, allocated, applied, write-off, written off, write off, wrote off, bad debt, discount + taken, '
	 'take + pay, slow + pay, paid + late, pay + late, pay + early, paid + early, "forgive", short + paid, overpaid, '
	 'underpaid', 'C_AllocationLine C_AllocationHdr C_Payment', NULL),
	('terms, net 30, net days, grace, early + discount, days to pay, "how long to pay", "days do we give", '
	 '"credit period"', 'C_PaymentTerm', NULL),
	('instalment, installment, payment plan', 'C_InvoicePaySchedule C_PaySchedule', NULL),
	('payment run, pay run, check run, cheque run, payment proposal, payment batch, selected + payment',
	 'C_PaySelection C_PaySelectionLine C_PaySelectionCheck', NULL),
	('bank, reconcile, reconciliation, unreconciled, cleared, overdraft, "in the bank"',
	 'C_BankAccount C_BankStatement C_BankStatementLine', NULL),
	('bank + fee, bank + charge, interest, statement', 'C_BankStatementLine C_BankStatement', NULL),
	('cash + balance, cash position, savings, money + bank, cash + bank, "cash do we have", "money do we have", '
	 'funds, "checking"', 'C_BankAccount', NULL),
	('between + bank, between + accounts', 'C_BankTransfer', NULL),
	('swift, bic, routing number, sort code', 'C_Bank', NULL),
	('deposit', 'C_DepositBatch C_DepositBatchLine C_Payment', NULL),
	('petty cash, cash box, cash drawer, cashbook, "cash tin", "cash journal", "cash book", float',
	 'C_Cash C_CashLine C_CashBook', NULL),
	('exchange rate, fx, forex, convert, euro, eur, usd, dollar, gbp, yen, spot rate, pound, sterling, peso, franc, '
	 'yuan, rupee, currency + rate', 'C_Conversion_Rate C_Currency', NULL),
	('reminder, dunning, dunned, chase, collection letter, late fee, chased, "final notice", "demand letter", '
	 '"warning letter", nudge', 'C_DunningRunEntry C_DunningRun C_DunningRunLine C_DunningLevel', NULL),
	-- the books
	('ledger, gl, posting, debit, balance sheet, profit, loss, income, earnings, expense, equity, liability, '
	 '"the books", "our books", "break even", "net worth", "bottom line"', 'Fact_Acct C_ElementValue', NULL),
	('p&l, ebitda, overhead, opex, accounting entry, actuals, cost of goods, cogs, working capital, rent, '
	 'running cost, operating cost, electricity, "spend on", "spent on", branch + spend, department + spend, '
	 'department + cost, retained, "wages", "salaries", "make money", "worth as a", "booked", "utilities", '
	 'total + assets, "current assets", "net assets", "our assets", exchange + gain, exchange + loss, '
	 'exchange + difference, "bottom line", "cost of sales", "in the red", "in the black", "financial position", '
	 'loan, dividend, capital, "running the business", costs + month, "biggest costs", "main costs", "our costs"',
	 'Fact_Acct', NULL),
	('trial balance, account + balance', 'Fact_Acct RV_Fact_Acct Fact_Acct_Balance', NULL),
	('chart of accounts, account', 'C_ElementValue Fact_Acct', NULL),
	('journal, accrual, manual + entry, adjusting entry, reclassification, correction, "by hand", voucher, '
	 '"adjustments"', 'GL_Journal GL_JournalLine', NULL),
	('unposted, not posted, posting error, failed + post, yet + posted, "not been posted", "not reached", '
	 '"not booked", "not been booked", "not in the books", "missing from the", waiting + post, document + books, '
	 'document + ledger, document + post, fail + accounting', 'RV_UnPosted', NULL),
	('unprocessed, draft + document, incomplete + document, draft, unfinished, "not completed", '
	 '"not been completed", "not finished", "in progress", incomplete', 'RV_Unprocessed', NULL),
	('fiscal, period, closing, month-end, year-end, financial year, month + closed, books + closed, month + open, '
	 'month + post, month + lock, year + closed, year + open, books + open, quarter + closed, "still post", '
	 'year + start, accounting + year', 'C_Period C_PeriodControl C_Year', NULL),
	('budget, overspend', 'GL_Budget Fact_Acct GL_JournalLine', NULL),
	('costing method, base currency, functional currency, accounting currency, set of books, gaap',
	 'C_AcctSchema', NULL),
	('default + account', 'C_AcctSchema_Default M_Product_Category_Acct C_BP_Group_Acct', NULL),
	('product + gl + account, product + revenue + account, product + expense + account, product + post + account, '
	 'product + account, item + account, category + account', 'M_Product_Acct M_Product_Category_Acct', NULL),
	('customer + receivable + account, customer + post + account, supplier + post + account, '
	 'vendor + post + account, payable + account + supplier', 'C_BP_Customer_Acct C_BP_Vendor_Acct', NULL),
	('cost center, cost centre, department, division', 'C_CostCenter C_Department C_Activity HR_Department', NULL),
	('deferred, unearned, recognized, recognised',
	 'C_RevenueRecognition_Plan C_RevenueRecognition_Run C_RevenueRecognition', NULL),
	('intercompany, inter-company', 'C_InterOrg_Acct C_DocTypeCounter', NULL),
	('hierarchy, parent, roll up', 'AD_TreeNode AD_Tree', NULL),
	('financial statement, report layout', 'PA_Report PA_ReportLine', NULL),
	('kpi, target, scorecard, quota', 'PA_Goal PA_Measure', NULL),
	('holiday, working day, non-working, "days off", "day off", "are we closed", shut', 'C_NonBusinessDay', NULL),
	-- assets
	('fixed asset, asset, equipment, vehicle, machinery, warranty, truck, van, car, "machines", computer, laptop, '
	 'furniture, "buildings", property, "we own", plant + machinery', 'A_Asset A_Asset_Group', NULL),
	('depreciation, amortization, amortisation, book value, useful life, salvage, residual, "written down", '
	 '"write down", asset + worth, asset + value, "wear"', 'A_Depreciation_Workfile A_Depreciation_Exp A_Asset', NULL),
	('capex, asset + acquired, asset + acquisition, asset + bought, asset + acquire, asset + buy, asset + added, '
	 'equipment + bought, equipment + buy, invest, "capitalized", "capitalised"', 'A_Asset_Addition A_Asset', NULL),
	('dispose, disposal, retire, asset + sold, asset + scrapped, asset + sell, asset + scrap, "got rid", "get rid", '
	 'equipment + sold, machine + sold, vehicle + sold', 'A_Asset_Disposed A_Asset', NULL),
	('revalue, revaluation, impairment', 'A_Asset_Reval', NULL),
	('insurance, insured', 'A_Asset_Info_Ins', NULL),
	('lease', 'A_Asset_Info_Fin', NULL),
	-- projects and people
	('project, engagement, job, contract', 'C_Project C_ProjectLine', NULL),
	('milestone, project + phase, project + task, project + stage, job + phase, job + stage, deliverable',
	 'C_ProjectPhase C_ProjectTask', NULL),
	('project + issued, project + material, project + consumed, job + material, job + used, project + used, '
	 'job + issued, project + stock, project + parts', 'C_ProjectIssue', NULL),
	('timesheet, time sheet, expense report, expense claim, hours, billable, reimburse, travel, mileage, claim, '
	 '"time spent", "time logged", time + booked, time + recorded, worked, trip, hotel, meal, "per diem"',
	 'S_TimeExpenseLine S_TimeExpense', NULL),
	('room, consultant, appointment, utilization, utilisation, resource + booked, capacity, "is free", "are free", '
	 '"busy", "is booked", "are booked", reservation, technician', 'S_ResourceAssignment S_Resource', NULL),
	('vacation, leave, absence, downtime, unavailable, maintenance', 'S_ResourceUnAvailable', NULL),
	('payroll, payslip, salary, wage, deduction, overtime, net pay, gross pay, compensation',
	 'HR_Movement HR_Process HR_Payroll C_UserRemuneration HR_Concept', NULL),
	('hire, joined, tenure, employment, resigned', 'HR_Employee HR_Contract', NULL),
	('job title, job role, position, occupation', 'C_Job HR_Job C_JobAssignment', NULL),
	-- goods
	('product, item, article, sku, goods, catalog, catalogue, barcode, upc, ean, discontinued, merchandise, weigh, '
	 'heavy, heaviest, "services", "we stock", "we carry", "we offer"', 'M_Product', NULL),
	('category, product group, product family, "product line", product range, kind + product, type + product',
	 'M_Product_Category', NULL),
	('unit of measure, uom, measured, "what units", "which units", "what unit", "which unit", "sold by the"',
	 'C_UOM C_UOM_Conversion', NULL),
	('units + per, per box, per case, per pallet, per pack, pack size, unit + conversion, unit + convert, pieces, '
	 'pack, dozen, "in a box", "in a case", "in a carton", "on a pallet", "to a box", kilo, kg, litre, liter, '
	 'gallon', 'C_UOM_Conversion', NULL),
	('alternative, replacement, replace, instead, "in place of", equivalent, swap, similar', 'M_Substitute', NULL),
	('accessory, cross-sell, upsell, up-sell, "goes with", "go with", "goes well", add-on, recommend, complement',
	 'M_RelatedProduct', NULL),
	('color, colour, size, variant, characteristic',
	 'M_AttributeInstance M_AttributeValue M_Attribute M_AttributeSetInstance', NULL),
	('stock, inventory, on hand, stockout, have left, sitting, "available", "left", "in store", "run out", '
	 '"running out", "sold out", "hold", "keep", "kept", empty, overstock, surplus, "stored"',
	 'M_StorageOnHand M_Product M_Transaction M_Warehouse', NULL),
	('warehouse, depot', 'M_Warehouse M_StorageOnHand M_Locator', NULL),
	('reserved, on order, committed, earmarked, incoming, "set aside", "put aside", "held for", "spoken for", '
	 'stock + allocated, stock + promised, "on its way", "on the way", "due in"',
	 'M_StorageReservation C_OrderLine', NULL),
	('reorder, re-order, restock, minimum + stock, minimum + level, maximum + level, safety stock, running low, '
	 '"low on", "low stock", "too low", "top up", "need to order", "should we order", "order more", "buy more", '
	 '"minimum", "maximum", "running short", "too much stock"', 'M_Replenish M_StorageOnHand', NULL),
	('stock movement, stock history, stock ledger, stock card, slow-moving, dead stock, not moved, ins and outs, '
	 'stock + end of, stock + ago, stock + last year, stock + last month, inventory + end of, stock + turn, '
	 'inventory + turn, slow + move, obsolete, "in and out", stock + changed, stock + happened, dust, idle, '
	 'stagnant, unsold, "not sold", "not selling", "never sold", stock + sitting, stock + old, stock + age, '
	 'stock + issued, "went in", "stock on"', 'M_Transaction M_Movement', NULL),
	('transfer, move, relocate, between + warehouse, send + store, sent + store, send + branch, sent + branch, '
	 'send + warehouse, sent + warehouse, "one warehouse", "another warehouse", "other warehouse", "between stores", '
	 '"between bins", "between locations", "between branches"', 'M_Movement M_MovementLine C_BankTransfer', NULL),
	('in transit, distribution order', 'DD_Order DD_OrderLine M_Movement', NULL),
	('stocktake, stock take, stock count, cycle count, physical count, shrinkage, internal use, "counted", '
	 '"recount", "last count", "missing", stolen, theft, "went missing", stock + lost, stock + written off, '
	 'stock + write off, "own use", "used internally", "ourselves", "supplies", consumable, "used up", "use up", '
	 '"for ourselves"', 'M_Inventory M_InventoryLine', NULL),
	('stock + adjustment, inventory + adjustment, count + difference, count + discrepancy, count + variance',
	 'M_InventoryLine M_Inventory', NULL),
	('scrap, damaged, waste, spoiled, breakage, broken, broke, "throw away", "threw away", "thrown away", '
	 '"thrown out", "throw out", discard, wastage, spoilage, rotten',
	 'M_InventoryLine M_InOutLineConfirm PP_Cost_Collector', NULL),
	('bin, shelf, aisle, rack, storage location, "shelves", "stored", "where is", "where are", "where do we keep", '
	 '"where can", slot, bay', 'M_Locator', NULL),
	('batch, serial, lot, expiry, expire, best before, shelf life, recall, "out of date", "use by", "sell by", '
	 '"use-by", "sell-by", perishable, trace, "go off"', 'M_AttributeSetInstance M_Lot', NULL),
	('shipment, ship, delivery, deliver, dispatch, packing slip, "went out", "go out", "sent out", "send out", '
	 'despatch, outbound, consignment, "left the warehouse", order + reach, order + take, order + arrive, '
	 'order + leave, order + sent, "we send", "we sent", turnaround',
	 'M_InOut M_InOutLine C_OrderLine', 'IsSOTrx = ''Y'''),
	('goods receipt, material receipt, arrive, inbound, grn, goods + came in, "come in from", "came in from", '
	 'supplier + deliver, vendor + deliver, "booked in", "take in", "received", "receive", "receiving"',
	 'M_InOut M_InOutLine', 'IsSOTrx = ''N'''),
	('pick, confirm, dispute', 'M_InOutConfirm M_InOutLineConfirm', NULL),
	('carrier, courier, freight, haulier, shipping company, fedex, dhl, postage, transport, "shipping cost", '
	 'forwarder', 'M_Shipper M_Freight M_InOut', NULL),
	('tracking, parcel, carton, package', 'M_Package M_InOut M_PackageLine', NULL),
	('cost, valuation, cogs, stock + value, inventory + value, stock + worth, inventory + worth, "cost us", '
	 '"costs us", "tied up", "cost to make", "unit cost", "what it costs"', 'M_Cost M_CostDetail', NULL),
	('cost + history, cost + changed', 'M_CostHistory M_CostDetail', NULL),
	('fifo, lifo, cost layer', 'M_CostQueue M_Cost', NULL),
	-- making
	('bom, bill of materials, component, recipe, kit, ingredient, subassembly, raw material, made of, made from',
	 'PP_Product_BOM PP_Product_BOMLine M_Product_BOM M_Product', NULL),
	('formula, where used, go into, "parts", "make up", "makes up", "goes into", "needed to make", "need to make", '
	 '"take to make", consist, contain, "used in", "to build", "goes in", "go in", mix, blend, bundle, "made up", '
	 '"uses", "built from", "put together"', 'PP_Product_BOMLine PP_Product_BOM', NULL),
	('manufacturing, work order, assembly, assemble, produce, build, built, factory, wip, yield, "production", '
	 '"we make", "we made", finished goods, output, made + in-house, workshop, "put together", "turn out"',
	 'M_Production PP_Order M_ProductionLine', NULL),
	('manufacturing order, shop order, shop floor, "production order"', 'PP_Order M_Production PP_Order_BOMLine', NULL),
	('consumed, consumption', 'M_ProductionLine PP_Order_BOMLine M_InventoryLine', NULL),
	('setup time, labor, labour, "routing", "routings", "operation", "operations"',
	 'PP_Order_Node PP_Cost_Collector AD_WF_Node', NULL),
	('work center, work centre, machine, workstation, "production line"', 'S_Resource', NULL),
	('mrp, material requirement, shortage, planned order, planner', 'PP_MRP PP_Product_Planning', NULL),
	('forecast, demand, "expect to sell", "plan to sell", predict, "projected sales", outlook',
	 'M_ForecastLine M_Forecast M_DemandLine', NULL),
	('quality, inspection, qc, qa, defect, "failed the", "passed the", "tested", "test result"',
	 'M_QualityTestResult M_QualityTest QM_Specification', NULL),
	('engineering change, ecn, revision', 'M_ChangeNotice M_ChangeRequest', NULL),
	-- running the ERP
	('branch, subsidiary, business unit, organisation, org, legal entity, office, "store", "stores"',
	 'AD_Org AD_OrgInfo', NULL),
	('role, permission, privilege, access, administrator, "allowed to", "who can see", "who may", "who can open", '
	 '"rights", "can approve", "can post", "can edit", "can change", "can see", "can delete", "can void", "able to"',
	 'AD_Role AD_User_Roles AD_Window_Access', NULL),
	('access + org, access + organization, access + organisation, access + branch',
	 'AD_Role_OrgAccess AD_User_OrgAccess', NULL),
	('role + report, role + process, allowed + run', 'AD_Process_Access', NULL),
	('document action, may void, may complete, may approve, may reverse, role + void, role + complete',
	 'AD_Document_Action_Access', NULL),
	('approval, approve, approver, sign-off, stuck, suspended, "sign off", "signed off", authorise, authorize, '
	 '"waiting on me", "waiting for me"', 'AD_WF_Activity AD_WF_Process', NULL),
	('log in, login, logon, signed in, sign-in, "logged"', 'AD_Session AD_User', NULL),
	('audit trail, who changed, who modified, edited, old value, change history', 'AD_ChangeLog', NULL),
	('scheduled job, background, nightly, cron, scheduled + run, scheduled + process',
	 'AD_Scheduler AD_SchedulerLog', NULL),
	('report + ran, report + run, process + ran, process + run', 'AD_PInstance AD_Process', NULL),
	('next + number, number range, prefix, document numbering', 'AD_Sequence C_DocType', NULL),
	('notification, inbox', 'AD_Note AD_Alert', NULL),
	('attached, scan, upload', 'AD_Attachment', NULL),
	('configuration, "setting", "settings"', 'AD_SysConfig AD_ClientInfo', NULL),
	('screen', 'AD_Window AD_Window_Access', NULL),
	('dropdown, drop-down, status code, list value', 'AD_Ref_List', NULL),
	('dictionary, metadata, data model, foreign key', 'AD_Table AD_Column', NULL),
	('column, database + table, "which table", "what table", table + column, "which tables", "what tables"',
	 'AD_Column AD_Table', NULL),
	('translation, translated, language, spanish, french, german', 'AD_Language M_Product_Trl', NULL),
	-- The form of a question is a weak hint, which helps where its nouns are names of records: "How many oaks?"
	('"who", "whom", "whose"', 'C_BPartner AD_User', NULL),
	('"how many", "do we have", "have we got", "are there", "is there"', 'M_Product M_StorageOnHand', NULL),
	('"do we have", "have we got", "we still have"', 'M_StorageOnHand', NULL),
	('"how much"', 'C_Invoice Fact_Acct', NULL),
	('"where"', 'C_BPartner_Location M_Locator C_Location', NULL),
	('"what", "which"', 'C_Invoice M_Product C_Order C_BPartner M_StorageOnHand', NULL)
$$;
