-- ai_chart_context: one of the ERP's charts, computed under the caller's rules.
--
-- A chart (AD_Chart) has data sources (AD_ChartDatasource).  A source holds the pieces of one query: FROM, WHERE,
-- and expressions for the series, the category and the value.  We put the pieces together and send the query down
-- the query path, so the chart shows only the caller's rows.

-- The sources that count for the caller's tenant.
CREATE FUNCTION chart_sources(chart_id numeric) RETURNS TABLE (id numeric, name text, from_clause text, shift numeric)
LANGUAGE sql STABLE AS $$
	SELECT ad_chartdatasource_id, name::text, fromclause::text, timeoffset::numeric
	  FROM ad_chartdatasource
	 WHERE ad_chart_id = chart_id AND isactive = 'Y' AND is_own_or_system(ad_client_id)
$$;

-- The charts of which the caller may read every table.
CREATE FUNCTION readable_charts() RETURNS TABLE (id numeric, name text, description text)
LANGUAGE sql STABLE AS $$
	SELECT c.ad_chart_id, c.name::text, c.description::text
	  FROM ad_chart c
	 WHERE c.isactive = 'Y' AND is_own_or_system(c.ad_client_id)
	   AND NOT EXISTS (SELECT FROM chart_sources(c.ad_chart_id) WHERE names_hidden_table(from_clause))
	 ORDER BY c.name::text, c.ad_chart_id
$$;

-- AD_Chart.TimeUnit, as date_trunc() names it.
CREATE FUNCTION chart_time_unit(code text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE code WHEN 'W' THEN 'week' WHEN 'M' THEN 'month' WHEN 'Q' THEN 'quarter' WHEN 'Y' THEN 'year' ELSE 'day' END;

-- The condition that keeps a time series to its period; NULL if it has no scope.  The period is scope + 1 units long,
-- and its last unit lies "shift" units from today.
CREATE FUNCTION chart_period(category text, unit text, scope numeric, shift numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	step		interval := CASE unit WHEN 'quarter' THEN '3 months' ELSE '1 ' || unit END::interval;
	this_unit	timestamp := date_trunc(unit, current_date::timestamp);
	last_unit	timestamp;
BEGIN
	IF coalesce(scope, 0) = 0 THEN
		RETURN NULL;
	END IF;
	last_unit := this_unit + coalesce(shift, 0)::float8 * step;
	RETURN format('%s BETWEEN %L AND %L', category, (last_unit - scope::float8 * step)::date, last_unit::date);
END
$$;

-- The query of one source.  Its columns are series, category and value.
CREATE FUNCTION chart_sql(source_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	source		record;
	category	text;
	period		text;
BEGIN
	SELECT d.*, c.istimeseries = 'Y' AS is_time_series, c.timescope, chart_time_unit(c.timeunit) AS unit
	  INTO source
	  FROM ad_chartdatasource d JOIN ad_chart c USING (ad_chart_id)
	 WHERE d.ad_chartdatasource_id = source_id;

	IF source.is_time_series THEN
		category := format('date_trunc(%L, (%s)::timestamp)::date',
						   source.unit, coalesce(runnable_sql(source.datecolumn), 'NULL'));
		period := chart_period(category, source.unit, source.timescope, source.timeoffset);
	ELSE
		category := coalesce(runnable_sql(source.categorycolumn), 'NULL');
	END IF;

	RETURN format('SELECT coalesce((%s)::text, %L), %s, %s FROM %s%s GROUP BY 1, 2 ORDER BY 1, 2',
				  coalesce(runnable_sql(source.seriescolumn), 'NULL'), source.name,
				  category,
				  runnable_sql(source.valuecolumn),
				  runnable_sql(source.fromclause),
				  where_clause(runnable_sql(source.whereclause), period));
END
$$;

-- Each series, with its points as [category, value].  A source without rows gives one empty series under its own name.
CREATE FUNCTION chart_series(chart_id numeric) RETURNS json[]
LANGUAGE sql STABLE AS $$
	WITH sources AS MATERIALIZED (
		SELECT * FROM chart_sources(chart_id)),
	results AS MATERIALIZED (
		SELECT id, name, shift, run_query(chart_sql(id), max_rows => largest_page()) AS result FROM sources),
	points AS (
		SELECT results.*, n, point ->> 0 AS series, json_build_array(point -> 1, point -> 2) AS pair
		  FROM results LEFT JOIN json_array_elements(result -> 'rows') WITH ORDINALITY p(point, n) ON true)
	-- The points of a source share its result, so min() only picks that one.
	SELECT ARRAY(
		SELECT json_build_object(
				'name', coalesce(series, name),
				'time_offset', nullif(shift, 0),
				'points', coalesce(json_agg(pair ORDER BY n) FILTER (WHERE n IS NOT NULL), '[]'),
				'partial', nullif(min(result ->> 'partial'), '[]')::json,
				'redacted', nullif(min(result ->> 'redacted'), '[]')::json,
				'note', min(result ->> 'note'))
		  FROM points
		 GROUP BY id, name, shift, series
		 ORDER BY id, min(n))
$$;

-- AD_Chart.ChartType in words.  The three-dimensional types count as their flat ones.
CREATE FUNCTION chart_type_name(code text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN '{"BC": "bar", "B3": "bar", "BS": "stacked bar", "B4": "stacked bar", "LC": "line", "L3": "line",
		 "AC": "area", "AS": "stacked area", "PC": "pie", "P3": "pie", "RC": "ring", "WC": "waterfall"}'::jsonb
	   ->> btrim(code);

CREATE FUNCTION tool_chart_context(chart text DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	ids numeric[];
BEGIN
	IF chart IS NULL THEN
		RETURN json_build_object('charts', ARRAY(SELECT c FROM readable_charts() c));
	END IF;

	ids := ARRAY(SELECT id FROM readable_charts() WHERE lower(btrim(chart)) IN (id::text, lower(name)));
	IF cardinality(ids) <> 1 THEN
		PERFORM fail('undefined_object', format('"%s" does not name one chart whose tables you may read', chart),
			'Leave out chart to list them, and give an id.');
	END IF;

	RETURN json_build_object(
		'id', ad_chart_id,
		'name', name,
		'description', description,
		'type', chart_type_name(charttype),
		'orientation', CASE chartorientation WHEN 'H' THEN 'horizontal' WHEN 'V' THEN 'vertical' END,
		'domain_label', domainlabel,
		'range_label', rangelabel,
		'is_time_series', istimeseries = 'Y',
		'time_unit', CASE istimeseries WHEN 'Y' THEN timeunit END,
		'time_scope', CASE istimeseries WHEN 'Y' THEN timescope END,
		'series', chart_series(ad_chart_id))
	  FROM ad_chart WHERE ad_chart_id = ids[1];
END
$$;

CALL declare_tool('ai_chart_context', $$
	Get a dashboard chart's definition and data.
	chart: Its name or id. Leave it out to list them.
$$);
