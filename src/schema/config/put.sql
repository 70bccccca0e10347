-- Making one entry of a configuration file so, through the administrative functions, which check and audit it.
--
-- "entry" has all of the settings: the file's, and the stored ones where the file is silent.  "changed" has those in
-- which the file differs from what is stored.

-- Calls one of our functions with the members of an object as its named arguments.  The others keep their defaults.
CREATE FUNCTION call_with(function_name text, arguments jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('SELECT ai_gateway_internal.%I(%s)', function_name, (
		SELECT string_agg(format('%I => %L', key, coalesce(config_list(value)::text, value #>> '{}')), ', ')
		  FROM jsonb_each(arguments)));
END
$$;

CREATE FUNCTION put_tables(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN call_with(CASE WHEN (entry -> 'open')::boolean THEN 'open_table' ELSE 'close_table' END,
				 jsonb_build_object('table_name', entry -> 'table'));

CREATE FUNCTION put_masks(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN call_with(CASE WHEN (entry -> 'masked')::boolean THEN 'add_mask' ELSE 'lift_mask' END,
				 jsonb_build_object('table_name', entry -> 'table', 'column_name', entry -> 'column'));

CREATE FUNCTION put_classes(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN classify_column(entry ->> 'table', entry ->> 'column', entry ->> 'class');

CREATE FUNCTION put_recorded_tables(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN record_reads(entry ->> 'table');

-- refuse_function() itself would refuse the functions of this name with other numbers of arguments too.
CREATE FUNCTION put_functions(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql AS $$
	SELECT CASE
		WHEN entry -> 'allowed' = 'false' THEN override_function('refuse_function', entry ->> 'name', arguments, NULL)
		WHEN cardinality(key_tables) = arguments THEN vet_function(entry ->> 'name', key_tables)
		ELSE fail('invalid_parameter_value', format('"key_tables" must have %s entries', arguments),
				  'Give, for each argument, the table that it is a key of, or null.') END
	  FROM (VALUES ((entry -> 'arguments')::integer, coalesce(config_list(entry -> 'key_tables'), '{}')))
		   given(arguments, key_tables)
$$;

CREATE FUNCTION put_terms(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN add_term(entry ->> 'term', entry ->> 'table', entry ->> 'filter');

CREATE FUNCTION put_queries(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN call_with('publish_query', entry || jsonb_build_object('parameters', coalesce(entry ->> 'parameters', '[]')));

CREATE FUNCTION put_drafts(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN call_with('grant_draft', entry);

CREATE FUNCTION put_approvals(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN call_with('grant_approval', entry);

CREATE FUNCTION put_measures(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN call_with('add_measure', entry);

CREATE FUNCTION put_dimensions(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN call_with('add_dimension', entry);
