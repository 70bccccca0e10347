-- Drafting: who may, what is checked, and what is stored.
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never
SET client_min_messages = warning;

-- The faults, or what was stored.
CREATE FUNCTION test.draft(agent text, kind text, document jsonb, key text DEFAULT NULL) RETURNS SETOF text LANGUAGE sql AS $$
	WITH result AS MATERIALIZED (SELECT call(agent, format('ai_draft(%L, %L, %L)', kind, document, key)) r)
	SELECT concat_ws(' ', r ->> 'status', r #>> '{error,code}', r ->> 'draft_id', r ->> 'state', CASE WHEN r -> 'repeated' = 'true' THEN 'repeated' END,
					 regexp_replace(r ->> 'summary', '(?<=default\) \\?")\d{4}-\d\d-\d\d', 'today'), CASE WHEN r #> '{error,faults}' IS NULL THEN r #>> '{error,message}' END) FROM result
	UNION ALL
	SELECT concat_ws(' | ', f ->> 'line', f ->> 'field', f ->> 'message') FROM result, jsonb_array_elements(r #> '{error,faults}') f
$$;
CREATE FUNCTION test.sale(changes jsonb DEFAULT '{}') RETURNS jsonb LANGUAGE sql
RETURN '{"AD_Org_ID": 111, "C_BPartner_ID": 1001, "IsSOTrx": "Y", "lines": [{"M_Product_ID": 1005, "QtyOrdered": 2, "PriceActual": 60}]}' || changes;
CREATE FUNCTION test.draft_tool(agent text) RETURNS jsonb LANGUAGE sql
RETURN jsonb_path_query_first(call(agent, 'ai_list_tools()'), '$.tools[*] ? (@.name == "ai_draft")');

-- Nothing until it is granted.
SELECT draft('north', 'C_Order', sale());
SELECT draft_tool('north') IS NULL;
SELECT grant_draft('regress_north', ' c_order ');
SELECT jsonb_pretty(draft_tool('north') #> '{input_schema,properties,document}'), draft_tool('north') #> '{input_schema,properties,kind}', draft_tool('north') -> 'read_only';
SELECT draft('north', 'C_Invoice', sale());
SELECT draft('north', 'M_InOut', sale());
SELECT grant_draft('regress_north', 'C_Order', fields => '{DocAction}');
SELECT grant_draft('regress_north', 'C_Order', lapses_after => '0');

SELECT regexp_replace((r - '{digest,lapses,unusual}'::text[])::text, '(?<=default\) \\?")\d{4}-\d\d-\d\d', 'today'), r ->> 'digest' ~ '^[0-9a-f]{64}$' FROM call('north', format('ai_draft(''C_Order'', %L)', sale())) r;
SELECT count(*) FROM I_Order;
SELECT a.AIG_Agent, a.AIG_Tool, a.AIG_Params -> 'document' = sale() FROM draft d JOIN AIG_QueryAudit a ON a.AIG_QueryAudit_UU = d.audit_id;

-- As models write it, it is the same request; so the key finds the first.
SELECT draft('north', 'C_Order', sale('{"DateOrdered": "2026-03-04", "DeliveryRule": "O"}'), 'one');
SELECT draft('north', 'c_order', '{"adOrgId": "111", "c_bpartner_id": 1001.0, "issotrx": true, "Date Ordered": "March 4, 2026", "Description": null,
	"SalesRep_ID": "", "deliveryRule": "complete order", "Lines": [{"m_product_id": " 1005 ", "QTYORDERED": "2.00", "PriceActual": 6e1}]}', ' one ');
SELECT draft('north', 'C_Order', sale(), 'one');
SELECT draft('north', 'C_Order', sale('{"DateOrdered": "2026-03-04", "DeliveryRule": "O", "DocAction": "CO"}'), 'one');
SELECT draft('north', 'C_Order', sale(), repeat('k', 201));
SELECT call('north', format('ai_check_tool(''ai_draft'', %L)', jsonb_build_object('kind', 'C_Order', 'document', d))) -> 'allowed'
  FROM (VALUES (sale()), (sale('{"C_BPartner_ID": 1}'))) v(d);
SELECT count(*) FROM draft;

-- Every fault at once.
SELECT draft('north', 'C_Order', jsonb_build_object('Description', repeat('x', 256)) || '{"AD_Org_ID": 110, "IsSOTrx": "maybe", "DateOrdered": "03/04/2026",
	"DeliveryRule": "Z", "C_DocType_ID": 103, "C_BPartner_Location_ID": 1002, "SalesRep_ID": "North Rep", "salesrepid": 103,
	"lines": [{"QtyOrdered": -1, "PriceActual": 0}, {"M_Product_ID": 9999999999, "QtyOrdered": "1,5", "PriceActual": [1]}, 7]}');
SELECT draft('north', 'C_Order', sale(jsonb_build_object('DateOrdered', d))) FROM unnest('{today,infinity,01/02/03,2026-02-30}'::text[]) d;
SELECT draft('north', 'C_Order', d) FROM (VALUES ('[]'), (NULL), ('{}'), (sale('{"lines": {}}')), (sale('{"lines": []}'))) v(d);
SELECT draft('north', 'C_Order', sale(jsonb_build_object('lines', array_fill(sale() #> '{lines,0}', ARRAY[n])))) FROM unnest('{200,201}'::int[]) n;
SELECT jsonb_array_length(r #> '{error,faults}'), left(r #>> '{error,message}', 60), r #>> '{error,hint}'
  FROM call('north', format('ai_draft(''C_Order'', %L)', sale(jsonb_build_object('lines', array_fill('{}'::jsonb, '{200}'))))) r;

-- Nothing completes, names or changes a record.
SELECT draft('north', 'C_Order', sale('{"DocAction": "CO", "DocStatus": "CO", "Processed": "Y", "C_Order_ID": 10001, "DocumentNo": "SO-1", "I_IsImported": "Y",
	"AD_Client_ID": 20, "CreatedBy": 100, "QtyOrdered": 1, "lines": [{"M_Product_ID": 1005, "QtyOrdered": 1, "C_OrderLine_ID": 1, "AD_Org_ID": 122}]}'));

-- A hidden row reads as a missing one: of another org, of another tenant, and none.  An inactive one is named.
SELECT draft('north', 'C_Order', sale(jsonb_build_object('C_BPartner_ID', id))) FROM unnest('{1009,2001,4242,1010}'::int[]) id;
SELECT draft('north', 'C_Order', sale(jsonb_build_object('AD_Org_ID', id))) FROM unnest('{121,201,0}'::int[]) id;

-- The role must be able to write: in the org, in the window, and in the table and column.
SELECT grant_draft('regress_' || agent, kind) IS NULL
  FROM (VALUES ('south', 'C_Order'), ('support', 'C_Order'), ('warehouse', 'C_Order'), ('trainee', 'C_Order'), ('trainee', 'C_BPartner'), ('north', 'C_BPartner')) v(agent, kind);
SELECT agent, draft_tool(agent) #> '{input_schema,properties,kind,enum}' FROM unnest('{south,support,warehouse,trainee,north}'::text[]) agent;
SELECT draft('south', 'C_Order', sale(jsonb_build_object('AD_Org_ID', id))) FROM unnest('{121,122}'::int[]) id;
SELECT draft('north', 'C_Order', sale('{"IsSOTrx": "N"}'));
SELECT draft(agent, 'C_Order', sale()) FROM unnest('{support,warehouse}'::text[]) agent;
SELECT draft('north', 'C_BPartner', '{"Value": "NEW", "Name": "New"}');
BEGIN;
SAVEPOINT stock;
UPDATE AD_Role_OrgAccess SET IsReadOnly = 'Y' WHERE AD_Role_ID = 103;
SELECT draft('north', 'C_Order', sale());
ROLLBACK TO stock;
UPDATE AD_Role SET UserLevel = ' C ' WHERE AD_Role_ID = 103;
SELECT draft('north', 'C_BPartner', '{"AD_Org_ID": 111, "Value": "NEW", "Name": "New"}');
ROLLBACK TO stock;
UPDATE AD_Tab SET IsInsertRecord = 'N' WHERE AD_Tab_ID = 31;
SELECT draft('north', 'C_Order', sale());
ROLLBACK TO stock;
INSERT INTO AD_Column_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, AD_Column_ID, IsExclude, IsReadOnly)
SELECT 10, 103, 260, AD_Column_ID, 'Y', 'Y' FROM AD_Column WHERE AD_Table_ID = 260 AND ColumnName = 'PriceActual';
SELECT draft('north', 'C_Order', sale());
ROLLBACK TO stock;
INSERT INTO AD_Table_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, IsExclude) VALUES (10, 103, 155, 'N');
SELECT draft('north', 'C_Order', sale());
ROLLBACK TO stock;
SELECT alter_agent('regress_north', orgs => '{111}') IS NULL;
INSERT INTO AD_Role_OrgAccess (AD_Role_ID, AD_Client_ID, AD_Org_ID) VALUES (103, 10, 0);
SELECT draft('north', 'C_BPartner', '{"Value": "NEW", "Name": "New"}');
SELECT alter_agent('regress_north', tables => '{C_Order,AD_Org,C_BPartner}') IS NULL;
SELECT draft('north', 'C_Order', sale());
SELECT alter_agent('regress_north', tools => '{ai_secure_query}') IS NULL;
SELECT draft('north', 'C_Order', sale());
ROLLBACK;

-- The grant narrows the fields; the mandatory ones come along.
SELECT grant_draft('regress_south', 'C_Order', fields => '{description}') -> 'fields';
SELECT draft('south', 'C_Order', sale('{"AD_Org_ID": 121}'));
SELECT draft_tool('south') #> '{input_schema,properties,document,properties,lines,items,properties}' ? 'PriceActual';
SELECT revoke_draft('regress_south', 'C_Order'), draft_tool('south') IS NULL;
SELECT revoke_draft('regress_south', 'C_Order');

-- Invoices and partners.  Text stays text.
SELECT count(grant_draft('regress_manager', kind)) FROM draft_kind WHERE kind <> 'C_Payment';
SELECT draft('manager', 'C_Invoice', sale('{"IsSOTrx": "N", "C_DocType_ID": 104, "lines": [{"M_Product_ID": 1001, "QtyInvoiced": 0.5}]}'));
SELECT draft('manager', 'C_Invoice', sale('{"C_DocType_ID": 105}'));
SELECT draft('manager', 'C_BPartner', $${"Value": "O'Neil; --", "Name": "x\", Approved \"Y", "Address1": "1 Pier", "City": "Salem", "C_Country_ID": 1}$$);
SELECT draft('manager', 'C_BPartner', '{"Value": "BP1001", "Name": "N", "EMail": "buyer@bp1001.example", "City": "Salem", "Password": "x", "C_BPartner_ID": 1001}');

-- A further kind is only rows.
BEGIN;
INSERT INTO draft_kind VALUES ('M_Product', 'I_Order', 'DocumentNo', 'A stand-in for an import of products.');
INSERT INTO draft_field (kind, name, position, lands_in, is_mandatory, excludes)
VALUES ('M_Product', 'Description', 1, 'M_Product.Name', true, 'LineDescription'), ('M_Product', 'LineDescription', 2, 'M_Product.Description', false, NULL);
SELECT grant_draft('regress_manager', 'M_Product') -> 'fields';
SELECT draft('manager', 'M_Product', d) FROM (VALUES (jsonb '{"Name": "Awl"}'), ('{"LineDescription": "Awl"}'), ('{"Name": "Awl", "LineDescription": "Awl"}')) v(d);
ROLLBACK;

-- A site's row takes the place of a stock one, as a restore of what release 1.0 stored needs.
BEGIN;
INSERT INTO draft_kind VALUES ('C_Payment', 'I_Payment', 'DocumentNo', 'Our own.');
INSERT INTO draft_field (kind, name, position, lands_in) VALUES ('C_Order', 'DateAcct', 9, 'C_Order.DateAcct');
SELECT note, (SELECT count(*) FROM draft_field f WHERE f.kind = k.kind) FROM draft_kind k WHERE kind = 'C_Payment';
SELECT is_stock FROM draft_field WHERE kind = 'C_Order' AND name = 'DateAcct';

-- A site's rule.  One that cannot be run stops the draft.
INSERT INTO draft_rule (kind, name, effect, field, query)
VALUES ('C_Order', 'small orders', 'fault', 'QtyOrdered', $$SELECT line, 'we sell at least 3' FROM lines WHERE QtyOrdered < 3$$);
SELECT draft('manager', 'C_Order', sale());
UPDATE draft_rule SET query = 'SELECT line, typo FROM lines' WHERE NOT is_stock;
SELECT draft('manager', 'C_Order', sale());
ROLLBACK;

-- The hourly cap spares a retry.
SELECT alter_agent('regress_north', drafts_per_hour => 5) -> 'drafts_per_hour';
SELECT draft('north', 'C_Order', sale(), 'last') FROM generate_series(1, 2);
SELECT r ->> 'status', r #>> '{error,code}', r #>> '{error,message}', (r #> '{error,retry_after}')::int BETWEEN 3000 AND 3600
  FROM call('north', format('ai_draft(''C_Order'', %L)', sale())) r;
UPDATE draft SET created = created - interval '1 hour' WHERE draft_id = 1;
SELECT left(draft('north', 'C_Order', sale()), 30) FROM generate_series(1, 2);

BEGIN READ ONLY;
SELECT draft('manager', 'C_Order', sale());
ROLLBACK;
SELECT (SELECT count(*) FROM I_Order) + (SELECT count(*) FROM I_Invoice) + (SELECT count(*) FROM I_BPartner);

DELETE FROM draft;
DELETE FROM draft_grant;
ALTER SEQUENCE draft_draft_id_seq RESTART;
SELECT alter_agent('regress_north', drafts_per_hour => 50) IS NULL;
DROP FUNCTION test.draft, test.sale, test.draft_tool;
