-- Company sign-on; people/identities.sql has the model.

-- An account at an OpenID Connect provider, and the ERP user that it signs in as.
CREATE TABLE identity (
	issuer		text,
	subject		text,
	ad_user_id	integer NOT NULL CHECK (ad_user_id NOT IN (0, 10, 100)),	-- System and SuperUser
	created		timestamptz NOT NULL DEFAULT now(),
	PRIMARY KEY (issuer, subject),
	UNIQUE (ad_user_id, issuer)
);
SELECT pg_extension_config_dump('identity', '');

CREATE TABLE invitation (
	ad_user_id	integer PRIMARY KEY CHECK (ad_user_id NOT IN (0, 10, 100)),
	token_hash	text NOT NULL UNIQUE,
	expires		timestamptz NOT NULL
);
SELECT pg_extension_config_dump('invitation', '');

-- The nonces of recent sign-ons, each of which serves once.
CREATE TABLE used_nonce (
	nonce	text PRIMARY KEY,
	used	timestamptz NOT NULL
);
SELECT pg_extension_config_dump('used_nonce', '');
