-- ai_list_tables: from business words to tables.
--
-- A table scores by its SQL name, by the vocabulary, and by what the dictionary says of it; table_hits.sql finds where
-- the words occur.  All tables are ranked, and then the best that the caller may read fill the page.

-- Few questions are about the ERP's own machinery, so the dictionary's words count for less there.
CREATE FUNCTION table_weight(table_name text, is_view text, has_window boolean) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN CASE
	-- translations, default accounts, and views for printing
	WHEN table_name ~* '_(trl|acct|vt?)$' AND table_name <> 'Fact_Acct' THEN 0.3
	-- the dictionary, web services, replication, and the web store with its kin
	WHEN table_name ~* '^(ad|asp|ws|exp|imp|cm|w|k|b|u)_'
	 AND table_name NOT IN ('AD_User', 'AD_Org', 'AD_Role') THEN 0.5
	WHEN is_view = 'Y' OR NOT has_window THEN 0.7
	ELSE 1 END;

-- A stem says less, the more tables have it: from 1.3 for one table to 0.2 for a thousand.
CREATE FUNCTION stem_rarity(tables_with_it bigint) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN 1 / ln(2 + tables_with_it / 10.0)::float8;

-- The tables that match, readable or not, the best first.  The words may mean only some of a table's rows: those of
-- the tab, or if there is none, those that pass the filter.
CREATE FUNCTION ranked_tables(search text) RETURNS TABLE (table_id numeric, tab_id numeric, filter text)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off AS $$	-- planning anew for each search would gain nothing
DECLARE
	for_whole_name		CONSTANT float8 := 10;
	for_part_of_name	CONSTANT float8 := 0.3;
	for_whole_label		CONSTANT float8 := 1;
	crowding			CONSTANT float8 := 0.7;

	is_one_word boolean := search !~ '\s';
BEGIN
	-- The stemmer knows no plural of an abbreviation, and "POs" are no points of sale.
	search := regexp_replace(search, '\m([A-Z]{2,4}|RfQ)''?s\M', '\1', 'g');

	RETURN QUERY
		WITH hits AS MATERIALIZED (
			SELECT * FROM dictionary_hits(search)),
		-- Each stem counts once for a table, by its strongest hit.
		by_stem AS (
			SELECT h.table_id, stem, max(strength) AS strength, count(*) OVER (PARTITION BY stem) AS tables_with_it
			  FROM hits h GROUP BY h.table_id, stem),
		by_stems AS (
			SELECT s.table_id, array_agg(stem ORDER BY stem) AS stems, length(t.tablename) AS name_length,
				   sum(strength * stem_rarity(tables_with_it))
				   * table_weight(t.tablename, t.isview, t.ad_window_id IS NOT NULL) AS score
			  FROM by_stem s JOIN ad_table t ON t.ad_table_id = s.table_id
			 GROUP BY s.table_id, t.tablename, t.isview, t.ad_window_id),
		-- Tables that match the same words count for less and less, so that one word does not fill the page.
		by_dictionary AS (
			SELECT s.table_id,
				   score / row_number() OVER (PARTITION BY stems ORDER BY score DESC, name_length, s.table_id)
						   ^ crowding AS score
			  FROM by_stems s),
		-- A label of several words scores again if they stand together in the search.  Few labels need parsing.
		labels AS MATERIALIZED (
			SELECT ad_table_id, name FROM ad_table
			 WHERE ad_table_id IN (SELECT h.table_id FROM hits h WHERE is_whole AND matched > 1)),
		by_label AS (
			SELECT ad_table_id, for_whole_label AS score
			  FROM labels, phraseto_tsquery('english', name) phrase
			 WHERE numnode(phrase) > 1 AND phrase @@ (SELECT to_tsvector('english', search))),
		-- Of the tabs that the search names in full, the one with the most words.
		best_tab AS (
			SELECT DISTINCT ON (h.table_id) h.table_id, h.tab_id, matched
			  FROM hits h WHERE h.tab_id IS NOT NULL AND is_whole
			 ORDER BY h.table_id, matched DESC, strength DESC, h.tab_id),
		by_vocabulary AS (
			SELECT table_name, sum(strength) AS score,
				   (array_agg(v.filter ORDER BY strength DESC, length(v.filter) DESC)
						FILTER (WHERE v.filter IS NOT NULL))[1] AS filter
			  FROM (SELECT * FROM vocabulary_hits(search)
					UNION ALL
					SELECT *, NULL FROM loose_vocabulary_hits(search)) v
			 GROUP BY table_name),
		-- A search without blanks may be a part of a name.  In a sentence, "test" is not the table Test.
		words AS MATERIALIZED (
			SELECT word FROM regexp_split_to_table(upper(search), '\W+') word
			 WHERE word ~ '_' OR (is_one_word AND word <> '')),
		by_name AS (
			SELECT ad_table_id,
				   max(CASE WHEN upper(tablename) = word THEN for_whole_name ELSE for_part_of_name END) AS score
			  FROM words
			  JOIN ad_table ON upper(tablename) = word OR (is_one_word AND strpos(upper(tablename), word) > 0)
			 GROUP BY ad_table_id)
		-- The vocabulary's filter goes before that of a tab with a one-word name.
		SELECT t.ad_table_id, CASE WHEN tab.matched > 1 OR v.filter IS NULL THEN tab.tab_id END, v.filter
		  FROM ad_table t
		  LEFT JOIN by_dictionary d ON d.table_id = t.ad_table_id
		  LEFT JOIN best_tab tab ON tab.table_id = t.ad_table_id
		  LEFT JOIN by_vocabulary v ON v.table_name = t.tablename
		  LEFT JOIN by_name n USING (ad_table_id)
		  LEFT JOIN by_label l USING (ad_table_id)
		 WHERE t.isactive = 'Y' AND coalesce(d.score, v.score, n.score) IS NOT NULL
		 ORDER BY coalesce(n.score, 0) + coalesce(v.score, 0) + coalesce(d.score, 0)
				  + coalesce(l.score, 0) * table_weight(t.tablename, t.isview, t.ad_window_id IS NOT NULL) DESC,
				  length(t.tablename), t.tablename;
END
$$;

-- A row of ranked_tables(), as the caller sees it.
CREATE FUNCTION table_entry(table_id numeric, tab_id numeric, filter text) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN json_build_object(
		'name', t.tablename,
		'label', coalesce(trl.name, t.name),
		'description', nullif(t.description, t.name),
		'window', CASE WHEN can_open('window', w.ad_window_id::integer) THEN coalesce(renamed.name, w.name) END,
		'filter', shown_sql(CASE WHEN tab_id IS NULL THEN filter
								 ELSE joined_filters(tab.whereclause, custom.whereclause) END))
	  FROM ad_table t
	  LEFT JOIN ad_table_trl trl ON trl.ad_table_id = t.ad_table_id AND trl.ad_language = call_language()
	  LEFT JOIN ad_tab tab ON tab.ad_tab_id = tab_id AND tab_id <> ALL (hidden_tabs(tab.ad_window_id))
	  LEFT JOIN ad_window w ON w.ad_window_id = tab.ad_window_id
	  LEFT JOIN customized_windows(w.ad_window_id::integer) renamed ON renamed.ad_window_id = w.ad_window_id
	  LEFT JOIN customized_tabs(w.ad_window_id::integer) custom ON custom.ad_tab_id = tab.ad_tab_id
	 WHERE t.ad_table_id = table_id;
END
$$;

-- How the first few of these readable tables join, as conditions in SQL.  Of the columns by which one refers to another
-- we give the one that is named after the key, or else the first; and any that the search asks for by its first word,
-- such as SalesRep_ID for "sales".  Every table refers to its tenant and its authors, which says nothing.
CREATE FUNCTION joins_between(tables text[], search text) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	most_tables	CONSTANT integer := 5;
	most_joins	CONSTANT integer := 10;
BEGIN
	tables := tables[:most_tables];
	RETURN ARRAY(
		WITH masked AS MATERIALIZED (
			SELECT name, lower(column_name) FROM unnest(tables) name, masked_columns(name)),
		reference AS MATERIALIZED (
			SELECT t.tablename::text AS source, c.columnname::text AS name, c.ad_reference_id, c.ad_reference_value_id,
				   referenced_table(c.columnname, c.ad_reference_id, c.ad_reference_value_id) AS target
			  FROM ad_table t JOIN ad_column c USING (ad_table_id)
			  JOIN pg_attribute ON attrelid = to_regclass(sql_name(t.tablename)) AND attname = lower(c.columnname)::name
			 WHERE t.tablename = ANY (tables) AND c.isactive = 'Y'
			   AND c.columnname NOT IN ('AD_Client_ID', 'CreatedBy', 'UpdatedBy')
			   -- Only to spare referenced_table() the columns that cannot matter.
			   AND (implied_table(c.columnname, c.ad_reference_id) ILIKE ANY (tables)
					OR c.ad_reference_value_id IN (SELECT r.ad_reference_id FROM ad_ref_table r))),
		keyed AS MATERIALIZED (
			SELECT source, name, target, referenced_key(ad_reference_id, ad_reference_value_id, target) AS key
			  FROM reference
			 WHERE target = ANY (tables) AND target <> source AND type_name(ad_reference_id) IN ('id', 'uuid')),
		usable AS (
			SELECT *, row_number() OVER (PARTITION BY source, target ORDER BY name <> key, name COLLATE "C") AS choice
			  FROM keyed
			 WHERE key IS NOT NULL
			   AND (source, lower(name)) NOT IN (TABLE masked) AND (target, lower(key)) NOT IN (TABLE masked))
		SELECT format('%s.%s = %s.%s', source, name, target, key)
		  FROM usable
		 WHERE choice = 1 OR strpos(lower(search), lower(substring(name COLLATE "C" FROM '^[A-Z][a-z]{2,}'))) > 0
		 ORDER BY array_position(tables, source) + array_position(tables, target),
				  array_position(tables, source), choice
		 LIMIT most_joins);
END
$$;

-- Which figure tool adds the table up, as a sentence; see query/advice/figures.c.
CREATE FUNCTION figure_hint(table_name text) RETURNS text
LANGUAGE c IMMUTABLE STRICT
AS 'MODULE_PATHNAME', 'aig_figure_hint_sql';

CREATE FUNCTION tool_list_tables(search text DEFAULT NULL, top integer DEFAULT NULL, skip integer DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
	longest_search	CONSTANT integer := 1000;	-- characters; the rest is ignored
	page_of_all		CONSTANT integer := 50;
	page_of_hits	CONSTANT integer := 10;

	words		text := nullif(btrim(left(search, longest_search), E' \t\n%*'), '');
	size		integer := page_size(top, CASE WHEN words IS NULL THEN page_of_all ELSE page_of_hits END);
	skipped		integer := greatest(skip, 0);
	readable	integer := 0;	-- candidates so far
	page		json[] := '{}'::json[];
	names		text[];
	next_skip	integer;
	candidate	record;
BEGIN
	-- A loop, because working out whether a table is readable is slow: it is done only until the page is full.
	FOR candidate IN
		WITH candidates(table_id, tab_id, filter, rank) AS (
			SELECT * FROM ranked_tables(words) WITH ORDINALITY WHERE words IS NOT NULL
			UNION ALL
			SELECT ad_table_id, NULL, NULL, 0 FROM ad_table WHERE isactive = 'Y' AND words IS NULL)
		SELECT c.*, t.tablename
		  FROM candidates c JOIN ad_table t ON t.ad_table_id = c.table_id
		 ORDER BY c.rank, upper(t.tablename) COLLATE "C"
	LOOP
		CONTINUE WHEN table_refusal(candidate.tablename) IS NOT NULL;
		readable := readable + 1;
		CONTINUE WHEN readable <= skipped;
		IF cardinality(page) = size THEN
			next_skip := skipped + size;
			EXIT;
		END IF;
		page := page || table_entry(candidate.table_id, candidate.tab_id, candidate.filter);
		names := names || candidate.tablename::text;
	END LOOP;

	IF cardinality(page) = 0 THEN
		RETURN json_build_object('tables', page,
			'note', 'No table that you may read matches. Try other words, or leave out search.');
	END IF;
	RETURN json_build_object('tables', page, 'next_skip', next_skip,
		'joins', CASE WHEN words IS NOT NULL THEN nullif(joins_between(names, words), '{}') END,
		'figures', (SELECT array_agg(DISTINCT hint) FROM unnest(names[:3]) name, figure_hint(name) hint
					 WHERE words IS NOT NULL AND hint IS NOT NULL));
END
$$;

CALL declare_tool('ai_list_tables', $$
	Find the tables for a question. Start here. A hit's filter selects the rows that the words mean.
	search: Business words, such as "unpaid customer invoices".
$$);
