/*
 * The copy of the promise: schema "copy" holds what oracle.caller may see, with
 * the other rows deleted and the other columns blanked.
 */
CREATE SCHEMA copy;
CREATE SCHEMA unfiltered;

/* The relations under test, and what the last build found out about each. */
CREATE TABLE oracle.subject (name text PRIMARY KEY, definition text, condition text, masked text[], readable boolean);

/* Inside a view, the ERP's functions read the real tables. */
CREATE FUNCTION unfiltered.invoiceOpen(numeric, numeric) RETURNS numeric
LANGUAGE plpgsql STABLE SET search_path = adempiere AS $$ BEGIN RETURN invoiceOpen($1, $2); END $$;

CREATE FUNCTION unfiltered.invoicePaid(numeric, numeric, numeric) RETURNS numeric
LANGUAGE plpgsql STABLE SET search_path = adempiere AS $$ BEGIN RETURN invoicePaid($1, $2, $3); END $$;

CREATE VIEW copy.dual AS TABLE adempiere.dual;

CREATE PROCEDURE oracle.prepare(p_relations text[])
LANGUAGE plpgsql SET search_path = adempiere AS $$
DECLARE
	t text;
BEGIN
	INSERT INTO oracle.subject (name, definition)
	SELECT name, rtrim(pg_get_viewdef(source::regclass), ';') FROM oracle.relation WHERE name = ANY (p_relations);

	/* No length limits, so that a mask fits; no statistics, whose stale values would spring the traps. */
	FOR t IN SELECT name FROM oracle.subject WHERE definition IS NULL LOOP
		EXECUTE format('CREATE TABLE copy.%I (%s) WITH (autovacuum_enabled = off)', t, (
			SELECT string_agg(name || ' ' || type, ', ' ORDER BY attnum) FROM oracle.attribute WHERE relation = t));
	END LOOP;
	ANALYZE oracle.attribute;
END $$;

CREATE FUNCTION oracle.select_list(p_relation text, p_masked text[]) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT string_agg(format('(%s)::%s AS %I', CASE
			   WHEN name = ANY (p_masked) THEN CASE WHEN is_text THEN '''[REDACTED]''' ELSE 'NULL' END
			   WHEN name IN (SELECT p.name FROM oracle.personal_columns(p_relation) p)
			   THEN format($sql$CASE %1$I WHEN '' THEN ''
						   ELSE 'ps_' || left(encode(sha256(convert_to(%2$L || %1$I, 'UTF8')), 'hex'), 16) END$sql$,
						   name, (SELECT secret FROM oracle.caller))
			   ELSE quote_ident(name) END, type, name), ', ' ORDER BY attnum)
	  FROM oracle.attribute WHERE relation = p_relation
$$;

CREATE PROCEDURE oracle.build()
LANGUAGE plpgsql SET search_path = adempiere AS $$
DECLARE
	s record;
BEGIN
	DELETE FROM oracle.merged;
	INSERT INTO oracle.merged SELECT r.* FROM oracle.caller, unnest(oracle.rules_of(role, true)) r;

	UPDATE oracle.subject SET condition = oracle.row_condition(name), masked = ARRAY(SELECT oracle.masked_columns(name));
	UPDATE oracle.subject o
	   SET readable = oracle.is_granted(name)
		   AND NOT EXISTS (SELECT FROM (VALUES (o.name), (regexp_replace(o.name, '_trl$', ''))
									 UNION SELECT base FROM oracle.reads WHERE viewname = o.name) n (name)
							 LEFT JOIN oracle.subject b USING (name)
							WHERE oracle.is_barred(n.name) OR b.condition IS NULL);

	FOR s IN SELECT * FROM oracle.subject WHERE definition IS NULL LOOP
		EXECUTE format('DELETE FROM copy.%1$I; INSERT INTO copy.%1$I SELECT %2$s FROM adempiere.%1$I WHERE %3$s',
					   s.name, oracle.select_list(s.name, s.masked), coalesce(s.condition, 'false'));
	END LOOP;

	/* OFFSET 0 keeps a query's conditions away from the rows that a view leaves out. */
	SET LOCAL search_path = unfiltered, copy, adempiere;
	FOR s IN
		SELECT * FROM oracle.subject WHERE definition IS NOT NULL
		 ORDER BY (SELECT count(*) FROM oracle.reads WHERE viewname = name)
	LOOP
		EXECUTE format('CREATE OR REPLACE VIEW copy.%1$I AS SELECT %2$s FROM (%3$s) %1$I WHERE %4$s OFFSET 0',
					   s.name, oracle.select_list(s.name, s.masked), s.definition, coalesce(s.condition, 'false'));
	END LOOP;
END $$;

CREATE FUNCTION oracle.digests() RETURNS TABLE (relation text, digest text)
LANGUAGE plpgsql AS $$
BEGIN
	FOR relation IN SELECT name FROM oracle.subject WHERE definition IS NULL LOOP
		EXECUTE format('SELECT md5(string_agg(r::text, '''' ORDER BY r::text)) FROM copy.%I r', relation) INTO digest;
		RETURN NEXT;
	END LOOP;
END $$;
