-- What the Application Dictionary says by convention, not in a column.
--
-- The bodies are strings, so that nothing depends on an ERP table.

-- The table that a column refers to, as the dictionary spells it, or NULL.
CREATE FUNCTION referenced_table(column_name text, reference_id numeric, value_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target text;
BEGIN
	IF reference_id IN (18, 30, 200162, 200163, 200233, 200235) AND value_id IS NOT NULL THEN
		SELECT t.tablename INTO target FROM ad_ref_table r JOIN ad_table t USING (ad_table_id)
		 WHERE r.ad_reference_id = value_id AND r.isactive = 'Y';
	ELSE
		target := CASE
			WHEN reference_id IN (19, 30, 200234, 200235) THEN left(column_name, -3)
			WHEN reference_id = 21 THEN 'C_Location'
			WHEN reference_id = 25 THEN 'C_ValidCombination'
			WHEN reference_id = 31 THEN 'M_Locator'
			WHEN reference_id = 32 AND column_name <> 'BinaryData' THEN 'AD_Image'
			WHEN reference_id = 33 THEN 'S_ResourceAssignment'
			WHEN reference_id = 35 THEN 'M_AttributeSetInstance'
			WHEN reference_id = 53370 THEN 'AD_Chart'
			WHEN reference_id = 28 AND column_name = 'AD_OrgBP_ID' THEN 'AD_Org'
			WHEN reference_id = 28 AND column_name = 'C_ProjectType_ID' THEN 'C_ProjectType'
		END;
		IF target IS NOT NULL THEN
			SELECT tablename INTO target FROM ad_table WHERE upper(tablename) = upper(target);
		END IF;
	END IF;
	RETURN CASE upper(target) WHEN 'AD_ALLCLIENTS_V' THEN 'AD_Client' WHEN 'AD_ALLUSERS_V' THEN 'AD_User'
							  WHEN 'AD_ALLROLES_V' THEN 'AD_Role' ELSE target END;
END
$$;

-- The tabs that the ERP would show the caller's role, if it could open their windows.
-- AccessLevel has a bit for each letter of UserLevel.
CREATE FUNCTION tabs_for_role()
RETURNS TABLE (ad_tab_id numeric, ad_window_id numeric, ad_table_id numeric, table_name text)
LANGUAGE sql STABLE AS $$
	SELECT tab.ad_tab_id, tab.ad_window_id, t.ad_table_id, t.tablename
	  FROM ad_tab tab JOIN ad_table t USING (ad_table_id)
	 WHERE tab.isactive = 'Y' AND t.isactive = 'Y'
	   AND (tab.isinfotab IS DISTINCT FROM 'Y' OR (SELECT login_variable('#ShowAcct') = 'Y'))
	   AND (tab.isadvancedtab IS DISTINCT FROM 'Y' OR (SELECT login_variable('#ShowAdvanced') = 'Y'))
	   AND t.accesslevel::integer & (SELECT 4 * (level ~ 'S')::integer + 2 * (level ~ 'C')::integer + (level ~ 'O')::integer
									   FROM login_variable('#User_Level') level) <> 0
$$;

CREATE FUNCTION is_list(reference_id numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN reference_id IN (17, 200012, 200152, 200161);

-- It holds several keys or values, with commas between them.
CREATE FUNCTION is_multiple(reference_id numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN reference_id IN (200161, 200162, 200163);

CREATE FUNCTION type_name(reference_id numeric) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE
	WHEN is_multiple(reference_id) THEN 'comma_list'
	WHEN is_list(reference_id) THEN 'list'
	WHEN reference_id IN (13, 18, 19, 21, 25, 30, 31, 32, 33, 35, 53370, 200202) THEN 'id'
	WHEN reference_id IN (200231, 200233, 200234, 200235, 200240) THEN 'uuid'
	WHEN reference_id = 11 THEN 'integer'
	WHEN reference_id IN (12, 37) THEN 'amount'
	WHEN reference_id IN (22, 29) THEN 'number'
	WHEN reference_id = 15 THEN 'date'
	WHEN reference_id IN (16, 24, 200133) THEN 'datetime'
	WHEN reference_id = 20 THEN 'Y/N'
	WHEN reference_id = 23 THEN 'binary'
	WHEN reference_id = 28 THEN 'button'
	ELSE 'text' END;

CREATE FUNCTION access_level_name(level text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE level WHEN '1' THEN 'Organization' WHEN '2' THEN 'Client' WHEN '3' THEN 'Client+Organization'
				  WHEN '4' THEN 'System' WHEN '6' THEN 'System+Client' WHEN '7' THEN 'All' END;

-- A name from the dictionary as it stands in SQL.
CREATE FUNCTION sql_name(name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN quote_ident(lower(name));

CREATE FUNCTION call_language() RETURNS text
LANGUAGE sql STABLE
RETURN login_variable('#AD_Language');

-- Rows of the dictionary can belong to a tenant.
CREATE FUNCTION is_own_or_system(client_id numeric) RETURNS boolean
LANGUAGE sql STABLE
RETURN client_id IN (0, login_variable('#AD_Client_ID')::numeric);

-- Its IsKey column; or else its primary key, its parents or its UUID.
CREATE FUNCTION table_keys(table_id numeric, table_name text) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN coalesce(
		array_agg(columnname::text ORDER BY columnname) FILTER (WHERE iskey = 'Y'),
		array_agg(columnname::text ORDER BY columnname) FILTER (WHERE lower(columnname) = ANY (ARRAY(
			SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
			 WHERE indrelid = to_regclass(sql_name(table_name)) AND indisprimary))),
		array_agg(columnname::text ORDER BY columnname) FILTER (WHERE isparent = 'Y' AND columnsql IS NULL),
		array_agg(columnname::text) FILTER (WHERE columnname = table_name || '_UU'),
		'{}')
	  FROM ad_column WHERE ad_table_id = table_id AND isactive = 'Y';
END
$$;

-- The column of "target" that a reference holds, or NULL if it has none.
CREATE FUNCTION referenced_key(column_name text, reference_id numeric, value_id numeric, target text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	named text;
BEGIN
	IF value_id IS NOT NULL AND reference_id IN (18, 30) THEN
		SELECT c.columnname INTO named
		  FROM ad_ref_table r JOIN ad_column c ON c.ad_column_id = r.ad_key JOIN ad_table t ON t.ad_table_id = c.ad_table_id
		 WHERE r.ad_reference_id = value_id AND t.tablename = target;
	END IF;
	named := coalesce(named, target || CASE type_name(reference_id) WHEN 'uuid' THEN '_UU' ELSE '_ID' END);
	RETURN named FROM pg_attribute WHERE attrelid = to_regclass(sql_name(target)) AND attname = lower(named)::name;
END
$$;

CREATE FUNCTION table_pattern(table_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN CASE
		WHEN t.isview = 'Y' THEN 'view'
		WHEN t.tablename ILIKE '%\_Trl' THEN 'translation'
		WHEN bool_or(c.columnname = 'DocStatus') THEN 'document'
		WHEN bool_or(c.isparent = 'Y' AND EXISTS (
			SELECT FROM ad_table p JOIN ad_column s USING (ad_table_id)
			 WHERE upper(p.tablename) = upper(left(c.columnname, -3)) AND upper(s.columnname) = 'DOCSTATUS')) THEN 'transaction_line'
		WHEN bool_or(c.columnname IN ('Name', 'Value', 'ISO_Code')) THEN 'master_data'
		ELSE 'other' END
	  FROM ad_table t LEFT JOIN ad_column c USING (ad_table_id)
	 WHERE t.ad_table_id = table_id GROUP BY t.isview, t.tablename;
END
$$;

CREATE TYPE model_column AS (
	ad_column_id	numeric,
	position		bigint,
	name			text,
	type			text,
	sql_type		regtype,	-- NULL for a virtual column
	reference_id	numeric,
	value_id		numeric,
	foreign_table	text,		-- only one that the caller may read
	is_masked		boolean
);

-- The columns of a readable table that a query can name, and the virtual ones.
CREATE FUNCTION columns_of(table_id numeric, table_name text) RETURNS SETOF model_column
LANGUAGE plpgsql STABLE ROWS 30 AS $$
DECLARE
	relation	regclass := to_regclass(sql_name(table_name));
	masked		text[] := ARRAY(SELECT lower(column_name) FROM masked_columns(table_name));
BEGIN
	RETURN QUERY
		SELECT c.ad_column_id, row_number() OVER (ORDER BY a.attnum, c.columnname), c.columnname::text,
			   type_name(c.ad_reference_id), a.atttypid::regtype, c.ad_reference_id, c.ad_reference_value_id,
			   CASE WHEN type_name(c.ad_reference_id) IN ('id', 'uuid', 'comma_list', 'button')
					THEN (SELECT target FROM referenced_table(c.columnname, c.ad_reference_id, c.ad_reference_value_id) target
						   WHERE target IS NOT NULL AND table_refusal(target) IS NULL) END,
			   lower(c.columnname) = ANY (masked)
		  FROM ad_column c
		  LEFT JOIN pg_attribute a ON a.attrelid = relation AND a.attname = lower(c.columnname)::name AND a.attnum > 0
		 WHERE c.ad_table_id = table_id AND c.isactive = 'Y' AND (a.attnum IS NOT NULL OR c.columnsql <> '');
END
$$;

-- The values of a list, each with its label in the caller's language.
CREATE FUNCTION list_values(reference_id numeric) RETURNS json
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
	RETURN json_object_agg(l.value, coalesce(trl.name, l.name) ORDER BY l.value)
	  FROM ad_ref_list l
	  LEFT JOIN ad_ref_list_trl trl ON trl.ad_ref_list_id = l.ad_ref_list_id AND trl.ad_language = call_language()
	 WHERE l.ad_reference_id = reference_id AND l.isactive = 'Y' AND is_own_or_system(l.ad_client_id);
END
$$;

-- A table that the caller may read.  For any other name, the query path raises
-- the error, with its hint.
CREATE FUNCTION readable_table(wanted text, OUT id numeric, OUT name text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
	wanted := btrim(wanted, E' \t\n"');
	PERFORM require_given(nullif(wanted, ''), 'table_name');
	SELECT ad_table_id, tablename INTO id, name FROM ad_table WHERE upper(tablename) = upper(wanted);
	IF name IS NULL OR table_refusal(name) IS NOT NULL THEN
		PERFORM run_query(format('SELECT FROM %I LIMIT 0', left(wanted, 63)));
		PERFORM fail('undefined_table', format('"%s" is not in the ERP''s dictionary', wanted), 'ai_list_tables() finds tables.');
	END IF;
END
$$;

-- The readable tables whose rows belong to a row of this one.
CREATE FUNCTION child_tables(table_name text) RETURNS SETOF text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		-- Materialized, or access to every table would be checked before its link.
		WITH child AS MATERIALIZED (
			SELECT t.tablename::text AS name
			  FROM ad_table t,
				   LATERAL (SELECT FROM ad_column c
							 WHERE c.ad_table_id = t.ad_table_id AND upper(c.columnname) = upper(table_name || '_ID')
							   AND c.isparent = 'Y' LIMIT 1) link
			 WHERE t.isactive = 'Y' AND t.isview = 'N' AND t.tablename <> table_name)
		SELECT name FROM child WHERE table_refusal(name) IS NULL ORDER BY name COLLATE "C";
END
$$;

-- The windows that the caller can open, in which a table has a tab.
CREATE FUNCTION windows_of(table_id numeric) RETURNS TABLE (id numeric, name text, filter text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		SELECT w.ad_window_id, coalesce(trl.name, w.name)::text, (array_agg(shown_sql(tab.whereclause) ORDER BY tab.seqno))[1]
		  FROM tabs_for_role() shown
		  JOIN ad_tab tab USING (ad_tab_id)
		  JOIN ad_window w ON w.ad_window_id = shown.ad_window_id
		  LEFT JOIN ad_window_trl trl ON trl.ad_window_id = w.ad_window_id AND trl.ad_language = call_language()
		 WHERE shown.ad_table_id = table_id AND w.isactive = 'Y' AND can_open('window', w.ad_window_id::integer)
		 GROUP BY 1, 2 ORDER BY min(tab.tablevel), 1;
END
$$;
