-- priced_lines(): the price, tax and amounts of each line of an order or an invoice.
--
-- The number of queries does not grow with the lines.  What cannot be known is NULL, and a fault says why, so that a
-- draft with prices of its own can go on where the ERP's are hidden.

CREATE TYPE priced_line AS (
	line			integer,	-- from 1
	quantity		numeric,
	price			numeric,	-- the given one with at least the list's decimals, else the ERP's
	erp_price		numeric,
	list_price		numeric,
	limit_price		numeric,
	enforces_limit	boolean,
	price_source	text,
	price_fault		text,		-- why a product has no erp_price
	price_code		text,		-- its SQLSTATE: P0002 if the product is on no list
	amount			numeric,	-- as in LineNetAmt, so with the tax if the list includes it
	tax_id			numeric,	-- the given one, else the ERP's
	tax_rule		tax_rule,
	tax_source		text,
	tax_fault		text,
	tax_code		text,
	list			price_list,
	partial			text[]		-- searched tables of which some rows are hidden
);

-- Rows of line, tax_id and source.  "lines" has line, product_id, charge_id, and tax_id if that is given.
CREATE FUNCTION line_taxes(terms price_terms, lines jsonb, OUT rows jsonb, OUT partial text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
	categories	jsonb := '[]'::jsonb;
	taxes		jsonb;
	sold		record;
BEGIN
	FOR sold IN
		SELECT CASE WHEN charge_id IS NULL THEN 'M_Product' ELSE 'C_Charge' END AS table_name,
			   jsonb_agg(jsonb_build_object('line', line, 'id', coalesce(charge_id, product_id))) AS ids
		  FROM jsonb_to_recordset(lines) l(line integer, product_id numeric, charge_id numeric, tax_id numeric)
		 WHERE tax_id IS NULL GROUP BY 1
	LOOP
		categories := categories || (price_query(format($q$
			SELECT line, coalesce(s.C_TaxCategory_ID, 0) AS category_id
			  FROM jsonb_to_recordset($1::text::jsonb) AS l(line integer, id numeric) JOIN %1$s s ON s.%1$s_ID = l.id
			 ORDER BY line$q$, sold.table_name), jsonb_build_array(sold.ids::text))).rows;
	END LOOP;
	IF categories <> '[]' THEN
		SELECT * INTO taxes, partial
		  FROM erp_taxes(terms,
						 (SELECT jsonb_agg(DISTINCT c -> 'category_id') FROM jsonb_array_elements(categories) c));
	END IF;
	SELECT jsonb_agg(t || c) INTO rows
	  FROM jsonb_array_elements(categories) c
	  JOIN jsonb_array_elements(taxes) t ON t -> 'category_id' = c -> 'category_id';
END
$$;

-- The fields of "header" and of each of "lines" are named as in the import tables.
CREATE FUNCTION priced_lines(header jsonb, lines jsonb) RETURNS SETOF priced_line
LANGUAGE plpgsql STABLE AS $$
DECLARE
	terms		price_terms := terms_of(header);
	asked		jsonb;
	products	jsonb;
	list		price_list;
	prices		found_price[];
	taxes		jsonb;
	rules		tax_rule[];
	shared		priced_line;	-- the faults that hold for every line
	tax_partial	text[];
BEGIN
	SELECT jsonb_agg(one), jsonb_agg(one - '{charge_id,price,tax_id}'::text[]) FILTER (WHERE l ? 'M_Product_ID')
	  INTO asked, products
	  FROM jsonb_array_elements(lines) WITH ORDINALITY a(l, n),
		   jsonb_build_object('line', n, 'product_id', l -> 'M_Product_ID', 'charge_id', l -> 'C_Charge_ID',
							  'quantity', l -> 'QtyOrdered', 'price', l -> 'PriceActual',
							  'tax_id', l -> 'C_Tax_ID') one;

	BEGIN
		list := read_price_list(terms.list_id);
		IF products IS NOT NULL THEN
			SELECT * INTO prices, shared.partial FROM erp_prices(terms, list, products);
		END IF;
	EXCEPTION WHEN insufficient_privilege OR undefined_object OR undefined_table OR undefined_column THEN
		shared.price_fault := 'the price is not known: ' || SQLERRM;
		shared.price_code := SQLSTATE;
	END;

	BEGIN
		SELECT * INTO taxes, tax_partial FROM line_taxes(terms, asked);
		rules := ARRAY(SELECT read_tax(id) FROM (
			SELECT DISTINCT tax_id FROM jsonb_to_recordset(asked || coalesce(taxes, '[]')) t(tax_id numeric)
			 WHERE tax_id IS NOT NULL) t(id));
	EXCEPTION WHEN insufficient_privilege OR undefined_object OR undefined_table OR undefined_column
				OR feature_not_supported THEN
		shared.tax_fault := 'the tax is not known: ' || SQLERRM;
		shared.tax_code := SQLSTATE;
	END;

	RETURN QUERY
	SELECT a.line, a.quantity, o.price, o.erp_price, round(p.list_price, list.price_digits),
		   round(p.limit_price, list.price_digits), terms.is_sale AND list.enforces_limit, p.source,
		   CASE WHEN lacks_price THEN coalesce(shared.price_fault,
			   format('the product has no price on list "%s" on %s', list.name, to_char(terms.day, 'YYYY-MM-DD'))) END,
		   CASE WHEN lacks_price THEN coalesce(shared.price_code, 'P0002') END,
		   coalesce(round(o.price * a.quantity, list.amount_digits), o.price * a.quantity),
		   coalesce(a.tax_id, t.tax_id), r, t.source,
		   CASE WHEN r.id IS NULL THEN coalesce(shared.tax_fault, 'no tax fits, and there is no default tax') END,
		   CASE WHEN r.id IS NULL THEN coalesce(shared.tax_code, 'P0002') END,
		   list, shared.partial || tax_partial
	  FROM jsonb_to_recordset(asked)
		   a(line integer, product_id numeric, quantity numeric, price numeric, tax_id numeric)
	  LEFT JOIN unnest(prices) p ON p.line = a.line
	  LEFT JOIN jsonb_to_recordset(taxes) t(line integer, tax_id numeric, source text) ON t.line = a.line
	  LEFT JOIN unnest(rules) r ON r.id = coalesce(a.tax_id, t.tax_id),
		   LATERAL (SELECT round(p.price, list.price_digits),
						   coalesce(a.price + round(0, list.price_digits), a.price, round(p.price, list.price_digits)),
						   a.product_id IS NOT NULL AND p.price IS NULL) o(erp_price, price, lacks_price)
	 ORDER BY a.line;
END
$$;

-- The percentage by which a price is below the list price.
CREATE FUNCTION discount_of(l priced_line) RETURNS numeric
LANGUAGE sql IMMUTABLE
RETURN trim_scale(round((l.list_price - l.price) * 100 / nullif(l.list_price, 0), 2));

-- What lines come to as one document.  Each figure is NULL unless all that it needs is known.
CREATE FUNCTION document_totals(lines priced_line[], OUT net numeric, OUT tax numeric, OUT total numeric)
LANGUAGE sql IMMUTABLE AS $$
	WITH by_tax AS (
		SELECT (list).includes_tax, sum(amount) AS amount, count(amount) = count(*) AS is_priced,
			   document_tax(array_agg(amount), tax_rule, (list).includes_tax, (list).amount_digits) AS tax
		  FROM unnest(lines) GROUP BY tax_rule, list),
	whole AS (
		SELECT includes_tax, CASE WHEN bool_and(is_priced) THEN sum(amount) END AS amount,
			   CASE WHEN bool_and(is_priced AND tax IS NOT NULL) THEN sum(tax) END AS tax
		  FROM by_tax GROUP BY includes_tax)
	SELECT CASE WHEN NOT includes_tax THEN amount ELSE amount - tax END, tax,
		   CASE WHEN includes_tax THEN amount ELSE amount + tax END
	  FROM whole
$$;

CREATE FUNCTION as_sentence(fault text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN upper(left(fault, 1)) || substr(fault, 2) || '.';
