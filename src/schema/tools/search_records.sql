-- ai_search_records: from OData's options (odata.sql) to one SELECT, which the gate runs.
--
-- The table that is asked for is level 0.  Each entry of an $expand is a level one deeper, with options of its own.
-- It becomes a subquery in the select list of the level above, which gives its rows as JSON.  So the whole answer is
-- one statement, and the query path secures every table in it.  The literals of filters travel as parameters.

-- A column in a select list.  The gate cuts long values, but cannot do so inside nested rows.  A statement that has
-- those must therefore "cut" its texts itself.
CREATE FUNCTION odata_value(alias text, column_name text, model model_column[], cut boolean) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	shortened	CONSTANT text := 'CASE WHEN length(%1$s) > %2$s THEN left(%1$s, %2$s - 3) || ''...'' ELSE %1$s END';
	value		text := alias || '.' || sql_name(column_name);
BEGIN
	IF cut THEN
		PERFORM FROM unnest(model) WHERE name = column_name AND sql_type IN ('text'::regtype, 'varchar'::regtype);
		IF FOUND THEN
			RETURN format(shortened, value, max_value_chars)
			  FROM ai_gateway.agent WHERE agent_id = (this_call()).agent_id;
		END IF;
	END IF;
	RETURN value;
END
$$;

-- For one entry of an $expand at level "depth": the subquery, and the name of its column.  The INOUT arguments are
-- those of odata_select().
CREATE FUNCTION odata_expansion(entry text, table_name text, model model_column[], alias text, depth integer,
								INOUT params jsonb, INOUT expansions integer, OUT label text, OUT subquery text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	deepest			CONSTANT integer := 3;
	most_expansions	CONSTANT integer := 20;

	parts		text[] := regexp_match(entry, '^([\w.]+)\s*(?:\((.*)\))?$');	-- the name, and its options
	link		record;
	joined_on	text;
	below		record;
BEGIN
	IF parts IS NULL THEN
		PERFORM fail('syntax_error', format('"%s" cannot be expanded', entry),
			'Write it as in: C_OrderLine($select=Line).');
	ELSIF depth >= deepest OR expansions >= most_expansions THEN
		PERFORM fail('program_limit_exceeded',
			format('expand goes more than %s deep, or has more than %s entries', deepest, most_expansions),
			'Use ai_secure_query.');
	END IF;

	link := odata_link(parts[1], table_name, model);
	joined_on := format('level%s.%s = %s.%s',
						depth + 1, sql_name(link.target_column), alias, sql_name(link.own_column));
	below := odata_select(link.target, parse_odata_options(parts[2]), joined_on, depth + 1, params, expansions + 1);

	params := below.params;
	expansions := below.expansions;
	label := link.label;
	subquery := format(CASE WHEN link.is_child THEN 'to_json(ARRAY(SELECT expanded FROM (%s) expanded))'
							ELSE '(SELECT to_json(expanded) FROM (%s) expanded LIMIT 1)' END, below.sql);
END
$$;

-- The SELECT for one level, which "joined_on" ties to the level above.  Two things run through all levels: "params"
-- gains the literals of each filter, and "expansions" counts the entries of each $expand.
CREATE FUNCTION odata_select(table_name text, options odata_options, joined_on text, depth integer,
							 INOUT params jsonb, INOUT expansions integer, OUT sql text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target		record := readable_table(table_name);
	model		model_column[] := ARRAY(SELECT c FROM columns_of(target.id, target.name) c ORDER BY c.position);
	keys		text[] := table_keys(target.id, target.name);
	only_key	text := CASE cardinality(keys) WHEN 1 THEN keys[1] END;
	alias		text := CASE depth WHEN 0 THEN sql_name(target.name) ELSE 'level' || depth::text END;
	labels		text[] := odata_columns(options."select", model, keys, target.name);
	subqueries	jsonb := '{}'::jsonb;	-- by label
	filter		record;
	condition	text;
	ordering	text;
	entry		text;
	expansion	record;
	select_list	text;
BEGIN
	IF options.filter ~ '\S' THEN
		filter := odata_filter(options.filter, target.name, alias, only_key, jsonb_array_length(params));
		condition := filter.condition;
		params := params || filter.params;
	END IF;
	ordering := odata_ordering(options.orderby, alias, model, keys, target.name);

	FOREACH entry IN ARRAY coalesce(names_in(odata_split(options.expand, ',')), '{}') LOOP
		expansion := odata_expansion(entry, target.name, model, alias, depth, params, expansions);
		params := expansion.params;
		expansions := expansion.expansions;
		IF subqueries ? expansion.label THEN
			PERFORM fail('syntax_error', format('"%s" is expanded twice', expansion.label),
				'Expand it once, with all of its options.');
		END IF;
		subqueries := subqueries || jsonb_build_object(expansion.label, expansion.subquery);
		-- A reference that is selected as well gives its place to the row that it refers to.
		IF expansion.label <> ALL (labels) THEN
			labels := labels || expansion.label;
		END IF;
	END LOOP;

	SELECT string_agg(format('%s AS %I', value, label), ', ') INTO select_list
	  FROM unnest(labels) label, coalesce(subqueries ->> label, odata_value(alias, label, model, expansions > 0)) value;
	sql := concat('SELECT ', select_list,
				  ' FROM ', sql_name(target.name), ' ', alias,
				  where_clause(joined_on, condition),
				  ' ORDER BY ' || ordering,
				  ' LIMIT ' || options.top::text,
				  ' OFFSET ' || options.skip::text);
END
$$;

-- The filter for one record, by its key or its UUID.
CREATE FUNCTION odata_record_filter(id text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF id ~ '^\s*\d{1,10}\s*$' THEN
		RETURN 'id eq ' || id;
	ELSIF id !~* '^\s*[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\s*$' THEN
		PERFORM fail('invalid_parameter_value', format('"%s" is neither an id nor a UUID', id),
			'To find a record by another column, use a filter, as in: DocumentNo eq ''80001''.');
	END IF;
	RETURN 'uid eq ' || lower(id);
END
$$;

-- How many of a table's rows that the caller can see pass a filter.
CREATE FUNCTION odata_count(table_name text, filter text) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target		record := readable_table(table_name);
	keys		text[] := table_keys(target.id, target.name);
	condition	text;
	params		jsonb;
BEGIN
	IF filter IS NOT NULL THEN
		SELECT * INTO condition, params
		  FROM odata_filter(filter, target.name, sql_name(target.name),
							CASE cardinality(keys) WHEN 1 THEN keys[1] END, 0);
	END IF;
	RETURN (run_query(concat('SELECT count(*) FROM ', sql_name(target.name), ' WHERE ' || condition), params)
			#>> '{rows,0,0}')::bigint;
END
$$;

CREATE FUNCTION tool_search_records(table_name text, filter text DEFAULT NULL, columns text DEFAULT NULL,
									order_by text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL,
									expand text DEFAULT NULL, role_id integer DEFAULT NULL, session text DEFAULT NULL,
									signature text DEFAULT NULL, count boolean DEFAULT NULL, id text DEFAULT NULL)
RETURNS statement
LANGUAGE plpgsql STABLE AS $$
DECLARE
	options	odata_options;
	built	record;
	matches	bigint;
BEGIN
	IF top < 0 OR skip < 0 THEN
		PERFORM fail('invalid_parameter_value', 'top and skip cannot be negative',
			'Leave them out for the first page.');
	ELSIF id IS NOT NULL AND filter IS NOT NULL THEN
		PERFORM fail('invalid_parameter_value', 'id and filter cannot be given together', 'Leave out one of them.');
	ELSIF id IS NOT NULL THEN
		filter := odata_record_filter(id);
	END IF;

	-- The gate applies "top", and so can tell whether more rows follow.  But it takes 0 for "the default", so that one
	-- becomes a LIMIT.
	options := ROW(filter, without_brackets(columns), order_by, CASE top WHEN 0 THEN 0 END, skip, expand);
	built := odata_select(table_name, options, joined_on => NULL, depth => 0, params => '[]', expansions => 0);

	IF count OR id IS NOT NULL THEN
		matches := odata_count(table_name, filter);
	END IF;
	IF id IS NOT NULL AND matches = 0 THEN
		PERFORM fail('no_data_found', format('there is no record %s that you can see', id),
			'Search the table with a filter.');
	END IF;
	RETURN ROW(built.sql, built.params, top, built.expansions > 0,
			   CASE WHEN count THEN json_build_object('count', matches) END);
END
$$;

CALL declare_tool('ai_search_records', $$
	Read one table with OData options. For joins and totals, use ai_secure_query.
	filter: As in: GrandTotal gt 100 and contains(C_BPartner_ID/Name,'Oak')
	columns: Comma-separated names.
	order_by: As in: Created desc
	expand: References or child tables, as in: C_BPartner_ID($select=Name),C_OrderLine($top=5)
	count: Also count all matches.
	id: One record's id or UUID, in place of filter.
$$);
