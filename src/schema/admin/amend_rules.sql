-- The administrator's own rules: which tables are closed, which columns masked, and which ERP functions may be called.
--
-- policy/stock.c has a stock list of each.  A row in table_override, mask_override or function_override adds to that
-- list or takes from it, for all agents.  Names are stored in lower case, as PostgreSQL's catalog has them.

-- The name of an ERP table or view.  We ask the catalog, since a view can read a table that the dictionary lacks.
CREATE FUNCTION find_relation(table_name text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	folded text := lower(btrim(table_name, ' "'));
BEGIN
	PERFORM require_given(table_name, 'table_name');
	PERFORM FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	  WHERE n.nspname = erp_schema() AND c.relname = folded AND c.relkind IN ('r', 'p', 'v', 'm');
	IF NOT FOUND THEN
		PERFORM fail('undefined_table', format('the ERP has no table "%s"', table_name),
			'Give a name such as AD_ChangeLog.');
	END IF;
	RETURN folded;
END
$$;

CREATE FUNCTION override_table(act text, relation text, open boolean) RETURNS void
LANGUAGE sql AS $$
	INSERT INTO ai_gateway.table_override VALUES (relation, open)
		ON CONFLICT (table_name) DO UPDATE SET is_open = open;
	SELECT write_audit(act, jsonb_build_object('table', relation));
$$;

CREATE FUNCTION open_table(table_name text) RETURNS void
LANGUAGE sql
RETURN override_table('open_table', find_relation(table_name), true);
CALL declare_act('open_table');

CREATE FUNCTION close_table(table_name text) RETURNS void
LANGUAGE sql
RETURN override_table('close_table', find_relation(table_name), false);
CALL declare_act('close_table');

-- "*" for the table means the column of that name in every table.
CREATE FUNCTION override_mask(act text, of_table text, of_column text, masked boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	relation	text := CASE WHEN btrim(of_table) = '*' THEN '*' ELSE find_relation(of_table) END;
	attribute	text := lower(btrim(of_column, ' "'));
BEGIN
	PERFORM require_given(of_column, 'column_name');
	PERFORM FROM pg_attribute a
	   JOIN pg_class c ON c.oid = a.attrelid
	   JOIN pg_namespace n ON n.oid = c.relnamespace
	  WHERE n.nspname = erp_schema() AND relation IN ('*', c.relname) AND a.attname = attribute AND a.attnum > 0;
	IF NOT FOUND THEN
		PERFORM fail('undefined_column', format('table "%s" has no column "%s"', of_table, of_column),
			'Give a ColumnName from AD_Column.');
	END IF;
	INSERT INTO ai_gateway.mask_override VALUES (relation, attribute, masked)
		ON CONFLICT (table_name, column_name) DO UPDATE SET is_masked = masked;
	PERFORM write_audit(act, jsonb_build_object('table', relation, 'column', attribute));
END
$$;

CREATE FUNCTION add_mask(table_name text, column_name text) RETURNS void
LANGUAGE sql
RETURN override_mask('add_mask', table_name, column_name, true);
CALL declare_act('add_mask');

CREATE FUNCTION lift_mask(table_name text, column_name text) RETURNS void
LANGUAGE sql
RETURN override_mask('lift_mask', table_name, column_name, false);
CALL declare_act('lift_mask');

-- Allows the ERP's function of this name that has "count" arguments, or refuses it if "keys" is NULL.
-- A NULL "count" means every function of the name.
CREATE FUNCTION override_function(act text, of_function text, count integer, keys text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	folded text := lower(btrim(of_function, ' "'));
BEGIN
	PERFORM require_given(of_function, 'function_name');
	INSERT INTO ai_gateway.function_override (function_name, arguments, is_allowed, key_tables)
	SELECT DISTINCT folded, p.pronargs, keys IS NOT NULL, coalesce(keys, '{}')
	  FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
	 WHERE n.nspname = erp_schema() AND p.proname = folded AND p.pronargs = coalesce(count, p.pronargs)
		ON CONFLICT (function_name, arguments)
		DO UPDATE SET is_allowed = excluded.is_allowed, key_tables = excluded.key_tables;
	IF NOT FOUND THEN
		PERFORM fail('undefined_function',
			concat(format('the ERP has no function "%s"', of_function), ' of ' || count || ' arguments'),
			'Give its name alone. key_tables needs an entry for every argument.');
	END IF;
	PERFORM write_audit(act, jsonb_build_object('function', folded, 'key_tables', keys));
END
$$;

-- Lets agents call an ERP function.  "key_tables" has, for each argument, the table that it is a key of, or NULL.
CREATE FUNCTION vet_function(function_name text, key_tables text[]) RETURNS void
LANGUAGE sql AS $$
	SELECT require_given(key_tables, 'key_tables');
	SELECT override_function('vet_function', function_name, cardinality(key_tables), ARRAY(
		SELECT CASE WHEN key IS NOT NULL THEN find_relation(key) END
		  FROM unnest(key_tables) WITH ORDINALITY k(key, n) ORDER BY n));
$$;
CALL declare_act('vet_function');

CREATE FUNCTION refuse_function(function_name text) RETURNS void
LANGUAGE sql
RETURN override_function('refuse_function', function_name, NULL, NULL);
CALL declare_act('refuse_function');
