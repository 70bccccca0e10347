-- A portal's life, and the way into the functions that only a portal may call.
--
-- A portal is the login of "ai-gateway serve --public-url".  It is made like an agent's (admin/logins.sql), but is no
-- agent: it has no role in the ERP, so it reads nothing unless it brings a person's token.

-- The first step of every portal function; see rights/act.c.  It leaves the ERP on the search path.
CREATE FUNCTION enter_portal() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM hide_statement();
	IF NOT EXISTS (SELECT FROM ai_gateway.portal WHERE name = session_user) THEN
		PERFORM fail('insufficient_privilege', format('login "%s" is not a portal', session_user),
			'Connect as a login made by ai_gateway.create_portal().');
	ELSIF pg_my_temp_schema() <> 0 THEN
		PERFORM fail('insufficient_privilege', 'this connection has created temporary objects',
			'Open a new connection, and create none on it.');
	END IF;
	PERFORM enter_erp();
END
$$;

-- A portal as admin/logins.sql wants it.  Its login must outlast the slowest call that an admitted role allows.
CREATE FUNCTION portal_login(portal_name text) RETURNS agent
LANGUAGE sql STABLE
RETURN jsonb_populate_record(NULL::agent, jsonb_build_object(
	'name', portal_name, 'admitted', false,
	'timeout_ms', (SELECT coalesce(max(timeout_ms), 0) FROM agent WHERE admitted)));

-- To be called when an admitted role's timeout has been set.
CREATE FUNCTION limit_portals() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM limit_login(p) FROM ai_gateway.portal, portal_login(portal.name) p WHERE own_login(p) IS NOT NULL;
END
$$;

CREATE FUNCTION is_portal(login text) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM portal WHERE name = login);

-- The program says where its console is.  People will click links made of it, so a change is audited.
CREATE FUNCTION portal_announce(url text) RETURNS json
LANGUAGE plpgsql AS $$
BEGIN
	IF (is_web_address(url) AND url ~ '^https?://[^/?]+$') IS NOT TRUE THEN
		PERFORM fail('invalid_parameter_value', 'the console''s URL is not a plain http or https address',
			'Write it as https://ai.example.com, in ASCII, with nothing after the host and the port.');
	END IF;
	IF url IS DISTINCT FROM (SELECT public_url FROM ai_gateway.portal WHERE name = session_user) THEN
		PERFORM write_audit('announce_console', jsonb_build_object('url', url));
	END IF;
	UPDATE ai_gateway.portal SET public_url = url, announced = clock_timestamp() WHERE name = session_user;
	RETURN json_build_object('url', url);
END
$$;
CALL declare_portal_act('portal_announce');

-- The URL of a page such as '/drafts/7': in the calling portal's console, or else in the one that was started last.
-- NULL if no portal has a console.
CREATE FUNCTION console_url(path text) RETURNS text
LANGUAGE sql STABLE
RETURN (SELECT public_url || path FROM portal WHERE public_url IS NOT NULL
		 ORDER BY name = session_user DESC, announced DESC LIMIT 1);

CREATE FUNCTION create_portal(name text, password text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	secret text := choose_password(password);
BEGIN
	PERFORM enter_erp();
	PERFORM require_free_name(name);
	INSERT INTO ai_gateway.portal VALUES (create_portal.name);
	PERFORM create_login(portal_login(name), secret);
	PERFORM write_audit('create_portal', jsonb_build_object('name', name));
	RETURN json_build_object('name', name, 'password', secret);
END
$$;
CALL declare_act('create_portal');

-- People stay signed in: a sign-in belongs to no portal.
CREATE FUNCTION drop_portal(name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	login regrole;
BEGIN
	PERFORM require_given(name, 'name');
	DELETE FROM ai_gateway.portal p WHERE p.name = drop_portal.name;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('there is no portal "%s"', name),
			'The table ai_gateway.portal lists them. Letter case counts.');
	END IF;
	login := own_login(portal_login(name));
	PERFORM disconnect(login);
	PERFORM drop_login(login);
	PERFORM write_audit('drop_portal', jsonb_build_object('name', name));
END
$$;
CALL declare_act('drop_portal');
