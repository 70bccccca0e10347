-- The audit trail.  audit/internal.h knows the order of the columns.

-- No call is taken until the sequence has been set; see script/installed.sql.
CREATE SEQUENCE aig_queryaudit_id_seq MINVALUE 0 START 1;

CREATE TABLE AIG_QueryAudit (
	AIG_QueryAudit_ID	bigint PRIMARY KEY,
	AIG_QueryAudit_UU	uuid NOT NULL CONSTRAINT aig_queryaudit_by_uuid UNIQUE,	-- the result's audit_id
	Created				timestamptz NOT NULL,
	AD_Client_ID		integer,				-- NULL for a login that is no agent
	AD_Org_ID			integer NOT NULL,
	CreatedBy			integer,
	AD_User_ID			integer,
	AD_Role_ID			integer,
	AIG_Provider_ID		integer,				-- agent.agent_id
	AIG_Agent			text NOT NULL,			-- the login
	AIG_Tool			text NOT NULL,
	AIG_QuerySQL		text,
	AIG_Params			jsonb,
	AIG_SecuredSQL		text,
	AIG_QueryPurpose	text,
	AIG_QueryStatus		text NOT NULL,
	AIG_ErrorCode		text,
	AIG_ErrorMessage	text,
	AIG_RowCount		bigint NOT NULL,
	AIG_ExecutionTimeMs	numeric NOT NULL,
	AIG_TablesAccessed	text,
	AIG_RolledBack		boolean NOT NULL,
	AIG_Bytes			bigint NOT NULL,		-- of the result
	AIG_Calls			bigint NOT NULL,		-- more than 1 for a flood of refusals
	AIG_Session_ID		integer,				-- session.session_id
	AIG_Alert			boolean NOT NULL,
	AIG_MAC				bytea,

	-- What the result said of itself.  The lists have ", " between their entries.
	AIG_Truncated		boolean,				-- NULL in the rows of 1.0
	AIG_Partial			text,
	AIG_Redacted		text,
	AIG_Warnings		text,					-- their codes

	-- Of a call with a person's token.
	AIG_SignIn_ID		integer,				-- NULL if the token was dead
	AIG_ClientName		text,					-- the sign-in's label
	AIG_OAuthClient		text,
	AIG_ClientAddress	text,					-- as the portal reports it

	-- By recorded table, the keys of the rows read; see query/secure/rows_read.c.  It holds no personal text.
	AIG_RowsRead		jsonb
);
CREATE INDEX aig_queryaudit_by_person ON AIG_QueryAudit (CreatedBy, AIG_QueryAudit_ID) WHERE AIG_ClientName IS NOT NULL;
SELECT pg_extension_config_dump('aig_queryaudit', '');
SELECT pg_extension_config_dump('aig_queryaudit_id_seq', '');

-- See audit/chain/chain.c.
CREATE TABLE audit_chain (
	position	bigint PRIMARY KEY,
	audit_id	bigint NOT NULL,
	audit_uu	uuid NOT NULL CONSTRAINT audit_chain_by_uuid UNIQUE,
	link		bytea NOT NULL
);
SELECT pg_extension_config_dump('audit_chain', '');

-- The auditors who may read of one tenant only.
--
-- The name outlasts a restore on a server that has yet to get the role, where a
-- regrole would fail to load.  The OID outlasts a change of name.
CREATE TABLE auditor_confinement (
	auditor			text PRIMARY KEY,
	role_id			oid,
	ad_client_id	integer NOT NULL
);
SELECT pg_extension_config_dump('auditor_confinement', '');

ALTER TABLE AIG_QueryAudit ENABLE ROW LEVEL SECURITY;
