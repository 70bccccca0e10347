-- ai_model_metadata: the model of the tables that the caller may read, for use offline.
--
-- Each table is described once, as JSON, in an exported_table.  The formats are made from those: JSON here, EDMX and
-- OpenAPI in export_formats.sql.  An etag is a hash of what would be sent, so it changes with the dictionary and with
-- the caller's rules alike, and a client that has the current one is sent nothing more.

CREATE TYPE exported_table AS (name text, model jsonb, etag text);

-- From names with the wildcards * and ?, perhaps several to an entry, to patterns for LIKE in upper case.
CREATE FUNCTION like_patterns(patterns text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN (SELECT array_agg(translate(escaped, '*?', '%_'))
		  FROM unnest(names_in(patterns)) entry,
			   string_to_table(entry, ',') pattern,
			   regexp_replace(upper(btrim(pattern)), '([\\_])', '\\\1', 'g') escaped);

-- The first 64 bits of a hash, in hexadecimal.
CREATE FUNCTION etag_of(content text) RETURNS text
LANGUAGE sql STABLE
RETURN left(encode(sha256(convert_to(content, 'UTF8')), 'hex'), 16);

CREATE FUNCTION exported_columns(table_id numeric, table_name text) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN coalesce(jsonb_agg(jsonb_build_object(
		'name', m.name,
		'label', coalesce(trl.name, c.name),
		'description', c.description,
		'type', m.type,
		'sqlType', m.sql_type,
		'length', length_limit(m.type, c.fieldlength),
		'mandatory', c.ismandatory = 'Y',
		'parent', nullif(c.isparent = 'Y', false),
		'identifier', nullif(c.isidentifier = 'Y', false),
		'foreignTable', m.foreign_table,
		'foreignKey', foreign_key_of(m),
		'values', CASE WHEN m.type IN ('list', 'comma_list') THEN list_values(m.value_id) END,
		'masked', nullif(m.is_masked, false),
		'pseudonyms', nullif(m.has_pseudonyms, false),
		'virtual', nullif(m.sql_type IS NULL, false)) ORDER BY m.position), '[]')
	  FROM columns_of(table_id, table_name) m
	  JOIN ad_column c ON c.ad_column_id = m.ad_column_id AND c.ad_table_id = table_id
	  LEFT JOIN ad_column_trl trl ON trl.ad_column_id = c.ad_column_id AND trl.ad_language = call_language();
END
$$;

-- The arguments are patterns for LIKE.  NULL includes every table, and excludes none.
CREATE FUNCTION exported_tables(included text[], excluded text[]) RETURNS SETOF exported_table
LANGUAGE sql STABLE AS $$
	WITH chosen AS (
		SELECT * FROM ad_table
		 WHERE isactive = 'Y'
		   AND coalesce(upper(tablename) LIKE ANY (included), true)
		   AND NOT coalesce(upper(tablename) LIKE ANY (excluded), false)
		   AND table_refusal(tablename) IS NULL),
	models AS MATERIALIZED (	-- or each would be built twice, once for its etag
		SELECT t.tablename::text AS name, jsonb_strip_nulls(jsonb_build_object(
				'id', t.ad_table_id,
				'label', coalesce(trl.name, t.name),
				'description', t.description,
				'accessLevel', access_level_name(t.accesslevel),
				'pattern', table_pattern(t.ad_table_id),
				'defaultWindowId', CASE WHEN can_open('window', t.ad_window_id::integer) THEN t.ad_window_id END,
				'key', table_keys(t.ad_table_id, t.tablename),
				'columns', exported_columns(t.ad_table_id, t.tablename),
				'windows', ARRAY(SELECT w FROM windows_of(t.ad_table_id) w))) AS model
		  FROM chosen t
		  LEFT JOIN ad_table_trl trl ON trl.ad_table_id = t.ad_table_id AND trl.ad_language = call_language())
	SELECT name, model, etag_of(model::text) FROM models ORDER BY name COLLATE "C"
$$;

-- What each value of table_pattern() means, and the tables that have it.
CREATE FUNCTION exported_patterns(tables exported_table[]) RETURNS json
LANGUAGE sql STABLE AS $$
	WITH patterns(pattern, description) AS (VALUES
		('document', 'A header with a DocStatus; it counts once that is CO, CL or RE.'),
		('transaction_line', 'Belongs to a document, whose status, date and currency it shares.'),
		('master_data', 'A named thing that documents refer to.'),
		('translation', 'The texts of another table, one row for each AD_Language.'),
		('view', 'Computed from other tables.'),
		('other', 'Links, balances, logs and settings.'))
	SELECT json_object_agg(pattern, json_build_object(
			'description', description,
			'tables', ARRAY(SELECT name FROM unnest(tables) WHERE model ->> 'pattern' = pattern)))
	  FROM patterns
$$;

CREATE FUNCTION tool_model_metadata(format text DEFAULT NULL, include_tables text[] DEFAULT NULL,
									exclude_tables text[] DEFAULT NULL, etag text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
	kind		text := coalesce(lower(btrim(format)), 'json');
	version		text := erp_release();
	known_tag	text := btrim(regexp_replace(etag, '^\s*W/', ''), ' "');	-- HTTP writes it as "tag" or W/"tag"
	tables		exported_table[];
	tag			text;
	by_name		json;
BEGIN
	IF kind NOT IN ('json', 'edmx', 'openapi', 'etags') THEN
		PERFORM fail('invalid_parameter_value', format('there is no format "%s"', format),
			'Give json, edmx, openapi or etags.');
	END IF;
	tables := ARRAY(SELECT t FROM exported_tables(like_patterns(include_tables), like_patterns(exclude_tables)) t);
	tag := etag_of(concat(kind, version, (SELECT string_agg(t.name || t.etag, '') FROM unnest(tables) t)));

	IF tag = known_tag THEN
		RETURN json_build_object('format', kind, 'etag', tag, 'not_modified', true);
	ELSIF kind = 'edmx' THEN
		RETURN json_build_object('format', kind, 'etag', tag, 'document', as_edmx(tables));
	ELSIF kind = 'openapi' THEN
		RETURN json_build_object('format', kind, 'etag', tag, 'document', as_openapi(tables, version));
	ELSIF kind = 'etags' THEN
		SELECT json_object_agg(t.name, t.etag) INTO by_name FROM unnest(tables) t;
	ELSE
		SELECT json_object_agg(t.name, t.model || jsonb_build_object('etag', t.etag)) INTO by_name
		  FROM unnest(tables) t;
	END IF;

	RETURN json_build_object(
		'format', kind,
		'etag', tag,
		'generatedAt', date_trunc('second', now()),
		'idempiereVersion', version,
		'tables', coalesce(by_name, '{}'),
		'patterns', CASE kind WHEN 'json' THEN exported_patterns(tables) END);
END
$$;

CALL declare_tool('ai_model_metadata', $$
	Export the model of the tables that you may read.
	format: "json" (default), "edmx", "openapi", or "etags" for each table's etag alone.
	include_tables: Names, in which * stands for anything.
	etag: That of an earlier export; if it still holds, nothing else is sent.
$$, audience => 'host', is_uncapped => true);
