-- Where the words of a search occur: in the dictionary's texts, and in the vocabulary (vocabulary.sql).
--
-- A hit ties some words of the search to a table, with a strength.  list_tables.sql adds the hits up.  The weights
-- have no unit: only their ratios matter.

-- How much a kind of text says about a table.
CREATE FUNCTION text_weight(kind text) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN CASE kind WHEN 'table'				THEN 1.0
				 WHEN 'window'				THEN 0.9	-- of which it is the first tab
				 WHEN 'menu'				THEN 0.8
				 WHEN 'lower tab'			THEN 0.6
				 WHEN 'table description'	THEN 0.3
				 WHEN 'window description'	THEN 0.25
				 WHEN 'column'				THEN 0.25 END::float8;

-- The dictionary's English texts that match a pattern, each with the tables that it speaks of.  One that names a tab
-- comes with it, since the tab's filter may be what the words mean: "Sales Order" is only a part of C_Order.
CREATE FUNCTION table_texts(patterns text[])
RETURNS TABLE (table_ids numeric[], tab_id numeric, weight float8, words text)
LANGUAGE sql STABLE AS $$
	WITH tabs AS (
		SELECT * FROM ad_tab WHERE isactive = 'Y'),
	texts(table_ids, tab_id, weight, words) AS (
		SELECT ARRAY[ad_table_id], NULL::numeric, text_weight('table'), name::text FROM ad_table
		UNION ALL
		SELECT ARRAY[ad_table_id], NULL, text_weight('table description'), description FROM ad_table
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id,
			   CASE t.tablevel WHEN 0 THEN text_weight('window') ELSE text_weight('lower tab') END,
			   CASE t.tablevel WHEN 0 THEN w.name ELSE w.name || ' ' || t.name END
		  FROM tabs t JOIN ad_window w USING (ad_window_id)
		 WHERE w.isactive = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, text_weight('menu'), m.name
		  FROM tabs t JOIN ad_menu m USING (ad_window_id) JOIN ad_window w USING (ad_window_id)
		 WHERE t.tablevel = 0 AND m.isactive = 'Y' AND m.name <> w.name
		UNION ALL
		SELECT ARRAY[t.ad_table_id], NULL, text_weight('window description'), w.description
		  FROM tabs t JOIN ad_window w USING (ad_window_id)
		 WHERE t.tablevel = 0
		UNION ALL
		-- Many tables share a column's label, which is stemmed once for them all.
		SELECT array_agg(ad_table_id), NULL, text_weight('column'), name
		  FROM ad_column WHERE has_stem(name, patterns) GROUP BY name)
	SELECT * FROM texts WHERE has_stem(words, patterns)
$$;

-- The same for the translations.  The labels of columns are most of the work.
CREATE FUNCTION translated_table_texts(patterns text[], language text, with_columns boolean)
RETURNS TABLE (table_ids numeric[], tab_id numeric, weight float8, words text)
LANGUAGE sql STABLE AS $$
	WITH texts(table_ids, tab_id, weight, words) AS (
		SELECT ARRAY[ad_table_id], NULL::numeric, text_weight('table'), name::text
		  FROM ad_table_trl
		 WHERE ad_language = language AND istranslated = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, text_weight('window'), trl.name
		  FROM ad_tab t JOIN ad_window_trl trl USING (ad_window_id)
		 WHERE t.tablevel = 0 AND trl.ad_language = language AND trl.istranslated = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], NULL, text_weight('lower tab'), trl.name
		  FROM ad_tab t JOIN ad_tab_trl trl USING (ad_tab_id)
		 WHERE trl.ad_language = language AND trl.istranslated = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, text_weight('menu'), trl.name
		  FROM ad_tab t JOIN ad_menu USING (ad_window_id) JOIN ad_menu_trl trl USING (ad_menu_id)
		 WHERE t.tablevel = 0 AND trl.ad_language = language AND trl.istranslated = 'Y'
		UNION ALL
		SELECT array_agg(c.ad_table_id), NULL, text_weight('column'), trl.name
		  FROM ad_column_trl trl JOIN ad_column c USING (ad_column_id)
		 WHERE with_columns AND trl.ad_language = language AND trl.istranslated = 'Y'
		 GROUP BY trl.name)
	SELECT * FROM texts WHERE has_stem(words, patterns)
$$;

-- One row for each stem that the search shares with a text in the language, and each table of that text.  "matched" is
-- how many stems they share, and "is_whole" says that the text has no others.
--
-- The more of a text the search accounts for, the stronger the hit: "order" says more for "Order" than for "Order Tax".
CREATE TYPE dictionary_hit AS (
	table_id numeric, tab_id numeric, stem text, strength float8, matched integer, is_whole boolean);

CREATE FUNCTION hits_in_language(search text, language text) RETURNS SETOF dictionary_hit
LANGUAGE plpgsql STABLE AS $$
DECLARE
	most_stems		CONSTANT integer := 30;
	for_any_match	CONSTANT float8 := 0.3;		-- the two parts of a text's weight
	for_coverage	CONSTANT float8 := 0.7;

	stemmer		regconfig := language_stemmer(language);
	wanted		text[] := (stems(stemmer, search))[:most_stems];
	-- Written as arguments of the functions below, which are inlined, these would be computed for every text.
	patterns		text[] := stem_patterns(wanted);
	with_columns	boolean := language = call_language();
BEGIN
	IF patterns IS NULL THEN
		RETURN;
	END IF;
	RETURN QUERY
		WITH texts AS MATERIALIZED (
			SELECT t.*, stems(stemmer, words) AS own_stems
			  FROM (SELECT * FROM table_texts(patterns) WHERE language = 'en_US'
					UNION ALL
					SELECT * FROM translated_table_texts(patterns, language, with_columns)
					 WHERE language <> 'en_US') t),
		compared AS MATERIALIZED (
			SELECT t.*, ARRAY(SELECT s FROM unnest(own_stems) s WHERE s = ANY (wanted)) AS shared FROM texts t),
		covered AS (
			SELECT c.*, cardinality(shared)::float8 / nullif(cardinality(own_stems), 0) AS coverage FROM compared c)
		SELECT id, c.tab_id, shared_stem, c.weight * (for_any_match + for_coverage * coverage ^ 2),
			   cardinality(shared), shared @> own_stems
		  FROM covered c, unnest(shared) shared_stem, unnest(table_ids) id;
END
$$;

CREATE FUNCTION is_sentence(search text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN search ~ '(\S+\s+){3}\S';

-- A question without the words that say when, how much or in what order: "last month" is not about RV_Click_Month.
-- A search of a few words is left as it is, since it may be a label.
CREATE FUNCTION subject_of(search text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN NOT is_sentence(search) THEN search
			ELSE regexp_replace(search,
				'^\s*(show|list|find|give|tell|get)\M|\m(day|week|month|quarter|year|today|yesterday|last|next'
				'|latest|ever|still|yet|many|much|long|total|average|number of|top|best|worst|new|old|use|used|get|go'
				'|past|first|make|take|need|per|one|two|three|us)s?\M', ' ', 'gi') END;

-- The hits in English, in the caller's language, and in every other that is installed.  Those others get only the
-- words that mean nothing in English, and only if they are half of the search: an English one is not slowed by them,
-- nor disturbed by a chance likeness.
CREATE FUNCTION dictionary_hits(search text) RETURNS SETOF dictionary_hit
LANGUAGE sql STABLE AS $$
	WITH english AS MATERIALIZED (
		SELECT * FROM hits_in_language(subject_of(search), 'en_US')),
	word AS (
		SELECT word, NOT stems('english', word) <@ ARRAY(SELECT DISTINCT stem FROM english) AS is_unknown
		  FROM regexp_split_to_table(subject_of(search), '[\s_/-]+') word WHERE word <> ''),
	unknown(words) AS MATERIALIZED (
		SELECT CASE WHEN avg(is_unknown::integer) >= 0.5 THEN string_agg(word, ' ') FILTER (WHERE is_unknown) END
		  FROM word)
	TABLE english
	UNION ALL
	SELECT hit.*
	  FROM ad_language l, unknown,
		   hits_in_language(CASE l.ad_language WHEN call_language() THEN search ELSE words END, l.ad_language) hit
	 WHERE l.ad_language <> 'en_US'
	   AND (l.ad_language = call_language() OR (l.issystemlanguage = 'Y' AND l.isactive = 'Y'))
$$;

-- How strongly a term of the vocabulary occurs in a search, or NULL if it does not.  More words are stronger, and those
-- that only ask, such as "who" and "how many", are weak.  "stemmed" and "plain" are two forms of the search.
CREATE FUNCTION term_strength(term text, stemmed tsvector, plain text) RETURNS float8
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
	of_stop_words	CONSTANT float8 := 0.35;

	is_quoted	boolean := term LIKE '"%"';
	words		integer;
	phrase		tsquery;
BEGIN
	IF is_quoted AND strpos(plain, plain_words(term)) = 0 THEN
		RETURN NULL;
	END IF;
	words := length(to_tsvector('english', term));
	IF is_quoted THEN
		RETURN CASE WHEN words = 0 OR term LIKE '"how %' THEN of_stop_words ELSE sqrt(2 * words - 1) END;
	END IF;
	-- Without its stop word, "on hand" is "hand".  A term that shrinks to one word must occur as it is written.
	IF words = 0 OR (words = 1 AND term ~ ' ' AND strpos(plain, rtrim(plain_words(term))) = 0) THEN
		RETURN NULL;
	END IF;
	phrase := CASE WHEN term LIKE '% + %' THEN plainto_tsquery('english', term)
				   ELSE phraseto_tsquery('english', term) END;
	RETURN CASE WHEN phrase @@ stemmed THEN sqrt(numnode(phrase)) END;
END
$$;

-- The search in plain words, with each of stock_synonyms() replaced by the word that it stands for.
CREATE FUNCTION in_stock_words(search text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN (SELECT string_agg(coalesce(s.word, written), ' ' ORDER BY place)
		  FROM string_to_table(btrim(plain_words(search)), ' ') WITH ORDINALITY w(written, place)
		  LEFT JOIN (SELECT word, synonym || ending AS written
					   FROM stock_synonyms(), string_to_table(synonyms, ' ') synonym, unnest('{"", s}'::text[]) ending
					) s USING (written));

-- One row for each entry of the vocabulary that has a term in the search, and each table of that entry.  A term that
-- the administrator has added is stronger.
CREATE FUNCTION vocabulary_hits(search text) RETURNS TABLE (table_name text, strength float8, filter text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	of_next_table	CONSTANT float8 := 0.7;
	of_added_term	CONSTANT float8 := 2;

	-- The stop words keep a phrase from running from one wording into the other.
	wordings	text := search || ' the the the ' || in_stock_words(search);
	stemmed		tsvector := to_tsvector('english', wordings);
	plain		text := plain_words(wordings);
	-- Stemming is slow, so a term is tried only if its first three letters begin a word of the search, or its stem.
	beginnings	text[] := ARRAY(
		SELECT left(word || ending, 3)
		  FROM unnest(string_to_array(plain || lower(search), ' ') || tsvector_to_array(stemmed)) word,
			   unnest(ARRAY['', ' ']) ending);
BEGIN
	RETURN QUERY
		WITH entries AS MATERIALIZED (
			SELECT v.tables, v.filter,
				   (SELECT max(term_strength(term, stemmed, plain)) FROM unnest(string_to_array(v.terms, ', ')) term
					 WHERE left(replace(term, '"', ''), 3) IN (SELECT unnest(beginnings))) AS strength
			  FROM stock_vocabulary() v),
		hits AS (
			SELECT name, e.strength * of_next_table ^ (rank - 1) AS strength, CASE rank WHEN 1 THEN e.filter END
			  FROM entries e, string_to_table(e.tables, ' ') WITH ORDINALITY t(name, rank)
			 WHERE e.strength IS NOT NULL
			UNION ALL
			SELECT v.table_name, of_added_term * term_strength(v.term, stemmed, plain), v.filter
			  FROM ai_gateway.vocabulary v)
		SELECT * FROM hits WHERE hits.strength IS NOT NULL;
END
$$;

-- No list of terms has every wording, but a new one tends to share a word with those that it has: "credit ceiling" with
-- "credit limit".  So each word of a question speaks weakly for the first table of every entry in which a word begins
-- with its stem, and the more weakly, the more such entries there are.  A search of a few words means what it says.
CREATE FUNCTION loose_vocabulary_hits(search text) RETURNS TABLE (table_name text, strength float8)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	of_lone_entry	CONSTANT float8 := 0.6;
	dilution		CONSTANT float8 := 0.65;

	-- The stem of "company" is "compani".
	beginnings	text[] := ARRAY(
		SELECT ' ' || rtrim(stem, 'i')
		  FROM subject_of(search) subject, unnest(stems('english', subject || ' ' || in_stock_words(subject))) stem
		 WHERE is_sentence(search) AND length(rtrim(stem, 'i')) > 2);
BEGIN
	RETURN QUERY
		WITH entries AS MATERIALIZED (
			SELECT split_part(tables, ' ', 1) AS name, ' ' || replace(terms, '"', '') AS words FROM stock_vocabulary()),
		hits AS (
			SELECT DISTINCT name, beginning, count(*) OVER (PARTITION BY beginning) AS entries_with_it
			  FROM entries JOIN unnest(beginnings) beginning ON strpos(words, beginning) > 0)
		SELECT name, of_lone_entry / entries_with_it ^ dilution FROM hits;
END
$$;
