-- The audit trail.  audit/internal.h knows the order of the columns.

-- No call is taken until the sequence has been set; see audit/append.c.  Where
-- the ERP's tables are yet to come, that is left to the restore.
CREATE SEQUENCE aig_queryaudit_id_seq MINVALUE 0 START 1;
SELECT setval('aig_queryaudit_id_seq', 0) WHERE erp_candidates() <> '{}';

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
	AIG_MAC				bytea
);
SELECT pg_extension_config_dump('aig_queryaudit', '');
SELECT pg_extension_config_dump('aig_queryaudit_id_seq', '');

-- See audit/chain.c.
CREATE TABLE audit_chain (
	position	bigint PRIMARY KEY,
	audit_id	bigint NOT NULL,
	audit_uu	uuid NOT NULL CONSTRAINT audit_chain_by_uuid UNIQUE,
	link		bytea NOT NULL
);
SELECT pg_extension_config_dump('audit_chain', '');

-- Record one of an administrator's acts.
CREATE FUNCTION record(act text, details jsonb, agent_id integer DEFAULT NULL, tenant integer DEFAULT NULL) RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_record';

CREATE FUNCTION journal_status(OUT waiting_files integer, OUT oldest timestamptz)
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_journal_status';

-- For a standby's worker; see audit/receive.c.
CREATE FUNCTION receive_journal(shipment bytea, mac bytea) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_receive_journal';

CREATE FUNCTION verify_audit(head text DEFAULT NULL) RETURNS json
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'aig_verify_audit';

-- The last link that is moved stays in the chain too, as its new beginning.
-- verify.c accepts that beginning because this act's own row names it.
CREATE FUNCTION archive_audit(before timestamptz) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	state	json;
	first	bigint;
	last	bigint;
	archive	text;
	result	json;
BEGIN
	PERFORM ai_gateway.require_given(before, 'before');
	state := ai_gateway.verify_audit();
	IF NOT (state ->> 'ok')::boolean THEN
		PERFORM ai_gateway.fail('data_corrupted', format('the audit trail does not verify: %s', state -> 'first_broken'),
			'Archiving would hide the damage. Look into it first.');
	END IF;

	-- A journal file that is replayed later would bring its rows back.
	before := least(before, (ai_gateway.journal_status()).oldest);
	first := (state ->> 'archived')::bigint + 1;
	last := least(split_part(state ->> 'head', ':', 1)::bigint, (
		SELECT min(c.position) - 1
		  FROM ai_gateway.audit_chain c JOIN ai_gateway.aig_queryaudit a ON a.aig_queryaudit_uu = c.audit_uu
		 WHERE a.created >= before));
	IF last < first THEN
		RETURN json_build_object('rows', 0);
	END IF;

	archive := format('ai_gateway.audit_archive_%s_%s', first, last);
	EXECUTE format('CREATE TABLE %s AS
					SELECT c.position, c.link, a.*
					  FROM ai_gateway.audit_chain c JOIN ai_gateway.aig_queryaudit a ON a.aig_queryaudit_uu = c.audit_uu
					 WHERE c.position <= %s ORDER BY c.position', archive, last);
	EXECUTE format('GRANT SELECT ON %s TO ai_gateway_admin', archive);
	DELETE FROM ai_gateway.aig_queryaudit a USING ai_gateway.audit_chain c
	 WHERE a.aig_queryaudit_uu = c.audit_uu AND c.position <= last;
	DELETE FROM ai_gateway.audit_chain WHERE position < last;

	SELECT json_build_object('rows', last - first + 1, 'table', archive, 'head', last || ':' || encode(link, 'hex'))
	  INTO STRICT result FROM ai_gateway.audit_chain WHERE position = last;
	PERFORM ai_gateway.record('archive_audit', result::jsonb);
	RETURN result;
END
$$;

