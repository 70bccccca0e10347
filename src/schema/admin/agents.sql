-- An agent's life, from create_agent() to drop_agent().  Each act is audited.

-- An agent as administrators are shown it, and as the audit records it.
CREATE FUNCTION agent_summary(a agent) RETURNS jsonb
LANGUAGE sql STABLE
RETURN to_jsonb(a) - '{own_user,tables_from_role}'::text[] || jsonb_build_object('ad_role_id', a.role_ids[1]);

-- The lock is of a mode that no caller's open transaction can hold up.
CREATE FUNCTION find_agent(agent_name text, locking boolean DEFAULT true) RETURNS agent
LANGUAGE plpgsql AS $$
DECLARE
	a ai_gateway.agent;
BEGIN
	IF locking THEN
		PERFORM FROM ai_gateway.agent WHERE name = agent_name FOR NO KEY UPDATE;
	END IF;
	SELECT * INTO a FROM ai_gateway.agent WHERE name = agent_name;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('there is no agent "%s"', agent_name),
			'The table ai_gateway.agent lists them. Letter case counts.');
	END IF;
	RETURN a;
END
$$;

CREATE FUNCTION record_act(act text, a agent, details jsonb DEFAULT '{}') RETURNS void
LANGUAGE sql
RETURN write_audit(act, jsonb_build_object('name', a.name) || details, a.agent_id, a.ad_client_id);

CREATE FUNCTION require_free_name(login text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF coalesce(login, '') = '' OR octet_length(login) > 63 OR login ~ '[:[:cntrl:]]' THEN
		PERFORM fail('invalid_name', 'an agent''s name must have 1 to 63 bytes, and no colon or control character',
			'Use a name such as sales_bot.');
	ELSIF EXISTS (SELECT FROM pg_roles WHERE rolname = login) OR EXISTS (SELECT FROM ai_gateway.agent WHERE name = login) THEN
		PERFORM fail('duplicate_object', format('a role or an agent named "%s" already exists', login),
			'An agent needs a login of its own; choose another name.');
	END IF;
END
$$;

CREATE FUNCTION create_agent(
	name				text,
	role				text,
	password			text DEFAULT NULL,
	ad_user				text DEFAULT NULL,
	tables				text[] DEFAULT NULL,
	orgs				integer[] DEFAULT NULL,
	expires				interval DEFAULT '7 days',
	calls_per_minute	integer DEFAULT 120,
	default_rows		integer DEFAULT 100,
	max_rows			integer DEFAULT 1000,
	max_bytes			integer DEFAULT 1048576,
	max_value_chars		integer DEFAULT 8000,
	timeout				interval DEFAULT '5 seconds',
	memory_mb			integer DEFAULT 512,
	temp_file_mb		integer DEFAULT 1024,
	other_roles			text[] DEFAULT NULL,
	tools				text[] DEFAULT NULL,
	rows_per_day		bigint DEFAULT NULL,
	bytes_per_day		bigint DEFAULT NULL,
	time_per_day		interval DEFAULT NULL,
	require_signature	boolean DEFAULT false,
	drafts_per_hour		integer DEFAULT 50
) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	secret	text := choose_password(password);
	a		ai_gateway.agent;
BEGIN
	PERFORM enter_erp();
	PERFORM require_free_name(name);
	a.name := name;
	a.ad_client_id := role_tenant(find_id('role', role));
	a.role_ids := role_list(role || other_roles, a.ad_client_id);
	PERFORM check_orgs(orgs, a.ad_client_id);

	a.own_user := ad_user IS NULL;
	a.ad_user_id := CASE WHEN a.own_user THEN create_erp_user(name, a.ad_client_id)
						 ELSE find_ordinary_user(ad_user, a.ad_client_id) END;
	PERFORM assign_roles(a);

	INSERT INTO ai_gateway.agent (
		name, ad_client_id, ad_user_id, own_user, role_ids, tables, tables_from_role, orgs, tools, require_signature,
		expires, calls_per_minute, rows_per_day, bytes_per_day, ms_per_day, default_rows, max_rows, max_bytes,
		max_value_chars, timeout_ms, memory_mb, temp_file_mb, drafts_per_hour)
	VALUES (
		name, a.ad_client_id, a.ad_user_id, a.own_user, a.role_ids, granted_tables(a, tables), tables IS NULL,
		orgs, tool_list(tools), require_signature, expiry(expires), calls_per_minute, rows_per_day,
		bytes_per_day, milliseconds(time_per_day), default_rows, max_rows, max_bytes, max_value_chars,
		milliseconds(timeout), memory_mb, temp_file_mb, drafts_per_hour)
	RETURNING * INTO a;

	PERFORM create_login(a, secret);
	PERFORM warn_of_identity(a);
	PERFORM record_act('create_agent', a, agent_summary(a));
	RETURN json_build_object('name', name, 'password', secret, 'ad_user_id', a.ad_user_id, 'ad_role_id', a.role_ids[1],
							 'ad_client_id', a.ad_client_id, 'expires', date_trunc('second', a.expires), 'tables', a.tables);
END
$$;
CALL declare_act('create_agent');

-- NULL leaves a setting as it is, so "clear" names those that are to be unset.
-- It waits little for a lock, since a revocation would wait behind it.
CREATE FUNCTION alter_agent(
	name				text,
	role				text DEFAULT NULL,
	tables				text[] DEFAULT NULL,
	orgs				integer[] DEFAULT NULL,
	expires				interval DEFAULT NULL,
	calls_per_minute	integer DEFAULT NULL,
	default_rows		integer DEFAULT NULL,
	max_rows			integer DEFAULT NULL,
	max_bytes			integer DEFAULT NULL,
	max_value_chars		integer DEFAULT NULL,
	timeout				interval DEFAULT NULL,
	memory_mb			integer DEFAULT NULL,
	temp_file_mb		integer DEFAULT NULL,
	other_roles			text[] DEFAULT NULL,
	tools				text[] DEFAULT NULL,
	rows_per_day		bigint DEFAULT NULL,
	bytes_per_day		bigint DEFAULT NULL,
	time_per_day		interval DEFAULT NULL,
	require_signature	boolean DEFAULT NULL,
	drafts_per_hour		integer DEFAULT NULL,
	clear				text[] DEFAULT NULL
) RETURNS json
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
#variable_conflict use_variable
DECLARE
	old			ai_gateway.agent := find_agent(name);
	a			ai_gateway.agent := old;
	cleared		text[] := ARRAY(SELECT lower(btrim(c)) FROM unnest(clear) c);
	clearable	text[] := '{tables,orgs,tools,expires,revoked,rows_per_day,bytes_per_day,time_per_day}';
BEGIN
	PERFORM enter_erp();
	IF NOT cleared <@ clearable THEN
		PERFORM fail('invalid_parameter_value', format('%s names a setting that cannot be cleared', clear),
			format('Choose from %s.', array_to_string(clearable, ', ')));
	END IF;
	PERFORM check_orgs(orgs, a.ad_client_id);

	IF role IS NOT NULL OR other_roles IS NOT NULL THEN
		a.role_ids := role_list(coalesce(role, a.role_ids[1]::text) || coalesce(other_roles, a.role_ids[2:]::text[]),
										   a.ad_client_id);
		PERFORM assign_roles(a);
		PERFORM warn_of_identity(a);
	END IF;
	IF tables IS NOT NULL OR 'tables' = ANY (cleared) OR (a.tables_from_role AND a.role_ids <> old.role_ids) THEN
		a.tables := granted_tables(a, tables);
		a.tables_from_role := tables IS NULL;
	END IF;

	UPDATE ai_gateway.agent t SET
		role_ids = a.role_ids, tables = a.tables, tables_from_role = a.tables_from_role,
		orgs = coalesce(orgs, CASE WHEN 'orgs' <> ALL (cleared) THEN t.orgs END),
		tools = coalesce(tool_list(tools), CASE WHEN 'tools' <> ALL (cleared) THEN t.tools END),
		expires = coalesce(expiry(expires), CASE WHEN 'expires' <> ALL (cleared) THEN t.expires END),
		revoked = CASE WHEN 'revoked' <> ALL (cleared) THEN t.revoked END,
		rows_per_day = coalesce(rows_per_day, CASE WHEN 'rows_per_day' <> ALL (cleared) THEN t.rows_per_day END),
		bytes_per_day = coalesce(bytes_per_day, CASE WHEN 'bytes_per_day' <> ALL (cleared) THEN t.bytes_per_day END),
		ms_per_day = coalesce(milliseconds(time_per_day), CASE WHEN 'time_per_day' <> ALL (cleared) THEN t.ms_per_day END),
		require_signature = coalesce(require_signature, t.require_signature),
		calls_per_minute = coalesce(calls_per_minute, t.calls_per_minute),
		drafts_per_hour = coalesce(drafts_per_hour, t.drafts_per_hour),
		default_rows = coalesce(default_rows, t.default_rows),
		max_rows = coalesce(max_rows, t.max_rows),
		max_bytes = coalesce(max_bytes, t.max_bytes),
		max_value_chars = coalesce(max_value_chars, t.max_value_chars),
		timeout_ms = coalesce(milliseconds(timeout), t.timeout_ms),
		memory_mb = coalesce(memory_mb, t.memory_mb),
		temp_file_mb = coalesce(temp_file_mb, t.temp_file_mb)
	 WHERE t.agent_id = a.agent_id
	RETURNING * INTO a;

	IF timeout IS NOT NULL AND own_login(a) IS NOT NULL THEN
		PERFORM limit_login(a);
	END IF;
	PERFORM record_act('alter_agent', a, coalesce(jsonb_object_agg(key, value), '{}'))
	   FROM jsonb_each(agent_summary(a)) WHERE value <> agent_summary(old) -> key;
	RETURN agent_summary(a);
END
$$;
CALL declare_act('alter_agent');

-- Connections and sessions that were opened with the old password are closed.
CREATE FUNCTION rotate_password(name text, password text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	secret	text := choose_password(password);
	a		ai_gateway.agent := find_agent(name);
	login	regrole := own_login(a);
BEGIN
	IF is_borrowed(a) THEN
		PERFORM fail('object_in_use',
			format('login "%s" belongs to database "%s", of which this is a copy', name, login_made_for(name)),
			'Change the password there, or make an agent of another name here.');
	ELSIF login IS NULL THEN
		PERFORM create_login(a, secret);
	ELSE
		PERFORM disconnect(login);
		PERFORM set_login_password(login, scram_verifier(secret));
	END IF;
	PERFORM close_sessions(a.agent_id);
	PERFORM record_act('rotate_password', a);
	RETURN json_build_object('name', name, 'password', secret);
END
$$;
CALL declare_act('rotate_password');

-- The login stays, so that its further attempts are told why, and are audited.
CREATE FUNCTION revoke_agent(name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	a ai_gateway.agent := find_agent(name);
BEGIN
	UPDATE ai_gateway.agent SET revoked = coalesce(revoked, clock_timestamp()) WHERE agent_id = a.agent_id;
	PERFORM close_sessions(a.agent_id);
	PERFORM stop_calls(oid) FROM pg_roles WHERE rolname = a.name;
	PERFORM record_act('revoke_agent', a);
END
$$;
CALL declare_act('revoke_agent');

-- Its audit rows stay, and so does its ERP user, which the ERP's rows may name.
CREATE FUNCTION drop_agent(name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	a		ai_gateway.agent := find_agent(name);
	login	regrole := own_login(a);
BEGIN
	PERFORM enter_erp();
	PERFORM disconnect(login);
	PERFORM close_sessions(a.agent_id);
	PERFORM publish_sessions();
	IF a.own_user THEN
		PERFORM deactivate_erp_user(a.ad_user_id);
	END IF;
	DELETE FROM ai_gateway.agent WHERE agent_id = a.agent_id;
	PERFORM drop_login(login);
	PERFORM record_act('drop_agent', a);
END
$$;
CALL declare_act('drop_agent');

CREATE FUNCTION set_enabled(enabled boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM require_given(enabled, 'enabled'), erp_schema();
	UPDATE ai_gateway.installation SET enabled = set_enabled.enabled;
	IF NOT enabled THEN
		PERFORM stop_calls(NULL);
	END IF;
	PERFORM write_audit('set_enabled', jsonb_build_object('enabled', enabled));
END
$$;
CALL declare_act('set_enabled');
