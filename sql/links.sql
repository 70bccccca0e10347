-- Links to the ERP's web client.
\pset tuples_only
\pset format unaligned
BEGIN;
CREATE FUNCTION test.link() RETURNS text LANGUAGE sql
RETURN coalesce(call('manager', $$ai_record_context('Sales Order', 10002)$$) ->> 'url', 'none');
CREATE FUNCTION test.link_from(url text) RETURNS text LANGUAGE sql AS $$
	UPDATE AD_SysConfig SET Value = url WHERE AD_SysConfig_ID = 91;
	SELECT link();
$$;
SELECT link();

-- The tenant's address comes before System's, and another tenant's or an org's does not count.
INSERT INTO AD_SysConfig (AD_SysConfig_ID, AD_Client_ID, AD_Org_ID, Name, Value)
VALUES (90, 0, 0, 'APPLICATION_URL', 'https://system.example/webui/'),
	   (92, 20, 0, 'APPLICATION_URL', 'https://alpine.example/'),
	   (93, 10, 111, 'APPLICATION_URL', 'https://org.example/');
SELECT link();
INSERT INTO AD_SysConfig (AD_SysConfig_ID, AD_Client_ID, Name, Value) VALUES (91, 10, 'APPLICATION_URL', '');
SELECT url, link_from(url) FROM unnest(ARRAY[
	'', 'USE_HARDCODED', 'javascript:alert(1)//https://a.example', 'https://me:secret@a.example/', 'https://a.example/#x',
	'https://a.example/"><b>', 'https://a.example/) [x](y', E'https://a.example/\nx', '//a.example',
	' HTTP://[::1]:8080/webui/index.zul ', 'https://a.example/?lang=de', 'https://a.example/?']) url;

-- Ours comes before both, and is audited.
SELECT set_erp_url('https://ours.example/webui/');
SELECT link();
SELECT call('manager', format($$ai_record_context('Sales Order', record_uu => %L)$$, C_Order_UU)) ->> 'url'
  FROM C_Order WHERE C_Order_ID = 10002;
SELECT count(*) FROM AIG_QueryAudit a WHERE a::text LIKE '%set_erp_url%' AND a::text LIKE '%ours.example%';
SELECT set_erp_url(NULL);
SELECT link();
\set VERBOSITY terse
SELECT set_erp_url('erp.example.com');
ROLLBACK;
