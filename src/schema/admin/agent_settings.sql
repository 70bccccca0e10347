-- From the names that an administrator gives for an agent to what is stored: its tables, orgs, roles, tools and ERP
-- user.  Each function refuses a name that it cannot resolve.  They read the ERP, so they run after enter_erp().

-- The entries of "tables" in the dictionary's spelling.  An entry is "*", "Table" or "Table:Column,Column".
CREATE FUNCTION table_list(tables text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	entry		text;
	table_name	text;
	columns		text;
	list		text[] := '{}'::text[];
	seen		text[] := '{}'::text[];
BEGIN
	PERFORM require_plain_list(tables, 'tables');
	FOREACH entry IN ARRAY tables LOOP
		table_name := CASE WHEN btrim(entry) = '*' THEN '*' ELSE find_table(split_part(entry, ':', 1)) END;
		IF table_name = ANY (seen) THEN
			PERFORM fail('invalid_parameter_value', format('table "%s" is listed twice', table_name),
				'List each table once, with all of its columns: "C_BPartner:Value,Name".');
		END IF;
		seen := seen || table_name;

		SELECT string_agg(find_column(table_name, wanted), ',') INTO columns
		  FROM regexp_split_to_table(substring(entry FROM ':(.*)'), ',') wanted;
		list := list || concat_ws(':', table_name, columns);
	END LOOP;
	RETURN list;
END
$$;

-- Each org must be the tenant's own or System's, whose AD_Client_ID is 0.
CREATE FUNCTION check_orgs(orgs integer[], tenant integer) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	org integer;
BEGIN
	PERFORM require_plain_list(orgs, 'orgs');
	FOREACH org IN ARRAY coalesce(orgs, '{}') LOOP
		IF NOT EXISTS (SELECT FROM ad_org WHERE ad_org_id = org AND ad_client_id IN (0, tenant)) THEN
			PERFORM fail('undefined_object', format('the role''s tenant has no org %s', org),
				'Give values of AD_Org_ID.');
		END IF;
	END LOOP;
END
$$;

-- The tenant of a role.  It refuses a role with which no user can log in.
CREATE FUNCTION role_tenant(role_id integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	role	record;
	flaw	text;
BEGIN
	SELECT name, ad_client_id, isactive, ismasterrole INTO role FROM ad_role WHERE ad_role_id = role_id;
	flaw := CASE WHEN role.isactive <> 'Y' THEN 'not active' WHEN role.ismasterrole = 'Y' THEN 'a master role' END;
	IF flaw IS NOT NULL THEN
		PERFORM fail('object_not_in_prerequisite_state', format('role "%s" is %s', role.name, flaw),
			'Choose a role that a user can log in with.');
	END IF;
	RETURN role.ad_client_id;
END
$$;

-- The ids of some roles of one tenant, each once, in the order given.
CREATE FUNCTION role_list(roles text[], tenant integer) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	role	text;
	id		integer;
	ids		integer[] := '{}'::integer[];
BEGIN
	FOREACH role IN ARRAY roles LOOP
		id := find_id('role', role, tenant);
		IF role_tenant(id) <> tenant THEN
			PERFORM fail('invalid_parameter_value', format('role "%s" belongs to another tenant', role),
				'Make an agent for each tenant.');
		END IF;
		IF id <> ALL (ids) THEN
			ids := ids || id;
		END IF;
	END LOOP;
	RETURN ids;
END
$$;

-- The names of some tools in lower case, sorted, each once.
CREATE FUNCTION tool_list(tools text[]) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
	list	text[] := ARRAY(SELECT DISTINCT lower(btrim(t)) FROM unnest(tools) t ORDER BY 1);
	known	text[] := ARRAY(SELECT name FROM all_tools() ORDER BY 1);
	unknown	text := (SELECT min(t) FROM unnest(list) t WHERE t <> ALL (known));
BEGIN
	PERFORM require_plain_list(tools, 'tools');
	IF unknown IS NOT NULL THEN
		PERFORM fail('undefined_function', format('there is no tool "%s"', unknown),
			format('Choose from %s.', array_to_string(known, ', ')));
	END IF;
	RETURN list;
END
$$;

-- The id of a user that an agent may be, or act for.
CREATE FUNCTION find_ordinary_user(name_or_id text, tenant integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	id			integer := find_id('user', name_or_id, tenant);
	built_in	CONSTANT integer[] := '{0,10,100}'::integer[];	-- System, old and new, and SuperUser
BEGIN
	IF id = ANY (built_in) THEN
		PERFORM fail('invalid_parameter_value', 'an agent cannot act as System or SuperUser',
			'Name an ordinary user.');
	END IF;
	RETURN id;
END
$$;

-- Makes the agent's own user.  It has no password, so nobody can log in to the ERP as it.
CREATE FUNCTION create_erp_user(agent_name text, tenant integer) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
	user_id			integer := next_id('AD_User');
	name_length		CONSTANT integer := 60;	-- of the columns of AD_User
	value_length	CONSTANT integer := 40;
BEGIN
	PERFORM insert_erp_row('AD_User', tenant, user_id, jsonb_build_object(
		'ad_user_id', user_id,
		'name', left(agent_name, name_length),
		'value', left(lower(agent_name), value_length),
		'description', 'AI agent (ai_gateway)',
		'notificationtype', 'X'));	-- none
	RETURN user_id;
END
$$;

-- An agent's own user is given its roles; any other must hold them already.
CREATE FUNCTION assign_roles(a agent) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	role_id integer;
BEGIN
	IF a.own_user THEN
		PERFORM keep_only_erp_roles(a.ad_user_id, a.role_ids);
	END IF;

	FOREACH role_id IN ARRAY a.role_ids LOOP
		CONTINUE WHEN EXISTS (SELECT FROM ad_user_roles
							   WHERE ad_user_id = a.ad_user_id AND ad_role_id = role_id AND isactive = 'Y');
		IF NOT a.own_user THEN
			PERFORM fail('invalid_parameter_value',
				format('ERP user %s does not hold role %s', a.ad_user_id, role_id),
				'Assign the role to the user in the ERP first.');
		END IF;
		PERFORM insert_erp_row('AD_User_Roles', a.ad_client_id, a.ad_user_id, jsonb_build_object(
			'ad_user_id', a.ad_user_id, 'ad_role_id', role_id));
	END LOOP;
END
$$;

-- What is risky about an agent's roles and ERP user.  create_agent() warns of it, and checkup() reports it.
CREATE FUNCTION identity_risks(a agent) RETURNS TABLE (finding text, remedy text)
LANGUAGE sql STABLE AS $$
	-- Older releases of the ERP lack IsClientAdministrator, so it is read through JSON.
	SELECT format('role "%s" is an administrator''s', name), 'Give the agent a role made for its work.'
	  FROM ad_role r
	 WHERE ad_role_id = ANY (a.role_ids)
	   AND (ad_client_id = 0 OR coalesce(to_jsonb(r) ->> 'isclientadministrator', isaccessadvanced) = 'Y')
	UNION ALL
	SELECT format('ERP user "%s" is a person''s own, so the audit cannot tell the two apart', name),
		   'Make the agent without ad_user, and register the person with add_person().'
	  FROM ad_user
	 WHERE ad_user_id = a.ad_user_id AND NOT a.own_user
	   AND (password IS NOT NULL OR ldapuser IS NOT NULL OR datelastlogin IS NOT NULL)
$$;

CREATE FUNCTION warn_of_identity(a agent) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	risk record;
BEGIN
	FOR risk IN SELECT * FROM identity_risks(a) LOOP
		RAISE WARNING USING MESSAGE = risk.finding, HINT = risk.remedy;
	END LOOP;
END
$$;
