# Races between two connections of an agent, and between approvers.

setup
{
	SET search_path = ai_gateway;
	DO $$ BEGIN
		PERFORM create_agent('bot', '102', tables => ARRAY['*'], drafts_per_hour => 2, timeout => '1 minute');
		PERFORM grant_draft('bot', 'C_BPartner');
	END $$;
	CREATE FUNCTION public.draft(value text, key text) RETURNS text LANGUAGE sql
	RETURN (SELECT coalesce('draft ' || (r ->> 'draft_id'), r -> 'error' ->> 'message')
			  FROM ai_draft('C_BPartner', jsonb_build_object('Value', value, 'Name', 'New'), key) r);
	CREATE FUNCTION public.withdraw(id integer) RETURNS text LANGUAGE sql
	RETURN (SELECT coalesce(r ->> 'state', r -> 'error' ->> 'message') FROM ai_withdraw_draft(id) r);
	CREATE FUNCTION public.approve(id integer) RETURNS text LANGUAGE sql
	RETURN approve_draft(id, (SELECT digest FROM draft WHERE draft_id = id)) ->> 'state';
}

teardown
{
	SELECT drop_agent('bot');
	DROP FUNCTION public.draft, public.withdraw, public.approve;
	TRUNCATE draft, adempiere.I_BPartner RESTART IDENTITY;
}

session one
setup			{ SET SESSION AUTHORIZATION bot; }
step begin1		{ BEGIN; }
step draft1		{ SELECT public.draft('A', 'key'); }
step other1		{ SELECT public.draft('A', NULL); }
step withdraw1	{ SELECT public.withdraw(1); }
step commit1	{ COMMIT; }
teardown		{ RESET SESSION AUTHORIZATION; }

session two
setup			{ SET SESSION AUTHORIZATION bot; }
step same2		{ SELECT public.draft('A', 'key'); }
step other2		{ SELECT public.draft('B', NULL); }
teardown		{ RESET SESSION AUTHORIZATION; }

session ann
step ann_begin	{ BEGIN; }
step ann_first	{ SELECT public.approve(1); }
step ann_revoke	{ SELECT ai_gateway.revoke_agent('bot'); }
step ann_commit	{ COMMIT; }

session bob
step bob_first	{ SELECT public.approve(1); }
step bob_second	{ SELECT public.approve(2); }
step bob_reject	{ SELECT ai_gateway.reject_draft(1, 'no'); }
step count		{ SELECT (SELECT count(*) FROM ai_gateway.draft) AS drafts, count(*) AS import_rows FROM adempiere.I_BPartner; }

# One draft for a key, and no more than the cap.
permutation begin1 draft1 same2 commit1 count
permutation draft1 begin1 other1 other2 commit1 count

# One decision for a draft, and one partner for a Value.
permutation draft1 ann_begin ann_first bob_first ann_commit count
permutation draft1 ann_begin ann_first bob_reject ann_commit count
permutation draft1 other1 ann_begin ann_first bob_second ann_commit count

# A draft is withdrawn or approved, never both.
permutation draft1 ann_begin ann_first withdraw1 ann_commit count
permutation draft1 begin1 withdraw1 bob_first commit1 count

# A revocation that is under way counts, and an agent's open transaction holds nobody up.
permutation draft1 ann_begin ann_revoke bob_first ann_commit count
permutation draft1 begin1 other1 ann_first ann_revoke commit1 count
