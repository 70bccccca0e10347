-- Stock: what is on hand, what is free to sell, and what it is worth.
--
-- Stock belongs to the organization of its locator, whichever organization's document moved it.

-- The ERP keeps only the present quantity.  That of an earlier day is found by undoing the movements since.
CALL declare_relation('stock_levels',
	'The quantity on hand at the end of a day, by product, locator and lot (M_AttributeSetInstance_ID).', $$
	SELECT l.AD_Client_ID, l.AD_Org_ID, l.M_Warehouse_ID, l.M_Locator_ID, s.M_Product_ID, s.M_AttributeSetInstance_ID,
		   s.quantity
	  FROM (SELECT M_Locator_ID, M_Product_ID, M_AttributeSetInstance_ID, sum(quantity) AS quantity
			  FROM (SELECT M_Locator_ID, M_Product_ID, M_AttributeSetInstance_ID, QtyOnHand AS quantity
					  FROM M_StorageOnHand
					UNION ALL
					SELECT M_Locator_ID, M_Product_ID, M_AttributeSetInstance_ID, -MovementQty
					  FROM M_Transaction WHERE MovementDate >= $1 + 1) parts
			 GROUP BY M_Locator_ID, M_Product_ID, M_AttributeSetInstance_ID) s
	  JOIN M_Locator l ON l.M_Locator_ID = s.M_Locator_ID
	 WHERE s.quantity <> 0
$$, parameter => 'as_of');

CALL declare_relation('stock_availability',
	'By product and warehouse: on hand, reserved for customers, on order from vendors, and available to sell.', $$
	SELECT AD_Org_ID, M_Warehouse_ID, M_Product_ID, sum(on_hand) AS on_hand, sum(reserved) AS reserved,
		   sum(on_order) AS on_order, sum(reservable - reserved) AS available
	  FROM (SELECT l.AD_Org_ID, l.M_Warehouse_ID, s.M_Product_ID, s.QtyOnHand AS on_hand,
				   CASE WHEN l.M_LocatorType_ID IS NULL OR t.IsAvailableForReservation = 'Y'
						THEN s.QtyOnHand ELSE 0 END AS reservable,
				   0 AS reserved, 0 AS on_order
			  FROM M_StorageOnHand s
			  JOIN M_Locator l ON l.M_Locator_ID = s.M_Locator_ID
			  LEFT JOIN M_LocatorType t ON t.M_LocatorType_ID = l.M_LocatorType_ID
			UNION ALL
			SELECT w.AD_Org_ID, w.M_Warehouse_ID, r.M_Product_ID, 0, 0,
				   CASE WHEN r.IsSOTrx = 'Y' THEN r.Qty ELSE 0 END, CASE WHEN r.IsSOTrx = 'N' THEN r.Qty ELSE 0 END
			  FROM M_StorageReservation r
			  JOIN M_Warehouse w ON w.M_Warehouse_ID = r.M_Warehouse_ID) parts
	 GROUP BY AD_Org_ID, M_Warehouse_ID, M_Product_ID
$$);

-- M_Cost has rows for every costing method, and keeps those of a costing level that is out of use.  The product's
-- category chooses the method and the level, or else the accounting schema does.  The level says whether a cost is
-- the tenant's (C), an organization's (O) or a lot's (B).
--
-- The ERP makes a row with a cost of zero for each new product, so zero means "no cost", as a missing row does.  Nor
-- is there a cost when the caller may not see the category's settings: the schema's might be the wrong ones.  Stock
-- without a cost keeps its row.
CALL declare_relation('stock_values',
	'stock_levels with today''s unit_cost and the value at that cost; both are null where the product has no cost.', $$
	SELECT s.AD_Org_ID, s.M_Warehouse_ID, s.M_Locator_ID, s.M_Product_ID, s.M_AttributeSetInstance_ID, s.quantity,
		   c.unit_cost, s.quantity * c.unit_cost AS value
	  FROM stock_levels($1) s
	  LEFT JOIN (SELECT p.M_Product_ID, b.C_AcctSchema_ID, b.M_CostType_ID,
						coalesce(k.CostingMethod, b.CostingMethod) AS method,
						coalesce(k.CostingLevel, b.CostingLevel) AS level
				   FROM M_Product p
				   JOIN AD_ClientInfo t ON t.AD_Client_ID = p.AD_Client_ID
				   JOIN C_AcctSchema b ON b.C_AcctSchema_ID = t.C_AcctSchema1_ID
				   JOIN M_Product_Category_Acct k
					 ON k.M_Product_Category_ID = p.M_Product_Category_ID
					AND k.C_AcctSchema_ID = b.C_AcctSchema_ID) costing
			 ON costing.M_Product_ID = s.M_Product_ID
	  LEFT JOIN (SELECT m.M_Product_ID, m.C_AcctSchema_ID, m.M_CostType_ID, e.CostingMethod, m.AD_Org_ID,
						m.M_AttributeSetInstance_ID, nullif(sum(m.CurrentCostPrice), 0) AS unit_cost
				   FROM M_Cost m
				   JOIN M_CostElement e ON e.M_CostElement_ID = m.M_CostElement_ID
				  WHERE e.CostElementType = 'M'
				  GROUP BY 1, 2, 3, 4, 5, 6) c
			 ON c.M_Product_ID = s.M_Product_ID AND c.C_AcctSchema_ID = costing.C_AcctSchema_ID
			AND c.M_CostType_ID = costing.M_CostType_ID AND c.CostingMethod = costing.method
			AND c.AD_Org_ID = CASE WHEN costing.level = 'O' THEN s.AD_Org_ID ELSE 0 END
			AND c.M_AttributeSetInstance_ID = CASE WHEN costing.level = 'B' THEN s.M_AttributeSetInstance_ID ELSE 0 END
$$, parameter => 'as_of');

CALL declare_measure('stock_on_hand', 'The quantity in the warehouses at the end of the day, in each product''s unit.',
	kind => 'balance', unit => 'quantity', sources => ARRAY[$$
	SELECT ad_org_id, m_warehouse_id, m_product_id, quantity AS amount FROM stock_levels($1)$$]);

CALL declare_measure('stock_available',
	'The quantity on hand in locators that can be reserved from, less what is reserved for customers.',
	kind => 'current', unit => 'quantity', sources => ARRAY[$$
	SELECT ad_org_id, m_warehouse_id, m_product_id, available AS amount FROM stock_availability$$]);

CALL declare_measure('stock_value',
	'The quantity on hand at the end of the day times today''s material cost, by the product''s costing method and '
	'level; stock that has no cost counts as zero, so ask for stock_without_cost too.',
	kind => 'balance', sources => ARRAY[$$
	SELECT ad_org_id, m_warehouse_id, m_product_id, coalesce(value, 0) AS amount FROM stock_values($1)$$]);

CALL declare_measure('stock_without_cost',
	'The quantity on hand at the end of the day that has no cost, or a cost of zero, and adds nothing to stock_value.',
	kind => 'balance', unit => 'quantity', sources => ARRAY[$$
	SELECT ad_org_id, m_warehouse_id, m_product_id, quantity AS amount FROM stock_values($1) WHERE value IS NULL$$]);
