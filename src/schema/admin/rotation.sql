-- Two passwords at once, while an agent's clients move from the old one to the new.
--
-- PostgreSQL holds one password for a login.  So the new password goes on another login, and the old login is left
-- just as it is, but for an end.  An agent's two logins take turns: its own name, and agent.second_login, which is made
-- when it is first needed.  identity/agent.c takes both for the one agent.

CREATE FUNCTION second_login_name(a agent) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN octet_length(a.name) <= 61 THEN a.name ELSE left(a.name, 12) || '_' || a.agent_id::text END || '_2';

-- The login that has the newest password.
CREATE FUNCTION current_login(a agent) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN a.old_login = a.name THEN a.second_login ELSE a.name END;

CREATE FUNCTION store_logins(a agent) RETURNS void
LANGUAGE sql AS $$
	UPDATE ai_gateway.agent
	   SET second_login = a.second_login, old_login = a.old_login, old_login_ends = a.old_login_ends
	 WHERE agent_id = a.agent_id
$$;

-- Gives one of an agent's logins a new password, and ends the connections that had the one before.  A login that does
-- not exist, as after a restore on another server, is made.
CREATE FUNCTION put_password(a agent, login_name text, password text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	login regrole := own_login(a, login_name);
BEGIN
	IF login IS NULL THEN
		PERFORM create_login(a, password, login_name);
	ELSE
		PERFORM disconnect(login);
		PERFORM set_login_password(login, scram_verifier(password));
	END IF;
END
$$;

-- Leaves the agent one login, of its own name, with this password.
CREATE FUNCTION replace_password(a agent, password text) RETURNS agent
LANGUAGE plpgsql AS $$
BEGIN
	IF a.second_login IS NOT NULL THEN
		PERFORM disconnect(login), drop_login(login) FROM own_login(a, a.second_login) login;
		a.second_login := NULL;
		a.old_login := NULL;
		a.old_login_ends := NULL;
		PERFORM store_logins(a);
		PERFORM set_login_terms(a);
	END IF;
	PERFORM put_password(a, a.name, password);
	PERFORM close_sessions(a.agent_id);
	RETURN a;
END
$$;

-- Leaves the present password in force for "overlap".  Any password before that one ends now.
CREATE FUNCTION add_password(a agent, password text, overlap interval) RETURNS agent
LANGUAGE plpgsql AS $$
BEGIN
	IF a.agent_id IS NULL THEN
		PERFORM fail('wrong_object_type', format('"%s" is a portal, whose passwords cannot overlap', a.name),
			'Make another portal, move "ai-gateway serve" to it, and drop this one.');
	ELSIF NOT (overlap > '0' AND overlap <= '90 days') THEN
		PERFORM fail('invalid_parameter_value', 'overlap must be a time of up to 90 days',
			'Give an interval such as ''1 day'', or leave it out to end the old password now.');
	ELSIF own_login(a) IS NULL THEN
		PERFORM fail('object_not_in_prerequisite_state', format('login "%s" is missing', a.name),
			'Leave overlap out, and it is made again.');
	ELSIF a.second_login IS NULL THEN
		PERFORM require_free_name(second_login_name(a));
		a.second_login := second_login_name(a);
	END IF;

	a.old_login := current_login(a);
	a.old_login_ends := clock_timestamp() + overlap;
	PERFORM store_logins(a);
	PERFORM put_password(a, current_login(a), password);
	PERFORM set_login_terms(a);
	RETURN a;
END
$$;

-- Cuts an overlap short.
CREATE FUNCTION end_old_password(a agent) RETURNS agent
LANGUAGE plpgsql AS $$
BEGIN
	IF a.old_login IS NOT NULL THEN
		a.old_login_ends := least(a.old_login_ends, clock_timestamp());
		PERFORM store_logins(a);
		PERFORM disconnect(own_login(a, a.old_login));
	END IF;
	RETURN a;
END
$$;
