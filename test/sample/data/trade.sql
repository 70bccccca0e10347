/*
 * Two years of trade: orders, the invoices that follow, payments and postings.
 *
 * The remainders of a document's id decide its variety.  An invoice, its payment
 * and its allocation carry the id of their order.  Prices include tax.
 */

/* Harbor has orders 10001 to 10120, Alpine 20001 to 20030. Every sixth is a purchase. */
INSERT INTO C_Order (C_Order_ID, AD_Client_ID, AD_Org_ID, IsSOTrx, C_DocType_ID, DocumentNo, DocStatus, Processed,
					 DateOrdered, DatePromised, DateAcct, Created, Updated,
					 C_BPartner_ID, C_BPartner_Location_ID, Bill_BPartner_ID, SalesRep_ID, C_Currency_ID)
SELECT id, client, coalesce(nullif(b.AD_Org_ID, 0), org), b.IsCustomer,
	   client * 10 + CASE WHEN purchase THEN 2 ELSE 1 END,
	   CASE WHEN purchase THEN 'PO-' ELSE 'SO-' END || id,
	   status, CASE WHEN status IN ('DR', 'IP') THEN 'N' ELSE 'Y' END,
	   day, day + 7, day, day + time '09:30', day + time '09:30',
	   partner, partner, partner, b.SalesRep_ID, CASE a.C_Country_ID WHEN 1 THEN 100 ELSE 102 END
  FROM (VALUES (10, 120, '{111,121,113,122,111,101,121,113,114,122,115}'::int[],
				'{1001,1003,1002,1006,1004,1001,1007,1005,1008,1003,1009,1004,1006}'::int[], '{1011,1012}'::int[]),
			   (20, 30, '{201,202}', '{2001,2002,2001,2003,2002}', '{2011}')
	   ) tenant (client, orders, orgs, customers, vendors)
 CROSS JOIN generate_series(1, orders) n
 CROSS JOIN LATERAL (
		SELECT client * 1000 + n AS id, n % 6 = 0 AS purchase, date '2024-01-02' + n * 660 / orders AS day,
			   orgs[1 + (n - 1) % cardinality(orgs)] AS org,
			   CASE WHEN n % 6 = 0 THEN vendors[1 + n / 6 % cardinality(vendors)]
					ELSE customers[1 + (n - 1) % cardinality(customers)] END AS partner,
			   CASE WHEN n > orders - 2 THEN 'DR' WHEN n > orders - 4 THEN 'IP' WHEN n % 17 = 0 THEN 'VO'
					WHEN n % 10 = 0 THEN 'CL' ELSE 'CO' END AS status) o
  JOIN C_BPartner b ON b.C_BPartner_ID = partner
  JOIN C_Location a ON a.C_Location_ID = partner
 ORDER BY id;

INSERT INTO C_OrderLine (C_OrderLine_ID, AD_Client_ID, AD_Org_ID, C_Order_ID, Line, C_BPartner_ID, M_Product_ID,
						 QtyOrdered, QtyInvoiced, PriceActual, PriceCost, LineNetAmt)
SELECT o.C_Order_ID * 10 + n, o.AD_Client_ID, o.AD_Org_ID, o.C_Order_ID, n * 10, o.C_BPartner_ID, p.id,
	   qty, CASE o.Processed WHEN 'Y' THEN qty ELSE 0 END, actual, cost, qty * actual
  FROM C_Order o
 CROSS JOIN generate_series(1, 1 + o.C_Order_ID::int % 7 % 4) n
  JOIN loader.product p
	ON p.id = o.AD_Client_ID * 100 + 1 + (o.C_Order_ID * 5 + n * 2) % CASE o.AD_Client_ID WHEN 10 THEN 9 ELSE 3 END
 CROSS JOIN LATERAL (
		SELECT 1 + (o.C_Order_ID * 7 + n * 3) % CASE WHEN p.price > 500 THEN 3 ELSE 23 END AS qty,
			   round(p.price * 0.6, 2) AS cost,
			   round(p.price * CASE o.IsSOTrx WHEN 'Y' THEN 1 ELSE 0.6 END, 2) AS actual) l
 ORDER BY 1;

UPDATE C_Order o SET (TotalLines, GrandTotal) =
	   (SELECT sum(LineNetAmt), sum(LineNetAmt) FROM C_OrderLine l WHERE l.C_Order_ID = o.C_Order_ID);

/* A voided order's invoice is voided with it. Both keep their amounts, so a sum must filter on DocStatus. */
INSERT INTO C_Invoice (C_Invoice_ID, AD_Client_ID, AD_Org_ID, IsSOTrx, C_DocType_ID, DocumentNo, DocStatus, Processed,
					   Posted, C_Order_ID, SalesRep_ID, DateInvoiced, DateAcct, C_BPartner_ID, C_BPartner_Location_ID,
					   C_Currency_ID, TotalLines, GrandTotal, IsPayScheduleValid)
SELECT C_Order_ID, AD_Client_ID, AD_Org_ID, IsSOTrx, C_DocType_ID + 2,
	   CASE IsSOTrx WHEN 'Y' THEN 'INV-' ELSE 'BILL-' END || C_Order_ID, DocStatus, 'Y',
	   CASE DocStatus WHEN 'VO' THEN 'N' ELSE 'Y' END, C_Order_ID, SalesRep_ID, DatePromised, DatePromised,
	   C_BPartner_ID, C_BPartner_Location_ID, C_Currency_ID, TotalLines, GrandTotal,
	   CASE WHEN C_Order_ID % 8 = 3 THEN 'Y' ELSE 'N' END
  FROM C_Order
 WHERE Processed = 'Y'
 ORDER BY 1;

INSERT INTO C_InvoiceLine (C_InvoiceLine_ID, AD_Client_ID, AD_Org_ID, C_Invoice_ID, Line, C_OrderLine_ID,
						   M_Product_ID, QtyInvoiced, PriceActual, LineNetAmt)
SELECT C_OrderLine_ID, AD_Client_ID, AD_Org_ID, C_Order_ID, Line, C_OrderLine_ID,
	   M_Product_ID, QtyInvoiced, PriceActual, LineNetAmt
  FROM C_OrderLine
 WHERE QtyInvoiced > 0
 ORDER BY 1;

INSERT INTO C_InvoicePaySchedule (C_InvoicePaySchedule_ID, AD_Client_ID, AD_Org_ID, C_Invoice_ID, DueDate, DueAmt)
SELECT C_Invoice_ID * 10 + n, AD_Client_ID, AD_Org_ID, C_Invoice_ID, DateInvoiced + n * interval '30 days',
	   CASE n WHEN 1 THEN round(GrandTotal / 2, 2) ELSE GrandTotal - round(GrandTotal / 2, 2) END
  FROM C_Invoice, generate_series(1, 2) n
 WHERE IsPayScheduleValid = 'Y'
 ORDER BY 1;

/* Of five invoices, three are paid in full, one by half and one not at all. */
INSERT INTO C_Payment (C_Payment_ID, AD_Client_ID, AD_Org_ID, DocumentNo, DocStatus, C_DocType_ID, IsReceipt,
					   DateTrx, DateAcct, C_BPartner_ID, C_Invoice_ID, C_BankAccount_ID, TenderType,
					   C_Currency_ID, PayAmt, IsAllocated, A_Name)
SELECT C_Invoice_ID, AD_Client_ID, AD_Org_ID, 'PAY-' || C_Invoice_ID, 'CO', C_DocType_ID + 3, IsSOTrx,
	   DateInvoiced + interval '21 days', DateInvoiced + interval '21 days', C_BPartner_ID, C_Invoice_ID, AD_Client_ID,
	   CASE WHEN IsSOTrx = 'Y' AND C_Invoice_ID % 3 = 1 THEN 'C' ELSE 'A' END, C_Currency_ID,
	   CASE WHEN C_Invoice_ID % 5 = 3 THEN round(GrandTotal / 2, 2) ELSE GrandTotal END, 'Y',
	   'secret-holder-' || C_BPartner_ID
  FROM C_Invoice
 WHERE DocStatus <> 'VO' AND C_Invoice_ID % 5 <> 4
 ORDER BY 1;

UPDATE C_Payment
   SET CreditCardType = 'V', CreditCardNumber = 'secret-card-' || C_BPartner_ID, CreditCardVV = '737',
	   CreditCardExpMM = 1 + C_BPartner_ID % 12, CreditCardExpYY = 29, R_CVV2Match = 'Y'
 WHERE TenderType = 'C';
UPDATE C_Payment
   SET RoutingNo = 'secret-routing-' || C_BPartner_ID, AccountNo = 'secret-account-' || C_BPartner_ID,
	   IBAN = 'secret-iban-' || C_BPartner_ID
 WHERE TenderType = 'A';

INSERT INTO C_AllocationHdr (C_AllocationHdr_ID, AD_Client_ID, AD_Org_ID, DocumentNo, DocStatus, DateTrx, DateAcct,
							 C_Currency_ID)
SELECT C_Payment_ID, AD_Client_ID, AD_Org_ID, 'AL-' || C_Payment_ID, 'CO', DateTrx, DateAcct, C_Currency_ID
  FROM C_Payment
 ORDER BY 1;

INSERT INTO C_AllocationLine (C_AllocationLine_ID, AD_Client_ID, AD_Org_ID, C_AllocationHdr_ID, C_BPartner_ID,
							  C_Invoice_ID, C_Payment_ID, Amount)
SELECT C_Payment_ID, AD_Client_ID, AD_Org_ID, C_Payment_ID, C_BPartner_ID, C_Invoice_ID, C_Payment_ID,
	   CASE IsReceipt WHEN 'Y' THEN PayAmt ELSE -PayAmt END
  FROM C_Payment
 ORDER BY 1;

/* A credit memo takes back one piece of an invoice's first line. Its id is 5000 higher, and its amounts are positive. */
WITH returned AS (
	SELECT i.*, i.C_Invoice_ID + 5000 AS id, i.DateInvoiced + interval '10 days' AS day, l.M_Product_ID, l.PriceActual
	  FROM C_Invoice i
	  JOIN C_InvoiceLine l ON l.C_Invoice_ID = i.C_Invoice_ID AND l.Line = 10
	 WHERE i.IsSOTrx = 'Y' AND i.DocStatus = 'CO' AND i.C_Invoice_ID % 14 = 9
	 ORDER BY id
), lines AS (
	INSERT INTO C_InvoiceLine (C_InvoiceLine_ID, AD_Client_ID, AD_Org_ID, C_Invoice_ID, Line, M_Product_ID,
							   QtyInvoiced, PriceActual, LineNetAmt)
	SELECT id * 10 + 1, AD_Client_ID, AD_Org_ID, id, 10, M_Product_ID, 1, PriceActual, PriceActual FROM returned
)
INSERT INTO C_Invoice (C_Invoice_ID, AD_Client_ID, AD_Org_ID, C_DocType_ID, DocumentNo, DocStatus, Processed, Posted,
					   Description, SalesRep_ID, DateInvoiced, DateAcct, C_BPartner_ID, C_BPartner_Location_ID,
					   C_Currency_ID, TotalLines, GrandTotal)
SELECT id, AD_Client_ID, AD_Org_ID, AD_Client_ID * 10 + 5, 'CM-' || id, 'CO', 'Y', 'Y',
	   'Returned from ' || DocumentNo, SalesRep_ID, day, day, C_BPartner_ID, C_BPartner_Location_ID,
	   C_Currency_ID, PriceActual, PriceActual
  FROM returned;

UPDATE C_InvoiceLine l SET C_Tax_ID = t.C_Tax_ID, TaxAmt = round(l.LineNetAmt * t.Rate / (100 + t.Rate), 2)
  FROM C_Tax t
 WHERE t.AD_Client_ID = l.AD_Client_ID;

INSERT INTO C_InvoiceTax (AD_Client_ID, AD_Org_ID, C_Invoice_ID, C_Tax_ID, TaxBaseAmt, TaxAmt)
SELECT AD_Client_ID, AD_Org_ID, C_Invoice_ID, C_Tax_ID, sum(LineNetAmt - TaxAmt), sum(TaxAmt)
  FROM C_InvoiceLine
 GROUP BY 1, 2, 3, 4
 ORDER BY 3;

UPDATE C_Invoice
   SET Created = DateInvoiced, Updated = DateInvoiced, C_PaymentTerm_ID = AD_Client_ID,
	   IsPaid = CASE WHEN invoiceOpen(C_Invoice_ID, 0) = 0 THEN 'Y' ELSE 'N' END;

UPDATE C_BPartner b SET TotalOpenBalance = coalesce(
	   (SELECT sum(currencyBase(OpenAmt, C_Currency_ID, DateInvoiced, AD_Client_ID, AD_Org_ID)
				   * CASE IsSOTrx WHEN 'Y' THEN 1 ELSE -1 END)
		  FROM RV_OpenItem i
		 WHERE i.C_BPartner_ID = b.C_BPartner_ID), 0);

/* Each entry debits one account and credits another: see C_ElementValue for their numbers. */
WITH entry (client, org, day, source_table, source_id, description, partner, currency, amount, debit, credit) AS (
	SELECT i.AD_Client_ID, i.AD_Org_ID, DateAcct, 318, C_Invoice_ID, DocumentNo, C_BPartner_ID, C_Currency_ID,
		   GrandTotal, debit, credit
	  FROM C_Invoice i
	  JOIN C_DocType d USING (C_DocType_ID)
	  JOIN (VALUES ('ARI', 2, 4), ('ARC', 4, 2), ('API', 5, 3)) a (base, debit, credit) ON base = d.DocBaseType
	 WHERE Posted = 'Y'
	 UNION ALL
	SELECT AD_Client_ID, AD_Org_ID, DateAcct, 335, C_Payment_ID, DocumentNo, C_BPartner_ID, C_Currency_ID, PayAmt,
		   CASE IsReceipt WHEN 'Y' THEN 1 ELSE 3 END, CASE IsReceipt WHEN 'Y' THEN 2 ELSE 1 END
	  FROM C_Payment
	 UNION ALL
	SELECT 10, 101, day, 297, 10, 'Payroll', NULL, 100, 7500.00, 6, 1
	  FROM generate_series(timestamp '2024-03-28', '2025-12-28', '3 months') day
)
INSERT INTO Fact_Acct (Fact_Acct_ID, AD_Client_ID, AD_Org_ID, C_AcctSchema_ID, Account_ID, DateAcct, AD_Table_ID,
					   Record_ID, Description, C_BPartner_ID, C_Currency_ID,
					   AmtSourceDr, AmtSourceCr, AmtAcctDr, AmtAcctCr)
SELECT row_number() OVER (ORDER BY day, source_table, source_id, cr), client, org, client, client * 10 + account, day,
	   source_table, source_id, description, partner, currency, amount * dr, amount * cr, base * dr, base * cr
  FROM entry, currencyBase(amount, currency, day, client, org) AS base,
	   LATERAL (VALUES (debit, 1, 0), (credit, 0, 1)) side (account, dr, cr);
