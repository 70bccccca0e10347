-- The check-up: risks, each with its remedy.

-- Is this an ERP user's password?  NULL if it is stored in a way that we cannot compute.
CREATE FUNCTION is_erp_password(guess text, stored text, salt text, algorithm text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
	digest bytea;
BEGIN
	IF stored = guess OR salt IS NULL THEN
		RETURN stored = guess;
	ELSIF algorithm <> 'SHA-512' OR salt !~ '^([[:xdigit:]]{2})+$' THEN
		RETURN NULL;
	END IF;
	digest := sha512(decode(salt, 'hex') || convert_to(guess, 'UTF8'));
	FOR round IN 1 .. CASE WHEN algorithm IS NULL THEN 1000 ELSE 310000 END LOOP
		digest := sha512(digest);
	END LOOP;
	RETURN encode(digest, 'hex') = lower(stored);
END
$$;

-- A hash takes a while, so of hashed passwords only the stock logins' are tried.
CREATE FUNCTION password_findings() RETURNS SETOF finding
LANGUAGE sql STABLE AS $$
	WITH tried AS MATERIALIZED (
		SELECT u.name, is_erp_password(CASE u.name WHEN 'SuperUser' THEN 'System' ELSE u.name END, u.password,
												  u.salt, to_jsonb(u) ->> 'passwordhashalgorithm') AS is_default
		  FROM ad_user u
		 WHERE u.isactive = 'Y' AND u.password IS NOT NULL
		   AND (u.salt IS NULL OR u.name IN ('System', 'SuperUser', 'GardenAdmin', 'GardenUser', 'WebService')))
	SELECT CASE WHEN is_default THEN 'high' ELSE 'low' END, 'ERP user ' || name,
		   CASE WHEN is_default THEN 'its password is the stock one, or its name'
				ELSE 'it is a stock login, and its password is hashed in a way that cannot be checked here' END,
		   'Change the password in the ERP, or deactivate the user.'
	  FROM tried WHERE is_default IS NOT FALSE
$$;

CREATE FUNCTION some_of(names text[]) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN array_to_string(names[:5], ', ') || CASE WHEN cardinality(names) > 5 THEN ' and ' || (cardinality(names) - 5)::text || ' more' ELSE '' END;

CREATE FUNCTION drift_findings(a agent) RETURNS SETOF finding
LANGUAGE plpgsql AS $$
DECLARE
	granted	text[] := ARRAY(SELECT split_part(t, ':', 1) FROM unnest(a.tables) t);
	behind	text[];
	extra	text[];
	lacking	text[];
	redraw	text := format('Draw the list again: alter_agent(%L, clear => ''{tables}'').', a.name);
BEGIN
	behind := ARRAY(SELECT table_name FROM default_tables(a));
	extra := ARRAY(SELECT unnest(granted) EXCEPT SELECT unnest(behind) ORDER BY 1);
	lacking := ARRAY(SELECT unnest(behind) EXCEPT SELECT unnest(granted) ORDER BY 1);
	RETURN QUERY
		SELECT 'medium', 'agent ' || a.name, 'it is granted tables that are not behind its role''s windows: ' || some_of(extra),
			   CASE WHEN a.tables_from_role THEN redraw ELSE 'Take them off its list, unless that is meant.' END
		 WHERE extra <> '{}' AND '*' <> ALL (granted)
		UNION ALL
		SELECT 'low', 'agent ' || a.name, 'its role''s windows have gained tables: ' || some_of(lacking), redraw
		 WHERE lacking <> '{}' AND a.tables_from_role;
EXCEPTION WHEN insufficient_privilege THEN
	RETURN QUERY SELECT 'medium', 'agent ' || a.name, 'its calls are refused: ' || SQLERRM, 'Restore that in the ERP, or revoke the agent.';
END
$$;

CREATE FUNCTION login_findings(a agent) RETURNS SETOF finding
LANGUAGE sql AS $$
	WITH login AS (SELECT * FROM pg_roles WHERE rolname = a.name),
	-- All that this major has, such as MAINTAIN, which can lock a table.
	known AS (SELECT string_agg(privilege_type, ', ') AS privileges FROM login, aclexplode(acldefault('r', login.oid))),
	privileged AS (
		SELECT array_agg(c.relname::text ORDER BY c.relname) AS tables
		  FROM login, known, pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		 WHERE n.nspname = (SELECT erp_schema()) AND c.relkind IN ('r', 'p', 'v', 'm')
		   AND (has_any_column_privilege(login.oid, c.oid, 'SELECT, INSERT, UPDATE')
				OR has_table_privilege(login.oid, c.oid, known.privileges)))
	SELECT 'high', 'agent ' || a.name, 'its login can go around the gateway, to ' || some_of(tables),
		   'Revoke those privileges from the login, from its roles and from PUBLIC.'
	  FROM privileged WHERE tables IS NOT NULL
	UNION ALL
	SELECT 'high', 'agent ' || a.name, 'its login has role attributes, or is a member of another role',
		   'Take them away with ALTER ROLE and REVOKE.'
	  FROM login
	 WHERE rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication OR EXISTS (SELECT FROM pg_auth_members WHERE member = login.oid)
	UNION ALL
	SELECT 'medium', 'agent ' || a.name, 'its login is missing', format('Make it again with rotate_password(%L).', a.name)
	 WHERE NOT EXISTS (SELECT FROM login)
$$;

CREATE FUNCTION agent_findings(a agent) RETURNS SETOF finding
LANGUAGE sql AS $$
	SELECT 'medium', 'agent ' || a.name, finding, remedy
	  FROM (SELECT 'it is granted *, all that its role may read, whatever its windows',
				   format('Name its tables, or use alter_agent(%L, clear => ''{tables}'').', a.name)
			 WHERE '*' = ANY (a.tables)
			UNION ALL
			SELECT 'it never expires', format('Use alter_agent(%L, expires => ''30 days'').', a.name) WHERE a.expires IS NULL
			UNION ALL
			SELECT * FROM identity_risks(a)) risks(finding, remedy)
	UNION ALL
	SELECT * FROM drift_findings(a)
$$;

-- The lines of pg_hba.conf that ask for no password.
CREATE FUNCTION trusting_hba_lines() RETURNS integer[]
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_trusting_hba_lines';

CREATE FUNCTION server_findings(stalled_after interval) RETURNS SETOF finding
LANGUAGE sql AS $$
	SELECT 'high', 'journal', format('it is stalled: a file has waited since %s', date_trunc('second', oldest)),
		   CASE WHEN pg_is_in_recovery() THEN 'Check replication and ai_gateway.primary_conninfo.' ELSE 'End any agent''s open transaction.' END
		   || ' Otherwise see the server log, and leave a slot free in max_worker_processes.'
	  FROM journal_status() WHERE oldest < clock_timestamp() - stalled_after
	UNION ALL
	SELECT 'high', 'pg_hba.conf', format('line %s lets logins in without a password', line_number), 'Use scram-sha-256.'
	  FROM unnest(trusting_hba_lines()) line_number
	UNION ALL
	SELECT 'medium', 'fsync', 'it is off, so a power cut can lose audit rows', 'Turn it on.' WHERE current_setting('fsync') = 'off'
$$;

CREATE FUNCTION auditor_findings() RETURNS SETOF finding
LANGUAGE sql AS $$
	SELECT 'medium', 'auditor ' || auditor, 'it is confined, and its role is missing',
		   format('Create the role. If it was renamed, confine it under its new name; if dropped, use confine_auditor(%L, NULL).', auditor)
	  FROM ai_gateway.auditor_confinement WHERE to_regrole(quote_ident(auditor)) IS NULL
$$;

CREATE FUNCTION checkup(stalled_after interval DEFAULT '1 minute') RETURNS SETOF finding
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM enter_erp();
	RETURN QUERY
		SELECT * FROM (
			SELECT * FROM server_findings(stalled_after)
			UNION ALL
			SELECT * FROM password_findings()
			UNION ALL
			SELECT * FROM auditor_findings()
			UNION ALL
			SELECT f.* FROM ai_gateway.agent a, login_findings(a) f
			UNION ALL
			SELECT f.* FROM ai_gateway.agent a, agent_findings(a) f WHERE a.revoked IS NULL) f
		 ORDER BY array_position('{high,medium,low}', f.severity), f.subject, f.finding;
END
$$;
CALL declare_act('checkup');
