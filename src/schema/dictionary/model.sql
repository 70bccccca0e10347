-- Tables and their columns, as the caller may see them.
--
-- The ERP describes itself in its Application Dictionary: AD_Table, AD_Column
-- and so on.  Much of what a reader needs, such as a table's key or whether it
-- is a document, is not in a column there, but follows from conventions.  This
-- file and its neighbours hold those conventions, for all tools.
--
-- A body that names a table of the ERP is a string, so that PostgreSQL records
-- no dependency that would get in the way of the ERP's migrations.

-- A name from the dictionary as it stands in SQL.
CREATE FUNCTION sql_name(name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN quote_ident(lower(name));

-- The same for a column with its table.
CREATE FUNCTION qualified_name(table_name text, column_name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN sql_name(table_name) || '.' || sql_name(column_name);

CREATE FUNCTION call_language() RETURNS text
LANGUAGE sql STABLE
RETURN login_variable('#AD_Language');

-- Rows of the dictionary can belong to a tenant.
CREATE FUNCTION is_own_or_system(client_id numeric) RETURNS boolean
LANGUAGE sql STABLE
RETURN client_id IN (0, login_variable('#AD_Client_ID')::numeric);

CREATE FUNCTION access_level_name(level text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE level
	WHEN '1' THEN 'Organization'
	WHEN '2' THEN 'Client'
	WHEN '3' THEN 'Client+Organization'
	WHEN '4' THEN 'System'
	WHEN '6' THEN 'System+Client'
	WHEN '7' THEN 'All' END;

-- The columns that tell a table's rows apart.  The first of four sources that has any is taken.
CREATE FUNCTION table_keys(table_id numeric, table_name text) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (
		WITH primary_key AS (
			SELECT attname::text
			  FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
			 WHERE indrelid = to_regclass(sql_name(table_name)) AND indisprimary),
		candidate AS (
			SELECT columnname::text AS name,
				   iskey = 'Y' AS is_key,
				   lower(columnname) = ANY (ARRAY(TABLE primary_key)) AS is_in_primary_key,
				   isparent = 'Y' AND columnsql IS NULL AS is_parent,
				   columnname = table_name || '_UU' AS is_uuid
			  FROM ad_column
			 WHERE ad_table_id = table_id AND isactive = 'Y')
		SELECT coalesce(array_agg(name ORDER BY name) FILTER (WHERE is_key),
						array_agg(name ORDER BY name) FILTER (WHERE is_in_primary_key),
						array_agg(name ORDER BY name) FILTER (WHERE is_parent),
						array_agg(name) FILTER (WHERE is_uuid),
						'{}')
		  FROM candidate);
END
$$;

-- Is the column the key of a table that has a DocStatus?
CREATE FUNCTION is_key_of_document(column_name text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN EXISTS (
		SELECT FROM ad_table t JOIN ad_column c USING (ad_table_id)
		 WHERE upper(t.tablename) = upper(left(column_name, -length('_ID'))) AND upper(c.columnname) = 'DOCSTATUS');
END
$$;

-- What kind of table it is.
CREATE FUNCTION table_pattern(table_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN CASE
		WHEN t.isview = 'Y' THEN 'view'
		WHEN t.tablename ILIKE '%\_Trl' THEN 'translation'
		WHEN bool_or(c.columnname = 'DocStatus') THEN 'document'
		WHEN bool_or(c.isparent = 'Y' AND is_key_of_document(c.columnname)) THEN 'transaction_line'
		WHEN bool_or(c.columnname IN ('Name', 'Value', 'ISO_Code')) THEN 'master_data'
		ELSE 'other' END
	  FROM ad_table t LEFT JOIN ad_column c USING (ad_table_id)
	 WHERE t.ad_table_id = table_id
	 GROUP BY t.isview, t.tablename;
END
$$;

CREATE TYPE model_column AS (
	ad_column_id	numeric,
	position		bigint,
	name			text,
	type			text,		-- see type_name()
	sql_type		regtype,	-- NULL for a virtual column, which the ERP computes and the table lacks
	reference_id	numeric,
	value_id		numeric,
	foreign_table	text,		-- only one that the caller may read
	is_masked		boolean,
	has_pseudonyms	boolean
);

-- The columns of a readable table that a query can name, and the virtual ones.
CREATE FUNCTION columns_of(table_id numeric, table_name text) RETURNS SETOF model_column
LANGUAGE plpgsql STABLE ROWS 30 AS $$
DECLARE
	relation	regclass := to_regclass(sql_name(table_name));
	masked		text[];
	replaced	text[];
BEGIN
	SELECT coalesce(array_agg(lower(m.column_name)) FILTER (WHERE NOT m.has_pseudonyms), '{}'),
		   coalesce(array_agg(lower(m.column_name)) FILTER (WHERE m.has_pseudonyms), '{}')
	  INTO masked, replaced FROM masked_columns(table_name, or_pseudonyms => true) m;
	RETURN QUERY
		WITH typed AS MATERIALIZED (
			SELECT c.ad_column_id, a.attnum, c.columnname::text AS name, type_name(c.ad_reference_id) AS type,
				   a.atttypid::regtype AS sql_type, c.ad_reference_id AS reference_id,
				   c.ad_reference_value_id AS value_id
			  FROM ad_column c
			  LEFT JOIN pg_attribute a ON a.attrelid = relation AND a.attname = lower(c.columnname)::name
									  AND a.attnum > 0
			 WHERE c.ad_table_id = table_id AND c.isactive = 'Y' AND (a.attnum IS NOT NULL OR c.columnsql <> ''))
		SELECT ad_column_id, row_number() OVER (ORDER BY attnum, name), name, type, sql_type, reference_id, value_id,
			   CASE WHEN type IN ('id', 'uuid', 'comma_list', 'button')
					THEN readable_target(name, reference_id, value_id) END,
			   lower(name) = ANY (masked), lower(name) = ANY (replaced)
		  FROM typed;
END
$$;

-- A table that the caller may read.  For any other name, the query path raises the error, with its hint.
CREATE FUNCTION readable_table(wanted text, OUT id numeric, OUT name text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
	wanted := btrim(wanted, E' \t\n"');
	PERFORM require_given(nullif(wanted, ''), 'table_name');
	SELECT ad_table_id, tablename INTO id, name FROM ad_table WHERE upper(tablename) = upper(wanted);
	IF name IS NULL OR table_refusal(name) IS NOT NULL THEN
		PERFORM run_query(format('SELECT FROM %I LIMIT 0', left(wanted, 63)));
		PERFORM fail('undefined_table', format('"%s" is not in the ERP''s dictionary', wanted),
			'ai_list_tables() finds tables.');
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
							 WHERE c.ad_table_id = t.ad_table_id AND c.isparent = 'Y'
							   AND upper(c.columnname) = upper(table_name || '_ID')
							 LIMIT 1) link
			 WHERE t.isactive = 'Y' AND t.isview = 'N' AND t.tablename <> table_name)
		SELECT name FROM child WHERE table_refusal(name) IS NULL ORDER BY name COLLATE "C";
END
$$;
