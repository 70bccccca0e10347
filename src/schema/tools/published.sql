-- Queries that the administrator publishes as tools.  Each runs under its
-- caller's rules, so publishing one grants no data.  gate/tools.c reads the table.

-- The prefix keeps these names apart from those of any later release.
CREATE FUNCTION published_name(name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'ai_query_' || regexp_replace(lower(btrim(name)), '^ai_query_', '');

CREATE FUNCTION is_one_select(sql text) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_is_one_select';

-- "parameters" is a list of {"name", "type", "description", "optional"}.
CREATE FUNCTION publish_query(name text, description text, sql text, parameters jsonb DEFAULT '[]') RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	tool		ai_gateway.published_query := ROW(published_name(name), regexp_replace(description, '\s+', ' ', 'g'), sql, '{}', '{}', 0);
	common		text[] := '{top,role_id,session,signature}';
	parameter	record;
BEGIN
	PERFORM require_given(description, 'description'), require_given(sql, 'sql');
	IF tool.name IS NULL OR tool.name COLLATE "C" !~ '^ai_query_\w{1,50}$' THEN
		PERFORM fail('invalid_name', format('"%s" cannot name a tool', name), 'Use up to 50 letters, digits and underscores.');
	END IF;

	FOR parameter IN SELECT * FROM jsonb_to_recordset(parameters) p(name text, type text, description text, optional boolean) LOOP
		IF coalesce(parameter.name COLLATE "C" !~ '^[a-z][a-z0-9_]{0,40}$', true)
		   OR parameter.name = ANY (tool.parameter_names || common || '{sql,params,purpose,max_bytes,arguments,audience}'::text[])
		   OR parameter.type NOT IN ('text', 'integer', 'text[]', 'integer[]')
		   OR (parameter.optional IS NOT TRUE AND tool.required < cardinality(tool.parameter_names)) THEN
			PERFORM fail('invalid_parameter_value', format('parameter "%s" is not valid', parameter.name),
				'Give it a name of its own in lower case, and the type text, integer, text[] or integer[]. Put the optional ones last.');
		END IF;
		tool.parameter_names := tool.parameter_names || parameter.name;
		tool.parameter_types := tool.parameter_types || coalesce(parameter.type, 'text');
		tool.required := tool.required + (parameter.optional IS NOT TRUE)::integer;
		tool.comment := concat(tool.comment, E'\n' || parameter.name || ': ' || regexp_replace(parameter.description, '\s+', ' ', 'g'));
	END LOOP;
	IF NOT is_one_select(sql)
	   OR cardinality(tool.parameter_names) <> (SELECT count(DISTINCT n) FROM regexp_matches(sql, '\$\d+', 'g') n) THEN
		PERFORM fail('invalid_parameter_value', 'the SQL is not one SELECT that uses each parameter',
			'Write $1, $2 ... for the parameters, and try the query with run_as().');
	END IF;
	tool.parameter_names := tool.parameter_names || common;
	tool.parameter_types := tool.parameter_types || '{integer,integer,text,text}'::text[];

	DELETE FROM ai_gateway.published_query q WHERE q.name = tool.name;
	INSERT INTO ai_gateway.published_query VALUES (tool.*);
	PERFORM write_audit('publish_query', to_jsonb(tool));
	RETURN tool.name;
END
$$;
CALL declare_act('publish_query');

CREATE FUNCTION unpublish_query(name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	DELETE FROM ai_gateway.published_query q WHERE q.name = published_name(unpublish_query.name);
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('no query "%s" is published', name), 'The table ai_gateway.published_query lists them.');
	END IF;
	PERFORM write_audit('unpublish_query', jsonb_build_object('name', published_name(name)));
END
$$;
CALL declare_act('unpublish_query');
