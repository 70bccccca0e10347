-- Removing a stored entry that a configuration file does not have.
--
-- A rule on a table, a column or a function is forgotten, so that the stock list decides again.  Its opposite would not
-- do: lift_mask() also lifts a stock mask.

CREATE FUNCTION remove_tables(entry jsonb) RETURNS void
LANGUAGE sql AS $$
	DELETE FROM ai_gateway.table_override WHERE table_name = entry ->> 'table';
	SELECT write_audit('forget_table_rule', entry);
$$;

CREATE FUNCTION remove_masks(entry jsonb) RETURNS void
LANGUAGE sql AS $$
	DELETE FROM ai_gateway.mask_override WHERE table_name = entry ->> 'table' AND column_name = entry ->> 'column';
	SELECT write_audit('forget_mask_rule', entry);
$$;

CREATE FUNCTION remove_classes(entry jsonb) RETURNS void
LANGUAGE sql
RETURN classify_column(entry ->> 'table', entry ->> 'column', NULL);

CREATE FUNCTION remove_recorded_tables(entry jsonb) RETURNS void
LANGUAGE sql
RETURN stop_recording_reads(entry ->> 'table');

CREATE FUNCTION remove_functions(entry jsonb) RETURNS void
LANGUAGE sql AS $$
	DELETE FROM ai_gateway.function_override
	 WHERE function_name = entry ->> 'name' AND arguments = (entry -> 'arguments')::integer;
	SELECT write_audit('forget_function_rule', entry);
$$;

-- remove_term() would take the term from its other tables too.
CREATE FUNCTION remove_terms(entry jsonb) RETURNS void
LANGUAGE sql AS $$
	DELETE FROM ai_gateway.vocabulary WHERE term = entry ->> 'term' AND table_name = entry ->> 'table';
	SELECT write_audit('remove_term', entry);
$$;

CREATE FUNCTION remove_queries(entry jsonb) RETURNS void
LANGUAGE sql
RETURN unpublish_query(entry ->> 'name');

CREATE FUNCTION remove_roles(entry jsonb) RETURNS void
LANGUAGE sql
RETURN drop_agent(entry ->> 'name');

CREATE FUNCTION remove_agents(entry jsonb) RETURNS void
LANGUAGE sql
RETURN drop_agent(entry ->> 'name');

CREATE FUNCTION remove_drafts(entry jsonb) RETURNS void
LANGUAGE sql
RETURN revoke_draft(entry ->> 'agent', entry ->> 'kind');

CREATE FUNCTION remove_approvals(entry jsonb) RETURNS void
LANGUAGE sql
RETURN revoke_approval(entry ->> 'role', entry ->> 'kind');

CREATE FUNCTION remove_measures(entry jsonb) RETURNS void
LANGUAGE sql
RETURN remove_measure(entry ->> 'name');

CREATE FUNCTION remove_dimensions(entry jsonb) RETURNS void
LANGUAGE sql
RETURN remove_dimension(entry ->> 'name');
