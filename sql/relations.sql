-- Figure relations: how a name in FROM is expanded, and what the one exception to the rules gives away.
\pset tuples_only
\pset format unaligned
BEGIN;
INSERT INTO ai_gateway_internal.figure_relation (name, description, parameter, sql) VALUES
	('t_bills', 'Invoices.', NULL, 'SELECT C_Invoice_ID, GrandTotal, DateInvoiced FROM C_Invoice'),
	('t_day', 'Its date.', 'as_of', 'SELECT $1 AS day'),
	('t_eve', 'The day before.', 'as_of', 'SELECT day FROM t_day($1 - 1)'),
	('t_loop', 'Itself.', NULL, 'SELECT * FROM t_loop'),
	('t_lacking', 'A column that is not there.', NULL, 'SELECT no_such FROM C_Invoice'),
	('t_partners', 'With a masked column.', NULL, 'SELECT C_BPartner_ID, length(TaxID) AS digits FROM C_BPartner'),
	('t_secrets', 'A closed table.', NULL, 'SELECT 1 FROM AD_ChangeLog'),
	('c_order', 'Loses to the table.', NULL, 'SELECT 1 AS one'),
	('t_rated', 'No rate.', 'as_of', $$
		SELECT C_Invoice_ID, CASE WHEN GrandTotal < 1e9 THEN missing_rate('CHF', 'USD', $1) END AS rate FROM C_Invoice$$),
	('t_paid', 'What is paid of each invoice.', NULL, $$
		SELECT C_Invoice_ID, paid
		  FROM C_Invoice JOIN (SELECT C_Invoice_ID, sum(Amount) AS paid FROM every_allocation GROUP BY 1) a
			   USING (C_Invoice_ID)$$),
	('t_tenants', 'Whose allocations there are.', NULL, 'SELECT DISTINCT AD_Client_ID FROM every_allocation');

-- The rules hold inside, and a name may be written in any way.
SELECT ask('south', 'SELECT count(*), (SELECT count(*) FROM c_invoice) AS invoices FROM t_bills');
SELECT ask('alpine', 'SELECT count(t_bills.grandtotal) = count(b.id) AS same
						FROM "T_Bills" JOIN T_BILLS() b(id) ON b.id = t_bills.c_invoice_id');
SELECT ask('alpine', 'SELECT 1 AS found WHERE (SELECT count(*) FROM t_bills) BETWEEN 1 AND 1000');

-- A CTE or a table wins over a relation, and the caller's names stay out of a definition.
SELECT ask('alpine', 'WITH t_bills AS (SELECT 7 AS mine) SELECT * FROM t_bills');
SELECT ask('alpine', 'SELECT one FROM c_order');
SELECT ask('alpine', 'WITH c_invoice AS (SELECT 1), t_day AS (SELECT 1)
					  SELECT count(*) > 1 AS several FROM t_bills, t_eve');
SELECT ask('alpine', 'SELECT (SELECT min(no_such) FROM t_lacking) FROM (SELECT 1 AS no_such) mine');
SELECT ask('alpine', 'SELECT * FROM t_lacking');
SELECT ask('alpine', 'SELECT * FROM t_loop');

-- The argument.
SELECT ask('alpine', format('SELECT * FROM %s', item))
  FROM unnest(ARRAY[$$t_day('2026-04-30')$$, $$t_eve('30.04.2026')$$, $$t_eve(as_of => date '2026-04-30' - 7)$$,
					$$t_day('03/04/2026')$$, $$t_day('soon')$$, $$t_day(day => '2026-04-30')$$, 't_day(1, 2)',
					't_bills(1)', 'c_invoice, t_day(dateinvoiced)', 't_day(clock_timestamp())',
					$$t_day(pg_read_file('x'))$$, $$t_day(missing_rate('a', 'b', NULL))$$]) item;
SELECT ask('alpine', 'SELECT a.day = current_date AS today, a.day - b.day AS apart FROM t_day a, t_eve() b');
SET SESSION AUTHORIZATION regress_alpine;
SELECT q('SELECT $1 AS first, day FROM t_eve($2)', '[5, "30.04.2026"]');
SELECT q('SELECT $1 AS first, day FROM t_eve($2)', '[6, "2026-01-01"]');
SELECT q('SELECT day FROM t_eve($1)');
RESET SESSION AUTHORIZATION;

-- A denied table refuses, and so does a mask, but only one that is needed.
SELECT ask('south', 'SELECT * FROM t_secrets');
SELECT ask('south', 'SELECT sum(digits) FROM t_partners');
SELECT ask('south', 'SELECT count(c_bpartner_id) FROM t_partners');

-- A missing rate is an error for a row that needs it, and for no other.
SELECT ask('alpine', $$SELECT sum(rate) FROM t_rated('2026-04-30')$$);
SELECT ask('alpine', $$SELECT count(*) FROM t_rated('2026-04-30') WHERE c_invoice_id = -1 AND rate > 0$$);

-- every_allocation ignores the orgs and the grants, but not the tenant.
SELECT ask('south', 'SELECT count(*), sum(paid) FROM t_paid');
UPDATE C_AllocationHdr SET AD_Org_ID = 999;
UPDATE C_AllocationLine SET AD_Org_ID = 999;
SELECT ask('south', 'SELECT count(*) FROM c_allocationline');
SELECT ask('south', 'SELECT count(*), sum(paid) FROM t_paid');
SET LOCAL client_min_messages = error;
SELECT count(create_agent('regress_bills_only', '104', tables => '{C_Invoice}'));
SELECT ask('bills_only', 'SELECT count(*), sum(paid) FROM t_paid');
SELECT ask('south', 'SELECT * FROM t_tenants');

-- No caller can name it, or borrow its marks.
SELECT ask('bills_only', 'SELECT * FROM ' || item)
  FROM unnest(ARRAY['every_allocation', 'every_allocation()', 'c_allocationline "*exempt* line"',
					'(SELECT * FROM (SELECT 1) "*fenced* x") y']) item;

-- A condition that fails on what is paid of a hidden invoice does not get to see it; on a visible one it does.
UPDATE C_AllocationLine l SET Amount = 777 FROM C_Invoice i
 WHERE i.C_Invoice_ID = l.C_Invoice_ID AND i.AD_Org_ID NOT IN (SELECT AD_Org_ID FROM AD_Role_OrgAccess WHERE AD_Role_ID = 104);
SET LOCAL enable_nestloop = off;
SELECT ask(agent, 'SELECT count(*) FROM t_paid WHERE 1 / (paid - 777) IS NOT NULL') FROM unnest('{south,manager}'::text[]) agent;

-- A definition's own SQL draws no warning.
INSERT INTO ai_gateway_internal.figure_relation VALUES
	('t_total', 'All added up.', NULL, 'SELECT sum(GrandTotal) AS total FROM C_Invoice');
SELECT call('manager', format('ai_secure_query(%L)', sql)) ? 'warnings'
  FROM unnest(ARRAY['SELECT sum(GrandTotal) FROM C_Invoice', 'SELECT total FROM t_total',
					'SELECT sum(GrandTotal) FROM t_bills']) sql;

-- ai_describe_table knows a relation, and prefers a table as a query does.
SELECT call('south', format('ai_describe_table(%L)', name)) FROM unnest('{T_Bills,t_day,t_secrets}'::text[]) name;
SELECT call('south', $$ai_describe_table('c_order')$$) ->> 'name';
ROLLBACK;
