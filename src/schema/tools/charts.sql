-- ai_chart_context: one of the ERP's charts, computed under the caller's rules.

-- Those of which the caller may read every table.
CREATE FUNCTION readable_charts() RETURNS TABLE (id numeric, name text, description text)
LANGUAGE sql STABLE AS $$
	SELECT ad_chart_id, name::text, description::text FROM ad_chart c
	 WHERE isactive = 'Y' AND is_own_or_system(ad_client_id)
	   AND NOT EXISTS (SELECT FROM ad_chartdatasource d
						WHERE d.ad_chart_id = c.ad_chart_id AND d.isactive = 'Y' AND is_own_or_system(d.ad_client_id)
						  AND names_hidden_table(d.fromclause))
	 ORDER BY 2, 1
$$;

-- Its rows are series, category and value.  A time series covers TimeScope + 1
-- units, the last of which lies TimeOffset units from today.
CREATE FUNCTION chart_sql(source_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	source		record;
	category	text;
	period		text;
BEGIN
	SELECT d.*, c.istimeseries = 'Y' AS is_time_series, coalesce(c.timescope, 0) AS timescope,
		   CASE c.timeunit WHEN 'W' THEN 'week' WHEN 'M' THEN 'month' WHEN 'Q' THEN 'quarter' WHEN 'Y' THEN 'year' ELSE 'day' END AS unit,
		   CASE c.timeunit WHEN 'W' THEN '7 days' WHEN 'M' THEN '1 month' WHEN 'Q' THEN '3 months' WHEN 'Y' THEN '1 year' ELSE '1 day' END::interval AS step
	  INTO source FROM ad_chartdatasource d JOIN ad_chart c USING (ad_chart_id) WHERE d.ad_chartdatasource_id = source_id;

	category := coalesce(runnable_sql(CASE WHEN source.is_time_series THEN source.datecolumn ELSE source.categorycolumn END), 'NULL');
	IF source.is_time_series THEN
		category := format('date_trunc(%L, (%s)::timestamp)::date', source.unit, category);
		SELECT format('%s BETWEEN %L AND %L', category, (last - source.timescope::float8 * source.step)::date, last::date) INTO period
		  FROM (SELECT date_trunc(source.unit, current_date::timestamp) + coalesce(source.timeoffset, 0)::float8 * source.step) end_of(last)
		 WHERE source.timescope <> 0;
	END IF;
	RETURN format('SELECT coalesce((%s)::text, %L), %s, %s FROM %s%s GROUP BY 1, 2 ORDER BY 1, 2',
				  coalesce(runnable_sql(source.seriescolumn), 'NULL'), source.name, category,
				  runnable_sql(source.valuecolumn), runnable_sql(source.fromclause),
				  where_clause(runnable_sql(source.whereclause), period));
END
$$;

CREATE FUNCTION chart_series(chart_id numeric) RETURNS json[]
LANGUAGE sql STABLE AS $$
	WITH results AS MATERIALIZED (
		SELECT ad_chartdatasource_id, name, timeoffset, run_query(chart_sql(ad_chartdatasource_id), NULL, 1000) AS result
		  FROM (SELECT * FROM ad_chartdatasource
				 WHERE ad_chart_id = chart_id AND isactive = 'Y' AND is_own_or_system(ad_client_id) OFFSET 0) sources)
	SELECT ARRAY(
		SELECT json_build_object(
			'name', coalesce(point ->> 0, name), 'time_offset', nullif(timeoffset, 0),
			'points', coalesce(json_agg(json_build_array(point -> 1, point -> 2) ORDER BY n) FILTER (WHERE n IS NOT NULL), '[]'),
			'partial', nullif(min(result ->> 'partial'), '[]')::json, 'redacted', nullif(min(result ->> 'redacted'), '[]')::json,
			'note', min(result ->> 'note'))
		  FROM results LEFT JOIN json_array_elements(result -> 'rows') WITH ORDINALITY p(point, n) ON true
		 GROUP BY ad_chartdatasource_id, name, timeoffset, point ->> 0 ORDER BY ad_chartdatasource_id, min(n))
$$;

CREATE FUNCTION tool_chart_context(chart text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ids numeric[] := ARRAY(SELECT id FROM readable_charts() WHERE lower(btrim(chart)) IN (id::text, lower(name)));
BEGIN
	IF chart IS NULL THEN
		RETURN json_build_object('charts', ARRAY(SELECT c FROM readable_charts() c));
	ELSIF cardinality(ids) <> 1 THEN
		PERFORM fail('undefined_object', format('"%s" does not name one chart whose tables you may read', chart),
			'Leave out chart to list them, and give an id.');
	END IF;

	RETURN json_build_object(
		'id', ad_chart_id, 'name', name, 'description', description,
		'type', '{"BC": "bar", "BS": "stacked bar", "B3": "bar", "B4": "stacked bar", "LC": "line", "L3": "line", "AC": "area",
				  "AS": "stacked area", "PC": "pie", "P3": "pie", "RC": "ring", "WC": "waterfall"}'::jsonb ->> btrim(charttype),
		'orientation', CASE chartorientation WHEN 'H' THEN 'horizontal' WHEN 'V' THEN 'vertical' END,
		'domain_label', domainlabel, 'range_label', rangelabel, 'is_time_series', istimeseries = 'Y',
		'time_unit', CASE istimeseries WHEN 'Y' THEN timeunit END, 'time_scope', CASE istimeseries WHEN 'Y' THEN timescope END,
		'series', chart_series(ad_chart_id))
	  FROM ad_chart WHERE ad_chart_id = ids[1];
END
$$;

CALL declare_tool('ai_chart_context', $$
	Get a dashboard chart's definition and data.
	chart: Its name or id. Leave it out to list the charts.
$$);
