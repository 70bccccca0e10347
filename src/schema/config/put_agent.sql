-- Making an agent or an admitted role as a configuration file has it.  put.sql says what "entry" and "changed" are.

-- Settings as the arguments of create_agent() and its kin: with ids for names, and a lifetime for a time.  A time
-- that has passed becomes the shortest lifetime there is.
CREATE FUNCTION agent_arguments(settings jsonb, tenant integer) RETURNS jsonb
LANGUAGE sql SET timezone = 'UTC' AS $$
	SELECT coalesce(jsonb_object_agg(key, CASE
			   WHEN value = 'null' THEN value
			   WHEN key = 'role' THEN to_jsonb(id_named('role', value #>> '{}', tenant))
			   WHEN key = 'ad_user' THEN to_jsonb(id_named('user', value #>> '{}', tenant))
			   WHEN key = 'other_roles' THEN ids_of_names('role', value, tenant)
			   WHEN key = 'orgs' THEN ids_of_names('org', value, tenant)
			   WHEN key = 'expires' THEN to_jsonb(make_interval(secs => greatest(
				   extract(epoch FROM (value #>> '{}')::timestamptz - clock_timestamp()), 0.000001)))
			   ELSE value END), '{}')
	  FROM jsonb_each(settings - '{tenant,revoked,add_tables,remove_tables}'::text[])
$$;

CREATE FUNCTION has_passed(expires text) RETURNS boolean
LANGUAGE sql SET timezone = 'UTC'
RETURN expires::timestamptz <= clock_timestamp();

-- What no function changes in an agent.
CREATE FUNCTION require_same_identity(a agent, changed jsonb, admitted boolean) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	setting text := CASE
		WHEN id_named('client', changed ->> 'tenant', NULL) <> a.ad_client_id THEN 'tenant'
		WHEN a.admitted AND id_named('role', changed ->> 'role', a.ad_client_id) <> a.role_ids[1] THEN 'role'
		WHEN changed ? 'ad_user' AND id_named('user', changed ->> 'ad_user', a.ad_client_id)
			 IS DISTINCT FROM CASE WHEN NOT a.own_user THEN a.ad_user_id END THEN 'ad_user' END;
BEGIN
	IF a.admitted <> admitted THEN
		PERFORM fail('duplicate_object',
			format('"%s" is %s here', a.name, CASE WHEN a.admitted THEN 'an admitted role' ELSE 'an agent' END),
			'Give the entry another name, or call drop_agent() first.');
	ELSIF setting IS NOT NULL THEN
		PERFORM fail('object_not_in_prerequisite_state', format('"%s" cannot be changed', setting),
			'Give the entry another name, or call drop_agent() first.');
	END IF;
END
$$;

CREATE FUNCTION alter_as_configured(a agent, changed jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	arguments jsonb;
BEGIN
	changed := changed - CASE WHEN a.admitted THEN '{name,role}' ELSE '{name,ad_user}' END::text[];
	IF a.expires <= clock_timestamp() AND has_passed(changed ->> 'expires') THEN
		changed := changed - 'expires';
	END IF;
	arguments := agent_arguments(changed, a.ad_client_id);
	IF arguments <> '{}' THEN
		PERFORM call_with('alter_agent', jsonb_strip_nulls(arguments) || jsonb_build_object(
			'name', a.name, 'clear', ARRAY(SELECT key FROM jsonb_each(arguments) WHERE value = 'null')));
	END IF;
END
$$;

-- An amendment is undone only by drawing the list from the role again, which is avoided where the file only adds some.
CREATE FUNCTION amend_as_configured(a agent, entry jsonb, changed jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	added	text[] := coalesce(config_list(entry -> 'add_tables'), '{}');
	removed	text[] := coalesce(config_list(entry -> 'remove_tables'), '{}');
BEGIN
	IF NOT a.tables_from_role THEN
		IF config_list(changed -> 'add_tables') || config_list(changed -> 'remove_tables') <> '{}' THEN
			PERFORM fail('invalid_parameter_value', '"add_tables" and "remove_tables" need "tables": null',
				'They amend the tables that are drawn from the role. Change a named list in "tables" itself.');
		END IF;
		RETURN;
	END IF;

	added := table_list(added);
	removed := removable_tables(a, removed);
	IF NOT (added @> coalesce(a.added_tables, '{}') AND removed @> coalesce(a.removed_tables, '{}')) THEN
		PERFORM alter_agent(a.name, clear => '{add_tables,remove_tables}',
							add_tables => added, remove_tables => removed);
	ELSIF added || removed <> '{}' THEN
		PERFORM alter_agent(a.name, add_tables => added, remove_tables => removed);
	END IF;
END
$$;

-- A new agent's password is thrown away.  A revocation is never undone, since a file may be older than it.
CREATE FUNCTION put_agent(entry jsonb, changed jsonb, admitted boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	a ai_gateway.agent := (SELECT stored FROM ai_gateway.agent stored WHERE name = entry ->> 'name');
BEGIN
	IF a.name IS NULL THEN
		PERFORM call_with(CASE WHEN admitted THEN 'admit_role' ELSE 'create_agent' END,
						  agent_arguments(entry, id_named('client', entry ->> 'tenant', NULL)));
		-- A role of System's is found under any tenant's name.
		PERFORM require_same_identity(find_agent(entry ->> 'name'), entry, admitted);
	ELSE
		PERFORM require_same_identity(a, changed, admitted);
		PERFORM alter_as_configured(a, changed);
	END IF;

	a := find_agent(entry ->> 'name');
	IF changed ?| '{add_tables,remove_tables}' THEN
		PERFORM amend_as_configured(a, entry, changed);
	END IF;
	IF changed -> 'revoked' = 'true' THEN
		PERFORM revoke_agent(a.name);
	END IF;
END
$$;

CREATE FUNCTION put_roles(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN put_agent(entry, changed, admitted => true);

CREATE FUNCTION put_agents(entry jsonb, changed jsonb) RETURNS void
LANGUAGE sql
RETURN put_agent(entry, changed, admitted => false);
