-- The ERP's functions answer only about rows that the caller can see.
\pset format unaligned
\pset tuples_only on
BEGIN;
SELECT count(create_agent('regress_orders_only', '102', tables => '{C_Order}'));
SAVEPOINT start;

-- South sees invoices 10004 and 10013; 10009 is Boston's, 20003 is Alpine's, and 99 is nobody's.
SELECT ask('south', $$SELECT id, invoiceOpen(id, 0), invoiceOpen(id, NULL), invoicePaid(id, 102, 1)
						FROM unnest('{10004,10009,10013,20003,99}'::numeric[]) id$$);
SELECT ask('manager', 'SELECT invoiceOpen(10009, 0), invoiceOpen(20003, 0)');
SELECT ask('alpine', 'SELECT invoiceOpen(10009, 0), invoiceOpen(20003, 0)');
-- Record access and validation rules hide keys as well.
SELECT ask('accountant', 'SELECT invoiceOpen(10007, 0), invoiceOpen(10009, 0)');
SELECT ask('field', 'SELECT invoiceOpen(10008, 0), invoiceOpen(10009, 0)');
-- NULL and 0 mean "none", and reach the function. A fraction is not the key that it rounds to.
SELECT ask('south', 'SELECT invoicePaid(NULL, 100, 1), invoicePaid(0, 100, 1), invoicePaid(0.0 * 5, 100, 1), invoicePaid(0.4, 100, 1)');
SELECT ask('south', $$SELECT invoicePaid(id, 102, 1) FROM unnest('{10013,10013.4,NaN,1e30}'::numeric[]) id$$);

-- Every key is checked: an instalment, a tenant, an org.
SELECT ask('north', 'SELECT invoiceOpen(10019, 100191)');
UPDATE C_InvoicePaySchedule SET AD_Org_ID = 121 WHERE C_InvoicePaySchedule_ID = 100191;
SELECT ask('north', 'SELECT invoiceOpen(10019, 100191), invoiceOpen(10019, 100192)');
SELECT ask('south', $$SELECT client, org, currencyRate(100, 102, '2025-06-01', NULL, client, org)
						FROM (VALUES (10, 121), (10, 111), (20, 0)) v(client, org)$$);
SELECT ask('alpine', $$SELECT currencyConvert(100, 100, 102, '2025-06-01', NULL, 20, 0), currencyBase(100, 100, '2025-06-01', 20, 201)$$);
ROLLBACK TO start;

-- The guard holds for any argument and in any position.
SELECT ask('south', 'SELECT invoiceOpen(min(id), 0), invoiceOpen(max(id), 0) FROM (VALUES (10004), (10009)) v(id)');
SELECT ask('south', 'SELECT invoiceOpen(lead(id, 1, 10004) OVER (ORDER BY id), 0) FROM (VALUES (10004), (10009)) v(id)');
SELECT ask('south', 'SELECT sum(invoiceOpen(id, 0)) FROM (VALUES (10004), (10009)) v(id)');
SELECT ask('south', 'SELECT invoiceOpen(id, 0) FROM (VALUES (10004), (10009)) v(id) GROUP BY invoiceOpen(id, 0) ORDER BY 1');
SELECT ask('south', 'SELECT id FROM (VALUES (10004), (10009)) v(id) WHERE invoiceOpen(id, 0) > 0');
SELECT ask('south', 'SELECT invoiceOpen((SELECT 10004), 0), invoiceOpen((SELECT 10009), 0), (SELECT invoiceOpen(10009, 0))');
SELECT ask('south', 'SELECT invoiceOpen(unnest(ARRAY[10004, 10009]), 0)');
SELECT ask('south', 'SELECT invoiceOpen(10004 + 0 * invoiceOpen(10013, 0), 0), invoiceOpen(10004 + 0 * invoiceOpen(10009, 0), 0)');
SELECT ask('south', 'SELECT invoiceOpen(p_schedule => 0, p_invoice => 10004), adempiere.invoiceOpen(p_schedule => 0, p_invoice => 10009)');
SELECT ask('south', 'SELECT * FROM invoiceOpen(10004, 0) a, invoiceOpen(10009, 0) b');
SELECT ask('south', 'SELECT id, amount FROM (VALUES (10004), (10009)) v(id), LATERAL invoiceOpen(id, 0) amount');
SELECT ask('south', 'WITH o AS (VALUES (invoiceOpen(10004, 0)), (invoiceOpen(10009, 0))) TABLE o');
SET SESSION AUTHORIZATION regress_south;
SELECT q('SELECT invoiceOpen($1, 0), invoiceOpen($2, 0)', '[10004, 10009]');
RESET SESSION AUTHORIZATION;

-- A caller who may not read the key's table may not ask about it.
SELECT ask('warehouse', 'SELECT invoiceOpen(10004, 0)');
SELECT ask('orders_only', 'SELECT invoiceOpen(10004, 0)');
-- A new rule binds the next call.
SELECT ask('south', 'SELECT invoiceOpen(10004, 0)');
INSERT INTO AD_Private_Access (AD_User_ID, AD_Table_ID, Record_ID) VALUES (103, 318, 10004);
SELECT ask('south', 'SELECT invoiceOpen(10004, 0)');
ROLLBACK TO start;
-- Calls inside a view are the administrator's own.
SELECT ask('south', 'SELECT C_Invoice_ID, OpenAmt FROM RV_OpenItem WHERE C_Invoice_ID IN (10004, 10009)');

-- Pure functions and the date operators need no table.
SELECT ask('catalog', $$SELECT (d + 1.5)::timestamp, (d - 1)::date, addDays(d, 2)::date, trunc(d, 'Q'), daysBetween(d, d - 3),
							   interval '3 days' + 1, interval '3 days' - 1, nvl(NULL::numeric, 7), getDate() > d
						  FROM (VALUES (timestamptz '2024-05-15')) v(d)$$);
SELECT ask('manager', 'SELECT (DateOrdered + 30)::date - DateOrdered::date FROM C_Order WHERE C_Order_ID = 10001');

-- Functions that nobody vetted are refused, as are namesakes with other arguments or in other schemas.
SELECT ask('manager', $$SELECT get_Sysconfig('CARRIER_API_KEY', '', 20, 0)$$);
SELECT ask('manager', $$SELECT * FROM nextid(1, 'N')$$);
CREATE FUNCTION adempiere.invoiceOpen(numeric) RETURNS numeric LANGUAGE sql AS 'SELECT invoiceOpen($1, 0)';
SELECT ask('south', 'SELECT invoiceOpen(10009)');
CREATE FUNCTION public.daysBetween(int, int) RETURNS int LANGUAGE sql AS 'SELECT 1';
SELECT ask('south', 'SELECT public.daysBetween(1, 2)');
CREATE OPERATOR adempiere.@@@ (RIGHTARG = numeric, FUNCTION = adempiere.invoiceOpen);
SELECT ask('south', 'SELECT @@@ 10009');
SELECT ask('south', $$SELECT ai_gateway_internal.if_visible(NULL::numeric, NULL, 10009, 0)$$);

-- The administrator can vet a function, with its keys, and withdraw one.
INSERT INTO function_override VALUES ('invoiceopen', 1, true, '{c_invoice}');
SELECT ask('south', 'SELECT invoiceOpen(10004), invoiceOpen(10009)');
-- An operator is no way round the guard.
SELECT ask('south', 'SELECT @@@ 10009');
UPDATE function_override SET key_tables = '{}';
SELECT ask('south', 'SELECT invoiceOpen(10004), invoiceOpen(10009)');
DELETE FROM function_override;
SELECT ask('south', 'SELECT invoiceOpen(10004)');
INSERT INTO function_override VALUES ('invoiceopen', 2, false), ('adddays', 2, false);
SELECT ask('south', 'SELECT invoiceOpen(10004, 0)');
SELECT ask('south', 'SELECT getDate() + 1');
SELECT ask('south', 'SELECT OpenAmt FROM RV_OpenItem WHERE C_Invoice_ID = 10004');
-- A vetted function runs read-only.
INSERT INTO function_override VALUES ('nextid', 2, true);
SELECT ask('manager', $$SELECT nextid(1, 'N')$$);
ROLLBACK;
