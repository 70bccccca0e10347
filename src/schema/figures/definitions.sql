-- The measures and dimensions that an administrator adds.
--
-- Their SQL runs under each caller's rules, so adding one grants no data.

-- "taken" has the names that this one may not be, however it is spaced.
CREATE FUNCTION figure_name(written text, taken text[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	name	text := regexp_replace(lower(btrim(written)), '\s+', '_', 'g');
	rival	text := (SELECT min(t) FROM unnest(taken) t WHERE bare_name(t) = bare_name(name));
BEGIN
	PERFORM require_given(written, 'name'), require_short(written, 'name');
	IF name COLLATE "C" !~ '^[a-z][a-z0-9_]{0,39}$' OR name ~ '_(previous|change)$' THEN
		PERFORM fail('invalid_name', format('"%s" cannot name a measure or a dimension', written),
			'Use up to 40 letters, digits and underscores. Begin with a letter, and do not end in _previous or '
			'_change.');
	ELSIF rival IS NOT NULL THEN
		PERFORM fail('duplicate_object', format('the name "%s" is taken', rival), 'Choose another.');
	END IF;
	RETURN name;
END
$$;

-- The SQL as it can stand in parentheses.  Fails unless it is one SELECT that has these parameters and columns.
CREATE FUNCTION checked_definition(sql text, parameters text[], columns text[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	names	text[];
	missing	text;
BEGIN
	PERFORM require_given(sql, 'sql');
	sql := regexp_replace(sql, '^\s+|[\s;]+$', '', 'g');
	PERFORM require_placeholders(sql, parameters);
	PERFORM require_placeholders(format(E'SELECT FROM (%s\n) s', sql), parameters);

	names := output_names(sql);
	missing := (SELECT min(c) FROM unnest(columns) c WHERE c <> ALL (names));
	IF '*' = ANY (names) THEN
		PERFORM fail('invalid_parameter_value', 'the SQL selects *', 'List its columns.');
	ELSIF missing IS NOT NULL THEN
		PERFORM fail('invalid_parameter_value', format('the SQL has no column "%s"', missing),
			format('Name a column so with AS. It needs: %s.', array_to_string(columns, ', ')));
	ELSIF cardinality(names) > (SELECT count(DISTINCT n) FROM unnest(names) n) THEN
		PERFORM fail('invalid_parameter_value', 'the SQL has two columns of one name', 'Rename one with AS.');
	END IF;
	RETURN sql;
END
$$;

-- Fails if the query path finds a mistake in the SQL, such as a column that does not exist.  What its names mean
-- depends on who calls, so it is tried as one agent after another, for no rows, until one may run it.
CREATE FUNCTION try_definition(columns text, sql text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	trial	text := format(E'SELECT %s FROM (%s\n) s LIMIT 0', columns,
						   regexp_replace(sql, '\$1\M', date_literal(current_date), 'g'));
	agent	text;
	result	json;
BEGIN
	FOR agent IN
		SELECT a.name FROM ai_gateway.agent a
		 WHERE NOT a.admitted	-- which runs nothing without a person
		 ORDER BY '*' = ANY (a.tables) DESC, a.agent_id LIMIT 10
	LOOP
		result := ai_gateway.run_as(agent, trial, purpose => 'checking a definition');
		IF result ->> 'status' = 'Success' THEN
			RETURN;
		ELSIF result ->> 'status' = 'Error' AND left(result #>> '{error,code}', 2) IN ('42', '22') THEN
			PERFORM fail(result #>> '{error,code}', result #>> '{error,message}',
				coalesce(result #>> '{error,hint}', 'Try the query with run_as().'));
		END IF;
	END LOOP;
	RAISE WARNING 'only the form of the SQL was checked: no agent that was tried may run it'
		USING DETAIL = coalesce(result #>> '{error,message}', 'There is no agent.');
END
$$;

CREATE FUNCTION add_measure(name text, definition text, sql text, kind text DEFAULT 'flow', unit text DEFAULT 'money')
RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
	added ai_gateway.added_measure;
BEGIN
	added.name := figure_name(name, '{}');
	PERFORM figure_name(name, ARRAY(SELECT m.name FROM stock_measure m UNION SELECT d.name FROM all_dimensions() d
									UNION SELECT m.name FROM ai_gateway.added_measure m WHERE m.name <> added.name));
	PERFORM require_given(nullif(btrim(definition), ''), 'definition'), require_short(definition, 'definition');
	added.definition := on_one_line(definition);
	added.kind := chosen_name(kind, '{flow,balance,current}', 'kind');
	added.unit := chosen_name(unit, '{money,quantity}', 'unit');
	added.sql := checked_definition(sql, CASE added.kind WHEN 'balance' THEN '{as_of}' ELSE '{}' END::text[],
									CASE added.kind WHEN 'flow' THEN '{amount,day}' ELSE '{amount}' END::text[]);
	PERFORM try_definition(concat('s.amount + 0.0', CASE added.kind WHEN 'flow' THEN ', s.day < current_date' END),
						   added.sql);

	DELETE FROM ai_gateway.added_measure m WHERE m.name = added.name;
	INSERT INTO ai_gateway.added_measure VALUES (added.*);
	PERFORM write_audit('add_measure', to_jsonb(added));
	RETURN (SELECT dimensions_of(m) FROM all_measures() m WHERE m.name = added.name);
END
$$;
CALL declare_act('add_measure');

CREATE FUNCTION add_dimension(name text, description text, key text, sql text) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
	-- A document's id alone does not say which table it is of.
	keys	text[] := ARRAY(SELECT DISTINCT k FROM all_measures() m, unnest(m.sources) s, unnest(output_names(s)) k
							 WHERE k <> ALL ('{amount,document_id}') ORDER BY 1);
	added	ai_gateway.added_dimension;
BEGIN
	added.name := figure_name(name, '{}');
	PERFORM figure_name(name, ARRAY(SELECT d.name FROM stock_dimension d UNION SELECT m.name FROM all_measures() m
									UNION SELECT d.name FROM ai_gateway.added_dimension d WHERE d.name <> added.name));
	PERFORM require_given(nullif(btrim(description), ''), 'description'), require_short(description, 'description'),
			require_given(key, 'key');
	added.description := on_one_line(description);
	added.key := chosen_name(key, keys, 'key');
	added.sql := checked_definition(sql, '{}', ARRAY[added.key, 'label']);
	PERFORM try_definition('s.label', added.sql);

	DELETE FROM ai_gateway.added_dimension d WHERE d.name = added.name;
	INSERT INTO ai_gateway.added_dimension VALUES (added.*);
	PERFORM write_audit('add_dimension', to_jsonb(added));
	RETURN ARRAY(SELECT m.name FROM all_measures() m WHERE source_with(m, ARRAY[added.key]) IS NOT NULL ORDER BY 1);
END
$$;
CALL declare_act('add_dimension');

CREATE FUNCTION remove_measure(name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	removed text;
BEGIN
	PERFORM require_given(name, 'name'), require_short(name, 'name');
	DELETE FROM ai_gateway.added_measure m WHERE bare_name(m.name) = bare_name(remove_measure.name)
	RETURNING m.name INTO removed;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('no measure "%s" was added', name),
			'The table ai_gateway.added_measure lists those that can be removed.');
	END IF;
	PERFORM write_audit('remove_measure', jsonb_build_object('name', removed));
END
$$;
CALL declare_act('remove_measure');

CREATE FUNCTION remove_dimension(name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	removed text;
BEGIN
	PERFORM require_given(name, 'name'), require_short(name, 'name');
	DELETE FROM ai_gateway.added_dimension d WHERE bare_name(d.name) = bare_name(remove_dimension.name)
	RETURNING d.name INTO removed;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('no dimension "%s" was added', name),
			'The table ai_gateway.added_dimension lists those that can be removed.');
	END IF;
	PERFORM write_audit('remove_dimension', jsonb_build_object('name', removed));
END
$$;
CALL declare_act('remove_dimension');
