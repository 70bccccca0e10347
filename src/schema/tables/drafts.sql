-- A draft waits here, because a row in an import table cannot be put on hold.

CREATE TABLE draft (
	draft_id		serial PRIMARY KEY,
	agent_id		integer REFERENCES agent ON DELETE SET NULL,
	agent			text NOT NULL,
	number			integer NOT NULL,	-- among the agent's and user's, for the hourly cap
	idempotency_key	text,
	ad_client_id	integer NOT NULL,
	ad_user_id		integer NOT NULL,	-- the agent's own; in an admitted role, the person
	ad_role_id		integer NOT NULL,
	person_id		integer,			-- for whom it was made; NULL if the agent acted for nobody
	kind			text NOT NULL REFERENCES draft_kind,
	title			text NOT NULL,		-- the name of its window
	document		jsonb NOT NULL,		-- as asked for, in the one spelling that check.sql gives it
	reading			jsonb NOT NULL,		-- its entries: what will be written, with the names that the agent could see
	digest			text NOT NULL,
	audit_id		uuid NOT NULL,		-- of the call that made it
	created			timestamptz NOT NULL,
	lapses			timestamptz NOT NULL,

	decision		text CHECK (decision IN ('approved', 'rejected', 'withdrawn')),
	decided			timestamptz,
	decided_by		text,
	reason			text,
	import_ids		integer[],
	found_as		text,				-- the value of its kind's "found_by"
	appraisal		jsonb,				-- its amounts, and what is unusual; NULL in a draft of release 1.0
	decider_id		integer,			-- the person who decided in the console
	UNIQUE (agent_id, ad_user_id, number),
	UNIQUE (agent_id, ad_user_id, idempotency_key)
);
CREATE INDEX ON draft (lapses) WHERE decision IS NULL;
SELECT pg_extension_config_dump('draft', '');
SELECT pg_extension_config_dump('draft_draft_id_seq', '');

-- The kinds that an agent may draft.
CREATE TABLE draft_grant (
	agent_id		integer REFERENCES agent ON DELETE CASCADE,
	kind			text REFERENCES draft_kind ON DELETE CASCADE,
	fields			text[],		-- besides the mandatory ones; NULL for all
	lapses_after	interval NOT NULL,
	PRIMARY KEY (agent_id, kind)
);
SELECT pg_extension_config_dump('draft_grant', '');
