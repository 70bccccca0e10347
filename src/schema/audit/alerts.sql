-- The alerts that take a memory: bursts of refusals, unusual volume and coming expiry.
--
-- Only the worker comes here (audit/watch/), so no call pays for it or can roll it back.  A "caller" is an agent, or
-- one person behind an agent or a portal.  Like the counts of metrics.sql, these tables are not dumped.

CREATE TABLE caller_minute (
	caller		text,
	minute		timestamptz,
	refusals	bigint NOT NULL,
	rows		bigint NOT NULL,
	PRIMARY KEY (caller, minute)
);

-- The latest alert of each kind about each subject.
CREATE TABLE raised_alert (
	kind	text,
	subject	text,
	raised	timestamptz NOT NULL,
	peak	numeric NOT NULL DEFAULT 0,	-- of a volume: the most rows per hour, until an hour after the alert
	PRIMARY KEY (kind, subject)
);

-- To the server log and the channel.
CREATE FUNCTION send_alert(payload text) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_send_alert';

-- Whether an alert may be raised, none like it having been for "quiet".  If so, it is taken to be.
CREATE FUNCTION claim_alert(kind text, subject text, quiet interval) RETURNS boolean
LANGUAGE sql AS $$
	WITH claimed AS (
		INSERT INTO raised_alert AS r VALUES (kind, subject, now())
			ON CONFLICT (kind, subject) DO UPDATE SET raised = now(), peak = 0 WHERE r.raised <= now() - quiet
		RETURNING 1)
	SELECT EXISTS (SELECT FROM claimed)
$$;

CREATE FUNCTION raise_alert(
	kind text, agent text, message text, calls numeric DEFAULT 0, audit_id uuid DEFAULT NULL,
	person_id integer DEFAULT NULL
) RETURNS void
LANGUAGE sql AS $$
	SELECT send_alert(row_to_json(alert)::text) FROM (SELECT agent, message, calls, audit_id, kind, person_id) alert
$$;

-- Whether so many rows in an hour are news.  What a caller has been reported for is usual for a week, and so is up to
-- twice as much: a nightly export is not reported every night.
CREATE FUNCTION claim_volume_alert(caller text, rows numeric) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	usual	numeric := (SELECT peak FROM raised_alert WHERE kind = 'volume' AND subject = caller);
	is_news	boolean := claim_alert('volume', caller,
								   CASE WHEN rows > 2 * usual THEN interval '1 hour' ELSE interval '7 days' END);
BEGIN
	UPDATE raised_alert SET peak = rows
	 WHERE kind = 'volume' AND subject = caller AND peak < rows AND raised > now() - interval '1 hour';
	RETURN is_news;
END
$$;

-- A limit of 0 is none.  Calls are judged by when they were made, since a standby's may arrive late.  A refusal by a
-- rate or a budget has had an alert of its own.
CREATE FUNCTION watch_calls(seen call_digest[], max_refusals integer, max_rows integer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	batch	record;
	recent	record;
BEGIN
	FOR batch IN
		SELECT concat(person_id, ':', agent) AS caller, agent, person_id,
			   date_bin('1 minute', created, 'epoch') AS minute, sum(rows) AS rows,
			   coalesce(sum(calls) FILTER (WHERE is_refusal), 0) AS refusals,
			   max(audit_id::text) FILTER (WHERE is_refusal) AS last_refusal,
			   max(audit_id::text) FILTER (WHERE rows > 0) AS last_read
		  FROM unnest(seen), LATERAL (
			   SELECT CASE WHEN created_by <> ad_user_id OR client_name IS NOT NULL THEN created_by END,
					  status = 'PermissionDenied' AND NOT has_alert) derived(person_id, is_refusal)
		 WHERE is_refusal OR rows > 0
		 GROUP BY agent, person_id, minute ORDER BY minute
	LOOP
		INSERT INTO caller_minute AS m VALUES (batch.caller, batch.minute, batch.refusals, batch.rows)
			ON CONFLICT (caller, minute) DO UPDATE
		   SET refusals = m.refusals + excluded.refusals, rows = m.rows + excluded.rows;
		SELECT sum(rows) AS rows, sum(refusals) FILTER (WHERE minute >= batch.minute - interval '10 min') AS refusals
		  INTO recent FROM caller_minute
		 WHERE caller = batch.caller AND minute BETWEEN batch.minute - interval '1 hour' AND batch.minute;

		IF batch.refusals > 0 AND recent.refusals >= nullif(max_refusals, 0) THEN
			PERFORM raise_alert('refusals', batch.agent,
								format('%s calls were refused within 10 minutes', recent.refusals),
								recent.refusals, batch.last_refusal::uuid, batch.person_id)
			  WHERE claim_alert('refusals', batch.caller, '1 hour');
		END IF;
		IF batch.rows > 0 AND recent.rows >= nullif(max_rows, 0) THEN
			PERFORM raise_alert('volume', batch.agent, format('%s rows were read within an hour', recent.rows),
								audit_id => batch.last_read::uuid, person_id => batch.person_id)
			  WHERE claim_volume_alert(batch.caller, recent.rows);
		END IF;
	END LOOP;
END
$$;

-- What the passing of time calls for.  An agent is reported daily, from "notice" before its expiry until then.
CREATE FUNCTION watch_time(notice interval) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	a ai_gateway.agent;
BEGIN
	FOR a IN
		SELECT * FROM ai_gateway.agent WHERE revoked IS NULL AND expires > now() AND expires <= now() + notice
	LOOP
		PERFORM raise_alert('expiry', a.name, format('it expires at %s; renew it with alter_agent()',
													 date_trunc('second', a.expires)))
		  WHERE claim_alert('expiry', a.agent_id::text, '1 day');
	END LOOP;

	DELETE FROM caller_minute WHERE minute < now() - interval '2 hours';
	DELETE FROM raised_alert WHERE raised < now() - interval '7 days';
END
$$;
