-- ai_list_tables: from business words to tables.
--
-- The search is of the live dictionary, on which we may put no index.  So a
-- regular expression first picks the texts that hold one of the stems, and only
-- those are parsed.

-- How words of the caller's language are stemmed.
CREATE FUNCTION call_stemmer() RETURNS regconfig
LANGUAGE sql STABLE
RETURN coalesce(
	'{"ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
	  "fi": "finnish", "fr": "french", "hu": "hungarian", "in": "indonesian", "it": "italian", "nl": "dutch",
	  "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish",
	  "tr": "turkish"}'::jsonb ->> left(call_language(), 2), 'simple')::regconfig;

CREATE FUNCTION stems(stemmer regconfig, words text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN tsvector_to_array(to_tsvector(stemmer, translate(words, '_/-', '   ')));

-- Matches every text that holds one of the stems.  A stemmer may change a
-- word's last letter, and drops accents.
CREATE FUNCTION stem_pattern(stems text[]) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN (SELECT string_agg(regexp_replace(CASE WHEN length(stem) > 3 THEN left(stem, -1) ELSE stem END, '\W', '.', 'g'), '|')
		  FROM unnest(stems) stem);

CREATE FUNCTION without_accents(words text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN regexp_replace(normalize(words, NFD), '[\u0300-\u036f]', '', 'g');

-- What the dictionary says of each table, so far as it matches the pattern.
CREATE FUNCTION table_texts(pattern text)
RETURNS TABLE (table_ids numeric[], tab_id numeric, weight float8, words text)
LANGUAGE sql STABLE AS $$
	WITH tabs AS (SELECT * FROM ad_tab WHERE isactive = 'Y')
	SELECT * FROM (
		SELECT ARRAY[ad_table_id], NULL::numeric, 1.0::float8, name::text FROM ad_table
		UNION ALL
		SELECT ARRAY[ad_table_id], NULL, 0.3, description FROM ad_table
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, CASE t.tablevel WHEN 0 THEN 0.9 ELSE 0.6 END,
			   CASE t.tablevel WHEN 0 THEN w.name ELSE w.name || ' ' || t.name END
		  FROM tabs t JOIN ad_window w USING (ad_window_id) WHERE w.isactive = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, 0.8, m.name
		  FROM tabs t JOIN ad_menu m USING (ad_window_id) JOIN ad_window w USING (ad_window_id)
		 WHERE t.tablevel = 0 AND m.isactive = 'Y' AND m.name <> w.name
		UNION ALL
		SELECT ARRAY[t.ad_table_id], NULL, 0.25, w.description FROM tabs t JOIN ad_window w USING (ad_window_id) WHERE t.tablevel = 0
		UNION ALL
		SELECT array_agg(ad_table_id), NULL, 0.25, name COLLATE "C" FROM ad_column GROUP BY 4
	) texts(table_ids, tab_id, weight, words)
	 WHERE words COLLATE "C" ~* pattern
$$;

CREATE FUNCTION translated_table_texts(pattern text, language text)
RETURNS TABLE (table_ids numeric[], tab_id numeric, weight float8, words text)
LANGUAGE sql STABLE AS $$
	SELECT * FROM (
		SELECT ARRAY[ad_table_id], NULL::numeric, 1.0::float8, name::text FROM ad_table_trl
		 WHERE ad_language = language AND istranslated = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, 0.9, w.name FROM ad_tab t JOIN ad_window_trl w USING (ad_window_id)
		 WHERE t.tablevel = 0 AND w.ad_language = language AND w.istranslated = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], NULL, 0.6, trl.name FROM ad_tab t JOIN ad_tab_trl trl USING (ad_tab_id)
		 WHERE trl.ad_language = language AND trl.istranslated = 'Y'
		UNION ALL
		SELECT ARRAY[t.ad_table_id], t.ad_tab_id, 0.8, trl.name
		  FROM ad_tab t JOIN ad_menu USING (ad_window_id) JOIN ad_menu_trl trl USING (ad_menu_id)
		 WHERE t.tablevel = 0 AND trl.ad_language = language AND trl.istranslated = 'Y'
		UNION ALL
		SELECT array_agg(c.ad_table_id), NULL, 0.25, trl.name FROM ad_column_trl trl JOIN ad_column c USING (ad_column_id)
		 WHERE trl.ad_language = language AND trl.istranslated = 'Y' GROUP BY 4
	) texts(table_ids, tab_id, weight, words)
	 WHERE CASE WHEN octet_length(words) = length(words) THEN words ELSE without_accents(words) END ~* pattern
$$;

-- A text counts for more, the more of it the search accounts for.
CREATE FUNCTION dictionary_hits(search text)
RETURNS TABLE (table_id numeric, tab_id numeric, stem text, strength float8, matched integer, is_whole boolean)
LANGUAGE plpgsql STABLE AS $$
DECLARE
	stemmer		regconfig := call_stemmer();
	english		text[] := (stems('english', search))[:30];
	translated	text[] := (stems(stemmer, search))[:30];
	language	text := call_language();
	-- As arguments of the inlined functions, these would be computed for every text.
	english_pattern		text := stem_pattern(english);
	translated_pattern	text := without_accents(stem_pattern(translated));
BEGIN
	RETURN QUERY
		WITH texts AS MATERIALIZED (
			SELECT t.*, stems('english', words) AS has, english AS wanted
			  FROM table_texts(english_pattern) t
			UNION ALL
			SELECT t.*, stems(stemmer, words), translated
			  FROM translated_table_texts(translated_pattern, language) t
			 WHERE language <> 'en_US')
		SELECT id, t.tab_id, s, t.weight * (0.3 + 0.7 * (cardinality(common)::float8 / cardinality(has)) ^ 2),
			   cardinality(common), common @> has
		  FROM texts t, LATERAL (SELECT ARRAY(SELECT h FROM unnest(has) h WHERE h = ANY (wanted)) OFFSET 0) c(common),
			   unnest(common) s, unnest(table_ids) id;
END
$$;

-- A longer term says more, and so does one that the administrator has added.
CREATE FUNCTION vocabulary_hits(search text) RETURNS TABLE (table_name text, strength float8, filter text)
LANGUAGE sql STABLE AS $$
	SELECT name, max(weight * sqrt(numnode(phrase))), (array_agg(filter))[1]
	  FROM (SELECT terms, term, name, 0.7 ^ (rank - 1), CASE rank WHEN 1 THEN filter END
			  FROM stock_vocabulary(), string_to_table(terms, ', ') term,
				   string_to_table(tables, ' ') WITH ORDINALITY t(name, rank)
			UNION ALL
			SELECT term, term, table_name, 2, filter FROM ai_gateway.vocabulary) v(entry, term, name, weight, filter),
		   LATERAL (SELECT phraseto_tsquery('english', term)) p(phrase)
	 WHERE phrase @@ (SELECT to_tsvector('english', search))
	   AND (numnode(phrase) > 1 OR term !~ ' ' OR strpos(lower(search), term) > 0)	-- "on hand" is not "hand"
	 GROUP BY entry, name
$$;

-- Few questions are about the ERP's own machinery.
CREATE FUNCTION table_weight(table_name text, is_view text, has_window boolean) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN table_name ~* '_(trl|acct|vt?)$' AND table_name <> 'Fact_Acct' THEN 0.3
			WHEN table_name ~* '^(ad|asp|ws|exp|imp|cm|w|k|b|u)_' AND table_name NOT IN ('AD_User', 'AD_Org', 'AD_Role') THEN 0.5
			WHEN is_view = 'Y' OR NOT has_window THEN 0.7
			ELSE 1 END;

-- Readable or not, the best first.  A rare word counts for more than a common one.
CREATE FUNCTION ranked_tables(search text) RETURNS TABLE (table_id numeric, tab_id numeric, filter text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN QUERY
		WITH hits AS MATERIALIZED (SELECT * FROM dictionary_hits(search)),
		by_dictionary AS (
			SELECT h.table_id, sum(strength * rarity) AS score
			  FROM (SELECT h.table_id, max(strength) AS strength, 1 / ln(2 + count(*) OVER (PARTITION BY stem) / 10.0)::float8 AS rarity
					  FROM hits h GROUP BY h.table_id, stem) h
			 GROUP BY 1),
		by_label AS (	-- a label of several words, which stand together in the search
			SELECT ad_table_id, 1.0::float8 AS score
			  FROM (SELECT ad_table_id, name FROM ad_table
					 WHERE ad_table_id IN (SELECT h.table_id FROM hits h WHERE is_whole AND matched > 1) OFFSET 0) t,
				   phraseto_tsquery('english', name) phrase
			 WHERE numnode(phrase) > 1 AND phrase @@ (SELECT to_tsvector('english', search))),
		by_tab AS (
			SELECT DISTINCT ON (h.table_id) h.table_id, h.tab_id, matched
			  FROM hits h WHERE h.tab_id IS NOT NULL AND is_whole
			 ORDER BY h.table_id, matched DESC, strength DESC, h.tab_id),
		by_vocabulary AS (
			SELECT table_name, sum(strength) AS score,
				   (array_agg(v.filter ORDER BY strength DESC, length(v.filter) DESC) FILTER (WHERE v.filter IS NOT NULL))[1] AS filter
			  FROM vocabulary_hits(search) v GROUP BY 1),
		by_name AS (
			SELECT ad_table_id, max(CASE WHEN upper(tablename) = word THEN 10 ELSE 0.3 END)::float8 AS score
			  FROM ad_table, regexp_split_to_table(upper(search), '\W+') word
			 WHERE upper(tablename) = word OR (search !~ '\s' AND word <> '' AND strpos(upper(tablename), word) > 0)
			 GROUP BY 1)
		SELECT t.ad_table_id, CASE WHEN tab.matched > 1 OR v.filter IS NULL THEN tab.tab_id END, v.filter
		  FROM ad_table t
		  LEFT JOIN by_dictionary d ON d.table_id = t.ad_table_id
		  LEFT JOIN by_tab tab ON tab.table_id = t.ad_table_id
		  LEFT JOIN by_vocabulary v ON v.table_name = t.tablename
		  LEFT JOIN by_name n USING (ad_table_id)
		  LEFT JOIN by_label l USING (ad_table_id)
		 WHERE t.isactive = 'Y' AND coalesce(d.score, v.score, n.score) IS NOT NULL
		 ORDER BY coalesce(n.score, 0) + coalesce(v.score, 0)
				  + (coalesce(d.score, 0) + coalesce(l.score, 0))
					* table_weight(t.tablename, t.isview, t.ad_window_id IS NOT NULL) DESC,
				  length(t.tablename), t.tablename;
END
$$;

CREATE FUNCTION table_entry(table_id numeric, tab_id numeric, filter text) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN json_build_object(
		'name', t.tablename, 'label', coalesce(trl.name, t.name), 'description', nullif(t.description, t.name),
		'window', CASE WHEN can_open('window', w.ad_window_id::integer) THEN w.name END,
		'filter', shown_sql(CASE WHEN tab_id IS NULL THEN filter ELSE tab.whereclause END))
	  FROM ad_table t
	  LEFT JOIN ad_table_trl trl ON trl.ad_table_id = t.ad_table_id AND trl.ad_language = call_language()
	  LEFT JOIN ad_tab tab ON tab.ad_tab_id = tab_id
	  LEFT JOIN ad_window w ON w.ad_window_id = tab.ad_window_id
	 WHERE t.ad_table_id = table_id;
END
$$;

CREATE FUNCTION tool_list_tables(search text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	words		text := nullif(btrim(left(search, 1000), E' \t\n%*'), '');
	size		integer := page_size(top, CASE WHEN words IS NULL THEN 50 ELSE 10 END);
	to_skip		integer := greatest(skip, 0);
	found		json[] := '{}';
	candidate	record;
BEGIN
	-- Only as many are put to the policy as fill the page.
	FOR candidate IN
		SELECT r.*, t.tablename
		  FROM (SELECT * FROM ranked_tables(words) WITH ORDINALITY r WHERE words IS NOT NULL
				UNION ALL
				SELECT ad_table_id, NULL, NULL, 0 FROM ad_table WHERE isactive = 'Y' AND words IS NULL) r
		  JOIN ad_table t ON t.ad_table_id = r.table_id
		 ORDER BY r.ordinality, upper(t.tablename) COLLATE "C"
	LOOP
		CONTINUE WHEN table_refusal(candidate.tablename) IS NOT NULL;
		to_skip := to_skip - 1;
		CONTINUE WHEN to_skip >= 0;
		IF cardinality(found) = size THEN
			RETURN json_build_object('tables', found, 'next_skip', greatest(skip, 0) + size);
		END IF;
		found := found || table_entry(candidate.table_id, candidate.tab_id, candidate.filter);
	END LOOP;
	RETURN json_build_object('tables', found, 'note',
		CASE WHEN cardinality(found) = 0 THEN 'No table that you may read matches. Try other words, or leave out search.' END);
END
$$;

CALL declare_tool('ai_list_tables', $$
	Find the tables for a question. Start here. A hit's filter selects the rows that the words mean.
	search: Business words, such as "unpaid customer invoices".
$$);
