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
	 '"trade with", exposure, "their limit", "credit risk", industry, sector, line of credit, creditworthy, referred, '
	 'key account, account + credit, "new accounts", credit + ceiling, credit + available, credit + left, '
	 'credit + exceed', 'C_BPartner', NULL),
	('tax id, tax number, vat number, tax exempt, duns, lifetime value', 'C_BPartner', NULL),
	('customer group, vendor group, supplier group, partner group, segment, "kinds of customer", '
	 '"types of customer", customer + group, supplier + group, vendor + group', 'C_BP_Group', NULL),
	('contact, email, e-mail, phone, mobile, login, user, people, person, birthday, telephone, "speak to", "talk to", '
	 '"ring", decision maker, "report to", "reports to", supervisor, boss, manager, extension, "head of", director, '
	 '"owner", "who runs", "who is running", "who manages"', 'AD_User C_BPartner', NULL),
	('two-factor, 2fa, mfa, authenticator', 'MFA_Registration', NULL),
	('locked + account, locked + user, locked out, password, last login', 'AD_User', NULL),
	('sales rep, rep, salesperson, salespeople, salesman, representative, account manager, "looks after", '
	 '"look after", "in charge", "responsible for", agent, "handles", sales team, sales force, sales staff',
	 'AD_User C_Order C_Invoice', NULL),
	('address, city, town, postcode, postal code, zip, street, located, abroad, overseas, "based", '
	 '"customers are in", "customers in", "suppliers are in", "suppliers in", "vendors in", "live", "near", nearby, '
	 'local, district, geography', 'C_Location C_BPartner_Location C_BPartner', NULL),
	('ship-to, bill-to, delivery address, billing address, shipping address, site, deliver + address, '
	 'ship + address, send + address, "deliver to", "ship to", "where should", "where do we send", '
	 '"where do we deliver", "where do we ship", premises, "address of"', 'C_BPartner_Location', NULL),
	('country, nation, export, foreign, international, domestic', 'C_Country C_Location', NULL),
	('state, province, county', 'C_Region C_Location', NULL),
	('territory, sales area, region, area, "the east", "the west", "the north", "the south", rep + cover, "patch"',
	 'C_SalesRegion C_Region', NULL),
	('iban, bank details, direct debit, mandate, card + file, card + expire, card + stored, card + saved, '
	 'vendor + account + number, account + number + transfer, account + pay + into, "account details", '
	 '"account number"', 'C_BP_BankAccount C_BankAccount', NULL),
	('vendor + bank, supplier + bank, customer + bank + account, partner + bank, employee + bank',
	 'C_BP_BankAccount', NULL),
	('related + partner, relationship, on behalf, proxy', 'C_BP_Relation', NULL),
	('salutation', 'C_Greeting', NULL),
	-- marketing and service
	('lead', 'C_Opportunity AD_User', NULL),
	('deal, pipeline, funnel, win rate, won, probability, "close soon", "likely to close", "expected to close", '
	 '"win", "potential", sale + lost, business + lost, competitor, lose + bid, lose + deal, negotiation, chance, '
	 'closing date, "we lose", "winning", new business', 'C_Opportunity C_SalesStage', NULL),
	('call, meeting, follow-up, visit, interaction, contacted, "spoke", "spoken", "talked", "last heard", "in touch", '
	 '"phoned", callback, call back, demo, conversation, "met", "meet", reach out, "contact with", follow up, '
	 '"we tell", "told", "discussed", "said", "heard from"', 'C_ContactActivity R_Request', NULL),
	('marketing, promotion, advertising, advert, "ads", trade show, mailshot, mailing, flyer, leaflet, brochure, '
	 'sponsor, exhibition, "event", social media', 'C_Campaign C_Channel', NULL),
	('web shop, webshop, online + order, online + sell, web + order, website, e-commerce, ecommerce, order + phone, '
	 'order + channel, order + source, walk-in, marketplace', 'C_OrderSource C_Order C_Channel', NULL),
	('coupon, promo, promotion, "get one", special offer, giveaway, redeem, voucher + code, discount + code, '
	 'offer + running, free + buy', 'M_Promotion M_PromotionReward C_Campaign', NULL),
	('newsletter, mailing list, subscribe, unsubscribe, opt out, opted, "hear about", "interested", "signed up", '
	 '"sign up", consent, "interests", bulletin, circular', 'R_ContactInterest R_InterestArea', NULL),
	('mail template, email template, email + wording', 'R_MailText', NULL),
	('email + sent, mail + sent, email + customer + get, email + receive, email + bounce, "emailed", email + deliver',
	 'AD_UserMail', NULL),
	('ticket, complaint, complain, helpdesk, help desk, support, case, incident, inquiry, enquiry, escalate, problem, '
	 '"issues", "query", "queries", fault, urgent, unresolved, resolve, unanswered, feedback, repair, unhappy, '
	 'dissatisfied, satisfaction, upset, angry, grievance, "to-do", "to do list", "assigned to", "get back to", '
	 'respond, response time, callback, call back, priority, reopen, bug, service call, service desk, "issue", '
	 '"request", "requests", workload, "reported", "my tasks", "open tasks", solve, "fix", "fixed it", '
	 'warranty + claim, trouble, "an answer", "a reply", "open calls", "support calls", "service calls", technician, '
	 '"broken down", "not working", "logged by", "closed by", "ask about", "asking about", "call about", "write in"',
	 'R_Request R_RequestType R_Status', NULL),
	('ticket + history, ticket + comment, ticket + update, request + comment, reassigned, ticket + note, case + note, '
	 'case + history, ticket + reply, case + update, ticket + respond, ticket + answer, ticket + change, '
	 'ticket + say, ticket + write, ticket + hand, ticket + happen, ticket + latest',
	 'R_RequestUpdate R_RequestAction', NULL),
	('ticket + kind, ticket + type, ticket + category, ticket + team, ticket + queue, ticket + topic',
	 'R_Category R_RequestType R_Group', NULL),
	('ticket + solve, ticket + resolve, ticket + outcome', 'R_Resolution R_Request', NULL),
	('canned, standard + answer, standard + reply, boilerplate, template + reply, faq',
	 'R_StandardResponse R_MailText', NULL),
	('sla, service level, service agreement, support contract, maintenance contract',
	 'PA_SLA_Goal PA_SLA_Measure C_ServiceLevel', NULL),
	('subscription, renewal, renew, membership', 'C_Subscription C_Recurring', NULL),
	('recurring, repeat, standing order, every month + automatically, automatically + invoice, retainer, "regular", '
	 'standing + invoice, regular + invoice, periodic', 'C_Recurring C_Recurring_Run', NULL),
	('consolidated + invoice, invoice + frequency, "billed monthly", "invoiced monthly", "billed weekly", '
	 '"invoiced weekly", often + invoice, billing cycle', 'C_InvoiceSchedule C_BPartner', NULL),
	('course, training, seminar, "class", "classes", enrol, enroll, attend', 'S_Training S_Training_Class', NULL),
	('callout, call-out, service visit, field service, ticket + bill, ticket + charge, ticket + time, '
	 'ticket + age', 'R_Request R_RequestUpdate', NULL),
	('prepaid + support, prepaid + hours, prepaid + service, support + left, support + hours, '
	 'service + entitlement', 'C_ServiceLevel C_ServiceLevelLine', NULL),
	('registered + product, registration + warranty, registration + customer', 'A_Registration A_Asset', NULL),
	-- selling
	('sales order, customer order', 'C_Order C_OrderLine', 'IsSOTrx = ''Y'''),
	('order, quote, quotation, proposal, offer, drop ship, dropship, estimate, basket, cancelled + order, "booking", '
	 '"bookings", "ordered", order book, layaway', 'C_Order C_OrderLine', NULL),
	('backlog, backorder, back order, undelivered, not delivered, late delivery, unshipped, not shipped, promised, '
	 '"gone out", "still to ship", "still to deliver", waiting, await, "to come", partly, partially, pending, '
	 '"on time", "to be picked", "to pick", "to be shipped", "to ship", "to go out", order + late, order + overdue, '
	 'order + outstanding, order + open, order + delay, order + short, unfilled, unfulfilled, owe + product, '
	 '"still owe"', 'C_OrderLine C_Order', NULL),
	('uninvoiced, unbilled, not invoiced, not billed, yet + invoiced, yet + billed, fill rate, fulfil, fulfill',
	 'C_OrderLine C_Invoice_Candidate_v M_InOutLine', NULL),
	('revenue', 'C_Invoice C_InvoiceLine Fact_Acct', 'IsSOTrx = ''Y'''),
	('sales, turnover, sold, sell, seller, bestseller, top customer, best customer, biggest customer, "bring in", '
	 '"brings in", "brought in", takings, popular, "how is business", growth, best + month, worst + month, '
	 'best + year, best + quarter, best + day, busiest, "we earn", trend, seasonal, "doing better", "doing worse", '
	 '"are we doing", "did we do", perform, gone quiet, dormant, lapsed, loyal, stop + buy, repeat + customer, '
	 '"business with", grow, decline, "selling", top line, customer + valuable, customer + important, '
	 'customer + lose, customer + largest, customer + top, customer + biggest, customer + best',
	 'C_Invoice C_InvoiceLine C_Order C_OrderLine', 'IsSOTrx = ''Y'''),
	('best + sell, top + sell, product + sell, product + buy, product + order, quantity + sell, units + sell, '
	 'many + sell, buy + together, sell + together, product + popular, fast + move', 'C_OrderLine C_InvoiceLine', NULL),
	('invoice, bill', 'C_Invoice C_InvoiceLine', NULL),
	('price paid, purchase price, price charged, selling price, "last pay", "last paid", "pay for", "paid for", '
	 '"paying for", price + went up, price + risen', 'C_InvoiceLine C_OrderLine M_Product_PO', NULL),
	('print, printout, layout, template, "letterhead"', 'AD_PrintFormat C_Invoice_Header_v C_Order_Header_v', NULL),
	('margin, markup, gross profit, profitable, below cost, "make on", "made on", "earn on", "most money", '
	 '"lose money", "losing money", "at a loss", "earn us", "earns us", "make us", "makes us", product + profit, '
	 'customer + profit', 'C_InvoiceLine M_ProductPrice M_Cost', NULL),
	('discount, rebate, markdown, "knocked off", "money off", price + cut, price + reduce, price + override, '
	 'below + list, under + list, "give away", "gave away", "given away", "for free", "free of charge", concession, '
	 'undercut', 'C_OrderLine C_InvoiceLine M_DiscountSchema', NULL),
	('volume discount, quantity discount, bulk, price break, quantity break, tier, discount + entitled, '
	 'discount + scheme, discount + get, discount + qualify, cheaper + more, larger + quantity, better + price, '
	 'price + quantity, "if we order", "if we buy", "if they buy", "if they order", large + order + discount',
	 'M_DiscountSchemaBreak M_ProductPriceVendorBreak M_DiscountSchema', NULL),
	('credit memo, credit note, refund, credit + back, "credited", "money back", "credits", "give back", '
	 '"gave back"',
	 'C_Invoice C_DocType',
	 'C_DocType_ID IN (SELECT C_DocType_ID FROM C_DocType WHERE DocBaseType IN (''ARC'', ''APC''))'),
	('return, rma, sent + back, send + back, came + back, "bring back", "brought back", "come back", "take back", '
	 '"took back", faulty, reject, "sent it back", exchange + product, "send it back", wrong + product',
	 'M_RMA M_RMALine M_InOut', NULL),
	('price, pricing, list price, expensive, cheap, cheapest, "we charge", "we ask", "sell for", "sells for", '
	 '"go for", priced, dearest, "how much is a", "how much does", retail, wholesale, rrp, msrp, "lowest price", '
	 '"floor price", "price of", "cost to buy"', 'M_ProductPrice M_Product M_PriceList M_PriceList_Version', NULL),
	('price + effect, price + valid, price + version, price sheet, price book, price + season, price + new, '
	 'price + start, price + update, rate card', 'M_PriceList_Version M_PriceList', NULL),
	('special price, negotiated, contract price, agreed price, special + deal, "own price", "their own prices", '
	 'preferential', 'M_BP_Price M_ProductPrice', NULL),
	('commission, bonus, incentive, rep + earn, salesperson + earn, salespeople + earn, agent + earn, rep + due, '
	 'rep + owe, rep + pay, payout, "cut of", percentage + get, "his sales", "her sales", "their sales"',
	 'C_CommissionAmt C_Commission C_CommissionRun C_CommissionDetail', NULL),
	('pos, point of sale, till, cash register, cashier, tender type, checkout, "counter", "over the counter", '
	 'shop + cash', 'C_POS C_POSPayment C_Order', NULL),
	('fee, surcharge, service charge, handling + charge, "we bill for", "charges"', 'C_Charge C_InvoiceLine', NULL),
	('commission + rate, commission + percentage, commission + plan, commission + scheme, commission + rule, '
	 'agent + percentage, rep + percentage', 'C_CommissionLine C_Commission', NULL),
	('takings, cash + card, store + cash, store + card, tender, payment + till',
	 'C_POSPayment C_Payment C_POSTenderType', NULL),
	('return + reason, return + type, why + return', 'M_RMAType M_RMA', NULL),
	('price + markup, price + rule, price + formula, price + calculate, price + derive',
	 'M_DiscountSchemaLine M_DiscountSchema', NULL),
	('order + instalment, order + deposit, order + prepay, order + advance',
	 'C_OrderPaySchedule C_Order C_Payment', NULL),
	-- buying
	('purchase order, po', 'C_Order C_OrderLine', 'IsSOTrx = ''N'''),
	('expect + supplier, expect + vendor, order + supplier, order + vendor, "we order", "we ordered", "on order", '
	 '"have we ordered", due + supplier, "to arrive", "yet to receive", "not arrived", "not received", '
	 '"not yet received"', 'C_Order C_OrderLine', 'IsSOTrx = ''N'''),
	('purchase, buy, bought, spend, spent, procurement, outlay, expenditure, vendor + biggest, vendor + top, '
	 'vendor + largest', 'C_Invoice C_InvoiceLine C_Order C_OrderLine', 'IsSOTrx = ''N'''),
	('requisition, purchase request, internal request, requested + buy, asked + buy, ask + order, request + purchase, '
	 'want + buy, staff + request, staff + asked, staff + need, department + request, asked + order, "asked for", '
	 'wish list, "requested", want + order, need + buy, "asking for"', 'M_Requisition M_RequisitionLine', NULL),
	('rfq, bid, bidder, tender, request for quote, vendor + quote, supplier + quote, "call for quotes", '
	 'quotation + supplier, quotation + vendor, supplier + offer, vendor + offer, "best offer", invited, '
	 'lowest + quote, lowest + offer, "came in lowest", compare + quote, compare + offer, sourcing, '
	 'ask + vendor + price, vendor + respond, vendor + reply, award, "quoted us", bidder + price, bid + price',
	 'C_RfQ C_RfQResponse C_RfQResponseLineQty C_RfQLine', NULL),
	('lead time, minimum order, moq, preferred, current vendor, main supplier, supply, source, smallest + quantity, '
	 'minimum + quantity, cheapest + supplier, cheapest + vendor, supplier + price, vendor + price, '
	 'supplier + charge, vendor + charge, "who sells", "can we buy", "can we get", "can we order", usual + supplier, '
	 'supplier + product, supplier + item, vendor + product, vendor + item, single source, sole source, '
	 '"supplies us", manufacturer, brand, vendor + alternative, vendor + catalog, vendor + long, "where do we buy", '
	 '"where do we get", royalty, vendor + rating, "sell us", "who else", "get it from", "order from", "source from", '
	 '"who makes", vendor + sell, vendor + code, order + pack', 'M_Product_PO', NULL),
	('part number, their + code, their + number', 'M_Product_PO C_BPartner_Product M_Product', NULL),
	('customer + product + call, customer + product + code, customer + product + number, customer + part + number, '
	 'customer + own + code, customer + product + name, cross reference', 'C_BPartner_Product M_Product_PO', NULL),
	('three-way match, 3-way, match, unmatched, price variance, received + invoiced, receipt + invoice, grni, '
	 'bill + differ, invoice + differ, overcharge, overbilled, billed + received, bill + ordered, '
	 'invoice + receive + never, invoice + more + order, invoice + mismatch, invoice + discrepancy, '
	 'invoice + deliver + vendor, price + differ, invoice + agree, charge + more + agreed, invoice + arrive, '
	 'invoice + without', 'M_MatchPO M_MatchInv', NULL),
	('landed, duty, duties, import cost, tariff, "customs", import + freight, import + shipping, "imports", port, '
	 'container + cost, clearance, freight + cost + product, brokerage, inbound + freight, demurrage, freight + add, '
	 'freight + spread', 'C_LandedCost C_LandedCostAllocation C_OrderLandedCost', NULL),
	('po + price, po + bill, po + invoice, order + price + bill, vendor + bill + more, vendor + invoice + more, '
	 'vendor + invoice + higher, po + receive, "than ordered", "than agreed", "than we ordered"',
	 'M_MatchPO C_OrderLine C_InvoiceLine', NULL),
	('landed + estimate, landed + expected, landed + order', 'C_OrderLandedCost C_OrderLandedCostAllocation', NULL),
	('rfq + invite, rfq + topic, bid + list, tender + invite',
	 'C_RfQ_TopicSubscriber C_RfQ_Topic C_RfQResponse', NULL),
	-- tax
	('vat, gst, sales tax, tax collected, tax + charged, tax + paid, taxable, reclaim, tax + owe, tax + due, '
	 'input tax, output tax, tax + pay, zero rated, exempt, government, taxman, tax office, tax authority, hmrc, irs, '
	 'reverse charge, tax + collect', 'C_InvoiceTax C_Tax', NULL),
	('tax', 'C_Tax C_InvoiceTax', NULL),
	('tax return, vat return, tax filing, declared, vat + filing, tax + file, vat + submit, tax + submit',
	 'C_TaxDeclaration C_TaxDeclarationLine', NULL),
	('withhold, withheld', 'C_Withholding C_BP_Withholding', NULL),
	('1099', 'C_1099Box C_InvoiceLine', NULL),
	('tax + category, tax + product, tax + class', 'C_TaxCategory M_Product C_Tax', NULL),
	('tax + order, tax + quote', 'C_OrderTax C_Order', NULL),
	-- money
	('unpaid, outstanding, open item, open invoice, overdue, past due, owe, owed, debt, aging, ageing, arrears, '
	 '"not paid", "not been paid", "still to pay", "yet to pay", "have to pay", "must we pay", "need to pay", '
	 '"should we pay", "behind", "fall due", "falls due", "falling due", delinquent, "expect to collect", '
	 '"expect to receive", "oldest", "behind with", "behind on", "still open", "chasing", "waiting to be paid", '
	 '"waiting for payment", "paid us yet", uncollected, unsettled, "owing", contested, invoice + dispute, '
	 '"tied up in receivables", customer + balance, vendor + balance, customer + statement, "coming due", doubtful',
	 'C_Invoice RV_OpenItem', 'IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('bill + pay, invoice + due, bill + due, money + expect, cash + expect, collect + next, pay + next, pay + week',
	 'RV_OpenItem C_Invoice', NULL),
	('cash + come + next, money + come + next, cash + due, receipt + expect, collection + expect',
	 'RV_OpenItem C_Invoice', NULL),
	('discount + take, discount + early + customer', 'C_AllocationLine C_Payment', NULL),
	('open, due, late', 'RV_OpenItem C_Invoice C_Order', NULL),
	('debtor, dso, ar, "receivable", "receivables"',
	 'C_Invoice RV_OpenItem', 'IsSOTrx = ''Y'' AND IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('payable, dpo, ap',
	 'C_Invoice RV_OpenItem', 'IsSOTrx = ''N'' AND IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('payment, pay, paid, payer, cheque, remittance', 'C_Payment C_AllocationLine C_Invoice', NULL),
	('check, wire, ach, credit card, card, prepayment, advance, bounced, money, cash, unallocated, unapplied, '
	 '"paid out", "pay out", "went out of", outgoing, "on account", overpayment, upfront, "up front", "we pay", '
	 '"we paid", "paid us", "pay us", receipts + customer, receipts + today, "transfer to", "declined", visa, '
	 'mastercard, amex, paypal, "outgoings", chargeback, nsf, uncashed, "cashed", cheque, payment + method, '
	 'down payment, bank + take, "banked", direct debit, "wired", disburse', 'C_Payment', NULL),
	('next + cheque, cheque book, chequebook, checkbook, next + check + number', 'C_BankAccountDoc', NULL),
	('card + fail, card + decline, card + transaction, card + authorization, online + payment, gateway, merchant',
	 'C_PaymentTransaction C_PaymentProcessor C_Payment', NULL),
	('cash flow, net cash, inflow, outflow', 'C_Payment C_Payment_v C_BankStatementLine', NULL),
	('cash + forecast, cash + plan, cash + projected, liquidity, cash + expected, cash + projection, runway, '
	 'cash + need, cash + enough, cash + short, cash + coming, cash + next, cash + month, cash + week, '
	 'cash + outlook, "cash will"', 'C_CashPlan C_CashPlanLine', NULL),
	('collection, collected, cash received, money + received, came in', 'C_Payment', 'IsReceipt = ''Y'''),
	('settled, allocated, write-off, written off, write off, wrote off, bad debt, discount + taken, take + pay, '
	 'slow + pay, paid + late, pay + late, pay + early, paid + early, "forgive", short + paid, overpaid, underpaid, '
	 '"applied", payment + apply, offset, netted, payment + cover, payment + match, payment + against, '
	 'payment + belong, discount + lose, discount + miss, pay + prompt, pay + time, quick + pay, fast + pay, '
	 'pay + habit, exchange + realized, payment + partial, small + difference, rounding, waive',
	 'C_AllocationLine C_AllocationHdr C_Payment', NULL),
	('terms, net 30, net days, grace, early + discount, days to pay, "how long to pay", "days do we give", '
	 '"credit period", pay + within, days + credit, "due date", cash + discount, "on delivery", cod, '
	 'settlement + discount', 'C_PaymentTerm', NULL),
	('payment plan, "instalment", "instalments", "installment", "installments", pay + stages, payment + split, '
	 'payment + spread, part + due, second + due, pay + parts, payment + schedule, tranche, monthly + plan',
	 'C_InvoicePaySchedule C_PaySchedule', NULL),
	('payment run, pay run, check run, cheque run, payment proposal, payment batch, selected + payment, pay + friday, '
	 'payment + approved, payment + scheduled, payment + queue, cheque + print, sepa, payment + file, '
	 'payment + batch, payment + run, cheque + batch, payment + proposed',
	 'C_PaySelection C_PaySelectionLine C_PaySelectionCheck', NULL),
	('bank, reconcile, reconciliation, unreconciled, overdraft, "in the bank", "cleared", "clear", "uncleared", '
	 'accounts + hold, "bank with"', 'C_BankAccount C_BankStatement C_BankStatementLine', NULL),
	('bank + fee, bank + charge, interest, statement, bank + line, bank + transaction, bank + match, bank + identify, '
	 'bank + activity, withdrawal, bank + movement, bank + feed, bank + show, account + hit',
	 'C_BankStatementLine C_BankStatement', NULL),
	('cash + balance, cash position, savings, money + bank, cash + bank, "cash do we have", "money do we have", '
	 'funds, "checking", afford, "can we cover", overdrawn, "in our accounts", credit line, "cash on hand", '
	 'cash + available, "our accounts", "our balance", "balance at", "balance in", "balance on", "much cash", '
	 '"much money"', 'C_BankAccount', NULL),
	('"between our", "between accounts", "between bank", "between banks", move + account, transfer + account, '
	 'move + money, transfer + money, transfer + bank, transfer + fund, move + fund, sweep, internal transfer',
	 'C_BankTransfer C_Payment', NULL),
	('swift, bic, routing number, sort code', 'C_Bank', NULL),
	('deposit, "to the bank", paying-in, lodgement, "banked"', 'C_DepositBatch C_DepositBatchLine C_Payment', NULL),
	('customer + deposit', 'C_Payment', NULL),
	('petty cash, cash box, cash drawer, cashbook, "cash tin", "cash journal", "cash book", float',
	 'C_Cash C_CashLine C_CashBook', NULL),
	('exchange rate, fx, forex, convert, euro, eur, usd, dollar, gbp, yen, spot rate, pound, sterling, peso, franc, '
	 'yuan, rupee, currency + rate, currency, cad, aud, chf, jpy, "rate for", "rate on"',
	 'C_Conversion_Rate C_Currency', NULL),
	('reminder, dunning, dunned, chase, collection letter, late fee, chased, "final notice", "demand letter", '
	 '"warning letter", nudge, letter + debt, letter + overdue, letter + pay, notice + overdue, letter + send, '
	 'debt collector, final warning, remind, interest + late, interest + overdue, penalty',
	 'C_DunningRunEntry C_DunningRun C_DunningRunLine C_DunningLevel', NULL),
	('dunning + rule, dunning + level, dunning + policy, reminder + days, reminder + fee, reminder + level, '
	 'reminder + stage, chase + days, chase + grace, grace + reminder, chase + policy',
	 'C_DunningLevel C_Dunning', NULL),
	('rate + type, average + rate + currency, period end rate, closing rate',
	 'C_ConversionType C_Conversion_Rate', NULL),
	('statement + closing, statement + ending, statement + balance, statement + latest',
	 'C_BankStatement C_BankAccount', NULL),
	('invoice + batch', 'C_InvoiceBatch C_InvoiceBatchLine', NULL),
	-- the books
	('ledger, gl, posting, debit, balance sheet, profit, loss, income, earnings, expense, equity, liability, '
	 '"the books", "our books", "break even", "net worth", "bottom line"', 'Fact_Acct C_ElementValue', NULL),
	('p&l, ebitda, overhead, opex, accounting entry, actuals, cost of goods, cogs, working capital, rent, '
	 'running cost, operating cost, electricity, "spend on", "spent on", branch + spend, department + spend, '
	 'department + cost, retained, "wages", "salaries", "make money", "worth as a", "booked", "utilities", '
	 'total + assets, "current assets", "net assets", "our assets", exchange + gain, exchange + loss, '
	 'exchange + difference, "bottom line", "cost of sales", "in the red", "in the black", "financial position", '
	 'loan, dividend, capital, "running the business", costs + month, "biggest costs", "main costs", "our costs", '
	 'current ratio, quick ratio, solvency, solvent, gearing, suspense, opening balance, closing balance, '
	 'brought forward, carried forward, goodwill, reserves, provision, prepaid, accrued, burn rate, expenditure, '
	 '"doing better", "are we doing", contribute, line of business, bookkeeping, "financials", "financially", '
	 '"financial results", "net result", fuel, heating, "advertising", "legal fees", "premiums", stationery, '
	 '"cost us", spend + marketing, spend + travel, insurance + cost, insurance + pay, interest + pay, '
	 'interest + earn, borrow, mortgage, shareholder, owner + draw, "money go", "money going", "posted", "entries", '
	 'payroll + cost, staff + cost, gross margin, return on, "roi", "result for", "the result", deficit, '
	 'fixed + cost, variable + cost', 'Fact_Acct', NULL),
	('trial balance, account + balance', 'Fact_Acct RV_Fact_Acct Fact_Acct_Balance', NULL),
	('chart of accounts, account, account + code, account + number, nominal, "code for", "coded", gl + code, '
	 'cost + code, "book to", "booked to", "book it"', 'C_ElementValue Fact_Acct', NULL),
	('journal, accrual, manual + entry, adjusting entry, reclassification, correction, "by hand", voucher, '
	 '"adjustments", "entries", "entry", keyed, reversal, "reversed", top-side, opening balance, reclass, accountant, '
	 'backdated, accrue, provision', 'GL_Journal GL_JournalLine', NULL),
	('ledger + reconcile, clearing account, gl + reconcile', 'Fact_Reconciliation Fact_Acct', NULL),
	('cost + spread, cost + split, cost + shared, apportion, overhead + allocate, cost + allocate, expense + split, '
	 'allocation + rule, recharge', 'GL_Distribution GL_DistributionLine', NULL),
	('unposted, not posted, posting error, failed + post, yet + posted, "not been posted", "not reached", '
	 '"not booked", "not been booked", "not in the books", "missing from the", waiting + post, document + books, '
	 'document + ledger, document + post, fail + accounting, "to be booked", "to be posted"', 'RV_UnPosted', NULL),
	('unprocessed, draft + document, incomplete + document, draft, unfinished, "not completed", '
	 '"not been completed", "not finished", "in progress", incomplete', 'RV_Unprocessed', NULL),
	('fiscal, period, closing, month-end, year-end, financial year, month + closed, books + closed, month + open, '
	 'month + post, month + lock, year + closed, year + open, books + open, quarter + closed, "still post", '
	 'year + start, accounting + year, "locked", "closed yet", "been closed", "still open", "reopened", "close the", '
	 'cut-off, "post to", "post into", "post in"', 'C_Period C_PeriodControl C_Year', NULL),
	('budget, overspend, variance + actual, plan + actual, "over plan", "against plan", allowance, "left to spend", '
	 'spend + plan, cost + plan, "than planned", "than we planned", "than expected", underspend, "overspent"',
	 'GL_Budget Fact_Acct GL_JournalLine', NULL),
	('budget + limit, spending limit, commitment + budget, encumbrance, grant, restricted + fund',
	 'GL_BudgetControl GL_Fund', NULL),
	('costing method, base currency, functional currency, accounting currency, set of books, gaap, currency + books, '
	 'currency + report, currency + ledger, accrual basis, cash basis, stock + method, valuation + method',
	 'C_AcctSchema', NULL),
	('default + account', 'C_AcctSchema_Default M_Product_Category_Acct C_BP_Group_Acct', NULL),
	('product + gl + account, product + revenue + account, product + expense + account, product + post + account, '
	 'product + account, item + account, category + account', 'M_Product_Acct M_Product_Category_Acct', NULL),
	('customer + receivable + account, customer + post + account, supplier + post + account, '
	 'vendor + post + account, payable + account + supplier', 'C_BP_Customer_Acct C_BP_Vendor_Acct', NULL),
	('cost center, cost centre, department, division', 'C_CostCenter C_Department C_Activity HR_Department', NULL),
	('deferred, unearned, recognized, recognised, revenue + earn, revenue + spread, revenue + advance',
	 'C_RevenueRecognition_Plan C_RevenueRecognition_Run C_RevenueRecognition', NULL),
	('intercompany, inter-company, branch + owe, "each other", between + companies, "sister", consolidation',
	 'C_InterOrg_Acct C_DocTypeCounter', NULL),
	('hierarchy, parent, roll up', 'AD_TreeNode AD_Tree', NULL),
	('financial statement, report layout', 'PA_Report PA_ReportLine', NULL),
	('kpi, target, scorecard, quota, goal, objective, "on track", benchmark, metric', 'PA_Goal PA_Measure', NULL),
	('dashboard, home page, widget, gadget', 'PA_DashboardContent PA_DashboardPreference', NULL),
	('holiday, working day, non-working, "days off", "day off", "are we closed", shut, "we closed", "we open", '
	 'closure, shutdown, christmas, easter, business day, days + closed, office + closed, shop + closed, '
	 'dates + closed', 'C_NonBusinessDay', NULL),
	('"shared out", "split between", "split across", "spread across", "spread over", "divided between", '
	 '"divided among", "shared between", "allocated across", allocation key',
	 'GL_Distribution GL_DistributionLine', NULL),
	('journal + batch, control total, control amount', 'GL_JournalBatch GL_Journal', NULL),
	('account + combination, account + string, sub account', 'C_ValidCombination C_SubAcct', NULL),
	-- assets
	('fixed asset, asset, equipment, vehicle, machinery, warranty, truck, van, car, "machines", computer, laptop, '
	 'furniture, "buildings", property, "we own", plant + machinery, forklift, fleet, lorry, tractor, trailer, '
	 '"generator", printer, server, "tools", "company phones", "company phone", "land", "building", mower, crane, '
	 '"hardware", "device", "devices", "servicing", "serviced", "in service", custodian, guarantee, fixtures, '
	 '"machine", "we lease", "gear", "premises", "owned", "desks", "boiler"', 'A_Asset A_Asset_Group', NULL),
	('depreciation, amortization, amortisation, book value, useful life, salvage, residual, "written down", '
	 '"write down", asset + worth, asset + value, "wear", "carried at", carrying, nbv, asset + book, asset + life, '
	 'asset + write, lose + value, asset + year + left', 'A_Depreciation_Workfile A_Depreciation_Exp A_Asset', NULL),
	('depreciation + month, depreciation + charge, depreciation + expense, depreciation + next, depreciation + post, '
	 'depreciation + schedule, depreciation + year', 'A_Depreciation_Exp A_Depreciation_Entry', NULL),
	('straight line, declining balance, reducing balance, depreciation + method',
	 'A_Depreciation A_Depreciation_Method A_Depreciation_Workfile', NULL),
	('capex, asset + acquired, asset + acquisition, asset + bought, asset + acquire, asset + buy, asset + added, '
	 'equipment + bought, equipment + buy, invest, "capitalized", "capitalised", asset + cost, asset + purchase, '
	 'asset + improve, asset + upgrade, capital + spend, capital + expenditure, asset + pay',
	 'A_Asset_Addition A_Asset', NULL),
	('dispose, disposal, retire, asset + sold, asset + scrapped, asset + sell, asset + scrap, "got rid", "get rid", '
	 'equipment + sold, machine + sold, vehicle + sold, asset + gain, asset + loss, decommission, "sold off", '
	 '"written off", asset + proceeds, "get for", "got for", "fetch", trade-in', 'A_Asset_Disposed A_Asset', NULL),
	('asset + deliver, asset + customer, installed base', 'A_Asset_Delivery A_Asset', NULL),
	('odometer, asset + usage, asset + hours, asset + mileage, meter', 'A_Asset_Use A_Asset', NULL),
	('asset + move, asset + transfer, asset + history, asset + change, asset + reassign',
	 'A_Asset_Transfer A_Asset_Change A_Asset', NULL),
	('revalue, revaluation, impairment', 'A_Asset_Reval', NULL),
	('insurance, insured, policy, insurer, "covered", coverage, premium', 'A_Asset_Info_Ins', NULL),
	('lease, rented, "financed", hire purchase, lessor', 'A_Asset_Info_Fin', NULL),
	('licence, license, permit, registration + asset, number plate', 'A_Asset_Info_Lic A_Asset', NULL),
	('asset + group, asset + class, asset + category, asset + type, useful life',
	 'A_Asset_Group A_Asset_Group_Acct A_Asset', NULL),
	-- projects and people
	('project, engagement, job, contract, renovation, construction, installation, "far along", initiative, rollout, '
	 'refurbishment, "site work", overrun, "work in progress", "assignment", redesign, programme, consulting, '
	 'implementation', 'C_Project C_ProjectLine', NULL),
	('milestone, project + phase, project + task, project + stage, job + phase, job + stage, deliverable, '
	 'project + progress, project + left, project + step, project + behind, project + deadline, project + complete, '
	 'project + schedule, "far along", phase, task', 'C_ProjectPhase C_ProjectTask', NULL),
	('project + plan, project + estimate, project + budget', 'C_ProjectLine', NULL),
	('project + issued, project + material, project + consumed, job + material, job + used, project + used, '
	 'job + issued, project + stock, project + parts, project + product, project + cost, project + spend, '
	 'project + charge, project + send, project + take, building site, job site, construction site',
	 'C_ProjectIssue', NULL),
	('timesheet, time sheet, expense report, expense claim, hours, billable, reimburse, travel, mileage, claim, '
	 '"time spent", "time logged", time + booked, time + recorded, worked, trip, hotel, meal, "per diem", '
	 '"much time", time + log, time + spend, time + put, time + project, taxi, flight, lunch, airfare, parking, '
	 '"out of pocket", employee + expense, "expenses", "clocked", man-hours, effort, chargeable, overtime, '
	 '"working on", entertainment, accommodation, "expensed", labor + project, labour + project, expense + approve, '
	 'expense + submit', 'S_TimeExpenseLine S_TimeExpense', NULL),
	('room, consultant, appointment, utilization, utilisation, resource + booked, capacity, "is free", "are free", '
	 '"busy", "is booked", "are booked", reservation, technician, "free on", "free this", "free next", '
	 '"free tomorrow", availability, "scheduled", roster, rota, shift, diary, "calendar", "booked for", "booked on", '
	 'overbooked, double-booked, engineer, crew, installer, "available on", "available next", resource, workload',
	 'S_ResourceAssignment S_Resource', NULL),
	('vacation, leave, absence, downtime, unavailable, maintenance, sick, ill, absent, "time off", "is off", '
	 '"are off", "away", pto, "on holiday", maternity, "out of office", "out of service", "out of action", breakdown, '
	 '"down for"', 'S_ResourceUnAvailable', NULL),
	('payroll, payslip, salary, wage, deduction, overtime, net pay, gross pay, compensation, pension, "take-home", '
	 '"take home", employee + pay, employee + earn, social security, benefits, pay rise, "a raise", pay slip, '
	 'paycheck, pay cheque, employee + bonus, employee + tax, sick + pay, allowance, employee + cost, contribution, '
	 'severance, payday, pay period', 'HR_Movement HR_Process HR_Payroll C_UserRemuneration HR_Concept', NULL),
	('going rate, rate + position', 'C_JobRemuneration', NULL),
	('earn, pay + grade, pay + scale, salary + band, salary + range, hourly, pay + rate, position + pay, salary',
	 'C_Remuneration C_JobRemuneration C_UserRemuneration', NULL),
	('hire, joined, tenure, employment, resigned, "started with us", starter, leaver, newcomer, recruit, "quit", '
	 '"left the company", "left us", seniority, anniversary, probation, employee + start, employee + leave, '
	 'employee + new, employee + long, employee + contract, employee + department, part-time, full-time, attrition, '
	 'employee + turnover, terminated, "fired", "laid off", "been with us", "works in", "work in", temp, '
	 '"left the firm", "who left", "who joined", "who has left", "been here", length of service',
	 'HR_Employee HR_Contract', NULL),
	('job title, job role, position, occupation, vacancy, vacant, "job titles", employee + title, "what job", '
	 'employee + role', 'C_Job HR_Job C_JobAssignment', NULL),
	('project + type, project + template, project + kind, standard + phase, standard + stage, standard + task, '
	 'typical + phase, usual + stage', 'C_ProjectType C_Phase C_Task', NULL),
	('expense + type, expense + kind, expense + category', 'S_ExpenseType S_TimeExpenseLine', NULL),
	('claim + approve, claim + approval, claim + sign, claim + waiting, timesheet + approve, timesheet + missing, '
	 'timesheet + submit', 'S_TimeExpense S_TimeExpenseLine', NULL),
	-- goods
	('product, item, article, sku, goods, catalog, catalogue, barcode, upc, ean, discontinued, merchandise, weigh, '
	 'heavy, heaviest, "services", "we stock", "we carry", "we offer", brand, picture, photo, dimension, "range", '
	 'assortment, "part", "parts", "material", "materials", "model"', 'M_Product', NULL),
	('category, product group, product family, "product line", product range, kind + product, type + product, '
	 '"grouped", classify, "families", "sort of", "types of", product + group', 'M_Product_Category', NULL),
	('unit of measure, uom, measured, "what units", "which units", "what unit", "which unit", "sold by the", '
	 '"by weight", "by the", "sold in", "sold by", "bought in", "counted in"', 'C_UOM C_UOM_Conversion', NULL),
	('units + per, per box, per case, per pallet, per pack, pack size, unit + conversion, unit + convert, pieces, '
	 'pack, dozen, "in a box", "in a case", "in a carton", "on a pallet", "to a box", kilo, kg, litre, liter, gallon, '
	 'skid, "fit on", "fit in", "per bag", "in a bag", "in a pack", crate, drum, ton, "metres", "conversion", tray, '
	 '"many come in", "come in a", gram, packet, ounce, sack, bottle', 'C_UOM_Conversion', NULL),
	('alternative, replacement, replace, instead, "in place of", equivalent, swap, similar, stand-in, "in its place", '
	 '"other than", interchangeable, successor, supersede', 'M_Substitute', NULL),
	('accessory, cross-sell, upsell, up-sell, "goes with", "go with", "goes well", add-on, recommend, complement, '
	 'suggest, "along with", "together with", companion, "also buy", related + product, "what else"',
	 'M_RelatedProduct', NULL),
	('color, colour, size, variant, characteristic, material + made, flavor, flavour, "style", specification, '
	 '"grade", feature, "comes in", "come in", "options"',
	 'M_AttributeInstance M_AttributeValue M_Attribute M_AttributeSetInstance', NULL),
	('stock, inventory, on hand, stockout, have left, sitting, "available", "left", "in store", "run out", '
	 '"running out", "sold out", "hold", "keep", "kept", empty, overstock, surplus, "stored", negative + quantity, '
	 'negative + stock, "of cover", "days of supply", "enough", "remaining", "on the shelf", "on the shelves", '
	 '"in the warehouse", "spare", "can we ship", excess, "quantity", "lying", availability, "got any", "have any", '
	 '"we out of", "out of stock"', 'M_StorageOnHand M_Product M_Transaction M_Warehouse', NULL),
	('warehouse, depot', 'M_Warehouse M_StorageOnHand M_Locator', NULL),
	('reserved, on order, committed, earmarked, incoming, "set aside", "put aside", "held for", "spoken for", '
	 'stock + allocated, stock + promised, "on its way", "on the way", "due in"',
	 'M_StorageReservation C_OrderLine', NULL),
	('reorder, re-order, restock, minimum + stock, minimum + level, maximum + level, safety stock, running low, '
	 '"low on", "low stock", "too low", "top up", "need to order", "should we order", "order more", "buy more", '
	 '"minimum", "maximum", "running short", "too much stock", replenish, "short of", "short on", shortage, '
	 '"run out", "running out", "getting low", threshold, buffer, par level, "to buy", "should we buy", stock + low, '
	 'stock + below, stock + target, need + order, need + buy, "time to order", "getting short", deplete, '
	 '"understocked", "overstocked"', 'M_Replenish M_StorageOnHand', NULL),
	('stock movement, stock history, stock ledger, stock card, slow-moving, dead stock, not moved, ins and outs, '
	 'stock + end of, stock + ago, stock + last year, stock + last month, inventory + end of, stock + turn, '
	 'inventory + turn, slow + move, obsolete, "in and out", stock + changed, stock + happened, dust, idle, stagnant, '
	 'unsold, "not sold", "not selling", "never sold", stock + sitting, stock + old, stock + age, stock + issued, '
	 '"went in", "stock on", product + history, product + move, stock + move, stock + receive, stock + flow, "usage", '
	 '"throughput", stock + drop, product + happen, "has not moved", "not shifted", "not moving", "no movement", '
	 'untouched, quantity + drop, quantity + change', 'M_Transaction M_Movement', NULL),
	('transfer, move, relocate, between + warehouse, send + store, sent + store, send + branch, sent + branch, '
	 'send + warehouse, sent + warehouse, "one warehouse", "another warehouse", "other warehouse", "between stores", '
	 '"between bins", "between locations", "between branches", "shifted", warehouse + take, bin + move, put away, '
	 'putaway, rebalance, "inter-warehouse", between + sites, stock + send, "sent over", "brought over", "went from", '
	 '"sent from", "go from", "to the shop", "to the store", "to another"',
	 'M_Movement M_MovementLine C_BankTransfer', NULL),
	('in transit, distribution order, "travelling", "en route", "on the road"',
	 'DD_Order DD_OrderLine M_Movement', NULL),
	('stocktake, stock take, stock count, cycle count, physical count, shrinkage, internal use, "counted", "recount", '
	 '"last count", "missing", stolen, theft, "went missing", stock + lost, stock + written off, stock + write off, '
	 '"own use", "used internally", "ourselves", "supplies", consumable, "used up", "use up", "for ourselves", '
	 '"physically", sample, "on paper", count + stock, count + warehouse, "count", "counts", discrepancy, '
	 'write + product, stock + accuracy, stock + correct, donate, "staff use", "office use", pilfer, disappear, '
	 'stock + audit, "internally"', 'M_Inventory M_InventoryLine', NULL),
	('stock + adjustment, inventory + adjustment, count + difference, count + discrepancy, count + variance',
	 'M_InventoryLine M_Inventory', NULL),
	('scrap, damaged, waste, spoiled, breakage, broken, broke, "throw away", "threw away", "thrown away", '
	 '"thrown out", "throw out", discard, wastage, spoilage, rotten, "we bin", "binned", dump, destroy, ruined, '
	 '"wrote off", "written off", unsellable', 'M_InventoryLine M_InOutLineConfirm PP_Cost_Collector', NULL),
	('bin, shelf, aisle, rack, storage location, "shelves", "stored", "where is", "where are", "where do we keep", '
	 '"where can", slot, bay, "picking location", zone, warehouse + space, warehouse + location, "find the", '
	 'warehouse + full, "position in", location + hold, location + stock, location + product', 'M_Locator', NULL),
	('batch, serial, lot, expiry, expire, best before, shelf life, recall, "out of date", "use by", "sell by", '
	 '"use-by", "sell-by", perishable, trace, "go off"', 'M_AttributeSetInstance M_Lot', NULL),
	('shipment, ship, delivery, deliver, dispatch, packing slip, "went out", "go out", "sent out", "send out", '
	 'despatch, outbound, consignment, "left the warehouse", order + reach, order + take, order + arrive, '
	 'order + leave, order + sent, "we send", "we sent", turnaround, "load", "loads", "loaded", "shipped", '
	 'delivery note, waybill, bill of lading, proof of delivery, "picked up", "collected by", "on time", otif, '
	 '"leave the", "leaving", "going out", customer + receive, customer + get, "sent to", "was sent", "were sent"',
	 'M_InOut M_InOutLine C_OrderLine', 'IsSOTrx = ''Y'''),
	('goods receipt, material receipt, arrive, inbound, grn, goods + came in, "come in from", "came in from", '
	 'supplier + deliver, vendor + deliver, "booked in", "take in", "received", "receive", "receiving", dock, '
	 '"turned up", "turn up", "showed up", unload, vendor + late, vendor + send, vendor + tardy, vendor + reliable, '
	 'vendor + punctual, vendor + delay, vendor + short, vendor + time, vendor + slow, vendor + perform, '
	 'vendor + ship, goods-in, "came in", "got in", intake, short + deliver, over + deliver, "checked in"',
	 'M_InOut M_InOutLine', 'IsSOTrx = ''N'''),
	('pick, confirm, dispute, "picker", "packing", "packed", "signed for"', 'M_InOutConfirm M_InOutLineConfirm', NULL),
	('carrier, courier, freight, haulier, shipping company, fedex, dhl, postage, transport, "shipping cost", '
	 'forwarder, "ups", usps, trucking, logistics, cost + send, cost + ship, delivery + charge, delivery + cost, '
	 'shipping + rate, shipping + method, "express", overnight, air freight, shipping + charge, shipping + firm, '
	 'delivery + firm, delivery + company', 'M_Shipper M_Freight M_InOut', NULL),
	('carrier + account, shipping + account', 'C_BP_ShippingAcct M_Shipper', NULL),
	('tracking, parcel, carton, package, "boxes", "track", waybill, shipment + weigh, shipment + heavy, "pallets"',
	 'M_Package M_InOut M_PackageLine', NULL),
	('cost, valuation, cogs, stock + value, inventory + value, stock + worth, inventory + worth, "cost us", '
	 '"costs us", "tied up", "cost to make", "unit cost", "what it costs", product + worth, "valued", '
	 'warehouse + worth, warehouse + value, stock + money, product + cost, "standard cost", "average cost"',
	 'M_Cost M_CostDetail', NULL),
	('cost + history, cost + changed, cost + rise, cost + increase, cost + trend, cost + went, cost + gone, '
	 'cost + time', 'M_CostHistory M_CostDetail', NULL),
	('fifo, lifo, cost layer', 'M_CostQueue M_Cost', NULL),
	('"free to sell", "free stock", "can we promise", "can we sell", "can i promise", "can we supply", '
	 '"can we deliver", "can we fill", "can we fulfil", "left to sell", "available to", atp, uncommitted, '
	 'unreserved', 'M_StorageOnHand RV_Storage M_StorageReservation', NULL),
	('transfer + confirm, transfer + received, transfer + arrive, transfer + difference, transfer + short',
	 'M_MovementConfirm M_MovementLineConfirm M_Movement', NULL),
	('cost + element, cost + breakdown, cost + material + labor, cost + material + labour',
	 'M_CostElement M_Cost', NULL),
	('warehouse + supplies, warehouse + replenish + source, distribution network, supply + route',
	 'DD_NetworkDistributionLine DD_NetworkDistribution M_Warehouse', NULL),
	-- making
	('bom, bill of materials, component, recipe, kit, ingredient, subassembly, raw material, made of, made from',
	 'PP_Product_BOM PP_Product_BOMLine M_Product_BOM M_Product', NULL),
	('formula, where used, go into, "parts", "make up", "makes up", "goes into", "needed to make", "need to make", '
	 '"take to make", "used in", "to build", "goes in", "go in", mix, blend, bundle, "made up", "uses", "built from", '
	 '"put together", "consist", "consists", "contain", "contains", "does one", "does it take", "for one", '
	 '"for each unit", "used to make", "required to", "is used", "used at", "exploded", need + make, need + build, '
	 'require + make, "can we make", "can we build", "can we assemble", "inside", parts list, "made with", '
	 '"made out of", "depend on", "depends on", "rely on", "made using", "requires"',
	 'PP_Product_BOMLine PP_Product_BOM', NULL),
	('manufacturing, work order, assembly, assemble, produce, build, built, factory, wip, yield, "production", '
	 '"we made", finished goods, output, made + in-house, workshop, "put together", "turn out", "were made", '
	 '"was made", "been made", "being made", "did we make", "on the line", "the plant", rework, "batch run", '
	 '"production run", "churn out", fabricate, "making", "to be made", "manufactured", "made last", "made this", '
	 '"made today", "made yesterday", "made in", "off the line"', 'M_Production PP_Order M_ProductionLine', NULL),
	('manufacturing order, shop order, shop floor, "production order", "on the line", "job card", '
	 'production + schedule, production + late, production + plan, works order, "released"',
	 'PP_Order M_Production PP_Order_BOMLine', NULL),
	('consumed, consumption, use + planned, material + use, material + variance, component + use, backflush, '
	 'material + issue, "went into", use + make, "get through", "got through", "used up", "did we use", '
	 'raw + material, material + waste', 'M_ProductionLine PP_Order_BOMLine M_InventoryLine', NULL),
	('setup time, labor, labour, "routing", "routings", "operation", "operations", step, cycle time, run time, '
	 'changeover, "long to make", long + make, long + assemble, "stages", "sequence of"',
	 'PP_Order_Node PP_Cost_Collector AD_WF_Node', NULL),
	('work center, work centre, machine, workstation, "production line", bottleneck, capacity, "plant", booth, oven, '
	 'lathe, "cell", "station"', 'S_Resource', NULL),
	('mrp, material requirement, shortage, planned order, planner, "need to make", "should we make", '
	 '"should we produce", material + need, material + short, planning, lot size', 'PP_MRP PP_Product_Planning', NULL),
	('forecast, demand, "expect to sell", "plan to sell", predict, "projected sales", outlook, "anticipate", '
	 '"projection", sales + plan, sales + target, sales + expect, "will we sell", "we think", "will we", '
	 '"going to sell", "likely to sell", "next season", estimate + sales, estimate + sell',
	 'M_ForecastLine M_Forecast M_DemandLine', NULL),
	('quality, inspection, qc, qa, defect, "failed the", "passed the", "tested", "test result", tolerance, spec, '
	 'specification, "pass", "fail", "failed", "tests", "testing", nonconforming, non-conformance, quarantine, lab, '
	 '"rejects", certificate, inspect, "checks do", check + incoming, check + product, check + batch',
	 'M_QualityTestResult M_QualityTest QM_Specification', NULL),
	('engineering change, ecn, revision, design + change, bom + change, recipe + change, drawing',
	 'M_ChangeNotice M_ChangeRequest', NULL),
	('job + material, job + short, job + floor, job + released, job + scrap, job + component, job + production, '
	 'job + start, scrap + rate, reject + rate, "work in progress", "work in process"',
	 'PP_Order PP_Order_BOMLine M_Production', NULL),
	('machine hours, machine time, labor hours, labour hours, operator, shop floor + hours, work order + hours, '
	 'work order + time', 'PP_Cost_Collector PP_Order_Node S_Resource', NULL),
	('work order + cost, production + cost, manufacturing + cost, production + variance, wip',
	 'PP_Order_Cost PP_Cost_Collector M_ProductionLine', NULL),
	('safety stock, order policy, planning + product, planning + parameter, "make or buy", "made or bought", '
	 'batch size', 'PP_Product_Planning M_Replenish', NULL),
	('"routing", "routings", step + make, standard + operation, process + make',
	 'AD_WF_Node AD_Workflow PP_Product_Planning', NULL),
	('quality + product, test + product + need, test + require, inspection + require',
	 'M_Product_QualityTest M_QualityTest', NULL),
	-- running the ERP
	('branch, subsidiary, business unit, organisation, org, legal entity, office, "store", "stores", '
	 'company + set up, "our companies", tenant, entity, "shops", outlet', 'AD_Org AD_OrgInfo', NULL),
	('"our own", registered + address, "our address", "our tax", "our vat", "our company", letterhead, logo, '
	 'head office, headquarters', 'AD_OrgInfo AD_Org', NULL),
	('role, permission, privilege, access, administrator, "allowed to", "who can see", "who may", "who can open", '
	 '"rights", "can approve", "can post", "can edit", "can change", "can see", "can delete", "can void", "able to", '
	 'sign + amount, approval + limit, approve + amount, "may a", "who can", admin, superuser, security, segregation, '
	 'entitled, "permitted", "authorised to", "authorized to", "profile", read-only, restricted',
	 'AD_Role AD_User_Roles AD_Window_Access', NULL),
	('access + org, access + organization, access + organisation, access + branch, user + branch, role + branch, '
	 'user + org, see + branch, user + store, user + company', 'AD_Role_OrgAccess AD_User_OrgAccess', NULL),
	('role + report, role + process, allowed + run', 'AD_Process_Access', NULL),
	('document action, may void, may complete, may approve, may reverse, role + void, role + complete',
	 'AD_Document_Action_Access', NULL),
	('approval, approve, approver, sign-off, stuck, suspended, "sign off", "signed off", authorise, authorize, '
	 '"waiting on me", "waiting for me", "to-do", workflow, "held up", "pending approval", "my desk", "rejected", '
	 '"my ok", "go-ahead", "to ok", waiting + boss, waiting + manager, waiting + sign, "signature"',
	 'AD_WF_Activity AD_WF_Process', NULL),
	('log in, login, logon, signed in, sign-in, "logged", "online", "connected", use + system, "logged in", "logins", '
	 'ip address, session, "signed on", active + user, inactive + user', 'AD_Session AD_User', NULL),
	('audit trail, who changed, who modified, edited, old value, change history', 'AD_ChangeLog', NULL),
	('scheduled job, background, nightly, cron, scheduled + run, scheduled + process, "last night", overnight + run, '
	 'batch job, automatic + run, "jobs run", "jobs ran", "jobs failed", automated, scheduler',
	 'AD_Scheduler AD_SchedulerLog', NULL),
	('"import", "imported", upload + fail, upload + row, import + error, csv, spreadsheet, migrated, staging',
	 'I_Product I_BPartner I_Invoice I_Order I_BankStatement', NULL),
	('plugin, plug-in, "installed", "what version", "which version", patch, 2pack', 'AD_Package_Imp AD_System', NULL),
	('error, crash, exception, "went wrong", system + fail, system + problem', 'AD_PInstance AD_SchedulerLog', NULL),
	('report + ran, report + run, process + ran, process + run, report + use, report + popular, report + slow, '
	 '"who ran", "exported"', 'AD_PInstance AD_Process', NULL),
	('next + number, number range, prefix, document numbering, "numbered", "numbering"', 'AD_Sequence C_DocType', NULL),
	('document + kind, document + type, order + kind, invoice + kind', 'C_DocType', NULL),
	('notification, inbox, alert, "notices", unread, message, announcement, broadcast', 'AD_Note AD_Alert', NULL),
	('attached, scan, upload, attachment, pdf, "files", "copy of", "copies", paperwork, "photos", "signed copy"',
	 'AD_Attachment', NULL),
	('comment, remark, chat, sticky note, post-it, discussion', 'CM_ChatEntry CM_Chat AD_PostIt', NULL),
	('pdf, archive, reprint', 'AD_Archive', NULL),
	('configuration, "setting", "settings"', 'AD_SysConfig AD_ClientInfo', NULL),
	('screen', 'AD_Window AD_Window_Access', NULL),
	('help text, tooltip, field, label, mandatory', 'AD_Element AD_Field AD_Column', NULL),
	('menu, navigate', 'AD_Menu AD_TreeNodeMM', NULL),
	('dropdown, drop-down, status code, list value', 'AD_Ref_List', NULL),
	('dictionary, metadata, data model, foreign key, "which tables", "what tables"', 'AD_Table AD_Column', NULL),
	('column, database + table, "which table", "what table", table + column, "which tables", "what tables"',
	 'AD_Column AD_Table', NULL),
	('translation, translated, language, spanish, french, german', 'AD_Language M_Product_Trl', NULL),
	-- The form of a question is a weak hint, which helps where its nouns are names of records: "How many oaks?"
	('"who", "whom", "whose"', 'C_BPartner AD_User', NULL),
	('"how many", "do we have", "have we got", "are there", "is there"', 'M_Product M_StorageOnHand', NULL),
	('"do we have", "have we got", "we still have"', 'M_StorageOnHand', NULL),
	('"how much"', 'C_Invoice Fact_Acct', NULL),
	('"how", "when", "why", "are we", "did we", "do we", "can we", "have we", "is the", "are the", "is anything", '
	 '"did anything", "show me"', 'C_Invoice C_Order Fact_Acct M_Product C_BPartner', NULL),
	('"where"', 'C_BPartner_Location M_Locator C_Location', NULL),
	('"what", "which"', 'C_Invoice M_Product C_Order C_BPartner M_StorageOnHand', NULL)
$$;

-- Words that count as another as well, so that a term need be written only once: "vendor + late" finds "late
-- suppliers", and "asset + sell" finds "the van that we sold".  They match as they are written, or with an s.
CREATE FUNCTION stock_synonyms() RETURNS TABLE (word text, synonyms text)
LANGUAGE sql IMMUTABLE AS $$ VALUES
	('customer', 'client buyer shopper'),
	('vendor', 'supplier subcontractor provider'),
	('employee', 'staff worker personnel colleague'),
	('product', 'item article sku goods merchandise'),
	('stock', 'inventory inventories'),
	('warehouse', 'depot storeroom stockroom'),
	('invoice', 'bill billed billing'),
	('project', 'job engagement'),
	('ticket', 'case complaint incident enquiry enquiries inquiry inquiries'),
	('asset', 'equipment machine machinery vehicle truck van car lorry forklift fleet computer laptop tractor'),
	('carrier', 'courier shipper haulier ups fedex dhl'),
	('quote', 'quotation'),
	('buy', 'bought purchased'),
	('sell', 'sold'),
	('pay', 'paid'),
	('send', 'sent'),
	('spend', 'spent'),
	('lose', 'lost'),
	('make', 'made'),
	('take', 'took taken'),
	('write', 'wrote written'),
	('rise', 'rose risen'),
	('grow', 'grew grown'),
	('deliver', 'delivery deliveries'),
	('late', 'delayed tardy')
$$;
