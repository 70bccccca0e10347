-- The tables of which the audit records the rows that each call read; see query/secure/rows_read.c.

CREATE TABLE recorded_table (
	table_name	text PRIMARY KEY CHECK (table_name = lower(table_name))
);
SELECT pg_extension_config_dump('recorded_table', '');
