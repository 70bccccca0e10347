-- The person's part: reading drafts, and deciding on them.
--
-- An approver reads a draft with show_draft(), and approves it by its digest, so that what is approved is what was
-- read.  Approval checks the draft again as its agent, and then writes it to the ERP's import table.  The record itself
-- is made when someone runs the ERP's import.
--
-- A decision is made with a database login, or in the console (inbox.sql).  Then "me" is the browser's sign-in.

-- Refuses an agent's login.  It goes by session_user, so neither a grant nor SET ROLE makes an approver of an agent.
CREATE FUNCTION require_person() RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF EXISTS (SELECT FROM ai_gateway.agent WHERE name = session_user)
	   OR login_made_for(session_user) IS NOT NULL THEN
		PERFORM fail('insufficient_privilege',
			format('"%s" is an agent, and only a person decides on drafts', session_user),
			'Connect with a login of your own that is a member of ai_gateway_approver.');
	END IF;
END
$$;

CREATE FUNCTION list_drafts(decided_too boolean DEFAULT false)
RETURNS TABLE (draft_id integer, state text, agent text, created timestamptz, lapses timestamptz, summary text)
LANGUAGE sql AS $$
	SELECT require_person();
	SELECT draft_id, draft_state(d), agent, date_trunc('second', created), date_trunc('second', lapses),
		   draft_summary(d)
	  FROM ai_gateway.draft d
	 WHERE decided_too OR (decision IS NULL AND lapses > statement_timestamp())
	 ORDER BY draft_id;
$$;
CALL declare_act('list_drafts', also_for => 'ai_gateway_approver');

-- With "to_decide", the draft is locked and must be pending.  Of two approvers who race, the second waits here, and
-- then finds it decided.
CREATE FUNCTION find_draft(id integer, to_decide boolean) RETURNS draft
LANGUAGE plpgsql AS $$
DECLARE
	d ai_gateway.draft;
BEGIN
	PERFORM require_person();
	PERFORM require_given(id, 'draft_id');
	IF to_decide THEN
		PERFORM FROM ai_gateway.draft WHERE draft_id = id FOR NO KEY UPDATE;
	END IF;
	SELECT * INTO d FROM ai_gateway.draft WHERE draft_id = id;
	IF NOT FOUND THEN
		PERFORM fail('no_data_found', format('there is no draft %s', id),
			'list_drafts() lists those that are pending.');
	ELSIF to_decide AND draft_state(d) <> 'pending' THEN
		PERFORM fail('object_not_in_prerequisite_state',
			format('draft %s %s', id, coalesce('was already ' || d.decision || ' by ' || d.decided_by, 'has lapsed')),
			'The agent can draft it again, if it is still wanted.');
	END IF;
	RETURN d;
END
$$;

-- A draft as rows for a person to read: who asks, each value, its appraisal, and the digest to approve it by.
CREATE FUNCTION show_draft(draft_id integer) RETURNS TABLE (line integer, field text, id text, value text)
LANGUAGE plpgsql AS $$
DECLARE
	d ai_gateway.draft := find_draft(draft_id, to_decide => false);
BEGIN
	PERFORM enter_erp();
	RETURN QUERY
		WITH about(label, id, words) AS (VALUES
			('Draft', d.draft_id::text, d.title),
			('State', NULL, concat(draft_state(d), ' by ' || d.decided_by, ': ' || d.reason)),
			('Agent', NULL, d.agent),
			('On behalf of', d.person_id::text, (SELECT name FROM ad_user WHERE ad_user_id = d.person_id)),
			('Role', d.ad_role_id::text, (SELECT name FROM ad_role WHERE ad_role_id = d.ad_role_id)))
		SELECT NULL::integer, about.* FROM about WHERE about.words IS NOT NULL;

	-- A value that stands for a name goes under "id", and the name takes its place.
	RETURN QUERY
		SELECT e.line, e.label, CASE WHEN e.name IS NOT NULL THEN written END, coalesce(e.name, written)
		  FROM unnest(entries_of(d)) e, LATERAL (SELECT e.value #>> '{}') v(written);

	RETURN QUERY
		SELECT l.line, 'List price', NULL::text, l.list_price::text
		  FROM jsonb_to_recordset(d.appraisal -> 'lines') l(line integer, list_price numeric)
		 WHERE l.list_price IS NOT NULL;
	RETURN QUERY
		SELECT NULL::integer, f.label, NULL::text, concat_ws(' ', d.appraisal ->> f.key, d.appraisal ->> 'currency')
		  FROM (VALUES ('net', 'Net'), ('tax', 'Tax'), ('total', 'Total')) f(key, label) WHERE d.appraisal ? f.key;
	RETURN QUERY
		SELECT r.line, f.label, NULL::text, r.message
		  FROM (VALUES ('duplicates', 'Look twice'), ('unusual', 'Look twice'), ('not_carried', 'Not carried'))
			   f(key, label), jsonb_to_recordset(d.appraisal -> f.key) r(line integer, message text);

	RETURN QUERY
		VALUES (NULL::integer, 'Digest', NULL::text, d.digest), (NULL, 'Note', NULL, (find_kind(d.kind)).note);
END
$$;
CALL declare_act('show_draft', also_for => 'ai_gateway_approver');

-- approval_obstacle() calls this through the gate as the draft's agent, so every check that let the draft in is made
-- again.  The gate itself reads "agent", "role_id" and "person_id".
CREATE FUNCTION tool_recheck_draft(agent text, draft_id integer, role_id integer, person_id integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (SELECT json_build_object('late_entries', check_draft_again(own))
			  FROM ai_gateway.draft own WHERE own.draft_id = tool_recheck_draft.draft_id);
END
$$;

CALL declare_tool('recheck_draft', NULL, audience => 'gateway');

-- Where a failed check found its faults.  What they are may tell of rows that only the agent can see.
CREATE FUNCTION places_of_faults(verdict json) RETURNS text
LANGUAGE sql STABLE
RETURN (SELECT 'it no longer passes the checks, at '
			   || string_agg(concat_ws(' ', 'line ' || (f ->> 'line'), f ->> 'field'), ', ')
		  FROM (SELECT json_array_elements(verdict #> '{error,faults}') LIMIT 10) faults(f));

-- Why the draft cannot be approved, or NULL.  The locks keep the answer true until commit.  "late" are entries
-- that must be written with the draft's own.
CREATE FUNCTION approval_obstacle(d draft, k draft_kind, is_discreet boolean, OUT obstacle text, OUT late jsonb)
LANGUAGE plpgsql AS $$
DECLARE
	verdict		json;
	is_admitted	boolean;
BEGIN
	SELECT admitted INTO is_admitted FROM ai_gateway.agent WHERE agent_id = d.agent_id FOR SHARE;
	IF NOT FOUND THEN
		obstacle := 'its agent has been dropped';
		RETURN;
	END IF;
	PERFORM FROM ai_gateway.person WHERE agent_id = d.agent_id AND ad_user_id = d.person_id;
	IF d.person_id IS NOT NULL AND NOT FOUND AND NOT is_admitted THEN
		obstacle := 'the agent no longer acts for its person';
		RETURN;
	END IF;

	-- Approvals of a kind take turns, so that two of them cannot both find a unique value free.
	PERFORM FROM ai_gateway.draft_kind WHERE kind = k.kind FOR NO KEY UPDATE;

	verdict := recheck_draft(d.agent, d.draft_id, d.ad_role_id, d.person_id);
	late := verdict -> 'late_entries';
	obstacle := CASE WHEN verdict ->> 'status' = 'Success'
					 THEN coalesce(taken_value(d.draft_id), unpriceable_line(d.draft_id))
					 ELSE coalesce(CASE WHEN is_discreet THEN places_of_faults(verdict) END,
								   verdict #>> '{error,message}', 'it could not be checked') END;
END
$$;

-- Writes a row to the import table for each line, each with the header's fields, and notes their ids in the draft.
-- The import starts a new document only where the partner or the number changes, so each draft gets its own number.
CREATE FUNCTION write_import_rows(INOUT d draft, k draft_kind)
LANGUAGE plpgsql AS $$
DECLARE
	document	jsonb := as_document(entries_of(d));
	header		jsonb := document - 'lines';
	lines		jsonb := coalesce(document -> 'lines', '[{}]');	-- a kind without lines has one row
	fields		jsonb;
BEGIN
	d.import_ids := ARRAY(SELECT next_id(k.import_table) FROM jsonb_array_elements(lines));
	d.found_as := coalesce(d.document ->> k.found_by, 'AI-' || d.import_ids[1]::text);
	FOR i IN 1 .. cardinality(d.import_ids) LOOP
		fields := header || (lines -> (i - 1)) || jsonb_build_object(
			k.import_table || '_ID', d.import_ids[i], k.found_by, d.found_as, 'I_IsImported', 'N', 'Processed', 'N');
		SELECT jsonb_object_agg(lower(key), value) INTO fields FROM jsonb_each(fields);
		PERFORM insert_erp_row(k.import_table, d.ad_client_id, d.ad_user_id, fields);
	END LOOP;
END
$$;

-- For the audit: who decides in the console, and in which role.
CREATE FUNCTION decider(me sign_in) RETURNS jsonb
LANGUAGE sql STABLE
RETURN jsonb_strip_nulls(jsonb_build_object(
	'ad_user_id', me.ad_user_id, 'sign_in_id', me.sign_in_id,
	'ad_role_id', (SELECT role_ids[1] FROM agent WHERE agent_id = me.agent_id)));

-- Stores the decision that "d" carries, and audits it.
CREATE FUNCTION record_decision(act text, d draft, me sign_in) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	d.decided_by := session_user;
	IF me.ad_user_id IS NOT NULL THEN
		SELECT name INTO STRICT d.decided_by FROM ad_user WHERE ad_user_id = me.ad_user_id;
	END IF;
	UPDATE ai_gateway.draft
	   SET decision = d.decision, decided = clock_timestamp(), decided_by = d.decided_by, decider_id = me.ad_user_id,
		   reason = d.reason, import_ids = d.import_ids, found_as = d.found_as
	 WHERE draft_id = d.draft_id;
	PERFORM write_audit(act, decider(me) || jsonb_strip_nulls(jsonb_build_object(
		'name', d.agent, 'draft_id', d.draft_id, 'kind', d.kind, 'digest', d.digest, 'audit_id', d.audit_id,
		'reason', d.reason, 'import_ids', d.import_ids)), d.agent_id, d.ad_client_id, me.ad_user_id, me.sign_in_id);
END
$$;

-- The draft is pending and locked, and the caller has made sure who decides, and that they have read it.
CREATE FUNCTION approve(d draft, me sign_in DEFAULT NULL) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	k			ai_gateway.draft_kind := find_kind(d.kind);
	obstacle	text := 'it has been edited since it was drafted';
	late		jsonb;
BEGIN
	IF current_setting('transaction_isolation') <> 'read committed' THEN
		PERFORM fail('invalid_transaction_state', 'an approval must see the latest rows',
			'Approve in a READ COMMITTED transaction.');
	END IF;
	IF draft_digest(d) = d.digest THEN
		SELECT * INTO obstacle, late FROM approval_obstacle(d, k, is_discreet => me.ad_user_id IS NOT NULL);
	END IF;
	IF obstacle IS NOT NULL THEN
		PERFORM fail('object_not_in_prerequisite_state',
			format('draft %s cannot be approved: %s', d.draft_id, obstacle),
			'Remove the cause and approve again, or reject the draft.');
	END IF;

	d.reading := d.reading || late;
	d := write_import_rows(d, k);
	d.decision := 'approved';
	PERFORM record_decision('approve_draft', d, me);
	RETURN json_build_object(
		'draft_id', d.draft_id, 'digest', d.digest, 'state', d.decision, 'import_table', k.import_table,
		'import_ids', d.import_ids, 'found_as', d.found_as, 'note', k.note);
END
$$;

CREATE FUNCTION approve_draft(draft_id integer, digest text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	d ai_gateway.draft := find_draft(draft_id, to_decide => true);
BEGIN
	PERFORM enter_erp();
	IF lower(btrim(digest, E' \t\r\n')) IS DISTINCT FROM d.digest THEN
		PERFORM fail('invalid_parameter_value', format('that is not the digest of draft %s', draft_id),
			'Read the draft with show_draft(), and give the whole digest that it shows.');
	END IF;
	RETURN approve(d);
END
$$;
CALL declare_act('approve_draft', also_for => 'ai_gateway_approver');

-- As approve().  The agent is told the reason.
CREATE FUNCTION reject(d draft, reason text, me sign_in DEFAULT NULL) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	longest CONSTANT integer := 500;
BEGIN
	d.reason := btrim(reason, E' \t\r\n');
	IF (length(d.reason) BETWEEN 1 AND longest) IS NOT TRUE THEN
		PERFORM fail('invalid_parameter_value', format('a rejection needs a reason of up to %s characters', longest),
			'Say what the agent should do differently.');
	END IF;
	d.decision := 'rejected';
	PERFORM record_decision('reject_draft', d, me);
	RETURN json_build_object('draft_id', d.draft_id, 'digest', d.digest, 'state', d.decision);
END
$$;

CREATE FUNCTION reject_draft(draft_id integer, reason text) RETURNS json
LANGUAGE sql
RETURN reject(find_draft(draft_id, to_decide => true), reason);
CALL declare_act('reject_draft', also_for => 'ai_gateway_approver');
