-- The general ledger: its relations and measures, and who may see them.
--
-- Fact_Acct repeats each document in every accounting schema, and holds budgets and commitments beside what happened.
-- A figure is therefore always of one schema and one posting type.

-- Each fiscal year of the tenant's calendar, with its first and last days.
CREATE FUNCTION fiscal_years_sql() RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'SELECT min(p.StartDate)::date AS first_day, max(p.EndDate)::date AS last_day '
	'FROM AD_ClientInfo i JOIN C_Year y ON y.C_Calendar_ID = i.C_Calendar_ID '
	'JOIN C_Period p ON p.C_Year_ID = y.C_Year_ID '
	'WHERE i.AD_Client_ID <> 0 AND p.PeriodType = ''S'' GROUP BY y.C_Year_ID';

CALL declare_relation('ledger_postings',
	'Actual postings in the primary accounting schema; amount is debit minus credit.', $$
	SELECT f.DateAcct AS day, f.Account_ID AS account_id, f.AD_Org_ID AS ad_org_id, f.C_BPartner_ID AS c_bpartner_id,
		   f.M_Product_ID AS m_product_id, f.C_Project_ID AS c_project_id,
		   f.AD_Table_ID AS ad_table_id, f.Record_ID AS record_id,
		   f.AmtAcctDr AS debit, f.AmtAcctCr AS credit, f.AmtAcctDr - f.AmtAcctCr AS amount
	  FROM Fact_Acct f
	 WHERE f.PostingType = 'A'
	   AND f.C_AcctSchema_ID = (SELECT i.C_AcctSchema1_ID FROM AD_ClientInfo i WHERE i.AD_Client_ID <> 0)
$$);

-- Nothing is posted outside the calendar, so a day that no year holds has no revenue or expense.
CALL declare_relation('ledger_balances',
	'The ledger_postings that make up the balances on a day: revenue and expense only of its fiscal year.', format($$
	SELECT p.day, p.account_id, p.ad_org_id, p.c_bpartner_id, p.m_product_id, p.c_project_id, p.amount
	  FROM ledger_postings p JOIN C_ElementValue a ON a.C_ElementValue_ID = p.account_id
	 WHERE p.day < $1 + 1
	   AND (a.AccountType IN ('A', 'L', 'O')
			OR p.day >= (SELECT max(first_day) FROM (%s) years WHERE $1 BETWEEN first_day AND last_day))
$$, fiscal_years_sql()), parameter => 'as_of');

CALL declare_measure('ledger_balance',
	'Debit minus credit of actual postings up to the day; revenue and expense accounts start at its fiscal year.',
	kind => 'balance', sources => ARRAY[$$
	SELECT account_id, ad_org_id, c_bpartner_id, m_product_id, c_project_id, amount FROM ledger_balances($1)
$$]);

CALL declare_measure('ledger_movement', 'Debit minus credit of actual postings, by accounting date.',
	kind => 'flow', sources => ARRAY[$$
	SELECT day, account_id, ad_org_id, c_bpartner_id, m_product_id, c_project_id, amount FROM ledger_postings
$$]);

-- No figure is made of accounting facts for a role without IsShowAcct.  The query path sees to that within a figure
-- relation (check/names.c); a tool whose own SQL reads them calls this.
CREATE FUNCTION require_show_acct() RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF login_variable('#ShowAcct') IS DISTINCT FROM 'Y' THEN
		PERFORM fail('insufficient_privilege', 'the role may not see accounting: it lacks IsShowAcct',
			'Use a role that has Show Accounting.');
	END IF;
END
$$;

-- The same for SQL that an administrator wrote.  The query path tells which tables and views it reads.
CREATE FUNCTION require_show_acct_for(sql text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF login_variable('#ShowAcct') IS DISTINCT FROM 'Y' THEN
		PERFORM require_show_acct()
		   FROM json_array_elements_text(run_query(format(E'SELECT FROM (%s\n) s LIMIT 0', sql)) -> 'tables') name
		  WHERE to_regclass(sql_name(name)) IN (SELECT accounting_facts());
	END IF;
END
$$;
