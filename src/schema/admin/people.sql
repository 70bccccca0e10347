-- The people for whom an agent may act.
--
-- Each gets a key with which to sign calls, and identity/signature.c checks the signatures.  Table "person" holds only
-- a "key source", from which audit/chain/keys.c derives the key with a secret that is in no table.

CREATE FUNCTION new_key_source() RETURNS text
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_new_key_source';

CREATE FUNCTION signing_key(key_source text) RETURNS text
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_signing_key_sql';

-- Returns the person's key.  For a person who is registered already, it replaces the key and closes their sessions.
CREATE FUNCTION add_person(agent text, person text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	a		ai_gateway.agent := find_agent(agent);
	source	text := new_key_source();
	user_id	integer;
BEGIN
	PERFORM enter_erp();
	PERFORM refuse_admitted(a, 'registered people', 'Assign the role in the ERP, and the person can sign in.');
	PERFORM require_given(person, 'person');
	user_id := find_ordinary_user(person, a.ad_client_id);
	PERFORM FROM ad_user_roles WHERE ad_user_id = user_id AND ad_role_id = ANY (a.role_ids) AND isactive = 'Y';
	IF NOT FOUND THEN
		PERFORM fail('invalid_parameter_value', format('ERP user %s holds none of the agent''s roles', user_id),
			'Assign one of them to the user in the ERP first.');
	END IF;

	INSERT INTO ai_gateway.person (agent_id, ad_user_id, key_source) VALUES (a.agent_id, user_id, source)
		ON CONFLICT (agent_id, ad_user_id) DO UPDATE SET key_source = source, created = now();
	PERFORM close_sessions(a.agent_id, user_id);
	PERFORM record_act('add_person', a, jsonb_build_object('ad_user_id', user_id));
	RETURN json_build_object('agent', agent, 'ad_user_id', user_id, 'key', signing_key(source));
END
$$;
CALL declare_act('add_person');

CREATE FUNCTION remove_person(agent text, person text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	a		ai_gateway.agent := find_agent(agent);
	user_id	integer;
BEGIN
	PERFORM enter_erp();
	PERFORM require_given(person, 'person');
	user_id := find_id('user', person, a.ad_client_id);
	DELETE FROM ai_gateway.person WHERE agent_id = a.agent_id AND ad_user_id = user_id;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('ERP user %s is not registered for agent "%s"', user_id, agent),
			'The table ai_gateway.person lists those who are.');
	END IF;
	PERFORM close_sessions(a.agent_id, user_id);
	PERFORM record_act('remove_person', a, jsonb_build_object('ad_user_id', user_id));
END
$$;
CALL declare_act('remove_person');
