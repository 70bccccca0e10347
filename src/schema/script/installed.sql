-- No call is taken until the audit's sequence has been set; see audit/append.c.
-- Where the ERP's tables are yet to come, that is left to the restore.
DO $$
BEGIN
	IF cardinality(erp_candidates()) > 0 THEN
		PERFORM setval('aig_queryaudit_id_seq', 0);
	ELSE
		RAISE WARNING 'database "%" holds no iDempiere schema yet', current_database()
			USING HINT = 'That is expected during a restore. Otherwise, create the extension in the ERP''s database.';
	END IF;
END
$$;
