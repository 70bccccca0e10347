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
	ADD AIG_Truncated boolean, ADD AIG_Partial text, ADD AIG_Redacted text, ADD AIG_Warnings text;

ALTER TABLE installation ADD erp_url text;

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
