-- The ERP's conventions that bear on a table or a view: a query that ignores one runs, and gives a wrong figure.
--
-- They follow from a table's columns, and from what a view's definition does, so they hold for a site's own as well.

-- See dictionary/views.c.  Neither has rows for a table.
CREATE FUNCTION view_columns(view regclass) RETURNS TABLE (column_name text, origins text[], signs text[])
LANGUAGE c STABLE STRICT ROWS 30
AS 'MODULE_PATHNAME', 'aig_view_columns';

CREATE FUNCTION view_tables(view regclass) RETURNS TABLE (table_name text, is_status_tested boolean, statuses text[])
LANGUAGE c STABLE STRICT ROWS 3
AS 'MODULE_PATHNAME', 'aig_view_tables';

-- Which of a view's amounts and quantities have a sign, and which lack the one that a sum needs.
CREATE FUNCTION sign_notes(view regclass, model model_column[]) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(
	WITH figures AS (
		SELECT c.name, c.position, array_to_string(origins, ' ') AS made_of,
			   signs || ARRAY(SELECT CASE origin WHEN 'paymentavailable()' THEN 'payment' ELSE 'credit_memo' END
								FROM unnest(origins) origin
							   WHERE origin ~ '^(invoice(open|paid)(todate)?|paymentavailable)\(') AS signs
		  FROM view_columns(view) JOIN unnest(model) c ON lower(c.name) = column_name
		 WHERE c.type IN ('amount', 'number') AND c.name NOT ILIKE 'Multiplier%'),
	said AS (
		SELECT name, position, CASE
			WHEN signs <> '{}' THEN CASE
				WHEN signs <@ '{credit_memo}' THEN 'Already signed, with credit memos negative'
				WHEN signs <@ '{payment}' THEN 'Already signed by IsReceipt'
				WHEN signs <@ '{other}' THEN 'Negated in some rows'
				ELSE 'Already signed by the kind of document' END
			WHEN made_of ~ '\mm_transaction\.movementqty' THEN 'Already signed, with what goes out negative'
			WHEN made_of ~ '\mc_invoice(line|tax)?\.(grandtotal|totallines|line(net|total)amt|qtyinvoiced|taxamt)'
				THEN 'Not signed, so credit memos are positive'
			WHEN made_of ~ '\mc_payment\.payamt' THEN 'Not signed, so money paid is positive'
			WHEN made_of ~ '\mm_inoutline\.movementqty' THEN 'Not signed, so what goes out is positive'
			END AS note
		  FROM figures)
	SELECT format('%s: %s.', note, string_agg(name, ', ' ORDER BY position))
	  FROM said WHERE note IS NOT NULL GROUP BY note ORDER BY note);

CREATE FUNCTION counted_statuses() RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'DocStatus ''CO'', ''CL'' and ''RE'' count: a reversed document and its reversal are both ''RE'', and cancel.';

-- What the rows of a view are: documents of which statuses, and whether one for each instalment.
CREATE FUNCTION row_notes(view regclass, columns text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (
		WITH sources AS MATERIALIZED (
			SELECT v.*, table_pattern(t.ad_table_id) AS pattern
			  FROM view_tables(view) v JOIN ad_table t ON upper(t.tablename) = upper(v.table_name)),
		tested AS (SELECT * FROM sources WHERE table_name IN (SELECT table_name FROM sources WHERE is_status_tested))
		SELECT ARRAY[
			CASE WHEN EXISTS (SELECT FROM tested WHERE statuses = '{}')
				 THEN 'Its definition already leaves out some documents by their DocStatus.'
				 WHEN EXISTS (SELECT FROM tested)
				 THEN format('Already filtered by status: it has only DocStatus %s.',
							 (SELECT string_agg(DISTINCT quote_literal(s), ', ') FROM tested, unnest(statuses) s))
				 WHEN 'DocStatus' = ANY (columns)
				 THEN 'Not filtered by status. ' || counted_statuses()
				 WHEN EXISTS (SELECT FROM sources WHERE pattern IN ('document', 'transaction_line'))
				 THEN 'Not filtered by status, and it has no DocStatus: drafts and voided documents are in it.' END,
			CASE WHEN EXISTS (SELECT FROM sources WHERE table_name = 'c_invoicepayschedule')
				  AND columns && '{C_Invoice_ID,C_InvoiceLine_ID}'
				 THEN 'An invoice with a payment schedule is here once for each instalment.' END,
			CASE WHEN EXISTS (SELECT FROM sources WHERE table_name IN ('c_invoice', 'c_order', 'c_payment'))
				  AND 'C_Currency_ID' <> ALL (columns)
				 THEN 'It has no C_Currency_ID, though its documents can be in several currencies.' END]);
END
$$;

-- What holds for some tables of the stock ERP, and does not show in their columns.
CREATE FUNCTION stock_notes(table_name text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY(
	SELECT note FROM (VALUES
		('{C_Invoice,C_InvoiceLine,C_InvoiceTax}'::text[],
		 'Credit memos (C_DocType.DocBaseType ARC, APC) are stored positive; subtract them.'),
		('{C_Invoice}', 'GrandTotal includes tax, and so does TotalLines where IsTaxIncluded is ''Y''. The net is '
		 'GrandTotal less the sum of its tax lines. DateAcct decides the period. IsPaid is as of today.'),
		('{C_Order}', 'GrandTotal includes tax, and so does TotalLines where IsTaxIncluded is ''Y''. The net is '
		 'GrandTotal less the sum of its tax lines.'),
		('{C_InvoiceLine,C_OrderLine,RV_C_InvoiceLine,RV_OrderDetail}',
		 'Prices and LineNetAmt include tax where the document has IsTaxIncluded ''Y''; '
		 'divide them by 1 plus the tax rate there.'),
		('{C_Order,C_OrderLine,RV_OrderDetail}',
		 'Quotations and proposals (C_DocType.DocSubTypeSO OB, ON) are here too, and can be ''CO''.'),
		('{RV_OpenItem}', 'It has only what is unpaid today. For a past date, start from the invoices.'),
		('{Fact_Acct,RV_Fact_Acct}', 'Revenue and expense accounts (AccountType R, E) start each fiscal year at zero; '
		 'their postings of earlier years are still here.'),
		('{M_Cost}', 'A product has a row for each schema, cost type, cost element and org; join one of them.'),
		('{M_Transaction}', 'MovementQty is signed, with what goes out negative.')) notes(tables, note)
	 WHERE table_name = ANY (tables));

CREATE FUNCTION conventions(table_name text, pattern text, model model_column[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
	relation	regclass := to_regclass(sql_name(table_name));
	columns		text[] := ARRAY(SELECT name FROM unnest(model));
	notes		text[];
BEGIN
	notes := ARRAY[
		CASE WHEN 'IsSOTrx' = ANY (columns)
			 THEN 'IsSOTrx is ''Y'' for sales and ''N'' for purchases; filter on it.' END,
		CASE WHEN 'IsReceipt' = ANY (columns)
			 THEN 'IsReceipt is ''Y'' for money received and ''N'' for money paid.' END,
		CASE pattern WHEN 'document' THEN counted_statuses()
					 WHEN 'transaction_line' THEN 'Status, date and currency are those of the parent document; join it.'
		END];
	IF pattern = 'view' THEN
		notes := notes || row_notes(relation, columns) || sign_notes(relation, model);
	END IF;

	RETURN array_remove(notes || stock_notes(table_name) || ARRAY[
		CASE WHEN columns @> '{C_AcctSchema_ID,PostingType}'
			 THEN 'Filter on one C_AcctSchema_ID, and on one PostingType (''A'' is actual).' END,
		CASE WHEN columns && '{AmtAcctDr,AmtAcct}'
			 THEN concat('AmtAcct* are in the accounting schema''s currency',
						 CASE WHEN 'C_Currency_ID' = ANY (columns) THEN '; only AmtSource* are in C_Currency_ID' END,
						 CASE WHEN 'AmtAcct' = ANY (columns) THEN '. AmtAcct is debit minus credit' END, '.')
			 WHEN 'C_Currency_ID' = ANY (columns) AND table_name <> 'C_Currency'
			 THEN 'Amounts are in C_Currency_ID; group by it, or use currencyConvert() (see ai_list_functions).' END,
		CASE WHEN 'DateAcct' = ANY (columns)
			 THEN 'DateAcct can hold a time of day: end a range with < the next day.' END,
		CASE WHEN 'IsActive' = ANY (columns)
			 THEN 'Inactive rows (IsActive ''N'') are not filtered out.' END], NULL);
END
$$;
