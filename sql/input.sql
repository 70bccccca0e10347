-- SQL as people and models write it, and values as they must come back.
\pset tuples_only
\pset format unaligned
SET SESSION AUTHORIZATION regress_manager;

-- The envelope
SELECT ai_secure_query('SELECT Name, TaxID FROM C_BPartner WHERE Name LIKE ?', '["%Farm%"]')::jsonb - 'elapsed_ms' - 'audit_id';
SELECT json_object_keys(ai_secure_query('SELECT 1'));
SELECT ai_secure_query('SELECT nme FROM c_bpartner')::jsonb - 'elapsed_ms' - 'audit_id';
SELECT ai_secure_query('SELECT sum(totallines), sum(grandtotal), ARRAY[1] AS "a""b" FROM c_order HAVING false') -> 'columns';
SELECT q('SELECT sum(totallines), sum(grandtotal) FROM c_order');

-- Syntax that becomes a function call, and words that only look like writes
SELECT q($$SELECT created AT TIME ZONE 'UTC' IS NOT NULL, extract(year FROM created), trim(' a '), substring('abc' FROM 2), 'a' SIMILAR TO 'a|b' FROM c_order LIMIT 1$$);
SELECT q('SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY grandtotal) > 0 FROM c_invoice');
SELECT q($$SELECT replace(name, 'a', 'b') AS "update" FROM c_bpartner WHERE name <> 'drop; delete' ORDER BY name FETCH FIRST 2 ROWS ONLY$$);

-- Semicolons, comments, fences, case and quotes
SELECT q('SELECT 1 ; -- done');
SELECT q($$SELECT ';' ;;$$);
SELECT q(E'```sql\r\nSELECT 1\r\n```\n');
SELECT q('```SELECT 1```');
SELECT q('``` sql SELECT 1```');
SELECT q(E'```SQL\nSELECT nme FROM c_bpartner;\n```');
SELECT q($$SELECT '```'$$);
SELECT q('``````SELECT 1``````');
SELECT q(E'\uFEFFSELECT 1');
SELECT q('sElEcT/**/COUNT ( * )from C_ORDER');
SELECT q('SELECT "Name", "C_BPartner"."Value", c_bpartner."Value" FROM "C_BPartner" ORDER BY "Name" LIMIT 1');
SELECT q('SELECT "Name" AS "Name", "B".name FROM "adempiere"."C_BPartner" "B" ORDER BY "Name" LIMIT 1');
SELECT q('SELECT count(*) FROM "C_Order" JOIN "C_BPartner" USING ("C_BPartner_ID")');
SELECT q('SELECT * FROM (SELECT 1 AS "Id") a JOIN (VALUES (1)) b("Id") USING ("Id")');
SELECT q('SELECT `name` FROM c_bpartner');
SELECT q(E'SELECT\u00A01');
SELECT q(E'SELECT 1 FROM c_bpartner WHERE name = \u2018Farm\u2019');

-- Dates: an ambiguous one is an error
SELECT q($$SELECT '2024-03-01'::date, '2024/03/01'::date, '20240301'::date, '1 Mar 2024'::date, 'March 1, 2024'::date, '2024-03-01T10:00:00'::timestamp$$);
SELECT q($$SELECT '01/03/2024'::date$$);
SET timezone = 'Asia/Tokyo';
SET datestyle = 'German';
SELECT q($$SELECT DATE '2026-03-01', TIMESTAMP '2026-03-01 00:00', DATE '2026-03-01'::text$$);
SELECT ai_secure_query($$SELECT TIMESTAMPTZ '2026-03-01 00:00Z'$$) #>> '{rows,0,0}' ~ '^2026-0.-..T..:..:00[+-]..:..$';
RESET timezone;
RESET datestyle;

-- Values
SELECT q('SELECT 9007199254740993, 12345678901234567.89, ARRAY[12345678901234567.89], 100.10, 0.1::float8 + 0.2');
SELECT q($$SELECT 'NaN'::float8, 'Infinity'::numeric, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid, true, NULL, interval '36 hours', ROW(1, 'a'), '{"a": 1.10}'::jsonb$$);
SELECT ai_secure_query($$SELECT E'"\\\n\t\x01</script>'$$) -> 'rows';
SELECT q($$SELECT '\x0102'::bytea$$);
SELECT q($$SELECT decode(repeat('ab', 5000), 'hex')$$);

-- Wrong names
SELECT q('SELECT Category FROM M_Product');
SELECT q('SELECT o.Grand_Total FROM C_Order o JOIN C_Invoice i USING (C_Order_ID)');
SELECT q('SELECT (SELECT totl FROM dual) FROM (SELECT 1 AS total) t');
SELECT q('SELECT LineCount FROM C_Order');
SELECT q('SELECT x.name FROM C_Order');
SELECT q('SELECT 1 FROM Invoices');
SELECT q('SELECT 1 FROM C_BPartnr');
SELECT q('SELECT 1 FROM zzz');

-- A hint names nothing that the caller may not see.
SELECT q('SELECT CreditLimit FROM C_BPartner');
SELECT q('SELECT TaxI FROM C_BPartner');
SELECT q('SELECT TaxI FROM (SELECT * FROM C_BPartner) b');
SELECT q('SELECT 1 FROM ChangeLog');
SET SESSION AUTHORIZATION regress_support;
SELECT q('SELECT CreditLimit FROM C_BPartner');
SET SESSION AUTHORIZATION regress_catalog;
SELECT q('SELECT 1 FROM Invoices');
