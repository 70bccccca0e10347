-- The old and new values of an administrative act.
--
-- No act says what it changed.  The tables of settings have a trigger (audit/changes.c), and write_audit() adds what
-- that has noted to the act's row.  So an act must change its rows first, and be audited last.

CREATE FUNCTION note_change() RETURNS trigger
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_note_change';

CREATE FUNCTION take_notes() RETURNS json
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_take_notes';

-- A new table of settings belongs here; sql/audit_changes.sql lists the tables that are not.
DO $$
DECLARE
	settings text;
BEGIN
	FOREACH settings IN ARRAY ARRAY[
		'added_dimension', 'added_measure', 'agent', 'approval_grant', 'auditor_confinement', 'class_override',
		'draft_grant', 'function_override', 'identity', 'installation', 'invitation', 'mask_override', 'oauth_client',
		'person', 'portal', 'published_query', 'recorded_table', 'table_override', 'vocabulary']
	LOOP
		EXECUTE format('CREATE OR REPLACE TRIGGER note_change AFTER INSERT OR UPDATE OR DELETE ON ai_gateway.%I
						FOR EACH ROW EXECUTE FUNCTION note_change()', settings);
	END LOOP;
END
$$;

-- Secrets and what they are made from stay out of the audit, and so do times that are nobody's choice.
CREATE FUNCTION is_audited_column(name text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN name !~ 'secret|hash|key_source|password$' AND name NOT IN ('created', 'registered', 'announced', 'last_used');

CREATE FUNCTION key_of(relation oid, version jsonb) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT jsonb_object_agg(attname, version -> attname::text)
		  FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
		 WHERE indrelid = relation AND indisprimary);

-- The columns in which a version of a row differs from the other; all of them if there is no other.
CREATE FUNCTION differing_columns(version jsonb, other jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN (SELECT jsonb_object_agg(key, value) FROM jsonb_each(version)
		 WHERE is_audited_column(key) AND value IS DISTINCT FROM other -> key);

-- What has changed since the last act, or NULL.  Of each key only the first and the last version count, so a row that
-- is deleted and inserted again shows as updated.
CREATE FUNCTION take_changes() RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
	notes json := take_notes();
BEGIN
	RETURN (
		SELECT jsonb_agg(jsonb_build_object('table', relname, 'key', key, 'old', was, 'new', becomes)
						 ORDER BY relname, key)
		  FROM (SELECT relation, key_of(relation, version) AS key,
					   (array_agg(CASE WHEN NOT is_new THEN version END ORDER BY n))[1] AS first,
					   (array_agg(CASE WHEN is_new THEN version END ORDER BY n DESC))[1] AS last
				  FROM ROWS FROM (json_to_recordset(notes) AS (relation oid, is_new boolean, version jsonb))
					   WITH ORDINALITY note(relation, is_new, version, n)
				 GROUP BY 1, 2) changed
		  JOIN pg_class ON oid = relation,
			   differing_columns(first, last) was, differing_columns(last, first) becomes
		 WHERE was IS NOT NULL OR becomes IS NOT NULL);
END
$$;
