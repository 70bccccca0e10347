-- From a document as a model writes it to entries (see draft.sql): each value in one spelling, or else a fault.
--
-- Nothing here looks at the ERP's business rows.

CREATE FUNCTION draft_fault(line integer, field text, fault text, is_denied boolean DEFAULT false)
RETURNS draft_entry
LANGUAGE sql IMMUTABLE
RETURN ROW(line, field, NULL, NULL, NULL, NULL, fault, is_denied)::draft_entry;

-- Do we look for a value where the field is left out?
CREATE FUNCTION is_resolved(f draft_field) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN f.preference IS NOT NULL OR f.default_sql IS NOT NULL;

-- The date, which must be of this century or the last; or else, if the text could be read in two ways, why.
CREATE FUNCTION as_date(written text, OUT day date, OUT doubt text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	plain text;
BEGIN
	plain := read_dates_as(written, 'date'::regtype);
	day := CASE WHEN plain ~ '(^|\D)(19|20)\d\d(\D|$)|^(19|20)\d{6}$' THEN plain::date END;
EXCEPTION WHEN data_exception THEN
	doubt := CASE WHEN plain IS NULL THEN SQLERRM END;
END
$$;

-- An entry for one value, in the spelling of its column's type, or with a fault that says what is wanted.
CREATE FUNCTION read_value(c draft_column, line integer, given jsonb) RETURNS draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	whole_number	CONSTANT text := '^[0-9]{1,10}(\.0{1,12})?$';
	decimal_number	CONSTANT text := '^\+?[0-9]{0,12}(\.[0-9]{0,12})?$';
	longest_text	CONSTANT integer := 2000;	-- for a column that sets no limit
	max_length		integer := coalesce(c.max_length, longest_text);
	e				draft_entry := ROW(line, (c.field).name, c.label, NULL, NULL, NULL, NULL, NULL);
	written			text;
	wanted			text;
BEGIN
	IF jsonb_typeof(given) NOT IN ('object', 'array') THEN
		written := btrim(given #>> '{}', E' \t\r\n');
	END IF;

	CASE (c.model).type
		WHEN 'id', 'integer' THEN
			e.value := CASE WHEN written ~ whole_number THEN to_jsonb(trim_scale(written::numeric)) END;
			wanted := CASE (c.model).type WHEN 'id' THEN format('an id from %s', (c.model).foreign_table)
										  ELSE 'a whole number' END;
		WHEN 'amount', 'number' THEN
			-- A negative number would undo a document, and the import takes a price of 0 for the list price.
			IF written ~ decimal_number AND written ~ '[1-9]' THEN
				e.value := to_jsonb(trim_scale(written::numeric));
			END IF;
			wanted := 'a number above 0, written as 1234.5 with up to 12 digits on either side';
		WHEN 'date', 'datetime' THEN
			SELECT to_jsonb(day), concat('a date, written as YYYY-MM-DD', ' (' || doubt || ')') INTO e.value, wanted
			  FROM as_date(written);
		WHEN 'Y/N' THEN
			e.value := CASE WHEN lower(written) IN ('y', 'yes', 'true') THEN jsonb '"Y"'
							WHEN lower(written) IN ('n', 'no', 'false') THEN jsonb '"N"' END;
			wanted := 'Y or N';
		WHEN 'list' THEN
			-- By its code or its name, in any case; the exact code wins.
			SELECT to_jsonb(l.key), l.value INTO e.value, e.name
			  FROM json_each_text(list_values((c.model).value_id)) l
			 WHERE lower(written) IN (lower(l.key), lower(l.value))
			 ORDER BY l.key <> written
			 LIMIT 1;
			wanted := format('one of %s', list_values((c.model).value_id)::jsonb);
		WHEN 'text' THEN
			e.value := CASE WHEN length(written) <= max_length THEN to_jsonb(written) END;
			wanted := format('text of up to %s characters', max_length);
		ELSE
			wanted := 'left out, since a value of its type cannot be drafted';
	END CASE;

	IF e.value IS NULL THEN
		e.fault := concat('it must be ', wanted, '. ' || (c.field).description);
	END IF;
	RETURN e;
END
$$;

-- The entries of one "part" of a document: its header, or a line.  "columns" are those of that part.
CREATE FUNCTION read_part(kind text, columns draft_column[], line integer, part jsonb) RETURNS SETOF draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	key_shown	CONSTANT integer := 60;	-- characters of an unknown key
	known		text[] := ARRAY(SELECT (field).name FROM unnest(columns));
	given		jsonb := '{}'::jsonb;			-- the values, by the fields' own names
	member		record;
	c			draft_column;
	f			ai_gateway.draft_field;
BEGIN
	IF jsonb_typeof(part) <> 'object' THEN
		RETURN NEXT draft_fault(line, NULL, 'it must be a JSON object');
		RETURN;
	END IF;

	-- Models fill in null or an empty string for what they mean to leave out.
	FOR member IN SELECT *, field_named(kind, key, line IS NOT NULL) AS name FROM jsonb_each(part)
				   WHERE btrim(value #>> '{}', E' \t\r\n') <> ''
	LOOP
		IF member.name = ANY (known) IS NOT TRUE THEN
			RETURN NEXT draft_fault(line, left(member.key, key_shown), 'no such field can be drafted here');
		ELSIF given ? member.name THEN
			RETURN NEXT draft_fault(line, member.name, 'it is given twice');
		ELSE
			given := given || jsonb_build_object(member.name, member.value);
		END IF;
	END LOOP;

	FOREACH c IN ARRAY columns LOOP
		f := c.field;
		IF NOT given ? f.name AND f.default_value IS NULL THEN
			IF f.is_mandatory AND NOT is_resolved(f) AND (given ? f.excludes) IS NOT TRUE THEN
				RETURN NEXT draft_fault(line, f.name, concat('it is missing', '. ' || f.description));
			END IF;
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

-- The entries of the header, then those of each line if the kind has lines.
CREATE FUNCTION read_document(kind text, columns draft_column[], document jsonb) RETURNS SETOF draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	max_lines	CONSTANT integer := 200;
	of_header	draft_column[] := ARRAY(SELECT c FROM unnest(columns) c WHERE NOT (c.field).is_line);
	of_lines	draft_column[] := ARRAY(SELECT c FROM unnest(columns) c WHERE (c.field).is_line);
	lines_key	text;	-- "lines", as the model has spelt it
	lines		jsonb;
	line_count	integer;
BEGIN
	IF jsonb_typeof(document) IS DISTINCT FROM 'object' THEN
		PERFORM fail('invalid_parameter_value', 'the document must be a JSON object',
			'Write it as {"Field": value, ...}.');
	ELSIF cardinality(of_lines) = 0 THEN
		RETURN QUERY SELECT * FROM read_part(kind, of_header, NULL, document);
		RETURN;
	END IF;

	SELECT coalesce(min(key), 'lines') INTO lines_key
	  FROM jsonb_object_keys(document) key WHERE lower(btrim(key)) = 'lines';
	lines := document -> lines_key;
	line_count := CASE jsonb_typeof(lines) WHEN 'array' THEN jsonb_array_length(lines) ELSE 0 END;

	RETURN QUERY SELECT * FROM read_part(kind, of_header, NULL, document - lines_key);
	IF line_count NOT BETWEEN 1 AND max_lines THEN
		RETURN NEXT draft_fault(NULL, 'lines', format('it must be an array of 1 to %s lines', max_lines));
	ELSE
		RETURN QUERY SELECT e.* FROM jsonb_array_elements(lines) WITH ORDINALITY l(part, n),
									 read_part(kind, of_lines, n::integer, part) e;
	END IF;
END
$$;

-- The way back: the entries' values alone, as an object with the header's fields and "lines".
CREATE FUNCTION as_document(entries draft_entry[]) RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
	WITH parts AS (
		SELECT line, jsonb_object_agg(field, value) AS part FROM unnest(entries) WHERE value IS NOT NULL GROUP BY line),
	header AS (SELECT part FROM parts WHERE line IS NULL),
	lines AS (SELECT jsonb_agg(part ORDER BY line) FROM parts WHERE line IS NOT NULL)
	SELECT coalesce((TABLE header), '{}') || jsonb_strip_nulls(jsonb_build_object('lines', (TABLE lines)))
$$;

-- The values that have no fault.
CREATE FUNCTION sound_header(entries draft_entry[]) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN as_document(ARRAY(SELECT e FROM unnest(entries) e WHERE e.line IS NULL AND e.fault IS NULL));

CREATE FUNCTION sound_lines(entries draft_entry[]) RETURNS TABLE (line integer, fields jsonb)
LANGUAGE sql IMMUTABLE AS $$
	SELECT line, jsonb_object_agg(field, value) FROM unnest(entries)
	 WHERE line IS NOT NULL AND fault IS NULL GROUP BY line
$$;

CREATE FUNCTION has_faults(entries draft_entry[]) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN EXISTS (SELECT FROM unnest(entries) WHERE fault IS NOT NULL);
