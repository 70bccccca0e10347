-- ai_describe_table: what a model must know of a table to write a query on it.
--
-- The facts come from the dictionary, through columns_of(), which leaves out the tables that the caller may not read.
-- A model pays for every word, so the brief form has only what a query needs, and the columns come in pages.  The gate
-- drops the fields that are NULL, which is why nullif(flag, false) shows a flag only where it is set.

CREATE FUNCTION wants_full_detail(detail text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
	wanted text := coalesce(lower(btrim(detail)), 'brief');
BEGIN
	IF wanted NOT IN ('brief', 'full') THEN
		PERFORM fail('invalid_parameter_value', format('there is no detail "%s"', detail), 'Give "brief" or "full".');
	END IF;
	RETURN wanted = 'full';
END
$$;

-- A column that holds one key of another table needs no type: foreign_table says it.
CREATE FUNCTION brief_column(c model_column) RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object(
	'name', c.name,
	'type', CASE WHEN c.foreign_table IS NULL OR c.type = 'comma_list' THEN c.type END,
	'foreign_table', c.foreign_table,
	'masked', nullif(c.is_masked, false),
	'pseudonyms', nullif(c.has_pseudonyms, false),
	'virtual', nullif(c.sql_type IS NULL, false));

-- The column of the foreign table that a column refers to; NULL if it refers to none.
CREATE FUNCTION foreign_key_of(c model_column) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN c.foreign_table IS NOT NULL
			THEN referenced_key(c.reference_id, c.value_id, c.foreign_table) END;

-- AD_Column.FieldLength, for the types whose values it limits.
CREATE FUNCTION length_limit(type text, field_length numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN type IN ('text', 'list') THEN nullif(field_length, 0) END;

CREATE FUNCTION full_column(m model_column) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN json_build_object(
		'name', m.name,
		'label', coalesce(trl.name, c.name),
		'description', coalesce(element.description, c.description),
		'help', coalesce(element.help, c.help),
		'type', m.type,
		'sql_type', m.sql_type,
		'length', length_limit(m.type, c.fieldlength),
		'mandatory', c.ismandatory = 'Y',
		'foreign_table', m.foreign_table,
		'foreign_key', foreign_key_of(m),
		'values', CASE WHEN m.type IN ('list', 'comma_list', 'button') THEN list_values(m.value_id) END,
		'validation_rule', (SELECT shown_sql(code) FROM ad_val_rule WHERE ad_val_rule_id = c.ad_val_rule_id),
		-- Each of the column's fields can have its own.  That in the table's main window comes first.
		'display_logic', (SELECT shown_sql(f.displaylogic)
							FROM ad_tab tab JOIN ad_field f USING (ad_tab_id)
						   WHERE tab.ad_table_id = c.ad_table_id AND f.ad_column_id = c.ad_column_id
							 AND f.displaylogic <> ''
						   ORDER BY tab.ad_window_id = t.ad_window_id DESC, tab.ad_tab_id LIMIT 1),
		'masked', nullif(m.is_masked, false),
		'pseudonyms', nullif(m.has_pseudonyms, false),
		'virtual', nullif(m.sql_type IS NULL, false),
		'computed_as', CASE WHEN NOT m.is_masked THEN shown_sql(c.columnsql) END)
	  FROM ad_column c JOIN ad_table t USING (ad_table_id)
	  LEFT JOIN ad_column_trl trl ON trl.ad_column_id = c.ad_column_id AND trl.ad_language = call_language()
	  LEFT JOIN ad_element_trl element
			 ON element.ad_element_id = c.ad_element_id AND element.ad_language = call_language()
	 WHERE c.ad_column_id = m.ad_column_id;
END
$$;

-- Fails unless each wanted name is a known one, in any case.
CREATE FUNCTION require_columns(table_name text, wanted text[], known text[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	longest_name	CONSTANT integer := 63;
	unknown			text;
BEGIN
	SELECT min(w) INTO unknown FROM unnest(wanted) w WHERE lower(w) NOT IN (SELECT lower(k) FROM unnest(known) k);
	IF unknown IS NOT NULL THEN
		-- The query path's error suggests a similar name.  It lets pass only a column that the dictionary omits.
		PERFORM run_query(format('SELECT %I FROM %s LIMIT 0', left(unknown, longest_name), sql_name(table_name)));
		PERFORM fail('undefined_column', format('"%s" is not in the dictionary of %s', unknown, table_name),
			'ai_describe_table() lists the columns.');
	END IF;
END
$$;

-- The answer to a call that names its columns.
CREATE FUNCTION chosen_columns(table_name text, model model_column[], wanted text[]) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	PERFORM require_columns(table_name, wanted, ARRAY(SELECT name FROM unnest(model)));
	RETURN json_build_object('name', table_name, 'columns', ARRAY(
		SELECT full_column(c) FROM unnest(model) c WHERE lower(c.name) IN (SELECT lower(w) FROM unnest(wanted) w)));
END
$$;

-- NULL unless the name is a figure relation's.  A table of that name goes first, as it does in a query.
CREATE FUNCTION described_relation(wanted text) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN json_build_object(
		'name', r.name,
		'description', r.description,
		'usage', format('FROM %s', r.name) || CASE WHEN r.parameter IS NULL THEN ''
			ELSE format('(%s => ''YYYY-MM-DD''); without a date, today', r.parameter) END,
		'columns', run_query(format('SELECT * FROM %I LIMIT 0', r.name)) -> 'columns')
	  FROM figure_relation r
	 WHERE r.name = lower(btrim(wanted, E' \t\n"'))
	   AND NOT EXISTS (SELECT FROM ad_table WHERE upper(tablename) = upper(r.name));
END
$$;

CREATE FUNCTION tool_describe_table(table_name text, detail text DEFAULT NULL, columns text[] DEFAULT NULL,
									top integer DEFAULT NULL, skip integer DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
	full_page		CONSTANT integer := 50;			-- columns
	brief_page		CONSTANT integer := 150;
	brief_help		CONSTANT integer := 200;		-- characters; a longer help is left out
	brief_windows	CONSTANT integer := 4;
	largest_skip	CONSTANT integer := 100000;		-- past any table's end, and safe to add to

	relation	json := described_relation(table_name);
	target		record;
	wanted		text[] := names_in(columns);
	is_full		boolean := wants_full_detail(detail);
	skipped		integer := least(greatest(skip, 0), largest_skip);
	page_end	integer := skipped + page_size(top, CASE WHEN is_full THEN full_page ELSE brief_page END);
	pattern		text;
	model		model_column[];
	windows		json[];
	page		json[];
BEGIN
	IF relation IS NOT NULL THEN
		RETURN relation;
	END IF;

	target := readable_table(table_name);
	pattern := table_pattern(target.id);
	model := ARRAY(SELECT c FROM columns_of(target.id, target.name) c ORDER BY c.position);
	IF wanted IS NOT NULL THEN
		RETURN chosen_columns(target.name, model, wanted);
	END IF;

	IF is_full THEN
		windows := ARRAY(SELECT to_json(w) FROM windows_of(target.id) w);
		page := ARRAY(SELECT full_column(c) FROM unnest(model[skipped + 1 : page_end]) c);
	ELSE
		windows := ARRAY(SELECT to_json(w.name) FROM windows_of(target.id) w LIMIT brief_windows);
		page := ARRAY(SELECT brief_column(c) FROM unnest(model[skipped + 1 : page_end]) c);
	END IF;

	RETURN json_build_object(
		'name', target.name,
		'label', coalesce(trl.name, t.name),
		'description', t.description,
		'help', CASE WHEN is_full OR length(t.help) <= brief_help THEN t.help END,
		'access_level', access_level_name(t.accesslevel),
		'pattern', pattern,
		'key', table_keys(target.id, target.name),
		'identifier', ARRAY(SELECT columnname FROM ad_column
							 WHERE ad_table_id = target.id AND isidentifier = 'Y' ORDER BY seqno),
		'windows', windows,
		'children', ARRAY(SELECT child_tables(target.name)),
		'notes', conventions(target.name, pattern, model),
		'columns', page,
		'column_count', cardinality(model),
		'next_skip', CASE WHEN page_end < cardinality(model) THEN page_end END)
	  FROM ad_table t
	  LEFT JOIN ad_table_trl trl ON trl.ad_table_id = t.ad_table_id AND trl.ad_language = call_language()
	 WHERE t.ad_table_id = target.id;
END
$$;

CALL declare_tool('ai_describe_table', $$
	Get a table's columns, keys, child tables and conventions. Do this before you query it: never guess a column.
	detail: "brief" (default), or "full" for labels, help, list values and rules.
	columns: Only these, in full.
$$);
