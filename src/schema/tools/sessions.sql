-- ai_open_session, ai_validate_session and ai_close_session.
--
-- A session is a row of ai_gateway.session that carries a role, a language, a
-- person and context from call to call.  The caller holds its token, and the
-- table only the token's hash.  identity/session.c takes a session up for a
-- call, and refuses one that is over, so the bodies here see only live ones.
-- admin/erp_sessions.sql shows them in the ERP.

-- The session of this call.
CREATE FUNCTION this_session() RETURNS session
LANGUAGE plpgsql STABLE AS $$
DECLARE
	result ai_gateway.session;
BEGIN
	SELECT * INTO result FROM ai_gateway.session WHERE session_id = (this_call()).session_id;
	IF NOT FOUND THEN
		PERFORM fail('null_value_not_allowed', 'argument "session" is missing',
			'The application gives the one that ai_open_session() returned. '
			'Without it, nothing is known of the screen: ask the user.');
	END IF;
	RETURN result;
END
$$;

CREATE FUNCTION session_summary(s session, token text DEFAULT NULL) RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object(
	'session', token, 'ad_role_id', s.ad_role_id, 'person_id', s.person_id, 'language', s.language,
	'context', s.context, 'expires', date_trunc('second', s.expires), 'ad_session_id', s.ad_session_id);

-- A language as the ERP spells it: "de-de" is de_DE.
CREATE FUNCTION find_language(wanted text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	code	text := replace(btrim(wanted), '-', '_');
	spelt	text := (SELECT ad_language FROM ad_language WHERE lower(ad_language) = lower(code));
BEGIN
	IF spelt IS NULL THEN
		PERFORM fail('invalid_parameter_value', format('the ERP has no language "%s"', wanted),
			'Give a code from AD_Language, such as en_US.');
	END IF;
	RETURN spelt;
END
$$;

-- Prepares the part of the row that the caller chooses.
CREATE FUNCTION tool_open_session(role_id integer DEFAULT NULL, language text DEFAULT NULL, context jsonb DEFAULT NULL,
								  minutes integer DEFAULT NULL, signature text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	usual_minutes	CONSTANT integer := 60;
	max_minutes		CONSTANT integer := 24 * 60;
	max_sessions	CONSTANT integer := 100;
	call			tool_call := this_call();
BEGIN
	IF minutes NOT BETWEEN 1 AND max_minutes THEN
		PERFORM fail('invalid_parameter_value', format('a session lasts from 1 to %s minutes', max_minutes),
			'Leave out minutes for an hour.');
	ELSIF jsonb_typeof(context) <> 'object' THEN
		PERFORM fail('invalid_parameter_value', 'context must be a JSON object', 'Write it as {"name": value}.');
	ELSIF count_open_sessions() >= max_sessions THEN
		PERFORM fail('program_limit_exceeded', format('the agent has %s open sessions', max_sessions),
			'Close some with ai_close_session().');
	END IF;
	RETURN json_build_object(
		'language', CASE WHEN language IS NULL THEN coalesce(call.language, '') ELSE find_language(language) END,
		'context', context,
		'expires', clock_timestamp() + make_interval(mins => coalesce(minutes, usual_minutes)));
END
$$;

CALL declare_tool('ai_open_session', $$
	Open a session, which carries a role, a language and context from call to call.
$$, audience => 'host');

CREATE FUNCTION store_open_session(prepared json) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	call	tool_call := this_call();
	token	text := replace(gen_random_uuid()::text, '-', '');
	opened	ai_gateway.session := json_populate_record(NULL::ai_gateway.session, prepared);
BEGIN
	INSERT INTO ai_gateway.session
		   (token_hash, agent_id, ad_role_id, person_id, key_source, language, context, opened, expires)
	VALUES (encode(sha256(token::bytea), 'hex'), call.agent_id, call.ad_role_id, call.person_id, call.key_source,
			opened.language, opened.context, clock_timestamp(), opened.expires)
	RETURNING * INTO opened;
	PERFORM publish_at_commit();
	RETURN session_summary(opened, token);
END
$$;

CREATE FUNCTION tool_validate_session(session text, role_id integer DEFAULT NULL) RETURNS json
LANGUAGE sql STABLE
RETURN session_summary(this_session());

CALL declare_tool('ai_validate_session', $$
	Check that a session is still open, and get what it carries.
$$, audience => 'host', is_free => true);

CREATE FUNCTION tool_close_session(session text, role_id integer DEFAULT NULL) RETURNS json
LANGUAGE sql STABLE
RETURN to_json((this_session()).session_id);

CALL declare_tool('ai_close_session', $$
	Close a session.
$$, audience => 'host', is_free => true);

CREATE FUNCTION store_close_session(id json) RETURNS json
LANGUAGE sql AS $$
	UPDATE ai_gateway.session SET closed = clock_timestamp() WHERE session_id = id::text::integer;
	SELECT publish_at_commit();
	SELECT '{"closed": true}'::json;
$$;
