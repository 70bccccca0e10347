-- The ERP's tenants, roles, orgs and users as a configuration file names them.
--
-- Ids differ between databases, so a file has none, and digits in it are a name like any other.  "kind" is client,
-- role, org or user.  These run after enter_erp().

-- The rows of a tenant, or of System, that a name fits best: by Name, or else by Value, which is the search key.
CREATE FUNCTION ids_named(kind text, wanted text, tenant integer) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ids integer[];
BEGIN
	EXECUTE format(
		'SELECT array_agg(%1$I) FROM %2$I
		  WHERE lower(btrim($1)) IN (lower(btrim(name)), lower(%3$I))
			AND ad_client_id IN (0, coalesce($2, ad_client_id))
		  GROUP BY name = $1, lower(btrim(name)) = lower(btrim($1))
		  ORDER BY name = $1 DESC, lower(btrim(name)) = lower(btrim($1)) DESC LIMIT 1',
		'ad_' || kind || '_id', 'ad_' || kind, CASE kind WHEN 'role' THEN 'name' ELSE 'value' END)
	   INTO ids USING wanted, tenant;
	RETURN ids;
END
$$;

CREATE FUNCTION id_named(kind text, wanted text, tenant integer) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ids		integer[] := ids_named(kind, wanted, tenant);
	noun	text := replace(kind, 'client', 'tenant');
	owner	text := CASE kind WHEN 'client' THEN 'the ERP' ELSE 'the tenant' END;
BEGIN
	IF ids IS NULL AND wanted IS NOT NULL THEN
		PERFORM fail('undefined_object', format('%s has no %s "%s"', owner, noun, wanted),
			format('Give the Name of a row of AD_%s, not its id.', initcap(kind)));
	ELSIF cardinality(ids) > 1 THEN
		PERFORM fail('ambiguous_parameter', format('%s has several %ss named "%s"', owner, noun, wanted),
			'Give its search key, or rename one in the ERP.');
	END IF;
	RETURN ids[1];
END
$$;

-- What id_named() takes for this id.  A row that the ERP has deleted is "#id", which names nothing anywhere.
CREATE FUNCTION name_of_id(kind text, id integer, tenant integer) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	name		text;
	search_key	text;
BEGIN
	EXECUTE format('SELECT name, %I FROM %I WHERE %I = $1',
				   CASE kind WHEN 'role' THEN 'name' ELSE 'value' END, 'ad_' || kind, 'ad_' || kind || '_id')
	   INTO name, search_key USING id;
	IF ids_named(kind, name, tenant) <> ARRAY[id] AND ids_named(kind, search_key, tenant) = ARRAY[id] THEN
		RETURN search_key;
	END IF;
	RETURN coalesce(name, '#' || id);
END
$$;

-- A JSON list of names as one of ids; null stays.
CREATE FUNCTION ids_of_names(kind text, names jsonb, tenant integer) RETURNS jsonb
LANGUAGE sql STABLE
RETURN CASE jsonb_typeof(names)
	WHEN 'array' THEN to_jsonb(ARRAY(SELECT id_named(kind, name, tenant) FROM unnest(config_list(names)) name))
	ELSE names END;
