-- Finding a kind of draft, and its fields, by the names that callers give.
--
-- A "kind" is the table in which a draft would make a record, such as C_Order.  Its "fields" are those columns of the
-- kind's import table that can be drafted.  Both are rows, which tables/draft_kinds.sql describes.

CREATE FUNCTION find_kind(wanted text) RETURNS draft_kind
LANGUAGE plpgsql STABLE AS $$
DECLARE
	k ai_gateway.draft_kind;
BEGIN
	PERFORM require_given(wanted, 'kind');
	SELECT * INTO k FROM ai_gateway.draft_kind WHERE lower(kind) = lower(btrim(wanted, E' \t\n"'));
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('there is no kind of draft "%s"', wanted),
			format('Choose from %s.', (SELECT string_agg(kind, ', ' ORDER BY kind) FROM ai_gateway.draft_kind)));
	END IF;
	RETURN k;
END
$$;

-- The field that a caller means, or NULL.  Case, spaces and underscores do not count, as models write cBPartnerId.
-- The name that the field has in the finished record will do too, unless another field has it as its own.
CREATE FUNCTION field_named(kind text, wanted text, is_line boolean DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE AS $$
	SELECT f.name
	  FROM ai_gateway.draft_field f,
		   unnest(ARRAY[f.name, split_part(f.lands_in, '.', 2)]) WITH ORDINALITY s(spelling, rank)
	 WHERE f.kind = field_named.kind AND f.is_line = coalesce(field_named.is_line, f.is_line)
	   AND lower(replace(spelling, '_', '')) = lower(translate(wanted, '_ ', ''))
	 ORDER BY rank LIMIT 1
$$;

-- Does this ERP have a "Table", or a "Table.Column"?
CREATE FUNCTION erp_has(name text) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_attribute
				WHERE attrelid = to_regclass(sql_name(split_part(name, '.', 1)))
				  AND lower(split_part(name, '.', 2)) IN ('', attname::text));

-- A site's row takes the place of the stock row with its key, so a dump restores though a later release has that key.
CREATE FUNCTION displace_stock_row() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	EXECUTE format('DELETE FROM %s WHERE is_stock AND kind = $1.kind AND %2$I = $1.%2$I',
				   TG_RELID::regclass, TG_ARGV[0])
	  USING NEW;
	RETURN NEW;
END
$$;

CREATE OR REPLACE TRIGGER displace_stock BEFORE INSERT ON draft_kind
	FOR EACH ROW WHEN (NOT NEW.is_stock) EXECUTE FUNCTION displace_stock_row('kind');
CREATE OR REPLACE TRIGGER displace_stock BEFORE INSERT ON draft_field
	FOR EACH ROW WHEN (NOT NEW.is_stock) EXECUTE FUNCTION displace_stock_row('name');
CREATE OR REPLACE TRIGGER displace_stock BEFORE INSERT ON draft_rule
	FOR EACH ROW WHEN (NOT NEW.is_stock) EXECUTE FUNCTION displace_stock_row('name');
