-- A draft's appraisal: what it comes to in money, and what an approver should look at twice.  See docs/prices.md.
--
-- A kind whose lines have a quantity is priced as an order is.  Another has an amount if its header has PayAmt.
-- A figure that cannot be known is left out, and "unusual" says why.

-- A "code" marks what was left open: not_checked or left_to_import.  Such a remark quotes no row.
CREATE FUNCTION remark(line integer, field text, message text, code text DEFAULT NULL) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN jsonb_build_object('line', line, 'field', field, 'message', message)
	   || jsonb_strip_nulls(jsonb_build_object('code', code));

-- For each product, the greatest quantity on the documents of this kind that the caller can see, of the same direction
-- and the year before.  NULL for a caller who cannot read those.
CREATE FUNCTION greatest_quantities(kind text, terms price_terms, lines jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	lands_in text := (SELECT f.lands_in FROM ai_gateway.draft_field f
					   WHERE f.kind = greatest_quantities.kind AND f.name = 'QtyOrdered');
BEGIN
	RETURN (price_query(format($q$
		SELECT l.M_Product_ID AS product_id, max(l.%3$s) AS quantity
		  FROM %1$s d JOIN %2$s l ON l.%1$s_ID = d.%1$s_ID
		 WHERE l.M_Product_ID IN (SELECT jsonb_array_elements_text($1::text::jsonb)::numeric)
		   AND d.DocStatus IN ('CO', 'CL') AND (d.IsSOTrx = 'Y') = $2::boolean AND d.DateAcct >= $3::date
		 GROUP BY 1 HAVING count(*) >= 3 ORDER BY 1$q$,
		sql_name(kind), sql_name(split_part(lands_in, '.', 1)), sql_name(split_part(lands_in, '.', 2))),
		jsonb_build_array(jsonb_path_query_array(lines, '$[*].M_Product_ID')::text,
						  terms.is_sale, terms.day - 365))).rows;
EXCEPTION WHEN insufficient_privilege OR undefined_table OR undefined_column THEN
	RETURN NULL;
END
$$;

-- What is unusual in the lines.  "given" are the lines as drafted.
CREATE FUNCTION line_remarks(kind text, terms price_terms, given jsonb, lines priced_line[]) RETURNS SETOF jsonb
LANGUAGE sql STABLE AS $$
	WITH facts AS (
		SELECT l.*, discount_of(l) AS discount, g.quantity AS greatest_before, product,
			   round((l.price - l.erp_price) * 100 / nullif(l.erp_price, 0), 2) AS above_erp,
			   min(l.line) OVER (PARTITION BY product, l.quantity) AS first_alike
		  FROM unnest(lines) l
		 CROSS JOIN LATERAL (SELECT (given -> (l.line - 1) ->> 'M_Product_ID')::numeric) p(product)
		  LEFT JOIN jsonb_to_recordset(greatest_quantities(kind, terms, given)) g(product_id numeric, quantity numeric)
			ON g.product_id = product)
	SELECT remark(line, field, message)
	  FROM facts, LATERAL (VALUES
		(1, 'PriceActual', price = 0, 'The price is 0.'),
		(2, 'PriceActual', price < limit_price, format('The price is below the limit of %s.', limit_price)),
		(3, 'PriceActual', price <> erp_price AND abs(above_erp) >= 10 IS NOT FALSE,
			format('The price is %s%s the ERP''s price of %s.', trim_scale(abs(above_erp))::text || '% ',
				   CASE WHEN price < erp_price THEN 'below' ELSE 'above' END, erp_price)),
		(4, 'PriceActual', price < erp_price AND above_erp > -10 AND discount >= 25,
			format('The price is %s%% below the list price of %s.', discount, list_price)),
		(5, 'M_Product_ID', price_code = 'P0002', 'The product is not on the price list.'),
		(6, 'M_Product_ID', product IS NOT NULL AND first_alike < line,
			format('Line %s has the same product and quantity.', first_alike)),
		(7, 'QtyOrdered', quantity > 5 * greatest_before AND greatest_before > 0,
			format('The quantity is over five times the greatest of the past year, %s.', trim_scale(greatest_before)))
		   ) r(place, field, holds, message)
	 WHERE holds ORDER BY line, place
$$;

-- A total in the accounting currency, at the rate of the accounting date; or else why that is not known.
CREATE FUNCTION in_accounting_currency(total numeric, currency_id numeric, header jsonb,
									   OUT amount numeric, OUT currency text, OUT fault text)
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
	day		date := coalesce(header ->> 'DateAcct', header ->> 'DateOrdered', header ->> 'DateInvoiced',
							 header ->> 'DateTrx', current_date::text)::date;
	books	jsonb;
BEGIN
	books := (price_query('SELECT * FROM accounting WHERE AD_Client_ID <> 0', NULL)).rows -> 0;
	currency := books ->> 'iso_code';
	amount := total;
	IF currency_id IS DISTINCT FROM (books ->> 'c_currency_id')::numeric THEN
		PERFORM require_whole('C_Conversion_Rate');
		amount := ((price_query(
			format('SELECT round($1::numeric * %s, $2::integer) AS amount',
				   rate_sql('$3::numeric', '$4::numeric', '$5::date', '$6::numeric', '$7::numeric', '$8::numeric',
							is_required => false)),
			jsonb_build_array(total, books -> 'stdprecision', currency_id, books -> 'c_currency_id', day,
							  header -> 'C_ConversionType_ID', books -> 'ad_client_id', header -> 'AD_Org_ID'))
			).rows #>> '{0,amount}')::numeric;
		fault := CASE WHEN amount IS NULL
					  THEN format('there is no exchange rate on %s', to_char(day, 'YYYY-MM-DD')) END;
	END IF;
EXCEPTION WHEN insufficient_privilege OR undefined_table OR undefined_column THEN
	amount := NULL;
	fault := SQLERRM;
END
$$;

CREATE FUNCTION appraised_line(l priced_line) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (
	SELECT jsonb_build_object(
			   'line', l.line, 'price', l.price, 'erp_price', l.erp_price, 'price_source', l.price_source,
			   'list_price', l.list_price, 'limit_price', l.limit_price, 'discount', discount_of(l),
			   'net', CASE WHEN (l.list).includes_tax THEN l.amount - tax ELSE l.amount END, 'tax', tax,
			   'tax_name', (l.tax_rule).name, 'tax_rate', trim_scale((l.tax_rule).rate))
	  FROM tax_on(l.amount, l.tax_rule, (l.list).includes_tax, (l.list).amount_digits) tax);

CREATE FUNCTION appraise_lines(kind text, header jsonb, given jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	lines	priced_line[] := ARRAY(SELECT l FROM priced_lines(header, given) l);
	list	price_list := (lines[1]).list;
BEGIN
	RETURN to_jsonb(document_totals(lines)) || jsonb_build_object(
		'currency', list.currency, 'currency_id', list.currency_id, 'tax_included', list.includes_tax,
		'lines', ARRAY(SELECT appraised_line(l) FROM unnest(lines) l),
		'partial', nullif((lines[1]).partial, '{}'),
		'unusual', ARRAY(SELECT DISTINCT remark(NULL, NULL, as_sentence(fault))
						   FROM unnest(lines), unnest(ARRAY[CASE WHEN price_code <> 'P0002' THEN price_fault END,
															tax_fault]) fault
						  WHERE fault IS NOT NULL)
				   || ARRAY(SELECT line_remarks(kind, terms_of(header), given, lines)));
END
$$;

-- NULL for a kind that has no amount.
CREATE FUNCTION appraise_draft(kind text, entries draft_entry[]) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	document	jsonb := as_document(entries);
	header		jsonb := document - 'lines';
	appraisal	jsonb;
	converted	record;
BEGIN
	IF document #> '{lines,0}' ? 'QtyOrdered' THEN
		appraisal := appraise_lines(kind, header, document -> 'lines');
	ELSIF header ? 'PayAmt' THEN
		appraisal := jsonb_build_object(
			'total', header -> 'PayAmt', 'currency_id', header -> 'C_Currency_ID', 'unusual', '[]'::jsonb,
			'currency', (SELECT min(name) FROM unnest(entries) WHERE field = 'C_Currency_ID'));
	ELSE
		RETURN NULL;
	END IF;

	SELECT * INTO converted
	  FROM in_accounting_currency((appraisal ->> 'total')::numeric, (appraisal ->> 'currency_id')::numeric, header);
	IF converted.fault IS NOT NULL THEN
		appraisal := jsonb_insert(appraisal, '{unusual,0}',
			remark(NULL, NULL, as_sentence('the amount in the accounting currency is not known: ' || converted.fault)));
	END IF;
	RETURN jsonb_strip_nulls(appraisal - 'currency_id' || jsonb_build_object(
		'amount', converted.amount, 'amount_currency', converted.currency, 'not_carried', '[]'::jsonb));
END
$$;
