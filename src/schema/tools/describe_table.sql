-- ai_describe_table.

CREATE FUNCTION wants_full_detail(detail text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF lower(btrim(detail)) NOT IN ('brief', 'full') THEN
		PERFORM fail('invalid_parameter_value', format('there is no detail "%s"', detail), 'Give "brief" or "full".');
	END IF;
	RETURN coalesce(lower(btrim(detail)) = 'full', false);
END
$$;

-- What a query would get wrong without knowing.
CREATE FUNCTION conventions(table_name text, pattern text, columns text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN array_remove(ARRAY[
	CASE WHEN 'IsSOTrx' = ANY (columns) THEN 'IsSOTrx is ''Y'' for sales and ''N'' for purchases; filter on it.' END,
	CASE WHEN 'IsReceipt' = ANY (columns) THEN 'IsReceipt is ''Y'' for money received and ''N'' for money paid.' END,
	CASE WHEN 'DocStatus' = ANY (columns) THEN 'Only DocStatus ''CO'' and ''CL'' count; the rest are drafts, voided or reversed.' END,
	CASE WHEN pattern = 'transaction_line' THEN 'Status, date and currency are those of the parent document; join it.' END,
	CASE WHEN table_name IN ('C_Invoice', 'C_InvoiceLine', 'C_InvoiceTax')
		 THEN 'Credit memos (C_DocType.DocBaseType ARC, APC) are stored positive; subtract them.' END,
	CASE WHEN table_name = 'Fact_Acct' THEN 'Filter on one C_AcctSchema_ID and PostingType ''A''; AmtAcctDr and AmtAcctCr are in its currency.'
		 WHEN 'C_Currency_ID' = ANY (columns) AND table_name <> 'C_Currency'
		 THEN 'Amounts are in C_Currency_ID; group by it, or use currencyConvert().' END,
	CASE WHEN 'IsActive' = ANY (columns) THEN 'Inactive rows (IsActive ''N'') are not filtered out.' END], NULL);

-- A reference's type goes without saying.
CREATE FUNCTION brief_column(c model_column) RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object(
	'name', c.name, 'type', CASE WHEN c.foreign_table IS NULL OR c.type = 'comma_list' THEN c.type END,
	'foreign_table', c.foreign_table, 'masked', nullif(c.is_masked, false), 'virtual', nullif(c.sql_type IS NULL, false));

CREATE FUNCTION full_column(m model_column) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN json_build_object(
		'name', m.name, 'label', coalesce(trl.name, c.name), 'description', coalesce(element.description, c.description),
		'help', coalesce(element.help, c.help), 'type', m.type, 'sql_type', m.sql_type,
		'length', CASE WHEN m.type IN ('text', 'list') THEN nullif(c.fieldlength, 0) END, 'mandatory', c.ismandatory = 'Y',
		'foreign_table', m.foreign_table,
		'foreign_key', CASE WHEN m.foreign_table IS NOT NULL THEN referenced_key(m.name, m.reference_id, m.value_id, m.foreign_table) END,
		'values', CASE WHEN m.type IN ('list', 'comma_list', 'button') THEN list_values(m.value_id) END,
		'validation_rule', (SELECT shown_sql(code) FROM ad_val_rule WHERE ad_val_rule_id = c.ad_val_rule_id),
		'display_logic', (SELECT shown_sql(f.displaylogic) FROM ad_tab tab JOIN ad_field f USING (ad_tab_id)
						   WHERE tab.ad_table_id = c.ad_table_id AND f.ad_column_id = c.ad_column_id AND f.displaylogic <> ''
						   ORDER BY tab.ad_window_id = t.ad_window_id DESC, tab.ad_tab_id LIMIT 1),
		'masked', nullif(m.is_masked, false), 'virtual', nullif(m.sql_type IS NULL, false),
		'computed_as', CASE WHEN NOT m.is_masked THEN shown_sql(c.columnsql) END)
	  FROM ad_column c JOIN ad_table t USING (ad_table_id)
	  LEFT JOIN ad_column_trl trl ON trl.ad_column_id = c.ad_column_id AND trl.ad_language = call_language()
	  LEFT JOIN ad_element_trl element ON element.ad_element_id = c.ad_element_id AND element.ad_language = call_language()
	 WHERE c.ad_column_id = m.ad_column_id;
END
$$;

-- For a name that the table lacks, the query path raises the error, with its hint.
CREATE FUNCTION require_columns(table_name text, wanted text[], known text[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	unknown text := (SELECT min(w) FROM unnest(wanted) w WHERE lower(w) NOT IN (SELECT lower(k) FROM unnest(known) k));
BEGIN
	IF unknown IS NOT NULL THEN
		PERFORM run_query(format('SELECT %I FROM %s LIMIT 0', left(unknown, 63), sql_name(table_name)));
		PERFORM fail('undefined_column', format('"%s" is not in the dictionary of %s', unknown, table_name), 'ai_describe_table() lists the columns.');
	END IF;
END
$$;

-- The entries of a list of names, without blanks and quotes; NULL if there are none.
CREATE FUNCTION names_in(list text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN (SELECT array_agg(name ORDER BY n) FROM unnest(list) WITH ORDINALITY l(entry, n), btrim(entry, E' \t\n"') name WHERE name <> '');

CREATE FUNCTION tool_describe_table(table_name text, detail text DEFAULT NULL, columns text[] DEFAULT NULL,
									top integer DEFAULT NULL, skip integer DEFAULT NULL) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
	target	record := readable_table(table_name);
	wanted	text[] := names_in(columns);
	is_full	boolean := wants_full_detail(detail);
	size	integer := page_size(top, CASE WHEN is_full THEN 50 ELSE 150 END);
	pattern	text := table_pattern(target.id);
	model	model_column[] := ARRAY(SELECT c FROM columns_of(target.id, target.name) c ORDER BY c.position);
	names	text[] := ARRAY(SELECT name FROM unnest(model));
BEGIN
	skip := least(greatest(skip, 0), 100000);
	IF wanted IS NOT NULL THEN
		PERFORM require_columns(target.name, wanted, names);
		RETURN json_build_object('name', target.name, 'columns', ARRAY(
			SELECT full_column(c) FROM unnest(model) c WHERE lower(c.name) IN (SELECT lower(w) FROM unnest(wanted) w)));
	END IF;

	RETURN json_build_object(
		'name', target.name, 'label', coalesce(trl.name, t.name), 'description', t.description,
		'help', CASE WHEN is_full OR length(t.help) <= 200 THEN t.help END,
		'access_level', access_level_name(t.accesslevel), 'pattern', pattern,
		'key', table_keys(target.id, target.name),
		'identifier', ARRAY(SELECT columnname FROM ad_column WHERE ad_table_id = target.id AND isidentifier = 'Y' ORDER BY seqno),
		'windows', ARRAY(SELECT CASE WHEN is_full THEN to_json(w) ELSE to_json(w.name) END FROM windows_of(target.id) w
						  LIMIT CASE WHEN NOT is_full THEN 4 END),
		'children', ARRAY(SELECT child_tables(target.name)),
		'notes', conventions(target.name, pattern, names),
		'columns', ARRAY(SELECT CASE WHEN is_full THEN full_column(c) ELSE brief_column(c) END
						   FROM unnest(model[skip + 1 : skip + size]) c),
		'column_count', cardinality(model),
		'next_skip', CASE WHEN skip + size < cardinality(model) THEN skip + size END)
	  FROM ad_table t
	  LEFT JOIN ad_table_trl trl ON trl.ad_table_id = t.ad_table_id AND trl.ad_language = call_language()
	 WHERE t.ad_table_id = target.id;
END
$$;

CALL declare_tool('ai_describe_table', $$
	Get a table's columns, keys, child tables and conventions. Do this before you query it: never guess a column.
	detail: "brief" (default), or "full" for labels, help, list values and rules.
	columns: Only these, in full.
$$);
