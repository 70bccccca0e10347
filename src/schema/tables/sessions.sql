-- Sessions, and what the person of each has on screen.

CREATE TABLE session (
	session_id		serial PRIMARY KEY,
	token_hash		text NOT NULL UNIQUE,
	agent_id		integer NOT NULL REFERENCES agent ON DELETE CASCADE,
	ad_role_id		integer NOT NULL,
	person_id		integer,
	key_source		text,		-- of the key that opened it
	language		text NOT NULL,
	context			jsonb,
	opened			timestamptz NOT NULL,
	expires			timestamptz NOT NULL,
	closed			timestamptz,
	ad_session_id	integer,
	ended_in_erp	boolean NOT NULL DEFAULT false
);
CREATE INDEX ON session (agent_id) WHERE NOT ended_in_erp;
SELECT pg_extension_config_dump('session', '');
SELECT pg_extension_config_dump('session_session_id_seq', '');

CREATE TABLE window_context (
	session_id	integer REFERENCES session ON DELETE CASCADE,
	window_no	integer,
	window_id	integer NOT NULL,
	tab_id		integer NOT NULL,
	record_id	integer,
	filter		text,
	selection	integer[],
	variables	jsonb NOT NULL,
	updated		timestamptz NOT NULL,
	PRIMARY KEY (session_id, window_no)
);
SELECT pg_extension_config_dump('window_context', '');
