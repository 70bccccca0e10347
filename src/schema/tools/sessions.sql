-- Sessions.  identity/session.c takes one up for a call.

-- The session of this call.
CREATE FUNCTION this_session() RETURNS session
LANGUAGE plpgsql STABLE AS $$
DECLARE
	result ai_gateway.session;
BEGIN
	SELECT * INTO result FROM ai_gateway.session WHERE session_id = (this_call()).session_id;
	IF NOT FOUND THEN
		PERFORM fail('null_value_not_allowed', 'argument "session" is missing',
			'The application gives the one that ai_open_session() returned. Without it, nothing is known of the screen: ask the user.');
	END IF;
	RETURN result;
END
$$;

CREATE FUNCTION session_summary(s session, token text DEFAULT NULL) RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object('session', token, 'ad_role_id', s.ad_role_id, 'person_id', s.person_id, 'language', s.language,
						 'context', s.context, 'expires', date_trunc('second', s.expires), 'ad_session_id', s.ad_session_id);

CREATE FUNCTION find_language(wanted text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	spelt text := (SELECT ad_language FROM ad_language WHERE lower(ad_language) = lower(replace(btrim(wanted), '-', '_')));
BEGIN
	IF spelt IS NULL THEN
		PERFORM fail('invalid_parameter_value', format('the ERP has no language "%s"', wanted),
			'Give a code from AD_Language, such as en_US.');
	END IF;
	RETURN spelt;
END
$$;

CREATE FUNCTION tool_open_session(role_id integer DEFAULT NULL, language text DEFAULT NULL, context jsonb DEFAULT NULL,
								  minutes integer DEFAULT NULL, signature text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	call tool_call := this_call();
BEGIN
	IF minutes NOT BETWEEN 1 AND 1440 THEN
		PERFORM fail('invalid_parameter_value', 'a session lasts from 1 to 1440 minutes', 'Leave out minutes for an hour.');
	ELSIF jsonb_typeof(context) <> 'object' THEN
		PERFORM fail('invalid_parameter_value', 'context must be a JSON object', 'Write it as {"name": value}.');
	ELSIF (SELECT count(*) >= 100 FROM ai_gateway.session
			WHERE agent_id = call.agent_id AND NOT ended_in_erp AND closed IS NULL AND expires > clock_timestamp()) THEN
		PERFORM fail('program_limit_exceeded', 'the agent has 100 open sessions', 'Close some with ai_close_session().');
	END IF;
	RETURN json_build_object(
		'language', CASE WHEN language IS NULL THEN coalesce(call.language, '') ELSE find_language(language) END,
		'context', context, 'expires', clock_timestamp() + make_interval(mins => coalesce(minutes, 60)));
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
	INSERT INTO ai_gateway.session (token_hash, agent_id, ad_role_id, person_id, key_source, language, context, opened, expires)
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
