-- The exported model as OData 4 EDMX and as OpenAPI 3 schemas.
--
-- Both describe rows as a query returns them, so virtual columns are left out,
-- and flags are the strings Y and N.

CREATE FUNCTION is_identifier(name text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN name COLLATE "C" ~ '^[A-Za-z_]\w*$';

CREATE FUNCTION stored_columns(tables exported_table[])
RETURNS TABLE (table_name text, n bigint, name text, is_key boolean, is_required boolean, is_parent boolean, edm_type text,
			   length integer, foreign_table text, foreign_key text, entry jsonb)
LANGUAGE sql IMMUTABLE AS $$
	SELECT t.name, n, c ->> 'name', t.keys ? (c ->> 'name'), (c -> 'mandatory')::boolean AND NOT c ? 'masked', c ? 'parent',
		   CASE WHEN c ->> 'sqlType' IN ('numeric', 'integer', 'bigint') AND c ->> 'type' IN ('id', 'integer') THEN 'Int64'
				WHEN c ->> 'sqlType' IN ('numeric', 'integer', 'bigint', 'double precision') THEN 'Decimal'
				WHEN c ->> 'sqlType' LIKE 'timestamp%' THEN 'DateTimeOffset'
				WHEN c ->> 'sqlType' = 'date' THEN 'Date'
				WHEN c ->> 'sqlType' = 'uuid' THEN 'Guid'
				WHEN c ->> 'sqlType' = 'bytea' THEN 'Binary'
				ELSE 'String' END,
		   CASE WHEN NOT c ? 'masked' THEN (c -> 'length')::integer END,
		   CASE WHEN c ->> 'type' <> 'comma_list' THEN c ->> 'foreignTable' END, c ->> 'foreignKey', c
	  FROM (SELECT name, model -> 'key' AS keys, model -> 'columns' AS columns FROM unnest(tables) OFFSET 0) t,
		   jsonb_array_elements(t.columns) WITH ORDINALITY e(c, n)
	 WHERE c ? 'sqlType' AND is_identifier(t.name) AND is_identifier(c ->> 'name')
$$;

-- Only identifiers and numbers go into the XML, so nothing in it needs escaping.
-- A table without a key is a complex type, and is in no entity set.
CREATE FUNCTION as_edmx(tables exported_table[]) RETURNS text
LANGUAGE sql IMMUTABLE SET enable_nestloop = off AS $$
	WITH columns AS MATERIALIZED (SELECT * FROM stored_columns(tables)),
	types AS MATERIALIZED (
		SELECT table_name, string_agg(format('<PropertyRef Name="%s"/>', name), '' ORDER BY n) FILTER (WHERE is_key) AS key,
			   string_agg(concat(E'\n<Property Name="', name, '" Type="Edm.', edm_type, '"',
								 CASE WHEN is_key OR is_required THEN ' Nullable="false"' END,
								 CASE edm_type WHEN 'String' THEN ' MaxLength="' || length::text || '"' WHEN 'Decimal' THEN ' Scale="variable"' END,
								 '/>'), '' ORDER BY n) AS properties
		  FROM columns GROUP BY 1),
	links AS MATERIALIZED (
		SELECT c.* FROM columns c
		  JOIN columns target ON target.table_name = c.foreign_table AND target.name = c.foreign_key AND target.edm_type = c.edm_type
		  JOIN types ON types.table_name = c.foreign_table AND types.key IS NOT NULL),
	navigations AS (
		SELECT DISTINCT ON (table_name, name) *
		  FROM (SELECT table_name, name || '_Ref' AS name, foreign_table AS target,
					   format('Type="iDempiere.%s"><ReferentialConstraint Property="%s" ReferencedProperty="%s"/></NavigationProperty>',
							  foreign_table, name, foreign_key) AS rest
				  FROM links
				UNION ALL
				SELECT foreign_table, table_name, table_name, format('Type="Collection(iDempiere.%s)"/>', table_name)
				  FROM links JOIN types USING (table_name) WHERE is_parent AND key IS NOT NULL AND table_name <> foreign_table) candidate
		 WHERE NOT EXISTS (SELECT FROM columns c WHERE c.table_name = candidate.table_name AND c.name = candidate.name)),
	navigable AS (
		SELECT table_name, string_agg(format(E'\n<NavigationProperty Name="%s" %s', name, rest), '' ORDER BY name) AS properties,
			   string_agg(format(E'\n<NavigationPropertyBinding Path="%s" Target="%s"/>', name, target), '' ORDER BY name) AS bindings
		  FROM navigations GROUP BY 1)
	SELECT concat(
		E'<?xml version="1.0" encoding="UTF-8"?>\n<edmx:Edmx Version="4.0" xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx">\n',
		'<edmx:DataServices><Schema Namespace="iDempiere" xmlns="http://docs.oasis-open.org/odata/ns/edm">',
		string_agg(format(E'\n<%1$sType Name="%2$s">%3$s%4$s%5$s\n</%1$sType>', CASE WHEN key IS NULL THEN 'Complex' ELSE 'Entity' END,
						  table_name, '<Key>' || key || '</Key>', types.properties, navigable.properties), '' ORDER BY table_name),
		E'\n<EntityContainer Name="Container">'
		|| string_agg(format(E'\n<EntitySet Name="%1$s" EntityType="iDempiere.%1$s">%2$s</EntitySet>', table_name, bindings), ''
					  ORDER BY table_name) FILTER (WHERE key IS NOT NULL) || E'\n</EntityContainer>',
		E'\n</Schema></edmx:DataServices></edmx:Edmx>\n')
	  FROM types LEFT JOIN navigable USING (table_name)
$$;

CREATE FUNCTION as_openapi(tables exported_table[], version text) RETURNS json
LANGUAGE sql IMMUTABLE AS $$
	WITH schemas AS (
		SELECT table_name, array_agg(name ORDER BY n) FILTER (WHERE is_required) AS required,
			   json_object_agg(name, json_build_object(
				'type', CASE edm_type WHEN 'Int64' THEN 'integer' WHEN 'Decimal' THEN 'number' WHEN 'Binary' THEN 'object' ELSE 'string' END,
				'format', CASE edm_type WHEN 'Int64' THEN 'int64' WHEN 'DateTimeOffset' THEN 'date-time-local' WHEN 'Date' THEN 'date'
										WHEN 'Guid' THEN 'uuid' END,
				'title', entry -> 'label', 'description', entry -> 'description', 'nullable', nullif(NOT is_required, false),
				'maxLength', CASE edm_type WHEN 'String' THEN length END,
				'enum', CASE WHEN entry ? 'masked' OR edm_type <> 'String' THEN NULL
							 WHEN entry ->> 'type' = 'Y/N' THEN '{Y,N}'
							 WHEN entry ->> 'type' = 'list' THEN (SELECT array_agg(value) FROM jsonb_object_keys(entry -> 'values') value) END,
				'x-foreign-table', foreign_table, 'x-masked', entry -> 'masked') ORDER BY n) AS properties
		  FROM stored_columns(tables) GROUP BY 1)
	SELECT json_build_object(
		'openapi', '3.0.3', 'info', json_build_object('title', 'iDempiere', 'version', coalesce(version, 'unknown')), 'paths', '{}'::json,
		'components', json_build_object('schemas', coalesce(json_object_agg(table_name, json_build_object(
			'type', 'object', 'title', t.model -> 'label', 'description', t.model -> 'description', 'x-etag', t.etag,
			'required', required, 'properties', properties) ORDER BY table_name), '{}')))
	  FROM schemas JOIN unnest(tables) t ON t.name = table_name
$$;
