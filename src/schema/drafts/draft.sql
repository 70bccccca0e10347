-- A draft waits here, because a row in an import table cannot be put on hold.

CREATE TABLE draft (
	draft_id		serial PRIMARY KEY,
	agent_id		integer REFERENCES agent ON DELETE SET NULL,
	agent			text NOT NULL,
	number			integer NOT NULL,	-- among the agent's, for the hourly cap
	idempotency_key	text,
	ad_client_id	integer NOT NULL,
	ad_user_id		integer NOT NULL,
	ad_role_id		integer NOT NULL,
	person_id		integer,
	kind			text NOT NULL REFERENCES draft_kind,
	title			text NOT NULL,		-- the name of its window
	document		jsonb NOT NULL,		-- as asked for, in the one spelling that check.sql gives it
	reading			jsonb NOT NULL,		-- its entries: what will be written, with the names that the agent could see
	digest			text NOT NULL,
	audit_id		uuid NOT NULL,		-- of the call that made it
	created			timestamptz NOT NULL,
	lapses			timestamptz NOT NULL,

	decision		text CHECK (decision IN ('approved', 'rejected')),
	decided			timestamptz,
	decided_by		text,
	reason			text,
	import_ids		integer[],
	found_as		text,				-- the value of its kind's "found_by"
	UNIQUE (agent_id, number),
	UNIQUE (agent_id, idempotency_key)
);
CREATE INDEX ON draft (lapses) WHERE decision IS NULL;
SELECT pg_extension_config_dump('draft', '');
SELECT pg_extension_config_dump('draft_draft_id_seq', '');

-- One value of a draft, or one fault.  "line" is NULL in the header.  A chosen value is a default that was looked up.
CREATE TYPE draft_entry AS (line integer, field text, label text, value jsonb, name text, is_chosen boolean, fault text, is_denied boolean);

CREATE FUNCTION entries_of(d draft) RETURNS draft_entry[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT e FROM jsonb_populate_recordset(NULL::draft_entry, d.reading) e);

-- It covers what the approver reads as well as what will be written.
CREATE FUNCTION draft_digest(d draft) RETURNS text
LANGUAGE sql STABLE
RETURN encode(sha256(convert_to(jsonb_build_array(d.draft_id, d.agent, d.ad_client_id, d.ad_user_id, d.ad_role_id, d.person_id,
												  d.kind, d.title, d.document, d.reading)::text, 'UTF8')), 'hex');

CREATE FUNCTION draft_state(d draft) RETURNS text
LANGUAGE sql STABLE
RETURN coalesce(d.decision, CASE WHEN d.lapses <= clock_timestamp() THEN 'lapsed' ELSE 'pending' END);

-- Text is quoted, so that it cannot pass for a further field.
CREATE FUNCTION draft_summary(d draft) RETURNS text
LANGUAGE sql STABLE
RETURN (SELECT d.title || '. ' || string_agg(concat('Line ' || line::text || ': ', fields, '.'), ' ' ORDER BY line NULLS FIRST) FILTER (WHERE coalesce(line, 0) <= 10)
			   || CASE WHEN max(line) > 10 THEN format(' %s lines in all.', max(line)) ELSE '' END
		  FROM (SELECT line, string_agg(label || ' ' || coalesce(to_jsonb(name), value)::text, ', ' ORDER BY ordinality)
				  FROM unnest(entries_of(d)) WITH ORDINALITY GROUP BY line) parts(line, fields));

