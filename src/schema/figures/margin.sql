-- Cost of sales, and what is left of sales after it.

-- A customer shipment or return posts two lines for a product: one to its stock, an asset, and one to its cost of
-- goods sold, an expense.  The account's type tells them apart.  The product's own setting would not do, since it can
-- be changed after the posting.  Reversals post the opposite amounts, so the document's status needs no test.
CALL declare_relation('cost_of_sales_lines',
	'The cost that customer shipments posted to the ledger, by accounting date; returns are negative.', $$
	SELECT f.DateAcct AS day, s.M_InOut_ID AS document_id, s.DocumentNo AS document_no, f.Line_ID AS M_InOutLine_ID,
		   f.AD_Org_ID, s.C_BPartner_ID, f.M_Product_ID, s.SalesRep_ID, f.C_Project_ID, s.M_Warehouse_ID, f.Account_ID,
		   f.AmtAcctDr - f.AmtAcctCr AS cost
	  FROM Fact_Acct f
	  JOIN accounting a ON a.AD_Client_ID = f.AD_Client_ID AND a.C_AcctSchema_ID = f.C_AcctSchema_ID
	  JOIN M_InOut s ON s.M_InOut_ID = f.Record_ID
	  JOIN C_ElementValue e ON e.C_ElementValue_ID = f.Account_ID
	 WHERE f.AD_Table_ID = 319 AND f.PostingType = 'A' AND f.M_Product_ID IS NOT NULL
	   AND s.IsSOTrx = 'Y' AND e.AccountType = 'E'
$$);

CALL declare_measure('cost_of_sales',
	'What customer shipments posted to expense accounts, less returns, by accounting date; unposted ones are missing.',
	kind => 'flow', sources => ARRAY[$$
	SELECT day, document_id, document_no, ad_org_id, c_bpartner_id, m_product_id, salesrep_id, c_project_id,
		   m_warehouse_id, account_id, cost AS amount
	  FROM cost_of_sales_lines$$]);

-- Margin has a source for each of the two that sales has, so that it is sales less cost of sales to the cent, however
-- it is split.  A shipment's id is negated, lest it be rounded together with an invoice of the same id.
CALL declare_measure('margin',
	'sales less cost_of_sales; an invoice and its shipment each count on their own day, and unposted shipments cost '
	'nothing yet.',
	kind => 'flow', sources => ARRAY[$$
	SELECT day, document_id, document_no, ad_org_id, c_bpartner_id, salesrep_id, amount
	  FROM (SELECT day, document_id, document_no, ad_org_id, c_bpartner_id, salesrep_id, net AS amount
			  FROM sales_invoices
			UNION ALL
			SELECT day, -document_id, document_no, ad_org_id, c_bpartner_id, salesrep_id, -cost
			  FROM cost_of_sales_lines) parts$$, $$
	SELECT day, document_id, document_no, ad_org_id, c_bpartner_id, salesrep_id, c_project_id, m_product_id, amount
	  FROM (SELECT day, document_id, document_no, ad_org_id, c_bpartner_id, salesrep_id, c_project_id, m_product_id,
				   net AS amount
			  FROM sales_lines
			UNION ALL
			SELECT day, -document_id, document_no, ad_org_id, c_bpartner_id, salesrep_id, c_project_id, m_product_id,
				   -cost
			  FROM cost_of_sales_lines) parts$$]);
