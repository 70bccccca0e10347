-- ai_price: what the ERP would put on an order line for a partner, a product and a quantity.

-- The first row of a query that gives "id" and "name", as an object with "source" too; NULL if there is none.
CREATE FUNCTION first_choice(source text, sql text, params jsonb) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (price_query(sql || ' LIMIT 1', params, shows_name => true)).rows -> 0 || jsonb_build_object('source', source);

-- The record that the caller names, as an object with "id" and "name".
CREATE FUNCTION named_record(table_name text, labels text[], given text) RETURNS jsonb
LANGUAGE sql STABLE STRICT
RETURN referred_row(table_name, ledger_record(table_name, labels, given), format('%s_ID AS id, Name', table_name),
					shows_name => true);

-- The partner's price list, else its group's, else the default.
CREATE FUNCTION usual_price_list(partner_id numeric, is_sale boolean) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	setting record := partner_setting(partner_id, CASE WHEN is_sale THEN 'M' ELSE 'PO' END || '_PriceList_ID');
BEGIN
	IF setting.id IS NOT NULL THEN
		RETURN referred_row('M_PriceList', setting.id, 'M_PriceList_ID AS id, Name')
			|| jsonb_build_object('source', setting.holder);
	END IF;
	PERFORM require_whole('M_PriceList');
	RETURN first_choice('the default', $q$
		SELECT M_PriceList_ID AS id, Name FROM M_PriceList
		 WHERE IsActive = 'Y' AND IsDefault = 'Y' AND (IsSOPriceList = 'Y') = $1::boolean AND AD_Client_ID <> 0
		 ORDER BY 1$q$, jsonb_build_array(is_sale));
END
$$;

-- The org and the partner's location between which the goods go.  One that cannot be read is left out, and the tax then
-- says that it is missing.
CREATE FUNCTION price_route(partner_id numeric, org text, location text) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ours	jsonb := named_record('AD_Org', '{Value, Name}', org);
	theirs	jsonb;
BEGIN
	IF org IS NULL AND table_refusal('AD_Org') IS NULL AND table_refusal('AD_OrgInfo') IS NULL THEN
		ours := first_choice('assumed', $q$
			SELECT o.AD_Org_ID AS id, o.Name FROM AD_Org o JOIN AD_OrgInfo i ON i.AD_Org_ID = o.AD_Org_ID
			 WHERE o.AD_Org_ID <> 0 AND o.IsActive = 'Y' AND o.IsSummary = 'N' AND i.C_Location_ID IS NOT NULL
			 ORDER BY o.AD_Org_ID IN (SELECT AD_Org_ID FROM C_BPartner WHERE C_BPartner_ID = $1) DESC, 1$q$,
			jsonb_build_array(partner_id));
	END IF;
	IF location IS NOT NULL OR table_refusal('C_BPartner_Location') IS NULL THEN
		theirs := first_choice(CASE WHEN location IS NULL THEN 'assumed' END, $q$
			SELECT C_BPartner_Location_ID AS id, Name FROM C_BPartner_Location
			 WHERE C_BPartner_ID = $1 AND IsActive = 'Y'
			   AND $2::text IN ('', lower(btrim(Name)), C_BPartner_Location_ID::text)
			 ORDER BY IsShipTo DESC, 1$q$, jsonb_build_array(partner_id, coalesce(lower(btrim(location)), '')));
	END IF;
	IF location IS NOT NULL AND theirs IS NULL THEN
		PERFORM fail('undefined_object', format('the partner has no location "%s" that you may read', location),
			CASE personal_data_of_call() WHEN 'shown' THEN 'Give a Name or an id from C_BPartner_Location.'
				ELSE 'Its real name is hidden from you. Give an id from C_BPartner_Location.' END);
	END IF;
	RETURN jsonb_build_object('org', ours, 'location', theirs);
END
$$;

CREATE FUNCTION tool_price(partner text, product text, quantity text DEFAULT NULL, date text DEFAULT NULL,
						   price_list text DEFAULT NULL, org text DEFAULT NULL, location text DEFAULT NULL,
						   pickup text DEFAULT NULL, purchase boolean DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	written		text := btrim(coalesce(quantity, '1'));
	day			date := coalesce(measure_date(date, 'date'), current_date);
	is_sale		boolean := purchase IS NOT TRUE;
	who			jsonb;
	what		jsonb;
	unit		jsonb;
	list		jsonb;
	route		jsonb;
	warehouse	jsonb := named_record('M_Warehouse', '{Value, Name}', pickup);
	l			priced_line;
	totals		record;
BEGIN
	PERFORM require_given(partner, 'partner'), require_given(product, 'product');
	IF written !~ '^\+?[0-9]{0,12}(\.[0-9]{0,12})?$' OR written !~ '[1-9]' THEN
		PERFORM fail('invalid_parameter_value',
			format('quantity is not a plain number above 0: "%s"', left(written, 100)),
			'Write it as 1234.5, with no comma, in the product''s own unit.');
	ELSIF pickup IS NOT NULL AND NOT is_sale THEN
		PERFORM fail('invalid_parameter_value', 'a purchase has no pickup', 'Leave pickup out.');
	END IF;
	who := named_record('C_BPartner', '{Value, Name}', partner);
	what := named_record('M_Product', '{Value, Name}', product);
	unit := referred_row('C_UOM',
		(referred_row('M_Product', (what ->> 'id')::numeric, 'C_UOM_ID') ->> 'c_uom_id')::numeric,
		'Name, StdPrecision');
	IF min_scale(written::numeric) > (unit ->> 'stdprecision')::numeric THEN
		PERFORM fail('invalid_parameter_value',
			format('the ERP would round the quantity: unit "%s" has %s decimals',
				   unit ->> 'name', unit -> 'stdprecision'),
			'Give the quantity with no more decimals than that.');
	END IF;

	list := coalesce(named_record('M_PriceList', '{Name}', price_list),
					 usual_price_list((who ->> 'id')::numeric, is_sale));
	IF list IS NULL THEN
		PERFORM fail('undefined_object', 'the partner has no price list, and you can read no default one',
			'Give price_list.');
	ELSIF referred_row('M_PriceList', (list ->> 'id')::numeric, $c$IsSOPriceList = 'Y' AS sells$c$) -> 'sells'
		  <> to_jsonb(is_sale) THEN
		PERFORM fail('invalid_parameter_value',
			format('price list "%s" is for %s', list ->> 'name', CASE WHEN is_sale THEN 'purchases' ELSE 'sales' END),
			'Give another price_list, or change purchase.');
	END IF;
	route := price_route((who ->> 'id')::numeric, org, location);

	SELECT * INTO l FROM priced_lines(
		jsonb_build_object('C_BPartner_ID', who -> 'id', 'IsSOTrx', CASE WHEN is_sale THEN 'Y' ELSE 'N' END,
						   'DateOrdered', day, 'M_PriceList_ID', list -> 'id', 'AD_Org_ID', route #> '{org,id}',
						   'C_BPartner_Location_ID', route #> '{location,id}', 'M_Warehouse_ID', warehouse -> 'id',
						   'DeliveryViaRule', CASE WHEN warehouse IS NOT NULL THEN 'P' END),
		jsonb_build_array(jsonb_build_object('M_Product_ID', what -> 'id', 'QtyOrdered', written::numeric)));
	IF l.price_fault IS NOT NULL THEN
		PERFORM fail(l.price_code, l.price_fault, CASE l.price_code WHEN 'P0002' THEN 'Try another price_list or date.'
																	ELSE 'Use a role that may read the prices.' END);
	END IF;
	totals := document_totals(ARRAY[l]);

	RETURN json_strip_nulls(json_build_object(
		'partner', who, 'product', what, 'quantity', l.quantity, 'unit', unit -> 'name', 'date', day,
		'currency', (l.list).currency, 'price', l.price, 'list_price', l.list_price, 'discount', discount_of(l),
		'limit_price', l.limit_price, 'limit_enforced', l.enforces_limit, 'tax_included', (l.list).includes_tax,
		'price_list', list, 'price_source', l.price_source,
		'tax', CASE WHEN l.tax_fault IS NULL THEN json_build_object(
			'id', l.tax_id, 'name', (l.tax_rule).name, 'rate', trim_scale((l.tax_rule).rate), 'source', l.tax_source,
			'org', route -> 'org', 'location', CASE WHEN warehouse IS NULL THEN route -> 'location' END,
			'pickup', warehouse) END,
		'net', totals.net, 'tax_amount', totals.tax, 'total', totals.total,
		'redacted', nullif(array_remove(ARRAY[CASE WHEN l.list_price IS NULL THEN 'list_price' END,
											  CASE WHEN l.limit_price IS NULL THEN 'limit_price' END], NULL), '{}'),
		'partial', nullif(l.partial, '{}'),
		'note', nullif(concat_ws(' ', as_sentence(l.tax_fault),
			CASE WHEN l.partial <> '{}'
				 THEN 'The ERP would also use prices and taxes kept for orgs hidden from you.' END),
			'')));
END
$$;

CALL declare_tool('ai_price', $$
	Get the ERP's price, limit and tax for a partner and product (name, code or id).
	pickup: Warehouse, if collected.
$$);
