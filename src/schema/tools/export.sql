-- ai_model_metadata: the model, for use offline.  export_formats.sql has EDMX and OpenAPI.

CREATE FUNCTION like_patterns(patterns text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN (SELECT array_agg(translate(regexp_replace(upper(btrim(pattern)), '([\\_])', '\\\1', 'g'), '*?', '%_'))
		  FROM unnest(names_in(patterns)) entry, string_to_table(entry, ',') pattern);

CREATE TYPE exported_table AS (name text, model jsonb, etag text);

CREATE FUNCTION exported_columns(table_id numeric, table_name text) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN coalesce(jsonb_agg(jsonb_build_object(
		'name', m.name, 'label', coalesce(trl.name, c.name), 'description', c.description, 'type', m.type, 'sqlType', m.sql_type,
		'length', CASE WHEN m.type IN ('text', 'list') THEN nullif(c.fieldlength, 0) END, 'mandatory', c.ismandatory = 'Y',
		'parent', nullif(c.isparent = 'Y', false), 'identifier', nullif(c.isidentifier = 'Y', false), 'foreignTable', m.foreign_table,
		'foreignKey', CASE WHEN m.foreign_table IS NOT NULL THEN referenced_key(m.name, m.reference_id, m.value_id, m.foreign_table) END,
		'values', CASE WHEN m.type IN ('list', 'comma_list') THEN list_values(m.value_id) END,
		'masked', nullif(m.is_masked, false), 'virtual', nullif(m.sql_type IS NULL, false)) ORDER BY m.position), '[]')
	  FROM columns_of(table_id, table_name) m
	  JOIN ad_column c ON c.ad_column_id = m.ad_column_id AND c.ad_table_id = table_id
	  LEFT JOIN ad_column_trl trl ON trl.ad_column_id = c.ad_column_id AND trl.ad_language = call_language();
END
$$;

-- A table's etag is a hash of all that is exported of it.
CREATE FUNCTION exported_tables(included text[], excluded text[]) RETURNS SETOF exported_table
LANGUAGE sql STABLE AS $$
	WITH models AS MATERIALIZED (
		SELECT t.tablename::text AS name, jsonb_strip_nulls(jsonb_build_object(
			'id', t.ad_table_id, 'label', coalesce(trl.name, t.name), 'description', t.description,
			'accessLevel', access_level_name(t.accesslevel), 'pattern', table_pattern(t.ad_table_id),
			'defaultWindowId', CASE WHEN can_open('window', t.ad_window_id::integer) THEN t.ad_window_id END,
			'key', table_keys(t.ad_table_id, t.tablename),
			'columns', exported_columns(t.ad_table_id, t.tablename),
			'windows', ARRAY(SELECT w FROM windows_of(t.ad_table_id) w))) AS model
		  FROM ad_table t
		  LEFT JOIN ad_table_trl trl ON trl.ad_table_id = t.ad_table_id AND trl.ad_language = call_language()
		 WHERE t.isactive = 'Y' AND coalesce(upper(t.tablename) LIKE ANY (included), true)
		   AND NOT coalesce(upper(t.tablename) LIKE ANY (excluded), false) AND table_refusal(t.tablename) IS NULL)
	SELECT name, model, left(encode(sha256(convert_to(model::text, 'UTF8')), 'hex'), 16) FROM models ORDER BY name COLLATE "C"
$$;

CREATE FUNCTION exported_patterns(tables exported_table[]) RETURNS json
LANGUAGE sql STABLE
RETURN (SELECT json_object_agg(pattern, json_build_object('description', description,
									'tables', ARRAY(SELECT name FROM unnest(tables) WHERE model ->> 'pattern' = pattern)))
		  FROM (VALUES ('document', 'A header with a DocStatus; it counts once that is CO or CL.'),
					   ('transaction_line', 'Belongs to a document, whose status, date and currency it shares.'),
					   ('master_data', 'A named thing that documents refer to.'),
					   ('translation', 'The texts of another table, one row for each AD_Language.'),
					   ('view', 'Computed from other tables.'),
					   ('other', 'Links, balances, logs and settings.')) patterns(pattern, description));

CREATE FUNCTION tool_model_metadata(format text DEFAULT NULL, include_tables text[] DEFAULT NULL,
									exclude_tables text[] DEFAULT NULL, etag text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
	kind	text := coalesce(lower(btrim(format)), 'json');
	version	text := erp_release();
	tables	exported_table[];
	tag		text;
BEGIN
	IF kind NOT IN ('json', 'edmx', 'openapi', 'etags') THEN
		PERFORM fail('invalid_parameter_value', format('there is no format "%s"', format), 'Give json, edmx, openapi or etags.');
	END IF;
	tables := ARRAY(SELECT t FROM exported_tables(like_patterns(include_tables), like_patterns(exclude_tables)) t);
	SELECT left(encode(sha256(convert_to(concat(kind, version, string_agg(t.name || t.etag, '')), 'UTF8')), 'hex'), 16)
	  INTO tag FROM unnest(tables) t;

	IF tag = btrim(regexp_replace(etag, '^\s*W/', ''), ' "') THEN
		RETURN json_build_object('format', kind, 'etag', tag, 'not_modified', true);
	ELSIF kind = 'edmx' THEN
		RETURN json_build_object('format', kind, 'etag', tag, 'document', as_edmx(tables));
	ELSIF kind = 'openapi' THEN
		RETURN json_build_object('format', kind, 'etag', tag, 'document', as_openapi(tables, version));
	END IF;
	RETURN json_build_object(
		'format', kind, 'etag', tag, 'generatedAt', date_trunc('second', now()), 'idempiereVersion', version,
		'tables', (SELECT coalesce(json_object_agg(t.name, CASE kind WHEN 'json' THEN t.model || jsonb_build_object('etag', t.etag)
																	 ELSE to_jsonb(t.etag) END), '{}') FROM unnest(tables) t),
		'patterns', CASE kind WHEN 'json' THEN exported_patterns(tables) END);
END
$$;

CALL declare_tool('ai_model_metadata', $$
	Export the model of the tables that you may read.
	format: "json" (default), "edmx", "openapi", or "etags" for each table's etag alone.
	include_tables: Names, in which * stands for anything.
	etag: That of an earlier export; if it still holds, nothing else is sent.
$$, audience => 'host', is_uncapped => true);
