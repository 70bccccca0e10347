-- Which tabs, fields and report parameters the ERP would show the caller.
--
-- A window is a list of tabs, each on one table; a tab's "level" makes it a
-- child of the nearest earlier tab a level up.  Three things keep a tab or a
-- field from a login: the role's flags, its display logic (dictionary/logic.c),
-- and the tenant's customizations (policy/customization.c), in which a NULL
-- leaves the dictionary's value as it is.  Everything that speaks of windows
-- asks here, so that all agree.

-- The customizations in force for one window or process, or with NULL for all.
CREATE FUNCTION customized_windows(window_id integer)
RETURNS TABLE (ad_window_id numeric, name text, description text, help text)
LANGUAGE c STABLE ROWS 1
AS 'MODULE_PATHNAME', 'aig_customized_windows';

CREATE FUNCTION customized_tabs(window_id integer)
RETURNS TABLE (ad_tab_id numeric, ad_role_id numeric, ad_user_id numeric, name text, displaylogic text,
			   isreadonly text, readonlylogic text, whereclause text, orderbyclause text)
LANGUAGE c STABLE ROWS 1
AS 'MODULE_PATHNAME', 'aig_customized_tabs';

CREATE FUNCTION customized_fields(window_id integer)
RETURNS TABLE (ad_tab_id numeric, ad_field_id numeric, name text, isdisplayed text, displaylogic text, isreadonly text,
			   readonlylogic text, ismandatory text, seqno numeric, sortno numeric, ad_reference_id numeric,
			   ad_reference_value_id numeric)
LANGUAGE c STABLE ROWS 1
AS 'MODULE_PATHNAME', 'aig_customized_fields';

CREATE FUNCTION customized_parameters(process_id integer)
RETURNS TABLE (ad_process_para_id numeric, name text, isdisplayed text, displaylogic text, readonlylogic text,
			   ismandatory text, defaultvalue text, defaultvalue2 text)
LANGUAGE c STABLE ROWS 1
AS 'MODULE_PATHNAME', 'aig_customized_parameters';

-- NULL if it depends on the record; "in_doubt" if on a test of the user or the role that we cannot decide.
CREATE FUNCTION logic_value(logic text, in_doubt boolean) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_logic_value';

-- Does this display logic hide its subject, whatever the record?
CREATE FUNCTION logic_hides(logic text) RETURNS boolean
LANGUAGE sql STABLE
RETURN logic_value(logic, in_doubt => false) IS FALSE;

-- Does this read-only logic lock its subject, whatever the record?
CREATE FUNCTION logic_locks(logic text) RETURNS boolean
LANGUAGE sql STABLE
RETURN logic_value(logic, in_doubt => true) IS TRUE;

-- A customization adds to a tab's filter, and cannot replace it.
CREATE FUNCTION joined_filters(own text, added text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE
	WHEN coalesce(btrim(added), '') = '' THEN own
	WHEN coalesce(btrim(own), '') = '' THEN added
	ELSE '(' || own || ') AND (' || added || ')' END;

-- A tab, and all that are reached through it: those that follow it, up to the next that is no deeper.
CREATE FUNCTION tab_and_descendants(tab_id numeric) RETURNS SETOF numeric
LANGUAGE plpgsql STABLE ROWS 2 AS $$
BEGIN
	RETURN NEXT tab_id;
	RETURN QUERY
		WITH following AS (
			SELECT later.ad_tab_id, bool_and(later.tablevel > top.tablevel) OVER (ORDER BY later.seqno) AS is_below
			  FROM ad_tab top JOIN ad_tab later USING (ad_window_id)
			 WHERE top.ad_tab_id = tab_id AND later.isactive = 'Y' AND later.seqno > top.seqno)
		SELECT ad_tab_id::numeric FROM following WHERE is_below;
END
$$;

-- The tabs of a window that display logic keeps from the caller.
CREATE FUNCTION hidden_tabs(window_id numeric) RETURNS numeric[]
LANGUAGE plpgsql STABLE COST 1000 AS $$
BEGIN
	RETURN ARRAY(
		SELECT tab_and_descendants(tab.ad_tab_id)
		  FROM ad_tab tab LEFT JOIN customized_tabs(window_id::integer) custom USING (ad_tab_id)
		 WHERE tab.ad_window_id = window_id AND tab.isactive = 'Y'
		   AND logic_hides(coalesce(custom.displaylogic, tab.displaylogic)));
END
$$;

-- A table's AccessLevel has a bit for each letter of a role's UserLevel: System, Client and Organization.
CREATE FUNCTION access_level_bits(user_level text) RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN 4 * (user_level ~ 'S')::integer + 2 * (user_level ~ 'C')::integer + (user_level ~ 'O')::integer;

-- The tabs that the ERP would show the caller, if the role could open their windows.
CREATE FUNCTION tabs_for_role()
RETURNS TABLE (ad_tab_id numeric, ad_window_id numeric, ad_table_id numeric, table_name text)
LANGUAGE sql STABLE AS $$
	SELECT tab.ad_tab_id, tab.ad_window_id, t.ad_table_id, t.tablename
	  FROM ad_tab tab JOIN ad_table t USING (ad_table_id)
	 WHERE tab.isactive = 'Y' AND t.isactive = 'Y'
	   AND (tab.isinfotab IS DISTINCT FROM 'Y' OR (SELECT login_variable('#ShowAcct') = 'Y'))
	   AND (tab.isadvancedtab IS DISTINCT FROM 'Y' OR (SELECT login_variable('#ShowAdvanced') = 'Y'))
	   AND t.accesslevel::integer & (SELECT access_level_bits(login_variable('#User_Level'))) <> 0
	   AND tab.ad_tab_id <> ALL (hidden_tabs(tab.ad_window_id))
$$;

-- Older releases of the ERP lack some columns; those are read through JSON.
CREATE FUNCTION tab_is_read_only(tab_id numeric) RETURNS boolean
LANGUAGE sql STABLE AS $$
	SELECT coalesce(custom.isreadonly, tab.isreadonly) = 'Y'
		   OR logic_locks(coalesce(custom.readonlylogic, to_jsonb(tab) ->> 'readonlylogic'))
	  FROM ad_tab tab
	  LEFT JOIN customized_tabs(tab.ad_window_id::integer) custom ON custom.ad_tab_id = tab.ad_tab_id
	 WHERE tab.ad_tab_id = tab_id
$$;

CREATE TYPE tab_field AS (
	field_id		numeric,
	column_id		numeric,
	label			text,
	seq_no			numeric,
	sort_no			numeric,
	reference_id	numeric,	-- these two are NULL where the column's hold
	value_id		numeric,
	is_mandatory	boolean,
	display_logic	text,
	is_obscured		boolean,	-- the window shows stars for some or all of its value
	is_displayed	boolean,
	is_withdrawn	boolean,	-- it would be displayed, but for a customization
	is_locked		boolean		-- a customization makes it read-only
);

-- All of a tab's fields, displayed or not.
CREATE FUNCTION fields_for_role(window_id numeric, tab_id numeric) RETURNS SETOF tab_field
LANGUAGE sql STABLE AS $$
	SELECT f.ad_field_id, f.ad_column_id, coalesce(custom.name, trl.name, f.name),
		   coalesce(nullif(custom.seqno, 0), f.seqno),
		   CASE WHEN custom.sortno > 0 THEN custom.sortno ELSE f.sortno END,
		   coalesce(custom.ad_reference_id, f.ad_reference_id),
		   coalesce(custom.ad_reference_value_id, f.ad_reference_value_id),
		   coalesce(custom.ismandatory, f.ismandatory, c.ismandatory) = 'Y',
		   coalesce(custom.displaylogic, f.displaylogic),
		   f.isencrypted = 'Y' OR f.obscuretype IS NOT NULL,
		   displayed.as_customized,
		   displayed.as_defined AND NOT displayed.as_customized,
		   custom.isreadonly IS NOT DISTINCT FROM 'Y' OR logic_locks(custom.readonlylogic)
	  FROM ad_field f
	  JOIN ad_column c USING (ad_column_id)
	  LEFT JOIN ad_field_trl trl ON trl.ad_field_id = f.ad_field_id AND trl.ad_language = (SELECT call_language())
	  LEFT JOIN customized_fields(window_id::integer) custom
			 ON custom.ad_tab_id = f.ad_tab_id AND custom.ad_field_id = f.ad_field_id,
		   LATERAL (SELECT f.isdisplayed = 'Y' AND NOT logic_hides(f.displaylogic) AS as_defined,
						   coalesce(custom.isdisplayed, f.isdisplayed) = 'Y'
						   AND NOT logic_hides(coalesce(custom.displaylogic, f.displaylogic)) AS as_customized
				   ) displayed
	 WHERE f.ad_tab_id = tab_id AND f.isactive = 'Y'
	   AND (f.isadvancedfield IS DISTINCT FROM 'Y' OR (SELECT login_variable('#ShowAdvanced') = 'Y'))
$$;

-- The columns of a table that customizations keep the caller from entering, in all the windows that it can
-- write in.
CREATE FUNCTION locked_columns(table_id numeric) RETURNS numeric[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF NOT EXISTS (SELECT FROM customized_windows(NULL)) THEN
		RETURN '{}'::numeric[];
	END IF;
	RETURN ARRAY(
		WITH tab AS MATERIALIZED (
			SELECT ad_window_id, ad_tab_id FROM tabs_for_role()
			 WHERE ad_table_id = table_id AND can_write_in_window(ad_window_id::integer)
			   AND NOT tab_is_read_only(ad_tab_id))
		SELECT f.column_id
		  FROM tab, fields_for_role(tab.ad_window_id, tab.ad_tab_id) f
		 WHERE f.is_displayed OR f.is_withdrawn
		 GROUP BY f.column_id
		HAVING bool_and(f.is_withdrawn OR f.is_locked));
END
$$;

-- The windows that the caller can open, in which a table has a tab.
CREATE FUNCTION windows_of(table_id numeric) RETURNS TABLE (id numeric, name text, filter text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		WITH first_tab AS (
			SELECT DISTINCT ON (tab.ad_window_id) tab.ad_window_id, tab.ad_tab_id, tab.whereclause,
				   min(tab.tablevel) OVER (PARTITION BY tab.ad_window_id) AS level
			  FROM tabs_for_role() shown JOIN ad_tab tab USING (ad_tab_id)
			 WHERE shown.ad_table_id = table_id AND can_open('window', shown.ad_window_id::integer)
			 ORDER BY tab.ad_window_id, tab.seqno)
		SELECT w.ad_window_id, coalesce(renamed.name, trl.name, w.name)::text,
			   shown_sql(joined_filters(tab.whereclause, custom.whereclause))
		  FROM first_tab tab
		  JOIN ad_window w USING (ad_window_id)
		  LEFT JOIN ad_window_trl trl ON trl.ad_window_id = w.ad_window_id AND trl.ad_language = call_language()
		  LEFT JOIN customized_windows(w.ad_window_id::integer) renamed ON true
		  LEFT JOIN customized_tabs(w.ad_window_id::integer) custom ON custom.ad_tab_id = tab.ad_tab_id
		 WHERE w.isactive = 'Y'
		 ORDER BY tab.level, w.ad_window_id;
END
$$;

-- A report's parameters.  One that the caller could not see or change in the ERP is fixed at its default.
CREATE FUNCTION parameters_for_role(process_id numeric)
RETURNS TABLE (columnname text, name text, seqno numeric, ad_reference_id numeric, ad_reference_value_id numeric,
			   ismandatory text, isrange text, defaultvalue text, defaultvalue2 text, is_fixed boolean, query text)
LANGUAGE sql STABLE AS $$
	SELECT p.columnname, coalesce(custom.name, p.name), p.seqno, p.ad_reference_id, p.ad_reference_value_id,
		   coalesce(custom.ismandatory, p.ismandatory), p.isrange, usual.low, usual.high,
		   coalesce(nullif(usual.low, '-1'), usual.high) IS NOT NULL
		   AND (custom.isdisplayed IS NOT DISTINCT FROM 'N'
				OR logic_hides(coalesce(custom.displaylogic, to_jsonb(p) ->> 'displaylogic'))
				OR logic_locks(coalesce(custom.readonlylogic, to_jsonb(p) ->> 'readonlylogic'))),
		   nullif(btrim(to_jsonb(p) ->> 'query'), '')
	  FROM ad_process_para p
	  LEFT JOIN customized_parameters(process_id::integer) custom USING (ad_process_para_id),
		   LATERAL (SELECT coalesce(custom.defaultvalue, p.defaultvalue) AS low,
						   coalesce(custom.defaultvalue2, p.defaultvalue2) AS high) usual
	 WHERE p.ad_process_id = process_id AND p.isactive = 'Y'
$$;
