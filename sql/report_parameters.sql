-- A report's parameters are read as the ERP's dialog reads them.
\pset format unaligned
\pset tuples_only on
BEGIN;
ALTER TABLE ad_process_para ADD query varchar(4000);
INSERT INTO ad_reportview (ad_reportview_id, name, ad_table_id)
SELECT 90, 'Orders', ad_table_id FROM ad_table WHERE tablename = 'C_Order';
UPDATE ad_process SET ad_reportview_id = 90 WHERE ad_process_id = 3;
UPDATE c_order SET dateordered = '2030-01-01 09:00' WHERE c_order_id = 10001;
UPDATE c_order SET dateordered = '2030-01-01 17:00' WHERE c_order_id = 10002;

-- The report has this one parameter.  Gives the value that it took, and the number of rows.
CREATE FUNCTION test.report(name text, reference integer, usual text, given text DEFAULT NULL,
							is_range boolean DEFAULT false, own text DEFAULT NULL)
RETURNS text LANGUAGE sql AS $$
	UPDATE ad_process_para
	   SET columnname = report.name, ad_reference_id = reference, defaultvalue = usual, ismandatory = 'N', query = own,
		   isrange = CASE WHEN is_range THEN 'Y' ELSE 'N' END
	 WHERE ad_process_id = 3;
	SELECT concat_ws(' ', r -> 'parameters', r -> 'row_count', r #>> '{error,message}')
	  FROM call('manager', format('ai_run_report(''3'', %L, ''DocumentNo'', 1000)', '{"' || name || '": ' || given || '}')) r;
$$;

-- A key of 0 or -1 is none, in a search, a locator and a multiple choice; but an org 0 exists, and a number is no key.
SELECT report('C_BPartner_ID', reference, usual) FROM unnest('{30,31,200162}'::int[]) reference, unnest('{0,-1}'::text[]) usual;
SELECT report('C_BPartner_ID', 30, '1001', given) FROM unnest(ARRAY[NULL, '0', '""', '[]', 'null']) given;
SELECT report('AD_Org_ID', 19, '0'), report('AD_Org_ID', 19, '@#AD_Org_ID@'), report('GrandTotal', 12, '-1');

-- Terms: the first with a value, or all in a multiple choice.
SELECT report('DocStatus', 17, usual) FROM unnest(ARRAY['@Missing@;''CO'',DR', 'NULL', '']) usual;
SELECT report('DocStatus', 200161, 'CO,DR'), report('DocStatus', 200161, NULL, '"CO, DR"'), report('DocStatus', 17, 'DR');

-- A check box is ticked or not.
SELECT report('IsSOTrx', 20, NULL), report('IsSOTrx', 20, 'Y'), report('IsSOTrx', 20, NULL, 'null');

-- A date-time keeps its time, and a date has none.
SELECT given, report('DateOrdered', 16, NULL, given, true) ~ ' 2$' AS both_as_time, report('DateOrdered', 15, NULL, given, true) ~ ' 2$'
  FROM unnest(ARRAY['["2030-01-01 12:00", null]', '["2030-01-01", "2030-01-01T12:00:00"]', '["2030-01-01", "2030-01-01"]']) given;
SELECT report('DateOrdered', 16, '@SysDate@', is_range => true) ~ '\d:\d\d", null]} 2$';

-- A computed default is read under the caller's rules, and never silently dropped.
SELECT report('C_Order_ID', 30, '@SQL=SELECT max(C_Order_ID) FROM C_Order WHERE C_Order_ID <= 10020 AND AD_Client_ID = @#AD_Client_ID@');
SELECT call('manager', $$ai_list_reports('month')$$) #> '{reports,0,parameters}';
SELECT report('C_BPartner_ID', 30, '@SQL=SELECT 1 WHERE false');
-- Its row takes nothing from the report's page.
UPDATE ad_role SET maxqueryrecords = 2 WHERE ad_role_id = 102;
SELECT report('C_BPartner_ID', 30, '@SQL=SELECT 1001');
UPDATE ad_role SET maxqueryrecords = 0 WHERE ad_role_id = 102;
SELECT report('C_BPartner_ID', 30, '@SQL=SELECT Record_ID FROM AD_ChangeLog', given) FROM unnest(ARRAY[NULL, '1001']) given;
SELECT report('DocumentNo', 10, '@SQL=SELECT TaxID FROM C_BPartner');
UPDATE ad_process_para SET readonlylogic = '1=1' WHERE ad_process_id = 3;
SELECT report('C_BPartner_ID', 30, '@SQL=SELECT ' || query) FROM unnest(ARRAY['1001', '1 WHERE false', '1 FROM AD_ChangeLog']) query;
UPDATE ad_process_para SET readonlylogic = NULL WHERE ad_process_id = 3;

-- A parameter with a condition of its own needs no column, and its value stays a value.
SELECT report('Span', 11, NULL, given, true, 'C_Order_ID BETWEEN @Span@ AND @To_Span@')
  FROM unnest(ARRAY['[10001, 10003]', 'null', '["0 OR true", 1]']) given;
SELECT report('Part', 10, NULL, given, own => $$DocumentNo LIKE '%@Part@'$$) FROM unnest(ARRAY['"10001"', $$"' OR '' = '"$$]) given;
ROLLBACK;
