-- The vocabulary: the words of business, and the tables that they mean.
--
-- The dictionary has only the ERP's own words: nothing in it says "customer" of C_BPartner, or "unpaid" of C_Invoice.
-- So ai_list_tables also searches the terms of stock_vocabulary.sql, and those that the administrator adds here.

CREATE FUNCTION add_term(term text, table_name text, filter text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	added ai_gateway.vocabulary;
BEGIN
	PERFORM require_given(nullif(btrim(term), ''), 'term'), require_given(table_name, 'table_name');
	PERFORM require_short(term, 'term', max_bytes => 1000);	-- it must fit an index entry
	PERFORM require_short(table_name, 'table_name'), require_short(filter, 'filter');
	PERFORM enter_erp();
	INSERT INTO ai_gateway.vocabulary VALUES (lower(btrim(term)), find_table(table_name), filter)
		ON CONFLICT ON CONSTRAINT vocabulary_pkey DO UPDATE SET filter = excluded.filter
	RETURNING * INTO added;
	PERFORM write_audit('add_term', to_jsonb(added));
END
$$;
CALL declare_act('add_term');

CREATE FUNCTION remove_term(term text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
	PERFORM require_given(term, 'term'), require_short(term, 'term');
	DELETE FROM ai_gateway.vocabulary v WHERE v.term = lower(btrim(remove_term.term));
	IF NOT FOUND THEN
		PERFORM fail('undefined_object', format('no term "%s" has been added', term),
			'The table ai_gateway.vocabulary lists them.');
	END IF;
	PERFORM write_audit('remove_term', jsonb_build_object('term', term));
END
$$;
CALL declare_act('remove_term');
