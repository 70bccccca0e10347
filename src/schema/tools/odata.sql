-- Reading OData's query options: from the text of $select, $filter, $orderby and $expand to columns and tables.
--
-- search_records.sql makes a SELECT of them.  A "model" is the columns of a table, from columns_of().  Nothing here
-- decides access: the query path judges the SELECT like any other.

-- For odata_filter(): the condition, with marks in the place of paths.  dictionary/odata.c has the grammar.
CREATE FUNCTION parse_odata_filter(filter text, alias text, key text, uuid_column text, params_before integer,
								   OUT condition text, OUT params jsonb)
LANGUAGE c IMMUTABLE
AS 'MODULE_PATHNAME', 'aig_odata_filter';

-- Splits at the separators that are outside quotes and parentheses.
CREATE FUNCTION odata_split(list text, separator "char") RETURNS text[]
LANGUAGE c IMMUTABLE STRICT
AS 'MODULE_PATHNAME', 'aig_odata_split';

-- The options of one level: the table itself, or something expanded.
CREATE TYPE odata_options AS (filter text, "select" text, orderby text, top integer, skip integer, expand text);

-- From what stands in the parentheses after a name in $expand.
CREATE FUNCTION parse_odata_options(list text) RETURNS odata_options
LANGUAGE plpgsql STABLE AS $$
DECLARE
	option_form	CONSTANT text := '^\s*\$?(filter|select|orderby|top|skip|expand)\s*=(.*)$';
	count_form	CONSTANT text := '^\s*\d{1,9}\s*$';		-- it fits an integer

	option	text;
	parts	text[];
	name	text;
	value	text;
	options	jsonb := '{}'::jsonb;
BEGIN
	FOREACH option IN ARRAY coalesce(odata_split(list, ';'), '{}') LOOP
		CONTINUE WHEN option !~ '\S';
		parts := regexp_match(option, option_form, 'i');
		name := lower(parts[1]);
		value := parts[2];
		IF name IS NULL OR options ? name OR (name IN ('top', 'skip') AND value !~ count_form) THEN
			PERFORM fail('syntax_error', format('the option "%s" is unknown, malformed or repeated', btrim(option)),
				'Write options as in: '
				'C_OrderLine($select=Line,QtyOrdered;$filter=Line gt 10;$orderby=Line desc;$top=5;$skip=0).');
		END IF;
		options := options || jsonb_build_object(name, value);
	END LOOP;
	RETURN jsonb_populate_record(NULL::odata_options, options);
END
$$;

-- A column as the dictionary spells it.  As in the ERP's REST API, "id" is the key and "uid" the UUID.  An unknown name
-- is passed on for the query path to refuse, with its hint.
CREATE FUNCTION odata_column(wanted text, model model_column[], keys text[], table_name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	name_form CONSTANT text := '^\w{1,63}$';	-- PostgreSQL has no longer names
BEGIN
	IF wanted !~ name_form THEN
		PERFORM fail('syntax_error', format('"%s" is not the name of a column', wanted),
			'List columns with commas between them.');
	END IF;
	RETURN coalesce((SELECT name FROM unnest(model) WHERE lower(name) = lower(wanted)),
					CASE WHEN lower(wanted) = 'id' AND cardinality(keys) = 1 THEN keys[1]
						 WHEN lower(wanted) = 'uid' THEN table_name || '_UU' END,
					wanted);
END
$$;

-- The columns that a $select names.  Without one: all that are stored, except the binary and the masked.
CREATE FUNCTION odata_columns(list text, model model_column[], keys text[], table_name text) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF btrim(list) NOT IN ('', '*') THEN
		RETURN ARRAY(SELECT odata_column(name, model, keys, table_name)
					   FROM unnest(names_in(string_to_array(list, ','))) name);
	END IF;
	RETURN ARRAY(SELECT name FROM unnest(model) WHERE sql_type <> 'bytea'::regtype AND NOT is_masked);
END
$$;

-- The column by which a child table refers to its parent.  "wanted" is Child or Child.Column.  Of several columns, the
-- one that is named after the parent needs no mention.
CREATE FUNCTION odata_child_column(wanted text, child_id numeric, child text, parent text) RETURNS model_column
LANGUAGE plpgsql STABLE AS $$
DECLARE
	wanted_column	text := split_part(lower(wanted), '.', 2);
	usual_column	text := parent || '_ID';
	links			model_column[];
BEGIN
	links := ARRAY(SELECT c FROM columns_of(child_id, child) c
					WHERE c.foreign_table = parent AND c.sql_type IS NOT NULL AND c.type <> 'comma_list'
					  AND wanted_column IN ('', lower(c.name))
					ORDER BY c.name = usual_column DESC);
	IF cardinality(links) = 0 OR (cardinality(links) > 1 AND (links[1]).name <> usual_column) THEN
		PERFORM fail('syntax_error', format('"%s" does not name one column that refers to %s', wanted, parent),
			'Name a child table, and after a dot its link if it has several, as in C_Order.Bill_BPartner_ID.');
	END IF;
	RETURN links[1];
END
$$;

-- What a name in $expand leads to: the rows of "target" whose target_column equals this table's own_column.  The name
-- is a column that refers to another table (C_BPartner_ID, C_BPartner, or EDMX's C_BPartner_ID_Ref), or else a child
-- table.  "label" is the name of the result's column.
CREATE FUNCTION odata_link(wanted text, table_name text, model model_column[], OUT target text,
						   OUT target_column text, OUT own_column text, OUT is_child boolean, OUT label text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	child	record;
	link	model_column;
BEGIN
	SELECT * INTO link FROM unnest(model)
	 WHERE lower(wanted) IN (lower(name), lower(name) || '_ref') OR lower(name) = lower(wanted) || '_id';
	is_child := NOT FOUND;

	IF is_child THEN
		child := readable_table(split_part(wanted, '.', 1));
		link := odata_child_column(wanted, child.id, child.name, table_name);
		target := child.name;
		target_column := link.name;
		own_column := foreign_key_of(link);
		label := CASE WHEN wanted ~ '\.' THEN target || '.' || target_column ELSE target END;
	ELSIF link.type <> 'comma_list' THEN
		target := link.foreign_table;
		target_column := foreign_key_of(link);
		own_column := link.name;
		label := own_column;
	END IF;

	IF target IS NULL OR target_column IS NULL OR own_column IS NULL THEN
		PERFORM fail('syntax_error', format('"%s" does not refer to a table that you may read', wanted),
			'ai_describe_table() gives each column''s foreign_table.');
	END IF;
END
$$;

-- A column, perhaps at the end of some references, as in C_BPartner_ID/Name.  "value" is SQL for its value, and
-- "is_known" for whether the caller can see each row on the way.  An empty reference leads to a null that is known.
CREATE FUNCTION odata_path(steps text[], table_name text, model model_column[], keys text[], alias text,
						   OUT value text, OUT is_known text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	longest		CONSTANT integer := 3;

	next_alias	text := 'step' || cardinality(steps)::text;
	link		record;
	target		record;
	rest		record;
	reference	text;
	referenced	text;
BEGIN
	IF cardinality(steps) = 1 THEN
		value := alias || '.' || sql_name(odata_column(steps[1], model, keys, table_name));
		RETURN;
	ELSIF cardinality(steps) > longest + 1 THEN
		PERFORM fail('program_limit_exceeded', format('a path follows more than %s references', longest),
			'Use ai_secure_query.');
	END IF;

	link := odata_link(steps[1], table_name, model);
	IF link.is_child THEN
		PERFORM fail('syntax_error', format('"%s" is a child table, and a path follows only references', steps[1]),
			'Search the child table itself, or use ai_secure_query.');
	END IF;
	target := readable_table(link.target);
	rest := odata_path(steps[2:], target.name, ARRAY(SELECT c FROM columns_of(target.id, target.name) c),
					   table_keys(target.id, target.name), next_alias);

	reference := alias || '.' || sql_name(link.own_column);
	referenced := format('FROM %1$s %2$s WHERE %2$s.%3$s = %4$s',
						 sql_name(target.name), next_alias, sql_name(link.target_column), reference);
	value := format('(SELECT %s %s LIMIT 1)', rest.value, referenced);
	is_known := format('(%s IS NULL OR EXISTS (SELECT %s%s))', reference, referenced, ' AND ' || rest.is_known);
END
$$;

-- A $filter as an SQL condition, whose literals are in "params" and are numbered after params_before.
CREATE FUNCTION odata_filter(filter text, table_name text, alias text, key text, params_before integer,
							 OUT condition text, OUT params jsonb)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	most_paths	CONSTANT integer := 20;

	paths	text[];
	written	text;
	source	record;
	model	model_column[];
	path	record;
BEGIN
	SELECT * INTO condition, params FROM parse_odata_filter(filter, alias, key, table_name || '_UU', params_before);
	IF strpos(condition, '{') = 0 THEN
		RETURN;
	END IF;

	paths := ARRAY(SELECT DISTINCT hit[1] FROM regexp_matches(condition, '\{([\w/]+)\}', 'g') hit ORDER BY 1);
	IF cardinality(paths) > most_paths THEN
		PERFORM fail('program_limit_exceeded', format('the filter has more than %s different paths', most_paths),
			'Use ai_secure_query.');
	END IF;
	source := readable_table(table_name);
	model := ARRAY(SELECT c FROM columns_of(source.id, source.name) c);
	FOREACH written IN ARRAY paths LOOP
		path := odata_path(string_to_array(written, '/'), source.name, model, ARRAY[key], alias);
		condition := replace(replace(condition, '{' || written || '}', path.value),
							 '{?' || written || '}', path.is_known);
	END LOOP;
END
$$;

-- An $orderby as the list of an ORDER BY, or NULL.  The keys come last, so that pages do not overlap.
CREATE FUNCTION odata_ordering(list text, alias text, model model_column[], keys text[], table_name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	entry	text;
	parts	text[];		-- the column, and the direction
	path	record;
	terms	text[] := '{}'::text[];
BEGIN
	FOREACH entry IN ARRAY coalesce(names_in(string_to_array(list, ',')), '{}') LOOP
		parts := regexp_match(entry, '^(.*?)(?:\s+(asc|desc))?$', 'i');
		path := odata_path(string_to_array(parts[1], '/'), table_name, model, keys, alias);
		terms := terms || concat_ws(' ', path.value, parts[2]);
	END LOOP;
	terms := terms || ARRAY(SELECT alias || '.' || sql_name(name) FROM unnest(model)
							 WHERE name = ANY (keys) AND sql_type IS NOT NULL AND NOT is_masked);
	RETURN nullif(array_to_string(terms, ', '), '');
END
$$;
