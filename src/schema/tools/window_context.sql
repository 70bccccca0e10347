-- What the person has on screen.  The host application stores where they are;
-- the values are read when the agent asks, under its rules.

CREATE FUNCTION tab_filter(tab window_tab, filter text, OUT condition text, OUT params jsonb)
LANGUAGE sql STABLE AS $$
	SELECT * FROM odata_filter(filter, sql_name(tab.table_name), tab.table_name || '_ID', tab.table_name || '_UU', 0)
$$;

CREATE FUNCTION tool_set_window_context(window_no integer, window_name text DEFAULT NULL, tab text DEFAULT NULL,
										record_id integer DEFAULT NULL, filter text DEFAULT NULL,
										selection integer[] DEFAULT NULL, variables jsonb DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	context	ai_gateway.window_context;
	chosen	window_tab;
BEGIN
	PERFORM require_given(window_no, 'window_no');
	context.session_id := (this_session()).session_id;
	context.window_no := window_no;
	IF window_name IS NULL THEN
		RETURN to_json(context);
	ELSIF jsonb_typeof(variables) <> 'object' THEN
		PERFORM fail('invalid_parameter_value', 'variables must be a JSON object', 'Write it as {"C_BPartner_ID": 117}.');
	ELSIF (SELECT count(*) >= 50 FROM ai_gateway.window_context w
			WHERE w.session_id = context.session_id AND w.window_no <> context.window_no) THEN
		PERFORM fail('program_limit_exceeded', 'the session has 50 windows', 'Close one, by leaving out window_name.');
	END IF;

	context.window_id := find_window(window_name);
	chosen := find_tab(context.window_id, tab);
	context.filter := nullif(btrim(filter), '');
	PERFORM run_query(format('SELECT FROM %s WHERE %s LIMIT 0', sql_name(chosen.table_name), f.condition), f.params)
	   FROM tab_filter(chosen, context.filter) f WHERE context.filter IS NOT NULL;

	-- Those of the login are not the host's to set.
	SELECT chosen.id, record_id, selection, clock_timestamp(), coalesce(jsonb_object_agg(lower(key), CASE value WHEN 'true' THEN '"Y"' WHEN 'false' THEN '"N"' ELSE value END)
															   FILTER (WHERE key ~ '^\w+$'), '{}')
	  INTO context.tab_id, context.record_id, context.selection, context.updated, context.variables
	  FROM jsonb_each(variables);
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

-- A child tab shows the rows of one parent, which the host's variables must name.
CREATE FUNCTION parent_condition(tab window_tab, variables jsonb) RETURNS text
LANGUAGE sql STABLE
RETURN runnable_sql(' AND ' || sql_name((tab).link_column) || ' = ''@' || (tab).parent_column || '@''', variables);

CREATE FUNCTION tool_window_context(window_no integer DEFAULT NULL, top integer DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	session		ai_gateway.session := this_session();
	context		ai_gateway.window_context;
	tab			window_tab;
	variables	jsonb;
	record		json;
BEGIN
	SELECT * INTO context FROM ai_gateway.window_context w
	 WHERE w.session_id = session.session_id AND w.window_no = coalesce(tool_window_context.window_no, w.window_no)
	 ORDER BY updated DESC LIMIT 1;
	IF NOT FOUND THEN
		PERFORM fail('no_data_found', concat('the host application has told of no window', ' ' || window_no::text),
			'Ask the person what they mean.');
	END IF;
	tab := find_tab(find_window(context.window_id::text), context.tab_id::text);
	variables := window_variables(context.window_id) || context.variables;
	IF context.record_id IS NOT NULL THEN
		record := shown_record(context.window_id, tab, variables, context.record_id, NULL, top);
	END IF;

	RETURN json_build_object(
		'window_no', context.window_no, 'window', (SELECT name FROM open_windows() WHERE id = context.window_id),
		'tab', tab.name, 'table', tab.table_name, 'record', record,
		'note', CASE WHEN record IS NULL AND context.record_id IS NOT NULL THEN 'The record on screen is not one that you may see.' END,
		'filter', context.filter,
		'matches', (SELECT tab_rows(tab, variables, concat('(', f.condition, ')', parent_condition(tab, variables)), f.params, top)
					  FROM tab_filter(tab, context.filter) f WHERE context.filter IS NOT NULL),
		'selection', CASE WHEN context.selection <> '{}' THEN tab_rows(
			tab, variables, record_condition(tab, false), jsonb_build_array(context.selection), coalesce(top, 100)) END,
		'open_windows', ARRAY(SELECT w.window_no FROM ai_gateway.window_context w WHERE w.session_id = session.session_id ORDER BY 1),
		'context', session.context);
END
$$;

CALL declare_tool('ai_window_context', $$
	Get what the person has on screen, for "this order" or "these rows".
	window_no: The latest by default.
$$);
