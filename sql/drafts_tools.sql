-- An agent's tools for drafts: dry runs, schemas, duplicates, the list, withdrawing, and following a half import.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
SET client_min_messages = warning;
BEGIN;
\set ON_ERROR_ROLLBACK on
ALTER SEQUENCE draft_draft_id_seq RESTART;

SELECT count(create_agent(name, 'Harbor Manager', tables => '{*}', calls_per_minute => 100000))
  FROM unnest('{regress_clerk,regress_other}'::text[]) name;
SELECT count(grant_draft(name, kind))
  FROM unnest('{regress_clerk,regress_other}'::text[]) name, unnest('{C_Order,C_BPartner}'::text[]) kind;

CREATE FUNCTION test.sale(changes jsonb DEFAULT '{}') RETURNS jsonb LANGUAGE sql
RETURN '{"AD_Org_ID": 111, "C_BPartner_ID": 1001, "IsSOTrx": "Y", "DateOrdered": "2026-03-04",
		 "lines": [{"M_Product_ID": 1005, "QtyOrdered": 2}, {"M_Product_ID": 1001, "QtyOrdered": 1}]}' || changes;
CREATE FUNCTION test.draft(document jsonb DEFAULT sale(), dry_run boolean DEFAULT NULL, agent text DEFAULT 'clerk',
						   kind text DEFAULT 'C_Order') RETURNS jsonb LANGUAGE sql
RETURN call(agent, format('ai_draft(%L, %L, dry_run => %L)', kind, document, dry_run));
CREATE FUNCTION test.duplicates(document jsonb, agent text DEFAULT 'clerk', kind text DEFAULT 'C_Order') RETURNS text
LANGUAGE sql
RETURN (SELECT coalesce(r #>> '{error,message}', jsonb_path_query_array(r, '$.warnings[*].message')::text)
		  FROM draft(document, true, agent, kind) r);
CREATE FUNCTION test.listed(arguments text DEFAULT '', agent text DEFAULT 'clerk') RETURNS text LANGUAGE sql
RETURN (SELECT concat_ws(' ', jsonb_path_query_array(r, '$.drafts[*].draft_id'),
						 jsonb_path_query_array(r, '$.drafts[*].state'), r ->> 'next_skip', r #>> '{error,message}')
		  FROM call(agent, format('ai_list_drafts(%s)', arguments)) r);
CREATE FUNCTION test.withdraw(id integer, agent text DEFAULT 'clerk') RETURNS text LANGUAGE sql
RETURN (SELECT coalesce(r ->> 'state', r #>> '{error,message}') FROM call(agent, format('ai_withdraw_draft(%s)', id)) r);
CREATE FUNCTION test.status(id integer) RETURNS text LANGUAGE sql
RETURN (SELECT concat_ws(' | ', r ->> 'state', r -> 'lines', r #>> '{record,C_Order_ID}', r -> 'import_errors',
						 left(r ->> 'note', 40), r #>> '{error,message}')
		  FROM call('clerk', format('ai_draft_status(%s)', id)) r);

-- Each kind has a schema of its own.  The list of tools has it only for a caller with one kind.
SELECT kind, r #> '{schema,required}', r #> '{schema,properties,lines,items,required}', r #> '{schema,properties,Address1}',
	   r #>> '{error,message}'
  FROM unnest('{c_order,C_BPartner,C_Invoice}'::text[]) kind, call('clerk', format('ai_draft_schema(%L)', kind)) r;
CREATE VIEW test.listed_schema AS
SELECT jsonb_path_query_first(call('other', 'ai_list_tools()'), '$.tools[*] ? (@.name == "ai_draft")')
	   #> '{input_schema,properties,document}' AS schema;
SELECT schema -> 'description', schema #> '{properties,Value}' FROM listed_schema;
SELECT revoke_draft('regress_other', 'C_BPartner');
SELECT schema = call('other', 'ai_draft_schema(''C_Order'')') -> 'schema' FROM listed_schema;
SELECT jsonb_path_query_array(call(agent, 'ai_list_tools()'), '$.tools[*].name ? (@ like_regex "draft")')
  FROM unnest('{clerk,support}'::text[]) agent;

-- A dry run says what the call would, stores nothing, and is not held to the hourly cap.
SELECT draft(dry_run => true) AS dry \gset
SELECT r -> 'state', r ?| '{draft_id,digest,lapses,page_url}', r -> 'note', (SELECT count(*) FROM draft) FROM (SELECT :'dry'::jsonb) d(r);
SELECT draft(sale('{"C_BPartner_ID": 4242}'), true) #> '{error,faults,0}';
SELECT r -> 'draft_id', r ? 'warnings', r - '{draft_id,digest,state,lapses,note}'::text[] = :'dry'::jsonb - '{state,note}'::text[] FROM draft() r;
SAVEPOINT uncapped;
SELECT alter_agent('regress_clerk', drafts_per_hour => 1) IS NULL;
SELECT draft() #>> '{error,message}', draft(dry_run => true) ->> 'state';
ROLLBACK TO uncapped;

-- With a console, a stored draft has a page.
SAVEPOINT unannounced;
SELECT create_portal('regress_desk') IS NULL;
UPDATE portal SET public_url = 'https://ai.example', announced = clock_timestamp() WHERE name = 'regress_desk';
SELECT draft(dry_run => true) ? 'page_url', call('clerk', 'ai_draft_status(1)') ->> 'page_url',
	   call('clerk', 'ai_list_drafts()') #>> '{drafts,0,page_url}';
SELECT r ->> 'page_url' FROM draft() r;
ROLLBACK TO unannounced;
ALTER SEQUENCE draft_draft_id_seq RESTART WITH 2;

-- Release 1.0's arguments keep their places.
SELECT call('other', format('ai_draft(''C_Order'', %L, ''key'', 102, NULL, NULL)', sale('{"C_BPartner_ID": 1002}'))) -> 'draft_id';

-- A draft is like a pending one of the same caller's, whatever the order of its lines, within 14 days.
SELECT draft(dry_run => true) -> 'warnings';
SELECT changes, duplicates(sale(changes)) FROM (VALUES
	(jsonb '{"Description": "Again", "lines": [{"M_Product_ID": 1001, "QtyOrdered": "1.0"}, {"M_Product_ID": 1005, "QtyOrdered": 2}]}'),
	('{"DateOrdered": "2026-03-18"}'), ('{"DateOrdered": "2026-03-19"}'), ('{"C_BPartner_ID": 1002}'),
	('{"lines": [{"M_Product_ID": 1005, "QtyOrdered": 2}]}'),
	('{"lines": [{"M_Product_ID": 1005, "QtyOrdered": 1}, {"M_Product_ID": 1001, "QtyOrdered": 2}]}')) v(changes);
SELECT duplicates(sale(), 'other');

-- Or like a record that the caller can see, and that stands.
SAVEPOINT untouched;
UPDATE C_Order SET C_BPartner_ID = 1001, IsSOTrx = 'Y', DateOrdered = '2026-02-18' WHERE C_Order_ID = 10001;
UPDATE C_OrderLine SET C_Order_ID = 10002 WHERE C_Order_ID = 10001;
UPDATE C_OrderLine SET C_Order_ID = 10001, AD_Org_ID = 111, M_Product_ID = product, QtyOrdered = quantity
  FROM (VALUES (0, 1001, 1.00), (1, 1005, 2)) v(n, product, quantity)
 WHERE C_OrderLine_ID = (SELECT C_OrderLine_ID FROM C_OrderLine ORDER BY 1 LIMIT 1 OFFSET n);
SAVEPOINT ordered;
SELECT duplicates(sale(), 'other'), duplicates(sale('{"DateOrdered": "2026-03-05"}'), 'other'),
	   duplicates(sale('{"lines": [{"M_Product_ID": 1005, "QtyOrdered": 2}]}'), 'other');
UPDATE C_Order SET DocStatus = 'VO' WHERE C_Order_ID = 10001;
SELECT duplicates(sale(), 'other');
ROLLBACK TO ordered;
INSERT INTO AD_Record_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, Record_ID, IsExclude) VALUES (10, 102, 259, 10001, 'Y');
SELECT duplicates(sale(), 'other');
ROLLBACK TO ordered;
SELECT close_table('C_OrderLine') IS NULL;
SELECT duplicates(sale(), 'other');
ROLLBACK TO ordered;
UPDATE C_BPartner SET Name = 'Elm & Ash, Ltd.' WHERE C_BPartner_ID = 1001;
SELECT duplicates(jsonb_build_object('Value', 'NEW', 'Name', name), kind => 'C_BPartner')
  FROM unnest('{"elm  ash LTD","Elm Ltd."}'::text[]) name;
SELECT add_mask('C_BPartner', 'Name') IS NULL;
SELECT duplicates('{"Value": "NEW", "Name": "Elm & Ash, Ltd."}', kind => 'C_BPartner');
ROLLBACK TO ordered;

-- The list, and withdrawing, are of one's own drafts.
SELECT draft() -> 'draft_id' FROM generate_series(1, 2);
SELECT listed(), listed(agent => 'other'), listed('top => 2'), listed('top => 2, skip => 2');
SELECT withdraw(1, 'other'), withdraw(99);
SELECT call('clerk', 'ai_check_tool(''ai_withdraw_draft'', ''{"draft_id": 1}'')') -> 'allowed', status(1);
SELECT withdraw(1), withdraw(1), status(1);
SELECT approve_draft(draft_id, digest) FROM draft WHERE draft_id = 1;
SELECT approve_draft(draft_id, digest) IS NOT NULL FROM draft WHERE draft_id = 3;
SELECT withdraw(3), listed(), listed('pending_only => true');
UPDATE draft SET lapses = now() WHERE draft_id = 4;
SELECT withdraw(4), duplicates(sale());
SAVEPOINT own;
UPDATE draft SET person_id = 102 WHERE draft_id = 1;
UPDATE draft SET ad_role_id = 103 WHERE draft_id = 4;
SELECT listed(), withdraw(1);
UPDATE draft SET ad_role_id = 103 WHERE draft_id = 3;
SELECT duplicates(sale());
ROLLBACK TO own;

-- A draft that is approved between the tool's check and its write stays approved.
SET LOCAL search_path = ai_gateway_internal;
SELECT store_withdraw_draft('3');
ROLLBACK TO own;

-- An import that stops at a line keeps the header and the earlier lines, and writes no message.
SELECT found_as, import_ids[1] AS first, import_ids[2] AS second FROM draft WHERE draft_id = 3 \gset
SELECT status(3);
UPDATE C_Order SET DocumentNo = :'found_as', DocStatus = 'DR' WHERE C_Order_ID = 10001;
SELECT status(3);
UPDATE I_Order SET I_IsImported = 'Y', C_Order_ID = 10001 WHERE I_Order_ID = :first;
SELECT status(3), listed('top => 1, skip => 1');
SAVEPOINT half;
DELETE FROM I_Order WHERE I_Order_ID = :first;
SELECT status(3);
ROLLBACK TO half;
UPDATE C_OrderLine SET C_Order_ID = 10002 WHERE C_Order_ID = 10001 AND M_Product_ID = 1001;
SAVEPOINT short;
DELETE FROM I_Order WHERE I_Order_ID = :first;
SELECT status(3);
INSERT INTO AD_Record_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, Record_ID, IsExclude) VALUES (10, 102, 259, 10001, 'Y');
SELECT status(3);
ROLLBACK TO short;
DELETE FROM I_Order WHERE I_Order_ID = :second;
SELECT status(3);
DELETE FROM I_Order;
SELECT status(3);
ROLLBACK TO half;

-- A whole import is followed by the id in its rows, and when they are gone, by the change log.
UPDATE I_Order SET I_IsImported = 'Y', C_Order_ID = 10001;
SELECT status(3);
UPDATE C_Order SET DocumentNo = 'SO-9', DocStatus = 'CO' WHERE C_Order_ID = 10001;
SELECT status(3), duplicates(sale());
DELETE FROM I_Order;
SELECT status(3);
INSERT INTO AD_ChangeLog (AD_ChangeLog_ID, AD_Session_ID, AD_Client_ID, AD_Org_ID, AD_Table_ID, AD_Column_ID, Record_ID, OldValue, NewValue, Created)
SELECT 999999, 1, 10, 111, 259, AD_Column_ID, 10001, :'found_as', 'SO-9', now()
  FROM AD_Column WHERE AD_Table_ID = 259 AND ColumnName = 'DocumentNo';
SELECT status(3);
SAVEPOINT logged;
UPDATE AD_ChangeLog SET AD_Client_ID = 0 WHERE AD_ChangeLog_ID = 999999;
SELECT status(3);
ROLLBACK TO logged;
UPDATE AD_ChangeLog SET Created = Created - interval '3 days' WHERE AD_ChangeLog_ID = 999999;
SELECT status(3);
ROLLBACK TO logged;
INSERT INTO AD_Record_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, Record_ID, IsExclude) VALUES (10, 102, 259, 10001, 'Y');
SELECT status(3);
ROLLBACK TO logged;
SELECT add_mask('C_Order', 'DocumentNo') IS NULL;
SELECT status(3);
ROLLBACK;
