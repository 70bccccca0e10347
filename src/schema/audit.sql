-- One row for every call.  audit/append.c knows the order of the columns.
CREATE SEQUENCE aig_queryaudit_id_seq;
CREATE TABLE AIG_QueryAudit (
	AIG_QueryAudit_ID	bigint PRIMARY KEY,
	AIG_QueryAudit_UU	uuid NOT NULL UNIQUE,	-- the result's audit_id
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
	AIG_RolledBack		boolean NOT NULL
);
SELECT pg_extension_config_dump('aig_queryaudit', '');
SELECT pg_extension_config_dump('aig_queryaudit_id_seq', '');

