-- Showing the gateway's sessions in the ERP, and closing them.
--
-- To "publish" a session is to give it a row in AD_Session, and to mark that row as processed when the session has
-- ended.  That is done as a transaction commits (identity/session.c), and by the audit's worker, which catches the
-- sessions that have expired and whatever an earlier attempt left undone.

-- Has publish_sessions() run when this transaction commits.
CREATE FUNCTION publish_at_commit() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_publish_at_commit';

CREATE FUNCTION has_ended(s session) RETURNS boolean
LANGUAGE sql
RETURN s.closed IS NOT NULL OR s.expires <= clock_timestamp();

CREATE FUNCTION publish_session(s session) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	a		ai_gateway.agent;
	ended	boolean := has_ended(s);
BEGIN
	IF s.ad_session_id IS NULL THEN
		SELECT * INTO a FROM ai_gateway.agent WHERE agent_id = s.agent_id;
		s.ad_session_id := next_id('AD_Session');
		PERFORM use_database_zone();
		PERFORM insert_erp_row('AD_Session', a.ad_client_id, coalesce(s.person_id, a.ad_user_id), jsonb_build_object(
			'ad_session_id', s.ad_session_id, 'ad_role_id', s.ad_role_id, 'logindate', s.opened::timestamp,
			'processed', 'N', 'servername', 'ai_gateway', 'description', 'AI agent ' || a.name));
	END IF;
	IF ended THEN
		PERFORM end_erp_session(s.ad_session_id, least(s.closed, s.expires));
	END IF;
	UPDATE ai_gateway.session SET ad_session_id = s.ad_session_id, ended_in_erp = ended WHERE session_id = s.session_id;
END
$$;

-- Brings AD_Session up to date.  It must not fail its caller's commit, so errors are only logged.  Each session has a
-- subtransaction of its own, so that one which the ERP refuses holds up no other.
CREATE FUNCTION publish_sessions() RETURNS void
LANGUAGE plpgsql SET lock_timeout = '1s' AS $$
DECLARE
	due			ai_gateway.session[];
	s			ai_gateway.session;
	failures	text[] := '{}'::text[];
	-- One locked row is passed over.  A second suggests a locked table, for which every session would wait in turn.
	waits_left	integer := 2;
BEGIN
	due := ARRAY(
		SELECT own FROM ai_gateway.session own
		 WHERE NOT own.ended_in_erp AND (own.ad_session_id IS NULL OR has_ended(own))
		 ORDER BY own.session_id DESC
		   FOR UPDATE SKIP LOCKED);
	IF cardinality(due) = 0 THEN
		RETURN;
	END IF;

	PERFORM enter_erp();
	FOREACH s IN ARRAY due LOOP
		BEGIN
			PERFORM publish_session(s);
		EXCEPTION
			WHEN lock_not_available THEN
				failures := failures || SQLERRM;
				waits_left := waits_left - 1;
			WHEN integrity_constraint_violation THEN
				failures := failures || SQLERRM;
				-- Its role or user may have been deleted for good, so we stop trying to add it once it has ended.
				UPDATE ai_gateway.session SET ended_in_erp = true
				 WHERE session_id = s.session_id AND s.ad_session_id IS NULL AND has_ended(s);
			WHEN OTHERS THEN
				failures := failures || SQLERRM;
		END;
		EXIT WHEN waits_left = 0;
	END LOOP;

	IF cardinality(failures) > 0 THEN
		RAISE LOG 'ai_gateway could not update AD_Session: %', failures[1]
			USING DETAIL = format('Sessions that failed: %s.', cardinality(failures));
	END IF;
EXCEPTION WHEN OTHERS THEN
	RAISE LOG 'ai_gateway could not update AD_Session: %', SQLERRM;
END
$$;

-- Closes an agent's sessions, or only those of one person.
CREATE FUNCTION close_sessions(agent integer, person integer DEFAULT NULL) RETURNS void
LANGUAGE sql AS $$
	-- A caller's open transaction may hold a session's row, and must not hold up a revocation.
	WITH closable AS (
		SELECT session_id FROM ai_gateway.session
		 WHERE agent_id = agent AND closed IS NULL AND NOT ended_in_erp AND (person IS NULL OR person_id = person)
		   FOR UPDATE SKIP LOCKED)
	UPDATE ai_gateway.session SET closed = clock_timestamp() WHERE session_id IN (TABLE closable);
	SELECT publish_at_commit();
$$;
