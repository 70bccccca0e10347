-- Making an agent.

CREATE FUNCTION scram_verifier(password text) RETURNS text
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_scram_verifier';

-- Entries of "tables" in the dictionary's spelling, one for each table.
CREATE FUNCTION table_list(tables text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	entry		text;
	table_name	text;
	list		text[] := '{}';
	seen		text[] := '{}';
BEGIN
	FOREACH entry IN ARRAY tables LOOP
		table_name := CASE WHEN btrim(entry) = '*' THEN '*' ELSE ai_gateway.find_table(split_part(entry, ':', 1)) END;
		IF table_name = ANY (seen) THEN
			PERFORM ai_gateway.fail('invalid_parameter_value', format('table "%s" is listed twice', table_name),
				'List each table once, with all of its columns: "C_BPartner:Value,Name".');
		END IF;
		seen := seen || table_name;
		list := list || concat_ws(':', table_name, (
			SELECT string_agg(ai_gateway.find_column(table_name, wanted), ',')
			  FROM regexp_split_to_table(substring(entry FROM ':(.*)'), ',') wanted));
	END LOOP;
	RETURN list;
END
$$;

CREATE FUNCTION check_orgs(orgs integer[], tenant integer) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	org integer;
BEGIN
	FOREACH org IN ARRAY coalesce(orgs, '{}') LOOP
		IF NOT EXISTS (SELECT FROM ad_org WHERE ad_org_id = org AND ad_client_id IN (0, tenant)) THEN
			PERFORM ai_gateway.fail('undefined_object', format('the role''s tenant has no org %s', coalesce(org::text, 'NULL')),
				'Give values of AD_Org_ID.');
		END IF;
	END LOOP;
END
$$;

-- The tenant of a role that a user can take.
CREATE FUNCTION role_tenant(role_id integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	role record;
BEGIN
	SELECT name, ad_client_id, isactive, ismasterrole INTO role FROM ad_role WHERE ad_role_id = role_id;
	IF role.isactive <> 'Y' OR role.ismasterrole = 'Y' THEN
		PERFORM ai_gateway.fail('object_not_in_prerequisite_state',
			format('role "%s" is %s', role.name, CASE role.isactive WHEN 'Y' THEN 'a master role' ELSE 'not active' END),
			'Choose a role that a user can log in with.');
	END IF;
	RETURN role.ad_client_id;
END
$$;

-- Without a password, the user cannot log in to the ERP itself.
CREATE FUNCTION create_erp_user(agent_name text, tenant integer, role_id integer) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
	user_id integer := ai_gateway.next_id('AD_User');
BEGIN
	PERFORM ai_gateway.insert_erp_row('AD_User', tenant, user_id, jsonb_build_object(
		'ad_user_id', user_id, 'name', left(agent_name, 60), 'value', left(lower(agent_name), 40),
		'description', 'AI agent (ai_gateway)', 'notificationtype', 'X'));
	PERFORM ai_gateway.insert_erp_row('AD_User_Roles', tenant, user_id, jsonb_build_object(
		'ad_user_id', user_id, 'ad_role_id', role_id));
	RETURN user_id;
END
$$;

CREATE FUNCTION require_role_held(user_id integer, role_id integer) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF NOT EXISTS (SELECT FROM ad_user_roles WHERE ad_user_id = user_id AND ad_role_id = role_id AND isactive = 'Y') THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('ERP user %s does not hold role %s', user_id, role_id),
			'Assign the role to the user in the ERP first.');
	END IF;
END
$$;

-- The gateway's limits bind its calls; these bind the login's other SQL.
CREATE FUNCTION create_login(login text, password text, timeout interval) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	IF coalesce(login, '') = '' OR octet_length(login) > 63 OR login ~ '[:[:cntrl:]]' THEN
		PERFORM ai_gateway.fail('invalid_name', 'an agent''s name must have 1 to 63 bytes, and no colon or control character',
			'Use a name such as sales_bot.');
	ELSIF EXISTS (SELECT FROM pg_roles WHERE rolname = login) OR EXISTS (SELECT FROM ai_gateway.agent WHERE name = login) THEN
		PERFORM ai_gateway.fail('duplicate_object', format('a role or an agent named "%s" already exists', login),
			'An agent needs a login of its own; choose another name.');
	ELSIF password = '' THEN
		PERFORM ai_gateway.fail('invalid_password', 'the password is empty', 'Leave it out to have one made.');
	END IF;

	EXECUTE format('CREATE ROLE %I LOGIN CONNECTION LIMIT 50 PASSWORD %L', login, ai_gateway.scram_verifier(password));
	EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), login);
	EXECUTE format('ALTER ROLE %I SET search_path = ai_gateway', login);
	EXECUTE format('ALTER ROLE %I SET statement_timeout = %L', login, (extract(epoch FROM timeout)::bigint + 60) || 's');
	EXECUTE format('ALTER ROLE %I SET idle_in_transaction_session_timeout = ''5min''', login);
	EXECUTE format('ALTER ROLE %I SET temp_file_limit = ''1GB''', login);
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
	temp_file_mb		integer DEFAULT 1024
) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	agent	ai_gateway.agent;
	role_id	integer;
	tenant	integer;
	user_id	integer;
BEGIN
	PERFORM ai_gateway.enter_erp();
	role_id := ai_gateway.find_id('role', role);
	tenant := ai_gateway.role_tenant(role_id);
	PERFORM ai_gateway.check_orgs(orgs, tenant);

	password := coalesce(password, replace(gen_random_uuid()::text, '-', ''));
	PERFORM ai_gateway.create_login(name, password, timeout);

	IF ad_user IS NULL THEN
		user_id := ai_gateway.create_erp_user(name, tenant, role_id);
	ELSE
		user_id := ai_gateway.find_id('user', ad_user, tenant);
		PERFORM ai_gateway.require_role_held(user_id, role_id);
	END IF;

	INSERT INTO ai_gateway.agent (name, ad_client_id, ad_user_id, role_ids, tables, orgs, expires, calls_per_minute,
								  default_rows, max_rows, max_bytes, max_value_chars, timeout_ms, memory_mb, temp_file_mb)
	VALUES (name, tenant, user_id, ARRAY[role_id], ai_gateway.table_list(coalesce(tables, '{*}')), orgs, now() + expires,
			calls_per_minute, default_rows, max_rows, max_bytes, max_value_chars, extract(epoch FROM timeout) * 1000,
			memory_mb, temp_file_mb)
	RETURNING * INTO agent;

	RETURN json_build_object('name', name, 'password', password, 'ad_user_id', user_id, 'ad_role_id', role_id,
							 'ad_client_id', tenant, 'tables', agent.tables);
END
$$;

