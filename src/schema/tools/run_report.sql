-- ai_run_report: from a report (reports.sql) and its parameters to one SELECT, which the gate runs.
--
-- Each of the caller's values is added to "params", and the text refers to it as $n.  Only a parameter's own condition
-- has values in its text, as context variables (stored_sql.sql).

-- By its id, its name in either language, or its search key.
CREATE FUNCTION find_report(wanted text, OUT id numeric, OUT name text,
							OUT view_id numeric, OUT table_id numeric, OUT table_name text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	all_ids text;
BEGIN
	SELECT r.id, r.name, r.view_id, r.table_id, r.table_name, string_agg(r.id::text, ', ') OVER ()
	  INTO id, name, view_id, table_id, table_name, all_ids
	  FROM runnable_reports() r
	 WHERE lower(btrim(wanted)) IN (r.id::text, lower(r.name), lower(r.base_name), lower(r.key));

	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('there is no report "%s" that you can run', wanted),
			'ai_list_reports() finds reports.');
	ELSIF all_ids <> id::text THEN
		PERFORM fail('ambiguous_parameter', format('several reports are named "%s"', wanted),
			format('Give one of the ids %s.', all_ids));
	END IF;
END
$$;

-- The value of a default "@SQL=...": the first of its query's first row.  The query goes down the query path, so it
-- can be refused where the ERP's would not; to go on without the default would then give other rows than the ERP's.
CREATE FUNCTION computed_default(p report_parameter, written text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	result json;
BEGIN
	BEGIN
		result := run_query(coalesce(runnable_sql(substr(written, length('@SQL=') + 1)), ''), NULL, 1);
	EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
		result := NULL;		-- the message could name a hidden table
	END;
	IF result IS NOT NULL AND warning_in(result, 'redacted') IS NULL THEN
		RETURN result #>> '{rows,0,0}';
	ELSIF NOT p.is_fixed THEN
		PERFORM fail('null_value_not_allowed', format('the default of the parameter %s cannot be computed', p.name),
			'Give it a value, or null for none.');
	END IF;
	RETURN NULL;
END
$$;

-- What a parameter is if the caller leaves it out.  A fixed one is not dropped for want of a variable or of a row.
CREATE FUNCTION default_value(p report_parameter) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	written	text;
	value	text;
	ends	text[];
BEGIN
	FOREACH written IN ARRAY p.defaults LOOP
		value := CASE WHEN is_computed_default(written) THEN computed_default(p, written)
					  ELSE plain_default(p, written) END;
		IF p.is_fixed AND written ~ '@' AND means_none(p, value) THEN
			PERFORM fail('insufficient_privilege',
				format('the parameter %s is fixed at a value that only the ERP can compute', p.name),
				'Ask the user to run the report in the ERP.');
		END IF;
		ends := array_append(ends, value);
	END LOOP;
	RETURN usual_value(p, ends[1], ends[2]);
END
$$;

-- False for NULL, and for a list or a range with nothing but nulls in it.
CREATE FUNCTION parameter_is_set(value jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN coalesce(value @? 'lax $ ? (@ != null && @.type() != "object" || @.* != null)', false);

-- A parameter's value in one spelling: {"from": a, "to": b} becomes [a, b], true becomes "Y", the choices "a,b" become
-- ["a", "b"], and whatever leaves it empty becomes NULL.
CREATE FUNCTION parameter_value(p report_parameter, value jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	shape	text := jsonb_typeof(value);
	as_text	text := value #>> '{}';
BEGIN
	IF NOT parameter_is_set(value) OR means_none(p, as_text) THEN
		RETURN NULL;
	ELSIF p.is_range AND shape = 'object' THEN
		IF value - '{from,to}'::text[] = '{}' THEN
			RETURN jsonb_build_array(value -> 'from', value -> 'to');
		END IF;
	ELSIF p.is_range AND shape = 'array' THEN
		IF jsonb_array_length(value) = 2 THEN
			RETURN value;
		END IF;
	ELSIF p.type = 'Y/N' AND lower(as_text) IN ('true', 'false', 'y', 'n') THEN
		RETURN to_jsonb(CASE WHEN as_text::boolean THEN 'Y' ELSE 'N' END);
	ELSIF p.type = 'comma_list' AND shape = 'string' AND as_text ~ ',' THEN
		RETURN to_jsonb(names_in(string_to_array(as_text, ',')));
	ELSIF shape <> 'object' THEN
		RETURN value;
	END IF;
	PERFORM fail('invalid_parameter_value', format('%s is not a value for %s', value, p.name),
		'Give a value, a list of values, or for a range [from, to], where null leaves an end open.');
	RETURN NULL;
END
$$;

-- What a column is compared with, and how: %s stands for the operand's $n.  A range has up to two comparisons.
CREATE FUNCTION parameter_comparisons(type text, is_range boolean, value jsonb) RETURNS TABLE (form text, operand jsonb)
LANGUAGE sql IMMUTABLE AS $$
	SELECT * FROM (VALUES ('>= %s', value -> 0), ('<= %s', value -> 1)) ends(form, operand)
	 WHERE is_range AND jsonb_typeof(value) = 'array' AND operand <> 'null'
	UNION ALL
	SELECT CASE WHEN jsonb_typeof(value) = 'array' THEN '= ANY (%s)'
				WHEN type = 'text' AND value::text ~ '%' THEN 'LIKE %s'
				ELSE '= %s' END, value
	 WHERE NOT (is_range AND jsonb_typeof(value) = 'array')
$$;

-- A parameter's own condition, in which @Name@ stands for its value and @To_Name@ for the end of its range.
CREATE FUNCTION own_condition(p report_parameter, used jsonb) RETURNS text
LANGUAGE sql STABLE
RETURN runnable_sql((p).own_condition, (
	SELECT jsonb_object_agg(lower(variable), text)
	  FROM jsonb_each(used),
		   LATERAL (SELECT array_agg(v #>> '{}') FROM jsonb_path_query(value, 'lax $[*]') v) l(list),
		   LATERAL (VALUES (key, CASE WHEN key = (p).name AND (p).is_range THEN list[1]
									  ELSE array_to_string(list, ',') END),
						   ('To_' || key, list[2])) variables(variable, text)));

-- The comparison of a parameter with its column, with its values added to "params".  A day stands for the whole of it;
-- only a date-time that is given with its time is compared as it is.
CREATE FUNCTION parameter_condition(p report_parameter, value jsonb, INOUT params jsonb, OUT condition text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	form		text;
	operand		jsonb;
	is_day		boolean;
BEGIN
	FOR form, operand IN SELECT * FROM parameter_comparisons(p.type, p.is_range, value) LOOP
		-- A string takes the column's type, whatever that is, and a number would not.
		IF jsonb_typeof(operand) = 'number' THEN
			operand := to_jsonb(operand::text);
		END IF;
		is_day := p.type = 'date' OR (p.type = 'datetime' AND operand::text !~ '\d:\d');
		params := params || jsonb_build_array(operand);
		condition := concat_ws(' AND ', condition,
							   concat(sql_name(p.name), CASE WHEN is_day THEN '::date' END, ' ',
									  format(form, '$' || jsonb_array_length(params)::text)));
	END LOOP;
END
$$;

-- The value that each of a report's parameters takes.  One that is left out takes its default, as in the ERP; one that
-- is given as null has none.  A fixed one can only be its default.
CREATE FUNCTION parameter_values(declared report_parameter[], parameters jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	given	jsonb;
	unknown	text;
	p		report_parameter;
	usual	jsonb;
	value	jsonb;
	used	jsonb := '{}'::jsonb;
BEGIN
	IF jsonb_typeof(parameters) <> 'object' THEN
		PERFORM fail('invalid_parameter_value', 'parameters must be a JSON object', 'Write it as {"IsSOTrx": "Y"}.');
	END IF;
	SELECT jsonb_object_agg(lower(e.key), e.value) INTO given FROM jsonb_each(parameters) e;
	SELECT min(key) INTO unknown FROM jsonb_object_keys(given) key
	 WHERE key NOT IN (SELECT lower(name) FROM unnest(declared));
	IF unknown IS NOT NULL THEN
		PERFORM fail('undefined_parameter', format('the report has no parameter "%s"', unknown),
			format('It has: %s.', (SELECT coalesce(string_agg(name, ', '), 'none') FROM unnest(declared))));
	END IF;

	FOREACH p IN ARRAY declared LOOP
		usual := CASE WHEN p.is_fixed OR given -> lower(p.name) IS NULL THEN default_value(p) END;
		value := parameter_value(p, coalesce(given -> lower(p.name), usual));
		IF p.is_fixed AND value #>> '{}' IS DISTINCT FROM parameter_value(p, usual) #>> '{}' THEN
			PERFORM fail('insufficient_privilege', format('the role cannot change the parameter %s', p.name),
				'Leave it out.');
		ELSIF value IS NOT NULL THEN
			used := used || jsonb_build_object(p.name, value);
		ELSIF p.is_mandatory THEN
			PERFORM fail('null_value_not_allowed', format('the report needs the parameter %s', p.name),
				'ai_list_reports() describes its parameters.');
		END IF;
	END LOOP;
	RETURN used;
END
$$;

-- The conditions for all of a report's parameters, and in "used" the value that each took.
CREATE FUNCTION report_filter(report_id numeric, table_name text, parameters jsonb,
							  OUT conditions text[], OUT params jsonb, OUT used jsonb)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	declared	report_parameter[] := ARRAY(SELECT d FROM report_parameters(report_id, table_name) d);
	p			report_parameter;
	step		record;
BEGIN
	conditions := '{}'::text[];
	params := '[]'::jsonb;
	used := parameter_values(declared, parameters);

	FOREACH p IN ARRAY declared LOOP
		CONTINUE WHEN NOT used ? p.name;
		IF p.own_condition IS NOT NULL THEN
			conditions := conditions || own_condition(p, used);
		ELSE
			step := parameter_condition(p, used -> p.name, params);
			conditions := conditions || step.condition;
			params := step.params;
		END IF;
	END LOOP;
END
$$;

-- The columns to show, as the dictionary spells them: those that the caller wants, or else those that the report view
-- lists, or else all.  Masked ones come only if they are wanted.
CREATE FUNCTION report_columns(view_id numeric, table_id numeric, table_name text, wanted text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	stored	model_column[] := ARRAY(SELECT c FROM columns_of(table_id, table_name) c
									 WHERE c.sql_type IS NOT NULL ORDER BY c.position);
	listed	numeric[] := (SELECT array_agg(ad_column_id) FROM ad_reportview_column
						   WHERE ad_reportview_id = view_id AND isactive = 'Y');
	usual	text[] := ARRAY(SELECT name FROM unnest(stored)
							 WHERE NOT is_masked AND (listed IS NULL OR ad_column_id = ANY (listed)));
BEGIN
	RETURN ARRAY(SELECT odata_column(name, stored, '{}', table_name) FROM unnest(coalesce(wanted, usual)) name);
END
$$;

CREATE FUNCTION tool_run_report(report text, parameters jsonb DEFAULT NULL, columns text DEFAULT NULL,
								top integer DEFAULT NULL, skip integer DEFAULT NULL) RETURNS statement
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target		record := find_report(report);
	filter		record := report_filter(target.id, target.table_name, parameters);
	wanted		text[] := names_in(string_to_array(without_brackets(columns), ','));
	shown		text[] := report_columns(target.view_id, target.table_id, target.table_name, wanted);
	view_filter	text;
	view_order	text;
	select_list	text;
	positions	text;
	sql			text;
BEGIN
	SELECT runnable_sql(whereclause), runnable_sql(orderbyclause) INTO view_filter, view_order
	  FROM ad_reportview WHERE ad_reportview_id = target.view_id;
	SELECT string_agg(format('%s AS %I', sql_name(name), name), ', '), string_agg(n::text, ', ')
	  INTO select_list, positions
	  FROM unnest(shown) WITH ORDINALITY s(name, n);

	-- Pages need a total order, and a view may have no key: ties are broken by every column that is shown.
	sql := concat('SELECT ', select_list,
				  ' FROM ', sql_name(target.table_name),
				  where_clause(VARIADIC filter.conditions || view_filter),
				  ' ORDER BY ' || nullif(concat_ws(', ', view_order, positions), ''),
				  ' OFFSET ', greatest(skip, 0));
	RETURN ROW(sql, filter.params, top, false, json_build_object('report', target.name, 'parameters', filter.used));
END
$$;

CALL declare_tool('ai_run_report', $$
	Run one of the ERP's reports.
	report: Its name or id.
	parameters: A range is [from, to].
	columns: Comma-separated names.
$$, page => 'A report');
