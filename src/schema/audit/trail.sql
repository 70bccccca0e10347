-- Writing to the audit trail, verifying it, and archiving its older part.
--
-- audit/audit.h has the model: each call has a row, each row gets a link in a hash chain, and the journal keeps what a
-- rollback would lose.  A link is known by its position, and the chain's last link is its "head".

CREATE FUNCTION append_act(
	act text, details jsonb, agent_id integer, tenant integer, person integer, sign_in_id integer, refusal text
) RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_record';

-- Record one of an administrator's acts, or of a portal's for a person.  With "refusal", it was refused for that reason
-- because of its credentials.
--
-- An act may end sign-ins on its way, and their rows leave its changes to it.
CREATE FUNCTION write_audit(
	act text, details jsonb, agent_id integer DEFAULT NULL, tenant integer DEFAULT NULL, person integer DEFAULT NULL,
	sign_in_id integer DEFAULT NULL, refusal text DEFAULT NULL
) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	changes jsonb := CASE WHEN sign_in_id IS NULL AND refusal IS NULL THEN take_changes() END;
BEGIN
	IF changes IS NOT NULL THEN
		details := details || jsonb_build_object('changes', changes);
	END IF;
	PERFORM append_act(act, details, agent_id, tenant, person, sign_in_id, refusal);
END
$$;

-- Count a refused act in one row with the login's others of its name; see audit/journal/tally.c.
CREATE FUNCTION tally_act(act text, details jsonb, refusal text) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_tally_act';

-- The journal's files that the worker has yet to finish with, and the time of the oldest.
CREATE FUNCTION journal_status(OUT waiting_files integer, OUT oldest timestamptz)
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_journal_status';
CALL declare_act('journal_status');

-- For a standby's worker; see audit/shipping/receive.c.  It admits replication
-- roles only, for which there is no group to grant it to.
CREATE OR REPLACE FUNCTION ai_gateway.receive_journal(shipment bytea, mac bytea) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_receive_journal';
GRANT EXECUTE ON FUNCTION ai_gateway.receive_journal TO PUBLIC;

CREATE FUNCTION verify_audit(head text DEFAULT NULL) RETURNS json
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_verify_audit';
CALL declare_act('verify_audit', also_for => 'ai_gateway_auditor');

-- An erasure lengthens a row's signature; see audit/chain/erased.c.
CREATE FUNCTION was_erased_from(call AIG_QueryAudit) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN length(call.aig_mac) > 36;

-- Copy the rows up to position "last" into a new table, and give its name.
CREATE FUNCTION create_archive(first bigint, last bigint) RETURNS text
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_create_archive';

-- Delete the rows up to position "last", and all of their links but that one.
CREATE FUNCTION cut_chain(last bigint) RETURNS void
LANGUAGE sql AS $$
	DELETE FROM ai_gateway.aig_queryaudit a USING ai_gateway.audit_chain c
	 WHERE a.aig_queryaudit_uu = c.audit_uu AND c.position <= last;
	DELETE FROM ai_gateway.audit_chain WHERE position < last;
$$;

-- Moves the rows older than "before" to a table of their own.  The link of the last row that is moved stays in the
-- chain, as its new beginning.  verify_audit() accepts that beginning because the audit row of this act names it.
CREATE FUNCTION archive_audit(before timestamptz) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	state	json;
	head	bigint;
	kept	bigint;	-- the position of the first row that is too young to be moved
	first	bigint;	-- the positions to move
	last	bigint;
	archive	text;
	result	json;
BEGIN
	PERFORM require_given(before, 'before');
	-- This keeps out erasure and retention, but no call.
	LOCK ai_gateway.aig_queryaudit IN SHARE UPDATE EXCLUSIVE MODE;
	state := verify_audit();
	IF NOT (state ->> 'ok')::boolean THEN
		PERFORM fail('data_corrupted', format('the audit trail does not verify: %s', state -> 'first_broken'),
			'Archiving would hide the damage. Look into it first.');
	END IF;

	-- Calls that are still in the journal must stay, or its replay would insert their rows again.
	before := least(before, (journal_status()).oldest);
	SELECT min(c.position) INTO kept
	  FROM ai_gateway.audit_chain c JOIN ai_gateway.aig_queryaudit a ON a.aig_queryaudit_uu = c.audit_uu
	 WHERE a.created >= before;

	head := split_part(state ->> 'head', ':', 1)::bigint;
	first := (state ->> 'archived')::bigint + 1;
	last := least(head, kept - 1);
	IF last < first THEN
		RETURN json_build_object('rows', 0);
	END IF;

	archive := create_archive(first, last);
	PERFORM cut_chain(last);

	SELECT json_build_object('rows', last - first + 1, 'table', archive, 'head', last || ':' || encode(link, 'hex'))
	  INTO STRICT result FROM ai_gateway.audit_chain WHERE position = last;
	PERFORM write_audit('archive_audit', result::jsonb);
	RETURN result;
END
$$;
CALL declare_act('archive_audit');
