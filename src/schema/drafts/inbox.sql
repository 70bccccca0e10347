-- The console's pages of drafts, and the decisions that are made on them.
--
-- Each function takes the token of a browser's sign-in.  No assistant ever holds one, so none can approve.

-- The fields of a call through the gate.  If it was refused, so is the caller.
CREATE FUNCTION fields_or_refusal(result json) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF result ->> 'status' IS DISTINCT FROM 'Success' THEN
		PERFORM fail(result #>> '{error,code}', result #>> '{error,message}',
			coalesce(result #>> '{error,hint}', 'Try again, or tell your administrator.'));
	END IF;
	RETURN result;
END
$$;

CREATE FUNCTION portal_drafts(token text) RETURNS json
LANGUAGE sql AS $$
	SELECT fields_or_refusal(review_inbox(a.name, a.role_ids[1], me.ad_user_id))
	  FROM sign_in_of(token, 'console') me JOIN ai_gateway.agent a USING (agent_id)
$$;
CALL declare_portal_act('portal_drafts');

-- The id is text, as it stands in the page's address.
CREATE FUNCTION draft_page(me sign_in, draft_id text) RETURNS json
LANGUAGE sql AS $$
	SELECT fields_or_refusal(review_draft(a.name, coalesce(substring(draft_id FROM '^[0-9]{1,9}$')::integer, 0),
										  a.role_ids[1], me.ad_user_id))
	  FROM ai_gateway.agent a WHERE a.agent_id = me.agent_id
$$;

CREATE FUNCTION portal_draft(token text, draft_id text) RETURNS json
LANGUAGE sql
RETURN draft_page(sign_in_of(token, 'console'), draft_id);
CALL declare_portal_act('portal_draft');

-- Locks a draft for a person's decision, if their page would offer that now, and is of this very draft.
CREATE FUNCTION draft_to_decide(me sign_in, id text, digest text, verb text) RETURNS draft
LANGUAGE plpgsql AS $$
DECLARE
	page	json;
	d		ai_gateway.draft;
	refusal	text;
BEGIN
	-- A revocation either is seen, or waits for the decision.
	PERFORM FROM ai_gateway.approval_grant g WHERE g.agent_id = me.agent_id FOR SHARE;
	page := draft_page(me, id);
	SELECT * INTO STRICT d FROM ai_gateway.draft WHERE draft_id = id::integer FOR NO KEY UPDATE;

	IF draft_state(d) <> 'pending' THEN
		PERFORM fail('object_not_in_prerequisite_state',
			format('draft %s %s', id, coalesce('was already ' || d.decision, 'has lapsed')), 'Nothing was changed.');
	ELSIF digest IS DISTINCT FROM d.digest OR page ->> 'digest' <> d.digest THEN
		PERFORM fail('object_not_in_prerequisite_state', format('draft %s is not as your page showed it', id),
			'Nothing was changed. Read it again before you decide.');
	END IF;

	IF verb = 'approve' OR (page ->> 'may_reject')::boolean IS NOT TRUE THEN
		refusal := page ->> 'obstacle';
	END IF;
	IF refusal IS NOT NULL THEN
		PERFORM write_audit(verb || '_draft',
							jsonb_build_object('name', d.agent, 'draft_id', d.draft_id) || decider(me),
							d.agent_id, d.ad_client_id, me.ad_user_id, refusal => refusal);
		PERFORM fail('insufficient_privilege', format('you cannot %s draft %s: %s', verb, id, refusal),
			'Send this page''s address to someone who can.');
	END IF;

	-- The person may see a fault in rows that are hidden from the agent.
	IF verb = 'approve' AND page ->> 'fault' IS NOT NULL THEN
		PERFORM fail('object_not_in_prerequisite_state',
			format('draft %s cannot be approved. %s', id, page ->> 'fault'),
			'Remove the cause and approve again, or reject the draft.');
	END IF;
	RETURN d;
END
$$;

CREATE FUNCTION portal_approve_draft(token text, draft_id text, digest text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	me ai_gateway.sign_in := sign_in_of(token, 'console');
BEGIN
	RETURN approve(draft_to_decide(me, draft_id, digest, 'approve'), me);
END
$$;
CALL declare_portal_act('portal_approve_draft');

CREATE FUNCTION portal_reject_draft(token text, draft_id text, digest text, reason text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	me ai_gateway.sign_in := sign_in_of(token, 'console');
BEGIN
	RETURN reject(draft_to_decide(me, draft_id, digest, 'reject'), reason, me);
END
$$;
CALL declare_portal_act('portal_reject_draft');
