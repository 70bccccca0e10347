-- An agent's life, from create_agent() to drop_agent().
--
-- An agent is a row of table "agent", a PostgreSQL login of the same name (logins.sql), and a user in the ERP
-- (agent_settings.sql).  Each function here keeps the three in step, and writes its act to the audit.

-- An agent as administrators are shown it, and as the audit records it.
CREATE FUNCTION agent_summary(a agent) RETURNS jsonb
LANGUAGE sql STABLE
RETURN to_jsonb(a) - '{admitted,own_user,tables_from_role,tables_by_role,added_tables,removed_tables}'::text[]
	   - '{second_login,old_login,old_login_ends}'::text[] || jsonb_build_object('ad_role_id', a.role_ids[1])
	   || jsonb_strip_nulls(jsonb_build_object(
			'tables_by_role', a.tables_by_role, 'added_tables', a.added_tables, 'removed_tables', a.removed_tables,
			'old_login', a.old_login, 'old_login_ends', a.old_login_ends));

-- The settings that differ between two states of an agent, with their later values.
CREATE FUNCTION changed_settings(earlier agent, later agent) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT coalesce(jsonb_object_agg(key, value), '{}')
		  FROM jsonb_each(agent_summary(later))
		 WHERE value IS DISTINCT FROM agent_summary(earlier) -> key);

-- The agent of this name, which the caller was given as "argument".  The lock keeps two administrators apart.  It is
-- FOR NO KEY UPDATE, which does not wait for an agent's open transaction that has stored a session or a draft.
CREATE FUNCTION find_agent(agent_name text, locking boolean DEFAULT true, argument text DEFAULT 'agent') RETURNS agent
LANGUAGE plpgsql AS $$
DECLARE
	a ai_gateway.agent;
BEGIN
	PERFORM require_given(agent_name, argument);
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

-- Audits an administrator's act on an agent.
CREATE FUNCTION record_act(act text, a agent, details jsonb DEFAULT '{}') RETURNS void
LANGUAGE sql
RETURN write_audit(act, jsonb_build_object('name', a.name) || details, a.agent_id, a.ad_client_id);

-- A name must fit PostgreSQL's 63 bytes.  A colon would end it early in the bearer token "name:password".
CREATE FUNCTION require_free_name(login text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	max_bytes CONSTANT integer := 63;
BEGIN
	IF coalesce(login, '') = '' OR octet_length(login) > max_bytes OR login ~ '[:[:cntrl:]]' THEN
		PERFORM fail('invalid_name',
			format('an agent''s name must have 1 to %s bytes, and no colon or control character', max_bytes),
			'Use a name such as sales_bot.');
	ELSIF login IN ('public', 'none') OR starts_with(login, 'pg_') THEN
		PERFORM fail('reserved_name', format('PostgreSQL reserves the name "%s"', login),
			'Use a name such as sales_bot.');
	ELSIF EXISTS (SELECT FROM pg_roles WHERE rolname = login) OR is_portal(login)
		  OR EXISTS (SELECT FROM ai_gateway.agent WHERE login IN (name, second_login)) THEN
		PERFORM fail('duplicate_object', format('a role or an agent named "%s" already exists', login),
			'An agent needs a login of its own; choose another name.');
	END IF;
END
$$;

-- The beginning of a new agent: how much it may ask for.
CREATE FUNCTION limited_agent(
	expires interval, require_signature boolean, calls_per_minute integer, drafts_per_hour integer, rows_per_day bigint,
	bytes_per_day bigint, time_per_day interval, default_rows integer, max_rows integer, max_bytes integer,
	max_value_chars integer, timeout interval, memory_mb integer, temp_file_mb integer
) RETURNS agent
LANGUAGE plpgsql AS $$
DECLARE
	a ai_gateway.agent;
BEGIN
	a.expires := expiry(expires);
	a.require_signature := require_signature;
	a.calls_per_minute := calls_per_minute;
	a.drafts_per_hour := drafts_per_hour;
	a.rows_per_day := rows_per_day;
	a.bytes_per_day := bytes_per_day;
	a.ms_per_day := time_budget_in_ms(time_per_day);
	a.default_rows := default_rows;
	a.max_rows := max_rows;
	a.max_bytes := max_bytes;
	a.max_value_chars := max_value_chars;
	a.timeout_ms := timeout_in_ms(timeout);
	a.memory_mb := memory_mb;
	a.temp_file_mb := temp_file_mb;
	PERFORM check_limits(a);
	RETURN a;
END
$$;

-- Its end, once it is known who it is in the ERP: what it may reach.  Returns it as stored.
CREATE FUNCTION insert_agent(a agent, tables text[], orgs integer[], tools text[], personal_data text) RETURNS agent
LANGUAGE plpgsql AS $$
BEGIN
	a := with_tables(a, tables);
	a.orgs := orgs;
	a.tools := tool_list(tools);
	PERFORM require_setting(personal_data, 'personal_data');
	a.personal_data := personal_data_choice(personal_data);

	a.agent_id := nextval('ai_gateway.agent_agent_id_seq');
	a.created := now();
	INSERT INTO ai_gateway.agent VALUES (a.*);
	PERFORM provide_pseudonym_key(a);
	RETURN a;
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
	drafts_per_hour		integer DEFAULT 50,
	personal_data		text DEFAULT 'shown'
) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	secret	text := choose_password(password);
	a		ai_gateway.agent;
BEGIN
	PERFORM enter_erp();
	PERFORM require_free_name(name);
	PERFORM require_plain_list(other_roles, 'other_roles');

	a := limited_agent(expires, require_signature, calls_per_minute, drafts_per_hour, rows_per_day, bytes_per_day,
					   time_per_day, default_rows, max_rows, max_bytes, max_value_chars, timeout, memory_mb,
					   temp_file_mb);
	a.name := name;
	a.admitted := false;

	-- Who it is in the ERP
	a.ad_client_id := role_tenant(find_id('role', role));
	a.role_ids := role_list(role || other_roles, a.ad_client_id);
	PERFORM check_orgs(orgs, a.ad_client_id);
	a.own_user := ad_user IS NULL;
	a.ad_user_id := CASE WHEN a.own_user THEN create_erp_user(name, a.ad_client_id)
						 ELSE find_ordinary_user(ad_user, a.ad_client_id) END;
	PERFORM assign_roles(a);

	a := insert_agent(a, tables, orgs, tools, personal_data);
	PERFORM create_login(a, secret);
	PERFORM warn_of_identity(a);
	PERFORM record_act('create_agent', a, agent_summary(a));
	RETURN json_build_object(
		'name', name, 'password', secret, 'ad_user_id', a.ad_user_id, 'ad_role_id', a.role_ids[1],
		'ad_client_id', a.ad_client_id, 'expires', date_trunc('second', a.expires), 'tables', a.tables);
END
$$;
CALL declare_act('create_agent');

CREATE FUNCTION unless_cleared(value anyelement, setting text, cleared text[]) RETURNS anyelement
LANGUAGE sql IMMUTABLE AS $$
	SELECT CASE WHEN setting <> ALL (cleared) THEN value END
$$;

-- Stores all that alter_agent() can change.
CREATE FUNCTION update_agent(a agent) RETURNS void
LANGUAGE sql AS $$
	UPDATE ai_gateway.agent
	   SET role_ids = a.role_ids, tables = a.tables, tables_from_role = a.tables_from_role, orgs = a.orgs,
		   tables_by_role = a.tables_by_role, added_tables = a.added_tables, removed_tables = a.removed_tables,
		   tools = a.tools, require_signature = a.require_signature, expires = a.expires, revoked = a.revoked,
		   calls_per_minute = a.calls_per_minute, drafts_per_hour = a.drafts_per_hour,
		   rows_per_day = a.rows_per_day, bytes_per_day = a.bytes_per_day, ms_per_day = a.ms_per_day,
		   default_rows = a.default_rows, max_rows = a.max_rows, max_bytes = a.max_bytes,
		   max_value_chars = a.max_value_chars, timeout_ms = a.timeout_ms, memory_mb = a.memory_mb,
		   temp_file_mb = a.temp_file_mb, personal_data = a.personal_data
	 WHERE agent_id = a.agent_id
$$;

-- NULL leaves a setting as it is, so "clear" names those that are to be unset; a new value wins over that.
-- To create_agent(), though, expires => NULL means never.  So that this NULL can be told from none and draw a warning,
-- the default of "expires" is a time that nobody would give.
-- It holds the agent's row while it waits for any other lock, and a revocation would wait behind it: hence the timeout.
CREATE FUNCTION alter_agent(
	name				text,
	role				text DEFAULT NULL,
	tables				text[] DEFAULT NULL,
	orgs				integer[] DEFAULT NULL,
	expires				interval DEFAULT '-1 microsecond',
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
	clear				text[] DEFAULT NULL,
	add_tables			text[] DEFAULT NULL,
	remove_tables		text[] DEFAULT NULL,
	personal_data		text DEFAULT NULL
) RETURNS json
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
#variable_conflict use_variable
DECLARE
	old			ai_gateway.agent := find_agent(name, argument => 'name');
	a			ai_gateway.agent := old;
	cleared		text[] := ARRAY(SELECT lower(btrim(c)) FROM unnest(clear) c);
	clearable	CONSTANT text[] := '{tables,orgs,tools,expires,revoked,rows_per_day,bytes_per_day,time_per_day,
									 add_tables,remove_tables,old_password}'::text[];
BEGIN
	PERFORM enter_erp();
	IF NOT cleared <@ clearable THEN
		PERFORM fail('invalid_parameter_value', format('%s names a setting that cannot be cleared', clear),
			format('Choose from %s.', array_to_string(clearable, ', ')));
	END IF;
	PERFORM require_plain_list(other_roles, 'other_roles');
	PERFORM check_orgs(orgs, a.ad_client_id);

	IF role IS NOT NULL OR other_roles IS NOT NULL THEN
		PERFORM refuse_admitted(a, 'other role', 'Admit each role by itself, with admit_role().');
	ELSIF require_signature THEN
		PERFORM refuse_admitted(a, 'signatures', 'Leave require_signature out: each call has a person''s token.');
	END IF;

	IF expires IS NULL AND a.expires IS NOT NULL AND 'expires' <> ALL (cleared) THEN
		RAISE WARNING 'expires => NULL leaves the expiry of "%" as it is', name
			USING HINT = 'To have it never expire, use clear => ''{expires}''.';
	END IF;
	expires := nullif(expires, '-1 microsecond');

	-- The settings that can be unset
	a.added_tables := unless_cleared(a.added_tables, 'add_tables', cleared);
	a.removed_tables := unless_cleared(a.removed_tables, 'remove_tables', cleared);
	a.orgs := coalesce(orgs, unless_cleared(a.orgs, 'orgs', cleared));
	a.tools := coalesce(tool_list(tools), unless_cleared(a.tools, 'tools', cleared));
	a.expires := coalesce(expiry(expires), unless_cleared(a.expires, 'expires', cleared));
	a.revoked := unless_cleared(a.revoked, 'revoked', cleared);
	a.rows_per_day := coalesce(rows_per_day, unless_cleared(a.rows_per_day, 'rows_per_day', cleared));
	a.bytes_per_day := coalesce(bytes_per_day, unless_cleared(a.bytes_per_day, 'bytes_per_day', cleared));
	a.ms_per_day := coalesce(time_budget_in_ms(time_per_day), unless_cleared(a.ms_per_day, 'time_per_day', cleared));

	-- Those that always have a value
	a.require_signature := coalesce(require_signature, a.require_signature);
	a.personal_data := coalesce(personal_data_choice(personal_data), a.personal_data);
	a.calls_per_minute := coalesce(calls_per_minute, a.calls_per_minute);
	a.drafts_per_hour := coalesce(drafts_per_hour, a.drafts_per_hour);
	a.default_rows := coalesce(default_rows, a.default_rows);
	a.max_rows := coalesce(max_rows, a.max_rows);
	a.max_bytes := coalesce(max_bytes, a.max_bytes);
	a.max_value_chars := coalesce(max_value_chars, a.max_value_chars);
	a.timeout_ms := coalesce(timeout_in_ms(timeout), a.timeout_ms);
	a.memory_mb := coalesce(memory_mb, a.memory_mb);
	a.temp_file_mb := coalesce(temp_file_mb, a.temp_file_mb);
	PERFORM check_limits(a);

	-- The first of role_ids is the default role.
	IF role IS NOT NULL OR other_roles IS NOT NULL THEN
		role := coalesce(role, a.role_ids[1]::text);
		other_roles := coalesce(other_roles, a.role_ids[2:]::text[]);
		a.role_ids := role_list(role || other_roles, a.ad_client_id);
		PERFORM assign_roles(a);
		PERFORM warn_of_identity(a);
	END IF;

	-- A list of tables that was drawn from the roles follows a change of roles.
	IF tables IS NOT NULL OR 'tables' = ANY (cleared)
	   OR (a.tables_from_role AND (a.role_ids <> old.role_ids OR cleared && '{add_tables,remove_tables}')) THEN
		a := with_tables(a, tables);
	ELSIF cleared && '{add_tables,remove_tables}' THEN
		PERFORM fail('invalid_parameter_value', format('the tables of "%s" were named, not drawn from its role', name),
			'Change them with add_tables, remove_tables or tables.');
	END IF;
	IF add_tables IS NOT NULL OR remove_tables IS NOT NULL THEN
		a := with_amendments(a, add_tables, remove_tables);
	END IF;

	PERFORM update_agent(a);
	PERFORM provide_pseudonym_key(a);
	IF timeout IS NOT NULL AND a.admitted THEN
		PERFORM limit_portals();
	ELSIF timeout IS NOT NULL THEN
		PERFORM limit_login(a);
	END IF;
	IF 'old_password' = ANY (cleared) THEN
		a := end_old_password(a);
	END IF;
	IF expires IS NOT NULL OR cleared && '{expires,revoked,old_password}' THEN
		PERFORM set_login_terms(a, reinstated => 'revoked' = ANY (cleared));
	END IF;
	PERFORM record_act('alter_agent', a, changed_settings(old, a));
	RETURN agent_summary(a);
END
$$;
CALL declare_act('alter_agent');

-- For an agent or a portal.  Without an "overlap", the connections and sessions that were opened with the old password
-- are closed.  With one, see rotation.sql.
CREATE FUNCTION rotate_password(name text, password text DEFAULT NULL, overlap interval DEFAULT NULL) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	secret	text := choose_password(password);
	a		ai_gateway.agent := CASE WHEN is_portal(name) THEN portal_login(name)
									 ELSE find_agent(name, argument => 'name') END;
	terms	jsonb;
BEGIN
	PERFORM refuse_admitted(a, 'password', 'To make a person sign in again, use end_sign_ins().');
	IF is_borrowed(name) THEN
		PERFORM fail('object_in_use',
			format('login "%s" belongs to database "%s", of which this is a copy', name, login_made_for(name)),
			'Change the password there, or make an agent of another name here.');
	END IF;

	a := CASE WHEN overlap IS NULL THEN replace_password(a, secret) ELSE add_password(a, secret, overlap) END;
	terms := CASE WHEN overlap IS NULL THEN '{}'::jsonb ELSE jsonb_build_object(
		'login', current_login(a), 'old_login', a.old_login,
		'old_login_ends', date_trunc('second', login_ends(a, a.old_login))) END;
	PERFORM record_act('rotate_password', a, terms);
	RETURN jsonb_build_object('name', name, 'login', current_login(a), 'password', secret) || terms;
END
$$;
CALL declare_act('rotate_password');

-- Its logins can no longer connect.  Open connections stay, so that their further calls are told why, and are audited.
CREATE FUNCTION revoke_agent(name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	a ai_gateway.agent := find_agent(name, argument => 'name');
BEGIN
	UPDATE ai_gateway.agent SET revoked = coalesce(revoked, clock_timestamp()) WHERE agent_id = a.agent_id
	RETURNING * INTO a;
	PERFORM set_login_terms(a);
	PERFORM close_sessions(a.agent_id);
	PERFORM stop_calls(oid) FROM pg_roles WHERE rolname IN (SELECT login_names(a));
	PERFORM stop_role_calls(a.agent_id);
	PERFORM end_sign_in(sign_in_id, 'the role''s admission was revoked')
	   FROM ai_gateway.sign_in WHERE agent_id = a.agent_id;
	PERFORM record_act('revoke_agent', a);
END
$$;
CALL declare_act('revoke_agent');

-- Its audit rows stay, and so does its ERP user, which the ERP's rows may name.
CREATE FUNCTION drop_agent(name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	a		ai_gateway.agent := find_agent(name, argument => 'name');
	logins	regrole[] := ARRAY(SELECT own_login(a, login) FROM login_names(a) login);
BEGIN
	PERFORM enter_erp();
	PERFORM disconnect(login) FROM unnest(logins) login;
	PERFORM stop_role_calls(a.agent_id);
	PERFORM close_sessions(a.agent_id);
	PERFORM publish_sessions();
	IF a.own_user THEN
		PERFORM deactivate_erp_user(a.ad_user_id);
	END IF;
	PERFORM end_sign_in(sign_in_id, 'the role''s admission was dropped')
	   FROM ai_gateway.sign_in WHERE agent_id = a.agent_id;
	DELETE FROM ai_gateway.agent WHERE agent_id = a.agent_id;
	PERFORM drop_login(login) FROM unnest(logins) login;
	PERFORM record_act('drop_agent', a);
END
$$;
CALL declare_act('drop_agent');

-- The switch for all agents.  Switching off also stops the calls that are running.
CREATE FUNCTION set_enabled(enabled boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM require_given(enabled, 'enabled');
	PERFORM erp_schema();	-- which makes the row, if this is the first administrative call
	UPDATE ai_gateway.installation SET enabled = set_enabled.enabled;
	IF NOT enabled THEN
		PERFORM stop_calls(NULL);
	END IF;
	PERFORM write_audit('set_enabled', jsonb_build_object('enabled', enabled));
END
$$;
CALL declare_act('set_enabled');
