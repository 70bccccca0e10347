-- The inventory of personal data: which columns hold a name, a contact, an address, a birth, a bank detail or pay.
--
-- Nothing is stored but rules, so a column is in the inventory as soon as it exists.  A table's column gets its class
-- from the first rule that fits: the site's, most exact first, and then the stock ones.  A view's column has the
-- classes of the columns that it is made of, whatever it is called.

CREATE FUNCTION like_pattern(pattern text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN replace(replace(replace(replace(pattern, '\', '\\'), '%', '\%'), '_', '\_'), '*', '%');

-- A site's rule that names its column in full is taken at its word: it holds whatever the column's type.
CREATE FUNCTION class_rules()
RETURNS TABLE (rank bigint, table_like text, column_like text, class text, is_any_type boolean, why text)
LANGUAGE sql STABLE ROWS 150
BEGIN ATOMIC
	SELECT row_number() OVER (ORDER BY rank, table_name LIKE '%*%', column_name LIKE '%*%',
									   length(table_name || column_name) DESC, table_name, column_name),
		   like_pattern(table_name), like_pattern(column_name), class,
		   class = 'none' OR (rank = 0 AND column_name NOT LIKE '%*%'),
		   format('%s rule %s.%s', CASE rank WHEN 0 THEN 'site' ELSE 'stock' END, table_name, column_name)
	  FROM (SELECT 0 AS rank, table_name, column_name, class FROM class_override
			UNION ALL
			SELECT rank, table_name, column_name, class FROM stock_class) rules;
END;

-- The classes that a column's type allows.  Keys, flags, lists and buttons have none, so IsEMailVerified is no contact.
CREATE FUNCTION possible_classes(column_name text, type oid, typmod integer, reference_id numeric) RETURNS text[]
LANGUAGE sql STABLE
RETURN CASE WHEN column_name ~ '_(id|uu|acct)$' OR reference_id IN (13, 17, 18, 19, 20, 28, 30) THEN '{}'::text[]
			ELSE CASE (SELECT typcategory FROM pg_type WHERE oid = type)
				WHEN 'S' THEN CASE typmod WHEN 1 + 4 THEN '{}'::text[]	-- one character
								   ELSE '{name,contact,address,birth,bank,pay}' END
				WHEN 'N' THEN '{birth,pay}'
				WHEN 'D' THEN '{birth}'
				ELSE '{}' END END;

-- What the rules say of each column of one relation, "none" included.  A translation goes by the table that it
-- translates.  A column that is not the ERP's own goes by its label too, as Z_Field1 may be labelled "Mobile phone".
CREATE FUNCTION ruled_columns(relation regclass) RETURNS TABLE (column_name text, class text, why text)
LANGUAGE plpgsql STABLE STRICT ROWS 3 AS $$
DECLARE
	name_of_table	text := (SELECT relname FROM pg_class WHERE oid = relation);
	table_id		numeric;
	is_erps_own		boolean;
BEGIN
	SELECT ad_table_id, entitytype = 'D' INTO table_id, is_erps_own
	  FROM ad_table WHERE upper(tablename) = upper(name_of_table);

	RETURN QUERY
	WITH rules AS MATERIALIZED (
		SELECT r.*, r.table_like = '(people)' AS needs_people FROM class_rules() r
		 WHERE (r.table_like = '(people)' AND is_erps_own IS NOT TRUE) OR name_of_table LIKE r.table_like
			OR regexp_replace(name_of_table, '_trl$', '') LIKE r.table_like),
	attributes AS MATERIALIZED (
		SELECT a.attname::text COLLATE "default" AS name,
			   possible_classes(a.attname, a.atttypid, a.atttypmod, c.ad_reference_id) AS classes,
			   CASE WHEN c.entitytype <> 'D' THEN lower(regexp_replace(c.name, '[^[:alnum:]]', '', 'g')) END AS label
		  FROM pg_attribute a
		  LEFT JOIN ad_column c ON c.ad_table_id = table_id AND lower(c.columnname) = a.attname
		 WHERE a.attrelid = relation AND a.attnum > 0 AND NOT a.attisdropped),
	fits AS (
		SELECT a.name, r.rank, r.class, r.why, r.needs_people
		  FROM attributes a
		  JOIN rules r ON (r.is_any_type OR r.class = ANY (a.classes))
					  AND (a.name LIKE r.column_like
						   OR (r.class <> 'none' AND r.class = ANY (a.classes) AND a.label LIKE r.column_like))),
	people AS (
		SELECT FROM (SELECT DISTINCT ON (f.name) f.class FROM fits f ORDER BY f.name, f.rank) firsts
		 WHERE firsts.class IN ('contact', 'birth'))
	SELECT DISTINCT ON (f.name) f.name, f.class, f.why
	  FROM fits f WHERE NOT f.needs_people OR EXISTS (SELECT FROM people)
	 ORDER BY f.name, f.rank;
END
$$;

-- The inventory, with names in lower case.  "source" is the "table.column" that a view's column is made of, and there
-- is a row for each; it is NULL where a rule fits the column itself.  In a view that takes a rule of the site's, or
-- a column that a function fills, since we cannot see into that.
CREATE FUNCTION personal_columns() RETURNS TABLE (table_name text, column_name text, class text, source text, why text)
LANGUAGE sql STABLE AS $$
	WITH relations AS (
		SELECT c.oid, c.relname::text COLLATE "default" AS name, c.relkind = 'v' AS is_view
		  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		 WHERE n.nspname = erp_schema() AND c.relkind IN ('r', 'p', 'v', 'm', 'f')),
	made AS MATERIALIZED (
		SELECT r.name, v.column_name, origin
		  FROM relations r, view_columns(r.oid) v, unnest(v.origins) origin WHERE r.is_view),
	ruled AS MATERIALIZED (
		SELECT r.name, c.column_name, c.class, c.why
		  FROM relations r, ruled_columns(r.oid) c
		 WHERE c.class <> 'none'
		   AND (NOT r.is_view OR c.why LIKE 'site %'
				OR (r.name, c.column_name) IN (SELECT name, column_name FROM made WHERE origin LIKE '%()')))
	SELECT name, column_name, class, NULL, why FROM ruled
	UNION ALL
	SELECT m.name, m.column_name, r.class, m.origin, 'made of ' || m.origin
	  FROM made m JOIN ruled r ON m.origin = r.name || '.' || r.column_name;
$$;

-- Gives the columns that fit a class, or "none".  A NULL class takes the site's rule away again.
CREATE FUNCTION classify_column(table_name text, column_name text, class text) RETURNS void
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
	relation	text := lower(btrim(table_name, ' "'));
	attribute	text := lower(btrim(column_name, ' "'));
	chosen		text := lower(btrim(class));
	old			text;
BEGIN
	PERFORM require_given(table_name, 'table_name');
	PERFORM require_given(column_name, 'column_name');
	IF chosen NOT IN ('name', 'contact', 'address', 'birth', 'bank', 'pay', 'none') THEN
		PERFORM fail('invalid_parameter_value', format('there is no class "%s"', class),
			'Choose from name, contact, address, birth, bank, pay and none.');
	END IF;

	DELETE FROM ai_gateway.class_override o WHERE o.table_name = relation AND o.column_name = attribute
	RETURNING o.class INTO old;
	IF chosen IS NULL AND old IS NULL THEN
		PERFORM fail('undefined_object', format('the site has no rule for "%s.%s"', table_name, column_name),
			'See ai_gateway.class_override. To overrule a stock rule, give the class none.');
	ELSIF chosen IS NOT NULL THEN
		PERFORM FROM pg_attribute a
		   JOIN pg_class c ON c.oid = a.attrelid
		   JOIN pg_namespace n ON n.oid = c.relnamespace
		  WHERE n.nspname = erp_schema() AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND a.attnum > 0
			AND c.relname LIKE like_pattern(relation) AND a.attname LIKE like_pattern(attribute) LIMIT 1;
		IF NOT FOUND THEN
			PERFORM fail('undefined_column', format('no column of the ERP fits "%s.%s"', table_name, column_name),
				'Give a TableName and a ColumnName, in which * stands for any characters.');
		END IF;
		INSERT INTO ai_gateway.class_override VALUES (relation, attribute, chosen);
	END IF;
	PERFORM write_audit('classify_column',
		jsonb_build_object('table', relation, 'column', attribute, 'class', chosen, 'old_class', old));
END
$$;
CALL declare_act('classify_column');
