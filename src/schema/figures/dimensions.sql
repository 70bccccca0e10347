-- The dimensions by which a measure is split and filtered.  The rows are code, so no dump has them.
--
-- A dimension puts each row of a measure's source into a group, which has an id.  Amounts are added up by id, and
-- labels are looked up afterwards, so that two groups of one name stay two, and one whose name is hidden still counts.
CREATE TABLE stock_dimension (
	name		text PRIMARY KEY,
	description	text NOT NULL,
	keys		text[] NOT NULL,	-- the columns that a source must have
	value		text NOT NULL,		-- an expression of the source "s"; {day} is its day
	groups		text,				-- a SELECT from each value, "key", to its group's "id"; or else the value is the id
	ungrouped	text,				-- the label of the values that this SELECT does not give
	named_in	text,				-- the FROM item that has a row for each group
	id			text,				-- the id there
	label		text NOT NULL,		-- the label there; without named_in, an expression of {id}
	codes		text				-- what else a filter may call a group, as a list of expressions
);

INSERT INTO stock_dimension (name, description, keys, value, label)
SELECT unit, description, '{day}', format('date_trunc(%L, {day})', unit), format('to_char({id}, %L)', pattern)
  FROM (VALUES ('day', 'Such as 2026-01-31.', 'YYYY-MM-DD'),
			   ('week', 'The ISO week, such as 2026-W05.', 'IYYY-"W"IW'),
			   ('month', 'Such as 2026-01.', 'YYYY-MM'),
			   ('quarter', 'Of the calendar year, such as 2026-Q1.', 'YYYY-"Q"Q'),
			   ('year', 'The calendar year.', 'YYYY')) u(unit, description, pattern);

INSERT INTO stock_dimension (name, description, keys, value, named_in, id, label, codes)
SELECT name, description, ARRAY[key], 's.' || key, named_in, named_in || '_ID', label, codes
  FROM (VALUES ('partner', 'The customer or vendor.', 'c_bpartner_id', 'C_BPartner', 'Name', 'Value'),
			   ('product', 'The product.', 'm_product_id', 'M_Product', 'Name', 'Value'),
			   ('org', 'The organization.', 'ad_org_id', 'AD_Org', 'Name', 'Value'),
			   ('sales_rep', 'The document''s sales representative.', 'salesrep_id', 'AD_User', 'Name', NULL),
			   ('project', 'The project.', 'c_project_id', 'C_Project', 'Name', 'Value'),
			   ('warehouse', 'The warehouse.', 'm_warehouse_id', 'M_Warehouse', 'Name', 'Value'),
			   ('account', 'The ledger account, by number and name.', 'account_id', 'C_ElementValue',
				$$Value || ' ' || Name$$, 'Value, Name')) d(name, description, key, named_in, label, codes);

INSERT INTO stock_dimension VALUES
	('partner_group', 'The group that the partner is in today.', '{c_bpartner_id}', 's.c_bpartner_id',
	 'SELECT C_BPartner_ID AS key, C_BP_Group_ID AS id FROM C_BPartner', '(hidden)',
	 'C_BP_Group', 'C_BP_Group_ID', 'Name', 'Value'),
	('product_category', 'The category that the product is in today.', '{m_product_id}', 's.m_product_id',
	 'SELECT M_Product_ID AS key, M_Product_Category_ID AS id FROM M_Product', '(hidden)',
	 'M_Product_Category', 'M_Product_Category_ID', 'Name', 'Value'),
	('aging', 'Days past due: not due, 1-30, 31-60, 61-90, over 90.', '{days_overdue}',
	 'width_bucket(s.days_overdue::integer, ARRAY[1, 31, 61, 91])', NULL, NULL,
	 $$(VALUES (0, 'not due'), (1, '1-30'), (2, '31-60'), (3, '61-90'), (4, 'over 90')) b(n, name)$$,
	 'n', 'name', NULL),
	-- Documents of two tables may share an id, and those of two types a number.
	('document', 'The document, by its number.', '{document_id,document_no}',
	 $$s.document_id::text || ':' || coalesce(s.document_no, '')$$, NULL, NULL,
	 NULL, NULL, $$substr({id}, strpos({id}, ':') + 1)$$, NULL);

-- A period's id is its first day, which puts the periods in order.
INSERT INTO stock_dimension
SELECT 'fiscal_period', 'The standard period of the tenant''s calendar.', '{day}', '{day}::date',
	   format('SELECT first_day + n AS key, max(first_day) AS id '
			  'FROM %s, generate_series(0, last_day - first_day) n GROUP BY 1', periods),
	   '(no period)', periods, 'first_day', 'name', NULL
  FROM concat('(SELECT p.StartDate::date AS first_day, max(p.EndDate)::date AS last_day, min(p.Name) AS name ',
			  'FROM C_Period p JOIN C_Year y ON y.C_Year_ID = p.C_Year_ID ',
			  'JOIN AD_ClientInfo c ON c.C_Calendar_ID = y.C_Calendar_ID AND c.AD_Client_ID = p.AD_Client_ID ',
			  $$WHERE p.PeriodType = 'S' AND p.IsActive = 'Y' GROUP BY 1) periods$$) periods;

-- With the administrator's.  Their SQL may give a key twice, which must not count its amounts twice.
CREATE FUNCTION all_dimensions() RETURNS SETOF stock_dimension
LANGUAGE sql STABLE AS $$
	SELECT * FROM stock_dimension
	UNION ALL
	SELECT name, description, ARRAY[key], CASE key WHEN 'day' THEN '{day}::date' ELSE 's.' || quote_ident(key) END,
		   format(E'SELECT %I%s AS key, CASE WHEN min(label::text) <> max(label::text) THEN ''(several)'' '
				  'ELSE min(label::text) END AS id FROM (%s\n) labels GROUP BY 1',
				  key, CASE key WHEN 'day' THEN '::date' END, sql),
		   '(other)', NULL, NULL, '{id}', NULL
	  FROM ai_gateway.added_dimension
	 WHERE name NOT IN (SELECT name FROM stock_dimension)
$$;

CREATE FUNCTION all_measures() RETURNS SETOF stock_measure
LANGUAGE sql STABLE AS $$
	SELECT * FROM stock_measure
	UNION ALL
	SELECT name, definition, kind, unit, ARRAY[sql || E'\n']
	  FROM ai_gateway.added_measure
	 WHERE name NOT IN (SELECT name FROM stock_measure)
$$;

-- The names of a SELECT's columns, as PostgreSQL's parser finds them; "*" for a star.
CREATE FUNCTION output_names(sql text) RETURNS text[]
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_output_names';

-- The coarsest source that has the keys; NULL if none has.  Only a flow can be split by time.
CREATE FUNCTION source_with(measure stock_measure, keys text[]) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT source FROM unnest(measure.sources) WITH ORDINALITY s(source, n)
	 WHERE output_names(source) @> keys AND (measure.kind = 'flow' OR 'day' <> ALL (keys))
	 ORDER BY n LIMIT 1
$$;

CREATE FUNCTION dimensions_of(measure stock_measure) RETURNS text[]
LANGUAGE sql STABLE AS $$
	SELECT ARRAY(SELECT name FROM all_dimensions() WHERE source_with(measure, keys) IS NOT NULL ORDER BY name)
$$;
