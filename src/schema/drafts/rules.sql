-- A kind's rules: what its import would fail on, change or drop.
--
-- A rule is a row of draft_rule, with a query that runs down the query path.  The query reads two relations.  "header"
-- has a column for each field of the header, "amount" in the accounting currency, and the user "drafted_for".  "lines"
-- has one for each field of a line, its number "line", and what pricing found.  A value that has a fault is NULL.

CREATE TYPE draft_finding AS (effect text, line integer, field text, message text);

CREATE FUNCTION lines_sql(columns draft_column[]) RETURNS text
LANGUAGE sql STABLE
RETURN part_relation_sql(columns, true, '$2',
	'line integer, limit_price numeric, enforces_limit boolean, is_unlisted boolean, is_untaxed boolean');

-- Free text is left out unless a rule names its field, since it could outgrow what a query may be given.
CREATE FUNCTION lines_param(kind text, columns draft_column[], entries draft_entry[], prices priced_line[]) RETURNS text
LANGUAGE sql STABLE
RETURN (
	SELECT coalesce(jsonb_agg(with_lower_keys(l.fields - unread.names) || jsonb_strip_nulls(jsonb_build_object(
			   'line', l.line, 'limit_price', p.limit_price, 'enforces_limit', p.enforces_limit,
			   'is_unlisted', p.price_code = 'P0002', 'is_untaxed', p.tax_code = 'P0002'))), '[]')::text
	  FROM sound_lines(entries) l LEFT JOIN unnest(prices) p USING (line),
		   (SELECT ARRAY(SELECT (c.field).name FROM unnest(columns) c WHERE (c.model).type = 'text'
						 EXCEPT SELECT r.field FROM ai_gateway.draft_rule r WHERE r.kind = lines_param.kind))
		   unread(names));

-- What one rule finds; or, if the caller may not read all that it needs, a remark that it was not checked.
CREATE FUNCTION apply_rule(rule draft_rule, relations text, params jsonb) RETURNS SETOF draft_finding
LANGUAGE plpgsql STABLE AS $$
BEGIN
	PERFORM require_whole(t) FROM unnest(rule.searches) t;
	RETURN QUERY
		SELECT rule.effect, f.line, rule.field, f.message
		  FROM price_query(format('%s SELECT line::integer, message::text FROM (%s) found(line, message) ORDER BY 1, 2',
								  relations, rule.query), params) q,
			   jsonb_to_recordset(q.rows) f(line integer, message text);
EXCEPTION WHEN insufficient_privilege OR undefined_table THEN
	RETURN NEXT ROW('not_checked', NULL, rule.field,
					format('Not checked: %s. It depends on what the agent may not read.', rule.name))::draft_finding;
END
$$;

-- "drafted_for" is the caller by default.
CREATE FUNCTION rule_findings(kind text, columns draft_column[], entries draft_entry[], prices priced_line[],
							  amount numeric, drafted_for integer DEFAULT NULL) RETURNS SETOF draft_finding
LANGUAGE plpgsql STABLE AS $$
DECLARE
	relations	text := format('WITH header AS (%s), lines AS (%s)', header_sql(columns), lines_sql(columns));
	params		jsonb := jsonb_build_array(header_param(sound_header(entries), amount, drafted_for),
										   lines_param(kind, columns, entries, prices));
	rule		ai_gateway.draft_rule;
BEGIN
	FOR rule IN SELECT * FROM ai_gateway.draft_rule r
				 WHERE r.kind = rule_findings.kind AND NOT EXISTS (SELECT FROM unnest(r.needs) n WHERE NOT erp_has(n))
				 ORDER BY r.name COLLATE "C"
	LOOP
		RETURN QUERY SELECT * FROM apply_rule(rule, relations, params);
	END LOOP;
END
$$;

-- What was not checked counts as unusual.
CREATE FUNCTION remarks_among(findings draft_finding[], effect text) RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_strip_nulls(to_jsonb(ARRAY(
	SELECT remark(f.line, f.field, f.message, nullif(f.effect, remarks_among.effect)) FROM unnest(findings) f
	 WHERE remarks_among.effect = CASE f.effect WHEN 'not_checked' THEN 'unusual' ELSE f.effect END)));

-- The entries by line, with the findings that are faults.  One fault is enough for an entry.  It keeps its value, so
-- that a retry is still known for one.
CREATE FUNCTION with_faults(entries draft_entry[], findings draft_finding[]) RETURNS draft_entry[]
LANGUAGE sql STABLE AS $$
	WITH faults AS (
		SELECT line, field, min(message) AS fault FROM unnest(findings) WHERE effect = 'fault' GROUP BY line, field)
	SELECT array_agg(ROW(coalesce(e.line, f.line), coalesce(e.field, f.field), e.label, e.value, e.name, e.is_chosen,
						 coalesce(e.fault, f.fault), e.is_denied)::draft_entry
					 ORDER BY coalesce(e.line, f.line) NULLS FIRST, e.ordinality, f.field)
	  FROM unnest(entries) WITH ORDINALITY e
	  FULL JOIN faults f ON coalesce(f.line, 0) = coalesce(e.line, 0) AND f.field = e.field
$$;
