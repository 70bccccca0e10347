-- Dates as people write them: one reading is taken, and two are an error.
\pset tuples_only
\pset format unaligned

CREATE FUNCTION test.answer(sql text, params jsonb DEFAULT NULL) RETURNS text
LANGUAGE sql AS $$ SELECT coalesce(r #>> '{rows,0}', r #>> '{error,message}') FROM ai_secure_query(sql, params) r $$;
SET SESSION AUTHORIZATION regress_manager;

-- Spellings
SELECT written, answer(format('SELECT %L::timestamp', written))
  FROM unnest('{2003-08-13, 2003/8/3, 20030813, 13.08.2003, 13/8/2003, 8/13/2003, 13-AUG-2003, 3-AUG-2003, 13Aug2003,
				"Aug 13, 2003", " 13.08.2003 14:30:05.5", 8/13/2003 2:30 PM, 04.04.2003, 29.02.2004, J2452865, 0099-01-02,
				03.04.2003, 3/4/2003 10:00, 13-AUG-03, 11.08.03, 31.12.99, 03-08-13, 030813, 13AUG03, "Aug 13, 03",
				13.08.03 20:03, 29.02.2003, 13.13.2003}'::text[]) written;
SELECT answer($$SELECT 'today 10:30'::timestamp = current_date + time '10:30', 'infinity'::date$$);
SELECT answer($$SELECT '13.08.2003 10:00+02'::timestamptz = '2003-08-13 08:00Z'$$);

-- Every place where one can stand
SELECT form, answer(format(sql, '13.08.2003')), answer(format(sql, '13.08.03'))
  FROM unnest(ARRAY[
	$$DATE '%s'$$, $$CAST('%s' AS date)$$, $$date('%s')$$, $$'%s'::text::date$$, $$d = '%s'$$,
	$$d IN ('2001-01-01', '%s')$$, $$d BETWEEN '%s' AND '2004-01-01'$$, $$d = ANY ('{%s,NULL}')$$,
	$$ARRAY['%s']::date[]$$, $$'{{%s}}'::text[]::date[]$$, $$d <@ '[%s,)'::daterange$$, $$daterange('%s', NULL)$$,
	$$'{["%s",2004-01-01)}'::datemultirange$$, $$'{"[%s,)"}'::daterange[]$$, $$coalesce(NULL::date, '%s')$$,
	$$CASE d WHEN '%s' THEN 'same' END$$, $$(SELECT '%s' UNION SELECT d)$$, $$(SELECT v::date FROM (VALUES ('%s')) t(v))$$
  ]) form, concat('SELECT ', form, $$ FROM (SELECT DATE '2003-08-13' AS d) t$$) sql;
SELECT q($$SELECT count(*) FROM C_Order WHERE DateOrdered >= '13-AUG-03'$$);
SELECT q($$SELECT v::date, count(*) FROM (VALUES ('13.08.2003'), ('13.08.2003')) t(v) GROUP BY v::date$$);

-- Parameters
SELECT form, answer(sql, format(params, '13.08.2003')::jsonb), answer(sql, format(params, '03.04.2003')::jsonb)
  FROM (VALUES ('d = $1', '["%s"]'), ('date(?)', '["%s"]'), ('d = ANY ($1)', '[["%s"]]')) t(form, params),
	   concat('SELECT ', form, $$ FROM (SELECT DATE '2003-08-13' AS d) t$$) sql;

-- OData filters
SELECT written, coalesce(r #>> '{error,message}', r ->> 'row_count')
  FROM unnest('{2000-01-13, 13.01.2000, 2099-01-13, 13.01.2099, 13-JAN-00}'::text[]) written,
	   ai_search_records('C_Order', filter => format('DateOrdered ge %L', written), top => 2) r;

-- A report's parameters
SELECT written, coalesce(r #>> '{error,message}', r ->> 'rows')
  FROM unnest('{2024-02-29, 29.02.2024, 29.02.24}'::text[]) written,
	   ai_run_report('InvoicedByMonth', jsonb_build_object('DateInvoiced', ARRAY['2024-02-01', written]), 'dateinvoiced') r;

-- Text stays text, and other types are read as ever.
SELECT q($$SELECT '13.08.03', '03.04.2003' = v, v IN ('13.08.2003', '1.2.03'), v || '1.2.03' FROM (VALUES ('03.04.2003')) t(v)$$);
SELECT q($$SELECT concat(v, '1.2.03'), to_jsonb(ROW('1.2.03')), '1.2.03' IS NULL FROM (VALUES (1)) t(v) GROUP BY concat(v, '1.2.03')$$);
SELECT q($$SELECT concat($1), $1, int4($2), 'x1.2.03'::varchar(4), '1.2.03' COLLATE "C"$$, '["13.08.03", "123456"]');
SELECT q($$SELECT float8('12.5'), '10:30'::time, interval '1 2:03' day to minute, '{1,2}'::int[], to_date('13.08.03', 'DD.MM.YY')$$);

RESET SESSION AUTHORIZATION;
DROP FUNCTION test.answer;

-- A draft's values
BEGIN;
SET LOCAL search_path = ai_gateway_internal;
SELECT to_char(day, 'YYYY-MM-DD'), doubt FROM unnest('{13.08.2003, 03.04.2003, 13.08.03}'::text[]) written, as_date(written);
ROLLBACK;
