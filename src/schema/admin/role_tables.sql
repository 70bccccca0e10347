-- The tables that an agent gets when none are named.
--
-- The ERP restricts most roles through their windows, of which SQL knows
-- nothing.  So the list is drawn from what the role can open, in four steps:
--
--	1. The tables that its windows, info windows and reports show.
--	2. The tables that those refer to, and the translations of both.
--	3. Less the columns whose fields a customization has withdrawn.
--	4. The tables and views that follow from these: see implied_tables.sql.
--
-- A grant is for all rows of a table.  A tab whose filter rests on the user or
-- the role, which we call "personal", therefore opens nothing.  A table that
-- the role has only in personal or hidden tabs is "held back": no later step
-- brings it in either.
--
-- The functions that take no agent answer for the policy chosen by look_as().

-- Accounting facts, and the views that read them.
CREATE FUNCTION accounting_facts() RETURNS SETOF oid
LANGUAGE sql STABLE AS $$
	WITH RECURSIVE facts(relid) AS (
		SELECT to_regclass(sql_name(tablename))::oid FROM ad_table WHERE tablename ILIKE 'Fact\_%'
		UNION
		SELECT r.ev_class
		  FROM facts
		  JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = relid
		  JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid)
	SELECT relid FROM facts WHERE relid IS NOT NULL
$$;

-- The tables that the role's rules let it read.
CREATE FUNCTION permitted_tables() RETURNS TABLE (ad_table_id numeric, table_name text)
LANGUAGE sql STABLE AS $$
	SELECT ad_table_id, tablename FROM ad_table
	 WHERE isactive = 'Y' AND table_refusal(tablename) IS NULL
	   AND ((SELECT login_variable('#ShowAcct') = 'Y')
			OR to_regclass(sql_name(tablename)) NOT IN (SELECT accounting_facts()))
$$;

-- Does a filter rest on the user or the role?  Any variable of the login (#) or the role (+) does, except those
-- known not to.  So does one for a user or a role that is not among the "record_columns" of a parent tab, since
-- the ERP then takes the login's.
CREATE FUNCTION is_personal(filter text, record_columns text[] DEFAULT '{}') RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
	SELECT EXISTS (
		SELECT FROM regexp_matches(filter, '@([#+]?)(\w+)[^@]*@', 'g') variable,
					LATERAL (VALUES (variable[1], variable[2])) parts(prefix, name)
		 WHERE CASE prefix
			WHEN '' THEN name ~ '^(AD_User_|AD_Role_|SalesRep_ID$)' AND name <> ALL (record_columns)
			ELSE name !~ '^(AD_Client_|AD_Org_|(User_Org|AD_Language|Date)$)' END)
$$;

-- The columns of the record that a tab's variables come from.
CREATE FUNCTION parent_columns(tab_id numeric) RETURNS text[]
LANGUAGE sql STABLE AS $$
	WITH parent AS (
		SELECT earlier.ad_table_id
		  FROM ad_tab tab JOIN ad_tab earlier USING (ad_window_id)
		 WHERE tab.ad_tab_id = tab_id AND earlier.isactive = 'Y'
		   AND earlier.seqno < tab.seqno AND earlier.tablevel < tab.tablevel
		 ORDER BY earlier.seqno DESC LIMIT 1)
	SELECT ARRAY(SELECT columnname::text FROM parent JOIN ad_column USING (ad_table_id))
$$;

-- In all windows.  A filter that a customization adds for one role or user is personal whatever it says, and so
-- are the tabs below a personal one.
CREATE FUNCTION personal_tabs() RETURNS SETOF numeric
LANGUAGE sql STABLE AS $$
	WITH custom AS MATERIALIZED (
		SELECT w.ad_window_id, tab.* FROM customized_windows(NULL) w, customized_tabs(w.ad_window_id::integer) tab),
	filtered AS MATERIALIZED (
		SELECT tab.ad_tab_id, joined_filters(tab.whereclause, custom.whereclause) AS filter,
			   btrim(custom.whereclause) <> '' AND greatest(custom.ad_role_id, custom.ad_user_id) > 0 AS is_targeted
		  FROM ad_tab tab LEFT JOIN custom USING (ad_window_id, ad_tab_id)
		 WHERE tab.isactive = 'Y')
	SELECT tab_and_descendants(ad_tab_id) FROM filtered
	 WHERE is_targeted OR CASE WHEN filter ~ '@' THEN is_personal(filter, parent_columns(ad_tab_id)) END
$$;

-- The tables that are personal for everybody, such as AD_Note: the window that the ERP opens for one of their
-- rows shows only the user's own.  A role without that window must not get more of them than one with it.
CREATE FUNCTION personal_tables() RETURNS SETOF numeric
LANGUAGE sql STABLE AS $$
	SELECT ad_table_id
	  FROM ad_tab tab JOIN ad_table t USING (ad_table_id)
	 WHERE tab.isactive = 'Y' AND tab.ad_window_id = coalesce(t.ad_window_id, tab.ad_window_id)
	 GROUP BY ad_table_id
	HAVING bool_and(tab.ad_tab_id IN (SELECT personal_tabs()))
$$;

-- The tabs that open nothing: the personal ones, and those that show a personal table only in part, through a filter
-- or a link that rows may lack.  The log of a broadcast shows some notices, and must not open everybody's.
CREATE FUNCTION partial_tabs() RETURNS SETOF numeric
LANGUAGE sql STABLE AS $$
	SELECT personal_tabs()
	UNION
	SELECT tab.ad_tab_id
	  FROM ad_tab tab LEFT JOIN ad_column link USING (ad_column_id)
	 WHERE tab.ad_table_id IN (SELECT personal_tables()) AND (btrim(tab.whereclause) <> '' OR link.ismandatory = 'N')
$$;

-- A place where the role meets a table.
CREATE TYPE table_source AS (
	ad_table_id		numeric,
	rank			integer,	-- the lowest gives the reason that the administrator is shown
	reason			text,
	is_whole		boolean,	-- neither personal, partial nor hidden
	ad_window_id	numeric,
	ad_tab_id		numeric
);

CREATE FUNCTION window_sources() RETURNS SETOF table_source
LANGUAGE sql STABLE AS $$
	WITH open_window AS MATERIALIZED (
		SELECT ad_window_id, name FROM ad_window WHERE isactive = 'Y' AND can_open('window', ad_window_id::integer))
	SELECT tab.ad_table_id, 1, 'window ' || w.name, tab.ad_tab_id NOT IN (SELECT partial_tabs()),
		   w.ad_window_id, tab.ad_tab_id
	  FROM open_window w JOIN tabs_for_role() tab USING (ad_window_id)
	UNION ALL
	SELECT tab.ad_table_id, 1, 'window ' || w.name, false, w.ad_window_id, tab.ad_tab_id
	  FROM open_window w, unnest(hidden_tabs(w.ad_window_id)) hidden(ad_tab_id) JOIN ad_tab tab USING (ad_tab_id)
$$;

-- An info window shows the tables of its FROM clause.
CREATE FUNCTION info_window_sources() RETURNS SETOF table_source
LANGUAGE sql STABLE AS $$
	WITH info AS MATERIALIZED (
		SELECT name, fromclause,
			   NOT is_personal(concat_ws(' ', fromclause, whereclause, to_jsonb(i) ->> 'otherclause')) AS is_whole
		  FROM ad_infowindow i
		 WHERE isactive = 'Y' AND can_open('infowindow', ad_infowindow_id::integer))
	SELECT t.ad_table_id, 2, 'info window ' || info.name, info.is_whole, NULL::numeric, NULL::numeric
	  FROM info, regexp_split_to_table(upper(info.fromclause), '\W+') word
	  JOIN ad_table t ON upper(t.tablename) = word
$$;

-- A report is personal by its view's filter, or by a parameter that is fixed at the user or the role.
CREATE FUNCTION report_sources() RETURNS SETOF table_source
LANGUAGE sql STABLE AS $$
	SELECT v.ad_table_id, 3, 'report ' || p.name,
		   NOT is_personal(v.whereclause) AND NOT EXISTS (
				SELECT FROM parameters_for_role(p.ad_process_id) WHERE is_fixed AND is_personal(defaultvalue)),
		   NULL::numeric, NULL::numeric
	  FROM ad_process p JOIN ad_reportview v USING (ad_reportview_id)
	 WHERE p.isactive = 'Y' AND can_open('process', p.ad_process_id::integer)
$$;

-- The columns that a customization withdraws from one of these tabs, and that none of them displays.  Those
-- that tie rows together, or to their tenant and org, always stay.
CREATE FUNCTION withdrawn_columns(sources table_source[]) RETURNS SETOF numeric
LANGUAGE sql STABLE AS $$
	WITH tab AS (
		SELECT * FROM unnest(sources) WHERE is_whole AND ad_tab_id IS NOT NULL),
	customized_table AS (
		SELECT ad_table_id FROM tab WHERE ad_tab_id IN (SELECT ad_tab_id FROM customized_fields(NULL))),
	withdrawn AS (
		SELECT f.column_id AS ad_column_id
		  FROM tab, fields_for_role(tab.ad_window_id, tab.ad_tab_id) f
		 WHERE tab.ad_table_id IN (TABLE customized_table)
		 GROUP BY f.column_id
		HAVING bool_or(f.is_withdrawn) AND NOT bool_or(f.is_displayed))
	SELECT ad_column_id FROM withdrawn JOIN ad_column USING (ad_column_id)
	 WHERE iskey = 'N' AND isparent = 'N' AND columnname NOT IN ('AD_Client_ID', 'AD_Org_ID')
$$;

CREATE TYPE role_table AS (
	table_name		text,
	reason			text,	-- the first found; NULL for a table that is held back
	hidden_columns	text[]
);

-- What lies behind the role's windows, info windows and reports.
CREATE FUNCTION tables_behind() RETURNS SETOF role_table
LANGUAGE plpgsql STABLE AS $$
DECLARE
	sources		table_source[] := ARRAY(SELECT window_sources()) || ARRAY(SELECT info_window_sources())
								  || ARRAY(SELECT report_sources());
	withdrawn	numeric[] := ARRAY(SELECT withdrawn_columns(sources));
	held_back	numeric[] := ARRAY(
		SELECT ad_table_id FROM unnest(sources) UNION SELECT personal_tables()
		EXCEPT SELECT ad_table_id FROM unnest(sources) WHERE is_whole);
	reach		role_table[];
BEGIN
	reach := ARRAY(
		WITH permitted AS MATERIALIZED (
			SELECT * FROM permitted_tables()),
		eligible AS (
			SELECT * FROM permitted WHERE ad_table_id <> ALL (held_back)),
		shown AS MATERIALIZED (
			SELECT DISTINCT ON (ad_table_id) ad_table_id, table_name, reason
			  FROM unnest(sources) JOIN eligible USING (ad_table_id)
			 WHERE is_whole
			 ORDER BY ad_table_id, rank, reason),
		referenced AS MATERIALIZED (
			SELECT CASE WHEN is_list(c.ad_reference_id) THEN 'AD_Ref_List'
						ELSE referenced_table(c.columnname, c.ad_reference_id, c.ad_reference_value_id)
				   END AS table_name,
				   min(format('referenced by %s.%s', shown.table_name, c.columnname)) AS reason
			  FROM shown JOIN ad_column c USING (ad_table_id)
			 WHERE c.isactive = 'Y' AND c.ad_column_id <> ALL (withdrawn)
			 GROUP BY c.columnname, c.ad_reference_id, c.ad_reference_value_id),
		reached AS (
			SELECT table_name, 1 AS step, reason FROM shown
			UNION ALL
			SELECT table_name, 2, reason FROM referenced JOIN eligible USING (table_name)),
		translation AS (
			SELECT trl.table_name, 3 AS step, 'translates ' || base.table_name AS reason
			  FROM (SELECT DISTINCT table_name FROM reached) base
			  JOIN eligible trl ON upper(trl.table_name) = upper(base.table_name || '_Trl')),
		granted AS (
			SELECT DISTINCT ON (table_name) table_name, reason
			  FROM (TABLE reached UNION ALL TABLE translation) found
			 ORDER BY table_name, step, reason),
		hidden AS (
			SELECT table_name, array_agg(columnname::text) AS columns
			  FROM ad_column JOIN permitted USING (ad_table_id)
			 WHERE ad_column_id = ANY (withdrawn)
			 GROUP BY table_name)
		SELECT (table_name, reason, coalesce(columns, '{}'))::role_table
		  FROM granted LEFT JOIN hidden USING (table_name)
		UNION ALL
		SELECT (table_name, NULL, NULL)::role_table FROM permitted WHERE ad_table_id = ANY (held_back));

	RETURN QUERY SELECT * FROM unnest(with_implied_tables(reach, shown_in_full => ARRAY(
		SELECT ad_table_id FROM unnest(sources) WHERE is_whole
		EXCEPT SELECT ad_table_id FROM ad_column WHERE ad_column_id = ANY (withdrawn))));
END
$$;

-- What any of several roles gets, from what each gets.
CREATE FUNCTION merged_tables(of_each role_table[]) RETURNS SETOF role_table
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
	RETURN QUERY
		WITH reach AS (
			SELECT table_name, count(reason) AS roles,
				   (array_agg(reason ORDER BY ordinality) FILTER (WHERE reason IS NOT NULL))[1] AS reason
			  FROM unnest(of_each) WITH ORDINALITY
			 GROUP BY table_name),
		hiding AS MATERIALIZED (
			SELECT table_name, column_name, count(*) AS roles
			  FROM unnest(of_each), unnest(hidden_columns) column_name
			 GROUP BY table_name, column_name)
		SELECT table_name, reason,
			   ARRAY(SELECT column_name FROM hiding
					  WHERE hiding.table_name = reach.table_name AND hiding.roles = reach.roles ORDER BY 1)
		  FROM reach;
END
$$;

-- The same for some of an agent's roles.
CREATE FUNCTION tables_behind_roles(a agent, role_ids integer[]) RETURNS SETOF role_table
LANGUAGE plpgsql AS $$
DECLARE
	role_id		integer;
	of_each		role_table[] := '{}'::role_table[];
BEGIN
	FOREACH role_id IN ARRAY role_ids LOOP
		PERFORM look_as(erp_schema(), a.ad_user_id, role_id, '{*}', NULL);
		of_each := of_each || ARRAY(SELECT tables_behind());
	END LOOP;
	RETURN QUERY SELECT * FROM merged_tables(of_each);
END
$$;

-- Does the ERP have rules for this user alone?  See policy/own_rules.c.
CREATE FUNCTION has_own_rules() RETURNS boolean
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_has_own_rules';

-- The dictionary's display and read-only logic that asks about the login.
CREATE FUNCTION login_logic() RETURNS text[]
LANGUAGE sql STABLE AS $$
	SELECT ARRAY(
		SELECT DISTINCT logic
		  FROM (SELECT displaylogic::text FROM ad_tab
				UNION ALL
				SELECT displaylogic FROM ad_field
				UNION ALL
				SELECT unnest(ARRAY[p ->> 'displaylogic', p ->> 'readonlylogic'])
				  FROM ad_process_para, to_jsonb(ad_process_para) p) written(logic)
		 WHERE logic ~ '@[#+$]')
$$;

-- All that tables_behind() takes from the user, given login_logic().  Under one role, users who are alike in this get
-- the same tables.
CREATE FUNCTION user_likeness(dictionary_logic text[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF has_own_rules() THEN
		RETURN 'user ' || login_variable('#AD_User_ID');
	END IF;
	RETURN ARRAY(
		SELECT logic_value(logic, in_doubt => false)
		  FROM (SELECT unnest(dictionary_logic)
				UNION ALL
				SELECT displaylogic FROM customized_tabs(NULL)
				UNION ALL
				SELECT displaylogic FROM customized_fields(NULL)
				UNION ALL
				SELECT unnest(ARRAY[displaylogic, readonlylogic]) FROM customized_parameters(NULL)) written(logic)
	)::text;
END
$$;

-- A table as an agent's list has it: "C_Order", or "C_Order:DocumentNo,..." with the columns that it may read.
CREATE FUNCTION list_entry(t role_table) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF t.hidden_columns = '{}' THEN
		RETURN t.table_name;
	END IF;
	RETURN t.table_name || ':' || coalesce(string_agg(c.columnname, ',' ORDER BY c.columnname COLLATE "C"), '')
	  FROM ad_table JOIN ad_column c USING (ad_table_id)
	 WHERE tablename = t.table_name AND c.columnname <> ALL (t.hidden_columns);
END
$$;
