-- What an auditor sees in the console.
--
-- Each function takes the token of a pass (passes.sql).  They run as the keeper, whom the policy on the audit does not
-- confine, so all read it through calls_matching(), with a filter that audit_filter_of() has made.
--
-- A page reads the table at most once.  An index for each filter would be paid for by every call, and would not help
-- the figures, which need all rows.

-- The policy on the audit calls it, and would otherwise keep every reader from a parallel scan.
ALTER FUNCTION ai_gateway.audited_tenants PARALLEL RESTRICTED;

-- NULL lets all through.
CREATE TYPE audit_filter AS (
	tenants		integer[],
	people		integer[],
	agent		text,
	table_name	text,
	status		text,
	since		timestamptz,
	before		timestamptz
);

-- A field of the form, or NULL if it is blank.
CREATE FUNCTION filter_field(fields jsonb, name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN nullif(regexp_replace(fields ->> name, '^\s+|\s+$', '', 'g'), '');

-- The whole day, minute or second that was typed.  The year comes first, as 03/04/2026 could be either of two days.
CREATE FUNCTION typed_period(typed text) RETURNS tstzrange
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
	length	text := CASE WHEN typed ~ ':\d\d:\d\d' THEN '1 second' WHEN typed ~ ':' THEN '1 minute' ELSE '1 day' END;
BEGIN
	IF typed !~* '^\d{4}[-/.]\d\d?[-/.]\d\d?((\s+|T)\d\d?:\d\d.*)?$' THEN
		RAISE invalid_datetime_format;
	END IF;
	RETURN tstzrange(typed::timestamptz, typed::timestamptz + length::interval);
EXCEPTION WHEN data_exception THEN
	RAISE invalid_datetime_format USING
		MESSAGE = format('"%s" is not a date or a time that can be read', left(typed, 60)),
		HINT = 'Write the year first, as in 2026-03-31 or 2026-03-31 09:30.';
END
$$;

-- An unknown person, agent or table is no error, which would tell a confined auditor what other tenants have.
CREATE FUNCTION audit_filter_of(token text, fields jsonb) RETURNS audit_filter
LANGUAGE plpgsql AS $$
DECLARE
	login	name := auditor_of(token);
	f		audit_filter;
	person	text := filter_field(fields, 'person');
	outcome	text := lower(filter_field(fields, 'outcome'));
BEGIN
	f.tenants := tenants_audited_by(login);
	IF person IS NOT NULL THEN
		f.people := ARRAY(SELECT ad_user_id FROM ad_user
						   WHERE lower(name) = lower(person) OR ad_user_id::text = person);
	END IF;
	f.agent := lower(filter_field(fields, 'agent'));
	f.table_name := lower(filter_field(fields, 'table') COLLATE "C");
	f.status := CASE outcome WHEN 'answered' THEN 'Success' WHEN 'refused' THEN 'PermissionDenied'
							 WHEN 'failed' THEN 'Error' END;
	f.since := lower(typed_period(filter_field(fields, 'from')));
	f.before := upper(typed_period(filter_field(fields, 'to')));

	IF outcome IS NOT NULL AND f.status IS NULL THEN
		PERFORM fail('invalid_parameter_value', format('there is no outcome "%s"', left(outcome, 60)),
			'Choose answered, refused or failed.');
	ELSIF f.since >= f.before THEN
		PERFORM fail('invalid_parameter_value', 'the period ends before it begins', 'Exchange "From" and "To".');
	END IF;
	RETURN f;
END
$$;

-- The rows of audit_calls, and its person_id.  This is inlined, and its callers plan for each filter, so a condition
-- that is not asked for costs nothing.
CREATE FUNCTION calls_matching(f audit_filter)
RETURNS TABLE (
	id bigint, audit_id uuid, created timestamptz, agent text, person_id integer, tool text, status text, error text,
	calls bigint, rows bigint, ms numeric, tables text, sql text, purpose text)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
	SELECT AIG_QueryAudit_ID, AIG_QueryAudit_UU, Created, AIG_Agent, person_id, AIG_Tool, AIG_QueryStatus,
		   AIG_ErrorMessage, AIG_Calls, AIG_RowCount, AIG_ExecutionTimeMs, AIG_TablesAccessed, AIG_QuerySQL,
		   AIG_QueryPurpose
	  FROM ai_gateway.AIG_QueryAudit,
		   LATERAL (SELECT CASE WHEN CreatedBy <> AD_User_ID OR AIG_ClientName IS NOT NULL THEN CreatedBy END
						   AS person_id) p
	 WHERE (AIG_Tool LIKE 'ai\_%' OR AIG_Tool = 'run_as')
	   AND (f.tenants IS NULL OR AD_Client_ID = ANY (f.tenants))
	   AND (f.people IS NULL OR person_id = ANY (f.people))
	   AND (f.agent IS NULL OR lower(AIG_Agent) = f.agent
			OR AIG_Provider_ID = ANY (ARRAY(SELECT agent_id FROM ai_gateway.agent WHERE lower(name) = f.agent))
			-- A role that was dropped and admitted again has had other agent_ids.
			OR (AIG_ClientName IS NOT NULL AND AD_Role_ID = ANY (ARRAY(
				SELECT role_ids[1] FROM ai_gateway.agent WHERE lower(name) = f.agent AND admitted))))
	   AND (f.table_name IS NULL
			OR strpos(', ' || lower(AIG_TablesAccessed COLLATE "C") || ',', ', ' || f.table_name || ',') > 0)
	   AND (f.status IS NULL OR AIG_QueryStatus = f.status)
	   AND (f.since IS NULL OR Created >= f.since)
	   AND (f.before IS NULL OR Created < f.before)
$$;

CREATE FUNCTION to_the_second(moment timestamptz) RETURNS text
LANGUAGE sql STABLE
RETURN to_char(moment, 'YYYY-MM-DD HH24:MI:SS');

CREATE FUNCTION person_label(person_id integer) RETURNS text
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
	RETURN coalesce((SELECT name FROM ad_user WHERE ad_user_id = person_id), 'User ' || person_id);
END
$$;

-- What the calls of one outcome add up to, under some name.
CREATE TYPE audit_tally AS (name text, status text, calls numeric, rows numeric, last_call timestamptz);

-- One entry for each name, the busiest first.
CREATE FUNCTION figures_by_name(tallies audit_tally[]) RETURNS TABLE (
	name text, calls numeric, refused numeric, failed numeric, rows numeric, last_call text)
LANGUAGE sql STABLE AS $$
	SELECT name, sum(calls), coalesce(sum(calls) FILTER (WHERE status = 'PermissionDenied'), 0),
		   coalesce(sum(calls) FILTER (WHERE status = 'Error'), 0), sum(rows), to_the_second(max(last_call))
	  FROM unnest(tallies) GROUP BY name ORDER BY 2 DESC, 1
$$;

-- The chart, from tallies that each lie within an hour.  It has no gaps, and at most 120 bars.
CREATE FUNCTION audit_chart(tallies audit_tally[]) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	first	timestamptz := (SELECT min(last_call) FROM unnest(tallies));
	last	timestamptz := (SELECT max(last_call) FROM unnest(tallies));
	unit	text := CASE WHEN last - first < '48 hours' THEN 'hour' WHEN last - first < '90 days' THEN 'day'
						 WHEN last - first < '9 years' THEN 'month' ELSE 'year' END;
	step	interval := ('1 ' || unit)::interval;
	label	text := CASE unit WHEN 'hour' THEN 'YYYY-MM-DD HH24:MI' WHEN 'day' THEN 'YYYY-MM-DD'
							  WHEN 'month' THEN 'YYYY-MM' ELSE 'YYYY' END;
BEGIN
	RETURN (
		WITH periods AS (
			SELECT to_char(start, label) AS start, coalesce(calls, 0) AS calls, coalesce(refused, 0) AS refused,
				   coalesce(failed, 0) AS failed
			  FROM generate_series(date_trunc(unit, least(first, last - 23 * interval '1 hour')), last, step) start
			  LEFT JOIN (SELECT date_trunc(unit, last_call) AS start, sum(calls) AS calls,
								sum(calls) FILTER (WHERE status = 'PermissionDenied') AS refused,
								sum(calls) FILTER (WHERE status = 'Error') AS failed
						   FROM unnest(tallies) GROUP BY 1) busy USING (start))
		SELECT json_build_object('unit', unit, 'first', min(start), 'last', max(start), 'most', max(calls),
								 'bars', json_agg(periods ORDER BY start))
		  FROM periods HAVING count(*) > 0);
END
$$;

-- RETURN QUERY can read in parallel, which an assignment cannot.
CREATE FUNCTION tally_calls(f audit_filter, grouped_by text) RETURNS SETOF audit_tally
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB' SET enable_sort = off AS $$
DECLARE
	full_hour timestamptz := date_trunc('hour', now());
BEGIN
	CASE grouped_by
	WHEN 'agent' THEN
		RETURN QUERY SELECT agent, status, sum(calls), sum(rows), max(created) FROM calls_matching(f)
					  GROUP BY agent, status, date_bin('1 hour', created, full_hour);
	WHEN 'person' THEN
		RETURN QUERY SELECT person_id::text, status, sum(calls), sum(rows), max(created) FROM calls_matching(f)
					  WHERE person_id IS NOT NULL GROUP BY person_id, status;
	WHEN 'table' THEN
		RETURN QUERY SELECT name, status, calls, rows, last_call
					   FROM (SELECT tables, status, sum(calls) AS calls, sum(rows) AS rows, max(created) AS last_call
							   FROM calls_matching(f) GROUP BY tables, status) lists,
							string_to_table(tables, ', ') name;
	ELSE
		PERFORM fail('invalid_parameter_value', 'the calls cannot be grouped in this way',
			'Ask for agent, person or table.');
	END CASE;
END
$$;

-- The figures of the matching calls by "agent", "person" or "table"; those by agent come with totals and a chart.
CREATE FUNCTION portal_audit_figures(token text, filter jsonb, grouped_by text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	max_entries	CONSTANT integer := 200;
	tallies		audit_tally[] := ARRAY(SELECT t FROM tally_calls(audit_filter_of(token, filter), grouped_by) t);
BEGIN
	RETURN json_build_object(
		'entries', ARRAY(
			SELECT to_jsonb(e) || jsonb_build_object(
					   'label', CASE grouped_by WHEN 'person' THEN person_label(e.name::integer) ELSE e.name END)
			  FROM figures_by_name(tallies) e LIMIT max_entries),
		'left_out', (SELECT nullif(greatest(count(DISTINCT name) - max_entries, 0), 0) FROM unnest(tallies)),
		'totals', (SELECT json_build_object('calls', sum(calls), 'refused', sum(refused), 'failed', sum(failed),
											'rows', sum(rows))
					 FROM figures_by_name(tallies) WHERE grouped_by = 'agent' HAVING count(*) > 0),
		'chart', CASE grouped_by WHEN 'agent' THEN audit_chart(tallies) END);
END
$$;
CALL declare_portal_act('portal_audit_figures');

CREATE FUNCTION first_calls(f audit_filter, slowest boolean, older_than bigint, top integer) RETURNS SETOF bigint
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
	RETURN QUERY SELECT id FROM calls_matching(f) WHERE older_than IS NULL OR id < older_than
				  ORDER BY CASE WHEN slowest THEN ms END DESC, id DESC LIMIT top;
END
$$;

-- The slowest of the matching calls, or else the newest.  "older" is the filter's "older_than" for the next page.
CREATE FUNCTION portal_audit_calls(token text, filter jsonb, slowest boolean DEFAULT false) RETURNS json
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
	page_size	CONSTANT integer := 50;
	f			audit_filter := audit_filter_of(token, filter);
	older_than	text := filter_field(filter, 'older_than');
	ids			bigint[];
BEGIN
	IF older_than !~ '^[0-9]{1,18}$' THEN
		PERFORM fail('invalid_parameter_value', 'the address names no page of calls', 'Start again from the newest.');
	END IF;
	ids := ARRAY(SELECT first_calls(f, slowest, older_than::bigint, page_size + 1));

	RETURN json_build_object(
		'older', CASE WHEN cardinality(ids) > page_size AND NOT slowest THEN ids[page_size]::text END,
		'entries', ARRAY(
			SELECT json_build_object(
				'audit_id', audit_id, 'created', to_the_second(created), 'agent', agent,
				'person', person_label(person_id), 'tool', tool, 'status', status, 'error', left(error, 200),
				'purpose', left(purpose, 200), 'sql', left(regexp_replace(sql, '\s+', ' ', 'g'), 300),
				'repeats', nullif(calls, 1), 'rows', rows, 'ms', ms)
			  FROM calls_matching(f) WHERE id = ANY (ids[:page_size]) ORDER BY array_position(ids, id)));
END
$$;
CALL declare_portal_act('portal_audit_calls');

-- Such as "7, 10 to 12".
CREATE FUNCTION keys_in_words(keys int8multirange) RETURNS text
LANGUAGE sql STABLE
RETURN (SELECT string_agg(concat_ws(' to ', lower(span), nullif(upper(span) - 1, lower(span))), ', ' ORDER BY span)
		  FROM unnest(keys) span);

CREATE FUNCTION portal_audit_call(token text, audit_id text) RETURNS json
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
	f		audit_filter := audit_filter_of(token, '{}');
	wanted	uuid := substring(audit_id FROM '^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$')::uuid;
	result	json;
BEGIN
	SELECT json_build_object(
			'audit_id', c.audit_id, 'created', to_the_second(c.created), 'agent', c.agent,
			'person_id', c.person_id, 'person', person_label(c.person_id), 'tool', c.tool, 'status', c.status,
			'tenant', (SELECT name FROM ad_client WHERE ad_client_id = a.ad_client_id),
			'role', coalesce((SELECT name FROM ad_role WHERE ad_role_id = a.ad_role_id), a.ad_role_id::text),
			'error', c.error, 'error_code', a.aig_errorcode, 'purpose', c.purpose, 'sql', c.sql,
			'params', jsonb_pretty(a.aig_params), 'secured_sql', a.aig_securedsql,
			'tables', c.tables, 'repeats', nullif(c.calls, 1), 'rows', c.rows, 'ms', c.ms,
			'bytes', a.aig_bytes, 'truncated', a.aig_truncated, 'partial', a.aig_partial, 'redacted', a.aig_redacted,
			'warnings', a.aig_warnings, 'rolled_back', a.aig_rolledback, 'client', a.aig_clientname,
			'address', a.aig_clientaddress,
			'rows_read', ARRAY(SELECT json_build_object('table', key, 'is_exact', value ? 'count',
														'keys', keys_in_words((value ->> 'keys')::int8multirange))
								 FROM jsonb_each(a.aig_rowsread) ORDER BY key))
	  INTO result
	  FROM calls_matching(f) c JOIN ai_gateway.aig_queryaudit a ON a.aig_queryaudit_id = c.id
	 WHERE c.audit_id = wanted;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', 'the audit that you may read has no such call',
			'Check the address. The call may also have been archived.');
	END IF;
	RETURN result;
END
$$;
CALL declare_portal_act('portal_audit_call');

-- For "ai-gateway report", which reads its figures without waiting for verify_audit().
CALL declare_act('await_journal', also_for => 'ai_gateway_auditor');
