-- ai_search_records.
\pset tuples_only
\pset format unaligned
SET SESSION AUTHORIZATION regress_manager;

-- Each filter gives the rows of its SQL twin.
SELECT filter, r ->> 'row_count', r ->> 'rows' = ai_secure_query(format('SELECT C_Invoice_ID FROM C_Invoice WHERE %s ORDER BY 1', sql), max_rows => 1000) ->> 'rows'
  FROM (VALUES ($$IsPaid eq true$$, $$IsPaid = 'Y'$$), ($$ispaid EQ 'Y'$$, $$IsPaid = 'Y'$$), ($$IsPaid eq N$$, $$IsPaid = 'N'$$),
			   ($$not IsPaid and IsSOTrx$$, $$IsPaid = 'N' AND IsSOTrx = 'Y'$$),
			   ($$SalesRep_ID ne 103$$, $$SalesRep_ID IS DISTINCT FROM 103$$), ($$SalesRep_ID neq null$$, $$SalesRep_ID IS NOT NULL$$),
			   ($$not (SalesRep_ID eq 103)$$, $$SalesRep_ID IS DISTINCT FROM 103$$), ($$C_Order_ID eq null$$, $$C_Order_ID IS NULL$$),
			   ($$id in (10002, 10003,null)$$, $$C_Invoice_ID IN (10002, 10003)$$),
			   ($$IsPaid or GrandTotal gt 1.5e3 and GrandTotal le 3000$$, $$IsPaid = 'Y' OR GrandTotal > 1500 AND GrandTotal <= 3000$$),
			   ($$(IsPaid or GrandTotal gt 1500) and GrandTotal ge -1$$, $$IsPaid = 'Y' OR GrandTotal > 1500$$),
			   ($$DateInvoiced ge 2025-01-01 and DateInvoiced lt '2025-03-01 00:00:00'$$, $$DateInvoiced >= '2025-01-01' AND DateInvoiced < '2025-03-01'$$),
			   ($$DateInvoiced lt 2024-03-01T00:00:00Z$$, $$DateInvoiced < '2024-03-01'$$), ($$year(DateInvoiced) eq 2024$$, $$DateInvoiced < '2025-01-01'$$),
			   ($$startswith(tolower(DocumentNo),'inv-1000')$$, $$DocumentNo LIKE 'INV-1000%'$$), ($$endswith(DocumentNo,'5')$$, $$DocumentNo LIKE '%5'$$),
			   ($$contains(DocumentNo,'%') eq false$$, 'true'), ($$TotalLines eq GrandTotal$$, 'TotalLines = GrandTotal'),
			   ($$DateInvoiced lt 2024-03-02T05:00:00+09:00$$, $$DateInvoiced < '2024-03-01 20:00'$$), ($$id not in (10002)$$, 'C_Invoice_ID <> 10002'),
			   ($$Description eq Description$$, 'true'),
			   ($$DocumentNo eq 'x'' OR ''1''=''1'$$, 'false')) v(filter, sql),
	   ai_search_records('c_invoice', filter, 'id', top => 1000) r;

SELECT show(ai_search_records('C_BPartner', columns => ' name , TaxID', order_by => 'IsVendor DESC, name', top => 2, skip => 1));
SELECT r ->> 'columns' ~ 'TaxID', r ->> 'row_count' FROM ai_search_records('C_BPartner', top => 0) r;
SELECT show(ai_search_records('C_Order', 'id eq 10002', 'DocumentNo', expand => $$C_BPartner_ID($select=Name),
	c_orderline($select=Line; $filter=Description ne ';),'; $orderby=Line desc; $top=1; $expand=M_Product_ID_Ref($select=Name))$$));
SELECT show(ai_search_records('C_BPartner', 'id eq 1001', 'id', expand => 'C_Order.Bill_BPartner_ID($select=id;$top=2;$skip=1)'));

-- Mistakes
SELECT show(ai_search_records('M_Product', $$Category eq 1$$));
SELECT show(ai_search_records('M_Product', columns => 'Category'));
SELECT r #>> '{error,position}', left(r #>> '{error,message}', 80)
  FROM unnest(ARRAY[$$Name = 'x'$$, $$Name eq 'é$$, $$Name eq 'é' andd id eq 1$$, '(id eq 1', 'id eq', 'id in ()', 'pg_sleep(1) eq 1', 'id eq 1x',
					'id eq 1e999999', $$contains(contains(Name,'a'),'b')$$, repeat('(', 33) || 'id eq 1', repeat('not ', 10000) || 'IsSold']) filter,
	   ai_search_records('M_Product', filter) r;
SELECT ai_search_records('M_Product', repeat('(', 32) || 'id eq 1' || repeat(')', 32)) ->> 'status';
SELECT ai_search_records('C_Order', expand => expand) #>> '{error,message}'
  FROM unnest(ARRAY['DocumentNo', 'C_Country', 'C_OrderLine($top=x)', 'C_OrderLine(', 'a b', 'C_DocType,C_DocType_ID',
					'C_OrderLine($expand=C_Order_ID($expand=C_OrderLine($expand=C_Order_ID)))']) expand;
SELECT ai_search_records('C_Order', order_by => '1; DROP TABLE x') #>> '{error,message}';
SELECT ai_search_records('C_Order', columns => '(SELECT 1)') #>> '{error,message}';

-- Expanded rows count as rows, and their values are cut.
RESET SESSION AUTHORIZATION;
BEGIN;
SELECT alter_agent('regress_manager', max_rows => 4, max_value_chars => 10) IS NULL;
SELECT call('manager', format($$ai_search_records('C_Order', 'id eq 10002', 'id', expand => %L)$$, expand)) - '{columns,tables,partial,redacted}'::text[]
  FROM unnest(ARRAY['C_BPartner($select=Name),C_OrderLine($select=Line;$top=2)', 'C_BPartner($select=Name),C_OrderLine']) expand;
SELECT rows FROM audit_calls WHERE created >= now() AND status = 'Success';
ROLLBACK;

-- A hidden row expands to null, and a hidden table not at all.
SET SESSION AUTHORIZATION regress_accountant;
SELECT show(ai_search_records('C_OrderLine', 'M_Product_ID eq 1008', 'id', top => 1, expand => 'M_Product_ID'));
SET SESSION AUTHORIZATION regress_warehouse;
SELECT ai_search_records(t, expand => e) #>> '{error,message}' FROM (VALUES ('C_Order', 'C_Invoice'), ('C_InvoiceLine', 'C_Invoice_ID')) v(t, e);

-- The limit of 20 expansions counts those of all levels.
SET SESSION AUTHORIZATION regress_manager;
SELECT 18 + cardinality(more), coalesce(r #>> '{error,message}', r ->> 'status')
  FROM (VALUES ('{AD_Client_ID,AD_Org_ID}'::text[]), ('{AD_Client_ID,AD_Org_ID,C_OrderLine}')) v(more),
	   array_to_string(more || ARRAY(SELECT link || '($expand=AD_Client_ID,AD_Org_ID)'
									   FROM unnest('{C_DocType,SalesRep,C_BPartner,C_BPartner_Location,Bill_BPartner,C_Currency}'::text[]) link), ',') links,
	   ai_search_records('C_Order', 'id eq 10002', expand => links) r;

-- A path through references gives the rows of a join.
SELECT filter, r ->> 'count', r ->> 'rows' = ai_secure_query(format(
		'SELECT o.C_Order_ID FROM C_Order o LEFT JOIN C_BPartner p ON p.C_BPartner_ID = o.C_BPartner_ID
		   LEFT JOIN C_BP_Group g ON g.C_BP_Group_ID = p.C_BP_Group_ID LEFT JOIN AD_User u ON u.AD_User_ID = o.SalesRep_ID
		  WHERE %s ORDER BY 1', sql), max_rows => 1000) ->> 'rows'
  FROM (VALUES ($$contains(C_BPartner_ID/Name,'Farm')$$, $$p.Name LIKE '%Farm%'$$), ($$c_bpartner/id eq 1001$$, 'p.C_BPartner_ID = 1001'),
			   ($$not C_BPartner_ID_Ref/IsVendor and IsSOTrx$$, $$p.IsVendor = 'N' AND o.IsSOTrx = 'Y'$$),
			   ($$C_BPartner_ID/C_BP_Group_ID/Name gt 'S'$$, $$g.Name > 'S'$$), ($$SalesRep_ID/Name eq null$$, 'o.SalesRep_ID IS NULL'),
			   ($$SalesRep_ID/Name ne 'North Rep'$$, $$u.Name IS DISTINCT FROM 'North Rep'$$),
			   ($$C_BPartner_ID/Name eq '{C_BPartner_ID/Name}'$$, 'false')) v(filter, sql),
	   ai_search_records('C_Order', filter, 'id', top => 1000, count => true) r;
SELECT ai_search_records('C_Order', columns => 'id', order_by => 'C_BPartner_ID/Name desc') ->> 'rows' = ai_secure_query(
	'SELECT C_Order_ID FROM C_Order JOIN C_BPartner p USING (C_BPartner_ID) ORDER BY p.Name DESC, 1') ->> 'rows';
SELECT ai_search_records('C_Order', filter) #>> '{error,message}'
  FROM unnest(ARRAY['C_BPartner_ID/', 'C_BPartner_ID/Nothing eq 1', 'DocumentNo/Name eq 1', 'C_OrderLine/Line eq 1',
					'C_OrderLine/any(l: l/Line eq 1)', 'C_BPartner/AD_Org/AD_Client/AD_Org/Name eq 1',
					(SELECT string_agg(format('C_BPartner/c%s', n), ' or ') FROM generate_series(1, 21) n)]) filter;

-- One record, by its id or its UUID.
SELECT ai_search_records('C_Order', columns => 'id', id => upper(r #>> '{rows,0,0}')) -> 'rows'
  FROM ai_search_records('C_Order', columns => 'uid', id => '10002') r;
SELECT ai_search_records('C_Order', filter, id => id) #>> '{error,message}'
  FROM (VALUES ('1', NULL), ('1 or true', NULL), ('10002', 'IsSOTrx')) v(id, filter);

-- A hidden row matches nothing, however the question is put; a hidden table is refused.
SET SESSION AUTHORIZATION regress_accountant;
SELECT filter, ai_search_records('C_OrderLine', 'M_Product_ID eq 1008 and ' || filter, top => 0, count => true) -> 'count'
  FROM unnest(ARRAY['IsActive', 'M_Product_ID/id eq 1008', $$M_Product_ID/Name ne 'x'$$, 'M_Product_ID/Name eq null',
					$$not (M_Product_ID/Name eq 'x')$$, $$not (not (M_Product_ID/Name ne 'x') or Line lt 0)$$,
					$$(M_Product_ID/Name eq 'x' or IsActive)$$]) filter;
SELECT ai_search_records('M_Product', id => '1008') #>> '{error,message}';
SET SESSION AUTHORIZATION regress_warehouse;
SELECT ai_search_records('C_InvoiceLine', 'C_Invoice_ID/GrandTotal gt 0') #>> '{error,message}';

-- The count is of all matches, and takes no row from a full page.
RESET SESSION AUTHORIZATION;
BEGIN;
SELECT alter_agent('regress_manager', max_rows => 4) IS NULL;
SELECT r -> 'count', r -> 'row_count', r -> 'next_skip'
  FROM unnest('{0,2,113,114}'::integer[]) skip, call('manager', format($$ai_search_records('C_Order', skip => %s, count => true)$$, skip)) r;
ROLLBACK;
