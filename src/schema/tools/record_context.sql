-- ai_record_context: a record as its window shows it.
--
-- Every value comes down the query path, a referenced row's name too.  So a row
-- that the caller cannot see has no name.

-- The columns that name a row of the table that a column refers to.
CREATE FUNCTION naming_columns(m model_column) RETURNS SETOF model_column
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target	record := readable_table(m.foreign_table);
	chosen	record;
BEGIN
	SELECT r.ad_display, r.isvaluedisplayed = 'Y' AS with_value INTO chosen FROM ad_ref_table r
	 WHERE r.ad_reference_id = m.value_id AND r.ad_table_id = target.id AND r.ad_display <> r.ad_key AND m.reference_id IN (18, 30);
	RETURN QUERY
		SELECT c.ad_column_id, 0::bigint, c.columnname::text, type_name(c.ad_reference_id), a.atttypid::regtype,
			   c.ad_reference_id, c.ad_reference_value_id,
			   (SELECT t FROM referenced_table(c.columnname, c.ad_reference_id, c.ad_reference_value_id) t
				 WHERE table_refusal(t) IS NULL), false
		  FROM ad_column c
		  JOIN pg_attribute a ON a.attrelid = to_regclass(sql_name(target.name)) AND a.attname = lower(c.columnname)::name
		 WHERE c.ad_table_id = target.id
		   AND CASE WHEN target.name = 'C_Location' THEN c.columnname IN ('Address1', 'City', 'Postal')
					WHEN chosen.ad_display IS NULL THEN c.isidentifier = 'Y'
					ELSE c.ad_column_id = chosen.ad_display OR (chosen.with_value AND c.columnname = 'Value') END
		 ORDER BY chosen.with_value AND c.columnname = 'Value' DESC, c.seqno, c.columnname;
END
$$;

-- A column in the caller's language, where the caller may read its translation.
CREATE FUNCTION translated_sql(table_name text, key text, m model_column, alias text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN format('coalesce((SELECT trl.%1$s FROM %2$s trl WHERE trl.%3$s = %4$s.%3$s AND trl.ad_language = %5$L), %4$s.%1$s)',
				  sql_name(m.name), sql_name(table_name || '_Trl'), sql_name(key), alias, l.ad_language)
	  FROM ad_column c, ad_language l
	 WHERE c.ad_column_id = m.ad_column_id AND c.istranslated = 'Y' AND key = table_name || '_ID'
	   AND l.ad_language = call_language() AND l.isbaselanguage = 'N'
	   AND table_refusal(table_name || '_Trl') IS NULL;
END
$$;

-- SQL for what a window shows in place of a column's value; NULL if that is the value itself.
CREATE FUNCTION display_sql(m model_column, alias text, depth integer DEFAULT 0) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	value		text := alias || '.' || sql_name(m.name);
	inner_alias	text := 'named' || depth::text;
	key			text;
BEGIN
	IF m.type IN ('list', 'button') THEN
		RETURN '(' || quote_literal(list_values(m.value_id)::jsonb::text) || '::jsonb ->> ' || value || '::text)';
	ELSIF m.foreign_table IS NULL OR m.type = 'comma_list' OR depth = 2 THEN
		RETURN NULL;
	END IF;

	key := referenced_key(m.name, m.reference_id, m.value_id, m.foreign_table);
	RETURN '(SELECT concat_ws(' || CASE m.foreign_table WHEN 'C_Location' THEN ''', ''' ELSE '''_''' END || ', '
		|| string_agg(coalesce(display_sql(n, inner_alias, depth + 1), translated_sql(m.foreign_table, key, n, inner_alias),
							   inner_alias || '.' || sql_name(n.name) || CASE n.type WHEN 'date' THEN '::date' ELSE '' END), ', ')
		|| format(') FROM %s %s WHERE %2$s.', sql_name(m.foreign_table), inner_alias) || sql_name(key)
		|| ' = ' || value || ' LIMIT 1)'
	  FROM naming_columns(m) n
	 WHERE EXISTS (SELECT FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid JOIN pg_type own ON own.oid = m.sql_type
					WHERE a.attrelid = to_regclass(sql_name(m.foreign_table)) AND a.attname = lower(key)::name
					  AND t.typcategory = own.typcategory);
END
$$;

CREATE TYPE shown_field AS (label text, name text, value_sql text, display_sql text, ordering text);

-- Of the buttons, only those that show a status.
CREATE FUNCTION shown_fields(tab window_tab) RETURNS shown_field[]
LANGUAGE sql STABLE AS $$
	SELECT ARRAY(
		SELECT ROW(label, (model).name, CASE WHEN (model).is_masked THEN '''[REDACTED]''' ELSE value END,
				   CASE WHEN NOT (model).is_masked THEN display_sql(model, sql_name(tab.table_name)) END,
				   CASE WHEN abs(sort_no) BETWEEN 1 AND 3 THEN concat(abs(sort_no)::integer, value, CASE WHEN sort_no < 0 THEN ' DESC' END) END
				  )::shown_field
		  FROM fields_of(tab), concat(sql_name(tab.table_name), '.', sql_name((model).name)) value
		 WHERE (model).sql_type <> 'bytea'::regtype AND ((model).type <> 'button' OR (model).value_id IS NOT NULL))
$$;

-- A query's "partial" or "redacted", if it lists anything.
CREATE FUNCTION warning_in(result json, field text) RETURNS json
LANGUAGE sql IMMUTABLE
RETURN nullif(result ->> field, '[]')::json;

-- Rows of a tab, each with its key, and with names in place of ids.
CREATE FUNCTION tab_rows(tab window_tab, variables jsonb, condition text, params jsonb, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	fields	shown_field[] := shown_fields(tab);
	keys	text[] := table_keys(tab.table_id, tab.table_name);
	key_sql	text := (SELECT string_agg(sql_name(tab.table_name) || '.' || sql_name(key), ', ') FROM unnest(keys) key);
	result	json;
BEGIN
	SELECT run_query(concat(
		'SELECT ', concat_ws(', ', key_sql, string_agg(coalesce('coalesce(' || display_sql || ', ' || value_sql || '::text)', value_sql), ', ' ORDER BY ordinality)),
		' FROM ', sql_name(tab.table_name), where_clause(runnable_sql(tab.filter, variables), condition),
		' ORDER BY ' || nullif(concat_ws(', ', coalesce(runnable_sql(tab.order_by, variables),
														string_agg(substr(ordering, 2), ', ' ORDER BY ordering)), key_sql), '')),
		params, page_size(top, 20))
	  INTO result FROM unnest(fields) WITH ORDINALITY;

	RETURN json_build_object(
		'tab', tab.name, 'table', tab.table_name,
		'columns', CASE WHEN result ->> 'row_count' <> '0' THEN keys || ARRAY(SELECT label FROM unnest(fields)) END,
		'rows', result -> 'rows', 'truncated', nullif(result ->> 'truncated', 'false')::boolean, 'note', result -> 'note',
		'partial', warning_in(result, 'partial'), 'redacted', warning_in(result, 'redacted'));
END
$$;

-- A fault in one tab's SQL is that tab's error.  No other kind of error is
-- caught, since the gate may have to withhold its message.
CREATE FUNCTION child_tab(tab window_tab, parent jsonb, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF tab.link_column IS NULL AND tab.filter IS NULL THEN
		RETURN json_build_object('tab', tab.name, 'table', tab.table_name, 'error', 'the dictionary does not link it to its parent');
	END IF;
	RETURN tab_rows(tab, parent, sql_name(tab.table_name) || '.' || sql_name(tab.link_column) || ' = $1',
							   CASE WHEN tab.link_column IS NOT NULL THEN jsonb_build_array(parent ->> lower(tab.parent_column)) END, top);
EXCEPTION WHEN syntax_error_or_access_rule_violation OR invalid_text_representation THEN
	RETURN json_build_object('tab', tab.name, 'table', tab.table_name, 'error',
		CASE WHEN names_hidden_table(tab.filter) THEN 'its filter reads a table that you may not' ELSE SQLERRM END);
END
$$;

-- The condition for a record; its parameter is $1.
CREATE FUNCTION record_condition(tab window_tab, by_uuid boolean) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	keys text[] := CASE WHEN by_uuid THEN ARRAY[tab.table_name || '_UU'] ELSE table_keys(tab.table_id, tab.table_name) END;
BEGIN
	IF cardinality(keys) <> 1 OR (NOT by_uuid AND keys[1] !~* '_ID$') THEN
		PERFORM fail('undefined_column', format('%s has no single id', tab.table_name), 'Give record_uu, or use ai_search_records.');
	END IF;
	RETURN format('%s.%s = ANY ($1)', sql_name(tab.table_name), sql_name(keys[1]));
END
$$;

CREATE FUNCTION window_variables(window_id numeric) RETURNS jsonb
LANGUAGE sql STABLE AS $$
	SELECT jsonb_build_object('issotrx', issotrx) FROM ad_window WHERE ad_window_id = window_id
$$;

-- NULL if the caller cannot see the record in this tab.
CREATE FUNCTION shown_record(window_id numeric, tab window_tab, variables jsonb, id integer, uu text, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	fields	shown_field[] := shown_fields(tab);
	stored	text[] := ARRAY(SELECT lower(name) FROM columns_of(tab.table_id, tab.table_name)
							 WHERE sql_type <> 'bytea'::regtype AND NOT is_masked);
	result	json;
	found	jsonb;
BEGIN
	-- A value and its display for each field, and then the columns for the child tabs.
	SELECT run_query(concat(
		'SELECT ', concat_ws(', ', string_agg(value_sql || ', ' || coalesce(display_sql, 'NULL'), ', '),
							 (SELECT string_agg(quote_ident(name), ', ') FROM unnest(stored) name)),
		' FROM ', sql_name(tab.table_name),
		where_clause(runnable_sql(tab.filter, variables), record_condition(tab, id IS NULL))),
		jsonb_build_array(ARRAY[coalesce(id::text, btrim(uu))]), 1)
	  INTO result FROM unnest(fields);
	found := result #> '{rows,0}';
	IF found IS NULL THEN
		RETURN NULL;
	END IF;

	SELECT variables || coalesce(jsonb_object_agg(name, found -> (2 * cardinality(fields) + n::integer - 1)), '{}')
	  INTO variables FROM unnest(stored) WITH ORDINALITY s(name, n);
	RETURN json_build_object(
		'window', (SELECT name FROM open_windows() w WHERE w.id = window_id), 'tab', tab.name, 'table', tab.table_name, 'record_id', id,
		'fields', ARRAY(SELECT json_build_object('label', f.label, 'column', f.name, 'value', found -> (2 * f.ordinality::integer - 2),
												 'display', found -> (2 * f.ordinality::integer - 1))
						  FROM unnest(fields) WITH ORDINALITY f WHERE found -> (2 * f.ordinality::integer - 2) <> 'null'),
		'redacted', warning_in(result, 'redacted'), 'note', result -> 'note',
		'child_tabs', ARRAY(SELECT child_tab(t, variables, top) FROM tabs_of(window_id) t WHERE t.parent_id = tab.id));
END
$$;

CREATE FUNCTION tool_record_context(window_name text, record_id integer DEFAULT NULL, record_uu text DEFAULT NULL,
									top integer DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	window_id	numeric := find_window(window_name);
	result		json;
BEGIN
	PERFORM require_given(coalesce(record_id::text, record_uu), 'record_id');
	result := shown_record(window_id, find_tab(window_id, NULL), window_variables(window_id),
									  record_id, record_uu, top);
	IF result IS NULL THEN
		PERFORM fail('no_data_found', format('the window has no record %s that you may see', coalesce(record_id::text, record_uu)),
			'Check the id, and the window: sales and purchases have different ones.');
	END IF;
	RETURN result;
END
$$;

CALL declare_tool('ai_record_context', $$
	Get one record as its window shows it: labels, names in place of ids, and the rows of its child tabs.
	record_uu: Its UUID, in place of record_id.
	top: Rows of each child tab; 20 by default.
$$);
