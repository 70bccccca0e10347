-- Whether the ERP lets a person in, and whether it has done so ever since they signed in.
--
-- We put no trigger on the ERP's tables, so an absence may be over before we look.  Most leave a "trace" in the ERP.
-- A sign-in keeps the traces that there were when it began, and any new one ends it.  A trace that disappears, as when
-- the change log is purged, ends nothing.
--
-- These name the ERP's tables without a schema, and run after enter_erp().

-- Why a user cannot sign in with any role; NULL if nothing stands in the way.
CREATE FUNCTION user_flaw(user_id integer) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (
		SELECT CASE WHEN user_id IN (0, 10, 100) THEN 'System and SuperUser cannot sign in'
					WHEN u.isactive IS DISTINCT FROM 'Y' THEN 'the ERP user is not active'
					WHEN u.islocked = 'Y' THEN 'the ERP user is locked'
					WHEN tenant.isactive IS DISTINCT FROM 'Y' THEN 'the user''s tenant is not active'
					WHEN EXISTS (SELECT FROM ai_gateway.agent a WHERE a.own_user AND a.ad_user_id = user_id)
					THEN 'the ERP user is an agent''s own' END
		  FROM (SELECT) one
		  LEFT JOIN ad_user u ON u.ad_user_id = user_id
		  LEFT JOIN ad_client tenant ON tenant.ad_client_id = u.ad_client_id);
END
$$;

-- The same for one role.  It asks all that take_role() in policy/policy.c does.
CREATE FUNCTION holder_flaw(user_id integer, role_id integer) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN coalesce(user_flaw(user_id), (
		SELECT CASE WHEN r.isactive IS DISTINCT FROM 'Y' THEN 'the ERP role is not active'
					WHEN r.ismasterrole = 'Y' THEN 'the ERP role is a master role, which nobody can take'
					WHEN tenant.isactive IS DISTINCT FROM 'Y' THEN 'the role''s tenant is not active'
					WHEN u.ad_client_id NOT IN (0, r.ad_client_id) THEN 'the ERP user belongs to another tenant'
					WHEN held.isactive IS DISTINCT FROM 'Y' OR held.ad_client_id <> r.ad_client_id
					THEN 'the ERP user does not hold the role' END
		  FROM ad_user u
		  LEFT JOIN ad_role r ON r.ad_role_id = role_id
		  LEFT JOIN ad_client tenant ON tenant.ad_client_id = r.ad_client_id
		  LEFT JOIN ad_user_roles held ON held.ad_user_id = user_id AND held.ad_role_id = role_id
		 WHERE u.ad_user_id = user_id));
END
$$;

CREATE FUNCTION is_open(a agent) RETURNS boolean
LANGUAGE sql STABLE
RETURN a.revoked IS NULL AND (a.expires IS NULL OR a.expires > statement_timestamp());

-- The admitted roles with which a user may sign in now, in the order of their admission.
CREATE FUNCTION admitted_roles_of(user_id integer) RETURNS SETOF agent
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		SELECT a.* FROM ad_user_roles held JOIN ai_gateway.agent a ON a.role_ids[1] = held.ad_role_id
		 WHERE held.ad_user_id = user_id AND a.admitted AND is_open(a) AND holder_flaw(user_id, a.role_ids[1]) IS NULL
		 ORDER BY a.agent_id;
END
$$;

-- Its messages tell of the user, so call it only for someone who has shown who they are.
CREATE FUNCTION require_admissible(user_id integer) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	flaw text := user_flaw(user_id);
BEGIN
	IF flaw IS NOT NULL THEN
		PERFORM fail('insufficient_privilege', flaw,
			'Sign in as an ordinary user who can log in to the ERP, or ask the ERP''s administrator.');
	ELSIF NOT EXISTS (SELECT FROM admitted_roles_of(user_id)) THEN
		PERFORM fail('insufficient_privilege', 'none of your ERP roles is admitted to the gateway',
			'Ask the administrator, who can admit one with ai_gateway.admit_role().');
	END IF;
END
$$;

-- One of those roles, by its AD_Role_ID; the first if that is NULL.
CREATE FUNCTION admitted_role_of(user_id integer, role_id integer) RETURNS agent
LANGUAGE plpgsql STABLE AS $$
DECLARE
	a ai_gateway.agent;
BEGIN
	SELECT * INTO a FROM admitted_roles_of(user_id) r WHERE role_id IS NULL OR r.role_ids[1] = role_id LIMIT 1;
	IF NOT FOUND THEN
		PERFORM require_admissible(user_id);
		PERFORM fail('insufficient_privilege', format('role %s is not one of your admitted roles', role_id),
			'Choose one of the roles that the console lists.');
	END IF;
	RETURN a;
END
$$;

-- Each key is the reason that is given when its value changes.  Of the password we keep 24 bits of a hash, which only
-- those can read who can read AD_User.
CREATE FUNCTION traces_of(user_id integer, role_id integer) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (
		SELECT jsonb_strip_nulls(jsonb_build_object(
			'the ERP user has been locked', u.dateaccountlocked,
			'the ERP user has been deactivated or locked', last_logged_absence(user_id),
			'the ERP password has been changed',
				left(encode(sha256(convert_to(concat(user_id, ':', u.password), 'UTF8')), 'hex'), 6),
			'the role''s assignment has been changed', jsonb_build_array(held.created, held.updated)))
		  FROM ad_user u LEFT JOIN ad_user_roles held ON held.ad_user_id = user_id AND held.ad_role_id = role_id
		 WHERE u.ad_user_id = user_id);
END
$$;

-- Why the ERP's state ends a sign-in for good; NULL if it does not.
CREATE FUNCTION sign_in_flaw(s sign_in) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	role_id integer := (SELECT a.role_ids[1] FROM ai_gateway.agent a WHERE a.agent_id = s.agent_id);
BEGIN
	RETURN coalesce(
		holder_flaw(s.ad_user_id, role_id),
		(SELECT min(key) FROM jsonb_each(traces_of(s.ad_user_id, role_id))
		  WHERE value IS DISTINCT FROM s.traces -> key));
END
$$;
