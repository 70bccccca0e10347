-- Money received and paid, and the part of it that settles no invoice yet.  Both directions are positive.

-- A payment with a rate of its own also has the converted amount, which is what the bank booked.  That is
-- rounded, so a part of the payment converts at the rate, as in the ERP.
CALL declare_relation('counted_payments',
	'Each completed, closed or reversed payment, with its amount in the accounting currency; isreceipt is Y for '
	'money received.', format($$
	SELECT p.C_Payment_ID AS document_id, p.DocumentNo AS document_no, p.DateAcct AS day, p.IsReceipt, p.DocStatus,
		   p.Reversal_ID, p.AD_Org_ID, p.C_BPartner_ID, p.C_Project_ID, p.C_Charge_ID, p.C_Currency_ID, p.PayAmt,
		   r.rate,
		   CASE WHEN p.C_Currency_ID <> a.C_Currency_ID AND p.IsOverrideCurrencyRate = 'Y' AND p.ConvertedAmt <> 0
				THEN sign(p.PayAmt) * abs(p.ConvertedAmt) ELSE p.PayAmt * r.rate END AS amount
	  FROM C_Payment p
	  JOIN accounting a ON a.AD_Client_ID = p.AD_Client_ID
	 CROSS JOIN LATERAL (SELECT %s AS rate) r
	 WHERE p.DocStatus IN ('CO', 'CL', 'RE')
$$, document_rate_sql('p', 'a')));

-- Allocations of money paid out are stored negative.  A reversed payment is open until the day of its reversal.
CALL declare_relation('open_payments',
	'Each payment that was not fully allocated at the end of a day, with open_amount in the accounting currency; '
	'isreceipt is Y for money received.', format($$
	SELECT p.document_id, p.document_no, p.day, p.IsReceipt, p.AD_Org_ID, p.C_BPartner_ID, p.C_Project_ID,
		   p.C_Currency_ID, item.amount AS open_in_currency,
		   CASE WHEN item.amount = p.PayAmt THEN p.amount ELSE item.amount * p.rate END AS open_amount
	  FROM counted_payments p
	  LEFT JOIN (SELECT v.C_Payment_ID, v.IsReceipt, sum(%s) AS amount
				   FROM every_allocation al
				   JOIN C_Payment v ON v.C_Payment_ID = al.C_Payment_ID
				  WHERE al.DateAcct < $1 + 1 AND v.DateAcct < $1 + 1 AND v.DocStatus IN ('CO', 'CL', 'RE')
				  GROUP BY v.C_Payment_ID, v.IsReceipt) used
		ON used.C_Payment_ID = p.document_id AND used.IsReceipt = p.IsReceipt
	 CROSS JOIN LATERAL (
			SELECT p.PayAmt - coalesce(CASE WHEN p.IsReceipt = 'Y' THEN used.amount ELSE -used.amount END, 0)
				   AS amount) item
	 WHERE p.day < $1 + 1 AND coalesce(p.C_Charge_ID, 0) = 0 AND item.amount <> 0
	   AND (p.DocStatus <> 'RE'
			OR p.Reversal_ID IN (SELECT later.C_Payment_ID FROM C_Payment later
								  WHERE later.DocStatus = 'RE' AND later.DateAcct >= $1 + 1))
$$, allocated_sql('al.Amount', 'v')), parameter => 'as_of');

CALL declare_measure('receipts', 'Money received: completed, closed and reversed receipts, by accounting date.',
	kind => 'flow', sources => ARRAY[$$
	SELECT day, document_id, document_no, ad_org_id, c_bpartner_id, c_project_id, amount
	  FROM counted_payments WHERE isreceipt = 'Y'$$]);

CALL declare_measure('payments', 'Money paid out: completed, closed and reversed payments, by accounting date.',
	kind => 'flow', sources => ARRAY[$$
	SELECT day, document_id, document_no, ad_org_id, c_bpartner_id, c_project_id, amount
	  FROM counted_payments WHERE isreceipt = 'N'$$]);

CALL declare_measure('unallocated_receipts',
	'Money received that was set against no invoice or charge at the end of a day.',
	kind => 'balance', sources => ARRAY[$$
	SELECT document_id, document_no, ad_org_id, c_bpartner_id, c_project_id, open_amount AS amount
	  FROM open_payments($1) WHERE isreceipt = 'Y'$$]);

CALL declare_measure('unallocated_payments',
	'Money paid out that was set against no invoice or charge at the end of a day.',
	kind => 'balance', sources => ARRAY[$$
	SELECT document_id, document_no, ad_org_id, c_bpartner_id, c_project_id, open_amount AS amount
	  FROM open_payments($1) WHERE isreceipt = 'N'$$]);
