-- The prices of products that are made of others, as the ERP's function bomPriceStd and its kin sum them.
--
-- Those functions are not called: they read every row, so a sum would tell the price of a hidden component.

-- SQL for a price that is only told, so that a mask on it need not stop the others.
CREATE FUNCTION unless_masked(column_name text, sql text) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN EXISTS (SELECT FROM unnest('{M_ProductPrice,M_ProductPriceVendorBreak}'::text[]) t, masked_columns(t) m
						  WHERE m.column_name = unless_masked.column_name)
			THEN 'NULL::numeric' ELSE sql END;

CREATE TYPE version_price AS (
	product_id	numeric,
	version_id	numeric,	-- of a price list
	price		numeric,
	list_price	numeric,
	limit_price	numeric
);

-- Rows of version_price with "is_summed", for the products of "wanted".  A product that the version lacks costs 0.
CREATE FUNCTION own_prices(wanted version_price[]) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	-- Older releases have no such column, and always sum.
	allows_sum	text := CASE WHEN EXISTS (SELECT FROM ad_column JOIN ad_table USING (ad_table_id)
										   WHERE tablename = 'M_Product' AND columnname = 'IsBOMPriceOverride')
							 THEN $c$m.IsBOMPriceOverride <> 'N'$c$ ELSE 'true' END;
BEGIN
	PERFORM require_whole('M_ProductPrice', jsonb_build_object(
				'm_product_id', array_agg(product_id), 'm_pricelist_version_id', array_agg(version_id)))
	   FROM unnest(wanted);
	RETURN (price_query(format($q$
		SELECT product_id, version_id, coalesce(p.PriceStd, 0) AS price, %s AS list_price, %s AS limit_price,
			   m.IsBOM = 'Y' AND (p.M_Product_ID IS NULL OR %s) AS is_summed
		  FROM jsonb_to_recordset($1::text::jsonb) AS w(product_id numeric, version_id numeric)
		  JOIN M_Product m ON m.M_Product_ID = product_id
		  LEFT JOIN M_ProductPrice p
			ON p.M_Product_ID = product_id AND p.M_PriceList_Version_ID = version_id AND p.IsActive = 'Y'
		 ORDER BY 1, 2$q$,
		unless_masked('PriceList', 'coalesce(p.PriceList, 0)'),
		unless_masked('PriceLimit', 'coalesce(p.PriceLimit, 0)'),
		allows_sum), jsonb_build_array(to_jsonb(wanted)::text))).rows;
END
$$;

-- Rows of product_id, component_id and quantity, from the master bills of materials of these products.
CREATE FUNCTION components_of(products jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	parts jsonb;
BEGIN
	PERFORM require_whole('PP_Product_BOM', jsonb_build_object('m_product_id', products)),
			require_whole('PP_Product_BOMLine');
	parts := (price_query($q$
		SELECT b.M_Product_ID AS product_id, l.M_Product_ID AS component_id, l.QtyBOM AS quantity,
			   m.IsBOM = 'N' OR m.IsVerified = 'Y' AS counts
		  FROM PP_Product_BOM b JOIN PP_Product_BOMLine l ON l.PP_Product_BOM_ID = b.PP_Product_BOM_ID
		  LEFT JOIN M_Product m ON m.M_Product_ID = l.M_Product_ID
		 WHERE b.M_Product_ID IN (SELECT jsonb_array_elements_text($1::text::jsonb)::numeric)
		   AND b.BOMType = 'A' AND b.BOMUse = 'A' AND b.IsActive = 'Y' AND l.IsActive = 'Y'
		   AND l.M_Product_ID <> b.M_Product_ID
		 ORDER BY l.PP_Product_BOMLine_ID$q$, jsonb_build_array(products::text))).rows;
	IF parts @> '[{"counts": null}]' THEN
		PERFORM fail('insufficient_privilege', 'it depends on a component that you cannot read',
			'Use a role that may read it.');
	END IF;
	RETURN jsonb_path_query_array(parts, '$[*] ? (@.counts == true)');
END
$$;

-- "wanted" with its prices filled in.  Each level of components takes two queries, however many products it has.
CREATE FUNCTION version_prices(wanted version_price[], level integer DEFAULT 1) RETURNS version_price[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	own		jsonb;
	sets	jsonb;
	parts	jsonb;
	below	version_price[];
BEGIN
	IF wanted = '{}' THEN
		RETURN wanted;
	ELSIF level > 20 THEN
		PERFORM fail('program_limit_exceeded', 'a bill of materials has over 20 levels, or contains itself',
			'Verify it in the ERP.');
	END IF;
	own := own_prices(wanted);
	sets := jsonb_path_query_array(own,
		'$[*] ? (@.is_summed == true && (@.price == 0 || @.list_price == 0 || @.limit_price == 0))');
	IF sets <> '[]' THEN
		parts := (SELECT jsonb_agg(c || jsonb_build_object('version_id', s -> 'version_id'))
					FROM jsonb_array_elements(components_of(jsonb_path_query_array(sets, '$[*].product_id'))) c
					JOIN jsonb_array_elements(sets) s ON s -> 'product_id' = c -> 'product_id');
		below := version_prices(ARRAY(
			SELECT DISTINCT ROW(component_id, version_id, NULL, NULL, NULL)::version_price
			  FROM jsonb_to_recordset(parts) c(component_id numeric, version_id numeric)), level + 1);
	END IF;

	RETURN ARRAY(
		SELECT ROW(product_id, version_id,
				   CASE WHEN o.price = 0 THEN coalesce(s.price, 0) ELSE o.price END,
				   CASE WHEN o.list_price = 0 THEN coalesce(s.list_price, 0) ELSE o.list_price END,
				   CASE WHEN o.limit_price = 0 THEN coalesce(s.limit_price, 0) ELSE o.limit_price END)::version_price
		  FROM jsonb_populate_recordset(NULL::version_price, own) o
		  LEFT JOIN (SELECT c.product_id, c.version_id, sum(quantity * price) AS price,
							sum(quantity * list_price) AS list_price, sum(quantity * limit_price) AS limit_price
					   FROM jsonb_to_recordset(parts)
							c(product_id numeric, version_id numeric, component_id numeric, quantity numeric)
					   JOIN unnest(below) b ON (b.product_id, b.version_id) = (c.component_id, c.version_id)
					  GROUP BY 1, 2) s USING (product_id, version_id));
END
$$;
