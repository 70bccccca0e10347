-- ai_set_window_context and ai_window_context: what the person has on screen.
--
-- The host application stores where they are: a window, a tab, a record, a
-- search and a selection, in ai_gateway.window_context.  No value of the ERP's
-- is stored.  Those are read when the agent asks, under its rules.

-- An OData filter as a condition on a tab's table.
CREATE FUNCTION tab_filter(tab window_tab, filter text, OUT condition text, OUT params jsonb)
LANGUAGE sql STABLE AS $$
	SELECT * FROM odata_filter(filter, tab.table_name, sql_name(tab.table_name), tab.table_name || '_ID', 0)
$$;

-- The host's variables as runnable_sql() takes them, with Y and N for true and false.  Those of the login,
-- whose names begin with a sign, are not the host's to set.
CREATE FUNCTION host_variables(given jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
	SELECT coalesce(jsonb_object_agg(lower(key), CASE value WHEN 'true' THEN '"Y"' WHEN 'false' THEN '"N"'
															ELSE value END), '{}')
	  FROM jsonb_each(given)
	 WHERE key ~ '^\w+$'
$$;

-- Prepares the row to store.  One without a window closes it.
CREATE FUNCTION tool_set_window_context(window_no integer, window_name text DEFAULT NULL, tab text DEFAULT NULL,
										record_id integer DEFAULT NULL, filter text DEFAULT NULL,
										selection integer[] DEFAULT NULL, variables jsonb DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	max_windows	CONSTANT integer := 50;
	context		ai_gateway.window_context;
	chosen		window_tab;
	search		record;
BEGIN
	PERFORM require_given(window_no, 'window_no');
	context.session_id := (this_session()).session_id;
	context.window_no := window_no;
	IF window_name IS NULL THEN
		RETURN to_json(context);
	ELSIF jsonb_typeof(variables) <> 'object' THEN
		PERFORM fail('invalid_parameter_value', 'variables must be a JSON object',
			'Write it as {"C_BPartner_ID": 117}.');
	ELSIF (SELECT count(*) >= max_windows FROM ai_gateway.window_context other
			WHERE other.session_id = context.session_id AND other.window_no <> context.window_no) THEN
		PERFORM fail('program_limit_exceeded', format('the session has %s windows', max_windows),
			'Close one, by leaving out window_name.');
	END IF;

	context.window_id := find_window(window_name);
	chosen := find_tab(ARRAY(SELECT tabs_of(context.window_id)), tab);
	context.tab_id := chosen.id;
	context.record_id := record_id;
	context.filter := nullif(btrim(filter), '');
	context.selection := selection;
	context.variables := host_variables(variables);
	context.updated := clock_timestamp();

	-- A fault in the filter is the host's, so it is found here and not when the agent asks.
	IF context.filter IS NOT NULL THEN
		search := tab_filter(chosen, context.filter);
		PERFORM run_query(format('SELECT FROM %s WHERE %s LIMIT 0', sql_name(chosen.table_name), search.condition),
						  search.params);
	END IF;
	RETURN to_json(context);
END
$$;

CALL declare_tool('ai_set_window_context', $$
	Tell the session what the person has on screen in one window.
	window_name: Its name or id. Leave it out when the window has been closed.
	filter: The search in force, as an OData filter.
	selection: The ids of the selected rows.
	variables: The window's context variables, as an object.
$$, audience => 'host');

CREATE FUNCTION store_set_window_context(prepared json) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	context ai_gateway.window_context := json_populate_record(NULL::ai_gateway.window_context, prepared);
BEGIN
	-- Two calls for one session take turns.
	PERFORM FROM ai_gateway.session WHERE session_id = context.session_id FOR NO KEY UPDATE;
	DELETE FROM ai_gateway.window_context WHERE session_id = context.session_id AND window_no = context.window_no;
	INSERT INTO ai_gateway.window_context SELECT context.* WHERE context.window_id IS NOT NULL;
	RETURN json_build_object('window_no', context.window_no, 'open', FOUND);
END
$$;

-- The rows that the person's search finds.  A child tab shows those of one parent, which the variables must name.
CREATE FUNCTION matching_rows(tab window_tab, filter text, variables jsonb, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	search		record := tab_filter(tab, filter);
	of_parent	text := runnable_sql(sql_name(tab.link_column) || ' = ''@' || tab.parent_column || '@''', variables);
BEGIN
	RETURN tab_rows(tab, variables, concat('(', search.condition, ')', ' AND ' || of_parent), search.params, top);
END
$$;

CREATE FUNCTION tool_window_context(window_no integer DEFAULT NULL, top integer DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	current_session	ai_gateway.session := this_session();
	context			ai_gateway.window_context;
	tabs			window_tab[];
	tab				window_tab;
	variables		jsonb;
	on_screen		json;
	note			text;
	matches			json;
	selected		json;
BEGIN
	SELECT * INTO context FROM ai_gateway.window_context w
	 WHERE w.session_id = current_session.session_id
	   AND w.window_no = coalesce(tool_window_context.window_no, w.window_no)
	 ORDER BY updated DESC LIMIT 1;
	IF NOT FOUND THEN
		PERFORM fail('no_data_found', concat('the host application has told of no window', ' ' || window_no::text),
			'Ask the person what they mean.');
	END IF;

	-- The caller may have lost the window or the tab since they were stored.
	tabs := ARRAY(SELECT tabs_of(find_window(context.window_id::text)));
	tab := find_tab(tabs, context.tab_id::text);
	variables := window_variables(context.window_id) || context.variables;

	IF context.record_id IS NOT NULL THEN
		on_screen := shown_record(tabs, tab, variables, context.record_id, NULL, top);
		note := CASE WHEN on_screen IS NULL THEN 'The record on screen is not one that you may see.' END;
	END IF;
	IF context.filter IS NOT NULL THEN
		matches := matching_rows(tab, context.filter, variables, top);
	END IF;
	IF context.selection <> '{}' THEN
		selected := tab_rows(tab, variables, record_condition(tab, by_uuid => false),
							 jsonb_build_array(context.selection), coalesce(top, 100));
	END IF;

	RETURN json_build_object(
		'window_no', context.window_no, 'window', name_of_window(context.window_id), 'tab', tab.name,
		'table', tab.table_name, 'record', on_screen, 'note', note, 'filter', context.filter, 'matches', matches,
		'selection', selected,
		'open_windows', ARRAY(SELECT w.window_no FROM ai_gateway.window_context w
							   WHERE w.session_id = current_session.session_id ORDER BY 1),
		'context', current_session.context);
END
$$;

CALL declare_tool('ai_window_context', $$
	Get what the person has on screen, for "this order" or "these rows".
	window_no: The latest by default.
$$);
