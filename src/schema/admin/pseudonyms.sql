-- What an agent gets of personal data: the values, a pseudonym for each, or a mask.

-- As it is stored.  NULL passes.
CREATE FUNCTION personal_data_choice(written text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	choice text := lower(btrim(written, E' \t\r\n'));
BEGIN
	IF choice NOT IN ('shown', 'pseudonyms', 'masked') THEN
		PERFORM fail('invalid_parameter_value', format('personal_data cannot be %L', written),
			'Choose from shown, pseudonyms, masked.');
	END IF;
	RETURN choice;
END
$$;

-- An agent keeps its key while another choice is in force, so its pseudonyms are the same when it returns to them.
CREATE FUNCTION provide_pseudonym_key(a agent) RETURNS void
LANGUAGE sql AS $$
	INSERT INTO ai_gateway.pseudonym_key
	SELECT a.agent_id, replace(concat(gen_random_uuid(), gen_random_uuid()), '-', '')
	 WHERE a.personal_data = 'pseudonyms'
		ON CONFLICT DO NOTHING
$$;
