-- What a column holds, and which table it refers to.
--
-- In the ERP's dictionary a column's type is a "reference": AD_Reference_ID is
-- one of some fifty fixed ids, such as Amount, List or Search.  Some of them
-- need a second, the "value id" (AD_Reference_Value_ID), which says which list
-- or which table.  Others imply the table, or take it from the column's name.

-- The ids of references, by their names in the ERP.  The planner folds a call into a constant.
CREATE FUNCTION reference_ids(VARIADIC names text[]) RETURNS numeric[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
	known CONSTANT jsonb := '{
		"Integer": 11, "Amount": 12, "ID": 13, "Date": 15, "Date+Time": 16, "List": 17, "Table": 18,
		"Table Direct": 19, "Yes-No": 20, "Location": 21, "Number": 22, "Binary": 23, "Time": 24, "Account": 25,
		"Button": 28, "Quantity": 29, "Search": 30, "Locator": 31, "Image": 32, "Assignment": 33,
		"Product Attribute": 35, "Costs+Prices": 37, "Chart": 53370, "Payment": 200012,
		"Timestamp With Time Zone": 200133, "Radio Group List": 200152, "Multiple List": 200161,
		"Multiple Table": 200162, "Multiple Search": 200163, "Record ID": 200202, "UUID": 200231,
		"Table (UU)": 200233, "Table Direct (UU)": 200234, "Search (UU)": 200235, "Record UUID": 200240}'::jsonb;
	name	text;
	ids		numeric[];
BEGIN
	FOREACH name IN ARRAY names LOOP
		ASSERT known ? name, format('no reference is named "%s"', name);
		ids := ids || (known -> name)::numeric;
	END LOOP;
	RETURN ids;
END
$$;

-- Its values are those of a list in AD_Ref_List.
CREATE FUNCTION is_list(reference_id numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN reference_id = ANY (reference_ids('List', 'Payment', 'Radio Group List', 'Multiple List'));

-- Its row of AD_Ref_Table, if it has one, may choose the key and the column that is displayed.
CREATE FUNCTION is_table_or_search(reference_id numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN reference_id = ANY (reference_ids('Table', 'Search'));

-- A column's type, as the tools name it.  A comma_list holds several keys or values.
CREATE FUNCTION type_name(reference_id numeric) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
	RETURN CASE
		WHEN reference_id = ANY (reference_ids('Multiple List', 'Multiple Table', 'Multiple Search')) THEN 'comma_list'
		WHEN is_list(reference_id) THEN 'list'
		WHEN reference_id = ANY (reference_ids(
			'ID', 'Table', 'Table Direct', 'Location', 'Account', 'Search', 'Locator', 'Image', 'Assignment',
			'Product Attribute', 'Chart', 'Record ID')) THEN 'id'
		WHEN reference_id = ANY (reference_ids(
			'UUID', 'Table (UU)', 'Table Direct (UU)', 'Search (UU)', 'Record UUID')) THEN 'uuid'
		WHEN reference_id = ANY (reference_ids('Integer')) THEN 'integer'
		WHEN reference_id = ANY (reference_ids('Amount', 'Costs+Prices')) THEN 'amount'
		WHEN reference_id = ANY (reference_ids('Number', 'Quantity')) THEN 'number'
		WHEN reference_id = ANY (reference_ids('Date')) THEN 'date'
		WHEN reference_id = ANY (reference_ids('Date+Time', 'Time', 'Timestamp With Time Zone')) THEN 'datetime'
		WHEN reference_id = ANY (reference_ids('Yes-No')) THEN 'Y/N'
		WHEN reference_id = ANY (reference_ids('Binary')) THEN 'binary'
		WHEN reference_id = ANY (reference_ids('Button')) THEN 'button'
		ELSE 'text' END;
END
$$;

-- The table that a reference implies, or that the column is named after; NULL if there is neither.
CREATE FUNCTION implied_table(column_name text, reference_id numeric) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE
	WHEN reference_id = ANY (reference_ids('Table Direct', 'Search', 'Table Direct (UU)', 'Search (UU)'))
		THEN left(column_name, -length('_ID'))
	WHEN reference_id = ANY (reference_ids('Location')) THEN 'C_Location'
	WHEN reference_id = ANY (reference_ids('Account')) THEN 'C_ValidCombination'
	WHEN reference_id = ANY (reference_ids('Locator')) THEN 'M_Locator'
	WHEN reference_id = ANY (reference_ids('Image')) AND column_name <> 'BinaryData' THEN 'AD_Image'
	WHEN reference_id = ANY (reference_ids('Assignment')) THEN 'S_ResourceAssignment'
	WHEN reference_id = ANY (reference_ids('Product Attribute')) THEN 'M_AttributeSetInstance'
	WHEN reference_id = ANY (reference_ids('Chart')) THEN 'AD_Chart'
	WHEN reference_id = ANY (reference_ids('Button'))
		THEN CASE column_name WHEN 'AD_OrgBP_ID' THEN 'AD_Org' WHEN 'C_ProjectType_ID' THEN 'C_ProjectType' END
	END;

-- The table that a column refers to, as the dictionary spells it, or NULL.
CREATE FUNCTION referenced_table(column_name text, reference_id numeric, value_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target text;
BEGIN
	IF value_id IS NOT NULL AND reference_id = ANY (reference_ids(
		'Table', 'Search', 'Multiple Table', 'Multiple Search', 'Table (UU)', 'Search (UU)'))
	THEN
		SELECT t.tablename INTO target
		  FROM ad_ref_table r JOIN ad_table t USING (ad_table_id)
		 WHERE r.ad_reference_id = value_id AND r.isactive = 'Y';
	ELSE
		target := implied_table(column_name, reference_id);
		IF target IS NOT NULL THEN
			SELECT tablename INTO target FROM ad_table WHERE upper(tablename) = upper(target);
		END IF;
	END IF;

	-- The ERP looks some rows up in views that span all tenants.
	RETURN CASE upper(target)
		WHEN 'AD_ALLCLIENTS_V' THEN 'AD_Client'
		WHEN 'AD_ALLUSERS_V' THEN 'AD_User'
		WHEN 'AD_ALLROLES_V' THEN 'AD_Role'
		ELSE target END;
END
$$;

-- The same, but NULL for a table that the caller may not read, which is never named; and for an inactive one, which
-- no list or export has.
CREATE FUNCTION readable_target(column_name text, reference_id numeric, value_id numeric) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target text := referenced_table(column_name, reference_id, value_id);
BEGIN
	RETURN CASE WHEN table_refusal(target) IS NULL
				 AND EXISTS (SELECT FROM ad_table WHERE upper(tablename) = upper(target) AND isactive = 'Y')
				THEN target END;
END
$$;

-- The column of "target" whose values a referring column holds, or NULL if it has none.
CREATE FUNCTION referenced_key(reference_id numeric, value_id numeric, target text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	key text;
BEGIN
	IF value_id IS NOT NULL AND is_table_or_search(reference_id) THEN
		SELECT c.columnname INTO key
		  FROM ad_ref_table r
		  JOIN ad_column c ON c.ad_column_id = r.ad_key
		  JOIN ad_table t ON t.ad_table_id = c.ad_table_id
		 WHERE r.ad_reference_id = value_id AND t.tablename = target;
	END IF;
	key := coalesce(key, target || CASE type_name(reference_id) WHEN 'uuid' THEN '_UU' ELSE '_ID' END);

	PERFORM FROM pg_attribute WHERE attrelid = to_regclass(sql_name(target)) AND attname = lower(key)::name;
	RETURN CASE WHEN FOUND THEN key END;
END
$$;

-- The values of a list, each with its label in the caller's language.
CREATE FUNCTION list_values(reference_id numeric) RETURNS json
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
	RETURN json_object_agg(l.value, coalesce(trl.name, l.name) ORDER BY l.value)
	  FROM ad_ref_list l
	  LEFT JOIN ad_ref_list_trl trl ON trl.ad_ref_list_id = l.ad_ref_list_id AND trl.ad_language = call_language()
	 WHERE l.ad_reference_id = reference_id AND l.isactive = 'Y' AND is_own_or_system(l.ad_client_id);
END
$$;
