-- Questions to a policy; see dictionary/access.c.

-- An admitted role has no user: NULL stands for a holder with no orgs, records or substitutions of their own.
CREATE FUNCTION look_as(erp text, user_id integer, role_id integer, tables text[], orgs integer[],
						personal_data text DEFAULT 'shown') RETURNS void
LANGUAGE c
AS 'MODULE_PATHNAME', 'aig_look_as';

CREATE FUNCTION table_refusal(table_name text) RETURNS text
LANGUAGE c STABLE STRICT COST 1000
AS 'MODULE_PATHNAME', 'aig_table_refusal';

CREATE FUNCTION masked_columns(table_name text, or_pseudonyms boolean DEFAULT false)
RETURNS TABLE (column_name text, reason text, has_pseudonyms boolean)
LANGUAGE c STABLE STRICT ROWS 3
AS 'MODULE_PATHNAME', 'aig_masked_columns';

-- What the caller gets of a personal text that does not come down the query path.  Never pass it the caller's own text.
CREATE FUNCTION concealed(value text) RETURNS text
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_concealed';

-- A pseudonym, as a regular expression; see policy/personal.c.
CREATE FUNCTION pseudonym_pattern() RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'ps_[0-9a-f]{16}';

CREATE FUNCTION row_rules(table_name text) RETURNS text[]
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_row_rules';

CREATE FUNCTION can_open(kind text, id integer) RETURNS boolean
LANGUAGE c STABLE STRICT COST 100
AS 'MODULE_PATHNAME', 'aig_can_open';

CREATE FUNCTION can_report(table_id integer) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_can_report';

CREATE FUNCTION can_write_column(table_id integer, column_id integer) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_can_write_column_sql';

CREATE FUNCTION can_write_org(org_id integer) RETURNS boolean
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_can_write_org_sql';

CREATE FUNCTION can_write_in_window(window_id integer) RETURNS boolean
LANGUAGE c STABLE STRICT COST 100
AS 'MODULE_PATHNAME', 'aig_can_write_in_window_sql';

CREATE FUNCTION login_variable(name text) RETURNS text
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_variable';

CREATE FUNCTION visible_orgs() RETURNS numeric[]
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_visible_orgs';

-- The call that a tool is serving; see gate/services.c.
CREATE TYPE tool_call AS (
	agent_id		integer,
	ad_client_id	integer,
	ad_role_id		integer,
	ad_user_id		integer,
	person_id		integer,
	key_source		text,
	session_id		integer,
	language		text,
	calls_left		integer,
	rows_left		bigint,
	bytes_left		bigint,
	ms_left			bigint,
	audit_id		uuid,
	max_rows		integer,	-- the agent's, or the role's if that is lower
	sign_in_id		integer		-- of a call with a person's token
);

CREATE FUNCTION this_call() RETURNS tool_call
LANGUAGE c STABLE
AS 'MODULE_PATHNAME', 'aig_this_call';

-- The setting of the call's agent: shown, pseudonyms or masked.
CREATE FUNCTION personal_data_of_call() RETURNS text
LANGUAGE sql STABLE
RETURN (SELECT personal_data FROM agent WHERE agent_id = (this_call()).agent_id);

-- For each argument, the table that it is a key of, or NULL.  Empty for a function that reads nothing, and NULL for
-- one that is not vetted.
CREATE FUNCTION function_keys(function oid) RETURNS text[]
LANGUAGE c STABLE STRICT COST 100
AS 'MODULE_PATHNAME', 'aig_function_keys';

CREATE FUNCTION attach_faults(faults json) RETURNS void
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_attach_faults';

CREATE FUNCTION refuse_until(free_at timestamptz, message text) RETURNS void
LANGUAGE c STABLE STRICT
AS 'MODULE_PATHNAME', 'aig_refuse_until_sql';
