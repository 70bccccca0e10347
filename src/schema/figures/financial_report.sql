-- ai_financial_report: one of the tenant's statements (PA_Report), such as its balance sheet, for a period.
--
-- A statement is a grid.  Its lines and columns are of two kinds: those that sum postings, and those that calculate
-- from others.  One query sums all cells of the first kind, in one pass over Fact_Acct; the rest is arithmetic.
--
-- The report, the periods, the trees and the postings come down the query path.  The lines, sources and columns are
-- read as the dictionary is, because a definition with a row missing would give a wrong total that looks right.  They
-- are handled as JSON, in which a column that an older ERP lacks is simply not set.

CREATE FUNCTION unsupported_in_report(part text, feature text) RETURNS void
LANGUAGE sql STABLE
RETURN fail('feature_not_supported', format('the report cannot be computed: %s has %s', part, feature),
			'Run it in iDempiere, or use ai_trial_balance.');

-- The dictionary's rights serve only a caller who may read the definitions.
CREATE FUNCTION require_report_definitions() RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	definitions text;
BEGIN
	FOREACH definitions IN ARRAY '{PA_ReportLine, PA_ReportSource, PA_ReportColumn}'::text[] LOOP
		PERFORM ledger_query(format('SELECT %s FROM %s LIMIT 0', string_agg(sql_name(column_name), ', '), definitions))
		   FROM masked_columns(definitions) WHERE column_name !~* '^(created|updated)|_uu$';
	END LOOP;
END
$$;

-- The active rows of a table of definitions that belong to "parent", in order.  The SQL is dynamic, so that an ERP
-- without these tables can have the gateway.
CREATE FUNCTION definition_rows(table_name text, parent_column text, parent numeric) RETURNS SETOF jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY EXECUTE format(
		'SELECT jsonb_strip_nulls(to_jsonb(d)) || jsonb_build_object(''id'', %3$I) FROM %1$I d '
		'WHERE %2$I = $1 AND isactive = ''Y'' AND is_own_or_system(ad_client_id) '
		'ORDER BY to_jsonb(d) -> ''seqno'', %3$I', table_name, parent_column, table_name || '_id') USING parent;
END
$$;

-- A set's lines, each with its "sources", and a "label" for errors.
CREATE FUNCTION statement_lines(set_id numeric) RETURNS jsonb[]
LANGUAGE sql STABLE AS $$
	SELECT ARRAY(
		SELECT l || jsonb_strip_nulls(jsonb_build_object(
				'type', l -> 'linetype', 'label', format('line "%s"', l ->> 'name'),
				'sources', (SELECT jsonb_agg(s)
							  FROM definition_rows('pa_reportsource', 'pa_reportline_id', (l ->> 'id')::numeric) s
							 WHERE l ->> 'linetype' = 'S')))
		  FROM definition_rows('pa_reportline', 'pa_reportlineset_id', set_id) l)
$$;

CREATE FUNCTION statement_columns(set_id numeric) RETURNS jsonb[]
LANGUAGE sql STABLE AS $$
	SELECT ARRAY(
		SELECT c || jsonb_build_object('type', c -> 'columntype', 'label', format('column "%s"', c ->> 'name'))
		  FROM definition_rows('pa_reportcolumn', 'pa_reportcolumnset_id', set_id) c)
$$;

-- The place of a calculation's first or second operand among the lines, or the columns.
CREATE FUNCTION operand_place(part jsonb, operand integer, parts jsonb[]) RETURNS integer
LANGUAGE sql STABLE
RETURN (SELECT n FROM unnest(parts) WITH ORDINALITY p(other, n)
		 WHERE other -> 'id' = part -> format('oper_%s_id', operand));

-- Refuses a line or a column that uses what is not computed here.  "parts" are the others of its set.
CREATE FUNCTION check_statement_part(part jsonb, parts jsonb[], types text[], columns jsonb[], currency_id numeric)
RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	calculates	boolean := part ->> 'type' = 'C';
	feature		text := CASE
		WHEN coalesce(part ->> 'type', '') <> ALL (types) THEN format('the type "%s"', part ->> 'type')
		WHEN part ->> 'paamounttype' !~ '^[BSDCQR]$' THEN 'PAAmountType ' || (part ->> 'paamounttype')
		WHEN part ->> 'paperiodtype' !~ '^[PYTN]$' THEN 'PAPeriodType ' || (part ->> 'paperiodtype')
		WHEN part ->> 'currencytype' <> 'A' THEN 'CurrencyType ' || (part ->> 'currencytype')
		WHEN part ->> 'isadhocconversion' = 'Y' THEN 'IsAdhocConversion'
		WHEN (part ->> 'c_currency_id')::numeric <> currency_id THEN 'a C_Currency_ID that is not the schema''s'
		WHEN part ? 'factor' AND NOT part ? 'multiplier' THEN 'a Factor in place of a Multiplier'
		WHEN NOT calculates THEN NULL
		WHEN coalesce(part ->> 'calculationtype', '') !~ '^[ASPR]$'
			THEN format('the CalculationType "%s"', part ->> 'calculationtype')
		WHEN operand_place(part, 1, parts) IS NULL THEN 'an Oper_1_ID that is not active in its set'
		WHEN operand_place(part, 2, parts) IS NULL THEN 'an Oper_2_ID that is not active in its set'
		WHEN part ? 'oper_2_linename' AND part ->> 'calculationtype' = 'P' THEN 'Oper_2_LineName'
		WHEN part ->> 'isinversedebitcreditonly' = 'Y'
			 AND EXISTS (SELECT FROM unnest(columns) c WHERE c ->> 'type' <> 'C' AND c ->> 'paamounttype' IN ('C', 'D'))
			THEN 'IsInverseDebitCreditOnly' END;
BEGIN
	IF feature IS NOT NULL THEN
		PERFORM unsupported_in_report(part ->> 'label', feature);
	END IF;
END
$$;

-- What a source, or a column of segment values, asks of a posting: all of these terms.  Each is an element, or its
-- absence, or either.
CREATE FUNCTION element_terms(source jsonb)
RETURNS TABLE (fact_column text, tree_type text, root numeric, or_null boolean)
LANGUAGE sql STABLE AS $$
	SELECT fact_column, tree_type, root, or_null
	  FROM (VALUES ('AC', 'Account_ID', 'EV', 'c_elementvalue_id', 'c_elementvalue_id', 'elementvalue'),
				   ('OO', 'AD_Org_ID', 'OO', 'org_id', 'org_id', 'org'),
				   ('OT', 'AD_OrgTrx_ID', 'OO', 'org_id', 'ad_orgtrx_id', 'orgtrx'),
				   ('BP', 'C_BPartner_ID', 'BP', 'c_bpartner_id', 'c_bpartner_id', 'bpartner'),
				   ('PR', 'M_Product_ID', 'PR', 'm_product_id', 'm_product_id', 'product'),
				   ('PJ', 'C_Project_ID', 'PJ', 'c_project_id', 'c_project_id', 'project'),
				   ('AY', 'C_Activity_ID', 'AY', 'c_activity_id', 'c_activity_id', 'activity'),
				   ('MC', 'C_Campaign_ID', 'MC', 'c_campaign_id', 'c_campaign_id', 'campaign'),
				   ('SR', 'C_SalesRegion_ID', 'SR', 'c_salesregion_id', 'c_salesregion_id', 'salesregion'),
				   ('U1', 'User1_ID', 'EV', 'c_elementvalue_id', NULL, NULL),
				   ('U2', 'User2_ID', 'EV', 'c_elementvalue_id', NULL, NULL),
				   ('X1', 'UserElement1_ID', NULL, 'userelement1_id', 'userelement1_id', 'userelement1'),
				   ('X2', 'UserElement2_ID', NULL, 'userelement2_id', 'userelement2_id', 'userelement2'))
		   element(type, fact_column, tree_type, id_alone, id_in_combination, nulls_flag),
		   LATERAL (SELECT source ->> 'elementtype' = 'CO') c(is_combination),
		   LATERAL (SELECT CASE WHEN is_combination THEN id_in_combination ELSE id_alone END) i(id_column),
		   LATERAL (SELECT nullif((source ->> id_column)::numeric, 0),
						   is_combination AND source ->> ('isincludenulls' || nulls_flag) = 'Y') term(root, or_null)
	 WHERE (is_combination OR type = source ->> 'elementtype') AND (root IS NOT NULL OR or_null)
$$;

-- Those terms as SQL; NULL if there are none.
CREATE FUNCTION element_sql(source jsonb, label text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	condition text := (
		SELECT string_agg(CASE WHEN or_null THEN format('(%sf.%s IS NULL)', is_element || ' OR ', fact_column)
							   ELSE is_element END, ' AND ')
		  FROM element_terms(source),
			   LATERAL (SELECT CASE WHEN root IS NULL THEN NULL
									WHEN tree_type IS NULL THEN format('f.%s = %s', fact_column, root)
									ELSE below_sql(fact_column, tree_type, root) END) e(is_element));
BEGIN
	IF source ->> 'elementtype' = 'CO' AND (source ? 'c_location_id' OR source ->> 'isincludenullslocation' = 'Y') THEN
		PERFORM unsupported_in_report(label, 'a combination with C_Location_ID');
	ELSIF source ->> 'elementtype' !~ '^(AC|OO|OT|BP|PR|PJ|AY|MC|SR|U1|U2|X1|X2|CO)$' THEN
		PERFORM unsupported_in_report(label, 'ElementType ' || (source ->> 'elementtype'));
	END IF;
	RETURN condition;
END
$$;

-- A source that names no element stands, in the ERP, for the whole tree: GardenWorld's "Gross Margin" adds up every
-- account.  That is no figure, so such a line is marked "is_unknown" and loses its sources.
CREATE FUNCTION with_known_sources(line jsonb) RETURNS jsonb
LANGUAGE sql STABLE AS $$
	SELECT CASE WHEN bool_or(element_sql(s, 'a source of ' || (line ->> 'label')) IS NULL)
				THEN line - 'sources' || '{"is_unknown": true}' ELSE line END
	  FROM jsonb_array_elements(line -> 'sources') s
$$;

-- The condition for a line's or a column's posting type and budget; NULL if it has none.
CREATE FUNCTION posting_sql(part jsonb) RETURNS text
LANGUAGE sql STABLE
RETURN 'f.PostingType = ' || quote_literal(part ->> 'postingtype')
	|| CASE WHEN part ->> 'postingtype' = 'B' AND (part ->> 'gl_budget_id')::numeric > 0
			THEN ' AND f.GL_Budget_ID = ' || (part ->> 'gl_budget_id')::numeric::text ELSE '' END;

-- A calendar's active standard periods, numbered.
CREATE FUNCTION periods_sql(calendar_id numeric) RETURNS text
LANGUAGE sql STABLE
RETURN format(
	'WITH standard AS (SELECT p.C_Period_ID AS id, p.Name AS name, p.IsActive AS active, p.C_Year_ID AS year_id, '
	'p.StartDate::date AS first_day, p.EndDate::date AS last_day, '
	'min(p.StartDate) OVER (PARTITION BY p.C_Year_ID)::date AS year_start '
	'FROM C_Period p JOIN C_Year y ON y.C_Year_ID = p.C_Year_ID WHERE y.C_Calendar_ID = %s AND p.PeriodType = ''S''), '
	'periods AS (SELECT *, row_number() OVER (ORDER BY first_day, id) AS n FROM standard WHERE active = ''Y'') ',
	calendar_id);

CREATE TYPE statement_period AS (n integer, name text, year_id numeric, first_day date, last_day date, year_start date);

CREATE FUNCTION periods_where(calendar_id numeric, condition text, params jsonb DEFAULT NULL) RETURNS statement_period[]
LANGUAGE sql STABLE AS $$
	SELECT ARRAY(
		SELECT (r ->> 0, r ->> 1, r ->> 2, r ->> 3, r ->> 4, r ->> 5)::statement_period
		  FROM jsonb_array_elements(ledger_query(periods_sql(calendar_id)
			|| 'SELECT n, name, year_id, first_day, last_day, year_start FROM periods WHERE ' || condition, params)
			-> 'rows') r)
$$;

-- The period that has this name or id, or is this month, or holds this day; today's for NULL.
CREATE FUNCTION find_period(calendar_id numeric, given text) RETURNS statement_period
LANGUAGE plpgsql STABLE AS $$
DECLARE
	matches	statement_period[] := periods_where(calendar_id,
		'lower($1) IN (lower(name), id::text) OR last_day + 1 = first_day + interval ''1 month'' '
		'AND extract(day FROM first_day) = 1 AND lower($1) IN (to_char(first_day, ''YYYY-MM''), '
		'to_char(first_day, ''FMmonth YYYY''), to_char(first_day, ''mon YYYY''))', jsonb_build_array(btrim(given)));
	day		date;
	doubt	text;
BEGIN
	IF cardinality(matches) = 0 THEN
		BEGIN
			day := coalesce(ledger_day(given), current_date);
		EXCEPTION WHEN data_exception THEN
			doubt := SQLERRM;
		END;
		matches := periods_where(calendar_id,
			coalesce(date_literal(day) || ' BETWEEN first_day AND last_day', 'false'));
	END IF;
	IF cardinality(matches) <> 1 THEN
		PERFORM fail('undefined_object',
			concat(format('"%s" does not name one active standard period of the report''s calendar',
						  coalesce(given, 'today')), ': ' || doubt),
			'Give the Name or id of a C_Period, or a day in it as YYYY-MM-DD.');
	END IF;
	RETURN matches[1];
END
$$;

-- A column with its days: "year_start", "from" and "to" of its period, and "until", the end of its range of periods.
-- As in the ERP, a shift stops at the calendar's ends.
CREATE FUNCTION with_days(col jsonb, calendar_id numeric, period statement_period) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	nth			CONSTANT text := 'n = least(greatest(%s, 1), (SELECT max(n) FROM periods))';
	shift		numeric := CASE col ->> 'type' WHEN 'R' THEN trunc((col ->> 'relativeperiod')::numeric) END;
	shift_to	numeric := CASE col ->> 'type' WHEN 'R' THEN trunc((col ->> 'relativeperiodto')::numeric) END;
	opening		statement_period := period;
	closing		statement_period;
BEGIN
	IF col ->> 'type' = 'C' THEN
		RETURN col;
	END IF;
	IF shift <> 0 THEN
		opening := (periods_where(calendar_id, format(nth, period.n + shift)))[1];
	END IF;
	closing := opening;
	IF shift_to IS NOT NULL THEN
		closing := (periods_where(calendar_id, format(nth, period.n + shift_to)))[1];
	END IF;
	IF closing.n < opening.n AND col ->> 'paperiodtype' = 'P' THEN
		PERFORM unsupported_in_report(col ->> 'label', 'a RelativePeriodTo before its RelativePeriod');
	END IF;
	RETURN col || jsonb_build_object('year_start', opening.year_start, 'from', opening.first_day,
									 'to', opening.last_day, 'until', closing.last_day);
END
$$;

-- The condition that leaves out adjustment periods, by PA_Report.ExcludeAdjustmentPeriods.
CREATE FUNCTION adjustments_sql(exclusion text, calendar_id numeric, period statement_period) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF coalesce(exclusion, '0') = '0' THEN
		RETURN NULL;
	ELSIF exclusion NOT IN ('1', '2') THEN
		PERFORM unsupported_in_report('it', 'ExcludeAdjustmentPeriods ' || exclusion);
	END IF;
	RETURN format(
		'NOT EXISTS (SELECT FROM C_Period p JOIN C_Year y ON y.C_Year_ID = p.C_Year_ID '
		'WHERE p.C_Period_ID = f.C_Period_ID AND p.PeriodType = ''A'' AND %s)',
		CASE exclusion WHEN '2' THEN format('y.C_Calendar_ID = %s', calendar_id)
			ELSE format('p.IsActive = ''Y'' AND p.C_Year_ID = %s AND p.EndDate::date = %s',
						period.year_id, date_literal(period.last_day)) END);
END
$$;

-- The query for the cells that sum postings.  It gives a row for each line that has any: the line's place, and its
-- amounts by the column's place.  The postings are first summed by the elements that the report tells apart, and by
-- the stretches of time between its dates; only those sums meet the lines and columns.
CREATE FUNCTION statement_sql(lines jsonb[], columns jsonb[], org_id numeric, conditions text[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	sources		jsonb[] := ARRAY(SELECT s FROM unnest(lines) l, jsonb_array_elements(l -> 'sources') s
								 UNION ALL SELECT c FROM unnest(columns) c WHERE c ->> 'type' = 'S');
	has_qty		boolean := EXISTS (SELECT FROM unnest(lines || columns) p WHERE p ->> 'paamounttype' IN ('Q', 'R'));
	line_list	text;
	column_list	text;
	trees		text;
	keys		text;
	stretches	text;
	end_day		date;
BEGIN
	SELECT string_agg(format('(%s, %s, %L, %L, %s)', n,
							 (SELECT string_agg(element_sql(s, l ->> 'label'), ' OR ')
								FROM jsonb_array_elements(l -> 'sources') s),
							 l ->> 'paamounttype', l ->> 'paperiodtype', coalesce(posting_sql(l), 'NULL::bool')), ', ')
	  INTO line_list FROM unnest(lines) WITH ORDINALITY p(l, n) WHERE l ? 'sources';
	SELECT string_agg(format('(%s, %s, %L, %L, %s, %s, %s, %s, %s)', n,
							 coalesce(CASE c ->> 'type' WHEN 'S' THEN element_sql(c, c ->> 'label') END, 'true'),
							 c ->> 'paamounttype', c ->> 'paperiodtype', coalesce(posting_sql(c), 'true'),
							 date_literal((c ->> 'year_start')::date), date_literal((c ->> 'from')::date),
							 date_literal((c ->> 'to')::date), date_literal((c ->> 'until')::date)), ', ')
	  INTO column_list FROM unnest(columns) WITH ORDINALITY p(c, n) WHERE c ->> 'type' <> 'C';
	IF line_list IS NULL OR column_list IS NULL THEN
		PERFORM unsupported_in_report('it', 'no line with a source, or no column that sums postings');
	END IF;
	PERFORM unsupported_in_report(l ->> 'label',
								  format('no PAPeriodType or no PAAmountType, nor has %s', c ->> 'label'))
	   FROM unnest(lines) l, unnest(columns) c
	  WHERE l ? 'sources' AND c ->> 'type' <> 'C' AND NOT (l || c) ?& '{paperiodtype, paamounttype}';

	SELECT string_agg(tree_sql(tree_type, roots) || ', ', '') INTO trees
	  FROM (SELECT tree_type, array_agg(DISTINCT root) AS roots
			  FROM (SELECT tree_type, root FROM unnest(sources) s, element_terms(s) UNION SELECT 'OO', org_id) named
			 WHERE tree_type IS NOT NULL AND root IS NOT NULL GROUP BY tree_type) used;
	SELECT string_agg('f.' || name, ', ' ORDER BY name) INTO keys
	  FROM (SELECT fact_column FROM unnest(sources) s, element_terms(s)
			UNION VALUES ('Account_ID'), ('PostingType')
			UNION SELECT 'GL_Budget_ID' FROM unnest(lines || columns) p WHERE p ? 'gl_budget_id') used(name);
	SELECT string_agg(format('WHEN f.DateAcct >= %1$s THEN %1$s', date_literal(day)), ' ' ORDER BY day DESC), max(day)
	  INTO stretches, end_day
	  FROM (SELECT DISTINCT (c ->> bound)::date + after AS day
			  FROM unnest(columns) c, (VALUES ('year_start', 0), ('from', 0), ('to', 1), ('until', 1)) b(bound, after)
			 WHERE c ? bound) days;

	RETURN format(
		'WITH RECURSIVE %1$ssums AS MATERIALIZED (SELECT %2$s, CASE %3$s ELSE DATE ''0001-01-01'' END AS day, '
		'sum(f.AmtAcctDr) AS dr, sum(f.AmtAcctCr) AS cr, %4$s AS qty '
		'FROM Fact_Acct f WHERE f.DateAcct < %5$s AND %6$s GROUP BY %2$s, day), '
		'cells AS (SELECT l.n AS line, c.n AS col, sum(CASE coalesce(l.amount, c.amount) WHEN ''S'' THEN dr - cr '
		'WHEN ''B'' THEN (dr - cr) * sign WHEN ''D'' THEN dr WHEN ''C'' THEN cr WHEN ''R'' THEN qty '
		'WHEN ''Q'' THEN qty * sign END) AS amount '
		'FROM sums f JOIN C_ElementValue a ON a.C_ElementValue_ID = f.Account_ID, '
		'LATERAL (SELECT CASE WHEN a.AccountSign = ''C'' OR a.AccountSign = ''N'' '
		'AND a.AccountType NOT IN (''A'', ''E'') THEN -1 ELSE 1 END) s(sign), '
		'LATERAL (VALUES %7$s) l(n, takes, amount, span, posting), '
		'LATERAL (VALUES %8$s) c(n, takes, amount, span, posting, year_start, first_day, last_day, range_end) '
		'WHERE l.takes AND c.takes AND CASE WHEN l.n = ANY (%9$L::int[]) THEN l.posting ELSE c.posting END '
		'AND day <= CASE WHEN l.span IS NULL THEN range_end ELSE last_day END '
		'AND CASE coalesce(l.span, c.span) WHEN ''P'' THEN day >= first_day WHEN ''Y'' THEN day >= year_start '
		'WHEN ''N'' THEN day >= year_start OR a.AccountType NOT IN (''R'', ''E'') ELSE true END GROUP BY 1, 2) '
		'SELECT line, json_object_agg(col, amount ORDER BY col) AS amounts FROM cells GROUP BY line ORDER BY line',
		trees, keys, stretches, CASE WHEN has_qty THEN 'sum(f.Qty)' ELSE '0' END, date_literal(end_day),
		array_to_string(conditions || CASE WHEN org_id IS NOT NULL THEN below_sql('AD_Org_ID', 'OO', org_id) END,
						' AND '),
		line_list, column_list, ARRAY(SELECT n FROM unnest(lines) WITH ORDINALITY p(l, n) WHERE l ? 'postingtype'));
END
$$;

-- A calculation over the cells of one column, or of one line.  An empty cell counts as zero.
CREATE FUNCTION calculated(calculation text, cells numeric[], one integer, other integer) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
	SELECT CASE calculation
		WHEN 'A' THEN a + b
		WHEN 'S' THEN a - b
		WHEN 'P' THEN a * 100 / nullif(b, 0)
		WHEN 'R' THEN (SELECT coalesce(sum(cell), 0)
						 FROM unnest(cells[least(one, other):greatest(one, other)]) cell) END
	  FROM (VALUES (coalesce(cells[one], 0), coalesce(cells[other], 0))) operands(a, b)
$$;

CREATE FUNCTION scaled(amount numeric, part jsonb) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
	SELECT coalesce(round(product, (part ->> 'roundfactor')::numeric::integer), product)
	  FROM (VALUES (amount * coalesce((part ->> 'multiplier')::numeric, 1))) p(product)
$$;

-- The printed rows, from the rows of statement_sql().  The order is the ERP's: lines are calculated from the top, then
-- columns from the left, then signs are turned, then columns are scaled, then lines.  An unknown cell is NaN, which
-- spreads to whatever is calculated from it.
CREATE FUNCTION statement_rows(lines jsonb[], columns jsonb[], sums jsonb, zero numeric) RETURNS jsonb[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	by_line	jsonb := (SELECT jsonb_object_agg(r ->> 0, r -> 1) FROM jsonb_array_elements(sums) r);
	grid	numeric[] := array_fill(NULL::numeric, ARRAY[cardinality(lines), cardinality(columns)]);
	cells	numeric[];
	amount	numeric;
	printed	jsonb;
	result	jsonb[] := '{}'::jsonb[];
BEGIN
	FOR c IN 1 .. cardinality(columns) LOOP
		CONTINUE WHEN columns[c] ->> 'type' = 'C';
		cells := ARRAY(
			SELECT CASE WHEN line ? 'is_unknown' THEN 'NaN'
						WHEN line ? 'sources' THEN coalesce((by_line -> n::text ->> c::text)::numeric, 0) + zero END
			  FROM unnest(lines) WITH ORDINALITY p(line, n) ORDER BY n);
		FOR l IN 1 .. cardinality(lines) LOOP
			IF lines[l] ->> 'type' = 'C' THEN
				cells[l] := calculated(lines[l] ->> 'calculationtype', cells,
									   operand_place(lines[l], 1, lines), operand_place(lines[l], 2, lines));
			END IF;
			grid[l][c] := cells[l];
		END LOOP;
	END LOOP;

	FOR l IN 1 .. cardinality(lines) LOOP
		CONTINUE WHEN lines[l] ->> 'isprinted' = 'N' OR lines[l] ->> 'type' = 'B';
		cells := ARRAY(SELECT unnest(grid[l:l]));
		FOR c IN 1 .. cardinality(columns) LOOP
			-- A line that neither sums nor calculates is a heading.
			IF columns[c] ->> 'type' = 'C' AND (lines[l] ? 'sources' OR lines[l] ->> 'type' = 'C') THEN
				cells[c] := calculated(columns[c] ->> 'calculationtype', cells,
									   operand_place(columns[c], 1, columns), operand_place(columns[c], 2, columns));
			END IF;
		END LOOP;

		printed := jsonb_build_array(lines[l] -> 'name', lines[l] -> 'description');
		FOR c IN 1 .. cardinality(columns) LOOP
			CONTINUE WHEN columns[c] ->> 'isprinted' = 'N';
			amount := CASE WHEN lines[l] ->> 'isshowoppositesign' = 'Y' AND columns[c] ->> 'isallowoppositesign' = 'Y'
						   THEN -cells[c] ELSE cells[c] END;
			amount := nullif(scaled(scaled(amount, columns[c]), lines[l]), 'NaN');
			printed := printed || jsonb_build_array(CASE WHEN scale(amount) > 8 THEN trim_scale(round(amount, 8))
														 ELSE amount END);
		END LOOP;
		result := result || printed;
	END LOOP;
	RETURN result;
END
$$;

-- The days that a column covers, and its scale: its name alone can mislead.
CREATE FUNCTION column_in_words(col jsonb) RETURNS text
LANGUAGE sql STABLE
RETURN format('%s: %s%s.', btrim(col ->> 'name'),
	CASE WHEN col ->> 'type' = 'C' THEN 'calculated'
		 ELSE concat(CASE col ->> 'paperiodtype'
						 WHEN 'P' THEN col ->> 'from'
						 WHEN 'Y' THEN col ->> 'year_start'
						 WHEN 'N' THEN format('all (revenue and expense from %s)', col ->> 'year_start')
						 WHEN 'T' THEN 'all' ELSE 'as each line says,' END, ' to ', col ->> 'until') END,
	', times ' || (col ->> 'multiplier'));

CREATE FUNCTION tool_financial_report(report text DEFAULT NULL, period text DEFAULT NULL, org text DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	head	record;
	books	record;
	chosen	statement_period;
	lines	jsonb[];
	columns	jsonb[];
	sql		text;
	sums	jsonb;
BEGIN
	PERFORM require_show_acct();
	IF report IS NULL THEN
		RETURN json_build_object('reports', ARRAY(
			SELECT json_build_object('id', r -> 0, 'name', r -> 1, 'description', r -> 2)
			  FROM jsonb_array_elements(ledger_query(
				'SELECT PA_Report_ID, Name, Description FROM PA_Report WHERE AD_Client_ID <> 0 AND IsActive = ''Y'' '
				'ORDER BY 2, 1') -> 'rows') r));
	END IF;

	SELECT r ->> 0 AS name, (r ->> 1)::numeric AS line_set, (r ->> 2)::numeric AS column_set,
		   (r ->> 3)::numeric AS schema_id, (r ->> 4)::numeric AS calendar_id, r ->> 5 AS exclusion
	  INTO head
	  FROM jsonb_array_elements(ledger_query(format(
		'SELECT Name, PA_ReportLineSet_ID, PA_ReportColumnSet_ID, C_AcctSchema_ID, C_Calendar_ID, %s '
		'FROM PA_Report WHERE PA_Report_ID = %s AND IsActive = ''Y''',
		coalesce((SELECT 'ExcludeAdjustmentPeriods' FROM ad_table t JOIN ad_column c USING (ad_table_id)
				   WHERE t.tablename = 'PA_Report' AND c.columnname = 'ExcludeAdjustmentPeriods'), 'NULL'),
		ledger_record('PA_Report', '{Name}', report))) -> 'rows') r;
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('the report "%s" is not active', report),
			'Leave out report to list them.');
	END IF;

	PERFORM require_report_definitions();
	books := ledger_schema(head.schema_id);
	chosen := find_period(head.calendar_id, period);
	lines := ARRAY(SELECT with_known_sources(l) FROM unnest(statement_lines(head.line_set)) l);
	columns := statement_columns(head.column_set);
	PERFORM check_statement_part(l, lines, '{S, C, B}', columns, books.currency_id) FROM unnest(lines) l;
	PERFORM check_statement_part(c, columns, '{R, S, C}', columns, books.currency_id) FROM unnest(columns) c;
	columns := ARRAY(SELECT with_days(c, head.calendar_id, chosen) FROM unnest(columns) c);

	sql := statement_sql(lines, columns,
		CASE WHEN org IS NOT NULL THEN ledger_record('AD_Org', '{Value, Name}', org) END,
		ARRAY['f.C_AcctSchema_ID = ' || books.id::text, adjustments_sql(head.exclusion, head.calendar_id, chosen)]);
	sums := ledger_query(sql);

	RETURN json_build_object(
		'report', head.name,
		'currency', books.currency,
		'acct_schema', books.name,
		'period', json_build_object('name', chosen.name, 'from', chosen.first_day, 'to', chosen.last_day),
		'definition', concat(
			'Posted amounts, by the report''s own lines and columns. ',
			(SELECT string_agg(column_in_words(c), ' ') FROM unnest(columns) c WHERE c ->> 'isprinted' = 'Y')),
		'columns', '[{"name": "name", "type": "varchar"}, {"name": "description", "type": "varchar"}]'::jsonb
				   || to_jsonb(ARRAY(SELECT jsonb_build_object('name', c -> 'name', 'type', 'numeric')
									   FROM unnest(columns) c WHERE c ->> 'isprinted' = 'Y')),
		'rows', statement_rows(lines, columns, sums -> 'rows', books.zero),
		'tables', sums -> 'tables',
		'partial', coalesce(sums -> 'partial', '[]'),
		'note', (SELECT 'A source names no element in ' || string_agg(l ->> 'label', ', ')
						|| '. These, and what is calculated from them, have no figure; null is not zero.'
				   FROM unnest(lines) l WHERE l ? 'is_unknown'),
		'sql', sql);
END
$$;

CALL declare_tool('ai_financial_report', $$
	Run a balance sheet, income statement etc. No report lists them.
	period: Its name, or a date in it.
$$, page => 'Financial report');
