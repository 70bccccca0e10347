-- Which schema holds the ERP, where its web client is, and whether the gateway answers.
--
-- The row is written by the first administrative call, not here: a restore
-- creates the extension before the ERP's tables, and brings its own row.
CREATE TABLE installation (
	only_row	boolean PRIMARY KEY DEFAULT true CHECK (only_row),
	erp_schema	text NOT NULL,
	enabled		boolean NOT NULL DEFAULT true,
	erp_url		text,	-- see dictionary/links.sql
	password_sign_in boolean NOT NULL DEFAULT true
);
SELECT pg_extension_config_dump('installation', '');
