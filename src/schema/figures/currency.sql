-- The currency in which figures are told, and the SQL that converts into it.

CALL declare_relation('accounting', 'The primary accounting schema and its currency, which figures are in.', $$
	SELECT t.AD_Client_ID, s.C_AcctSchema_ID, c.C_Currency_ID, c.ISO_Code, c.StdPrecision
	  FROM AD_ClientInfo t
	  JOIN C_AcctSchema s ON s.C_AcctSchema_ID = t.C_AcctSchema1_ID
	  JOIN C_Currency c ON c.C_Currency_ID = s.C_Currency_ID
$$);

-- An expression for the rate between two currencies, as the ERP's currencyRate() finds it.  Each argument is itself an
-- expression.  Equal currencies cost no look-up, and "rates" is where to look.  A rate that is not there is an error if
-- it "is_required", which only a figure relation may ask for, and else NULL.
--
-- A currency that the euro has replaced is a fixed number of units to the euro, and takes the euro's rates.
CREATE FUNCTION rate_sql(from_currency text, to_currency text, day text, conversion_type text, client text, org text,
						 rates text DEFAULT 'C_Conversion_Rate', is_required boolean DEFAULT true)
RETURNS text LANGUAGE sql IMMUTABLE
RETURN format($$
	CASE WHEN %1$s = %2$s THEN 1 ELSE (
		SELECT coalesce(
				   CASE WHEN rate_from.quoted_as = rate_to.quoted_as THEN 1 ELSE (
					   SELECT rate_row.MultiplyRate
						 FROM %8$s rate_row
						WHERE rate_row.C_Currency_ID = rate_from.quoted_as
						  AND rate_row.C_Currency_ID_To = rate_to.quoted_as
						  AND rate_row.IsActive = 'Y'
						  AND rate_row.ValidFrom < (%3$s)::date + 1 AND rate_row.ValidTo >= (%3$s)::date
						  AND rate_row.AD_Client_ID IN (0, %5$s) AND rate_row.AD_Org_ID IN (0, %6$s)
						  AND rate_row.C_ConversionType_ID = coalesce(nullif(%4$s, 0), (
								  SELECT rate_type.C_ConversionType_ID
									FROM C_ConversionType rate_type
								   WHERE rate_type.IsActive = 'Y' AND rate_type.IsDefault = 'Y'
									 AND rate_type.AD_Client_ID IN (0, %5$s)
								   ORDER BY rate_type.AD_Client_ID DESC, rate_type.C_ConversionType_ID LIMIT 1))
						ORDER BY rate_row.AD_Client_ID DESC, rate_row.AD_Org_ID DESC, rate_row.ValidFrom DESC LIMIT 1)
				   END * rate_to.units / rate_from.units,
				   %9$s)
		  FROM (%7$s = %1$s) rate_from, (%7$s = %2$s) rate_to)
	END$$, from_currency, to_currency, day, conversion_type, client, org, format($$
		SELECT rate_currency.ISO_Code,
			   CASE WHEN %1$s THEN rate_currency.EMURate ELSE 1 END AS units,
			   CASE WHEN %1$s
					THEN (SELECT max(rate_euro.C_Currency_ID) FROM C_Currency rate_euro WHERE rate_euro.IsEuro = 'Y')
					ELSE rate_currency.C_Currency_ID END AS quoted_as
		  FROM C_Currency rate_currency WHERE rate_currency.C_Currency_ID$$,
	format($$rate_currency.IsEMUMember = 'Y' AND rate_currency.EMUEntryDate <= %s$$, day)), rates,
	CASE WHEN is_required THEN format('missing_rate(rate_from.ISO_Code::text, rate_to.ISO_Code::text, (%s)::date)', day)
		 ELSE 'NULL' END);

-- The rate of a document into the accounting currency, given the aliases of its table and of "accounting".  Invoices
-- and payments can have a rate of their own; orders cannot.
CREATE FUNCTION document_rate_sql(document text, accounting text, own_rate boolean DEFAULT true)
RETURNS text LANGUAGE sql IMMUTABLE
RETURN format(
	CASE WHEN own_rate THEN $$
		CASE WHEN %1$s.C_Currency_ID <> %2$s.C_Currency_ID AND %1$s.IsOverrideCurrencyRate = 'Y'
				  AND %1$s.CurrencyRate > 0
			 THEN %1$s.CurrencyRate ELSE %3$s END$$
	ELSE '%3$s' END,
	document, accounting,
	rate_sql(document || '.C_Currency_ID', accounting || '.C_Currency_ID', document || '.DateAcct',
			 document || '.C_ConversionType_ID', document || '.AD_Client_ID', document || '.AD_Org_ID'));
