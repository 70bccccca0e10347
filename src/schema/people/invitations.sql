-- Invitations to company sign-on; identities.sql has the model.
--
-- An invitation is a link that serves once.  A user has at most one, so a new one withdraws the last.  Only a finished
-- sign-on uses it up, because mail filters open the links that pass through them.

-- From the gateway's URL as an administrator gives it, which may be the one that assistants get.
CREATE FUNCTION invitation_base(url text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	origin text := substring(lower(btrim(url)) FROM '^(https?://[][a-z0-9.:-]+)(?:/mcp)?/?$');
BEGIN
	PERFORM require_given(url, 'url');
	IF origin IS NULL THEN
		PERFORM fail('invalid_parameter_value', format('"%s" is not the gateway''s URL', url),
			'Give what "ai-gateway serve" has as --public-url, such as https://ai.example.com.');
	END IF;
	RETURN origin || '/invitation/';
END
$$;

CREATE FUNCTION invitation_expiry(valid_for interval) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
	PERFORM require_given(valid_for, 'valid_for');
	IF valid_for < interval '1 minute' OR valid_for > interval '30 days' THEN
		PERFORM fail('invalid_parameter_value', 'an invitation must be valid for 1 minute to 30 days',
			'Give valid_for such as ''7 days''.');
	END IF;
	RETURN date_trunc('second', now() + valid_for);
END
$$;

-- Returns its token.
CREATE FUNCTION put_invitation(user_id integer, until timestamptz) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	secret text := new_token('aig_in_');
BEGIN
	INSERT INTO ai_gateway.invitation VALUES (user_id, token_hash(secret), until)
		ON CONFLICT (ad_user_id) DO UPDATE SET token_hash = excluded.token_hash, expires = excluded.expires;
	PERFORM record_about_user('invite_person', user_id, jsonb_build_object('expires', until));
	RETURN secret;
END
$$;

CREATE FUNCTION invite_person(person text, url text, valid_for interval DEFAULT '7 days') RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	base	text := invitation_base(url);
	until	timestamptz := invitation_expiry(valid_for);
	user_id	integer;
BEGIN
	PERFORM enter_erp();
	PERFORM require_given(person, 'person');
	user_id := find_person(person);
	IF NOT EXISTS (SELECT FROM admitted_roles_of(user_id)) THEN
		PERFORM fail('invalid_parameter_value', format('ERP user %s could not sign in', user_id),
			'The user must be active and not locked, and hold a role that admit_role() has admitted.');
	END IF;
	RETURN json_build_object('ad_user_id', user_id, 'link', base || put_invitation(user_id, until), 'expires', until);
END
$$;
CALL declare_act('invite_person');

-- Invites everyone who could sign in, but has no identity.  An open invitation is replaced only with "again".
CREATE FUNCTION invite_people(url text, valid_for interval DEFAULT '7 days', again boolean DEFAULT false)
RETURNS TABLE (ad_user_id integer, name text, email text, link text, expires timestamptz)
LANGUAGE plpgsql AS $$
DECLARE
	base text := invitation_base(url);
BEGIN
	PERFORM enter_erp();
	expires := invitation_expiry(valid_for);
	FOR ad_user_id, name, email IN
		SELECT u.ad_user_id, u.name, u.email FROM ad_user u
		 WHERE u.ad_user_id IN (SELECT r.ad_user_id FROM ad_user_roles r
								  JOIN ai_gateway.agent a ON a.admitted AND r.ad_role_id = ANY (a.role_ids))
		   AND NOT EXISTS (SELECT FROM ai_gateway.identity i WHERE i.ad_user_id = u.ad_user_id)
		   AND (again OR u.ad_user_id NOT IN (SELECT i.ad_user_id FROM ai_gateway.invitation i WHERE i.expires > now()))
		 ORDER BY u.name, u.ad_user_id
	LOOP
		CONTINUE WHEN NOT EXISTS (SELECT FROM admitted_roles_of(invite_people.ad_user_id));
		link := base || put_invitation(ad_user_id, expires);
		RETURN NEXT;
	END LOOP;
END
$$;
CALL declare_act('invite_people');

CREATE FUNCTION refuse_invitation() RETURNS void
LANGUAGE sql
RETURN fail('insufficient_privilege', 'this invitation has been used, has expired or was withdrawn',
			'If you have accepted it before, just sign in. If not, ask your administrator for a new one.');

-- Whom it is for, so that the visitor can see whether it is meant for them.
CREATE FUNCTION portal_invitation(invitation text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	result json;
BEGIN
	SELECT json_build_object('person', u.name, 'tenant', c.name) INTO result
	  FROM ai_gateway.invitation i JOIN ad_user u USING (ad_user_id) JOIN ad_client c USING (ad_client_id)
	 WHERE i.token_hash = token_hash(portal_invitation.invitation) AND i.expires > now();
	IF NOT FOUND THEN
		PERFORM refuse_invitation();
	END IF;
	RETURN result;
END
$$;
CALL declare_portal_act('portal_invitation');

-- Uses it up, and returns its user.
CREATE FUNCTION take_invitation(secret text) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
	user_id integer;
BEGIN
	DELETE FROM ai_gateway.invitation WHERE token_hash = token_hash(secret) AND expires > now()
		RETURNING ad_user_id INTO user_id;
	IF NOT FOUND THEN
		PERFORM refuse_invitation();
	END IF;
	RETURN user_id;
END
$$;
