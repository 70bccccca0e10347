-- The agents' tools.  Each is the gate, aig_tool(), which reads its arguments by
-- name and has gate/tools.c find what serves it.

CREATE FUNCTION ai_secure_query(
	sql			text,
	params		jsonb DEFAULT NULL,
	role_id		integer DEFAULT NULL,
	max_rows	integer DEFAULT NULL,
	max_bytes	integer DEFAULT NULL,
	purpose		text DEFAULT NULL,
	session		text DEFAULT NULL,
	signature	text DEFAULT NULL
) RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_secure_query IS 'Run one SELECT on the ERP, and get what your role may see.';

CREATE FUNCTION ai_whoami(role_id integer DEFAULT NULL, session text DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_whoami IS 'Your user, roles, organizations and limits, and what is left of them.';

CREATE FUNCTION ai_health(role_id integer DEFAULT NULL, session text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_health IS 'The gateway''s version, and whether it is ready.';

CREATE FUNCTION ai_open_session(role_id integer DEFAULT NULL, language text DEFAULT NULL, context jsonb DEFAULT NULL,
								minutes integer DEFAULT NULL, signature text DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_open_session IS 'Open a session, which carries a role, a language and context from call to call.';

CREATE FUNCTION ai_validate_session(session text, role_id integer DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_validate_session IS 'Check that a session is still open, and get what it carries.';

CREATE FUNCTION ai_close_session(session text, role_id integer DEFAULT NULL)
RETURNS json LANGUAGE c AS 'MODULE_PATHNAME', 'aig_tool';
COMMENT ON FUNCTION ai_close_session IS 'Close a session.';

