-- The catalogue of tools, derived from their functions.  gate/by_name.c calls one by name.

CREATE FUNCTION ai_list_tools(role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_list_tools IS $$List the tools that you may use, with their JSON schemas.
audience: host$$;

CREATE FUNCTION ai_check_tool(name text, arguments jsonb DEFAULT NULL,
							  role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_check_tool IS $$Say whether a call would be allowed, and if not, why.
arguments: An object.
audience: host$$;

CREATE FUNCTION ai_call_tool(name text, arguments jsonb DEFAULT NULL,
							 role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL,
							 max_bytes integer DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_call_tool IS 'Call a tool by name, with its arguments as a JSON object.';

CREATE FUNCTION may_use_tool(name text) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_may_use_tool';

CREATE FUNCTION all_tools()
RETURNS TABLE (name text, comment text, sql text, parameter_names text[], parameter_types text[], required integer, writes boolean)
LANGUAGE sql STABLE AS $$
	SELECT proname::text, obj_description(oid, 'pg_proc'), NULL, proargnames, ARRAY(SELECT unnest(proargtypes)::regtype::text),
		   pronargs - pronargdefaults, to_regproc('ai_gateway.store_' || substr(proname, 4)) IS NOT NULL
	  FROM pg_proc WHERE pronamespace = 'ai_gateway'::regnamespace AND proname LIKE 'ai\_%' AND proname <> 'ai_call_tool'
	UNION ALL
	SELECT *, false FROM ai_gateway.published_query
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
	of_drafts jsonb := ai_gateway.draft_schemas();
BEGIN
	RETURN json_build_object('tools', ARRAY(
		SELECT json_build_object(
			'name', t.name, 'description', split_part(comment, E'\n', 1),
			'audience', CASE WHEN comment ~ '\naudience: host' THEN 'host' ELSE 'model' END, 'read_only', NOT writes,
			'input_schema', json_build_object('type', 'object', 'required', nullif(parameter_names[:required], '{}'), 'properties', (
				SELECT json_object_agg(p.name, coalesce(CASE t.name WHEN 'ai_draft' THEN of_drafts -> p.name END, ai_gateway.argument_schema(p.name, p.type))
											   || jsonb_build_object('description', substring(comment FROM '\n' || p.name || ': ([^\n]*)')))
				  FROM unnest(parameter_names, parameter_types) p(name, type))))
		  FROM ai_gateway.all_tools() t
		 WHERE ai_gateway.may_use_tool(t.name) AND ai_gateway.names_hidden_table(sql) IS NOT TRUE
		   AND (of_drafts IS NOT NULL OR t.name NOT IN ('ai_draft', 'ai_draft_status'))
		 ORDER BY t.name COLLATE "C"));
END
$$;

