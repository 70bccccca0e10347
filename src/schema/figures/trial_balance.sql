-- ai_trial_balance: each account's opening balance, debits, credits and closing balance, in one pass over Fact_Acct.

-- The code of a posting type, from its code or its name.
CREATE FUNCTION posting_type_code(given text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	types	CONSTANT jsonb := '{"A": "actual", "B": "budget", "E": "commitment", "R": "reservation",
								"S": "statistical"}'::jsonb;
	code	text := (SELECT key FROM jsonb_each_text(types) WHERE lower(btrim(given)) IN (lower(key), value));
BEGIN
	IF code IS NULL THEN
		PERFORM fail('invalid_parameter_value', format('"%s" is not a posting type', given),
			format('Use one of: %s.', (SELECT string_agg(value, ', ') FROM jsonb_each_text(types))));
	END IF;
	RETURN code;
END
$$;

-- The first day of the fiscal year that holds a day.  A day before the whole calendar has no past, and is its own.
CREATE FUNCTION fiscal_year_start(day date) RETURNS date
LANGUAGE plpgsql STABLE AS $$
DECLARE
	first_day date := (ledger_query(format(
		'SELECT coalesce(max(first_day) FILTER (WHERE %1$s BETWEEN first_day AND last_day), '
		'CASE WHEN %1$s < min(first_day) THEN %1$s END) FROM (%2$s) years', date_literal(day), fiscal_years_sql()))
		-> 'rows' -> 0 ->> 0)::date;
BEGIN
	IF first_day IS NULL THEN
		PERFORM fail('undefined_object',
			format('no fiscal year that you may read holds %s', to_char(day, 'YYYY-MM-DD')),
			'Begin on a day of the tenant''s calendar: see C_Period.');
	END IF;
	RETURN first_day;
END
$$;

CREATE FUNCTION tool_trial_balance(date_from text, date_to text, acct_schema text DEFAULT NULL,
								   posting_type text DEFAULT NULL, org text DEFAULT NULL, account text DEFAULT NULL,
								   skip integer DEFAULT NULL) RETURNS statement
LANGUAGE plpgsql STABLE AS $$
DECLARE
	first_day	date := ledger_day(date_from);
	last_day	date := ledger_day(date_to);
	posting		text := posting_type_code(coalesce(posting_type, 'A'));
	year_start	date;
	books		record;
	root		numeric;
	trees		text[];
	conditions	text[];
	sql			text;
BEGIN
	PERFORM require_show_acct();
	PERFORM require_given(first_day, 'date_from'), require_given(last_day, 'date_to');
	IF last_day < first_day THEN
		PERFORM fail('invalid_parameter_value', format('the range ends (%s) before it begins (%s)', date_to, date_from),
			'Give the earlier day as date_from.');
	END IF;
	books := ledger_schema(
		CASE WHEN acct_schema IS NOT NULL THEN ledger_record('C_AcctSchema', '{Name}', acct_schema) END);
	year_start := fiscal_year_start(first_day);

	IF org IS NOT NULL THEN
		root := ledger_record('AD_Org', '{Value, Name}', org);
		trees := trees || tree_sql('OO', ARRAY[root]);
		conditions := conditions || below_sql('AD_Org_ID', 'OO', root);
	END IF;
	IF account IS NOT NULL THEN
		root := ledger_record('C_ElementValue', '{Value, Name}', account);
		trees := trees || tree_sql('EV', ARRAY[root]);
		conditions := conditions || below_sql('Account_ID', 'EV', root);
	END IF;

	-- The accounts are joined to the sums, not to the postings.  Adding "zero" gives every amount its decimals.
	sql := format(
		'WITH %1$ssums AS (SELECT f.Account_ID, '
		'coalesce(sum(f.AmtAcctDr - f.AmtAcctCr) FILTER (WHERE f.DateAcct < %2$s), 0) AS earlier_years, '
		'coalesce(sum(f.AmtAcctDr - f.AmtAcctCr) FILTER (WHERE f.DateAcct >= %2$s AND f.DateAcct < %3$s), 0) '
		'AS this_year, '
		'coalesce(sum(f.AmtAcctDr) FILTER (WHERE f.DateAcct >= %3$s), 0) + %5$s AS debit, '
		'coalesce(sum(f.AmtAcctCr) FILTER (WHERE f.DateAcct >= %3$s), 0) + %5$s AS credit '
		'FROM Fact_Acct f WHERE f.C_AcctSchema_ID = %6$s AND f.PostingType = %7$L AND f.DateAcct < %4$s + 1%8$s '
		'GROUP BY f.Account_ID), '
		'accounts AS (SELECT a.C_ElementValue_ID AS id, a.Value AS account, a.Name AS name, debit, credit, this_year + '
		'CASE WHEN a.AccountType IN (''A'', ''L'', ''O'') THEN earlier_years ELSE 0 END + %5$s AS opening '
		'FROM sums JOIN C_ElementValue a ON a.C_ElementValue_ID = sums.Account_ID) '
		'SELECT account, name, opening, debit, credit, opening + debit - credit AS closing FROM accounts '
		'WHERE opening <> 0 OR debit <> 0 OR credit <> 0 ORDER BY account, id',
		'RECURSIVE ' || array_to_string(trees, ', ') || ', ', date_literal(year_start), date_literal(first_day),
		date_literal(last_day), books.zero, books.id, posting, ' AND ' || array_to_string(conditions, ' AND '));

	-- This reads no row, and refuses if a column is masked.
	PERFORM ledger_query(sql || ' LIMIT 0');

	RETURN ROW(concat(sql, ' OFFSET ', greatest(skip, 0)), NULL::jsonb, largest_page(), false, json_build_object(
		'currency', books.currency,
		'acct_schema', books.name,
		'posting_type', posting,
		'period', json_build_object('from', first_day, 'to', last_day, 'fiscal_year_from', year_start),
		'definition', 'Posted amounts; balances are debit minus credit. Revenue, expense and memo accounts open with '
					  'the fiscal year to date, so balances add up to zero only with the result of earlier years.',
		'sql', sql));
END
$$;

CALL declare_tool('ai_trial_balance', $$
	Get each ledger account's opening, debit, credit and closing.
$$, page => 'Trial balance');
