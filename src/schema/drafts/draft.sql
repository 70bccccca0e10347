-- A stored draft: its entries, digest, state and summary.
--
-- A draft is a record that an agent proposes.  It waits in table "draft" until a person approves or rejects it, the
-- agent withdraws it, or it lapses.  Its "document" is what the agent asked for.  Its "reading" is what the approver is
-- shown and what will be written: a list of entries, which add labels, the names behind ids, and defaults.  Its
-- "appraisal" is what those come to in money.

-- One value of a draft, or one fault in it.
CREATE TYPE draft_entry AS (
	line		integer,	-- NULL in the header
	field		text,
	label		text,
	value		jsonb,
	name		text,		-- of the row or the list entry that the value stands for
	is_chosen	boolean,	-- true for a default that we looked up, else NULL
	fault		text,
	is_denied	boolean		-- the fault is a lack of permission
);

CREATE FUNCTION entries_of(d draft) RETURNS draft_entry[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT e FROM jsonb_populate_recordset(NULL::draft_entry, d.reading) e);

-- The hash by which an approver names exactly what they have read.  It covers the reading as well as the document,
-- and the appraisal where there is one.  A draft of release 1.0 has none, and keeps its digest.
CREATE FUNCTION draft_digest(d draft) RETURNS text
LANGUAGE sql STABLE
RETURN encode(sha256(convert_to(
	(jsonb_build_array(d.draft_id, d.agent, d.ad_client_id, d.ad_user_id, d.ad_role_id, d.person_id,
					   d.kind, d.title, d.document, d.reading) || coalesce(d.appraisal, '[]'))::text,
	'UTF8')), 'hex');

CREATE FUNCTION draft_state(d draft) RETURNS text
LANGUAGE sql STABLE
RETURN coalesce(d.decision, CASE WHEN d.lapses <= clock_timestamp() THEN 'lapsed' ELSE 'pending' END);

-- The header and the first lines, in words.  Text is quoted, so that it cannot pass for a further field.
CREATE FUNCTION draft_summary(d draft, lines_shown integer DEFAULT 10) RETURNS text
LANGUAGE sql STABLE
RETURN (
	WITH parts AS (
		SELECT line, string_agg(label || ' ' || coalesce(to_jsonb(name), value)::text, ', ' ORDER BY ordinality) fields
		  FROM unnest(entries_of(d)) WITH ORDINALITY
		 GROUP BY line),
	shown AS (
		SELECT string_agg(concat('Line ' || line::text || ': ', fields, '.'), ' ' ORDER BY line NULLS FIRST) sentences
		  FROM parts WHERE line IS NULL OR line <= lines_shown),
	counted AS (SELECT max(line) AS lines FROM parts)
	SELECT d.title || '. ' || sentences
		   || CASE WHEN lines > lines_shown THEN format(' %s lines in all.', lines) ELSE '' END
	  FROM shown, counted);
