-- The page of an answer, for the person who asked.
--
-- No rows are stored.  The audit has the question, and the console asks it again as an ordinary call with the
-- browser's token.  So the gate applies today's rules, limits and grants, and audits the reading.  The functions here
-- tell people only what they have sent themselves.  gate/envelope.c writes the link.

-- The calls that have a page: those of a published query, or of a tool that is declared with one, made with a token.
CREATE FUNCTION page_title(call AIG_QueryAudit) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN call.aig_querystatus = 'Success' AND call.aig_clientname IS NOT NULL THEN coalesce(
	(SELECT page FROM tool WHERE name = call.aig_tool),
	(SELECT split_part(comment, E'\n', 1) FROM published_query WHERE name = call.aig_tool)) END;

-- Waits until the worker has moved what it can from the journal into the audit table.
CREATE FUNCTION await_journal() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_await_journal';

-- Another's answer is missed just as one that never was, by the same steps.
CREATE FUNCTION own_answer(me sign_in, audit_id text) RETURNS AIG_QueryAudit
LANGUAGE plpgsql AS $$
DECLARE
	id		uuid := substring(audit_id FROM '^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$')::uuid;
	asked	ai_gateway.aig_queryaudit;
BEGIN
	FOR attempt IN 1..2 LOOP
		SELECT * INTO asked FROM ai_gateway.aig_queryaudit a
		 WHERE a.aig_queryaudit_uu = id AND a.createdby = me.ad_user_id;
		EXIT WHEN FOUND OR id IS NULL OR attempt = 2 OR (journal_status()).waiting_files = 0;
		PERFORM await_journal();	-- a call that was read-only or rolled back has no row until then
	END LOOP;
	IF page_title(asked) IS NULL THEN
		PERFORM fail('no_data_found', 'this answer was not found',
			'Only the person who asked can open an answer. If you asked a moment ago, reload the page.');
	END IF;
	IF was_erased_from(asked) THEN
		PERFORM fail('no_data_found', 'a text has been erased from the question behind this answer',
			'It can no longer be repeated. Ask the AI again.');
	END IF;
	RETURN asked;
END
$$;

-- The arguments that say what was asked.  A "top" of 0 is a filler, whose fellows the audit may lack (gate/fillers.c).
CREATE FUNCTION question_of(call AIG_QueryAudit) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN call.aig_tool = 'ai_secure_query'
			THEN jsonb_build_object('sql', call.aig_querysql, 'params', call.aig_params)
			ELSE call.aig_params - 'role_id' - CASE WHEN call.aig_params -> 'top' = '0' THEN 'top' ELSE '' END END;

-- For ai_call_tool.  The audit does not keep a query's max_rows, so it gets as many as the role allows.
CREATE FUNCTION arguments_to_repeat(call AIG_QueryAudit) RETURNS jsonb
LANGUAGE sql STABLE
RETURN question_of(call) || jsonb_build_object('role_id', call.ad_role_id)
	|| CASE call.aig_tool WHEN 'ai_secure_query' THEN jsonb_build_object(
			'max_rows', 2147483647,
			'purpose', concat_ws(': ', 'Read again', regexp_replace(call.aig_querypurpose, '^Read again: ', '')))
			ELSE '{}' END;

-- An argument as a person reads it: a list without brackets, and a string without quotes.
CREATE FUNCTION argument_in_words(value jsonb) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE jsonb_typeof(value)
	WHEN 'array' THEN (SELECT string_agg(coalesce(item, 'null'), ', ') FROM jsonb_array_elements_text(value) item)
	ELSE value #>> '{}' END;

-- A measure is given no purpose, but its arguments say as much: "sales by org".
CREATE FUNCTION purpose_of(call AIG_QueryAudit) RETURNS text
LANGUAGE sql STABLE
RETURN CASE call.aig_tool
	WHEN 'ai_secure_query' THEN nullif(btrim(call.aig_querypurpose), '')
	WHEN 'ai_measure' THEN translate(concat_ws(' by ', argument_in_words(call.aig_params -> 'measures'),
											   nullif(argument_in_words(call.aig_params -> 'by'), '')), '_', ' ')
	END;

-- By the name of a key column in lower case, the link to which its value can be added.  They are the columns of the
-- tables that the call read which are named after a table with a window, so a link names no table that its column
-- does not.
CREATE FUNCTION key_links(call AIG_QueryAudit) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN json_strip_nulls(json_object_agg(lower(t.tablename) || '_id', zoom_url(t.tablename, call.ad_client_id)))
	  FROM ad_table t
	 WHERE t.ad_window_id IS NOT NULL AND t.isactive = 'Y' AND t.isview = 'N'
	   AND upper(t.tablename) || '_ID' IN (
			SELECT upper(c.columnname) FROM ad_table source JOIN ad_column c USING (ad_table_id)
			 WHERE upper(source.tablename) = ANY (string_to_array(upper(call.aig_tablesaccessed), ', ')));
END
$$;

-- "arguments" is JSON as text, so that the program passes on every digit.  "may_export" only hides a button.
CREATE FUNCTION portal_answer(token text, audit_id text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
	asked		ai_gateway.aig_queryaudit := own_answer(sign_in_of(token, 'console'), audit_id);
	is_query	boolean := asked.aig_tool = 'ai_secure_query';
BEGIN
	RETURN json_build_object(
		'audit_id', asked.aig_queryaudit_uu, 'title', page_title(asked), 'tool', asked.aig_tool,
		'created', date_trunc('second', asked.created), 'client', asked.aig_clientname, 'role_id', asked.ad_role_id,
		'role', (SELECT name FROM ad_role WHERE ad_role_id = asked.ad_role_id),
		'may_export', (SELECT iscanexport = 'Y' AND iscanreport = 'Y' FROM ad_role WHERE ad_role_id = asked.ad_role_id),
		'purpose', purpose_of(asked),
		'sql', CASE WHEN is_query THEN asked.aig_querysql END,
		'rows_given', CASE WHEN is_query AND asked.aig_truncated THEN asked.aig_rowcount END,
		'terms', ARRAY(SELECT json_build_object('name', key, 'value', words)
						 FROM jsonb_each(question_of(asked)), argument_in_words(value) words
						WHERE words <> '' AND NOT (is_query AND key = 'sql') ORDER BY key),
		'arguments', arguments_to_repeat(asked)::text,
		'links', key_links(asked));
END
$$;
CALL declare_portal_act('portal_answer');
