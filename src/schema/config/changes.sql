-- The differences between two configurations, and which of them widen access.

-- "action" is add, change, remove, or keep for what differs from the file and is left so.
CREATE TYPE config_change AS (
	action text, section text, name text, setting text, old_value jsonb, new_value jsonb, widens boolean);

-- Does a setting's change widen access?  "wider" is from config_settings().  A null limit or list is none at all.  A
-- value is NULL if its entry is absent, and then the stock rule holds, which may be either.
CREATE FUNCTION widens(wider text, type text, old jsonb, new jsonb) RETURNS boolean
LANGUAGE sql STABLE
RETURN coalesce(CASE
	WHEN wider IS NULL THEN false
	WHEN wider IN ('true', 'false') THEN new::text = wider OR new IS NULL AND old::text <> wider
	WHEN wider = 'none' THEN new = '"none"' OR new IS NULL AND old <> '"none"'
	WHEN old IS NULL OR new IS NULL THEN false
	WHEN wider = 'plainer' THEN new = '"shown"' OR old = '"masked"'
	WHEN wider = 'any' OR new = 'null' THEN true
	WHEN old = 'null' THEN false
	WHEN wider = 'longer' THEN NOT old @> new
	WHEN type = 'interval' THEN (new #>> '{}')::interval > (old #>> '{}')::interval
	ELSE new > old END, false);

-- The columns of a table that a list of tables grants: {*} for all of them.
CREATE FUNCTION granted_columns(list text[], table_name text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN coalesce((SELECT string_to_array(coalesce(substring(entry FROM ':(.*)'), '*'), ',')
				   FROM unnest(list) entry WHERE entry_table(entry) IN (table_name, '*')
				  ORDER BY entry = '*' LIMIT 1), '{}');

-- The tables of which an agent is granted more than before, under a role that it had before.
CREATE FUNCTION gained_tables(old_granted jsonb, new_granted jsonb) RETURNS text[]
LANGUAGE sql STABLE AS $$
	SELECT sorted_names(array_agg(table_name))
	  FROM jsonb_object_keys(old_granted) role_id,
		   config_list(old_granted -> role_id) old, config_list(new_granted -> role_id) new,
		   LATERAL ((SELECT unnest(old) EXCEPT SELECT unnest(new)) UNION (SELECT unnest(new) EXCEPT SELECT unnest(old)))
			   differing(entry),
		   entry_table(entry) table_name, granted_columns(old, table_name) had
	 WHERE had <> '{*}' AND NOT had @> granted_columns(new, table_name)
$$;

CREATE FUNCTION entry_changes(section text, name text, old jsonb, new jsonb) RETURNS SETOF config_change
LANGUAGE sql STABLE AS $$
	WITH differing AS (
		SELECT setting, old -> setting AS was, new -> setting AS becomes,
			   widens(wider, type, old -> setting, new -> setting) AS widens, place
		  FROM config_settings(section) WHERE old -> setting IS DISTINCT FROM new -> setting
		UNION ALL
		SELECT 'tables gained', NULL, to_jsonb(gained), true, NULL
		  FROM gained_tables(old -> 'granted', new -> 'granted') gained WHERE gained IS NOT NULL)
	SELECT CASE WHEN old IS NULL THEN 'add' ELSE 'remove' END, section, name, NULL, old - 'granted', new - 'granted',
		   CASE WHEN s.grants THEN old IS NULL ELSE (SELECT bool_or(widens) FROM differing) END
	  FROM config_sections() s WHERE s.section = entry_changes.section AND (old IS NULL OR new IS NULL)
	UNION ALL
	(SELECT 'change', section, name, setting, was, becomes, widens
	   FROM differing WHERE old IS NOT NULL AND new IS NOT NULL ORDER BY place)
$$;

CREATE FUNCTION config_changes(earlier config_item[], later config_item[]) RETURNS config_change[]
LANGUAGE sql STABLE
RETURN ARRAY(
	SELECT (c.action, c.section, c.name, c.setting, c.old_value, c.new_value, c.widens)::config_change
	  FROM (SELECT section, key, place, old.entry AS old, new.entry AS new
			  FROM unnest(earlier) old FULL JOIN unnest(later) new USING (section, key)
			  JOIN config_sections() USING (section)
			 WHERE old.entry IS DISTINCT FROM new.entry) pair,
		   entry_changes(pair.section, array_to_string(key, ', '), old, new) WITH ORDINALITY c
	 ORDER BY place, key COLLATE "C", ordinality);
