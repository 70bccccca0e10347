-- An agent's stored list of tables, and changing it.
--
-- A list is either named by the administrator, and then holds under all of the agent's roles, or drawn from the
-- windows (role_tables.sql), and then belongs to the role that it was drawn for.  agent.tables has what is granted
-- under any role.  Where several roles have a list each, agent.tables_by_role has those, and decides.  Release 1.0 drew
-- one list for all roles, which holds until it is drawn again.
--
-- What the administrator adds to a drawn list, or removes from it, is remembered, so that a new drawing undoes neither.

-- The table of an entry such as "C_BPartner:Value,Name".
CREATE FUNCTION entry_table(entry text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN split_part(entry, ':', 1);

-- The list that holds under one role.  policy/grants.c chooses the same way.
CREATE FUNCTION tables_of(a agent, role_id integer) RETURNS text[]
LANGUAGE sql STABLE
RETURN CASE WHEN a.tables_by_role IS NULL THEN a.tables
			ELSE ARRAY(SELECT jsonb_array_elements_text(a.tables_by_role -> role_id::text)) END;

-- An added entry takes the place of any other for its table.
CREATE FUNCTION amended_list(list text[], added text[], removed text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT entry FROM unnest(list) WITH ORDINALITY listed(entry, place)
			  WHERE entry_table(entry) NOT IN (SELECT entry_table(e) FROM unnest(added || removed) e)
			  ORDER BY place) || added;

CREATE FUNCTION with_amended_lists(a agent, added text[], removed text[]) RETURNS agent
LANGUAGE plpgsql STABLE AS $$
BEGIN
	a.tables := amended_list(a.tables, added, removed);
	a.tables_by_role := (SELECT jsonb_object_agg(role_id, amended_list(tables_of(a, role_id::integer), added, removed))
						   FROM jsonb_object_keys(a.tables_by_role) role_id);
	RETURN a;
END
$$;

CREATE FUNCTION list_entries(tables role_table[]) RETURNS text[]
LANGUAGE sql STABLE AS $$
	SELECT ARRAY(SELECT list_entry(t) FROM unnest(tables) t WHERE reason IS NOT NULL ORDER BY table_name COLLATE "C")
$$;

-- The agent with the tables that are "named", or else with those behind each of its roles.
CREATE FUNCTION with_tables(a agent, named text[]) RETURNS agent
LANGUAGE plpgsql AS $$
DECLARE
	role_id	integer;
	behind	role_table[];
	of_each	role_table[] := '{}'::role_table[];
BEGIN
	a.tables_from_role := named IS NULL;
	a.tables_by_role := NULL;
	IF named IS NOT NULL THEN
		a.tables := table_list(named);
		a.added_tables := NULL;
		a.removed_tables := NULL;
		RETURN a;
	END IF;

	FOREACH role_id IN ARRAY a.role_ids LOOP
		PERFORM look_as(erp_schema(), a.ad_user_id, role_id, '{*}', NULL);
		behind := ARRAY(SELECT tables_behind());
		of_each := of_each || behind;
		IF cardinality(a.role_ids) > 1 THEN
			a.tables_by_role := coalesce(a.tables_by_role, '{}') || jsonb_build_object(role_id, list_entries(behind));
		END IF;
	END LOOP;
	a.tables := list_entries(ARRAY(SELECT merged_tables(of_each)));
	RETURN with_amended_lists(a, a.added_tables, a.removed_tables);
END
$$;

-- The names of tables to remove, in the dictionary's spelling.  One that is on the list need not exist any more.
CREATE FUNCTION removable_tables(a agent, names text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	removed text[];
BEGIN
	PERFORM require_plain_list(names, 'remove_tables');
	IF EXISTS (SELECT FROM unnest(names) name WHERE name LIKE '%:%') THEN
		PERFORM fail('invalid_parameter_value', 'remove_tables takes whole tables, not columns',
			'Give the table to add_tables with the columns that are to stay, or hide a column with add_mask().');
	END IF;
	removed := ARRAY(
		SELECT coalesce((SELECT entry_table(entry) FROM unnest(a.tables) entry
						  WHERE lower(entry_table(entry)) = lower(btrim(name))), find_table(name))
		  FROM unnest(names) name);
	IF removed <> '{}' AND '*' = ANY (a.tables) AND '*' <> ALL (removed) THEN
		PERFORM fail('invalid_parameter_value', format('"%s" is granted *, from which no table can be removed', a.name),
			'Name its tables, or draw them from its role with clear => ''{tables}''.');
	END IF;
	RETURN removed;
END
$$;

-- A view needs no grant on the tables under it, so removing a table does not hide its rows in the views on the list.
CREATE FUNCTION warn_of_views_over(a agent, removed text[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	gone record;
BEGIN
	FOR gone IN
		WITH listed AS MATERIALIZED (
			SELECT v.tablename::text AS view_name, b.relname
			  FROM ad_table v, view_bases(v.tablename) b
			 WHERE removed <> '{}' AND v.isview = 'Y'
			   AND v.tablename IN (SELECT entry_table(e) FROM unnest(a.tables) e))
		SELECT name, array_agg(view_name ORDER BY view_name COLLATE "C") AS views
		  FROM unnest(removed) name JOIN listed ON relname = lower(name)
		 GROUP BY name ORDER BY name
	LOOP
		RAISE WARNING 'views that are still on the list read %: %', gone.name, array_to_string(gone.views, ', ')
			USING HINT = 'Remove them too, or close the table to all agents with close_table().';
	END LOOP;
END
$$;

-- The agent with some tables added and others removed, under all of its roles.
CREATE FUNCTION with_amendments(a agent, add_tables text[], remove_tables text[]) RETURNS agent
LANGUAGE plpgsql STABLE AS $$
DECLARE
	added	text[];
	removed	text[] := removable_tables(a, remove_tables);
	twice	text;
BEGIN
	PERFORM require_plain_list(add_tables, 'add_tables');
	added := table_list(coalesce(add_tables, '{}'));
	twice := (SELECT min(entry_table(entry)) FROM unnest(added) entry WHERE entry_table(entry) = ANY (removed));
	IF twice IS NOT NULL THEN
		PERFORM fail('invalid_parameter_value', format('table "%s" is both added and removed', twice),
			'An added entry takes the place of the old one; leave the table out of remove_tables.');
	ELSIF '*' = ANY (added) THEN
		PERFORM fail('invalid_parameter_value', 'add_tables cannot add *', 'Use tables => ''{*}''.');
	END IF;

	a := with_amended_lists(a, added, removed);
	IF a.tables_from_role THEN
		a.added_tables := nullif(amended_list(a.added_tables, added, removed), '{}');
		a.removed_tables := nullif(amended_list(a.removed_tables, NULL, added || removed)
								   || ARRAY(SELECT DISTINCT unnest(removed) ORDER BY 1), '{}');
	END IF;
	PERFORM warn_of_views_over(a, removed);
	RETURN a;
END
$$;
