-- Whose a bearer token is.
--
-- The program asks in order to share its connections among people rather than tokens, and to answer a request that
-- calls no tool.  Nothing is granted by the answer: the gate checks the token again at each call.
-- It runs on a standby.

-- "person" is NULL unless the token is a personal one, or an access token for this resource.
CREATE FUNCTION portal_identify(token text, resource text) RETURNS json
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
	person	integer;
	purpose	text;
BEGIN
	SELECT s.ad_user_id, t.purpose INTO person, purpose
	  FROM ai_gateway.token t JOIN ai_gateway.sign_in s USING (sign_in_id)
	 WHERE t.token_hash = token_hash(token)
	   AND (t.purpose = 'personal' OR (t.purpose = 'access' AND s.resource = resource));
	IF FOUND THEN
		PERFORM sign_in_of(token, purpose);
	END IF;
	RETURN json_build_object('person', person, 'is_alive', person IS NOT NULL);
EXCEPTION WHEN invalid_authorization_specification THEN
	RETURN json_build_object('person', person, 'is_alive', false);
END
$$;
CALL declare_portal_act('portal_identify');
