-- Every privilege that our roles have on the ERP's objects, besides the reader's.
--
-- They are ordinary grants.  A migration that makes a table anew loses them, as
-- does a restore without privileges, so rights/erp_grants.c makes those that are
-- missing: when an administrator acts, and when a tool finds one gone.

-- What describes the ERP rather than a business.  A tool's body can read nothing else of it.
CREATE FUNCTION dictionary_tables() RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN '{
	ad_chart, ad_chartdatasource, ad_column, ad_column_trl, ad_element_trl, ad_field, ad_field_trl, ad_infowindow,
	ad_language, ad_menu, ad_menu_trl, ad_process, ad_process_para, ad_process_trl, ad_ref_list, ad_ref_list_trl,
	ad_ref_table, ad_reportview, ad_reportview_column, ad_tab, ad_tab_trl, ad_table, ad_table_trl, ad_val_rule,
	ad_window, ad_window_trl, pa_reportcolumn, pa_reportline, pa_reportsource}'::text[];

CREATE FUNCTION erp_privileges() RETURNS TABLE (grantee text, privileges text[], relations text[])
LANGUAGE sql STABLE
BEGIN ATOMIC
	WITH inserted(tables) AS (
		SELECT '{ad_session, ad_user, ad_user_roles}' || ARRAY(SELECT lower(import_table) FROM draft_kind))
	VALUES
		('ai_gateway_tool', '{select}'::text[], dictionary_tables()),
		('ai_gateway_keeper', '{select}', dictionary_tables()),
		-- To find who an agent is to be; the check-up tries the stock passwords.
		('ai_gateway_keeper', '{select}', '{ad_client, ad_org, ad_role, ad_user, ad_user_roles}'),
		('ai_gateway_writer', '{insert}', (SELECT tables FROM inserted)),
		('ai_gateway_writer', '{select, update}', '{ad_sequence, ad_session, ad_user, ad_user_roles}'),
		('ai_gateway_writer', '{usage}', ARRAY(SELECT name || '_sq' FROM inserted, unnest(tables) name));
END;

-- A NULL relation stands for the ERP's schema itself.  What this ERP lacks is left out.
CREATE FUNCTION missing_erp_privileges() RETURNS TABLE (grantee text, privilege text, schema text, relation text)
LANGUAGE sql STABLE
BEGIN ATOMIC
	WITH erp AS (SELECT n.oid, n.nspname FROM installation i JOIN pg_namespace n ON n.nspname = i.erp_schema),
	needed AS (SELECT * FROM erp_privileges())
	SELECT DISTINCT grantee, 'usage' AS privilege, erp.nspname, NULL::name AS relname
	  FROM erp, needed WHERE NOT has_schema_privilege(grantee, erp.oid, 'USAGE')
	UNION
	SELECT grantee, privilege, erp.nspname, c.relname
	  FROM erp, needed, unnest(privileges) privilege, pg_class c
	 WHERE c.relname = ANY (relations::name[]) AND c.relnamespace = erp.oid
	   AND CASE WHEN privilege <> 'usage' THEN NOT has_table_privilege(grantee, c.oid, privilege)
				WHEN c.relkind = 'S' THEN NOT has_sequence_privilege(grantee, c.oid, privilege) END;
END;

-- It does nothing in a read-only transaction.
CREATE FUNCTION grant_erp_privileges() RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_grant_erp_privileges_sql';
