-- Which schema holds the ERP, and whether the gateway answers.
--
-- The row is written by the first administrative call, not here: a restore
-- creates the extension before the ERP's tables, and brings its own row.
CREATE TABLE installation (
	only_row	boolean PRIMARY KEY DEFAULT true CHECK (only_row),
	erp_schema	text NOT NULL,
	enabled		boolean NOT NULL DEFAULT true
);
SELECT pg_extension_config_dump('installation', '');

CREATE FUNCTION erp_candidates() RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(
	SELECT n.nspname::text
	  FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid
	 WHERE c.relname IN ('ad_table', 'ad_column', 'ad_role', 'ad_user_roles')
	   AND c.relkind = 'r' AND c.relpersistence <> 't'
	 GROUP BY n.nspname HAVING count(*) = 4
	 ORDER BY n.nspname);

CREATE FUNCTION erp_schema() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	candidates	text[];
	erp			text := (SELECT i.erp_schema FROM ai_gateway.installation i);
BEGIN
	IF erp IS NOT NULL THEN
		RETURN erp;
	END IF;

	candidates := ai_gateway.erp_candidates();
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

DO $$
BEGIN
	IF cardinality(ai_gateway.erp_candidates()) = 0 THEN
		RAISE WARNING 'database "%" holds no iDempiere schema yet', current_database()
			USING HINT = 'That is expected during a restore. Otherwise, create the extension in the ERP''s database.';
	END IF;
END
$$;

