-- The fragments of SQL that the dictionary holds: filters of tabs, charts and reports.

CREATE FUNCTION names_hidden_table(code text) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
	RETURN EXISTS (SELECT FROM regexp_matches(code, '\w+_\w+', 'g') word,
							   LATERAL (SELECT tablename FROM ad_table WHERE upper(tablename) = upper(word[1]) LIMIT 1) t
					WHERE table_refusal(t.tablename) IS NOT NULL);
END
$$;

-- A fragment for the caller to read.  One that would name a hidden table says only that it exists.
CREATE FUNCTION shown_sql(code text) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN names_hidden_table(code) THEN '(it reads a table that you may not)' ELSE nullif(btrim(code), '') END;

-- The value of what stands between two @ signs, as SQL.  A record's or a host's
-- text stays text: it is quoted if the fragment has quotes, and else must be a number.
CREATE FUNCTION variable_as_sql(variable text, in_quotes boolean, variables jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	name		text := split_part(variable, ':', 1);
	fallback	text := substring(variable FROM ':(.+)');
	value		text := nullif(coalesce(variables ->> lower(regexp_replace(name, '^\d+\|', '')), login_variable(name)), '');
BEGIN
	IF value IS NULL AND (fallback IS NULL OR name ~ '\.') THEN
		PERFORM fail('undefined_parameter', format('the context variable @%s@ has no value', name),
			'The ERP''s filter needs it, and is not dropped. Query the table directly, or have the host application give the variable.');
	ELSIF NOT in_quotes AND value !~ '^-?\d+(\.\d+)?(,\d+)*$' THEN
		PERFORM fail('datatype_mismatch', format('the context variable @%s@ is not a number', name),
			'The ERP''s filter has it outside quotes.');
	END IF;
	RETURN coalesce(CASE WHEN in_quotes THEN replace(value, '''', '''''') ELSE regexp_replace(value, '^-', ' -') END, fallback);
END
$$;

-- A fragment made ready to run.  The keys of "variables" are in lower case.
CREATE FUNCTION runnable_sql(code text, variables jsonb DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	bare		text := regexp_replace(code, $re$('[^']*')|/\*(?:[^*]|\*+[^*/])*\*+/|--[^\n]*$re$, '\1', 'g');	-- of comments
	pieces		text[] := string_to_array(regexp_replace(bare, $re$\mSYSDATE\M(?=([^']*'[^']*')*[^']*$)$re$, 'localtimestamp', 'gi'), '@');
	is_plain	boolean := bare !~ $re$\\|\*/|\$\w*\$|"[^"]*'[^"]*"$re$;	-- so that counting quotes tells what is inside them
	in_quotes	boolean := false;
	result		text := '';
BEGIN
	IF coalesce(btrim(bare, E' \t\r\n'), '') = '' THEN
		RETURN NULL;
	ELSIF cardinality(pieces) % 2 = 0 THEN
		PERFORM fail('syntax_error', 'the ERP''s SQL has an @ with no partner', 'Ask the ERP''s administrator to correct it.');
	END IF;

	FOR i IN 1 .. cardinality(pieces) LOOP
		IF i % 2 = 1 THEN
			in_quotes := in_quotes <> (regexp_count(pieces[i], '''') % 2 = 1);
			result := result || pieces[i];
		ELSE
			result := result || CASE pieces[i] WHEN '' THEN '@' ELSE variable_as_sql(pieces[i], in_quotes AND is_plain, variables) END;
		END IF;
	END LOOP;
	RETURN result;
END
$$;

-- " WHERE (a) AND (b)" of the conditions that are not NULL.
CREATE FUNCTION where_clause(VARIADIC conditions text[]) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN coalesce(' WHERE (' || nullif(array_to_string(conditions, ') AND ('), '') || ')', '');
