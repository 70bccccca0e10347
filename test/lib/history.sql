-- Some use of the gateway on the sample ERP, which leaves values in the columns
-- of its tables and adds no user to the ERP.  Prints, as JSON, what History.pm
-- needs to know about it later.
\set ON_ERROR_STOP on
\set QUIET on
\o /dev/null
SET search_path = ai_gateway, adempiere;
SET client_min_messages = error;

-- Agents, and an archive that has been dropped.
SELECT create_agent('clerk', 'Harbor Manager', ad_user => '102', tables => '{*}', expires => NULL, rows_per_day => 100000);
SELECT create_agent('seller', 'North Sales', ad_user => '103', expires => NULL);
SELECT create_agent('retired', 'South Sales', ad_user => '104');
SELECT archive_audit(now()) ->> 'table' AS dropped \gset
DROP TABLE :dropped;

-- An archive that stays.  A name will be erased from it.
SET SESSION AUTHORIZATION clerk;
SELECT ai_secure_query($$SELECT 'Ida Quill'$$, purpose => 'archived');
RESET SESSION AUTHORIZATION;
SELECT archive_audit(now()) ->> 'table' AS archive \gset

SELECT revoke_agent('retired');
SELECT add_person('seller', 'General Manager') ->> 'key' AS person_key \gset
SELECT create_agent('analyst', 'North Sales', ad_user => '103', other_roles => '{Field Sales}', expires => NULL, orgs => '{111}',
					tools => '{ai_secure_query}', bytes_per_day => 1000000, time_per_day => '1 hour');
SELECT alter_agent('analyst', add_tables => '{AD_User}', remove_tables => '{C_Order}', personal_data => 'pseudonyms');
SELECT rotate_password('analyst', overlap => '1 day');

-- What an administrator adds.
SELECT add_mask('C_BPartner', 'Name'), close_table('C_Payment'), refuse_function('invoiceOpen');
SELECT classify_column('AD_User', 'Description', 'name'), record_reads('C_BPartner');
SELECT set_erp_url('https://erp.example/webui/');
SELECT add_term('regulars', 'C_BPartner', filter => $$IsCustomer = 'Y'$$);
SELECT publish_query('orders', 'How many orders there are.', 'SELECT count(*) FROM C_Order');
SELECT add_measure('orders_taken', 'How many orders there are.',
				   'SELECT DateOrdered AS day, C_BPartner_ID, 1 AS amount FROM C_Order', kind => 'flow', unit => 'quantity');
SELECT add_dimension('customer_key', 'The partner''s search key.', 'c_bpartner_id',
					 'SELECT C_BPartner_ID, Value AS label FROM C_BPartner');
CREATE ROLE alpine_auditor LOGIN IN ROLE ai_gateway_auditor;
SELECT confine_auditor('alpine_auditor', 'Alpine Cycles');
INSERT INTO audit_pass VALUES (repeat('0', 64), 'a former auditor', 0, true, '2999-01-01');

INSERT INTO draft_kind
VALUES ('M_Product', 'I_Product', 'Value', 'A kind of our own.'),
	   ('C_Payment', 'I_Payment', 'DocumentNo', 'Our own, in place of the stock kind.');
INSERT INTO draft_field (kind, name, position, lands_in, default_value, excludes, condition, condition_reads, preference,
						 description, default_sql, must_resolve, also_sets)
VALUES ('M_Product', 'Name', 1, 'M_Product.Name', '"New"', NULL, NULL, NULL, NULL, NULL, NULL, false, '{Description}'),
	   ('M_Product', 'C_UOM_ID', 2, 'M_Product.C_UOM_ID', NULL, 'X12DE355', $$r.IsActive = 'Y'$$, '{C_UOM}', 'r.Name',
		'An active unit.', '{100}', true, NULL);
INSERT INTO draft_rule (kind, name, effect, field, query, needs, searches)
VALUES ('M_Product', 'its name', 'unusual', 'Name', 'SELECT NULL, Name FROM header', '{M_Product.Name}', '{M_Product}');
SELECT grant_draft('clerk', 'C_BPartner');
SELECT grant_draft('seller', 'C_Order', fields => '{Description}');

-- An agent's calls.
SET SESSION AUTHORIZATION clerk;
SELECT ai_secure_query('SELECT ?, ?', E'["\u00e9\\t\\\\", 1.50]', purpose => E'two\nlines');
SELECT ai_secure_query('TABLE C_Payment');
SELECT ai_secure_query($$SELECT 'Ida Quill'$$, purpose => 'erased');
SELECT ai_secure_query('SELECT Name FROM C_BPartner WHERE C_BPartner_ID = 1002', purpose => 'recorded');
SELECT ai_secure_query('SELECT sum(GrandTotal) FROM C_Order JOIN C_OrderLine USING (C_Order_ID)', purpose => 'warned');
SELECT ai_set_window_context(1, 'Sales Order', record_id => 10001, filter => 'IsSOTrx eq true', selection => '{10001}',
							 session => ai_open_session(context => '{"ticket": 4711}') ->> 'session');
SELECT ai_close_session(ai_open_session() ->> 'session');
SELECT ai_draft('C_BPartner', '{"Value": "elm", "Name": "Elm Yard"}') ->> 'digest' AS digest \gset
SELECT ai_draft('C_BPartner', '{"Value": "fir", "Name": "Fir Yard"}', 'a key') ->> 'digest' AS to_approve \gset
SELECT ai_draft('C_BPartner', '{"Value": "yew", "Name": "Yew Yard"}') ->> 'digest' AS to_reject \gset
SELECT ai_withdraw_draft((ai_draft('C_BPartner', '{"Value": "oak", "Name": "Oak Yard"}') ->> 'draft_id')::integer);
SET SESSION AUTHORIZATION analyst;
SELECT ai_secure_query('SELECT Name FROM AD_User WHERE AD_User_ID = 1001') #>> '{rows,0,0}' AS pseudonym \gset
RESET SESSION AUTHORIZATION;

-- People: one decides on drafts in the console, and one connects an assistant, which makes a call.
SELECT create_portal('door'), admit_role('Harbor Manager', tables => '{*}'), admit_role('South Sales', tables => '{C_Order}');
SELECT grant_draft('Harbor Manager', 'C_BPartner');
SELECT grant_approval('Harbor Manager', 'C_BPartner'), grant_approval('South Sales', 'C_Order', 5000, 'USD', four_eyes => true);
SELECT register_client('Studio', '{https://studio.example/callback}', confidential => true);
SELECT bind_identity('North Rep', 'https://login.example.com', '248289761001');
INSERT INTO invitation VALUES (104, repeat('0', 64), '2999-01-01');
INSERT INTO used_nonce VALUES ('a nonce', now());

\set console https://ai.example
\set verifier a-verifier-of-at-least-forty-three-characters
SELECT ai_gateway_internal.code_challenge_of(:'verifier') AS challenge \gset
SET SESSION AUTHORIZATION door;
SELECT portal_announce(:'console');
SELECT portal_sign_in('General Manager', 'secret-password-102') ->> 'token' AS manager \gset
SELECT portal_approve_draft(:'manager', '2', :'to_approve'), portal_reject_draft(:'manager', '3', :'to_reject', 'Not ours.');
SELECT ai_draft('C_BPartner', '{"Value": "box", "Name": "Box Yard"}', signature => :'manager');
SELECT portal_end_sign_in(:'manager');

SELECT portal_sign_in('South Rep', 'secret-password-104', address => '192.0.2.1') ->> 'token' AS token \gset
SELECT portal_register_client('{"client_name": "Helper", "redirect_uris": ["https://helper.example/callback"],
								"token_endpoint_auth_method": "none"}', '192.0.2.2') ->> 'client_id' AS client_id \gset
SELECT jsonb_build_object('client_id', :'client_id', 'redirect_uri', 'https://helper.example/callback',
						  'response_type', 'code', 'code_challenge', :'challenge', 'code_challenge_method', 'S256',
						  'grant_type', 'authorization_code', 'code_verifier', :'verifier') AS request \gset
SELECT portal_approve_authorization(:'token', :'request', :'console' || '/mcp', '104', '192.0.2.1') AS code \gset
SELECT portal_grant_tokens(:'request'::jsonb || :'code', :'console' || '/mcp') ->> 'access_token' AS access_token \gset
\set assistant :access_token ' 192.0.2.2 ' :console /mcp
SELECT ai_secure_query('SELECT DocumentNo FROM C_Order', max_rows => 1, purpose => 'in person', signature => :'assistant');
RESET SESSION AUTHORIZATION;

SELECT erase_from_audit('Ida Quill', 'She asked.');

-- A release's data is read for years.
UPDATE draft SET lapses = '2999-01-01';
UPDATE sign_in SET expires = '2999-01-01';
UPDATE token SET expires = '2999-01-01';
UPDATE agent SET old_login_ends = '2999-01-01' WHERE old_login IS NOT NULL;

\o
\pset format unaligned
\pset tuples_only on
SELECT json_build_object('head', v ->> 'head', 'archived', v -> 'archived', 'archive', :'archive',
						 'person_key', :'person_key', 'digest', :'digest', 'pseudonym', :'pseudonym',
						 'token', :'token', 'assistant', :'assistant')
  FROM verify_audit() v;
