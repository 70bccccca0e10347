-- Reading what a price or a tax depends on.
--
-- The ERP prices from all rows, and we from those that the caller may see.  So a row that is referred to must be there,
-- and a table that is searched must be whole, as far as the search goes.  Whether a hidden row would have mattered is
-- never looked at, since the answer would tell of it.  Rows of other orgs are the one gap that is reported, as
-- "partial", and not refused: nearly every role has some, and nearly every price and tax is kept for all orgs.

-- The rows of a query as objects, and the tables of which it saw only a part.  It must have an ORDER BY if it can give
-- many rows, since they are read in as many pages as the agent's limits demand.
--
-- It refuses to go by a mask or a pseudonym.  With "shows_name", a Name that is hidden as personal data is only shown.
CREATE FUNCTION price_query(sql text, params jsonb, shows_name boolean DEFAULT false,
							OUT rows jsonb, OUT partial text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
	page	jsonb;
	hidden	jsonb;
BEGIN
	rows := '[]';
	LOOP
		page := run_query(format('%s OFFSET %s', sql, jsonb_array_length(rows)), params, largest_page());
		hidden := page -> 'redacted' || coalesce(page -> 'pseudonyms', '[]');
		IF shows_name AND hidden <> '[]' AND personal_data_of_call() <> 'shown' THEN
			hidden := jsonb_path_query_array(hidden, '$[*] ? (!(@ like_regex "[.]Name$"))');
		END IF;
		IF hidden <> '[]' THEN
			PERFORM fail('insufficient_privilege', format('it depends on what is masked: %s',
				array_to_string(ARRAY(SELECT jsonb_array_elements_text(hidden)), ', ')),
				'Use a role that may read it.');
		END IF;
		rows := rows || to_jsonb(ARRAY(
			SELECT (SELECT jsonb_object_agg(c ->> 'name', cells -> (n::integer - 1))
					  FROM jsonb_array_elements(page -> 'columns') WITH ORDINALITY columns(c, n))
			  FROM jsonb_array_elements(page -> 'rows') cells));
		EXIT WHEN (page -> 'truncated')::boolean IS NOT TRUE;
		IF page -> 'rows' = '[]' THEN
			PERFORM fail('program_limit_exceeded', 'a price takes more bytes than the agent may read at once',
				'An administrator can raise max_bytes.');
		END IF;
	END LOOP;
	partial := ARRAY(SELECT jsonb_array_elements_text(page -> 'partial'));
END
$$;

-- One row that the price or tax refers to, as an object; NULL for no id.  "columns" is a select list.
CREATE FUNCTION referred_row(table_name text, id numeric, columns text, key text DEFAULT NULL,
							 shows_name boolean DEFAULT false) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
	found_row jsonb;
BEGIN
	IF id IS NULL THEN
		RETURN NULL;
	END IF;
	found_row := (price_query(format('SELECT %s FROM %s WHERE %s = $1', columns, table_name,
									 coalesce(key, table_name || '_ID')), jsonb_build_array(id), shows_name)).rows -> 0;
	IF found_row IS NULL THEN
		PERFORM fail('insufficient_privilege', format('it depends on %s %s, which you cannot read', table_name, id),
			'Use a role that may read it.');
	END IF;
	RETURN found_row;
END
$$;

-- Refuses if a record rule, a lock or a validation rule may hide a row that a search of this table would find.
-- "sought" has, by column in lower case, all the values that such a row can have; null is one of them.
CREATE FUNCTION require_whole(table_name text, sought jsonb DEFAULT '{}') RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
	refusal text := table_refusal(table_name);
BEGIN
	IF refusal IS NOT NULL THEN
		PERFORM fail('insufficient_privilege',
			format('it depends on %s, which you cannot read: %s', table_name, refusal),
			'An administrator can grant the table.');
	END IF;

	PERFORM FROM row_filters(table_name) f
	  WHERE f.condition IS NOT NULL
		 OR f.column_name NOT IN ('ad_client_id', 'ad_org_id')
			AND (NOT sought ? f.column_name
				 OR EXISTS (SELECT FROM jsonb_array_elements_text(sought -> f.column_name) id
							 WHERE coalesce(id::numeric = ANY (f.ids), false) = f.excludes));
	IF FOUND THEN
		PERFORM fail('insufficient_privilege',
			format('it depends on %s, of which a rule of your role may hide rows', table_name),
			'Use a role that may read all of it.');
	END IF;
END
$$;

-- The names that are in both lists, in the order of the first.
CREATE FUNCTION names_among(wanted text[], names text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT name FROM unnest(wanted) name WHERE name = ANY (names));
