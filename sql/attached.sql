-- What is attached to a record is closed, since its own row does not say who may see that record.
\pset tuples_only
\pset format unaligned
BEGIN;
-- The accountant may not see partner 1007.
INSERT INTO ad_postit (ad_postit_id, ad_client_id, ad_table_id, record_id, text) VALUES (1, 10, 291, 1007, 'secret');
SELECT ask('accountant', 'SELECT Text FROM AD_PostIt');
SELECT ask('accountant', 'SELECT Name FROM AD_Image');
SELECT open_table('AD_Image');
SELECT ask('accountant', 'SELECT Name FROM AD_Image');

-- A workflow's row is open, but not its summary of the document.
CREATE TABLE adempiere.ad_wf_process AS SELECT 10::numeric AS ad_client_id, 'OS' AS wfstate, 'secret total' AS textmsg;
INSERT INTO ad_table (ad_table_id, tablename, name, accesslevel) VALUES (645, 'AD_WF_Process', 'Workflow', '7');
SELECT ask('accountant', 'SELECT WFState, TextMsg FROM AD_WF_Process');
ROLLBACK;
