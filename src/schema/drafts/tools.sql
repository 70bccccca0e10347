-- ai_draft and ai_draft_status.

-- Of the fields of several kinds that have one name.
CREATE FUNCTION field_schemas(columns draft_column[], of_lines boolean, with_kinds boolean) RETURNS json
LANGUAGE sql STABLE AS $$
	SELECT json_object_agg(name, schema ORDER BY position, name)
	  FROM (SELECT (field).name, min((field).position) AS position, json_build_object(
				'type', CASE WHEN min((model).type) IN ('id', 'integer') THEN 'integer'
							 WHEN min((model).type) IN ('amount', 'number') THEN 'number' ELSE 'string' END,
				'description', nullif(concat_ws(' ',
					CASE WHEN with_kinds THEN string_agg((field).kind, ', ' ORDER BY (field).kind) || '.' END,
					CASE WHEN bool_or((field).is_mandatory AND (field).default_value IS NULL) THEN 'Required.' END,
					coalesce(string_agg(DISTINCT (field).description, ' '),
							 min(CASE (model).type WHEN 'date' THEN 'YYYY-MM-DD.' WHEN 'Y/N' THEN 'Y or N.'
												   WHEN 'list' THEN list_values((model).value_id)::jsonb::text END))), '')) AS schema
			  FROM unnest(columns) WHERE (field).is_line = of_lines GROUP BY 1) fields
$$;

-- For the catalogue: the caller's kinds and fields, by argument.  NULL if it can draft nothing.
CREATE FUNCTION draft_schemas() RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	columns	draft_column[];
	kinds	text[];
BEGIN
	WITH granted AS MATERIALIZED (SELECT g FROM ai_gateway.draft_grant g WHERE g.agent_id = (this_call()).agent_id)
	SELECT array_agg(c), array_agg(DISTINCT (g).kind) INTO columns, kinds
	  FROM granted, draft_columns(g) c WHERE draft_obstacle(g) IS NULL AND c.obstacle IS NULL;
	RETURN json_build_object(
		'kind', json_build_object('type', 'string', 'enum', kinds),
		'document', json_build_object('type', 'object', 'properties',
			field_schemas(columns, false, cardinality(kinds) > 1)::jsonb || coalesce((
				SELECT jsonb_build_object('lines', json_build_object('type', 'array', 'items', json_build_object('type', 'object', 'properties', lines)))
				  FROM field_schemas(columns, true, false) lines WHERE lines IS NOT NULL), '{}')))
	 WHERE kinds IS NOT NULL;
END
$$;

-- The agent's draft with the key of this one, which must then be the same request.
CREATE FUNCTION earlier_draft(d draft) RETURNS draft
LANGUAGE plpgsql STABLE AS $$
DECLARE
	earlier ai_gateway.draft;
BEGIN
	SELECT * INTO earlier FROM ai_gateway.draft WHERE agent_id = d.agent_id AND idempotency_key = d.idempotency_key;
	IF FOUND AND (earlier.kind, earlier.document, earlier.ad_role_id, earlier.person_id) IS DISTINCT FROM (d.kind, d.document, d.ad_role_id, d.person_id) THEN
		PERFORM fail('unique_violation', 'this idempotency_key was used for another request', 'Give each new draft a key of its own.');
	END IF;
	RETURN earlier;
END
$$;

-- The number for the agent's next draft, if the hourly cap leaves room for it.
CREATE FUNCTION next_draft_number(for_agent integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	cap		integer := (SELECT drafts_per_hour FROM ai_gateway.agent WHERE agent_id = for_agent);
	latest	integer := (SELECT coalesce(max(number), 0) FROM ai_gateway.draft WHERE agent_id = for_agent);
	free_at	timestamptz := (SELECT created + interval '1 hour' FROM ai_gateway.draft WHERE agent_id = for_agent AND number = latest + 1 - cap);
BEGIN
	IF free_at > clock_timestamp() THEN
		PERFORM refuse_until(free_at, format('the limit of %s drafts an hour is reached', cap));
	END IF;
	RETURN latest + 1;
END
$$;

-- A retry succeeds even though the first has since made its Value a taken one, or has filled the cap.
CREATE FUNCTION tool_draft(kind text, document jsonb, idempotency_key text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	call	tool_call := this_call();
	g		ai_gateway.draft_grant := usable_grant(kind);
	entries	draft_entry[] := ARRAY(SELECT e FROM check_document(g, document) e);
	d		ai_gateway.draft := jsonb_populate_record(NULL::ai_gateway.draft, to_jsonb(call));
BEGIN
	IF length(idempotency_key) > 200 THEN
		PERFORM fail('invalid_parameter_value', 'idempotency_key is longer than 200 characters', 'Use a shorter one, such as a UUID.');
	END IF;
	d.idempotency_key := nullif(btrim(idempotency_key), '');
	d.kind := g.kind;
	d.document := as_document(ARRAY(SELECT e FROM unnest(entries) e WHERE e.is_chosen IS NULL));
	IF EXISTS (SELECT FROM unnest(entries) WHERE value IS NULL) OR (earlier_draft(d)).draft_id IS NULL THEN
		PERFORM refuse_faults(g, entries), next_draft_number(d.agent_id);
	END IF;

	d.agent := (SELECT name FROM ai_gateway.agent WHERE agent_id = d.agent_id);
	d.title := draft_window(g.kind, d.document ->> 'IsSOTrx');
	d.reading := jsonb_strip_nulls(to_jsonb(entries));
	d.created := clock_timestamp();
	d.lapses := d.created + g.lapses_after;
	RETURN to_json(d);
END
$$;

CALL declare_tool('ai_draft', $$
	Prepare a new record for a person to approve. It writes nothing to the ERP, and cannot change or complete
		anything there. Look the ids up first.
	idempotency_key: Any text of your own. A retry with the same makes no second draft.
$$);

-- Two connections that race for a number, or for a key, meet in a unique index, and the loser looks again.
CREATE FUNCTION store_draft(prepared json) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	d		ai_gateway.draft := json_populate_record(NULL::ai_gateway.draft, prepared);
	stored	ai_gateway.draft;
BEGIN
	LOOP
		stored := earlier_draft(d);
		EXIT WHEN stored.draft_id IS NOT NULL;
		d.number := next_draft_number(d.agent_id);
		d.draft_id := nextval('ai_gateway.draft_draft_id_seq');
		d.digest := draft_digest(d);
		INSERT INTO ai_gateway.draft VALUES (d.*) ON CONFLICT DO NOTHING RETURNING * INTO stored;
		EXIT WHEN FOUND;
	END LOOP;

	RETURN json_build_object(
		'draft_id', stored.draft_id, 'digest', stored.digest, 'state', draft_state(stored),
		'summary', draft_summary(stored), 'lapses', date_trunc('second', stored.lapses),
		'repeated', stored.audit_id <> d.audit_id, 'written_to_erp', stored.import_ids IS NOT NULL,
		'note', CASE draft_state(stored)
					WHEN 'pending' THEN 'Nothing was written to the ERP. Tell the user that a person must approve this draft.'
					ELSE 'This call made no new draft. ai_draft_status() tells what became of the first.' END);
END
$$;

-- What the import has made of an approved draft.  Of the import table it reads
-- the verdict on the draft's own rows; the record comes down the query path.
CREATE FUNCTION import_outcome(d draft, OUT state text, OUT errors text[], OUT record json)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	k			ai_gateway.draft_kind := find_kind(d.kind);
	key			text := sql_name(d.kind || '_ID');
	shown		text[];
	staged		bigint;
	imported	bigint;
	record_id	numeric;
	found		json;
BEGIN
	SELECT * INTO staged, imported, record_id, errors FROM import_verdict(d.draft_id);

	-- The import can be told to delete the rows that it has done.
	IF (imported > 0 OR staged = 0) AND table_refusal(d.kind) IS NULL THEN
		shown := ARRAY(SELECT c.name FROM readable_table(d.kind) t, columns_of(t.id, t.name) c
						WHERE c.name IN (d.kind || '_ID', k.found_by, 'Name', 'DocStatus', 'GrandTotal') ORDER BY c.position);
		found := run_query(
			format('SELECT %s FROM %s WHERE %s = $1', (SELECT string_agg(sql_name(name), ', ') FROM unnest(shown) name),
				   sql_name(d.kind), CASE WHEN imported > 0 THEN key ELSE sql_name(k.found_by) END),
			jsonb_build_array(CASE WHEN imported > 0 THEN record_id::text ELSE d.found_as END), 1) #> '{rows,0}';
		record := (SELECT json_object_agg(name, found -> (n::integer - 1)) FROM unnest(shown) WITH ORDINALITY s(name, n) WHERE found IS NOT NULL);
	END IF;

	state := CASE WHEN errors IS NOT NULL THEN 'failed' WHEN imported < staged THEN 'approved'
				  WHEN imported > 0 OR record IS NOT NULL THEN 'imported' ELSE 'removed' END;
END
$$;

CREATE FUNCTION tool_draft_status(draft_id integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	call	tool_call := this_call();
	d		ai_gateway.draft;
	state	text;
	errors	text[];
	made	json;
BEGIN
	SELECT * INTO d FROM ai_gateway.draft own
	 WHERE own.draft_id = tool_draft_status.draft_id AND own.agent_id = call.agent_id AND own.person_id IS NOT DISTINCT FROM call.person_id;
	IF NOT FOUND THEN
		PERFORM fail('no_data_found', format('you have no draft %s', draft_id),
			'Give a draft_id from ai_draft(), on behalf of the same person.');
	END IF;

	state := draft_state(d);
	IF state = 'approved' THEN
		SELECT * INTO state, errors, made FROM import_outcome(d);
	END IF;
	RETURN json_build_object(
		'draft_id', d.draft_id, 'kind', d.kind, 'digest', d.digest, 'state', state,
		'lapses', CASE WHEN d.decision IS NULL THEN date_trunc('second', d.lapses) END, 'decided', date_trunc('second', d.decided),
		'reason', d.reason, 'import_errors', errors, 'record', made,
		'note', CASE state WHEN 'pending' THEN 'It waits for a person to approve it.'
						   WHEN 'lapsed' THEN 'Nobody approved it in time. Draft it again if it is still wanted.'
						   WHEN 'approved' THEN 'It waits for a person to run the ERP''s import.'
						   WHEN 'failed' THEN 'A person can correct its rows in the ERP and import them again. Do not draft it twice.'
						   WHEN 'removed' THEN 'Its import rows were deleted, and you can see no record that came of them.' END);
END
$$;

CALL declare_tool('ai_draft_status', $$
	Follow a draft: pending, lapsed, rejected, approved, imported, failed or removed.
$$);
