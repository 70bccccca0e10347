-- The exported model (export.sql) as OData 4 EDMX and as OpenAPI 3 schemas.
--
-- Both describe rows as a query returns them, so virtual columns are left out, and flags are the strings Y and N.
-- Both start from stored_columns(), which gives each column a type of EDM, OData's data model.

CREATE FUNCTION is_identifier(name text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN name COLLATE "C" ~ '^[A-Za-z_]\w*$';

-- The ERP stores ids and integers as numeric, so only the dictionary's type tells them from decimals.
CREATE FUNCTION edm_type_of(sql_type text, dictionary_type text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN sql_type IN ('numeric', 'integer', 'bigint') AND dictionary_type IN ('id', 'integer') THEN 'Int64'
			WHEN sql_type IN ('numeric', 'integer', 'bigint', 'double precision') THEN 'Decimal'
			WHEN sql_type LIKE 'timestamp%' THEN 'DateTimeOffset'
			WHEN sql_type = 'date' THEN 'Date'
			WHEN sql_type = 'uuid' THEN 'Guid'
			WHEN sql_type = 'bytea' THEN 'Binary'
			ELSE 'String' END;

-- One row for each column, the nth of its table; "entry" is its JSON.  A masked column's values are not its own, so
-- it is not required and has no length.  Names that are not plain identifiers are left out.
CREATE FUNCTION stored_columns(tables exported_table[])
RETURNS TABLE (table_name text, n bigint, name text, is_key boolean, is_required boolean, is_parent boolean,
			   edm_type text, length integer, foreign_table text, foreign_key text, entry jsonb)
LANGUAGE sql IMMUTABLE AS $$
	WITH unpacked AS (	-- OFFSET 0 has this done once for a table, and not for each of its columns
		SELECT name, model -> 'key' AS keys, model -> 'columns' AS columns FROM unnest(tables) OFFSET 0)
	SELECT t.name AS table_name,
		   n,
		   c ->> 'name' AS name,
		   t.keys ? (c ->> 'name') AS is_key,
		   (c -> 'mandatory')::boolean AND NOT c ? 'masked' AS is_required,
		   c ? 'parent' AS is_parent,
		   edm_type_of(c ->> 'sqlType', c ->> 'type') AS edm_type,
		   CASE WHEN NOT c ? 'masked' THEN (c -> 'length')::integer END AS length,
		   CASE WHEN c ->> 'type' <> 'comma_list' THEN c ->> 'foreignTable' END AS foreign_table,
		   c ->> 'foreignKey' AS foreign_key,
		   c AS entry
	  FROM unpacked t, jsonb_array_elements(t.columns) WITH ORDINALITY e(c, n)
	 WHERE c ? 'sqlType' AND is_identifier(t.name) AND is_identifier(c ->> 'name')
$$;

CREATE FUNCTION edmx_property(name text, edm_type text, is_required boolean, length integer) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN E'\n<Property Name="' || name || '" Type="Edm.' || edm_type || '"'
	|| CASE WHEN is_required THEN ' Nullable="false"' ELSE '' END
	|| CASE WHEN edm_type = 'String' AND length IS NOT NULL THEN ' MaxLength="' || length::text || '"'
			WHEN edm_type = 'Decimal' THEN ' Scale="variable"'
			ELSE '' END
	|| '/>';

-- A table with a key is an entity type, and has an entity set.  One without is a complex type, to which nothing can
-- navigate.  Only identifiers and numbers go into the XML, so nothing in it needs escaping.
--
-- The planner cannot tell how many columns there are, and would join tens of thousands in nested loops.
CREATE FUNCTION as_edmx(tables exported_table[]) RETURNS text
LANGUAGE sql IMMUTABLE SET enable_nestloop = off AS $$
	WITH columns AS MATERIALIZED (
		SELECT * FROM stored_columns(tables)),
	types AS MATERIALIZED (
		SELECT table_name,
			   string_agg(format('<PropertyRef Name="%s"/>', name), '' ORDER BY n) FILTER (WHERE is_key) AS key,
			   string_agg(edmx_property(name, edm_type, is_key OR is_required, length), '' ORDER BY n) AS properties
		  FROM columns GROUP BY table_name),
	-- The columns that refer to an exported entity, by a column of the same type.
	links AS MATERIALIZED (
		SELECT c.*
		  FROM columns c
		  JOIN columns target
			ON target.table_name = c.foreign_table AND target.name = c.foreign_key AND target.edm_type = c.edm_type
		  JOIN types ON types.table_name = c.foreign_table AND types.key IS NOT NULL),
	-- A navigation's "rest" is its XML after the name.
	to_referenced AS (
		SELECT table_name, name || '_Ref' AS name, foreign_table AS target,
			   format('Type="iDempiere.%s"><ReferentialConstraint Property="%s" ReferencedProperty="%s"/>'
					  '</NavigationProperty>', foreign_table, name, foreign_key) AS rest
		  FROM links),
	to_children AS (
		SELECT foreign_table AS table_name, table_name AS name, table_name AS target,
			   format('Type="Collection(iDempiere.%s)"/>', table_name) AS rest
		  FROM links JOIN types USING (table_name)
		 WHERE is_parent AND key IS NOT NULL AND table_name <> foreign_table),
	-- No two members of a type may have one name.
	navigations AS (
		SELECT DISTINCT ON (table_name, name) *
		  FROM (TABLE to_referenced UNION ALL TABLE to_children) candidate
		 WHERE NOT EXISTS (SELECT FROM columns c
							WHERE c.table_name = candidate.table_name AND c.name = candidate.name)),
	navigable AS (
		SELECT table_name,
			   string_agg(format(E'\n<NavigationProperty Name="%s" %s', name, rest), '' ORDER BY name) AS properties,
			   string_agg(format(E'\n<NavigationPropertyBinding Path="%s" Target="%s"/>', name, target),
						  '' ORDER BY name) AS bindings
		  FROM navigations GROUP BY table_name),
	elements AS (
		SELECT table_name,
			   format(E'\n<%1$sType Name="%2$s">%3$s%4$s%5$s\n</%1$sType>',
					  CASE WHEN key IS NULL THEN 'Complex' ELSE 'Entity' END, table_name,
					  '<Key>' || key || '</Key>', types.properties, navigable.properties) AS type,
			   CASE WHEN key IS NOT NULL
					THEN format(E'\n<EntitySet Name="%1$s" EntityType="iDempiere.%1$s">%2$s</EntitySet>',
								table_name, bindings) END AS entity_set
		  FROM types LEFT JOIN navigable USING (table_name))
	SELECT concat(
		E'<?xml version="1.0" encoding="UTF-8"?>\n',
		E'<edmx:Edmx Version="4.0" xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx">\n',
		'<edmx:DataServices><Schema Namespace="iDempiere" xmlns="http://docs.oasis-open.org/odata/ns/edm">',
		string_agg(type, '' ORDER BY table_name),
		-- A container may not be empty: without entity sets, this is NULL.
		E'\n<EntityContainer Name="Container">' || string_agg(entity_set, '' ORDER BY table_name)
			|| E'\n</EntityContainer>',
		E'\n</Schema></edmx:DataServices></edmx:Edmx>\n')
	  FROM elements
$$;

-- The schema of one row of stored_columns().  A query gives an object in place of binary data.
CREATE FUNCTION openapi_property(entry jsonb, edm_type text, is_required boolean, length integer, foreign_table text,
								 allowed_values text[]) RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object(
	'type', CASE edm_type WHEN 'Int64' THEN 'integer' WHEN 'Decimal' THEN 'number' WHEN 'Binary' THEN 'object'
						  ELSE 'string' END,
	'format', CASE edm_type WHEN 'Int64' THEN 'int64' WHEN 'DateTimeOffset' THEN 'date-time-local'
							WHEN 'Date' THEN 'date' WHEN 'Guid' THEN 'uuid' END,
	'title', entry -> 'label',
	'description', entry -> 'description',
	'nullable', nullif(NOT is_required, false),
	'maxLength', CASE edm_type WHEN 'String' THEN length END,
	'enum', allowed_values,
	'x-foreign-table', foreign_table,
	'x-masked', entry -> 'masked');

CREATE FUNCTION as_openapi(tables exported_table[], version text) RETURNS json
LANGUAGE sql STABLE AS $$
	WITH columns AS (
		SELECT *,
			   CASE WHEN entry ? 'masked' OR edm_type <> 'String' THEN NULL
					WHEN entry ->> 'type' = 'Y/N' THEN '{Y,N}'
					WHEN entry ->> 'type' = 'list'
					THEN (SELECT array_agg(v) FROM jsonb_object_keys(entry -> 'values') v)
			   END AS allowed_values
		  FROM stored_columns(tables)),
	members AS (
		SELECT table_name,
			   array_agg(name ORDER BY n) FILTER (WHERE is_required) AS required,
			   json_object_agg(name,
							   openapi_property(entry, edm_type, is_required, length, foreign_table, allowed_values)
							   ORDER BY n) AS properties
		  FROM columns GROUP BY table_name),
	schemas AS (
		SELECT table_name, json_build_object(
				'type', 'object',
				'title', t.model -> 'label',
				'description', t.model -> 'description',
				'x-etag', t.etag,
				'required', required,
				'properties', properties) AS schema
		  FROM members JOIN unnest(tables) t ON t.name = table_name)
	SELECT json_build_object(
		'openapi', '3.0.3',
		'info', json_build_object('title', 'iDempiere', 'version', coalesce(version, 'unknown')),
		'paths', '{}'::json,
		'components', json_build_object(
			'schemas', coalesce(json_object_agg(table_name, schema ORDER BY table_name), '{}')))
	  FROM schemas
$$;
