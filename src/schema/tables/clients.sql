-- An application that may ask people for access by OAuth; people/clients.sql has the model.
CREATE TABLE oauth_client (
	client_id		text PRIMARY KEY,
	kind			text NOT NULL CHECK (kind IN ('prior', 'dynamic', 'document')),
	name			text NOT NULL,
	redirect_uris	text[] NOT NULL,
	secret_hash		text,					-- NULL: a public client
	network			cidr,					-- from which it came, unless it is prior
	registered		timestamptz NOT NULL DEFAULT now(),		-- of a document: when it was last read
	last_used		timestamptz				-- NULL until a person approves it
);
CREATE UNIQUE INDEX ON oauth_client (lower(name)) WHERE kind = 'prior';
SELECT pg_extension_config_dump('oauth_client', '');
