\echo Use CREATE EXTENSION or ALTER EXTENSION to load this file. \quit

-- Roles belong to the cluster: several databases share them, and they outlive
-- the extension.  rights/privileges.sql says what each is for.
DO $$
DECLARE
	for_people	text[] := '{ai_gateway_admin,ai_gateway_approver,ai_gateway_auditor}';
	for_code	text[] := '{ai_gateway_keeper,ai_gateway_reader,ai_gateway_tool,ai_gateway_writer}';
	role_name	text;
BEGIN
	FOREACH role_name IN ARRAY for_people || for_code LOOP
		IF to_regrole(role_name) IS NULL THEN
			EXECUTE format('CREATE ROLE %I NOLOGIN', role_name);
		END IF;
	END LOOP;

	SELECT rolname INTO role_name FROM pg_roles
	 WHERE rolname = ANY (for_code)
	   AND (rolcanlogin OR rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication OR rolbypassrls);
	IF FOUND THEN
		RAISE EXCEPTION 'role "%" exists and has more privilege than its work needs', role_name
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = format('Run ALTER ROLE %s NOLOGIN NOSUPERUSER NOCREATEROLE NOCREATEDB NOREPLICATION '
								'NOBYPASSRLS.', role_name);
	END IF;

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

	-- Its owner could replace any of our objects.
	IF NOT (SELECT rolsuper FROM pg_namespace JOIN pg_roles r ON r.oid = nspowner
			 WHERE nspname = 'ai_gateway') THEN
		RAISE EXCEPTION 'schema "ai_gateway" exists and is not owned by a superuser'
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Drop the schema; CREATE EXTENSION makes it.';
	END IF;
END
$$;
