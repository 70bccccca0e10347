-- OAuth's authorization code flow: from a client's request, by a person's consent, to a code, and from that to tokens.
--
-- Consent starts a sign-in, which at first lasts only as long as its code.  A code or a refresh token serves once, and
-- buys an access token and the next refresh token.  If it comes a second time, two parties hold it.  We cannot tell
-- which is the thief, so the sign-in ends.
--
-- "request" is the fields of the client's request, as they came.  "audience" is the portal's own resource.

CREATE FUNCTION oauth_lifetime(of text) RETURNS interval
LANGUAGE sql IMMUTABLE
RETURN CASE of
	WHEN 'code' THEN interval '2 minutes'
	WHEN 'access' THEN interval '1 hour'
	WHEN 'refresh' THEN interval '30 days'
	WHEN 'sign-in' THEN interval '90 days'
	WHEN 'document' THEN interval '10 minutes'
END;

-- A parameter without a value is as one that was not sent (RFC 6749, section 3.1).
CREATE FUNCTION oauth_field(request jsonb, name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN nullif(request->>name, '');

-- An oauth_error() unless the request names no resource, or ours as people type it: in any case, or without its path.
CREATE FUNCTION resource_error(request jsonb, audience text) RETURNS json
LANGUAGE sql STABLE
RETURN CASE WHEN rtrim(lower(oauth_field(request, 'resource')), '/')
				 NOT IN (lower(audience), regexp_replace(lower(audience), '/mcp$', '')) THEN
	oauth_error('invalid_target', 'tokens are issued here only for this server',
		format('Give %s as the resource.', audience))
END;

-- An oauth_error() for what is wrong with a request to /authorize, apart from its client and redirect URI; or NULL.
CREATE FUNCTION authorization_error(request jsonb, audience text) RETURNS json
LANGUAGE sql STABLE
RETURN CASE
	WHEN oauth_field(request, 'response_type') IS NULL THEN
		oauth_error('invalid_request', 'response_type is missing', 'Send response_type=code.')
	WHEN request->>'response_type' <> 'code' THEN
		oauth_error('unsupported_response_type', 'only the authorization code flow is offered',
			'Send response_type=code.')
	WHEN (request->>'code_challenge_method' = 'S256'
		  AND request->>'code_challenge' COLLATE "C" ~ '^[A-Za-z0-9_-]{43}$') IS NOT true THEN
		oauth_error('invalid_request', 'PKCE with S256 is required',
			'Send code_challenge_method=S256, and a code_challenge of 43 characters.')
	WHEN octet_length(request->>'state') > 2000 THEN
		oauth_error('invalid_request', 'state is longer than 2000 bytes', 'Send a shorter one.')
	ELSE resource_error(request, audience)
END;

-- What the consent page shows of a request to /authorize.
--
-- Only a result with "redirect_uri" may send the browser anywhere; with "refusal" it sends that there.  A stranger can
-- register any URI, so such a one is not followed before the person has seen it (RFC 9700, section 4.11.2).
-- "needs_document" asks the program to read the client's document, and to call again.
CREATE FUNCTION portal_review_authorization(request jsonb, audience text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	client	ai_gateway.oauth_client;
	uri		text := oauth_field(request, 'redirect_uri');
	refusal	json := authorization_error(request, audience);
BEGIN
	SELECT * INTO client FROM ai_gateway.oauth_client WHERE client_id = request->>'client_id';
	IF request->>'client_id' ~ '^https?://'
	   AND (client.registered > now() - oauth_lifetime('document')) IS NOT true THEN
		RETURN json_build_object('needs_document', true);
	ELSIF client.client_id IS NULL THEN
		RETURN oauth_error('invalid_client', 'this application is not registered here',
			'Remove the connection in the application, and add it again.');
	END IF;

	IF uri IS NULL AND cardinality(client.redirect_uris) = 1 THEN
		uri := client.redirect_uris[1];
	END IF;
	IF NOT has_redirect_uri(client, uri) THEN
		RETURN oauth_error('invalid_request', 'the redirect URI is not one that this application has registered',
			'Remove the connection in the application, and add it again. If someone sent you this link, ignore it.');
	ELSIF refusal IS NOT NULL AND client.kind = 'dynamic' AND loopback_uri(uri) IS NULL THEN
		RETURN refusal;
	END IF;

	RETURN json_strip_nulls(json_build_object(
		'name', client.name,
		'is_' || client.kind, true,
		'publisher', CASE client.kind WHEN 'document' THEN substring(client.client_id FROM '//([^/]+)') END,
		'redirect_uri', uri,
		'redirect_host', lower(substring(uri FROM '//([^/?]+)')),
		'is_loopback', loopback_uri(uri) IS NOT NULL,
		'refusal', refusal->'error'));
END
$$;
CALL declare_portal_act('portal_review_authorization');

-- For the sign-in page, which says who is asking.
CREATE FUNCTION portal_name_client(client_id text) RETURNS json
LANGUAGE sql
RETURN json_build_object('name', (SELECT c.name FROM oauth_client c WHERE c.client_id = portal_name_client.client_id));
CALL declare_portal_act('portal_name_client');

-- The person whose console token this is lets the client in, under one of their admitted roles.
CREATE FUNCTION portal_approve_authorization(token text, request jsonb, audience text, role_id text, address text)
RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	user_id	integer := (sign_in_of(token, 'console')).ad_user_id;
	review	json;
	chosen	integer;
	started	integer;
	code	text;
BEGIN
	-- Locked, so that drop_client() either comes first or sees the new sign-in.
	PERFORM FROM ai_gateway.oauth_client WHERE client_id = request->>'client_id' FOR NO KEY UPDATE;
	review := portal_review_authorization(request, audience);
	IF review->'redirect_uri' IS NULL OR review->'refusal' IS NOT NULL THEN
		PERFORM fail('invalid_parameter_value', 'this request for access is not valid',
			'Connect again from the application.');
	END IF;
	SELECT a.agent_id INTO chosen FROM admitted_roles_of(user_id) a WHERE a.role_ids[1]::text = role_id;
	IF NOT FOUND THEN
		PERFORM fail('insufficient_privilege', 'you hold no such role that may use an AI',
			'Go back, and choose one of the roles that the page lists.');
	END IF;

	started := start_sign_in(user_id, 'client', review->>'name', oauth_lifetime('code'), chosen,
							 request->>'client_id', audience, address);
	code := issue_token(started, 'code', oauth_lifetime('code'));
	UPDATE ai_gateway.token
	   SET detail = jsonb_build_object('code_challenge', request->'code_challenge',
									   'redirect_uri', review->'redirect_uri')
	 WHERE token_hash = token_hash(code);
	UPDATE ai_gateway.oauth_client SET last_used = now() WHERE client_id = request->>'client_id';
	RETURN json_build_object('code', code);
END
$$;
CALL declare_portal_act('portal_approve_authorization');

-- An oauth_error() unless the request is from a known client, with its secret if it has one.
CREATE FUNCTION client_error(request jsonb) RETURNS json
LANGUAGE sql STABLE
RETURN CASE WHEN NOT EXISTS (
	SELECT FROM ai_gateway.oauth_client
	 WHERE client_id = request->>'client_id'
	   AND secret_hash IS NOT DISTINCT FROM token_hash(oauth_field(request, 'client_secret'))) THEN
	oauth_error('invalid_client', 'the client is unknown, or its secret is wrong',
		'Check client_id and client_secret, or register again.')
END;

-- RFC 7636, section 4.2; NULL for what is no verifier.
CREATE FUNCTION code_challenge_of(verifier text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN verifier COLLATE "C" ~ '^[A-Za-z0-9._~-]{43,128}$' THEN
	translate(encode(sha256(convert_to(verifier, 'UTF8')), 'base64'), '+/=', '-_')
END;

CREATE FUNCTION invalid_grant(message text) RETURNS json
LANGUAGE sql STABLE
RETURN oauth_error('invalid_grant', message, 'Have the person sign in again.');

-- RFC 6749's response with a new pair of tokens.  The sign-in lasts as long as the refresh token.
CREATE FUNCTION renew_sign_in(s sign_in) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	remaining	interval := least(oauth_lifetime('refresh'), s.created + oauth_lifetime('sign-in') - now());
	access		interval := least(oauth_lifetime('access'), remaining);
BEGIN
	UPDATE ai_gateway.sign_in SET expires = now() + remaining WHERE sign_in_id = s.sign_in_id;

	-- All of a client's people share its row, so none waits for it.
	UPDATE ai_gateway.oauth_client SET last_used = now()
	 WHERE client_id = (SELECT client_id FROM ai_gateway.oauth_client
						 WHERE client_id = s.client_id AND last_used < now() - interval '1 day'
						   FOR NO KEY UPDATE SKIP LOCKED);
	RETURN json_build_object(
		'access_token', issue_token(s.sign_in_id, 'access', access), 'token_type', 'Bearer',
		'expires_in', floor(extract(epoch FROM access)),
		'refresh_token', issue_token(s.sign_in_id, 'refresh', remaining));
END
$$;

-- Spend a code or a refresh token.  A request that could not have spent it changes nothing, so whoever has only seen a
-- code can neither use it up nor end the sign-in with it.
CREATE FUNCTION redeem(secret text, wanted text, request jsonb, audience text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	remembered	CONSTANT integer := 1000;	-- refresh tokens, by issue_token()
	noun		text := CASE wanted WHEN 'code' THEN 'code' ELSE 'refresh token' END;
	s			ai_gateway.sign_in;
	t			ai_gateway.token;
BEGIN
	-- Requests for one sign-in take turns here, whichever process sends them, and each sees what the last one did.
	SELECT * INTO s FROM ai_gateway.sign_in
	 WHERE sign_in_id = (SELECT sign_in_id FROM ai_gateway.token
						  WHERE token_hash = token_hash(secret) AND purpose = wanted)
	   AND client_id = request->>'client_id' AND resource = audience
	   FOR NO KEY UPDATE;
	SELECT * INTO t FROM ai_gateway.token WHERE token_hash = token_hash(secret) AND sign_in_id = s.sign_in_id;

	IF NOT FOUND THEN
		RETURN invalid_grant(format('the %s is unknown, or is another client''s', noun));
	ELSIF wanted = 'code'
		  AND code_challenge_of(request->>'code_verifier') IS DISTINCT FROM t.detail->>'code_challenge' THEN
		RETURN invalid_grant('code_verifier does not match the challenge');
	ELSIF wanted = 'code' AND oauth_field(request, 'redirect_uri') <> t.detail->>'redirect_uri' THEN
		RETURN invalid_grant('redirect_uri is not the one to which the code was sent');
	ELSIF t.used IS NOT NULL THEN
		PERFORM end_sign_in(s.sign_in_id, format('its %s was used twice', noun));
		RETURN invalid_grant(format('the %s has been used before, so the sign-in has ended', noun));
	END IF;

	BEGIN
		PERFORM sign_in_of(secret, wanted);
	EXCEPTION WHEN invalid_authorization_specification THEN
		RETURN invalid_grant(format('the %s has expired, or its sign-in has ended', noun));
	END;

	-- Or a thief could renew until the token that its owner holds was forgotten, and no longer gave the theft away.
	IF (SELECT count(*) FROM ai_gateway.token
		 WHERE sign_in_id = s.sign_in_id AND purpose = 'refresh' AND expires > now()) >= remembered THEN
		PERFORM end_sign_in(s.sign_in_id, 'it was renewed too often');
		RETURN invalid_grant(format('the sign-in was renewed %s times in 30 days, so it has ended', remembered));
	END IF;
	UPDATE ai_gateway.token SET used = now() WHERE token_hash = t.token_hash;
	RETURN renew_sign_in(s);
END
$$;

CREATE FUNCTION missing_field(name text) RETURNS json
LANGUAGE sql STABLE
RETURN oauth_error('invalid_request', format('%s is missing', name), 'Send it in a form, in the body of the request.');

-- POST /token.
CREATE FUNCTION portal_grant_tokens(request jsonb, audience text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	grant_type	text := oauth_field(request, 'grant_type');
	field		text := CASE grant_type WHEN 'authorization_code' THEN 'code' WHEN 'refresh_token' THEN grant_type END;
BEGIN
	IF grant_type IS NULL THEN
		RETURN missing_field('grant_type');
	ELSIF field IS NULL THEN
		RETURN oauth_error('unsupported_grant_type', 'this grant_type is not offered',
			'Use authorization_code or refresh_token.');
	ELSIF oauth_field(request, field) IS NULL THEN
		RETURN missing_field(field);
	END IF;
	RETURN coalesce(client_error(request), resource_error(request, audience),
					redeem(request->>field, replace(field, '_token', ''), request, audience));
END
$$;
CALL declare_portal_act('portal_grant_tokens');

-- POST /revoke (RFC 7009).  Any of a sign-in's tokens ends all of it.  The answer does not tell whether there was one.
CREATE FUNCTION portal_revoke_token(request jsonb) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	refusal json := CASE WHEN oauth_field(request, 'token') IS NULL THEN missing_field('token')
						 ELSE client_error(request) END;
BEGIN
	IF refusal IS NOT NULL THEN
		RETURN refusal;
	END IF;
	PERFORM end_sign_in(sign_in_id, 'its client revoked it')
	   FROM ai_gateway.token t JOIN ai_gateway.sign_in s USING (sign_in_id)
	  WHERE t.token_hash = token_hash(request->>'token') AND t.purpose IN ('access', 'refresh')
		AND s.client_id = request->>'client_id';
	RETURN json_build_object();
END
$$;
CALL declare_portal_act('portal_revoke_token');
