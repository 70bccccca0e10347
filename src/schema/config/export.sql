-- Writing the configuration file.
--
-- It is laid out for a version control system: entries in the order of their keys, a line for each setting, for each
-- name in a list and for each line of SQL.  jsonb_pretty() alone would order settings by the length of their names.

-- The items between two brackets, one under another.
CREATE FUNCTION json_block(opening text, items text[], closing text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN items = '{}' THEN opening || closing
			ELSE opening || replace(E'\n' || array_to_string(items, E',\n'), E'\n', E'\n  ') || E'\n' || closing END;

CREATE FUNCTION setting_text(type text, value jsonb) RETURNS text
LANGUAGE sql STABLE
RETURN CASE
	WHEN type = 'lines'
		THEN json_block('[', ARRAY(SELECT to_json(line)::text FROM string_to_table(value #>> '{}', E'\n') line), ']')
	WHEN jsonb_typeof(value) = 'array' THEN json_block('[', ARRAY(SELECT jsonb_array_elements(value)::text), ']')
	ELSE value::text END;

CREATE FUNCTION entry_text(section text, entry jsonb) RETURNS text
LANGUAGE sql STABLE
RETURN json_block('{', ARRAY(SELECT format('"%s": %s', setting, setting_text(type, entry -> setting))
							   FROM config_settings(section) ORDER BY place), '}');

CREATE FUNCTION section_text(section text) RETURNS text
LANGUAGE sql STABLE
RETURN format('"%s": ', section)
	   || json_block('[', ARRAY(SELECT entry_text(section, entry) FROM stored_entries(section)
								 ORDER BY key COLLATE "C"), ']');

CREATE FUNCTION export_config() RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM enter_erp();
	RETURN json_block('{', '"format": 1'::text
						   || ARRAY(SELECT section_text(section) FROM config_sections() ORDER BY place), '}');
END
$$;
CALL declare_act('export_config');
