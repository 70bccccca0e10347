-- Functions that the query path puts into secured queries.

CREATE FUNCTION policy_support(internal) RETURNS internal
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_policy_mark_support';

-- See query/secure/mark.c.  The cost is next to none, since it is never called.
CREATE FUNCTION policy(boolean, boolean) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL SAFE COST 0.001 SUPPORT policy_support
AS 'MODULE_PATHNAME', 'aig_policy_mark';

-- See query/secure/rule_errors.c.
CREATE FUNCTION enter_rule() RETURNS boolean
LANGUAGE c PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_enter_rule';

CREATE FUNCTION leave_rule(entered boolean, result boolean) RETURNS boolean
LANGUAGE c PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_leave_rule';

-- See query/secure/rows_read.c.
CREATE FUNCTION note_row_support(internal) RETURNS internal
LANGUAGE c STRICT
AS 'MODULE_PATHNAME', 'aig_note_row_support';

CREATE FUNCTION note_row(table_name text, key bigint) RETURNS boolean
LANGUAGE c STABLE PARALLEL RESTRICTED SUPPORT note_row_support
AS 'MODULE_PATHNAME', 'aig_note_row';

CREATE FUNCTION try_row(table_name text, key bigint) RETURNS boolean
LANGUAGE c STABLE PARALLEL RESTRICTED
AS 'MODULE_PATHNAME', 'aig_try_row';

-- The text of a value of this type, with its dates made plain; an error if one is ambiguous.  See query/parse/dates.c.
CREATE FUNCTION read_dates_as(written text, type oid) RETURNS text
LANGUAGE c STABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_read_dates_as';

-- See query/check/vetted.c.
CREATE FUNCTION if_visible(result anyelement, function regprocedure, VARIADIC arguments "any") RETURNS anyelement
LANGUAGE c STABLE COST 200
AS 'MODULE_PATHNAME', 'aig_if_visible';

-- See query/secure/pseudonyms.c.  At this cost the planner applies it after a sort and its LIMIT.
CREATE FUNCTION pseudonym(value text) RETURNS text
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED COST 20
AS 'MODULE_PATHNAME', 'aig_column_pseudonym';

-- Raises an error.  Only a figure relation may call it; see query/parse/relations.c.
CREATE FUNCTION missing_rate(from_currency text, to_currency text, day date) RETURNS numeric
LANGUAGE c STABLE PARALLEL SAFE
AS 'MODULE_PATHNAME', 'aig_missing_rate';
