-- A name as a set of words, so that InvoiceDate, date_of_invoice and DateInvoiced are the same.
--
-- A word is reduced to its stem, and then to the first of its spellings in same_words(); we call the result its sense.
-- The dictionary's names are cut at their capitals.  A guess has lost those, and is cut into words that we know.
--
-- The tables made from synonyms.sql are IMMUTABLE, so the planner builds each once for a connection.

CREATE FUNCTION edit_distance(a text, b text) RETURNS integer
LANGUAGE c IMMUTABLE STRICT
AS 'MODULE_PATHNAME', 'aig_edit_distance';

CREATE FUNCTION squeezed(name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN translate(lower(name), '_ -/', '');

-- One slip of the fingers apart, or two in a long name.  Both are squeezed.
CREATE FUNCTION is_misspelling(guess text, name text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN length(guess) > 2 AND abs(length(guess) - length(name)) <= 2
   AND edit_distance(guess, name) <= CASE WHEN length(guess) < 9 THEN 1 ELSE 2 END;

-- Text search drops "no" and "to", which we need, and would take "organization" for "organ".
CREATE FUNCTION word_stem(word text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN word IN ('production', 'productions') THEN 'production'
			ELSE coalesce((ts_lexize('pg_catalog.english_stem', word))[1], word) END;

-- From a stem to its sense.
CREATE FUNCTION senses() RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN (SELECT jsonb_object_agg(word_stem(word), word_stem(split_part(entry, ' ', 1)))
		  FROM unnest(same_words()) entry, string_to_table(entry, ' ') word);

CREATE FUNCTION cut_at_capitals(name text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN regexp_split_to_array(
	lower(regexp_replace(name, '([a-z](?=[A-Z0-9])|[A-Z](?=[A-Z][a-z]))', '\1 ', 'g')), '[^[:alnum:]]+');

CREATE FUNCTION senses_of(words text[]) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
	word	text;
	result	text[] := '{}'::text[];
BEGIN
	FOREACH word IN ARRAY words LOOP
		CONTINUE WHEN word = ANY (filler_words()) OR (length(word) < 2 AND word NOT BETWEEN '0' AND '9');
		word := word_stem(word);
		word := coalesce(senses() ->> word, word);
		IF word <> ALL (result) THEN
			result := result || word;
		END IF;
	END LOOP;
	RETURN result;
END
$$;

-- Of a name or a label.  The prefix of a module, as in M_Product, says nothing; SO_ and PO_ are sales and purchases.
CREATE FUNCTION name_senses(name text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN senses_of(cut_at_capitals(regexp_replace(name, '^(?![SP]O_)[A-Z]{1,3}_(?!ID$|UU$)', '')));

CREATE FUNCTION loosened(words text[], looser jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN senses_of(ARRAY(SELECT coalesce(looser ->> word, looser ->> rtrim(word, 's'), word) FROM unnest(words) word));

-- The stems of all words in a text, as the keys of an object.
CREATE FUNCTION lexicon_of(words text) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN (SELECT coalesce(jsonb_object_agg(word_stem(word), word), '{}')
		  FROM (SELECT DISTINCT unnest(cut_at_capitals(words))) w(word) WHERE length(word) > 1 OR word ~ '\d');

CREATE FUNCTION stock_lexicon() RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN lexicon_of(concat_ws(' ', same_words(), filler_words(), looser_words(),
							(SELECT string_agg(phrases, ' ') FROM column_vocabulary()),
							(SELECT string_agg(phrases, ' ') FROM table_synonyms())));

-- Cuts letters into the fewest words.  A stretch that is not in the lexicon may be a word too, at a higher price.
CREATE FUNCTION cut_into_words(letters text, lexicon jsonb) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
	cheapest	float8[] := '{0}'::float8[];	-- [n + 1] is for the first n letters ...
	last_cut	integer[] := '{0}'::integer[];	-- ... whose last word follows this many
	piece		text;
	price		float8;
	words		text[] := '{}'::text[];
	rest		integer := length(letters);
BEGIN
	FOR upto IN 1 .. length(letters) LOOP
		FOR cut IN 0 .. upto - 1 LOOP
			piece := substr(letters, cut + 1, upto - cut);
			price := cheapest[cut + 1] + CASE WHEN lexicon ->> word_stem(piece) = piece THEN 1
											  WHEN lexicon ? word_stem(piece) THEN 1.1
											  ELSE 1.5 + 0.4 * length(piece) END;
			IF cut = 0 OR price < cheapest[upto + 1] THEN
				cheapest[upto + 1] := price;
				last_cut[upto + 1] := cut;
			END IF;
		END LOOP;
	END LOOP;
	WHILE rest > 0 LOOP
		words := substr(letters, last_cut[rest + 1] + 1, rest - last_cut[rest + 1]) || words;
		rest := last_cut[rest + 1];
	END LOOP;
	RETURN words;
END
$$;

CREATE TYPE guess AS (
	letters		text,		-- squeezed
	words		text[],
	senses		text[],
	looser		text[],		-- the senses of a second reading; see looser_words()
	is_sound	boolean		-- all its words are known, so it is no misspelling: "rate" is not "date"
);

-- "own_words" are those of the names that may be meant, so that a site's own words are known too.
CREATE FUNCTION read_guess(name text, own_words text, looser jsonb) RETURNS guess
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
	lexicon	jsonb := lexicon_of(own_words) || stock_lexicon();
	parts	text[] := array_remove(regexp_split_to_array(lower(name), '[^[:alnum:]]+'), '');
	part	text;
	words	text[] := '{}'::text[];
	pieces	text[];
	sound	boolean := true;
BEGIN
	IF cardinality(parts) > 1 AND length(parts[1]) < 3 AND NOT lexicon ? parts[1] THEN
		parts := parts[2:];		-- a module's prefix
	END IF;
	FOREACH part IN ARRAY parts LOOP
		pieces := cut_into_words(part, lexicon);
		IF EXISTS (SELECT FROM unnest(pieces) piece WHERE NOT lexicon ? word_stem(piece)) THEN
			sound := false;
			pieces := coalesce((SELECT ARRAY[min(word)] FROM jsonb_each_text(lexicon) l(stem, word)
								 WHERE length(part) > 5 AND is_misspelling(part, word) HAVING count(*) > 0), pieces);
		END IF;
		words := words || pieces;
	END LOOP;
	RETURN (squeezed(name), words, senses_of(words), loosened(words, looser), sound);
END
$$;

-- For LIKE ANY: every squeezed name that shares a sense with the guess, and some others.  The rest need no cutting.
CREATE FUNCTION guess_patterns(g guess) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
	RETURN ARRAY(
		SELECT '%' || CASE WHEN length(stem) > 3 THEN left(stem, -1) ELSE stem END || '%'
		  FROM (SELECT unnest(g.senses || g.looser)
				UNION
				SELECT key FROM jsonb_each_text(senses()) WHERE value = ANY (g.senses || g.looser)) s(stem)
		 WHERE stem <> 'id');
END
$$;

-- How well the senses of a guess fit those of a name, from 1 down to 0.  The context is what goes without saying: in
-- C_Invoice, "invoice total" is "total", and "date" is "date invoiced".  The name must account for all of the guess.
CREATE FUNCTION fit(guess text[], name text[], context text[]) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
	sense		text;
	score		float8 := 1;
	adds_context boolean := false;
BEGIN
	IF NOT guess && name THEN
		RETURN 0;
	END IF;
	FOREACH sense IN ARRAY guess LOOP
		CONTINUE WHEN sense = ANY (name);
		adds_context := adds_context OR sense = ANY (context);
		score := score * CASE WHEN sense = ANY (context) THEN 0.95 WHEN sense = 'id' THEN 0.85 ELSE 0 END;
	END LOOP;
	FOREACH sense IN ARRAY name LOOP
		CONTINUE WHEN sense = ANY (guess);
		-- If each has its own part of the context, they differ: "invoice number" is not "line number".
		score := score * CASE WHEN sense = 'id' THEN 0.98
							  WHEN sense = ANY (context) AND NOT adds_context THEN 0.94
							  ELSE 0.62 END;
	END LOOP;
	RETURN score;
END
$$;

CREATE FUNCTION fit(g guess, name text[], context text[]) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN greatest(fit(g.senses, name, context), 0.96 * fit(g.looser, name, context));
