-- The catalogue of tools, derived from their functions.  gate/by_name.c calls one by name.

CALL declare_tool('ai_check_tool', $$
	Say whether a call would be allowed, and if not, why.
	arguments: An object.
$$, audience => 'host', parameters => '
	name text, arguments jsonb DEFAULT NULL, role_id integer DEFAULT NULL, session text DEFAULT NULL,
	signature text DEFAULT NULL
');

CALL declare_tool('ai_call_tool', $$
	Call a tool by name, with its arguments as a JSON object.
$$, parameters => '
	name text, arguments jsonb DEFAULT NULL, role_id integer DEFAULT NULL, session text DEFAULT NULL,
	signature text DEFAULT NULL, max_bytes integer DEFAULT NULL
');

CREATE FUNCTION may_use_tool(name text) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_may_use_tool';

-- The tools that an agent can be granted: the declared ones, and the published queries.
CREATE FUNCTION all_tools()
RETURNS TABLE (name text, comment text, sql text, parameter_names text[], parameter_types text[], required integer,
			   writes boolean, audience text)
LANGUAGE sql STABLE AS $$
	SELECT t.name, obj_description(p.oid, 'pg_proc'), NULL, p.proargnames,
		   ARRAY(SELECT unnest(p.proargtypes)::regtype::text), p.pronargs - p.pronargdefaults,
		   to_regproc('store_' || substr(t.name, 4)) IS NOT NULL, t.audience
	  FROM tool t JOIN pg_proc p ON p.proname = t.name::name AND p.pronamespace = 'ai_gateway'::regnamespace
	 WHERE t.audience IN ('model', 'host') AND t.name <> 'ai_call_tool'
	UNION ALL
	SELECT *, false, 'model' FROM ai_gateway.published_query
$$;

-- Plain enough for every client: one type each, and items for every array.
CREATE FUNCTION argument_schema(name text, type text) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN type = 'integer' THEN '{"type": "integer"}'
			WHEN type = 'integer[]' THEN '{"type": "array", "items": {"type": "integer"}}'
			WHEN type = 'text[]' OR name = 'params' THEN '{"type": "array", "items": {"type": "string"}}'
			WHEN type = 'jsonb' THEN '{"type": "object"}'
			ELSE '{"type": "string"}' END::jsonb;

CREATE FUNCTION tool_list_tools() RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	of_drafts jsonb := draft_schemas();
BEGIN
	RETURN json_build_object('tools', ARRAY(
		SELECT json_build_object(
			'name', t.name, 'description', split_part(comment, E'\n', 1),
			'audience', t.audience, 'read_only', NOT writes,
			'input_schema', json_build_object('type', 'object', 'required', nullif(parameter_names[:required], '{}'), 'properties', (
				SELECT json_object_agg(p.name, coalesce(CASE t.name WHEN 'ai_draft' THEN of_drafts -> p.name END, argument_schema(p.name, p.type))
											   || jsonb_build_object('description', substring(comment FROM '\n' || p.name || ': ([^\n]*)')))
				  FROM unnest(parameter_names, parameter_types) p(name, type))))
		  FROM all_tools() t
		 WHERE may_use_tool(t.name) AND names_hidden_table(sql) IS NOT TRUE
		   AND (of_drafts IS NOT NULL OR t.name NOT IN ('ai_draft', 'ai_draft_status'))
		 ORDER BY t.name COLLATE "C"));
END
$$;

CALL declare_tool('ai_list_tools', $$
	List the tools that you may use, with their JSON schemas.
$$, audience => 'host', is_free => true, is_uncapped => true);
