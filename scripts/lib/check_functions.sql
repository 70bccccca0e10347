-- For "scripts/lint sql": prints a line for each fault in a function of the extension.
--
-- PostgreSQL looks into a function's body only when it runs.  plpgsql_check looks into every statement beforehand, and
-- PostgreSQL's own validator does as much for the functions in plain SQL.
--
-- To plpgsql_check a bare literal is text, so give a variable of another type its value with a cast: '{}'::jsonb.
SET client_min_messages = warning;
CREATE EXTENSION plpgsql_check SCHEMA public;

CREATE TEMPORARY VIEW routine AS
	SELECT p.oid, p.proconfig, p.provolatile, l.lanname
	  FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
	 WHERE p.pronamespace::regnamespace::text IN ('ai_gateway', 'ai_gateway_internal');

-- A function with a search path of its own adds the ERP's schema as it runs, which a checker cannot know.
SELECT format('ALTER ROUTINE %s RESET search_path', oid::regprocedure)
  FROM routine WHERE array_to_string(proconfig, ' ') ~ 'search_path=pg_catalog' \gexec
SET search_path = pg_catalog, ai_gateway_internal, adempiere, pg_temp;

-- Each statement is planned, and the planner runs stable functions to make its estimates.  Ours need a gateway call.
SELECT format('ALTER ROUTINE %s VOLATILE', oid::regprocedure) FROM routine WHERE provolatile = 's' \gexec

CREATE FUNCTION pg_temp.fault_in_sql_function(routine oid) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM fmgr_sql_validator(routine);
	RETURN NULL;
EXCEPTION WHEN OTHERS THEN
	RETURN SQLERRM;
END
$$;

SELECT format('%s: error: %s', oid::regproc, fault)
  FROM routine, pg_temp.fault_in_sql_function(oid) fault
 WHERE lanname = 'sql' AND fault IS NOT NULL
 ORDER BY 1;

-- A trigger's function is checked once for each table that has the trigger.
WITH checked AS MATERIALIZED (
	SELECT DISTINCT r.oid, coalesce(t.tgrelid, 0) AS relation
	  FROM routine r LEFT JOIN pg_trigger t ON t.tgfoid = r.oid
	 WHERE r.lanname = 'plpgsql')
SELECT concat(oid::regproc, ', line ' || lineno, ': ', level, ': ', message, ' (' || detail || ')')
  FROM checked, public.plpgsql_check_function_tb(oid, relation, fatal_errors => false, extra_warnings => true)
 -- The gate reads these arguments of a tool, whose body has them only to say where they stand.
 WHERE NOT (oid::regproc::text ~ '^tool_' AND message ~ '^unused parameter "(role_id|session|signature|agent|person_id)"')
 ORDER BY oid::regproc::text, lineno;
