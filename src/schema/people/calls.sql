-- What the gate needs for a person's call; identity/token.c has the model.

-- The gate asks this when it first meets a token, and again when a row behind the answer has changed.
CREATE FUNCTION flaw_of_sign_in(id integer) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	PERFORM add_erp_to_path();
	RETURN (SELECT sign_in_flaw(s) FROM ai_gateway.sign_in s WHERE s.sign_in_id = id);
END
$$;

-- For audit/leavers.c.  A call passes over a row that is locked.  The worker fails on it, and tries again later.
--
-- A call ends the person's other flawed sign-ins too, as the absence may be over before the worker's next sweep.
CREATE FUNCTION end_refused_sign_in(id integer, reason text, is_last_resort boolean) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '100ms' AS $$
BEGIN
	PERFORM end_sign_in(id, reason);
	IF NOT is_last_resort THEN
		PERFORM end_sign_in(other.sign_in_id, other.flaw)
		   FROM (SELECT s.sign_in_id, flaw_of_sign_in(s.sign_in_id) AS flaw
				   FROM ai_gateway.sign_in refused JOIN ai_gateway.sign_in s USING (ad_user_id)
				  WHERE refused.sign_in_id = id AND is_living(s) FOR NO KEY UPDATE OF s SKIP LOCKED) other
		  WHERE other.flaw IS NOT NULL;
	END IF;
EXCEPTION WHEN lock_not_available OR serialization_failure THEN
	IF is_last_resort THEN
		RAISE;
	END IF;
END
$$;

-- When this transaction commits, stops the calls that people have running in an admitted role.
CREATE FUNCTION stop_role_calls(agent_id integer) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_stop_role_calls';
