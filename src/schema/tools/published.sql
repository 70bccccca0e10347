-- Queries that the administrator publishes as tools.
--
-- A published query is a row of published_query, which gate/tools.c reads.  It runs under its caller's rules, so
-- publishing one grants no data.  For the same reason, all that can be checked here is its form: what its names mean
-- depends on who calls.

-- The prefix keeps these names apart from those of any later release.
CREATE FUNCTION published_name(name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'ai_query_' || regexp_replace(lower(btrim(name)), '^ai_query_', '');

-- In a tool's comment, each line has a meaning of its own.
CREATE FUNCTION on_one_line(words text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN regexp_replace(words, '\s+', ' ', 'g');

-- The n of each $n, as PostgreSQL's parser finds them; NULL unless the text is one SELECT.
CREATE FUNCTION placeholders_in(sql text, has_parameters boolean) RETURNS integer[]
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_placeholders_in';

-- Fails unless the text is one SELECT that has a placeholder for each of these parameters, and no other.
CREATE FUNCTION require_placeholders(sql text, parameter_names text[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	hint		CONSTANT text := 'Write $1, $2 ... for the parameters, and try the query with run_as().';
	declared	integer := cardinality(parameter_names);
	used		integer[] := placeholders_in(sql, has_parameters => declared > 0);
	undeclared	integer := (SELECT min(n) FROM unnest(used) n WHERE n NOT BETWEEN 1 AND declared);
	unused		integer := (SELECT min(n) FROM generate_series(1, declared) n WHERE n <> ALL (used));
BEGIN
	IF used IS NULL THEN
		PERFORM fail('invalid_parameter_value', 'the SQL is not one SELECT', hint);
	ELSIF undeclared IS NOT NULL THEN
		PERFORM fail('invalid_parameter_value', format('the SQL uses $%s, which is no parameter', undeclared), hint);
	ELSIF unused IS NOT NULL THEN
		PERFORM fail('invalid_parameter_value',
			format('the SQL does not use $%s, the parameter "%s"', unused, parameter_names[unused]), hint);
	END IF;
END
$$;

-- The tool with these parameters added.  They are a list of {"name", "type", "description", "optional"}.
CREATE FUNCTION with_parameters(tool ai_gateway.published_query, parameters jsonb) RETURNS ai_gateway.published_query
LANGUAGE plpgsql STABLE AS $$
DECLARE
	name_form	CONSTANT text := '^[a-z][a-z0-9_]{0,40}$';
	-- These mean something to the gate, or in a tool's comment.
	reserved	CONSTANT text[] :=
		'{top,role_id,session,signature,sql,params,purpose,max_bytes,arguments,audience}'::text[];

	parameter			record;
	is_required			boolean;
	follows_optional	boolean;
BEGIN
	IF jsonb_typeof(parameters) <> 'array' OR parameters @? 'strict $[*] ? (@.type() != "object")' THEN
		PERFORM fail('invalid_parameter_value', 'parameters must be a JSON array of objects',
			'Write it as [{"name": "partner", "type": "integer"}].');
	END IF;

	FOR parameter IN
		SELECT * FROM jsonb_to_recordset(parameters) p(name text, type text, description text, optional boolean)
	LOOP
		is_required := parameter.optional IS NOT TRUE;
		follows_optional := tool.required < cardinality(tool.parameter_names);
		IF parameter.name IS NULL OR parameter.name COLLATE "C" !~ name_form
		   OR parameter.name = ANY (tool.parameter_names || reserved)
		   OR parameter.type NOT IN ('text', 'integer', 'text[]', 'integer[]')
		   OR (is_required AND follows_optional)
		THEN
			PERFORM fail('invalid_parameter_value', format('parameter "%s" is not valid', parameter.name),
				'Give it a name of its own in lower case, and the type text, integer, text[] or integer[]. '
				'Put the optional ones last.');
		END IF;

		tool.parameter_names := tool.parameter_names || parameter.name;
		tool.parameter_types := tool.parameter_types || coalesce(parameter.type, 'text');
		tool.required := tool.required + is_required::integer;
		IF parameter.description IS NOT NULL THEN
			tool.comment := format(E'%s\n%s: %s', tool.comment, parameter.name, on_one_line(parameter.description));
		END IF;
	END LOOP;
	RETURN tool;
END
$$;

CREATE FUNCTION publish_query(name text, description text, sql text, parameters jsonb DEFAULT '[]') RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	tool ai_gateway.published_query := ROW(published_name(name), on_one_line(description), sql, '{}', '{}', 0);
BEGIN
	PERFORM require_given(name, 'name'), require_given(description, 'description'), require_given(sql, 'sql');
	PERFORM require_short(name, 'name'), require_short(description, 'description'),
			require_short(parameters::text, 'parameters');
	IF tool.name COLLATE "C" !~ '^ai_query_\w{1,50}$' THEN
		PERFORM fail('invalid_name', format('"%s" cannot name a tool', name),
			'Use up to 50 letters, digits and underscores.');
	END IF;
	tool := with_parameters(tool, parameters);
	PERFORM require_placeholders(sql, tool.parameter_names);

	-- After its own parameters come those that every published query has.
	tool.parameter_names := tool.parameter_names || '{top,role_id,session,signature}'::text[];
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
DECLARE
	tool_name text := published_name(name);
BEGIN
	PERFORM require_given(name, 'name'), require_short(name, 'name');
	DELETE FROM ai_gateway.published_query q WHERE q.name = tool_name;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('no query "%s" is published', name),
			'The table ai_gateway.published_query lists them.');
	END IF;
	PERFORM write_audit('unpublish_query', jsonb_build_object('name', tool_name));
END
$$;
CALL declare_act('unpublish_query');
