-- Reading a configuration file, and saying where it is wrong.
--
-- The text is read as json, not jsonb, which would drop the first of two equal keys without a word.  json also keeps
-- each value as it was written, by which its line is found.

-- "number" counts from 1 within the section, and "source" is the entry as it was written.
CREATE TYPE file_entry AS (section text, key text[], entry jsonb, number integer, source text);

-- Raises an error again, with the place of the entry that caused it.
CREATE FUNCTION fail_at(file text, e file_entry, code text, message text, hint text) RETURNS void
LANGUAGE sql
RETURN fail(code,
	format('line %s, entry %s of "%s"%s: %s', regexp_count(left(file, strpos(file, e.source)), '\r\n?|\n') + 1,
		   e.number, e.section, ' (' || array_to_string(e.key, ', ') || ')', message),
	coalesce(nullif(hint, ''), 'Correct the entry.'));

CREATE FUNCTION parse_config(file text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	detail	text;
	context	text;
BEGIN
	PERFORM require_given(file, 'file'), require_short(file, 'the file', max_bytes => 16 * 1024 * 1024);
	file := regexp_replace(file, '\r\n?', E'\n', 'g');	-- the parser counts only line feeds
	PERFORM file::jsonb;								-- which also refuses what text cannot hold, such as \u0000
	RETURN file::json;
EXCEPTION WHEN data_exception THEN
	GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, context = PG_EXCEPTION_CONTEXT;
	RAISE invalid_text_representation
		USING MESSAGE = concat_ws(E'\n', 'the file is not JSON: ' || coalesce(nullif(detail, ''), SQLERRM),
								  split_part(context, E'\n', 1)),
			  HINT = 'JSON has straight double quotes, no comments, and no comma before a closing bracket.';
END
$$;

-- Fails unless it is an object with no other keys than these, each at most once.
CREATE FUNCTION require_keys(object json, known text[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	wrong record;
BEGIN
	IF json_typeof(object) <> 'object' THEN
		PERFORM fail('invalid_parameter_value', format('an object is expected, not %s', left(object::text, 40)),
			'"ai-gateway config export" shows the form.');
	END IF;
	SELECT key, key = ANY (known) AS is_known INTO wrong FROM json_object_keys(object) key
	 GROUP BY key HAVING count(*) > 1 OR key <> ALL (known) ORDER BY key LIMIT 1;
	IF wrong.is_known THEN
		PERFORM fail('duplicate_object', format('key "%s" is given twice', wrong.key), 'Keep one of them.');
	ELSIF FOUND THEN
		PERFORM fail('undefined_object', format('key "%s" is unknown', wrong.key),
			format('Choose from %s.', array_to_string(known, ', ')));
	END IF;
END
$$;

-- What a value of this type must be, in words; NULL if it is that.  A time must read the same under any settings.
CREATE FUNCTION unmet_form(type text, value jsonb) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
	WITH forms(of_type, test, form) AS (VALUES
		('boolean', '@.type() == "boolean"', 'true or false'),
		('number', '@.type() == "number"', 'a number, without quotes'),
		('integer', '@.type() == "number" && @ == @.floor()', 'a whole number, without quotes'),
		('names', '@.type() == "array" && !exists(@[*] ? (@.type() != "string"))', 'a list of names'),
		('names or nulls', '@.type() == "array" && !exists(@[*] ? (@.type() != "string" && @.type() != "null"))',
		 'a list of names and nulls'),
		('lines', '@.type() == "string" || @.type() == "array" && !exists(@[*] ? (@.type() != "string"))',
		 'a text, or a list of its lines'),
		('parameters', '@.type() == "array"', 'a list of objects'),
		('interval', '@ like_regex "[[:alpha:]:]"', 'a length of time with its unit, such as "5 s" or "3 days"'),
		('time', '@ like_regex "^[0-9]{4}-[0-9]{2}-[0-9]{2}"', 'a time such as "2030-12-31T23:00:00Z"'),
		('text', '@.type() == "string"', 'a text in quotes'))
	SELECT form FROM forms
	 WHERE of_type = coalesce((SELECT of_type FROM forms WHERE of_type = type), 'text')
	   AND (value @? ('strict $ ? (' || test || ')')::jsonpath) IS NOT TRUE
$$;

-- An entry with its form checked, and its SQL as one text.
CREATE FUNCTION read_entry(section text, written json) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	entry	jsonb := written;
	s		record;
	form	text;
BEGIN
	PERFORM require_keys(written, ARRAY(SELECT setting FROM config_settings(section) ORDER BY place));
	FOR s IN
		SELECT *, entry -> setting AS value FROM config_settings(section) WHERE need = 'key' OR entry ? setting
	LOOP
		CONTINUE WHEN s.value = 'null' AND s.need = 'nullable';
		form := unmet_form(s.type, s.value);
		IF s.value IS NULL THEN
			PERFORM fail('null_value_not_allowed', format('key "%s" is missing', s.setting), 'Give it a value.');
		ELSIF form IS NOT NULL THEN
			PERFORM fail('invalid_parameter_value',
				format('"%s" must be %s, not %s', s.setting, form, left(s.value::text, 40)), 'Correct the value.');
		ELSIF s.type = 'parameters' THEN
			PERFORM read_entry('parameters', parameter) FROM json_array_elements(written -> s.setting) parameter;
		ELSIF s.type = 'lines' AND jsonb_typeof(s.value) = 'array' THEN
			entry := entry || jsonb_build_object(s.setting, array_to_string(config_list(s.value), E'\n'));
		ELSIF s.type = 'integer' THEN
			entry := entry || jsonb_build_object(s.setting, trim_scale(s.value::numeric));
		END IF;
	END LOOP;
	RETURN entry;
END
$$;

-- The entries of a parsed file, in the order in which they are applied.
CREATE FUNCTION read_config(document json) RETURNS SETOF file_entry
LANGUAGE plpgsql AS $$
DECLARE
	e		file_entry;
	list	json;
	hint	text;
BEGIN
	PERFORM require_keys(document, 'format'::text || ARRAY(SELECT section FROM config_sections() ORDER BY place));
	IF (document -> 'format')::jsonb IS DISTINCT FROM '1' THEN
		PERFORM fail('feature_not_supported', 'the file does not have "format": 1',
			'This release reads only format 1. "ai-gateway config export" shows it.');
	END IF;

	FOR e.section, list IN SELECT section, document -> section FROM config_sections() ORDER BY place LOOP
		IF json_typeof(list) <> 'array' THEN
			PERFORM fail('invalid_parameter_value', format('"%s" must be a list of entries', e.section),
				'Write [] for none, or leave the section out to have it left alone.');
		END IF;
		BEGIN
			FOR e.source, e.number IN SELECT * FROM json_array_elements(list) WITH ORDINALITY LOOP
				e.key := NULL;
				e.entry := read_entry(e.section, e.source::json);
				e.key := config_key(e.section, e.entry);
				RETURN NEXT e;
			END LOOP;
		EXCEPTION WHEN OTHERS THEN
			GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
			PERFORM fail_at(document::text, e, SQLSTATE, SQLERRM, hint);
		END;
	END LOOP;
END
$$;

CREATE FUNCTION require_distinct_entries(file text, entries file_entry[]) RETURNS void
LANGUAGE sql AS $$
	SELECT fail_at(file, (section, key, entry, number, source), '42710',
				   format('entry %s has the same name', first), 'Keep one of them.')
	  FROM (SELECT *, min(number) OVER (PARTITION BY section, key) AS first FROM unnest(entries)) e
	 WHERE number > first
$$;
