-- The hint for a column that does not exist.  query/advice/hints.c finds the name and what is in scope.
--
-- A column goes by its name, its labels and the phrases of column_vocabulary(), and scores by the one that fits the
-- guess best (words.sql).  The tables in scope are tried first.  Unless one fits well, so are the query's other tables
-- and the tables a join or two away, which must fit without a word to spare.
--
-- Only the dictionary is read.  A masked column competes, so that no worse one is offered for it, but is never named.

CREATE TYPE column_phrase AS (senses text[], table_name text, column_name text, weight float8);

CREATE FUNCTION column_phrases() RETURNS column_phrase[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY(
	WITH entries AS MATERIALIZED (
		SELECT senses_of(string_to_array(phrase, ' ')) AS senses, columns
		  FROM column_vocabulary(), string_to_table(phrases, ', ') phrase)
	SELECT (senses, nullif(split_part(name, '.', -2), ''), split_part(name, '.', -1),
			0.99 - 0.002 * rank)::column_phrase
	  FROM entries, string_to_table(columns, ' ') WITH ORDINALITY c(name, rank));

-- A table in which the column is looked for.
CREATE TYPE place AS (
	table_id	numeric,
	table_name	text,
	context		text[],		-- see fit()
	nearness	float8,		-- 1 in scope
	is_implied	boolean,	-- in scope, a header or its lines, or named by the guess: it needs no other evidence
	alias		text,		-- what the query calls it
	joins		text,		-- how to reach it, if it is not in the query
	needs		text[]		-- the tables and columns of those joins, in pairs
);

-- A line is no document: DocStatus is its header's.
CREATE FUNCTION table_context(table_name text, label text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN name_senses(table_name) || name_senses(label) || senses_of('{record, transaction}')
	|| CASE WHEN table_name NOT LIKE '%Line' THEN senses_of('{document}') END;

CREATE FUNCTION is_masked(table_name text, column_name text) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM masked_columns(table_name) m WHERE lower(m.column_name) = lower(is_masked.column_name));

-- The references from some tables, by key.  referenced_table() would take a query for each.
CREATE FUNCTION references_from(table_ids numeric[])
RETURNS TABLE (table_id numeric, column_name text, is_parent boolean, is_mandatory boolean, target_id numeric)
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		SELECT c.ad_table_id, c.columnname::text, c.isparent = 'Y', c.ismandatory = 'Y',
			   coalesce(r.ad_table_id, t.ad_table_id)
		  FROM ad_column c
		  LEFT JOIN ad_ref_table r ON r.ad_reference_id = c.ad_reference_value_id
								  AND is_table_or_search(c.ad_reference_id)
		  LEFT JOIN ad_table t ON t.tablename = coalesce(implied_table(c.columnname, c.ad_reference_id),
														 left(c.columnname, -length('_ID')))
		 WHERE c.ad_table_id = ANY (table_ids) AND c.columnname LIKE '%\_ID' AND c.isactive = 'Y' AND c.iskey = 'N'
		   AND c.columnsql IS NULL AND c.columnname <> 'AD_Client_ID';
END
$$;

-- The tables that refer to one in scope or that it refers to, and those that they refer to if the guess points there.
-- "listed" are the tables that the vocabulary gives for the guess.
CREATE FUNCTION neighbours(g guess, scope place[], listed text[]) RETURNS place[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	patterns text[] := guess_patterns(g);
	keys	 text[] := ARRAY(SELECT table_name || '_ID' FROM unnest(scope));
	ids		 numeric[] := ARRAY(SELECT table_id FROM unnest(scope));
BEGIN
	RETURN ARRAY(
		WITH links(table_id, origin, origin_table, origin_context, is_outward, column_name,
				   is_parent, is_close, nearness) AS (
			SELECT r.target_id, s.alias, s.table_name, s.context, true, r.column_name, r.is_parent,
				   r.column_name <> 'AD_Org_ID' AND (r.is_mandatory OR r.is_parent OR r.column_name = 'M_Product_ID'),
				   CASE WHEN r.is_parent THEN 0.84 WHEN r.is_mandatory THEN 0.82 ELSE 0.8 END
			  FROM references_from(ids) r JOIN unnest(scope) s USING (table_id)
			UNION ALL
			SELECT t.ad_table_id, s.alias, s.table_name, s.context, false, c.columnname,
				   c.isparent = 'Y' AND t.tablename LIKE '%Line',
				   c.isparent = 'Y' AND starts_with(t.tablename, s.table_name),
				   CASE c.isparent WHEN 'Y' THEN 0.81 ELSE 0.78 END
			  FROM ad_column c JOIN ad_table t USING (ad_table_id)
			  JOIN unnest(scope) s ON c.columnname = s.table_name || '_ID'
			 WHERE c.columnname = ANY (keys) AND c.columnsql IS NULL AND c.isactive = 'Y'
			   AND (t.tablename = ANY (listed)
					OR t.isview = 'N' AND t.tablename !~* '^[IT]_|_(Trl|Acct)$'
					   AND (c.isparent = 'Y' OR t.ad_window_id IS NOT NULL))),
		first AS MATERIALIZED (
			SELECT l.*, t.tablename::text, t.name::text AS label,
				   format('%s ON %s.%s = %s.%s', t.tablename, t.tablename, key, origin, column_name) AS joins,
				   ARRAY[[origin_table, column_name], [t.tablename::text, key]] AS needs
			  FROM links l JOIN ad_table t ON t.ad_table_id = l.table_id,
				   LATERAL (SELECT CASE WHEN is_outward THEN t.tablename || '_ID' ELSE column_name END) k(key)
			 WHERE t.isactive = 'Y' AND t.ad_table_id <> ALL (ids)),
		paths AS (
			SELECT table_id, tablename, label, origin_context, CASE WHEN is_outward THEN column_name END AS link,
				   is_parent, nearness, joins, needs
			  FROM first
			UNION ALL
			SELECT t.ad_table_id, t.tablename, t.name, f.origin_context, r.column_name, false, f.nearness - 0.08,
				   format('%s JOIN %s ON %s.%s_ID = %s.%s', f.joins, t.tablename, t.tablename, t.tablename, f.tablename,
						  r.column_name),
				   f.needs || ARRAY[[f.tablename, r.column_name], [t.tablename::text, t.tablename || '_ID']]
			  FROM references_from(ARRAY(SELECT table_id FROM first WHERE is_close)) r
			  JOIN first f ON f.table_id = r.table_id AND f.is_close
			  JOIN ad_table t ON t.ad_table_id = r.target_id
			 WHERE t.ad_table_id <> ALL (ids)
			   AND (t.tablename = ANY (listed) OR lower(r.column_name) LIKE ANY (patterns))),
		-- The guess names a table by the words of the link, as "sales rep name" does, or by its own.
		worded AS MATERIALIZED (
			SELECT *, array_remove(name_senses(coalesce(link, tablename)), 'id') AS own FROM paths),
		named AS (
			SELECT *, ARRAY(SELECT unnest(own) EXCEPT SELECT unnest(origin_context)) AS new,
				   own <@ (g.senses || g.looser) AS is_named_in_full
			  FROM worded)
		SELECT (table_id, tablename, own || name_senses(label) || senses_of('{document}')
										 || CASE WHEN tablename = ANY (listed) THEN origin_context END,
				nearness + CASE WHEN is_named_in_full THEN 0.03 ELSE 0 END - 0.002 * cardinality(own),
				is_parent OR is_named_in_full OR link IS NOT NULL AND new <> '{}' AND new <@ (g.senses || g.looser),
				NULL, joins, needs)::place
		  FROM named
		 -- A link with a role of its own must be asked for: a partner's e-mail address is not its sales rep's.
		 WHERE link IS NULL OR link = tablename || '_ID' OR is_parent OR own && (g.senses || g.looser));
END
$$;

CREATE TYPE column_match AS (place place, column_name text, score float8);

CREATE FUNCTION column_matches(g guess, places place[], phrases column_phrase[]) RETURNS column_match[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	patterns	text[] := guess_patterns(g);
	listed		text[] := ARRAY(SELECT column_name FROM unnest(phrases));
	ids			numeric[] := ARRAY(SELECT table_id FROM unnest(places));
	wants_flag	boolean := g.words && '{is, has, flag, yn}';
	may_be_slip	boolean := NOT g.is_sound AND (places[1]).joins IS NULL;
BEGIN
	RETURN ARRAY(
		WITH columns AS MATERIALIZED (
			SELECT ad_table_id AS table_id, ad_column_id, columnname::text, name::text, iskey,
				   ad_reference_id = ANY (reference_ids('Yes-No', 'Button')) AS is_flag
			  FROM ad_column
			 WHERE ad_table_id = ANY (ids) AND isactive = 'Y'
			   AND ((places[1]).joins IS NULL
					OR columnsql IS NULL AND (columnname = ANY (listed)
											  OR lower((columnname || ' ' || name) COLLATE "C") LIKE ANY (patterns)))),
		labels(ad_column_id, label, weight) AS (
			SELECT ad_column_id, columnname, 1 FROM columns
			UNION ALL
			SELECT ad_column_id, name, 0.995 FROM columns
			UNION ALL
			SELECT ad_column_id, trl.name, 0.97 FROM ad_column_trl trl
			 WHERE (places[1]).joins IS NULL AND istranslated = 'Y'
			   AND ad_column_id = ANY (ARRAY(SELECT ad_column_id FROM columns))),
		-- Many columns share a label, which is cut once for them all.
		cut AS MATERIALIZED (
			SELECT name_senses(label) AS senses, squeezed(label) AS letters, weight,
				   array_agg(ad_column_id) AS column_ids
			  FROM labels GROUP BY label, weight),
		names(ad_column_id, senses, letters, weight, is_listed) AS MATERIALIZED (
			SELECT unnest(column_ids), senses, letters, weight, false FROM cut
			 WHERE array_remove(senses, 'id') && (g.senses || g.looser) OR letters = g.letters
				OR may_be_slip AND is_misspelling(g.letters, letters)
			UNION ALL
			SELECT ad_column_id, '{id}', NULL, 0.99, false FROM columns WHERE iskey = 'Y'
			UNION ALL
			SELECT c.ad_column_id, v.senses, NULL, v.weight, v.table_name IS NOT NULL
			  FROM columns c JOIN unnest(phrases) v ON v.column_name = c.columnname
			 WHERE v.table_name IS NULL
				OR c.table_id IN (SELECT table_id FROM unnest(places) p WHERE p.table_name = v.table_name)),
		fits AS MATERIALIZED (
			SELECT p AS place, c.columnname, c.is_flag, n.is_listed, n.letters IS NULL AS is_phrase,
				   n.weight * CASE WHEN n.letters = g.letters THEN 1.05
								   WHEN may_be_slip AND is_misspelling(g.letters, n.letters)
								   THEN 1 - 0.04 * edit_distance(g.letters, n.letters)
								   WHEN wants_flag AND NOT c.is_flag AND n.letters IS NOT NULL THEN 0
								   ELSE fit(g, n.senses, p.context) END AS fit
			  FROM names n JOIN columns c USING (ad_column_id) JOIN unnest(places) p USING (table_id)),
		-- A flag with a word to spare means something else: SendEMail is no e-mail address.
		good AS (
			SELECT *, count(*) FILTER (WHERE NOT is_phrase) OVER (PARTITION BY columnname, is_phrase) AS rivals
			  FROM fits
			 WHERE fit > CASE WHEN (place).nearness < 1 OR is_phrase OR is_flag AND NOT wants_flag
							  THEN 0.75 ELSE 0.55 END)
		-- That some table nearby has a Name says nothing.
		SELECT (place, columnname, max(CASE WHEN is_listed AND (place).nearness < 1
											THEN fit * (0.8 + 0.1 * (place).nearness)
											-- the very name, with the wrong alias
											WHEN fit > 1 AND (place).alias IS NOT NULL
											THEN fit * greatest((place).nearness, 0.98)
											ELSE fit * (place).nearness END))::column_match
		  FROM good
		 WHERE (place).is_implied OR is_listed OR NOT is_phrase AND rivals <= 6
		 GROUP BY place, columnname);
END
$$;

CREATE FUNCTION is_stored(table_name text, column_name text) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_attribute
				WHERE attrelid = to_regclass(sql_name(table_name)) AND attname = lower(column_name)::name);

CREATE FUNCTION can_join(needs text[]) RETURNS boolean
LANGUAGE sql STABLE
RETURN NOT EXISTS (
	SELECT FROM generate_subscripts(needs, 1) i
	 WHERE table_refusal(needs[i][1]) IS NOT NULL OR is_masked(needs[i][1], needs[i][2])
		OR NOT is_stored(needs[i][1], needs[i][2]));

-- An entry of the query: a table, or else a subquery, CTE or function with its columns.
CREATE TYPE query_source AS (alias text, table_name text, columns text[], in_scope boolean);

-- The columns of subqueries and the like.  One that has the name of a table's column goes by that column's names.
CREATE FUNCTION derived_matches(g guess, sources query_source[], in_tables column_match[]) RETURNS column_match[]
LANGUAGE sql STABLE
RETURN ARRAY(
	SELECT (ROW(NULL, NULL, NULL, 1, true, s.alias, NULL, NULL)::place, coalesce(m.column_name, name),
			greatest(m.score / (m.place).nearness,
					 CASE WHEN squeezed(name) = g.letters
							OR NOT g.is_sound AND is_misspelling(g.letters, squeezed(name)) THEN 1 END,
					 fit(g, senses_of(cut_at_capitals(name)), '{}')))::column_match
	  FROM unnest(sources) s, unnest(s.columns) name LEFT JOIN unnest(in_tables) m ON lower(m.column_name) = name
	 WHERE s.in_scope
	   AND name NOT IN (SELECT lower(column_name) FROM unnest(sources) t, masked_columns(t.table_name)));

-- The best matches in words; NULL if there is none that the caller may be told of.
CREATE FUNCTION worded_matches(matches column_match[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
	most		CONSTANT integer := 3;
	margin		CONSTANT float8 := 0.02;	-- by which a match may trail the best

	m			record;
	best		float8;
	sentences	text[] := '{}'::text[];
	named		text[] := '{}'::text[];
BEGIN
	FOR m IN SELECT (place).*, column_name, score, coalesce((place).table_name, (place).alias) AS owner
			   FROM unnest(matches) WITH ORDINALITY
			  WHERE score > 0.55
			  ORDER BY score DESC, length(column_name), column_name COLLATE "C", (place).joins COLLATE "C", ordinality
	LOOP
		EXIT WHEN m.score < best - margin OR cardinality(sentences) = most;
		CONTINUE WHEN m.owner || '.' || m.column_name = ANY (named) OR NOT can_join(m.needs);
		best := coalesce(best, m.score);
		CONTINUE WHEN is_masked(m.table_name, m.column_name);
		named := named || (m.owner || '.' || m.column_name);

		IF m.table_name IS NULL OR is_stored(m.table_name, m.column_name) THEN
			sentences := sentences || format('%s has "%s"%s.', m.owner, m.column_name, CASE
				WHEN m.joins IS NOT NULL THEN ': JOIN ' || m.joins
				WHEN m.nearness = 1 THEN ''
				WHEN m.alias IS NOT NULL THEN format(': write %s.%s', m.alias, m.column_name)
				ELSE ', but is out of reach here: select it in the subquery, or join the table' END);
		ELSIF sentences = '{}' THEN
			RETURN format('"%s" is a virtual column of %s: the ERP computes it for display and stores nothing. '
						  'Compute it from stored columns.', m.column_name, m.table_name);
		END IF;
	END LOOP;
	RETURN nullif(array_to_string(sentences, ' '), '');
END
$$;

-- "entries" is an array of query_source.  NULL if nothing fits.
CREATE FUNCTION column_hint(wanted text, entries json) RETURNS text
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
	good_enough	CONSTANT float8 := 0.9;		-- to look no further

	sources		query_source[] := ARRAY(SELECT s FROM json_populate_recordset(NULL::query_source, entries) s);
	tables		place[];
	g			guess;
	phrases		column_phrase[];
	matches		column_match[];
BEGIN
	tables := ARRAY(
		SELECT (t.ad_table_id, t.tablename, table_context(t.tablename, t.name),
				CASE WHEN s.in_scope THEN 1 ELSE 0.89 END, true, s.alias, NULL, NULL)::place
		  FROM unnest(sources) WITH ORDINALITY s JOIN ad_table t ON t.tablename = s.table_name ORDER BY ordinality);
	g := read_guess(wanted, concat_ws(' ',
			(SELECT string_agg(columnname || ' ' || name, ' ') FROM ad_column
			  WHERE ad_table_id = ANY (ARRAY(SELECT table_id FROM unnest(tables)))),
			(SELECT string_agg(concat_ws(' ', table_name, columns), ' ') FROM unnest(sources))),
		(looser_words()).in_column);
	phrases := ARRAY(SELECT p FROM unnest(column_phrases()) p WHERE p.senses <@ g.senses OR p.senses <@ g.looser);

	matches := column_matches(g, tables, phrases);
	matches := derived_matches(g, sources, matches) || matches;
	IF NOT EXISTS (SELECT FROM unnest(matches) WHERE score >= good_enough) THEN
		matches := matches || column_matches(
			g, neighbours(g, ARRAY(SELECT t FROM unnest(tables) t WHERE t.alias IS NOT NULL),
						  ARRAY(SELECT table_name FROM unnest(phrases) WHERE table_name IS NOT NULL)), phrases);
	END IF;
	RETURN worded_matches(matches);
END
$$;
