-- Comparing words by their stems, so that "invoices" finds "Invoice".
--
-- The stemmers are those of PostgreSQL's text search.  What we search is the live dictionary, on which we may put no
-- index, and stemming all its texts would be slow.  So LIKE patterns first pick the texts that may hold one of the
-- wanted stems, and only those are stemmed.

-- The stemmer for a language.  The keys are Java's codes, in which Indonesian is "in".
CREATE FUNCTION language_stemmer(language text) RETURNS regconfig
LANGUAGE sql STABLE
RETURN coalesce(
	'{"ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
	  "fi": "finnish", "fr": "french", "hu": "hungarian", "in": "indonesian", "it": "italian", "nl": "dutch",
	  "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish",
	  "tr": "turkish"}'::jsonb ->> left(language, 2), 'simple')::regconfig;

CREATE FUNCTION call_stemmer() RETURNS regconfig
LANGUAGE sql STABLE
RETURN language_stemmer(call_language());

-- Text search would take "Ship/Receipt" for a path, and so the signs that join words become blanks.
CREATE FUNCTION stems(stemmer regconfig, words text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN tsvector_to_array(to_tsvector(stemmer, translate(words, '_/-', '   ')));

-- Patterns that match every plain, lower-case text with one of the stems, and some others.  A stemmer may change the
-- last letter ("company" becomes "compani"), so that is left off, unless the stem is too short to do without it.
-- Many stemmers drop accents, so the patterns and the texts are compared without.
CREATE FUNCTION stem_patterns(stems text[]) RETURNS text[]
LANGUAGE sql STABLE
RETURN (SELECT array_agg('%' || regexp_replace(unaccent(beginning), '\W', '_', 'g') || '%')
		  FROM (SELECT CASE WHEN length(stem) > 3 THEN left(stem, -1) ELSE stem END AS beginning
				  FROM unnest(stems) stem) beginnings);

-- Does the text match one of them?  One with a byte to each character has no accents, and is quickly lowered.
CREATE FUNCTION has_stem(words text, patterns text[]) RETURNS boolean
LANGUAGE sql STABLE
RETURN CASE WHEN octet_length(words) = length(words) THEN lower(words COLLATE "C") LIKE ANY (patterns)
			ELSE lower(unaccent(words)) LIKE ANY (patterns) END;

-- In lower case, without signs, and with one blank before and after each word: so strpos() finds whole words.
CREATE FUNCTION plain_words(words text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN regexp_replace(' ' || lower(words) || ' ', '[[:space:][:punct:]]+', ' ', 'g');
