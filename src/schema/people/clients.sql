-- OAuth's clients: the applications that may ask a person for access.  One is known in one of three ways:
--
--	prior		an administrator has registered it
--	dynamic		it has registered itself (RFC 7591), so its name is only its own word
--	document	its id is a URL, at which the program has read its name and redirect URIs
--
-- To be known gives a client nothing but the right to ask.  Anyone can add one of the last two kinds, so those that no
-- person has approved yet, the "waiting" ones, share a room of fixed size.

-- What a portal function returns to refuse in OAuth's words.  It is no exception, so what was done before it commits.
CREATE FUNCTION oauth_error(word text, message text, hint text) RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object('error', json_build_object(
	'code', CASE word WHEN 'temporarily_unavailable' THEN '53400' ELSE '22023' END,
	'oauth', word, 'message', message, 'hint', hint));

-- A URI on the person's own machine without its port, which is the application's to choose (RFC 8252); else NULL.
CREATE FUNCTION loopback_uri(uri text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN (SELECT part[1] || coalesce(part[2], '/')
		  FROM regexp_match(uri, '^(http://(?:localhost|127\.0\.0\.1|\[::1\]))(?::[0-9]{1,5})?([/?].*)?$') part);

-- The host is one that a browser and a person read alike: no user name before it, no escape and no backslash.
CREATE FUNCTION is_redirect_uri(uri text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN coalesce(length(uri) <= 500
				AND uri COLLATE "C" ~ '^[][A-Za-z0-9._~:/?@!$&''()*+,;=%-]+$'
				AND (uri ~ '^https://[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]{1,5})?([/?]|$)' OR loopback_uri(uri) IS NOT NULL),
				false);

CREATE FUNCTION has_redirect_uri(client oauth_client, uri text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN is_redirect_uri(uri)
   AND EXISTS (SELECT FROM unnest(client.redirect_uris) own WHERE own = uri OR loopback_uri(own) = loopback_uri(uri));

-- An oauth_error(), or NULL.
CREATE FUNCTION redirect_uris_error(uris text[]) RETURNS json
LANGUAGE sql STABLE
RETURN CASE
	WHEN coalesce(cardinality(uris), 0) NOT BETWEEN 1 AND 10 THEN
		oauth_error('invalid_redirect_uri', 'a client needs 1 to 10 redirect URIs',
			'List in redirect_uris where the client takes its code: by https, or by http on localhost.')
	WHEN EXISTS (SELECT FROM unnest(uris) uri WHERE NOT is_redirect_uri(uri)) THEN
		oauth_error('invalid_redirect_uri', 'a redirect URI must be https, or http on localhost, 127.0.0.1 or [::1]',
			'Give the whole URI, of at most 500 ASCII characters, with no user name, fragment or wildcard host.')
END;

-- Some applications list a scheme of their own beside the URIs that MCP allows.  Those are left out.
CREATE FUNCTION redirect_uris_in(metadata jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN CASE jsonb_typeof(metadata->'redirect_uris') WHEN 'array' THEN
	ARRAY(SELECT uri FROM jsonb_array_elements_text(metadata->'redirect_uris') uri
		   WHERE uri IS NULL OR uri !~* '^(?!https?:)[a-z][a-z0-9+.-]*:/')
END;

-- On one line, and without the characters that would turn the text around it or hide in it.
CREATE FUNCTION client_name_in(metadata jsonb) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN coalesce(nullif(left(btrim(regexp_replace(metadata->>'client_name',
	'[[:space:][:cntrl:]\u200B-\u200F\u2028-\u202E\u2060-\u2069\uFEFF]+', ' ', 'g')), 80), ''), 'Unnamed application');

-- An oauth_error() for metadata (RFC 7591, section 2) of a client that we cannot serve, or NULL.
CREATE FUNCTION metadata_error(metadata jsonb) RETURNS json
LANGUAGE sql STABLE
RETURN CASE
	WHEN jsonb_typeof(metadata) IS DISTINCT FROM 'object'
		 OR jsonb_typeof(metadata->'client_name') NOT IN ('string', 'null') THEN
		oauth_error('invalid_client_metadata', 'the metadata is not an object whose client_name is a string',
			'Send a JSON object with client_name and redirect_uris.')
	WHEN NOT nullif(metadata->'grant_types', 'null') @> '["authorization_code"]'
		 OR NOT nullif(metadata->'response_types', 'null') @> '["code"]' THEN
		oauth_error('invalid_client_metadata', 'only the authorization code flow is offered',
			'List authorization_code in grant_types, and code in response_types.')
	ELSE redirect_uris_error(redirect_uris_in(metadata))
END;

-- What one stranger is taken to hold: an IPv4 address, or a site's block of IPv6.
CREATE FUNCTION network_of(address inet) RETURNS cidr
LANGUAGE sql IMMUTABLE
RETURN coalesce(network(set_masklen(address, CASE WHEN family(address) = 4 OR address << '::ffff:0:0/96' THEN -1
												  ELSE 48 END)), '0.0.0.0/32');

-- Make room for one more waiting client; false if its network has added too many just now.
--
-- A full room refuses nobody, or a stranger could close it.  The network with the most waiting clients loses its
-- oldest instead, so a flood pushes out only its own.
CREATE FUNCTION make_room_for_client(source cidr) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	room		CONSTANT integer := 2000;
	per_minute	CONSTANT integer := 60;
BEGIN
	-- One registration at a time.  A lock on the clients' table would keep vacuum from it during a flood.
	PERFORM FROM ai_gateway.portal ORDER BY name FOR NO KEY UPDATE;
	IF (SELECT count(*) FROM ai_gateway.oauth_client
		 WHERE last_used IS NULL AND network = source AND registered > now() - interval '1 minute') >= per_minute THEN
		RETURN false;
	END IF;

	DELETE FROM ai_gateway.oauth_client
	 WHERE kind <> 'prior' AND coalesce(last_used + interval '180 days', registered + interval '7 days') < now();

	WITH waiting AS (
		SELECT client_id, registered, row_number() OVER (PARTITION BY network ORDER BY registered DESC) AS place
		  FROM ai_gateway.oauth_client WHERE last_used IS NULL AND kind <> 'prior')
	DELETE FROM ai_gateway.oauth_client
	 WHERE last_used IS NULL
	   AND client_id IN (SELECT client_id FROM waiting ORDER BY place, registered DESC OFFSET room - 1);
	RETURN true;
END
$$;

CREATE FUNCTION too_many_clients() RETURNS json
LANGUAGE sql STABLE
RETURN oauth_error('temporarily_unavailable', 'too many clients have registered from this address',
	'Try again in a minute.');

-- POST /register.  The result is RFC 7591's response, which lists what was granted, not what was asked.
CREATE FUNCTION portal_register_client(metadata jsonb, address inet) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	method	text := coalesce(metadata->>'token_endpoint_auth_method', 'client_secret_basic');
	secret	text := CASE WHEN method <> 'none' THEN new_token('aig_cs_') END;
	refusal	json := metadata_error(metadata);
	client	ai_gateway.oauth_client;
BEGIN
	IF refusal IS NOT NULL THEN
		RETURN refusal;
	ELSIF method NOT IN ('none', 'client_secret_basic', 'client_secret_post') THEN
		RETURN oauth_error('invalid_client_metadata', 'this token_endpoint_auth_method is not offered',
			'Use none, client_secret_basic or client_secret_post.');
	ELSIF NOT make_room_for_client(network_of(address)) THEN
		RETURN too_many_clients();
	END IF;

	INSERT INTO ai_gateway.oauth_client (client_id, kind, name, redirect_uris, secret_hash, network)
	VALUES (gen_random_uuid(), 'dynamic', client_name_in(metadata), redirect_uris_in(metadata), token_hash(secret),
			network_of(address))
	RETURNING * INTO client;
	RETURN json_strip_nulls(json_build_object(
		'client_id', client.client_id, 'client_id_issued_at', extract(epoch FROM client.registered)::bigint,
		'client_secret', secret, 'client_secret_expires_at', CASE WHEN secret IS NOT NULL THEN 0 END,
		'client_name', client.name, 'redirect_uris', client.redirect_uris, 'token_endpoint_auth_method', method,
		'grant_types', ARRAY['authorization_code', 'refresh_token'], 'response_types', ARRAY['code']));
END
$$;
CALL declare_portal_act('portal_register_client');

-- Keep the client ID metadata document that the program has just read at "url".
CREATE FUNCTION portal_keep_client_document(url text, metadata jsonb, address inet) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	refusal json := metadata_error(metadata);
BEGIN
	IF refusal IS NOT NULL THEN
		RETURN refusal;
	ELSIF metadata->>'client_id' IS DISTINCT FROM url OR (url ~ '^https?://') IS NOT true THEN
		RETURN oauth_error('invalid_client_metadata', 'the client''s metadata document has another client_id',
			'Its makers must give the document''s own URL as client_id.');
	ELSIF metadata ? 'client_secret'
		  OR (metadata->>'token_endpoint_auth_method' <> 'none'
			  AND NOT coalesce(metadata->'token_endpoint_auth_methods_supported', '[]') @> '["none"]') THEN
		RETURN oauth_error('invalid_client_metadata', 'the client''s metadata document is not that of a public client',
			'Its makers must give none as token_endpoint_auth_method, or the administrator can use register_client.');
	ELSIF NOT EXISTS (SELECT FROM ai_gateway.oauth_client WHERE client_id = url) THEN
		IF NOT make_room_for_client(network_of(address)) THEN
			RETURN too_many_clients();
		END IF;
	END IF;

	INSERT INTO ai_gateway.oauth_client (client_id, kind, name, redirect_uris, network)
	VALUES (url, 'document', client_name_in(metadata), redirect_uris_in(metadata), network_of(address))
		ON CONFLICT (client_id)
		DO UPDATE SET name = excluded.name, redirect_uris = excluded.redirect_uris, registered = now();
	RETURN json_build_object();
END
$$;
CALL declare_portal_act('portal_keep_client_document');

-- Returns the client's id, and the secret of a confidential one, which cannot be shown again.
CREATE FUNCTION register_client(name text, redirect_uris text[], confidential boolean DEFAULT false) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	id		text := gen_random_uuid();
	secret	text := CASE WHEN confidential THEN new_token('aig_cs_') END;
	refusal	json := redirect_uris_error(redirect_uris)->'error';
BEGIN
	PERFORM require_given(nullif(btrim(name), ''), 'name');
	PERFORM require_given(confidential, 'confidential');
	IF refusal IS NOT NULL THEN
		PERFORM fail(refusal->>'code', refusal->>'message', refusal->>'hint');
	END IF;
	name := client_name_in(jsonb_build_object('client_name', name));

	IF EXISTS (SELECT FROM ai_gateway.oauth_client c
				WHERE kind = 'prior' AND lower(c.name) = lower(register_client.name)) THEN
		PERFORM fail('duplicate_object', format('a client named "%s" is already registered', name),
			'Choose another name, or remove that client with drop_client.');
	END IF;
	INSERT INTO ai_gateway.oauth_client (client_id, kind, name, redirect_uris, secret_hash)
	VALUES (id, 'prior', name, ARRAY(SELECT unnest(redirect_uris)), token_hash(secret));
	PERFORM write_audit('register_client', jsonb_build_object('name', name, 'client_id', id,
		'redirect_uris', redirect_uris, 'confidential', confidential));
	RETURN json_strip_nulls(json_build_object('name', name, 'client_id', id, 'client_secret', secret));
END
$$;
CALL declare_act('register_client');

-- "client" is any client's id, or a prior client's name.  Its sign-ins end.
CREATE FUNCTION drop_client(client text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	dropped ai_gateway.oauth_client;
BEGIN
	PERFORM require_given(client, 'client');
	DELETE FROM ai_gateway.oauth_client
	 WHERE client_id = (SELECT client_id FROM ai_gateway.oauth_client
						 WHERE client_id = btrim(client) OR (kind = 'prior' AND lower(name) = lower(btrim(client)))
						 ORDER BY client_id = btrim(client) DESC LIMIT 1)
	RETURNING * INTO dropped;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('client "%s" does not exist', client),
			'Give a client_id from the table ai_gateway.oauth_client, or the name given to register_client.');
	END IF;
	PERFORM end_sign_in(sign_in_id, 'its client was dropped')
	   FROM ai_gateway.sign_in WHERE client_id = dropped.client_id AND ended IS NULL;
	PERFORM write_audit('drop_client', jsonb_build_object('name', dropped.name, 'client_id', dropped.client_id));
END
$$;
CALL declare_act('drop_client');
