-- Ending sign-ins without their person: by the worker's sweep, and at an administrator's word.

-- Ends the sign-ins of those whom the ERP has shut out, and forgets the long dead.  Returns whether any is living,
-- and so whether audit/journal/sweep.c is to come again.
CREATE FUNCTION sweep_sign_ins() RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	kept_for	CONSTANT interval := '30 days'::interval;
	leaver		ai_gateway.sign_in;
BEGIN
	-- During a restore (see script/installed.sql) everybody may seem to have left.
	IF NOT EXISTS (SELECT FROM ai_gateway.sign_in) OR NOT (SELECT is_called FROM ai_gateway.aig_queryaudit_id_seq) THEN
		RETURN false;
	END IF;

	-- A row that somebody's open transaction holds must not hold up the rest.
	DELETE FROM ai_gateway.sign_in WHERE sign_in_id IN (
		SELECT sign_in_id FROM ai_gateway.sign_in WHERE least(ended, expires) < now() - kept_for
		   FOR UPDATE SKIP LOCKED);
	IF NOT EXISTS (SELECT FROM ai_gateway.sign_in s WHERE is_living(s)) THEN
		RETURN false;
	END IF;

	-- The flaw is named in the snapshot that found it, as the person may be back a moment later.
	PERFORM enter_erp();
	FOR leaver.sign_in_id, leaver.end_reason IN
		WITH flawed AS MATERIALIZED (
			SELECT s.sign_in_id, sign_in_flaw(s) AS flaw FROM ai_gateway.sign_in s WHERE is_living(s))
		SELECT s.sign_in_id, flaw FROM flawed JOIN ai_gateway.sign_in s USING (sign_in_id)
		 WHERE flaw IS NOT NULL FOR NO KEY UPDATE OF s SKIP LOCKED
	LOOP
		PERFORM end_sign_in(leaver.sign_in_id, leaver.end_reason);
	END LOOP;
	RETURN true;
END
$$;

-- The living sign-ins of one person or of all, the newest first; with "include_ended", those of the last 30 days too.
CREATE FUNCTION list_sign_ins(person text DEFAULT NULL, include_ended boolean DEFAULT false)
RETURNS TABLE (sign_in_id integer, ad_user_id integer, name text, role text, kind text, label text, client_id text,
			   address text, created timestamptz, expires timestamptz, ended timestamptz, end_reason text)
LANGUAGE plpgsql AS $$
DECLARE
	user_id integer;
BEGIN
	PERFORM enter_erp();
	PERFORM require_setting(include_ended, 'include_ended');
	IF person IS NOT NULL THEN
		user_id := find_id('user', person);
	END IF;
	RETURN QUERY
		SELECT s.sign_in_id, s.ad_user_id, u.name::text, a.name, s.kind, s.label, s.client_id, s.address,
			   s.created, s.expires, s.ended, s.end_reason
		  FROM ai_gateway.sign_in s
		  JOIN ai_gateway.agent a ON a.agent_id = s.agent_id
		  LEFT JOIN ad_user u ON u.ad_user_id = s.ad_user_id
		 WHERE (user_id IS NULL OR s.ad_user_id = user_id) AND (include_ended OR is_living(s))
		 ORDER BY s.sign_in_id DESC;
END
$$;
CALL declare_act('list_sign_ins');

-- Ends all of a person's sign-ins, closes their sessions and withdraws their invitation, or ends only the sign-in that
-- is named.  The person may sign in again.  Returns how many it has ended.
CREATE FUNCTION end_sign_ins(person text, sign_in_id integer DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
	user_id	integer;
	id		integer;
	ended	integer := 0;
BEGIN
	PERFORM enter_erp();
	PERFORM require_given(person, 'person');
	user_id := find_id('user', person);

	-- First, so as to wait for a sign-on that is using the invitation, and then find its sign-in.
	DELETE FROM ai_gateway.invitation i WHERE i.ad_user_id = user_id AND sign_in_id IS NULL;
	IF FOUND THEN
		PERFORM record_about_user('withdraw_invitation', user_id);
	END IF;

	-- One at a time, to find also a personal token that was being made while we waited for the browser's sign-in.
	LOOP
		SELECT min(s.sign_in_id) INTO id FROM ai_gateway.sign_in s
		 WHERE s.ad_user_id = user_id AND is_living(s) AND (sign_in_id IS NULL OR s.sign_in_id = sign_in_id);
		EXIT WHEN id IS NULL;
		PERFORM end_sign_in(id, 'an administrator ended it');
		ended := ended + 1;
	END LOOP;

	IF sign_in_id IS NULL THEN
		PERFORM close_sessions(agent_id, user_id) FROM ai_gateway.agent WHERE admitted;
	ELSIF ended = 0 THEN
		PERFORM fail('undefined_object', format('ERP user %s has no living sign-in %s', user_id, sign_in_id),
			'list_sign_ins() lists them.');
	END IF;
	RETURN ended;
END
$$;
CALL declare_act('end_sign_ins');
