-- Which drafts a person in the console may see.
--
-- A draft is "in view" if the rows that it would make would be.  All here runs through the gate, as that person.

-- The tables that a draft would add rows to, of those that a validation rule reads.  Their rows of today do not tell.
CREATE FUNCTION drafted_tables_in(condition text, kind text) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
	SELECT t FROM unnest(ARRAY[kind, line_table(kind)]) t WHERE condition ~* ('\m' || t || '\M(?!"?\s*\.)')
$$;

-- Would this table show the caller such a row?  "cells" has its values, by column in lower case.  In doubt, no.
CREATE FUNCTION would_be_visible(kind text, table_name text, cells jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
	f				record;
	has_conditions	boolean := false;
BEGIN
	FOR f IN SELECT * FROM row_filters(table_name) LOOP
		IF f.condition IS NULL THEN
			CONTINUE WHEN coalesce((cells ->> f.column_name)::numeric = ANY (f.ids), false) <> f.excludes;
		ELSE
			has_conditions := true;
			CONTINUE WHEN NOT EXISTS (SELECT FROM drafted_tables_in(f.condition, kind));
		END IF;
		RETURN false;
	END LOOP;
	IF NOT has_conditions THEN
		RETURN true;
	END IF;

	-- The query path refuses a rule that is not one expression.
	PERFORM run_query(format('SELECT FROM %s WHERE false', sql_name(table_name)), NULL, 1);
	RETURN meets_validation_rules(table_name, cells) IS TRUE;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception OR feature_not_supported THEN
	RETURN false;
END
$$;

-- What the caller's validation rules name, and a draft of this kind may lack.  It follows from the rules alone, and so
-- tells nothing of any draft.
CREATE FUNCTION unjudged_needs(kind text) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
	WITH rule AS (
		SELECT t, f.condition
		  FROM unnest(ARRAY[kind, line_table(kind)]) t,
			   row_filters(CASE WHEN t IS NULL THEN NULL WHEN table_refusal(t) IS NULL THEN t END) f)
	SELECT t || '.' || attname
	  FROM rule JOIN pg_attribute ON attrelid = to_regclass(sql_name(t))
	 WHERE attname::text = ANY (regexp_split_to_array(lower(condition), '\W+'))
	   AND attname NOT IN ('ad_client_id', 'createdby', 'isactive', 'grandtotal')
	   AND NOT EXISTS (
			SELECT FROM ai_gateway.draft_field f
			 WHERE f.kind = unjudged_needs.kind AND (f.is_mandatory OR is_resolved(f))
			   AND lower(f.lands_in) IN (lower(t) || '.' || attname,
										 lower(f.kind) || '.' || substring(attname FROM '.*_id$')))
	UNION
	SELECT 'the rows of ' || drafted_tables_in(condition, kind) FROM rule
$$;

CREATE FUNCTION draft_org(d draft) RETURNS integer
LANGUAGE sql STABLE
RETURN jsonb_path_query_first(d.reading, '$[*] ? (@.field == "AD_Org_ID" && !exists(@.line)).value')::integer;

-- A line has the header's references too, as the ERP copies the org and the partner to it.
CREATE FUNCTION is_in_view(d draft) RETURNS boolean
LANGUAGE sql STABLE AS $$
	WITH cell AS (
		SELECT split_part(f.lands_in, '.', 1) AS table_name, lower(split_part(f.lands_in, '.', 2)) AS name,
			   e.line, e.value
		  FROM unnest(entries_of(d)) e JOIN ai_gateway.draft_field f ON (f.kind, f.name) = (d.kind, e.field)),
	common(cells) AS (
		SELECT jsonb_object_agg(name, value) || jsonb_strip_nulls(jsonb_build_object(
				'ad_client_id', d.ad_client_id, 'createdby', d.ad_user_id, 'isactive', 'Y',
				'grandtotal', d.appraisal -> 'total'))
		  FROM cell WHERE table_name = d.kind AND name LIKE '%\_id'),
	made AS (SELECT table_name, jsonb_object_agg(name, value) AS cells FROM cell GROUP BY table_name, line)
	SELECT bool_and(CASE WHEN table_refusal(table_name) IS NOT NULL THEN table_name <> d.kind
						 ELSE would_be_visible(d.kind, table_name, common.cells || made.cells) END)
	  FROM made, common
$$;

-- The drafts that were made for the caller, or are of a kind that their role approves.  See may_review() too.
CREATE FUNCTION drafts_for_caller() RETURNS SETOF draft
LANGUAGE sql STABLE AS $$
	SELECT d.* FROM this_call() call JOIN ai_gateway.draft d USING (ad_client_id)
	 WHERE d.person_id = call.person_id
		OR d.kind IN (SELECT g.kind FROM ai_gateway.approval_grant g WHERE g.agent_id = call.agent_id)
$$;

-- People have seen what they had drafted in the role that they have now.
CREATE FUNCTION may_review(d draft) RETURNS boolean
LANGUAGE sql STABLE
RETURN (SELECT CASE WHEN (d.person_id, d.ad_role_id) = (call.person_id, call.ad_role_id) THEN true
					ELSE is_in_view(d) END FROM this_call() call);
