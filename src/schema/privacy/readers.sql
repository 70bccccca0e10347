-- The inventory of personal data as an administrator reads it, and who can read what is in it.
--
-- Like agent_reach(), the report asks the code that serves the agents' own calls, so it cannot differ from those.

-- Names are spelled as in the dictionary.
CREATE FUNCTION personal_data() RETURNS TABLE (class text, table_name text, column_name text, why text)
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM enter_erp();
	RETURN QUERY
	SELECT p.class, coalesce(t.tablename::text, p.table_name), coalesce(c.columnname::text, p.column_name),
		   string_agg(p.why, '; ' ORDER BY p.why)
	  FROM personal_columns() p
	  LEFT JOIN ad_table t ON lower(t.tablename) = p.table_name
	  LEFT JOIN ad_column c ON c.ad_table_id = t.ad_table_id AND lower(c.columnname) = p.column_name
	 GROUP BY 1, 2, 3 ORDER BY 1, min(p.table_name COLLATE "C"), min(p.column_name COLLATE "C");
END
$$;
CALL declare_act('personal_data');

-- A row for each agent, role and column of the inventory whose table the agent can read in that role.  What a view's
-- column shows of a class is hidden if the column is, or if all of its sources in that class are.
CREATE FUNCTION personal_data_readers(agent_name text DEFAULT NULL)
RETURNS TABLE (agent text, role_id integer, class text, table_name text, column_name text, access text)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
	only_id		integer := (SELECT (find_agent(agent_name, locking => false)).agent_id WHERE agent_name IS NOT NULL);
	inventory	jsonb;
	a			ai_gateway.agent;
	its_role	integer;
BEGIN
	PERFORM enter_erp();
	SELECT jsonb_agg(jsonb_build_object('class', p.class, 'of_table', t.tablename, 'source', p.source,
										'of_column', coalesce(c.columnname, p.column_name))) INTO inventory
	  FROM personal_columns() p
	  JOIN ad_table t ON lower(t.tablename) = p.table_name
	  LEFT JOIN ad_column c ON c.ad_table_id = t.ad_table_id AND lower(c.columnname) = p.column_name;

	FOR a IN SELECT * FROM ai_gateway.agent g
			  WHERE g.revoked IS NULL AND g.agent_id = coalesce(only_id, g.agent_id) ORDER BY g.name
	LOOP
		FOREACH its_role IN ARRAY a.role_ids LOOP
			BEGIN
				PERFORM look_as(erp_schema(), a.ad_user_id, its_role, tables_of(a, its_role), a.orgs, a.personal_data);
			EXCEPTION WHEN insufficient_privilege OR invalid_authorization_specification THEN
				RAISE NOTICE 'agent "%" is left out in role %, which it cannot take now: %', a.name, its_role, SQLERRM;
				CONTINUE;
			END;

			RETURN QUERY
			WITH listed AS (
				SELECT * FROM jsonb_to_recordset(inventory) p(class text, of_table text, of_column text, source text)),
			readable AS MATERIALIZED (
				SELECT * FROM listed
				 WHERE of_table IN (SELECT of_table FROM listed GROUP BY 1 HAVING table_refusal(of_table) IS NULL)),
			masks AS (
				SELECT lower(name || '.' || m.column_name) AS label, m.has_pseudonyms
				  FROM (SELECT lower(of_table) FROM readable
						UNION SELECT split_part(source, '.', 1) FROM readable WHERE source IS NOT NULL) tables(name),
					   masked_columns(name, or_pseudonyms => true) m)
			SELECT a.name, its_role, r.class, r.of_table, r.of_column,
				   CASE WHEN bool_or(hidden.has_pseudonyms IS NULL) THEN 'shown'
						WHEN bool_or(hidden.has_pseudonyms) THEN 'pseudonyms' ELSE 'masked' END
			  FROM readable r,
				   LATERAL (SELECT bool_and(has_pseudonyms) FROM masks
							 WHERE label IN (lower(r.of_table || '.' || r.of_column), r.source)) hidden(has_pseudonyms)
			 GROUP BY r.class, r.of_table, r.of_column
			 ORDER BY r.class, lower(r.of_table) COLLATE "C", lower(r.of_column) COLLATE "C";
		END LOOP;
	END LOOP;
END
$$;
CALL declare_act('personal_data_readers');
