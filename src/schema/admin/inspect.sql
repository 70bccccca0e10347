-- Letting an administrator see what an agent can reach, and what it would get.
--
-- Both functions ask the code that serves the agent's own calls, so they cannot differ from those.

-- A call through the gate, charged to no budget and audited under the caller's name.
CALL declare_tool('run_as', NULL, audience => 'administrator', parameters => '
	agent text, sql text, params jsonb DEFAULT NULL, role_id integer DEFAULT NULL, person_id integer DEFAULT NULL,
	max_rows integer DEFAULT NULL, purpose text DEFAULT NULL
');

-- A row for each table of the dictionary.  "why" is the reason for a refusal, or else for the grant.
CREATE FUNCTION agent_reach(agent text, role_id integer DEFAULT NULL, person_id integer DEFAULT NULL)
RETURNS TABLE (table_name text, readable boolean, why text, row_rules text[], masks text[])
LANGUAGE plpgsql AS $$
DECLARE
	a		ai_gateway.agent := find_agent(agent, locking => false);
	reasons	jsonb;	-- by table, how the roles' windows lead to it
	granted	text := CASE WHEN '*' = ANY (a.tables) THEN 'granted by *'
						 WHEN a.tables_from_role THEN 'it was behind the role''s windows when the list was drawn'
						 ELSE 'granted by name' END;
BEGIN
	PERFORM enter_erp();
	IF role_id <> ALL (a.role_ids) THEN
		PERFORM fail('invalid_parameter_value', format('role %s is not one of the agent''s roles', role_id),
			format('Choose from %s.', array_to_string(a.role_ids, ', ')));
	ELSIF person_id IS NOT NULL AND NOT EXISTS (SELECT FROM ad_user WHERE ad_user_id = person_id) THEN
		PERFORM fail('undefined_object', format('person_id %s is no user of the ERP', person_id),
			'Give an AD_User_ID, or leave it out for the agent''s own user.');
	END IF;
	role_id := coalesce(role_id, a.role_ids[1]);
	IF a.tables_from_role THEN
		SELECT jsonb_object_agg(t.table_name, t.reason) INTO reasons
		  FROM tables_behind_roles(a, CASE WHEN a.tables_by_role IS NULL THEN a.role_ids ELSE ARRAY[role_id] END) t;
		SELECT reasons || coalesce(jsonb_object_agg(entry_table(entry), 'added by name'::text), '{}') INTO reasons
		  FROM unnest(a.added_tables) entry;
	END IF;

	-- From here on, table_refusal(), row_rules() and masked_columns() answer as for the agent.
	PERFORM look_as(erp_schema(), coalesce(person_id, a.ad_user_id), role_id, tables_of(a, role_id), a.orgs,
					a.personal_data);

	FOR table_name, why IN SELECT tablename, table_refusal(tablename) FROM ad_table ORDER BY lower(tablename) LOOP
		row_rules := NULL;
		masks := NULL;
		IF why IS NULL THEN
			BEGIN
				row_rules := row_rules(table_name);
				masks := ARRAY(SELECT column_name || ': ' || reason FROM masked_columns(table_name, true) ORDER BY 1);
			EXCEPTION WHEN insufficient_privilege THEN
				why := SQLERRM;
			END;
		END IF;
		readable := why IS NULL;
		why := coalesce(why, reasons ->> table_name, granted);
		RETURN NEXT;
	END LOOP;
END
$$;
CALL declare_act('agent_reach');
