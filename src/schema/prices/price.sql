-- The ERP's prices for the lines of one document, as its class MProductPricing finds them.
--
-- The first of these gives a product's prices: a quantity break on the price list, one on its base list, a price on the
-- list, and one on the base list.  Only the last two are then discounted, by the partner's discount schema.

-- What all the lines share.
CREATE TYPE price_terms AS (
	partner_id		numeric,
	is_sale			boolean,
	day				date,
	list_id			numeric,
	org_id			numeric,
	location_id		numeric,	-- the partner's, to or from which the goods go
	pickup_id		numeric		-- the warehouse, if a customer collects them
);

-- From a header whose fields are named as in the import tables.
CREATE FUNCTION terms_of(header jsonb) RETURNS price_terms
LANGUAGE sql STABLE
RETURN ROW((header ->> 'C_BPartner_ID')::numeric, header ->> 'IsSOTrx' = 'Y',
		   coalesce((header ->> 'DateOrdered')::date, (header ->> 'DateInvoiced')::date, current_date),
		   (header ->> 'M_PriceList_ID')::numeric, (header ->> 'AD_Org_ID')::numeric,
		   (header ->> 'C_BPartner_Location_ID')::numeric,
		   CASE WHEN header ->> 'DeliveryViaRule' = 'P' AND header ->> 'IsSOTrx' = 'Y'
				THEN (header ->> 'M_Warehouse_ID')::numeric END)::price_terms;

CREATE TYPE price_list AS (
	name			text,
	base_id			numeric,
	price_digits	integer,
	includes_tax	boolean,
	enforces_limit	boolean,
	currency_id		numeric,
	currency		text,
	amount_digits	integer
);

CREATE FUNCTION read_price_list(id numeric) RETURNS price_list
LANGUAGE plpgsql STABLE AS $$
DECLARE
	list jsonb := referred_row('M_PriceList', id, $c$
		Name, BasePriceList_ID AS base_id, PricePrecision::integer AS price_digits, C_Currency_ID AS currency_id,
		IsTaxIncluded = 'Y' AS includes_tax, EnforcePriceLimit = 'Y' AS enforces_limit$c$);
BEGIN
	IF list IS NULL THEN
		PERFORM fail('undefined_object', 'there is no price list', 'Name one.');
	END IF;
	RETURN jsonb_populate_record(NULL::price_list, list || referred_row('C_Currency', (list ->> 'currency_id')::numeric,
		'ISO_Code AS currency, StdPrecision::integer AS amount_digits'));
END
$$;

-- The id in a column of the partner, or else in the same column of its group; and which of the two has it.
CREATE FUNCTION partner_setting(partner_id numeric, column_name text, OUT id numeric, OUT holder text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	own		text := format('nullif(%s, 0) AS id', column_name);
	partner	jsonb := referred_row('C_BPartner', partner_id, own || ', C_BP_Group_ID');
BEGIN
	holder := CASE WHEN partner ->> 'id' IS NULL THEN 'the partner''s group' ELSE 'the partner' END;
	id := coalesce(partner ->> 'id',
				   referred_row('C_BP_Group', (partner ->> 'c_bp_group_id')::numeric, own) ->> 'id')::numeric;
END
$$;

-- A line's prices before they are rounded.  The list price and the limit are NULL where they are masked.
CREATE TYPE found_price AS (
	line		integer,
	product_id	numeric,
	category_id	numeric,
	quantity	numeric,
	version_id	numeric,
	is_break	boolean,
	price		numeric,
	list_price	numeric,
	limit_price	numeric,
	source		text
);

-- The search for each line's row "p" of a price list, from which it selects "prices".  Its parameters are the lines,
-- the list, the base list, the day and the partner.
CREATE FUNCTION listed_prices_sql(prices text) RETURNS text
LANGUAGE sql STABLE
RETURN format($q$
	WITH lines AS (SELECT * FROM jsonb_to_recordset($1::text::jsonb)
							  AS l(line integer, product_id numeric, quantity numeric)),
	versions AS (
		SELECT M_PriceList_Version_ID AS version_id, Name, ValidFrom, M_PriceList_ID <> $2::numeric AS is_base
		  FROM M_PriceList_Version
		 WHERE M_PriceList_ID IN ($2::numeric, $3::numeric) AND IsActive = 'Y' AND ValidFrom <= $4::date),
	offers AS (
		SELECT l.*, v.*, p.C_BPartner_ID AS partner_id, p.BreakValue AS least_quantity, %1$s
		  FROM lines l CROSS JOIN versions v
		  JOIN M_ProductPriceVendorBreak p
			ON p.M_Product_ID = l.product_id AND p.M_PriceList_Version_ID = v.version_id
		 WHERE p.IsActive = 'Y' AND p.BreakValue <= l.quantity
		   AND (p.C_BPartner_ID = $5::numeric OR p.C_BPartner_ID IS NULL)
		UNION ALL
		SELECT l.*, v.*, NULL, NULL, %1$s
		  FROM lines l CROSS JOIN versions v
		  JOIN M_ProductPrice p ON p.M_Product_ID = l.product_id AND p.M_PriceList_Version_ID = v.version_id
		 WHERE p.IsActive = 'Y')
	SELECT DISTINCT ON (line) line, product_id, m.M_Product_Category_ID AS category_id, quantity, version_id,
		   least_quantity IS NOT NULL AS is_break, price, list_price, limit_price,
		   concat(CASE WHEN partner_id IS NOT NULL THEN 'the partner''s ' END,
				  'break from ' || trim_scale(least_quantity)::text || ' in ',
				  'version "', o.Name, '"', CASE WHEN is_base THEN ' of the base list' END) AS source
	  FROM offers o JOIN M_Product m ON m.M_Product_ID = o.product_id
	 ORDER BY line, least_quantity IS NULL, is_base, partner_id, o.ValidFrom DESC, least_quantity DESC, version_id
$q$, prices);

-- The listed prices of those lines that have any, as rows of found_price.  "lines" has line, product_id and quantity.
CREATE FUNCTION listed_prices(terms price_terms, list price_list, lines jsonb, OUT rows jsonb, OUT partial text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
	products	jsonb := jsonb_path_query_array(lines, '$[*].product_id');
	prices		text := concat_ws(', ', 'p.PriceStd AS price',
								  unless_masked('PriceList', 'p.PriceList') || ' AS list_price',
								  unless_masked('PriceLimit', 'p.PriceLimit') || ' AS limit_price');
BEGIN
	PERFORM referred_row('M_PriceList', list.base_id, 'Name');
	PERFORM require_whole('M_PriceList_Version', jsonb_build_object(
				'm_pricelist_id', array_remove(ARRAY[terms.list_id, list.base_id], NULL))),
			require_whole('M_ProductPrice', jsonb_build_object('m_product_id', products)),
			require_whole('M_ProductPriceVendorBreak', jsonb_build_object(
				'm_product_id', products, 'c_bpartner_id', ARRAY[terms.partner_id, NULL]));

	SELECT q.rows, names_among('{M_PriceList_Version,M_ProductPrice,M_ProductPriceVendorBreak}', q.partial)
	  INTO rows, partial
	  FROM price_query(listed_prices_sql(prices), jsonb_build_array(
			   lines::text, terms.list_id, coalesce(list.base_id, terms.list_id), terms.day, terms.partner_id)) q;
END
$$;

-- Where a listed price is 0, the ERP may add up those of the product's components.
CREATE FUNCTION with_component_prices(prices found_price[]) RETURNS found_price[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	sums version_price[] := version_prices(ARRAY(
		SELECT DISTINCT ROW(product_id, version_id, NULL, NULL, NULL)::version_price FROM unnest(prices)
		 WHERE NOT is_break AND 0 IN (price, list_price, limit_price)));
BEGIN
	RETURN ARRAY(
		SELECT jsonb_populate_record(p, jsonb_strip_nulls(to_jsonb(s)) || jsonb_build_object('source',
				   concat(p.source, CASE WHEN s.price <> p.price THEN ', summed over components' END)))
		  FROM unnest(prices) p
		  JOIN unnest(sums) s ON (s.product_id, s.version_id) = (p.product_id, p.version_id) AND NOT p.is_break
		UNION ALL
		SELECT p FROM unnest(prices) p
		 WHERE is_break OR (product_id, version_id) NOT IN (SELECT product_id, version_id FROM unnest(sums)));
END
$$;

-- For each line, the discount or the fixed price of the first break of the schema that fits it.
CREATE FUNCTION schema_breaks(schema jsonb, prices found_price[], OUT rows jsonb, OUT partial text[])
LANGUAGE plpgsql STABLE AS $$
BEGIN
	PERFORM require_whole('M_DiscountSchemaBreak', jsonb_build_object(
				'm_discountschema_id', ARRAY[schema -> 'id'], 'm_product_id', array_agg(product_id) || NULL::numeric,
				'm_product_category_id', array_agg(category_id) || NULL::numeric))
	   FROM unnest(prices);
	SELECT q.rows, names_among('{M_DiscountSchemaBreak}', q.partial) INTO rows, partial
	  FROM price_query($q$
		SELECT DISTINCT ON (line) line, b.IsBPartnerFlatDiscount = 'Y' AS is_partners, b.BreakDiscount AS percent,
			   CASE WHEN b.FixedPrice > 0 AND b.IsBPartnerFlatDiscount = 'N' THEN b.FixedPrice END AS fixed
		  FROM jsonb_to_recordset($1::text::jsonb) AS l(line integer, product numeric, category numeric, size numeric)
		  JOIN M_DiscountSchemaBreak b
			ON b.BreakValue <= l.size
		   AND (b.M_Product_ID = l.product OR b.M_Product_Category_ID = l.category
				OR b.M_Product_ID IS NULL AND b.M_Product_Category_ID IS NULL)
		 WHERE b.M_DiscountSchema_ID = $2::numeric AND b.IsActive = 'Y'
		 ORDER BY line, b.SeqNo, b.M_DiscountSchemaBreak_ID$q$,
		jsonb_build_array((SELECT jsonb_agg(jsonb_build_object(
									  'line', line, 'product', product_id, 'category', category_id,
									  'size', quantity
											  * CASE schema ->> 'isquantitybased' WHEN 'Y' THEN 1 ELSE price END))
							 FROM unnest(prices))::text, schema -> 'id')) q;
END
$$;

-- The prices after the partner's discount schema.  The ERP gives nothing for a schema of another type than a flat
-- percentage or breaks, nor for breaks that accumulate over more than a line.
CREATE FUNCTION discounted(terms price_terms, INOUT prices found_price[], OUT partial text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
	schema		jsonb := referred_row('M_DiscountSchema',
		(partner_setting(terms.partner_id, CASE WHEN terms.is_sale THEN 'M' ELSE 'PO' END || '_DiscountSchema_ID')).id,
		$c$M_DiscountSchema_ID AS id, Name, DiscountType, CumulativeLevel, IsQuantityBased,
		   IsBPartnerFlatDiscount = 'Y' AS is_partners, FlatDiscount AS percent$c$);
	discounts	jsonb;
	partners	numeric;	-- the partner's own percentage
BEGIN
	IF schema ->> 'discounttype' = 'F' THEN
		discounts := (SELECT jsonb_agg(schema || jsonb_build_object('line', line)) FROM unnest(prices));
	ELSIF schema ->> 'discounttype' = 'B' AND schema ->> 'cumulativelevel' = 'L' THEN
		SELECT * INTO discounts, partial FROM schema_breaks(schema, prices);
	ELSE
		RETURN;
	END IF;
	IF discounts @> '[{"is_partners": true}]' THEN
		partners := (referred_row('C_BPartner', terms.partner_id, 'FlatDiscount') ->> 'flatdiscount')::numeric;
	END IF;

	prices := ARRAY(
		SELECT jsonb_populate_record(p, CASE
				   WHEN p.is_break OR p.price = 0 THEN '{}'
				   WHEN off <> 0 THEN jsonb_build_object('price', p.price * round((100 - off) / 100, 6), 'source',
					   format('%s, less %s%% by discount schema "%s"', p.source, trim_scale(off), schema ->> 'name'))
				   WHEN d.fixed IS NOT NULL THEN jsonb_build_object('price', d.fixed, 'source',
					   format('%s, at a price fixed by discount schema "%s"', p.source, schema ->> 'name'))
				   ELSE '{}' END)
		  FROM unnest(prices) p
		  LEFT JOIN jsonb_to_recordset(discounts) d(line integer, is_partners boolean, percent numeric, fixed numeric)
			ON d.line = p.line,
			   LATERAL (SELECT CASE WHEN d.is_partners THEN partners ELSE d.percent END) o(off));
END
$$;

-- A line that is on no list is left out.
CREATE FUNCTION erp_prices(terms price_terms, list price_list, lines jsonb,
						   OUT prices found_price[], OUT partial text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
	listed	record := listed_prices(terms, list, lines);
BEGIN
	prices := with_component_prices(ARRAY(SELECT p FROM jsonb_populate_recordset(NULL::found_price, listed.rows) p));
	IF EXISTS (SELECT FROM unnest(prices) WHERE NOT is_break) THEN
		SELECT * INTO prices, partial FROM discounted(terms, prices);
	END IF;
	partial := listed.partial || partial;
END
$$;
