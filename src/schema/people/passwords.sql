-- Signing in with the ERP's password.
--
-- Until the password has proved right, every name gets the same answer for about the same work.  Only then do we say
-- what else stands in the way.  Nothing is written to the ERP, so guesses made here lock nobody out of it.
--
-- What was typed is never stored, since people type passwords into the name's field.  The audit has the user's id.

CREATE FUNCTION sign_in_refusal(cause text) RETURNS jsonb
LANGUAGE sql STABLE
BEGIN ATOMIC
	SELECT to_jsonb(r) FROM (VALUES
		('wrong_password', '28P01', 'the name or the password is wrong',
		 'Give those with which you log in to the ERP. A password of LDAP or of single sign-on does not work here: '
		 'ask your administrator for company sign-on.'),
		('throttled', '53400', 'too many sign-ins have failed', 'Wait three minutes, and try again.'),
		('passwords_off', '55000', 'signing in with a password is switched off',
		 'Use company sign-on, or ask your administrator.'),
		('passwords_encrypted', '55000', 'the ERP encrypts its passwords, so they cannot be checked here',
		 'Ask your administrator to set up company sign-on, or to have the ERP hash its passwords instead.'),
		('system_user', '42501', 'System and SuperUser cannot sign in', 'Sign in as an ERP user of your own.'),
		('agent_user', '42501', 'this ERP user belongs to an agent', 'Sign in as an ERP user of your own.'),
		('tenant_needed', '42501', 'this name and password fit users of several tenants', 'Name your tenant too.'),
		('duplicate_name', '42501', 'two users of one tenant have this name',
		 'Ask your administrator to rename one of them in the ERP.'),
		('locked', '42501', 'your ERP user is locked',
		 'Log in to the ERP, which lifts a lock that has run out, or ask your administrator to unlock it.'),
		('dormant', '42501', 'you have not logged in to the ERP for longer than it allows',
		 'Ask your administrator to restore your access to the ERP, and log in there first.'),
		('password_expired', '42501', 'your password has expired', 'Change it in the ERP, and sign in again.'),
		('stock_password', '42501', 'your password is one that the ERP ships with, or your own name',
		 'Change it in the ERP, and sign in again.'),
		('mfa', '42501', 'the ERP asks you for a second factor, which cannot be checked here',
		 'Ask your administrator to set up company sign-on.'),
		('ldap', '42501', 'the ERP checks your password with LDAP, which cannot be done here',
		 'Ask your administrator to set up company sign-on.'),
		('sso', '42501', 'the ERP lets you in by single sign-on only',
		 'Ask your administrator to set up company sign-on here too.')
	) r(cause, code, message, hint) WHERE r.cause = sign_in_refusal.cause;
END;

-- Audits a refusal, within limits, and gives it as the result.  Failures at unknown names have a limit of their own, so
-- that they cannot crowd out those at a real user's.
CREATE FUNCTION refuse_sign_in(refusal jsonb, guesser text, user_id integer DEFAULT NULL, noted_cause text DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	class text;
BEGIN
	IF refusal ->> 'cause' <> 'throttled' OR use_allowance('audit throttled ' || guesser, 1) = 0 THEN
		class := CASE WHEN user_id IS NULL THEN 'strangers' ELSE 'users' END;
	END IF;
	PERFORM record_failed_sign_in(class, refusal ->> 'message', user_id,
		jsonb_build_object('cause', coalesce(noted_cause, refusal ->> 'cause'), 'address', guesser));
	RETURN json_build_object('error', refusal);
END
$$;

-- Whose password is it?  With a cause, nobody may sign in, and the user is the one to name in the audit.
CREATE FUNCTION password_owner(user_ids integer[], password text, OUT user_id integer, OUT cause text)
LANGUAGE plpgsql AS $$
DECLARE
	usable bigint;
BEGIN
	SELECT id,
		   CASE WHEN is_right IS NULL THEN 'unknown_hash'
				WHEN NOT is_right THEN 'wrong_password'
				WHEN EXISTS (SELECT FROM ai_gateway.agent WHERE ad_user_id = id AND own_user) THEN 'agent_user'
				ELSE obstacle END,
		   count(*) FILTER (WHERE is_right AND is_admitted) OVER ()
	  INTO user_id, cause, usable
	  FROM unnest(user_ids) id, judge_password(id, password),
		   LATERAL (SELECT CASE WHEN is_right THEN EXISTS (SELECT FROM admitted_roles_of(id)) END) a(is_admitted)
	 ORDER BY is_right IS NOT TRUE, is_admitted IS NOT TRUE, id LIMIT 1;
	IF usable > 1 THEN
		cause := 'tenant_needed';
	END IF;
END
$$;

CREATE FUNCTION portal_sign_in(name text, password text, tenant text DEFAULT NULL, address text DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	lifetime	CONSTANT interval := interval '8 hours';
	guesser		text;
	named		record;
	allowances	jsonb;
	wait		integer;
	owner		record;
	id			integer;
	hint		text;
BEGIN
	PERFORM hide_statement();
	PERFORM enter_erp();
	guesser := guesser_at(address);
	IF NOT (SELECT password_sign_in FROM ai_gateway.installation) THEN
		RETURN refuse_sign_in(sign_in_refusal('passwords_off'), guesser);
	ELSIF coalesce(name, '') = '' OR coalesce(password, '') = '' OR greatest(length(name), length(password)) > 1024 THEN
		RETURN json_build_object('error', sign_in_refusal('wrong_password'));
	END IF;

	named := find_login(name, tenant);
	IF named.is_encrypted THEN
		RETURN refuse_sign_in(sign_in_refusal('passwords_encrypted'), guesser);
	END IF;

	allowances := guess_allowances(named.login, guesser, is_familiar => guesser <> 'unknown' AND EXISTS (
		SELECT FROM ai_gateway.sign_in s
		 WHERE s.ad_user_id = ANY (named.user_ids) AND guesser_at(s.address) = guesser));
	wait := charge_guess(allowances);
	IF wait > 0 THEN
		RETURN refuse_sign_in(sign_in_refusal('throttled') || jsonb_build_object('retry_after', wait), guesser,
							  named.user_ids[1]);
	ELSIF named.user_ids IS NULL AND lower(named.login) IN ('system', 'superuser') THEN
		RETURN refuse_sign_in(sign_in_refusal('system_user'), guesser);	-- every ERP has them, so this tells nothing
	ELSIF named.user_ids IS NULL THEN
		PERFORM judge_password(named.decoy, gen_random_uuid()::text);
		RETURN refuse_sign_in(sign_in_refusal('wrong_password'), guesser, noted_cause => 'unknown_name');
	END IF;

	owner := password_owner(named.user_ids, password);
	IF owner.cause IN ('wrong_password', 'unknown_hash') THEN
		RETURN refuse_sign_in(sign_in_refusal('wrong_password'), guesser, owner.user_id, owner.cause);
	ELSIF owner.user_id = ANY (named.twins) THEN
		RETURN refuse_sign_in(sign_in_refusal('duplicate_name'), guesser, owner.user_id);
	ELSIF owner.cause IS NOT NULL THEN
		RETURN refuse_sign_in(sign_in_refusal(owner.cause), guesser, owner.user_id);
	END IF;

	BEGIN
		PERFORM require_admissible(owner.user_id);
	EXCEPTION WHEN insufficient_privilege OR invalid_authorization_specification THEN
		GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
		RETURN refuse_sign_in(
			jsonb_build_object('cause', 'not_admitted', 'code', '42501', 'message', SQLERRM, 'hint', hint),
			guesser, owner.user_id);
	END;

	id := start_sign_in(owner.user_id, 'console', 'Browser', lifetime, address => address);
	PERFORM refund_guess(allowances);
	RETURN json_build_object('token', issue_token(id, 'console', lifetime),
							 'expires', (SELECT expires FROM ai_gateway.sign_in WHERE sign_in_id = id));
END
$$;
CALL declare_portal_act('portal_sign_in');

-- Those who have signed in stay so.
CREATE FUNCTION set_password_sign_in(enabled boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM require_given(enabled, 'enabled');
	PERFORM erp_schema();	-- which makes the row, if this is the first administrative call
	UPDATE ai_gateway.installation SET password_sign_in = set_password_sign_in.enabled;
	PERFORM write_audit('set_password_sign_in', jsonb_build_object('enabled', enabled));
END
$$;
CALL declare_act('set_password_sign_in');
