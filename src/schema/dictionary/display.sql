-- SQL for what the ERP displays in place of a stored value.
--
-- For a list that is the value's label.  For a key it is the name of the row
-- that the key refers to: that table's identifier columns, joined by "_", each
-- displayed in its turn.  The SQL goes down the query path with the rest of a
-- tool's query, so a row that the caller cannot see has no name.

-- The columns that name a row of the table that a column refers to.  The column's reference may choose one,
-- with or without the table's Value; otherwise they are the table's identifiers.
CREATE FUNCTION naming_columns(m model_column) RETURNS SETOF model_column
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target		record := readable_table(m.foreign_table);
	chosen_id	numeric;
	with_value	boolean;
BEGIN
	IF is_table_or_search(m.reference_id) THEN
		SELECT ad_display, isvaluedisplayed = 'Y' INTO chosen_id, with_value
		  FROM ad_ref_table
		 WHERE ad_reference_id = m.value_id AND ad_table_id = target.id AND ad_display <> ad_key;
	END IF;

	RETURN QUERY
		SELECT c.ad_column_id, 0::bigint, c.columnname::text, type_name(c.ad_reference_id), a.atttypid::regtype,
			   c.ad_reference_id, c.ad_reference_value_id,
			   readable_target(c.columnname, c.ad_reference_id, c.ad_reference_value_id), false, false
		  FROM ad_column c
		  JOIN pg_attribute a ON a.attrelid = to_regclass(sql_name(target.name))
							 AND a.attname = lower(c.columnname)::name
		 WHERE c.ad_table_id = target.id
		   AND CASE WHEN target.name = 'C_Location' THEN c.columnname IN ('Address1', 'City', 'Postal')
					WHEN chosen_id IS NULL THEN c.isidentifier = 'Y'
					ELSE c.ad_column_id = chosen_id OR (with_value AND c.columnname = 'Value') END
		 ORDER BY with_value AND c.columnname = 'Value' DESC, c.seqno, c.columnname;
END
$$;

-- A column in the caller's language; NULL unless it has a translation that the caller may read.
CREATE FUNCTION translated_sql(table_name text, key text, m model_column, alias text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
	PERFORM FROM ad_column c, ad_language l
	  WHERE c.ad_column_id = m.ad_column_id AND c.istranslated = 'Y'
		AND l.ad_language = call_language() AND l.isbaselanguage = 'N';
	IF NOT FOUND OR key <> table_name || '_ID' OR table_refusal(table_name || '_Trl') IS NOT NULL THEN
		RETURN NULL;
	END IF;
	RETURN format(
		'coalesce((SELECT trl.%1$s FROM %2$s trl WHERE trl.%3$s = %4$s.%3$s AND trl.ad_language = %5$L), %4$s.%1$s)',
		sql_name(m.name), sql_name(table_name || '_Trl'), sql_name(key), alias, call_language());
END
$$;

-- The dictionary has references between a number and a text, which PostgreSQL would not compare.
CREATE FUNCTION is_comparable_with_key(m model_column, key text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN EXISTS (
		SELECT FROM pg_attribute a
		  JOIN pg_type key_type ON key_type.oid = a.atttypid
		  JOIN pg_type own_type ON own_type.oid = m.sql_type
		 WHERE a.attrelid = to_regclass(sql_name(m.foreign_table)) AND a.attname = lower(key)::name
		   AND key_type.typcategory = own_type.typcategory);
END
$$;

-- SQL for what is displayed for a column of "alias"; NULL if that is the value itself.  Names within names
-- are followed two deep.
CREATE FUNCTION display_sql(m model_column, alias text, depth integer DEFAULT 0) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	value		text := alias || '.' || sql_name(m.name);
	inner_alias	text := 'named' || depth::text;
	separator	text := CASE m.foreign_table WHEN 'C_Location' THEN ', ' ELSE '_' END;
	key			text;
	parts		text;
BEGIN
	IF m.type IN ('list', 'button') THEN
		RETURN '(' || quote_literal(list_values(m.value_id)::jsonb::text) || '::jsonb ->> ' || value || '::text)';
	ELSIF m.foreign_table IS NULL OR m.type = 'comma_list' OR depth = 2 THEN
		RETURN NULL;
	END IF;

	key := referenced_key(m.reference_id, m.value_id, m.foreign_table);
	IF NOT is_comparable_with_key(m, key) THEN
		RETURN NULL;
	END IF;

	SELECT string_agg(coalesce(display_sql(part, inner_alias, depth + 1),
							   translated_sql(m.foreign_table, key, part, inner_alias),
							   concat(inner_alias, '.', sql_name(part.name),
									  CASE part.type WHEN 'date' THEN '::date' END)), ', ')
	  INTO parts FROM naming_columns(m) part;
	IF parts IS NULL THEN
		RETURN NULL;
	END IF;
	RETURN format('(SELECT concat_ws(%1$L, %2$s) FROM %3$s %4$s WHERE %4$s.%5$s = %6$s LIMIT 1)',
				  separator, parts, sql_name(m.foreign_table), inner_alias, sql_name(key), value);
END
$$;
