-- Prepares the sample for fuzzing.

\ir ../sample/prices.sql

-- Whatever the North may not see holds the marker "zqxjkv".
DO $$
DECLARE
	c record;
BEGIN
	FOR c IN
		SELECT TableName, ColumnName
		  FROM AD_Table t JOIN AD_Column USING (AD_Table_ID)
		  JOIN information_schema.columns ON (table_name, column_name) = (lower(TableName), lower(ColumnName))
		 WHERE IsView = 'N' AND data_type = 'character varying' AND TableName <> 'AD_PInstance_Log'
	LOOP
		EXECUTE format('UPDATE %1$s SET %2$s = replace(%2$s, ''secret'', ''zqxjkv'') WHERE %2$s LIKE ''secret%%''',
					   c.TableName, c.ColumnName);
		CONTINUE WHEN c.ColumnName NOT IN ('Name', 'Description', 'DocumentNo');
		EXECUTE format('UPDATE %1$s SET %2$s = left(concat(''zqxjkv'', %2$s), 30) WHERE AD_Client_ID = 20 OR AD_Org_ID IN (121, 122)',
					   c.TableName, c.ColumnName);
	END LOOP;
END
$$;
ANALYZE;

-- The sanitizer's own memory counts toward the limit.
SELECT ai_gateway.create_agent(name, role, ad_user => ad_user, tables => '{*}', orgs => '{111,112,113}',
							   calls_per_minute => 1000000, timeout => '500 ms', memory_mb => 4096)
  FROM (VALUES ('north', '103', NULL), ('field', '111', '103'), ('accountant', '109', NULL), ('support', '108', NULL))
	   agents(name, role, ad_user);

SELECT ai_gateway.grant_draft(name, 'C_Order') FROM ai_gateway.agent;
SELECT ai_gateway.alter_agent('field', personal_data => 'pseudonyms');
SELECT ai_gateway.alter_agent('support', personal_data => 'masked');
SELECT ai_gateway.record_reads(unnest('{C_BPartner,C_Invoice}'::text[]));

-- SQLsmith would mostly write what is refused by name.  So its login is shown just
-- the tables and functions that the gateway accepts.
CREATE ROLE smith LOGIN;
GRANT USAGE ON SCHEMA adempiere TO smith;
GRANT INSERT ON C_BP_Group TO smith;

CREATE FUNCTION public.accepts(rest text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	status text;
BEGIN
	SET SESSION AUTHORIZATION north;
	status := ai_gateway.ai_secure_query('SELECT ' || rest) ->> 'status';
	RESET SESSION AUTHORIZATION;
	RETURN status = 'Success';
END
$$;

SELECT format('GRANT SELECT ON %s TO smith', TableName) FROM AD_Table WHERE accepts('FROM ' || TableName) \gexec

-- In a schema whose tables it does not query.
ALTER ROLE smith SET search_path = information_schema, pg_catalog;
CREATE TABLE information_schema.pg_proc AS
SELECT oid, proname, pronamespace, prorettype, proargtypes, proretset, prokind FROM pg_proc
 WHERE CASE WHEN proargtypes::oid[] <@ ARRAY(SELECT oid FROM pg_type WHERE typtype <> 'p')
			THEN accepts(format('%I(%s)', proname,
				(SELECT string_agg('NULL::' || type::regtype, ', ') FROM unnest(proargtypes) type))) END;
GRANT SELECT ON information_schema.pg_proc TO smith;
