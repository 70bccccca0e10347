-- From a document as a model writes it to entries: values in one spelling, and faults.
--
-- References are looked up down the query path, so a hidden row reads as missing.

CREATE FUNCTION draft_fault(line integer, field text, fault text, is_denied boolean DEFAULT false) RETURNS draft_entry
LANGUAGE sql IMMUTABLE
RETURN ROW(line, field, NULL, NULL, NULL, NULL, fault, is_denied)::draft_entry;

-- NULL if it is none, or could be read in two ways.  The year must have four digits.
CREATE FUNCTION as_date(written text) RETURNS date
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN CASE WHEN written ~ '(^|\D)(19|20)\d\d(\D|$)|^(19|20)\d{6}$' THEN written::date END;
EXCEPTION WHEN data_exception THEN
	RETURN NULL;
END
$$;

-- A number must be above 0: a negative one would undo a document, and the
-- import takes a price of 0 for the list price.
CREATE FUNCTION read_value(c draft_column, line integer, given jsonb) RETURNS draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	written	text := CASE WHEN jsonb_typeof(given) NOT IN ('object', 'array') THEN btrim(given #>> '{}', E' \t\r\n') END;
	e		draft_entry := ROW(line, (c.field).name, c.label, NULL, NULL, NULL, NULL, NULL);
	wanted	text;
BEGIN
	CASE (c.model).type
		WHEN 'id', 'integer' THEN
			e.value := CASE WHEN written ~ '^[0-9]{1,10}(\.0{1,12})?$' THEN to_jsonb(trim_scale(written::numeric)) END;
			wanted := CASE (c.model).type WHEN 'id' THEN format('an id from %s', (c.model).foreign_table) ELSE 'a whole number' END;
		WHEN 'amount', 'number' THEN
			e.value := CASE WHEN written ~ '^\+?[0-9]{0,12}(\.[0-9]{0,12})?$' AND written ~ '[1-9]' THEN to_jsonb(trim_scale(written::numeric)) END;
			wanted := 'a number above 0, written as 1234.5 with up to 12 digits on either side';
		WHEN 'date', 'datetime' THEN
			e.value := to_jsonb(as_date(written));
			wanted := 'a date, written as YYYY-MM-DD';
		WHEN 'Y/N' THEN
			e.value := CASE WHEN lower(written) IN ('y', 'yes', 'true') THEN '"Y"' WHEN lower(written) IN ('n', 'no', 'false') THEN '"N"' END;
			wanted := 'Y or N';
		WHEN 'list' THEN
			SELECT to_jsonb(l.key), l.value INTO e.value, e.name FROM json_each_text(list_values((c.model).value_id)) l
			 WHERE lower(written) IN (lower(l.key), lower(l.value)) ORDER BY l.key <> written LIMIT 1;
			wanted := format('one of %s', list_values((c.model).value_id)::jsonb);
		WHEN 'text' THEN
			e.value := CASE WHEN length(written) <= coalesce(c.max_length, 2000) THEN to_jsonb(written) END;
			wanted := format('text of up to %s characters', coalesce(c.max_length, 2000));
		ELSE
			wanted := 'left out, since a value of its type cannot be drafted';
	END CASE;

	IF e.value IS NULL THEN
		e.fault := concat('it must be ', wanted, '. ' || (c.field).description);
	END IF;
	RETURN e;
END
$$;

-- The header, or one line.  "columns" are those of that part.
CREATE FUNCTION read_part(kind text, columns draft_column[], line integer, part jsonb) RETURNS SETOF draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	known	text[] := ARRAY(SELECT (field).name FROM unnest(columns));
	given	jsonb := '{}';
	member	record;
	c		draft_column;
	f		ai_gateway.draft_field;
BEGIN
	IF jsonb_typeof(part) <> 'object' THEN
		RETURN NEXT draft_fault(line, NULL, 'it must be a JSON object');
		RETURN;
	END IF;

	-- Models fill in null or nothing for what they mean to leave out.
	FOR member IN SELECT *, field_named(kind, key, line IS NOT NULL) AS name FROM jsonb_each(part)
				   WHERE btrim(value #>> '{}', E' \t\r\n') <> ''
	LOOP
		IF member.name = ANY (known) IS NOT TRUE THEN
			RETURN NEXT draft_fault(line, left(member.key, 60), 'no such field can be drafted here');
		ELSIF given ? member.name THEN
			RETURN NEXT draft_fault(line, member.name, 'it is given twice');
		ELSE
			given := given || jsonb_build_object(member.name, member.value);
		END IF;
	END LOOP;

	FOREACH c IN ARRAY columns LOOP
		f := c.field;
		IF NOT given ? f.name AND f.default_value IS NULL THEN
			RETURN QUERY SELECT (draft_fault(line, f.name, concat('it is missing', '. ' || f.description))).*
						  WHERE f.is_mandatory AND (given ? f.excludes) IS NOT TRUE;
		ELSIF c.obstacle IS NOT NULL THEN
			RETURN NEXT draft_fault(line, f.name, c.obstacle, is_denied => true);
		ELSIF given ? f.excludes THEN
			RETURN NEXT draft_fault(line, f.name, format('it cannot be given with %s', f.excludes));
		ELSIF NOT given ?& f.needs THEN
			RETURN NEXT draft_fault(line, f.name, format('it needs %s too', array_to_string(f.needs, ' and ')));
		ELSE
			RETURN NEXT read_value(c, line, coalesce(given -> f.name, f.default_value));
		END IF;
	END LOOP;
END
$$;

CREATE FUNCTION read_document(kind text, columns draft_column[], document jsonb) RETURNS SETOF draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	of_header	draft_column[] := ARRAY(SELECT c FROM unnest(columns) c WHERE NOT (c.field).is_line);
	of_lines	draft_column[] := ARRAY(SELECT c FROM unnest(columns) c WHERE (c.field).is_line);
	lines_key	text;
	lines		jsonb;
BEGIN
	IF jsonb_typeof(document) IS DISTINCT FROM 'object' THEN
		PERFORM fail('invalid_parameter_value', 'the document must be a JSON object', 'Write it as {"Field": value, ...}.');
	ELSIF cardinality(of_lines) = 0 THEN
		RETURN QUERY SELECT * FROM read_part(kind, of_header, NULL, document);
		RETURN;
	END IF;

	lines_key := coalesce((SELECT min(key) FROM jsonb_object_keys(document) key WHERE lower(btrim(key)) = 'lines'), 'lines');
	lines := document -> lines_key;
	RETURN QUERY SELECT * FROM read_part(kind, of_header, NULL, document - lines_key);
	IF (CASE jsonb_typeof(lines) WHEN 'array' THEN jsonb_array_length(lines) ELSE 0 END) NOT BETWEEN 1 AND 200 THEN
		RETURN NEXT draft_fault(NULL, 'lines', 'it must be an array of 1 to 200 lines');
	ELSE
		RETURN QUERY SELECT e.* FROM jsonb_array_elements(lines) WITH ORDINALITY l(part, n),
									 read_part(kind, of_lines, n::integer, part) e;
	END IF;
END
$$;

-- The values alone, shaped as they were given.
CREATE FUNCTION as_document(entries draft_entry[]) RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
	WITH parts AS (SELECT line, jsonb_object_agg(field, value) AS part FROM unnest(entries) WHERE value IS NOT NULL GROUP BY line)
	SELECT coalesce((SELECT part FROM parts WHERE line IS NULL), '{}')
		   || jsonb_strip_nulls(jsonb_build_object('lines', (SELECT jsonb_agg(part ORDER BY line) FROM parts WHERE line IS NOT NULL)))
$$;

-- Gives a row's id and name, whether it can be used at all, and whether it fits
-- the header $1: of the row $2, or with "chooses" of the default.
CREATE FUNCTION reference_sql(c draft_column, chooses boolean) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	m		model_column := c.model;
	usable	text := $sql$r.IsActive <> 'N'$sql$;
	fits	text := 'true';
BEGIN
	m.name := referenced_key(m.name, m.reference_id, m.value_id, m.foreign_table);
	IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass(sql_name(m.foreign_table)) AND attname = 'issummary') THEN
		usable := usable || $sql$ AND r.IsSummary <> 'Y'$sql$;
	END IF;
	IF NOT EXISTS (SELECT FROM unnest((c.field).condition_reads) t WHERE table_refusal(t) IS NOT NULL) THEN
		fits := format('(%s) IS TRUE', coalesce((c.field).condition, 'true'));
	END IF;
	RETURN format('SELECT r.%1$s, %2$s, %3$s, %4$s FROM %5$s r, (SELECT $1::text::jsonb) d(header) '
				  || CASE WHEN chooses THEN 'WHERE %3$s AND %4$s ORDER BY %6$s, 1' ELSE 'WHERE r.%1$s = $2' END,
				  sql_name(m.name), coalesce(display_sql(m, 'r'), 'NULL'), usable, fits,
				  sql_name(m.foreign_table), (c.field).preference);
END
$$;

CREATE FUNCTION check_reference(e draft_entry, c draft_column, sql text, header jsonb) RETURNS draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	found json := run_query(sql, jsonb_build_array(header::text, e.value), 1) #> '{rows,0}';
BEGIN
	e.name := found ->> 1;
	IF found IS NULL THEN
		e.fault := format('there is no %s %s', (c.model).foreign_table, e.value);
	ELSIF found ->> 2 <> 'true' THEN
		e.fault := format('%s %s is inactive, or only groups others', (c.model).foreign_table, e.value);
	ELSIF found ->> 3 <> 'true' THEN
		e.fault := concat(format('%s %s does not fit', (c.model).foreign_table, e.value), '. ' || (c.field).description);
	ELSIF e.field = 'AD_Org_ID' AND NOT can_write_org(e.value::integer) THEN
		e.fault := concat(format('the agent may not write in org %s', e.value), CASE WHEN e.value = '0' THEN '. Give another' END);
		e.is_denied := true;
	END IF;
	RETURN e;
END
$$;

-- The defaults for what the header leaves out.  They are ours, so they need no grant.
CREATE FUNCTION chosen_entries(columns draft_column[], entries draft_entry[]) RETURNS draft_entry[]
LANGUAGE sql STABLE AS $$
	WITH open AS MATERIALIZED (
		SELECT c FROM unnest(columns) c
		 WHERE (c.field).preference IS NOT NULL AND table_refusal((c.model).foreign_table) IS NULL
		   AND NOT EXISTS (SELECT FROM unnest(entries) e WHERE e.field = (c.field).name))
	SELECT ARRAY(
		SELECT ROW(NULL, (c).field.name, (c).label || ' (default)', result #> '{rows,0,0}', NULL, true, NULL, NULL)::draft_entry
		  FROM open, run_query(reference_sql(c, chooses => true),
									  jsonb_build_array((as_document(entries) - 'lines')::text), 1) result
		 WHERE result #> '{rows,0}' IS NOT NULL)
$$;

-- Among the rows that the caller can see.  Approval looks at all.
CREATE FUNCTION is_visibly_taken(lands_in text, value jsonb) RETURNS boolean
LANGUAGE sql STABLE
RETURN CASE WHEN table_refusal(split_part(lands_in, '.', 1)) IS NOT NULL THEN false
			ELSE run_query(format('SELECT FROM %s WHERE %s = $1', sql_name(split_part(lands_in, '.', 1)), sql_name(split_part(lands_in, '.', 2))),
					   jsonb_build_array(value), 1) ->> 'row_count' <> '0' END;

-- Every value and every fault of a document, in order.
CREATE FUNCTION check_document(g draft_grant, document jsonb) RETURNS SETOF draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	columns	draft_column[] := ARRAY(SELECT c FROM draft_columns(g) c);
	entries	draft_entry[] := ARRAY(SELECT e FROM read_document(g.kind, columns, document) e);
	header	jsonb;
	lookups	jsonb := '{}';
	e		draft_entry;
	c		draft_column;
BEGIN
	entries := entries || chosen_entries(columns, entries);
	header := as_document(entries) - 'lines';
	FOR e IN SELECT line, field, label, value, name, is_chosen, fault, is_denied
			   FROM unnest(entries) WITH ORDINALITY ORDER BY line NULLS FIRST, ordinality
	LOOP
		SELECT * INTO c FROM unnest(columns) WHERE (field).name = e.field;
		IF e.fault IS NOT NULL THEN
			NULL;
		ELSIF (c.model).type = 'id' THEN
			IF NOT lookups ? e.field THEN
				lookups := lookups || jsonb_build_object(e.field, reference_sql(c, chooses => false));
			END IF;
			e := check_reference(e, c, lookups ->> e.field, header);
		ELSIF (c.field).is_unique AND is_visibly_taken((c.field).lands_in, e.value) THEN
			e.fault := format('a row of %s has this value already, and a draft only makes new ones', split_part((c.field).lands_in, '.', 1));
		ELSIF (c.field).name = 'IsSOTrx' AND draft_window(g.kind, e.value #>> '{}') IS NULL THEN
			e.fault := format('the role may not write in a window for %s', CASE e.value WHEN '"Y"' THEN 'sales' ELSE 'purchases' END);
			e.is_denied := true;
		END IF;
		RETURN NEXT e;
	END LOOP;
END
$$;

-- A message is cut short, so the faults come as a list too.
CREATE FUNCTION refuse_faults(g draft_grant, entries draft_entry[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	faults draft_entry[] := ARRAY(SELECT e FROM unnest(entries) e WHERE e.fault IS NOT NULL);
BEGIN
	IF cardinality(faults) = 0 THEN
		RETURN;
	END IF;
	PERFORM attach_faults(json_strip_nulls(json_agg(json_build_object('line', line, 'field', field, 'message', fault))))
	   FROM unnest(faults[:200]);
	PERFORM fail(
		CASE WHEN bool_or(is_denied) THEN 'insufficient_privilege' ELSE 'invalid_parameter_value' END,
		format('the draft has %s fault%s: %s', count(*), CASE WHEN count(*) > 1 THEN 's' END,
			   string_agg(concat_ws(', ', 'line ' || line::text, field) || ': ' || rtrim(fault, '.'), '; ')),
		(SELECT concat('Nothing was stored. The fields are ', string_agg((field).name, ', ') FILTER (WHERE NOT (field).is_line),
					   ', and in "lines" ' || string_agg((field).name, ', ') FILTER (WHERE (field).is_line), '.')
		   FROM draft_columns(g) WHERE obstacle IS NULL))
	   FROM unnest(faults);
END
$$;
