\echo Use "CREATE EXTENSION ai_gateway" to load this file. \quit

-- Roles belong to the cluster: several databases share them, and they outlive
-- the extension.
DO $$
DECLARE
	role_name text;
BEGIN
	FOREACH role_name IN ARRAY ARRAY['ai_gateway_admin', 'ai_gateway_approver', 'ai_gateway_auditor', 'ai_gateway_reader'] LOOP
		IF to_regrole(role_name) IS NULL THEN
			EXECUTE format('CREATE ROLE %I NOLOGIN', role_name);
		END IF;
	END LOOP;

	-- Queries run as the reader.  Grants on the ERP's own objects would be lost
	-- whenever one of its migrations recreates a view.
	IF NOT pg_has_role('ai_gateway_reader', 'pg_read_all_data', 'MEMBER') THEN
		GRANT pg_read_all_data TO ai_gateway_reader;
	END IF;

	IF NOT pg_has_role('ai_gateway_reader', 'pg_read_all_data', 'USAGE') THEN
		RAISE EXCEPTION 'role "ai_gateway_reader" exists and does not inherit from pg_read_all_data'
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Run ALTER ROLE ai_gateway_reader INHERIT and REVOKE pg_read_all_data FROM ai_gateway_reader.';
	END IF;

	IF EXISTS (SELECT FROM pg_roles
				WHERE rolname = 'ai_gateway_reader'
				  AND (rolcanlogin OR rolsuper OR rolcreaterole OR rolbypassrls)) THEN
		RAISE EXCEPTION 'role "ai_gateway_reader" exists and has more privilege than reading needs'
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Run ALTER ROLE ai_gateway_reader NOLOGIN NOSUPERUSER NOCREATEROLE NOBYPASSRLS.';
	END IF;

	-- Its owner could replace any of our objects.
	IF NOT (SELECT rolsuper FROM pg_namespace JOIN pg_roles r ON r.oid = nspowner
			 WHERE nspname = 'ai_gateway') THEN
		RAISE EXCEPTION 'schema "ai_gateway" exists and is not owned by a superuser'
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Drop the schema; CREATE EXTENSION makes it.';
	END IF;
END
$$;

-- Guards for the built-ins that do not check for interrupts; see query/costly.c.

CREATE FUNCTION costly_builtins() RETURNS SETOF regprocedure
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_costly_builtins';

CREATE FUNCTION bounded_like_support(internal) RETURNS internal
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_bounded_like_support';

CREATE FUNCTION bounded_tsquery_input(anyelement) RETURNS anyelement
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_bounded_tsquery_input';

-- For query/costly_json.c.  Every major has them, since pg_upgrade adds none.
CREATE FUNCTION bounded_json_document(document jsonb, paths jsonpath[], variable_bytes integer) RETURNS jsonb
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_bounded_json_document';

CREATE FUNCTION bounded_json_variable(anyelement) RETURNS anyelement
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_bounded_json_variable';

-- A guard takes its signature and properties from its built-in.  Only missing
-- guards are made, so an upgrade step can repeat this block.
DO $$
DECLARE
	f record;
BEGIN
	FOR f IN
		SELECT p.*, o.oprname, o.oprleft, o.oprright, o.oprjoin, guard.*
		  FROM ai_gateway.costly_builtins() builtin
		  JOIN pg_proc p ON p.oid = builtin
		  LEFT JOIN pg_operator o
			ON o.oprcode = p.oid AND o.oprnegate <> 0 AND o.oprnamespace = p.pronamespace,
			   format('ai_gateway.bounded_%s', p.proname) name,
			   LATERAL (SELECT name, format('%s(%s)', name, oidvectortypes(p.proargtypes)) AS signature) guard
		 WHERE to_regprocedure(guard.signature) IS NULL
	LOOP
		EXECUTE concat_ws(' ',
			format('CREATE FUNCTION %s(%s) RETURNS %s LANGUAGE c',
				   f.name, pg_get_function_arguments(f.oid), pg_get_function_result(f.oid)),
			CASE f.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
			CASE f.proparallel WHEN 's' THEN 'PARALLEL SAFE' WHEN 'r' THEN 'PARALLEL RESTRICTED' END,
			CASE WHEN f.proisstrict THEN 'STRICT' END,
			'COST ' || f.procost,
			CASE WHEN f.proretset THEN 'ROWS ' || f.prorows END,
			CASE WHEN f.oprname IS NOT NULL THEN 'SUPPORT ai_gateway.bounded_like_support' END,
			'AS ''MODULE_PATHNAME'', ''aig_bounded_call''');

		-- LIKE's own estimators would work on a pattern that no guard has seen.
		IF f.oprname IS NOT NULL THEN
			EXECUTE format('CREATE OPERATOR ai_gateway.%s (FUNCTION = %s, LEFTARG = %s, RIGHTARG = %s, JOIN = %s%s)',
						   f.oprname, f.name, f.oprleft::regtype, f.oprright::regtype, f.oprjoin,
						   CASE WHEN f.oprname NOT LIKE '!%' THEN ', RESTRICT = matchingsel' END);
		END IF;
	END LOOP;
END
$$;
-- Functions that the query path puts into secured queries.

CREATE FUNCTION policy_support(internal) RETURNS internal
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_policy_mark_support';

-- See query/mark.c.  The cost is next to none, since it is never called.
CREATE FUNCTION policy(boolean, boolean) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL SAFE COST 0.001 SUPPORT policy_support
AS 'MODULE_PATHNAME', 'aig_policy_mark';

-- See query/rule_errors.c.
CREATE FUNCTION enter_rule() RETURNS boolean
LANGUAGE c PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_enter_rule';

CREATE FUNCTION leave_rule(entered boolean, result boolean) RETURNS boolean
LANGUAGE c PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_leave_rule';

-- See query/vetted.c.
CREATE FUNCTION if_visible(result anyelement, function regprocedure, VARIADIC arguments "any") RETURNS anyelement
LANGUAGE c STABLE COST 200
AS 'MODULE_PATHNAME', 'aig_if_visible';

-- So far the schema holds only these and costly.sql's, and the reader calls them.
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA ai_gateway TO ai_gateway_reader;

-- Raising errors from SQL.

CREATE FUNCTION fail(code text, message text, hint text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	RAISE EXCEPTION USING ERRCODE = code, MESSAGE = message, HINT = hint;
END
$$;

CREATE FUNCTION require_given(value anyelement, argument text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF value IS NULL THEN
		PERFORM ai_gateway.fail('null_value_not_allowed', format('argument "%s" is missing', argument), 'Give it a value.');
	END IF;
END
$$;

-- Which schema holds the ERP, and whether the gateway answers.
--
-- The row is written by the first administrative call, not here: a restore
-- creates the extension before the ERP's tables, and brings its own row.
CREATE TABLE installation (
	only_row	boolean PRIMARY KEY DEFAULT true CHECK (only_row),
	erp_schema	text NOT NULL,
	enabled		boolean NOT NULL DEFAULT true
);
SELECT pg_extension_config_dump('installation', '');

CREATE FUNCTION erp_candidates() RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(
	SELECT n.nspname::text
	  FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid
	 WHERE c.relname IN ('ad_table', 'ad_column', 'ad_role', 'ad_user_roles')
	   AND c.relkind = 'r' AND c.relpersistence <> 't'
	 GROUP BY n.nspname HAVING count(*) = 4
	 ORDER BY n.nspname);

CREATE FUNCTION erp_schema() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	candidates	text[];
	erp			text := (SELECT i.erp_schema FROM ai_gateway.installation i);
BEGIN
	IF erp IS NOT NULL THEN
		RETURN erp;
	END IF;

	candidates := ai_gateway.erp_candidates();
	IF cardinality(candidates) = 0 THEN
		RAISE EXCEPTION 'database "%" holds no iDempiere schema', current_database()
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Create the extension in the ERP''s database.';
	ELSIF cardinality(candidates) > 1 THEN
		RAISE EXCEPTION 'several schemas look like iDempiere''s: %', array_to_string(candidates, ', ')
			USING ERRCODE = 'object_not_in_prerequisite_state',
				  HINT = 'Choose one with INSERT INTO ai_gateway.installation (erp_schema) VALUES (...).';
	END IF;

	INSERT INTO ai_gateway.installation (erp_schema) VALUES (candidates[1]) ON CONFLICT DO NOTHING;
	RETURN candidates[1];
END
$$;

DO $$
BEGIN
	IF cardinality(ai_gateway.erp_candidates()) = 0 THEN
		RAISE WARNING 'database "%" holds no iDempiere schema yet', current_database()
			USING HINT = 'That is expected during a restore. Otherwise, create the extension in the ERP''s database.';
	END IF;
END
$$;

-- An agent is a login, known by name because OIDs do not survive a dump.
CREATE TABLE agent (
	agent_id			serial PRIMARY KEY,
	name				text NOT NULL UNIQUE,
	ad_client_id		integer NOT NULL,
	ad_user_id			integer NOT NULL CHECK (ad_user_id NOT IN (0, 10, 100)),	-- System and SuperUser
	own_user			boolean NOT NULL,	-- the ERP user was made for the agent
	role_ids			integer[] NOT NULL CHECK (cardinality(role_ids) > 0),	-- the default first
	tables				text[] NOT NULL CHECK (array_position(tables, NULL) IS NULL),
	tables_from_role	boolean NOT NULL,
	orgs				integer[],	-- NULL: all of the role's
	tools				text[] CHECK (array_position(tools, NULL) IS NULL),	-- NULL: all
	require_signature	boolean NOT NULL,
	created				timestamptz NOT NULL DEFAULT now(),
	expires				timestamptz,
	revoked				timestamptz,

	calls_per_minute	integer NOT NULL CONSTRAINT "calls_per_minute must be positive" CHECK (calls_per_minute > 0),
	drafts_per_hour		integer NOT NULL CONSTRAINT "drafts_per_hour must be positive" CHECK (drafts_per_hour > 0),
	rows_per_day		bigint CONSTRAINT "rows_per_day must be positive" CHECK (rows_per_day > 0),
	bytes_per_day		bigint CONSTRAINT "bytes_per_day must be positive" CHECK (bytes_per_day > 0),
	ms_per_day			bigint CONSTRAINT "time_per_day must be at least 1 ms" CHECK (ms_per_day > 0),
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

-- A person for whom an agent may act.  audit/keys.c derives their signing key
-- from "key_source" and the key file, so no table holds it.
CREATE TABLE person (
	agent_id	integer REFERENCES agent ON DELETE CASCADE,
	ad_user_id	integer,
	key_source	text NOT NULL,
	created		timestamptz NOT NULL DEFAULT now(),
	PRIMARY KEY (agent_id, ad_user_id)
);
SELECT pg_extension_config_dump('person', '');

-- An agent as administrators are shown it, and as the audit records it.
CREATE FUNCTION agent_summary(a agent) RETURNS jsonb
LANGUAGE sql STABLE
RETURN to_jsonb(a) - '{own_user,tables_from_role}'::text[] || jsonb_build_object('ad_role_id', a.role_ids[1]);

-- The administrator's amendments to the stock lists of policy/stock.c.  Names
-- are in lower case, and are text so that nothing here depends on an ERP object.

CREATE TABLE table_override (
	table_name	text PRIMARY KEY CHECK (table_name = lower(table_name)),
	is_open		boolean NOT NULL
);
SELECT pg_extension_config_dump('table_override', '');

CREATE TABLE mask_override (
	table_name	text CHECK (table_name = lower(table_name)),	-- '*' for every table
	column_name	text CHECK (column_name = lower(column_name)),
	is_masked	boolean NOT NULL,
	PRIMARY KEY (table_name, column_name)
);
SELECT pg_extension_config_dump('mask_override', '');

CREATE TABLE function_override (
	function_name	text,
	arguments		integer,
	is_allowed		boolean NOT NULL,
	-- For each argument, the table it is a key of, or NULL.  Empty if the
	-- function reads nothing that needs a guard.
	key_tables		text[] NOT NULL DEFAULT '{}' CHECK (cardinality(key_tables) IN (0, arguments)),
	PRIMARY KEY (function_name, arguments)
);
SELECT pg_extension_config_dump('function_override', '');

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

-- The auditor's reports.  They run with the reader's own privileges, so a
-- confinement binds them as it binds the table.

-- The name outlasts a restore on a server that has yet to get the role, where a
-- regrole would fail to load.  The OID outlasts a change of name.
CREATE TABLE auditor_confinement (
	auditor			text PRIMARY KEY,
	role_id			oid,
	ad_client_id	integer NOT NULL
);
SELECT pg_extension_config_dump('auditor_confinement', '');

CREATE FUNCTION find_auditor() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	NEW.role_id := to_regrole(quote_ident(NEW.auditor));
	RETURN NEW;
END
$$;
CREATE TRIGGER find_auditor BEFORE INSERT ON auditor_confinement FOR EACH ROW EXECUTE FUNCTION find_auditor();

-- NULL for all.  It goes by the login, so that SET ROLE lifts nothing.
CREATE FUNCTION audited_tenants() RETURNS integer[]
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN (SELECT array_agg(ad_client_id) FROM ai_gateway.auditor_confinement
		 WHERE (pg_has_role(session_user, role_id, 'MEMBER') OR pg_has_role(session_user, to_regrole(quote_ident(auditor)), 'MEMBER'))
		   AND NOT pg_has_role(session_user, 'ai_gateway_admin', 'USAGE'));

ALTER TABLE AIG_QueryAudit ENABLE ROW LEVEL SECURITY;
CREATE POLICY by_tenant ON AIG_QueryAudit FOR SELECT
 USING ((SELECT ai_gateway.audited_tenants()) IS NULL
		OR AD_Client_ID = ANY ((SELECT ai_gateway.audited_tenants())::integer[]));

-- A NULL tenant lifts the confinement.
CREATE FUNCTION confine_auditor(auditor text, tenant text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	role		regrole := (SELECT oid FROM pg_roles WHERE rolname = confine_auditor.auditor);
	tenant_id	integer;
BEGIN
	PERFORM ai_gateway.enter_erp();
	DELETE FROM ai_gateway.auditor_confinement c WHERE c.auditor = confine_auditor.auditor OR c.role_id = role;
	IF (tenant IS NOT NULL OR NOT FOUND)
	   AND (role IS NULL OR NOT pg_has_role(role, 'ai_gateway_auditor', 'MEMBER') OR pg_has_role(role, 'ai_gateway_admin', 'MEMBER')) THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('"%s" is not an auditor that can be confined', auditor),
			'Name a member of ai_gateway_auditor that is neither a superuser nor a member of ai_gateway_admin.');
	END IF;

	IF tenant IS NOT NULL THEN
		tenant_id := ai_gateway.find_id('client', tenant);
		INSERT INTO ai_gateway.auditor_confinement VALUES (auditor, role, tenant_id);
	END IF;
	PERFORM ai_gateway.record('confine_auditor', jsonb_build_object('auditor', auditor, 'ad_client_id', tenant_id));
END
$$;

-- A function, because no view of ours may depend on an ERP table.
CREATE FUNCTION audited_user_name(user_id integer) RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	PERFORM ai_gateway.enter_erp();
	RETURN (SELECT name FROM ad_user
			 WHERE ad_user_id = user_id AND EXISTS (
				SELECT FROM ai_gateway.aig_queryaudit a
				 WHERE a.createdby = user_id AND coalesce(a.ad_client_id = ANY (ai_gateway.audited_tenants()), true)));
END
$$;

CREATE VIEW audit_calls WITH (security_invoker) AS
SELECT AIG_QueryAudit_UU AS audit_id, Created AS created, AD_Client_ID AS ad_client_id, AIG_Agent AS agent,
	   nullif(CreatedBy, AD_User_ID) AS person_id, AD_Role_ID AS ad_role_id, AIG_Tool AS tool,
	   AIG_QueryStatus AS status, AIG_ErrorMessage AS error, AIG_Calls AS calls, AIG_RowCount AS rows,
	   AIG_Bytes AS bytes, AIG_ExecutionTimeMs AS ms, string_to_array(AIG_TablesAccessed, ', ') AS tables,
	   AIG_QuerySQL AS sql, AIG_Params AS params, AIG_QueryPurpose AS purpose
  FROM AIG_QueryAudit
 WHERE AIG_Tool LIKE 'ai\_%' OR AIG_Tool = 'run_as';

CREATE VIEW audit_administration WITH (security_invoker) AS
SELECT AIG_QueryAudit_UU AS audit_id, Created AS created, AIG_Agent AS login, AIG_Tool AS act, AIG_Params AS details,
	   AIG_RolledBack AS rolled_back
  FROM AIG_QueryAudit
 WHERE AIG_Tool NOT LIKE 'ai\_%' AND AIG_Tool <> 'run_as';

DO $$
DECLARE
	report record;
BEGIN
	FOR report IN
		VALUES ('agent', 'agent', ''),
			   ('person', 'person_id, ai_gateway.audited_user_name(person_id) AS person', 'WHERE person_id IS NOT NULL'),
			   ('tool', 'tool', ''),
			   ('table', 'table_name', ', unnest(tables) table_name'),
			   ('hour', 'date_trunc(''hour'', created) AS hour', '')
	LOOP
		EXECUTE format($view$
			CREATE VIEW ai_gateway.audit_by_%s WITH (security_invoker) AS
			SELECT %s, sum(calls) AS calls,
				   coalesce(sum(calls) FILTER (WHERE status = 'PermissionDenied'), 0) AS refusals,
				   coalesce(sum(calls) FILTER (WHERE status = 'Error'), 0) AS errors,
				   sum(rows) AS rows, sum(bytes) AS bytes,
				   percentile_disc(0.5) WITHIN GROUP (ORDER BY ms) AS p50_ms,
				   percentile_disc(0.95) WITHIN GROUP (ORDER BY ms) AS p95_ms,
				   percentile_disc(0.99) WITHIN GROUP (ORDER BY ms) AS p99_ms,
				   max(created) AS last_call
			  FROM ai_gateway.audit_calls %s
			 GROUP BY 1 ORDER BY 1
		$view$, report.column1, report.column2, report.column3);
	END LOOP;
END
$$;

CREATE VIEW audit_refusals WITH (security_invoker) AS
SELECT created, agent, person_id, tool, calls, error, sql, params, audit_id
  FROM audit_calls WHERE status = 'PermissionDenied' ORDER BY created DESC;

CREATE VIEW audit_slowest WITH (security_invoker) AS
SELECT ms, created, agent, person_id, tool, status, rows, sql, params, audit_id
  FROM audit_calls ORDER BY ms DESC;

CREATE VIEW audit_table_readers WITH (security_invoker) AS
SELECT table_name, agent, person_id, audited_user_name(person_id) AS person, count(*) AS calls, sum(rows) AS rows,
	   min(created) AS first_call, max(created) AS last_call
  FROM audit_calls, unnest(tables) table_name
 WHERE status <> 'PermissionDenied'	-- an error's message can hold what was read
 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

-- Looking things up in the ERP, and adding rows to it.
--
-- These name the ERP's tables without a schema, and run after enter_erp().

-- Put the ERP on the search path until the calling function returns, which must
-- have a SET search_path clause.  pg_catalog comes first, as in a gateway call.
CREATE FUNCTION enter_erp() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM set_config('search_path', format('pg_catalog, %I, pg_temp', ai_gateway.erp_schema()), true);
END
$$;

-- The id of the role or user with this name or id.  "tenant" narrows the names.
CREATE FUNCTION find_id(kind text, name_or_id text, tenant integer DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	wanted	text := btrim(name_or_id);
	ids		integer[];
BEGIN
	PERFORM ai_gateway.require_given(wanted, kind);
	EXECUTE format(
		'SELECT array_agg(%1$I ORDER BY %1$I) FROM %2$I
		  WHERE %1$I::text = $1 OR (lower(name) = lower($1) AND ad_client_id IN (0, coalesce($2, ad_client_id)))',
		'ad_' || kind || '_id', 'ad_' || kind)
	   INTO ids USING wanted, tenant;

	IF ids IS NULL THEN
		PERFORM ai_gateway.fail('undefined_object', format('the ERP has no %s "%s"', kind, wanted),
			format('Give the Name or the id of a row of AD_%s.', initcap(kind)));
	ELSIF cardinality(ids) > 1 THEN
		PERFORM ai_gateway.fail('ambiguous_parameter', format('the ERP has several %ss named "%s"', kind, wanted),
			format('Give one of the ids %s.', array_to_string(ids, ', ')));
	END IF;
	RETURN ids[1];
END
$$;

-- A table's name as the dictionary spells it.
CREATE FUNCTION find_table(table_name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	spelt text := (SELECT tablename FROM ad_table WHERE upper(tablename) = upper(btrim(table_name, ' "')));
BEGIN
	IF spelt IS NULL THEN
		PERFORM ai_gateway.fail('undefined_table', format('the ERP''s dictionary has no table "%s"', table_name),
			'Give a TableName from AD_Table, such as C_Order.');
	END IF;
	RETURN spelt;
END
$$;

CREATE FUNCTION find_column(table_name text, column_name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	spelt text := (SELECT c.columnname FROM ad_column c JOIN ad_table t USING (ad_table_id)
					WHERE upper(t.tablename) = upper(table_name)
					  AND upper(c.columnname) = upper(btrim(column_name, ' "')));
BEGIN
	IF spelt IS NULL THEN
		PERFORM ai_gateway.fail('undefined_column', format('table "%s" has no column "%s"', table_name, column_name),
			'Give a ColumnName from AD_Column.');
	END IF;
	RETURN spelt;
END
$$;

-- The next id for a table, taken as the ERP takes it.  Its own SQL function
-- nextid() reads before it locks, and can give two callers the same id.
CREATE FUNCTION next_id(table_name text) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
	id integer;
BEGIN
	IF (SELECT upper(value) IN ('Y', 'TRUE') FROM ad_sysconfig
		 WHERE name = 'SYSTEM_NATIVE_SEQUENCE' AND ad_client_id = 0 AND ad_org_id = 0 AND isactive = 'Y') THEN
		id := nextval(to_regclass(quote_ident(lower(table_name) || '_sq')));
	ELSE
		UPDATE ad_sequence SET currentnext = currentnext + incrementno
		 WHERE name = table_name AND isactive = 'Y' AND istableid = 'Y' AND isautosequence = 'Y'
		RETURNING currentnext - incrementno INTO id;
	END IF;

	IF id IS NULL THEN
		PERFORM ai_gateway.fail('object_not_in_prerequisite_state', format('the ERP has no sequence for table "%s"', table_name),
			'Run the ERP''s Sequence Check process.');
	END IF;
	RETURN id;
END
$$;

-- Insert a row, adding the standard columns.  Going through JSON lets each
-- value take its column's type (a _UU is uuid or varchar), and drops those that
-- this release of the ERP lacks; the other columns keep their defaults.
CREATE FUNCTION insert_erp_row(table_name text, tenant integer, author integer, fields jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	target	regclass := quote_ident(lower(table_name));
	columns	text;
BEGIN
	fields := jsonb_build_object(
		'ad_client_id', tenant, 'ad_org_id', 0, 'isactive', 'Y',
		'created', localtimestamp, 'createdby', author, 'updated', localtimestamp, 'updatedby', author,
		lower(table_name) || '_uu', gen_random_uuid()) || fields;

	SELECT string_agg(quote_ident(attname), ', ') INTO columns
	  FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped AND fields ? attname;
	EXECUTE format('INSERT INTO %1$s (%2$s) SELECT %2$s FROM jsonb_populate_record(NULL::%1$s, $1)', target, columns)
	  USING fields;
END
$$;

-- Questions to a policy; see dictionary/access.c.

CREATE FUNCTION look_as(erp text, user_id integer, role_id integer, tables text[], orgs integer[]) RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_look_as';

CREATE FUNCTION table_refusal(table_name text) RETURNS text
LANGUAGE c STABLE STRICT COST 1000
AS 'MODULE_PATHNAME', 'aig_table_refusal';

CREATE FUNCTION masked_columns(table_name text) RETURNS TABLE (column_name text, reason text)
LANGUAGE c STABLE STRICT ROWS 3
AS 'MODULE_PATHNAME', 'aig_masked_columns';

CREATE FUNCTION row_rules(table_name text) RETURNS text[]
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_row_rules';

CREATE FUNCTION can_open(kind text, id integer) RETURNS boolean
LANGUAGE c STABLE STRICT COST 100
AS 'MODULE_PATHNAME', 'aig_can_open';

CREATE FUNCTION can_report(table_id integer) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_can_report';

CREATE FUNCTION can_write_column(table_id integer, column_id integer) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_can_write_column_sql';

CREATE FUNCTION can_write_org(org_id integer) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_can_write_org_sql';

CREATE FUNCTION can_write_in_window(window_id integer) RETURNS boolean
LANGUAGE c STABLE STRICT COST 100
AS 'MODULE_PATHNAME', 'aig_can_write_in_window_sql';

CREATE FUNCTION login_variable(name text) RETURNS text
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_variable';

CREATE FUNCTION visible_orgs() RETURNS numeric[]
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_visible_orgs';

-- The call that a tool is serving; see gate/services.c.
CREATE TYPE call AS (
	agent_id		integer,
	ad_client_id	integer,
	ad_role_id		integer,
	ad_user_id		integer,
	person_id		integer,
	key_source		text,
	session_id		integer,
	language		text,
	calls_left		integer,
	rows_left		bigint,
	bytes_left		bigint,
	ms_left			bigint,
	audit_id		uuid
);

CREATE FUNCTION this_call() RETURNS call
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_this_call';

CREATE FUNCTION attach_faults(faults json) RETURNS void
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_attach_faults';

CREATE FUNCTION refuse_until(free_at timestamptz, message text) RETURNS void
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_refuse_until_sql';

-- What the Application Dictionary says by convention, not in a column.
--
-- The bodies are strings, so that nothing depends on an ERP table.

-- The table that a column refers to, as the dictionary spells it, or NULL.
CREATE FUNCTION referenced_table(column_name text, reference_id numeric, value_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target text;
BEGIN
	IF reference_id IN (18, 30, 200162, 200163, 200233, 200235) AND value_id IS NOT NULL THEN
		SELECT t.tablename INTO target FROM ad_ref_table r JOIN ad_table t USING (ad_table_id)
		 WHERE r.ad_reference_id = value_id AND r.isactive = 'Y';
	ELSE
		target := CASE
			WHEN reference_id IN (19, 30, 200234, 200235) THEN left(column_name, -3)
			WHEN reference_id = 21 THEN 'C_Location'
			WHEN reference_id = 25 THEN 'C_ValidCombination'
			WHEN reference_id = 31 THEN 'M_Locator'
			WHEN reference_id = 32 AND column_name <> 'BinaryData' THEN 'AD_Image'
			WHEN reference_id = 33 THEN 'S_ResourceAssignment'
			WHEN reference_id = 35 THEN 'M_AttributeSetInstance'
			WHEN reference_id = 53370 THEN 'AD_Chart'
			WHEN reference_id = 28 AND column_name = 'AD_OrgBP_ID' THEN 'AD_Org'
			WHEN reference_id = 28 AND column_name = 'C_ProjectType_ID' THEN 'C_ProjectType'
		END;
		IF target IS NOT NULL THEN
			SELECT tablename INTO target FROM ad_table WHERE upper(tablename) = upper(target);
		END IF;
	END IF;
	RETURN CASE upper(target) WHEN 'AD_ALLCLIENTS_V' THEN 'AD_Client' WHEN 'AD_ALLUSERS_V' THEN 'AD_User'
							  WHEN 'AD_ALLROLES_V' THEN 'AD_Role' ELSE target END;
END
$$;

-- The tabs that the ERP would show a role, if it could open their windows.
-- AccessLevel has a bit for each letter of UserLevel.
CREATE FUNCTION tabs_for_role(role_id integer)
RETURNS TABLE (ad_tab_id numeric, ad_window_id numeric, ad_table_id numeric, table_name text)
LANGUAGE sql STABLE AS $$
	SELECT tab.ad_tab_id, tab.ad_window_id, t.ad_table_id, t.tablename
	  FROM ad_tab tab JOIN ad_table t USING (ad_table_id) JOIN ad_role r ON r.ad_role_id = role_id
	 WHERE tab.isactive = 'Y' AND t.isactive = 'Y'
	   AND (tab.isinfotab IS DISTINCT FROM 'Y' OR r.isshowacct = 'Y')
	   AND (tab.isadvancedtab IS DISTINCT FROM 'Y' OR r.isaccessadvanced = 'Y')
	   AND t.accesslevel::integer & (4 * (r.userlevel ~ 'S')::integer + 2 * (r.userlevel ~ 'C')::integer
									 + (r.userlevel ~ 'O')::integer) <> 0
$$;

CREATE FUNCTION is_list(reference_id numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN reference_id IN (17, 200012, 200152, 200161);

-- It holds several keys or values, with commas between them.
CREATE FUNCTION is_multiple(reference_id numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN reference_id IN (200161, 200162, 200163);

CREATE FUNCTION type_name(reference_id numeric) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE
	WHEN is_multiple(reference_id) THEN 'comma_list'
	WHEN is_list(reference_id) THEN 'list'
	WHEN reference_id IN (13, 18, 19, 21, 25, 30, 31, 32, 33, 35, 53370, 200202) THEN 'id'
	WHEN reference_id IN (200231, 200233, 200234, 200235, 200240) THEN 'uuid'
	WHEN reference_id = 11 THEN 'integer'
	WHEN reference_id IN (12, 37) THEN 'amount'
	WHEN reference_id IN (22, 29) THEN 'number'
	WHEN reference_id = 15 THEN 'date'
	WHEN reference_id IN (16, 24, 200133) THEN 'datetime'
	WHEN reference_id = 20 THEN 'Y/N'
	WHEN reference_id = 23 THEN 'binary'
	WHEN reference_id = 28 THEN 'button'
	ELSE 'text' END;

CREATE FUNCTION access_level_name(level text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE level WHEN '1' THEN 'Organization' WHEN '2' THEN 'Client' WHEN '3' THEN 'Client+Organization'
				  WHEN '4' THEN 'System' WHEN '6' THEN 'System+Client' WHEN '7' THEN 'All' END;

-- A name from the dictionary as it stands in SQL.
CREATE FUNCTION sql_name(name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN quote_ident(lower(name));

CREATE FUNCTION call_language() RETURNS text
LANGUAGE sql STABLE
RETURN login_variable('#AD_Language');

-- Rows of the dictionary can belong to a tenant.
CREATE FUNCTION is_own_or_system(client_id numeric) RETURNS boolean
LANGUAGE sql STABLE
RETURN client_id IN (0, login_variable('#AD_Client_ID')::numeric);

-- Its IsKey column; or else its primary key, its parents or its UUID.
CREATE FUNCTION table_keys(table_id numeric, table_name text) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN coalesce(
		array_agg(columnname::text ORDER BY columnname) FILTER (WHERE iskey = 'Y'),
		array_agg(columnname::text ORDER BY columnname) FILTER (WHERE lower(columnname) = ANY (ARRAY(
			SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
			 WHERE indrelid = to_regclass(ai_gateway.sql_name(table_name)) AND indisprimary))),
		array_agg(columnname::text ORDER BY columnname) FILTER (WHERE isparent = 'Y' AND columnsql IS NULL),
		array_agg(columnname::text) FILTER (WHERE columnname = table_name || '_UU'),
		'{}')
	  FROM ad_column WHERE ad_table_id = table_id AND isactive = 'Y';
END
$$;

-- The column of "target" that a reference holds, or NULL if it has none.
CREATE FUNCTION referenced_key(column_name text, reference_id numeric, value_id numeric, target text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	named text;
BEGIN
	IF value_id IS NOT NULL AND reference_id IN (18, 30) THEN
		SELECT c.columnname INTO named
		  FROM ad_ref_table r JOIN ad_column c ON c.ad_column_id = r.ad_key JOIN ad_table t ON t.ad_table_id = c.ad_table_id
		 WHERE r.ad_reference_id = value_id AND t.tablename = target;
	END IF;
	named := coalesce(named, target || CASE ai_gateway.type_name(reference_id) WHEN 'uuid' THEN '_UU' ELSE '_ID' END);
	RETURN named FROM pg_attribute WHERE attrelid = to_regclass(ai_gateway.sql_name(target)) AND attname = lower(named)::name;
END
$$;

CREATE FUNCTION table_pattern(table_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN CASE
		WHEN t.isview = 'Y' THEN 'view'
		WHEN t.tablename ILIKE '%\_Trl' THEN 'translation'
		WHEN bool_or(c.columnname = 'DocStatus') THEN 'document'
		WHEN bool_or(c.isparent = 'Y' AND EXISTS (
			SELECT FROM ad_table p JOIN ad_column s USING (ad_table_id)
			 WHERE upper(p.tablename) = upper(left(c.columnname, -3)) AND upper(s.columnname) = 'DOCSTATUS')) THEN 'transaction_line'
		WHEN bool_or(c.columnname IN ('Name', 'Value', 'ISO_Code')) THEN 'master_data'
		ELSE 'other' END
	  FROM ad_table t LEFT JOIN ad_column c USING (ad_table_id)
	 WHERE t.ad_table_id = table_id GROUP BY t.isview, t.tablename;
END
$$;

CREATE TYPE model_column AS (
	ad_column_id	numeric,
	position		bigint,
	name			text,
	type			text,
	sql_type		regtype,	-- NULL for a virtual column
	reference_id	numeric,
	value_id		numeric,
	foreign_table	text,		-- only one that the caller may read
	is_masked		boolean
);

-- The columns of a readable table that a query can name, and the virtual ones.
CREATE FUNCTION columns_of(table_id numeric, table_name text) RETURNS SETOF model_column
LANGUAGE plpgsql STABLE ROWS 30 AS $$
DECLARE
	relation	regclass := to_regclass(ai_gateway.sql_name(table_name));
	masked		text[] := ARRAY(SELECT lower(column_name) FROM ai_gateway.masked_columns(table_name));
BEGIN
	RETURN QUERY
		SELECT c.ad_column_id, row_number() OVER (ORDER BY a.attnum, c.columnname), c.columnname::text,
			   ai_gateway.type_name(c.ad_reference_id), a.atttypid::regtype, c.ad_reference_id, c.ad_reference_value_id,
			   CASE WHEN ai_gateway.type_name(c.ad_reference_id) IN ('id', 'uuid', 'comma_list', 'button')
					THEN (SELECT target FROM ai_gateway.referenced_table(c.columnname, c.ad_reference_id, c.ad_reference_value_id) target
						   WHERE target IS NOT NULL AND ai_gateway.table_refusal(target) IS NULL) END,
			   lower(c.columnname) = ANY (masked)
		  FROM ad_column c
		  LEFT JOIN pg_attribute a ON a.attrelid = relation AND a.attname = lower(c.columnname)::name AND a.attnum > 0
		 WHERE c.ad_table_id = table_id AND c.isactive = 'Y' AND (a.attnum IS NOT NULL OR c.columnsql <> '');
END
$$;

-- The values of a list, each with its label in the caller's language.
CREATE FUNCTION list_values(reference_id numeric) RETURNS json
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
	RETURN json_object_agg(l.value, coalesce(trl.name, l.name) ORDER BY l.value)
	  FROM ad_ref_list l
	  LEFT JOIN ad_ref_list_trl trl ON trl.ad_ref_list_id = l.ad_ref_list_id AND trl.ad_language = ai_gateway.call_language()
	 WHERE l.ad_reference_id = reference_id AND l.isactive = 'Y' AND ai_gateway.is_own_or_system(l.ad_client_id);
END
$$;

-- A table that the caller may read.  For any other name, the query path raises
-- the error, with its hint.
CREATE FUNCTION readable_table(wanted text, OUT id numeric, OUT name text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
	wanted := btrim(wanted, E' \t\n"');
	PERFORM ai_gateway.require_given(nullif(wanted, ''), 'table_name');
	SELECT ad_table_id, tablename INTO id, name FROM ad_table WHERE upper(tablename) = upper(wanted);
	IF name IS NULL OR ai_gateway.table_refusal(name) IS NOT NULL THEN
		PERFORM ai_gateway.query(format('SELECT FROM %I LIMIT 0', left(wanted, 63)));
		PERFORM ai_gateway.fail('undefined_table', format('"%s" is not in the ERP''s dictionary', wanted), 'ai_list_tables() finds tables.');
	END IF;
END
$$;

-- The readable tables whose rows belong to a row of this one.
CREATE FUNCTION child_tables(table_name text) RETURNS SETOF text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		-- Materialized, or access to every table would be checked before its link.
		WITH child AS MATERIALIZED (
			SELECT t.tablename::text AS name
			  FROM ad_table t,
				   LATERAL (SELECT FROM ad_column c
							 WHERE c.ad_table_id = t.ad_table_id AND upper(c.columnname) = upper(table_name || '_ID')
							   AND c.isparent = 'Y' LIMIT 1) link
			 WHERE t.isactive = 'Y' AND t.isview = 'N' AND t.tablename <> table_name)
		SELECT name FROM child WHERE ai_gateway.table_refusal(name) IS NULL ORDER BY name COLLATE "C";
END
$$;

-- The windows that the caller can open, in which a table has a tab.
CREATE FUNCTION windows_of(table_id numeric) RETURNS TABLE (id numeric, name text, filter text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		SELECT w.ad_window_id, coalesce(trl.name, w.name)::text, (array_agg(ai_gateway.shown_sql(tab.whereclause) ORDER BY tab.seqno))[1]
		  FROM ai_gateway.tabs_for_role(ai_gateway.login_variable('#AD_Role_ID')::integer) shown
		  JOIN ad_tab tab USING (ad_tab_id)
		  JOIN ad_window w ON w.ad_window_id = shown.ad_window_id
		  LEFT JOIN ad_window_trl trl ON trl.ad_window_id = w.ad_window_id AND trl.ad_language = ai_gateway.call_language()
		 WHERE shown.ad_table_id = table_id AND w.isactive = 'Y' AND ai_gateway.can_open('window', w.ad_window_id::integer)
		 GROUP BY 1, 2 ORDER BY min(tab.tablevel), 1;
END
$$;

-- The fragments of SQL that the dictionary holds: filters of tabs, charts and reports.

CREATE FUNCTION names_hidden_table(code text) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
	RETURN EXISTS (SELECT FROM regexp_matches(code, '\w+_\w+', 'g') word,
							   LATERAL (SELECT tablename FROM ad_table WHERE upper(tablename) = upper(word[1]) LIMIT 1) t
					WHERE ai_gateway.table_refusal(t.tablename) IS NOT NULL);
END
$$;

-- A fragment for the caller to read.  One that would name a hidden table says only that it exists.
CREATE FUNCTION shown_sql(code text) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN names_hidden_table(code) THEN '(it reads a table that you may not)' ELSE nullif(btrim(code), '') END;

-- The value of what stands between two @ signs, as SQL.  A record's or a host's
-- text stays text: it is quoted if the fragment has quotes, and else must be a number.
CREATE FUNCTION variable_as_sql(variable text, in_quotes boolean, variables jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	name		text := split_part(variable, ':', 1);
	fallback	text := substring(variable FROM ':(.+)');
	value		text := nullif(coalesce(variables ->> lower(regexp_replace(name, '^\d+\|', '')), ai_gateway.login_variable(name)), '');
BEGIN
	IF value IS NULL AND (fallback IS NULL OR name ~ '\.') THEN
		PERFORM ai_gateway.fail('undefined_parameter', format('the context variable @%s@ has no value', name),
			'The ERP''s filter needs it, and is not dropped. Query the table directly, or have the host application give the variable.');
	ELSIF NOT in_quotes AND value !~ '^-?\d+(\.\d+)?(,\d+)*$' THEN
		PERFORM ai_gateway.fail('datatype_mismatch', format('the context variable @%s@ is not a number', name),
			'The ERP''s filter has it outside quotes.');
	END IF;
	RETURN coalesce(CASE WHEN in_quotes THEN replace(value, '''', '''''') ELSE regexp_replace(value, '^-', ' -') END, fallback);
END
$$;

-- A fragment made ready to run.  The keys of "variables" are in lower case.
CREATE FUNCTION runnable_sql(code text, variables jsonb DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	bare		text := regexp_replace(code, $re$('[^']*')|/\*(?:[^*]|\*+[^*/])*\*+/|--[^\n]*$re$, '\1', 'g');	-- of comments
	pieces		text[] := string_to_array(regexp_replace(bare, $re$\mSYSDATE\M(?=([^']*'[^']*')*[^']*$)$re$, 'localtimestamp', 'gi'), '@');
	is_plain	boolean := bare !~ $re$\\|\*/|\$\w*\$|"[^"]*'[^"]*"$re$;	-- so that counting quotes tells what is inside them
	in_quotes	boolean := false;
	result		text := '';
BEGIN
	IF coalesce(btrim(bare, E' \t\r\n'), '') = '' THEN
		RETURN NULL;
	ELSIF cardinality(pieces) % 2 = 0 THEN
		PERFORM ai_gateway.fail('syntax_error', 'the ERP''s SQL has an @ with no partner', 'Ask the ERP''s administrator to correct it.');
	END IF;

	FOR i IN 1 .. cardinality(pieces) LOOP
		IF i % 2 = 1 THEN
			in_quotes := in_quotes <> (regexp_count(pieces[i], '''') % 2 = 1);
			result := result || pieces[i];
		ELSE
			result := result || CASE pieces[i] WHEN '' THEN '@' ELSE ai_gateway.variable_as_sql(pieces[i], in_quotes AND is_plain, variables) END;
		END IF;
	END LOOP;
	RETURN result;
END
$$;

-- " WHERE (a) AND (b)" of the conditions that are not NULL.
CREATE FUNCTION where_clause(VARIADIC conditions text[]) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN coalesce(' WHERE (' || nullif(array_to_string(conditions, ') AND ('), '') || ')', '');

-- The tools.  Each public function is the gate, aig_tool(); gate/sql_tools.c says
-- how a function in SQL serves one.
--
-- A tool's comment is what a model reads: a description, then a line
-- "argument: meaning" for each that needs one.  The line "audience: host" marks a
-- tool for the application around the model.

CREATE FUNCTION ai_secure_query(
	sql			text,
	params		jsonb DEFAULT NULL,
	role_id		integer DEFAULT NULL,
	max_rows	integer DEFAULT NULL,
	max_bytes	integer DEFAULT NULL,
	purpose		text DEFAULT NULL,
	session		text DEFAULT NULL,
	signature	text DEFAULT NULL
) RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_secure_query IS $$Run one PostgreSQL SELECT on the iDempiere ERP, with any joins, CTEs or aggregates. You get only the rows and columns that your role may see.
params: Values for $1, $2 ...
max_rows: 100 by default.
purpose: Why you ask, for the audit.$$;

-- What a serving function can return in place of JSON: a query for the gate to run.
CREATE TYPE statement AS (
	sql				text,
	params			jsonb,
	max_rows		integer,
	has_nested_rows	boolean,	-- as JSON objects, which count as rows; the statement cuts long values itself
	fields			json		-- to go before the rows
);

-- The query path, for a tool that goes on to work on the rows.
CREATE FUNCTION query(sql text, params jsonb DEFAULT NULL, max_rows integer DEFAULT NULL) RETURNS json
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_query_for_tool';

CREATE FUNCTION page_size(top integer, usual integer) RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN top > 0 THEN least(top, 1000) ELSE usual END;

-- Sessions.  gate/session.c takes one up for a call.

CREATE TABLE session (
	session_id		serial PRIMARY KEY,
	token_hash		text NOT NULL UNIQUE,
	agent_id		integer NOT NULL REFERENCES agent ON DELETE CASCADE,
	ad_role_id		integer NOT NULL,
	person_id		integer,
	key_source		text,		-- of the key that opened it
	language		text NOT NULL,
	context			jsonb,
	opened			timestamptz NOT NULL,
	expires			timestamptz NOT NULL,
	closed			timestamptz,
	ad_session_id	integer,
	ended_in_erp	boolean NOT NULL DEFAULT false
);
CREATE INDEX ON session (agent_id) WHERE NOT ended_in_erp;
SELECT pg_extension_config_dump('session', '');
SELECT pg_extension_config_dump('session_session_id_seq', '');

CREATE FUNCTION publish_at_commit() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_publish_at_commit';

-- Bring AD_Session up to date.  It must not fail its caller's commit: what is
-- left undone, the worker does later.
CREATE FUNCTION publish_sessions() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '1s' AS $$
DECLARE
	due			record;
	foreign_key	text;
BEGIN
	FOR due IN
		SELECT s.*, a.name, a.ad_client_id, coalesce(s.person_id, a.ad_user_id) AS user_id, ended
		  FROM ai_gateway.session s JOIN ai_gateway.agent a USING (agent_id),
			   LATERAL (SELECT s.closed IS NOT NULL OR s.expires <= clock_timestamp()) state(ended)
		 WHERE NOT s.ended_in_erp AND (s.ad_session_id IS NULL OR ended)
		   FOR UPDATE OF s SKIP LOCKED
	LOOP
		PERFORM ai_gateway.enter_erp();
		IF due.ad_session_id IS NULL THEN
			due.ad_session_id := ai_gateway.next_id('AD_Session');
			PERFORM ai_gateway.insert_erp_row('AD_Session', due.ad_client_id, due.user_id, jsonb_build_object(
				'ad_session_id', due.ad_session_id, 'ad_role_id', due.ad_role_id, 'logindate', due.opened::timestamp,
				'processed', 'N', 'servername', 'ai_gateway', 'description', 'AI agent ' || due.name));
		END IF;
		UPDATE ad_session SET processed = 'Y', updated = least(due.closed, due.expires)
		 WHERE ad_session_id = due.ad_session_id AND due.ended;
		UPDATE ai_gateway.session SET ad_session_id = due.ad_session_id, ended_in_erp = due.ended
		 WHERE session_id = due.session_id;
	END LOOP;

	-- The ERP's foreign keys are deferred, and would fail outside this block.
	-- They are named, since ALL would fire the caller's own triggers as us.
	IF FOUND THEN
		FOR foreign_key IN SELECT connamespace::regnamespace::text || '.' || quote_ident(conname)
							 FROM pg_constraint WHERE conrelid = to_regclass('ad_session') AND condeferrable
		LOOP
			EXECUTE format('SET CONSTRAINTS %s IMMEDIATE', foreign_key);
		END LOOP;
	END IF;
EXCEPTION WHEN OTHERS THEN
	RAISE LOG 'ai_gateway could not update AD_Session: %', SQLERRM;
END
$$;

CREATE FUNCTION close_sessions(agent integer, person integer DEFAULT NULL) RETURNS void
LANGUAGE sql AS $$
	-- A caller's open transaction may hold a session's row, and must not hold up a revocation.
	UPDATE ai_gateway.session SET closed = clock_timestamp()
	 WHERE session_id IN (SELECT session_id FROM ai_gateway.session
						   WHERE agent_id = agent AND closed IS NULL AND NOT ended_in_erp
							 AND (person IS NULL OR person_id = person)
							 FOR UPDATE SKIP LOCKED);
	SELECT ai_gateway.publish_at_commit();
$$;

-- The session of this call.
CREATE FUNCTION this_session() RETURNS session
LANGUAGE plpgsql STABLE AS $$
DECLARE
	result ai_gateway.session;
BEGIN
	SELECT * INTO result FROM ai_gateway.session WHERE session_id = (ai_gateway.this_call()).session_id;
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('null_value_not_allowed', 'argument "session" is missing',
			'The application gives the one that ai_open_session() returned. Without it, nothing is known of the screen: ask the user.');
	END IF;
	RETURN result;
END
$$;

CREATE FUNCTION session_summary(s session, token text DEFAULT NULL) RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object('session', token, 'ad_role_id', s.ad_role_id, 'person_id', s.person_id, 'language', s.language,
						 'context', s.context, 'expires', date_trunc('second', s.expires), 'ad_session_id', s.ad_session_id);

CREATE FUNCTION find_language(wanted text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	spelt text := (SELECT ad_language FROM ad_language WHERE lower(ad_language) = lower(replace(btrim(wanted), '-', '_')));
BEGIN
	IF spelt IS NULL THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('the ERP has no language "%s"', wanted),
			'Give a code from AD_Language, such as en_US.');
	END IF;
	RETURN spelt;
END
$$;

CREATE FUNCTION ai_open_session(role_id integer DEFAULT NULL, language text DEFAULT NULL, context jsonb DEFAULT NULL,
								minutes integer DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_open_session IS $$Open a session, which carries a role, a language and context from call to call.
audience: host$$;

CREATE FUNCTION tool_open_session(language text, context jsonb, minutes integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	call ai_gateway.call := ai_gateway.this_call();
BEGIN
	IF minutes NOT BETWEEN 1 AND 1440 THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'a session lasts from 1 to 1440 minutes', 'Leave out minutes for an hour.');
	ELSIF jsonb_typeof(context) <> 'object' THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'context must be a JSON object', 'Write it as {"name": value}.');
	ELSIF (SELECT count(*) >= 100 FROM ai_gateway.session
			WHERE agent_id = call.agent_id AND NOT ended_in_erp AND closed IS NULL AND expires > clock_timestamp()) THEN
		PERFORM ai_gateway.fail('program_limit_exceeded', 'the agent has 100 open sessions', 'Close some with ai_close_session().');
	END IF;
	RETURN json_build_object(
		'language', CASE WHEN language IS NULL THEN coalesce(call.language, '') ELSE ai_gateway.find_language(language) END,
		'context', context, 'expires', clock_timestamp() + make_interval(mins => coalesce(minutes, 60)));
END
$$;

CREATE FUNCTION store_open_session(prepared json) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	call	ai_gateway.call := ai_gateway.this_call();
	token	text := replace(gen_random_uuid()::text, '-', '');
	opened	ai_gateway.session := json_populate_record(NULL::ai_gateway.session, prepared);
BEGIN
	INSERT INTO ai_gateway.session (token_hash, agent_id, ad_role_id, person_id, key_source, language, context, opened, expires)
	VALUES (encode(sha256(token::bytea), 'hex'), call.agent_id, call.ad_role_id, call.person_id, call.key_source,
			opened.language, opened.context, clock_timestamp(), opened.expires)
	RETURNING * INTO opened;
	PERFORM ai_gateway.publish_at_commit();
	RETURN ai_gateway.session_summary(opened, token);
END
$$;

CREATE FUNCTION ai_validate_session(session text, role_id integer DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_validate_session IS $$Check that a session is still open, and get what it carries.
audience: host$$;

CREATE FUNCTION tool_validate_session() RETURNS json
LANGUAGE sql STABLE
RETURN ai_gateway.session_summary(ai_gateway.this_session());

CREATE FUNCTION ai_close_session(session text, role_id integer DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_close_session IS $$Close a session.
audience: host$$;

CREATE FUNCTION tool_close_session() RETURNS json
LANGUAGE sql STABLE
RETURN to_json((ai_gateway.this_session()).session_id);

CREATE FUNCTION store_close_session(id json) RETURNS json
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	UPDATE ai_gateway.session SET closed = clock_timestamp() WHERE session_id = id::text::integer;
	SELECT ai_gateway.publish_at_commit();
	SELECT '{"closed": true}'::json;
$$;

-- ai_whoami and ai_health.

CREATE FUNCTION ai_whoami(role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_whoami IS 'Your user, roles, organizations and limits, and what is left of them.';

CREATE FUNCTION tool_whoami() RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	call	ai_gateway.call := ai_gateway.this_call();
	visible	numeric[] := ai_gateway.visible_orgs();
BEGIN
	RETURN json_build_object(
		'agent', a.name,
		'user', (SELECT json_build_object('id', ad_user_id, 'name', name) FROM ad_user WHERE ad_user_id = call.ad_user_id),
		'person', (SELECT json_build_object('id', ad_user_id, 'name', name) FROM ad_user WHERE ad_user_id = call.person_id),
		'tenant', (SELECT json_build_object('id', ad_client_id, 'name', name) FROM ad_client WHERE ad_client_id = call.ad_client_id),
		'role_id', call.ad_role_id,
		'roles', (SELECT json_agg(json_build_object('id', ad_role_id, 'name', name) ORDER BY ad_role_id)
					FROM ad_role WHERE ad_role_id = ANY (a.role_ids)),
		'orgs', (SELECT json_agg(json_build_object('id', ad_org_id, 'name', name) ORDER BY ad_org_id)
				   FROM ad_org WHERE ad_client_id = call.ad_client_id AND coalesce(ad_org_id = ANY (visible), true)),
		'all_orgs', visible IS NULL,
		'language', call.language,
		'today', current_date,
		'tools', a.tools,
		'requires_signature', a.require_signature,
		'expires', date_trunc('second', a.expires),
		'limits', json_build_object(
			'calls_per_minute', a.calls_per_minute, 'rows_per_day', a.rows_per_day, 'bytes_per_day', a.bytes_per_day,
			'ms_per_day', a.ms_per_day, 'default_rows', a.default_rows, 'max_rows', a.max_rows, 'max_bytes', a.max_bytes,
			'max_value_chars', a.max_value_chars, 'timeout_ms', a.timeout_ms, 'drafts_per_hour', a.drafts_per_hour),
		'left', json_build_object('calls', call.calls_left, 'rows', call.rows_left, 'bytes', call.bytes_left, 'ms', call.ms_left))
	  FROM ai_gateway.agent a WHERE a.agent_id = call.agent_id;
END
$$;

CREATE FUNCTION ai_health(role_id integer DEFAULT NULL, session text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_health IS $$The gateway's version, and whether it is ready.
audience: host$$;

-- In seconds; NULL on a primary.
CREATE FUNCTION standby_lag() RETURNS float8
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_standby_lag';

-- To get this far, a call has passed the gate and written the journal.
CREATE FUNCTION tool_health() RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object(
	'ready', true,
	'version', (SELECT extversion FROM pg_extension WHERE extname = 'ai_gateway'),
	'postgresql', current_setting('server_version_num')::integer / 10000,
	'standby', pg_is_in_recovery(),
	'standby_lag_seconds', floor(ai_gateway.standby_lag()),
	'journal_lag_seconds', coalesce(floor(extract(epoch FROM clock_timestamp() - (ai_gateway.journal_status()).oldest)), 0));

-- The words of business, and the tables that they mean.
--
-- The dictionary has the ERP's own words: nothing in it says "customer" of
-- C_BPartner, or "unpaid" of C_Invoice.

-- Terms with commas between them; tables, the likeliest first; a filter for the first.
CREATE FUNCTION stock_vocabulary() RETURNS TABLE (terms text, tables text, filter text)
LANGUAGE sql IMMUTABLE AS $$ VALUES
	-- partners
	('customer, client, buyer', 'C_BPartner', 'IsCustomer = ''Y'''),
	('vendor, supplier, creditor', 'C_BPartner M_Product_PO', 'IsVendor = ''Y'''),
	('employee, staff', 'C_BPartner AD_User', 'IsEmployee = ''Y'''),
	('prospect', 'C_BPartner', 'IsProspect = ''Y'''),
	('partner, company, credit limit, credit hold, credit status', 'C_BPartner', NULL),
	('customer group, vendor group, supplier group, partner group, customer segment', 'C_BP_Group', NULL),
	('contact, email, phone, login, user, people, person', 'AD_User C_BPartner', NULL),
	('sales rep, salesperson, salesman, representative', 'AD_User C_Order C_Invoice', NULL),
	('address, city, postcode, zip, located', 'C_Location C_BPartner_Location C_BPartner', NULL),
	('branch, store, subsidiary, business unit, organisation', 'AD_Org', NULL),
	('role, permission, privilege, access right', 'AD_Role AD_User_Roles AD_Window_Access', NULL),
	('document action, may void, may complete, may approve, may reverse', 'AD_Document_Action_Access', NULL),
	('dictionary, metadata, data model, foreign key', 'AD_Table AD_Column', NULL),
	('table', 'AD_Table', NULL),
	('column', 'AD_Column', NULL),
	('translation, translated, language', 'AD_Language M_Product_Trl', NULL),
	('lead, deal, pipeline', 'C_Opportunity', NULL),
	('ticket, complaint, helpdesk, support case', 'R_Request', NULL),
	-- selling and buying
	('sales order, customer order', 'C_Order C_OrderLine', 'IsSOTrx = ''Y'''),
	('purchase order, po', 'C_Order C_OrderLine', 'IsSOTrx = ''N'''),
	('order, quote, quotation, proposal', 'C_Order C_OrderLine', NULL),
	('backlog, backorder, undelivered, not delivered, late delivery', 'C_OrderLine C_Order', NULL),
	('revenue', 'C_Invoice Fact_Acct C_InvoiceLine', 'IsSOTrx = ''Y'''),
	('sales, turnover, sold, sell, best seller', 'C_Invoice C_InvoiceLine C_Order C_OrderLine', 'IsSOTrx = ''Y'''),
	('purchase, buy, bought, spend, spent, procurement', 'C_Invoice C_InvoiceLine C_Order C_OrderLine', 'IsSOTrx = ''N'''),
	('invoice, bill', 'C_Invoice C_InvoiceLine', NULL),
	('price paid, purchase price, price charged, selling price', 'C_InvoiceLine C_OrderLine M_Product_PO', NULL),
	('print, printout', 'C_Invoice_Header_v C_Order_Header_v AD_PrintFormat', NULL),
	('margin, markup, gross profit', 'C_InvoiceLine M_ProductPrice M_Cost', NULL),
	('discount', 'C_OrderLine C_InvoiceLine M_DiscountSchema', NULL),
	('credit memo, credit note, refund', 'C_Invoice C_DocType',
	 'C_DocType_ID IN (SELECT C_DocType_ID FROM C_DocType WHERE DocBaseType IN (''ARC'', ''APC''))'),
	('return, rma', 'M_RMA M_RMALine M_InOut', NULL),
	('vat, gst, sales tax, tax collected', 'C_InvoiceTax C_Tax', NULL),
	('tax', 'C_Tax C_InvoiceTax', NULL),
	('price, pricing, list price, expensive, cheap, cheapest', 'M_ProductPrice M_Product M_PriceList M_PriceList_Version', NULL),
	-- money
	('unpaid, outstanding, open item, open invoice, overdue, past due, owe, owed, debt, aging, ageing',
	 'C_Invoice RV_OpenItem', 'IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('open', 'RV_OpenItem C_Invoice C_Order', NULL),
	('receivable, debtor, dso', 'C_Invoice RV_OpenItem', 'IsSOTrx = ''Y'' AND IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('payable', 'C_Invoice RV_OpenItem', 'IsSOTrx = ''N'' AND IsPaid = ''N'' AND DocStatus IN (''CO'', ''CL'')'),
	('payment, pay, paid, cheque, remittance', 'C_Payment C_AllocationLine C_Invoice', NULL),
	('cash flow, net cash, inflow, outflow', 'C_Payment C_Payment_v C_BankStatementLine', NULL),
	('collection, collected, cash received', 'C_Payment', 'IsReceipt = ''Y'''),
	('settled, allocated, write-off, written off', 'C_AllocationLine C_AllocationHdr C_Payment', NULL),
	('instalment, installment', 'C_InvoicePaySchedule C_PaySchedule', NULL),
	('bank, reconcile, reconciliation', 'C_BankAccount C_BankStatement C_BankStatementLine', NULL),
	('petty cash', 'C_Cash C_CashLine', NULL),
	('exchange rate, fx, forex, convert', 'C_Conversion_Rate C_Currency', NULL),
	('reminder', 'C_DunningRun C_DunningRunEntry', NULL),
	-- the books
	('ledger, gl, posting, debit, balance sheet, profit, loss, income, earnings, expense, equity, liability',
	 'Fact_Acct C_ElementValue', NULL),
	('trial balance, account balance', 'Fact_Acct RV_Fact_Acct Fact_Acct_Balance', NULL),
	('chart of accounts, account', 'C_ElementValue Fact_Acct', NULL),
	('journal, accrual', 'GL_Journal GL_JournalLine', NULL),
	('fiscal, period, closing', 'C_Period C_PeriodControl C_Year', NULL),
	('fixed asset, depreciation', 'A_Asset A_Depreciation_Exp', NULL),
	('timesheet, expense report, hours worked', 'S_TimeExpense S_TimeExpenseLine', NULL),
	-- goods
	('product, item, article, sku, goods, catalog, catalogue', 'M_Product', NULL),
	('category, product group, product family', 'M_Product_Category', NULL),
	('stock, inventory, on hand, availability', 'M_StorageOnHand M_Product M_Transaction M_Warehouse', NULL),
	('reserved, on order', 'M_StorageReservation C_OrderLine', NULL),
	('reorder, restock, minimum stock, safety stock', 'M_Replenish M_StorageOnHand', NULL),
	('stock movement, stock history, stock ledger', 'M_Transaction M_Movement', NULL),
	('transfer', 'M_Movement M_MovementLine C_BankTransfer', NULL),
	('stocktake, stock count, cycle count, shrinkage', 'M_Inventory M_InventoryLine', NULL),
	('bin, shelf, aisle', 'M_Locator', NULL),
	('batch, serial number, lot, expiry', 'M_AttributeSetInstance M_Lot', NULL),
	('shipment, ship, delivery, deliver, dispatch', 'M_InOut M_InOutLine C_OrderLine', 'IsSOTrx = ''Y'''),
	('goods receipt, material receipt, received', 'M_InOut M_InOutLine', 'IsSOTrx = ''N'''),
	('three-way match', 'M_MatchPO M_MatchInv', NULL),
	('carrier', 'M_Shipper', NULL),
	('cost, valuation, cogs', 'M_Cost M_CostDetail', NULL),
	('bom, bill of materials, component, recipe, kit, ingredient, subassembly', 'PP_Product_BOM PP_Product_BOMLine M_Product_BOM M_Product', NULL),
	('manufacturing, work order, assembly', 'M_Production PP_Order', NULL)
$$;

CREATE TABLE vocabulary (
	term		text,
	table_name	text,
	filter		text,
	PRIMARY KEY (term, table_name)
);
SELECT pg_extension_config_dump('vocabulary', '');

CREATE FUNCTION add_term(term text, table_name text, filter text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	added ai_gateway.vocabulary;
BEGIN
	PERFORM ai_gateway.enter_erp(), ai_gateway.require_given(nullif(btrim(term), ''), 'term');
	INSERT INTO ai_gateway.vocabulary VALUES (lower(btrim(term)), ai_gateway.find_table(table_name), filter)
		ON CONFLICT ON CONSTRAINT vocabulary_pkey DO UPDATE SET filter = excluded.filter
	RETURNING * INTO added;
	PERFORM ai_gateway.record('add_term', to_jsonb(added));
END
$$;

CREATE FUNCTION remove_term(term text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	DELETE FROM ai_gateway.vocabulary v WHERE v.term = lower(btrim(remove_term.term));
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('undefined_object', format('no term "%s" has been added', term), 'The table ai_gateway.vocabulary lists them.');
	END IF;
	PERFORM ai_gateway.record('remove_term', jsonb_build_object('term', term));
END
$$;

-- ai_list_tables: from business words to tables.
--
-- The search is of the live dictionary, on which we may put no index.  So a
-- regular expression first picks the texts that hold one of the stems, and only
-- those are parsed.

CREATE FUNCTION ai_list_tables(search text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL,
							   role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_list_tables IS $$Find the tables for a question. Start here. A hit's filter selects the rows that the words mean.
search: Business words, such as "unpaid customer invoices".$$;

-- How words of the caller's language are stemmed.
CREATE FUNCTION call_stemmer() RETURNS regconfig
LANGUAGE sql STABLE
RETURN coalesce(
	'{"ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
	  "fi": "finnish", "fr": "french", "hu": "hungarian", "in": "indonesian", "it": "italian", "nl": "dutch",
	  "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish",
	  "tr": "turkish"}'::jsonb ->> left(call_language(), 2), 'simple')::regconfig;

CREATE FUNCTION stems(stemmer regconfig, words text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN tsvector_to_array(to_tsvector(stemmer, translate(words, '_/-', '   ')));

-- Matches every text that holds one of the stems.  A stemmer may change a
-- word's last letter, and drops accents.
CREATE FUNCTION stem_pattern(stems text[]) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN (SELECT string_agg(regexp_replace(CASE WHEN length(stem) > 3 THEN left(stem, -1) ELSE stem END, '\W', '.', 'g'), '|')
		  FROM unnest(stems) stem);

CREATE FUNCTION without_accents(words text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN regexp_replace(normalize(words, NFD), '[\u0300-\u036f]', '', 'g');

-- What the dictionary says of each table, so far as it matches the pattern.
CREATE FUNCTION table_texts(pattern text)
RETURNS TABLE (table_ids numeric[], tab_id numeric, weight float8, words text)
LANGUAGE sql STABLE AS $$
	WITH tabs AS (SELECT * FROM ad_tab WHERE isactive = 'Y')
	SELECT * FROM (
		SELECT ARRAY[ad_table_id], NULL::numeric, 1.0::float8, name::text FROM ad_table
		UNION ALL
		SELECT ARRAY[ad_table_id], NULL, 0.3, description FROM ad_table
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, CASE t.tablevel WHEN 0 THEN 0.9 ELSE 0.6 END,
			   CASE t.tablevel WHEN 0 THEN w.name ELSE w.name || ' ' || t.name END
		  FROM tabs t JOIN ad_window w USING (ad_window_id) WHERE w.isactive = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, 0.8, m.name
		  FROM tabs t JOIN ad_menu m USING (ad_window_id) JOIN ad_window w USING (ad_window_id)
		 WHERE t.tablevel = 0 AND m.isactive = 'Y' AND m.name <> w.name
		UNION ALL
		SELECT ARRAY[t.ad_table_id], NULL, 0.25, w.description FROM tabs t JOIN ad_window w USING (ad_window_id) WHERE t.tablevel = 0
		UNION ALL
		SELECT array_agg(ad_table_id), NULL, 0.25, name COLLATE "C" FROM ad_column GROUP BY 4
	) texts(table_ids, tab_id, weight, words)
	 WHERE words COLLATE "C" ~* pattern
$$;

CREATE FUNCTION translated_table_texts(pattern text, language text)
RETURNS TABLE (table_ids numeric[], tab_id numeric, weight float8, words text)
LANGUAGE sql STABLE AS $$
	SELECT * FROM (
		SELECT ARRAY[ad_table_id], NULL::numeric, 1.0::float8, name::text FROM ad_table_trl
		 WHERE ad_language = language AND istranslated = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, 0.9, w.name FROM ad_tab t JOIN ad_window_trl w USING (ad_window_id)
		 WHERE t.tablevel = 0 AND w.ad_language = language AND w.istranslated = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], NULL, 0.6, trl.name FROM ad_tab t JOIN ad_tab_trl trl USING (ad_tab_id)
		 WHERE trl.ad_language = language AND trl.istranslated = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, 0.8, trl.name
		  FROM ad_tab t JOIN ad_menu USING (ad_window_id) JOIN ad_menu_trl trl USING (ad_menu_id)
		 WHERE t.tablevel = 0 AND trl.ad_language = language AND trl.istranslated = 'Y'
		UNION ALL
		SELECT array_agg(c.ad_table_id), NULL, 0.25, trl.name FROM ad_column_trl trl JOIN ad_column c USING (ad_column_id)
		 WHERE trl.ad_language = language AND trl.istranslated = 'Y' GROUP BY 4
	) texts(table_ids, tab_id, weight, words)
	 WHERE CASE WHEN octet_length(words) = length(words) THEN words ELSE ai_gateway.without_accents(words) END ~* pattern
$$;

-- A text counts for more, the more of it the search accounts for.
CREATE FUNCTION dictionary_hits(search text)
RETURNS TABLE (table_id numeric, tab_id numeric, stem text, strength float8, matched integer, is_whole boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	stemmer		regconfig := ai_gateway.call_stemmer();
	english		text[] := (ai_gateway.stems('english', search))[:30];
	translated	text[] := (ai_gateway.stems(stemmer, search))[:30];
	language	text := ai_gateway.call_language();
	-- As arguments of the inlined functions, these would be computed for every text.
	english_pattern		text := ai_gateway.stem_pattern(english);
	translated_pattern	text := ai_gateway.without_accents(ai_gateway.stem_pattern(translated));
BEGIN
	RETURN QUERY
		WITH texts AS MATERIALIZED (
			SELECT t.*, ai_gateway.stems('english', words) AS has, english AS wanted
			  FROM ai_gateway.table_texts(english_pattern) t
			UNION ALL
			SELECT t.*, ai_gateway.stems(stemmer, words), translated
			  FROM ai_gateway.translated_table_texts(translated_pattern, language) t
			 WHERE language <> 'en_US')
		SELECT id, t.tab_id, s, t.weight * (0.3 + 0.7 * (cardinality(common)::float8 / cardinality(has)) ^ 2),
			   cardinality(common), common @> has
		  FROM texts t, LATERAL (SELECT ARRAY(SELECT h FROM unnest(has) h WHERE h = ANY (wanted)) OFFSET 0) c(common),
			   unnest(common) s, unnest(table_ids) id;
END
$$;

-- A longer term says more, and so does one that the administrator has added.
CREATE FUNCTION vocabulary_hits(search text) RETURNS TABLE (table_name text, strength float8, filter text)
LANGUAGE sql STABLE AS $$
	SELECT name, max(weight * sqrt(numnode(phrase))), (array_agg(filter))[1]
	  FROM (SELECT terms, term, name, 0.7 ^ (rank - 1), CASE rank WHEN 1 THEN filter END
			  FROM ai_gateway.stock_vocabulary(), string_to_table(terms, ', ') term,
				   string_to_table(tables, ' ') WITH ORDINALITY t(name, rank)
			UNION ALL
			SELECT term, term, table_name, 2, filter FROM ai_gateway.vocabulary) v(entry, term, name, weight, filter),
		   LATERAL (SELECT phraseto_tsquery('english', term)) p(phrase)
	 WHERE phrase @@ (SELECT to_tsvector('english', search))
	   AND (numnode(phrase) > 1 OR term !~ ' ' OR strpos(lower(search), term) > 0)	-- "on hand" is not "hand"
	 GROUP BY entry, name
$$;

-- Few questions are about the ERP's own machinery.
CREATE FUNCTION table_weight(table_name text, is_view text, has_window boolean) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN table_name ~* '_(trl|acct|vt?)$' AND table_name <> 'Fact_Acct' THEN 0.3
			WHEN table_name ~* '^(ad|asp|ws|exp|imp|cm|w|k|b|u)_' AND table_name NOT IN ('AD_User', 'AD_Org', 'AD_Role') THEN 0.5
			WHEN is_view = 'Y' OR NOT has_window THEN 0.7
			ELSE 1 END;

-- Readable or not, the best first.  A rare word counts for more than a common one.
CREATE FUNCTION ranked_tables(search text) RETURNS TABLE (table_id numeric, tab_id numeric, filter text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		WITH hits AS MATERIALIZED (SELECT * FROM ai_gateway.dictionary_hits(search)),
		by_dictionary AS (
			SELECT h.table_id, sum(strength * rarity) AS score
			  FROM (SELECT h.table_id, max(strength) AS strength, 1 / ln(2 + count(*) OVER (PARTITION BY stem) / 10.0)::float8 AS rarity
					  FROM hits h GROUP BY h.table_id, stem) h
			 GROUP BY 1),
		by_label AS (	-- a label of several words, which stand together in the search
			SELECT ad_table_id, 1.0::float8 AS score
			  FROM (SELECT ad_table_id, name FROM ad_table
					 WHERE ad_table_id IN (SELECT h.table_id FROM hits h WHERE is_whole AND matched > 1) OFFSET 0) t,
				   phraseto_tsquery('english', name) phrase
			 WHERE numnode(phrase) > 1 AND phrase @@ (SELECT to_tsvector('english', search))),
		by_tab AS (
			SELECT DISTINCT ON (h.table_id) h.table_id, h.tab_id, matched
			  FROM hits h WHERE h.tab_id IS NOT NULL AND is_whole
			 ORDER BY h.table_id, matched DESC, strength DESC, h.tab_id),
		by_vocabulary AS (
			SELECT table_name, sum(strength) AS score,
				   (array_agg(v.filter ORDER BY strength DESC, length(v.filter) DESC) FILTER (WHERE v.filter IS NOT NULL))[1] AS filter
			  FROM ai_gateway.vocabulary_hits(search) v GROUP BY 1),
		by_name AS (
			SELECT ad_table_id, max(CASE WHEN upper(tablename) = word THEN 10 ELSE 0.3 END)::float8 AS score
			  FROM ad_table, regexp_split_to_table(upper(search), '\W+') word
			 WHERE upper(tablename) = word OR (search !~ '\s' AND word <> '' AND strpos(upper(tablename), word) > 0)
			 GROUP BY 1)
		SELECT t.ad_table_id, CASE WHEN tab.matched > 1 OR v.filter IS NULL THEN tab.tab_id END, v.filter
		  FROM ad_table t
		  LEFT JOIN by_dictionary d ON d.table_id = t.ad_table_id
		  LEFT JOIN by_tab tab ON tab.table_id = t.ad_table_id
		  LEFT JOIN by_vocabulary v ON v.table_name = t.tablename
		  LEFT JOIN by_name n USING (ad_table_id)
		  LEFT JOIN by_label l USING (ad_table_id)
		 WHERE t.isactive = 'Y' AND coalesce(d.score, v.score, n.score) IS NOT NULL
		 ORDER BY coalesce(n.score, 0) + coalesce(v.score, 0)
				  + (coalesce(d.score, 0) + coalesce(l.score, 0))
					* ai_gateway.table_weight(t.tablename, t.isview, t.ad_window_id IS NOT NULL) DESC,
				  length(t.tablename), t.tablename;
END
$$;

CREATE FUNCTION table_entry(table_id numeric, tab_id numeric, filter text) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN json_build_object(
		'name', t.tablename, 'label', coalesce(trl.name, t.name), 'description', nullif(t.description, t.name),
		'window', CASE WHEN ai_gateway.can_open('window', w.ad_window_id::integer) THEN w.name END,
		'filter', ai_gateway.shown_sql(CASE WHEN tab_id IS NULL THEN filter ELSE tab.whereclause END))
	  FROM ad_table t
	  LEFT JOIN ad_table_trl trl ON trl.ad_table_id = t.ad_table_id AND trl.ad_language = ai_gateway.call_language()
	  LEFT JOIN ad_tab tab ON tab.ad_tab_id = tab_id
	  LEFT JOIN ad_window w ON w.ad_window_id = tab.ad_window_id
	 WHERE t.ad_table_id = table_id;
END
$$;

CREATE FUNCTION tool_list_tables(search text, top integer, skip integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	words		text := nullif(btrim(left(search, 1000), E' \t\n%*'), '');
	size		integer := ai_gateway.page_size(top, CASE WHEN words IS NULL THEN 50 ELSE 10 END);
	to_skip		integer := greatest(skip, 0);
	found		json[] := '{}';
	candidate	record;
BEGIN
	-- Only as many are put to the policy as fill the page.
	FOR candidate IN
		SELECT r.*, t.tablename
		  FROM (SELECT * FROM ai_gateway.ranked_tables(words) WITH ORDINALITY r WHERE words IS NOT NULL
				UNION ALL
				SELECT ad_table_id, NULL, NULL, 0 FROM ad_table WHERE isactive = 'Y' AND words IS NULL) r
		  JOIN ad_table t ON t.ad_table_id = r.table_id
		 ORDER BY r.ordinality, upper(t.tablename) COLLATE "C"
	LOOP
		CONTINUE WHEN ai_gateway.table_refusal(candidate.tablename) IS NOT NULL;
		to_skip := to_skip - 1;
		CONTINUE WHEN to_skip >= 0;
		IF cardinality(found) = size THEN
			RETURN json_build_object('tables', found, 'next_skip', greatest(skip, 0) + size);
		END IF;
		found := found || ai_gateway.table_entry(candidate.table_id, candidate.tab_id, candidate.filter);
	END LOOP;
	RETURN json_build_object('tables', found, 'note',
		CASE WHEN cardinality(found) = 0 THEN 'No table that you may read matches. Try other words, or leave out search.' END);
END
$$;

-- ai_describe_table.

CREATE FUNCTION ai_describe_table(table_name text, detail text DEFAULT NULL, columns text[] DEFAULT NULL,
								  top integer DEFAULT NULL, skip integer DEFAULT NULL,
								  role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_describe_table IS $$Get a table's columns, keys, child tables and conventions. Do this before you query it: never guess a column.
detail: "brief" (default), or "full" for labels, help, list values and rules.
columns: Only these, in full.$$;

CREATE FUNCTION wants_full_detail(detail text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF lower(btrim(detail)) NOT IN ('brief', 'full') THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('there is no detail "%s"', detail), 'Give "brief" or "full".');
	END IF;
	RETURN coalesce(lower(btrim(detail)) = 'full', false);
END
$$;

-- What a query would get wrong without knowing.
CREATE FUNCTION conventions(table_name text, pattern text, columns text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN array_remove(ARRAY[
	CASE WHEN 'IsSOTrx' = ANY (columns) THEN 'IsSOTrx is ''Y'' for sales and ''N'' for purchases; filter on it.' END,
	CASE WHEN 'IsReceipt' = ANY (columns) THEN 'IsReceipt is ''Y'' for money received and ''N'' for money paid.' END,
	CASE WHEN 'DocStatus' = ANY (columns) THEN 'Only DocStatus ''CO'' and ''CL'' count; the rest are drafts, voided or reversed.' END,
	CASE WHEN pattern = 'transaction_line' THEN 'Status, date and currency are those of the parent document; join it.' END,
	CASE WHEN table_name IN ('C_Invoice', 'C_InvoiceLine', 'C_InvoiceTax')
		 THEN 'Credit memos (C_DocType.DocBaseType ARC, APC) are stored positive; subtract them.' END,
	CASE WHEN table_name = 'Fact_Acct' THEN 'Filter on one C_AcctSchema_ID and PostingType ''A''; AmtAcctDr and AmtAcctCr are in its currency.'
		 WHEN 'C_Currency_ID' = ANY (columns) AND table_name <> 'C_Currency'
		 THEN 'Amounts are in C_Currency_ID; group by it, or use currencyConvert().' END,
	CASE WHEN 'IsActive' = ANY (columns) THEN 'Inactive rows (IsActive ''N'') are not filtered out.' END], NULL);

-- A reference's type goes without saying.
CREATE FUNCTION brief_column(c model_column) RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object(
	'name', c.name, 'type', CASE WHEN c.foreign_table IS NULL OR c.type = 'comma_list' THEN c.type END,
	'foreign_table', c.foreign_table, 'masked', nullif(c.is_masked, false), 'virtual', nullif(c.sql_type IS NULL, false));

CREATE FUNCTION full_column(m model_column) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN json_build_object(
		'name', m.name, 'label', coalesce(trl.name, c.name), 'description', coalesce(element.description, c.description),
		'help', coalesce(element.help, c.help), 'type', m.type, 'sql_type', m.sql_type,
		'length', CASE WHEN m.type IN ('text', 'list') THEN nullif(c.fieldlength, 0) END, 'mandatory', c.ismandatory = 'Y',
		'foreign_table', m.foreign_table,
		'foreign_key', CASE WHEN m.foreign_table IS NOT NULL THEN ai_gateway.referenced_key(m.name, m.reference_id, m.value_id, m.foreign_table) END,
		'values', CASE WHEN m.type IN ('list', 'comma_list', 'button') THEN ai_gateway.list_values(m.value_id) END,
		'validation_rule', (SELECT ai_gateway.shown_sql(code) FROM ad_val_rule WHERE ad_val_rule_id = c.ad_val_rule_id),
		'display_logic', (SELECT ai_gateway.shown_sql(f.displaylogic) FROM ad_tab tab JOIN ad_field f USING (ad_tab_id)
						   WHERE tab.ad_table_id = c.ad_table_id AND f.ad_column_id = c.ad_column_id AND f.displaylogic <> ''
						   ORDER BY tab.ad_window_id = t.ad_window_id DESC, tab.ad_tab_id LIMIT 1),
		'masked', nullif(m.is_masked, false), 'virtual', nullif(m.sql_type IS NULL, false),
		'computed_as', CASE WHEN NOT m.is_masked THEN ai_gateway.shown_sql(c.columnsql) END)
	  FROM ad_column c JOIN ad_table t USING (ad_table_id)
	  LEFT JOIN ad_column_trl trl ON trl.ad_column_id = c.ad_column_id AND trl.ad_language = ai_gateway.call_language()
	  LEFT JOIN ad_element_trl element ON element.ad_element_id = c.ad_element_id AND element.ad_language = ai_gateway.call_language()
	 WHERE c.ad_column_id = m.ad_column_id;
END
$$;

-- For a name that the table lacks, the query path raises the error, with its hint.
CREATE FUNCTION require_columns(table_name text, wanted text[], known text[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	unknown text := (SELECT min(w) FROM unnest(wanted) w WHERE lower(w) NOT IN (SELECT lower(k) FROM unnest(known) k));
BEGIN
	IF unknown IS NOT NULL THEN
		PERFORM ai_gateway.query(format('SELECT %I FROM %s LIMIT 0', left(unknown, 63), ai_gateway.sql_name(table_name)));
		PERFORM ai_gateway.fail('undefined_column', format('"%s" is not in the dictionary of %s', unknown, table_name), 'ai_describe_table() lists the columns.');
	END IF;
END
$$;

-- The entries of a list of names, without blanks and quotes; NULL if there are none.
CREATE FUNCTION names_in(list text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN (SELECT array_agg(name ORDER BY n) FROM unnest(list) WITH ORDINALITY l(entry, n), btrim(entry, E' \t\n"') name WHERE name <> '');

CREATE FUNCTION tool_describe_table(table_name text, detail text, columns text[], top integer, skip integer) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
	target	record := ai_gateway.readable_table(table_name);
	wanted	text[] := ai_gateway.names_in(columns);
	is_full	boolean := ai_gateway.wants_full_detail(detail);
	size	integer := ai_gateway.page_size(top, CASE WHEN is_full THEN 50 ELSE 150 END);
	pattern	text := ai_gateway.table_pattern(target.id);
	model	ai_gateway.model_column[] := ARRAY(SELECT c FROM ai_gateway.columns_of(target.id, target.name) c ORDER BY c.position);
	names	text[] := ARRAY(SELECT name FROM unnest(model));
BEGIN
	skip := least(greatest(skip, 0), 100000);
	IF wanted IS NOT NULL THEN
		PERFORM ai_gateway.require_columns(target.name, wanted, names);
		RETURN json_build_object('name', target.name, 'columns', ARRAY(
			SELECT ai_gateway.full_column(c) FROM unnest(model) c WHERE lower(c.name) IN (SELECT lower(w) FROM unnest(wanted) w)));
	END IF;

	RETURN json_build_object(
		'name', target.name, 'label', coalesce(trl.name, t.name), 'description', t.description,
		'help', CASE WHEN is_full OR length(t.help) <= 200 THEN t.help END,
		'access_level', ai_gateway.access_level_name(t.accesslevel), 'pattern', pattern,
		'key', ai_gateway.table_keys(target.id, target.name),
		'identifier', ARRAY(SELECT columnname FROM ad_column WHERE ad_table_id = target.id AND isidentifier = 'Y' ORDER BY seqno),
		'windows', ARRAY(SELECT CASE WHEN is_full THEN to_json(w) ELSE to_json(w.name) END FROM ai_gateway.windows_of(target.id) w
						  LIMIT CASE WHEN NOT is_full THEN 4 END),
		'children', ARRAY(SELECT ai_gateway.child_tables(target.name)),
		'notes', ai_gateway.conventions(target.name, pattern, names),
		'columns', ARRAY(SELECT CASE WHEN is_full THEN ai_gateway.full_column(c) ELSE ai_gateway.brief_column(c) END
						   FROM unnest(model[skip + 1 : skip + size]) c),
		'column_count', cardinality(model),
		'next_skip', CASE WHEN skip + size < cardinality(model) THEN skip + size END)
	  FROM ad_table t
	  LEFT JOIN ad_table_trl trl ON trl.ad_table_id = t.ad_table_id AND trl.ad_language = ai_gateway.call_language()
	 WHERE t.ad_table_id = target.id;
END
$$;

-- ai_search_windows and ai_describe_window.

CREATE FUNCTION ai_search_windows(search text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL,
								  role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_search_windows IS 'Find the ERP windows (screens) that your role can open.';

CREATE FUNCTION ai_describe_window(window_name text, tab text DEFAULT NULL,
								   role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_describe_window IS $$Get a window's tabs with their tables and filters, and the fields of one tab.
window_name: Its name or id.
tab: The tab whose fields you want; the first by default.$$;

CREATE TYPE window_tab AS (
	id				numeric,
	name			text,
	level			numeric,
	table_id		numeric,
	table_name		text,
	filter			text,
	order_by		text,
	parent_id		numeric,
	link_column		text,	-- holds the parent's parent_column
	parent_column	text
);

-- The tabs that the caller gets, in order.  A tab's parent is the nearest
-- earlier one a level up.  A tab with no link and no filter, as a product's
-- bills of materials may be, is linked by the column named after that parent.
CREATE FUNCTION tabs_of(window_id numeric) RETURNS SETOF window_tab
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		SELECT tab.ad_tab_id, coalesce(trl.name, tab.name)::text, tab.tablevel, tab.ad_table_id, shown.table_name,
			   tab.whereclause::text, tab.orderbyclause::text, parent.ad_tab_id, link.columnname::text,
			   coalesce((SELECT columnname FROM ad_column WHERE ad_column_id = tab.parent_column_id), link.columnname)::text
		  FROM ai_gateway.tabs_for_role(ai_gateway.login_variable('#AD_Role_ID')::integer) shown
		  JOIN ad_tab tab USING (ad_tab_id)
		  LEFT JOIN ad_tab_trl trl ON trl.ad_tab_id = tab.ad_tab_id AND trl.ad_language = ai_gateway.call_language()
		  LEFT JOIN LATERAL (
			SELECT p.ad_tab_id, t.tablename FROM ad_tab p JOIN ad_table t USING (ad_table_id)
			 WHERE p.ad_window_id = window_id AND p.isactive = 'Y' AND p.seqno < tab.seqno AND p.tablevel = tab.tablevel - 1
			 ORDER BY p.seqno DESC LIMIT 1) parent ON true
		  LEFT JOIN LATERAL (
			SELECT c.columnname
			  FROM (SELECT *, count(*) FILTER (WHERE isparent = 'Y') OVER () AS parents
					  FROM ad_column WHERE ad_table_id = tab.ad_table_id AND isactive = 'Y') c
			 WHERE parent.ad_tab_id IS NOT NULL
			   AND coalesce(c.ad_column_id = tab.ad_column_id,
							CASE c.parents WHEN 0 THEN tab.whereclause IS NULL AND c.iskey = 'N' AND c.columnname = parent.tablename || '_ID'
										   ELSE c.isparent = 'Y' AND (c.parents = 1 OR c.columnname = parent.tablename || '_ID') END)) link ON true
		 WHERE shown.ad_window_id = window_id AND ai_gateway.table_refusal(shown.table_name) IS NULL
		 ORDER BY tab.seqno, tab.ad_tab_id;
END
$$;

-- Those that the role can open and whose first tab the caller may read.
CREATE FUNCTION open_windows() RETURNS TABLE (id numeric, name text, base_name text, description text, table_name text, filter text)
LANGUAGE sql STABLE AS $$
	SELECT w.ad_window_id, coalesce(trl.name, w.name)::text, w.name::text, coalesce(trl.description, w.description)::text,
		   shown.table_name, first.whereclause::text
	  FROM ad_window w
	  LEFT JOIN ad_window_trl trl ON trl.ad_window_id = w.ad_window_id AND trl.ad_language = ai_gateway.call_language(),
		   LATERAL (SELECT ad_tab_id, whereclause FROM ad_tab
					 WHERE ad_window_id = w.ad_window_id AND isactive = 'Y' ORDER BY seqno LIMIT 1) first,
		   LATERAL (SELECT table_name FROM ai_gateway.tabs_for_role(ai_gateway.login_variable('#AD_Role_ID')::integer)
					 WHERE ad_tab_id = first.ad_tab_id LIMIT 1) shown
	 WHERE w.isactive = 'Y' AND ai_gateway.can_open('window', w.ad_window_id::integer)
	   AND ai_gateway.table_refusal(shown.table_name) IS NULL
$$;

-- How well a name and its other words fit a search; 0 for not at all.
CREATE FUNCTION fit(search text, name text, other_words text) RETURNS float8
LANGUAGE sql STABLE
RETURN (SELECT CASE WHEN search IS NULL THEN 1
					ELSE (strpos(lower(name), lower(search)) > 0)::integer / 10.0 + max(
						(SELECT count(*) FROM unnest(has) s WHERE s = ANY (wanted)) * (1 + 1.0 / greatest(cardinality(has), 1))
						+ (SELECT count(*) FROM unnest(stems(stemmer, other_words)) s WHERE s = ANY (wanted)) / 4.0) END
		  FROM (SELECT 'english'::regconfig UNION SELECT call_stemmer()) languages(stemmer),
			   stems(stemmer, left(search, 1000)) wanted, stems(stemmer, name) has);

-- A page of a list of JSON objects, as the fields of a result.
CREATE FUNCTION page_of(field text, entries json[], top integer, skip integer) RETURNS json
LANGUAGE sql IMMUTABLE
RETURN (SELECT json_build_object(field, entries[first + 1 : first + size],
								 'next_skip', CASE WHEN first + size < cardinality(entries) THEN first + size END)
		  FROM (VALUES (least(greatest(skip, 0), 100000), page_size(top, 20))) page(first, size));

CREATE FUNCTION tool_search_windows(search text, top integer, skip integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	search := nullif(btrim(search), '');
	RETURN ai_gateway.page_of('windows', ARRAY(
		SELECT json_build_object('id', id, 'name', name, 'description', description, 'table', w.table_name,
								 'filter', ai_gateway.shown_sql(w.filter))
		  FROM ai_gateway.open_windows() w
		  LEFT JOIN (SELECT table_name, sum(strength) AS strength FROM ai_gateway.vocabulary_hits(search) GROUP BY 1) v USING (table_name),
			   LATERAL (SELECT ai_gateway.fit(search, name, concat_ws(' ', nullif(base_name, name), description)) + coalesce(strength, 0) / 2) f(score)
		 WHERE score > 0 ORDER BY score DESC, name, id), top, skip);
END
$$;

-- A window that cannot be opened is not told from one that does not exist.
CREATE FUNCTION find_window(wanted text) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ids numeric[];
BEGIN
	wanted := lower(btrim(regexp_replace(wanted, '\s+', ' ', 'g'), ' "'));
	PERFORM ai_gateway.require_given(wanted, 'window_name');
	ids := ARRAY(SELECT ad_window_id FROM ad_window WHERE wanted IN (ad_window_id::text, lower(name))
				 UNION
				 SELECT ad_window_id FROM ad_window_trl WHERE ad_language = ai_gateway.call_language() AND wanted = lower(name));
	ids := ARRAY(SELECT id FROM ai_gateway.open_windows() WHERE id = ANY (ids) ORDER BY id);
	IF cardinality(ids) = 0 THEN
		PERFORM ai_gateway.fail('undefined_object', format('there is no window "%s" that you can open', wanted), concat(
			'Perhaps you meant "' || (ai_gateway.tool_search_windows(wanted, 1, 0) #>> '{windows,0,name}') || '". ',
			'ai_search_windows() finds windows.'));
	ELSIF cardinality(ids) > 1 THEN
		PERFORM ai_gateway.fail('ambiguous_parameter', format('several windows are named "%s"', wanted),
			format('Give one of the ids %s.', array_to_string(ids, ', ')));
	END IF;
	RETURN ids[1];
END
$$;

-- The first tab if none is named.
CREATE FUNCTION find_tab(window_id numeric, wanted text) RETURNS window_tab
LANGUAGE plpgsql STABLE AS $$
DECLARE
	tab ai_gateway.window_tab;
BEGIN
	SELECT t.* INTO tab FROM ai_gateway.tabs_of(window_id) t JOIN ad_tab base ON base.ad_tab_id = t.id
	 WHERE wanted IS NULL OR lower(btrim(wanted)) IN (t.id::text, lower(t.name), lower(base.name), lower(t.table_name))
	 ORDER BY base.seqno LIMIT 1;
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('undefined_object', format('the window has no tab "%s" that you may read', wanted),
			(SELECT format('Choose from %s.', string_agg(name, ', ')) FROM ai_gateway.tabs_of(window_id)));
	END IF;
	RETURN tab;
END
$$;

-- The fields that a tab shows, in order.  A field may refer elsewhere than its column.
CREATE FUNCTION fields_of(tab window_tab)
RETURNS TABLE (label text, model model_column, is_mandatory boolean, display_logic text, sort_no numeric)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	field record;
BEGIN
	FOR field IN
		SELECT coalesce(trl.name, f.name) AS label, m, f.ad_reference_id, f.ad_reference_value_id, f.displaylogic, f.sortno,
			   coalesce(f.ismandatory, c.ismandatory) = 'Y' AS is_mandatory, f.isencrypted = 'Y' OR f.obscuretype IS NOT NULL AS is_obscured
		  FROM ad_field f JOIN ai_gateway.columns_of(tab.table_id, tab.table_name) m USING (ad_column_id)
		  JOIN ad_column c USING (ad_column_id)
		  JOIN ad_role r ON r.ad_role_id = ai_gateway.login_variable('#AD_Role_ID')::numeric
		  LEFT JOIN ad_field_trl trl ON trl.ad_field_id = f.ad_field_id AND trl.ad_language = ai_gateway.call_language()
		 WHERE f.ad_tab_id = tab.id AND f.isactive = 'Y' AND f.isdisplayed = 'Y'
		   AND (f.isadvancedfield IS DISTINCT FROM 'Y' OR r.isaccessadvanced = 'Y')
		 ORDER BY f.seqno, f.ad_field_id
	LOOP
		model := field.m;
		model.is_masked := model.is_masked OR field.is_obscured;
		IF field.ad_reference_id IS NOT NULL THEN
			model.reference_id := field.ad_reference_id;
			model.value_id := coalesce(field.ad_reference_value_id, model.value_id);
			model.type := ai_gateway.type_name(model.reference_id);
			model.foreign_table := (SELECT target FROM ai_gateway.referenced_table(model.name, model.reference_id, model.value_id) target
									 WHERE ai_gateway.table_refusal(target) IS NULL);
		END IF;
		SELECT field.label, field.is_mandatory, field.displaylogic, field.sortno INTO label, is_mandatory, display_logic, sort_no;
		RETURN NEXT;
	END LOOP;
END
$$;

CREATE FUNCTION tool_describe_window(window_name text, tab text) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
	window_id	numeric := ai_gateway.find_window(window_name);
	chosen		ai_gateway.window_tab := ai_gateway.find_tab(window_id, tab);
	fields		json[] := ARRAY(
		SELECT json_build_object(
			'label', label, 'column', (model).name, 'type', (model).type, 'foreign_table', (model).foreign_table,
			'mandatory', nullif(is_mandatory, false), 'display_logic', ai_gateway.shown_sql(display_logic),
			'masked', nullif((model).is_masked, false), 'virtual', nullif((model).sql_type IS NULL, false))
		  FROM ai_gateway.fields_of(chosen));
BEGIN
	RETURN json_build_object(
		'id', window_id, 'name', coalesce(trl.name, w.name), 'description', coalesce(trl.description, w.description),
		'help', coalesce(trl.help, w.help), 'is_sales', w.issotrx = 'Y',
		'tabs', ARRAY(SELECT json_build_object('name', t.name, 'table', t.table_name, 'level', t.level,
											   'filter', ai_gateway.shown_sql(t.filter), 'link_column', t.link_column,
											   'fields', CASE WHEN t.id = chosen.id THEN fields END)
						FROM ai_gateway.tabs_of(window_id) t))
	  FROM ad_window w
	  LEFT JOIN ad_window_trl trl ON trl.ad_window_id = w.ad_window_id AND trl.ad_language = ai_gateway.call_language()
	 WHERE w.ad_window_id = window_id;
END
$$;

-- ai_model_metadata: the model, for use offline.  export_formats.sql has EDMX and OpenAPI.

CREATE FUNCTION ai_model_metadata(format text DEFAULT NULL, include_tables text[] DEFAULT NULL,
								  exclude_tables text[] DEFAULT NULL, etag text DEFAULT NULL,
								  role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_model_metadata IS $$Export the model of the tables that you may read.
format: "json" (default), "edmx", "openapi", or "etags" for each table's etag alone.
include_tables: Names, in which * stands for anything.
etag: That of an earlier export; if it still holds, nothing else is sent.
audience: host$$;

CREATE FUNCTION like_patterns(patterns text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN (SELECT array_agg(translate(regexp_replace(upper(btrim(pattern)), '([\\_])', '\\\1', 'g'), '*?', '%_'))
		  FROM unnest(names_in(patterns)) entry, string_to_table(entry, ',') pattern);

CREATE TYPE exported_table AS (name text, model jsonb, etag text);

CREATE FUNCTION exported_columns(table_id numeric, table_name text) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN coalesce(jsonb_agg(jsonb_build_object(
		'name', m.name, 'label', coalesce(trl.name, c.name), 'description', c.description, 'type', m.type, 'sqlType', m.sql_type,
		'length', CASE WHEN m.type IN ('text', 'list') THEN nullif(c.fieldlength, 0) END, 'mandatory', c.ismandatory = 'Y',
		'parent', nullif(c.isparent = 'Y', false), 'identifier', nullif(c.isidentifier = 'Y', false), 'foreignTable', m.foreign_table,
		'foreignKey', CASE WHEN m.foreign_table IS NOT NULL THEN ai_gateway.referenced_key(m.name, m.reference_id, m.value_id, m.foreign_table) END,
		'values', CASE WHEN m.type IN ('list', 'comma_list') THEN ai_gateway.list_values(m.value_id) END,
		'masked', nullif(m.is_masked, false), 'virtual', nullif(m.sql_type IS NULL, false)) ORDER BY m.position), '[]')
	  FROM ai_gateway.columns_of(table_id, table_name) m
	  JOIN ad_column c ON c.ad_column_id = m.ad_column_id AND c.ad_table_id = table_id
	  LEFT JOIN ad_column_trl trl ON trl.ad_column_id = c.ad_column_id AND trl.ad_language = ai_gateway.call_language();
END
$$;

-- A table's etag is a hash of all that is exported of it.
CREATE FUNCTION exported_tables(included text[], excluded text[]) RETURNS SETOF exported_table
LANGUAGE sql STABLE AS $$
	WITH models AS MATERIALIZED (
		SELECT t.tablename::text AS name, jsonb_strip_nulls(jsonb_build_object(
			'id', t.ad_table_id, 'label', coalesce(trl.name, t.name), 'description', t.description,
			'accessLevel', ai_gateway.access_level_name(t.accesslevel), 'pattern', ai_gateway.table_pattern(t.ad_table_id),
			'defaultWindowId', CASE WHEN ai_gateway.can_open('window', t.ad_window_id::integer) THEN t.ad_window_id END,
			'key', ai_gateway.table_keys(t.ad_table_id, t.tablename),
			'columns', ai_gateway.exported_columns(t.ad_table_id, t.tablename),
			'windows', ARRAY(SELECT w FROM ai_gateway.windows_of(t.ad_table_id) w))) AS model
		  FROM ad_table t
		  LEFT JOIN ad_table_trl trl ON trl.ad_table_id = t.ad_table_id AND trl.ad_language = ai_gateway.call_language()
		 WHERE t.isactive = 'Y' AND coalesce(upper(t.tablename) LIKE ANY (included), true)
		   AND NOT coalesce(upper(t.tablename) LIKE ANY (excluded), false) AND ai_gateway.table_refusal(t.tablename) IS NULL)
	SELECT name, model, left(encode(sha256(convert_to(model::text, 'UTF8')), 'hex'), 16) FROM models ORDER BY name COLLATE "C"
$$;

CREATE FUNCTION exported_patterns(tables exported_table[]) RETURNS json
LANGUAGE sql STABLE
RETURN (SELECT json_object_agg(pattern, json_build_object('description', description,
									'tables', ARRAY(SELECT name FROM unnest(tables) WHERE model ->> 'pattern' = pattern)))
		  FROM (VALUES ('document', 'A header with a DocStatus; it counts once that is CO or CL.'),
					   ('transaction_line', 'Belongs to a document, whose status, date and currency it shares.'),
					   ('master_data', 'A named thing that documents refer to.'),
					   ('translation', 'The texts of another table, one row for each AD_Language.'),
					   ('view', 'Computed from other tables.'),
					   ('other', 'Links, balances, logs and settings.')) patterns(pattern, description));

CREATE FUNCTION tool_model_metadata(format text, include_tables text[], exclude_tables text[], etag text) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
	kind	text := coalesce(lower(btrim(format)), 'json');
	version	text := (SELECT btrim(releaseno) FROM ad_system LIMIT 1);
	tables	ai_gateway.exported_table[];
	tag		text;
BEGIN
	IF kind NOT IN ('json', 'edmx', 'openapi', 'etags') THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('there is no format "%s"', format), 'Give json, edmx, openapi or etags.');
	END IF;
	tables := ARRAY(SELECT t FROM ai_gateway.exported_tables(ai_gateway.like_patterns(include_tables), ai_gateway.like_patterns(exclude_tables)) t);
	SELECT left(encode(sha256(convert_to(concat(kind, version, string_agg(t.name || t.etag, '')), 'UTF8')), 'hex'), 16)
	  INTO tag FROM unnest(tables) t;

	IF tag = btrim(regexp_replace(etag, '^\s*W/', ''), ' "') THEN
		RETURN json_build_object('format', kind, 'etag', tag, 'not_modified', true);
	ELSIF kind = 'edmx' THEN
		RETURN json_build_object('format', kind, 'etag', tag, 'document', ai_gateway.as_edmx(tables));
	ELSIF kind = 'openapi' THEN
		RETURN json_build_object('format', kind, 'etag', tag, 'document', ai_gateway.as_openapi(tables, version));
	END IF;
	RETURN json_build_object(
		'format', kind, 'etag', tag, 'generatedAt', date_trunc('second', now()), 'idempiereVersion', version,
		'tables', (SELECT coalesce(json_object_agg(t.name, CASE kind WHEN 'json' THEN t.model || jsonb_build_object('etag', t.etag)
																	 ELSE to_jsonb(t.etag) END), '{}') FROM unnest(tables) t),
		'patterns', CASE kind WHEN 'json' THEN ai_gateway.exported_patterns(tables) END);
END
$$;

-- The exported model as OData 4 EDMX and as OpenAPI 3 schemas.
--
-- Both describe rows as a query returns them, so virtual columns are left out,
-- and flags are the strings Y and N.

CREATE FUNCTION is_identifier(name text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN name COLLATE "C" ~ '^[A-Za-z_]\w*$';

CREATE FUNCTION stored_columns(tables exported_table[])
RETURNS TABLE (table_name text, n bigint, name text, is_key boolean, is_required boolean, is_parent boolean, edm_type text,
			   length integer, foreign_table text, foreign_key text, entry jsonb)
LANGUAGE sql IMMUTABLE AS $$
	SELECT t.name, n, c ->> 'name', t.keys ? (c ->> 'name'), (c -> 'mandatory')::boolean AND NOT c ? 'masked', c ? 'parent',
		   CASE WHEN c ->> 'sqlType' IN ('numeric', 'integer', 'bigint') AND c ->> 'type' IN ('id', 'integer') THEN 'Int64'
				WHEN c ->> 'sqlType' IN ('numeric', 'integer', 'bigint', 'double precision') THEN 'Decimal'
				WHEN c ->> 'sqlType' LIKE 'timestamp%' THEN 'DateTimeOffset'
				WHEN c ->> 'sqlType' = 'date' THEN 'Date'
				WHEN c ->> 'sqlType' = 'uuid' THEN 'Guid'
				WHEN c ->> 'sqlType' = 'bytea' THEN 'Binary'
				ELSE 'String' END,
		   CASE WHEN NOT c ? 'masked' THEN (c -> 'length')::integer END,
		   CASE WHEN c ->> 'type' <> 'comma_list' THEN c ->> 'foreignTable' END, c ->> 'foreignKey', c
	  FROM (SELECT name, model -> 'key' AS keys, model -> 'columns' AS columns FROM unnest(tables) OFFSET 0) t,
		   jsonb_array_elements(t.columns) WITH ORDINALITY e(c, n)
	 WHERE c ? 'sqlType' AND ai_gateway.is_identifier(t.name) AND ai_gateway.is_identifier(c ->> 'name')
$$;

-- Only identifiers and numbers go into the XML, so nothing in it needs escaping.
-- A table without a key is a complex type, and is in no entity set.
CREATE FUNCTION as_edmx(tables exported_table[]) RETURNS text
LANGUAGE sql IMMUTABLE SET enable_nestloop = off AS $$
	WITH columns AS MATERIALIZED (SELECT * FROM ai_gateway.stored_columns(tables)),
	types AS MATERIALIZED (
		SELECT table_name, string_agg(format('<PropertyRef Name="%s"/>', name), '' ORDER BY n) FILTER (WHERE is_key) AS key,
			   string_agg(concat(E'\n<Property Name="', name, '" Type="Edm.', edm_type, '"',
								 CASE WHEN is_key OR is_required THEN ' Nullable="false"' END,
								 CASE edm_type WHEN 'String' THEN ' MaxLength="' || length::text || '"' WHEN 'Decimal' THEN ' Scale="variable"' END,
								 '/>'), '' ORDER BY n) AS properties
		  FROM columns GROUP BY 1),
	links AS MATERIALIZED (
		SELECT c.* FROM columns c
		  JOIN columns target ON target.table_name = c.foreign_table AND target.name = c.foreign_key AND target.edm_type = c.edm_type
		  JOIN types ON types.table_name = c.foreign_table AND types.key IS NOT NULL),
	navigations AS (
		SELECT DISTINCT ON (table_name, name) *
		  FROM (SELECT table_name, name || '_Ref' AS name, foreign_table AS target,
					   format('Type="iDempiere.%s"><ReferentialConstraint Property="%s" ReferencedProperty="%s"/></NavigationProperty>',
							  foreign_table, name, foreign_key) AS rest
				  FROM links
				UNION ALL
				SELECT foreign_table, table_name, table_name, format('Type="Collection(iDempiere.%s)"/>', table_name)
				  FROM links JOIN types USING (table_name) WHERE is_parent AND key IS NOT NULL AND table_name <> foreign_table) candidate
		 WHERE NOT EXISTS (SELECT FROM columns c WHERE c.table_name = candidate.table_name AND c.name = candidate.name)),
	navigable AS (
		SELECT table_name, string_agg(format(E'\n<NavigationProperty Name="%s" %s', name, rest), '' ORDER BY name) AS properties,
			   string_agg(format(E'\n<NavigationPropertyBinding Path="%s" Target="%s"/>', name, target), '' ORDER BY name) AS bindings
		  FROM navigations GROUP BY 1)
	SELECT concat(
		E'<?xml version="1.0" encoding="UTF-8"?>\n<edmx:Edmx Version="4.0" xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx">\n',
		'<edmx:DataServices><Schema Namespace="iDempiere" xmlns="http://docs.oasis-open.org/odata/ns/edm">',
		string_agg(format(E'\n<%1$sType Name="%2$s">%3$s%4$s%5$s\n</%1$sType>', CASE WHEN key IS NULL THEN 'Complex' ELSE 'Entity' END,
						  table_name, '<Key>' || key || '</Key>', types.properties, navigable.properties), '' ORDER BY table_name),
		E'\n<EntityContainer Name="Container">'
		|| string_agg(format(E'\n<EntitySet Name="%1$s" EntityType="iDempiere.%1$s">%2$s</EntitySet>', table_name, bindings), ''
					  ORDER BY table_name) FILTER (WHERE key IS NOT NULL) || E'\n</EntityContainer>',
		E'\n</Schema></edmx:DataServices></edmx:Edmx>\n')
	  FROM types LEFT JOIN navigable USING (table_name)
$$;

CREATE FUNCTION as_openapi(tables exported_table[], version text) RETURNS json
LANGUAGE sql IMMUTABLE AS $$
	WITH schemas AS (
		SELECT table_name, array_agg(name ORDER BY n) FILTER (WHERE is_required) AS required,
			   json_object_agg(name, json_build_object(
				'type', CASE edm_type WHEN 'Int64' THEN 'integer' WHEN 'Decimal' THEN 'number' WHEN 'Binary' THEN 'object' ELSE 'string' END,
				'format', CASE edm_type WHEN 'Int64' THEN 'int64' WHEN 'DateTimeOffset' THEN 'date-time-local' WHEN 'Date' THEN 'date'
										WHEN 'Guid' THEN 'uuid' END,
				'title', entry -> 'label', 'description', entry -> 'description', 'nullable', nullif(NOT is_required, false),
				'maxLength', CASE edm_type WHEN 'String' THEN length END,
				'enum', CASE WHEN entry ? 'masked' OR edm_type <> 'String' THEN NULL
							 WHEN entry ->> 'type' = 'Y/N' THEN '{Y,N}'
							 WHEN entry ->> 'type' = 'list' THEN (SELECT array_agg(value) FROM jsonb_object_keys(entry -> 'values') value) END,
				'x-foreign-table', foreign_table, 'x-masked', entry -> 'masked') ORDER BY n) AS properties
		  FROM ai_gateway.stored_columns(tables) GROUP BY 1)
	SELECT json_build_object(
		'openapi', '3.0.3', 'info', json_build_object('title', 'iDempiere', 'version', coalesce(version, 'unknown')), 'paths', '{}'::json,
		'components', json_build_object('schemas', coalesce(json_object_agg(table_name, json_build_object(
			'type', 'object', 'title', t.model -> 'label', 'description', t.model -> 'description', 'x-etag', t.etag,
			'required', required, 'properties', properties) ORDER BY table_name), '{}')))
	  FROM schemas JOIN unnest(tables) t ON t.name = table_name
$$;

-- ai_search_records: from OData's options to one SELECT.  dictionary/odata.c parses filters.

CREATE FUNCTION ai_search_records(table_name text, filter text DEFAULT NULL, columns text DEFAULT NULL,
								  order_by text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL,
								  expand text DEFAULT NULL,
								  role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_search_records IS $$Read one table with OData options. For joins and totals, use ai_secure_query.
filter: As in: DocStatus eq 'CO' and contains(Name,'Oak')
columns: Names with commas between them.
order_by: As in: Created desc
expand: References or child tables, as in: C_BPartner_ID($select=Name),C_OrderLine($top=5)$$;

CREATE FUNCTION odata_filter(filter text, alias text, key text, uuid_column text, params_before integer,
							 OUT condition text, OUT params jsonb)
LANGUAGE c IMMUTABLE
AS 'MODULE_PATHNAME', 'aig_odata_filter';

CREATE FUNCTION odata_split(list text, separator "char") RETURNS text[]
LANGUAGE c IMMUTABLE STRICT
AS 'MODULE_PATHNAME', 'aig_odata_split';

-- The options of one level: the table itself, or something expanded.
CREATE TYPE odata_options AS (filter text, "select" text, orderby text, top integer, skip integer, expand text);

CREATE FUNCTION odata_error(message text, hint text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	PERFORM ai_gateway.fail('syntax_error', message, hint);
END
$$;

CREATE FUNCTION parse_odata_options(list text) RETURNS odata_options
LANGUAGE plpgsql STABLE AS $$
DECLARE
	option	text;
	parts	text[];
	options	jsonb := '{}';
BEGIN
	FOREACH option IN ARRAY coalesce(ai_gateway.odata_split(list, ';'), '{}') LOOP
		CONTINUE WHEN option !~ '\S';
		parts := regexp_match(option, '^\s*\$?(filter|select|orderby|top|skip|expand)\s*=(.*)$', 'i');
		IF parts IS NULL OR options ? lower(parts[1]) OR (lower(parts[1]) IN ('top', 'skip') AND parts[2] !~ '^\s*\d{1,9}\s*$') THEN
			PERFORM ai_gateway.odata_error(format('the option "%s" is unknown, malformed or repeated', btrim(option)),
				'Write options as in: C_OrderLine($select=Line,QtyOrdered;$filter=Line gt 10;$orderby=Line desc;$top=5;$skip=0).');
		END IF;
		options := options || jsonb_build_object(lower(parts[1]), parts[2]);
	END LOOP;
	RETURN jsonb_populate_record(NULL::ai_gateway.odata_options, options);
END
$$;

-- A column as the dictionary spells it.  An unknown one is left for the query path to refuse.
CREATE FUNCTION odata_column(wanted text, model model_column[], keys text[], table_name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF wanted !~ '^\w{1,63}$' THEN
		PERFORM ai_gateway.odata_error(format('"%s" is not the name of a column', wanted), 'List columns with commas between them.');
	END IF;
	RETURN coalesce((SELECT name FROM unnest(model) WHERE lower(name) = lower(wanted)),
					CASE WHEN lower(wanted) = 'id' AND cardinality(keys) = 1 THEN keys[1]
						 WHEN lower(wanted) = 'uid' THEN table_name || '_UU' END, wanted);
END
$$;

-- Beside nested rows the gate cannot cut a long text, so the query does.
CREATE FUNCTION odata_value(alias text, column_name text, model model_column[], cut boolean) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT CASE WHEN cut AND EXISTS (SELECT FROM unnest(model) WHERE name = column_name AND sql_type IN ('text'::regtype, 'varchar'::regtype))
				THEN (SELECT format('CASE WHEN length(%1$s) > %2$s THEN left(%1$s, %2$s - 3) || ''...'' ELSE %1$s END', value, max_value_chars)
						FROM ai_gateway.agent WHERE agent_id = (ai_gateway.this_call()).agent_id)
				ELSE value END
	  FROM concat(alias, '.', ai_gateway.sql_name(column_name)) value
$$;

-- What an entry of $expand names: a reference of this table, or a table that refers to it.
CREATE FUNCTION odata_link(wanted text, table_name text, model model_column[],
						   OUT target text, OUT target_column text, OUT own_column text, OUT is_child boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	child	record;
	links	ai_gateway.model_column[];
	link	ai_gateway.model_column;
BEGIN
	SELECT * INTO link FROM unnest(model) WHERE lower(wanted) IN (lower(name), lower(name) || '_ref') OR lower(name) = lower(wanted) || '_id';
	is_child := NOT FOUND;
	IF is_child THEN
		child := ai_gateway.readable_table(split_part(wanted, '.', 1));
		links := ARRAY(SELECT c FROM ai_gateway.columns_of(child.id, child.name) c
						WHERE c.foreign_table = table_name AND c.sql_type IS NOT NULL AND c.type <> 'comma_list'
						  AND split_part(lower(wanted), '.', 2) IN ('', lower(c.name))
						ORDER BY c.name = table_name || '_ID' DESC);
		link := links[1];
		IF link IS NULL OR (cardinality(links) > 1 AND link.name <> table_name || '_ID') THEN
			PERFORM ai_gateway.odata_error(format('"%s" does not name one column that refers to %s', wanted, table_name),
				'Name a child table, and after a dot its link if it has several, as in C_Order.Bill_BPartner_ID.');
		END IF;
		SELECT child.name, link.name, ai_gateway.referenced_key(link.name, link.reference_id, link.value_id, table_name)
		  INTO target, target_column, own_column;
	ELSIF link.type <> 'comma_list' THEN
		SELECT link.foreign_table, ai_gateway.referenced_key(link.name, link.reference_id, link.value_id, link.foreign_table), link.name
		  INTO target, target_column, own_column;
	END IF;

	IF target IS NULL OR target_column IS NULL OR own_column IS NULL THEN
		PERFORM ai_gateway.odata_error(format('"%s" does not refer to a table that you may read', wanted),
			'ai_describe_table() gives each column''s foreign_table.');
	END IF;
END
$$;

-- The SELECT for one level.  "params" gains the literals of its filters, and
-- "expansions" counts those of all levels.
CREATE FUNCTION odata_select(table_name text, options odata_options, link text, depth integer,
							 INOUT params jsonb, INOUT expansions integer, OUT sql text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target		record := ai_gateway.readable_table(table_name);
	model		ai_gateway.model_column[] := ARRAY(SELECT c FROM ai_gateway.columns_of(target.id, target.name) c ORDER BY c.position);
	keys		text[] := ai_gateway.table_keys(target.id, target.name);
	alias		text := CASE depth WHEN 0 THEN ai_gateway.sql_name(target.name) ELSE 'level' || depth::text END;
	names		text[];
	nested		jsonb := '{}';	-- the subquery for each name that is expanded
	ordering	text[] := '{}';
	condition	text;
	entry		text;
	parts		text[];
	step		record;
	inner_level	record;
BEGIN
	IF btrim(options."select") NOT IN ('', '*') THEN
		names := ARRAY(SELECT ai_gateway.odata_column(name, model, keys, target.name)
						 FROM unnest(ai_gateway.names_in(string_to_array(options."select", ','))) name);
	ELSE
		names := ARRAY(SELECT name FROM unnest(model) WHERE sql_type <> 'bytea'::regtype AND NOT is_masked);
	END IF;

	IF options.filter ~ '\S' THEN
		step := ai_gateway.odata_filter(options.filter, alias, CASE cardinality(keys) WHEN 1 THEN keys[1] END, target.name || '_UU',
										jsonb_array_length(params));
		condition := step.condition;
		params := params || step.params;
	END IF;

	FOREACH entry IN ARRAY coalesce(ai_gateway.names_in(string_to_array(options.orderby, ',')), '{}') LOOP
		parts := regexp_match(entry, '^(.*?)(?:\s+(asc|desc))?$', 'i');
		ordering := ordering || format('%s.%s %s', alias, ai_gateway.sql_name(ai_gateway.odata_column(parts[1], model, keys, target.name)), parts[2]);
	END LOOP;
	ordering := ordering || ARRAY(SELECT alias || '.' || ai_gateway.sql_name(name) FROM unnest(model)
								   WHERE name = ANY (keys) AND sql_type IS NOT NULL AND NOT is_masked);

	FOREACH entry IN ARRAY coalesce(ai_gateway.names_in(ai_gateway.odata_split(options.expand, ',')), '{}') LOOP
		parts := regexp_match(entry, '^([\w.]+)\s*(?:\((.*)\))?$');
		expansions := expansions + 1;
		IF parts IS NULL THEN
			PERFORM ai_gateway.odata_error(format('"%s" cannot be expanded', entry), 'Write it as in: C_OrderLine($select=Line).');
		ELSIF depth = 3 OR expansions > 20 THEN
			PERFORM ai_gateway.fail('program_limit_exceeded', 'expand goes more than 3 deep, or has more than 20 entries', 'Use ai_secure_query.');
		END IF;
		step := ai_gateway.odata_link(parts[1], target.name, model);
		inner_level := ai_gateway.odata_select(step.target, ai_gateway.parse_odata_options(parts[2]),
			format('level%s.%s = %s.%s', depth + 1, ai_gateway.sql_name(step.target_column), alias, ai_gateway.sql_name(step.own_column)),
			depth + 1, params, expansions);
		SELECT inner_level.params, inner_level.expansions INTO params, expansions;

		entry := CASE WHEN NOT step.is_child THEN step.own_column WHEN parts[1] ~ '\.' THEN step.target || '.' || step.target_column ELSE step.target END;
		IF nested ? entry THEN
			PERFORM ai_gateway.odata_error(format('"%s" is expanded twice', entry), 'Expand it once, with all of its options.');
		END IF;
		names := CASE WHEN entry = ANY (names) THEN names ELSE names || entry END;
		nested := nested || jsonb_build_object(entry, format(
			CASE WHEN step.is_child THEN 'to_json(ARRAY(SELECT expanded FROM (%s) expanded))' ELSE '(SELECT to_json(expanded) FROM (%s) expanded LIMIT 1)' END,
			inner_level.sql));
	END LOOP;

	sql := concat(
		'SELECT ', (SELECT string_agg(format('%s AS %I', coalesce(nested ->> name, ai_gateway.odata_value(alias, name, model, expansions > 0)), name), ', ')
					  FROM unnest(names) name),
		' FROM ', ai_gateway.sql_name(target.name), ' ', alias, ai_gateway.where_clause(link, condition),
		' ORDER BY ' || nullif(array_to_string(ordering, ', '), ''), ' LIMIT ' || options.top::text, ' OFFSET ' || options.skip::text);
END
$$;

CREATE FUNCTION tool_search_records(table_name text, filter text, columns text, order_by text, top integer, skip integer, expand text)
RETURNS statement
LANGUAGE plpgsql STABLE AS $$
DECLARE
	built record;
BEGIN
	IF top < 0 OR skip < 0 THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'top and skip cannot be negative', 'Leave them out for the first page.');
	END IF;
	built := ai_gateway.odata_select(table_name, ROW(filter, translate(columns, '{}[]', ''), order_by, CASE top WHEN 0 THEN 0 END, skip, expand),
									 NULL, 0, '[]', 0);
	RETURN ROW(built.sql, built.params, top, built.expansions > 0, NULL::json);
END
$$;

-- ai_record_context: a record as its window shows it.
--
-- Every value comes down the query path, a referenced row's name too.  So a row
-- that the caller cannot see has no name.

CREATE FUNCTION ai_record_context(window_name text, record_id integer DEFAULT NULL, record_uu text DEFAULT NULL,
								  top integer DEFAULT NULL,
								  role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_record_context IS $$Get one record as its window shows it: labels, names in place of ids, and the rows of its child tabs.
record_uu: Its UUID, in place of record_id.
top: Rows of each child tab; 20 by default.$$;

-- The columns that name a row of the table that a column refers to.
CREATE FUNCTION naming_columns(m model_column) RETURNS SETOF model_column
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target	record := ai_gateway.readable_table(m.foreign_table);
	chosen	record;
BEGIN
	SELECT r.ad_display, r.isvaluedisplayed = 'Y' AS with_value INTO chosen FROM ad_ref_table r
	 WHERE r.ad_reference_id = m.value_id AND r.ad_table_id = target.id AND r.ad_display <> r.ad_key AND m.reference_id IN (18, 30);
	RETURN QUERY
		SELECT c.ad_column_id, 0::bigint, c.columnname::text, ai_gateway.type_name(c.ad_reference_id), a.atttypid::regtype,
			   c.ad_reference_id, c.ad_reference_value_id,
			   (SELECT t FROM ai_gateway.referenced_table(c.columnname, c.ad_reference_id, c.ad_reference_value_id) t
				 WHERE ai_gateway.table_refusal(t) IS NULL), false
		  FROM ad_column c
		  JOIN pg_attribute a ON a.attrelid = to_regclass(ai_gateway.sql_name(target.name)) AND a.attname = lower(c.columnname)::name
		 WHERE c.ad_table_id = target.id
		   AND CASE WHEN target.name = 'C_Location' THEN c.columnname IN ('Address1', 'City', 'Postal')
					WHEN chosen.ad_display IS NULL THEN c.isidentifier = 'Y'
					ELSE c.ad_column_id = chosen.ad_display OR (chosen.with_value AND c.columnname = 'Value') END
		 ORDER BY chosen.with_value AND c.columnname = 'Value' DESC, c.seqno, c.columnname;
END
$$;

-- A column in the caller's language, where the caller may read its translation.
CREATE FUNCTION translated_sql(table_name text, key text, m model_column, alias text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN format('coalesce((SELECT trl.%1$s FROM %2$s trl WHERE trl.%3$s = %4$s.%3$s AND trl.ad_language = %5$L), %4$s.%1$s)',
				  ai_gateway.sql_name(m.name), ai_gateway.sql_name(table_name || '_Trl'), ai_gateway.sql_name(key), alias, l.ad_language)
	  FROM ad_column c, ad_language l
	 WHERE c.ad_column_id = m.ad_column_id AND c.istranslated = 'Y' AND key = table_name || '_ID'
	   AND l.ad_language = ai_gateway.call_language() AND l.isbaselanguage = 'N'
	   AND ai_gateway.table_refusal(table_name || '_Trl') IS NULL;
END
$$;

-- SQL for what a window shows in place of a column's value; NULL if that is the value itself.
CREATE FUNCTION display_sql(m model_column, alias text, depth integer DEFAULT 0) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	value		text := alias || '.' || ai_gateway.sql_name(m.name);
	inner_alias	text := 'named' || depth::text;
	key			text;
BEGIN
	IF m.type IN ('list', 'button') THEN
		RETURN '(' || quote_literal(ai_gateway.list_values(m.value_id)::jsonb::text) || '::jsonb ->> ' || value || '::text)';
	ELSIF m.foreign_table IS NULL OR m.type = 'comma_list' OR depth = 2 THEN
		RETURN NULL;
	END IF;

	key := ai_gateway.referenced_key(m.name, m.reference_id, m.value_id, m.foreign_table);
	RETURN '(SELECT concat_ws(' || CASE m.foreign_table WHEN 'C_Location' THEN ''', ''' ELSE '''_''' END || ', '
		|| string_agg(coalesce(ai_gateway.display_sql(n, inner_alias, depth + 1), ai_gateway.translated_sql(m.foreign_table, key, n, inner_alias),
							   inner_alias || '.' || ai_gateway.sql_name(n.name) || CASE n.type WHEN 'date' THEN '::date' ELSE '' END), ', ')
		|| format(') FROM %s %s WHERE %2$s.', ai_gateway.sql_name(m.foreign_table), inner_alias) || ai_gateway.sql_name(key)
		|| ' = ' || value || ' LIMIT 1)'
	  FROM ai_gateway.naming_columns(m) n
	 WHERE EXISTS (SELECT FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid JOIN pg_type own ON own.oid = m.sql_type
					WHERE a.attrelid = to_regclass(ai_gateway.sql_name(m.foreign_table)) AND a.attname = lower(key)::name
					  AND t.typcategory = own.typcategory);
END
$$;

CREATE TYPE shown_field AS (label text, name text, value_sql text, display_sql text, ordering text);

-- Of the buttons, only those that show a status.
CREATE FUNCTION shown_fields(tab window_tab) RETURNS shown_field[]
LANGUAGE sql STABLE AS $$
	SELECT ARRAY(
		SELECT ROW(label, (model).name, CASE WHEN (model).is_masked THEN '''[REDACTED]''' ELSE value END,
				   CASE WHEN NOT (model).is_masked THEN ai_gateway.display_sql(model, ai_gateway.sql_name(tab.table_name)) END,
				   CASE WHEN abs(sort_no) BETWEEN 1 AND 3 THEN concat(abs(sort_no)::integer, value, CASE WHEN sort_no < 0 THEN ' DESC' END) END
				  )::ai_gateway.shown_field
		  FROM ai_gateway.fields_of(tab), concat(ai_gateway.sql_name(tab.table_name), '.', ai_gateway.sql_name((model).name)) value
		 WHERE (model).sql_type <> 'bytea'::regtype AND ((model).type <> 'button' OR (model).value_id IS NOT NULL))
$$;

-- A query's "partial" or "redacted", if it lists anything.
CREATE FUNCTION warning_in(result json, field text) RETURNS json
LANGUAGE sql IMMUTABLE
RETURN nullif(result ->> field, '[]')::json;

-- Rows of a tab, each with its key, and with names in place of ids.
CREATE FUNCTION tab_rows(tab window_tab, variables jsonb, condition text, params jsonb, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	fields	ai_gateway.shown_field[] := ai_gateway.shown_fields(tab);
	keys	text[] := ai_gateway.table_keys(tab.table_id, tab.table_name);
	key_sql	text := (SELECT string_agg(ai_gateway.sql_name(tab.table_name) || '.' || ai_gateway.sql_name(key), ', ') FROM unnest(keys) key);
	result	json;
BEGIN
	SELECT ai_gateway.query(concat(
		'SELECT ', concat_ws(', ', key_sql, string_agg(coalesce('coalesce(' || display_sql || ', ' || value_sql || '::text)', value_sql), ', ' ORDER BY ordinality)),
		' FROM ', ai_gateway.sql_name(tab.table_name), ai_gateway.where_clause(ai_gateway.runnable_sql(tab.filter, variables), condition),
		' ORDER BY ' || nullif(concat_ws(', ', coalesce(ai_gateway.runnable_sql(tab.order_by, variables),
														string_agg(substr(ordering, 2), ', ' ORDER BY ordering)), key_sql), '')),
		params, ai_gateway.page_size(top, 20))
	  INTO result FROM unnest(fields) WITH ORDINALITY;

	RETURN json_build_object(
		'tab', tab.name, 'table', tab.table_name,
		'columns', CASE WHEN result ->> 'row_count' <> '0' THEN keys || ARRAY(SELECT label FROM unnest(fields)) END,
		'rows', result -> 'rows', 'truncated', nullif(result ->> 'truncated', 'false')::boolean, 'note', result -> 'note',
		'partial', ai_gateway.warning_in(result, 'partial'), 'redacted', ai_gateway.warning_in(result, 'redacted'));
END
$$;

-- A fault in one tab's SQL is that tab's error.  No other kind of error is
-- caught, since the gate may have to withhold its message.
CREATE FUNCTION child_tab(tab window_tab, parent jsonb, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF tab.link_column IS NULL AND tab.filter IS NULL THEN
		RETURN json_build_object('tab', tab.name, 'table', tab.table_name, 'error', 'the dictionary does not link it to its parent');
	END IF;
	RETURN ai_gateway.tab_rows(tab, parent, ai_gateway.sql_name(tab.table_name) || '.' || ai_gateway.sql_name(tab.link_column) || ' = $1',
							   CASE WHEN tab.link_column IS NOT NULL THEN jsonb_build_array(parent ->> lower(tab.parent_column)) END, top);
EXCEPTION WHEN syntax_error_or_access_rule_violation OR invalid_text_representation THEN
	RETURN json_build_object('tab', tab.name, 'table', tab.table_name, 'error',
		CASE WHEN ai_gateway.names_hidden_table(tab.filter) THEN 'its filter reads a table that you may not' ELSE SQLERRM END);
END
$$;

-- The condition for a record; its parameter is $1.
CREATE FUNCTION record_condition(tab window_tab, by_uuid boolean) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	keys text[] := CASE WHEN by_uuid THEN ARRAY[tab.table_name || '_UU'] ELSE ai_gateway.table_keys(tab.table_id, tab.table_name) END;
BEGIN
	IF cardinality(keys) <> 1 OR (NOT by_uuid AND keys[1] !~* '_ID$') THEN
		PERFORM ai_gateway.fail('undefined_column', format('%s has no single id', tab.table_name), 'Give record_uu, or use ai_search_records.');
	END IF;
	RETURN format('%s.%s = ANY ($1)', ai_gateway.sql_name(tab.table_name), ai_gateway.sql_name(keys[1]));
END
$$;

CREATE FUNCTION window_variables(window_id numeric) RETURNS jsonb
LANGUAGE sql STABLE AS $$
	SELECT jsonb_build_object('issotrx', issotrx) FROM ad_window WHERE ad_window_id = window_id
$$;

-- NULL if the caller cannot see the record in this tab.
CREATE FUNCTION shown_record(window_id numeric, tab window_tab, variables jsonb, id integer, uu text, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	fields	ai_gateway.shown_field[] := ai_gateway.shown_fields(tab);
	stored	text[] := ARRAY(SELECT lower(name) FROM ai_gateway.columns_of(tab.table_id, tab.table_name)
							 WHERE sql_type <> 'bytea'::regtype AND NOT is_masked);
	result	json;
	found	jsonb;
BEGIN
	-- A value and its display for each field, and then the columns for the child tabs.
	SELECT ai_gateway.query(concat(
		'SELECT ', concat_ws(', ', string_agg(value_sql || ', ' || coalesce(display_sql, 'NULL'), ', '),
							 (SELECT string_agg(quote_ident(name), ', ') FROM unnest(stored) name)),
		' FROM ', ai_gateway.sql_name(tab.table_name),
		ai_gateway.where_clause(ai_gateway.runnable_sql(tab.filter, variables), ai_gateway.record_condition(tab, id IS NULL))),
		jsonb_build_array(ARRAY[coalesce(id::text, btrim(uu))]), 1)
	  INTO result FROM unnest(fields);
	found := result #> '{rows,0}';
	IF found IS NULL THEN
		RETURN NULL;
	END IF;

	SELECT variables || coalesce(jsonb_object_agg(name, found -> (2 * cardinality(fields) + n::integer - 1)), '{}')
	  INTO variables FROM unnest(stored) WITH ORDINALITY s(name, n);
	RETURN json_build_object(
		'window', (SELECT name FROM ai_gateway.open_windows() w WHERE w.id = window_id), 'tab', tab.name, 'table', tab.table_name, 'record_id', id,
		'fields', ARRAY(SELECT json_build_object('label', f.label, 'column', f.name, 'value', found -> (2 * f.ordinality::integer - 2),
												 'display', found -> (2 * f.ordinality::integer - 1))
						  FROM unnest(fields) WITH ORDINALITY f WHERE found -> (2 * f.ordinality::integer - 2) <> 'null'),
		'redacted', ai_gateway.warning_in(result, 'redacted'), 'note', result -> 'note',
		'child_tabs', ARRAY(SELECT ai_gateway.child_tab(t, variables, top) FROM ai_gateway.tabs_of(window_id) t WHERE t.parent_id = tab.id));
END
$$;

CREATE FUNCTION tool_record_context(window_name text, record_id integer, record_uu text, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	window_id	numeric := ai_gateway.find_window(window_name);
	result		json;
BEGIN
	PERFORM ai_gateway.require_given(coalesce(record_id::text, record_uu), 'record_id');
	result := ai_gateway.shown_record(window_id, ai_gateway.find_tab(window_id, NULL), ai_gateway.window_variables(window_id),
									  record_id, record_uu, top);
	IF result IS NULL THEN
		PERFORM ai_gateway.fail('no_data_found', format('the window has no record %s that you may see', coalesce(record_id::text, record_uu)),
			'Check the id, and the window: sales and purchases have different ones.');
	END IF;
	RETURN result;
END
$$;

-- What the person has on screen.  The host application stores where they are;
-- the values are read when the agent asks, under its rules.

CREATE TABLE window_context (
	session_id	integer REFERENCES session ON DELETE CASCADE,
	window_no	integer,
	window_id	integer NOT NULL,
	tab_id		integer NOT NULL,
	record_id	integer,
	filter		text,
	selection	integer[],
	variables	jsonb NOT NULL,
	updated		timestamptz NOT NULL,
	PRIMARY KEY (session_id, window_no)
);
SELECT pg_extension_config_dump('window_context', '');

CREATE FUNCTION ai_set_window_context(window_no integer, window_name text DEFAULT NULL, tab text DEFAULT NULL,
									  record_id integer DEFAULT NULL, filter text DEFAULT NULL, selection integer[] DEFAULT NULL,
									  variables jsonb DEFAULT NULL,
									  role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_set_window_context IS $$Tell the session what the person has on screen in one window.
window_name: Its name or id. Leave it out when the window has been closed.
filter: The search in force, as an OData filter.
selection: The ids of the selected rows.
variables: The window's context variables, as an object.
audience: host$$;

CREATE FUNCTION ai_window_context(window_no integer DEFAULT NULL, top integer DEFAULT NULL,
								  role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_window_context IS $$Get what the person has on screen, for "this order" or "these rows".
window_no: The latest by default.$$;

CREATE FUNCTION tab_filter(tab window_tab, filter text, OUT condition text, OUT params jsonb)
LANGUAGE sql STABLE AS $$
	SELECT * FROM ai_gateway.odata_filter(filter, ai_gateway.sql_name(tab.table_name), tab.table_name || '_ID', tab.table_name || '_UU', 0)
$$;

CREATE FUNCTION tool_set_window_context(window_no integer, window_name text, tab text, record_id integer, filter text,
										selection integer[], variables jsonb) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	context	ai_gateway.window_context;
	chosen	ai_gateway.window_tab;
BEGIN
	PERFORM ai_gateway.require_given(window_no, 'window_no');
	context.session_id := (ai_gateway.this_session()).session_id;
	context.window_no := window_no;
	IF window_name IS NULL THEN
		RETURN to_json(context);
	ELSIF jsonb_typeof(variables) <> 'object' THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'variables must be a JSON object', 'Write it as {"C_BPartner_ID": 117}.');
	ELSIF (SELECT count(*) >= 50 FROM ai_gateway.window_context w
			WHERE w.session_id = context.session_id AND w.window_no <> context.window_no) THEN
		PERFORM ai_gateway.fail('program_limit_exceeded', 'the session has 50 windows', 'Close one, by leaving out window_name.');
	END IF;

	context.window_id := ai_gateway.find_window(window_name);
	chosen := ai_gateway.find_tab(context.window_id, tab);
	context.filter := nullif(btrim(filter), '');
	PERFORM ai_gateway.query(format('SELECT FROM %s WHERE %s LIMIT 0', ai_gateway.sql_name(chosen.table_name), f.condition), f.params)
	   FROM ai_gateway.tab_filter(chosen, context.filter) f WHERE context.filter IS NOT NULL;

	-- Those of the login are not the host's to set.
	SELECT chosen.id, record_id, selection, clock_timestamp(), coalesce(jsonb_object_agg(lower(key), CASE value WHEN 'true' THEN '"Y"' WHEN 'false' THEN '"N"' ELSE value END)
															   FILTER (WHERE key ~ '^\w+$'), '{}')
	  INTO context.tab_id, context.record_id, context.selection, context.updated, context.variables
	  FROM jsonb_each(variables);
	RETURN to_json(context);
END
$$;

CREATE FUNCTION store_set_window_context(prepared json) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	context ai_gateway.window_context := json_populate_record(NULL::ai_gateway.window_context, prepared);
BEGIN
	-- Two calls for one session take turns.
	PERFORM FROM ai_gateway.session WHERE session_id = context.session_id FOR NO KEY UPDATE;
	DELETE FROM ai_gateway.window_context WHERE session_id = context.session_id AND window_no = context.window_no;
	INSERT INTO ai_gateway.window_context SELECT context.* WHERE context.window_id IS NOT NULL;
	RETURN json_build_object('window_no', context.window_no, 'open', FOUND);
END
$$;

-- A child tab shows the rows of one parent, which the host's variables must name.
CREATE FUNCTION parent_condition(tab window_tab, variables jsonb) RETURNS text
LANGUAGE sql STABLE
RETURN runnable_sql(' AND ' || sql_name((tab).link_column) || ' = ''@' || (tab).parent_column || '@''', variables);

CREATE FUNCTION tool_window_context(window_no integer, top integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	session		ai_gateway.session := ai_gateway.this_session();
	context		ai_gateway.window_context;
	tab			ai_gateway.window_tab;
	variables	jsonb;
	record		json;
BEGIN
	SELECT * INTO context FROM ai_gateway.window_context w
	 WHERE w.session_id = session.session_id AND w.window_no = coalesce(tool_window_context.window_no, w.window_no)
	 ORDER BY updated DESC LIMIT 1;
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('no_data_found', concat('the host application has told of no window', ' ' || window_no::text),
			'Ask the person what they mean.');
	END IF;
	tab := ai_gateway.find_tab(ai_gateway.find_window(context.window_id::text), context.tab_id::text);
	variables := ai_gateway.window_variables(context.window_id) || context.variables;
	IF context.record_id IS NOT NULL THEN
		record := ai_gateway.shown_record(context.window_id, tab, variables, context.record_id, NULL, top);
	END IF;

	RETURN json_build_object(
		'window_no', context.window_no, 'window', (SELECT name FROM ai_gateway.open_windows() WHERE id = context.window_id),
		'tab', tab.name, 'table', tab.table_name, 'record', record,
		'note', CASE WHEN record IS NULL AND context.record_id IS NOT NULL THEN 'The record on screen is not one that you may see.' END,
		'filter', context.filter,
		'matches', (SELECT ai_gateway.tab_rows(tab, variables, concat('(', f.condition, ')', ai_gateway.parent_condition(tab, variables)), f.params, top)
					  FROM ai_gateway.tab_filter(tab, context.filter) f WHERE context.filter IS NOT NULL),
		'selection', CASE WHEN context.selection <> '{}' THEN ai_gateway.tab_rows(
			tab, variables, ai_gateway.record_condition(tab, false), jsonb_build_array(context.selection), coalesce(top, 100)) END,
		'open_windows', ARRAY(SELECT w.window_no FROM ai_gateway.window_context w WHERE w.session_id = session.session_id ORDER BY 1),
		'context', session.context);
END
$$;

-- ai_chart_context: one of the ERP's charts, computed under the caller's rules.

CREATE FUNCTION ai_chart_context(chart text DEFAULT NULL, role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_chart_context IS $$Get a dashboard chart's definition and data.
chart: Its name or id. Leave it out to list the charts.$$;

-- Those of which the caller may read every table.
CREATE FUNCTION readable_charts() RETURNS TABLE (id numeric, name text, description text)
LANGUAGE sql STABLE AS $$
	SELECT ad_chart_id, name::text, description::text FROM ad_chart c
	 WHERE isactive = 'Y' AND ai_gateway.is_own_or_system(ad_client_id)
	   AND NOT EXISTS (SELECT FROM ad_chartdatasource d
						WHERE d.ad_chart_id = c.ad_chart_id AND d.isactive = 'Y' AND ai_gateway.is_own_or_system(d.ad_client_id)
						  AND ai_gateway.names_hidden_table(d.fromclause))
	 ORDER BY 2, 1
$$;

-- Its rows are series, category and value.  A time series covers TimeScope + 1
-- units, the last of which lies TimeOffset units from today.
CREATE FUNCTION chart_sql(source_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	source		record;
	category	text;
	period		text;
BEGIN
	SELECT d.*, c.istimeseries = 'Y' AS is_time_series, coalesce(c.timescope, 0) AS timescope,
		   CASE c.timeunit WHEN 'W' THEN 'week' WHEN 'M' THEN 'month' WHEN 'Q' THEN 'quarter' WHEN 'Y' THEN 'year' ELSE 'day' END AS unit,
		   CASE c.timeunit WHEN 'W' THEN '7 days' WHEN 'M' THEN '1 month' WHEN 'Q' THEN '3 months' WHEN 'Y' THEN '1 year' ELSE '1 day' END::interval AS step
	  INTO source FROM ad_chartdatasource d JOIN ad_chart c USING (ad_chart_id) WHERE d.ad_chartdatasource_id = source_id;

	category := coalesce(ai_gateway.runnable_sql(CASE WHEN source.is_time_series THEN source.datecolumn ELSE source.categorycolumn END), 'NULL');
	IF source.is_time_series THEN
		category := format('date_trunc(%L, (%s)::timestamp)::date', source.unit, category);
		SELECT format('%s BETWEEN %L AND %L', category, (last - source.timescope::float8 * source.step)::date, last::date) INTO period
		  FROM (SELECT date_trunc(source.unit, current_date::timestamp) + coalesce(source.timeoffset, 0)::float8 * source.step) end_of(last)
		 WHERE source.timescope <> 0;
	END IF;
	RETURN format('SELECT coalesce((%s)::text, %L), %s, %s FROM %s%s GROUP BY 1, 2 ORDER BY 1, 2',
				  coalesce(ai_gateway.runnable_sql(source.seriescolumn), 'NULL'), source.name, category,
				  ai_gateway.runnable_sql(source.valuecolumn), ai_gateway.runnable_sql(source.fromclause),
				  ai_gateway.where_clause(ai_gateway.runnable_sql(source.whereclause), period));
END
$$;

CREATE FUNCTION chart_series(chart_id numeric) RETURNS json[]
LANGUAGE sql STABLE AS $$
	WITH results AS MATERIALIZED (
		SELECT ad_chartdatasource_id, name, timeoffset, ai_gateway.query(ai_gateway.chart_sql(ad_chartdatasource_id), NULL, 1000) AS result
		  FROM (SELECT * FROM ad_chartdatasource
				 WHERE ad_chart_id = chart_id AND isactive = 'Y' AND ai_gateway.is_own_or_system(ad_client_id) OFFSET 0) sources)
	SELECT ARRAY(
		SELECT json_build_object(
			'name', coalesce(point ->> 0, name), 'time_offset', nullif(timeoffset, 0),
			'points', coalesce(json_agg(json_build_array(point -> 1, point -> 2) ORDER BY n) FILTER (WHERE n IS NOT NULL), '[]'),
			'partial', nullif(min(result ->> 'partial'), '[]')::json, 'redacted', nullif(min(result ->> 'redacted'), '[]')::json,
			'note', min(result ->> 'note'))
		  FROM results LEFT JOIN json_array_elements(result -> 'rows') WITH ORDINALITY p(point, n) ON true
		 GROUP BY ad_chartdatasource_id, name, timeoffset, point ->> 0 ORDER BY ad_chartdatasource_id, min(n))
$$;

CREATE FUNCTION tool_chart_context(chart text) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ids numeric[] := ARRAY(SELECT id FROM ai_gateway.readable_charts() WHERE lower(btrim(chart)) IN (id::text, lower(name)));
BEGIN
	IF chart IS NULL THEN
		RETURN json_build_object('charts', ARRAY(SELECT c FROM ai_gateway.readable_charts() c));
	ELSIF cardinality(ids) <> 1 THEN
		PERFORM ai_gateway.fail('undefined_object', format('"%s" does not name one chart whose tables you may read', chart),
			'Leave out chart to list them, and give an id.');
	END IF;

	RETURN json_build_object(
		'id', ad_chart_id, 'name', name, 'description', description,
		'type', '{"BC": "bar", "BS": "stacked bar", "B3": "bar", "B4": "stacked bar", "LC": "line", "L3": "line", "AC": "area",
				  "AS": "stacked area", "PC": "pie", "P3": "pie", "RC": "ring", "WC": "waterfall"}'::jsonb ->> btrim(charttype),
		'orientation', CASE chartorientation WHEN 'H' THEN 'horizontal' WHEN 'V' THEN 'vertical' END,
		'domain_label', domainlabel, 'range_label', rangelabel, 'is_time_series', istimeseries = 'Y',
		'time_unit', CASE istimeseries WHEN 'Y' THEN timeunit END, 'time_scope', CASE istimeseries WHEN 'Y' THEN timescope END,
		'series', ai_gateway.chart_series(ad_chart_id))
	  FROM ad_chart WHERE ad_chart_id = ids[1];
END
$$;

-- The ERP's reports that are no more than a report view and its parameters.
-- One with a class or a procedure needs the ERP to compute its rows first.

CREATE FUNCTION ai_list_reports(search text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL,
								role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_list_reports IS 'Find the ERP reports that you can run, with their parameters.';

CREATE FUNCTION ai_run_report(report text, parameters jsonb DEFAULT NULL, columns text DEFAULT NULL,
							  top integer DEFAULT NULL, skip integer DEFAULT NULL,
							  role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_run_report IS $$Run one of the ERP's reports.
report: Its name or id.
parameters: An object. A range is [from, to].
columns: Names with commas between them.$$;

CREATE FUNCTION runnable_reports()
RETURNS TABLE (id numeric, key text, name text, base_name text, description text, view_id numeric, table_id numeric, table_name text)
LANGUAGE sql STABLE AS $$
	SELECT p.ad_process_id, p.value::text, coalesce(trl.name, p.name)::text, p.name::text, coalesce(trl.description, p.description)::text,
		   v.ad_reportview_id, t.ad_table_id, t.tablename::text
	  FROM ad_process p JOIN ad_reportview v USING (ad_reportview_id) JOIN ad_table t USING (ad_table_id)
	  LEFT JOIN ad_process_trl trl ON trl.ad_process_id = p.ad_process_id AND trl.ad_language = ai_gateway.call_language()
	 WHERE p.isactive = 'Y' AND p.isreport = 'Y' AND coalesce(p.classname, '') = '' AND coalesce(p.procedurename, '') = ''
	   AND CASE WHEN ai_gateway.can_open('process', p.ad_process_id::integer)
				THEN ai_gateway.can_report(t.ad_table_id::integer) AND ai_gateway.table_refusal(t.tablename) IS NULL END
$$;

-- A default as a value.  One that is SQL, or whose variable has no value, is none.
CREATE FUNCTION parameter_default(written text) RETURNS text
LANGUAGE sql STABLE
RETURN nullif(nullif(CASE WHEN written ~ '^@[#$]\w+@$' THEN login_variable(btrim(written, '@'))
						  WHEN written !~ '@' THEN btrim(written, ' ''') END, ''), '-1');

-- Those that name a column of the report's table.
CREATE FUNCTION report_parameters(report_id numeric, table_name text)
RETURNS TABLE (name text, label text, type text, value_id numeric, is_mandatory boolean, is_range boolean, usual jsonb)
LANGUAGE sql STABLE AS $$
	SELECT columnname::text, name::text, ai_gateway.type_name(ad_reference_id), ad_reference_value_id, ismandatory = 'Y', isrange = 'Y',
		   CASE isrange WHEN 'Y' THEN nullif(jsonb_build_array(ai_gateway.parameter_default(defaultvalue), ai_gateway.parameter_default(defaultvalue2)), '[null, null]')
						ELSE to_jsonb(ai_gateway.parameter_default(defaultvalue)) END
	  FROM ad_process_para
	 WHERE ad_process_id = report_id AND isactive = 'Y'
	   AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass(ai_gateway.sql_name(table_name)) AND attname = lower(columnname)::name)
	 ORDER BY seqno, columnname
$$;

CREATE FUNCTION tool_list_reports(search text, top integer, skip integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN ai_gateway.page_of('reports', ARRAY(
		SELECT json_build_object('id', id, 'name', name, 'description', description, 'table', table_name, 'parameters', ARRAY(
			SELECT json_build_object('name', p.name, 'label', p.label, 'type', p.type, 'mandatory', nullif(p.is_mandatory, false),
									 'range', nullif(p.is_range, false), 'default', p.usual,
									 'values', CASE WHEN p.type IN ('list', 'comma_list') THEN ai_gateway.list_values(p.value_id) END)
			  FROM ai_gateway.report_parameters(id, table_name) p))
		  FROM ai_gateway.runnable_reports(), ai_gateway.fit(nullif(btrim(search), ''), name, description) score
		 WHERE score > 0 ORDER BY score DESC, name, id), top, skip);
END
$$;

-- The condition for one parameter, with its values added to "params".
CREATE FUNCTION parameter_condition(column_sql text, type text, is_range boolean, value jsonb, INOUT params jsonb, OUT condition text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	comparison record;
BEGIN
	IF jsonb_typeof(value) = 'object' AND is_range AND value - '{from,to}'::text[] = '{}' THEN
		value := jsonb_build_array(value -> 'from', value -> 'to');
	ELSIF type = 'Y/N' AND lower(value #>> '{}') IN ('true', 'false', 'y', 'n') THEN
		value := CASE WHEN (value #>> '{}')::boolean THEN '"Y"' ELSE '"N"' END;
	END IF;
	IF jsonb_typeof(value) = 'object' OR (is_range AND CASE jsonb_typeof(value) WHEN 'array' THEN jsonb_array_length(value) <> 2 END) THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('%s is not a value for %s', value, column_sql),
			'Give a value, a list of values, or for a range [from, to], where null leaves an end open.');
	END IF;

	FOR comparison IN
		SELECT * FROM (VALUES ('>= $%s', value -> 0), ('<= $%s', value -> 1)) ends(form, operand)
		 WHERE is_range AND jsonb_typeof(value) = 'array' AND operand <> 'null'
		UNION ALL
		SELECT CASE WHEN jsonb_typeof(value) = 'array' THEN '= ANY ($%s)' WHEN type = 'text' AND value::text ~ '%' THEN 'LIKE $%s' ELSE '= $%s' END, value
		 WHERE NOT (is_range AND jsonb_typeof(value) = 'array')
	LOOP
		params := params || jsonb_build_array(CASE jsonb_typeof(comparison.operand) WHEN 'number' THEN to_jsonb(comparison.operand::text) ELSE comparison.operand END);
		condition := concat_ws(' AND ', condition, column_sql || CASE WHEN type IN ('date', 'datetime') THEN '::date ' ELSE ' ' END
												   || format(comparison.form, jsonb_array_length(params)));
	END LOOP;
END
$$;

CREATE FUNCTION find_report(wanted text, OUT id numeric, OUT name text, OUT view_id numeric, OUT table_id numeric, OUT table_name text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ids text;
BEGIN
	SELECT r.id, r.name, r.view_id, r.table_id, r.table_name, string_agg(r.id::text, ', ') OVER ()
	  INTO id, name, view_id, table_id, table_name, ids
	  FROM ai_gateway.runnable_reports() r WHERE lower(btrim(wanted)) IN (r.id::text, lower(r.name), lower(r.base_name), lower(r.key));
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('undefined_object', format('there is no report "%s" that you can run', wanted), 'ai_list_reports() finds reports.');
	ELSIF ids <> id::text THEN
		PERFORM ai_gateway.fail('ambiguous_parameter', format('several reports are named "%s"', wanted), format('Give one of the ids %s.', ids));
	END IF;
END
$$;

-- A parameter that is left out takes its default, as in the ERP; null sets none.
CREATE FUNCTION tool_run_report(report text, parameters jsonb, columns text, top integer, skip integer) RETURNS statement
LANGUAGE plpgsql STABLE AS $$
DECLARE
	found		record := ai_gateway.find_report(report);
	view		record;
	given		jsonb;
	used		jsonb := '{}';
	params		jsonb := '[]';
	conditions	text[] := '{}';
	parameter	record;
	step		record;
	names		text[] := ai_gateway.names_in(string_to_array(translate(columns, '{}[]', ''), ','));
	model		ai_gateway.model_column[] := ARRAY(SELECT c FROM ai_gateway.columns_of(found.table_id, found.table_name) c
													WHERE c.sql_type IS NOT NULL ORDER BY c.position);
BEGIN
	IF jsonb_typeof(parameters) <> 'object' THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'parameters must be a JSON object', 'Write it as {"IsSOTrx": "Y"}.');
	END IF;
	SELECT coalesce(jsonb_object_agg(lower(key), value), '{}') INTO given FROM jsonb_each(parameters);

	FOR parameter IN SELECT *, nullif(coalesce(given -> lower(name), usual), 'null') AS value FROM ai_gateway.report_parameters(found.id, found.table_name) LOOP
		IF parameter.value IS NOT NULL THEN
			step := ai_gateway.parameter_condition(ai_gateway.sql_name(parameter.name), parameter.type, parameter.is_range, parameter.value, params);
			SELECT step.params, conditions || step.condition, used || jsonb_build_object(parameter.name, parameter.value) INTO params, conditions, used;
		END IF;
		IF parameter.is_mandatory AND NOT coalesce(parameter.value @? 'lax $ ? (@ != null && @.type() != "object" || @.* != null)', false) THEN
			PERFORM ai_gateway.fail('null_value_not_allowed', format('the report needs the parameter %s', parameter.name), 'ai_list_reports() describes its parameters.');
		END IF;
	END LOOP;
	given := given - ARRAY(SELECT lower(name) FROM ai_gateway.report_parameters(found.id, found.table_name));
	IF given <> '{}' THEN
		PERFORM ai_gateway.fail('undefined_parameter', format('the report has no parameter "%s"', (SELECT min(key) FROM jsonb_object_keys(given) key)),
			(SELECT format('It has: %s.', coalesce(string_agg(name, ', '), 'none')) FROM ai_gateway.report_parameters(found.id, found.table_name)));
	END IF;

	SELECT whereclause, orderbyclause,
		   (SELECT array_agg(ad_column_id) FROM ad_reportview_column c WHERE c.ad_reportview_id = v.ad_reportview_id AND c.isactive = 'Y') AS chosen
	  INTO view FROM ad_reportview v WHERE ad_reportview_id = found.view_id;
	names := coalesce(names, ARRAY(SELECT name FROM unnest(model) WHERE NOT is_masked AND coalesce(ad_column_id = ANY (view.chosen), true)));
	RETURN ROW(
		concat('SELECT ', (SELECT string_agg(format('%s AS %I', ai_gateway.sql_name(spelt), spelt), ', ')
							 FROM unnest(names) name, ai_gateway.odata_column(name, model, '{}', found.table_name) spelt),
			   ' FROM ', ai_gateway.sql_name(found.table_name), ai_gateway.where_clause(VARIADIC conditions || ai_gateway.runnable_sql(view.whereclause)),
			   -- Pages need an order, and a view may have no key.
			   ' ORDER BY ' || nullif(concat_ws(', ', ai_gateway.runnable_sql(view.orderbyclause),
												(SELECT string_agg(n::text, ', ') FROM generate_subscripts(names, 1) n)), ''),
			   ' OFFSET ', greatest(skip, 0)),
		params, top, false, json_build_object('report', found.name, 'parameters', used));
END
$$;

-- Queries that the administrator publishes as tools.  Each runs under its
-- caller's rules, so publishing one grants no data.  gate/tools.c reads the table.

CREATE TABLE published_query (
	name			text PRIMARY KEY,
	comment			text NOT NULL,		-- in the form of a tool's
	sql				text NOT NULL,
	parameter_names	text[] NOT NULL,	-- $1, $2 ..., then those of every tool
	parameter_types	text[] NOT NULL,
	required		integer NOT NULL	-- how many of them, from the first
);
SELECT pg_extension_config_dump('published_query', '');

-- The prefix keeps these names apart from those of any later release.
CREATE FUNCTION published_name(name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'ai_query_' || regexp_replace(lower(btrim(name)), '^ai_query_', '');

CREATE FUNCTION is_one_select(sql text) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_is_one_select';

-- "parameters" is a list of {"name", "type", "description", "optional"}.
CREATE FUNCTION publish_query(name text, description text, sql text, parameters jsonb DEFAULT '[]') RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	tool		ai_gateway.published_query := ROW(ai_gateway.published_name(name), regexp_replace(description, '\s+', ' ', 'g'), sql, '{}', '{}', 0);
	common		text[] := '{top,role_id,session,signature}';
	parameter	record;
BEGIN
	PERFORM ai_gateway.require_given(description, 'description'), ai_gateway.require_given(sql, 'sql');
	IF tool.name IS NULL OR tool.name COLLATE "C" !~ '^ai_query_\w{1,50}$' THEN
		PERFORM ai_gateway.fail('invalid_name', format('"%s" cannot name a tool', name), 'Use up to 50 letters, digits and underscores.');
	END IF;

	FOR parameter IN SELECT * FROM jsonb_to_recordset(parameters) p(name text, type text, description text, optional boolean) LOOP
		IF coalesce(parameter.name COLLATE "C" !~ '^[a-z][a-z0-9_]{0,40}$', true)
		   OR parameter.name = ANY (tool.parameter_names || common || '{sql,params,purpose,max_bytes,arguments,audience}'::text[])
		   OR parameter.type NOT IN ('text', 'integer', 'text[]', 'integer[]')
		   OR (parameter.optional IS NOT TRUE AND tool.required < cardinality(tool.parameter_names)) THEN
			PERFORM ai_gateway.fail('invalid_parameter_value', format('parameter "%s" is not valid', parameter.name),
				'Give it a name of its own in lower case, and the type text, integer, text[] or integer[]. Put the optional ones last.');
		END IF;
		tool.parameter_names := tool.parameter_names || parameter.name;
		tool.parameter_types := tool.parameter_types || coalesce(parameter.type, 'text');
		tool.required := tool.required + (parameter.optional IS NOT TRUE)::integer;
		tool.comment := concat(tool.comment, E'\n' || parameter.name || ': ' || regexp_replace(parameter.description, '\s+', ' ', 'g'));
	END LOOP;
	IF NOT ai_gateway.is_one_select(sql)
	   OR cardinality(tool.parameter_names) <> (SELECT count(DISTINCT n) FROM regexp_matches(sql, '\$\d+', 'g') n) THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'the SQL is not one SELECT that uses each parameter',
			'Write $1, $2 ... for the parameters, and try the query with run_as().');
	END IF;
	tool.parameter_names := tool.parameter_names || common;
	tool.parameter_types := tool.parameter_types || '{integer,integer,text,text}'::text[];

	DELETE FROM ai_gateway.published_query q WHERE q.name = tool.name;
	INSERT INTO ai_gateway.published_query VALUES (tool.*);
	PERFORM ai_gateway.record('publish_query', to_jsonb(tool));
	RETURN tool.name;
END
$$;

CREATE FUNCTION unpublish_query(name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	DELETE FROM ai_gateway.published_query q WHERE q.name = ai_gateway.published_name(unpublish_query.name);
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('undefined_object', format('no query "%s" is published', name), 'The table ai_gateway.published_query lists them.');
	END IF;
	PERFORM ai_gateway.record('unpublish_query', jsonb_build_object('name', ai_gateway.published_name(name)));
END
$$;

-- The catalogue of tools, derived from their functions.  gate/by_name.c calls one by name.

CREATE FUNCTION ai_list_tools(role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_list_tools IS $$List the tools that you may use, with their JSON schemas.
audience: host$$;

CREATE FUNCTION ai_check_tool(name text, arguments jsonb DEFAULT NULL,
							  role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_check_tool IS $$Say whether a call would be allowed, and if not, why.
arguments: An object.
audience: host$$;

CREATE FUNCTION ai_call_tool(name text, arguments jsonb DEFAULT NULL,
							 role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL,
							 max_bytes integer DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_call_tool IS 'Call a tool by name, with its arguments as a JSON object.';

CREATE FUNCTION may_use_tool(name text) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_may_use_tool';

CREATE FUNCTION all_tools()
RETURNS TABLE (name text, comment text, sql text, parameter_names text[], parameter_types text[], required integer, writes boolean)
LANGUAGE sql STABLE AS $$
	SELECT proname::text, obj_description(oid, 'pg_proc'), NULL, proargnames, ARRAY(SELECT unnest(proargtypes)::regtype::text),
		   pronargs - pronargdefaults, to_regproc('ai_gateway.store_' || substr(proname, 4)) IS NOT NULL
	  FROM pg_proc WHERE pronamespace = 'ai_gateway'::regnamespace AND proname LIKE 'ai\_%' AND proname <> 'ai_call_tool'
	UNION ALL
	SELECT *, false FROM ai_gateway.published_query
$$;

-- Plain enough for every client: one type each, and items for every array.
CREATE FUNCTION argument_schema(name text, type text) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN type = 'integer' THEN '{"type": "integer"}'
			WHEN type = 'integer[]' THEN '{"type": "array", "items": {"type": "integer"}}'
			WHEN type = 'text[]' OR name = 'params' THEN '{"type": "array", "items": {"type": "string"}}'
			WHEN type = 'jsonb' THEN '{"type": "object"}'
			ELSE '{"type": "string"}' END::jsonb;

CREATE FUNCTION tool_list_tools() RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	of_drafts jsonb := ai_gateway.draft_schemas();
BEGIN
	RETURN json_build_object('tools', ARRAY(
		SELECT json_build_object(
			'name', t.name, 'description', split_part(comment, E'\n', 1),
			'audience', CASE WHEN comment ~ '\naudience: host' THEN 'host' ELSE 'model' END, 'read_only', NOT writes,
			'input_schema', json_build_object('type', 'object', 'required', nullif(parameter_names[:required], '{}'), 'properties', (
				SELECT json_object_agg(p.name, coalesce(CASE t.name WHEN 'ai_draft' THEN of_drafts -> p.name END, ai_gateway.argument_schema(p.name, p.type))
											   || jsonb_build_object('description', substring(comment FROM '\n' || p.name || ': ([^\n]*)')))
				  FROM unnest(parameter_names, parameter_types) p(name, type))))
		  FROM ai_gateway.all_tools() t
		 WHERE ai_gateway.may_use_tool(t.name) AND ai_gateway.names_hidden_table(sql) IS NOT TRUE
		   AND (of_drafts IS NOT NULL OR t.name NOT IN ('ai_draft', 'ai_draft_status'))
		 ORDER BY t.name COLLATE "C"));
END
$$;

-- The tables that an agent gets when none are named.
--
-- The ERP restricts most roles through their windows, of which SQL knows nothing.

-- Accounting facts, and the views that read them.
CREATE FUNCTION accounting_facts() RETURNS SETOF oid
LANGUAGE sql STABLE AS $$
	WITH RECURSIVE facts(relid) AS (
		SELECT to_regclass(quote_ident(lower(tablename)))::oid FROM ad_table WHERE tablename ILIKE 'Fact\_%'
		UNION
		SELECT r.ev_class
		  FROM facts JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = relid
		  JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid)
	SELECT relid FROM facts WHERE relid IS NOT NULL
$$;

-- What lies behind a role's windows, info windows and reports, each table with
-- the first reason found.  A policy for the role must have been chosen.
CREATE FUNCTION tables_behind(role_id integer) RETURNS TABLE (table_name text, reason text)
LANGUAGE sql STABLE AS $$
	WITH permitted AS MATERIALIZED (
		SELECT ad_table_id, tablename FROM ad_table
		 WHERE isactive = 'Y' AND ai_gateway.table_refusal(tablename) IS NULL
		   AND ((SELECT isshowacct = 'Y' FROM ad_role WHERE ad_role_id = role_id)
				OR to_regclass(quote_ident(lower(tablename))) NOT IN (SELECT ai_gateway.accounting_facts()))),
	shown AS MATERIALIZED (
		SELECT DISTINCT ON (ad_table_id) ad_table_id, tablename, reason
		  FROM (SELECT tab.ad_table_id, 1, 'window ' || w.name
				  FROM ad_window w JOIN ai_gateway.tabs_for_role(role_id) tab USING (ad_window_id)
				 WHERE w.isactive = 'Y' AND ai_gateway.can_open('window', w.ad_window_id::integer)
				UNION ALL
				SELECT t.ad_table_id, 2, 'info window ' || i.name
				  FROM ad_infowindow i, regexp_split_to_table(upper(i.fromclause), '\W+') word
				  JOIN ad_table t ON upper(t.tablename) = word
				 WHERE i.isactive = 'Y' AND ai_gateway.can_open('infowindow', i.ad_infowindow_id::integer)
				UNION ALL
				SELECT v.ad_table_id, 3, 'report ' || p.name
				  FROM ad_process p JOIN ad_reportview v USING (ad_reportview_id)
				 WHERE p.isactive = 'Y' AND ai_gateway.can_open('process', p.ad_process_id::integer)
			   ) source(ad_table_id, rank, reason)
		  JOIN permitted USING (ad_table_id)
		 ORDER BY ad_table_id, rank, reason),
	reached(tablename, rank, reason) AS (
		SELECT tablename, 1, reason FROM shown
		UNION ALL
		SELECT CASE WHEN ai_gateway.is_list(c.ad_reference_id) THEN 'AD_Ref_List'
					ELSE ai_gateway.referenced_table(c.columnname, c.ad_reference_id, c.ad_reference_value_id) END,
			   2, format('referenced by %s.%s', s.tablename, c.columnname)
		  FROM shown s JOIN ad_column c USING (ad_table_id)
		 WHERE c.isactive = 'Y')
	SELECT DISTINCT ON (p.tablename) p.tablename, candidate.reason
	  FROM reached r,
		   LATERAL (VALUES (r.tablename, r.rank, r.reason),
						   (r.tablename || '_Trl', 3, 'translates ' || r.tablename)) candidate(tablename, rank, reason)
	  JOIN permitted p ON upper(p.tablename) = upper(candidate.tablename)
	 WHERE r.tablename IN (SELECT tablename FROM permitted)
	 ORDER BY p.tablename, candidate.rank, candidate.reason
$$;

-- The same for all of an agent's roles.
CREATE FUNCTION default_tables(a agent) RETURNS TABLE (table_name text, reason text)
LANGUAGE plpgsql AS $$
DECLARE
	role_id	integer;
	reasons	jsonb := '{}';
BEGIN
	FOREACH role_id IN ARRAY a.role_ids LOOP
		PERFORM ai_gateway.look_as(ai_gateway.erp_schema(), a.ad_user_id, role_id, '{*}', NULL);
		SELECT coalesce(jsonb_object_agg(t.table_name, t.reason), '{}') || reasons INTO reasons
		  FROM ai_gateway.tables_behind(role_id) t;
	END LOOP;
	RETURN QUERY SELECT * FROM jsonb_each_text(reasons);
END
$$;

-- An agent's PostgreSQL login.  gate/password.c keeps its password out of logs.

CREATE FUNCTION scram_verifier(password text) RETURNS text
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_scram_verifier';

CREATE FUNCTION hide_statement() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_hide_statement';

-- It takes effect at commit.
CREATE FUNCTION stop_calls(login regrole, disconnect boolean DEFAULT false) RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_stop_calls';

-- The password to use.  Call it before anything that can fail.
CREATE FUNCTION choose_password(given text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
	IF given IS NULL THEN
		RETURN replace(gen_random_uuid()::text, '-', '');
	END IF;

	PERFORM ai_gateway.hide_statement();
	IF given = '' THEN
		PERFORM ai_gateway.fail('invalid_password', 'the password is empty', 'Leave it out to have one made.');
	ELSIF current_setting('log_statement') = 'all' AND given NOT LIKE 'SCRAM-SHA-256$%' THEN
		RAISE WARNING 'log_statement has already written this password to the server log'
			USING HINT = 'Call rotate_password() without a password, or with a SCRAM verifier.';
	END IF;
	RETURN given;
END
$$;

-- The gateway's limits bind its calls; these bind the login's other SQL.
CREATE FUNCTION limit_login(a agent) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('ALTER ROLE %I SET statement_timeout = %L', a.name, (a.timeout_ms / 1000 + 60) || 's');
	EXECUTE format('ALTER ROLE %I SET idle_in_transaction_session_timeout = ''5min''', a.name);
	EXECUTE format('ALTER ROLE %I SET temp_file_limit = ''1GB''', a.name);
END
$$;

CREATE FUNCTION create_login(a agent, password text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('CREATE ROLE %I LOGIN CONNECTION LIMIT 50 PASSWORD %L', a.name, ai_gateway.scram_verifier(password));
	EXECUTE format('COMMENT ON ROLE %I IS %L', a.name, 'ai_gateway agent of ' || current_database());
	EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), a.name);
	EXECUTE format('ALTER ROLE %I SET search_path = ai_gateway', a.name);
	PERFORM ai_gateway.limit_login(a);
END
$$;

-- The database for which create_login() made a role; NULL for any other role.
CREATE FUNCTION login_made_for(login text) RETURNS text
LANGUAGE sql STABLE
RETURN substring(shobj_description(to_regrole(quote_ident(login)), 'pg_authid') FROM '^ai_gateway agent of (.*)');

-- A copy of a database has its agents, and must leave the original's logins alone.
CREATE FUNCTION is_borrowed(a agent) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_database WHERE datname = login_made_for(a.name) AND datname <> current_database());

-- An agent's login; NULL if it is borrowed, or gone as after a restore on another server.
-- An administrator must not get to change some other role by its name.
CREATE FUNCTION own_login(a agent) RETURNS regrole
LANGUAGE plpgsql STABLE AS $$
DECLARE
	login pg_roles;
BEGIN
	SELECT * INTO login FROM pg_roles WHERE rolname = a.name AND NOT ai_gateway.is_borrowed(a);
	IF FOUND AND (ai_gateway.login_made_for(a.name) IS NULL
				  OR login.rolsuper OR login.rolcreaterole OR login.rolcreatedb OR login.rolreplication
				  OR EXISTS (SELECT FROM pg_auth_members WHERE member = login.oid)) THEN
		PERFORM ai_gateway.fail('insufficient_privilege',
			format('role "%s" was not made by create_agent(), or has since been given privileges', a.name),
			'A superuser must take the privileges back, or drop the role.');
	END IF;
	RETURN login.oid;
END
$$;

-- Now, since its open transaction could hold the role's row; and again at
-- commit, since until then it can connect as before.
CREATE FUNCTION disconnect(login regrole) RETURNS void
LANGUAGE sql STRICT AS $$
	SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usesysid = login;
	SELECT ai_gateway.stop_calls(login, disconnect => true);
$$;

-- Only from within another database can what it owns there be dropped.
CREATE FUNCTION drop_login(login regrole) RETURNS void
LANGUAGE plpgsql STRICT AS $$
BEGIN
	EXECUTE format('DROP OWNED BY %s', login);
	EXECUTE format('DROP ROLE %s', login);
EXCEPTION WHEN dependent_objects_still_exist THEN
	EXECUTE format('ALTER ROLE %s NOLOGIN PASSWORD NULL', login);
	RAISE WARNING 'role % owns objects in another database, so it is kept, and can no longer log in', login
		USING HINT = 'A superuser can run DROP OWNED in each database, and then DROP ROLE.';
END
$$;

-- Checking what an administrator gives for an agent, and storing it.

-- Entries of "tables" in the dictionary's spelling, one for each table.
CREATE FUNCTION table_list(tables text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	entry		text;
	table_name	text;
	list		text[] := '{}';
	seen		text[] := '{}';
BEGIN
	FOREACH entry IN ARRAY tables LOOP
		table_name := CASE WHEN btrim(entry) = '*' THEN '*' ELSE ai_gateway.find_table(split_part(entry, ':', 1)) END;
		IF table_name = ANY (seen) THEN
			PERFORM ai_gateway.fail('invalid_parameter_value', format('table "%s" is listed twice', table_name),
				'List each table once, with all of its columns: "C_BPartner:Value,Name".');
		END IF;
		seen := seen || table_name;
		list := list || concat_ws(':', table_name, (
			SELECT string_agg(ai_gateway.find_column(table_name, wanted), ',')
			  FROM regexp_split_to_table(substring(entry FROM ':(.*)'), ',') wanted));
	END LOOP;
	RETURN list;
END
$$;

CREATE FUNCTION check_orgs(orgs integer[], tenant integer) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	org integer;
BEGIN
	FOREACH org IN ARRAY coalesce(orgs, '{}') LOOP
		IF NOT EXISTS (SELECT FROM ad_org WHERE ad_org_id = org AND ad_client_id IN (0, tenant)) THEN
			PERFORM ai_gateway.fail('undefined_object', format('the role''s tenant has no org %s', coalesce(org::text, 'NULL')),
				'Give values of AD_Org_ID.');
		END IF;
	END LOOP;
END
$$;

-- The tenant of a role that a user can take.
CREATE FUNCTION role_tenant(role_id integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	role record;
BEGIN
	SELECT name, ad_client_id, isactive, ismasterrole INTO role FROM ad_role WHERE ad_role_id = role_id;
	IF role.isactive <> 'Y' OR role.ismasterrole = 'Y' THEN
		PERFORM ai_gateway.fail('object_not_in_prerequisite_state',
			format('role "%s" is %s', role.name, CASE role.isactive WHEN 'Y' THEN 'a master role' ELSE 'not active' END),
			'Choose a role that a user can log in with.');
	END IF;
	RETURN role.ad_client_id;
END
$$;

-- The ids of some roles of one tenant, each once, in the order given.
CREATE FUNCTION role_list(roles text[], tenant integer) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	role	text;
	id		integer;
	ids		integer[] := '{}';
BEGIN
	FOREACH role IN ARRAY roles LOOP
		id := ai_gateway.find_id('role', role, tenant);
		IF ai_gateway.role_tenant(id) <> tenant THEN
			PERFORM ai_gateway.fail('invalid_parameter_value', format('role "%s" belongs to another tenant', role),
				'Make an agent for each tenant.');
		END IF;
		IF id <> ALL (ids) THEN
			ids := ids || id;
		END IF;
	END LOOP;
	RETURN ids;
END
$$;

CREATE FUNCTION tool_list(tools text[]) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
	list	text[] := ARRAY(SELECT DISTINCT lower(btrim(coalesce(t, 'NULL'))) FROM unnest(tools) t ORDER BY 1);
	known	text[] := ARRAY(SELECT name FROM ai_gateway.all_tools() ORDER BY 1);
	unknown	text := (SELECT min(t) FROM unnest(list) t WHERE t <> ALL (known));
BEGIN
	IF unknown IS NOT NULL THEN
		PERFORM ai_gateway.fail('undefined_function', format('there is no tool "%s"', unknown),
			format('Choose from %s.', array_to_string(known, ', ')));
	END IF;
	RETURN list;
END
$$;

CREATE FUNCTION expiry(lifetime interval) RETURNS timestamptz
LANGUAGE plpgsql STRICT AS $$
BEGIN
	IF lifetime <= '0' THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'expires must be a time from now', 'Give an interval such as ''7 days''.');
	END IF;
	RETURN clock_timestamp() + lifetime;
END
$$;

CREATE FUNCTION milliseconds(span interval) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN extract(epoch FROM span) * 1000;

-- A user that an agent may be, or act for.
CREATE FUNCTION find_ordinary_user(name_or_id text, tenant integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	id integer := ai_gateway.find_id('user', name_or_id, tenant);
BEGIN
	IF id IN (0, 10, 100) THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'an agent cannot act as System or SuperUser', 'Name an ordinary user.');
	END IF;
	RETURN id;
END
$$;

-- Without a password, the user cannot log in to the ERP itself.
CREATE FUNCTION create_erp_user(agent_name text, tenant integer) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
	user_id integer := ai_gateway.next_id('AD_User');
BEGIN
	PERFORM ai_gateway.insert_erp_row('AD_User', tenant, user_id, jsonb_build_object(
		'ad_user_id', user_id, 'name', left(agent_name, 60), 'value', left(lower(agent_name), 40),
		'description', 'AI agent (ai_gateway)', 'notificationtype', 'X'));
	RETURN user_id;
END
$$;

-- An agent's own user is given its roles; any other must hold them already.
CREATE FUNCTION assign_roles(a agent) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	role_id integer;
BEGIN
	UPDATE ad_user_roles SET isactive = CASE WHEN ad_role_id = ANY (a.role_ids) THEN 'Y' ELSE 'N' END, updated = localtimestamp
	 WHERE ad_user_id = a.ad_user_id AND a.own_user;

	FOREACH role_id IN ARRAY a.role_ids LOOP
		CONTINUE WHEN EXISTS (SELECT FROM ad_user_roles
							   WHERE ad_user_id = a.ad_user_id AND ad_role_id = role_id AND isactive = 'Y');
		IF NOT a.own_user THEN
			PERFORM ai_gateway.fail('invalid_parameter_value', format('ERP user %s does not hold role %s', a.ad_user_id, role_id),
				'Assign the role to the user in the ERP first.');
		END IF;
		PERFORM ai_gateway.insert_erp_row('AD_User_Roles', a.ad_client_id, a.ad_user_id, jsonb_build_object(
			'ad_user_id', a.ad_user_id, 'ad_role_id', role_id));
	END LOOP;
END
$$;

-- The tables to store: those named, or else those behind the agent's roles.
CREATE FUNCTION granted_tables(a agent, named text[]) RETURNS text[]
LANGUAGE sql AS $$
	SELECT CASE WHEN named IS NOT NULL THEN ai_gateway.table_list(named)
				ELSE ARRAY(SELECT table_name FROM ai_gateway.default_tables(a) ORDER BY table_name COLLATE "C") END
$$;

-- What makes an agent's identity a poor one.
CREATE FUNCTION identity_risks(a agent) RETURNS TABLE (finding text, remedy text)
LANGUAGE sql STABLE AS $$
	SELECT format('role "%s" is an administrator''s', name), 'Give the agent a role made for its work.'
	  FROM ad_role r
	 WHERE ad_role_id = ANY (a.role_ids)
	   AND (ad_client_id = 0 OR coalesce(to_jsonb(r) ->> 'isclientadministrator', isaccessadvanced) = 'Y')
	UNION ALL
	SELECT format('ERP user "%s" is a person''s own, so the audit cannot tell the two apart', name),
		   'Make the agent without ad_user, and register the person with add_person().'
	  FROM ad_user
	 WHERE ad_user_id = a.ad_user_id AND NOT a.own_user
	   AND (password IS NOT NULL OR ldapuser IS NOT NULL OR datelastlogin IS NOT NULL)
$$;

CREATE FUNCTION warn_of_identity(a agent) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	risk record;
BEGIN
	FOR risk IN SELECT * FROM ai_gateway.identity_risks(a) LOOP
		RAISE WARNING USING MESSAGE = risk.finding, HINT = risk.remedy;
	END LOOP;
END
$$;

-- An agent's life, from create_agent() to drop_agent().  Each act is audited.

-- The lock is of a mode that no caller's open transaction can hold up.
CREATE FUNCTION find_agent(agent_name text, locking boolean DEFAULT true) RETURNS agent
LANGUAGE plpgsql AS $$
DECLARE
	a ai_gateway.agent;
BEGIN
	IF locking THEN
		PERFORM FROM ai_gateway.agent WHERE name = agent_name FOR NO KEY UPDATE;
	END IF;
	SELECT * INTO a FROM ai_gateway.agent WHERE name = agent_name;
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('undefined_object', format('there is no agent "%s"', agent_name),
			'The table ai_gateway.agent lists them. Letter case counts.');
	END IF;
	RETURN a;
END
$$;

CREATE FUNCTION record_act(act text, a agent, details jsonb DEFAULT '{}') RETURNS void
LANGUAGE sql
RETURN ai_gateway.record(act, jsonb_build_object('name', a.name) || details, a.agent_id, a.ad_client_id);

CREATE FUNCTION require_free_name(login text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF coalesce(login, '') = '' OR octet_length(login) > 63 OR login ~ '[:[:cntrl:]]' THEN
		PERFORM ai_gateway.fail('invalid_name', 'an agent''s name must have 1 to 63 bytes, and no colon or control character',
			'Use a name such as sales_bot.');
	ELSIF EXISTS (SELECT FROM pg_roles WHERE rolname = login) OR EXISTS (SELECT FROM ai_gateway.agent WHERE name = login) THEN
		PERFORM ai_gateway.fail('duplicate_object', format('a role or an agent named "%s" already exists', login),
			'An agent needs a login of its own; choose another name.');
	END IF;
END
$$;

CREATE FUNCTION create_agent(
	name				text,
	role				text,
	password			text DEFAULT NULL,
	ad_user				text DEFAULT NULL,
	tables				text[] DEFAULT NULL,
	orgs				integer[] DEFAULT NULL,
	expires				interval DEFAULT '7 days',
	calls_per_minute	integer DEFAULT 120,
	default_rows		integer DEFAULT 100,
	max_rows			integer DEFAULT 1000,
	max_bytes			integer DEFAULT 1048576,
	max_value_chars		integer DEFAULT 8000,
	timeout				interval DEFAULT '5 seconds',
	memory_mb			integer DEFAULT 512,
	temp_file_mb		integer DEFAULT 1024,
	other_roles			text[] DEFAULT NULL,
	tools				text[] DEFAULT NULL,
	rows_per_day		bigint DEFAULT NULL,
	bytes_per_day		bigint DEFAULT NULL,
	time_per_day		interval DEFAULT NULL,
	require_signature	boolean DEFAULT false,
	drafts_per_hour		integer DEFAULT 50
) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	secret	text := ai_gateway.choose_password(password);
	a		ai_gateway.agent;
BEGIN
	PERFORM ai_gateway.enter_erp();
	PERFORM ai_gateway.require_free_name(name);
	a.name := name;
	a.ad_client_id := ai_gateway.role_tenant(ai_gateway.find_id('role', role));
	a.role_ids := ai_gateway.role_list(role || other_roles, a.ad_client_id);
	PERFORM ai_gateway.check_orgs(orgs, a.ad_client_id);

	a.own_user := ad_user IS NULL;
	a.ad_user_id := CASE WHEN a.own_user THEN ai_gateway.create_erp_user(name, a.ad_client_id)
						 ELSE ai_gateway.find_ordinary_user(ad_user, a.ad_client_id) END;
	PERFORM ai_gateway.assign_roles(a);

	INSERT INTO ai_gateway.agent (
		name, ad_client_id, ad_user_id, own_user, role_ids, tables, tables_from_role, orgs, tools, require_signature,
		expires, calls_per_minute, rows_per_day, bytes_per_day, ms_per_day, default_rows, max_rows, max_bytes,
		max_value_chars, timeout_ms, memory_mb, temp_file_mb, drafts_per_hour)
	VALUES (
		name, a.ad_client_id, a.ad_user_id, a.own_user, a.role_ids, ai_gateway.granted_tables(a, tables), tables IS NULL,
		orgs, ai_gateway.tool_list(tools), require_signature, ai_gateway.expiry(expires), calls_per_minute, rows_per_day,
		bytes_per_day, ai_gateway.milliseconds(time_per_day), default_rows, max_rows, max_bytes, max_value_chars,
		ai_gateway.milliseconds(timeout), memory_mb, temp_file_mb, drafts_per_hour)
	RETURNING * INTO a;

	PERFORM ai_gateway.create_login(a, secret);
	PERFORM ai_gateway.warn_of_identity(a);
	PERFORM ai_gateway.record_act('create_agent', a, ai_gateway.agent_summary(a));
	RETURN json_build_object('name', name, 'password', secret, 'ad_user_id', a.ad_user_id, 'ad_role_id', a.role_ids[1],
							 'ad_client_id', a.ad_client_id, 'expires', date_trunc('second', a.expires), 'tables', a.tables);
END
$$;

-- NULL leaves a setting as it is, so "clear" names those that are to be unset.
-- It waits little for a lock, since a revocation would wait behind it.
CREATE FUNCTION alter_agent(
	name				text,
	role				text DEFAULT NULL,
	tables				text[] DEFAULT NULL,
	orgs				integer[] DEFAULT NULL,
	expires				interval DEFAULT NULL,
	calls_per_minute	integer DEFAULT NULL,
	default_rows		integer DEFAULT NULL,
	max_rows			integer DEFAULT NULL,
	max_bytes			integer DEFAULT NULL,
	max_value_chars		integer DEFAULT NULL,
	timeout				interval DEFAULT NULL,
	memory_mb			integer DEFAULT NULL,
	temp_file_mb		integer DEFAULT NULL,
	other_roles			text[] DEFAULT NULL,
	tools				text[] DEFAULT NULL,
	rows_per_day		bigint DEFAULT NULL,
	bytes_per_day		bigint DEFAULT NULL,
	time_per_day		interval DEFAULT NULL,
	require_signature	boolean DEFAULT NULL,
	drafts_per_hour		integer DEFAULT NULL,
	clear				text[] DEFAULT NULL
) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '2s' AS $$
#variable_conflict use_variable
DECLARE
	old			ai_gateway.agent := ai_gateway.find_agent(name);
	a			ai_gateway.agent := old;
	cleared		text[] := ARRAY(SELECT lower(btrim(c)) FROM unnest(clear) c);
	clearable	text[] := '{tables,orgs,tools,expires,revoked,rows_per_day,bytes_per_day,time_per_day}';
BEGIN
	PERFORM ai_gateway.enter_erp();
	IF NOT cleared <@ clearable THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('%s names a setting that cannot be cleared', clear),
			format('Choose from %s.', array_to_string(clearable, ', ')));
	END IF;
	PERFORM ai_gateway.check_orgs(orgs, a.ad_client_id);

	IF role IS NOT NULL OR other_roles IS NOT NULL THEN
		a.role_ids := ai_gateway.role_list(coalesce(role, a.role_ids[1]::text) || coalesce(other_roles, a.role_ids[2:]::text[]),
										   a.ad_client_id);
		PERFORM ai_gateway.assign_roles(a);
		PERFORM ai_gateway.warn_of_identity(a);
	END IF;
	IF tables IS NOT NULL OR 'tables' = ANY (cleared) OR (a.tables_from_role AND a.role_ids <> old.role_ids) THEN
		a.tables := ai_gateway.granted_tables(a, tables);
		a.tables_from_role := tables IS NULL;
	END IF;

	UPDATE ai_gateway.agent t SET
		role_ids = a.role_ids, tables = a.tables, tables_from_role = a.tables_from_role,
		orgs = coalesce(orgs, CASE WHEN 'orgs' <> ALL (cleared) THEN t.orgs END),
		tools = coalesce(ai_gateway.tool_list(tools), CASE WHEN 'tools' <> ALL (cleared) THEN t.tools END),
		expires = coalesce(ai_gateway.expiry(expires), CASE WHEN 'expires' <> ALL (cleared) THEN t.expires END),
		revoked = CASE WHEN 'revoked' <> ALL (cleared) THEN t.revoked END,
		rows_per_day = coalesce(rows_per_day, CASE WHEN 'rows_per_day' <> ALL (cleared) THEN t.rows_per_day END),
		bytes_per_day = coalesce(bytes_per_day, CASE WHEN 'bytes_per_day' <> ALL (cleared) THEN t.bytes_per_day END),
		ms_per_day = coalesce(ai_gateway.milliseconds(time_per_day), CASE WHEN 'time_per_day' <> ALL (cleared) THEN t.ms_per_day END),
		require_signature = coalesce(require_signature, t.require_signature),
		calls_per_minute = coalesce(calls_per_minute, t.calls_per_minute),
		drafts_per_hour = coalesce(drafts_per_hour, t.drafts_per_hour),
		default_rows = coalesce(default_rows, t.default_rows),
		max_rows = coalesce(max_rows, t.max_rows),
		max_bytes = coalesce(max_bytes, t.max_bytes),
		max_value_chars = coalesce(max_value_chars, t.max_value_chars),
		timeout_ms = coalesce(ai_gateway.milliseconds(timeout), t.timeout_ms),
		memory_mb = coalesce(memory_mb, t.memory_mb),
		temp_file_mb = coalesce(temp_file_mb, t.temp_file_mb)
	 WHERE t.agent_id = a.agent_id
	RETURNING * INTO a;

	IF timeout IS NOT NULL AND ai_gateway.own_login(a) IS NOT NULL THEN
		PERFORM ai_gateway.limit_login(a);
	END IF;
	PERFORM ai_gateway.record_act('alter_agent', a, coalesce(jsonb_object_agg(key, value), '{}'))
	   FROM jsonb_each(ai_gateway.agent_summary(a)) WHERE value <> ai_gateway.agent_summary(old) -> key;
	RETURN ai_gateway.agent_summary(a);
END
$$;

-- Connections and sessions that were opened with the old password are closed.
CREATE FUNCTION rotate_password(name text, password text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	secret	text := ai_gateway.choose_password(password);
	a		ai_gateway.agent := ai_gateway.find_agent(name);
	login	regrole := ai_gateway.own_login(a);
BEGIN
	IF ai_gateway.is_borrowed(a) THEN
		PERFORM ai_gateway.fail('object_in_use',
			format('login "%s" belongs to database "%s", of which this is a copy', name, ai_gateway.login_made_for(name)),
			'Change the password there, or make an agent of another name here.');
	ELSIF login IS NULL THEN
		PERFORM ai_gateway.create_login(a, secret);
	ELSE
		PERFORM ai_gateway.disconnect(login);
		EXECUTE format('ALTER ROLE %s PASSWORD %L', login, ai_gateway.scram_verifier(secret));
	END IF;
	PERFORM ai_gateway.close_sessions(a.agent_id);
	PERFORM ai_gateway.record_act('rotate_password', a);
	RETURN json_build_object('name', name, 'password', secret);
END
$$;

-- The login stays, so that its further attempts are told why, and are audited.
CREATE FUNCTION revoke_agent(name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	a ai_gateway.agent := ai_gateway.find_agent(name);
BEGIN
	UPDATE ai_gateway.agent SET revoked = coalesce(revoked, clock_timestamp()) WHERE agent_id = a.agent_id;
	PERFORM ai_gateway.close_sessions(a.agent_id);
	PERFORM ai_gateway.stop_calls(oid) FROM pg_roles WHERE rolname = a.name;
	PERFORM ai_gateway.record_act('revoke_agent', a);
END
$$;

-- Its audit rows stay, and so does its ERP user, which the ERP's rows may name.
CREATE FUNCTION drop_agent(name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	a		ai_gateway.agent := ai_gateway.find_agent(name);
	login	regrole := ai_gateway.own_login(a);
BEGIN
	PERFORM ai_gateway.enter_erp();
	PERFORM ai_gateway.disconnect(login);
	PERFORM ai_gateway.close_sessions(a.agent_id);
	PERFORM ai_gateway.publish_sessions();
	UPDATE ad_user SET isactive = 'N', updated = localtimestamp WHERE ad_user_id = a.ad_user_id AND a.own_user;
	DELETE FROM ai_gateway.agent WHERE agent_id = a.agent_id;
	PERFORM ai_gateway.drop_login(login);
	PERFORM ai_gateway.record_act('drop_agent', a);
END
$$;

CREATE FUNCTION set_enabled(enabled boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	PERFORM ai_gateway.require_given(enabled, 'enabled'), ai_gateway.erp_schema();
	UPDATE ai_gateway.installation SET enabled = set_enabled.enabled;
	IF NOT enabled THEN
		PERFORM ai_gateway.stop_calls(NULL);
	END IF;
	PERFORM ai_gateway.record('set_enabled', jsonb_build_object('enabled', enabled));
END
$$;

-- The people for whom an agent may act.  gate/signature.c checks their signatures.

CREATE FUNCTION new_key_source() RETURNS text
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_new_key_source';

CREATE FUNCTION signing_key(key_source text) RETURNS text
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_signing_key_sql';

-- For a person who is registered already, it replaces the key.
CREATE FUNCTION add_person(agent text, person text) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	a		ai_gateway.agent := ai_gateway.find_agent(agent);
	source	text := ai_gateway.new_key_source();
	user_id	integer;
BEGIN
	PERFORM ai_gateway.enter_erp();
	user_id := ai_gateway.find_ordinary_user(person, a.ad_client_id);
	IF NOT EXISTS (SELECT FROM ad_user_roles WHERE ad_user_id = user_id AND ad_role_id = ANY (a.role_ids) AND isactive = 'Y') THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('ERP user %s holds none of the agent''s roles', user_id),
			'Assign one of them to the user in the ERP first.');
	END IF;

	INSERT INTO ai_gateway.person (agent_id, ad_user_id, key_source) VALUES (a.agent_id, user_id, source)
		ON CONFLICT (agent_id, ad_user_id) DO UPDATE SET key_source = source, created = now();
	PERFORM ai_gateway.close_sessions(a.agent_id, user_id);
	PERFORM ai_gateway.record_act('add_person', a, jsonb_build_object('ad_user_id', user_id));
	RETURN json_build_object('agent', agent, 'ad_user_id', user_id, 'key', ai_gateway.signing_key(source));
END
$$;

CREATE FUNCTION remove_person(agent text, person text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	a		ai_gateway.agent := ai_gateway.find_agent(agent);
	user_id	integer;
BEGIN
	PERFORM ai_gateway.enter_erp();
	user_id := ai_gateway.find_id('user', person, a.ad_client_id);
	DELETE FROM ai_gateway.person WHERE agent_id = a.agent_id AND ad_user_id = user_id;
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('undefined_object', format('ERP user %s is not registered for agent "%s"', user_id, agent),
			'The table ai_gateway.person lists those who are.');
	END IF;
	PERFORM ai_gateway.close_sessions(a.agent_id, user_id);
	PERFORM ai_gateway.record_act('remove_person', a, jsonb_build_object('ad_user_id', user_id));
END
$$;

-- Amending the stock lists: closed tables, masks and vetted functions.

-- A view can read a table that the dictionary lacks, so the catalog decides.
CREATE FUNCTION find_relation(table_name text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	folded text := lower(btrim(table_name, ' "'));
BEGIN
	IF NOT EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
					WHERE n.nspname = ai_gateway.erp_schema() AND c.relname = folded AND c.relkind IN ('r', 'p', 'v', 'm')) THEN
		PERFORM ai_gateway.fail('undefined_table', format('the ERP has no table "%s"', table_name), 'Give a name such as AD_ChangeLog.');
	END IF;
	RETURN folded;
END
$$;

CREATE FUNCTION override_table(act text, relation text, open boolean) RETURNS void
LANGUAGE sql AS $$
	INSERT INTO ai_gateway.table_override VALUES (relation, open) ON CONFLICT (table_name) DO UPDATE SET is_open = open;
	SELECT ai_gateway.record(act, jsonb_build_object('table', relation));
$$;

CREATE FUNCTION open_table(table_name text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN ai_gateway.override_table('open_table', ai_gateway.find_relation(table_name), true);

CREATE FUNCTION close_table(table_name text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN ai_gateway.override_table('close_table', ai_gateway.find_relation(table_name), false);

CREATE FUNCTION override_mask(act text, of_table text, of_column text, masked boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	relation	text := CASE WHEN btrim(of_table) = '*' THEN '*' ELSE ai_gateway.find_relation(of_table) END;
	attribute	text := lower(btrim(of_column, ' "'));
BEGIN
	IF NOT EXISTS (SELECT FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
					WHERE n.nspname = ai_gateway.erp_schema() AND relation IN ('*', c.relname) AND attname = attribute AND attnum > 0) THEN
		PERFORM ai_gateway.fail('undefined_column', format('table "%s" has no column "%s"', of_table, of_column),
			'Give a ColumnName from AD_Column.');
	END IF;
	INSERT INTO ai_gateway.mask_override VALUES (relation, attribute, masked)
		ON CONFLICT (table_name, column_name) DO UPDATE SET is_masked = masked;
	PERFORM ai_gateway.record(act, jsonb_build_object('table', relation, 'column', attribute));
END
$$;

CREATE FUNCTION add_mask(table_name text, column_name text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN ai_gateway.override_mask('add_mask', table_name, column_name, true);

CREATE FUNCTION lift_mask(table_name text, column_name text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN ai_gateway.override_mask('lift_mask', table_name, column_name, false);

-- A NULL "count" means every function of the name.
CREATE FUNCTION override_function(act text, of_function text, count integer, keys text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	folded text := lower(btrim(of_function, ' "'));
BEGIN
	INSERT INTO ai_gateway.function_override
	SELECT DISTINCT folded, p.pronargs, keys IS NOT NULL, coalesce(keys, '{}')
	  FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
	 WHERE n.nspname = ai_gateway.erp_schema() AND p.proname = folded AND p.pronargs = coalesce(count, p.pronargs)
		ON CONFLICT (function_name, arguments) DO UPDATE SET is_allowed = excluded.is_allowed, key_tables = excluded.key_tables;
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('undefined_function',
			concat(format('the ERP has no function "%s"', of_function), ' of ' || count || ' arguments'),
			'Give its name alone. key_tables needs an entry for every argument.');
	END IF;
	PERFORM ai_gateway.record(act, jsonb_build_object('function', folded, 'key_tables', keys));
END
$$;

-- "key_tables" has, for each argument, the table it is a key of, or NULL.
CREATE FUNCTION vet_function(function_name text, key_tables text[]) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	SELECT ai_gateway.require_given(key_tables, 'key_tables');
	SELECT ai_gateway.override_function('vet_function', function_name, cardinality(key_tables), ARRAY(
		SELECT CASE WHEN key IS NOT NULL THEN ai_gateway.find_relation(key) END
		  FROM unnest(key_tables) WITH ORDINALITY k(key, n) ORDER BY n));
$$;

CREATE FUNCTION refuse_function(function_name text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN ai_gateway.override_function('refuse_function', function_name, NULL, NULL);

-- What an agent can reach, and what it would get.

-- A call through the gate, charged to no budget and audited under the caller's name.
CREATE FUNCTION run_as(
	agent		text,
	sql			text,
	params		jsonb DEFAULT NULL,
	role_id		integer DEFAULT NULL,
	person_id	integer DEFAULT NULL,
	max_rows	integer DEFAULT NULL,
	purpose		text DEFAULT NULL
) RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';

CREATE FUNCTION agent_reach(agent text, role_id integer DEFAULT NULL, person_id integer DEFAULT NULL)
RETURNS TABLE (table_name text, readable boolean, why text, row_rules text[], masks text[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	a		ai_gateway.agent := ai_gateway.find_agent(agent, locking => false);
	reasons	jsonb;
BEGIN
	PERFORM ai_gateway.enter_erp();
	IF role_id <> ALL (a.role_ids) THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('role %s is not one of the agent''s roles', role_id),
			format('Choose from %s.', array_to_string(a.role_ids, ', ')));
	END IF;
	SELECT jsonb_object_agg(d.table_name, d.reason) INTO reasons FROM ai_gateway.default_tables(a) d WHERE a.tables_from_role;
	PERFORM ai_gateway.look_as(ai_gateway.erp_schema(), coalesce(person_id, a.ad_user_id), coalesce(role_id, a.role_ids[1]),
							   a.tables, a.orgs);

	FOR table_name, why IN SELECT tablename, ai_gateway.table_refusal(tablename) FROM ad_table ORDER BY lower(tablename) LOOP
		row_rules := NULL;
		masks := NULL;
		IF why IS NULL THEN
			BEGIN
				row_rules := ai_gateway.row_rules(table_name);
				masks := ARRAY(SELECT column_name || ': ' || reason FROM ai_gateway.masked_columns(table_name) ORDER BY 1);
			EXCEPTION WHEN insufficient_privilege THEN
				why := SQLERRM;
			END;
		END IF;
		readable := why IS NULL;
		why := coalesce(why, reasons ->> table_name,
						CASE WHEN '*' = ANY (a.tables) THEN 'granted by *'
							 WHEN a.tables_from_role THEN 'it was behind the role''s windows when the list was drawn'
							 ELSE 'granted by name' END);
		RETURN NEXT;
	END LOOP;
END
$$;

-- The check-up: risks, each with its remedy.

CREATE TYPE finding AS (severity text, subject text, finding text, remedy text);

-- Is this an ERP user's password?  NULL if it is stored in a way that we cannot compute.
CREATE FUNCTION is_erp_password(guess text, stored text, salt text, algorithm text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
	digest bytea;
BEGIN
	IF stored = guess OR salt IS NULL THEN
		RETURN stored = guess;
	ELSIF algorithm <> 'SHA-512' OR salt !~ '^([[:xdigit:]]{2})+$' THEN
		RETURN NULL;
	END IF;
	digest := sha512(decode(salt, 'hex') || convert_to(guess, 'UTF8'));
	FOR round IN 1 .. CASE WHEN algorithm IS NULL THEN 1000 ELSE 310000 END LOOP
		digest := sha512(digest);
	END LOOP;
	RETURN encode(digest, 'hex') = lower(stored);
END
$$;

-- A hash takes a while, so of hashed passwords only the stock logins' are tried.
CREATE FUNCTION password_findings() RETURNS SETOF finding
LANGUAGE sql STABLE AS $$
	WITH tried AS MATERIALIZED (
		SELECT u.name, ai_gateway.is_erp_password(CASE u.name WHEN 'SuperUser' THEN 'System' ELSE u.name END, u.password,
												  u.salt, to_jsonb(u) ->> 'passwordhashalgorithm') AS is_default
		  FROM ad_user u
		 WHERE u.isactive = 'Y' AND u.password IS NOT NULL
		   AND (u.salt IS NULL OR u.name IN ('System', 'SuperUser', 'GardenAdmin', 'GardenUser', 'WebService')))
	SELECT CASE WHEN is_default THEN 'high' ELSE 'low' END, 'ERP user ' || name,
		   CASE WHEN is_default THEN 'its password is the stock one, or its name'
				ELSE 'it is a stock login, and its password is hashed in a way that cannot be checked here' END,
		   'Change the password in the ERP, or deactivate the user.'
	  FROM tried WHERE is_default IS NOT FALSE
$$;

CREATE FUNCTION some_of(names text[]) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN array_to_string(names[:5], ', ') || CASE WHEN cardinality(names) > 5 THEN ' and ' || (cardinality(names) - 5)::text || ' more' ELSE '' END;

CREATE FUNCTION drift_findings(a agent) RETURNS SETOF finding
LANGUAGE plpgsql AS $$
DECLARE
	granted	text[] := ARRAY(SELECT split_part(t, ':', 1) FROM unnest(a.tables) t);
	behind	text[];
	extra	text[];
	lacking	text[];
	redraw	text := format('Draw the list again: alter_agent(%L, clear => ''{tables}'').', a.name);
BEGIN
	behind := ARRAY(SELECT table_name FROM ai_gateway.default_tables(a));
	extra := ARRAY(SELECT unnest(granted) EXCEPT SELECT unnest(behind) ORDER BY 1);
	lacking := ARRAY(SELECT unnest(behind) EXCEPT SELECT unnest(granted) ORDER BY 1);
	RETURN QUERY
		SELECT 'medium', 'agent ' || a.name, 'it is granted tables that are not behind its role''s windows: ' || ai_gateway.some_of(extra),
			   CASE WHEN a.tables_from_role THEN redraw ELSE 'Take them off its list, unless that is meant.' END
		 WHERE extra <> '{}' AND '*' <> ALL (granted)
		UNION ALL
		SELECT 'low', 'agent ' || a.name, 'its role''s windows have gained tables: ' || ai_gateway.some_of(lacking), redraw
		 WHERE lacking <> '{}' AND a.tables_from_role;
EXCEPTION WHEN insufficient_privilege THEN
	RETURN QUERY SELECT 'medium', 'agent ' || a.name, 'its calls are refused: ' || SQLERRM, 'Restore that in the ERP, or revoke the agent.';
END
$$;

CREATE FUNCTION login_findings(a agent) RETURNS SETOF finding
LANGUAGE sql AS $$
	WITH login AS (SELECT * FROM pg_roles WHERE rolname = a.name),
	-- All that this major has, such as MAINTAIN, which can lock a table.
	known AS (SELECT string_agg(privilege_type, ', ') AS privileges FROM login, aclexplode(acldefault('r', login.oid))),
	privileged AS (
		SELECT array_agg(c.relname::text ORDER BY c.relname) AS tables
		  FROM login, known, pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		 WHERE n.nspname = (SELECT ai_gateway.erp_schema()) AND c.relkind IN ('r', 'p', 'v', 'm')
		   AND (has_any_column_privilege(login.oid, c.oid, 'SELECT, INSERT, UPDATE')
				OR has_table_privilege(login.oid, c.oid, known.privileges)))
	SELECT 'high', 'agent ' || a.name, 'its login can go around the gateway, to ' || ai_gateway.some_of(tables),
		   'Revoke those privileges from the login, from its roles and from PUBLIC.'
	  FROM privileged WHERE tables IS NOT NULL
	UNION ALL
	SELECT 'high', 'agent ' || a.name, 'its login has role attributes, or is a member of another role',
		   'Take them away with ALTER ROLE and REVOKE.'
	  FROM login
	 WHERE rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication OR EXISTS (SELECT FROM pg_auth_members WHERE member = login.oid)
	UNION ALL
	SELECT 'medium', 'agent ' || a.name, 'its login is missing', format('Make it again with rotate_password(%L).', a.name)
	 WHERE NOT EXISTS (SELECT FROM login)
$$;

CREATE FUNCTION agent_findings(a agent) RETURNS SETOF finding
LANGUAGE sql AS $$
	SELECT 'medium', 'agent ' || a.name, finding, remedy
	  FROM (SELECT 'it is granted *, all that its role may read, whatever its windows',
				   format('Name its tables, or use alter_agent(%L, clear => ''{tables}'').', a.name)
			 WHERE '*' = ANY (a.tables)
			UNION ALL
			SELECT 'it never expires', format('Use alter_agent(%L, expires => ''30 days'').', a.name) WHERE a.expires IS NULL
			UNION ALL
			SELECT * FROM ai_gateway.identity_risks(a)) risks(finding, remedy)
	UNION ALL
	SELECT * FROM ai_gateway.drift_findings(a)
$$;

CREATE FUNCTION server_findings(stalled_after interval) RETURNS SETOF finding
LANGUAGE sql AS $$
	SELECT 'high', 'journal', format('it is stalled: a file has waited since %s', date_trunc('second', oldest)),
		   CASE WHEN pg_is_in_recovery() THEN 'Check replication and ai_gateway.primary_conninfo.' ELSE 'End any agent''s open transaction.' END
		   || ' Otherwise see the server log, and leave a slot free in max_worker_processes.'
	  FROM ai_gateway.journal_status() WHERE oldest < clock_timestamp() - stalled_after
	UNION ALL
	SELECT 'high', 'pg_hba.conf', format('line %s lets logins in without a password', line_number), 'Use scram-sha-256.'
	  FROM pg_hba_file_rules WHERE auth_method = 'trust' AND database <> '{replication}'
	UNION ALL
	SELECT 'medium', 'fsync', 'it is off, so a power cut can lose audit rows', 'Turn it on.' WHERE current_setting('fsync') = 'off'
$$;

CREATE FUNCTION auditor_findings() RETURNS SETOF finding
LANGUAGE sql AS $$
	SELECT 'medium', 'auditor ' || auditor, 'it is confined, and its role is missing',
		   format('Create the role. If it was renamed, confine it under its new name; if dropped, use confine_auditor(%L, NULL).', auditor)
	  FROM ai_gateway.auditor_confinement WHERE to_regrole(quote_ident(auditor)) IS NULL
$$;

CREATE FUNCTION checkup(stalled_after interval DEFAULT '1 minute') RETURNS SETOF finding
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	PERFORM ai_gateway.enter_erp();
	RETURN QUERY
		SELECT * FROM (
			SELECT * FROM ai_gateway.server_findings(stalled_after)
			UNION ALL
			SELECT * FROM ai_gateway.password_findings()
			UNION ALL
			SELECT * FROM ai_gateway.auditor_findings()
			UNION ALL
			SELECT f.* FROM ai_gateway.agent a, ai_gateway.login_findings(a) f
			UNION ALL
			SELECT f.* FROM ai_gateway.agent a, ai_gateway.agent_findings(a) f WHERE a.revoked IS NULL) f
		 ORDER BY array_position('{high,medium,low}', f.severity), f.subject, f.finding;
END
$$;

-- What can be drafted.  A kind is only these rows: types, lengths, lists and
-- foreign tables come from the dictionary's entry for its import table.

CREATE TABLE draft_kind (
	kind			text PRIMARY KEY,	-- the table in which the import makes a record
	import_table	text NOT NULL,
	found_by		text NOT NULL,		-- a column of both; if it is no field, approval numbers it
	note			text NOT NULL,		-- for the approver
	is_stock		boolean NOT NULL DEFAULT false
);
SELECT pg_extension_config_dump('draft_kind', 'WHERE NOT is_stock');

-- A column that is not listed here cannot be drafted.
CREATE TABLE draft_field (
	kind			text REFERENCES draft_kind ON DELETE CASCADE,
	name			text,				-- a column of the import table
	position		integer NOT NULL,
	lands_in		text NOT NULL,		-- Table.Column, which the role must be able to write
	is_line			boolean NOT NULL DEFAULT false,
	is_mandatory	boolean NOT NULL DEFAULT false,
	is_unique		boolean NOT NULL DEFAULT false,	-- the import would update a record that has the value
	default_value	jsonb,
	excludes		text,				-- a field that may be given in its place, and not with it
	needs			text[] NOT NULL DEFAULT '{}',
	condition		text,				-- SQL on the row "r" that it refers to, and the JSON "header"
	condition_reads	text[],				-- further tables; it is skipped for a caller who may not read them
	preference		text,				-- an ORDER BY; of the rows that fit, the first is the default
	description		text,				-- for the model; says what the condition is
	is_stock		boolean NOT NULL DEFAULT false,
	PRIMARY KEY (kind, name)
);
SELECT pg_extension_config_dump('draft_field', 'WHERE NOT is_stock');

INSERT INTO draft_kind VALUES
	('C_Order', 'I_Order', 'DocumentNo',
	 'The next run of Import Orders takes an approved draft. Its DocAction parameter decides the order''s status: CO completes it, and by default it is prepared.', true),
	('C_Invoice', 'I_Invoice', 'DocumentNo',
	 'The next run of Import Invoices takes an approved draft. Its DocAction parameter decides the invoice''s status: CO completes it, and by default it is prepared.', true),
	('C_BPartner', 'I_BPartner', 'Value',
	 'The next run of Import Business Partner takes an approved draft. Run it soon: it would update a partner who has meanwhile been given this Value or EMail.', true);

-- "only_in" is NULL for a field of both orders and invoices.
INSERT INTO draft_field (kind, name, position, lands_in, is_line, is_mandatory, excludes, condition, description, is_stock)
SELECT kind, name, position, kind || CASE WHEN position >= 100 THEN 'Line.' ELSE '.' END || coalesce(lands_as, name),
	   position >= 100, is_mandatory, CASE name WHEN 'M_Product_ID' THEN 'C_Charge_ID' END, condition, description, true
  FROM (VALUES
	(1, 'AD_Org_ID', NULL, NULL, true, 'r.AD_Org_ID <> 0', 'An order or invoice needs one other than 0.'),
	(2, 'IsSOTrx', NULL, NULL, true, NULL, 'Y for a sale, N for a purchase.'),
	(3, 'C_BPartner_ID', NULL, NULL, true, NULL, NULL),
	(4, 'C_BPartner_Location_ID', NULL, NULL, false, $$r.C_BPartner_ID::text = header ->> 'C_BPartner_ID'$$, 'One of the partner''s.'),
	(5, 'BillTo_ID', 'C_Order', 'Bill_Location_ID', false, $$r.C_BPartner_ID::text = header ->> 'C_BPartner_ID'$$, 'One of the partner''s locations.'),
	(6, 'AD_User_ID', NULL, NULL, false, $$r.C_BPartner_ID::text = header ->> 'C_BPartner_ID'$$, 'One of the partner''s contacts.'),
	(7, 'C_DocType_ID', 'C_Order', 'C_DocTypeTarget_ID', false,
		$$r.DocBaseType = CASE header ->> 'IsSOTrx' WHEN 'Y' THEN 'SOO' ELSE 'POO' END AND r.DocSubTypeSO IS DISTINCT FROM 'RM'$$,
		'An order type that fits IsSOTrx; no return.'),
	(7, 'C_DocType_ID', 'C_Invoice', 'C_DocTypeTarget_ID', false,
		$$r.DocBaseType = CASE header ->> 'IsSOTrx' WHEN 'Y' THEN 'ARI' ELSE 'API' END$$, 'An invoice type that fits IsSOTrx; no credit memo.'),
	(8, 'DateOrdered', 'C_Order', NULL, false, NULL, NULL),
	(8, 'DateInvoiced', 'C_Invoice', NULL, false, NULL, NULL),
	(9, 'DateAcct', 'C_Invoice', NULL, false, NULL, 'The day of the import by default.'),
	(10, 'SalesRep_ID', NULL, NULL, false, NULL, NULL),
	(11, 'M_PriceList_ID', NULL, NULL, false, $$r.IsSOPriceList = header ->> 'IsSOTrx'$$, 'One that fits IsSOTrx; it sets the currency.'),
	(12, 'C_PaymentTerm_ID', NULL, NULL, false, NULL, NULL),
	(13, 'M_Warehouse_ID', 'C_Order', NULL, false, NULL, NULL),
	(14, 'DeliveryRule', 'C_Order', NULL, false, NULL, NULL),
	(15, 'C_Project_ID', NULL, NULL, false, NULL, NULL),
	(16, 'Description', NULL, NULL, false, NULL, NULL),
	(101, 'M_Product_ID', NULL, NULL, true, NULL, 'Or give C_Charge_ID.'),
	(102, 'C_Charge_ID', NULL, NULL, false, NULL, NULL),
	(103, 'QtyOrdered', 'C_Order', NULL, true, NULL, NULL),
	(103, 'QtyOrdered', 'C_Invoice', 'QtyInvoiced', true, NULL, NULL),
	(104, 'PriceActual', NULL, NULL, false, NULL, 'Leave it out for the list price.'),
	(105, 'C_Tax_ID', NULL, NULL, false, NULL, NULL),
	(106, 'LineDescription', NULL, 'Description', false, NULL, NULL)
	   ) f(position, name, only_in, lands_as, is_mandatory, condition, description)
  JOIN (VALUES ('C_Order'), ('C_Invoice')) k(kind) ON kind = coalesce(only_in, kind);

-- The import would ignore the partner's price list and terms, and knows no
-- document type unless one is marked as the default.  So we choose, and show.
UPDATE draft_field SET preference = $$r.IsDefault DESC, r.DocSubTypeSO = 'SO' DESC NULLS LAST$$ WHERE name = 'C_DocType_ID';
UPDATE draft_field
   SET preference = format($$r.%s = (SELECT CASE header ->> 'IsSOTrx' WHEN 'Y' THEN p.%1$s ELSE p.%s END FROM C_BPartner p
									  WHERE p.C_BPartner_ID = (header ->> 'C_BPartner_ID')::numeric) DESC NULLS LAST, r.IsDefault DESC$$, name, of_purchases)
  FROM (VALUES ('M_PriceList_ID', 'PO_PriceList_ID'), ('C_PaymentTerm_ID', 'PO_PaymentTerm_ID')) v(of_sales, of_purchases)
 WHERE name = of_sales;

-- A product that is not on the price list would stop the tenant's whole import.
UPDATE draft_field
   SET condition = $$header ->> 'M_PriceList_ID' IS NULL OR EXISTS (
			SELECT FROM M_PriceList l JOIN M_PriceList_Version v ON v.M_PriceList_ID IN (l.M_PriceList_ID, l.BasePriceList_ID)
			  JOIN M_ProductPrice p USING (M_PriceList_Version_ID)
			 WHERE l.M_PriceList_ID = (header ->> 'M_PriceList_ID')::numeric AND p.M_Product_ID = r.M_Product_ID)$$,
	   condition_reads = '{M_PriceList,M_PriceList_Version,M_ProductPrice}', description = 'One on the order''s price list. Or give C_Charge_ID.'
 WHERE kind = 'C_Order' AND name = 'M_Product_ID';
UPDATE draft_field SET needs = '{PriceActual}' WHERE name = 'C_Charge_ID';

-- The import drops an address that lacks its street, city or country.
INSERT INTO draft_field (kind, name, position, lands_in, is_mandatory, is_unique, default_value, needs, description, is_stock)
SELECT 'C_BPartner', name, position, coalesce(lands_in, 'C_BPartner.' || name), position <= 3, name IN ('Value', 'EMail'),
	   CASE name WHEN 'AD_Org_ID' THEN jsonb '0' END, needs::text[], description, true
  FROM (VALUES
	(1, 'AD_Org_ID', NULL, '{}', 'A partner has 0, for all orgs, unless you give another.'),
	(2, 'Value', NULL, '{}', 'A search key that no partner has.'),
	(3, 'Name', NULL, '{}', NULL),
	(4, 'Name2', NULL, '{}', NULL),
	(5, 'Description', NULL, '{}', NULL),
	(6, 'C_BP_Group_ID', NULL, '{}', NULL),
	(7, 'IsCustomer', NULL, '{}', 'Y or N. One that is no vendor is a customer in any case.'),
	(8, 'IsVendor', NULL, '{}', NULL),
	(9, 'TaxID', NULL, '{}', NULL),
	(10, 'Address1', 'C_Location.Address1', '{City,C_Country_ID}', NULL),
	(11, 'Address2', 'C_Location.Address2', '{Address1}', NULL),
	(12, 'Postal', 'C_Location.Postal', '{Address1}', NULL),
	(13, 'City', 'C_Location.City', '{Address1}', NULL),
	(14, 'C_Region_ID', 'C_Location.C_Region_ID', '{Address1}', NULL),
	(15, 'C_Country_ID', 'C_Location.C_Country_ID', '{Address1}', NULL),
	(16, 'Phone', 'C_BPartner_Location.Phone', '{Address1}', NULL),
	(17, 'ContactName', 'AD_User.Name', '{}', NULL),
	(18, 'EMail', 'AD_User.EMail', '{}', 'The contact''s; one that no user has.')
	   ) f(position, name, lands_in, needs, description);

UPDATE draft_field SET condition = $$r.C_Country_ID::text = header ->> 'C_Country_ID'$$, description = 'One of the country''s.'
 WHERE name = 'C_Region_ID';
UPDATE draft_field SET condition = $$r.HasRegion <> 'Y' OR header ->> 'C_Region_ID' IS NOT NULL$$, description = 'One that has regions needs C_Region_ID too.'
 WHERE name = 'C_Country_ID';

CREATE FUNCTION find_kind(wanted text) RETURNS draft_kind
LANGUAGE plpgsql STABLE AS $$
DECLARE
	k ai_gateway.draft_kind;
BEGIN
	SELECT * INTO k FROM ai_gateway.draft_kind WHERE lower(kind) = lower(btrim(wanted, E' \t\n"'));
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('undefined_object', format('there is no kind of draft "%s"', wanted),
			format('Choose from %s.', (SELECT string_agg(kind, ', ' ORDER BY kind) FROM ai_gateway.draft_kind)));
	END IF;
	RETURN k;
END
$$;

-- Models write cBPartnerId, or the name that the field has in the finished record.
CREATE FUNCTION field_named(kind text, wanted text, is_line boolean DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT f.name
	  FROM ai_gateway.draft_field f, unnest(ARRAY[f.name, split_part(f.lands_in, '.', 2)]) WITH ORDINALITY s(spelling, rank)
	 WHERE f.kind = field_named.kind AND f.is_line = coalesce(field_named.is_line, f.is_line)
	   AND lower(replace(spelling, '_', '')) = lower(translate(wanted, '_ ', ''))
	 ORDER BY rank LIMIT 1
$$;

-- A draft waits here, because a row in an import table cannot be put on hold.

CREATE TABLE draft (
	draft_id		serial PRIMARY KEY,
	agent_id		integer REFERENCES agent ON DELETE SET NULL,
	agent			text NOT NULL,
	number			integer NOT NULL,	-- among the agent's, for the hourly cap
	idempotency_key	text,
	ad_client_id	integer NOT NULL,
	ad_user_id		integer NOT NULL,
	ad_role_id		integer NOT NULL,
	person_id		integer,
	kind			text NOT NULL REFERENCES draft_kind,
	title			text NOT NULL,		-- the name of its window
	document		jsonb NOT NULL,		-- as asked for, in the one spelling that check.sql gives it
	reading			jsonb NOT NULL,		-- its entries: what will be written, with the names that the agent could see
	digest			text NOT NULL,
	audit_id		uuid NOT NULL,		-- of the call that made it
	created			timestamptz NOT NULL,
	lapses			timestamptz NOT NULL,

	decision		text CHECK (decision IN ('approved', 'rejected')),
	decided			timestamptz,
	decided_by		text,
	reason			text,
	import_ids		integer[],
	found_as		text,				-- the value of its kind's "found_by"
	UNIQUE (agent_id, number),
	UNIQUE (agent_id, idempotency_key)
);
CREATE INDEX ON draft (lapses) WHERE decision IS NULL;
SELECT pg_extension_config_dump('draft', '');
SELECT pg_extension_config_dump('draft_draft_id_seq', '');

-- One value of a draft, or one fault.  "line" is NULL in the header.  A chosen value is a default that was looked up.
CREATE TYPE draft_entry AS (line integer, field text, label text, value jsonb, name text, is_chosen boolean, fault text, is_denied boolean);

CREATE FUNCTION entries_of(d draft) RETURNS draft_entry[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT e FROM jsonb_populate_recordset(NULL::draft_entry, d.reading) e);

-- It covers what the approver reads as well as what will be written.
CREATE FUNCTION draft_digest(d draft) RETURNS text
LANGUAGE sql STABLE
RETURN encode(sha256(convert_to(jsonb_build_array(d.draft_id, d.agent, d.ad_client_id, d.ad_user_id, d.ad_role_id, d.person_id,
												  d.kind, d.title, d.document, d.reading)::text, 'UTF8')), 'hex');

CREATE FUNCTION draft_state(d draft) RETURNS text
LANGUAGE sql STABLE
RETURN coalesce(d.decision, CASE WHEN d.lapses <= clock_timestamp() THEN 'lapsed' ELSE 'pending' END);

-- Text is quoted, so that it cannot pass for a further field.
CREATE FUNCTION draft_summary(d draft) RETURNS text
LANGUAGE sql STABLE
RETURN (SELECT d.title || '. ' || string_agg(concat('Line ' || line::text || ': ', fields, '.'), ' ' ORDER BY line NULLS FIRST) FILTER (WHERE coalesce(line, 0) <= 10)
			   || CASE WHEN max(line) > 10 THEN format(' %s lines in all.', max(line)) ELSE '' END
		  FROM (SELECT line, string_agg(label || ' ' || coalesce(to_jsonb(name), value)::text, ', ' ORDER BY ordinality)
				  FROM unnest(entries_of(d)) WITH ORDINALITY GROUP BY line) parts(line, fields));

-- Who may draft what: the administrator's grant, within what the ERP role could enter itself.

CREATE TABLE draft_grant (
	agent_id		integer REFERENCES agent ON DELETE CASCADE,
	kind			text REFERENCES draft_kind ON DELETE CASCADE,
	fields			text[],		-- besides the mandatory ones; NULL for all
	lapses_after	interval NOT NULL,
	PRIMARY KEY (agent_id, kind)
);
SELECT pg_extension_config_dump('draft_grant', '');

-- A field, as this ERP has it and as the caller may use it.
CREATE TYPE draft_column AS (field draft_field, model model_column, label text, max_length integer, obstacle text);

-- Those that this release of the ERP lacks are left out.
CREATE FUNCTION draft_columns(g draft_grant) RETURNS SETOF draft_column
LANGUAGE sql STABLE AS $$
	SELECT f, ROW(c.ad_column_id, f.position, f.name, type, a.atttypid, c.ad_reference_id, c.ad_reference_value_id, foreign_table, false)::ai_gateway.model_column,
		   c.name, nullif(a.atttypmod, -1) - 4,
		   CASE WHEN NOT f.is_mandatory AND f.name <> ALL (g.fields) THEN 'the administrator has not granted it'
				WHEN ai_gateway.can_write_column(target.ad_table_id::integer, coalesce(landing.ad_column_id::integer, 0)) IS NOT TRUE
					THEN format('the role may not write %s', f.lands_in)
				WHEN type = 'id' AND (foreign_table IS NULL OR ai_gateway.table_refusal(foreign_table) IS NOT NULL)
					THEN 'it refers to a table that the agent may not read' END
	  FROM ai_gateway.draft_field f JOIN ai_gateway.draft_kind k USING (kind)
	  JOIN ad_table t ON upper(t.tablename) = upper(k.import_table)
	  JOIN ad_column c ON c.ad_table_id = t.ad_table_id AND upper(c.columnname) = upper(f.name) AND c.isactive = 'Y'
	  JOIN pg_attribute a ON a.attrelid = to_regclass(ai_gateway.sql_name(k.import_table)) AND a.attname = lower(f.name)::name
	  LEFT JOIN ad_table target ON upper(target.tablename) = upper(split_part(f.lands_in, '.', 1))
	  LEFT JOIN ad_column landing ON landing.ad_table_id = target.ad_table_id AND upper(landing.columnname) = upper(split_part(f.lands_in, '.', 2)),
		   ai_gateway.type_name(c.ad_reference_id) type,
		   ai_gateway.referenced_table(c.columnname, c.ad_reference_id, c.ad_reference_value_id) foreign_table
	 WHERE f.kind = g.kind
	 ORDER BY f.position
$$;

-- A window in which the role could enter the record, the table's own if it can be.  NULL if there is none.
CREATE FUNCTION draft_window(kind text, is_sale text DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT w.name
	  FROM ai_gateway.tabs_for_role(ai_gateway.login_variable('#AD_Role_ID')::integer) shown
	  JOIN ad_tab tab USING (ad_tab_id)
	  JOIN ad_table t ON t.ad_table_id = shown.ad_table_id
	  JOIN ad_window w ON w.ad_window_id = shown.ad_window_id
	 WHERE shown.table_name = kind AND tab.tablevel = 0 AND tab.isreadonly = 'N' AND tab.isinsertrecord = 'Y'
	   AND w.isactive = 'Y' AND w.windowtype IS DISTINCT FROM 'Q' AND w.issotrx = coalesce(is_sale, w.issotrx)
	   AND ai_gateway.can_write_in_window(w.ad_window_id::integer)
	 ORDER BY w.ad_window_id IN (t.ad_window_id, t.po_window_id) IS NOT TRUE, w.ad_window_id
	 LIMIT 1
$$;

-- Why the grant is of no use to the caller, or NULL.
CREATE FUNCTION draft_obstacle(g draft_grant) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT CASE
		WHEN 'ai_draft' <> ALL (a.tools) THEN 'ai_draft is not among the agent''s tools'
		WHEN ai_gateway.draft_window(g.kind) IS NULL THEN 'the role may not write in any of its windows'
		WHEN NOT EXISTS (SELECT FROM ad_org WHERE ad_client_id IN (0, a.ad_client_id) AND ai_gateway.can_write_org(ad_org_id::integer))
			THEN 'the role may not write in any org'
		ELSE (SELECT format('%s is mandatory, and %s', f.name, coalesce(c.obstacle, 'the ERP''s import table lacks it'))
				FROM ai_gateway.draft_field f LEFT JOIN ai_gateway.draft_columns(g) c ON (c.field).name = f.name
			   WHERE f.kind = g.kind AND f.is_mandatory AND (c.obstacle IS NOT NULL OR c.label IS NULL)
			   ORDER BY f.position LIMIT 1) END
	  FROM ai_gateway.agent a WHERE a.agent_id = g.agent_id
$$;

-- The caller's grant for a kind, if it can be used.
CREATE FUNCTION usable_grant(wanted text) RETURNS draft_grant
LANGUAGE plpgsql STABLE AS $$
DECLARE
	spelt		text := (ai_gateway.find_kind(wanted)).kind;
	g			ai_gateway.draft_grant;
	obstacle	text;
BEGIN
	SELECT * INTO g FROM ai_gateway.draft_grant WHERE agent_id = (ai_gateway.this_call()).agent_id AND kind = spelt;
	obstacle := CASE WHEN FOUND THEN ai_gateway.draft_obstacle(g) ELSE 'the administrator has not granted it' END;
	IF obstacle IS NOT NULL THEN
		PERFORM ai_gateway.fail('insufficient_privilege', format('the agent may not draft a %s: %s', spelt, obstacle),
			'Tell the user, who can enter it in the ERP, or ask the administrator.');
	END IF;
	RETURN g;
END
$$;

-- A second grant of a kind replaces the first.
CREATE FUNCTION grant_draft(agent text, kind text, fields text[] DEFAULT NULL, lapses_after interval DEFAULT '3 days') RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	a			ai_gateway.agent := ai_gateway.find_agent(agent);
	g			ai_gateway.draft_grant := ROW(a.agent_id, (ai_gateway.find_kind(kind)).kind, NULL, lapses_after);
	unknown		text := (SELECT min(coalesce(f, 'NULL')) FROM unnest(fields) f WHERE ai_gateway.field_named(g.kind, f) IS NULL);
	obstacle	text;
BEGIN
	PERFORM ai_gateway.enter_erp();
	IF unknown IS NOT NULL THEN
		PERFORM ai_gateway.fail('undefined_column', format('a draft of a %s has no field "%s"', g.kind, unknown),
			format('Choose from %s.', (SELECT string_agg(f.name, ', ' ORDER BY f.position) FROM ai_gateway.draft_field f WHERE f.kind = g.kind)));
	ELSIF (lapses_after > '0' AND lapses_after <= '1 year') IS NOT TRUE THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'lapses_after must be a time of up to a year', 'Give an interval such as ''3 days''.');
	ELSIF fields IS NOT NULL THEN
		g.fields := ARRAY(SELECT DISTINCT ai_gateway.field_named(g.kind, f) FROM unnest(fields) f ORDER BY 1);
	END IF;

	DELETE FROM ai_gateway.draft_grant old WHERE (old.agent_id, old.kind) = (g.agent_id, g.kind);
	INSERT INTO ai_gateway.draft_grant VALUES (g.*);
	PERFORM ai_gateway.record_act('grant_draft', a, to_jsonb(g) - 'agent_id');

	PERFORM ai_gateway.look_as(ai_gateway.erp_schema(), a.ad_user_id, a.role_ids[1], a.tables, a.orgs);
	obstacle := ai_gateway.draft_obstacle(g);
	IF obstacle IS NOT NULL THEN
		RAISE WARNING 'agent "%" cannot draft a % yet: %', agent, g.kind, obstacle
			USING HINT = 'Change the role in the ERP, or the agent with alter_agent().';
	END IF;
	RETURN json_build_object('agent', agent, 'kind', g.kind, 'lapses_after', lapses_after,
		'fields', ARRAY(SELECT (c.field).name FROM ai_gateway.draft_columns(g) c WHERE c.obstacle IS NULL));
END
$$;

-- Its pending drafts of that kind can then no longer be approved.
CREATE FUNCTION revoke_draft(agent text, kind text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	a		ai_gateway.agent := ai_gateway.find_agent(agent);
	spelt	text := (ai_gateway.find_kind(kind)).kind;
BEGIN
	DELETE FROM ai_gateway.draft_grant g WHERE (g.agent_id, g.kind) = (a.agent_id, spelt);
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('undefined_object', format('agent "%s" has no grant for %s', agent, spelt), 'The table ai_gateway.draft_grant lists the grants.');
	END IF;
	PERFORM ai_gateway.record_act('revoke_draft', a, jsonb_build_object('kind', spelt));
END
$$;

-- From a document as a model writes it to entries: values in one spelling, and faults.
--
-- References are looked up down the query path, so a hidden row reads as missing.

CREATE FUNCTION draft_fault(line integer, field text, fault text, is_denied boolean DEFAULT false) RETURNS draft_entry
LANGUAGE sql IMMUTABLE
RETURN ROW(line, field, NULL, NULL, NULL, NULL, fault, is_denied)::draft_entry;

-- NULL if it is none, or could be read in two ways.  The year must have four digits.
CREATE FUNCTION as_date(written text) RETURNS date
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN CASE WHEN written ~ '(^|\D)(19|20)\d\d(\D|$)|^(19|20)\d{6}$' THEN written::date END;
EXCEPTION WHEN data_exception THEN
	RETURN NULL;
END
$$;

-- A number must be above 0: a negative one would undo a document, and the
-- import takes a price of 0 for the list price.
CREATE FUNCTION read_value(c draft_column, line integer, given jsonb) RETURNS draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	written	text := CASE WHEN jsonb_typeof(given) NOT IN ('object', 'array') THEN btrim(given #>> '{}', E' \t\r\n') END;
	e		ai_gateway.draft_entry := ROW(line, (c.field).name, c.label, NULL, NULL, NULL, NULL, NULL);
	wanted	text;
BEGIN
	CASE (c.model).type
		WHEN 'id', 'integer' THEN
			e.value := CASE WHEN written ~ '^[0-9]{1,10}(\.0{1,12})?$' THEN to_jsonb(trim_scale(written::numeric)) END;
			wanted := CASE (c.model).type WHEN 'id' THEN format('an id from %s', (c.model).foreign_table) ELSE 'a whole number' END;
		WHEN 'amount', 'number' THEN
			e.value := CASE WHEN written ~ '^\+?[0-9]{0,12}(\.[0-9]{0,12})?$' AND written ~ '[1-9]' THEN to_jsonb(trim_scale(written::numeric)) END;
			wanted := 'a number above 0, written as 1234.5 with up to 12 digits on either side';
		WHEN 'date', 'datetime' THEN
			e.value := to_jsonb(ai_gateway.as_date(written));
			wanted := 'a date, written as YYYY-MM-DD';
		WHEN 'Y/N' THEN
			e.value := CASE WHEN lower(written) IN ('y', 'yes', 'true') THEN '"Y"' WHEN lower(written) IN ('n', 'no', 'false') THEN '"N"' END;
			wanted := 'Y or N';
		WHEN 'list' THEN
			SELECT to_jsonb(l.key), l.value INTO e.value, e.name FROM json_each_text(ai_gateway.list_values((c.model).value_id)) l
			 WHERE lower(written) IN (lower(l.key), lower(l.value)) ORDER BY l.key <> written LIMIT 1;
			wanted := format('one of %s', ai_gateway.list_values((c.model).value_id)::jsonb);
		WHEN 'text' THEN
			e.value := CASE WHEN length(written) <= coalesce(c.max_length, 2000) THEN to_jsonb(written) END;
			wanted := format('text of up to %s characters', coalesce(c.max_length, 2000));
		ELSE
			wanted := 'left out, since a value of its type cannot be drafted';
	END CASE;

	IF e.value IS NULL THEN
		e.fault := concat('it must be ', wanted, '. ' || (c.field).description);
	END IF;
	RETURN e;
END
$$;

-- The header, or one line.  "columns" are those of that part.
CREATE FUNCTION read_part(kind text, columns draft_column[], line integer, part jsonb) RETURNS SETOF draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	known	text[] := ARRAY(SELECT (field).name FROM unnest(columns));
	given	jsonb := '{}';
	member	record;
	c		ai_gateway.draft_column;
	f		ai_gateway.draft_field;
BEGIN
	IF jsonb_typeof(part) <> 'object' THEN
		RETURN NEXT ai_gateway.draft_fault(line, NULL, 'it must be a JSON object');
		RETURN;
	END IF;

	-- Models fill in null or nothing for what they mean to leave out.
	FOR member IN SELECT *, ai_gateway.field_named(kind, key, line IS NOT NULL) AS name FROM jsonb_each(part)
				   WHERE btrim(value #>> '{}', E' \t\r\n') <> ''
	LOOP
		IF member.name = ANY (known) IS NOT TRUE THEN
			RETURN NEXT ai_gateway.draft_fault(line, left(member.key, 60), 'no such field can be drafted here');
		ELSIF given ? member.name THEN
			RETURN NEXT ai_gateway.draft_fault(line, member.name, 'it is given twice');
		ELSE
			given := given || jsonb_build_object(member.name, member.value);
		END IF;
	END LOOP;

	FOREACH c IN ARRAY columns LOOP
		f := c.field;
		IF NOT given ? f.name AND f.default_value IS NULL THEN
			RETURN QUERY SELECT (ai_gateway.draft_fault(line, f.name, concat('it is missing', '. ' || f.description))).*
						  WHERE f.is_mandatory AND (given ? f.excludes) IS NOT TRUE;
		ELSIF c.obstacle IS NOT NULL THEN
			RETURN NEXT ai_gateway.draft_fault(line, f.name, c.obstacle, is_denied => true);
		ELSIF given ? f.excludes THEN
			RETURN NEXT ai_gateway.draft_fault(line, f.name, format('it cannot be given with %s', f.excludes));
		ELSIF NOT given ?& f.needs THEN
			RETURN NEXT ai_gateway.draft_fault(line, f.name, format('it needs %s too', array_to_string(f.needs, ' and ')));
		ELSE
			RETURN NEXT ai_gateway.read_value(c, line, coalesce(given -> f.name, f.default_value));
		END IF;
	END LOOP;
END
$$;

CREATE FUNCTION read_document(kind text, columns draft_column[], document jsonb) RETURNS SETOF draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	of_header	ai_gateway.draft_column[] := ARRAY(SELECT c FROM unnest(columns) c WHERE NOT (c.field).is_line);
	of_lines	ai_gateway.draft_column[] := ARRAY(SELECT c FROM unnest(columns) c WHERE (c.field).is_line);
	lines_key	text;
	lines		jsonb;
BEGIN
	IF jsonb_typeof(document) IS DISTINCT FROM 'object' THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'the document must be a JSON object', 'Write it as {"Field": value, ...}.');
	ELSIF cardinality(of_lines) = 0 THEN
		RETURN QUERY SELECT * FROM ai_gateway.read_part(kind, of_header, NULL, document);
		RETURN;
	END IF;

	lines_key := coalesce((SELECT min(key) FROM jsonb_object_keys(document) key WHERE lower(btrim(key)) = 'lines'), 'lines');
	lines := document -> lines_key;
	RETURN QUERY SELECT * FROM ai_gateway.read_part(kind, of_header, NULL, document - lines_key);
	IF (CASE jsonb_typeof(lines) WHEN 'array' THEN jsonb_array_length(lines) ELSE 0 END) NOT BETWEEN 1 AND 200 THEN
		RETURN NEXT ai_gateway.draft_fault(NULL, 'lines', 'it must be an array of 1 to 200 lines');
	ELSE
		RETURN QUERY SELECT e.* FROM jsonb_array_elements(lines) WITH ORDINALITY l(part, n),
									 ai_gateway.read_part(kind, of_lines, n::integer, part) e;
	END IF;
END
$$;

-- The values alone, shaped as they were given.
CREATE FUNCTION as_document(entries draft_entry[]) RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
	WITH parts AS (SELECT line, jsonb_object_agg(field, value) AS part FROM unnest(entries) WHERE value IS NOT NULL GROUP BY line)
	SELECT coalesce((SELECT part FROM parts WHERE line IS NULL), '{}')
		   || jsonb_strip_nulls(jsonb_build_object('lines', (SELECT jsonb_agg(part ORDER BY line) FROM parts WHERE line IS NOT NULL)))
$$;

-- Gives a row's id and name, whether it can be used at all, and whether it fits
-- the header $1: of the row $2, or with "chooses" of the default.
CREATE FUNCTION reference_sql(c draft_column, chooses boolean) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	m		ai_gateway.model_column := c.model;
	usable	text := $sql$r.IsActive <> 'N'$sql$;
	fits	text := 'true';
BEGIN
	m.name := ai_gateway.referenced_key(m.name, m.reference_id, m.value_id, m.foreign_table);
	IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass(ai_gateway.sql_name(m.foreign_table)) AND attname = 'issummary') THEN
		usable := usable || $sql$ AND r.IsSummary <> 'Y'$sql$;
	END IF;
	IF NOT EXISTS (SELECT FROM unnest((c.field).condition_reads) t WHERE ai_gateway.table_refusal(t) IS NOT NULL) THEN
		fits := format('(%s) IS TRUE', coalesce((c.field).condition, 'true'));
	END IF;
	RETURN format('SELECT r.%1$s, %2$s, %3$s, %4$s FROM %5$s r, (SELECT $1::text::jsonb) d(header) '
				  || CASE WHEN chooses THEN 'WHERE %3$s AND %4$s ORDER BY %6$s, 1' ELSE 'WHERE r.%1$s = $2' END,
				  ai_gateway.sql_name(m.name), coalesce(ai_gateway.display_sql(m, 'r'), 'NULL'), usable, fits,
				  ai_gateway.sql_name(m.foreign_table), (c.field).preference);
END
$$;

CREATE FUNCTION check_reference(e draft_entry, c draft_column, sql text, header jsonb) RETURNS draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	found json := ai_gateway.query(sql, jsonb_build_array(header::text, e.value), 1) #> '{rows,0}';
BEGIN
	e.name := found ->> 1;
	IF found IS NULL THEN
		e.fault := format('there is no %s %s', (c.model).foreign_table, e.value);
	ELSIF found ->> 2 <> 'true' THEN
		e.fault := format('%s %s is inactive, or only groups others', (c.model).foreign_table, e.value);
	ELSIF found ->> 3 <> 'true' THEN
		e.fault := concat(format('%s %s does not fit', (c.model).foreign_table, e.value), '. ' || (c.field).description);
	ELSIF e.field = 'AD_Org_ID' AND NOT ai_gateway.can_write_org(e.value::integer) THEN
		e.fault := concat(format('the agent may not write in org %s', e.value), CASE WHEN e.value = '0' THEN '. Give another' END);
		e.is_denied := true;
	END IF;
	RETURN e;
END
$$;

-- The defaults for what the header leaves out.  They are ours, so they need no grant.
CREATE FUNCTION chosen_entries(columns draft_column[], entries draft_entry[]) RETURNS draft_entry[]
LANGUAGE sql STABLE AS $$
	WITH open AS MATERIALIZED (
		SELECT c FROM unnest(columns) c
		 WHERE (c.field).preference IS NOT NULL AND ai_gateway.table_refusal((c.model).foreign_table) IS NULL
		   AND NOT EXISTS (SELECT FROM unnest(entries) e WHERE e.field = (c.field).name))
	SELECT ARRAY(
		SELECT ROW(NULL, (c).field.name, (c).label || ' (default)', result #> '{rows,0,0}', NULL, true, NULL, NULL)::ai_gateway.draft_entry
		  FROM open, ai_gateway.query(ai_gateway.reference_sql(c, chooses => true),
									  jsonb_build_array((ai_gateway.as_document(entries) - 'lines')::text), 1) result
		 WHERE result #> '{rows,0}' IS NOT NULL)
$$;

-- Among the rows that the caller can see.  Approval looks at all.
CREATE FUNCTION is_visibly_taken(lands_in text, value jsonb) RETURNS boolean
LANGUAGE sql STABLE
RETURN CASE WHEN table_refusal(split_part(lands_in, '.', 1)) IS NOT NULL THEN false
			ELSE query(format('SELECT FROM %s WHERE %s = $1', sql_name(split_part(lands_in, '.', 1)), sql_name(split_part(lands_in, '.', 2))),
					   jsonb_build_array(value), 1) ->> 'row_count' <> '0' END;

-- Every value and every fault of a document, in order.
CREATE FUNCTION check_document(g draft_grant, document jsonb) RETURNS SETOF draft_entry
LANGUAGE plpgsql STABLE AS $$
DECLARE
	columns	ai_gateway.draft_column[] := ARRAY(SELECT c FROM ai_gateway.draft_columns(g) c);
	entries	ai_gateway.draft_entry[] := ARRAY(SELECT e FROM ai_gateway.read_document(g.kind, columns, document) e);
	header	jsonb;
	lookups	jsonb := '{}';
	e		ai_gateway.draft_entry;
	c		ai_gateway.draft_column;
BEGIN
	entries := entries || ai_gateway.chosen_entries(columns, entries);
	header := ai_gateway.as_document(entries) - 'lines';
	FOR e IN SELECT line, field, label, value, name, is_chosen, fault, is_denied
			   FROM unnest(entries) WITH ORDINALITY ORDER BY line NULLS FIRST, ordinality
	LOOP
		SELECT * INTO c FROM unnest(columns) WHERE (field).name = e.field;
		IF e.fault IS NOT NULL THEN
			NULL;
		ELSIF (c.model).type = 'id' THEN
			IF NOT lookups ? e.field THEN
				lookups := lookups || jsonb_build_object(e.field, ai_gateway.reference_sql(c, chooses => false));
			END IF;
			e := ai_gateway.check_reference(e, c, lookups ->> e.field, header);
		ELSIF (c.field).is_unique AND ai_gateway.is_visibly_taken((c.field).lands_in, e.value) THEN
			e.fault := format('a row of %s has this value already, and a draft only makes new ones', split_part((c.field).lands_in, '.', 1));
		ELSIF (c.field).name = 'IsSOTrx' AND ai_gateway.draft_window(g.kind, e.value #>> '{}') IS NULL THEN
			e.fault := format('the role may not write in a window for %s', CASE e.value WHEN '"Y"' THEN 'sales' ELSE 'purchases' END);
			e.is_denied := true;
		END IF;
		RETURN NEXT e;
	END LOOP;
END
$$;

-- A message is cut short, so the faults come as a list too.
CREATE FUNCTION refuse_faults(g draft_grant, entries draft_entry[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	faults ai_gateway.draft_entry[] := ARRAY(SELECT e FROM unnest(entries) e WHERE e.fault IS NOT NULL);
BEGIN
	IF cardinality(faults) = 0 THEN
		RETURN;
	END IF;
	PERFORM ai_gateway.attach_faults(json_strip_nulls(json_agg(json_build_object('line', line, 'field', field, 'message', fault))))
	   FROM unnest(faults[:200]);
	PERFORM ai_gateway.fail(
		CASE WHEN bool_or(is_denied) THEN 'insufficient_privilege' ELSE 'invalid_parameter_value' END,
		format('the draft has %s fault%s: %s', count(*), CASE WHEN count(*) > 1 THEN 's' END,
			   string_agg(concat_ws(', ', 'line ' || line::text, field) || ': ' || rtrim(fault, '.'), '; ')),
		(SELECT concat('Nothing was stored. The fields are ', string_agg((field).name, ', ') FILTER (WHERE NOT (field).is_line),
					   ', and in "lines" ' || string_agg((field).name, ', ') FILTER (WHERE (field).is_line), '.')
		   FROM ai_gateway.draft_columns(g) WHERE obstacle IS NULL))
	   FROM unnest(faults);
END
$$;

-- ai_draft and ai_draft_status.

CREATE FUNCTION ai_draft(kind text, document jsonb, idempotency_key text DEFAULT NULL,
						 role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_draft IS $$Prepare a new record for a person to approve. It writes nothing to the ERP, and cannot change or complete anything there. Look the ids up first.
idempotency_key: Any text of your own. A retry with the same makes no second draft.$$;

CREATE FUNCTION ai_draft_status(draft_id integer, role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_draft_status IS 'Follow a draft: pending, lapsed, rejected, approved, imported, failed or removed.';

-- Of the fields of several kinds that have one name.
CREATE FUNCTION field_schemas(columns draft_column[], of_lines boolean, with_kinds boolean) RETURNS json
LANGUAGE sql STABLE AS $$
	SELECT json_object_agg(name, schema ORDER BY position, name)
	  FROM (SELECT (field).name, min((field).position) AS position, json_build_object(
				'type', CASE WHEN min((model).type) IN ('id', 'integer') THEN 'integer'
							 WHEN min((model).type) IN ('amount', 'number') THEN 'number' ELSE 'string' END,
				'description', nullif(concat_ws(' ',
					CASE WHEN with_kinds THEN string_agg((field).kind, ', ' ORDER BY (field).kind) || '.' END,
					CASE WHEN bool_or((field).is_mandatory AND (field).default_value IS NULL) THEN 'Required.' END,
					coalesce(string_agg(DISTINCT (field).description, ' '),
							 min(CASE (model).type WHEN 'date' THEN 'YYYY-MM-DD.' WHEN 'Y/N' THEN 'Y or N.'
												   WHEN 'list' THEN ai_gateway.list_values((model).value_id)::jsonb::text END))), '')) AS schema
			  FROM unnest(columns) WHERE (field).is_line = of_lines GROUP BY 1) fields
$$;

-- For the catalogue: the caller's kinds and fields, by argument.  NULL if it can draft nothing.
CREATE FUNCTION draft_schemas() RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	columns	ai_gateway.draft_column[];
	kinds	text[];
BEGIN
	WITH granted AS MATERIALIZED (SELECT g FROM ai_gateway.draft_grant g WHERE g.agent_id = (ai_gateway.this_call()).agent_id)
	SELECT array_agg(c), array_agg(DISTINCT (g).kind) INTO columns, kinds
	  FROM granted, ai_gateway.draft_columns(g) c WHERE ai_gateway.draft_obstacle(g) IS NULL AND c.obstacle IS NULL;
	RETURN json_build_object(
		'kind', json_build_object('type', 'string', 'enum', kinds),
		'document', json_build_object('type', 'object', 'properties',
			ai_gateway.field_schemas(columns, false, cardinality(kinds) > 1)::jsonb || coalesce((
				SELECT jsonb_build_object('lines', json_build_object('type', 'array', 'items', json_build_object('type', 'object', 'properties', lines)))
				  FROM ai_gateway.field_schemas(columns, true, false) lines WHERE lines IS NOT NULL), '{}')))
	 WHERE kinds IS NOT NULL;
END
$$;

-- The agent's draft with the key of this one, which must then be the same request.
CREATE FUNCTION earlier_draft(d draft) RETURNS draft
LANGUAGE plpgsql STABLE AS $$
DECLARE
	earlier ai_gateway.draft;
BEGIN
	SELECT * INTO earlier FROM ai_gateway.draft WHERE agent_id = d.agent_id AND idempotency_key = d.idempotency_key;
	IF FOUND AND (earlier.kind, earlier.document, earlier.ad_role_id, earlier.person_id) IS DISTINCT FROM (d.kind, d.document, d.ad_role_id, d.person_id) THEN
		PERFORM ai_gateway.fail('unique_violation', 'this idempotency_key was used for another request', 'Give each new draft a key of its own.');
	END IF;
	RETURN earlier;
END
$$;

-- The number for the agent's next draft, if the hourly cap leaves room for it.
CREATE FUNCTION next_draft_number(for_agent integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	cap		integer := (SELECT drafts_per_hour FROM ai_gateway.agent WHERE agent_id = for_agent);
	latest	integer := (SELECT coalesce(max(number), 0) FROM ai_gateway.draft WHERE agent_id = for_agent);
	free_at	timestamptz := (SELECT created + interval '1 hour' FROM ai_gateway.draft WHERE agent_id = for_agent AND number = latest + 1 - cap);
BEGIN
	IF free_at > clock_timestamp() THEN
		PERFORM ai_gateway.refuse_until(free_at, format('the limit of %s drafts an hour is reached', cap));
	END IF;
	RETURN latest + 1;
END
$$;

-- A retry succeeds even though the first has since made its Value a taken one, or has filled the cap.
CREATE FUNCTION tool_draft(kind text, document jsonb, idempotency_key text) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	call	ai_gateway.call := ai_gateway.this_call();
	g		ai_gateway.draft_grant := ai_gateway.usable_grant(kind);
	entries	ai_gateway.draft_entry[] := ARRAY(SELECT e FROM ai_gateway.check_document(g, document) e);
	d		ai_gateway.draft := jsonb_populate_record(NULL::ai_gateway.draft, to_jsonb(call));
BEGIN
	IF length(idempotency_key) > 200 THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'idempotency_key is longer than 200 characters', 'Use a shorter one, such as a UUID.');
	END IF;
	d.idempotency_key := nullif(btrim(idempotency_key), '');
	d.kind := g.kind;
	d.document := ai_gateway.as_document(ARRAY(SELECT e FROM unnest(entries) e WHERE e.is_chosen IS NULL));
	IF EXISTS (SELECT FROM unnest(entries) WHERE value IS NULL) OR (ai_gateway.earlier_draft(d)).draft_id IS NULL THEN
		PERFORM ai_gateway.refuse_faults(g, entries), ai_gateway.next_draft_number(d.agent_id);
	END IF;

	d.agent := (SELECT name FROM ai_gateway.agent WHERE agent_id = d.agent_id);
	d.title := ai_gateway.draft_window(g.kind, d.document ->> 'IsSOTrx');
	d.reading := jsonb_strip_nulls(to_jsonb(entries));
	d.created := clock_timestamp();
	d.lapses := d.created + g.lapses_after;
	RETURN to_json(d);
END
$$;

-- Two connections that race for a number, or for a key, meet in a unique index, and the loser looks again.
CREATE FUNCTION store_draft(prepared json) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	d		ai_gateway.draft := json_populate_record(NULL::ai_gateway.draft, prepared);
	stored	ai_gateway.draft;
BEGIN
	LOOP
		stored := ai_gateway.earlier_draft(d);
		EXIT WHEN stored.draft_id IS NOT NULL;
		d.number := ai_gateway.next_draft_number(d.agent_id);
		d.draft_id := nextval('ai_gateway.draft_draft_id_seq');
		d.digest := ai_gateway.draft_digest(d);
		INSERT INTO ai_gateway.draft VALUES (d.*) ON CONFLICT DO NOTHING RETURNING * INTO stored;
		EXIT WHEN FOUND;
	END LOOP;

	RETURN json_build_object(
		'draft_id', stored.draft_id, 'digest', stored.digest, 'state', ai_gateway.draft_state(stored),
		'summary', ai_gateway.draft_summary(stored), 'lapses', date_trunc('second', stored.lapses),
		'repeated', stored.audit_id <> d.audit_id, 'written_to_erp', stored.import_ids IS NOT NULL,
		'note', CASE ai_gateway.draft_state(stored)
					WHEN 'pending' THEN 'Nothing was written to the ERP. Tell the user that a person must approve this draft.'
					ELSE 'This call made no new draft. ai_draft_status() tells what became of the first.' END);
END
$$;

-- What the import has made of an approved draft.  Of the import table it reads
-- the verdict on the draft's own rows; the record comes down the query path.
CREATE FUNCTION import_outcome(d draft, OUT state text, OUT errors text[], OUT record json)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	k			ai_gateway.draft_kind := ai_gateway.find_kind(d.kind);
	key			text := ai_gateway.sql_name(d.kind || '_ID');
	shown		text[];
	staged		bigint;
	imported	bigint;
	record_id	numeric;
	found		json;
BEGIN
	EXECUTE format($sql$SELECT count(*), count(*) FILTER (WHERE i_isimported = 'Y'), min(%1$s) FILTER (WHERE i_isimported = 'Y'),
							   array_agg(DISTINCT btrim(i_errormsg, ', ')) FILTER (WHERE i_isimported <> 'Y' AND btrim(i_errormsg) <> '')
						  FROM %2$s WHERE %3$s = ANY ($1::numeric[])$sql$,
				   key, ai_gateway.sql_name(k.import_table), ai_gateway.sql_name(k.import_table || '_ID'))
	   INTO staged, imported, record_id, errors USING d.import_ids;

	-- The import can be told to delete the rows that it has done.
	IF (imported > 0 OR staged = 0) AND ai_gateway.table_refusal(d.kind) IS NULL THEN
		shown := ARRAY(SELECT c.name FROM ai_gateway.readable_table(d.kind) t, ai_gateway.columns_of(t.id, t.name) c
						WHERE c.name IN (d.kind || '_ID', k.found_by, 'Name', 'DocStatus', 'GrandTotal') ORDER BY c.position);
		found := ai_gateway.query(
			format('SELECT %s FROM %s WHERE %s = $1', (SELECT string_agg(ai_gateway.sql_name(name), ', ') FROM unnest(shown) name),
				   ai_gateway.sql_name(d.kind), CASE WHEN imported > 0 THEN key ELSE ai_gateway.sql_name(k.found_by) END),
			jsonb_build_array(CASE WHEN imported > 0 THEN record_id::text ELSE d.found_as END), 1) #> '{rows,0}';
		record := (SELECT json_object_agg(name, found -> (n::integer - 1)) FROM unnest(shown) WITH ORDINALITY s(name, n) WHERE found IS NOT NULL);
	END IF;

	state := CASE WHEN errors IS NOT NULL THEN 'failed' WHEN imported < staged THEN 'approved'
				  WHEN imported > 0 OR record IS NOT NULL THEN 'imported' ELSE 'removed' END;
END
$$;

CREATE FUNCTION tool_draft_status(draft_id integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	call	ai_gateway.call := ai_gateway.this_call();
	d		ai_gateway.draft;
	state	text;
	errors	text[];
	made	json;
BEGIN
	SELECT * INTO d FROM ai_gateway.draft own
	 WHERE own.draft_id = tool_draft_status.draft_id AND own.agent_id = call.agent_id AND own.person_id IS NOT DISTINCT FROM call.person_id;
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('no_data_found', format('you have no draft %s', draft_id),
			'Give a draft_id from ai_draft(), on behalf of the same person.');
	END IF;

	state := ai_gateway.draft_state(d);
	IF state = 'approved' THEN
		SELECT * INTO state, errors, made FROM ai_gateway.import_outcome(d);
	END IF;
	RETURN json_build_object(
		'draft_id', d.draft_id, 'kind', d.kind, 'digest', d.digest, 'state', state,
		'lapses', CASE WHEN d.decision IS NULL THEN date_trunc('second', d.lapses) END, 'decided', date_trunc('second', d.decided),
		'reason', d.reason, 'import_errors', errors, 'record', made,
		'note', CASE state WHEN 'pending' THEN 'It waits for a person to approve it.'
						   WHEN 'lapsed' THEN 'Nobody approved it in time. Draft it again if it is still wanted.'
						   WHEN 'approved' THEN 'It waits for a person to run the ERP''s import.'
						   WHEN 'failed' THEN 'A person can correct its rows in the ERP and import them again. Do not draft it twice.'
						   WHEN 'removed' THEN 'Its import rows were deleted, and you can see no record that came of them.' END);
END
$$;

-- The person's part: reading drafts, and deciding on them.

-- It goes by the login, so neither a grant of the role nor SET ROLE makes an approver of an agent.
CREATE FUNCTION require_person() RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF EXISTS (SELECT FROM ai_gateway.agent WHERE name = session_user)
	   OR ai_gateway.login_made_for(session_user) IS NOT NULL THEN
		PERFORM ai_gateway.fail('insufficient_privilege', format('"%s" is an agent, and only a person decides on drafts', session_user),
			'Connect with a login of your own that is a member of ai_gateway_approver.');
	END IF;
END
$$;

CREATE FUNCTION list_drafts(decided_too boolean DEFAULT false)
RETURNS TABLE (draft_id integer, state text, agent text, created timestamptz, lapses timestamptz, summary text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	SELECT ai_gateway.require_person();
	SELECT draft_id, ai_gateway.draft_state(d), agent, date_trunc('second', created), date_trunc('second', lapses), ai_gateway.draft_summary(d)
	  FROM ai_gateway.draft d WHERE decided_too OR (decision IS NULL AND lapses > statement_timestamp()) ORDER BY draft_id;
$$;

-- With "to_decide", it is locked and must be pending.  The loser of a race waits here, and then finds it decided.
CREATE FUNCTION find_draft(id integer, to_decide boolean) RETURNS draft
LANGUAGE plpgsql AS $$
DECLARE
	d ai_gateway.draft;
BEGIN
	PERFORM ai_gateway.require_person(), ai_gateway.require_given(id, 'draft_id');
	IF to_decide THEN
		PERFORM FROM ai_gateway.draft WHERE draft_id = id FOR NO KEY UPDATE;
	END IF;
	SELECT * INTO d FROM ai_gateway.draft WHERE draft_id = id;
	IF NOT FOUND THEN
		PERFORM ai_gateway.fail('no_data_found', format('there is no draft %s', id), 'list_drafts() lists those that are pending.');
	ELSIF to_decide AND ai_gateway.draft_state(d) <> 'pending' THEN
		PERFORM ai_gateway.fail('object_not_in_prerequisite_state',
			format('draft %s %s', id, coalesce('was already ' || d.decision || ' by ' || d.decided_by, 'has lapsed')),
			'The agent can draft it again, if it is still wanted.');
	END IF;
	RETURN d;
END
$$;

CREATE FUNCTION show_draft(draft_id integer) RETURNS TABLE (line integer, field text, id text, value text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	d ai_gateway.draft := ai_gateway.find_draft(draft_id, to_decide => false);
BEGIN
	PERFORM ai_gateway.enter_erp();
	RETURN QUERY
		SELECT NULL::integer, about.* FROM (VALUES
			('Draft', d.draft_id::text, d.title),
			('State', NULL, concat(ai_gateway.draft_state(d), ' by ' || d.decided_by, ': ' || d.reason)),
			('Agent', NULL, d.agent),
			('On behalf of', d.person_id::text, (SELECT name FROM ad_user WHERE ad_user_id = d.person_id)),
			('Role', d.ad_role_id::text, (SELECT name FROM ad_role WHERE ad_role_id = d.ad_role_id))) about WHERE column3 IS NOT NULL
		UNION ALL
		SELECT e.line, e.label, CASE WHEN e.name IS NOT NULL THEN e.value #>> '{}' END, coalesce(e.name, e.value #>> '{}')
		  FROM unnest(ai_gateway.entries_of(d)) e
		UNION ALL
		VALUES (NULL::integer, 'Digest', NULL::text, d.digest), (NULL, 'Note', NULL, (ai_gateway.find_kind(d.kind)).note);
END
$$;

-- A call through the gate as the agent, so all that let the draft in is asked again.
CREATE FUNCTION recheck_draft(agent text, draft_id integer, role_id integer, person_id integer)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';

CREATE FUNCTION tool_recheck_draft(draft_id integer) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	d		ai_gateway.draft := (SELECT own FROM ai_gateway.draft own WHERE own.draft_id = tool_recheck_draft.draft_id);
	g		ai_gateway.draft_grant := ai_gateway.usable_grant(d.kind);
	entries	ai_gateway.draft_entry[] := ARRAY(SELECT e FROM ai_gateway.check_document(g, d.document) e);
BEGIN
	PERFORM ai_gateway.refuse_faults(g, entries);
	IF ai_gateway.as_document(entries) <> ai_gateway.as_document(ai_gateway.entries_of(d)) THEN
		PERFORM ai_gateway.fail('object_not_in_prerequisite_state', 'a default that was chosen for it has changed', 'Have it drafted again.');
	END IF;
	RETURN '{}';
END
$$;

-- A value by which the import would find, and update, a record or a waiting row; NULL if there is none.
CREATE FUNCTION taken_value(d draft, import_table text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	f		ai_gateway.draft_field;
	taken	boolean;
BEGIN
	FOR f IN SELECT * FROM ai_gateway.draft_field WHERE kind = d.kind AND is_unique AND d.document ? name ORDER BY position LOOP
		EXECUTE format($sql$SELECT EXISTS (SELECT FROM %s WHERE ad_client_id = $1 AND %s = $2)
								OR EXISTS (SELECT FROM %s WHERE ad_client_id = $1 AND %s = $2 AND i_isimported IS DISTINCT FROM 'Y')$sql$,
					   ai_gateway.sql_name(split_part(f.lands_in, '.', 1)), ai_gateway.sql_name(split_part(f.lands_in, '.', 2)),
					   ai_gateway.sql_name(import_table), ai_gateway.sql_name(f.name))
		   INTO taken USING d.ad_client_id, d.document ->> f.name;
		IF taken THEN
			RETURN format('its %s is that of an existing or a waiting record, which the import would update', f.name);
		END IF;
	END LOOP;
	RETURN NULL;
END
$$;

-- Why the draft can no longer be approved, or NULL.  The locks hold the answer until commit.
CREATE FUNCTION approval_obstacle(d draft, k draft_kind) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	verdict json;
BEGIN
	PERFORM FROM ai_gateway.agent WHERE agent_id = d.agent_id FOR SHARE;
	IF NOT FOUND THEN
		RETURN 'its agent has been dropped';
	ELSIF d.person_id IS NOT NULL AND NOT EXISTS (SELECT FROM ai_gateway.person WHERE (agent_id, ad_user_id) = (d.agent_id, d.person_id)) THEN
		RETURN 'the agent no longer acts for its person';
	END IF;
	PERFORM FROM ai_gateway.draft_kind WHERE kind = k.kind FOR NO KEY UPDATE;

	verdict := ai_gateway.recheck_draft(d.agent, d.draft_id, d.ad_role_id, d.person_id);
	RETURN CASE WHEN verdict ->> 'status' = 'Success' THEN ai_gateway.taken_value(d, k.import_table)
				ELSE coalesce(verdict #>> '{error,message}', 'it could not be checked') END;
END
$$;

-- A row for each line, each with the header.  The import starts a new document
-- only where the partner or the number changes, so the number is the draft's own.
CREATE FUNCTION write_import_rows(INOUT d draft, k draft_kind)
LANGUAGE plpgsql AS $$
DECLARE
	document	jsonb := ai_gateway.as_document(ai_gateway.entries_of(d));
	lines		jsonb := coalesce(document -> 'lines', '[{}]');
BEGIN
	d.import_ids := ARRAY(SELECT ai_gateway.next_id(k.import_table) FROM jsonb_array_elements(lines));
	d.found_as := coalesce(d.document ->> k.found_by, 'AI-' || d.import_ids[1]::text);
	FOR i IN 1 .. cardinality(d.import_ids) LOOP
		PERFORM ai_gateway.insert_erp_row(k.import_table, d.ad_client_id, d.ad_user_id, jsonb_object_agg(lower(key), value))
		   FROM jsonb_each(document - 'lines' || (lines -> (i - 1)) || jsonb_build_object(
					k.import_table || '_ID', d.import_ids[i], k.found_by, d.found_as, 'I_IsImported', 'N', 'Processed', 'N'));
	END LOOP;
END
$$;

CREATE FUNCTION record_decision(act text, d draft) RETURNS void
LANGUAGE sql AS $$
	UPDATE ai_gateway.draft
	   SET decision = d.decision, decided = clock_timestamp(), decided_by = session_user, reason = d.reason,
		   import_ids = d.import_ids, found_as = d.found_as
	 WHERE draft_id = d.draft_id;
	SELECT ai_gateway.record(act, jsonb_strip_nulls(jsonb_build_object(
		'name', d.agent, 'draft_id', d.draft_id, 'kind', d.kind, 'digest', d.digest, 'audit_id', d.audit_id,
		'reason', d.reason, 'import_ids', d.import_ids)), d.agent_id, d.ad_client_id);
$$;

CREATE FUNCTION approve_draft(draft_id integer, digest text) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	d			ai_gateway.draft := ai_gateway.find_draft(draft_id, to_decide => true);
	k			ai_gateway.draft_kind := ai_gateway.find_kind(d.kind);
	obstacle	text;
BEGIN
	PERFORM ai_gateway.enter_erp();
	IF lower(btrim(digest, E' \t\r\n')) IS DISTINCT FROM d.digest THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', format('that is not the digest of draft %s', draft_id),
			'Read the draft with show_draft(), and give the whole digest that it shows.');
	ELSIF current_setting('transaction_isolation') <> 'read committed' THEN
		PERFORM ai_gateway.fail('invalid_transaction_state', 'an approval must see the latest rows', 'Approve in a READ COMMITTED transaction.');
	END IF;
	obstacle := CASE WHEN ai_gateway.draft_digest(d) <> d.digest THEN 'it has been edited since it was drafted'
					 ELSE ai_gateway.approval_obstacle(d, k) END;
	IF obstacle IS NOT NULL THEN
		PERFORM ai_gateway.fail('object_not_in_prerequisite_state', format('draft %s cannot be approved: %s', draft_id, obstacle),
			'Remove the cause and approve again, or reject the draft.');
	END IF;

	d := ai_gateway.write_import_rows(d, k);
	d.decision := 'approved';
	PERFORM ai_gateway.record_decision('approve_draft', d);
	RETURN json_build_object('draft_id', draft_id, 'digest', d.digest, 'state', d.decision, 'import_table', k.import_table,
							 'import_ids', d.import_ids, 'found_as', d.found_as, 'note', k.note);
END
$$;

-- The agent is told the reason.
CREATE FUNCTION reject_draft(draft_id integer, reason text) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	d ai_gateway.draft := ai_gateway.find_draft(draft_id, to_decide => true);
BEGIN
	d.reason := btrim(reason, E' \t\r\n');
	IF (length(d.reason) BETWEEN 1 AND 500) IS NOT TRUE THEN
		PERFORM ai_gateway.fail('invalid_parameter_value', 'a rejection needs a reason of up to 500 characters', 'Say what the agent should do differently.');
	END IF;
	d.decision := 'rejected';
	PERFORM ai_gateway.record_decision('reject_draft', d);
	RETURN json_build_object('draft_id', draft_id, 'digest', d.digest, 'state', d.decision);
END
$$;

-- Who may do what.  Everything is closed first, then opened by name.

REVOKE ALL ON SCHEMA ai_gateway FROM PUBLIC;
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA ai_gateway FROM PUBLIC;
GRANT USAGE ON SCHEMA ai_gateway TO PUBLIC;

-- Anyone may call a tool: the gate refuses, and audits, a login that is no agent.
-- The reader, as whom tools run, may call what neither writes nor lends privilege.
DO $$
DECLARE
	f record;
BEGIN
	FOR f IN
		SELECT oid::regprocedure AS name, proname LIKE 'ai\_%' AS is_tool FROM pg_proc
		 WHERE pronamespace = 'ai_gateway'::regnamespace
		   AND (proname LIKE 'ai\_%' OR (provolatile <> 'v' AND NOT prosecdef))
	LOOP
		EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s', f.name, CASE WHEN f.is_tool THEN 'PUBLIC' ELSE 'ai_gateway_reader' END);
	END LOOP;
END
$$;
GRANT EXECUTE ON FUNCTION fail TO ai_gateway_reader;

-- It admits replication roles only, for which there is no group to grant to.
GRANT EXECUTE ON FUNCTION receive_journal TO PUBLIC;

GRANT SELECT ON
	AIG_QueryAudit, audit_calls, audit_administration, audit_by_agent, audit_by_person, audit_by_tool, audit_by_table,
	audit_by_hour, audit_refusals, audit_slowest, audit_table_readers
	TO ai_gateway_admin, ai_gateway_auditor;
GRANT EXECUTE ON FUNCTION verify_audit, audited_tenants, audited_user_name TO ai_gateway_admin, ai_gateway_auditor;

GRANT EXECUTE ON FUNCTION list_drafts, show_draft, approve_draft, reject_draft TO ai_gateway_admin, ai_gateway_approver;

-- An administrator writes only through functions, so that each act is audited.
GRANT SELECT ON
	installation, agent, person, session, audit_chain, auditor_confinement, table_override, mask_override, function_override,
	vocabulary, published_query, draft_kind, draft_field, draft_grant, draft
	TO ai_gateway_admin;
GRANT EXECUTE ON FUNCTION
	create_agent, alter_agent, rotate_password, revoke_agent, drop_agent, set_enabled, add_person, remove_person,
	open_table, close_table, add_mask, lift_mask, vet_function, refuse_function,
	add_term, remove_term, publish_query, unpublish_query, grant_draft, revoke_draft,
	run_as, agent_reach, checkup, journal_status, standby_lag, archive_audit, confine_auditor
	TO ai_gateway_admin;
