-- Who may approve what in the console.
--
-- An approver is a person whose browser is signed in with an admitted role that has a grant for the draft's kind.  The
-- grant may set a greatest amount, and may demand a second person.  in_view.sql narrows it to what the role can see.

-- A second grant of a kind replaces the first.
CREATE FUNCTION grant_approval(role text, kind text, up_to numeric DEFAULT NULL, currency text DEFAULT NULL,
							   four_eyes boolean DEFAULT false)
RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	a ai_gateway.agent := find_agent(role, argument => 'role');
	g ai_gateway.approval_grant := ROW(a.agent_id, (find_kind(kind)).kind, up_to, upper(btrim(currency)), four_eyes);
BEGIN
	PERFORM require_setting(four_eyes, 'four_eyes');
	IF NOT a.admitted THEN
		PERFORM fail('wrong_object_type', format('"%s" is an agent, and only a person decides on drafts', role),
			'Name an ERP role that admit_role() has admitted.');
	ELSIF up_to < 0 OR up_to >= 'Infinity' THEN
		PERFORM fail('invalid_parameter_value', 'up_to must be an amount of 0 or more',
			'Leave it out to allow any amount.');
	ELSIF (up_to IS NULL) <> (currency IS NULL) OR g.currency !~ '^[A-Z]{3}$' THEN
		PERFORM fail('invalid_parameter_value', 'a limit needs both an amount and the ISO code of its currency',
			'Give the accounting currency, as in up_to => 5000, currency => ''USD''.');
	END IF;

	DELETE FROM ai_gateway.approval_grant old WHERE (old.agent_id, old.kind) = (g.agent_id, g.kind);
	INSERT INTO ai_gateway.approval_grant VALUES (g.*);
	PERFORM record_act('grant_approval', a, to_jsonb(g) - 'agent_id');
	RETURN json_build_object('role', role, 'kind', g.kind, 'up_to', up_to, 'currency', g.currency,
							 'four_eyes', four_eyes);
END
$$;
CALL declare_act('grant_approval');

CREATE FUNCTION revoke_approval(role text, kind text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	a		ai_gateway.agent := find_agent(role, argument => 'role');
	spelt	text := (find_kind(kind)).kind;
BEGIN
	DELETE FROM ai_gateway.approval_grant g WHERE (g.agent_id, g.kind) = (a.agent_id, spelt);
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('"%s" may not approve a %s', role, spelt),
			'The table ai_gateway.approval_grant lists the grants.');
	END IF;
	PERFORM record_act('revoke_approval', a, jsonb_build_object('kind', spelt));
END
$$;
CALL declare_act('revoke_approval');

-- 1,234.50, with every digit, and with at least so many decimals.
CREATE FUNCTION grouped_digits(amount numeric, decimals integer DEFAULT 0) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN regexp_replace(round(amount, greatest(min_scale(amount), decimals))::text,
					  '(?<!\.\d*)(\d)(?=(\d{3})+(\.|$))', '\1,', 'g');

-- A draft's total with its tax, if it is in that currency or was converted to it; else NULL.
CREATE FUNCTION draft_amount(d draft, currency text) RETURNS numeric
LANGUAGE sql STABLE
RETURN CASE currency WHEN d.appraisal ->> 'currency' THEN d.appraisal ->> 'total'
					 WHEN d.appraisal ->> 'amount_currency' THEN d.appraisal ->> 'amount' END::numeric;

-- Why the grant does not let this person approve the draft, or NULL.
CREATE FUNCTION grant_obstacle(g approval_grant, d draft, person integer) RETURNS text
LANGUAGE sql STABLE
RETURN CASE
	WHEN g.kind IS NULL THEN 'your role does not approve drafts of this kind'
	WHEN g.four_eyes AND person IN (d.person_id, d.ad_user_id) THEN 'it was drafted for you, and needs a second person'
	WHEN g.up_to IS NULL THEN NULL
	WHEN draft_amount(d, g.currency) IS NULL
		THEN format('your role approves up to %s %s, and its amount in %2$s is not known',
					grouped_digits(g.up_to), g.currency)
	WHEN abs(draft_amount(d, g.currency)) > g.up_to
		THEN format('it is above your role''s limit of %s %s', grouped_digits(g.up_to), g.currency) END;
