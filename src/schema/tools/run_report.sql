-- ai_run_report: from a report (reports.sql) and its parameters to one SELECT, which the gate runs.
--
-- The caller's values never enter the SQL text.  Each is added to "params", and the text refers to it as $n.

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

-- A parameter's value in one spelling: {"from": a, "to": b} becomes [a, b], and true becomes "Y".
CREATE FUNCTION parameter_value(column_sql text, type text, is_range boolean, value jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	shape	text := jsonb_typeof(value);
	as_text	text := value #>> '{}';
BEGIN
	IF is_range AND shape = 'object' THEN
		IF value - '{from,to}'::text[] = '{}' THEN
			RETURN jsonb_build_array(value -> 'from', value -> 'to');
		END IF;
	ELSIF is_range AND shape = 'array' THEN
		IF jsonb_array_length(value) = 2 THEN
			RETURN value;
		END IF;
	ELSIF type = 'Y/N' AND lower(as_text) IN ('true', 'false', 'y', 'n') THEN
		RETURN to_jsonb(CASE WHEN as_text::boolean THEN 'Y' ELSE 'N' END);
	ELSIF shape <> 'object' THEN
		RETURN value;
	END IF;
	PERFORM fail('invalid_parameter_value', format('%s is not a value for %s', value, column_sql),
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

-- The condition for one parameter, with its values added to "params".  Dates are compared without their time of day.
CREATE FUNCTION parameter_condition(column_sql text, type text, is_range boolean, value jsonb,
									INOUT params jsonb, OUT condition text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	compared	text := column_sql || CASE WHEN type IN ('date', 'datetime') THEN '::date' ELSE '' END;
	spelt		jsonb := parameter_value(column_sql, type, is_range, value);
	form		text;
	operand		jsonb;
BEGIN
	FOR form, operand IN SELECT * FROM parameter_comparisons(type, is_range, spelt) LOOP
		-- A string takes the column's type, whatever that is, and a number would not.
		IF jsonb_typeof(operand) = 'number' THEN
			operand := to_jsonb(operand::text);
		END IF;
		params := params || jsonb_build_array(operand);
		condition := concat_ws(' AND ', condition,
							   compared || ' ' || format(form, '$' || jsonb_array_length(params)::text));
	END LOOP;
END
$$;

-- False for NULL, and for a list or a range with nothing but nulls in it.
CREATE FUNCTION parameter_is_set(value jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN coalesce(value @? 'lax $ ? (@ != null && @.type() != "object" || @.* != null)', false);

-- The conditions for all of a report's parameters, and in "used" the value that each took.  One that is left out takes
-- its default, as in the ERP; one that is given as null sets no condition.  A fixed one can only be its default.
CREATE FUNCTION report_filter(report_id numeric, table_name text, parameters jsonb,
							  OUT conditions text[], OUT params jsonb, OUT used jsonb)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	given		jsonb;
	known		text[] := '{}'::text[];
	unknown		text;
	parameter	record;
	value		jsonb;
	step		record;
BEGIN
	IF jsonb_typeof(parameters) <> 'object' THEN
		PERFORM fail('invalid_parameter_value', 'parameters must be a JSON object', 'Write it as {"IsSOTrx": "Y"}.');
	END IF;
	SELECT jsonb_object_agg(lower(p.key), p.value) INTO given FROM jsonb_each(parameters) p;
	conditions := '{}'::text[];
	params := '[]'::jsonb;
	used := '{}'::jsonb;

	FOR parameter IN SELECT * FROM report_parameters(report_id, table_name) LOOP
		known := known || parameter.name;
		value := nullif(coalesce(given -> lower(parameter.name), parameter.usual), 'null');
		IF parameter.is_fixed AND NOT parameter.is_usual_known THEN
			PERFORM fail('insufficient_privilege',
				format('the parameter %s is fixed at a value that only the ERP can compute', parameter.name),
				'Ask the user to run the report in the ERP.');
		ELSIF parameter.is_fixed AND value #>> '{}' IS DISTINCT FROM parameter.usual #>> '{}' THEN
			PERFORM fail('insufficient_privilege', format('the role cannot change the parameter %s', parameter.name),
				'Leave it out.');
		END IF;
		IF value IS NOT NULL THEN
			step := parameter_condition(sql_name(parameter.name), parameter.type, parameter.is_range, value, params);
			conditions := conditions || step.condition;
			params := step.params;
			used := used || jsonb_build_object(parameter.name, value);
		END IF;
		IF parameter.is_mandatory AND NOT parameter_is_set(value) THEN
			PERFORM fail('null_value_not_allowed', format('the report needs the parameter %s', parameter.name),
				'ai_list_reports() describes its parameters.');
		END IF;
	END LOOP;

	SELECT min(key) INTO unknown FROM jsonb_object_keys(given) key
	 WHERE key NOT IN (SELECT lower(name) FROM unnest(known) name);
	IF unknown IS NOT NULL THEN
		PERFORM fail('undefined_parameter', format('the report has no parameter "%s"', unknown),
			format('It has: %s.', coalesce(nullif(array_to_string(known, ', '), ''), 'none')));
	END IF;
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
	parameters: An object. A range is [from, to].
	columns: Names with commas between them.
$$);
