-- The measures and dimensions that an administrator adds; see figures/definitions.sql.

CREATE TABLE added_measure (
	name		text PRIMARY KEY,
	definition	text NOT NULL,
	kind		text NOT NULL CHECK (kind IN ('flow', 'balance', 'current')),
	unit		text NOT NULL CHECK (unit IN ('money', 'quantity')),
	sql			text NOT NULL		-- gives "amount", and the keys by which it can be split
);
SELECT pg_extension_config_dump('added_measure', '');

CREATE TABLE added_dimension (
	name		text PRIMARY KEY,
	description	text NOT NULL,
	key			text NOT NULL,		-- a column of measures, such as c_bpartner_id
	sql			text NOT NULL		-- gives that column and "label"
);
SELECT pg_extension_config_dump('added_dimension', '');
