\echo Use "CREATE EXTENSION ai_gateway" to load this file. \quit

-- Roles belong to the cluster: several databases share them, and they outlive
-- the extension.
DO $$
DECLARE
	role_name text;
BEGIN
	FOREACH role_name IN ARRAY ARRAY['ai_gateway_admin', 'ai_gateway_approver', 'ai_gateway_auditor', 'ai_gateway_reader'] LOOP
		IF to_regrole(role_name) IS NULL THEN
			EXECUTE format('CREATE ROLE %I NOLOGIN', role_name);
		END IF;
	END LOOP;

	-- Queries run as the reader.  Grants on the ERP's own objects would be lost
	-- whenever one of its migrations recreates a view.
	IF NOT pg_has_role('ai_gateway_reader', 'pg_read_all_data', 'MEMBER') THEN
		GRANT pg_read_all_data TO ai_gateway_reader;
	END IF;

	IF NOT pg_has_role('ai_gateway_reader', 'pg_read_all_data', 'USAGE') THEN
		RAISE EXCEPTION 'role "ai_gateway_reader" exists and does not inherit from pg_read_all_data'
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Run ALTER ROLE ai_gateway_reader INHERIT and REVOKE pg_read_all_data FROM ai_gateway_reader.';
	END IF;

	IF EXISTS (SELECT FROM pg_roles
				WHERE rolname = 'ai_gateway_reader'
				  AND (rolcanlogin OR rolsuper OR rolcreaterole OR rolbypassrls)) THEN
		RAISE EXCEPTION 'role "ai_gateway_reader" exists and has more privilege than reading needs'
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Run ALTER ROLE ai_gateway_reader NOLOGIN NOSUPERUSER NOCREATEROLE NOBYPASSRLS.';
	END IF;

	-- Its owner could replace any of our objects.
	IF NOT (SELECT rolsuper FROM pg_namespace JOIN pg_roles r ON r.oid = nspowner
			 WHERE nspname = 'ai_gateway') THEN
		RAISE EXCEPTION 'schema "ai_gateway" exists and is not owned by a superuser'
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Drop the schema; CREATE EXTENSION makes it.';
	END IF;
END
$$;

