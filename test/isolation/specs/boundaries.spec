# A boundary binds an open connection at its next call, whatever its snapshot,
# and no caller's open transaction holds up the administrator or the chain.

setup
{
	SET search_path = ai_gateway;
	DO $$ BEGIN PERFORM create_agent('bot', '102', tables => ARRAY['C_Order'], rows_per_day => 10); END $$;
	CREATE FUNCTION public.ask(rows integer) RETURNS text LANGUAGE sql
	RETURN (SELECT coalesce(r ->> 'row_count', r -> 'error' ->> 'message')
			  FROM ai_secure_query('SELECT 1 FROM C_Order', max_rows => rows) r);
}

teardown
{
	SELECT drop_agent('bot');
	SELECT set_enabled(true);
	DROP FUNCTION public.ask;
}

session one
setup		{ BEGIN; SET SESSION AUTHORIZATION bot; COMMIT; BEGIN ISOLATION LEVEL REPEATABLE READ; }
step ask1	{ SELECT public.ask(4); }
step open1	{ SELECT ai_gateway.ai_open_session() ->> 'status' AS opened; }
step abort1	{ ROLLBACK; BEGIN; }
teardown	{ ROLLBACK; RESET SESSION AUTHORIZATION; }

session two
setup		{ SET SESSION AUTHORIZATION bot; }
step ask2	{ SELECT public.ask(4); }
step less2	{ SELECT public.ask(2); }
step open2	{ SELECT ai_gateway.ai_open_session() ->> 'status' AS opened; }
teardown	{ RESET SESSION AUTHORIZATION; }

session admin
setup		{ SET search_path = ai_gateway; }
step revoke	{ SELECT revoke_agent('bot'); }
step off	{ SELECT set_enabled(false); }
step narrow	{ SELECT alter_agent('bot', tables => ARRAY['C_Invoice']) ->> 'tables' AS tables; }
step verify	{ SELECT r ->> 'ok' AS ok, r ->> 'unsealed' AS unsealed FROM verify_audit() r; }

permutation ask1 open1 revoke ask1
permutation ask1 off ask1 ask2
permutation ask1 narrow ask1

# One budget for all connections, which a rollback does not refund.
permutation ask1 ask2 abort1 ask1 less2 less2

permutation ask1 open1 ask2 open2 verify
