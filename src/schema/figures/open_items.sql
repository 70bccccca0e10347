-- Receivables and payables: what was still owed at the end of a day.
--
-- An allocation settles an invoice whichever organization made it, so these read every_allocation.  Were they to read
-- only the allocations that the role sees, a paid invoice would look open.  One in another currency converts at its own
-- organization's rate, and so by every_rate.

-- An expression for an amount of the allocation line "al" in the currency of a document.
CREATE FUNCTION allocated_sql(amount text, document text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN format($$
	CASE WHEN al.C_Currency_ID = %2$s.C_Currency_ID THEN %1$s
		 ELSE round((%1$s) * %3$s,
					(SELECT c.StdPrecision::integer FROM C_Currency c WHERE c.C_Currency_ID = %2$s.C_Currency_ID))
	END$$, amount, document,
	rate_sql('al.C_Currency_ID', document || '.C_Currency_ID', 'al.DateTrx', 'NULL::numeric', 'al.AD_Client_ID',
			 'al.AD_Org_ID', rates => 'every_rate'));

-- "settled" is grouped and joined by side and partner too, so that a condition on either narrows it as well.
--
-- Instalments are filled in the order in which they fall due.  Amounts are taken in the direction of the
-- invoice's total, so that one rule serves invoices, credit memos and reversals: an instalment is open by what is
-- unpaid up to and with it, less what is unpaid before it.
CALL declare_relation('open_items',
	'Each invoice or instalment that was open at the end of a day, with its due date and open_amount in the '
	'accounting currency; issotrx is Y for customers; credit memos are negative.', format($$
	SELECT i.document_id, i.document_no, i.day, i.IsSOTrx, i.AD_Org_ID, i.C_BPartner_ID, i.SalesRep_ID, i.C_Project_ID,
		   s.C_InvoicePaySchedule_ID, due.due_date, $1 - due.due_date AS days_overdue,
		   i.C_Currency_ID, item.amount AS open_in_currency, item.amount * i.rate AS open_amount
	  FROM counted_invoices i
	  LEFT JOIN (SELECT v.C_Invoice_ID, v.IsSOTrx, v.C_BPartner_ID, sum(%s) AS amount
				   FROM every_allocation al
				   JOIN C_Invoice v ON v.C_Invoice_ID = al.C_Invoice_ID
				  WHERE al.DateAcct < $1 + 1 AND v.DateAcct < $1 + 1 AND v.DocStatus IN ('CO', 'CL', 'RE')
				  GROUP BY v.C_Invoice_ID, v.IsSOTrx, v.C_BPartner_ID) settled
		ON settled.C_Invoice_ID = i.document_id AND settled.IsSOTrx = i.IsSOTrx
	   AND settled.C_BPartner_ID = i.C_BPartner_ID
	  LEFT JOIN (SELECT p.C_Invoice_ID, p.C_InvoicePaySchedule_ID, p.DueDate, sum(p.DueAmt) OVER w AS due_with,
						sum(p.DueAmt) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS due_before
				   FROM C_InvoicePaySchedule p
				  WHERE p.IsValid = 'Y'
				 WINDOW w AS (PARTITION BY p.C_Invoice_ID ORDER BY p.DueDate, p.C_InvoicePaySchedule_ID)) s
		ON s.C_Invoice_ID = i.document_id AND i.IsPayScheduleValid = 'Y'
	  LEFT JOIN C_PaymentTerm term ON term.C_PaymentTerm_ID = i.C_PaymentTerm_ID
	 CROSS JOIN LATERAL (
			SELECT CASE WHEN i.DocBaseType = 'API' OR i.DocBaseType = 'ARC' THEN -coalesce(settled.amount, 0)
						ELSE coalesce(settled.amount, 0) END AS paid,
				   CASE WHEN i.GrandTotal < 0 THEN -1 ELSE 1 END AS direction,
				   date_trunc('month', i.DateInvoiced) + interval '1 month' * (coalesce(term.FixMonthOffset, 0)::integer
					   + CASE WHEN extract(day FROM i.DateInvoiced) - 1 > term.FixMonthCutoff THEN 1 ELSE 0 END)
					   AS fixed_month) step
	 CROSS JOIN LATERAL (
			SELECT i.sign * CASE WHEN s.C_Invoice_ID IS NULL THEN i.GrandTotal - step.paid
								 ELSE step.direction * (greatest(step.direction * (s.due_with - step.paid), 0)
														- greatest(step.direction * (s.due_before - step.paid), 0))
							END AS amount) item
	 CROSS JOIN LATERAL (
			SELECT CASE WHEN s.C_Invoice_ID IS NOT NULL THEN s.DueDate::date
						WHEN term.IsDueFixed = 'Y'
						THEN least(step.fixed_month::date + term.FixMonthDay::integer,
								   (step.fixed_month + interval '1 month')::date) - 1
						ELSE i.DateInvoiced::date + term.NetDays::integer END AS due_date) due
	 WHERE i.day < $1 + 1 AND item.amount <> 0
$$, allocated_sql('al.Amount + al.DiscountAmt + al.WriteOffAmt', 'v')), parameter => 'as_of');

CALL declare_measure('receivables',
	'What customers owed at the end of a day, with tax, at each invoice''s rate. Unallocated receipts are left out.',
	kind => 'balance', sources => ARRAY[$$
	SELECT document_id, document_no, ad_org_id, c_bpartner_id, salesrep_id, c_project_id, days_overdue,
		   open_amount AS amount
	  FROM open_items($1) WHERE issotrx = 'Y'$$]);

CALL declare_measure('payables',
	'What was owed to vendors at the end of a day, with tax, at each invoice''s rate. Unallocated payments are left '
	'out.', kind => 'balance', sources => ARRAY[$$
	SELECT document_id, document_no, ad_org_id, c_bpartner_id, salesrep_id, c_project_id, days_overdue,
		   open_amount AS amount
	  FROM open_items($1) WHERE issotrx = 'N'$$]);
