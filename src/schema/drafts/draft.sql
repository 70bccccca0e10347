-- A stored draft: its entries, digest, state and summary.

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
