-- Finding the ERP's schema, and putting it on the search path.
--
-- The schema's name differs between sites, so our code names the ERP's tables without one.  The first administrative
-- call finds the schema and stores its name in table "installation".

-- The schemas that have the tables by which we know iDempiere.
CREATE FUNCTION erp_candidates() RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(
	SELECT n.nspname::text
	  FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid
	 WHERE c.relname IN ('ad_table', 'ad_column', 'ad_role', 'ad_user_roles')
	   AND c.relkind = 'r' AND c.relpersistence <> 't'
	 GROUP BY n.nspname HAVING count(*) = 4	-- all of them
	 ORDER BY n.nspname);

-- The name of the ERP's schema.  If none is stored yet, it is looked for, and stored.
CREATE FUNCTION erp_schema() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	candidates	text[];
	erp			text := (SELECT i.erp_schema FROM ai_gateway.installation i);
BEGIN
	IF erp IS NOT NULL THEN
		RETURN erp;
	END IF;

	candidates := erp_candidates();
	IF cardinality(candidates) = 0 THEN
		RAISE EXCEPTION 'database "%" holds no iDempiere schema', current_database()
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Create the extension in the ERP''s database.';
	ELSIF cardinality(candidates) > 1 THEN
		RAISE EXCEPTION 'several schemas look like iDempiere''s: %', array_to_string(candidates, ', ')
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Choose one with INSERT INTO ai_gateway.installation (erp_schema) VALUES (...).';
	END IF;

	INSERT INTO ai_gateway.installation (erp_schema) VALUES (candidates[1]) ON CONFLICT DO NOTHING;
	RETURN candidates[1];
END
$$;

-- Until the administrative function, or the calling one with a SET search_path clause, returns.
CREATE FUNCTION add_erp_to_path() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM set_config('search_path', format('pg_catalog, ai_gateway_internal, %I, pg_temp', erp_schema()), true);
END
$$;

-- The first step of an administrative function that names the ERP's tables.
CREATE FUNCTION enter_erp() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM add_erp_to_path();
	PERFORM grant_erp_privileges();
END
$$;
