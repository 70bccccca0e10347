-- Finding the ERP's roles, users, tables and columns by the names that an administrator gives.
--
-- These name the ERP's tables without a schema, and run after enter_erp().

-- The id of the row of AD_<kind> that has this name or id; "kind" is role, user or client.
-- With "tenant", a name is looked for only in that tenant and in System.
CREATE FUNCTION find_id(kind text, name_or_id text, tenant integer DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	wanted	text := btrim(name_or_id);
	ids		integer[];
BEGIN
	PERFORM require_given(wanted, kind);
	EXECUTE format(
		'SELECT array_agg(%1$I ORDER BY %1$I) FROM %2$I
		  WHERE %1$I::text = $1 OR (lower(name) = lower($1) AND ad_client_id IN (0, coalesce($2, ad_client_id)))',
		'ad_' || kind || '_id', 'ad_' || kind)
	   INTO ids USING wanted, tenant;

	IF ids IS NULL THEN
		PERFORM fail('undefined_object', format('the ERP has no %s "%s"', kind, wanted),
			format('Give the Name or the id of a row of AD_%s.', initcap(kind)));
	ELSIF cardinality(ids) > 1 THEN
		PERFORM fail('ambiguous_parameter', format('the ERP has several %ss named "%s"', kind, wanted),
			format('Give one of the ids %s.', array_to_string(ids, ', ')));
	END IF;
	RETURN ids[1];
END
$$;

-- A table's name as the dictionary spells it.
CREATE FUNCTION find_table(table_name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	spelt text := (SELECT tablename FROM ad_table WHERE upper(tablename) = upper(btrim(table_name, ' "')));
BEGIN
	IF spelt IS NULL THEN
		PERFORM fail('undefined_table', format('the ERP''s dictionary has no table "%s"', table_name),
			'Give a TableName from AD_Table, such as C_Order.');
	END IF;
	RETURN spelt;
END
$$;

-- A column's name as the dictionary spells it.
CREATE FUNCTION find_column(table_name text, column_name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	spelt text := (SELECT c.columnname FROM ad_column c JOIN ad_table t USING (ad_table_id)
					WHERE upper(t.tablename) = upper(table_name)
					  AND upper(c.columnname) = upper(btrim(column_name, ' "')));
BEGIN
	IF spelt IS NULL THEN
		PERFORM fail('undefined_column', format('table "%s" has no column "%s"', table_name, column_name),
			'Give a ColumnName from AD_Column.');
	END IF;
	RETURN spelt;
END
$$;
