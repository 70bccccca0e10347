-- What a person sees and does in the console.
--
-- Each function takes the token of the browser's sign-in, and reaches only what is that person's own.  No other token
-- will do: a client that could make a personal token would outlive its own revocation.

-- A living sign-in of the same person as "asker"; that one itself if the id is NULL.
CREATE FUNCTION own_sign_in(asker sign_in, id integer) RETURNS sign_in
LANGUAGE plpgsql AS $$
DECLARE
	s ai_gateway.sign_in;
BEGIN
	SELECT * INTO s FROM ai_gateway.sign_in own
	 WHERE own.sign_in_id = coalesce(id, asker.sign_in_id) AND own.ad_user_id = asker.ad_user_id AND is_living(own)
	   FOR NO KEY UPDATE;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('you have no sign-in %s', id),
			'It may have ended already. Load the list again.');
	END IF;
	RETURN s;
END
$$;

CREATE FUNCTION portal_home(token text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	me ai_gateway.sign_in := sign_in_of(token, 'console');
BEGIN
	RETURN json_build_object(
		'person', (
			SELECT json_build_object('id', me.ad_user_id, 'name', u.name, 'tenant', tenant.name)
			  FROM ad_user u, ai_gateway.agent a JOIN ad_client tenant USING (ad_client_id)
			 WHERE u.ad_user_id = me.ad_user_id AND a.agent_id = me.agent_id),
		'has_drafts', me.agent_id IN (SELECT agent_id FROM ai_gateway.approval_grant
									  UNION SELECT agent_id FROM ai_gateway.draft_grant),
		'roles', ARRAY(
			SELECT json_build_object(
				'role_id', r.ad_role_id, 'name', r.name, 'is_current', a.agent_id = me.agent_id,
				'limits', json_build_object(
					'calls_per_minute', a.calls_per_minute, 'rows_per_day', a.rows_per_day,
					'bytes_per_day', a.bytes_per_day, 'ms_per_day', a.ms_per_day, 'default_rows', a.default_rows,
					'max_rows', a.max_rows, 'max_bytes', a.max_bytes, 'max_value_chars', a.max_value_chars,
					'timeout_ms', a.timeout_ms, 'drafts_per_hour', a.drafts_per_hour))
			  FROM admitted_roles_of(me.ad_user_id) a JOIN ad_role r ON r.ad_role_id = a.role_ids[1]
			 ORDER BY a.agent_id),
		'sign_ins', ARRAY(
			SELECT json_build_object(
				'id', s.sign_in_id, 'kind', s.kind, 'label', s.label, 'role_id', r.ad_role_id, 'role', r.name,
				'created', date_trunc('second', s.created), 'expires', date_trunc('second', s.expires),
				'is_current', s.sign_in_id = me.sign_in_id)
			  FROM ai_gateway.sign_in s
			  JOIN ai_gateway.agent a USING (agent_id)
			  JOIN ad_role r ON r.ad_role_id = a.role_ids[1]
			 WHERE s.ad_user_id = me.ad_user_id AND is_living(s) AND sign_in_flaw(s) IS NULL
			 ORDER BY s.sign_in_id DESC));
END
$$;
CALL declare_portal_act('portal_home');

-- The calls that the person has made with a token, the newest first.
CREATE FUNCTION portal_recent_calls(token text, top integer DEFAULT 50) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	me ai_gateway.sign_in := sign_in_of(token, 'console');
BEGIN
	PERFORM require_setting(top, 'top');
	PERFORM require_within(top, 'top', 1, 200, '1 to 200');
	RETURN json_build_object('calls', ARRAY(
		SELECT json_build_object(
			'audit_id', c.aig_queryaudit_uu, 'created', date_trunc('second', c.created), 'tool', c.aig_tool,
			'client', c.aig_clientname, 'status', c.aig_querystatus,
			'purpose', left(c.aig_querypurpose, 500), 'sql', left(c.aig_querysql, 4000), 'rows', c.aig_rowcount,
			'ms', c.aig_executiontimems, 'has_page', page_title(c) IS NOT NULL)
		  FROM ai_gateway.aig_queryaudit c
		 WHERE c.createdby = me.ad_user_id AND c.aig_clientname IS NOT NULL
		 ORDER BY c.aig_queryaudit_id DESC LIMIT top));
END
$$;
CALL declare_portal_act('portal_recent_calls');

-- The sign-in's tokens stay, and have the new role from their next call.
CREATE FUNCTION portal_choose_role(token text, role_id integer, sign_in_id integer DEFAULT NULL) RETURNS json
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
	s ai_gateway.sign_in := own_sign_in(sign_in_of(token, 'console'), sign_in_id);
	a ai_gateway.agent;
BEGIN
	PERFORM require_given(role_id, 'role_id');
	a := admitted_role_of(s.ad_user_id, role_id);

	-- New traces must not revive one that the sweep has yet to end.
	IF sign_in_flaw(s) IS NOT NULL THEN
		PERFORM fail('undefined_object', format('sign-in %s has ended: %s', s.sign_in_id, sign_in_flaw(s)),
			'Connect that client again, or make a new token.');
	END IF;
	UPDATE ai_gateway.sign_in own SET agent_id = a.agent_id, traces = traces_of(s.ad_user_id, role_id)
	 WHERE own.sign_in_id = s.sign_in_id RETURNING * INTO s;
	PERFORM record_sign_in('choose_role', s);
	RETURN json_build_object('sign_in_id', s.sign_in_id, 'role_id', role_id);
END
$$;
CALL declare_portal_act('portal_choose_role');

-- A personal token, with the browser's role unless another is given.  This is the only time that it is shown.
CREATE FUNCTION portal_create_token(token text, label text, days integer DEFAULT 30, role_id integer DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	me			ai_gateway.sign_in := own_sign_in(sign_in_of(token, 'console'), NULL);	-- which locks it
	agent		integer := me.agent_id;
	lifetime	interval;
	id			integer;
BEGIN
	label := btrim(label, E' \t\r\n');
	IF coalesce(length(label), 0) NOT BETWEEN 1 AND 100 OR label ~ '[[:cntrl:]]' THEN
		PERFORM fail('invalid_parameter_value', 'a token''s name must have 1 to 100 characters, on one line',
			'Name it after the place where you will use it.');
	END IF;
	PERFORM require_setting(days, 'days');
	PERFORM require_within(days, 'days', 1, 365, '1 to 365');
	IF role_id IS NOT NULL THEN
		agent := (admitted_role_of(me.ad_user_id, role_id)).agent_id;
	END IF;

	lifetime := make_interval(days => days);
	id := start_sign_in(me.ad_user_id, 'personal', label, lifetime, agent, address => me.address);
	RETURN json_build_object(
		'token', issue_token(id, 'personal', lifetime),
		'expires', (SELECT date_trunc('second', expires) FROM ai_gateway.sign_in WHERE sign_in_id = id));
END
$$;
CALL declare_portal_act('portal_create_token');

-- Signs the browser out, or revokes a client or a personal token.
CREATE FUNCTION portal_end_sign_in(token text, sign_in_id integer DEFAULT NULL) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	me	ai_gateway.sign_in := sign_in_of(token, 'console');
	s	ai_gateway.sign_in := own_sign_in(me, sign_in_id);
BEGIN
	PERFORM end_sign_in(s.sign_in_id,
		CASE s.sign_in_id WHEN me.sign_in_id THEN 'the person signed out' ELSE 'the person revoked it' END);
	RETURN json_build_object('sign_in_id', s.sign_in_id);
END
$$;
CALL declare_portal_act('portal_end_sign_in');
