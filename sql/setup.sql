-- Loads the sample ERP and the extension, and defines what the other tests use.
\set ECHO none
\o /dev/null
SET client_min_messages = warning;
-- Logins outlive the database of an earlier run.
SELECT format('DROP ROLE %I', rolname) FROM pg_roles WHERE rolname LIKE 'regress\_%' \gexec
\i test/sample/load.sql
\o
\set ECHO all
CREATE EXTENSION ai_gateway;

CREATE SCHEMA test;
GRANT USAGE ON SCHEMA test TO PUBLIC;
ALTER DATABASE :"DBNAME" SET search_path = ai_gateway, test, adempiere;

-- A result as lines of text, without the fields that differ from call to call.
CREATE FUNCTION test.show(result json) RETURNS SETOF text
LANGUAGE sql AS $$
	SELECT concat(result ->> 'status', ' ', error ->> 'code', ': ', error ->> 'message',
				  ' (at ' || (error ->> 'position') || ')')
	  FROM (SELECT result -> 'error') e(error) WHERE error IS NOT NULL
	UNION ALL
	SELECT 'hint: ' || (result #>> '{error,hint}') WHERE result #>> '{error,hint}' IS NOT NULL
	UNION ALL
	SELECT json_array_elements(result -> 'rows')::text
	UNION ALL
	SELECT key || ': ' || value FROM json_each_text(result)
	 WHERE key IN ('truncated', 'partial', 'redacted', 'note') AND value NOT IN ('false', '[]')
$$;

CREATE FUNCTION test.q(sql text, params jsonb DEFAULT NULL) RETURNS SETOF text
LANGUAGE sql AS $$ SELECT test.show(ai_gateway.ai_secure_query(sql, params)) $$;

-- The same, for a superuser to ask as the agent "regress_" || agent.
CREATE FUNCTION test.ask(agent text, sql text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('SET SESSION AUTHORIZATION %I', 'regress_' || agent);
	RETURN QUERY SELECT test.q(sql);
	RESET SESSION AUTHORIZATION;
END $$;

-- Any tool, for a superuser to call as that agent.
CREATE FUNCTION test.call(agent text, call text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
	result jsonb;
BEGIN
	EXECUTE format('SET SESSION AUTHORIZATION %I', 'regress_' || agent);
	EXECUTE 'SELECT ai_gateway.' || call INTO result;
	RESET SESSION AUTHORIZATION;
	RETURN result - '{elapsed_ms,audit_id}'::text[];
END $$;

-- An agent for most roles of the sample; see test/sample/README.md.
SET client_min_messages = error;
SELECT count(ai_gateway.create_agent(name, role, ad_user => ad_user, tables => '{*}', calls_per_minute => 1000000))
  FROM (VALUES ('regress_manager', '102', NULL), ('regress_north', '103', NULL), ('regress_south', '104', NULL),
			   ('regress_warehouse', '106', NULL), ('regress_catalog', '107', NULL), ('regress_support', '108', NULL),
			   ('regress_accountant', '109', NULL), ('regress_key_accounts', '110', NULL),
			   ('regress_field', '111', '103'), ('regress_trainee', '112', NULL),
			   ('regress_alpine', '201', NULL)) agents(name, role, ad_user);
