-- Applying a configuration file, and trying one.
--
-- Only the administrative functions know what an entry comes to, and whether it is valid.  So nothing here foretells
-- that: an entry is applied, and what is stored then is compared with what was stored before.  diff_config() rehearses
-- the same, and so refuses the files that apply_config() would, and reports the same changes.

-- The one value of a statement whose acts are undone, and leave no trace; see rights/rehearse.c.
CREATE FUNCTION rehearse(statement text) RETURNS text
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_rehearse';

-- Returns the entry as it is then stored.
CREATE FUNCTION put_settings(section text, key text[], entry jsonb, changed jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('SELECT %I($1, $2)', 'put_' || section) USING entry, changed;
	RETURN (SELECT s.entry - 'granted' FROM stored_entries(section, key) s);
END
$$;

CREATE FUNCTION rehearse_settings(section text, key text[], entry jsonb, changed jsonb) RETURNS jsonb
LANGUAGE sql SET client_min_messages = error
RETURN rehearse(format('SELECT put_settings(%L, %L, %L, %L)', section, key, entry, changed))::jsonb;

-- An entry that only spells the stored one differently is no act, and so leaves nothing in the audit.
CREATE FUNCTION put_entry(e file_entry, stored jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	entry	jsonb := coalesce(stored, '{}') || e.entry;
	changed	jsonb := (SELECT jsonb_object_agg(key, value) FROM jsonb_each(e.entry)
					   WHERE value IS DISTINCT FROM stored -> key);
	missing	text := (SELECT min(setting) FROM config_settings(e.section)
					  WHERE need = 'required' AND NOT entry ? setting);
BEGIN
	IF missing IS NOT NULL THEN
		PERFORM fail('null_value_not_allowed', format('key "%s" is missing', missing), 'A new entry needs it.');
	ELSIF changed IS NULL THEN
		RETURN;
	ELSIF stored IS NULL OR rehearse_settings(e.section, e.key, entry, changed) <> stored THEN
		PERFORM put_settings(e.section, e.key, entry, changed);
	END IF;
END
$$;

CREATE FUNCTION put_entries(file text, entries file_entry[], stored config_item[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	pair	record;
	hint	text;
BEGIN
	FOR pair IN
		SELECT (section, key, e.entry, number, source)::file_entry AS wanted, s.entry - 'granted' AS stored
		  FROM unnest(entries) WITH ORDINALITY e LEFT JOIN unnest(stored) s USING (section, key) ORDER BY ordinality
	LOOP
		BEGIN
			PERFORM put_entry(pair.wanted, pair.stored);
		EXCEPTION WHEN OTHERS THEN
			GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
			PERFORM fail_at(file, pair.wanted, SQLSTATE, SQLERRM, hint);
		END;
	END LOOP;
END
$$;

-- Later sections first, since their entries may name those of earlier ones.
CREATE FUNCTION remove_entries(items config_item[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	item config_item;
BEGIN
	FOR item IN SELECT i.* FROM unnest(items) i JOIN config_sections() USING (section) ORDER BY place DESC, key LOOP
		EXECUTE format('SELECT %I($1)', 'remove_' || item.section) USING item.entry;
	END LOOP;
END
$$;

-- What stays different from the file: the entries that it lacks, and the revocations that it would undo.
CREATE FUNCTION kept_differences(unlisted config_item[], entries file_entry[], stored config_item[])
RETURNS config_change[]
LANGUAGE sql STABLE
RETURN ARRAY(
	SELECT ('keep', section, array_to_string(key, ', '), setting, old, new, false)::config_change
	  FROM (SELECT section, key, NULL, entry - 'granted', NULL::jsonb FROM unnest(unlisted)
			UNION ALL
			SELECT section, key, 'revoked' AS setting, 'true' AS old, 'false' AS new
			  FROM unnest(entries) e JOIN unnest(stored) s USING (section, key)
			 WHERE s.entry -> 'revoked' = 'true' AND e.entry -> 'revoked' = 'false'
		   ) kept(section, key, setting, old, new)
	  JOIN config_sections() USING (section)
	 ORDER BY place, key COLLATE "C");

-- Removals come first, to free names.  But dropping an agent ends its connections, which no rollback undoes: that comes
-- last, and a trial only reports it.
CREATE FUNCTION carry_out_config(file text, prune boolean, is_trial boolean) RETURNS config_change[]
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
	document	json := parse_config(file);
	entries		file_entry[];
	earlier		config_item[];
	later		config_item[];
	unlisted	config_item[];
	dropped		config_item[];
	sections	text[];
BEGIN
	PERFORM require_setting(prune, 'prune');
	PERFORM enter_erp();
	PERFORM FROM ai_gateway.installation FOR NO KEY UPDATE;	-- one file at a time
	entries := ARRAY(SELECT read_config(document));
	PERFORM require_distinct_entries(document::text, entries);

	earlier := stored_config();
	sections := ARRAY(SELECT json_object_keys(document));
	unlisted := ARRAY(SELECT s FROM unnest(earlier) s LEFT JOIN unnest(entries) e USING (section, key)
					   WHERE section = ANY (sections) AND e.entry IS NULL);
	IF prune THEN
		PERFORM remove_entries(ARRAY(SELECT u FROM unnest(unlisted) u WHERE section <> 'agents'));
		dropped := ARRAY(SELECT u FROM unnest(unlisted) u WHERE section = 'agents');
		unlisted := NULL;
	END IF;
	PERFORM put_entries(document::text, entries, CASE WHEN prune THEN stored_config() ELSE earlier END);

	later := ARRAY(SELECT s FROM unnest(stored_config()) s
					WHERE section NOT IN ('agents', 'drafts')
					   OR key[1] NOT IN (SELECT d.key[1] FROM unnest(dropped) d));
	IF NOT is_trial THEN
		PERFORM remove_entries(dropped);
	END IF;
	RETURN config_changes(earlier, later) || kept_differences(unlisted, entries, later);
END
$$;

CREATE FUNCTION apply_config(file text, prune boolean DEFAULT false)
RETURNS TABLE (action text, section text, name text, setting text, old_value jsonb, new_value jsonb, widens boolean)
LANGUAGE plpgsql AS $$
DECLARE
	changes config_change[] := carry_out_config(file, prune, is_trial => false);
BEGIN
	PERFORM write_audit('apply_config', jsonb_build_object(
				'sha256', encode(sha256(convert_to(file, 'UTF8')), 'hex'), 'prune', prune,
				'changes', count(*), 'widening', count(*) FILTER (WHERE c.widens)))
	   FROM unnest(changes) c WHERE c.action <> 'keep' HAVING count(*) > 0;
	RETURN QUERY SELECT * FROM unnest(changes);
END
$$;
CALL declare_act('apply_config');

CREATE FUNCTION diff_config(file text, prune boolean DEFAULT false)
RETURNS TABLE (action text, section text, name text, setting text, old_value jsonb, new_value jsonb, widens boolean)
LANGUAGE sql AS $$
	SELECT * FROM unnest(
		rehearse(format('SELECT carry_out_config(%L, %L, is_trial => true)', file, prune))::config_change[])
$$;
CALL declare_act('diff_config');
