-- Showing the gateway's sessions in the ERP's AD_Session, and closing them.

CREATE FUNCTION publish_at_commit() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_publish_at_commit';

-- Bring AD_Session up to date.  It must not fail its caller's commit: what is
-- left undone, the worker does later.
CREATE FUNCTION publish_sessions() RETURNS void
LANGUAGE plpgsql SET lock_timeout = '1s' AS $$
DECLARE
	due record;
BEGIN
	FOR due IN
		SELECT s.*, a.name, a.ad_client_id, coalesce(s.person_id, a.ad_user_id) AS user_id, ended
		  FROM ai_gateway.session s JOIN ai_gateway.agent a USING (agent_id),
			   LATERAL (SELECT s.closed IS NOT NULL OR s.expires <= clock_timestamp()) state(ended)
		 WHERE NOT s.ended_in_erp AND (s.ad_session_id IS NULL OR ended)
		   FOR UPDATE OF s SKIP LOCKED
	LOOP
		PERFORM enter_erp();
		IF due.ad_session_id IS NULL THEN
			due.ad_session_id := next_id('AD_Session');
			PERFORM insert_erp_row('AD_Session', due.ad_client_id, due.user_id, jsonb_build_object(
				'ad_session_id', due.ad_session_id, 'ad_role_id', due.ad_role_id, 'logindate', due.opened::timestamp,
				'processed', 'N', 'servername', 'ai_gateway', 'description', 'AI agent ' || due.name));
		END IF;
		IF due.ended THEN
			PERFORM end_erp_session(due.ad_session_id, least(due.closed, due.expires));
		END IF;
		UPDATE ai_gateway.session SET ad_session_id = due.ad_session_id, ended_in_erp = due.ended
		 WHERE session_id = due.session_id;
	END LOOP;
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
	SELECT publish_at_commit();
$$;
