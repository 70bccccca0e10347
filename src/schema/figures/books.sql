-- Reading the books: what the trial balance and the financial reports share.

-- run_query() for a figure, which must not be computed from a mask or from some of the rows.
CREATE FUNCTION ledger_query(sql text, params jsonb DEFAULT NULL) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	result	jsonb := run_query(sql, params, largest_page());
	masked	text := (SELECT string_agg(name, ', ') FROM jsonb_array_elements_text(result -> 'redacted') name);
BEGIN
	IF masked IS NOT NULL THEN
		PERFORM fail('insufficient_privilege', format('the statement needs what is masked: %s', masked),
			'Use a role that may read it.');
	ELSIF (result -> 'truncated')::boolean THEN
		PERFORM fail('program_limit_exceeded', 'the statement needs more rows or bytes than the agent may read at once',
			'An administrator can raise max_rows and max_bytes, or the role''s MaxQueryRecords.');
	END IF;
	RETURN result;
END
$$;

CREATE FUNCTION ledger_day(written text) RETURNS date
LANGUAGE plpgsql STABLE AS $$
DECLARE
	day date := read_dates_as(written, 'date'::regtype)::date;
BEGIN
	IF day NOT BETWEEN '0001-01-01' AND '9999-12-31' THEN
		PERFORM fail('datetime_field_overflow', format('date "%s" is out of range', written),
			'Write it as YYYY-MM-DD.');
	END IF;
	RETURN day;
END
$$;

-- The id of the one record of the tenant's that is so called.  "labels" are the columns that can name it, and the
-- first that does decides: an account's Value may be another's id.
CREATE FUNCTION ledger_record(table_name text, labels text[], given text) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
DECLARE
	label	text;
	ids		jsonb;
	hidden	text[] := ARRAY(SELECT column_name FROM masked_columns(table_name, or_pseudonyms => true)
							 WHERE personal_data_of_call() <> 'shown' AND column_name = ANY (labels));
BEGIN
	FOREACH label IN ARRAY labels || (table_name || '_ID') LOOP
		CONTINUE WHEN label = ANY (hidden) AND personal_data_of_call() = 'masked';
		ids := ledger_query(
			format('SELECT %1$s_ID FROM %1$s WHERE AD_Client_ID <> 0 AND lower(btrim(%2$s::text)) = lower($1) LIMIT 2',
				   table_name, label),
			jsonb_build_array(btrim(given))) -> 'rows';
		IF jsonb_array_length(ids) = 1 THEN
			RETURN (ids -> 0 ->> 0)::numeric;
		END IF;
		EXIT WHEN jsonb_array_length(ids) > 1;
	END LOOP;
	RAISE EXCEPTION USING ERRCODE = 'undefined_object',
		MESSAGE = format('"%s" names %s %s that you may read', given,
						 CASE ids WHEN '[]' THEN 'no' ELSE 'more than one' END, table_name),
		HINT = CASE WHEN hidden <> '{}' THEN 'Its real name is hidden from you. Ask the user for its id.'
					ELSE format('To choose an id: SELECT %1$s_ID, %2$s FROM %1$s',
								table_name, array_to_string(labels, ', ')) END;
END
$$;

-- An accounting schema; the tenant's primary one for NULL.  "zero" has the decimals of its currency.
CREATE FUNCTION ledger_schema(wanted numeric, OUT id numeric, OUT name text, OUT currency_id numeric, OUT currency text,
							  OUT zero numeric)
LANGUAGE plpgsql STABLE AS $$
BEGIN
	SELECT (r ->> 0)::numeric, r ->> 1, (r ->> 2)::numeric, r ->> 3, round(0, (r ->> 4)::integer)
	  INTO id, name, currency_id, currency, zero
	  FROM jsonb_array_elements(ledger_query(format(
		'SELECT s.C_AcctSchema_ID, s.Name, c.C_Currency_ID, c.ISO_Code, c.StdPrecision '
		'FROM C_AcctSchema s JOIN C_Currency c ON c.C_Currency_ID = s.C_Currency_ID WHERE s.C_AcctSchema_ID = %s',
		coalesce(wanted::text, '(SELECT C_AcctSchema1_ID FROM AD_ClientInfo WHERE AD_Client_ID <> 0)'))) -> 'rows') r;
	IF NOT FOUND THEN
		PERFORM fail('insufficient_privilege', 'you may not read the C_AcctSchema, or its C_Currency',
			'Use a role that may.');
	END IF;
END
$$;

-- For WITH RECURSIVE: leaf_TYPE, which pairs each of "roots" with the elements that it stands for.  An
-- element that the caller cannot see may be a summary or not, so it is both descended from and counted.  The tree is
-- read only if a root may be a summary.
CREATE FUNCTION tree_sql(tree_type text, roots numeric[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	elements	text := '{"EV": "C_ElementValue", "OO": "AD_Org", "BP": "C_BPartner", "PR": "M_Product",
						  "PJ": "C_Project", "AY": "C_Activity", "MC": "C_Campaign", "SR": "C_SalesRegion"}'::jsonb
						->> tree_type;
	nodes		text := 'AD_TreeNode' || CASE WHEN tree_type IN ('BP', 'PR') THEN tree_type ELSE '' END;
	seed		text := format('SELECT r, r, e.IsSummary::text FROM unnest(%L::numeric[]) r '
							   'LEFT JOIN %2$s e ON e.%2$s_ID = r', roots, elements);
	tree_id		text;
BEGIN
	IF ledger_query(seed || ' WHERE e.IsSummary IS DISTINCT FROM ''N'' LIMIT 1') -> 'rows' = '[]' THEN
		RETURN format('leaf_%s AS (SELECT r AS root, r AS id FROM unnest(%L::numeric[]) r)', tree_type, roots);
	END IF;

	tree_id := ledger_query(
		'SELECT AD_Tree_ID FROM AD_Tree WHERE AD_Client_ID <> 0 AND TreeType = $1 AND IsActive = ''Y'' '
		'AND IsAllNodes = ''Y'' ORDER BY IsDefault DESC, AD_Tree_ID LIMIT 1', jsonb_build_array(tree_type))
		-> 'rows' -> 0 ->> 0;
	IF tree_id IS NULL THEN
		PERFORM fail('undefined_object', format('you may read no AD_Tree of all the records of %s', elements),
			'A summary element is resolved through that tree. Use a role that may read it.');
	END IF;
	RETURN format(
		'tree_%1$s(root, id, summary) AS (%2$s UNION SELECT t.root, n.Node_ID, e.IsSummary::text FROM tree_%1$s t '
		'JOIN %3$s n ON n.Parent_ID = t.id AND n.AD_Tree_ID = %4$s LEFT JOIN %5$s e ON e.%5$s_ID = n.Node_ID '
		'WHERE t.summary IS DISTINCT FROM ''N''), '
		'leaf_%1$s AS (SELECT root, id FROM tree_%1$s WHERE summary IS DISTINCT FROM ''Y'')',
		tree_type, seed, nodes, tree_id::numeric, elements);
END
$$;

-- The condition that a column of Fact_Acct is "root", or stands below it.  It needs tree_sql().
CREATE FUNCTION below_sql(column_name text, tree_type text, root numeric) RETURNS text
LANGUAGE sql STABLE
RETURN format('f.%s IN (SELECT id FROM leaf_%s WHERE root = %s)', column_name, tree_type, root);
