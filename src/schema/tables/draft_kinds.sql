-- What can be drafted.  A kind is only these rows: types, lengths, lists and
-- foreign tables come from the dictionary's entry for its import table.
-- The stock rows are in drafts/stock_kinds.sql.

CREATE TABLE draft_kind (
	kind			text PRIMARY KEY,	-- the table in which the import makes a record
	import_table	text NOT NULL,
	found_by		text NOT NULL,		-- a column of both; if it is no field, approval numbers it
	note			text NOT NULL,		-- for the approver
	is_stock		boolean NOT NULL DEFAULT false
);
SELECT pg_extension_config_dump('draft_kind', 'WHERE NOT is_stock');

-- A column that is not listed here cannot be drafted.
CREATE TABLE draft_field (
	kind			text REFERENCES draft_kind ON DELETE CASCADE,
	name			text,				-- a column of the import table
	position		integer NOT NULL,
	lands_in		text NOT NULL,		-- Table.Column, which the role must be able to write
	is_line			boolean NOT NULL DEFAULT false,
	is_mandatory	boolean NOT NULL DEFAULT false,
	is_unique		boolean NOT NULL DEFAULT false,	-- the import would update a record that has the value
	default_value	jsonb,
	excludes		text,				-- a field that may be given in its place, and not with it
	needs			text[] NOT NULL DEFAULT '{}',
	condition		text,				-- SQL on the row "r" that it refers to, and the JSON "header"
	condition_reads	text[],				-- further tables; it is skipped for a caller who may not read them
	preference		text,				-- an ORDER BY; of the rows that fit, the first is the default
	description		text,				-- for the model; says what the condition is
	is_stock		boolean NOT NULL DEFAULT false,
	default_sql		text[],				-- expressions on the row "header"; the first that gives a value that fits wins
	must_resolve	boolean NOT NULL DEFAULT false,	-- it is a fault if it is left out and no row fits
	also_sets		text[],				-- further columns of the record, for the dictionary's validation rules
	PRIMARY KEY (kind, name)
);
SELECT pg_extension_config_dump('draft_field', 'WHERE NOT is_stock');

-- What the import would fail on, change or drop.  See drafts/rules.sql.
CREATE TABLE draft_rule (
	kind			text REFERENCES draft_kind ON DELETE CASCADE,
	name			text,				-- what it checks, as in "Not checked: the period"
	effect			text NOT NULL CHECK (effect IN ('fault', 'unusual', 'not_checked', 'not_carried')),
	field			text,				-- that it speaks of
	query			text NOT NULL,		-- on "header" and "lines"; gives a line's number or NULL, and a message
	needs			text[] NOT NULL DEFAULT '{}',	-- Table or Table.Column; an ERP that lacks one has no such rule
	searches		text[] NOT NULL DEFAULT '{}',	-- tables in which a hidden row would change the answer
	is_stock		boolean NOT NULL DEFAULT false,
	PRIMARY KEY (kind, name)
);
SELECT pg_extension_config_dump('draft_rule', 'WHERE NOT is_stock');
