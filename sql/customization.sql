-- The tenant's customizations (AD_UserDef_*) and display logic, in the tools that speak of windows and reports.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
BEGIN;
CREATE FUNCTION test.part(agent text, call text, path jsonpath) RETURNS text LANGUAGE sql
RETURN (SELECT coalesce(r #>> '{error,message}', jsonb_path_query_array(r, path)::text) FROM call(agent, call) r);
CREATE FUNCTION test.field_id(tab numeric, name text) RETURNS numeric LANGUAGE sql
RETURN (SELECT ad_field_id FROM ad_field JOIN ad_column c USING (ad_column_id) WHERE ad_tab_id = tab AND c.columnname = $2);
CREATE FUNCTION test.is_shown_if(logic text) RETURNS boolean LANGUAGE sql AS $$
	UPDATE ad_userdef_tab SET displaylogic = logic WHERE ad_tab_id = 32;
	SELECT call('manager', 'ai_describe_window(''3'')') @? '$.tabs[*] ? (@.table == "C_OrderLine")';
$$;
\set describe '$$ai_describe_window(''3'')$$'
\set record '$$ai_record_context(''3'', 10002)$$'
\set total '''strict $.**.column ? (@ == "GrandTotal")'''

-- The best match: language, then user, then role, then org.  Each row added here beats those before it.
CREATE FUNCTION test.best_after(name text, client numeric, org numeric, role numeric, person numeric, language text)
RETURNS text LANGUAGE sql AS $$
	INSERT INTO ad_userdef_win (ad_userdef_win_id, ad_window_id, name, ad_client_id, ad_org_id, ad_role_id, ad_user_id, ad_language)
	SELECT count(*) + 1, 3, $1, client, org, role, person, language FROM ad_userdef_win;
	SELECT name || ': ' || (call('south', 'ai_describe_window(''3'')') ->> 'name');
$$;
SELECT ad_user_id AS me FROM agent WHERE name = 'regress_south' \gset
SAVEPOINT plain;
SELECT best_after(name, client, org, role, person, language)
  FROM (VALUES ('System''s', 0, 0, NULL, NULL, NULL), ('another tenant''s', 20, 0, NULL, NULL, NULL),
			   ('another org''s', 10, 111, NULL, NULL, NULL), ('another role''s', 10, 0, 103, NULL, NULL),
			   ('another user''s', 10, 0, 104, 103, NULL), ('German', 10, 0, 104, NULL, 'de_DE'),
			   ('tenant', 10, 0, 0, 0, NULL), ('org', 10, 121, NULL, NULL, NULL), ('role', 10, 0, 104, NULL, NULL),
			   ('role and org', 10, 121, 104, NULL, NULL), ('user', 10, 0, NULL, :me, NULL),
			   ('user, role and org', 10, 121, 104, :me, NULL), ('language', 10, 0, NULL, NULL, 'en_US')
	   ) v(name, client, org, role, person, language);
UPDATE ad_userdef_win SET isactive = 'N' WHERE name = 'language';
SELECT part('south', $$ai_describe_window('User, Role and Org')$$, '$.id'), part('south', $$ai_describe_window('Sales Order')$$, '$.name');
SELECT call('south', 'ai_open_session(language => ''de_DE'')') ->> 'session' AS german \gset
SELECT part('south', format('ai_search_windows(''german'', session => %L)', :'german'), '$.windows[*].name');
ROLLBACK TO plain;

-- A hidden field is in no window tool, for that role alone.
INSERT INTO ad_userdef_win (ad_userdef_win_id, ad_client_id, ad_window_id, ad_role_id) VALUES (1, 10, 3, 102);
INSERT INTO ad_userdef_tab (ad_userdef_tab_id, ad_userdef_win_id, ad_tab_id) VALUES (1, 1, 31), (2, 1, 32);
INSERT INTO ad_userdef_field (ad_userdef_field_id, ad_userdef_tab_id, ad_field_id, isdisplayed, name)
VALUES (1, 1, field_id(31, 'GrandTotal'), 'N', NULL), (2, 2, field_id(32, 'PriceCost'), 'N', NULL),
	   (3, 1, field_id(31, 'DocumentNo'), NULL, 'Ticket');
SELECT call('manager', 'ai_open_session()') ->> 'session' AS s \gset
SELECT call('manager', format($$ai_set_window_context(1, '3', record_id => 10002, filter => 'id gt 0', selection => '{10002}', session => %L)$$, :'s'));
\set screen 'format(''ai_window_context(session => %L)'', :''s'')'
SELECT part(agent, :describe, :total), part(agent, :record, 'strict $.fields[*].column ? (@ == "GrandTotal")'),
	   part(agent, :record, '$.child_tabs[0].columns[*] ? (@ == "Price Cost")')
  FROM unnest('{manager,support}'::text[]) agent;
SELECT part('manager', :screen, 'strict $.** ? (@ == "Grand Total" || @ == "Ticket")');

-- Only the best match counts, and only its active rows.
SAVEPOINT hidden;
INSERT INTO ad_userdef_win (ad_userdef_win_id, ad_client_id, ad_window_id, ad_language) VALUES (2, 10, 3, 'en_US');
SELECT part('manager', :describe, :total) <> '[]';
ROLLBACK TO hidden;
UPDATE ad_userdef_tab SET isactive = 'N' WHERE ad_tab_id = 31;
SELECT part('manager', :describe, :total) <> '[]';
ROLLBACK TO hidden;

-- Display logic hides what it would hide for any record, and what rests on the user in a way that cannot be decided.
UPDATE ad_role SET predefinedcontextvariables = 'Desk=front' WHERE ad_role_id = 102;
SELECT logic, is_shown_if(logic) FROM unnest(ARRAY[
	'1=2', 'false', '@#AD_Role_ID@=103', '@#AD_Role_ID@!102', '@#AD_Role_ID@ ^ 102.0', '@IsSOTrx@=Y & 1=2', '1=1 | 1=1 & 1=2',
	'$!(@#ShowAcct@=''Y'')', '@#AD_Role_ID@<102', '@+Desk@=back,"side"', '@+Other@=Y', '@#AD_User_ID@=@SalesRep_ID@',
	'@#AD_Role_Name@~''Harbor.*''', '@SQL=SELECT 1 WHERE @#AD_User_ID@ = 1', '(@#AD_Role_ID@=102']) logic;
SELECT logic, is_shown_if(logic) FROM unnest(ARRAY[
	'', '1=1', '@#AD_Role_ID@=102', '@#AD_Role_ID@>=102', '@IsSOTrx@=N', '@#AD_Role_ID@=102 & @IsSOTrx@=N', '@IsSOTrx@=N | 1=2',
	'1=1 | (1=1 & 1=2)', '@+Desk@=back,front', '@+Other:Y@=Y', '@+Other_ID@=0', '@#Unknown@=Y', '@SQL=SELECT 1 WHERE 1=2',
	'@#AD_User_ID@=@SalesRep_ID@ | @#AD_Role_Name@=''Harbor Manager''', '1=2 &', '''open']) logic;

-- A hidden tab takes those below it along, but not those beside it.  Without its first tab, a window is gone.
INSERT INTO ad_tab (ad_tab_id, ad_window_id, seqno, tablevel, name, ad_table_id)
VALUES (33, 3, 30, 2, 'Below', 208), (34, 3, 40, 1, 'Beside', 318);
SELECT is_shown_if('1=2');
SELECT part('manager', :describe, '$.tabs[*].name'), part('manager', :record, '$.child_tabs[*].tab');
SELECT part('manager', $$ai_describe_window('3', 'Order Line')$$, '$'), part('manager', $$ai_describe_table('C_OrderLine')$$, '$.windows');
UPDATE ad_userdef_tab SET displaylogic = '1=2' WHERE ad_tab_id = 31;
SELECT part(agent, $$ai_list_tables('sales order', top => 1)$$, '$.tables[0].window') FROM unnest('{manager,support}'::text[]) agent;
SELECT part('manager', :record, '$'), part('manager', :screen, '$'), part('manager', 'ai_search_windows()', '$.windows[*].id');
ROLLBACK TO hidden;

-- The dictionary's own logic counts too, unless a customization replaces it.
UPDATE ad_field SET displaylogic = '@#ShowAcct@=Y' WHERE ad_field_id = field_id(31, 'GrandTotal');
SELECT part('support', :describe, :total);
UPDATE ad_tab SET displaylogic = '1=2' WHERE ad_tab_id = 32;
SELECT is_shown_if(NULL), is_shown_if('1=1');
ROLLBACK TO hidden;

-- A tab's filter is added to the dictionary's, and its order replaces it.
UPDATE ad_userdef_tab SET whereclause = 'C_Order.C_Order_ID <> 10002 OR 1 = 2' WHERE ad_tab_id = 31;
SELECT part('manager', :record, '$'), part('manager', :describe, '$.tabs[0].filter'), part('manager', :screen, '$.selection.rows');
SELECT part('manager', format($$ai_record_context('3', %s)$$, min(c_order_id)), '$') ~ 'no record' FROM c_order WHERE issotrx = 'N';
UPDATE ad_userdef_tab SET whereclause = CASE ad_tab_id WHEN 32 THEN 'Line <> 20' END, orderbyclause = CASE ad_tab_id WHEN 32 THEN 'Line DESC' END;
SELECT part(agent, :record, '$.child_tabs[0].rows[*][0]') FROM unnest('{manager,support}'::text[]) agent;
-- It does not stand in for a missing link to the parent.
UPDATE ad_tab SET ad_table_id = 208 WHERE ad_tab_id = 32;
SELECT part('manager', :record, '$.child_tabs[0].error');
ROLLBACK TO hidden;

-- A tab is linked by the name of its link column, even if that is another table's.
UPDATE ad_tab SET ad_column_id = (SELECT ad_column_id FROM ad_column WHERE ad_table_id = 259 AND iskey = 'Y') WHERE ad_tab_id = 32;
SELECT part('manager', :record, '$.child_tabs[0].rows[*][0]');
ROLLBACK TO hidden;

-- A tab's MaxQueryRecords, and the role's if that is lower
UPDATE ad_tab SET maxqueryrecords = 2 WHERE ad_window_id = 3;
SELECT jsonb_array_length(m -> 'rows'), m -> 'truncated', m ->> 'note' FROM jsonb_extract_path(call('manager', :screen), 'matches') m;
UPDATE ad_role SET maxqueryrecords = 1 WHERE ad_role_id = 102;
SELECT jsonb_array_length(m -> 'rows'), m ->> 'note' FROM jsonb_extract_path(call('manager', :record), 'child_tabs', '0') m;
ROLLBACK TO hidden;

-- A report's parameter takes the customized default.  Hidden or read-only, it keeps that.
INSERT INTO ad_userdef_proc (ad_userdef_proc_id, ad_client_id, ad_process_id, ad_role_id) VALUES (1, 10, 2, 102);
INSERT INTO ad_userdef_proc_parameter (ad_userdef_proc_parameter_id, ad_userdef_proc_id, ad_process_para_id, defaultvalue)
VALUES (1, 1, 2, '1001');
PREPARE partners AS
	SELECT part('manager', format($$ai_run_report('2', %L)$$, given), '$.parameters.C_BPartner_ID')
	  FROM unnest(ARRAY['{}', '{"C_BPartner_ID": 1001}', '{"C_BPartner_ID": 1003}', '{"C_BPartner_ID": null}']) given;
EXECUTE partners;
UPDATE ad_userdef_proc_parameter SET isdisplayed = 'N';
EXECUTE partners;
SELECT part(agent, $$ai_list_reports('open')$$, '$.reports[0].parameters[1].fixed') FROM unnest('{manager,north}'::text[]) agent;
UPDATE ad_userdef_proc_parameter SET isdisplayed = NULL, readonlylogic = '@#AD_Role_ID@=102';
EXECUTE partners;
-- One whose value only the ERP can compute is not dropped.
UPDATE ad_userdef_proc_parameter SET defaultvalue = '@SQL=SELECT Record_ID FROM AD_ChangeLog';
EXECUTE partners;
ROLLBACK TO hidden;

-- A draft needs a tab that the role can write in, and fields that it can enter there.
CREATE FUNCTION test.draftable(name text) RETURNS boolean LANGUAGE sql
RETURN grant_draft('regress_north', 'C_Order')::jsonb -> 'fields' ? name;
INSERT INTO ad_userdef_win (ad_userdef_win_id, ad_client_id, ad_window_id, ad_role_id) VALUES (2, 10, 3, 103);
INSERT INTO ad_userdef_tab (ad_userdef_tab_id, ad_userdef_win_id, ad_tab_id) VALUES (3, 2, 31);
SELECT draftable('Description');
INSERT INTO ad_userdef_field (ad_userdef_field_id, ad_userdef_tab_id, ad_field_id, isdisplayed) VALUES (4, 3, field_id(31, 'Description'), 'N');
SELECT draftable('Description');
UPDATE ad_userdef_field SET isdisplayed = NULL, isreadonly = 'Y' WHERE ad_userdef_field_id = 4;
SELECT draftable('Description');
UPDATE ad_userdef_tab SET isreadonly = 'Y' WHERE ad_userdef_tab_id = 3;
SELECT draftable('Description');
UPDATE ad_userdef_tab SET isreadonly = NULL, readonlylogic = '1=1' WHERE ad_userdef_tab_id = 3;
SELECT draftable('Description');
UPDATE ad_userdef_tab SET readonlylogic = NULL, displaylogic = '1=2' WHERE ad_userdef_tab_id = 3;
SELECT draftable('Description');
ROLLBACK TO hidden;

-- An ERP without the tables has no customizations.
ALTER TABLE ad_userdef_win RENAME TO gone;
SELECT part('manager', :describe, :total) <> '[]';
ROLLBACK;
