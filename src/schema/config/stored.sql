-- What is stored, as the entries of a configuration file; format.sql has the model.
--
-- Equal configurations give equal entries, whatever their ids and the order in which they were made.

CREATE TYPE config_entry AS (key text[], entry jsonb);

CREATE FUNCTION sorted_names(names text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT
RETURN ARRAY(SELECT DISTINCT name COLLATE "C" FROM unnest(names) name ORDER BY 1);

CREATE FUNCTION duration_text(ms bigint) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN ms % 1000 = 0 THEN ms / 1000 || ' s' ELSE ms || ' ms' END;

CREATE FUNCTION config_tables() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[table_name], jsonb_build_object('table', table_name, 'open', is_open) FROM ai_gateway.table_override
$$;

CREATE FUNCTION config_masks() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[table_name, column_name],
		   jsonb_build_object('table', table_name, 'column', column_name, 'masked', is_masked)
	  FROM ai_gateway.mask_override
$$;

CREATE FUNCTION config_classes() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[table_name, column_name],
		   jsonb_build_object('table', table_name, 'column', column_name, 'class', class)
	  FROM ai_gateway.class_override
$$;

CREATE FUNCTION config_recorded_tables() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[table_name], jsonb_build_object('table', table_name) FROM ai_gateway.recorded_table
$$;

CREATE FUNCTION config_functions() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[function_name, arguments::text],
		   jsonb_build_object('name', function_name, 'arguments', arguments, 'allowed', is_allowed,
							  'key_tables', key_tables)
	  FROM ai_gateway.function_override
$$;

CREATE FUNCTION config_terms() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[term, lower(table_name)], jsonb_build_object('term', term, 'table', table_name, 'filter', filter)
	  FROM ai_gateway.vocabulary
$$;

-- The reverse of with_parameters().  The query's own parameters end where "top" begins those of every query.
CREATE FUNCTION published_parameters(q published_query) RETURNS jsonb
LANGUAGE sql STABLE AS $$
	SELECT coalesce(jsonb_agg(jsonb_strip_nulls(jsonb_build_object(
			   'name', p.name, 'type', p.type, 'optional', p.place > q.required,
			   'description', substring(q.comment FROM '\n' || p.name || ': ([^\n]*)'))) ORDER BY p.place), '[]')
	  FROM unnest(q.parameter_names, q.parameter_types) WITH ORDINALITY p(name, type, place)
	 WHERE p.place < array_position(q.parameter_names, 'top')
$$;

CREATE FUNCTION config_queries() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[name],
		   jsonb_build_object('name', name, 'description', split_part(comment, E'\n', 1), 'sql', sql,
							  'parameters', published_parameters(q))
	  FROM ai_gateway.published_query q
$$;

-- A tool that is no longer published is left out, since no other database would take it.  "granted" is no setting: it
-- has the tables that the settings come to under each role, by which changes.sql judges them.
CREATE FUNCTION agent_entry(a agent) RETURNS jsonb
LANGUAGE sql STABLE AS $$
	SELECT (SELECT jsonb_object_agg(setting, settings -> setting)
			  FROM config_settings(CASE WHEN a.admitted THEN 'roles' ELSE 'agents' END))
		   || jsonb_build_object('granted', (SELECT jsonb_object_agg(id, tables_of(a, id)) FROM unnest(a.role_ids) id))
	  FROM jsonb_concat(to_jsonb(a), jsonb_build_object(
		'tenant', name_of_id('client', a.ad_client_id, NULL),
		'role', name_of_id('role', a.role_ids[1], a.ad_client_id),
		'other_roles', sorted_names(ARRAY(SELECT name_of_id('role', id, a.ad_client_id)
											FROM unnest(a.role_ids[2:]) id)),
		'ad_user', CASE WHEN NOT a.own_user THEN name_of_id('user', a.ad_user_id, a.ad_client_id) END,
		'revoked', a.revoked IS NOT NULL,
		'expires', to_char(a.expires AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'),
		'tables', CASE WHEN NOT a.tables_from_role THEN sorted_names(a.tables) END,
		'add_tables', coalesce(sorted_names(a.added_tables), '{}'),
		'remove_tables', coalesce(sorted_names(a.removed_tables), '{}'),
		'orgs', CASE WHEN a.orgs IS NOT NULL
					 THEN sorted_names(ARRAY(SELECT name_of_id('org', id, a.ad_client_id) FROM unnest(a.orgs) id)) END,
		'tools', CASE WHEN a.tools IS NOT NULL
					  THEN sorted_names(ARRAY(SELECT name FROM all_tools() WHERE name = ANY (a.tools))) END,
		'time_per_day', duration_text(a.ms_per_day),
		'timeout', duration_text(a.timeout_ms))) settings
$$;

CREATE FUNCTION config_roles() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[name], agent_entry(a) FROM ai_gateway.agent a WHERE admitted
$$;

CREATE FUNCTION config_agents() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[name], agent_entry(a) FROM ai_gateway.agent a WHERE NOT admitted
$$;

CREATE FUNCTION config_drafts() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[name, kind],
		   jsonb_build_object('agent', name, 'kind', kind, 'fields', sorted_names(fields), 'lapses_after', lapses_after)
	  FROM ai_gateway.draft_grant JOIN ai_gateway.agent USING (agent_id)
$$;

CREATE FUNCTION config_approvals() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[name, kind],
		   jsonb_build_object('role', name, 'kind', kind, 'up_to', trim_scale(up_to), 'currency', currency,
							  'four_eyes', four_eyes)
	  FROM ai_gateway.approval_grant JOIN ai_gateway.agent USING (agent_id)
$$;

CREATE FUNCTION config_measures() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[name], to_jsonb(m) FROM ai_gateway.added_measure m
$$;

CREATE FUNCTION config_dimensions() RETURNS SETOF config_entry
LANGUAGE sql STABLE AS $$
	SELECT ARRAY[name], to_jsonb(d) FROM ai_gateway.added_dimension d
$$;

-- A section's entries, or only the one of this key.
CREATE FUNCTION stored_entries(section text, only_key text[] DEFAULT NULL) RETURNS SETOF config_entry
LANGUAGE plpgsql STABLE SET intervalstyle = postgres AS $$
BEGIN
	RETURN QUERY EXECUTE format('SELECT * FROM %I() WHERE $1 IS NULL OR key = $1', 'config_' || section) USING only_key;
END
$$;

CREATE TYPE config_item AS (section text, key text[], entry jsonb);

CREATE FUNCTION stored_config() RETURNS config_item[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT (section, key, entry)::config_item FROM config_sections(), stored_entries(section));
