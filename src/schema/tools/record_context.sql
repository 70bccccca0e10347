-- ai_record_context: a record as its window shows it.
--
-- One query reads the record, with a value and a display for each field of the
-- window's first tab.  Its columns then serve as the variables of the child
-- tabs' filters, and one more query reads each child tab's rows.  All of them
-- go down the query path.

CREATE TYPE shown_field AS (
	label		text,
	name		text,
	value_sql	text,
	display_sql	text,		-- NULL if the value is displayed as it is
	sort_rank	integer,	-- its place in the tab's order, if it has one
	sort_sql	text
);

-- The fields that have something to show: no virtual or binary ones, and of the buttons only those for a status.
-- The ERP sorts by up to three fields, descending where the sort number is negative.
CREATE FUNCTION shown_fields(tab window_tab) RETURNS shown_field[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN ARRAY(
		SELECT ROW(label, (model).name,
				   CASE WHEN (model).is_masked THEN quote_literal('[REDACTED]') ELSE value END,
				   CASE WHEN NOT (model).is_masked THEN display_sql(model, sql_name(tab.table_name)) END,
				   CASE WHEN abs(sort_no) BETWEEN 1 AND 3 THEN abs(sort_no) END,
				   CASE WHEN sort_no < 0 THEN value || ' DESC' ELSE value END)::shown_field
		  FROM fields_of(tab), qualified_name(tab.table_name, (model).name) value
		 WHERE (model).sql_type <> 'bytea'::regtype AND ((model).type <> 'button' OR (model).value_id IS NOT NULL));
END
$$;

-- A query's "partial" or "redacted", if it lists anything.
CREATE FUNCTION warning_in(result json, field text) RETURNS json
LANGUAGE sql IMMUTABLE
RETURN nullif(result ->> field, '[]')::json;

-- The query for a tab's rows: their keys, and then what is displayed for each field.
CREATE FUNCTION tab_rows_sql(tab window_tab, fields shown_field[], keys text[], variables jsonb, condition text)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	key_list	text := (SELECT string_agg(qualified_name(tab.table_name, key), ', ') FROM unnest(keys) key);
	field_list	text;
	field_order	text;
	ordering	text;
BEGIN
	SELECT string_agg(coalesce('coalesce(' || display_sql || ', ' || value_sql || '::text)', value_sql), ', '
					  ORDER BY ordinality),
		   string_agg(sort_sql, ', ' ORDER BY sort_rank, sort_sql) FILTER (WHERE sort_rank IS NOT NULL)
	  INTO field_list, field_order
	  FROM unnest(fields) WITH ORDINALITY;
	ordering := concat_ws(', ', coalesce(runnable_sql(tab.order_by, variables), field_order), key_list);

	RETURN concat('SELECT ', concat_ws(', ', key_list, field_list), ' FROM ', sql_name(tab.table_name),
				  where_clause(runnable_sql(tab.filter, variables), condition), ' ORDER BY ' || nullif(ordering, ''));
END
$$;

-- The rows of a tab that meet a condition, up to the tab's MaxQueryRecords.
CREATE FUNCTION tab_rows(tab window_tab, variables jsonb, condition text, params jsonb, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	fields		shown_field[] := shown_fields(tab);
	keys		text[] := table_keys(tab.table_id, tab.table_name);
	result		json := run_query(tab_rows_sql(tab, fields, keys, variables, condition), params,
								  least(page_size(top, 20), tab.max_rows));
	row_total	integer := (result ->> 'row_count')::integer;
	truncated	boolean := (result ->> 'truncated')::boolean;
	note		text := result ->> 'note';
BEGIN
	IF truncated AND row_total = tab.max_rows THEN
		note := format('%s Whatever top is, the ERP limits this tab to %s at a time (MaxQueryRecords).',
					   note, tab.max_rows);
	END IF;
	RETURN json_build_object(
		'tab', tab.name, 'table', tab.table_name,
		'columns', CASE WHEN row_total > 0 THEN keys || ARRAY(SELECT label FROM unnest(fields)) END,
		'rows', result -> 'rows', 'truncated', nullif(truncated, false), 'note', note,
		'partial', warning_in(result, 'partial'), 'redacted', warning_in(result, 'redacted'));
END
$$;

CREATE FUNCTION tab_error(tab window_tab, message text) RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object('tab', (tab).name, 'table', (tab).table_name, 'error', message);

-- The rows of a child tab that belong to "parent".  A fault in the tab's SQL is that tab's error.  No other
-- kind of error is caught, since the gate may have to withhold its message.
CREATE FUNCTION child_tab(tab window_tab, parent jsonb, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF tab.link_column IS NOT NULL THEN
		RETURN tab_rows(tab, parent, qualified_name(tab.table_name, tab.link_column) || ' = $1',
						jsonb_build_array(parent ->> lower(tab.parent_column)), top);
	ELSIF tab.is_linked THEN
		RETURN tab_rows(tab, parent, NULL, NULL, top);
	END IF;
	RETURN tab_error(tab, 'the dictionary does not link it to its parent');
EXCEPTION WHEN syntax_error_or_access_rule_violation OR invalid_text_representation THEN
	IF names_hidden_table(tab.filter) THEN
		RETURN tab_error(tab, 'its filter reads a table that you may not');
	END IF;
	RETURN tab_error(tab, SQLERRM);
END
$$;

-- The condition for some records of a tab; $1 is an array of their ids, or of their UUIDs.
CREATE FUNCTION record_condition(tab window_tab, by_uuid boolean) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	keys text[] := CASE WHEN by_uuid THEN ARRAY[tab.table_name || '_UU']
						ELSE table_keys(tab.table_id, tab.table_name) END;
BEGIN
	IF cardinality(keys) <> 1 OR (NOT by_uuid AND keys[1] !~* '_ID$') THEN
		PERFORM fail('undefined_column', format('%s has no single id', tab.table_name),
			'Give record_uu, or use ai_search_records.');
	END IF;
	RETURN qualified_name(tab.table_name, keys[1]) || ' = ANY ($1)';
END
$$;

-- The variables that a window has before any record is chosen.
CREATE FUNCTION window_variables(window_id numeric) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN jsonb_build_object('issotrx', issotrx) FROM ad_window WHERE ad_window_id = window_id;
END
$$;

-- The query for a record: a value and a display for each field, and then the "stored" columns.
CREATE FUNCTION record_sql(tab window_tab, fields shown_field[], stored text[], variables jsonb, by_uuid boolean)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	field_list	text := (SELECT string_agg(value_sql || ', ' || coalesce(display_sql, 'NULL'), ', ')
						   FROM unnest(fields));
	stored_list	text := (SELECT string_agg(quote_ident(name), ', ') FROM unnest(stored) name);
BEGIN
	RETURN concat('SELECT ', concat_ws(', ', field_list, stored_list), ' FROM ', sql_name(tab.table_name),
				  where_clause(runnable_sql(tab.filter, variables), record_condition(tab, by_uuid)));
END
$$;

-- A record of "tab", which is one of "tabs", by its id or else its UUID.  NULL if the caller cannot see it there.
CREATE FUNCTION shown_record(tabs window_tab[], tab window_tab, variables jsonb, id integer, uu text, top integer)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	fields		shown_field[] := shown_fields(tab);
	stored		text[] := ARRAY(SELECT lower(name) FROM columns_of(tab.table_id, tab.table_name)
								 WHERE sql_type <> 'bytea'::regtype AND NOT is_masked);
	result		json := run_query(record_sql(tab, fields, stored, variables, by_uuid => id IS NULL),
								  jsonb_build_array(ARRAY[coalesce(id::text, btrim(uu))]), 1);
	cells		jsonb := (result #> '{rows,0}')::jsonb;
	own_key		text := (SELECT name FROM unnest(stored) name WHERE name = lower(tab.table_name || '_ID'));
	next_cell	integer := 0;
	field		shown_field;
	column_name	text;
	entries		json[] := '{}'::json[];
BEGIN
	IF cells IS NULL THEN
		RETURN NULL;
	END IF;

	FOREACH field IN ARRAY fields LOOP
		IF cells -> next_cell <> 'null' THEN
			entries := entries || json_build_object('label', field.label, 'column', field.name,
													'value', cells -> next_cell, 'display', cells -> (next_cell + 1));
		END IF;
		next_cell := next_cell + 2;
	END LOOP;
	FOREACH column_name IN ARRAY stored LOOP
		variables := variables || jsonb_build_object(column_name, cells -> next_cell);
		next_cell := next_cell + 1;
	END LOOP;

	RETURN json_build_object(
		'window', name_of_window(tab.window_id), 'tab', tab.name, 'table', tab.table_name, 'record_id', id,
		'url', record_url(tab.table_name, coalesce(id, (variables ->> own_key)::numeric)),
		'fields', entries, 'redacted', warning_in(result, 'redacted'), 'pseudonyms', result -> 'pseudonyms',
		'note', result -> 'note',
		'child_tabs', ARRAY(SELECT child_tab(child, variables, top) FROM unnest(tabs) child
							 WHERE child.parent_id = tab.id));
END
$$;

CREATE FUNCTION tool_record_context(window_name text, record_id integer DEFAULT NULL, record_uu text DEFAULT NULL,
									top integer DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	window_id	numeric := find_window(window_name);
	tabs		window_tab[] := ARRAY(SELECT tabs_of(window_id));
	wanted		text := coalesce(record_id::text, record_uu);
	result		json;
BEGIN
	PERFORM require_given(wanted, 'record_id');
	result := shown_record(tabs, find_tab(tabs, NULL), window_variables(window_id), record_id, record_uu, top);
	IF result IS NULL THEN
		PERFORM fail('no_data_found', format('the window has no record %s that you may see', wanted),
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
