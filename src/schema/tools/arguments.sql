-- Reading the arguments that many tools share: the size of a page, and lists of names.

CREATE FUNCTION largest_page() RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN 1000;

-- From the argument "top".  Without a positive one, the page has the tool's usual size.
CREATE FUNCTION page_size(top integer, usual integer) RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN top > 0 THEN least(top, largest_page()) ELSE usual END;

-- The entries of a list of names, without blanks and quotes; NULL if there are none.
CREATE FUNCTION names_in(list text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN (SELECT array_agg(name ORDER BY n)
		  FROM unnest(list) WITH ORDINALITY l(entry, n), btrim(entry, E' \t\n"') name
		 WHERE name <> '');

-- Where names with commas between them are asked for, callers also send an array, in JSON's syntax or SQL's.
CREATE FUNCTION without_brackets(list text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN translate(list, '{}[]', '');
