-- Some use of the gateway on the sample ERP, which leaves a row in each of its
-- tables and adds no user to the ERP.  Prints, as JSON, what History.pm needs
-- to know about it later.
\set ON_ERROR_STOP on
\set QUIET on
\o /dev/null
SET search_path = ai_gateway, adempiere;
SET client_min_messages = error;

SELECT create_agent('clerk', 'Harbor Manager', ad_user => '102', tables => '{*}', expires => NULL, rows_per_day => 100000);
SELECT create_agent('seller', 'North Sales', ad_user => '103', expires => NULL);
SELECT create_agent('retired', 'South Sales', ad_user => '104');
SELECT archive_audit(now()) ->> 'table' AS archive \gset
DROP TABLE :archive;

SELECT revoke_agent('retired');
SELECT add_person('seller', 'General Manager') ->> 'key' AS person_key \gset
SELECT add_mask('C_BPartner', 'Name'), close_table('C_Payment'), refuse_function('invoiceOpen');
SELECT add_term('regulars', 'C_BPartner', filter => $$IsCustomer = 'Y'$$);
SELECT publish_query('orders', 'How many orders there are.', 'SELECT count(*) FROM C_Order');
-- Release 1.0, on which this runs too, has no measures.
SELECT to_regproc('add_measure') IS NOT NULL AS has_measures \gset
\if :has_measures
SELECT add_measure('orders_taken', 'How many orders there are.',
				   'SELECT DateOrdered AS day, C_BPartner_ID, 1 AS amount FROM C_Order', kind => 'flow', unit => 'quantity');
SELECT add_dimension('customer_key', 'The partner''s search key.', 'c_bpartner_id',
					 'SELECT C_BPartner_ID, Value AS label FROM C_BPartner');
SELECT register_client('Studio', '{https://studio.example/callback}', confidential => true);
\endif
CREATE ROLE alpine_auditor LOGIN IN ROLE ai_gateway_auditor;
SELECT confine_auditor('alpine_auditor', 'Alpine Cycles');

INSERT INTO draft_kind VALUES ('M_Product', 'I_Product', 'Value', 'A kind of our own.');
INSERT INTO draft_field (kind, name, position, lands_in) VALUES ('M_Product', 'Name', 1, 'M_Product.Name');
SELECT grant_draft('clerk', 'C_BPartner');

SELECT to_regclass('draft_rule') IS NOT NULL AS has_rules \gset
\if :has_rules
INSERT INTO draft_kind VALUES ('C_Payment', 'I_Payment', 'DocumentNo', 'Our own, in place of the stock kind.');
INSERT INTO draft_rule (kind, name, effect, query) VALUES ('M_Product', 'its name', 'unusual', 'SELECT NULL, Name FROM header');
\endif

SELECT to_regproc('bind_identity') IS NOT NULL AS has_identities \gset
\if :has_identities
SELECT bind_identity('North Rep', 'https://login.example.com', '248289761001');
INSERT INTO invitation VALUES (104, repeat('0', 64), '2999-01-01');
INSERT INTO used_nonce VALUES ('a nonce', now());
\endif

\set token ''
SELECT to_regproc('admit_role') IS NOT NULL AS has_people \gset
\if :has_people
SELECT create_portal('door'), admit_role('South Sales', tables => '{C_Order}');
SELECT grant_approval('South Sales', 'C_BPartner', four_eyes => true);
INSERT INTO audit_pass VALUES (repeat('0', 64), 'a former auditor', 0, true, '2999-01-01');
SET search_path = ai_gateway_internal, ai_gateway, adempiere;
SELECT issue_token(start_sign_in(104, 'console', 'A browser', '900 years'), 'console', '900 years') AS token \gset
SET search_path = ai_gateway, adempiere;
\endif

SET SESSION AUTHORIZATION clerk;
SELECT ai_secure_query('SELECT ?, ?', E'["\u00e9\\t\\\\", 1.50]', purpose => E'two\nlines');
SELECT ai_secure_query('TABLE C_Payment');
SELECT ai_set_window_context(1, 'Sales Order', record_id => 10001, session => ai_open_session() ->> 'session');
SELECT ai_draft('C_BPartner', '{"Value": "elm", "Name": "Elm Yard"}') ->> 'digest' AS digest \gset
RESET SESSION AUTHORIZATION;

-- A release's data is read for years.
UPDATE draft SET lapses = '2999-01-01';

\o
\pset format unaligned
\pset tuples_only on
SELECT json_build_object('head', verify_audit() ->> 'head', 'person_key', :'person_key', 'digest', :'digest',
						 'token', :'token');
