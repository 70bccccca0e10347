-- Admitting an ERP role: whoever holds it may sign in.
--
-- An admitted role is a row of table "agent" with one role, and without a login or a user.  So all that can be said of
-- an agent's grants and limits can be said of it, by its name.  standing.sql decides who holds it.

CREATE FUNCTION require_admissible_role(role_id integer, admitted_name text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	earlier text := (SELECT name FROM ai_gateway.agent WHERE admitted AND role_ids[1] = role_id);
BEGIN
	IF role_tenant(role_id) = 0 THEN
		PERFORM fail('invalid_parameter_value', 'a role of the System tenant cannot be admitted',
			'Choose a role of the company''s own tenant.');
	ELSIF earlier IS NOT NULL THEN
		PERFORM fail('duplicate_object', format('role %s is already admitted, as "%s"', role_id, earlier),
			format('Change it with alter_agent(%L, ...); clear => ''{revoked}'' undoes a revocation.', earlier));
	ELSIF admitted_name = '' OR octet_length(admitted_name) > 63 OR admitted_name ~ '[[:cntrl:]]' THEN
		PERFORM fail('invalid_name', 'an admitted role''s name must have 1 to 63 bytes, and no control character',
			'Give such a name with name => ''...''.');
	ELSIF is_portal(admitted_name) OR EXISTS (SELECT FROM ai_gateway.agent WHERE name = admitted_name) THEN
		PERFORM fail('duplicate_object',
			format('an agent, a portal or an admitted role named "%s" already exists', admitted_name),
			'Give another name with name => ''...''.');
	END IF;
END
$$;

-- Unlike an agent, it has no secret that could leak, and so by default it never expires.
CREATE FUNCTION admit_role(
	role				text,
	name				text DEFAULT NULL,
	tables				text[] DEFAULT NULL,
	orgs				integer[] DEFAULT NULL,
	expires				interval DEFAULT NULL,
	calls_per_minute	integer DEFAULT 120,
	default_rows		integer DEFAULT 100,
	max_rows			integer DEFAULT 1000,
	max_bytes			integer DEFAULT 1048576,
	max_value_chars		integer DEFAULT 8000,
	timeout				interval DEFAULT '5 seconds',
	memory_mb			integer DEFAULT 512,
	temp_file_mb		integer DEFAULT 1024,
	tools				text[] DEFAULT NULL,
	rows_per_day		bigint DEFAULT NULL,
	bytes_per_day		bigint DEFAULT NULL,
	time_per_day		interval DEFAULT NULL,
	drafts_per_hour		integer DEFAULT 50,
	personal_data		text DEFAULT 'shown'
) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	a		ai_gateway.agent;
	role_id	integer;
BEGIN
	PERFORM enter_erp();
	a := limited_agent(expires, false, calls_per_minute, drafts_per_hour, rows_per_day, bytes_per_day, time_per_day,
					   default_rows, max_rows, max_bytes, max_value_chars, timeout, memory_mb, temp_file_mb);

	role_id := find_id('role', role);
	a.name := coalesce(name, (SELECT r.name FROM ad_role r WHERE r.ad_role_id = role_id));
	PERFORM require_admissible_role(role_id, a.name);
	a.admitted := true;
	a.own_user := false;
	a.role_ids := ARRAY[role_id];
	a.ad_client_id := role_tenant(role_id);
	PERFORM check_orgs(orgs, a.ad_client_id);

	a := insert_agent(a, tables, orgs, tools, personal_data);
	PERFORM limit_portals();
	PERFORM warn_of_identity(a);
	PERFORM record_act('admit_role', a, agent_summary(a));
	RETURN json_build_object(
		'name', a.name, 'ad_role_id', role_id, 'ad_client_id', a.ad_client_id,
		'expires', date_trunc('second', a.expires),
		'people', (SELECT count(*) FROM ad_user_roles held
					WHERE held.ad_role_id = role_id AND holder_flaw(held.ad_user_id::integer, role_id) IS NULL),
		'tables', a.tables);
END
$$;
CALL declare_act('admit_role');

-- For what makes sense only with a login.  "lacks" completes the sentence "an admitted role, which has no".
CREATE FUNCTION refuse_admitted(a agent, lacks text, hint text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF a.admitted THEN
		PERFORM fail('wrong_object_type', format('"%s" is an admitted role, which has no %s', a.name, lacks), hint);
	END IF;
END
$$;
