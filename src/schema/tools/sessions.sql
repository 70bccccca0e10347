-- Sessions.  gate/session.c takes one up for a call.

CREATE TABLE session (
	session_id		serial PRIMARY KEY,
	token_hash		text NOT NULL UNIQUE,
	agent_id		integer NOT NULL REFERENCES agent ON DELETE CASCADE,
	ad_role_id		integer NOT NULL,
	person_id		integer,
	key_source		text,		-- of the key that opened it
	language		text NOT NULL,
	context			jsonb,
	opened			timestamptz NOT NULL,
	expires			timestamptz NOT NULL,
	closed			timestamptz,
	ad_session_id	integer,
	ended_in_erp	boolean NOT NULL DEFAULT false
);
CREATE INDEX ON session (agent_id) WHERE NOT ended_in_erp;
SELECT pg_extension_config_dump('session', '');
SELECT pg_extension_config_dump('session_session_id_seq', '');

CREATE FUNCTION publish_at_commit() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_publish_at_commit';

-- Bring AD_Session up to date.  It must not fail its caller's commit: what is
-- left undone, the worker does later.
CREATE FUNCTION publish_sessions() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '1s' AS $$
DECLARE
	due			record;
	foreign_key	text;
BEGIN
	FOR due IN
		SELECT s.*, a.name, a.ad_client_id, coalesce(s.person_id, a.ad_user_id) AS user_id, ended
		  FROM ai_gateway.session s JOIN ai_gateway.agent a USING (agent_id),
			   LATERAL (SELECT s.closed IS NOT NULL OR s.expires <= clock_timestamp()) state(ended)
		 WHERE NOT s.ended_in_erp AND (s.ad_session_id IS NULL OR ended)
		   FOR UPDATE OF s SKIP LOCKED
	LOOP
		PERFORM ai_gateway.enter_erp();
		IF due.ad_session_id IS NULL THEN
			due.ad_session_id := ai_gateway.next_id('AD_Session');
			PERFORM ai_gateway.insert_erp_row('AD_Session', due.ad_client_id, due.user_id, jsonb_build_object(
				'ad_session_id', due.ad_session_id, 'ad_role_id', due.ad_role_id, 'logindate', due.opened::timestamp,
				'processed', 'N', 'servername', 'ai_gateway', 'description', 'AI agent ' || due.name));
		END IF;
		UPDATE ad_session SET processed = 'Y', updated = least(due.closed, due.expires)
		 WHERE ad_session_id = due.ad_session_id AND due.ended;
		UPDATE ai_gateway.session SET ad_session_id = due.ad_session_id, ended_in_erp = due.ended
		 WHERE session_id = due.session_id;
	END LOOP;

	-- The ERP's foreign keys are deferred, and would fail outside this block.
	-- They are named, since ALL would fire the caller's own triggers as us.
	IF FOUND THEN
		FOR foreign_key IN SELECT connamespace::regnamespace::text || '.' || quote_ident(conname)
							 FROM pg_constraint WHERE conrelid = to_regclass('ad_session') AND condeferrable
		LOOP
			EXECUTE format('SET CONSTRAINTS %s IMMEDIATE', foreign_key);
		END LOOP;
	END IF;
EXCEPTION WHEN OTHERS THEN
	RAISE LOG 'ai_gateway could not update AD_Session: %', SQLERRM;
END
$$;

CREATE FUNCTION close_sessions(agent integer, person integer DEFAULT NULL) RETURNS void
LANGUAGE sql AS $$
	-- A caller's open transaction may hold a session's row, and must not hold up a revocation.
	UPDATE ai_gateway.session SET closed = clock_timestamp()
	 WHERE session_id IN (SELECT session_id FROM ai_gateway.session
						   WHERE agent_id = agent AND closed IS NULL AND NOT ended_in_erp
							 AND (person IS NULL OR person_id = person)
							 FOR UPDATE SKIP LOCKED);
	SELECT ai_gateway.publish_at_commit();
$$;

-- The session of this call.
CREATE FUNCTION this_session() RETURNS session
LANGUAGE plpgsql STABLE AS $$
DECLARE
	result ai_gateway.session;
BEGIN
	SELECT * INTO result FROM ai_gateway.session WHERE session_id = (ai_gateway.this_call()).session_id;
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('null_value_not_allowed', 'argument "session" is missing',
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
		PERFORM ai_gateway.fail('invalid_parameter_value', format('the ERP has no language "%s"', wanted),
			'Give a code from AD_Language, such as en_US.');
	END IF;
	RETURN spelt;
END
$$;

CREATE FUNCTION ai_open_session(role_id integer DEFAULT NULL, language text DEFAULT NULL, context jsonb DEFAULT NULL,
								minutes integer DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_open_session IS $$Open a session, which carries a role, a language and context from call to call.
audience: host$$;

CREATE FUNCTION tool_open_session(language text, context jsonb, minutes integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	call ai_gateway.call := ai_gateway.this_call();
BEGIN
	IF minutes NOT BETWEEN 1 AND 1440 THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'a session lasts from 1 to 1440 minutes', 'Leave out minutes for an hour.');
	ELSIF jsonb_typeof(context) <> 'object' THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'context must be a JSON object', 'Write it as {"name": value}.');
	ELSIF (SELECT count(*) >= 100 FROM ai_gateway.session
			WHERE agent_id = call.agent_id AND NOT ended_in_erp AND closed IS NULL AND expires > clock_timestamp()) THEN
		PERFORM ai_gateway.fail('program_limit_exceeded', 'the agent has 100 open sessions', 'Close some with ai_close_session().');
	END IF;
	RETURN json_build_object(
		'language', CASE WHEN language IS NULL THEN coalesce(call.language, '') ELSE ai_gateway.find_language(language) END,
		'context', context, 'expires', clock_timestamp() + make_interval(mins => coalesce(minutes, 60)));
END
$$;

CREATE FUNCTION store_open_session(prepared json) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	call	ai_gateway.call := ai_gateway.this_call();
	token	text := replace(gen_random_uuid()::text, '-', '');
	opened	ai_gateway.session := json_populate_record(NULL::ai_gateway.session, prepared);
BEGIN
	INSERT INTO ai_gateway.session (token_hash, agent_id, ad_role_id, person_id, key_source, language, context, opened, expires)
	VALUES (encode(sha256(token::bytea), 'hex'), call.agent_id, call.ad_role_id, call.person_id, call.key_source,
			opened.language, opened.context, clock_timestamp(), opened.expires)
	RETURNING * INTO opened;
	PERFORM ai_gateway.publish_at_commit();
	RETURN ai_gateway.session_summary(opened, token);
END
$$;

CREATE FUNCTION ai_validate_session(session text, role_id integer DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_validate_session IS $$Check that a session is still open, and get what it carries.
audience: host$$;

CREATE FUNCTION tool_validate_session() RETURNS json
LANGUAGE sql STABLE
RETURN ai_gateway.session_summary(ai_gateway.this_session());

CREATE FUNCTION ai_close_session(session text, role_id integer DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_close_session IS $$Close a session.
audience: host$$;

CREATE FUNCTION tool_close_session() RETURNS json
LANGUAGE sql STABLE
RETURN to_json((ai_gateway.this_session()).session_id);

CREATE FUNCTION store_close_session(id json) RETURNS json
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	UPDATE ai_gateway.session SET closed = clock_timestamp() WHERE session_id = id::text::integer;
	SELECT ai_gateway.publish_at_commit();
	SELECT '{"closed": true}'::json;
$$;

