-- ai_secure_query, and the way by which other tools send SQL down the same path.
--
-- The body of a tool can read the dictionary, and no business table.  It gets business data in one of two ways: it
-- returns a "statement", whose rows become the tool's result, or it calls run_query().  Either way the SQL is checked,
-- secured and audited like the caller's own.

CALL declare_tool('ai_secure_query', $$
	Run one PostgreSQL SELECT on the iDempiere ERP, with any joins, CTEs or aggregates. You get only the rows and
		columns that your role may see.
	params: Values for $1, $2 ...
	max_rows: 100 by default.
	purpose: Why you ask, for the audit.
$$, page => 'A query', parameters => '
	sql text, params jsonb DEFAULT NULL, role_id integer DEFAULT NULL, max_rows integer DEFAULT NULL,
	max_bytes integer DEFAULT NULL, purpose text DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL
');

-- What a tool's body can return in place of JSON: a query for the gate to run.
CREATE TYPE statement AS (
	sql				text,
	params			jsonb,
	max_rows		integer,
	has_nested_rows	boolean,	-- each JSON object counts as a row, and the SQL cuts long values itself
	fields			json		-- more fields for the result, which go before the rows
);

-- The query path, for a tool that goes on to work on the rows.
CREATE FUNCTION run_query(sql text, params jsonb DEFAULT NULL, max_rows integer DEFAULT NULL) RETURNS json
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_query_for_tool';
