-- Looking things up in the ERP, and adding rows to it.
--
-- These name the ERP's tables without a schema, and run after enter_erp().

-- Put the ERP on the search path until the calling function returns, which must
-- have a SET search_path clause.  pg_catalog comes first, as in a gateway call.
CREATE FUNCTION enter_erp() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM set_config('search_path', format('pg_catalog, %I, pg_temp', ai_gateway.erp_schema()), true);
END
$$;

-- The id of the role or user with this name or id.  "tenant" narrows the names.
CREATE FUNCTION find_id(kind text, name_or_id text, tenant integer DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
	wanted	text := btrim(name_or_id);
	ids		integer[];
BEGIN
	PERFORM ai_gateway.require_given(wanted, kind);
	EXECUTE format(
		'SELECT array_agg(%1$I ORDER BY %1$I) FROM %2$I
		  WHERE %1$I::text = $1 OR (lower(name) = lower($1) AND ad_client_id IN (0, coalesce($2, ad_client_id)))',
		'ad_' || kind || '_id', 'ad_' || kind)
	   INTO ids USING wanted, tenant;

	IF ids IS NULL THEN
		PERFORM ai_gateway.fail('undefined_object', format('the ERP has no %s "%s"', kind, wanted),
			format('Give the Name or the id of a row of AD_%s.', initcap(kind)));
	ELSIF cardinality(ids) > 1 THEN
		PERFORM ai_gateway.fail('ambiguous_parameter', format('the ERP has several %ss named "%s"', kind, wanted),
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
		PERFORM ai_gateway.fail('undefined_table', format('the ERP''s dictionary has no table "%s"', table_name),
			'Give a TableName from AD_Table, such as C_Order.');
	END IF;
	RETURN spelt;
END
$$;

CREATE FUNCTION find_column(table_name text, column_name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	spelt text := (SELECT c.columnname FROM ad_column c JOIN ad_table t USING (ad_table_id)
					WHERE upper(t.tablename) = upper(table_name)
					  AND upper(c.columnname) = upper(btrim(column_name, ' "')));
BEGIN
	IF spelt IS NULL THEN
		PERFORM ai_gateway.fail('undefined_column', format('table "%s" has no column "%s"', table_name, column_name),
			'Give a ColumnName from AD_Column.');
	END IF;
	RETURN spelt;
END
$$;

-- The next id for a table, taken as the ERP takes it.  Its own SQL function
-- nextid() reads before it locks, and can give two callers the same id.
CREATE FUNCTION next_id(table_name text) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
	id integer;
BEGIN
	IF (SELECT upper(value) IN ('Y', 'TRUE') FROM ad_sysconfig
		 WHERE name = 'SYSTEM_NATIVE_SEQUENCE' AND ad_client_id = 0 AND ad_org_id = 0 AND isactive = 'Y') THEN
		id := nextval(to_regclass(quote_ident(lower(table_name) || '_sq')));
	ELSE
		UPDATE ad_sequence SET currentnext = currentnext + incrementno
		 WHERE name = table_name AND isactive = 'Y' AND istableid = 'Y' AND isautosequence = 'Y'
		RETURNING currentnext - incrementno INTO id;
	END IF;

	IF id IS NULL THEN
		PERFORM ai_gateway.fail('object_not_in_prerequisite_state', format('the ERP has no sequence for table "%s"', table_name),
			'Run the ERP''s Sequence Check process.');
	END IF;
	RETURN id;
END
$$;

-- Insert a row, adding the standard columns.  Going through JSON lets each
-- value take its column's type (a _UU is uuid or varchar), and drops those that
-- this release of the ERP lacks; the other columns keep their defaults.
CREATE FUNCTION insert_erp_row(table_name text, tenant integer, author integer, fields jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	target	regclass := quote_ident(lower(table_name));
	columns	text;
BEGIN
	fields := jsonb_build_object(
		'ad_client_id', tenant, 'ad_org_id', 0, 'isactive', 'Y',
		'created', localtimestamp, 'createdby', author, 'updated', localtimestamp, 'updatedby', author,
		lower(table_name) || '_uu', gen_random_uuid()) || fields;

	SELECT string_agg(quote_ident(attname), ', ') INTO columns
	  FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped AND fields ? attname;
	EXECUTE format('INSERT INTO %1$s (%2$s) SELECT %2$s FROM jsonb_populate_record(NULL::%1$s, $1)', target, columns)
	  USING fields;
END
$$;

