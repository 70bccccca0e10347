-- Reading the arguments of ai_measure: names, dates, filters and the order.

-- What is left of a name without regard to letter case and spacing.
CREATE FUNCTION bare_name(name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN regexp_replace(lower(name COLLATE "C"), '[\s_"''-]', '', 'g') COLLATE "default";

-- The one of the choices that is meant.  "what" says what they are.
CREATE FUNCTION chosen_name(written text, choices text[], what text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	choice text := (SELECT min(c) FROM unnest(choices) c WHERE bare_name(c) = bare_name(written));
BEGIN
	IF choice IS NULL THEN
		PERFORM fail('invalid_parameter_value', format('unknown %s "%s"', what, left(written, 100)),
			format('Choose from: %s.', array_to_string(choices, ', ')));
	END IF;
	RETURN choice;
END
$$;

-- The same for a list, in its order and with each name once.
CREATE FUNCTION chosen_names(written text[], choices text[], what text) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT chosen_name(entry, choices, what)
			   FROM unnest(names_in(string_to_array(array_to_string(written, ','), ','))) WITH ORDINALITY w(entry, n)
			  GROUP BY 1 ORDER BY min(n));

CREATE FUNCTION measure_date(written text, argument text) RETURNS date
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
	plain	text := read_dates_as(written, 'date'::regtype);
	day		date;
BEGIN
	BEGIN
		day := plain::date;
	EXCEPTION WHEN data_exception THEN
		day := NULL;
	END;
	IF day IS NULL OR day NOT BETWEEN '1000-01-01' AND '9999-12-31' THEN
		PERFORM fail('invalid_datetime_format', format('%s is not a day: "%s"', argument, left(written, 100)),
			'Write it as YYYY-MM-DD.');
	END IF;
	RETURN day;
END
$$;

-- The days that a call is about.  Flows take the range, whose ends may be open, and balances as_of.
CREATE TYPE measure_period AS (
	date_from	date,
	date_to		date,
	as_of		date,
	shift		interval	-- for the period that is compared: how far it lies back
);

-- Fails unless every date that is given has a measure to use it, and none could be taken to hold for a measure that
-- does not use it.
CREATE FUNCTION asked_period(measures stock_measure[], date_from date, date_to date, as_of date) RETURNS measure_period
LANGUAGE plpgsql STABLE AS $$
DECLARE
	flow		text := (SELECT min(name) FROM unnest(measures) WHERE kind = 'flow');
	balance		text := (SELECT min(name) FROM unnest(measures) WHERE kind = 'balance');
	undated		text := (SELECT min(name) FROM unnest(measures) WHERE kind = 'current');
	has_range	boolean := coalesce(date_from, date_to) IS NOT NULL;
BEGIN
	IF date_to < date_from THEN
		PERFORM fail('invalid_parameter_value',
			format('the range ends on %s, before it begins on %s', to_json(date_to) #>> '{}',
				   to_json(date_from) #>> '{}'),
			'Give the first day as date_from, and the last as date_to.');
	ELSIF undated IS NOT NULL AND (as_of IS NOT NULL OR (has_range AND flow IS NULL)) THEN
		PERFORM fail('invalid_parameter_value', format('%s is known only as it stands now, and takes no date', undated),
			'Ask for it without date_from, date_to and as_of.');
	ELSIF has_range AND flow IS NULL THEN
		PERFORM fail('invalid_parameter_value', format('%s is a balance on one day, and takes no range', balance),
			'Give as_of in place of date_from and date_to.');
	ELSIF as_of IS NOT NULL AND flow IS NOT NULL AND (balance IS NULL OR NOT has_range) THEN
		PERFORM fail('invalid_parameter_value', format('%s is summed over a range, and takes no as_of', flow),
			'Give date_from and date_to.');
	END IF;
	RETURN ROW(date_from, date_to, CASE WHEN balance IS NOT NULL THEN coalesce(as_of, date_to, current_date) END,
			   NULL::interval);
END
$$;

-- The day that lies this far before the last day of something.  By months, a month's end goes to a month's end.
CREATE FUNCTION last_day_before(day date, shift interval) RETURNS date
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN extract(day FROM day + 1) = 1 THEN (day + 1 - shift)::date - 1 ELSE (day - shift)::date END;

-- The period to compare with.  Before whole months come as many whole months, unless days are set against days.
CREATE FUNCTION compared_period(period measure_period, compare text, measures stock_measure[], is_by_days boolean)
RETURNS measure_period
LANGUAGE plpgsql STABLE AS $$
DECLARE
	undated	text := (SELECT min(name) FROM unnest(measures) WHERE kind = 'current');
	shift	interval;
BEGIN
	compare := chosen_name(compare, '{previous_period,previous_year}', 'comparison');
	IF undated IS NOT NULL THEN
		PERFORM fail('invalid_parameter_value', format('%s is known only as it stands now', undated),
			'Ask for it without compare.');
	ELSIF (period.date_from IS NULL OR period.date_to IS NULL)
		  AND (compare = 'previous_period' OR EXISTS (SELECT FROM unnest(measures) WHERE kind = 'flow')) THEN
		PERFORM fail('invalid_parameter_value', format('%s needs a range with both of its ends', compare),
			'Give date_from and date_to. For balances alone, use previous_year, or call once for each as_of.');
	END IF;

	shift := CASE
		WHEN compare = 'previous_year' THEN interval '1 year'
		WHEN extract(day FROM period.date_from) = 1 AND extract(day FROM period.date_to + 1) = 1 AND NOT is_by_days
			THEN age((period.date_to + 1)::timestamp, period.date_from::timestamp)
		ELSE make_interval(days => period.date_to + 1 - period.date_from) END;
	RETURN ROW((period.date_from - shift)::date, last_day_before(period.date_to, shift),
			   last_day_before(period.as_of, shift), shift);
END
$$;

-- A SELECT of the groups that a filter may name: "id", "label" and "codes".  Documents are known from the sources.
CREATE FUNCTION known_groups(dimension stock_dimension, sources text[]) RETURNS text
LANGUAGE sql STABLE
RETURN CASE
	WHEN dimension.named_in IS NOT NULL THEN
		format('SELECT %s AS id, %s AS label, ARRAY[%s]::text[] AS codes FROM %s',
			   dimension.id, dimension.label, dimension.codes, dimension.named_in)
	WHEN dimension.groups IS NOT NULL THEN
		format('SELECT DISTINCT id, id AS label, ARRAY[]::text[] AS codes FROM (%s) g', dimension.groups)
	ELSE
		(SELECT string_agg(format('SELECT DISTINCT %s AS id, s.document_no::text AS label, '
								  'ARRAY[s.document_id::text] AS codes FROM (%s) s', dimension.value, source),
						   ' UNION ')
		   FROM unnest(sources) source)
	END;

-- The id of the one group that a filter's value names.  A number is first taken as an id, and a text as a label.
CREATE FUNCTION group_named(dimension stock_dimension, sources text[], given jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	plain	CONSTANT text := $f$lower(btrim(regexp_replace(%s, '\s+', ' ', 'g')))$f$;
	written	text := given #>> '{}';
	groups	text := known_groups(dimension, sources);
	matches	jsonb;
BEGIN
	IF jsonb_typeof(given) NOT IN ('string', 'number') OR btrim(written) = '' THEN
		PERFORM fail('invalid_parameter_value', format('the filter on %s has no name or id', dimension.name),
			'Write it as {"partner": "Joe Block"}, or with a list of names or ids.');
	END IF;

	matches := run_query(format($q$
		SELECT id::text, label
		  FROM (SELECT id, label,
					   CASE WHEN %2$L AND id::text = $1 THEN 0 WHEN label = $1 THEN 1 WHEN %3$s = %4$s THEN 2
							WHEN lower(btrim($1)) IN (SELECT lower(code) FROM unnest(codes) code) THEN 3
							WHEN %5$L AND '#' || id::text IN ('#' || btrim($1), btrim($1)) THEN 4 END AS fit
				  FROM (%1$s) g) g
		 WHERE fit IS NOT NULL ORDER BY fit FETCH FIRST 1 ROW WITH TIES$q$,
		groups, jsonb_typeof(given) = 'number' AND dimension.name <> 'aging', format(plain, 'label'),
		format(plain, '$1'), dimension.name <> 'aging'), jsonb_build_array(written), 10) -> 'rows';

	IF jsonb_array_length(matches) > 1 THEN
		PERFORM fail('invalid_parameter_value', format('more than one %s is called "%s"', dimension.name, written),
			format('Give one or more of these ids: %s.', jsonb_path_query_array(matches, 'strict $[*][0]')));
	ELSIF jsonb_array_length(matches) = 0 THEN
		matches := run_query(format('SELECT label FROM (%s) g WHERE label IS NOT NULL '
									'ORDER BY similarity(label, $1) DESC, 1 LIMIT 5', groups),
							 jsonb_build_array(left(written, 100)), 5);
		PERFORM fail('invalid_parameter_value',
			format('no %s that you can see is called "%s"', dimension.name, left(written, 100)),
			CASE WHEN matches ? 'pseudonyms' OR (matches -> 'redacted' <> '[]' AND personal_data_of_call() = 'masked')
				 THEN 'Its real name is hidden from you. Ask the user for its id.'
				 ELSE format('Give a whole name, a code or an id. The nearest names: %s.',
							 jsonb_path_query_array(matches, 'strict $.rows[*][0]')) END);
	END IF;
	RETURN matches -> 0 ->> 0;
END
$$;

-- The ids that a filter keeps, as a list of literals.  "given" is one value or an array of them.
CREATE FUNCTION filtered_ids(dimension stock_dimension, sources text[], given jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	most	CONSTANT integer := 50;
	list	jsonb := CASE WHEN jsonb_typeof(given) = 'array' THEN given ELSE jsonb_build_array(given) END;
BEGIN
	IF dimension.keys = '{day}' AND dimension.groups IS NULL THEN
		PERFORM fail('invalid_parameter_value', format('a filter cannot name a %s', dimension.name),
			'Give its first and last day as date_from and date_to.');
	ELSIF jsonb_array_length(list) NOT BETWEEN 1 AND most THEN
		PERFORM fail('invalid_parameter_value', format('the filter on %s needs 1 to %s values', dimension.name, most),
			'For more, call without it, and go on from the result''s sql.');
	END IF;
	RETURN (SELECT string_agg(quote_literal(group_named(dimension, sources, value)), ', ')
			  FROM jsonb_array_elements(list));
END
$$;

-- From "order_by" to an item of ORDER BY.  Unless it says otherwise, a figure's largest comes first.
-- "sort_keys" has what sorts each dimension.
CREATE FUNCTION asked_order(order_by text, dimensions text[], figures text[], sort_keys text[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	parts	text[] := regexp_match(lower(btrim(order_by)), '^(-?)(.*?)(?:[\s:]+(asc|desc)(?:ending)?)?$');
	name	text := chosen_name(parts[2], dimensions || figures, 'column to order by');
	place	integer := array_position(dimensions || figures, name);
BEGIN
	RETURN format('%s %s NULLS LAST', coalesce(sort_keys[place], place::text),
				  upper(coalesce(parts[3], CASE WHEN parts[1] = '-' OR name = ANY (figures) THEN 'desc' END, 'asc')));
END
$$;
