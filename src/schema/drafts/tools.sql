-- The agent's part: ai_draft, ai_draft_status, and their entries in the catalogue of tools.
--
-- A tool's body cannot write.  So tool_draft() checks the document and returns the draft, and the gate hands that to
-- store_draft().  Neither touches the ERP's tables; approve.sql does, once a person has approved.

-- The JSON Schema of each field of the header, or of the lines.  Fields of one name in several kinds share an entry,
-- whose description names those kinds if "with_kinds" is set.
CREATE FUNCTION field_schemas(columns draft_column[], of_lines boolean, with_kinds boolean) RETURNS json
LANGUAGE sql STABLE AS $$
	WITH merged AS (
		SELECT (field).name,
			   min((field).position) AS position,
			   min((model).type) AS type,
			   string_agg((field).kind, ', ' ORDER BY (field).kind) AS kinds,
			   bool_or((field).is_mandatory AND (field).default_value IS NULL) AS is_required,
			   string_agg(DISTINCT (field).description, ' ') AS description,
			   min(CASE (model).type WHEN 'date' THEN 'YYYY-MM-DD.'
									 WHEN 'Y/N' THEN 'Y or N.'
									 WHEN 'list' THEN list_values((model).value_id)::jsonb::text END) AS spelling
		  FROM unnest(columns) WHERE (field).is_line = of_lines
		 GROUP BY (field).name),
	described AS (
		SELECT name, position,
			   CASE WHEN type IN ('id', 'integer') THEN 'integer'
					WHEN type IN ('amount', 'number') THEN 'number'
					ELSE 'string' END AS json_type,
			   concat_ws(' ', CASE WHEN with_kinds THEN kinds || '.' END, CASE WHEN is_required THEN 'Required.' END,
						 coalesce(description, spelling)) AS words
		  FROM merged)
	SELECT json_object_agg(name, json_build_object('type', json_type, 'description', nullif(words, ''))
						   ORDER BY position, name)
	  FROM described
$$;

-- For the catalogue: the JSON Schemas of ai_draft's arguments "kind" and "document", with the kinds and fields that the
-- caller may use.  NULL if it can draft nothing.
CREATE FUNCTION draft_schemas() RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	columns		draft_column[];
	kinds		text[];
	properties	jsonb;
	of_lines	json;
BEGIN
	WITH granted AS MATERIALIZED (SELECT g FROM ai_gateway.draft_grant g WHERE g.agent_id = (this_call()).agent_id)
	SELECT array_agg(c), array_agg(DISTINCT (g).kind) INTO columns, kinds
	  FROM granted, draft_columns(g) c WHERE draft_obstacle(g) IS NULL AND c.obstacle IS NULL;
	IF kinds IS NULL THEN
		RETURN NULL;
	END IF;

	properties := field_schemas(columns, of_lines => false, with_kinds => cardinality(kinds) > 1);
	of_lines := field_schemas(columns, of_lines => true, with_kinds => false);
	IF of_lines IS NOT NULL THEN
		properties := properties || jsonb_build_object('lines', json_build_object(
			'type', 'array', 'items', json_build_object('type', 'object', 'properties', of_lines)));
	END IF;
	RETURN json_build_object('kind', json_build_object('type', 'string', 'enum', kinds),
							 'document', json_build_object('type', 'object', 'properties', properties));
END
$$;

-- The agent's stored draft that has this one's idempotency key, if any.  It must be the same request.
CREATE FUNCTION earlier_draft(d draft) RETURNS draft
LANGUAGE plpgsql STABLE AS $$
DECLARE
	earlier ai_gateway.draft;
BEGIN
	SELECT * INTO earlier FROM ai_gateway.draft
	 WHERE agent_id = d.agent_id AND ad_user_id = d.ad_user_id AND idempotency_key = d.idempotency_key;
	IF FOUND AND (earlier.kind, earlier.document, earlier.ad_role_id, earlier.person_id)
				 IS DISTINCT FROM (d.kind, d.document, d.ad_role_id, d.person_id) THEN
		PERFORM fail('unique_violation', 'this idempotency_key was used for another request',
			'Give each new draft a key of its own.');
	END IF;
	RETURN earlier;
END
$$;

-- The number for the agent's next draft, if its hourly cap leaves room.  An agent's drafts are numbered without gaps,
-- so there is room once the draft that is "cap" numbers back is an hour old.  In an admitted role each person
-- has numbers and keys of their own.
CREATE FUNCTION next_draft_number(for_agent integer, for_user integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	cap			integer := (SELECT drafts_per_hour FROM ai_gateway.agent WHERE agent_id = for_agent);
	upcoming	integer := (SELECT coalesce(max(number), 0) + 1 FROM ai_gateway.draft
							 WHERE agent_id = for_agent AND ad_user_id = for_user);
	free_at		timestamptz;
BEGIN
	SELECT created + interval '1 hour' INTO free_at
	  FROM ai_gateway.draft WHERE agent_id = for_agent AND ad_user_id = for_user AND number = upcoming - cap;
	IF free_at > clock_timestamp() THEN
		PERFORM refuse_until(free_at, format('the limit of %s drafts an hour is reached', cap));
	END IF;
	RETURN upcoming;
END
$$;

-- Returns the draft for store_draft().
CREATE FUNCTION tool_draft(kind text, document jsonb, idempotency_key text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	longest_key	CONSTANT integer := 200;
	g			ai_gateway.draft_grant := usable_grant(kind);
	entries		draft_entry[] := ARRAY(SELECT e FROM check_document(g, document) e);
	-- The call gives the agent, tenant, user, role, person and audit id.
	d			ai_gateway.draft := jsonb_populate_record(NULL::ai_gateway.draft, to_jsonb(this_call()));
BEGIN
	IF length(idempotency_key) > longest_key THEN
		PERFORM fail('invalid_parameter_value', format('idempotency_key is longer than %s characters', longest_key),
			'Use a shorter one, such as a UUID.');
	END IF;
	d.idempotency_key := nullif(btrim(idempotency_key), '');
	d.kind := g.kind;
	d.document := as_document(ARRAY(SELECT e FROM unnest(entries) e WHERE e.is_chosen IS NULL));

	-- A retry skips these checks: its first attempt may since have filled the cap, or made its Value a taken one.
	-- A document with a value that could not be read is no retry.
	IF EXISTS (SELECT FROM unnest(entries) WHERE value IS NULL) OR (earlier_draft(d)).draft_id IS NULL THEN
		PERFORM refuse_faults(g, entries);
		PERFORM next_draft_number(d.agent_id, d.ad_user_id);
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

-- Stores a draft, or finds the one that it repeats.  Two connections that race for a number or an idempotency key meet
-- in a unique index, and the loser goes round again.
CREATE FUNCTION store_draft(prepared json) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	d		ai_gateway.draft := json_populate_record(NULL::ai_gateway.draft, prepared);
	stored	ai_gateway.draft;
BEGIN
	LOOP
		stored := earlier_draft(d);
		EXIT WHEN stored.draft_id IS NOT NULL;
		d.number := next_draft_number(d.agent_id, d.ad_user_id);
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
					WHEN 'pending'
						THEN 'Nothing was written to the ERP. Tell the user that a person must approve this draft.'
					ELSE 'This call made no new draft. ai_draft_status() tells what became of the first.' END);
END
$$;

-- A few columns of the record of a kind whose "by_column" has this value, if the caller can see it.
CREATE FUNCTION imported_record(k draft_kind, by_column text, value text) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	shown	text[];
	sql		text;
	cells	json;
BEGIN
	IF table_refusal(k.kind) IS NOT NULL THEN
		RETURN NULL;
	END IF;
	shown := ARRAY(
		SELECT c.name FROM readable_table(k.kind) t, columns_of(t.id, t.name) c
		 WHERE c.name IN (k.kind || '_ID', k.found_by, 'Name', 'DocStatus', 'GrandTotal')
		 ORDER BY c.position);
	SELECT format('SELECT %s FROM %s WHERE %s = $1', string_agg(sql_name(name), ', '), sql_name(k.kind),
				  sql_name(by_column))
	  INTO sql FROM unnest(shown) name;
	cells := run_query(sql, jsonb_build_array(value), 1) #> '{rows,0}';
	RETURN (SELECT json_object_agg(name, cells -> (n::integer - 1))
			  FROM unnest(shown) WITH ORDINALITY s(name, n) WHERE cells IS NOT NULL);
END
$$;

-- What the import has made of an approved draft.  import_verdict() reads the draft's own rows of the import table,
-- which the caller need not be able to see.  The record that came of them is read under the caller's rules.
CREATE FUNCTION import_outcome(d draft, OUT state text, OUT errors text[], OUT record json)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	k			ai_gateway.draft_kind := find_kind(d.kind);
	staged		bigint;	-- the draft's rows that are in the import table
	imported	bigint;	-- those of them that the import has done
	record_id	numeric;
BEGIN
	SELECT * INTO staged, imported, record_id, errors FROM import_verdict(d.draft_id);
	IF imported > 0 THEN
		record := imported_record(k, k.kind || '_ID', record_id::text);
	ELSIF staged = 0 THEN
		-- The import can be told to delete the rows that it has done.
		record := imported_record(k, k.found_by, d.found_as);
	END IF;

	state := CASE WHEN errors IS NOT NULL THEN 'failed'
				  WHEN imported < staged THEN 'approved'
				  WHEN imported > 0 OR record IS NOT NULL THEN 'imported'
				  ELSE 'removed' END;
END
$$;

-- What a state means for the agent, if that needs saying.
CREATE FUNCTION draft_state_note(state text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE state
	WHEN 'pending' THEN 'It waits for a person to approve it.'
	WHEN 'lapsed' THEN 'Nobody approved it in time. Draft it again if it is still wanted.'
	WHEN 'approved' THEN 'It waits for a person to run the ERP''s import.'
	WHEN 'failed' THEN 'A person can correct its rows in the ERP and import them again. Do not draft it twice.'
	WHEN 'removed' THEN 'Its import rows were deleted, and you can see no record that came of them.' END;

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
	 WHERE own.draft_id = tool_draft_status.draft_id AND own.agent_id = call.agent_id
	   AND own.person_id IS NOT DISTINCT FROM call.person_id;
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
		'lapses', CASE WHEN d.decision IS NULL THEN date_trunc('second', d.lapses) END,
		'decided', date_trunc('second', d.decided),
		'reason', d.reason, 'import_errors', errors, 'record', made,
		'url', record_url(d.kind, substring(made ->> (d.kind || '_ID') FROM '^\d+$')::numeric),
		'note', draft_state_note(state));
END
$$;

CALL declare_tool('ai_draft_status', $$
	Follow a draft: pending, lapsed, rejected, approved, imported, failed or removed.
$$);
