-- An agent's PostgreSQL login.  It may have a second one; see rotation.sql.
--
-- identity/login.c does the steps that need a superuser, and identity/server_log.c keeps the password out of the log.
-- Logins belong to the cluster and agents to a database, so a login's comment says for which database it was made.

CREATE FUNCTION scram_verifier(password text) RETURNS text
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_scram_verifier';

-- Has the running statement's strings blanked in the server log.
CREATE FUNCTION hide_statement() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_hide_statement';

CREATE FUNCTION create_login_role(name text, verifier text) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_create_login';

-- It refuses any role that create_login_role() did not make, or that has since been given privileges.
-- So do the five that follow.
CREATE FUNCTION require_plain_login(login regrole) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_require_plain_login';

CREATE FUNCTION set_login_limits(login regrole, timeout_seconds integer) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_set_login_limits';

-- With a NULL verifier, it can no longer log in.
CREATE FUNCTION set_login_password(login regrole, verifier text) RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_set_login_password';

-- A NULL means no end, and for can_log_in no change.
CREATE FUNCTION set_login_term(login regrole, valid_until timestamptz, can_log_in boolean) RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_set_login_term';

CREATE FUNCTION end_connections(login regrole) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_end_connections';

CREATE FUNCTION drop_login_role(login regrole) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_drop_login';

-- When the transaction commits, stops the running calls of a login, or of all agents if it is NULL.
CREATE FUNCTION stop_calls(login regrole, disconnect boolean DEFAULT false) RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_stop_calls';

-- The password that was given, or a random one.  Call it before anything that can fail, and so be logged.
CREATE FUNCTION choose_password(given text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
	IF given IS NULL THEN
		RETURN replace(gen_random_uuid()::text, '-', '');
	END IF;

	PERFORM hide_statement();
	IF given = '' THEN
		PERFORM fail('invalid_password', 'the password is empty', 'Leave it out to have one made.');
	ELSIF current_setting('log_statement') = 'all' AND given NOT LIKE 'SCRAM-SHA-256$%' THEN
		RAISE WARNING 'log_statement has already written this statement to the server log'
			USING DETAIL = 'The password is left out only if the statement itself names the function.',
				  HINT = 'Call rotate_password() without a password, or with a SCRAM verifier.';
	END IF;
	RETURN given;
END
$$;

CREATE FUNCTION login_names(a agent) RETURNS SETOF text
LANGUAGE sql IMMUTABLE ROWS 1 AS $$
	SELECT name FROM (VALUES (a.name), (a.second_login)) logins(name) WHERE name IS NOT NULL AND a.admitted IS NOT TRUE
$$;

-- When a login's password ends; NULL for never.
CREATE FUNCTION login_ends(a agent, login_name text) RETURNS timestamptz
LANGUAGE sql IMMUTABLE
RETURN least(a.expires, CASE WHEN login_name = a.old_login THEN a.old_login_ends END);

-- The gateway's limits bind the agent's calls; these bind any other SQL of its login.
CREATE FUNCTION limit_login(a agent) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	-- A call must meet the gateway's own limit first, which answers with a result and not an error.
	margin_seconds CONSTANT integer := 60;
BEGIN
	PERFORM set_login_limits(own_login(a, name), a.timeout_ms / 1000 + margin_seconds) FROM login_names(a) name;
END
$$;

CREATE FUNCTION create_login(a agent, password text, login_name text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	login_name := coalesce(login_name, a.name);
	PERFORM create_login_role(login_name, scram_verifier(password));
	PERFORM set_login_term(own_login(a, login_name), login_ends(a, login_name), a.revoked IS NULL);
	PERFORM limit_login(a);
END
$$;

-- The database for which create_login() made a role; NULL for any other role.
CREATE FUNCTION login_made_for(login text) RETURNS text
LANGUAGE sql STABLE
RETURN substring(shobj_description(to_regrole(quote_ident(login)), 'pg_authid') FROM '^ai_gateway agent of (.*)');

-- Was the login made for another database?  A copy of a database has the original's agents, and must leave their
-- logins alone.
CREATE FUNCTION is_borrowed(login_name text) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_database WHERE datname = login_made_for(login_name) AND datname <> current_database());

-- One of an agent's logins; NULL if it is borrowed, or gone as after a restore on another server.
-- An administrator must not get to change some other role by its name.
CREATE FUNCTION own_login(a agent, login_name text) RETURNS regrole
LANGUAGE plpgsql STABLE AS $$
DECLARE
	login regrole := CASE WHEN a.admitted IS NOT TRUE AND NOT is_borrowed(login_name)
						  THEN to_regrole(quote_ident(login_name)) END;
BEGIN
	PERFORM require_plain_login(login);
	RETURN login;
END
$$;

CREATE FUNCTION own_login(a agent) RETURNS regrole
LANGUAGE sql STABLE
RETURN own_login(a, a.name);

-- Tells PostgreSQL until when the agent's logins may connect.  A revoked agent's may not at all, and those of one
-- that is "reinstated" may again.  Otherwise a NOLOGIN that a superuser has set stays.
--
-- The gate refuses calls whatever a login's terms, so failing here must not undo a revocation.  An open transaction
-- of the login itself can hold its row; then its connections are ended, and we try once more.
CREATE FUNCTION set_login_terms(a agent, reinstated boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '500ms' AS $$
DECLARE
	can_log_in	boolean := CASE WHEN a.revoked IS NOT NULL THEN false WHEN reinstated THEN true END;
	login_name	text;
	login		regrole;
BEGIN
	FOR login_name IN SELECT login_names(a) LOOP
		BEGIN
			login := own_login(a, login_name);
			CONTINUE WHEN login IS NULL;
			BEGIN
				PERFORM set_login_term(login, login_ends(a, login_name), can_log_in);
			EXCEPTION WHEN lock_not_available THEN
				PERFORM end_connections(login);
				PERFORM set_login_term(login, login_ends(a, login_name), can_log_in);
			END;
		EXCEPTION WHEN insufficient_privilege OR lock_not_available OR internal_error THEN
			RAISE WARNING 'the time until which login "%" can connect was not changed: %', login_name, SQLERRM
				USING HINT = 'A superuser can set it with ALTER ROLE. The gateway''s own checks do not depend on it.';
		END;
	END LOOP;
END
$$;

-- Ends a login's connections twice: now, since an open transaction of one could hold the role's row; and at commit,
-- since until then it can connect as before.
CREATE FUNCTION disconnect(login regrole) RETURNS void
LANGUAGE sql STRICT AS $$
	SELECT end_connections(login);
	SELECT stop_calls(login, disconnect => true);
$$;

-- A login that owns objects in another database cannot be dropped from this one, so it is locked out instead.
CREATE FUNCTION drop_login(login regrole) RETURNS void
LANGUAGE plpgsql STRICT AS $$
BEGIN
	PERFORM drop_login_role(login);
EXCEPTION WHEN dependent_objects_still_exist THEN
	PERFORM set_login_password(login, NULL);
	RAISE WARNING 'role % owns objects in another database, so it is kept, and can no longer log in', login
		USING HINT = 'A superuser can run DROP OWNED in each database, and then DROP ROLE.';
END
$$;

-- Release 1.0 left the logins of revoked and expired agents able to connect.  An update mends that.
SELECT set_login_terms(a) FROM ai_gateway.agent a WHERE a.revoked IS NOT NULL OR a.expires IS NOT NULL;

-- Any login may ask whether it is an agent; "ai-gateway serve" admits no other.
CALL put_public_function('is_agent', '', 'boolean', $$STABLE AS 'MODULE_PATHNAME', 'aig_is_agent'$$, '{PUBLIC}');

GRANT SELECT ON
	AIG_QueryAudit, audit_calls, audit_administration, audit_by_agent, audit_by_person, audit_by_tool, audit_by_table,
	audit_by_hour, audit_refusals, audit_slowest, audit_table_readers
	TO ai_gateway_admin, ai_gateway_auditor;

-- An administrator writes only through functions, so that each act is audited.
GRANT SELECT ON
	installation, agent, person, session, audit_chain, auditor_confinement, table_override, mask_override,
	function_override, vocabulary, published_query, added_measure, added_dimension, draft_kind, draft_field,
	draft_rule, draft_grant, draft
	TO ai_gateway_admin;
