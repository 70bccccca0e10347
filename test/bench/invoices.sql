-- Adds :invoices invoices over 2022 to 2024, with two lines each and a payment for four in five.
-- They go to the partners of grow.sql, and to the same tenants and orgs as its orders.
SET search_path = adempiere;

INSERT INTO C_BPartner (C_BPartner_ID, AD_Client_ID, Value, Name, C_BP_Group_ID)
SELECT 1000000 + n, CASE n % 10 WHEN 0 THEN 20 ELSE 10 END, 'P' || n, 'Partner ' || n, 1
  FROM generate_series(0, :invoices / 10 - 1) n
	ON CONFLICT DO NOTHING;

INSERT INTO C_Invoice (C_Invoice_ID, AD_Client_ID, AD_Org_ID, IsSOTrx, DocumentNo, DocStatus, C_DocType_ID,
					   DateInvoiced, DateAcct, C_BPartner_ID, C_BPartner_Location_ID, C_Currency_ID, TotalLines,
					   GrandTotal, IsPaid)
SELECT 1000000 + n, CASE partner % 10 WHEN 0 THEN 20 ELSE 10 END,
	   CASE partner % 10 WHEN 0 THEN 201 ELSE (ARRAY[111, 113, 112, 121, 122])[abs(hashint4(n)) % 5 + 1] END,
	   CASE n % 7 WHEN 0 THEN 'N' ELSE 'Y' END, 'INV-' || 1000000 + n, CASE n % 17 WHEN 0 THEN 'DR' ELSE 'CO' END, 1,
	   day, day, 1000000 + partner, 1, 100, total, total, CASE n % 5 WHEN 0 THEN 'N' ELSE 'Y' END
  FROM generate_series(0, :invoices - 1) n,
	   LATERAL (SELECT date '2022-01-01' + (n::bigint * 1096 / :invoices)::int,
					   (abs(hashint4(-n)) % 500000 / 100.0)::numeric(10, 2),
					   abs(hashint4(n + :invoices)) % (:invoices / 10)) v(day, total, partner);

INSERT INTO C_InvoiceLine (C_InvoiceLine_ID, AD_Client_ID, AD_Org_ID, C_Invoice_ID, Line, M_Product_ID, QtyInvoiced,
						   PriceActual, LineNetAmt)
SELECT 2 * C_Invoice_ID + n, AD_Client_ID, AD_Org_ID, C_Invoice_ID, 10 * (n + 1), 1001 + (C_Invoice_ID + 7 * n) % 20, 1,
	   round(GrandTotal / 2, 2), round(GrandTotal / 2, 2)
  FROM C_Invoice, generate_series(0, 1) n WHERE C_Invoice_ID >= 1000000;

INSERT INTO C_Payment (C_Payment_ID, AD_Client_ID, AD_Org_ID, DocumentNo, DocStatus, C_DocType_ID, IsReceipt, DateTrx,
					   DateAcct, C_BPartner_ID, C_Invoice_ID, TenderType, C_Currency_ID, PayAmt)
SELECT C_Invoice_ID, AD_Client_ID, AD_Org_ID, 'PAY-' || C_Invoice_ID, 'CO', 1, IsSOTrx, day, day, C_BPartner_ID,
	   C_Invoice_ID, 'K', 100, GrandTotal
  FROM C_Invoice, LATERAL (SELECT DateAcct::date + (C_Invoice_ID % 60)::int) v(day)
 WHERE C_Invoice_ID >= 1000000 AND IsPaid = 'Y';

CREATE INDEX ON C_Invoice (DateAcct);
VACUUM (FREEZE, ANALYZE) C_BPartner, C_Invoice, C_InvoiceLine, C_Payment;
