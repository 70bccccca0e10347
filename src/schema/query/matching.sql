-- Functions for matching names, which any query may call; query/check/matching.c lets them through.
--
-- All but the last are those of PostgreSQL's modules unaccent and pg_trgm.  We bind their libraries and do not require
-- the extensions: that would take CASCADE to install, fail an update, and tie us to the site's own copies.

CREATE FUNCTION unaccent_init(internal) RETURNS internal
LANGUAGE c PARALLEL SAFE
AS '$libdir/unaccent', 'unaccent_init';

CREATE FUNCTION unaccent_lexize(internal, internal, internal, internal) RETURNS internal
LANGUAGE c PARALLEL SAFE
AS '$libdir/unaccent', 'unaccent_lexize';

CREATE TEXT SEARCH TEMPLATE unaccent (INIT = unaccent_init, LEXIZE = unaccent_lexize);
CREATE TEXT SEARCH DICTIONARY unaccent (TEMPLATE = unaccent, RULES = 'unaccent');

-- It uses the dictionary of its own name and schema.
CREATE FUNCTION unaccent(text) RETURNS text
LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
AS '$libdir/unaccent', 'unaccent_dict';

CREATE FUNCTION similarity(text, text) RETURNS real
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100
AS '$libdir/pg_trgm', 'similarity';

-- See query/run/closeness.c.
CREATE FUNCTION closeness(name text, sought text) RETURNS double precision
LANGUAGE c STABLE STRICT PARALLEL SAFE COST 10
AS 'MODULE_PATHNAME', 'aig_closeness';
