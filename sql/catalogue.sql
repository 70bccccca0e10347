-- Listing tools, and checking and calling them by name.
\pset tuples_only
\pset format unaligned
\set SHOW_CONTEXT never
BEGIN;
\set ON_ERROR_ROLLBACK on
CREATE FUNCTION test.by_name(agent text, name text, arguments jsonb) RETURNS jsonb LANGUAGE sql
RETURN (SELECT coalesce(r -> 'rows', r -> 'error', r) FROM call(agent, format('ai_call_tool(%L, %L)', name, arguments)) r);
CREATE FUNCTION test.tools(agent text) RETURNS jsonb LANGUAGE sql
RETURN jsonb_path_query_array(call(agent, 'ai_list_tools()'), '$.tools[*].name');

SELECT tools('north');
SELECT jsonb_path_query(call('north', 'ai_list_tools()'), '$.tools[*] ? (@.name == "ai_secure_query" || @.name == "ai_close_session")');

-- Arguments as models write them
SELECT by_name('north', ' AI_Secure_Query ', arguments::jsonb)
  FROM unnest(ARRAY['{"sql": "SELECT $1, $2", "params": [12345678901234567.89, "a"]}', '{"SQL": "SELECT $1, $2", "params": " [11, \"a\"]", "role_id": null}',
					'{"sql": "VALUES (1), (2)", "maxRows": "1"}', '"{\"sql\": \"VALUES (1), (2)\", \"max_rows\": 1.0}"',
					'{"sql": "SELECT 1", "max_rows": "few"}', '{"sql": "SELECT 1", "max_rows": 1.5}', '{"sql": ["SELECT 1"]}', '{"query": "SELECT 1"}',
					'{"sql": "SELECT 1", "Sql": "SELECT 2"}', '{}', '[]']) arguments;
SELECT by_name('north', 'ai_describe_table', jsonb_build_object('table_name', 'C_Order', 'columns', c)) #> '{columns,1,name}'
  FROM (VALUES ('["DocumentNo", "DocStatus"]'::jsonb), ('"[\"DocumentNo\", \"DocStatus\"]"'), ('"DocumentNo, DocStatus"')) v(c);
SELECT by_name('north', 'ai_search_records', '{"table_name": "AD_Client", "$filter": "id eq 10", "columns": ["id", "Name"], "skip": "", "session": ""}');
SELECT by_name('north', name, '{}') ->> 'message' FROM unnest('{run_as,create_agent,ai_call_tool,NULL,tool_whoami}'::text[]) name;
SELECT by_name('north', 'ai_secure_query', jsonb_build_object('sql', repeat(' ', 65536) || 'SELECT 1')) ->> 'message';

-- The caller's own role and byte limit come first; the audit has the tool that ran.
SELECT call('north', $$ai_call_tool('ai_whoami', '{"role_id": 101}', role_id => 103)$$) -> 'role_id';
SELECT octet_length(r::text) < 2500, r -> 'truncated' FROM call('north', $$ai_call_tool('ai_secure_query', '{"sql": "TABLE C_Order", "max_bytes": 99999}', max_bytes => 2000)$$) r;
SELECT tool, sql, calls FROM audit_calls WHERE agent = 'regress_north' ORDER BY created DESC LIMIT 1;
SELECT by_name('north', 'ai_whoami', '{"session": "secret", "wrong": 1}') ->> 'message';
SELECT params FROM audit_calls WHERE agent = 'regress_north' ORDER BY created DESC LIMIT 1;

-- A check gives no data, and writes nothing.
SELECT call('warehouse', format('ai_check_tool(%L, %L)', name, arguments))
  FROM (VALUES ('ai_secure_query', '{"sql": "SELECT Name::integer FROM M_Product"}'), ('ai_secure_query', '{"sql": "TABLE C_Invoice"}'),
			   ('ai_record_context', '{"window_name": "Product", "record_id": 1001}'), ('ai_open_session', '{}'), ('ai_nothing', '{}')) v(name, arguments);
SELECT tool, purpose, error FROM audit_calls WHERE agent = 'regress_warehouse' AND sql = 'TABLE C_Invoice' AND created >= now();
SELECT count(*) FROM session JOIN agent USING (agent_id) WHERE name = 'regress_warehouse';
SELECT by_name('warehouse', 'ai_check_tool', '{"name": "ai_search_records", "arguments": {"table_name": "M_Product"}}');

-- A published query runs under its caller's rules.
SELECT publish_query('Invoices_Of', 'The invoices of a partner.',
	'SELECT count(*) FROM C_Invoice WHERE C_BPartner_ID = $1 AND DateInvoiced >= coalesce($2::date, ''-infinity'')',
	'[{"name": "partner", "type": "integer", "description": "A C_BPartner_ID."}, {"name": "since", "optional": true}]');
SELECT jsonb_path_query(call('north', 'ai_list_tools()'), '$.tools[*] ? (@.name starts with "ai_query_")');
SELECT by_name(agent, 'ai_query_invoices_of', arguments::jsonb)
  FROM (VALUES ('manager', '{"partner": 1001}'), ('north', '{"partner": "1001"}'), ('manager', '{"partner": 1001, "since": "2025-01-01"}'),
			   ('warehouse', '{"partner": 1001}'), ('north', '{}')) v(agent, arguments);
SELECT tools('warehouse') ? 'ai_query_invoices_of';
SELECT publish_query('x', 'x', 'selec 1');
SELECT publish_query('x', 'x', 'SELECT $1');
SELECT publish_query('a b', 'x', 'SELECT 1');
SELECT publish_query('x', 'x', 'SELECT $1', '[{"name": "role_id"}]');

-- Grants bind by name too.
SELECT alter_agent('regress_north', tools => '{ai_query_invoices_of}') IS NULL;
SELECT tools('north');
SELECT by_name('north', 'ai_secure_query', '{"sql": "SELECT 1"}') ->> 'message';
SELECT call('north', $$ai_check_tool('ai_secure_query', '{"sql": "SELECT 1"}')$$) -> 'allowed';
SELECT unpublish_query('invoices_of');
SELECT by_name('north', 'ai_query_invoices_of', '{}') ->> 'message';
ROLLBACK;
