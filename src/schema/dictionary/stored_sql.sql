-- The fragments of SQL that the dictionary holds: filters of tabs, charts and reports.
--
-- A fragment is written for the ERP: it can have comments, Oracle's SYSDATE,
-- and context variables such as @#AD_User_ID@ (the login's) or @C_BPartner_ID@
-- (the record's).  runnable_sql() makes plain SQL of it, which then goes down
-- the query path like any caller's.  shown_sql() is for describing it.

CREATE FUNCTION names_hidden_table(code text) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
	RETURN EXISTS (
		SELECT FROM regexp_matches(code, '\w+_\w+', 'g') word,
					LATERAL (SELECT tablename FROM ad_table WHERE upper(tablename) = upper(word[1]) LIMIT 1) named
		 WHERE table_refusal(named.tablename) IS NOT NULL);
END
$$;

-- A fragment for the caller to read.  One that would name a hidden table says only that it exists.
CREATE FUNCTION shown_sql(code text) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN names_hidden_table(code) THEN '(it reads a table that you may not)' ELSE nullif(btrim(code), '') END;

-- What stands between two @ signs, "name" or "name:default", as SQL.  A record's or a host's text stays
-- text: inside the fragment's quotes its own are doubled, and outside them it must be a number, or several.
CREATE FUNCTION variable_as_sql(variable text, in_quotes boolean, variables jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	name		text := split_part(variable, ':', 1);
	fallback	text := substring(variable FROM ':(.+)');
	bare_name	text := regexp_replace(name, '^\d+\|', '');	-- "1|X" is X of the window's tab 1
	value		text := nullif(coalesce(variables ->> lower(bare_name), login_variable(name)), '');
	is_lookup	boolean := name ~ '\.';	-- as in X_ID.Column, which has a value that we do not know
BEGIN
	IF value IS NULL AND (fallback IS NULL OR is_lookup) THEN
		PERFORM fail('undefined_parameter', format('the context variable @%s@ has no value', name),
			'The ERP''s filter needs it, and is not dropped. '
			'Query the table directly, or have the host application give the variable.');
	ELSIF value IS NULL THEN
		RETURN fallback;
	ELSIF in_quotes THEN
		RETURN replace(value, '''', '''''');
	ELSIF value !~ '^-?\d+(\.\d+)?(,\d+)*$' THEN
		PERFORM fail('datatype_mismatch', format('the context variable @%s@ is not a number', name),
			'The ERP''s filter has it outside quotes.');
	END IF;
	-- After a minus of the fragment's, another would begin a comment.
	RETURN regexp_replace(value, '^-', ' -');
END
$$;

-- Quoted text is matched too, and put back, so that what looks like a comment inside it stays.
CREATE FUNCTION without_comments(code text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN regexp_replace(code, $re$('[^']*')|/\*(?:[^*]|\*+[^*/])*\*+/|--[^\n]*$re$, '\1', 'g');

-- The word is outside quotes if an even number of them follows it.
CREATE FUNCTION without_sysdate(code text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN regexp_replace(code, $re$\mSYSDATE\M(?=([^']*'[^']*')*[^']*$)$re$, 'localtimestamp', 'gi');

-- Does counting quotes tell what is inside them?  Not with a backslash, the end of a nested comment, a dollar
-- quote, or a quote within a quoted name.
CREATE FUNCTION has_plain_quotes(code text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN code !~ $re$\\|\*/|\$\w*\$|"[^"]*'[^"]*"$re$;

-- A fragment made ready to run; NULL if it is empty.  The keys of "variables" are in lower case.
CREATE FUNCTION runnable_sql(code text, variables jsonb DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	bare		text := without_comments(code);
	pieces		text[] := string_to_array(without_sysdate(bare), '@');	-- SQL and variables, by turns
	is_plain	boolean := has_plain_quotes(bare);
	in_quotes	boolean := false;
	result		text := '';
BEGIN
	IF coalesce(btrim(bare, E' \t\r\n'), '') = '' THEN
		RETURN NULL;
	ELSIF cardinality(pieces) % 2 = 0 THEN
		PERFORM fail('syntax_error', 'the ERP''s SQL has an @ with no partner',
			'Ask the ERP''s administrator to correct it.');
	END IF;

	FOR i IN 1 .. cardinality(pieces) LOOP
		IF i % 2 = 1 THEN
			in_quotes := in_quotes <> (regexp_count(pieces[i], '''') % 2 = 1);
			result := result || pieces[i];
		ELSIF pieces[i] = '' THEN
			result := result || '@';
		ELSE
			result := result || variable_as_sql(pieces[i], in_quotes AND is_plain, variables);
		END IF;
	END LOOP;
	RETURN result;
END
$$;

-- " WHERE (a) AND (b)" of the conditions that are not NULL.
CREATE FUNCTION where_clause(VARIADIC conditions text[]) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN coalesce(' WHERE (' || nullif(array_to_string(conditions, ') AND ('), '') || ')', '');
