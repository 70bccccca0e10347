-- An agent is a login, known by name because OIDs do not survive a dump.
CREATE TABLE agent (
	agent_id			serial PRIMARY KEY,
	name				text NOT NULL UNIQUE,
	ad_client_id		integer NOT NULL,
	ad_user_id			integer NOT NULL,
	role_ids			integer[] NOT NULL CHECK (cardinality(role_ids) > 0),	-- the default first
	tables				text[] NOT NULL CHECK (array_position(tables, NULL) IS NULL),
	orgs				integer[],	-- NULL: all of the role's
	created				timestamptz NOT NULL DEFAULT now(),
	expires				timestamptz,

	calls_per_minute	integer NOT NULL CONSTRAINT "calls_per_minute must be positive" CHECK (calls_per_minute > 0),
	default_rows		integer NOT NULL CONSTRAINT "default_rows must be positive" CHECK (default_rows > 0),
	max_rows			integer NOT NULL CONSTRAINT "max_rows must be 1 to 1000000" CHECK (max_rows BETWEEN 1 AND 1000000),
	max_bytes			integer NOT NULL CONSTRAINT "max_bytes must be 1 kB to 256 MB" CHECK (max_bytes BETWEEN 1024 AND 268435456),
	max_value_chars		integer NOT NULL CONSTRAINT "max_value_chars must be at least 10" CHECK (max_value_chars >= 10),
	timeout_ms			integer NOT NULL CONSTRAINT "timeout must be at least 1 ms" CHECK (timeout_ms > 0),
	memory_mb			integer NOT NULL CONSTRAINT "memory_mb must be at least 16" CHECK (memory_mb >= 16),
	temp_file_mb		integer NOT NULL CONSTRAINT "temp_file_mb must be 0 to 2000000" CHECK (temp_file_mb BETWEEN 0 AND 2000000)
);
SELECT pg_extension_config_dump('agent', '');
SELECT pg_extension_config_dump('agent_agent_id_seq', '');

