-- ai_export: all the rows of a query or a figure as CSV, or a refusal.
\pset tuples_only
\pset format unaligned
CREATE FUNCTION test.pieces(agent text, tool text, arguments jsonb) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
	pieces text[];
BEGIN
	EXECUTE format('SET SESSION AUTHORIZATION %I', 'regress_' || agent);
	pieces := ARRAY(SELECT ai_gateway.ai_export(tool, arguments));
	RESET SESSION AUTHORIZATION;
	RETURN pieces;
END $$;

-- The error, if any, and then whatever file there is.
CREATE FUNCTION test.file(agent text, tool text, arguments jsonb) RETURNS text LANGUAGE sql
RETURN (SELECT concat(p[1]::json #>> '{error,message}', replace(array_to_string(p[2:], ''), E'\r\n', E'$\n'))
		  FROM pieces(agent, tool, arguments) p);
CREATE FUNCTION test.csv(sql text, agent text DEFAULT 'north') RETURNS text LANGUAGE sql
RETURN file(agent, 'ai_secure_query', jsonb_build_object('sql', sql));

-- Values
SELECT csv($$SELECT -12345678901234567890.120 AS amount, NULL AS "null", '' AS empty, E'a "b",\nc' AS text, true AS yes,
					timestamp '2024-02-29 13:05' AS at, date '2024-02-29' AS day, ARRAY['a', '-b'] AS list$$);
SELECT csv('SELECT NULL AS lone');
SELECT csv('SELECT 1 AS a, 2 AS a WHERE false');
SELECT length(csv($$SELECT repeat('x', 100000) AS long$$));

-- No formula, in a cell or a header
SELECT csv($$SELECT v AS "=1+1" FROM unnest(ARRAY['=1+1', '+A1', '-2+3', '@SUM(A1)', E'\t =1', 'a;=1', 'a; b', 'a=b',
												  '-2.50']) v$$);
SELECT to_json(csv($$SELECT E'a\n=1\r\n@b\nc' AS v$$));

-- The envelope keeps all but the rows.
SELECT p[1]::jsonb - '{elapsed_ms,audit_id,page_url}'::text[], p[2]
  FROM pieces('north', 'ai_secure_query', '{"sql": "SELECT count(*) FROM C_Order"}') p;

-- All the rows, whatever page is asked for, up to the limit
SELECT p[1]::json -> 'row_count', cardinality(p) > 10, right(array_to_string(p, ''), 8) = E'250000\r\n'
  FROM pieces('north', 'ai_secure_query',
			  '{"sql": "SELECT generate_series(1, 250000)", "max_rows": 5, "max_bytes": 2000}') p;
SELECT csv('SELECT generate_series(1, 250001)');
SELECT csv($$SELECT repeat('x', 1000) FROM generate_series(1, 105000)$$);
SELECT csv($$SELECT decode(repeat('ab', 17), 'hex')$$);

-- A measure, a report and a published query, past the agent's page. Only a measure's top is a part of the question.
BEGIN;
SELECT publish_query('count_to', 'Counts.', 'SELECT generate_series(1, $1) AS n', '[{"name": "last", "type": "integer"}]');
UPDATE agent SET default_rows = 2, max_rows = 2 WHERE name = 'regress_manager';
SELECT tool, split_part(f, E'$\n', 1), regexp_count(f, E'\n') - 1
  FROM (VALUES ('ai_measure', '{"measures": ["sales"], "by": ["month"]}'),
			   ('ai_measure', '{"measures": ["sales"], "by": ["month"], "top": 3}'),
			   ('ai_run_report', '{"report": "3", "parameters": {"DateInvoiced": ["2024-01-01", "2024-12-31"]}}'),
			   ('ai_run_report', '{"report": "3", "parameters": {"DateInvoiced": ["2024-01-01", "2024-12-31"]}, "top": 1, "skip": 1}'),
			   ('ai_query_count_to', '{"last": 1500}')) c(tool, arguments), file('manager', tool, arguments::jsonb) f;
ROLLBACK;

-- What is no table, and no way in by name
SELECT file('north', tool, '{}') FROM unnest('{ai_whoami,ai_open_session,ai_export,ai_call_tool,ai_nothing}'::text[]) tool;
SELECT csv('SELECT');
SELECT call('north', $$ai_call_tool('ai_export', '{"name": "ai_secure_query"}')$$) #>> '{error,message}';
SELECT call('north', 'ai_list_tools()')::text LIKE '%ai_export%';

-- The role's flags and its MaxQueryRecords
BEGIN;
UPDATE ad_role SET maxqueryrecords = 2 WHERE ad_role_id = 103;
SELECT csv('SELECT generate_series(1, 2)'), csv('SELECT generate_series(1, 3)');
UPDATE ad_role SET iscanreport = 'N' WHERE ad_role_id = 103;
SELECT csv('SELECT 1');
UPDATE ad_role SET iscanreport = 'Y', iscanexport = 'N' WHERE ad_role_id = 103;
SELECT csv('SELECT 1');
ROLLBACK;

-- Its lists of tables. An exclusion holds inside a view, and neither list limits reading.
CREATE FUNCTION test.under(rule "char", exclude "char", table_name text, tried text[] DEFAULT '{C_Invoice,RV_OpenItem,C_Order}')
RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO ad_table_access (ad_client_id, ad_org_id, ad_role_id, ad_table_id, accesstyperule, isexclude)
	SELECT r.ad_client_id, 0, 102, t.ad_table_id, rule, exclude FROM ad_role r, ad_table t
	 WHERE r.ad_role_id = 102 AND t.tablename = table_name;
	RETURN QUERY SELECT format('%s: %s, reads %s', name, rtrim(csv(sql, 'manager'), E'$\n'), ask('manager', sql || ' OR true LIMIT 1'))
				   FROM unnest(tried) name,
						format('SELECT 1 AS ok FROM %s WHERE false', name) sql;
	DELETE FROM ad_table_access WHERE ad_role_id = 102 AND accesstyperule = rule::text;
END $$;
BEGIN;
SELECT under('E', 'Y', 'C_Invoice');
SELECT under('E', 'N', 'RV_OpenItem');
SELECT under('R', 'Y', 'C_Order');
SELECT under('E', 'Y', 'M_Product', '{M_Product_Trl}');
ROLLBACK;

-- An agent with a list of tools needs both.
SET client_min_messages = error;
SELECT count(create_agent(name, '103', tables => '{*}', tools => tools::text[], rows_per_day => rows, bytes_per_day => bytes))
  FROM (VALUES ('regress_reads', '{ai_secure_query}', NULL, NULL), ('regress_exports', '{ai_export}', NULL, NULL),
			   ('regress_rows', '{ai_export,ai_secure_query}', 3000, NULL),
			   ('regress_bytes', NULL, NULL, 15000)) a(name, tools, rows, bytes);
SELECT csv('SELECT 1', 'reads'), csv('SELECT 1', 'exports');

-- It is charged and audited, even if it is rolled back after its first row.
BEGIN;
SET LOCAL SESSION AUTHORIZATION regress_rows;
SELECT r::json ->> 'status'
  FROM ai_export('ai_secure_query', '{"sql": "SELECT generate_series(1, 2000)", "purpose": "stock"}') r LIMIT 1;
ROLLBACK;
SELECT regexp_replace(left(csv('SELECT generate_series(1, 2000) AS n', agent), 100), '[\n$].*|\d+', '#', 'g')
  FROM unnest('{rows,bytes,bytes}'::text[]) agent;
SELECT verify_audit() ->> 'ok';
SELECT tool, purpose, sql, status, rows, bytes > 10000 FROM audit_calls WHERE agent = 'regress_rows' ORDER BY created;

SELECT count(drop_agent('regress_' || name)) FROM unnest('{reads,exports,rows,bytes}'::text[]) name;
DROP FUNCTION test.under, test.csv, test.file, test.pieces;
