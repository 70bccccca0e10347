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

-- The dictionary's English texts that match the pattern, each with the tables that it speaks of.  One that names a tab
-- comes with it, since the tab's filter may be what the words mean: "Sales Order" is only a part of C_Order.
CREATE FUNCTION table_texts(pattern text)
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
		-- Many tables share a column's label, which is matched once for them all.
		SELECT array_agg(ad_table_id), NULL, text_weight('column'), name COLLATE "C"
		  FROM ad_column GROUP BY name COLLATE "C")
	SELECT * FROM texts WHERE words COLLATE "C" ~* pattern
$$;

-- The same for the translations.  The pattern has no accents.
CREATE FUNCTION translated_table_texts(pattern text, language text)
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
		 WHERE trl.ad_language = language AND trl.istranslated = 'Y'
		 GROUP BY trl.name)
	-- A text with one byte to each character has no accents to remove.
	SELECT * FROM texts
	 WHERE CASE WHEN octet_length(words) = length(words) THEN words ELSE without_accents(words) END ~* pattern
$$;

-- One row for each stem that the search shares with a text, and each table of that text.  "matched" is how many stems
-- they share, and "is_whole" says that the text has no others.
--
-- The more of a text the search accounts for, the stronger the hit: "order" says more for "Order" than for "Order Tax".
CREATE FUNCTION dictionary_hits(search text)
RETURNS TABLE (table_id numeric, tab_id numeric, stem text, strength float8, matched integer, is_whole boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	most_stems		CONSTANT integer := 30;
	for_any_match	CONSTANT float8 := 0.3;		-- the two parts of a text's weight
	for_coverage	CONSTANT float8 := 0.7;

	stemmer		regconfig := call_stemmer();
	english		text[] := (stems('english', search))[:most_stems];
	translated	text[] := (stems(stemmer, search))[:most_stems];
	language	text := call_language();
	-- Written as arguments of the functions below, which are inlined, these would be computed for every text.
	english_pattern		text := stem_pattern(english);
	translated_pattern	text := without_accents(stem_pattern(translated));
BEGIN
	RETURN QUERY
		WITH texts AS MATERIALIZED (
			SELECT t.*, stems('english', words) AS own_stems, english AS wanted
			  FROM table_texts(english_pattern) t
			UNION ALL
			SELECT t.*, stems(stemmer, words), translated
			  FROM translated_table_texts(translated_pattern, language) t
			 WHERE language <> 'en_US'),
		compared AS MATERIALIZED (
			SELECT t.*, ARRAY(SELECT s FROM unnest(own_stems) s WHERE s = ANY (wanted)) AS shared FROM texts t),
		covered AS (
			SELECT c.*, cardinality(shared)::float8 / nullif(cardinality(own_stems), 0) AS coverage FROM compared c)
		SELECT id, c.tab_id, shared_stem, c.weight * (for_any_match + for_coverage * coverage ^ 2),
			   cardinality(shared), shared @> own_stems
		  FROM covered c, unnest(shared) shared_stem, unnest(table_ids) id;
END
$$;

-- One row for each entry of the vocabulary that has a term in the search, and each table of that entry.  A term of
-- more words is stronger, and so is one that the administrator has added.
CREATE FUNCTION vocabulary_hits(search text) RETURNS TABLE (table_name text, strength float8, filter text)
LANGUAGE sql STABLE AS $$
	WITH weights(of_next_table, of_added_term) AS (
		VALUES (0.7, 2)),
	terms(entry, term, name, weight, filter) AS (
		SELECT terms, term, name, of_next_table ^ (rank - 1), CASE rank WHEN 1 THEN filter END
		  FROM weights, stock_vocabulary(), string_to_table(terms, ', ') term,
			   string_to_table(tables, ' ') WITH ORDINALITY t(name, rank)
		UNION ALL
		SELECT term, term, table_name, of_added_term, filter FROM weights, ai_gateway.vocabulary),
	phrases AS (
		SELECT *, phraseto_tsquery('english', term) AS phrase FROM terms)
	SELECT name, max(weight * sqrt(numnode(phrase))), (array_agg(filter))[1]
	  FROM phrases
	 WHERE phrase @@ (SELECT to_tsvector('english', search))
	   -- Without its stop word, "on hand" is "hand".  A term that shrinks to one word must occur as it is written.
	   AND (numnode(phrase) > 1 OR term !~ ' ' OR strpos(lower(search), term) > 0)
	 GROUP BY entry, name
$$;
