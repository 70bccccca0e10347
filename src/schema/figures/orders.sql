-- Orders that are still to be delivered, and goods that are still to be invoiced.

-- An expression for what a quantity of the order line "l" is worth without tax, in the accounting currency.  It also
-- reads the order "o" and the relation "accounting" as "a".  Included tax is rounded in the order's currency, as the
-- ERP rounds a line's.  The rate of a summary tax is that of its children together.
CREATE FUNCTION order_value_sql(quantity text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN format($$
	(%1$s * l.PriceActual - CASE WHEN o.IsTaxIncluded = 'Y' THEN (
		SELECT round(%1$s * l.PriceActual * tax.rate / (100 + tax.rate), currency.StdPrecision::integer)
		  FROM C_Currency currency,
			   (SELECT coalesce(sum(part.Rate), 0) AS rate
				  FROM C_Tax part
				 WHERE part.IsSummary = 'N'
				   AND (part.C_Tax_ID = l.C_Tax_ID OR part.Parent_Tax_ID = l.C_Tax_ID AND part.IsActive = 'Y')) tax
		 WHERE currency.C_Currency_ID = o.C_Currency_ID) ELSE 0 END) * %2$s$$,
	quantity, document_rate_sql('o', 'a', own_rate => false));

-- Quotations (OB), proposals (ON) and returns (RM) are rows of C_Order too, and can be completed.  A line may order a
-- negative quantity, so "delivered in full" goes by its sign.
CALL declare_relation('open_order_lines',
	'Lines of completed sales and purchase orders (IsSOTrx) with the quantity still to be delivered and its net value.',
	format($$
	SELECT o.C_Order_ID AS document_id, o.DocumentNo AS document_no, l.C_OrderLine_ID, o.IsSOTrx,
		   o.DateOrdered, coalesce(l.DatePromised, o.DatePromised) AS DatePromised,
		   o.AD_Org_ID, o.C_BPartner_ID, l.M_Product_ID, o.SalesRep_ID,
		   coalesce(l.C_Project_ID, o.C_Project_ID) AS C_Project_ID, l.M_Warehouse_ID,
		   l.QtyOrdered - l.QtyDelivered AS quantity, %s AS net
	  FROM C_Order o
	  JOIN C_DocType t ON t.C_DocType_ID = o.C_DocType_ID
	  JOIN C_OrderLine l ON l.C_Order_ID = o.C_Order_ID
	  JOIN accounting a ON a.AD_Client_ID = o.AD_Client_ID
	 WHERE o.DocStatus = 'CO' AND coalesce(t.DocSubTypeSO, '') NOT IN ('OB', 'ON', 'RM')
	   AND (l.QtyOrdered - l.QtyDelivered) * l.QtyOrdered > 0
$$, order_value_sql('(l.QtyOrdered - l.QtyDelivered)')));

-- A row of M_MatchPO ties an order line to a receipt, an invoice or both, and a reversal adds a negative row.  Only the
-- sums per order line mean anything.  The order's status does not matter: goods that came are owed for even if it has
-- been closed or reopened since.
CALL declare_relation('uninvoiced_order_lines',
	'Purchase order lines of which more was received than invoiced, with that quantity and its net value.',
	format($$
	SELECT o.C_Order_ID AS document_id, o.DocumentNo AS document_no, l.C_OrderLine_ID, o.DateOrdered,
		   o.AD_Org_ID, o.C_BPartner_ID, l.M_Product_ID, o.SalesRep_ID,
		   coalesce(l.C_Project_ID, o.C_Project_ID) AS C_Project_ID, l.M_Warehouse_ID,
		   m.received, m.invoiced, m.received - m.invoiced AS quantity, %s AS net
	  FROM (SELECT C_OrderLine_ID,
				   sum(CASE WHEN M_InOutLine_ID IS NOT NULL THEN Qty ELSE 0 END) AS received,
				   sum(CASE WHEN C_InvoiceLine_ID IS NOT NULL THEN Qty ELSE 0 END) AS invoiced
			  FROM M_MatchPO GROUP BY C_OrderLine_ID) m
	  JOIN C_OrderLine l ON l.C_OrderLine_ID = m.C_OrderLine_ID
	  JOIN C_Order o ON o.C_Order_ID = l.C_Order_ID
	  JOIN accounting a ON a.AD_Client_ID = o.AD_Client_ID
	 WHERE o.IsSOTrx = 'N' AND m.received > m.invoiced
$$, order_value_sql('(m.received - m.invoiced)')));

-- The other side of the match, which also has the receipts that no order gives a price.  A reversed receipt and its
-- reversal are both RE, and cancel out.
CALL declare_relation('uninvoiced_receipt_lines',
	'Lines of vendor receipts, with or without an order, and the quantity that is not yet matched to an invoice.', $$
	SELECT r.M_InOut_ID AS document_id, r.DocumentNo AS document_no, l.M_InOutLine_ID, l.C_OrderLine_ID,
		   r.MovementDate AS day, r.AD_Org_ID, r.C_BPartner_ID, l.M_Product_ID, r.M_Warehouse_ID,
		   l.MovementQty - coalesce(m.invoiced, 0) AS quantity
	  FROM M_InOut r
	  JOIN M_InOutLine l ON l.M_InOut_ID = r.M_InOut_ID
	  LEFT JOIN (SELECT M_InOutLine_ID, sum(Qty) AS invoiced FROM M_MatchInv GROUP BY M_InOutLine_ID) m
			 ON m.M_InOutLine_ID = l.M_InOutLine_ID
	 WHERE r.MovementType = 'V+' AND r.DocStatus IN ('CO', 'CL') AND l.M_Product_ID IS NOT NULL
	   AND l.MovementQty > coalesce(m.invoiced, 0)
$$);

CALL declare_measure('open_sales_orders',
	'What completed sales orders have still to deliver, at the order''s price and rate, without tax; '
	'no quotations, proposals or returns.',
	kind => 'current', sources => ARRAY[$$
	SELECT document_id, document_no, ad_org_id, c_bpartner_id, m_product_id, salesrep_id, c_project_id, m_warehouse_id,
		   net AS amount
	  FROM open_order_lines WHERE IsSOTrx = 'Y'$$]);

CALL declare_measure('open_purchase_orders',
	'What is still to be received on completed purchase orders, at the order''s price and rate, without tax.',
	kind => 'current', sources => ARRAY[$$
	SELECT document_id, document_no, ad_org_id, c_bpartner_id, m_product_id, salesrep_id, c_project_id, m_warehouse_id,
		   net AS amount
	  FROM open_order_lines WHERE IsSOTrx = 'N'$$]);

CALL declare_measure('received_not_invoiced',
	'What was received on purchase orders and is not yet invoiced, at the order''s price and rate, without tax; '
	'a receipt without an order has no price and is only in the relation uninvoiced_receipt_lines.',
	kind => 'current', sources => ARRAY[$$
	SELECT document_id, document_no, ad_org_id, c_bpartner_id, m_product_id, salesrep_id, c_project_id, m_warehouse_id,
		   net AS amount
	  FROM uninvoiced_order_lines$$]);
