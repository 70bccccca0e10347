-- A site's amendments to the stock rules of privacy/stock_classes.sql.  Names are in lower case, and "*" in one stands
-- for any characters.

CREATE TABLE class_override (
	table_name	text CHECK (table_name = lower(table_name)),
	column_name	text CHECK (column_name = lower(column_name)),
	class		text NOT NULL CHECK (class IN ('name', 'contact', 'address', 'birth', 'bank', 'pay', 'none')),
	PRIMARY KEY (table_name, column_name)
);
SELECT pg_extension_config_dump('class_override', '');
