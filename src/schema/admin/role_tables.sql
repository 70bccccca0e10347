-- The tables that an agent gets when none are named.
--
-- The ERP restricts most roles through their windows, of which SQL knows nothing.

-- Accounting facts, and the views that read them.
CREATE FUNCTION accounting_facts() RETURNS SETOF oid
LANGUAGE sql STABLE AS $$
	WITH RECURSIVE facts(relid) AS (
		SELECT to_regclass(quote_ident(lower(tablename)))::oid FROM ad_table WHERE tablename ILIKE 'Fact\_%'
		UNION
		SELECT r.ev_class
		  FROM facts JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = relid
		  JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid)
	SELECT relid FROM facts WHERE relid IS NOT NULL
$$;

-- What lies behind a role's windows, info windows and reports, each table with
-- the first reason found.  A policy for the role must have been chosen.
CREATE FUNCTION tables_behind(role_id integer) RETURNS TABLE (table_name text, reason text)
LANGUAGE sql STABLE AS $$
	WITH permitted AS MATERIALIZED (
		SELECT ad_table_id, tablename FROM ad_table
		 WHERE isactive = 'Y' AND table_refusal(tablename) IS NULL
		   AND ((SELECT isshowacct = 'Y' FROM ad_role WHERE ad_role_id = role_id)
				OR to_regclass(quote_ident(lower(tablename))) NOT IN (SELECT accounting_facts()))),
	shown AS MATERIALIZED (
		SELECT DISTINCT ON (ad_table_id) ad_table_id, tablename, reason
		  FROM (SELECT tab.ad_table_id, 1, 'window ' || w.name
				  FROM ad_window w JOIN tabs_for_role() tab USING (ad_window_id)
				 WHERE w.isactive = 'Y' AND can_open('window', w.ad_window_id::integer)
				UNION ALL
				SELECT t.ad_table_id, 2, 'info window ' || i.name
				  FROM ad_infowindow i, regexp_split_to_table(upper(i.fromclause), '\W+') word
				  JOIN ad_table t ON upper(t.tablename) = word
				 WHERE i.isactive = 'Y' AND can_open('infowindow', i.ad_infowindow_id::integer)
				UNION ALL
				SELECT v.ad_table_id, 3, 'report ' || p.name
				  FROM ad_process p JOIN ad_reportview v USING (ad_reportview_id)
				 WHERE p.isactive = 'Y' AND can_open('process', p.ad_process_id::integer)
			   ) source(ad_table_id, rank, reason)
		  JOIN permitted USING (ad_table_id)
		 ORDER BY ad_table_id, rank, reason),
	reached(tablename, rank, reason) AS (
		SELECT tablename, 1, reason FROM shown
		UNION ALL
		SELECT CASE WHEN is_list(c.ad_reference_id) THEN 'AD_Ref_List'
					ELSE referenced_table(c.columnname, c.ad_reference_id, c.ad_reference_value_id) END,
			   2, format('referenced by %s.%s', s.tablename, c.columnname)
		  FROM shown s JOIN ad_column c USING (ad_table_id)
		 WHERE c.isactive = 'Y')
	SELECT DISTINCT ON (p.tablename) p.tablename, candidate.reason
	  FROM reached r,
		   LATERAL (VALUES (r.tablename, r.rank, r.reason),
						   (r.tablename || '_Trl', 3, 'translates ' || r.tablename)) candidate(tablename, rank, reason)
	  JOIN permitted p ON upper(p.tablename) = upper(candidate.tablename)
	 WHERE r.tablename IN (SELECT tablename FROM permitted)
	 ORDER BY p.tablename, candidate.rank, candidate.reason
$$;

-- The same for all of an agent's roles.
CREATE FUNCTION default_tables(a agent) RETURNS TABLE (table_name text, reason text)
LANGUAGE plpgsql AS $$
DECLARE
	role_id	integer;
	reasons	jsonb := '{}';
BEGIN
	FOREACH role_id IN ARRAY a.role_ids LOOP
		PERFORM look_as(erp_schema(), a.ad_user_id, role_id, '{*}', NULL);
		SELECT coalesce(jsonb_object_agg(t.table_name, t.reason), '{}') || reasons INTO reasons
		  FROM tables_behind(role_id) t;
	END LOOP;
	RETURN QUERY SELECT * FROM jsonb_each_text(reasons);
END
$$;
