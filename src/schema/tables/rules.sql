-- The administrator's amendments to the stock lists of policy/stock.c.  Names
-- are in lower case, and are text so that nothing here depends on an ERP object.

CREATE TABLE table_override (
	table_name	text PRIMARY KEY CHECK (table_name = lower(table_name)),
	is_open		boolean NOT NULL
);
SELECT pg_extension_config_dump('table_override', '');

CREATE TABLE mask_override (
	table_name	text CHECK (table_name = lower(table_name)),	-- '*' for every table
	column_name	text CHECK (column_name = lower(column_name)),
	is_masked	boolean NOT NULL,
	PRIMARY KEY (table_name, column_name)
);
SELECT pg_extension_config_dump('mask_override', '');

CREATE TABLE function_override (
	function_name	text,
	arguments		integer,
	is_allowed		boolean NOT NULL,
	-- For each argument, the table it is a key of, or NULL.  Empty if the
	-- function reads nothing that needs a guard.
	key_tables		text[] NOT NULL DEFAULT '{}' CHECK (cardinality(key_tables) IN (0, arguments)),
	PRIMARY KEY (function_name, arguments)
);
SELECT pg_extension_config_dump('function_override', '');
