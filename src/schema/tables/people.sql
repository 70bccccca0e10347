-- People who sign in as themselves; people/sign_ins.sql has the model.

-- A login of "ai-gateway serve --public-url", known by name as an agent is.
CREATE TABLE portal (
	name		text PRIMARY KEY,
	created		timestamptz NOT NULL DEFAULT now(),
	public_url	text,			-- of its console, as the program last gave it
	announced	timestamptz		-- when that was
);
SELECT pg_extension_config_dump('portal', '');

-- One person's standing permission for one browser, client or personal token.
CREATE TABLE sign_in (
	sign_in_id	serial PRIMARY KEY,
	ad_user_id	integer NOT NULL CHECK (ad_user_id NOT IN (0, 10, 100)),	-- System and SuperUser
	agent_id	integer NOT NULL REFERENCES agent ON DELETE CASCADE,		-- the admitted role that it has now
	kind		text NOT NULL CHECK (kind IN ('console', 'client', 'personal')),
	label		text NOT NULL,
	client_id	text,					-- OAuth's, not a tenant
	resource	text,
	address		text,					-- from which it was started
	created		timestamptz NOT NULL,
	expires		timestamptz NOT NULL,
	traces		jsonb NOT NULL DEFAULT '{}',	-- see people/standing.sql
	ended		timestamptz,
	end_reason	text
);
CREATE INDEX ON sign_in (ad_user_id);
SELECT pg_extension_config_dump('sign_in', '');
SELECT pg_extension_config_dump('sign_in_sign_in_id_seq', '');

CREATE TABLE token (
	token_hash	text PRIMARY KEY,		-- SHA-256, in hex
	sign_in_id	integer NOT NULL REFERENCES sign_in ON DELETE CASCADE,
	purpose		text NOT NULL CHECK (purpose IN ('access', 'refresh', 'code', 'personal', 'console')),
	created		timestamptz NOT NULL DEFAULT clock_timestamp(),
	expires		timestamptz NOT NULL,
	used		timestamptz,			-- of a code or a refresh token, which serve once
	detail		jsonb
);
CREATE INDEX ON token (sign_in_id);
SELECT pg_extension_config_dump('token', '');

-- An auditor's way into the console; audit/passes.sql has the model.
CREATE TABLE audit_pass (
	secret_hash		text PRIMARY KEY,	-- of the link's code, and then of the browser's token
	auditor			text NOT NULL,
	role_id			oid NOT NULL,
	is_in_browser	boolean NOT NULL,
	expires			timestamptz NOT NULL
);
SELECT pg_extension_config_dump('audit_pass', '');
