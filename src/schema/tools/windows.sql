-- ai_search_windows and ai_describe_window.

CREATE TYPE window_tab AS (
	id				numeric,
	name			text,
	level			numeric,
	table_id		numeric,
	table_name		text,
	filter			text,
	order_by		text,
	parent_id		numeric,
	link_column		text,	-- holds the parent's parent_column
	parent_column	text
);

-- The tabs that the caller gets, in order.  A tab's parent is the nearest
-- earlier one a level up.  A tab with no link and no filter, as a product's
-- bills of materials may be, is linked by the column named after that parent.
CREATE FUNCTION tabs_of(window_id numeric) RETURNS SETOF window_tab
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		SELECT tab.ad_tab_id, coalesce(trl.name, tab.name)::text, tab.tablevel, tab.ad_table_id, shown.table_name,
			   tab.whereclause::text, tab.orderbyclause::text, parent.ad_tab_id, link.columnname::text,
			   coalesce((SELECT columnname FROM ad_column WHERE ad_column_id = tab.parent_column_id), link.columnname)::text
		  FROM tabs_for_role() shown
		  JOIN ad_tab tab USING (ad_tab_id)
		  LEFT JOIN ad_tab_trl trl ON trl.ad_tab_id = tab.ad_tab_id AND trl.ad_language = call_language()
		  LEFT JOIN LATERAL (
			SELECT p.ad_tab_id, t.tablename FROM ad_tab p JOIN ad_table t USING (ad_table_id)
			 WHERE p.ad_window_id = window_id AND p.isactive = 'Y' AND p.seqno < tab.seqno AND p.tablevel = tab.tablevel - 1
			 ORDER BY p.seqno DESC LIMIT 1) parent ON true
		  LEFT JOIN LATERAL (
			SELECT c.columnname
			  FROM (SELECT *, count(*) FILTER (WHERE isparent = 'Y') OVER () AS parents
					  FROM ad_column WHERE ad_table_id = tab.ad_table_id AND isactive = 'Y') c
			 WHERE parent.ad_tab_id IS NOT NULL
			   AND coalesce(c.ad_column_id = tab.ad_column_id,
							CASE c.parents WHEN 0 THEN tab.whereclause IS NULL AND c.iskey = 'N' AND c.columnname = parent.tablename || '_ID'
										   ELSE c.isparent = 'Y' AND (c.parents = 1 OR c.columnname = parent.tablename || '_ID') END)) link ON true
		 WHERE shown.ad_window_id = window_id AND table_refusal(shown.table_name) IS NULL
		 ORDER BY tab.seqno, tab.ad_tab_id;
END
$$;

-- Those that the role can open and whose first tab the caller may read.
CREATE FUNCTION open_windows() RETURNS TABLE (id numeric, name text, base_name text, description text, table_name text, filter text)
LANGUAGE sql STABLE AS $$
	SELECT w.ad_window_id, coalesce(trl.name, w.name)::text, w.name::text, coalesce(trl.description, w.description)::text,
		   shown.table_name, first.whereclause::text
	  FROM ad_window w
	  LEFT JOIN ad_window_trl trl ON trl.ad_window_id = w.ad_window_id AND trl.ad_language = call_language(),
		   LATERAL (SELECT ad_tab_id, whereclause FROM ad_tab
					 WHERE ad_window_id = w.ad_window_id AND isactive = 'Y' ORDER BY seqno LIMIT 1) first,
		   LATERAL (SELECT table_name FROM tabs_for_role()
					 WHERE ad_tab_id = first.ad_tab_id LIMIT 1) shown
	 WHERE w.isactive = 'Y' AND can_open('window', w.ad_window_id::integer)
	   AND table_refusal(shown.table_name) IS NULL
$$;

-- How well a name and its other words fit a search; 0 for not at all.
CREATE FUNCTION fit(search text, name text, other_words text) RETURNS float8
LANGUAGE sql STABLE
RETURN (SELECT CASE WHEN search IS NULL THEN 1
					ELSE (strpos(lower(name), lower(search)) > 0)::integer / 10.0 + max(
						(SELECT count(*) FROM unnest(has) s WHERE s = ANY (wanted)) * (1 + 1.0 / greatest(cardinality(has), 1))
						+ (SELECT count(*) FROM unnest(stems(stemmer, other_words)) s WHERE s = ANY (wanted)) / 4.0) END
		  FROM (SELECT 'english'::regconfig UNION SELECT call_stemmer()) languages(stemmer),
			   stems(stemmer, left(search, 1000)) wanted, stems(stemmer, name) has);

-- A page of a list of JSON objects, as the fields of a result.
CREATE FUNCTION page_of(field text, entries json[], top integer, skip integer) RETURNS json
LANGUAGE sql IMMUTABLE
RETURN (SELECT json_build_object(field, entries[first + 1 : first + size],
								 'next_skip', CASE WHEN first + size < cardinality(entries) THEN first + size END)
		  FROM (VALUES (least(greatest(skip, 0), 100000), page_size(top, 20))) page(first, size));

CREATE FUNCTION tool_search_windows(search text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	search := nullif(btrim(search), '');
	RETURN page_of('windows', ARRAY(
		SELECT json_build_object('id', id, 'name', name, 'description', description, 'table', w.table_name,
								 'filter', shown_sql(w.filter))
		  FROM open_windows() w
		  LEFT JOIN (SELECT table_name, sum(strength) AS strength FROM vocabulary_hits(search) GROUP BY 1) v USING (table_name),
			   LATERAL (SELECT fit(search, name, concat_ws(' ', nullif(base_name, name), description)) + coalesce(strength, 0) / 2) f(score)
		 WHERE score > 0 ORDER BY score DESC, name, id), top, skip);
END
$$;

CALL declare_tool('ai_search_windows', $$
	Find the ERP windows (screens) that your role can open.
$$);

-- A window that cannot be opened is not told from one that does not exist.
CREATE FUNCTION find_window(wanted text) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ids numeric[];
BEGIN
	wanted := lower(btrim(regexp_replace(wanted, '\s+', ' ', 'g'), ' "'));
	PERFORM require_given(wanted, 'window_name');
	ids := ARRAY(SELECT ad_window_id FROM ad_window WHERE wanted IN (ad_window_id::text, lower(name))
				 UNION
				 SELECT ad_window_id FROM ad_window_trl WHERE ad_language = call_language() AND wanted = lower(name));
	ids := ARRAY(SELECT id FROM open_windows() WHERE id = ANY (ids) ORDER BY id);
	IF cardinality(ids) = 0 THEN
		PERFORM fail('undefined_object', format('there is no window "%s" that you can open', wanted), concat(
			'Perhaps you meant "' || (tool_search_windows(wanted, 1, 0) #>> '{windows,0,name}') || '". ',
			'ai_search_windows() finds windows.'));
	ELSIF cardinality(ids) > 1 THEN
		PERFORM fail('ambiguous_parameter', format('several windows are named "%s"', wanted),
			format('Give one of the ids %s.', array_to_string(ids, ', ')));
	END IF;
	RETURN ids[1];
END
$$;

-- The first tab if none is named.
CREATE FUNCTION find_tab(window_id numeric, wanted text) RETURNS window_tab
LANGUAGE plpgsql STABLE AS $$
DECLARE
	tab window_tab;
BEGIN
	SELECT t.* INTO tab FROM tabs_of(window_id) t JOIN ad_tab base ON base.ad_tab_id = t.id
	 WHERE wanted IS NULL OR lower(btrim(wanted)) IN (t.id::text, lower(t.name), lower(base.name), lower(t.table_name))
	 ORDER BY base.seqno LIMIT 1;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('the window has no tab "%s" that you may read', wanted),
			(SELECT format('Choose from %s.', string_agg(name, ', ')) FROM tabs_of(window_id)));
	END IF;
	RETURN tab;
END
$$;

-- The fields that a tab shows, in order.  A field may refer elsewhere than its column.
CREATE FUNCTION fields_of(tab window_tab)
RETURNS TABLE (label text, model model_column, is_mandatory boolean, display_logic text, sort_no numeric)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	field record;
BEGIN
	FOR field IN
		SELECT coalesce(trl.name, f.name) AS label, m, f.ad_reference_id, f.ad_reference_value_id, f.displaylogic, f.sortno,
			   coalesce(f.ismandatory, c.ismandatory) = 'Y' AS is_mandatory, f.isencrypted = 'Y' OR f.obscuretype IS NOT NULL AS is_obscured
		  FROM ad_field f JOIN columns_of(tab.table_id, tab.table_name) m USING (ad_column_id)
		  JOIN ad_column c USING (ad_column_id)
		  LEFT JOIN ad_field_trl trl ON trl.ad_field_id = f.ad_field_id AND trl.ad_language = call_language()
		 WHERE f.ad_tab_id = tab.id AND f.isactive = 'Y' AND f.isdisplayed = 'Y'
		   AND (f.isadvancedfield IS DISTINCT FROM 'Y' OR (SELECT login_variable('#ShowAdvanced') = 'Y'))
		 ORDER BY f.seqno, f.ad_field_id
	LOOP
		model := field.m;
		model.is_masked := model.is_masked OR field.is_obscured;
		IF field.ad_reference_id IS NOT NULL THEN
			model.reference_id := field.ad_reference_id;
			model.value_id := coalesce(field.ad_reference_value_id, model.value_id);
			model.type := type_name(model.reference_id);
			model.foreign_table := (SELECT target FROM referenced_table(model.name, model.reference_id, model.value_id) target
									 WHERE table_refusal(target) IS NULL);
		END IF;
		SELECT field.label, field.is_mandatory, field.displaylogic, field.sortno INTO label, is_mandatory, display_logic, sort_no;
		RETURN NEXT;
	END LOOP;
END
$$;

CREATE FUNCTION tool_describe_window(window_name text, tab text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
	window_id	numeric := find_window(window_name);
	chosen		window_tab := find_tab(window_id, tab);
	fields		json[] := ARRAY(
		SELECT json_build_object(
			'label', label, 'column', (model).name, 'type', (model).type, 'foreign_table', (model).foreign_table,
			'mandatory', nullif(is_mandatory, false), 'display_logic', shown_sql(display_logic),
			'masked', nullif((model).is_masked, false), 'virtual', nullif((model).sql_type IS NULL, false))
		  FROM fields_of(chosen));
BEGIN
	RETURN json_build_object(
		'id', window_id, 'name', coalesce(trl.name, w.name), 'description', coalesce(trl.description, w.description),
		'help', coalesce(trl.help, w.help), 'is_sales', w.issotrx = 'Y',
		'tabs', ARRAY(SELECT json_build_object('name', t.name, 'table', t.table_name, 'level', t.level,
											   'filter', shown_sql(t.filter), 'link_column', t.link_column,
											   'fields', CASE WHEN t.id = chosen.id THEN fields END)
						FROM tabs_of(window_id) t))
	  FROM ad_window w
	  LEFT JOIN ad_window_trl trl ON trl.ad_window_id = w.ad_window_id AND trl.ad_language = call_language()
	 WHERE w.ad_window_id = window_id;
END
$$;

CALL declare_tool('ai_describe_window', $$
	Get a window's tabs with their tables and filters, and the fields of one tab.
	window_name: Its name or id.
	tab: The tab whose fields you want; the first by default.
$$);
