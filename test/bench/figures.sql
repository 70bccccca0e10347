-- Gives GardenWorld :invoices invoices over three years, with their lines, taxes, allocations and postings.
SET search_path = adempiere;
SET client_min_messages = warning;
SET session_replication_role = replica;
SET maintenance_work_mem = '512MB';

DELETE FROM C_Invoice;
DELETE FROM C_InvoiceLine;
DELETE FROM C_InvoiceTax;
DELETE FROM C_InvoicePaySchedule;
DELETE FROM C_AllocationHdr;
DELETE FROM C_AllocationLine;
DELETE FROM Fact_Acct;

-- The one rate that the rivals know.
UPDATE C_Conversion_Rate SET MultiplyRate = 1.249 WHERE C_Currency_ID = 102 AND C_Currency_ID_To = 100;

INSERT INTO C_BPartner (C_BPartner_ID, AD_Client_ID, AD_Org_ID, CreatedBy, UpdatedBy, Value, Name, C_BP_Group_ID)
SELECT 1000000 + n, 11, 0, 100, 100, 'P' || n, 'Partner ' || n, 103 FROM generate_series(0, :invoices / 10) n;

-- One in five is a purchase, one in 20 in euros, one in 25 a credit memo and one in 50 a draft.
-- Of the rest, eight in ten are paid after 20 days and one is half paid.
CREATE TEMP VIEW made AS
SELECT 1000000 + n AS id, 11 + h % 2 AS org, 1000000 + h / 2 % (:invoices / 10) AS partner, day,
	   n % 5 <> 0 AS is_sale, CASE n % 25 WHEN 1 THEN -1 ELSE 1 END AS sign, n % 50 = 2 AS is_draft,
	   CASE n % 20 WHEN 3 THEN 102 ELSE 100 END AS currency, half, 2 * half AS net, tax, 2 * half + tax AS gross,
	   CASE h / 7 % 10 WHEN 0 THEN 0 WHEN 1 THEN 0.5 ELSE 1 END AS paid
  FROM generate_series(0, :invoices - 1) n,
	   LATERAL (SELECT abs(hashint4(n)::bigint), date '2023-01-01' + (n::bigint * 1096 / :invoices)::int) a(h, day),
	   LATERAL (SELECT round(1 + h % 100000 / 100.0, 2)) b(half),
	   LATERAL (SELECT round(half * 0.12, 2)) c(tax);

INSERT INTO C_Invoice (C_Invoice_ID, AD_Client_ID, AD_Org_ID, CreatedBy, UpdatedBy, DocumentNo, IsSOTrx, DocStatus,
					   DocAction, C_DocType_ID, C_DocTypeTarget_ID, DateInvoiced, DateAcct, C_BPartner_ID,
					   C_BPartner_Location_ID, C_Currency_ID, PaymentRule, C_PaymentTerm_ID, M_PriceList_ID,
					   TotalLines, GrandTotal, IsPaid)
SELECT id, 11, org, 100, 100, id, CASE WHEN is_sale THEN 'Y' ELSE 'N' END, CASE WHEN is_draft THEN 'DR' ELSE 'CO' END,
	   'CL', type, type, day, day, partner, 108, currency, 'P', 107, 101, net, gross,
	   CASE WHEN paid = 1 AND NOT is_draft THEN 'Y' ELSE 'N' END
  FROM made, LATERAL (SELECT CASE WHEN sign < 0 THEN 118 WHEN is_sale THEN 116 ELSE 123 END) t(type);

INSERT INTO C_InvoiceLine (C_InvoiceLine_ID, AD_Client_ID, AD_Org_ID, CreatedBy, UpdatedBy, C_Invoice_ID, Line,
						   M_Product_ID, QtyEntered, QtyInvoiced, PriceEntered, PriceActual, LineNetAmt, C_Tax_ID)
SELECT 2 * id + n, 11, org, 100, 100, id, 10 + 10 * n, 123 + (id / 3 + 7 * n) % 19, 1, 1, half, half, half, 105
  FROM made, generate_series(0, 1) n;

INSERT INTO C_InvoiceTax (AD_Client_ID, AD_Org_ID, CreatedBy, UpdatedBy, C_Invoice_ID, C_Tax_ID, TaxBaseAmt, TaxAmt)
SELECT 11, org, 100, 100, id, 105, net, tax FROM made;

INSERT INTO C_AllocationHdr (C_AllocationHdr_ID, AD_Client_ID, AD_Org_ID, CreatedBy, UpdatedBy, DocumentNo, DateTrx,
							 DateAcct, C_Currency_ID, DocStatus, DocAction)
SELECT id, 11, org, 100, 100, id, day + 20, day + 20, currency, 'CO', 'CL' FROM made WHERE paid > 0 AND NOT is_draft;

INSERT INTO C_AllocationLine (C_AllocationLine_ID, AD_Client_ID, AD_Org_ID, CreatedBy, UpdatedBy, C_AllocationHdr_ID,
							  C_Invoice_ID, Amount)
SELECT id, 11, org, 100, 100, id, id, round(gross * paid, 2) * CASE WHEN is_sale THEN sign ELSE -sign END
  FROM made WHERE paid > 0 AND NOT is_draft;

-- Receivables, revenue and tax due.
INSERT INTO Fact_Acct (Fact_Acct_ID, AD_Client_ID, AD_Org_ID, CreatedBy, UpdatedBy, C_AcctSchema_ID, Account_ID,
					   DateTrx, DateAcct, AD_Table_ID, Record_ID, PostingType, C_Currency_ID, AmtAcctDr, AmtAcctCr)
SELECT 3 * id + n, 11, org, 100, 100, 101, account, day, day, 318, id, 'A', 100, debit, credit
  FROM made, LATERAL (VALUES (0, 518, gross, 0), (1, 758, 0, net), (2, 596, 0, tax)) p(n, account, debit, credit)
 WHERE NOT is_draft;

-- The rival in the ERP's manner: PL/pgSQL, which looks things up anew for each row.  It is leaner than the ERP's own
-- functions: currencyBase() also looks up the tenant's currency on every call, and invoiceOpenToDate() reads a view
-- inside an exception block and converts each allocation.  For a line of an invoice, sign_of() is the one look-up.
CREATE FUNCTION public.in_dollars(amount numeric, currency numeric, day timestamp) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF currency = 100 THEN
		RETURN amount;
	END IF;
	RETURN amount * (SELECT MultiplyRate FROM C_Conversion_Rate
					  WHERE C_Currency_ID = currency AND C_Currency_ID_To = 100 AND day BETWEEN ValidFrom AND ValidTo
					  ORDER BY ValidFrom DESC LIMIT 1);
END
$$;

CREATE FUNCTION public.sign_of(invoice numeric) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (SELECT CASE WHEN DocBaseType LIKE '__C' THEN -1 ELSE 1 END
			  FROM C_Invoice JOIN C_DocType USING (C_DocType_ID) WHERE C_Invoice_ID = invoice);
END
$$;

CREATE FUNCTION public.open_on(invoice numeric, day date) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
DECLARE
	owed numeric := public.sign_of(invoice) * (SELECT GrandTotal FROM C_Invoice WHERE C_Invoice_ID = invoice);
	settled numeric;
BEGIN
	FOR settled IN SELECT Amount + DiscountAmt + WriteOffAmt
					 FROM C_AllocationLine JOIN C_AllocationHdr h USING (C_AllocationHdr_ID)
					WHERE C_Invoice_ID = invoice AND h.IsActive = 'Y' AND h.DateAcct < day + 1 LOOP
		owed := owed - settled;
	END LOOP;
	RETURN owed;
END
$$;

CREATE FUNCTION public.due_on(term numeric, day timestamp) RETURNS date
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN day::date + (SELECT NetDays::integer FROM C_PaymentTerm WHERE C_PaymentTerm_ID = term);
END
$$;

CREATE FUNCTION public.is_carried_over(account numeric) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (SELECT AccountType IN ('A', 'L', 'O') FROM C_ElementValue WHERE C_ElementValue_ID = account);
END
$$;

SET client_min_messages = error;
CREATE EXTENSION ai_gateway;
CREATE ROLE :"plain" LOGIN IN ROLE pg_read_all_data;
SELECT ai_gateway.create_agent(:'agent', 'GardenWorld Admin', calls_per_minute => 100000, timeout => '5 min');
SELECT ai_gateway.create_agent(:'agent' || '_default', 'GardenWorld Admin');
VACUUM (FREEZE, ANALYZE);
