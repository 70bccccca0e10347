-- ai_search_records: from OData's options to one SELECT.  dictionary/odata.c parses filters.

CREATE FUNCTION odata_filter(filter text, alias text, key text, uuid_column text, params_before integer,
							 OUT condition text, OUT params jsonb)
LANGUAGE c IMMUTABLE
AS 'MODULE_PATHNAME', 'aig_odata_filter';

CREATE FUNCTION odata_split(list text, separator "char") RETURNS text[]
LANGUAGE c IMMUTABLE STRICT
AS 'MODULE_PATHNAME', 'aig_odata_split';

-- The options of one level: the table itself, or something expanded.
CREATE TYPE odata_options AS (filter text, "select" text, orderby text, top integer, skip integer, expand text);

CREATE FUNCTION odata_error(message text, hint text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	PERFORM fail('syntax_error', message, hint);
END
$$;

CREATE FUNCTION parse_odata_options(list text) RETURNS odata_options
LANGUAGE plpgsql STABLE AS $$
DECLARE
	option	text;
	parts	text[];
	options	jsonb := '{}';
BEGIN
	FOREACH option IN ARRAY coalesce(odata_split(list, ';'), '{}') LOOP
		CONTINUE WHEN option !~ '\S';
		parts := regexp_match(option, '^\s*\$?(filter|select|orderby|top|skip|expand)\s*=(.*)$', 'i');
		IF parts IS NULL OR options ? lower(parts[1]) OR (lower(parts[1]) IN ('top', 'skip') AND parts[2] !~ '^\s*\d{1,9}\s*$') THEN
			PERFORM odata_error(format('the option "%s" is unknown, malformed or repeated', btrim(option)),
				'Write options as in: C_OrderLine($select=Line,QtyOrdered;$filter=Line gt 10;$orderby=Line desc;$top=5;$skip=0).');
		END IF;
		options := options || jsonb_build_object(lower(parts[1]), parts[2]);
	END LOOP;
	RETURN jsonb_populate_record(NULL::odata_options, options);
END
$$;

-- A column as the dictionary spells it.  An unknown one is left for the query path to refuse.
CREATE FUNCTION odata_column(wanted text, model model_column[], keys text[], table_name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF wanted !~ '^\w{1,63}$' THEN
		PERFORM odata_error(format('"%s" is not the name of a column', wanted), 'List columns with commas between them.');
	END IF;
	RETURN coalesce((SELECT name FROM unnest(model) WHERE lower(name) = lower(wanted)),
					CASE WHEN lower(wanted) = 'id' AND cardinality(keys) = 1 THEN keys[1]
						 WHEN lower(wanted) = 'uid' THEN table_name || '_UU' END, wanted);
END
$$;

-- Beside nested rows the gate cannot cut a long text, so the query does.
CREATE FUNCTION odata_value(alias text, column_name text, model model_column[], cut boolean) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT CASE WHEN cut AND EXISTS (SELECT FROM unnest(model) WHERE name = column_name AND sql_type IN ('text'::regtype, 'varchar'::regtype))
				THEN (SELECT format('CASE WHEN length(%1$s) > %2$s THEN left(%1$s, %2$s - 3) || ''...'' ELSE %1$s END', value, max_value_chars)
						FROM ai_gateway.agent WHERE agent_id = (this_call()).agent_id)
				ELSE value END
	  FROM concat(alias, '.', sql_name(column_name)) value
$$;

-- What an entry of $expand names: a reference of this table, or a table that refers to it.
CREATE FUNCTION odata_link(wanted text, table_name text, model model_column[],
						   OUT target text, OUT target_column text, OUT own_column text, OUT is_child boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	child	record;
	links	model_column[];
	link	model_column;
BEGIN
	SELECT * INTO link FROM unnest(model) WHERE lower(wanted) IN (lower(name), lower(name) || '_ref') OR lower(name) = lower(wanted) || '_id';
	is_child := NOT FOUND;
	IF is_child THEN
		child := readable_table(split_part(wanted, '.', 1));
		links := ARRAY(SELECT c FROM columns_of(child.id, child.name) c
						WHERE c.foreign_table = table_name AND c.sql_type IS NOT NULL AND c.type <> 'comma_list'
						  AND split_part(lower(wanted), '.', 2) IN ('', lower(c.name))
						ORDER BY c.name = table_name || '_ID' DESC);
		link := links[1];
		IF link IS NULL OR (cardinality(links) > 1 AND link.name <> table_name || '_ID') THEN
			PERFORM odata_error(format('"%s" does not name one column that refers to %s', wanted, table_name),
				'Name a child table, and after a dot its link if it has several, as in C_Order.Bill_BPartner_ID.');
		END IF;
		SELECT child.name, link.name, referenced_key(link.name, link.reference_id, link.value_id, table_name)
		  INTO target, target_column, own_column;
	ELSIF link.type <> 'comma_list' THEN
		SELECT link.foreign_table, referenced_key(link.name, link.reference_id, link.value_id, link.foreign_table), link.name
		  INTO target, target_column, own_column;
	END IF;

	IF target IS NULL OR target_column IS NULL OR own_column IS NULL THEN
		PERFORM odata_error(format('"%s" does not refer to a table that you may read', wanted),
			'ai_describe_table() gives each column''s foreign_table.');
	END IF;
END
$$;

-- The SELECT for one level.  "params" gains the literals of its filters, and
-- "expansions" counts those of all levels.
CREATE FUNCTION odata_select(table_name text, options odata_options, link text, depth integer,
							 INOUT params jsonb, INOUT expansions integer, OUT sql text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target		record := readable_table(table_name);
	model		model_column[] := ARRAY(SELECT c FROM columns_of(target.id, target.name) c ORDER BY c.position);
	keys		text[] := table_keys(target.id, target.name);
	alias		text := CASE depth WHEN 0 THEN sql_name(target.name) ELSE 'level' || depth::text END;
	names		text[];
	nested		jsonb := '{}';	-- the subquery for each name that is expanded
	ordering	text[] := '{}';
	condition	text;
	entry		text;
	parts		text[];
	step		record;
	inner_level	record;
BEGIN
	IF btrim(options."select") NOT IN ('', '*') THEN
		names := ARRAY(SELECT odata_column(name, model, keys, target.name)
						 FROM unnest(names_in(string_to_array(options."select", ','))) name);
	ELSE
		names := ARRAY(SELECT name FROM unnest(model) WHERE sql_type <> 'bytea'::regtype AND NOT is_masked);
	END IF;

	IF options.filter ~ '\S' THEN
		step := odata_filter(options.filter, alias, CASE cardinality(keys) WHEN 1 THEN keys[1] END, target.name || '_UU',
										jsonb_array_length(params));
		condition := step.condition;
		params := params || step.params;
	END IF;

	FOREACH entry IN ARRAY coalesce(names_in(string_to_array(options.orderby, ',')), '{}') LOOP
		parts := regexp_match(entry, '^(.*?)(?:\s+(asc|desc))?$', 'i');
		ordering := ordering || format('%s.%s %s', alias, sql_name(odata_column(parts[1], model, keys, target.name)), parts[2]);
	END LOOP;
	ordering := ordering || ARRAY(SELECT alias || '.' || sql_name(name) FROM unnest(model)
								   WHERE name = ANY (keys) AND sql_type IS NOT NULL AND NOT is_masked);

	FOREACH entry IN ARRAY coalesce(names_in(odata_split(options.expand, ',')), '{}') LOOP
		parts := regexp_match(entry, '^([\w.]+)\s*(?:\((.*)\))?$');
		expansions := expansions + 1;
		IF parts IS NULL THEN
			PERFORM odata_error(format('"%s" cannot be expanded', entry), 'Write it as in: C_OrderLine($select=Line).');
		ELSIF depth = 3 OR expansions > 20 THEN
			PERFORM fail('program_limit_exceeded', 'expand goes more than 3 deep, or has more than 20 entries', 'Use ai_secure_query.');
		END IF;
		step := odata_link(parts[1], target.name, model);
		inner_level := odata_select(step.target, parse_odata_options(parts[2]),
			format('level%s.%s = %s.%s', depth + 1, sql_name(step.target_column), alias, sql_name(step.own_column)),
			depth + 1, params, expansions);
		SELECT inner_level.params, inner_level.expansions INTO params, expansions;

		entry := CASE WHEN NOT step.is_child THEN step.own_column WHEN parts[1] ~ '\.' THEN step.target || '.' || step.target_column ELSE step.target END;
		IF nested ? entry THEN
			PERFORM odata_error(format('"%s" is expanded twice', entry), 'Expand it once, with all of its options.');
		END IF;
		names := CASE WHEN entry = ANY (names) THEN names ELSE names || entry END;
		nested := nested || jsonb_build_object(entry, format(
			CASE WHEN step.is_child THEN 'to_json(ARRAY(SELECT expanded FROM (%s) expanded))' ELSE '(SELECT to_json(expanded) FROM (%s) expanded LIMIT 1)' END,
			inner_level.sql));
	END LOOP;

	sql := concat(
		'SELECT ', (SELECT string_agg(format('%s AS %I', coalesce(nested ->> name, odata_value(alias, name, model, expansions > 0)), name), ', ')
					  FROM unnest(names) name),
		' FROM ', sql_name(target.name), ' ', alias, where_clause(link, condition),
		' ORDER BY ' || nullif(array_to_string(ordering, ', '), ''), ' LIMIT ' || options.top::text, ' OFFSET ' || options.skip::text);
END
$$;

CREATE FUNCTION tool_search_records(table_name text, filter text DEFAULT NULL, columns text DEFAULT NULL,
									order_by text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL,
									expand text DEFAULT NULL) RETURNS statement
LANGUAGE plpgsql STABLE AS $$
DECLARE
	built record;
BEGIN
	IF top < 0 OR skip < 0 THEN
		PERFORM fail('invalid_parameter_value', 'top and skip cannot be negative', 'Leave them out for the first page.');
	END IF;
	built := odata_select(table_name, ROW(filter, translate(columns, '{}[]', ''), order_by, CASE top WHEN 0 THEN 0 END, skip, expand),
									 NULL, 0, '[]', 0);
	RETURN ROW(built.sql, built.params, top, built.expansions > 0, NULL::json);
END
$$;

CALL declare_tool('ai_search_records', $$
	Read one table with OData options. For joins and totals, use ai_secure_query.
	filter: As in: DocStatus eq 'CO' and contains(Name,'Oak')
	columns: Names with commas between them.
	order_by: As in: Created desc
	expand: References or child tables, as in: C_BPartner_ID($select=Name),C_OrderLine($top=5)
$$);
