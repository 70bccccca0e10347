-- ai_record_history: who changed which field of a record, when, from what to what.
--
-- AD_ChangeLog is closed to queries, since it copies values out of the reach of their rules.  logged_changes() in
-- rights/erp_reads.sql reads what the caller may know of it.  Its entries then go down the query path as a parameter,
-- which gives them the names that the caller can see, and applies and counts the limits on rows and bytes.

-- The rules that decide whether a row of the table is visible.  Each is a list of ids that a column must be in or, with
-- "excludes", must not be in; or else a "condition" in SQL.  They name hidden records, so no agent may be shown them.
CREATE FUNCTION row_filters(table_name text)
RETURNS TABLE (column_name text, excludes boolean, ids numeric[], condition text)
LANGUAGE c STABLE STRICT ROWS 3
AS 'MODULE_PATHNAME', 'aig_row_filters';

-- The log has each value as Java prints it.
CREATE FUNCTION logged_value(type text, value text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN value = 'NULL' THEN NULL
			WHEN type = 'Y/N' AND value IN ('true', 'false') THEN CASE value WHEN 'true' THEN 'Y' ELSE 'N' END
			WHEN type = 'date' THEN regexp_replace(value, ' 00:00:00(\.0)?$', '')
			WHEN type = 'datetime' THEN regexp_replace(value, '\.0$', '')
			ELSE value END;

-- The same as a query would have given it.
CREATE FUNCTION shown_value(c model_column, value text) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN c.has_pseudonyms THEN concealed(logged_value(c.type, value)) ELSE logged_value(c.type, value) END;

-- Might this rule have hidden a row whose column had this logged value?  A condition cannot be tried on a row of the
-- past, so it might whenever it names the column.
CREATE FUNCTION might_hide(filtered text, excludes boolean, ids numeric[], condition text, column_name text, value text)
RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN condition IS NOT NULL THEN lower(column_name) = ANY (regexp_split_to_array(lower(condition), '\W+'))
			WHEN filtered <> lower(column_name) THEN false
			WHEN coalesce(value, 'NULL') = 'NULL' THEN NOT excludes
			WHEN value ~ '^-?[0-9]{1,18}$' THEN (value::numeric = ANY (ids)) = excludes
			ELSE true END;

-- Fails unless the caller can see the record now, and alike for a hidden and a missing one.
CREATE FUNCTION require_visible_record(table_id numeric, table_name text, record_id integer) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	keys text[] := table_keys(table_id, table_name);
BEGIN
	PERFORM require_given(record_id, 'record_id');
	IF table_pattern(table_id) = 'view' THEN
		PERFORM fail('wrong_object_type', format('%s is a view, and only tables have a history', table_name),
			'Give the table that holds the record.');
	ELSIF cardinality(keys) <> 1 OR keys[1] !~* '_ID$' THEN
		PERFORM fail('undefined_column', format('%s has no single id', table_name),
			'Only a record with an id has a history here.');
	ELSIF run_query(format('SELECT true FROM %s WHERE %s = $1', sql_name(table_name), sql_name(keys[1])),
					jsonb_build_array(record_id), 1) #> '{rows,0}' IS NULL THEN
		PERFORM fail('no_data_found', format('%s has no record %s that you may see', table_name, record_id),
			'Check the table and the id.');
	END IF;
END
$$;

-- SQL for what is displayed for the old or the new value of a change.  A value that is not of its column's type has
-- no display.
CREATE FUNCTION logged_display_sql(changed model_column[], value_sql text) RETURNS text
LANGUAGE sql STABLE
RETURN coalesce('CASE change.name ' || (
	SELECT string_agg(format('WHEN %L THEN (SELECT %s FROM (SELECT (%s)::%s AS %s) logged)',
							 c.name, display,
							 CASE c.sql_type
								WHEN 'numeric'::regtype THEN format('substring(%s, ''^[0-9]{1,18}$'')', value_sql)
								WHEN 'uuid'::regtype
								THEN format('substring(%s, ''^[0-9a-f]{8}(?:-[0-9a-f]{4}){4}[0-9a-f]{8}$'')', value_sql)
								ELSE value_sql END,
							 CASE WHEN c.sql_type = ANY ('{numeric,uuid}'::regtype[]) THEN c.sql_type::text
								  ELSE 'text' END,
							 sql_name(c.name)), ' ' ORDER BY c.position)
	  FROM unnest(changed) c, display_sql(c, 'logged') display
	 WHERE display IS NOT NULL AND c.sql_type = ANY ('{numeric,uuid,text,varchar,bpchar}'::regtype[])) || ' END',
	'NULL');

CREATE FUNCTION history_sql(changed model_column[]) RETURNS text
LANGUAGE sql STABLE
RETURN format($sql$
	SELECT change.changed, change.user_id, %s AS user_name, change.event, change.name AS "column",
		   change.old_value, change.new_value, %s AS old_display, %s AS new_display
	  FROM jsonb_to_recordset($1::text::jsonb)
		AS change(n integer, changed text, user_id integer, event text, name text, old_value text, new_value text)
	 ORDER BY change.n
$sql$, CASE WHEN table_refusal('AD_User') IS NULL THEN '(SELECT name FROM ad_user WHERE ad_user_id = change.user_id)'
			ELSE 'NULL' END,
	logged_display_sql(changed, 'change.old_value'), logged_display_sql(changed, 'change.new_value'));

CREATE FUNCTION tool_record_history(table_name text, record_id integer, top integer DEFAULT NULL,
									skip integer DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	target	record := readable_table(table_name);
	skipped	integer := greatest(skip, 0);
	page	integer := page_size(top, 50);
	changes	jsonb := logged_changes(target.name, record_id, page + 1, skipped);	-- one more shows that there are more
	names	jsonb := jsonb_path_query_array(changes, '$[*].name');
	result	json := run_query(history_sql(ARRAY(SELECT c FROM columns_of(target.id, target.name) c WHERE names ? name)),
							  jsonb_build_array(changes::text), page);
	shown	integer := (result ->> 'row_count')::integer;
BEGIN
	RETURN json_build_object(
		'table', target.name,
		'record_id', record_id,
		'url', record_url(target.name, record_id),
		'columns', result -> 'columns',
		'rows', result -> 'rows',
		'row_count', shown,
		'next_skip', CASE WHEN shown < jsonb_array_length(changes) THEN skipped::bigint + shown END,
		'note', coalesce(result ->> 'note', CASE WHEN shown = 0 AND skipped = 0 THEN
			'No change that you may see is logged. The ERP logs only the tables and roles that are set to.' END));
END
$$;

CALL declare_tool('ai_record_history', $$
	Who changed which field of a record, when, from what to what; newest first.
$$);
