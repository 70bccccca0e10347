-- Who saw a record.
--
-- The audit always has the tables that a call read.  For a table in recorded_table it has the keys of the rows too
-- (query/secure/rows_read.c).  A call is left out only if the audit shows that it did not read the record.

-- The name of a table whose rows have a number for a key, called as the ERP calls its keys.
CREATE FUNCTION find_keyed_table(table_name text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	relation text := find_relation(table_name);
BEGIN
	PERFORM FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
	  WHERE c.oid = format('%I.%I', erp_schema(), relation)::regclass AND c.relkind <> 'v'
		AND a.attname = relation || '_id' AND a.atttypid = ANY ('{numeric,integer,bigint}'::regtype[]);
	IF NOT FOUND THEN
		PERFORM fail('wrong_object_type',
			format('"%s" is not a table with a numeric key "%s_id"', table_name, relation),
			'Name a table such as C_BPartner. For a view, name the tables that it reads.');
	END IF;
	RETURN relation;
END
$$;

CREATE FUNCTION record_reads(table_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	relation text := find_keyed_table(table_name);
BEGIN
	INSERT INTO ai_gateway.recorded_table VALUES (relation) ON CONFLICT DO NOTHING;
	PERFORM write_audit('record_reads', jsonb_build_object('table', relation));
END
$$;
CALL declare_act('record_reads');

-- It works whatever has become of the table.
CREATE FUNCTION stop_recording_reads(table_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	relation text := lower(btrim(table_name, ' "'));
BEGIN
	DELETE FROM ai_gateway.recorded_table r WHERE r.table_name = relation;
	IF NOT FOUND THEN
		PERFORM find_relation(table_name);
	END IF;
	PERFORM write_audit('stop_recording_reads', jsonb_build_object('table', relation));
END
$$;
CALL declare_act('stop_recording_reads');

-- A row for each reader and kind of evidence, the strongest first:
--
--	read		the record's key is among those recorded
--	named		the call read the table, its exact keys are not known, and its request has the key in it
--	possible	the same, but for the request
--
-- "fewest_rows" is the least that one of these calls read of the table, and "audit_id" is that call, or else the last.
CREATE FUNCTION who_saw(table_name text, record_id bigint, since timestamptz DEFAULT NULL)
RETURNS TABLE (evidence text, ad_client_id integer, agent text, person_id integer, person text, calls bigint,
			   first_call timestamptz, last_call timestamptz, fewest_rows integer, audit_id uuid)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
	relation	text := find_keyed_table(table_name);
	tenants		integer[] := audited_tenants();
	earliest	timestamptz := (SELECT created FROM ai_gateway.aig_queryaudit ORDER BY aig_queryaudit_id LIMIT 1);
BEGIN
	PERFORM require_given(record_id, 'record_id');
	IF coalesce(since, '-infinity') < earliest AND EXISTS (
		SELECT FROM ai_gateway.aig_queryaudit
		 WHERE aig_tool IN ('archive_audit', 'expire_audit') AND NOT aig_rolledback)
	THEN
		RAISE WARNING 'calls before % have been archived or deleted, and are not in this answer', earliest;
	END IF;
	RETURN QUERY
	WITH candidates AS (
		SELECT a.*, (a.aig_rowsread -> relation ->> 'count')::integer AS key_count
		  FROM ai_gateway.aig_queryaudit a
		 WHERE a.created >= coalesce(since, '-infinity') AND (tenants IS NULL OR a.ad_client_id = ANY (tenants))
		   AND a.aig_querystatus <> 'PermissionDenied'	-- a call that failed counts, as its message can quote a row
		   AND coalesce((a.aig_rowsread -> relation ->> 'keys')::int8multirange @> record_id,
						relation = ANY (string_to_array(lower(a.aig_tablesaccessed), ', ')))),
	readers AS (
		SELECT CASE WHEN key_count IS NOT NULL THEN 1
					WHEN concat_ws(' ', aig_querysql, aig_params) ~ ('\m' || record_id || '\M') THEN 2
					ELSE 3 END AS strength,
			   ad_client_id, aig_agent,
			   CASE WHEN createdby <> ad_user_id OR aig_clientname IS NOT NULL THEN createdby END AS person_id,
			   count(*) AS calls, min(created) AS first_call, max(created) AS last_call, min(key_count) AS fewest_rows,
			   (array_agg(aig_queryaudit_uu ORDER BY key_count, created DESC))[1] AS audit_id
		  FROM candidates GROUP BY 1, 2, 3, 4)
	SELECT ('{read,named,possible}'::text[])[strength], ad_client_id, aig_agent, person_id,
		   CASE WHEN person_id IS NOT NULL THEN audited_user_name(person_id) END,
		   calls, first_call, last_call, fewest_rows, audit_id
	  FROM readers ORDER BY strength, fewest_rows, aig_agent, person_id;
END
$$;
CALL declare_act('who_saw', also_for => 'ai_gateway_auditor');
