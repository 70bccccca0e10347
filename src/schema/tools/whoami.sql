-- ai_whoami and ai_health.

CREATE FUNCTION ai_whoami(role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_whoami IS 'Your user, roles, organizations and limits, and what is left of them.';

CREATE FUNCTION tool_whoami() RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	call	ai_gateway.call := ai_gateway.this_call();
	visible	numeric[] := ai_gateway.visible_orgs();
BEGIN
	RETURN json_build_object(
		'agent', a.name,
		'user', (SELECT json_build_object('id', ad_user_id, 'name', name) FROM ad_user WHERE ad_user_id = call.ad_user_id),
		'person', (SELECT json_build_object('id', ad_user_id, 'name', name) FROM ad_user WHERE ad_user_id = call.person_id),
		'tenant', (SELECT json_build_object('id', ad_client_id, 'name', name) FROM ad_client WHERE ad_client_id = call.ad_client_id),
		'role_id', call.ad_role_id,
		'roles', (SELECT json_agg(json_build_object('id', ad_role_id, 'name', name) ORDER BY ad_role_id)
					FROM ad_role WHERE ad_role_id = ANY (a.role_ids)),
		'orgs', (SELECT json_agg(json_build_object('id', ad_org_id, 'name', name) ORDER BY ad_org_id)
				   FROM ad_org WHERE ad_client_id = call.ad_client_id AND coalesce(ad_org_id = ANY (visible), true)),
		'all_orgs', visible IS NULL,
		'language', call.language,
		'today', current_date,
		'tools', a.tools,
		'requires_signature', a.require_signature,
		'expires', date_trunc('second', a.expires),
		'limits', json_build_object(
			'calls_per_minute', a.calls_per_minute, 'rows_per_day', a.rows_per_day, 'bytes_per_day', a.bytes_per_day,
			'ms_per_day', a.ms_per_day, 'default_rows', a.default_rows, 'max_rows', a.max_rows, 'max_bytes', a.max_bytes,
			'max_value_chars', a.max_value_chars, 'timeout_ms', a.timeout_ms, 'drafts_per_hour', a.drafts_per_hour),
		'left', json_build_object('calls', call.calls_left, 'rows', call.rows_left, 'bytes', call.bytes_left, 'ms', call.ms_left))
	  FROM ai_gateway.agent a WHERE a.agent_id = call.agent_id;
END
$$;

CREATE FUNCTION ai_health(role_id integer DEFAULT NULL, session text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_health IS $$The gateway's version, and whether it is ready.
audience: host$$;

-- In seconds; NULL on a primary.
CREATE FUNCTION standby_lag() RETURNS float8
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_standby_lag';

-- To get this far, a call has passed the gate and written the journal.
CREATE FUNCTION tool_health() RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object(
	'ready', true,
	'version', (SELECT extversion FROM pg_extension WHERE extname = 'ai_gateway'),
	'postgresql', current_setting('server_version_num')::integer / 10000,
	'standby', pg_is_in_recovery(),
	'standby_lag_seconds', floor(ai_gateway.standby_lag()),
	'journal_lag_seconds', coalesce(floor(extract(epoch FROM clock_timestamp() - (ai_gateway.journal_status()).oldest)), 0));

