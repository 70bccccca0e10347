-- How iDempiere finds a user by name, stores their password, and decides whether it is enough.
--
-- These functions lend no rights; find_login() and judge_password() in rights/erp_reads.sql do.  A column that
-- older releases lack is read through to_jsonb(), and so is NULL there.

CREATE FUNCTION erp_password_hash(password bytea, salt bytea, algorithm text) RETURNS text
LANGUAGE c STRICT IMMUTABLE COST 100000
AS 'MODULE_PATHNAME', 'aig_erp_password_hash';

-- A setting of the whole ERP.
CREATE FUNCTION system_setting(setting text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (SELECT nullif(btrim(value), '') FROM ad_sysconfig
			 WHERE name = setting AND ad_client_id = 0 AND ad_org_id = 0 AND isactive = 'Y');
END
$$;

CREATE FUNCTION is_system_setting_on(setting text) RETURNS boolean
LANGUAGE sql STABLE
RETURN coalesce(upper(system_setting(setting)) IN ('Y', 'TRUE'), false);

-- Have more whole days passed than a setting allows?  0 is no limit, and so is what is not a number.
CREATE FUNCTION is_older_than_setting(since timestamp, setting text) RETURNS boolean
LANGUAGE sql STABLE
RETURN coalesce(extract(day FROM localtimestamp - since)
					> nullif(substring(system_setting(setting) FROM '^\+?([0-9]+)$')::numeric, 0), false);

-- Is "password" the one that is stored?  NULL if we cannot compute that.
--
-- What has the shape of a hash is taken for one even where hashing is off, or it would itself serve as the password.
CREATE FUNCTION matches_stored_password(password text, stored text, salt text, algorithm text, hashing boolean)
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
	salt_shape	CONSTANT text := '^([0-9a-fA-F]{2})+$';
	offered		text := password;
BEGIN
	IF hashing OR stored ~ '^[0-9a-f]{128}$' OR (stored ~ '^([0-9a-f]{32}){1,2}$' AND salt ~ salt_shape) THEN
		salt := coalesce(salt, repeat('0', 16));
		offered := CASE WHEN salt ~ salt_shape THEN
			erp_password_hash(convert_to(password, 'UTF8'), decode(salt, 'hex'), coalesce(algorithm, '')) END;
	END IF;
	-- The time that it takes to compare digests says nothing of how much of the text was right.
	RETURN sha256(convert_to(offered, 'UTF8')) = sha256(convert_to(stored, 'UTF8'));
END
$$;

-- Why the right password does not let this user in, as a cause of sign_in_refusal().  NULL if it does.
CREATE FUNCTION password_obstacle(user_id integer, password text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	u		record;
	mfa		regclass := to_regclass('mfa_registration');	-- older releases have none
	has_mfa	boolean := false;
BEGIN
	SELECT a.*, to_jsonb(a) AS optional INTO STRICT u FROM ad_user a WHERE ad_user_id = user_id;
	IF mfa IS NOT NULL THEN
		EXECUTE format($sql$
			SELECT EXISTS (SELECT FROM %s WHERE ad_user_id = $1 AND isactive = 'Y' AND isvalid = 'Y')
		$sql$, mfa) INTO has_mfa USING user_id;
	END IF;

	RETURN CASE
		WHEN u.islocked = 'Y' THEN 'locked'
		WHEN u.optional ->> 'isnoexpire' IS DISTINCT FROM 'Y'
			 AND is_older_than_setting(u.datelastlogin, 'USER_LOCKING_MAX_INACTIVE_PERIOD_DAY') THEN 'dormant'
		WHEN u.ldapuser <> ''
			 AND EXISTS (SELECT FROM ad_system s
						  WHERE to_jsonb(s) ->> 'ldaphost' <> '' AND to_jsonb(s) ->> 'ldapdomain' <> '') THEN 'ldap'
		-- A tenant that wants single sign-on gets it, whatever the user's own row says.
		WHEN u.optional ->> 'authenticationtype' NOT IN ('APO', 'AAS')
			 OR EXISTS (SELECT FROM ad_client c JOIN ad_role r USING (ad_client_id)
						  JOIN ad_user_roles h USING (ad_role_id)
						 WHERE h.ad_user_id = user_id AND h.isactive = 'Y'
						   AND to_jsonb(c) ->> 'authenticationtype' NOT IN ('APO', 'AAS')) THEN 'sso'
		WHEN has_mfa THEN 'mfa'
		WHEN u.isexpired = 'Y' THEN 'password_expired'
		WHEN u.isnopasswordreset <> 'Y'
			 AND is_older_than_setting(u.datepasswordchanged, 'USER_LOCKING_MAX_PASSWORD_AGE_DAY')
			THEN 'password_expired'
		WHEN lower(password) IN ('system', 'superuser', 'gardenadmin', 'gardenuser', 'webservice',
								 lower(u.name), lower(u.ldapuser), lower(u.email)) THEN 'stock_password'
	END;
END
$$;

-- The users who can log in to the ERP with a password, but for System and SuperUser, and the name that each gives.
CREATE FUNCTION password_users() RETURNS TABLE (user_id integer, tenant_id integer, login text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	by_email boolean := is_system_setting_on('USE_EMAIL_FOR_LOGIN');
BEGIN
	RETURN QUERY
	SELECT u.ad_user_id::integer, u.ad_client_id::integer,
		   btrim(CASE WHEN by_email THEN u.email ELSE coalesce(u.ldapuser, u.name) END)
	  FROM ad_user u JOIN ad_client c USING (ad_client_id)
	 WHERE u.password IS NOT NULL AND u.isactive = 'Y' AND c.isactive = 'Y' AND u.ad_user_id NOT IN (0, 10, 100)
	   AND EXISTS (SELECT FROM ad_user_roles h JOIN ad_role r USING (ad_role_id)
					WHERE h.ad_user_id = u.ad_user_id AND h.isactive = 'Y' AND r.isactive = 'Y');
END
$$;
