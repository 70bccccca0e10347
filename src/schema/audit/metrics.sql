-- metrics(): the gateway's figures, in Prometheus's text format.
--
-- A scrape never reads the audit.  The worker adds each call to "call_count" in the transaction that gives the call its
-- link (audit/watch/calls.c), so it is counted once, and stays counted when its row is archived.  The counts are
-- neither dumped nor kept by an update: they begin again at zero, as a counter may.

-- What the worker tells of a call.  audit/watch/calls.c knows the order.
CREATE TYPE call_digest AS (
	audit_id uuid, created timestamptz, ad_client_id integer, agent text, ad_user_id integer, created_by integer,
	client_name text, tool text, status text, calls bigint, rows bigint, bytes bigint, ms numeric, has_alert boolean);

CREATE TABLE call_count (
	ad_client_id	integer,			-- NULL for a login that is no agent
	agent			text NOT NULL,
	status			text NOT NULL,
	within_ms		numeric NOT NULL,	-- the lowest of latency_bounds() that the calls kept to
	calls			numeric NOT NULL,
	rows			numeric NOT NULL,
	bytes			numeric NOT NULL,
	ms				numeric NOT NULL,
	UNIQUE NULLS NOT DISTINCT (agent, status, within_ms, ad_client_id)
);

CREATE FUNCTION latency_bounds() RETURNS numeric[]
LANGUAGE sql IMMUTABLE
RETURN '{1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10000, 30000, Infinity}'::numeric[];

-- Of the audit's rows, those count that view audit_calls has.  Times are in whole microseconds, so taking off half of
-- one puts a call that lasted just as long as a bound within it.
CREATE FUNCTION count_calls(sealed call_digest[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO call_count AS c
	SELECT ad_client_id, agent, status, (latency_bounds())[width_bucket(ms - 0.0005, latency_bounds()) + 1],
		   sum(calls), sum(rows), sum(bytes), sum(ms)
	  FROM unnest(sealed) WHERE tool LIKE 'ai\_%' OR tool = 'run_as'
	 GROUP BY 1, 2, 3, 4
		ON CONFLICT (agent, status, within_ms, ad_client_id) DO UPDATE
	   SET calls = c.calls + excluded.calls, rows = c.rows + excluded.rows, bytes = c.bytes + excluded.bytes,
		   ms = c.ms + excluded.ms;
END
$$;

CREATE FUNCTION metric_label(name text, value text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN name || '="' || replace(replace(replace(value, E'\\', E'\\\\'), '"', E'\\"'), E'\n', E'\\n') || '"';

CREATE FUNCTION tenant_label(ad_client_id integer) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN metric_label('tenant', coalesce(ad_client_id::text, 'none'));

-- What follows a metric's name in a line.  Labels that are NULL are left out.
CREATE FUNCTION metric_sample(value numeric, VARIADIC labels text[] DEFAULT '{}') RETURNS text
LANGUAGE sql STABLE
RETURN coalesce('{' || nullif(array_to_string(labels, ','), '') || '}', '') || ' ' || trim_scale(value)::text;

-- Empty if there are no samples.
CREATE FUNCTION metric_family(name text, type text, help text, samples text[]) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT coalesce(format(E'# HELP ai_gateway_%1$s %2$s\n# TYPE ai_gateway_%1$s %3$s\n', name, help, type)
					|| string_agg('ai_gateway_' || name || sample || E'\n', '' ORDER BY n), '')
	  FROM unnest(samples) WITH ORDINALITY s(sample, n)
$$;

CREATE FUNCTION metric_gauge(name text, help text, value numeric) RETURNS text
LANGUAGE sql STABLE
RETURN metric_family(name, 'gauge', help, ARRAY[metric_sample(value)]);

-- The counts that the login may see.  Each agent has zeros before its first call, or Prometheus would miss that rise.
CREATE FUNCTION visible_counts(tenants integer[]) RETURNS SETOF call_count
LANGUAGE sql STABLE AS $$
	SELECT * FROM (
		SELECT * FROM call_count
		UNION ALL
		SELECT ad_client_id, name, status, 'Infinity', 0, 0, 0, 0
		  FROM ai_gateway.agent, unnest('{Success,Error,PermissionDenied}'::text[]) status) c
	 WHERE tenants IS NULL OR ad_client_id = ANY (tenants)
$$;

CREATE FUNCTION call_metrics(tenants integer[]) RETURNS text
LANGUAGE sql STABLE AS $$
	WITH counted AS MATERIALIZED (
		SELECT tenant_label(ad_client_id) AS tenant, metric_label('agent', agent) AS agent,
			   metric_label('outcome', CASE status WHEN 'PermissionDenied' THEN 'refused' ELSE lower(status) END)
			   AS outcome, sum(calls) AS calls, sum(rows) AS rows, sum(bytes) AS bytes
		  FROM visible_counts(tenants) c GROUP BY c.ad_client_id, c.agent, c.status)
	SELECT metric_family('calls_total', 'counter', 'Calls, by outcome.', ARRAY(
			   SELECT metric_sample(calls, tenant, agent, outcome) FROM counted ORDER BY 1))
		|| metric_family('rows_total', 'counter', 'Rows given out.', ARRAY(
			   SELECT metric_sample(sum(rows), tenant, agent) FROM counted GROUP BY tenant, agent ORDER BY 1))
		|| metric_family('result_bytes_total', 'counter', 'Bytes given out.', ARRAY(
			   SELECT metric_sample(sum(bytes), tenant, agent) FROM counted GROUP BY tenant, agent ORDER BY 1))
$$;

-- Refusals are left out: a flood of them has one time for all, and would pass for speed.
CREATE FUNCTION latency_metrics(tenants integer[]) RETURNS text
LANGUAGE sql STABLE AS $$
	WITH timed AS (
		SELECT ad_client_id, within_ms, sum(calls) AS calls, sum(ms) AS ms
		  FROM visible_counts(tenants) WHERE status <> 'PermissionDenied' GROUP BY 1, 2),
	bucket AS (
		SELECT tenant_label(ad_client_id) AS tenant, bound,
			   CASE bound WHEN 'Infinity' THEN '+Inf' ELSE trim_scale(bound / 1000)::text END AS le,
			   coalesce(sum(calls) FILTER (WHERE within_ms <= bound), 0) AS calls, sum(ms) / 1000 AS seconds
		  FROM timed, unnest(latency_bounds()) bound GROUP BY ad_client_id, bound)
	SELECT metric_family('call_duration_seconds', 'histogram', 'Time in the database of calls that were not refused.',
		ARRAY(SELECT sample
				FROM bucket, LATERAL (VALUES
					 (1, '_bucket' || metric_sample(calls, tenant, metric_label('le', le))),
					 (2, '_sum' || metric_sample(seconds, tenant)),
					 (3, '_count' || metric_sample(calls, tenant))) line(n, sample)
			   WHERE n = 1 OR le = '+Inf' ORDER BY tenant, bound, n))
$$;

CREATE FUNCTION expiry_metrics(tenants integer[]) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT metric_family('expiry_seconds', 'gauge', 'Time until an agent, or its old password, expires.', ARRAY(
		SELECT metric_sample(round(extract(epoch FROM ends) - extract(epoch FROM statement_timestamp())),
							 tenant_label(ad_client_id), metric_label('agent', name), metric_label('of', what))
		  FROM ai_gateway.agent, LATERAL (VALUES
			   ('agent', expires),
			   ('old_password', CASE WHEN old_login_ends > statement_timestamp() THEN old_login_ends END)) e(what, ends)
		 WHERE revoked IS NULL AND isfinite(ends) AND (tenants IS NULL OR ad_client_id = ANY (tenants))
		 ORDER BY name, what))
$$;

-- A standby's have names of their own, so that one scrape can hold those of both servers.
CREATE FUNCTION server_metrics() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	journal	text := CASE WHEN pg_is_in_recovery() THEN 'standby_journal' ELSE 'journal' END;
	is_well	boolean := journal_fault() IS NULL;
	files	integer;
	age		numeric;
BEGIN
	-- journal_status() would fail on a directory that cannot even be read.
	IF is_well THEN
		SELECT waiting_files, greatest(extract(epoch FROM clock_timestamp() - oldest), 0) INTO files, age
		  FROM journal_status();
	END IF;
	RETURN metric_gauge(journal || '_writable', 'Whether the journal can be written.', is_well::integer)
		|| metric_gauge(journal || '_waiting_files', 'Files of the journal that wait for the worker.', files)
		|| metric_gauge(journal || '_oldest_seconds', 'How long the oldest of them has waited.', age)
		|| metric_gauge('standby_lag_seconds', 'How far the standby is behind its primary.', standby_lag()::numeric);
END
$$;

-- A confined auditor gets their tenant's figures, and none of the server's, to which all tenants contribute.  With
-- "standby_only" it gives just what a standby knows and its primary does not.
CREATE FUNCTION metrics(standby_only boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
	tenants integer[] := audited_tenants();
BEGIN
	PERFORM require_setting(standby_only, 'standby_only');
	IF standby_only THEN
		RETURN CASE WHEN tenants IS NULL AND pg_is_in_recovery() THEN server_metrics() ELSE '' END;
	END IF;
	RETURN call_metrics(tenants) || latency_metrics(tenants) || expiry_metrics(tenants)
		|| CASE WHEN tenants IS NULL THEN server_metrics() ELSE '' END;
END
$$;
CALL declare_act('metrics', also_for => 'ai_gateway_auditor');
