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

CREATE FUNCTION pseudonym_by(secret text, value text) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_pseudonym_by';

-- No value is stored with its pseudonym, so each of the tenant's personal texts is tried in turn.
CREATE FUNCTION look_up_pseudonym(agent text, pseudonym text, reason text DEFAULT NULL)
RETURNS TABLE (value text, table_name text, column_name text, record_ids numeric[])
LANGUAGE plpgsql AS $$
DECLARE
	a		ai_gateway.agent := find_agent(agent, locking => false);
	sought	text := lower(btrim(pseudonym, E' \t\r\n"\''));
	secret	text := (SELECT k.secret FROM ai_gateway.pseudonym_key k WHERE k.agent_id = a.agent_id);
BEGIN
	PERFORM enter_erp();
	PERFORM require_given(pseudonym, 'pseudonym');
	PERFORM require_short(reason, 'reason', 2000);
	IF sought !~ format('^%s$', pseudonym_pattern()) THEN
		PERFORM fail('invalid_parameter_value', 'that is not a pseudonym',
			'Give one at a time: ps_ and the 16 characters after it.');
	ELSIF secret IS NULL THEN
		PERFORM fail('object_not_in_prerequisite_state', format('"%s" has never been given pseudonyms', agent),
			'Name the agent or the admitted role in whose answer it stood.');
	END IF;

	PERFORM record_act('look_up_pseudonym', a, jsonb_build_object('pseudonym', sought, 'reason', reason));
	RETURN QUERY
		SELECT behind.value, p.table_name, p.column_name, behind.record_ids
		  FROM personal_columns() p, values_behind(sought, secret, a.ad_client_id, p.table_name, p.column_name) behind
		 WHERE p.source IS NULL
		 ORDER BY 2, 3;
END
$$;
CALL declare_act('look_up_pseudonym');

-- One finding for them all, since showing personal data is the default and may well be meant.
CREATE FUNCTION personal_data_findings() RETURNS SETOF finding
LANGUAGE sql STABLE AS $$
	SELECT 'low', 'personal data',
		   'names, contacts and addresses can go to the AI''s vendor as they are, through '
		   || some_of(array_agg(name ORDER BY name COLLATE "C")),
		   'Unless that is meant, use alter_agent(name, personal_data => ''pseudonyms''), or ''masked''.'
	  FROM ai_gateway.agent WHERE personal_data = 'shown' AND revoked IS NULL
	HAVING count(*) > 0
$$;
