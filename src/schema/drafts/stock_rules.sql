-- The rules of the stock kinds; see rules.sql.  Each says what iDempiere does when it saves or prepares the record.
--
-- An update replaces these rows.  A rule that the site has made under the same name stays as it is.

DELETE FROM draft_rule WHERE is_stock;

-- {date} stands for the kind's accounting date.
INSERT INTO draft_rule (kind, name, effect, field, needs, searches, query, is_stock)
SELECT kind, name, effect, replace(field, '{date}', date), needs::text[], searches::text[],
	   replace(query, '{date}', date), true
  FROM (VALUES
	-- A line that cannot be saved leaves half a document, which blocks every later import.
	('{C_Order,C_Invoice}', 'the price limit', 'fault', 'PriceActual', '{M_ProductPrice}', '{}', $$
		SELECT line, format('%s is below the limit of %s, which the price list enforces', PriceActual, limit_price)
		  FROM lines WHERE enforces_limit AND PriceActual < limit_price$$),
	('{C_Order,C_Invoice}', 'a hidden price limit', 'not_checked', 'PriceActual', '{M_ProductPrice}', '{}', $$
		SELECT NULL, 'Not checked: the price limit. It depends on what the agent may not read.'
		  FROM lines
		 WHERE enforces_limit AND limit_price IS NULL AND M_Product_ID IS NOT NULL AND is_unlisted IS NOT TRUE
		 LIMIT 1$$),
	('{C_Order}', 'the price list', 'fault', 'M_Product_ID', '{M_ProductPrice,C_DocType.IsNoPriceListCheck}', '{}', $$
		SELECT line, 'the product has no price on the price list on the order''s date, even if you give one'
		  FROM lines, header h LEFT JOIN C_DocType t USING (C_DocType_ID)
		 WHERE is_unlisted AND t.IsNoPriceListCheck IS DISTINCT FROM 'Y'$$),
	('{C_Order}', 'a line without a price', 'fault', 'PriceActual',
	 '{M_ProductPrice,C_DocType.IsNoPriceListCheck}', '{}', $$
		SELECT line, 'it is missing, and the price list has none for the product on the document''s date'
		  FROM lines, header JOIN C_DocType t USING (C_DocType_ID)
		 WHERE is_unlisted AND PriceActual IS NULL AND t.IsNoPriceListCheck = 'Y'$$),
	('{C_Invoice}', 'a line without a price', 'fault', 'PriceActual', '{M_ProductPrice}', '{}', $$
		SELECT line, 'it is missing, and the price list has none for the product on the document''s date'
		  FROM lines WHERE is_unlisted AND PriceActual IS NULL$$),
	('{C_Order,C_Invoice}', 'a line without a tax', 'fault', 'C_Tax_ID', '{I_Order.C_Tax_ID}', '{}', $$
		SELECT line, 'it is missing, no tax fits the line, and there is no default tax' FROM lines WHERE is_untaxed$$),
	('{C_Order,C_Invoice}', 'the decimals of a quantity', 'fault', 'QtyOrdered', '{C_UOM.StdPrecision}', '{C_UOM}', $$
		SELECT line, format('the import would round it, since unit "%s" has %s decimals', u.Name, u.StdPrecision)
		  FROM lines JOIN M_Product p USING (M_Product_ID) JOIN C_UOM u ON u.C_UOM_ID = p.C_UOM_ID
		 WHERE QtyOrdered <> round(QtyOrdered, u.StdPrecision::integer)$$),
	('{C_Order,C_Invoice}', 'the decimals of a charge''s quantity', 'fault', 'QtyOrdered',
	 '{C_UOM.IsDefault,I_Order.C_Charge_ID}', '{C_UOM}', $$
		SELECT line, format('the import would round it, since unit "%s" has %s decimals', u.Name, u.StdPrecision)
		  FROM lines,
			   (SELECT Name, StdPrecision FROM C_UOM ORDER BY IsDefault DESC, AD_Client_ID DESC, C_UOM_ID LIMIT 1) u
		 WHERE C_Charge_ID IS NOT NULL AND QtyOrdered <> round(QtyOrdered, u.StdPrecision::integer)$$),

	-- Preparing the document would change its lines, and so its total.
	('{C_Order,C_Invoice}', 'kits', 'fault', 'M_Product_ID', '{M_Product.IsBOM,M_Product.IsVerified}', '{}', $$
		SELECT line, 'it is a kit that is not stocked, which the ERP would replace with its components at their own '
					 || 'prices. Draft the components instead'
		  FROM lines JOIN M_Product p USING (M_Product_ID)
		 WHERE p.IsBOM = 'Y' AND p.IsVerified = 'Y' AND p.IsStocked = 'N'$$),

	-- With one of these the document is saved, and cannot be prepared.
	('{C_Order,C_Invoice,C_Payment}', 'the period', 'fault', '{date}',
	 '{C_PeriodControl,C_AcctSchema.AutoPeriodControl,AD_OrgInfo.C_Calendar_ID}',
	 '{C_Period,C_Year,C_PeriodControl}', $$
		SELECT NULL, format('no period is open for this type of document on %s', to_char(h.{date}, 'YYYY-MM-DD'))
		  FROM header h JOIN C_DocType t USING (C_DocType_ID) LEFT JOIN AD_OrgInfo o ON o.AD_Org_ID = h.AD_Org_ID,
			   AD_ClientInfo c JOIN C_AcctSchema s ON s.C_AcctSchema_ID = c.C_AcctSchema1_ID
		 WHERE c.AD_Client_ID <> 0 AND h.{date} IS NOT NULL AND NOT EXISTS (
			SELECT FROM C_Period p JOIN C_Year y ON y.C_Year_ID = p.C_Year_ID
			 WHERE y.C_Calendar_ID = coalesce(nullif(o.C_Calendar_ID, 0), c.C_Calendar_ID)
			   AND p.IsActive = 'Y' AND p.PeriodType = 'S' AND h.{date} BETWEEN p.StartDate::date AND p.EndDate::date
			   AND CASE s.AutoPeriodControl
					   WHEN 'Y' THEN h.{date} BETWEEN current_date - coalesce(s.Period_OpenHistory, 0)::integer
												  AND current_date + coalesce(s.Period_OpenFuture, 0)::integer
					   ELSE EXISTS (SELECT FROM C_PeriodControl pc
									 WHERE pc.C_Period_ID = p.C_Period_ID AND pc.DocBaseType = t.DocBaseType
									   AND pc.PeriodStatus = 'O') END)$$),
	('{C_Order}', 'the credit status', 'fault', 'C_BPartner_ID', '{C_BPartner.SOCreditStatus}', '{}', $$
		SELECT NULL, 'the partner is on credit ' || CASE p.SOCreditStatus WHEN 'S' THEN 'stop' ELSE 'hold' END
		  FROM header h JOIN C_BPartner p USING (C_BPartner_ID)
		 WHERE h.IsSOTrx = 'Y' AND p.SOCreditStatus IN ('S', 'H')$$),
	('{C_Order}', 'the credit limit', 'fault', 'C_BPartner_ID', '{C_BPartner.SOCreditStatus}', '{}', $$
		SELECT NULL, format('the order''s %s and the open balance of %s pass the partner''s credit limit of %s',
							h.amount, coalesce(p.TotalOpenBalance, 0), p.SO_CreditLimit)
		  FROM header h JOIN C_BPartner p USING (C_BPartner_ID)
		 WHERE h.IsSOTrx = 'Y' AND coalesce(p.SOCreditStatus, 'O') NOT IN ('X', 'S', 'H') AND p.SO_CreditLimit <> 0
		   AND h.amount > 0 AND h.amount + coalesce(p.TotalOpenBalance, 0) > p.SO_CreditLimit$$),
	('{C_Invoice}', 'the credit status', 'fault', 'C_BPartner_ID', '{C_BPartner.SOCreditStatus}', '{}', $$
		SELECT NULL, 'the partner is on credit stop'
		  FROM header h JOIN C_BPartner p USING (C_BPartner_ID) WHERE h.IsSOTrx = 'Y' AND p.SOCreditStatus = 'S'$$),
	('{C_Payment}', 'the credit status', 'fault', 'C_BPartner_ID', '{C_BPartner.SOCreditStatus}', '{}', $$
		SELECT NULL, 'the ERP pays nothing to a partner on credit stop or hold'
		  FROM header h JOIN C_BPartner p USING (C_BPartner_ID)
		 WHERE h.IsReceipt = 'N' AND p.SOCreditStatus IN ('S', 'H')$$),
	('{C_Order}', 'delivery as a whole', 'fault', 'M_Product_ID',
	 '{M_Product.IsExcludeAutoDelivery,I_Order.DeliveryRule}', '{}', $$
		SELECT line, 'the product is excluded from automatic delivery, so DeliveryRule cannot be Complete Order'
		  FROM header h, lines JOIN M_Product p USING (M_Product_ID)
		 WHERE h.DeliveryRule = 'O' AND p.IsExcludeAutoDelivery = 'Y'$$),
	('{C_Order}', 'mandatory lots and serial numbers', 'fault', 'M_Product_ID', '{M_AttributeSetExclude}',
	 '{M_AttributeSetExclude}', $$
		SELECT line, 'the product needs a lot, a serial number or attributes, which the import cannot carry'
		  FROM header h, lines JOIN M_Product p USING (M_Product_ID) JOIN M_AttributeSet s USING (M_AttributeSet_ID)
		 WHERE s.IsInstanceAttribute = 'Y' AND s.MandatoryType = 'Y' AND NOT EXISTS (
			SELECT FROM M_AttributeSetExclude x
			 WHERE x.M_AttributeSet_ID = s.M_AttributeSet_ID AND x.IsActive = 'Y' AND x.IsSOTrx = h.IsSOTrx
			   AND x.AD_Table_ID = 260 /* C_OrderLine */)$$),

	('{C_Order,C_Invoice}', 'the sales rep', 'unusual', 'SalesRep_ID',
	 '{I_Order.SalesRep_ID,I_Invoice.SalesRep_ID}', '{}', $$
		SELECT NULL, 'The sales rep is neither the partner''s nor the person for whom this was drafted.'
		  FROM header h JOIN C_BPartner p USING (C_BPartner_ID)
		 WHERE h.IsSOTrx = 'Y' AND h.SalesRep_ID <> h.drafted_for AND h.SalesRep_ID <> coalesce(p.SalesRep_ID, 0)$$),

	('{C_Order}', 'an unknown tax', 'unusual', 'C_Tax_ID', '{I_Order.C_Tax_ID}', '{}', $$
		SELECT NULL, 'The import will choose the tax itself, as if the goods were collected at the warehouse.'
		  FROM header, lines WHERE IsSOTrx = 'Y' AND C_Tax_ID IS NULL LIMIT 1$$),

	-- The import tables have no column for these.
	('{C_Order}', 'the order''s other rules', 'not_carried', NULL, '{}', '{}', $$
		SELECT NULL, 'Every imported order is paid On Credit, invoiced Immediate, delivered by Pickup, '
					 || 'and promised for the day of the import.'$$),
	('{C_Invoice}', 'the invoice''s payment rule', 'not_carried', NULL, '{}', '{}', $$
		SELECT NULL, 'Every imported invoice is paid On Credit.'$$),
	('{C_Order,C_Invoice}', 'the partner''s payment rule', 'not_carried', NULL, '{C_BPartner.PaymentRulePO}', '{}', $$
		SELECT NULL, 'The partner has another payment rule.' FROM header h JOIN C_BPartner p USING (C_BPartner_ID)
		 WHERE CASE h.IsSOTrx WHEN 'Y' THEN p.PaymentRule ELSE p.PaymentRulePO END <> 'P'$$),
	('{C_Order}', 'the partner''s shipping and invoicing', 'not_carried', NULL, '{C_BPartner.DeliveryViaRule}', '{}', $$
		SELECT NULL, format('The partner has another %s.', r.name)
		  FROM header h JOIN C_BPartner p USING (C_BPartner_ID),
			   LATERAL (VALUES ('invoice rule', p.InvoiceRule <> 'I'), ('way of delivery', p.DeliveryViaRule <> 'P'))
			   r(name, differs)
		 WHERE h.IsSOTrx = 'Y' AND r.differs$$),
	('{C_Order,C_Invoice,C_Payment}', 'what completing overwrites', 'not_carried', 'C_DocType_ID',
	 '{C_DocType.IsOverwriteDateOnComplete}', '{}', $$
		SELECT NULL, format('A document of this type gets a new %s when it is completed.', r.name)
		  FROM header JOIN C_DocType t USING (C_DocType_ID),
			   LATERAL (VALUES ('date', t.IsOverwriteDateOnComplete), ('number', t.IsOverwriteSeqOnComplete))
			   r(name, flag)
		 WHERE r.flag = 'Y'$$),

	('{C_BPartner}', 'the e-mail address', 'fault', 'EMail', '{I_BPartner.EMail}', '{}', $$
		SELECT NULL, 'it must be one address, such as ann@example.com, or the import drops the whole partner'
		  FROM header
		 WHERE EMail !~ ('^[^][:space:]()<>,;:\\"@.[]+(\.[^][:space:]()<>,;:\\"@.[]+)*'
						|| '@[[:alnum:]-]+(\.[[:alnum:]-]+)*\Z')$$),
	('{C_BPartner}', 'the type of partner', 'fault', 'IsCustomer', '{I_BPartner.IsCustomer}', '{}', $$
		SELECT NULL, 'the import makes a customer of every partner that is no vendor'
		  FROM header WHERE IsCustomer = 'N' AND IsVendor IS DISTINCT FROM 'Y'$$),
	('{C_BPartner}', 'the partner''s terms', 'not_carried', NULL, '{}', '{}', $$
		SELECT NULL, 'The partner gets no payment term and no sales rep. '
					 || 'Its price lists and discounts are its group''s.'$$),

	('{C_Payment}', 'the decimals of the amount', 'fault', 'PayAmt', '{}', '{}', $$
		SELECT NULL, format('an amount in %s has up to %s decimals', c.ISO_Code, c.StdPrecision)
		  FROM header h JOIN C_Currency c USING (C_Currency_ID)
		 WHERE h.PayAmt <> round(h.PayAmt, c.StdPrecision::integer)$$),
	('{C_Payment}', 'the type of the invoice', 'fault', 'C_Invoice_ID', '{}', '{}', $$
		SELECT NULL, 'it is a credit memo, which only a negative payment settles'
		  FROM header JOIN C_Invoice i USING (C_Invoice_ID) JOIN C_DocType t ON t.C_DocType_ID = i.C_DocType_ID
		 WHERE t.DocBaseType IN ('ARC', 'APC')$$),
	('{C_Payment}', 'the total of the invoice', 'unusual', 'PayAmt', '{}', '{}', $$
		SELECT NULL, format('The amount is not the invoice''s total of %s %s.', i.GrandTotal, c.ISO_Code)
		  FROM header h JOIN C_Invoice i USING (C_Invoice_ID) JOIN C_Currency c ON c.C_Currency_ID = i.C_Currency_ID
		 WHERE (h.PayAmt, h.C_Currency_ID) <> (i.GrandTotal, i.C_Currency_ID)$$),
	('{C_Payment}', 'the number of a check', 'not_carried', 'CheckNo', '{}', '{}', $$
		SELECT NULL, 'The ERP numbers the payment after its check.'
		  FROM header WHERE CheckNo IS NOT NULL AND TenderType = 'K'$$)
	   ) r(kinds, name, effect, field, needs, searches, query)
  JOIN draft_kind k ON k.is_stock AND kind = ANY (kinds::text[]),
	   LATERAL (SELECT CASE kind WHEN 'C_Payment' THEN 'DateTrx' ELSE 'DateAcct' END) d(date)
	ON CONFLICT DO NOTHING;
