-- The ERP's tax for the lines of one document, as its classes Tax and MTax find and compute it.

-- An agent from which addresses are hidden can still be told a tax, unless some tax goes by postal code.
CREATE FUNCTION needs_postal_code() RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN personal_data_of_call() = 'shown'
		OR (price_query($q$SELECT 1 AS one FROM C_TaxPostal WHERE IsActive = 'Y' LIMIT 1$q$, NULL)).rows <> '[]';
END
$$;

-- The country, region and postal code of a record's address.  The ERP takes a missing address for one in the tenant's
-- default country, which it knows from the login; we do not guess.
CREATE FUNCTION tax_address(table_name text, key text, id numeric) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	address jsonb := referred_row('C_Location',
		(referred_row(table_name, id, 'C_Location_ID', key) ->> 'c_location_id')::numeric,
		'C_Country_ID AS country, C_Region_ID AS region' || CASE WHEN needs_postal_code() THEN ', Postal' ELSE '' END);
BEGIN
	IF address IS NULL THEN
		PERFORM fail('undefined_object',
			CASE WHEN id IS NULL THEN format('it depends on an address, and there is no %s', key)
				 ELSE format('it depends on the address of %s %s, which has none', key, id) END,
			'Name one that has an address.');
	END IF;
	RETURN address;
END
$$;

-- SQL that tests one end of the tax "t" against the address in a parameter, given the tax's three columns.
CREATE FUNCTION tax_end_sql(address text, country_group text, country text, region text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN format($$
	(coalesce(t.%2$s, 0) = 0 OR t.%2$s IN (
		SELECT g.C_CountryGroup_ID FROM C_CountryGroupCountry g
		 WHERE g.IsActive = 'Y' AND g.C_Country_ID = (%1$s ->> 'country')::numeric))
	AND coalesce(t.%3$s, 0) IN (0, (%1$s ->> 'country')::numeric)
	AND coalesce(t.%4$s, 0) IN (0, (%1$s ->> 'region')::numeric)$$, address, country_group, country, region);

-- Rows of category_id, tax_id and source, for those of these tax categories that have a tax.
CREATE FUNCTION erp_taxes(terms price_terms, categories jsonb, OUT rows jsonb, OUT partial text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
	wanted	CONSTANT text := '(SELECT jsonb_array_elements_text($1::text::jsonb)::numeric) c(category_id)';
	ours	jsonb;
	theirs	jsonb;
BEGIN
	PERFORM require_whole('C_Tax');
	IF referred_row('C_BPartner', terms.partner_id,
					CASE WHEN terms.is_sale THEN 'IsTaxExempt' ELSE 'IsPOTaxExempt' END || ' AS exempt')
	   ->> 'exempt' = 'Y'
	THEN
		SELECT q.rows, names_among('{C_Tax}', q.partial) INTO rows, partial FROM price_query(format($q$
			SELECT DISTINCT ON (category_id) category_id, t.C_Tax_ID AS tax_id, 'the partner is exempt' AS source
			  FROM %s JOIN C_Tax t ON t.IsTaxExempt = 'Y' AND t.IsActive = 'Y' AND t.AD_Client_ID <> 0
			 ORDER BY category_id, t.Rate DESC, t.C_Tax_ID$q$, wanted), jsonb_build_array(categories::text)) q;
		RETURN;
	END IF;

	ours := tax_address('AD_OrgInfo', 'AD_Org_ID', terms.org_id);
	theirs := CASE WHEN terms.pickup_id IS NULL
				   THEN tax_address('C_BPartner_Location', 'C_BPartner_Location_ID', terms.location_id)
				   ELSE tax_address('M_Warehouse', 'M_Warehouse_ID', terms.pickup_id) END;
	PERFORM require_whole('C_TaxPostal'), require_whole('C_CountryGroupCountry',
		jsonb_build_object('c_country_id', ARRAY[ours -> 'country', theirs -> 'country']));

	-- It is the tax's postal code that must begin with the address's, not the other way round.
	SELECT q.rows, names_among('{C_Tax,C_TaxPostal}', q.partial) INTO rows, partial FROM price_query(format($q$
		WITH taxes AS (
			SELECT t.C_Tax_ID, t.C_TaxCategory_ID, t.IsDefault,
				   row_number() OVER (ORDER BY t.C_CountryGroupFrom_ID, t.C_Country_ID, t.C_Region_ID,
											   t.C_CountryGroupTo_ID, t.To_Country_ID, t.To_Region_ID,
											   t.ValidFrom DESC, t.C_Tax_ID) AS place,
				   (%s AND %s AND t.ValidFrom <= $4::date
					AND (SELECT count(*) = 0 OR bool_or(
									starts_with(p.Postal, origin ->> 'postal')
									AND (p.Postal_To IS NULL OR starts_with(p.Postal_To, destination ->> 'postal')))
						   FROM C_TaxPostal p WHERE p.C_Tax_ID = t.C_Tax_ID AND p.IsActive = 'Y')) IS TRUE AS fits
			  FROM C_Tax t, (SELECT $2::text::jsonb, $3::text::jsonb) ends(origin, destination)
			 WHERE t.IsActive = 'Y' AND t.AD_Client_ID <> 0 AND coalesce(t.Parent_Tax_ID, 0) = 0
			   AND t.SOPOType <> $5::text)
		SELECT DISTINCT ON (category_id) category_id, t.C_Tax_ID AS tax_id,
			   CASE WHEN is_match THEN 'the tax category and the addresses' ELSE 'the default, as no tax fits' END
			   AS source
		  FROM %s, taxes t, LATERAL (SELECT t.fits AND t.C_TaxCategory_ID = category_id) m(is_match)
		 WHERE is_match OR t.IsDefault = 'Y'
		 ORDER BY category_id, is_match DESC, place$q$,
		tax_end_sql('origin', 'C_CountryGroupFrom_ID', 'C_Country_ID', 'C_Region_ID'),
		tax_end_sql('destination', 'C_CountryGroupTo_ID', 'To_Country_ID', 'To_Region_ID'), wanted),
		jsonb_build_array(categories::text, CASE WHEN terms.is_sale THEN ours ELSE theirs END::text,
						  CASE WHEN terms.is_sale THEN theirs ELSE ours END::text, terms.day,
						  CASE WHEN terms.is_sale THEN 'P' ELSE 'S' END)) q;
END
$$;

-- What it takes to compute a tax.
CREATE TYPE tax_rule AS (
	id					numeric,
	name				text,
	rate				numeric,
	is_document_level	boolean,
	child_rates			numeric[]	-- of a summary tax; else NULL
);

CREATE FUNCTION read_tax(id numeric) RETURNS tax_rule
LANGUAGE plpgsql STABLE AS $$
DECLARE
	tax		jsonb := referred_row('C_Tax', id, $c$
		C_Tax_ID AS id, Name, Rate, IsDocumentLevel = 'Y' AS is_document_level, IsSummary, C_TaxProvider_ID$c$);
	rule	tax_rule := jsonb_populate_record(NULL::tax_rule, tax);
BEGIN
	IF (tax ->> 'c_taxprovider_id')::numeric <> 0 THEN
		PERFORM fail('feature_not_supported',
			format('tax "%s" is computed by a tax provider, which is not supported', rule.name),
			'Only the ERP can ask the provider.');
	ELSIF tax ->> 'issummary' = 'Y' THEN
		PERFORM require_whole('C_Tax');
		rule.child_rates := ARRAY(
			SELECT (child ->> 'rate')::numeric
			  FROM price_query($q$SELECT Rate FROM C_Tax WHERE Parent_Tax_ID = $1 AND IsActive = 'Y' ORDER BY 1$q$,
							   jsonb_build_array(id)) q, jsonb_array_elements(q.rows) child);
	END IF;
	RETURN rule;
END
$$;

-- The tax on, or in, one amount.  Each part of a summary tax is rounded by itself.
CREATE FUNCTION tax_on(amount numeric, rule tax_rule, is_included boolean, digits integer) RETURNS numeric
LANGUAGE sql IMMUTABLE STRICT
RETURN (SELECT round(coalesce(sum(round(CASE WHEN is_included THEN amount - round(amount / (1 + rate / 100), 12)
											 ELSE amount * rate / 100 END, digits)), 0), digits)
		  FROM unnest(coalesce(rule.child_rates, ARRAY[rule.rate])) rate
		 WHERE rule.rate <> 0);

-- A document's tax on those of its line amounts that have this rule.  When the ERP prepares the document, it splits a
-- summary tax into its children, and computes each anew on the net of all these lines.
CREATE FUNCTION document_tax(amounts numeric[], rule tax_rule, is_included boolean, digits integer) RETURNS numeric
LANGUAGE sql IMMUTABLE STRICT
RETURN (
	WITH whole AS (
		SELECT sum(amount) AS amount,
			   CASE WHEN rule.is_document_level THEN tax_on(sum(amount), rule, is_included, digits)
					ELSE sum(tax_on(amount, rule, is_included, digits)) END AS tax
		  FROM unnest(amounts) amount)
	SELECT CASE WHEN rule.child_rates IS NULL THEN tax ELSE (
			   SELECT coalesce(sum(round((amount - CASE WHEN is_included THEN tax ELSE 0 END) * rate / 100, digits)), 0)
				 FROM unnest(rule.child_rates) rate) END
	  FROM whole);
