-- Guards for the built-ins that do not check for interrupts; see query/check/costly.c.

CREATE FUNCTION costly_builtins() RETURNS SETOF regprocedure
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_costly_builtins';

CREATE FUNCTION bounded_like_support(internal) RETURNS internal
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_bounded_like_support';

CREATE FUNCTION bounded_tsquery_input(anyelement) RETURNS anyelement
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_bounded_tsquery_input';

-- For query/check/costly_json.c.  Every major has them, since pg_upgrade adds none.
CREATE FUNCTION bounded_json_document(document jsonb, paths jsonpath[], variable_bytes integer) RETURNS jsonb
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_bounded_json_document';

CREATE FUNCTION bounded_json_variable(anyelement) RETURNS anyelement
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_bounded_json_variable';

-- A guard takes its signature and properties from its built-in.
DO $$
DECLARE
	f record;
BEGIN
	FOR f IN
		SELECT p.*, o.oprname, o.oprleft, o.oprright, o.oprjoin, guard.*
		  FROM costly_builtins() builtin
		  JOIN pg_proc p ON p.oid = builtin
		  LEFT JOIN pg_operator o
			ON o.oprcode = p.oid AND o.oprnegate <> 0 AND o.oprnamespace = p.pronamespace,
			   format('ai_gateway_internal.bounded_%s', p.proname) name,
			   LATERAL (SELECT name, format('%s(%s)', name, oidvectortypes(p.proargtypes)) AS signature) guard
		 WHERE to_regprocedure(guard.signature) IS NULL
	LOOP
		EXECUTE concat_ws(' ',
			format('CREATE FUNCTION %s(%s) RETURNS %s LANGUAGE c',
				   f.name, pg_get_function_arguments(f.oid), pg_get_function_result(f.oid)),
			CASE f.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
			CASE f.proparallel WHEN 's' THEN 'PARALLEL SAFE' WHEN 'r' THEN 'PARALLEL RESTRICTED' END,
			CASE WHEN f.proisstrict THEN 'STRICT' END,
			'COST ' || f.procost,
			CASE WHEN f.proretset THEN 'ROWS ' || f.prorows END,
			CASE WHEN f.oprname IS NOT NULL THEN 'SUPPORT ai_gateway_internal.bounded_like_support' END,
			'AS ''MODULE_PATHNAME'', ''aig_bounded_call''');

		-- LIKE's own estimators would work on a pattern that no guard has seen.
		IF f.oprname IS NOT NULL THEN
			EXECUTE format('CREATE OPERATOR ai_gateway_internal.%s (FUNCTION = %s, LEFTARG = %s, RIGHTARG = %s, JOIN = %s%s)',
						   f.oprname, f.name, f.oprleft::regtype, f.oprright::regtype, f.oprjoin,
						   CASE WHEN f.oprname NOT LIKE '!%' THEN ', RESTRICT = matchingsel' END);
		END IF;
	END LOOP;
END
$$;
