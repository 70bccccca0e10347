-- Deleting sessions, tokens and drafts when their time is up; audit/journal/retention.c has the settings.

-- NULL for a period of 0, which is for ever.
CREATE FUNCTION seconds_ago(seconds integer) RETURNS timestamptz
LANGUAGE sql STABLE
RETURN now() - make_interval(secs => nullif(seconds, 0));

-- Each period is in seconds, and counts from the thing's end.  A row that an open transaction holds is left for later.
CREATE FUNCTION expire_records(keep_sessions integer, keep_tokens integer, keep_drafts integer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	deleted jsonb;
BEGIN
	-- A session stays until AD_Session has learnt of its end.
	PERFORM publish_sessions() WHERE keep_sessions > 0;

	WITH sessions AS (
		DELETE FROM ai_gateway.session WHERE session_id IN (
			SELECT session_id FROM ai_gateway.session
			 WHERE ended_in_erp AND least(closed, expires) < seconds_ago(keep_sessions) FOR UPDATE SKIP LOCKED)
		RETURNING 'sessions' AS kind),
	tokens AS (
		DELETE FROM ai_gateway.token WHERE token_hash IN (
			SELECT token_hash FROM ai_gateway.token WHERE expires < seconds_ago(keep_tokens) FOR UPDATE SKIP LOCKED)
		RETURNING 'tokens'),
	sign_ins AS (
		DELETE FROM ai_gateway.sign_in WHERE sign_in_id IN (
			SELECT sign_in_id FROM ai_gateway.sign_in
			 WHERE least(ended, expires) < seconds_ago(keep_tokens) FOR UPDATE SKIP LOCKED)
		RETURNING 'sign_ins'),
	invitations AS (
		DELETE FROM ai_gateway.invitation WHERE ad_user_id IN (
			SELECT ad_user_id FROM ai_gateway.invitation
			 WHERE expires < seconds_ago(keep_tokens) FOR UPDATE SKIP LOCKED)
		RETURNING 'invitations'),
	-- The hourly cap counts the drafts of the last hour.
	drafts AS (
		DELETE FROM ai_gateway.draft WHERE draft_id IN (
			SELECT draft_id FROM ai_gateway.draft
			 WHERE coalesce(decided, lapses) < seconds_ago(keep_drafts) AND created < now() - interval '1 hour'
			   FOR UPDATE SKIP LOCKED)
		RETURNING 'drafts')
	SELECT jsonb_object_agg(kind, count) INTO deleted
	  FROM (SELECT kind, count(*)
			  FROM (TABLE sessions UNION ALL TABLE tokens UNION ALL TABLE sign_ins
					UNION ALL TABLE invitations UNION ALL TABLE drafts) gone
			 GROUP BY kind) counts;

	IF deleted IS NOT NULL THEN
		PERFORM write_audit('expire_records', deleted);
	END IF;
END
$$;
