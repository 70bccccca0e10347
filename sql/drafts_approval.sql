-- Deciding on drafts, the rows that an approval writes, and following them.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
SET client_min_messages = warning;

SELECT create_agent('regress_drafter', 'Harbor Manager', tables => '{*}', calls_per_minute => 100000) IS NULL;
SELECT count(grant_draft('regress_drafter', kind)) FROM draft_kind WHERE kind <> 'C_Payment';
CREATE ROLE regress_approver IN ROLE ai_gateway_approver;
CREATE ROLE regress_bystander IN ROLE ai_gateway_auditor;

CREATE FUNCTION test.draft(kind text DEFAULT 'C_Order', document jsonb DEFAULT '{"AD_Org_ID": 111, "C_BPartner_ID": 1001, "IsSOTrx": "Y",
	"Description": "It''s \"due\"", "lines": [{"M_Product_ID": 1005, "QtyOrdered": 2, "PriceActual": 60.10}, {"M_Product_ID": 1001, "QtyOrdered": 1}]}')
RETURNS text LANGUAGE sql RETURN call('drafter', format('ai_draft(%L, %L)', kind, document)) ->> 'draft_id';
CREATE FUNCTION test.approve(id integer) RETURNS text LANGUAGE sql
RETURN approve_draft(id, (SELECT value FROM show_draft(id) WHERE field = 'Digest'))::jsonb - 'digest';
CREATE FUNCTION test.status(id integer, agent text DEFAULT 'drafter') RETURNS jsonb LANGUAGE sql
RETURN call(agent, format('ai_draft_status(%s)', id)) - '{digest,lapses,decided,kind,draft_id}'::text[];

SELECT draft() FROM generate_series(1, 4);
SELECT status(1);
SELECT status(1, 'north') #>> '{error,message}', status(99) #>> '{error,message}';

-- Only an approver, and never an agent.
SET SESSION AUTHORIZATION regress_bystander;
SELECT count(*) FROM list_drafts();
SELECT approve_draft(1, '');
RESET SESSION AUTHORIZATION;
GRANT ai_gateway_approver TO regress_drafter;
SET SESSION AUTHORIZATION regress_drafter;
SET ROLE ai_gateway_approver;
SELECT count(*) FROM list_drafts();
SELECT approve_draft(1, '');
SELECT reject_draft(1, 'no');
SELECT ai_gateway_internal.recheck_draft('regress_north', 1, NULL, NULL);
RESET SESSION AUTHORIZATION;
REVOKE ai_gateway_approver FROM regress_drafter;

SET SESSION AUTHORIZATION regress_approver;
SELECT draft_id, state, agent, lapses - created, regexp_replace(summary, '(?<=default\) \\?")\d{4}-\d\d-\d\d', 'today') FROM list_drafts() LIMIT 1;
SELECT line, field, id, regexp_replace(value, '^\d{4}-\d\d-\d\d$', 'today') FROM show_draft(1) WHERE field <> 'Digest';
SELECT * FROM draft;

-- The digest is that of this draft, and not of an equal one.
SELECT approve_draft(1, (SELECT value FROM show_draft(2) WHERE field = 'Digest'));
SELECT approve_draft(1, NULL);
SELECT approve_draft(99, '');
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT approve(1);
ROLLBACK;
SELECT approve(1);
SELECT approve(1);
SELECT reject_draft(1, 'too late');
SELECT approve_draft(2, (SELECT ' ' || upper(value) FROM show_draft(2) WHERE field = 'Digest')) ->> 'found_as';
SELECT reject_draft(3, ' ');
SELECT reject_draft(3, 'Wrong price') ->> 'state';
SELECT approve(3);
SELECT draft_id, state FROM list_drafts();
SELECT draft_id, state FROM list_drafts(decided_too => true);
RESET SESSION AUTHORIZATION;

-- Two equal drafts have numbers of their own, so the import keeps them apart.
SELECT I_Order_ID, DocumentNo, AD_Client_ID, AD_Org_ID, (SELECT Name FROM AD_User WHERE AD_User_ID = i.CreatedBy), IsSOTrx, C_DocType_ID, C_BPartner_ID, Description,
	   M_Product_ID, QtyOrdered, PriceActual, I_IsImported, Processed, C_Order_ID, I_Order_UU IS NOT NULL
  FROM I_Order i ORDER BY 1;
SELECT CurrentNext FROM AD_Sequence WHERE Name = 'I_Order';
SELECT login, act, details - '{digest,audit_id}'::text[] FROM audit_administration WHERE act IN ('approve_draft', 'reject_draft') ORDER BY created;
SELECT r -> 'ok', r -> 'unsealed' FROM verify_audit() r;

-- What let the draft in is checked again.
BEGIN;
SAVEPOINT drafted;
\set ON_ERROR_ROLLBACK on
UPDATE draft SET document = jsonb_set(document, '{lines,0,QtyOrdered}', '200') WHERE draft_id = 4;
SELECT approve(4);
ROLLBACK TO drafted;
UPDATE draft SET lapses = now() WHERE draft_id = 4;
SELECT approve(4);
SELECT status(4), (SELECT count(*) FROM list_drafts());
ROLLBACK TO drafted;
SELECT revoke_agent('regress_drafter');
SELECT approve(4);
ROLLBACK TO drafted;
UPDATE agent SET expires = now() WHERE name = 'regress_drafter';
SELECT approve(4);
ROLLBACK TO drafted;
SELECT revoke_draft('regress_drafter', 'C_Order');
SELECT approve(4);
SELECT grant_draft('regress_drafter', 'C_Order', fields => '{Description}') IS NULL;
SELECT approve(4);
ROLLBACK TO drafted;
UPDATE AD_Window_Access SET IsReadWrite = 'N' WHERE AD_Role_ID = 102 AND AD_Window_ID = 3;
INSERT INTO AD_Record_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, Record_ID, IsExclude) VALUES (10, 102, 291, 1001, 'Y');
UPDATE M_Product SET IsActive = 'N' WHERE M_Product_ID = 1001;
SELECT approve(4);
ROLLBACK TO drafted;
UPDATE C_DocType SET DocBaseType = 'SOO', IsDefault = 'Y' WHERE C_DocType_ID = 107;
SELECT approve(4);
ROLLBACK TO drafted;
SELECT drop_agent('regress_drafter');
SELECT approve(4);
SELECT reject_draft(4, 'Its agent is gone') ->> 'state';
ROLLBACK TO drafted;

-- All rows or none.
ALTER TABLE I_Order ADD CHECK (M_Product_ID <> 1001) NOT VALID;
SELECT approve(4);
SELECT count(*), status(4) ->> 'state' FROM I_Order;
ROLLBACK TO drafted;

-- A person's draft is theirs to follow, and needs the agent to act for them still.
SELECT add_person('regress_drafter', '102') IS NULL;
UPDATE draft SET person_id = 102 WHERE draft_id = 4;
UPDATE draft SET digest = ai_gateway_internal.draft_digest(draft) WHERE draft_id = 4;
SELECT status(4) #>> '{error,message}', (SELECT value FROM show_draft(4) WHERE field = 'On behalf of');
SAVEPOINT registered;
SELECT remove_person('regress_drafter', '102');
SELECT approve(4);
ROLLBACK TO registered;
SELECT approve(4) IS NOT NULL;
ROLLBACK TO drafted;

-- The import would update a partner or a user that it finds, even one that the agent cannot see.
INSERT INTO AD_Record_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, Record_ID, IsExclude) VALUES (10, 102, 291, 1007, 'Y'), (10, 102, 114, 1007, 'Y');
SELECT draft('C_BPartner', d) FROM (VALUES (jsonb '{"Value": "BP1007", "Name": "A"}'), ('{"Value": "B", "Name": "B", "EMail": "buyer@bp1007.example"}'),
										   ('{"Value": "BP2001", "Name": "C"}'), ('{"Value": "BP2001", "Name": "D"}')) v(d);
SELECT approve(5);
SELECT approve(6);
SELECT approve(7);
SELECT approve(8);
SELECT Value, Name, AD_Org_ID, C_BPartner_ID FROM I_BPartner;
ROLLBACK TO drafted;

-- Following a draft through what the import does to its rows.
SELECT status(1), status(3);
UPDATE I_Order SET I_ErrorMsg = ' ';
SELECT status(1) ->> 'state';
UPDATE I_Order SET I_ErrorMsg = ' ERR=No Warehouse, ' WHERE DocumentNo = 'AI-1000000';
SELECT status(1), status(2) ->> 'state';
UPDATE C_Order SET DocumentNo = 'AI-1000000' WHERE C_Order_ID = 10001;
UPDATE I_Order SET I_ErrorMsg = ' ', I_IsImported = 'Y', C_Order_ID = 10001 WHERE DocumentNo = 'AI-1000000';
INSERT INTO AD_SysConfig (AD_SysConfig_ID, AD_Client_ID, Name, Value) VALUES (90, 0, 'APPLICATION_URL', 'https://erp.example/');
SELECT status(1);
UPDATE I_Order SET I_IsImported = 'Y', C_Order_ID = 10007 WHERE DocumentNo = 'AI-1000002';	-- a private one
SELECT status(2);
DELETE FROM I_Order;
SELECT status(1), status(2);
ROLLBACK;

DELETE FROM I_Order;
SELECT drop_agent('regress_drafter');
SELECT count(*) FROM draft;
DELETE FROM draft;
DROP ROLE regress_approver, regress_bystander;
DROP FUNCTION test.draft, test.approve, test.status;
