/*
 * Scaffolding that lives only while the sample loads.
 *
 * The dictionary spells names in mixed case, which the catalog forgets.  So
 * tables and views are made through procedures that note each word's spelling,
 * and add the columns that every iDempiere table has.
 */
CREATE SCHEMA loader;

CREATE TABLE loader.relation (id integer, tablename text, name text, accesslevel text);
CREATE TABLE loader.spelling (folded text PRIMARY KEY, word text);

CREATE PROCEDURE loader.create_relation(id integer, tablename text, name text, accesslevel text, ddl text)
LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE ddl;
	INSERT INTO loader.relation VALUES (id, tablename, name, accesslevel);
	INSERT INTO loader.spelling
	SELECT lower(m[1]), m[1]
	  FROM regexp_matches(ddl, '\m([A-Z]\w*[a-z]\w*|ISO_Code|SKU|UPC|IBAN|A_Ident_SSN)\M', 'g') m
		ON CONFLICT DO NOTHING;
END $$;

/*
 * With no "primary_key", the table gets the column <Table>_ID as its key.
 * An empty one means no key at all.
 */
CREATE PROCEDURE loader.create_table(id integer, tablename text, name text, accesslevel text, columns text,
									 primary_key text DEFAULT NULL, partition_by text DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
	CALL loader.create_relation(id, tablename, name, accesslevel, concat(
		'CREATE TABLE ', tablename, ' (',
		CASE WHEN primary_key IS NULL AND tablename NOT IN ('AD_Client', 'AD_Org')
			 THEN tablename || '_ID numeric(10) NOT NULL,' END,
		$ddl$
			AD_Client_ID numeric(10) NOT NULL DEFAULT 0,
			AD_Org_ID numeric(10) NOT NULL DEFAULT 0,
			IsActive char(1) NOT NULL DEFAULT 'Y',
			Created timestamp NOT NULL DEFAULT '2024-01-01',
			CreatedBy numeric(10) NOT NULL DEFAULT 100,
			Updated timestamp NOT NULL DEFAULT '2024-01-01',
			UpdatedBy numeric(10) NOT NULL DEFAULT 100,
		$ddl$,
		columns, ', ', tablename, '_UU uuid',
		', PRIMARY KEY (' || nullif(coalesce(primary_key, tablename || '_ID'), '') || ')',
		')', ' PARTITION BY ' || partition_by));
END $$;

CREATE PROCEDURE loader.create_view(id integer, viewname text, name text, accesslevel text, query text)
LANGUAGE plpgsql AS $$
BEGIN
	CALL loader.create_relation(id, viewname, name, accesslevel, format('CREATE VIEW %s AS %s', viewname, query));
END $$;

CREATE FUNCTION loader.table_id(p_table text) RETURNS numeric
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
	id numeric;
BEGIN
	SELECT AD_Table_ID INTO STRICT id FROM AD_Table WHERE upper(TableName) = upper(p_table);
	RETURN id;
END $$;

CREATE FUNCTION loader.column_id(p_table text, p_column text) RETURNS numeric
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
	id numeric;
BEGIN
	SELECT AD_Column_ID INTO STRICT id
	  FROM AD_Column
	 WHERE AD_Table_ID = loader.table_id(p_table) AND upper(ColumnName) = upper(p_column);
	RETURN id;
END $$;

/* Gives each row a UUID that follows from its content, then gathers statistics. */
CREATE PROCEDURE loader.finish()
LANGUAGE plpgsql AS $$
DECLARE
	t text;
BEGIN
	FOR t IN SELECT TableName FROM AD_Table WHERE IsView = 'N' LOOP
		EXECUTE format('UPDATE %1$s r SET %1$s_UU = md5(%1$L || to_jsonb(r)::text)::uuid', t);
		EXECUTE format('ANALYZE %s', t);
	END LOOP;
	EXECUTE format('ALTER DATABASE %I SET search_path = adempiere, public', current_database());
END $$;
