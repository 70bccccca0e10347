-- The ERP's reports that are no more than a report view and its parameters.
-- One with a class or a procedure needs the ERP to compute its rows first.

CREATE FUNCTION runnable_reports()
RETURNS TABLE (id numeric, key text, name text, base_name text, description text, view_id numeric, table_id numeric, table_name text)
LANGUAGE sql STABLE AS $$
	SELECT p.ad_process_id, p.value::text, coalesce(trl.name, p.name)::text, p.name::text, coalesce(trl.description, p.description)::text,
		   v.ad_reportview_id, t.ad_table_id, t.tablename::text
	  FROM ad_process p JOIN ad_reportview v USING (ad_reportview_id) JOIN ad_table t USING (ad_table_id)
	  LEFT JOIN ad_process_trl trl ON trl.ad_process_id = p.ad_process_id AND trl.ad_language = call_language()
	 WHERE p.isactive = 'Y' AND p.isreport = 'Y' AND coalesce(p.classname, '') = '' AND coalesce(p.procedurename, '') = ''
	   AND CASE WHEN can_open('process', p.ad_process_id::integer)
				THEN can_report(t.ad_table_id::integer) AND table_refusal(t.tablename) IS NULL END
$$;

-- A default as a value.  One that is SQL, or whose variable has no value, is none.
CREATE FUNCTION parameter_default(written text) RETURNS text
LANGUAGE sql STABLE
RETURN nullif(nullif(CASE WHEN written ~ '^@[#$]\w+@$' THEN login_variable(btrim(written, '@'))
						  WHEN written !~ '@' THEN btrim(written, ' ''') END, ''), '-1');

-- Those that name a column of the report's table.
CREATE FUNCTION report_parameters(report_id numeric, table_name text)
RETURNS TABLE (name text, label text, type text, value_id numeric, is_mandatory boolean, is_range boolean, usual jsonb)
LANGUAGE sql STABLE AS $$
	SELECT columnname::text, name::text, type_name(ad_reference_id), ad_reference_value_id, ismandatory = 'Y', isrange = 'Y',
		   CASE isrange WHEN 'Y' THEN nullif(jsonb_build_array(parameter_default(defaultvalue), parameter_default(defaultvalue2)), '[null, null]')
						ELSE to_jsonb(parameter_default(defaultvalue)) END
	  FROM ad_process_para
	 WHERE ad_process_id = report_id AND isactive = 'Y'
	   AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass(sql_name(table_name)) AND attname = lower(columnname)::name)
	 ORDER BY seqno, columnname
$$;

CREATE FUNCTION tool_list_reports(search text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN page_of('reports', ARRAY(
		SELECT json_build_object('id', id, 'name', name, 'description', description, 'table', table_name, 'parameters', ARRAY(
			SELECT json_build_object('name', p.name, 'label', p.label, 'type', p.type, 'mandatory', nullif(p.is_mandatory, false),
									 'range', nullif(p.is_range, false), 'default', p.usual,
									 'values', CASE WHEN p.type IN ('list', 'comma_list') THEN list_values(p.value_id) END)
			  FROM report_parameters(id, table_name) p))
		  FROM runnable_reports(), fit(nullif(btrim(search), ''), name, description) score
		 WHERE score > 0 ORDER BY score DESC, name, id), top, skip);
END
$$;

CALL declare_tool('ai_list_reports', $$
	Find the ERP reports that you can run, with their parameters.
$$);

-- The condition for one parameter, with its values added to "params".
CREATE FUNCTION parameter_condition(column_sql text, type text, is_range boolean, value jsonb, INOUT params jsonb, OUT condition text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	comparison record;
BEGIN
	IF jsonb_typeof(value) = 'object' AND is_range AND value - '{from,to}'::text[] = '{}' THEN
		value := jsonb_build_array(value -> 'from', value -> 'to');
	ELSIF type = 'Y/N' AND lower(value #>> '{}') IN ('true', 'false', 'y', 'n') THEN
		value := CASE WHEN (value #>> '{}')::boolean THEN '"Y"' ELSE '"N"' END;
	END IF;
	IF jsonb_typeof(value) = 'object' OR (is_range AND CASE jsonb_typeof(value) WHEN 'array' THEN jsonb_array_length(value) <> 2 END) THEN
		PERFORM fail('invalid_parameter_value', format('%s is not a value for %s', value, column_sql),
			'Give a value, a list of values, or for a range [from, to], where null leaves an end open.');
	END IF;

	FOR comparison IN
		SELECT * FROM (VALUES ('>= $%s', value -> 0), ('<= $%s', value -> 1)) ends(form, operand)
		 WHERE is_range AND jsonb_typeof(value) = 'array' AND operand <> 'null'
		UNION ALL
		SELECT CASE WHEN jsonb_typeof(value) = 'array' THEN '= ANY ($%s)' WHEN type = 'text' AND value::text ~ '%' THEN 'LIKE $%s' ELSE '= $%s' END, value
		 WHERE NOT (is_range AND jsonb_typeof(value) = 'array')
	LOOP
		params := params || jsonb_build_array(CASE jsonb_typeof(comparison.operand) WHEN 'number' THEN to_jsonb(comparison.operand::text) ELSE comparison.operand END);
		condition := concat_ws(' AND ', condition, column_sql || CASE WHEN type IN ('date', 'datetime') THEN '::date ' ELSE ' ' END
												   || format(comparison.form, jsonb_array_length(params)));
	END LOOP;
END
$$;

CREATE FUNCTION find_report(wanted text, OUT id numeric, OUT name text, OUT view_id numeric, OUT table_id numeric, OUT table_name text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ids text;
BEGIN
	SELECT r.id, r.name, r.view_id, r.table_id, r.table_name, string_agg(r.id::text, ', ') OVER ()
	  INTO id, name, view_id, table_id, table_name, ids
	  FROM runnable_reports() r WHERE lower(btrim(wanted)) IN (r.id::text, lower(r.name), lower(r.base_name), lower(r.key));
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('there is no report "%s" that you can run', wanted), 'ai_list_reports() finds reports.');
	ELSIF ids <> id::text THEN
		PERFORM fail('ambiguous_parameter', format('several reports are named "%s"', wanted), format('Give one of the ids %s.', ids));
	END IF;
END
$$;

-- A parameter that is left out takes its default, as in the ERP; null sets none.
CREATE FUNCTION tool_run_report(report text, parameters jsonb DEFAULT NULL, columns text DEFAULT NULL,
								top integer DEFAULT NULL, skip integer DEFAULT NULL) RETURNS statement
LANGUAGE plpgsql STABLE AS $$
DECLARE
	found		record := find_report(report);
	view		record;
	given		jsonb;
	used		jsonb := '{}';
	params		jsonb := '[]';
	conditions	text[] := '{}';
	parameter	record;
	step		record;
	names		text[] := names_in(string_to_array(translate(columns, '{}[]', ''), ','));
	model		model_column[] := ARRAY(SELECT c FROM columns_of(found.table_id, found.table_name) c
													WHERE c.sql_type IS NOT NULL ORDER BY c.position);
BEGIN
	IF jsonb_typeof(parameters) <> 'object' THEN
		PERFORM fail('invalid_parameter_value', 'parameters must be a JSON object', 'Write it as {"IsSOTrx": "Y"}.');
	END IF;
	SELECT coalesce(jsonb_object_agg(lower(key), value), '{}') INTO given FROM jsonb_each(parameters);

	FOR parameter IN SELECT *, nullif(coalesce(given -> lower(name), usual), 'null') AS value FROM report_parameters(found.id, found.table_name) LOOP
		IF parameter.value IS NOT NULL THEN
			step := parameter_condition(sql_name(parameter.name), parameter.type, parameter.is_range, parameter.value, params);
			SELECT step.params, conditions || step.condition, used || jsonb_build_object(parameter.name, parameter.value) INTO params, conditions, used;
		END IF;
		IF parameter.is_mandatory AND NOT coalesce(parameter.value @? 'lax $ ? (@ != null && @.type() != "object" || @.* != null)', false) THEN
			PERFORM fail('null_value_not_allowed', format('the report needs the parameter %s', parameter.name), 'ai_list_reports() describes its parameters.');
		END IF;
	END LOOP;
	given := given - ARRAY(SELECT lower(name) FROM report_parameters(found.id, found.table_name));
	IF given <> '{}' THEN
		PERFORM fail('undefined_parameter', format('the report has no parameter "%s"', (SELECT min(key) FROM jsonb_object_keys(given) key)),
			(SELECT format('It has: %s.', coalesce(string_agg(name, ', '), 'none')) FROM report_parameters(found.id, found.table_name)));
	END IF;

	SELECT whereclause, orderbyclause,
		   (SELECT array_agg(ad_column_id) FROM ad_reportview_column c WHERE c.ad_reportview_id = v.ad_reportview_id AND c.isactive = 'Y') AS chosen
	  INTO view FROM ad_reportview v WHERE ad_reportview_id = found.view_id;
	names := coalesce(names, ARRAY(SELECT name FROM unnest(model) WHERE NOT is_masked AND coalesce(ad_column_id = ANY (view.chosen), true)));
	RETURN ROW(
		concat('SELECT ', (SELECT string_agg(format('%s AS %I', sql_name(spelt), spelt), ', ')
							 FROM unnest(names) name, odata_column(name, model, '{}', found.table_name) spelt),
			   ' FROM ', sql_name(found.table_name), where_clause(VARIADIC conditions || runnable_sql(view.whereclause)),
			   -- Pages need an order, and a view may have no key.
			   ' ORDER BY ' || nullif(concat_ws(', ', runnable_sql(view.orderbyclause),
												(SELECT string_agg(n::text, ', ') FROM generate_subscripts(names, 1) n)), ''),
			   ' OFFSET ', greatest(skip, 0)),
		params, top, false, json_build_object('report', found.name, 'parameters', used));
END
$$;

CALL declare_tool('ai_run_report', $$
	Run one of the ERP's reports.
	report: Its name or id.
	parameters: An object. A range is [from, to].
	columns: Names with commas between them.
$$);
