-- Company sign-on: which ERP user an account at an OpenID Connect provider is.
--
-- An "identity" is the provider's issuer and its subject for the account, which it never changes or gives to another.
-- An e-mail address or a name can change hands, so neither is ever looked at.  An administrator binds an identity to a
-- user directly, or sends an invitation, which binds the first identity that signs on with it.
--
-- The program checks the ID token (program/signin/).  We take its word for the issuer and the subject.

-- People write an issuer with and without its last slash.
CREATE FUNCTION plain_issuer(issuer text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN rtrim(btrim(issuer), '/');

CREATE FUNCTION find_person(person text) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	user_id integer := find_id('user', person);
BEGIN
	IF user_id IN (0, 10, 100) OR EXISTS (SELECT FROM ai_gateway.agent WHERE ad_user_id = user_id AND own_user) THEN
		PERFORM fail('invalid_parameter_value', 'nobody can sign in as System, SuperUser or an agent''s user',
			'Name the person''s own ERP user.');
	END IF;
	RETURN user_id;
END
$$;

CREATE FUNCTION record_about_user(act text, user_id integer, details jsonb DEFAULT '{}') RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM write_audit(act, jsonb_strip_nulls(jsonb_build_object('ad_user_id', user_id) || details),
						tenant => (SELECT ad_client_id::integer FROM ad_user WHERE ad_user_id = user_id));
END
$$;

CREATE FUNCTION end_sign_ins_of_unbound(user_id integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM end_sign_in(sign_in_id, 'the identity was unbound')
	   FROM ai_gateway.sign_in WHERE ad_user_id = user_id AND ended IS NULL;
END
$$;

-- It takes the place of the user's invitation, and of their earlier identity at this provider.
CREATE FUNCTION put_identity(user_id integer, new_issuer text, new_subject text, way text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	DELETE FROM ai_gateway.invitation WHERE ad_user_id = user_id;
	DELETE FROM ai_gateway.identity WHERE ad_user_id = user_id AND issuer = new_issuer AND subject <> new_subject;
	IF FOUND THEN
		PERFORM end_sign_ins_of_unbound(user_id);
	END IF;

	INSERT INTO ai_gateway.identity AS i (issuer, subject, ad_user_id) VALUES (new_issuer, new_subject, user_id)
		ON CONFLICT (issuer, subject) DO UPDATE SET created = i.created WHERE i.ad_user_id = user_id;
	IF NOT FOUND THEN
		PERFORM fail('duplicate_object', 'this company account already belongs to another ERP user',
			'Use another account, or have the administrator free this one with unbind_identity().');
	END IF;
	PERFORM record_about_user('bind_identity', user_id,
							  jsonb_build_object('issuer', new_issuer, 'subject', new_subject, 'by', way));
END
$$;

CREATE FUNCTION bind_identity(person text, issuer text, subject text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM enter_erp();
	PERFORM require_given(person, 'person');
	PERFORM require_given(issuer, 'issuer');
	PERFORM require_given(nullif(btrim(subject), ''), 'subject');
	IF plain_issuer(issuer) !~ '^https?://[^\s?#]+$' THEN
		PERFORM fail('invalid_parameter_value', format('"%s" is not an issuer', issuer),
			'Give the URL that "ai-gateway serve" has as --oidc-issuer.');
	END IF;
	PERFORM put_identity(find_person(person), plain_issuer(issuer), btrim(subject), 'administrator');
END
$$;
CALL declare_act('bind_identity');

-- Removes the person's identities and invitation, and ends all their sign-ins.
CREATE FUNCTION unbind_identity(person text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	user_id		integer;
	was_invited	boolean;
BEGIN
	PERFORM enter_erp();
	PERFORM require_given(person, 'person');

	-- The ERP may have deleted the user, whose id then still names them here.
	SELECT ad_user_id INTO user_id FROM ai_gateway.identity WHERE ad_user_id::text = btrim(person);
	user_id := coalesce(user_id, find_id('user', person));

	DELETE FROM ai_gateway.invitation WHERE ad_user_id = user_id;
	was_invited := FOUND;
	DELETE FROM ai_gateway.identity WHERE ad_user_id = user_id;
	IF NOT (FOUND OR was_invited) THEN
		PERFORM fail('undefined_object', format('ERP user %s has no identity and no invitation', user_id),
			'The table ai_gateway.identity lists those who have one.');
	END IF;
	PERFORM end_sign_ins_of_unbound(user_id);
	PERFORM record_about_user('unbind_identity', user_id);
END
$$;
CALL declare_act('unbind_identity');

-- Within a limit.  Failures that anyone can cause have their own, and cannot crowd out those of a proven "account".
CREATE FUNCTION record_failed_sign_on(reason text, address text, user_id integer DEFAULT NULL,
									  account jsonb DEFAULT '{}') RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM record_failed_sign_in(CASE account WHEN '{}' THEN 'sign-ons' ELSE 'accounts' END,
		'company sign-on failed', user_id, account || jsonb_build_object(
			'cause', 'company_sign_on', 'reason', left(reason, 500), 'address', left(address, 100)));
END
$$;

-- For what the program refused by itself, such as an ID token with a wrong signature.
CREATE FUNCTION portal_sign_on_failed(reason text, address text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM record_failed_sign_on(reason, address);
	RETURN '{}'::json;
END
$$;
CALL declare_portal_act('portal_sign_on_failed');

-- False if it has been used.  The program takes no ID token that is as old as the nonces that are forgotten.
CREATE FUNCTION use_nonce(given text) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
	DELETE FROM ai_gateway.used_nonce
	 WHERE nonce IN (SELECT nonce FROM ai_gateway.used_nonce WHERE used < now() - interval '1 hour'
						FOR UPDATE SKIP LOCKED);
	INSERT INTO ai_gateway.used_nonce VALUES (given, now()) ON CONFLICT DO NOTHING;
	RETURN FOUND;
END
$$;

-- The lock makes an unbinding wait for the sign-in, which it then ends.
CREATE FUNCTION user_of_identity(given_issuer text, given_subject text) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
	user_id integer;
BEGIN
	SELECT ad_user_id INTO user_id FROM ai_gateway.identity
	 WHERE issuer = given_issuer AND subject = given_subject FOR SHARE;
	IF NOT FOUND THEN
		PERFORM fail('insufficient_privilege', 'your company account is not yet linked to an ERP user',
			format('Open your invitation link, or ask your administrator for one. '
				   'They can also link the account themselves: its issuer is %s and its subject is %s',
				   given_issuer, given_subject));
	END IF;
	RETURN user_id;
END
$$;

-- A refusal is returned and not raised, so that its audit row and the nonce commit.  It uses up no invitation.
CREATE FUNCTION portal_sign_in_with_identity(issuer text, subject text, nonce text, invitation text DEFAULT NULL,
											 address text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	lifetime	CONSTANT interval := interval '8 hours';
	user_id		integer;
	id			integer;
	hint		text;
	is_new		boolean;
BEGIN
	PERFORM require_given(issuer, 'issuer');
	PERFORM require_given(subject, 'subject');
	PERFORM require_given(nonce, 'nonce');
	issuer := plain_issuer(issuer);
	is_new := use_nonce(nonce);

	BEGIN
		IF NOT is_new THEN
			PERFORM fail('insufficient_privilege', 'this sign-in has been used already', 'Sign in again.');
		ELSIF invitation IS NULL THEN
			user_id := user_of_identity(issuer, subject);
		ELSE
			user_id := take_invitation(invitation);
			PERFORM put_identity(user_id, issuer, subject, 'invitation');
		END IF;
		id := start_sign_in(user_id, 'console', 'Browser', lifetime, address => address);
		RETURN json_build_object('token', issue_token(id, 'console', lifetime),
								 'expires', (SELECT expires FROM ai_gateway.sign_in WHERE sign_in_id = id));
	EXCEPTION WHEN insufficient_privilege OR duplicate_object THEN
		GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
		PERFORM record_failed_sign_on(SQLERRM, address, user_id,
									  jsonb_build_object('issuer', issuer, 'subject', subject));
		RETURN json_build_object('error', json_build_object('code', '42501', 'message', SQLERRM, 'hint', hint));
	END;
END
$$;
CALL declare_portal_act('portal_sign_in_with_identity');
