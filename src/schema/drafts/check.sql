-- From a document as a model writes it to entries (see draft.sql): its values in one spelling, and its faults.
--
-- check_document() works in three passes.  It reads each value by its type; it chooses defaults for what the header
-- leaves out; and it checks the values against the ERP's rows.  It goes on after a fault, so that the model can mend
-- them all at once.  Rows are looked up down the query path, so a hidden row reads as missing.

CREATE FUNCTION draft_fault(line integer, field text, fault text, is_denied boolean DEFAULT false)
RETURNS draft_entry
LANGUAGE sql IMMUTABLE
RETURN ROW(line, field, NULL, NULL, NULL, NULL, fault, is_denied)::draft_entry;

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
			IF f.is_mandatory AND (given ? f.excludes) IS NOT TRUE THEN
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

-- A query on the table to which a field refers.  It gives a row's id, its name, whether it can be used at all, and
-- whether it fits the draft's header, which is $1.  The row is that with the id $2; with "chooses", the best default.
CREATE FUNCTION reference_sql(c draft_column, chooses boolean) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	m		model_column := c.model;
	usable	text := $sql$r.IsActive <> 'N'$sql$;
	fits	text := 'true';
	choice	text;
BEGIN
	m.name := referenced_key(m.reference_id, m.value_id, m.foreign_table);

	-- A summary row only groups others in a tree.
	PERFORM FROM pg_attribute WHERE attrelid = to_regclass(sql_name(m.foreign_table)) AND attname = 'issummary';
	IF FOUND THEN
		usable := usable || $sql$ AND r.IsSummary <> 'Y'$sql$;
	END IF;

	-- The field's condition is skipped for a caller who may not read the tables that it needs.
	IF NOT EXISTS (SELECT FROM unnest((c.field).condition_reads) t WHERE table_refusal(t) IS NOT NULL) THEN
		fits := format('(%s) IS TRUE', coalesce((c.field).condition, 'true'));
	END IF;

	choice := CASE WHEN chooses THEN format('%s AND %s ORDER BY %s, 1', usable, fits, (c.field).preference)
				   ELSE format('r.%s = $2', sql_name(m.name)) END;
	RETURN format('SELECT r.%s, %s, %s, %s FROM %s r, (SELECT $1::text::jsonb) d(header) WHERE %s',
				  sql_name(m.name), coalesce(display_sql(m, 'r'), 'NULL'), usable, fits,
				  sql_name(m.foreign_table), choice);
END
$$;

-- Gives an entry that is an id the name of its row, or a fault.  "sql" is from reference_sql().
CREATE FUNCTION check_reference(e draft_entry, c draft_column, sql text, header jsonb) RETURNS draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	referred	json := run_query(sql, jsonb_build_array(header::text, e.value), 1) #> '{rows,0}';
	is_usable	boolean := (referred ->> 2)::boolean;
	fits		boolean := (referred ->> 3)::boolean;
	subject		text := format('%s %s', (c.model).foreign_table, e.value);
BEGIN
	e.name := referred ->> 1;
	IF referred IS NULL THEN
		e.fault := format('there is no %s', subject);
	ELSIF NOT is_usable THEN
		e.fault := format('%s is inactive, or only groups others', subject);
	ELSIF NOT fits THEN
		e.fault := concat(subject, ' does not fit', '. ' || (c.field).description);
	ELSIF e.field = 'AD_Org_ID' AND NOT can_write_org(e.value::integer) THEN
		e.fault := concat(format('the agent may not write in org %s', e.value),
						  CASE WHEN e.value = '0' THEN '. Give another' END);
		e.is_denied := true;
	END IF;
	RETURN e;
END
$$;

-- Defaults for the fields that have a preference and were left out.  We choose them, so the agent needs no grant.
CREATE FUNCTION chosen_entries(columns draft_column[], entries draft_entry[]) RETURNS draft_entry[]
LANGUAGE sql STABLE AS $$
	WITH left_out AS MATERIALIZED (
		SELECT c FROM unnest(columns) c
		 WHERE (c.field).preference IS NOT NULL AND table_refusal((c.model).foreign_table) IS NULL
		   AND NOT EXISTS (SELECT FROM unnest(entries) e WHERE e.field = (c.field).name)),
	chosen AS (
		SELECT (c).field.name AS field, (c).label || ' (default)' AS label, result #> '{rows,0,0}' AS id
		  FROM left_out,
			   run_query(reference_sql(c, chooses => true),
						 jsonb_build_array((as_document(entries) - 'lines')::text), 1) result
		 WHERE result #> '{rows,0}' IS NOT NULL)
	SELECT ARRAY(SELECT ROW(NULL, field, label, id, NULL, true, NULL, NULL)::draft_entry FROM chosen)
$$;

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

-- Every value and every fault of a document, in order.
CREATE FUNCTION check_document(g draft_grant, document jsonb) RETURNS SETOF draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	columns	draft_column[] := ARRAY(SELECT c FROM draft_columns(g) c);
	entries	draft_entry[] := ARRAY(SELECT e FROM read_document(g.kind, columns, document) e);
	header	jsonb;
	lookups	jsonb := '{}'::jsonb;	-- by field, its reference_sql(), which all lines share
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
			NULL;	-- one fault is enough for an entry
		ELSIF (c.model).type = 'id' THEN
			IF NOT lookups ? e.field THEN
				lookups := lookups || jsonb_build_object(e.field, reference_sql(c, chooses => false));
			END IF;
			e := check_reference(e, c, lookups ->> e.field, header);
		ELSIF (c.field).is_unique AND is_visibly_taken((c.field).lands_in, e.value) THEN
			e.fault := format('a row of %s has this value already, and a draft only makes new ones',
							  split_part((c.field).lands_in, '.', 1));
		ELSIF (c.field).name = 'IsSOTrx' AND draft_window(g.kind, e.value #>> '{}') IS NULL THEN
			e.fault := format('the role may not write in a window for %s',
							  CASE e.value WHEN '"Y"' THEN 'sales' ELSE 'purchases' END);
			e.is_denied := true;
		END IF;
		RETURN NEXT e;
	END LOOP;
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
