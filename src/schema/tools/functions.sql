-- ai_list_functions: the ERP's functions that a query may call.
--
-- The policy says which are vetted, and which of their arguments are keys; the catalog has the rest.

-- The dictionary's spelling of a table; NULL if the caller may not read it.
CREATE FUNCTION readable_name(table_name text) RETURNS text
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
	RETURN (SELECT CASE WHEN table_refusal(tablename) IS NULL THEN tablename END
			  FROM ad_table WHERE upper(tablename) = upper(table_name));
END
$$;

-- A key of a table that the caller may not read can only be NULL.
CREATE FUNCTION described_arguments(f pg_proc, keys text[]) RETURNS json[]
LANGUAGE sql STABLE
RETURN ARRAY(
	SELECT json_build_object(
			'name', nullif((f).proargnames[n], ''),
			'type', format_type(type, NULL),
			'key_of', readable_name(keys[n]),
			'only_null', CASE WHEN keys[n] IS NOT NULL AND readable_name(keys[n]) IS NULL THEN true END,
			'optional', nullif(n > (f).pronargs - (f).pronargdefaults, false))
	  FROM unnest((f).proargtypes::oid[]) WITH ORDINALITY arguments(type, n) ORDER BY n);

-- A function is about its first key, and is of no use to a caller who may not read that table.
CREATE FUNCTION tool_list_functions(search text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	words text[] := regexp_split_to_array(lower(btrim(left(coalesce(search, ''), 1000))), '\W+');
BEGIN
	RETURN page_of('functions', ARRAY(
		WITH vetted AS MATERIALIZED (
			SELECT f.oid, function_keys(f.oid) AS keys
			  FROM pg_proc f JOIN pg_namespace n ON n.oid = f.pronamespace
			 WHERE n.nspname = ANY (current_schemas(false)) AND n.nspname NOT IN ('pg_catalog', 'ai_gateway_internal'))
		SELECT json_build_object(
				'name', f.proname,
				'description', obj_description(f.oid, 'pg_proc'),
				'arguments', described_arguments(f, keys),
				'returns', pg_get_function_result(f.oid))
		  FROM vetted JOIN pg_proc f USING (oid),
			   LATERAL (SELECT (array_remove(keys, NULL))[1]) first(key),
			   LATERAL (SELECT count(*) FROM unnest(words) word
						 WHERE strpos(f.proname, word) > 0 AND (word <> '' OR cardinality(words) = 1)) found(hits)
		 WHERE keys IS NOT NULL AND hits > 0 AND (key IS NULL OR readable_name(key) IS NOT NULL)
		 ORDER BY hits DESC, key IS NULL, f.proname, f.pronargs, pg_get_function_arguments(f.oid)), top, skip);
END
$$;

CALL declare_tool('ai_list_functions', $$
	Find the ERP functions that SQL may call, such as currencyConvert.
$$);
