-- An agent's PostgreSQL login.  gate/password.c keeps its password out of logs.

CREATE FUNCTION scram_verifier(password text) RETURNS text
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_scram_verifier';

CREATE FUNCTION hide_statement() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_hide_statement';

-- It takes effect at commit.
CREATE FUNCTION stop_calls(login regrole, disconnect boolean DEFAULT false) RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_stop_calls';

-- The password to use.  Call it before anything that can fail.
CREATE FUNCTION choose_password(given text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
	IF given IS NULL THEN
		RETURN replace(gen_random_uuid()::text, '-', '');
	END IF;

	PERFORM ai_gateway.hide_statement();
	IF given = '' THEN
		PERFORM ai_gateway.fail('invalid_password', 'the password is empty', 'Leave it out to have one made.');
	ELSIF current_setting('log_statement') = 'all' AND given NOT LIKE 'SCRAM-SHA-256$%' THEN
		RAISE WARNING 'log_statement has already written this password to the server log'
			USING HINT = 'Call rotate_password() without a password, or with a SCRAM verifier.';
	END IF;
	RETURN given;
END
$$;

-- The gateway's limits bind its calls; these bind the login's other SQL.
CREATE FUNCTION limit_login(a agent) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('ALTER ROLE %I SET statement_timeout = %L', a.name, (a.timeout_ms / 1000 + 60) || 's');
	EXECUTE format('ALTER ROLE %I SET idle_in_transaction_session_timeout = ''5min''', a.name);
	EXECUTE format('ALTER ROLE %I SET temp_file_limit = ''1GB''', a.name);
END
$$;

CREATE FUNCTION create_login(a agent, password text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('CREATE ROLE %I LOGIN CONNECTION LIMIT 50 PASSWORD %L', a.name, ai_gateway.scram_verifier(password));
	EXECUTE format('COMMENT ON ROLE %I IS %L', a.name, 'ai_gateway agent of ' || current_database());
	EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), a.name);
	EXECUTE format('ALTER ROLE %I SET search_path = ai_gateway', a.name);
	PERFORM ai_gateway.limit_login(a);
END
$$;

-- The database for which create_login() made a role; NULL for any other role.
CREATE FUNCTION login_made_for(login text) RETURNS text
LANGUAGE sql STABLE
RETURN substring(shobj_description(to_regrole(quote_ident(login)), 'pg_authid') FROM '^ai_gateway agent of (.*)');

-- A copy of a database has its agents, and must leave the original's logins alone.
CREATE FUNCTION is_borrowed(a agent) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_database WHERE datname = login_made_for(a.name) AND datname <> current_database());

-- An agent's login; NULL if it is borrowed, or gone as after a restore on another server.
-- An administrator must not get to change some other role by its name.
CREATE FUNCTION own_login(a agent) RETURNS regrole
LANGUAGE plpgsql STABLE AS $$
DECLARE
	login pg_roles;
BEGIN
	SELECT * INTO login FROM pg_roles WHERE rolname = a.name AND NOT ai_gateway.is_borrowed(a);
	IF FOUND AND (ai_gateway.login_made_for(a.name) IS NULL
				  OR login.rolsuper OR login.rolcreaterole OR login.rolcreatedb OR login.rolreplication
				  OR EXISTS (SELECT FROM pg_auth_members WHERE member = login.oid)) THEN
		PERFORM ai_gateway.fail('insufficient_privilege',
			format('role "%s" was not made by create_agent(), or has since been given privileges', a.name),
			'A superuser must take the privileges back, or drop the role.');
	END IF;
	RETURN login.oid;
END
$$;

-- Now, since its open transaction could hold the role's row; and again at
-- commit, since until then it can connect as before.
CREATE FUNCTION disconnect(login regrole) RETURNS void
LANGUAGE sql STRICT AS $$
	SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usesysid = login;
	SELECT ai_gateway.stop_calls(login, disconnect => true);
$$;

-- Only from within another database can what it owns there be dropped.
CREATE FUNCTION drop_login(login regrole) RETURNS void
LANGUAGE plpgsql STRICT AS $$
BEGIN
	EXECUTE format('DROP OWNED BY %s', login);
	EXECUTE format('DROP ROLE %s', login);
EXCEPTION WHEN dependent_objects_still_exist THEN
	EXECUTE format('ALTER ROLE %s NOLOGIN PASSWORD NULL', login);
	RAISE WARNING 'role % owns objects in another database, so it is kept, and can no longer log in', login
		USING HINT = 'A superuser can run DROP OWNED in each database, and then DROP ROLE.';
END
$$;

