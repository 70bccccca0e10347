-- ai_search_windows and ai_describe_window, and what the other window tools share with them.
--
-- dictionary/screens.sql says what the ERP would show the caller.  The tools
-- narrow that to the tables that the caller may read, and find windows and
-- tabs by the names that people use for them.

CREATE TYPE window_tab AS (
	id				numeric,
	window_id		numeric,
	name			text,
	level			numeric,
	table_id		numeric,
	table_name		text,
	filter			text,
	is_linked		boolean,	-- to its parent, by a column or by the dictionary's own filter
	order_by		text,
	max_rows		integer,	-- its MaxQueryRecords, or NULL
	parent_id		numeric,
	link_column		text,		-- holds the parent's parent_column
	parent_column	text
);

-- The column that ties a child tab's rows to its parent's, where the tab names none: its table's one parent
-- column, or of several the one named after the parent's table.  A tab with no parent column and no filter, as
-- a product's bills of materials may be, is linked by any column of that name.
CREATE FUNCTION implied_link(table_id numeric, parent_table text, has_filter boolean) RETURNS text
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
	parent_key	text := parent_table || '_ID';
	parents		text[] := ARRAY(
		SELECT columnname FROM ad_column WHERE ad_table_id = table_id AND isactive = 'Y' AND isparent = 'Y');
BEGIN
	IF cardinality(parents) = 1 THEN
		RETURN parents[1];
	ELSIF cardinality(parents) > 1 THEN
		RETURN CASE WHEN parent_key = ANY (parents) THEN parent_key END;
	END IF;
	RETURN columnname FROM ad_column
	 WHERE ad_table_id = table_id AND isactive = 'Y' AND iskey = 'N' AND columnname = parent_key AND NOT has_filter;
END
$$;

-- The tabs that the caller gets, in order.
CREATE FUNCTION tabs_of(window_id numeric) RETURNS SETOF window_tab
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		WITH readable AS (
			SELECT tab.*, shown.table_name
			  FROM tabs_for_role() shown JOIN ad_tab tab USING (ad_tab_id)
			 WHERE shown.ad_window_id = window_id AND table_refusal(shown.table_name) IS NULL),
		linked AS MATERIALIZED (
			SELECT tab.*, parent.ad_tab_id AS parent_id,
				   CASE WHEN parent.ad_tab_id IS NULL THEN NULL
						WHEN tab.ad_column_id IS NULL
							THEN implied_link(tab.ad_table_id, parent.tablename, tab.whereclause IS NOT NULL)
						-- The ERP goes by the column's name, and some tabs name another table's column.
						ELSE (SELECT own.columnname::text FROM ad_column named JOIN ad_column own USING (columnname)
							   WHERE named.ad_column_id = tab.ad_column_id AND own.ad_table_id = tab.ad_table_id
								 AND own.isactive = 'Y')
				   END AS link
			  FROM readable tab
			  LEFT JOIN LATERAL (
				SELECT p.ad_tab_id, t.tablename FROM ad_tab p JOIN ad_table t USING (ad_table_id)
				 WHERE p.ad_window_id = window_id AND p.isactive = 'Y'
				   AND p.seqno < tab.seqno AND p.tablevel = tab.tablevel - 1
				 ORDER BY p.seqno DESC LIMIT 1) parent ON true)
		SELECT tab.ad_tab_id, window_id, coalesce(nullif(custom.name, ''), trl.name, tab.name)::text, tab.tablevel,
			   tab.ad_table_id, tab.table_name, joined_filters(tab.whereclause, custom.whereclause),
			   tab.link IS NOT NULL OR tab.whereclause IS NOT NULL,
			   coalesce(nullif(btrim(custom.orderbyclause), ''), tab.orderbyclause),
			   CASE WHEN tab.maxqueryrecords BETWEEN 1 AND 1000000 THEN tab.maxqueryrecords::integer END,
			   tab.parent_id, tab.link,
			   coalesce((SELECT columnname::text FROM ad_column WHERE ad_column_id = tab.parent_column_id), tab.link)
		  FROM linked tab
		  LEFT JOIN ad_tab_trl trl ON trl.ad_tab_id = tab.ad_tab_id AND trl.ad_language = call_language()
		  LEFT JOIN customized_tabs(window_id::integer) custom ON custom.ad_tab_id = tab.ad_tab_id
		 ORDER BY tab.seqno, tab.ad_tab_id;
END
$$;

-- The active windows, in the caller's words.  "base_name" is the dictionary's own.
CREATE FUNCTION named_windows()
RETURNS TABLE (id numeric, name text, base_name text, description text, help text, is_sales boolean)
LANGUAGE sql STABLE AS $$
	SELECT w.ad_window_id, coalesce(custom.name, trl.name, w.name), w.name,
		   coalesce(custom.description, trl.description, w.description), coalesce(custom.help, trl.help, w.help),
		   w.issotrx = 'Y'
	  FROM ad_window w
	  LEFT JOIN ad_window_trl trl ON trl.ad_window_id = w.ad_window_id AND trl.ad_language = (SELECT call_language())
	  LEFT JOIN customized_windows(NULL) custom ON custom.ad_window_id = w.ad_window_id
	 WHERE w.isactive = 'Y'
$$;

-- A window's first tab, if the role can open the window and the caller gets that tab.  Otherwise no row.
CREATE FUNCTION opening_tab(window_id numeric) RETURNS TABLE (table_name text, filter text)
LANGUAGE plpgsql STABLE ROWS 1 AS $$
BEGIN
	IF NOT can_open('window', window_id::integer) THEN
		RETURN;
	END IF;
	RETURN QUERY
		WITH first_tab AS (
			SELECT ad_tab_id, whereclause FROM ad_tab
			 WHERE ad_window_id = window_id AND isactive = 'Y' ORDER BY seqno LIMIT 1)
		SELECT shown.table_name, joined_filters(first_tab.whereclause, custom.whereclause)
		  FROM first_tab
		  LEFT JOIN customized_tabs(window_id::integer) custom USING (ad_tab_id),
			   LATERAL (SELECT t.table_name FROM tabs_for_role() t
						 WHERE t.ad_tab_id = first_tab.ad_tab_id LIMIT 1) shown
		 WHERE table_refusal(shown.table_name) IS NULL;
END
$$;

-- How well a name and its other words fit a search; 0 for not at all.  Each word of the name that is searched
-- for counts 1, and more in a short name; each of the other words a quarter; the search as part of the name a
-- tenth.  Words are stemmed in English and in the caller's language, and the better result is taken.
CREATE FUNCTION fit(search text, name text, other_words text) RETURNS float8
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF search IS NULL THEN
		RETURN 1;
	END IF;
	RETURN (
		WITH stemmed AS MATERIALIZED (
			SELECT stems(stemmer, left(search, 1000)) AS wanted, stems(stemmer, name) AS of_name,
				   stems(stemmer, other_words) AS of_others
			  FROM (SELECT 'english'::regconfig UNION SELECT call_stemmer()) languages(stemmer)),
		hits AS (
			SELECT (SELECT count(*) FROM unnest(of_name) stem WHERE stem = ANY (wanted)) AS in_name,
				   (SELECT count(*) FROM unnest(of_others) stem WHERE stem = ANY (wanted)) AS in_others,
				   greatest(cardinality(of_name), 1) AS name_length
			  FROM stemmed)
		SELECT max(in_name * (1 + 1.0 / name_length) + in_others / 4.0)
			   + (strpos(lower(name), lower(search)) > 0)::integer / 10.0
		  FROM hits);
END
$$;

-- A page of a list of JSON objects, as the fields of a result.
CREATE FUNCTION page_of(field text, entries json[], top integer, skip integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	skipped	integer := least(greatest(skip, 0), 100000);
	last	integer := skipped + page_size(top, 20);
BEGIN
	RETURN json_build_object(field, entries[skipped + 1 : last],
							 'next_skip', CASE WHEN last < cardinality(entries) THEN last END);
END
$$;

CREATE FUNCTION tool_search_windows(search text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
	words	text := nullif(btrim(search), '');
	entries	json[];
BEGIN
	entries := ARRAY(
		WITH by_vocabulary AS (
			SELECT table_name, sum(strength) AS strength FROM vocabulary_hits(words) GROUP BY table_name),
		of_vocabulary AS (
			SELECT DISTINCT ad_tab.ad_window_id
			  FROM by_vocabulary JOIN ad_table ON tablename = table_name JOIN ad_tab USING (ad_table_id)),
		fitted AS MATERIALIZED (
			SELECT id, name, description,
				   fit(words, name, concat_ws(' ', nullif(base_name, name), description)) AS fit
			  FROM named_windows() WHERE can_open('window', id::integer)),
		-- Finding a window's first tab is the costly step, so it is taken only where it can matter.
		candidate AS MATERIALIZED (
			SELECT * FROM fitted WHERE fit > 0 OR id IN (TABLE of_vocabulary)),
		scored AS (
			SELECT w.*, tab.table_name, tab.filter, w.fit + coalesce(strength, 0) / 2 AS score
			  FROM candidate w CROSS JOIN opening_tab(w.id) tab LEFT JOIN by_vocabulary USING (table_name))
		SELECT json_build_object('id', id, 'name', name, 'description', description, 'table', table_name,
								 'filter', shown_sql(filter))
		  FROM scored WHERE score > 0 ORDER BY score DESC, name, id);
	RETURN page_of('windows', entries, top, skip);
END
$$;

CALL declare_tool('ai_search_windows', $$
	Find the ERP windows (screens) that your role can open.
$$);

-- By its id, or any of its names.  A window that cannot be opened is not told from one that does not exist.
CREATE FUNCTION find_window(wanted text) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ids		numeric[];
	nearest	text;
BEGIN
	wanted := lower(btrim(regexp_replace(wanted, '\s+', ' ', 'g'), ' "'));
	PERFORM require_given(wanted, 'window_name');
	ids := ARRAY(
		WITH named AS MATERIALIZED (
			SELECT id FROM named_windows() WHERE wanted IN (id::text, lower(name), lower(base_name)))
		SELECT id FROM named, opening_tab(id) ORDER BY id);

	IF cardinality(ids) = 0 THEN
		nearest := tool_search_windows(wanted, 1, 0) #>> '{windows,0,name}';
		PERFORM fail('undefined_object', format('there is no window "%s" that you can open', wanted),
			concat('Perhaps you meant "' || nearest || '". ', 'ai_search_windows() finds windows.'));
	ELSIF cardinality(ids) > 1 THEN
		PERFORM fail('ambiguous_parameter', format('several windows are named "%s"', wanted),
			format('Give one of the ids %s.', array_to_string(ids, ', ')));
	END IF;
	RETURN ids[1];
END
$$;

CREATE FUNCTION name_of_window(window_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN name FROM named_windows() WHERE id = window_id;
END
$$;

-- Of a window's tabs, the first with this id, name or table; the very first if none is wanted.
CREATE FUNCTION find_tab(tabs window_tab[], wanted text) RETURNS window_tab
LANGUAGE plpgsql STABLE AS $$
DECLARE
	tab			window_tab;
	base_name	text;
BEGIN
	FOREACH tab IN ARRAY tabs LOOP
		SELECT name INTO base_name FROM ad_tab WHERE ad_tab_id = tab.id;
		IF wanted IS NULL
		   OR lower(btrim(wanted)) IN (tab.id::text, lower(tab.name), lower(base_name), lower(tab.table_name))
		THEN
			RETURN tab;
		END IF;
	END LOOP;
	PERFORM fail('undefined_object', format('the window has no tab "%s" that you may read', wanted),
		(SELECT format('Choose from %s.', string_agg(name, ', ')) FROM unnest(tabs)));
	RETURN NULL;
END
$$;

CREATE TYPE window_field AS (label text, model model_column, is_mandatory boolean, display_logic text, sort_no numeric);

-- The fields that a tab displays, in order.  A field may have another type than its column, or refer elsewhere.
CREATE FUNCTION fields_of(tab window_tab) RETURNS SETOF window_field
LANGUAGE plpgsql STABLE AS $$
DECLARE
	columns		model_column[] := ARRAY(SELECT columns_of(tab.table_id, tab.table_name));
	column_ids	numeric[] := ARRAY(SELECT ad_column_id FROM unnest(columns));
	field		tab_field;
	model		model_column;
BEGIN
	FOR field IN SELECT * FROM fields_for_role(tab.window_id, tab.id) WHERE is_displayed ORDER BY seq_no, field_id LOOP
		model := columns[array_position(column_ids, field.column_id)];
		CONTINUE WHEN model.name IS NULL;
		model.is_masked := model.is_masked OR field.is_obscured;
		IF field.reference_id IS NOT NULL THEN
			model.reference_id := field.reference_id;
			model.value_id := coalesce(field.value_id, model.value_id);
			model.type := type_name(model.reference_id);
			model.foreign_table := readable_target(model.name, model.reference_id, model.value_id);
		END IF;
		RETURN NEXT ROW(field.label, model, field.is_mandatory, field.display_logic, field.sort_no)::window_field;
	END LOOP;
END
$$;

CREATE FUNCTION tool_describe_window(window_name text, tab text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
	window_id	numeric := find_window(window_name);
	tabs		window_tab[] := ARRAY(SELECT tabs_of(window_id));
	chosen		window_tab := find_tab(tabs, tab);
	fields		json[];
	entries		json[];
BEGIN
	fields := ARRAY(
		SELECT json_build_object(
			'label', label, 'column', (model).name, 'type', (model).type, 'foreign_table', (model).foreign_table,
			'mandatory', nullif(is_mandatory, false), 'display_logic', shown_sql(display_logic),
			'masked', nullif((model).is_masked, false), 'virtual', nullif((model).sql_type IS NULL, false))
		  FROM fields_of(chosen));
	entries := ARRAY(
		SELECT json_build_object(
			'name', name, 'table', table_name, 'level', level, 'filter', shown_sql(filter),
			'link_column', link_column, 'fields', CASE WHEN id = chosen.id THEN fields END)
		  FROM unnest(tabs));
	RETURN json_build_object('id', id, 'name', name, 'description', description, 'help', help, 'is_sales', is_sales,
							 'tabs', entries)
	  FROM named_windows() WHERE id = window_id;
END
$$;

CALL declare_tool('ai_describe_window', $$
	Get a window's tabs, their tables and filters, and one tab's fields.
	window_name: Its name or id.
	tab: The first by default.
$$);
