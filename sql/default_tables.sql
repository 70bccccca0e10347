-- The default list of tables opens nothing that the role's windows show only in part.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
BEGIN;
SET LOCAL client_min_messages = error;
-- A list drawn while the windows showed everything, as release 1.0 drew them
INSERT INTO ad_window (ad_window_id, name) VALUES (10, 'Notice');
INSERT INTO ad_window_access (ad_client_id, ad_role_id, ad_window_id) VALUES (10, 108, 10);
INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id) VALUES (101, 10, 10, 0, 'Notice', 389);
INSERT INTO ad_note (ad_note_id, ad_client_id, ad_user_id, textmsg) VALUES (1, 10, 102, 'for the manager');
SELECT create_agent('regress_stored', 'Support') IS NULL, create_agent('regress_drawn', 'Support') IS NULL;

-- What a list drawn now has lost, and gained.
CREATE FUNCTION test.change() RETURNS text LANGUAGE sql AS $$
	SELECT alter_agent('regress_drawn', clear => '{tables}');
	SELECT concat_ws(' | ',
		'lost ' || (SELECT string_agg(t, ' ' ORDER BY t COLLATE "C") FROM unnest(old.tables) t WHERE t <> ALL (new.tables)),
		'gained ' || (SELECT string_agg(regexp_replace(t, ':.*', ':...'), ' ' ORDER BY t COLLATE "C")
						FROM unnest(new.tables) t WHERE t <> ALL (old.tables)))
	  FROM agent old, agent new WHERE old.name = 'regress_stored' AND new.name = 'regress_drawn';
$$;
CREATE FUNCTION test.change_after(statement text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE statement;
	RETURN change();
END $$;
SAVEPOINT whole;

-- Filters that rest on the user or the role, and some that do not
SELECT filter, change_after(format('UPDATE ad_tab SET whereclause = %L WHERE ad_tab_id = 101', filter))
  FROM unnest(ARRAY['AD_Client_ID = @#AD_Client_ID@', $$Created < '@#Date@'$$, $$TextMsg LIKE '%@@%'$$, 'AD_User_ID = 102',
					'AD_User_ID = @AD_User_ID@', '@#AD_Role_ID@ = 101', 'AD_User_ID = @#SalesRep_ID:0@', 'AD_User_ID = @+Boss@',
					'AD_User_ID = @#AD_User_ID.Supervisor_ID@', 'AD_User_ID = @#AD_User_ID@']) filter;
SELECT ask('drawn', 'SELECT TextMsg FROM AD_Note');

-- The stored list keeps its meaning, and the check-up tells.
SELECT ask('stored', 'SELECT TextMsg FROM AD_Note');
SELECT * FROM checkup() WHERE subject IN ('agent regress_stored', 'agent regress_drawn');

-- The table does not come in by reference, with or without the window.
UPDATE ad_column SET columnname = 'AD_Note_ID', ad_reference_id = 19 WHERE ad_table_id = 259 AND columnname = 'LineCount';
SELECT change();
DELETE FROM ad_window_access WHERE ad_window_id = 10;
SELECT change();
-- Another tab that shows all of it opens it, as does a reference if no window is personal.
SELECT change_after('UPDATE ad_tab SET whereclause = NULL WHERE ad_tab_id = 101');
ROLLBACK TO whole;
UPDATE ad_tab SET whereclause = 'AD_User_ID = @#AD_User_ID@' WHERE ad_tab_id = 101;
SELECT change_after($$INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id) VALUES (102, 10, 20, 0, 'All', 389)$$);
ROLLBACK TO whole;

-- Another window's tab does not open it if that has a filter of any kind, or a link that rows may lack.
UPDATE ad_table SET ad_window_id = 10 WHERE ad_table_id = 389;
UPDATE ad_tab SET whereclause = 'AD_User_ID = @#AD_User_ID@' WHERE ad_tab_id = 101;
INSERT INTO ad_window (ad_window_id, name) VALUES (11, 'Log');
INSERT INTO ad_window_access (ad_client_id, ad_role_id, ad_window_id) VALUES (10, 108, 11);
SELECT change_after($$INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id) VALUES (111, 11, 10, 0, 'Log', 389)$$);
SELECT change_after($$UPDATE ad_tab SET whereclause = 'TextMsg IS NULL' WHERE ad_tab_id = 111$$);
SELECT change_after($$UPDATE ad_tab SET whereclause = NULL, ad_column_id = (
	SELECT ad_column_id FROM ad_column WHERE ad_table_id = 389 AND columnname = 'AD_User_ID') WHERE ad_tab_id = 111$$);
SELECT change_after($$UPDATE ad_column SET ismandatory = 'Y' WHERE ad_table_id = 389$$);
ROLLBACK TO whole;

-- The tabs below a personal one are personal.  In a child tab, a variable is the parent record's if that has it.
SELECT change_after($$UPDATE ad_tab SET whereclause = 'CreatedBy = @SalesRep_ID@' WHERE ad_tab_id = 32$$);
SELECT change_after($$UPDATE ad_tab SET whereclause = 'CreatedBy = @AD_Role_ID@' WHERE ad_tab_id = 32$$) ~ 'C_OrderLine';
ROLLBACK TO whole;
SELECT change_after($$UPDATE ad_tab SET whereclause = 'SalesRep_ID = @#AD_User_ID@' WHERE ad_tab_id = 31$$);
ROLLBACK TO whole;

-- Info windows and reports
INSERT INTO ad_infowindow_access (ad_client_id, ad_role_id, ad_infowindow_id) VALUES (10, 108, 2);
INSERT INTO ad_process_access (ad_client_id, ad_role_id, ad_process_id) VALUES (10, 108, 2);
SELECT change();
SELECT change_after($$UPDATE ad_infowindow SET whereclause = 'b.SalesRep_ID = @#AD_User_ID@'$$) ~ 'lost RV_BPartner';
SELECT change_after($$UPDATE ad_infowindow SET whereclause = NULL, otherclause = 'HAVING @#AD_Role_ID@ = 1'$$) ~ 'lost RV_BPartner';
SELECT change_after($$UPDATE ad_process_para SET defaultvalue = '@#AD_User_ID@' WHERE ad_process_para_id = 2$$) ~ 'RV_OpenItem';
SELECT change_after($$UPDATE ad_process_para SET readonlylogic = '1=1' WHERE ad_process_para_id = 2$$) ~ 'RV_OpenItem';
UPDATE ad_process_para SET readonlylogic = NULL;
SELECT change_after($$UPDATE ad_reportview SET whereclause = 'SalesRep_ID = @#AD_User_ID@'$$) ~ 'RV_OpenItem';
ROLLBACK TO whole;

-- A customization that hides a tab, or filters it for the role.  Orders refer to the locations, and do not bring them.
INSERT INTO ad_userdef_win (ad_userdef_win_id, ad_client_id, ad_window_id, ad_role_id) VALUES (1, 10, 1, 108), (2, 10, 2, 108), (3, 10, 3, 108);
INSERT INTO ad_userdef_tab (ad_userdef_tab_id, ad_userdef_win_id, ad_tab_id) VALUES (12, 1, 12), (13, 1, 13), (22, 2, 22), (31, 3, 31);
SAVEPOINT customized;
SELECT change_after($$UPDATE ad_userdef_tab SET displaylogic = '1=2' WHERE ad_tab_id IN (12, 22)$$);
SELECT change_after($$UPDATE ad_userdef_tab SET displaylogic = NULL, whereclause = CASE ad_tab_id WHEN 12 THEN 'Name <> ''x''' END$$);
SELECT change_after('UPDATE ad_userdef_win SET ad_role_id = NULL');
ROLLBACK TO customized;

-- A hidden field's column is left out, with the table that only it refers to.
INSERT INTO ad_userdef_field (ad_userdef_field_id, ad_userdef_tab_id, ad_field_id, isdisplayed)
SELECT ad_field_id, 31, ad_field_id, 'N' FROM ad_field JOIN ad_column USING (ad_column_id)
 WHERE ad_tab_id = 31 AND columnname IN ('GrandTotal', 'C_DocType_ID', 'C_DocTypeTarget_ID', 'AD_Org_ID');
SELECT change();
SELECT ask(agent, 'SELECT DocumentNo, AD_Org_ID, GrandTotal FROM C_Order WHERE C_Order_ID = 10002') FROM unnest('{drawn,stored}'::text[]) agent;
SELECT * FROM checkup() WHERE subject IN ('agent regress_stored', 'agent regress_drawn');
-- It stays if another of the role's windows displays it, or another of the agent's roles gets it.
SAVEPOINT hidden;
INSERT INTO ad_window_access (ad_client_id, ad_role_id, ad_window_id) VALUES (10, 108, 4);
SELECT change();
ROLLBACK TO hidden;
SELECT 'C_Order' = ANY (tables) FROM create_agent('regress_both', 'Support', other_roles => '{Warehouse}') created,
	   json_to_record(created::json) a(tables text[]);
ROLLBACK;
