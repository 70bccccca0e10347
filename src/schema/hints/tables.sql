-- The hint for a table that does not exist.
--
-- A table goes by its name, its label, the terms of the table search and table_synonyms(), and scores by the one that
-- fits the guess best (words.sql).  The search itself finds something for nearly any words, so it is asked last, and
-- believed only about a table that the guess ends in, as "unpaid invoices" does.

CREATE TYPE table_phrase AS (senses text[], table_name text, filter text, weight float8);

CREATE FUNCTION table_phrases() RETURNS table_phrase[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY(
	SELECT (senses_of(string_to_array(phrase, ' ')), table_name, filter, 1.02)::table_phrase
	  FROM table_synonyms(), string_to_table(phrases, ', ') phrase
	UNION ALL
	SELECT (senses_of(cut_at_capitals(term)), split_part(tables, ' ', 1), filter, 0.98)::table_phrase
	  FROM stock_vocabulary(), string_to_table(terms, ', ') term
	 -- Without its filler, "on order" would be "order".
	 WHERE NOT cut_at_capitals(term) && filler_words());

-- Every name of a table that has to do with the guess, whether or not the caller may read the table.
CREATE FUNCTION table_names(g guess) RETURNS table_phrase[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	patterns text[] := guess_patterns(g);
BEGIN
	RETURN ARRAY(
		WITH tables AS (
			SELECT tablename::text, name::text,
				   -- The ERP's machinery, import tables and views are seldom what is meant.
				   CASE WHEN tablename ~* '^[IT]_' THEN 0.7
						WHEN isview = 'Y' THEN 0.92
						WHEN tablename ~* '^(ad|asp|ws|exp|imp|cm|w|k|b|u|dd|pp|hr|qm)_' THEN 0.94
						ELSE 1 END AS weight
			  FROM ad_table WHERE isactive = 'Y'),
		names(senses, table_name, filter, weight) AS (
			SELECT name_senses(label), tablename, NULL, weight * share
			  FROM tables, LATERAL (VALUES (tablename, 1), (name, 0.99)) l(label, share)
			 WHERE lower(label COLLATE "C") LIKE ANY (patterns)
			UNION ALL
			SELECT g.senses, tablename, NULL,
				   CASE WHEN g.letters IN (whole, whole || 's') THEN 1.1
						WHEN g.letters = bare THEN weight
						ELSE weight - 0.04 * least(edit_distance(g.letters, whole), edit_distance(g.letters, bare)) END
			  FROM tables, squeezed(tablename) whole, squeezed(substr(tablename, strpos(tablename, '_') + 1)) bare
			 WHERE g.letters IN (whole, whole || 's', bare)
				OR NOT g.is_sound AND (is_misspelling(g.letters, whole) OR is_misspelling(g.letters, bare))
			UNION ALL
			SELECT * FROM unnest(table_phrases())
			UNION ALL
			SELECT name_senses(term), table_name, filter, 1.05 FROM ai_gateway.vocabulary)
		SELECT (senses, table_name, filter, weight)::table_phrase FROM names WHERE senses && (g.senses || g.looser));
END
$$;

CREATE FUNCTION worded_table(table_name text, filter text) RETURNS text
LANGUAGE sql STABLE
RETURN format('"%s"', table_name) || coalesce(' with ' || (
	SELECT filter WHERE NOT EXISTS (
		SELECT FROM regexp_split_to_table(lower(filter), '\W+') word
		 WHERE is_masked(table_name, word)
			OR to_regclass(quote_ident(nullif(word, ''))) IS NOT NULL AND table_refusal(word) IS NOT NULL)), '');

-- NULL if nothing fits.
CREATE FUNCTION table_hint(wanted text) RETURNS text
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
	most		CONSTANT integer := 3;
	margin		CONSTANT float8 := 0.05;	-- by which a match may trail the best
	of_any_table CONSTANT text[] := senses_of('{table, master, data, header, list, info, record, all, view, fact}');

	g			guess := read_guess(wanted,
									(SELECT string_agg(tablename || ' ' || name, ' ') FROM ad_table WHERE isview = 'N'),
									(looser_words()).in_table);
	names		table_phrase[] := table_names(g);
	found		text;
BEGIN
	WITH scored AS MATERIALIZED (
		SELECT table_name, filter, weight * fit(g, senses, of_any_table) AS score FROM unnest(names)),
	best AS MATERIALIZED (
		SELECT table_name, max(score) AS score,
			   (array_agg(filter ORDER BY score DESC, filter NULLS FIRST))[1] AS filter
		  FROM scored WHERE score > 0.75 AND score >= (SELECT max(score) FROM scored) - margin
		 GROUP BY table_name)
	SELECT string_agg(worded_table(table_name, filter), ' or ') INTO found
	  FROM (SELECT * FROM best WHERE table_refusal(table_name) IS NULL
			 ORDER BY score DESC, length(table_name), table_name COLLATE "C" LIMIT most) readable;

	names := ARRAY(SELECT n FROM unnest(names) n
					WHERE n.senses <@ g.senses AND g.senses[cardinality(g.senses)] = ANY (n.senses) AND n.weight > 0.9);
	IF found IS NULL AND g.is_sound AND names <> '{}' THEN
		SELECT worded_table(hit ->> 'name', hit ->> 'filter') INTO found
		  FROM json_array_elements(tool_list_tables(array_to_string(g.words, ' '), 1) -> 'tables') hit
		 WHERE hit ->> 'name' IN (SELECT table_name FROM unnest(names));
	END IF;
	RETURN 'Perhaps you meant ' || found || '.';
END
$$;
