-- An agent is a login, known by name because OIDs do not survive a dump.
CREATE TABLE agent (
	agent_id			serial PRIMARY KEY,
	name				text NOT NULL UNIQUE,
	ad_client_id		integer NOT NULL,
	ad_user_id			integer CHECK (ad_user_id NOT IN (0, 10, 100)),	-- System and SuperUser
	own_user			boolean NOT NULL,	-- the ERP user was made for the agent
	role_ids			integer[] NOT NULL CHECK (cardinality(role_ids) > 0),	-- the default first
	tables				text[] NOT NULL CHECK (array_position(tables, NULL) IS NULL),
	tables_from_role	boolean NOT NULL,
	orgs				integer[],	-- NULL: all of the role's
	tools				text[] CHECK (array_position(tools, NULL) IS NULL),	-- NULL: all
	require_signature	boolean NOT NULL,
	created				timestamptz NOT NULL DEFAULT now(),
	expires				timestamptz,
	revoked				timestamptz,

	calls_per_minute	integer NOT NULL CONSTRAINT "calls_per_minute must be positive" CHECK (calls_per_minute > 0),
	drafts_per_hour		integer NOT NULL CONSTRAINT "drafts_per_hour must be positive" CHECK (drafts_per_hour > 0),
	rows_per_day		bigint CONSTRAINT "rows_per_day must be positive" CHECK (rows_per_day > 0),
	bytes_per_day		bigint CONSTRAINT "bytes_per_day must be positive" CHECK (bytes_per_day > 0),
	ms_per_day			bigint CONSTRAINT "time_per_day must be at least 1 ms" CHECK (ms_per_day > 0),
	default_rows		integer NOT NULL CONSTRAINT "default_rows must be positive" CHECK (default_rows > 0),
	max_rows			integer NOT NULL CONSTRAINT "max_rows must be 1 to 1000000"
						CHECK (max_rows BETWEEN 1 AND 1000000),
	max_bytes			integer NOT NULL CONSTRAINT "max_bytes must be 1 kB to 256 MB"
						CHECK (max_bytes BETWEEN 1024 AND 268435456),
	max_value_chars		integer NOT NULL CONSTRAINT "max_value_chars must be at least 10" CHECK (max_value_chars >= 10),
	timeout_ms			integer NOT NULL CONSTRAINT "timeout must be at least 1 ms" CHECK (timeout_ms > 0),
	memory_mb			integer NOT NULL CONSTRAINT "memory_mb must be at least 16" CHECK (memory_mb >= 16),
	temp_file_mb		integer NOT NULL CONSTRAINT "temp_file_mb must be 0 to 2000000"
						CHECK (temp_file_mb BETWEEN 0 AND 2000000),

	-- An admitted role has no login and no user: each person who holds the role is its user.
	admitted			boolean NOT NULL DEFAULT false,
	CONSTRAINT "only an admitted role has no user" CHECK (admitted = (ad_user_id IS NULL)),

	-- See admin/table_lists.sql.
	tables_by_role		jsonb,	-- a list for each role's id; NULL: "tables" holds under all
	added_tables		text[],
	removed_tables		text[],

	-- See admin/rotation.sql.
	second_login		text UNIQUE,
	old_login			text,	-- the name or second_login, whichever has the older password
	old_login_ends		timestamptz,

	-- See admin/pseudonyms.sql.
	personal_data		text NOT NULL DEFAULT 'shown' CHECK (personal_data IN ('shown', 'pseudonyms', 'masked'))
);
SELECT pg_extension_config_dump('agent', '');
SELECT pg_extension_config_dump('agent_agent_id_seq', '');

-- A person for whom an agent may act.  audit/chain/keys.c derives their signing key
-- from "key_source" and the key file, so no table holds it.
CREATE TABLE person (
	agent_id	integer REFERENCES agent ON DELETE CASCADE,
	ad_user_id	integer,
	key_source	text NOT NULL,
	created		timestamptz NOT NULL DEFAULT now(),
	PRIMARY KEY (agent_id, ad_user_id)
);
SELECT pg_extension_config_dump('person', '');

-- The secret behind an agent's pseudonyms.  It is made when they are first chosen, and no user may read it.  Unlike the
-- audit's keys it is in a table: whoever has a dump has the values too, and pseudonyms should outlast a restore.
CREATE TABLE pseudonym_key (
	agent_id	integer PRIMARY KEY REFERENCES agent ON DELETE CASCADE,
	secret		text NOT NULL
);
SELECT pg_extension_config_dump('pseudonym_key', '');
