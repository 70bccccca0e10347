
-- The agents' tools.

CREATE FUNCTION ai_secure_query(
	sql			text,
	params		jsonb DEFAULT NULL,
	role_id		integer DEFAULT NULL,
	max_rows	integer DEFAULT NULL,
	max_bytes	integer DEFAULT NULL,
	purpose		text DEFAULT NULL,
	session		text DEFAULT NULL
) RETURNS json
LANGUAGE c
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION ai_secure_query IS 'Run one SELECT on the ERP, and get what your role may see.';

