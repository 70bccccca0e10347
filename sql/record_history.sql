-- ai_record_history: the change log of a visible record, less what is masked or hidden.
\pset format unaligned
\pset tuples_only on
BEGIN;
CREATE FUNCTION test.log(save integer, name text, record integer, field text, old text, new text, org integer DEFAULT 111,
						 who integer DEFAULT 103, client integer DEFAULT 10, event text DEFAULT 'U')
RETURNS void LANGUAGE sql AS $$
	INSERT INTO ad_changelog (ad_changelog_id, ad_client_id, ad_org_id, ad_session_id, ad_table_id, ad_column_id, record_id,
							  oldvalue, newvalue, eventchangelog, created, createdby)
	SELECT save, client, org, 1, ad_table_id, ad_column_id, record, old, new, event,
		   timestamp '2025-03-01 08:00' + save * interval '1 minute', who
	  FROM ad_table JOIN ad_column USING (ad_table_id) WHERE tablename = log.name AND columnname = field
$$;
CREATE FUNCTION test.history(agent text, arguments text) RETURNS SETOF text LANGUAGE sql AS $$
	SELECT show(call(agent, 'ai_record_history(' || arguments || ')')::json)
$$;
UPDATE c_order SET ad_org_id = 111, c_bpartner_id = 1001, salesrep_id = 103, issotrx = 'Y' WHERE c_order_id = 10001;
\set order '$$''C_Order'', 10001$$'
\o /dev/null
SELECT log(10, 'C_Order', 10001, 'C_Order_ID', 'NULL', '10001', event => 'I'),
	   log(11, 'C_Order', 10001, 'DocStatus', 'DR', 'CO'),
	   log(11, 'C_Order', 10001, 'IsActive', 'false', 'true'),
	   log(12, 'C_Order', 10001, 'DateOrdered', '2024-01-02 00:00:00.0', '2024-01-03 00:00:00.0', who => 201),
	   log(13, 'C_Order', 10001, 'Description', 'NULL', 'it''s "new"'),
	   log(14, 'C_Order', 10001, 'Description', 'secret-other-tenant', 'secret', org => 201, client => 20),
	   log(15, 'C_Order', 10001, 'C_BPartner_ID', '1009', '1001');
\o

-- Names are those that the caller can see: not Alpine's user 201, nor for North the partner of Miami.
SELECT call('manager', 'ai_record_history('' c_order'', 10001, top => 1)') - 'note';
SELECT history('manager', :order);
SELECT history('north', :order) LIMIT 1;

-- Pages, the row limit and the budget
SELECT r -> 'row_count', r -> 'next_skip', r #>> '{rows,0,4}'
  FROM unnest('{0,2,4,6,2147483647}'::int[]) skip, call('manager', format('ai_record_history(%s, 2, %s)', :order, skip)) r;
SAVEPOINT plain;
UPDATE ad_role SET maxqueryrecords = 4 WHERE ad_role_id = 102;
SELECT r -> 'row_count', r -> 'next_skip' FROM call('manager', format('ai_record_history(%s)', :order)) r;
ROLLBACK TO plain;
SELECT count(alter_agent('regress_manager', rows_per_day => 100000000));
SELECT (call('manager', 'ai_whoami()') #> '{left,rows}')::bigint AS rows_before \gset
SELECT count(*) FROM history('manager', :order);
SELECT :rows_before - (call('manager', 'ai_whoami()') #> '{left,rows}')::bigint AS with_the_record_itself;

-- A hidden record answers as a missing one: another org's, another tenant's, a locked one.
SELECT history('south', :order);
SELECT history('alpine', :order);
SELECT history('manager', $$'C_Order', 10020$$);
SELECT history('manager', $$'C_Order', 99999$$);
SELECT history('warehouse', $$'C_Invoice', 10001$$) LIMIT 1;
SELECT history('manager', arguments) FROM unnest(ARRAY[$$'C_Order', 10002$$, $$'C_Order', NULL$$, $$'RV_BPartner', 1001$$,
													   $$'M_Product_Trl', 1001$$, $$'AD_ChangeLog', 1$$]) arguments;

-- No change of a masked column: TaxID for anyone, SO_CreditLimit for Support.
SELECT history('manager', $$'C_BPartner', 1001$$);
SELECT history(agent, $$'C_BPartner', 1007$$) FROM unnest('{manager,support}'::text[]) agent;
SELECT add_mask('C_Order', 'UpdatedBy'), add_mask('C_Order', 'Updated'), add_mask('C_BPartner', 'Name');
SELECT history('manager', :order) LIMIT 1;
ROLLBACK TO plain;

-- The history begins after the record came into sight.  Each line has the columns whose changes the agent is told of.
CREATE FUNCTION test.seen(VARIADIC agents text[]) RETURNS SETOF text LANGUAGE sql AS $$
	SELECT agent || ' ' || jsonb_path_query_array(call(agent, 'ai_record_history(''C_Order'', 10001)'), '$.rows[*][4]')
	  FROM unnest(agents) agent
$$;
SAVEPOINT plain;
-- Key Accounts never saw partner 1009; Field Sales has a rule on SalesRep_ID.
SELECT log(16, 'C_Order', 10001, 'SalesRep_ID', '104', '103'), log(17, 'C_Order', 10001, 'GrandTotal', '1', '2');
SELECT seen('manager', 'accountant', 'key_accounts', 'field');
-- The accountant may not see partner 1007, and the rest of that save goes with it.
SELECT log(18, 'C_Order', 10001, 'C_BPartner_ID', '1007', '1001'), log(18, 'C_Order', 10001, 'TotalLines', '3', '4');
SELECT seen('accountant');
ROLLBACK TO plain;
-- From Houston to Boston; then an entry made in Miami, whose moves were not logged.
SELECT log(16, 'C_Order', 10001, 'AD_Org_ID', '121', '111'), log(17, 'C_Order', 10001, 'GrandTotal', '1', '2');
SELECT seen('manager', 'north');
SELECT log(18, 'C_Order', 10001, 'TotalLines', '3', '4', org => 122), log(19, 'C_Order', 10001, 'IsActive', 'false', 'true');
SELECT seen('north');
ROLLBACK TO plain;
-- A move to a hidden partner, from which the way back was not logged; an earlier record with the same id.
SELECT log(16, 'C_Order', 10001, 'C_BPartner_ID', '1001', '1007');
SELECT seen('accountant');
SELECT log(17, 'C_Order', 10001, 'GrandTotal', '1', 'NULL', event => 'D');
SELECT seen('manager');
ROLLBACK TO plain;
-- An empty value is not among the partners that a role is limited to, and one that is no key may be anything.
SELECT log(16, 'C_Order', 10001, 'C_BPartner_ID', 'NULL', '1001'), log(17, 'C_Order', 10001, 'GrandTotal', '1', '2');
SELECT seen('key_accounts');
SELECT log(18, 'C_Order', 10001, 'C_BPartner_ID', '1,007', '1001'), log(19, 'C_Order', 10001, 'TotalLines', '3', '4');
SELECT seen('accountant');
-- An entry with a later id but an earlier time is of the hidden past too.
UPDATE ad_changelog SET created = '2025-02-01' WHERE ad_changelog_id = 19;
SELECT seen('accountant');
ROLLBACK TO plain;

-- A logged value that is no key has no display, and breaks nothing.
SELECT log(16, 'C_Order', 10001, 'C_BPartner_ID', '1 OR true', '1001');
SELECT history('manager', :order) LIMIT 1;
ROLLBACK;
