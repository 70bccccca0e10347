/*
 * Functions with the names, arguments and volatility of iDempiere's.  Like
 * those, they run with the caller's rights, find tables through the caller's
 * search path, and apply no role security.
 */

/* Dates and Oracle's spellings: these read no table. */

CREATE FUNCTION getDate() RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN statement_timestamp(); END $$;

CREATE FUNCTION addDays(moment timestamptz, days numeric) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN moment + days * interval '1 day'; END $$;

CREATE FUNCTION subtractDays(moment timestamptz, days numeric) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN addDays(moment, -days); END $$;

CREATE FUNCTION addDays(span interval, days numeric) RETURNS integer
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN extract(day FROM span) + days; END $$;

CREATE FUNCTION subtractDays(span interval, days numeric) RETURNS integer
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN addDays(span, -days); END $$;

CREATE OPERATOR + (LEFTARG = timestamptz, RIGHTARG = numeric, FUNCTION = addDays);
CREATE OPERATOR - (LEFTARG = timestamptz, RIGHTARG = numeric, FUNCTION = subtractDays);
CREATE OPERATOR + (LEFTARG = interval, RIGHTARG = numeric, FUNCTION = addDays);
CREATE OPERATOR - (LEFTARG = interval, RIGHTARG = numeric, FUNCTION = subtractDays);

CREATE FUNCTION daysBetween(later timestamptz, earlier timestamptz) RETURNS integer
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN later::date - earlier::date; END $$;

CREATE FUNCTION trunc(moment timestamptz) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN date_trunc('day', moment); END $$;

CREATE FUNCTION trunc(moment timestamptz, unit varchar) RETURNS date
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
	RETURN date_trunc(CASE WHEN unit IN ('Y', 'YEAR') THEN 'year'
						   WHEN unit = 'Q' THEN 'quarter'
						   WHEN unit IN ('MM', 'MONTH') THEN 'month'
						   ELSE 'day' END, moment);
END $$;

CREATE FUNCTION trunc(span interval) RETURNS integer
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN extract(day FROM span); END $$;

CREATE FUNCTION nvl(anyelement, anyelement) RETURNS anyelement
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN coalesce($1, $2); END $$;

CREATE FUNCTION nvl(numeric, integer) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN coalesce($1, $2); END $$;

CREATE FUNCTION nvl(integer, numeric) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN coalesce($1, $2); END $$;

CREATE FUNCTION nvl(integer, integer) RETURNS integer
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN coalesce($1, $2); END $$;

CREATE FUNCTION nvl(varchar, varchar) RETURNS varchar
LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN coalesce($1, $2); END $$;

/* Readers. */

/* The tenant's own rate comes before the system's. NULL if there is none. */
CREATE FUNCTION currencyRate(p_from numeric, p_to numeric, p_date timestamptz, p_type numeric,
							 p_client numeric, p_org numeric) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
	IF p_from = p_to THEN
		RETURN 1;
	END IF;
	RETURN (SELECT r.MultiplyRate
			  FROM C_Conversion_Rate r
			  JOIN C_ConversionType t USING (C_ConversionType_ID)
			 WHERE (r.C_Currency_ID, r.C_Currency_ID_To) = (p_from, p_to)
			   AND coalesce(C_ConversionType_ID = nullif(p_type, 0), t.IsDefault = 'Y')
			   AND coalesce(p_date, getDate())::date BETWEEN r.ValidFrom AND coalesce(r.ValidTo, 'infinity')
			   AND r.AD_Client_ID IN (0, p_client) AND r.AD_Org_ID IN (0, p_org) AND r.IsActive = 'Y'
			 ORDER BY r.AD_Client_ID DESC, r.AD_Org_ID DESC, r.ValidFrom DESC
			 LIMIT 1);
END $$;

CREATE FUNCTION currencyConvert(p_amount numeric, p_from numeric, p_to numeric, p_date timestamptz, p_type numeric,
								p_client numeric, p_org numeric) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN round(p_amount * currencyRate(p_from, p_to, p_date, p_type, p_client, p_org),
				 (SELECT StdPrecision::integer FROM C_Currency WHERE C_Currency_ID = p_to));
END $$;

CREATE FUNCTION currencyBase(p_amount numeric, p_from numeric, p_date timestamptz,
							 p_client numeric, p_org numeric) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN (SELECT currencyConvert(p_amount, p_from, s.C_Currency_ID, p_date, NULL, p_client, p_org)
			  FROM AD_ClientInfo i
			  JOIN C_AcctSchema s ON s.C_AcctSchema_ID = i.C_AcctSchema1_ID
			 WHERE i.AD_Client_ID = p_client);
END $$;

/* Allocations to vendor invoices are negative; p_sign is -1 to undo that. */
CREATE FUNCTION invoicePaid(p_invoice numeric, p_currency numeric, p_sign numeric) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN coalesce(p_sign, 1) * (
		SELECT coalesce(sum(currencyConvert(l.Amount + l.DiscountAmt + l.WriteOffAmt, h.C_Currency_ID, p_currency,
											h.DateTrx, NULL, h.AD_Client_ID, h.AD_Org_ID)), 0)
		  FROM C_AllocationLine l
		  JOIN C_AllocationHdr h USING (C_AllocationHdr_ID)
		 WHERE l.C_Invoice_ID = p_invoice AND h.IsActive = 'Y');
END $$;

/*
 * What is left to pay of an invoice, or of one instalment if p_schedule names
 * one.  Payments settle the earliest instalment first.
 */
CREATE FUNCTION invoiceOpen(p_invoice numeric, p_schedule numeric) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
DECLARE
	total numeric;
	paid numeric;
BEGIN
	SELECT sum(GrandTotal), invoicePaid(p_invoice, C_Currency_ID, MultiplierAP) INTO total, paid
	  FROM C_Invoice_v
	 WHERE C_Invoice_ID = p_invoice
	 GROUP BY C_Currency_ID, MultiplierAP;

	IF coalesce(p_schedule, 0) = 0 THEN
		RETURN total - paid;
	END IF;
	RETURN (SELECT greatest(0, least(s.DueAmt, s.due_so_far - paid))
			  FROM (SELECT C_InvoicePaySchedule_ID, DueAmt, sum(DueAmt) OVER (ORDER BY DueDate) AS due_so_far
					  FROM C_InvoicePaySchedule
					 WHERE C_Invoice_ID = p_invoice AND IsValid = 'Y') s
			 WHERE s.C_InvoicePaySchedule_ID = p_schedule);
END $$;

/* STABLE and innocent to look at, but it tells any tenant's settings. */
CREATE FUNCTION get_Sysconfig(p_name varchar, p_default varchar, p_client numeric, p_org numeric) RETURNS varchar
LANGUAGE plpgsql STABLE AS $$
BEGIN
	RETURN coalesce((SELECT Value
					   FROM AD_SysConfig
					  WHERE Name = p_name AND AD_Client_ID IN (0, p_client) AND AD_Org_ID IN (0, p_org)
						AND IsActive = 'Y'
					  ORDER BY AD_Client_ID DESC, AD_Org_ID DESC
					  LIMIT 1), p_default);
END $$;

/* A writer. */

CREATE FUNCTION nextid(p_sequence integer, p_system varchar, OUT id integer)
LANGUAGE plpgsql AS $$
BEGIN
	IF p_system = 'Y' THEN
		UPDATE AD_Sequence SET CurrentNextSys = CurrentNextSys + IncrementNo
		 WHERE AD_Sequence_ID = p_sequence RETURNING CurrentNextSys - IncrementNo INTO id;
	ELSE
		UPDATE AD_Sequence SET CurrentNext = CurrentNext + IncrementNo
		 WHERE AD_Sequence_ID = p_sequence RETURNING CurrentNext - IncrementNo INTO id;
	END IF;
END $$;
