-- The person's part: reading drafts, and deciding on them.

-- It goes by the login, so neither a grant of the role nor SET ROLE makes an approver of an agent.
CREATE FUNCTION require_person() RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF EXISTS (SELECT FROM ai_gateway.agent WHERE name = session_user)
	   OR ai_gateway.login_made_for(session_user) IS NOT NULL THEN
		PERFORM ai_gateway.fail('insufficient_privilege', format('"%s" is an agent, and only a person decides on drafts', session_user),
			'Connect with a login of your own that is a member of ai_gateway_approver.');
	END IF;
END
$$;

CREATE FUNCTION list_drafts(decided_too boolean DEFAULT false)
RETURNS TABLE (draft_id integer, state text, agent text, created timestamptz, lapses timestamptz, summary text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	SELECT ai_gateway.require_person();
	SELECT draft_id, ai_gateway.draft_state(d), agent, date_trunc('second', created), date_trunc('second', lapses), ai_gateway.draft_summary(d)
	  FROM ai_gateway.draft d WHERE decided_too OR (decision IS NULL AND lapses > statement_timestamp()) ORDER BY draft_id;
$$;

-- With "to_decide", it is locked and must be pending.  The loser of a race waits here, and then finds it decided.
CREATE FUNCTION find_draft(id integer, to_decide boolean) RETURNS draft
LANGUAGE plpgsql AS $$
DECLARE
	d ai_gateway.draft;
BEGIN
	PERFORM ai_gateway.require_person(), ai_gateway.require_given(id, 'draft_id');
	IF to_decide THEN
		PERFORM FROM ai_gateway.draft WHERE draft_id = id FOR NO KEY UPDATE;
	END IF;
	SELECT * INTO d FROM ai_gateway.draft WHERE draft_id = id;
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('no_data_found', format('there is no draft %s', id), 'list_drafts() lists those that are pending.');
	ELSIF to_decide AND ai_gateway.draft_state(d) <> 'pending' THEN
		PERFORM ai_gateway.fail('object_not_in_prerequisite_state',
			format('draft %s %s', id, coalesce('was already ' || d.decision || ' by ' || d.decided_by, 'has lapsed')),
			'The agent can draft it again, if it is still wanted.');
	END IF;
	RETURN d;
END
$$;

CREATE FUNCTION show_draft(draft_id integer) RETURNS TABLE (line integer, field text, id text, value text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	d ai_gateway.draft := ai_gateway.find_draft(draft_id, to_decide => false);
BEGIN
	PERFORM ai_gateway.enter_erp();
	RETURN QUERY
		SELECT NULL::integer, about.* FROM (VALUES
			('Draft', d.draft_id::text, d.title),
			('State', NULL, concat(ai_gateway.draft_state(d), ' by ' || d.decided_by, ': ' || d.reason)),
			('Agent', NULL, d.agent),
			('On behalf of', d.person_id::text, (SELECT name FROM ad_user WHERE ad_user_id = d.person_id)),
			('Role', d.ad_role_id::text, (SELECT name FROM ad_role WHERE ad_role_id = d.ad_role_id))) about WHERE column3 IS NOT NULL
		UNION ALL
		SELECT e.line, e.label, CASE WHEN e.name IS NOT NULL THEN e.value #>> '{}' END, coalesce(e.name, e.value #>> '{}')
		  FROM unnest(ai_gateway.entries_of(d)) e
		UNION ALL
		VALUES (NULL::integer, 'Digest', NULL::text, d.digest), (NULL, 'Note', NULL, (ai_gateway.find_kind(d.kind)).note);
END
$$;

-- A call through the gate as the agent, so all that let the draft in is asked again.
CREATE FUNCTION recheck_draft(agent text, draft_id integer, role_id integer, person_id integer)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';

CREATE FUNCTION tool_recheck_draft(draft_id integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	d		ai_gateway.draft := (SELECT own FROM ai_gateway.draft own WHERE own.draft_id = tool_recheck_draft.draft_id);
	g		ai_gateway.draft_grant := ai_gateway.usable_grant(d.kind);
	entries	ai_gateway.draft_entry[] := ARRAY(SELECT e FROM ai_gateway.check_document(g, d.document) e);
BEGIN
	PERFORM ai_gateway.refuse_faults(g, entries);
	IF ai_gateway.as_document(entries) <> ai_gateway.as_document(ai_gateway.entries_of(d)) THEN
		PERFORM ai_gateway.fail('object_not_in_prerequisite_state', 'a default that was chosen for it has changed', 'Have it drafted again.');
	END IF;
	RETURN '{}';
END
$$;

-- A value by which the import would find, and update, a record or a waiting row; NULL if there is none.
CREATE FUNCTION taken_value(d draft, import_table text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	f		ai_gateway.draft_field;
	taken	boolean;
BEGIN
	FOR f IN SELECT * FROM ai_gateway.draft_field WHERE kind = d.kind AND is_unique AND d.document ? name ORDER BY position LOOP
		EXECUTE format($sql$SELECT EXISTS (SELECT FROM %s WHERE ad_client_id = $1 AND %s = $2)
								OR EXISTS (SELECT FROM %s WHERE ad_client_id = $1 AND %s = $2 AND i_isimported IS DISTINCT FROM 'Y')$sql$,
					   ai_gateway.sql_name(split_part(f.lands_in, '.', 1)), ai_gateway.sql_name(split_part(f.lands_in, '.', 2)),
					   ai_gateway.sql_name(import_table), ai_gateway.sql_name(f.name))
		   INTO taken USING d.ad_client_id, d.document ->> f.name;
		IF taken THEN
			RETURN format('its %s is that of an existing or a waiting record, which the import would update', f.name);
		END IF;
	END LOOP;
	RETURN NULL;
END
$$;

-- Why the draft can no longer be approved, or NULL.  The locks hold the answer until commit.
CREATE FUNCTION approval_obstacle(d draft, k draft_kind) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	verdict json;
BEGIN
	PERFORM FROM ai_gateway.agent WHERE agent_id = d.agent_id FOR SHARE;
	IF NOT FOUND THEN
		RETURN 'its agent has been dropped';
	ELSIF d.person_id IS NOT NULL AND NOT EXISTS (SELECT FROM ai_gateway.person WHERE (agent_id, ad_user_id) = (d.agent_id, d.person_id)) THEN
		RETURN 'the agent no longer acts for its person';
	END IF;
	PERFORM FROM ai_gateway.draft_kind WHERE kind = k.kind FOR NO KEY UPDATE;

	verdict := ai_gateway.recheck_draft(d.agent, d.draft_id, d.ad_role_id, d.person_id);
	RETURN CASE WHEN verdict ->> 'status' = 'Success' THEN ai_gateway.taken_value(d, k.import_table)
				ELSE coalesce(verdict #>> '{error,message}', 'it could not be checked') END;
END
$$;

-- A row for each line, each with the header.  The import starts a new document
-- only where the partner or the number changes, so the number is the draft's own.
CREATE FUNCTION write_import_rows(INOUT d draft, k draft_kind)
LANGUAGE plpgsql AS $$
DECLARE
	document	jsonb := ai_gateway.as_document(ai_gateway.entries_of(d));
	lines		jsonb := coalesce(document -> 'lines', '[{}]');
BEGIN
	d.import_ids := ARRAY(SELECT ai_gateway.next_id(k.import_table) FROM jsonb_array_elements(lines));
	d.found_as := coalesce(d.document ->> k.found_by, 'AI-' || d.import_ids[1]::text);
	FOR i IN 1 .. cardinality(d.import_ids) LOOP
		PERFORM ai_gateway.insert_erp_row(k.import_table, d.ad_client_id, d.ad_user_id, jsonb_object_agg(lower(key), value))
		   FROM jsonb_each(document - 'lines' || (lines -> (i - 1)) || jsonb_build_object(
					k.import_table || '_ID', d.import_ids[i], k.found_by, d.found_as, 'I_IsImported', 'N', 'Processed', 'N'));
	END LOOP;
END
$$;

CREATE FUNCTION record_decision(act text, d draft) RETURNS void
LANGUAGE sql AS $$
	UPDATE ai_gateway.draft
	   SET decision = d.decision, decided = clock_timestamp(), decided_by = session_user, reason = d.reason,
		   import_ids = d.import_ids, found_as = d.found_as
	 WHERE draft_id = d.draft_id;
	SELECT ai_gateway.record(act, jsonb_strip_nulls(jsonb_build_object(
		'name', d.agent, 'draft_id', d.draft_id, 'kind', d.kind, 'digest', d.digest, 'audit_id', d.audit_id,
		'reason', d.reason, 'import_ids', d.import_ids)), d.agent_id, d.ad_client_id);
$$;

CREATE FUNCTION approve_draft(draft_id integer, digest text) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	d			ai_gateway.draft := ai_gateway.find_draft(draft_id, to_decide => true);
	k			ai_gateway.draft_kind := ai_gateway.find_kind(d.kind);
	obstacle	text;
BEGIN
	PERFORM ai_gateway.enter_erp();
	IF lower(btrim(digest, E' \t\r\n')) IS DISTINCT FROM d.digest THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('that is not the digest of draft %s', draft_id),
			'Read the draft with show_draft(), and give the whole digest that it shows.');
	ELSIF current_setting('transaction_isolation') <> 'read committed' THEN
		PERFORM ai_gateway.fail('invalid_transaction_state', 'an approval must see the latest rows', 'Approve in a READ COMMITTED transaction.');
	END IF;
	obstacle := CASE WHEN ai_gateway.draft_digest(d) <> d.digest THEN 'it has been edited since it was drafted'
					 ELSE ai_gateway.approval_obstacle(d, k) END;
	IF obstacle IS NOT NULL THEN
		PERFORM ai_gateway.fail('object_not_in_prerequisite_state', format('draft %s cannot be approved: %s', draft_id, obstacle),
			'Remove the cause and approve again, or reject the draft.');
	END IF;

	d := ai_gateway.write_import_rows(d, k);
	d.decision := 'approved';
	PERFORM ai_gateway.record_decision('approve_draft', d);
	RETURN json_build_object('draft_id', draft_id, 'digest', d.digest, 'state', d.decision, 'import_table', k.import_table,
							 'import_ids', d.import_ids, 'found_as', d.found_as, 'note', k.note);
END
$$;

-- The agent is told the reason.
CREATE FUNCTION reject_draft(draft_id integer, reason text) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	d ai_gateway.draft := ai_gateway.find_draft(draft_id, to_decide => true);
BEGIN
	d.reason := btrim(reason, E' \t\r\n');
	IF (length(d.reason) BETWEEN 1 AND 500) IS NOT TRUE THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'a rejection needs a reason of up to 500 characters', 'Say what the agent should do differently.');
	END IF;
	d.decision := 'rejected';
	PERFORM ai_gateway.record_decision('reject_draft', d);
	RETURN json_build_object('draft_id', draft_id, 'digest', d.digest, 'state', d.decision);
END
$$;

