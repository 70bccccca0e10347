-- Warning of a draft that probably repeats another, or a record of the ERP.
--
-- No kind has a rule of its own.  Two documents are alike if they agree in the fields that cannot be left out, on their
-- lines too, in any order.  Text counts without its case, blanks and punctuation.  The org and the unique fields do not
-- count, and the kind's first date need only be near.  Only what the caller can see is compared.

CREATE FUNCTION duplicate_days() RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN 14;

CREATE FUNCTION telling_columns(columns draft_column[]) RETURNS draft_column[]
LANGUAGE sql STABLE
RETURN ARRAY(
	SELECT c FROM unnest(columns) c
	 WHERE (must_be_given(c.field) OR (c.field).name IN (SELECT (field).excludes FROM unnest(columns)))
	   AND c.obstacle IS NULL
	   AND NOT (c.field).is_unique AND (c.field).name <> 'AD_Org_ID' AND (c.model).type NOT IN ('date', 'datetime'));

CREATE FUNCTION text_noise() RETURNS text
LANGUAGE sql IMMUTABLE
RETURN '[[:space:][:punct:]]';

-- What is compared of a header or a line: an array of its telling values.
CREATE FUNCTION part_likeness(telling draft_column[], of_lines boolean, part jsonb) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT jsonb_agg(CASE (c.model).type
							WHEN 'text'
							THEN to_jsonb(lower(regexp_replace(part ->> (c.field).name, text_noise(), '', 'g')))
							ELSE part -> (c.field).name END ORDER BY (c.field).position)
		  FROM unnest(telling) c WHERE (c.field).is_line = of_lines);

CREATE FUNCTION lines_likeness(telling draft_column[], document jsonb) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT jsonb_agg(likeness ORDER BY likeness)
		  FROM jsonb_array_elements(document -> 'lines') line, part_likeness(telling, true, line) likeness);

-- The caller's drafts that are like "d", and are pending or wait for the import.
CREATE FUNCTION like_drafts(d draft, telling draft_column[], date_field text) RETURNS SETOF draft
LANGUAGE plpgsql STABLE AS $$
DECLARE
	header	jsonb := part_likeness(telling, false, d.document);
	lines	jsonb := lines_likeness(telling, d.document);
	day		date := coalesce((d.document ->> date_field)::date, d.created::date);
	other	ai_gateway.draft;
BEGIN
	FOR other IN
		SELECT * FROM own_drafts() o
		 WHERE o.kind = d.kind AND o.ad_role_id = d.ad_role_id
		   AND (draft_state(o) = 'pending'
				OR (o.decision = 'approved' AND o.decided > d.created - make_interval(days => duplicate_days())))
		 ORDER BY o.draft_id DESC
	LOOP
		CONTINUE WHEN part_likeness(telling, false, other.document) IS DISTINCT FROM header;
		CONTINUE WHEN date_field IS NOT NULL
			AND abs(coalesce((other.document ->> date_field)::date, other.created::date) - day) > duplicate_days();
		CONTINUE WHEN lines_likeness(telling, other.document) IS DISTINCT FROM lines;
		CONTINUE WHEN other.decision IS NOT NULL
			AND (SELECT staged = imported FROM import_verdict(other.draft_id));
		RETURN NEXT other;
	END LOOP;
END
$$;

-- SQL for a field's column in the finished record, or in its line, as part_likeness() gives the field.
CREATE FUNCTION landed_sql(c draft_column) RETURNS text
LANGUAGE sql STABLE
RETURN format(CASE (c.model).type WHEN 'text' THEN $$lower(regexp_replace(%s.%s, %L, '', 'g'))$$ ELSE '%s.%s' END,
			  CASE WHEN (c.field).is_line THEN 'l' ELSE 'r' END, sql_name(split_part((c.field).lands_in, '.', 2)),
			  text_noise());

-- The newest records that are like "d", and were not voided or reversed.  There are none for a caller who may not read
-- all that is compared.
CREATE FUNCTION like_records(d draft, telling draft_column[], dated draft_column, top integer)
RETURNS TABLE (id numeric, found_as text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	k			ai_gateway.draft_kind := find_kind(d.kind);
	key			text := sql_name(k.kind || '_ID');
	tests		text[] := ARRAY[]::text[];
	params		jsonb := jsonb_build_array();
	c			draft_column;
	of_lines	text;
BEGIN
	IF NOT can_read_column(k.kind || '.' || k.found_by)
	   OR EXISTS (SELECT FROM unnest(telling || dated) WHERE NOT can_read_column((field).lands_in)) THEN
		RETURN;
	END IF;

	FOR c IN SELECT * FROM unnest(telling)
			  WHERE split_part((field).lands_in, '.', 1) = k.kind AND d.document ? (field).name
	LOOP
		params := params || part_likeness(ARRAY[c], false, d.document);
		tests := tests || format('%s = $%s', landed_sql(c), jsonb_array_length(params));
	END LOOP;
	IF cardinality(tests) = 0 THEN
		RETURN;
	END IF;

	IF (dated.field).name IS NOT NULL THEN
		params := params || to_jsonb(coalesce((d.document ->> (dated.field).name)::date, d.created::date));
		tests := tests || format('%1$s >= $%2$s::date - %3$s AND %1$s < $%2$s::date + %3$s + 1',
								 landed_sql(dated), jsonb_array_length(params), duplicate_days());
	END IF;
	IF can_read_column(k.kind || '.DocStatus') THEN
		tests := tests || $sql$r.DocStatus NOT IN ('VO', 'RE')$sql$::text;
	END IF;
	SELECT string_agg(landed_sql(t), ', ' ORDER BY (t.field).position) INTO of_lines
	  FROM unnest(telling) t WHERE (t.field).is_line;
	IF of_lines IS NOT NULL THEN
		params := params || to_jsonb(lines_likeness(telling, d.document)::text);
		tests := tests || format(
			'(SELECT jsonb_agg(jsonb_build_array(%1$s) ORDER BY jsonb_build_array(%1$s))'
			'   FROM %2$s l WHERE l.%3$s = r.%3$s) = $%4$s::text::jsonb',
			of_lines, sql_name(line_table(k.kind)), key, jsonb_array_length(params));
	END IF;

	RETURN QUERY
		SELECT (cells ->> 0)::numeric, cells ->> 1
		  FROM json_array_elements(run_query(
			format('SELECT r.%s, r.%s FROM %s r WHERE %s ORDER BY 1 DESC LIMIT %s',
				   key, sql_name(k.found_by), sql_name(k.kind), array_to_string(tests, ' AND '), top),
			params, top) -> 'rows') cells;
END
$$;

-- The warnings for a draft that has no fault, as an array; NULL if there is none.
CREATE FUNCTION duplicate_warnings(g draft_grant, d draft) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	most_named	CONSTANT integer := 3;	-- drafts, and as many records
	columns		draft_column[] := ARRAY(SELECT c FROM draft_columns(g) c);
	telling		draft_column[] := telling_columns(columns);
	dated		draft_column := (SELECT c FROM unnest(columns) c
								  WHERE (c.model).type IN ('date', 'datetime') AND NOT (c.field).is_line
								  ORDER BY (c.field).position LIMIT 1);
BEGIN
	IF cardinality(telling) = 0 THEN
		RETURN NULL;
	END IF;
	RETURN (
		WITH alike(message, reference) AS (
			(SELECT format('draft %s looks the same', o.draft_id),
					jsonb_build_object('draft_id', o.draft_id)
			   FROM like_drafts(d, telling, (dated.field).name) o LIMIT most_named)
			UNION ALL
			SELECT format('%s %s in the ERP looks the same', d.kind, to_json(r.found_as)),
				   jsonb_strip_nulls(jsonb_build_object('record_id', r.id, 'url', record_url(d.kind, r.id)))
			  FROM like_records(d, telling, dated, most_named) r)
		SELECT jsonb_agg(reference || jsonb_build_object(
				'code', 'likely_duplicate', 'message', message,
				'hint', 'Ask the user whether both are wanted. ai_withdraw_draft takes a pending draft back.'))
		  FROM alike);
END
$$;
