-- Checking a document, so that what a person approves is what the ERP's import makes.
--
-- check_draft() reads the values (read.sql), settles the header and checks what its ids refer to (resolve.sql), prices
-- the lines, and applies the kind's rules (rules.sql).  It goes on after a fault, so that the model can mend them all
-- at once.  Rows are looked up down the query path, so a hidden row reads as missing.  A check that needs what the
-- caller may not read is not made, and the appraisal tells the approver so.

-- Does a row that the caller can see have this value in "Table.Column"?  Only the approval looks at all rows, since a
-- fault would tell the caller of a hidden one.
CREATE FUNCTION is_visibly_taken(lands_in text, value jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
	table_name	text := split_part(lands_in, '.', 1);
	column_name	text := split_part(lands_in, '.', 2);
	sql			text := format('SELECT FROM %s WHERE %s = $1', sql_name(table_name), sql_name(column_name));
BEGIN
	IF table_refusal(table_name) IS NOT NULL THEN
		RETURN false;
	END IF;
	RETURN run_query(sql, jsonb_build_array(value), 1) ->> 'row_count' <> '0';
END
$$;

-- Gives an entry of the header a fault if the import would update a record by it, or the role has no window for it.
CREATE FUNCTION check_header_value(e draft_entry, f draft_field) RETURNS draft_entry
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF f.is_unique AND is_visibly_taken(f.lands_in, e.value) THEN
		e.fault := format('a row of %s has this value already, and a draft only makes new ones',
						  split_part(f.lands_in, '.', 1));
	ELSIF f.name = 'IsSOTrx' AND draft_window(f.kind, e.value #>> '{}') IS NULL THEN
		e.fault := format('the role may not write in a window for %s',
						  CASE e.value WHEN '"Y"' THEN 'sales' ELSE 'purchases' END);
		e.is_denied := true;
	END IF;
	RETURN e;
END
$$;

-- The ERP's prices and taxes for those lines that are sound enough to have any, under their numbers in the draft.
CREATE FUNCTION draft_prices(entries draft_entry[]) RETURNS priced_line[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	header	jsonb := sound_header(entries);
	numbers	integer[];
	lines	jsonb;
BEGIN
	SELECT array_agg(line ORDER BY line), jsonb_agg(fields ORDER BY line) INTO numbers, lines
	  FROM sound_lines(entries) WHERE fields ? 'QtyOrdered' AND fields ?| '{M_Product_ID,C_Charge_ID}';
	IF lines IS NULL OR NOT header ?& '{AD_Org_ID,IsSOTrx,C_BPartner_ID}' THEN
		RETURN ARRAY[]::priced_line[];
	END IF;
	RETURN ARRAY(SELECT jsonb_populate_record(l, jsonb_build_object('line', numbers[l.line]))
				   FROM priced_lines(header, lines) l);
END
$$;

-- Entries for the prices and taxes that the lines leave out.  The import would look for them on its own day, and would
-- tax every sale as if the customer collected the goods.
CREATE FUNCTION price_entries(columns draft_column[], entries draft_entry[], prices priced_line[])
RETURNS draft_entry[]
LANGUAGE sql STABLE
RETURN ARRAY(
	SELECT ROW(l.line, v.field, c.label || ' (default)', to_jsonb(trim_scale(v.value)), v.name, true, NULL, NULL)
		   ::draft_entry
	  FROM unnest(prices) l
	 CROSS JOIN LATERAL (VALUES ('PriceActual', l.price, NULL), ('C_Tax_ID', l.tax_id, (l.tax_rule).name))
			 v(field, value, name)
	  JOIN unnest(columns) c ON (c.field).name = v.field
	 WHERE v.value IS NOT NULL AND (l.line, v.field) NOT IN (SELECT e.line, e.field FROM unnest(entries) e
															  WHERE e.line IS NOT NULL AND e.field IS NOT NULL)
	 ORDER BY l.line, (c.field).position);

-- Every value and every fault of a document, in order; and its appraisal, which is of use only if there is no fault.
-- "kept" are defaults that were chosen before, and stand.  Without "resolves" no others are chosen.
CREATE FUNCTION check_draft(g draft_grant, document jsonb, kept draft_entry[] DEFAULT '{}',
							resolves boolean DEFAULT true, OUT entries draft_entry[], OUT appraisal jsonb)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	columns		draft_column[] := ARRAY(SELECT with_writable_default(c) FROM draft_columns(g) c);
	prices		priced_line[];
	doubts		jsonb[];
	findings	draft_finding[];
BEGIN
	entries := ARRAY(
		SELECT CASE WHEN r.line IS NULL AND r.fault IS NULL THEN check_header_value(e, c.field) ELSE e END
		  FROM read_document(g.kind, columns, document) WITH ORDINALITY r
		 CROSS JOIN LATERAL (SELECT ROW(r.line, r.field, r.label, r.value, r.name, r.is_chosen, r.fault, r.is_denied)
									::draft_entry AS e) one
		  LEFT JOIN unnest(columns) c ON (c.field).name = r.field
		 ORDER BY r.ordinality) || kept;
	SELECT * INTO entries, doubts FROM resolve_entries(columns, entries, resolves);

	prices := draft_prices(entries);
	IF resolves THEN
		entries := entries || price_entries(columns, entries, prices);
	END IF;
	IF NOT has_faults(entries) THEN
		appraisal := appraise_draft(g.kind, entries);
	END IF;

	findings := ARRAY(
		SELECT f FROM rule_findings(g.kind, columns, entries, prices, (appraisal ->> 'amount')::numeric) f);
	entries := with_faults(entries, findings);
	appraisal := coalesce(appraisal, '{}') || jsonb_build_object(
		'unusual', to_jsonb(doubts) || remarks_among(findings, 'unusual') || coalesce(appraisal -> 'unusual', '[]'),
		'not_carried', remarks_among(findings, 'not_carried'));
END
$$;

-- The hint that goes with a refusal: the fields that the caller may draft.
CREATE FUNCTION fields_hint(g draft_grant) RETURNS text
LANGUAGE sql STABLE AS $$
	WITH usable AS (
		SELECT string_agg((field).name, ', ') FILTER (WHERE NOT (field).is_line) AS of_header,
			   string_agg((field).name, ', ') FILTER (WHERE (field).is_line) AS of_lines
		  FROM draft_columns(g) WHERE obstacle IS NULL)
	SELECT concat('Nothing was stored. The fields are ', of_header, ', and in "lines" ' || of_lines, '.') FROM usable
$$;

-- Refuses the call if any entry has a fault.  The gate cuts a long message short, so the faults come as a list too.
CREATE FUNCTION refuse_faults(g draft_grant, entries draft_entry[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	max_listed	CONSTANT integer := 200;
	faults		draft_entry[] := ARRAY(SELECT e FROM unnest(entries) e WHERE e.fault IS NOT NULL);
	total		integer := cardinality(faults);
	listed		json;
	in_words	text;
	any_denied	boolean;
BEGIN
	IF total = 0 THEN
		RETURN;
	END IF;

	SELECT json_agg(json_build_object('line', line, 'field', field, 'message', fault)) INTO listed
	  FROM unnest(faults[:max_listed]);
	PERFORM attach_faults(json_strip_nulls(listed));

	SELECT string_agg(concat_ws(', ', 'line ' || line::text, field) || ': ' || rtrim(fault, '.'), '; '),
		   bool_or(is_denied)
	  INTO in_words, any_denied
	  FROM unnest(faults);
	PERFORM fail(CASE WHEN any_denied THEN 'insufficient_privilege' ELSE 'invalid_parameter_value' END,
		format('the draft has %s fault%s: %s', total, CASE WHEN total > 1 THEN 's' END, in_words), fields_hint(g));
END
$$;

-- Release 1.0 let a draft have a BillTo_ID and leave its location to the import, which then replaces both.  For such
-- a draft this gives the location's default, or its fault.
CREATE FUNCTION late_entries(g draft_grant, d draft) RETURNS draft_entry[]
LANGUAGE sql STABLE
RETURN CASE WHEN d.appraisal IS NULL AND d.document ? 'BillTo_ID' AND NOT d.document ? 'C_BPartner_Location_ID'
			THEN ARRAY(SELECT e FROM resolve_entries(ARRAY(SELECT c FROM draft_columns(g) c), entries_of(d), true) r,
									 unnest(r.entries) e
						WHERE e.field = 'C_BPartner_Location_ID')
			ELSE '{}' END;

-- For an approval: refuses the call unless a stored draft would be let in today, and would read as it does.  A date
-- that we chose stays, though its day has passed.  A draft of release 1.0, which has no appraisal, keeps all of its
-- defaults and gains only its late entries, which are returned, since its digest covers what the approver was shown.
CREATE FUNCTION check_draft_again(d draft) RETURNS draft_entry[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	g		ai_gateway.draft_grant := usable_grant(d.kind);
	is_old	boolean := d.appraisal IS NULL;
	dates	text[] := ARRAY(SELECT (field).name FROM draft_columns(g) WHERE (model).type IN ('date', 'datetime'));
	kept	draft_entry[] := ARRAY(SELECT e FROM unnest(entries_of(d)) e
									WHERE e.is_chosen AND (is_old OR e.field = ANY (dates)));
	late	draft_entry[] := late_entries(g, d);
	checked	record := check_draft(g, d.document, kept || late, resolves => NOT is_old);
BEGIN
	PERFORM refuse_faults(g, checked.entries);
	IF as_document(checked.entries) <> as_document(entries_of(d) || late) THEN
		PERFORM fail('object_not_in_prerequisite_state', 'a default that was chosen for it has changed',
			'Have it drafted again.');
	ELSIF NOT is_old AND EXISTS (SELECT FROM unnest('{currency,net,tax,total}'::text[]) figure
								  WHERE checked.appraisal -> figure IS DISTINCT FROM d.appraisal -> figure) THEN
		PERFORM fail('object_not_in_prerequisite_state', 'it no longer comes to the amounts that it shows',
			'Have it drafted again.');
	END IF;
	RETURN late;
END
$$;
