-- ai_secure_query, and the way by which other tools send SQL down the same path.

CALL declare_tool('ai_secure_query', $$
	Run one PostgreSQL SELECT on the iDempiere ERP, with any joins, CTEs or aggregates. You get only the rows and
		columns that your role may see.
	params: Values for $1, $2 ...
	max_rows: 100 by default.
	purpose: Why you ask, for the audit.
$$, parameters => '
	sql text, params jsonb DEFAULT NULL, role_id integer DEFAULT NULL, max_rows integer DEFAULT NULL,
	max_bytes integer DEFAULT NULL, purpose text DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL
');

-- What a serving function can return in place of JSON: a query for the gate to run.
CREATE TYPE statement AS (
	sql				text,
	params			jsonb,
	max_rows		integer,
	has_nested_rows	boolean,	-- as JSON objects, which count as rows; the statement cuts long values itself
	fields			json		-- to go before the rows
);

-- The query path, for a tool that goes on to work on the rows.
CREATE FUNCTION run_query(sql text, params jsonb DEFAULT NULL, max_rows integer DEFAULT NULL) RETURNS json
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_query_for_tool';

CREATE FUNCTION page_size(top integer, usual integer) RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN top > 0 THEN least(top, 1000) ELSE usual END;
