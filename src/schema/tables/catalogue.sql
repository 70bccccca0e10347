-- What an administrator adds for models: words for the table search, and queries that are tools.

CREATE TABLE vocabulary (
	term		text,
	table_name	text,
	filter		text,
	PRIMARY KEY (term, table_name)
);
SELECT pg_extension_config_dump('vocabulary', '');

CREATE TABLE published_query (
	name			text PRIMARY KEY,
	comment			text NOT NULL,		-- in the form of a tool's
	sql				text NOT NULL,
	parameter_names	text[] NOT NULL,	-- $1, $2 ..., then those of every tool
	parameter_types	text[] NOT NULL,
	required		integer NOT NULL	-- how many of them, from the first
);
SELECT pg_extension_config_dump('published_query', '');
