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

-- erase_from_audit: taking a text, such as a person's name, out of the audit, its archives and the drafts.
--
-- Here the text becomes a regular expression for its spellings.  audit/chain/erase.c does the rest for the audit.

-- A text in upper and lower case.  ICU knows the letters that the database's own locale may not.
CREATE FUNCTION letter_cases(string text) RETURNS SETOF text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	locale regcollation;
BEGIN
	FOR locale IN SELECT c FROM unnest('{"\"default\"", "\"und-x-icu\""}'::text[]) n, to_regcollation(n) c
				   WHERE c IS NOT NULL
	LOOP
		RETURN QUERY EXECUTE format('SELECT unnest(ARRAY[s, lower(s), upper(s), lower(upper(s)), initcap(s)])
									   FROM (SELECT $1 COLLATE %s) given(s)', locale) USING string;
	END LOOP;
END
$$;

-- For a code point as JSON, E'' and U&'' escape it.  Each further layer of quoting doubles the backslash.
CREATE FUNCTION escape_pattern(code integer) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN '\\+[uUx+]?0*' || (SELECT string_agg('[' || digit || upper(digit) || ']', '')
							FROM string_to_table(to_hex(code), NULL) digit);

-- For the ways to write one character.
CREATE FUNCTION character_patterns(c text) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	code	integer := CASE WHEN octet_length(c) = 1 OR getdatabaseencoding() = 'UTF8' THEN ascii(c) END;
	beyond	integer := code - 65536;	-- JSON writes a character past the first plane as two
BEGIN
	IF c COLLATE "C" ~ '[0-9A-Za-z]' THEN
		RETURN ARRAY[c];
	END IF;
	RETURN ARRAY[
		CASE WHEN c IN ('''', '"') THEN '(?:\\*' || c || ')+' WHEN code < 128 THEN '\\*\' || c ELSE c END,
		CASE WHEN code IS NOT NULL THEN escape_pattern(code) END,
		CASE WHEN beyond >= 0 THEN escape_pattern(55296 + beyond / 1024) || escape_pattern(56320 + beyond % 1024) END];
END
$$;

-- For a text in any letter case, with its accents composed, apart or left out, and under any quoting.  Between its
-- words there may be any white space, or the % of a LIKE.
CREATE FUNCTION spellings_pattern(sought text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	gap		CONSTANT text := '(?:[\s%\u00a0]|\\+[nrt])+';
	bare	text := regexp_replace(sought, '[[:space:][:punct:]]', '', 'g');
	forms	text[] := ARRAY[sought];
	curly	text;	-- the typographic apostrophe
BEGIN
	-- The search for a draft's duplicates writes a name so.  A short one would be part of too many other words.
	IF length(bare) >= 5 THEN
		forms := forms || bare;
	END IF;
	IF getdatabaseencoding() = 'UTF8' THEN
		curly := chr(8217);
		forms := ARRAY(SELECT unnest(ARRAY[f, normalize(f, NFC), normalize(f, NFD), unaccent(normalize(f, NFC))])
						 FROM unnest(forms || replace(sought, curly, '''') || replace(sought, '''', curly)) f);
	END IF;

	RETURN (
		WITH form AS (
			SELECT DISTINCT cased FROM (SELECT DISTINCT unnest(forms)) given(f), letter_cases(f) cased
			 WHERE octet_length(cased) >= 3 OR f = sought),
		letter AS (SELECT cased, c, n FROM form, string_to_table(cased, NULL) WITH ORDINALITY letters(c, n)),
		piece AS MATERIALIZED (
			SELECT c, CASE c WHEN ' ' THEN gap ELSE (
					SELECT '(?:' || string_agg(DISTINCT p, '|') || ')'
					  FROM letter_cases(c) v, unnest(character_patterns(left(v, 1))) p
					 WHERE length(v) = 1) END AS pattern
			  FROM letter GROUP BY c)
		SELECT string_agg(DISTINCT whole, '|')
		  FROM (SELECT string_agg(pattern, '' ORDER BY n) FROM letter JOIN piece USING (c) GROUP BY cased) w(whole));
END
$$;

-- With "[erased]" for each match; see audit/chain/scrub.c.
CREATE FUNCTION scrubbed(string text, pattern text) RETURNS text
LANGUAGE c IMMUTABLE STRICT
AS 'MODULE_PATHNAME', 'aig_scrub_text';

CREATE FUNCTION scrubbed(part_of_draft jsonb, pattern text) RETURNS jsonb
LANGUAGE c IMMUTABLE STRICT
AS 'MODULE_PATHNAME', 'aig_scrub_draft';

-- Waits until the calls that have a match have left the journal, and so until their drafts can be seen.
CREATE FUNCTION drain_journal(pattern text) RETURNS void
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_drain_journal';

-- Erases from the audit and its archives, and records the act.  Returns "details" with the numbers of rows.
CREATE FUNCTION erase_from_trail(pattern text, details jsonb) RETURNS jsonb
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_erase_from_trail';

-- A pending draft is rejected, since it no longer says what was asked for.  Returns the details for the record.
CREATE FUNCTION erase_from_drafts(pattern text) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
	holding		integer[];
	rejected	integer[];
BEGIN
	holding := ARRAY(
		SELECT draft_id FROM ai_gateway.draft d
		 WHERE (document, reading, appraisal, reason, found_as, idempotency_key) IS DISTINCT FROM
			   (scrubbed(document, pattern), scrubbed(reading, pattern), scrubbed(appraisal, pattern),
				scrubbed(reason, pattern), scrubbed(found_as, pattern), scrubbed(idempotency_key, pattern))
		 ORDER BY draft_id FOR UPDATE);

	WITH changed AS (
		UPDATE ai_gateway.draft d
		   SET decision = 'rejected', decided = clock_timestamp(), decided_by = session_user,
			   reason = 'A text was erased from this draft.'
		 WHERE draft_id = ANY (holding) AND draft_state(d) = 'pending' RETURNING draft_id)
	SELECT coalesce(array_agg(draft_id ORDER BY draft_id), '{}') INTO rejected FROM changed;

	-- Two keys that lost the text could become one.
	UPDATE ai_gateway.draft
	   SET document = scrubbed(document, pattern), reading = scrubbed(reading, pattern),
		   appraisal = scrubbed(appraisal, pattern), reason = scrubbed(reason, pattern),
		   found_as = scrubbed(found_as, pattern),
		   idempotency_key = CASE WHEN idempotency_key = scrubbed(idempotency_key, pattern) THEN idempotency_key END
	 WHERE draft_id = ANY (holding);
	RETURN jsonb_build_object('drafts', cardinality(holding), 'rejected_drafts', rejected);
END
$$;

CREATE FUNCTION erase_from_audit(text text, reason text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	fewest_bytes	CONSTANT integer := 3;
	longest			CONSTANT integer := 200;
	sought			text := btrim(regexp_replace(erase_from_audit.text, '[\s\u00a0]+', ' ', 'g'));
	pattern			text;
	result			jsonb;
BEGIN
	PERFORM hide_statement();
	PERFORM require_given(sought, 'text');
	IF octet_length(sought) < fewest_bytes OR length(sought) > longest THEN
		PERFORM fail('invalid_parameter_value', format('the text must have %s to %s characters', fewest_bytes, longest),
			'It is erased inside longer words too. Give a short name with its other part, and a long text in pieces.');
	END IF;
	IF coalesce(reason, '') !~ '\S' THEN
		PERFORM fail('invalid_parameter_value', 'an erasure needs a reason',
			'It goes on record. Give the number of the request, for instance.');
	END IF;
	IF current_setting('transaction_isolation') <> 'read committed' THEN
		PERFORM fail('invalid_transaction_state', 'an erasure must see the latest drafts',
			'Erase in a READ COMMITTED transaction.');
	END IF;

	pattern := spellings_pattern(sought);
	PERFORM drain_journal(pattern);
	result := erase_from_trail(
		pattern, erase_from_drafts(pattern) || jsonb_build_object('reason', scrubbed(reason, pattern)));
	IF (result ->> 'kept_in_rows')::bigint > 0 THEN
		RAISE WARNING 'the text stays in % of the audit''s rows, where it says who called or what was acted on',
			result ->> 'kept_in_rows';
	END IF;
	RETURN result::json;
END
$$;
CALL declare_act('erase_from_audit');

-- Deleting sessions, tokens and drafts when their time is up; audit/journal/retention.c has the settings.

-- NULL for a period of 0, which is for ever.
CREATE FUNCTION seconds_ago(seconds integer) RETURNS timestamptz
LANGUAGE sql STABLE
RETURN now() - make_interval(secs => nullif(seconds, 0));

-- Each period is in seconds, and counts from the thing's end.  A row that an open transaction holds is left for later.
CREATE FUNCTION expire_records(keep_sessions integer, keep_tokens integer, keep_drafts integer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	deleted jsonb;
BEGIN
	-- A session stays until AD_Session has learnt of its end.
	PERFORM publish_sessions() WHERE keep_sessions > 0;

	WITH sessions AS (
		DELETE FROM ai_gateway.session WHERE session_id IN (
			SELECT session_id FROM ai_gateway.session
			 WHERE ended_in_erp AND least(closed, expires) < seconds_ago(keep_sessions) FOR UPDATE SKIP LOCKED)
		RETURNING 'sessions' AS kind),
	tokens AS (
		DELETE FROM ai_gateway.token WHERE token_hash IN (
			SELECT token_hash FROM ai_gateway.token WHERE expires < seconds_ago(keep_tokens) FOR UPDATE SKIP LOCKED)
		RETURNING 'tokens'),
	sign_ins AS (
		DELETE FROM ai_gateway.sign_in WHERE sign_in_id IN (
			SELECT sign_in_id FROM ai_gateway.sign_in
			 WHERE least(ended, expires) < seconds_ago(keep_tokens) FOR UPDATE SKIP LOCKED)
		RETURNING 'sign_ins'),
	invitations AS (
		DELETE FROM ai_gateway.invitation WHERE ad_user_id IN (
			SELECT ad_user_id FROM ai_gateway.invitation
			 WHERE expires < seconds_ago(keep_tokens) FOR UPDATE SKIP LOCKED)
		RETURNING 'invitations'),
	-- The hourly cap counts the drafts of the last hour.
	drafts AS (
		DELETE FROM ai_gateway.draft WHERE draft_id IN (
			SELECT draft_id FROM ai_gateway.draft
			 WHERE coalesce(decided, lapses) < seconds_ago(keep_drafts) AND created < now() - interval '1 hour'
			   FOR UPDATE SKIP LOCKED)
		RETURNING 'drafts')
	SELECT jsonb_object_agg(kind, count) INTO deleted
	  FROM (SELECT kind, count(*)
			  FROM (TABLE sessions UNION ALL TABLE tokens UNION ALL TABLE sign_ins
					UNION ALL TABLE invitations UNION ALL TABLE drafts) gone
			 GROUP BY kind) counts;

	IF deleted IS NOT NULL THEN
		PERFORM write_audit('expire_records', deleted);
	END IF;
END
$$;
