-- Declaring the functions that users call.
--
-- A body is written once, in the internal schema.  Its declaration then makes
-- the function of schema ai_gateway that leads to it.  That one is always in C:
-- it takes on a role with just the rights that the body needs, and fixes the
-- search path, before any SQL of ours is compiled or run.  Users have no right to
-- the body itself, so they cannot have it compiled under a path of their own.

-- Create a public function, or replace it and keep what depends on it and who may
-- call it.  "callers" are granted a new one.  Only a change of its arguments
-- makes it anew, and then it keeps its grants alone.
CREATE PROCEDURE put_public_function(name text, parameters text, result text, properties text, callers text[])
LANGUAGE plpgsql AS $$
DECLARE
	qualified	text := format('ai_gateway.%I', name);
	old			regproc := to_regproc(qualified);
	new			regprocedure;
BEGIN
	EXECUTE format('CREATE OR REPLACE FUNCTION %s(%s) RETURNS %s LANGUAGE c %s',
				   qualified, parameters, result, properties);
	SELECT oid INTO new FROM pg_proc
	 WHERE proname = name AND pronamespace = 'ai_gateway'::regnamespace AND oid IS DISTINCT FROM old;
	IF NOT FOUND THEN
		RETURN;
	END IF;

	IF old IS NOT NULL THEN
		callers := ARRAY(SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
						   FROM pg_proc, aclexplode(proacl) WHERE oid = old);
		EXECUTE format('DROP FUNCTION %s', old::regprocedure);
	END IF;
	EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', new);
	EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s', new, array_to_string(callers, ', '));
END
$$;

-- Make the internal function "name" an administrative one; see rights/act.c.
-- Members of ai_gateway_admin may call it, and so may those of "also_for".
CREATE PROCEDURE declare_act(name text, also_for text DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
	body		regproc := format('ai_gateway_internal.%I', name)::regproc;
	volatility	text := (SELECT CASE provolatile WHEN 's' THEN 'STABLE' END FROM pg_proc WHERE oid = body);
BEGIN
	CALL put_public_function(name, pg_get_function_arguments(body), pg_get_function_result(body),
							 concat(volatility, ' AS ''MODULE_PATHNAME'', ''aig_act'''),
							 ARRAY['ai_gateway_admin', also_for]);
END
$$;

-- Make the internal function "name" one for portals alone; see people/portals.sql.  A portal's login is a member of no
-- role, so anyone may call, and all others are refused then.  Its name keeps its arguments out of the server log.
CREATE PROCEDURE declare_portal_act(name text)
LANGUAGE plpgsql AS $$
DECLARE
	body regproc := format('ai_gateway_internal.%I', name)::regproc;
BEGIN
	IF NOT starts_with(name, 'portal_') OR pg_get_function_result(body) <> 'json' THEN
		RAISE EXCEPTION '"%" cannot be a portal function', name
			USING ERRCODE = 'invalid_function_definition', HINT = 'Begin its name with portal_, and return json.';
	END IF;
	CALL put_public_function(name, pg_get_function_arguments(body), 'json',
							 'AS ''MODULE_PATHNAME'', ''aig_portal_act''', '{PUBLIC}');
END
$$;

-- The declared tools, for gate/tools.c and the catalogue.  The rows are code, so no dump has them.
CREATE TABLE tool (
	name		text PRIMARY KEY,
	audience	text NOT NULL CHECK (audience IN ('model', 'host', 'administrator', 'gateway')),
	is_free		boolean NOT NULL,
	is_uncapped	boolean NOT NULL,
	page		text
);

-- The arguments of a tool whose body is "body": its own, and then those of every
-- tool.  A body that has role_id among its own lists them all.
CREATE FUNCTION tool_parameters(body regproc) RETURNS text
LANGUAGE sql STABLE
RETURN (SELECT concat_ws(', ', nullif(pg_get_function_arguments(oid), ''),
						 CASE WHEN 'role_id' = ANY (proargnames) THEN NULL
							  ELSE 'role_id integer DEFAULT NULL, session text DEFAULT NULL, '
								   'signature text DEFAULT NULL' END)
		  FROM pg_proc WHERE oid = body);

-- From a description as it is written in a declaration to a tool's comment:
-- the tab that begins each line goes, and two tabs continue the line before.
CREATE FUNCTION tool_comment(description text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN btrim(replace(replace(description, E'\n\t\t', ' '), E'\n\t', E'\n'), E' \t\n');

-- Make a tool of the function tool_<name less "ai_">; docs/adding-a-tool.md has the rules.
--
--	description	what a model reads, and then a line "argument: meaning" for each that needs one
--	audience	"model"; "host", the application around it; or, calling in the name of an agent,
--				"administrator" or "gateway", which is our own code
--	is_free		it tells nothing of the business, so it needs no grant, signature or budget
--	is_uncapped	its result may be larger than the agent's max_bytes
--	parameters	for a tool that the gate serves itself, and so has no body
--	page		the title of its answers' pages (people/answers.sql), if it writes nothing and gives a table
--	result		its type; only ai_export has another than json
CREATE PROCEDURE declare_tool(name text, description text, audience text DEFAULT 'model',
							  is_free boolean DEFAULT false, is_uncapped boolean DEFAULT false,
							  result text DEFAULT 'json', parameters text DEFAULT NULL, page text DEFAULT NULL)
LANGUAGE plpgsql SET search_path = ai_gateway_internal, ai_gateway, pg_temp AS $$
DECLARE
	stem		text := regexp_replace(name, '^ai_', '');
	properties	text := 'AS ''MODULE_PATHNAME'', ''aig_tool''';
BEGIN
	IF (name LIKE 'ai\_%') <> (audience IN ('model', 'host')) OR name LIKE 'ai\_query\_%' THEN
		RAISE EXCEPTION '"%" cannot name a tool for this audience', name
			USING ERRCODE = 'invalid_name',
				  HINT = 'An agent''s tool, and no other, begins with ai_. Published queries have ai_query_.';
	END IF;
	parameters := coalesce(parameters, tool_parameters(quote_ident('tool_' || stem)::regproc));
	INSERT INTO tool VALUES (name, audience, is_free, is_uncapped, page);

	IF audience = 'gateway' THEN
		EXECUTE format('CREATE FUNCTION %I(%s) RETURNS json LANGUAGE c %s', name, parameters, properties);
		RETURN;
	END IF;

	-- Anyone may call an agent's tool: the gate refuses, and audits, a login that is no agent.
	CALL put_public_function(name, parameters, result, properties,
							 ARRAY[CASE audience WHEN 'administrator' THEN 'ai_gateway_admin' ELSE 'PUBLIC' END]);
	EXECUTE format('COMMENT ON FUNCTION ai_gateway.%I IS %L', name, tool_comment(description));
END
$$;
