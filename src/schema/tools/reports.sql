-- ai_list_reports: the ERP's reports that the gateway can run.  run_report.sql runs one.
--
-- A report (an AD_Process) prints a report view (AD_ReportView): a table or view, with a filter and an order.  Each of
-- its parameters narrows the column of the same name.  That much is one SELECT.  A report with a Java class or a
-- procedure needs the ERP to compute its rows first, and is left out.

-- "name" is in the caller's language, and "base_name" is untranslated.
CREATE FUNCTION runnable_reports()
RETURNS TABLE (id numeric, key text, name text, base_name text, description text,
			   view_id numeric, table_id numeric, table_name text)
LANGUAGE sql STABLE AS $$
	SELECT p.ad_process_id, p.value::text, coalesce(trl.name, p.name)::text, p.name::text,
		   coalesce(trl.description, p.description)::text, v.ad_reportview_id, t.ad_table_id, t.tablename::text
	  FROM ad_process p
	  JOIN ad_reportview v USING (ad_reportview_id)
	  JOIN ad_table t USING (ad_table_id)
	  LEFT JOIN ad_process_trl trl ON trl.ad_process_id = p.ad_process_id AND trl.ad_language = call_language()
	 WHERE p.isactive = 'Y' AND p.isreport = 'Y'
	   AND coalesce(p.classname, '') = '' AND coalesce(p.procedurename, '') = ''
	   -- CASE keeps the planner from asking about every table of the dictionary before it joins.
	   AND CASE WHEN can_open('process', p.ad_process_id::integer)
				THEN can_report(t.ad_table_id::integer) AND table_refusal(t.tablename) IS NULL END
$$;

-- The value of a default that is a literal, or a variable of the login such as @#Date@.  Any other gives NULL, and so
-- does -1, the ERP's way to write "none".
CREATE FUNCTION parameter_default(written text) RETURNS text
LANGUAGE sql STABLE
RETURN nullif(nullif(CASE WHEN written ~ '^@[#$]\w+@$' THEN login_variable(btrim(written, '@'))
						  WHEN written !~ '@' THEN btrim(written, ' ''') END, ''), '-1');

-- The parameters that name a column of the report's table.  "usual" is the default, as a caller would give it.
-- "is_usual_known" is false if there is a default that only the ERP can compute.
CREATE FUNCTION report_parameters(report_id numeric, table_name text)
RETURNS TABLE (name text, label text, type text, value_id numeric, is_mandatory boolean, is_range boolean, usual jsonb,
			   is_usual_known boolean, is_fixed boolean)
LANGUAGE sql STABLE AS $$
	WITH parameters AS (
		SELECT *, parameter_default(defaultvalue) AS usual_from, parameter_default(defaultvalue2) AS usual_to
		  FROM parameters_for_role(report_id))
	SELECT columnname::text, name::text, type_name(ad_reference_id), ad_reference_value_id,
		   ismandatory = 'Y', isrange = 'Y',
		   CASE isrange WHEN 'Y' THEN nullif(jsonb_build_array(usual_from, usual_to), '[null, null]')
						ELSE to_jsonb(usual_from) END,
		   NOT EXISTS (SELECT FROM (VALUES (defaultvalue, usual_from), (defaultvalue2, usual_to)) ends(written, value)
						WHERE written ~ '@' AND value IS NULL),
		   is_fixed
	  FROM parameters
	 WHERE EXISTS (SELECT FROM pg_attribute
					WHERE attrelid = to_regclass(sql_name(table_name)) AND attname = lower(columnname)::name)
	 ORDER BY seqno, columnname
$$;

CREATE FUNCTION described_parameters(report_id numeric, table_name text) RETURNS SETOF json
LANGUAGE sql STABLE AS $$
	SELECT json_build_object(
			'name', name,
			'label', label,
			'type', type,
			'mandatory', nullif(is_mandatory, false),
			'range', nullif(is_range, false),
			'default', usual,
			'fixed', nullif(is_fixed, false),
			'values', CASE WHEN type IN ('list', 'comma_list') THEN list_values(value_id) END)
	  FROM report_parameters(report_id, table_name)
$$;

CREATE FUNCTION tool_list_reports(search text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	words	text := nullif(btrim(search), '');
	reports	json[];
BEGIN
	reports := ARRAY(
		SELECT json_build_object(
				'id', id,
				'name', name,
				'description', description,
				'table', table_name,
				'parameters', ARRAY(SELECT * FROM described_parameters(id, table_name)))
		  FROM runnable_reports(), fit(words, name, description) score
		 WHERE score > 0
		 ORDER BY score DESC, name, id);
	RETURN page_of('reports', reports, top, skip);
END
$$;

CALL declare_tool('ai_list_reports', $$
	Find the ERP reports that you can run, with their parameters.
$$);
