-- Grows the sample to :orders orders, in tables as wide as iDempiere's.
SET search_path = adempiere;
SET client_min_messages = warning;
SET maintenance_work_mem = '512MB';

-- Flags, keys, amounts, dates and texts in about the real mix, half of them NULL.
CREATE PROCEDURE pg_temp.widen(name text, width integer)
LANGUAGE plpgsql AS $$
DECLARE
	types text[] := ARRAY['char(1) DEFAULT ''N''', 'numeric(10)', 'numeric(10) DEFAULT 1000042', 'varchar(255)',
						  'numeric DEFAULT 12.50', 'numeric(10)', 'char(1) DEFAULT ''Y''', 'timestamp',
						  'numeric(10) DEFAULT 1000007', 'numeric(10)', 'varchar(20) DEFAULT ''standard''', 'numeric(10)'];
BEGIN
	FOR n IN (SELECT count(*) + 1 FROM pg_attribute WHERE attrelid = name::regclass AND attnum > 0) .. width LOOP
		EXECUTE format('ALTER TABLE %s ADD extra%s %s', name, n, types[n % cardinality(types) + 1]);
	END LOOP;
END
$$;
CALL pg_temp.widen('C_Order', 94);
CALL pg_temp.widen('C_OrderLine', 61);
CALL pg_temp.widen('C_BPartner', 74);

CREATE VIEW RV_Order AS
SELECT o.AD_Client_ID, o.AD_Org_ID, o.C_Order_ID, o.DocumentNo, o.DateOrdered, o.DocStatus, o.GrandTotal,
	   o.C_BPartner_ID, b.Name, b.TaxID, c.ISO_Code
  FROM C_Order o
  JOIN C_BPartner b ON b.C_BPartner_ID = o.C_BPartner_ID
  JOIN C_Currency c ON c.C_Currency_ID = o.C_Currency_ID;
INSERT INTO AD_Table (AD_Table_ID, Name, TableName, IsView, AccessLevel) VALUES (900001, 'Order View', 'RV_Order', 'Y', '1');

INSERT INTO AD_Column (AD_Column_ID, AD_Table_ID, Name, ColumnName, AD_Reference_ID)
SELECT 900000 + row_number() OVER (), t.AD_Table_ID, a.attname, a.attname, 10
  FROM AD_Table t JOIN pg_attribute a ON a.attrelid = to_regclass(t.TableName)
 WHERE a.attname LIKE 'extra%' OR (t.TableName = 'RV_Order' AND a.attnum > 0);

-- Every rival gets the same, simple rule: one tenant and a list of orgs.
DELETE FROM AD_Private_Access;

-- A partner has 20 orders, and an order two lines.  One partner in ten is the
-- other tenant's, and the North sees three of the five remaining orgs.
INSERT INTO C_BPartner (C_BPartner_ID, AD_Client_ID, Value, Name, C_BP_Group_ID, TaxID, C_BPartner_UU)
SELECT 1000000 + n, CASE n % 10 WHEN 0 THEN 20 ELSE 10 END, 'P' || n, 'Partner ' || n, 1, 'secret' || n, gen_random_uuid()
  FROM generate_series(0, :orders / 20 - 1) n;

INSERT INTO C_Order (C_Order_ID, AD_Client_ID, AD_Org_ID, DocumentNo, DocStatus, C_DocType_ID, DateOrdered, DateAcct,
					 C_BPartner_ID, C_BPartner_Location_ID, C_Currency_ID, TotalLines, GrandTotal, C_Order_UU)
SELECT 1000000 + n, CASE n % 10 WHEN 0 THEN 20 ELSE 10 END,
	   CASE n % 10 WHEN 0 THEN 201 ELSE (ARRAY[111, 113, 112, 121, 122])[abs(hashint4(n)) % 5 + 1] END,
	   'SO-' || 1000000 + n, CASE n % 17 WHEN 0 THEN 'DR' ELSE 'CO' END, 1, day, day,
	   1000000 + n % (:orders / 20), 1, 100, total, total, gen_random_uuid()
  FROM generate_series(0, :orders - 1) n,
	   LATERAL (SELECT date '2021-01-01' + (n::bigint * 1826 / :orders)::int, (abs(hashint4(-n)) % 500000 / 100.0)::numeric(10, 2)) v(day, total);

INSERT INTO C_OrderLine (C_OrderLine_ID, AD_Client_ID, AD_Org_ID, C_Order_ID, Line, C_BPartner_ID, M_Product_ID,
						 QtyOrdered, PriceActual, LineNetAmt, C_OrderLine_UU)
SELECT 2 * C_Order_ID + n, AD_Client_ID, AD_Org_ID, C_Order_ID, 10 * (n + 1), C_BPartner_ID, 1001 + n,
	   1, round(GrandTotal / 2, 2), round(GrandTotal / 2, 2), gen_random_uuid()
  FROM C_Order, generate_series(0, 1) n WHERE C_Order_ID >= 1000000;

VACUUM (FREEZE, ANALYZE);
