-- From the tables of 1.0 to those of 1.1.

-- 1.0 has its helpers in the public schema.  Move them to where an update
-- expects to find the old code.  A helper is what no user may call.
CREATE SCHEMA ai_gateway_internal;
DO $$
DECLARE
	helper record;
BEGIN
	FOR helper IN
		SELECT o.type, o.identity
		  FROM pg_extension e
		  JOIN pg_depend member ON member.refclassid = 'pg_extension'::regclass AND member.refobjid = e.oid
		  LEFT JOIN pg_proc p ON member.classid = 'pg_proc'::regclass AND p.oid = member.objid
		  LEFT JOIN pg_type t ON member.classid = 'pg_type'::regclass AND t.oid = member.objid
		  LEFT JOIN pg_class c ON c.oid = t.typrelid,
			   pg_identify_object(member.classid, member.objid, 0) o
		 WHERE e.extname = 'ai_gateway'
		   AND (member.classid = 'pg_operator'::regclass
				OR (c.relkind = 'c' AND c.relname <> 'finding')
				OR (p.proname NOT LIKE 'ai\_%' AND p.proname <> ALL ('{
					add_mask, add_person, add_term, agent_reach, alter_agent, approve_draft, archive_audit,
					audited_tenants, audited_user_name, checkup, close_table, confine_auditor, create_agent,
					drop_agent, grant_draft, journal_status, lift_mask, list_drafts, open_table, publish_query,
					receive_journal, refuse_function, reject_draft, remove_person, remove_term, revoke_agent,
					revoke_draft, rotate_password, run_as, set_enabled, show_draft, standby_lag, unpublish_query,
					verify_audit, vet_function}')))
		 ORDER BY member.classid = 'pg_operator'::regclass DESC, member.classid = 'pg_proc'::regclass DESC
	LOOP
		EXECUTE format('ALTER %s %s SET SCHEMA ai_gateway_internal', helper.type, helper.identity);
	END LOOP;
END
$$;
REVOKE EXECUTE ON FUNCTION journal_status, standby_lag FROM ai_gateway_reader;

-- A NULL is no part of what is signed, so the old rows still verify.
ALTER TABLE AIG_QueryAudit
	ADD AIG_Truncated boolean, ADD AIG_Partial text, ADD AIG_Redacted text, ADD AIG_Warnings text,
	ADD AIG_SignIn_ID integer, ADD AIG_ClientName text, ADD AIG_OAuthClient text, ADD AIG_ClientAddress text;
CREATE INDEX aig_queryaudit_by_person ON AIG_QueryAudit (CreatedBy, AIG_QueryAudit_ID) WHERE AIG_ClientName IS NOT NULL;

ALTER TABLE draft
	ADD appraisal jsonb, ADD decider_id integer,
	DROP CONSTRAINT draft_decision_check,
	ADD CONSTRAINT draft_decision_check CHECK (decision IN ('approved', 'rejected', 'withdrawn')),
	DROP CONSTRAINT draft_agent_id_number_key, ADD UNIQUE (agent_id, ad_user_id, number),
	DROP CONSTRAINT draft_agent_id_idempotency_key_key, ADD UNIQUE (agent_id, ad_user_id, idempotency_key);

ALTER TABLE draft_field
	ADD default_sql text[], ADD must_resolve boolean NOT NULL DEFAULT false, ADD also_sets text[];

-- What the import would fail on, change or drop.  See drafts/rules.sql.
CREATE TABLE draft_rule (
	kind			text REFERENCES draft_kind ON DELETE CASCADE,
	name			text,				-- what it checks, as in "Not checked: the period"
	effect			text NOT NULL CHECK (effect IN ('fault', 'unusual', 'not_checked', 'not_carried')),
	field			text,				-- that it speaks of
	query			text NOT NULL,		-- on "header" and "lines"; gives a line's number or NULL, and a message
	needs			text[] NOT NULL DEFAULT '{}',	-- Table or Table.Column; an ERP that lacks one has no such rule
	searches		text[] NOT NULL DEFAULT '{}',	-- tables in which a hidden row would change the answer
	is_stock		boolean NOT NULL DEFAULT false,
	PRIMARY KEY (kind, name)
);
SELECT pg_extension_config_dump('draft_rule', 'WHERE NOT is_stock');

ALTER TABLE installation ADD erp_url text;
ALTER TABLE installation ADD password_sign_in boolean NOT NULL DEFAULT true;

-- The measures and dimensions that an administrator adds; see figures/definitions.sql.

CREATE TABLE added_measure (
	name		text PRIMARY KEY,
	definition	text NOT NULL,
	kind		text NOT NULL CHECK (kind IN ('flow', 'balance', 'current')),
	unit		text NOT NULL CHECK (unit IN ('money', 'quantity')),
	sql			text NOT NULL		-- gives "amount", and the keys by which it can be split
);
SELECT pg_extension_config_dump('added_measure', '');

CREATE TABLE added_dimension (
	name		text PRIMARY KEY,
	description	text NOT NULL,
	key			text NOT NULL,		-- a column of measures, such as c_bpartner_id
	sql			text NOT NULL		-- gives that column and "label"
);
SELECT pg_extension_config_dump('added_dimension', '');

-- PostgreSQL refuses to add a column with a default while a function's stored body uses the row type.
ALTER TABLE agent ADD admitted boolean;
UPDATE agent SET admitted = false;
ALTER TABLE agent
	ALTER ad_user_id DROP NOT NULL,
	ALTER admitted SET NOT NULL,
	ALTER admitted SET DEFAULT false,
	ADD CONSTRAINT "only an admitted role has no user" CHECK (admitted = (ad_user_id IS NULL));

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

-- Without tables_by_role, an agent's one list holds under all of its roles, as it did.
ALTER TABLE agent
	ADD tables_by_role jsonb, ADD added_tables text[], ADD removed_tables text[],
	ADD second_login text UNIQUE, ADD old_login text, ADD old_login_ends timestamptz;

-- The admitted roles whose holders may decide on drafts in the console; drafts/approvers.sql has the model.

CREATE TABLE approval_grant (
	agent_id	integer REFERENCES agent ON DELETE CASCADE,
	kind		text REFERENCES draft_kind ON DELETE CASCADE,
	up_to		numeric,			-- NULL for any amount
	currency	text,				-- of up_to, as an ISO code
	four_eyes	boolean NOT NULL,	-- nobody approves what was drafted for themselves
	PRIMARY KEY (agent_id, kind),
	CHECK ((up_to IS NULL) = (currency IS NULL))
);
SELECT pg_extension_config_dump('approval_grant', '');

ALTER TABLE agent ADD personal_data text CHECK (personal_data IN ('shown', 'pseudonyms', 'masked'));
UPDATE agent SET personal_data = 'shown';
ALTER TABLE agent ALTER personal_data SET NOT NULL, ALTER personal_data SET DEFAULT 'shown';

-- The secret behind an agent's pseudonyms.  It is made when they are first chosen, and no user may read it.  Unlike the
-- audit's keys it is in a table: whoever has a dump has the values too, and pseudonyms should outlast a restore.
CREATE TABLE pseudonym_key (
	agent_id	integer PRIMARY KEY REFERENCES agent ON DELETE CASCADE,
	secret		text NOT NULL
);
SELECT pg_extension_config_dump('pseudonym_key', '');

-- A site's amendments to the stock rules of privacy/stock_classes.sql.  Names are in lower case, and "*" in one stands
-- for any characters.

CREATE TABLE class_override (
	table_name	text CHECK (table_name = lower(table_name)),
	column_name	text CHECK (column_name = lower(column_name)),
	class		text NOT NULL CHECK (class IN ('name', 'contact', 'address', 'birth', 'bank', 'pay', 'none')),
	PRIMARY KEY (table_name, column_name)
);
SELECT pg_extension_config_dump('class_override', '');

-- The tables of which the audit records the rows that each call read; see query/secure/rows_read.c.

CREATE TABLE recorded_table (
	table_name	text PRIMARY KEY CHECK (table_name = lower(table_name))
);
SELECT pg_extension_config_dump('recorded_table', '');

ALTER TABLE AIG_QueryAudit ADD AIG_RowsRead jsonb;

-- An auditor's way into the console; audit/passes.sql has the model.
CREATE TABLE audit_pass (
	secret_hash		text PRIMARY KEY,	-- of the link's code, and then of the browser's token
	auditor			text NOT NULL,
	role_id			oid NOT NULL,
	is_in_browser	boolean NOT NULL,
	expires			timestamptz NOT NULL
);
SELECT pg_extension_config_dump('audit_pass', '');
