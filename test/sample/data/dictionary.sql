/* AD_Table and AD_Column, drawn from the catalog by iDempiere's naming conventions. */

INSERT INTO AD_Table (AD_Table_ID, TableName, Name, AccessLevel, IsView, IsPartition)
SELECT r.id, r.tablename, r.name, r.accesslevel,
	   CASE c.relkind WHEN 'v' THEN 'Y' ELSE 'N' END, CASE c.relkind WHEN 'p' THEN 'Y' ELSE 'N' END
  FROM loader.relation r
  JOIN pg_class c ON c.oid = r.tablename::regclass
 ORDER BY r.id;

UPDATE AD_Table SET Description = d.description
  FROM (VALUES ('C_BPartner', 'Anyone the company trades with: customers, vendors and employees'),
			   ('C_Order', 'Sales and purchase orders'),
			   ('C_Invoice', 'Customer and vendor invoices, and credit memos'),
			   ('C_Payment', 'Money received and paid'),
			   ('M_Product', 'Goods and services bought or sold'),
			   ('Fact_Acct', 'Debits and credits in the general ledger'),
			   ('RV_OpenItem', 'Invoices and instalments not yet paid in full')) d (name, description)
 WHERE TableName = d.name;

INSERT INTO AD_Reference (AD_Reference_ID, Name, ValidationType) VALUES
	(10, 'String', 'D'), (11, 'Integer', 'D'), (12, 'Amount', 'D'), (13, 'ID', 'D'), (14, 'Text', 'D'),
	(15, 'Date', 'D'), (16, 'Date+Time', 'D'), (17, 'List', 'D'), (18, 'Table', 'D'), (19, 'Table Direct', 'D'),
	(20, 'Yes-No', 'D'), (21, 'Location', 'D'), (22, 'Number', 'D'), (23, 'Binary', 'D'), (28, 'Button', 'D'),
	(29, 'Quantity', 'D'), (30, 'Search', 'D'), (37, 'Costs+Prices', 'D'), (200202, 'Record ID', 'D'),
	(200231, 'UUID', 'D'),
	(501, 'Document Status', 'L'), (502, 'Document Base Type', 'L'), (503, 'Tender Type', 'L'),
	(504, 'Product Type', 'L'), (505, 'Account Type', 'L'), (506, 'Delivery Rule', 'L'),
	(601, 'User', 'T'), (602, 'Business Partner', 'T'), (603, 'Account', 'T'), (604, 'Currency', 'T'),
	(605, 'Role', 'T'), (606, 'Language', 'T'), (607, 'Tree', 'T'), (608, 'Accounting Schema', 'T');

INSERT INTO AD_Ref_List (AD_Ref_List_ID, AD_Reference_ID, Value, Name)
SELECT row_number() OVER (), *
  FROM (VALUES (501, 'DR', 'Drafted'), (501, 'IP', 'In Progress'), (501, 'CO', 'Completed'), (501, 'CL', 'Closed'),
			   (501, 'VO', 'Voided'), (501, 'RE', 'Reversed'),
			   (502, 'SOO', 'Sales Order'), (502, 'POO', 'Purchase Order'), (502, 'ARI', 'Customer Invoice'),
			   (502, 'ARC', 'Customer Credit Memo'), (502, 'API', 'Vendor Invoice'), (502, 'ARR', 'Receipt'),
			   (502, 'APP', 'Vendor Payment'),
			   (503, 'C', 'Credit Card'), (503, 'A', 'Bank Transfer'),
			   (504, 'I', 'Item'), (504, 'S', 'Service'),
			   (505, 'A', 'Asset'), (505, 'L', 'Liability'), (505, 'R', 'Revenue'), (505, 'E', 'Expense'),
			   (506, 'A', 'Availability'), (506, 'O', 'Complete Order')) v;

/* Columns whose name does not say what they refer to: List (17) or Table (18). */
CREATE TABLE loader.named_reference (columnname, reference_id, value_id) AS VALUES
	('DocStatus', 17, 501), ('DocBaseType', 17, 502), ('TenderType', 17, 503), ('ProductType', 17, 504),
	('AccountType', 17, 505), ('DeliveryRule', 17, 506),
	('CreatedBy', 18, 601), ('UpdatedBy', 18, 601), ('SalesRep_ID', 18, 601), ('Supervisor_ID', 18, 601),
	('Substitute_ID', 18, 601), ('Bill_BPartner_ID', 18, 602), ('Account_ID', 18, 603),
	('C_Currency_ID_To', 18, 604), ('Included_Role_ID', 18, 605), ('AD_Language', 18, 606),
	('AD_Tree_Org_ID', 18, 607), ('C_AcctSchema1_ID', 18, 608);

/* A column's id is its table's id times 100, plus its attribute number. */
INSERT INTO AD_Column (AD_Column_ID, AD_Table_ID, ColumnName, Name, AD_Reference_ID, AD_Reference_Value_ID,
					   FieldLength, IsKey, IsParent, IsMandatory, IsIdentifier, SeqNo)
SELECT t.AD_Table_ID * 100 + a.attnum, t.AD_Table_ID, s.word,
	   coalesce(target.Name, regexp_replace(regexp_replace(s.word, '^Is(?=[A-Z])|_ID$', ''),
											'_|(?<=[a-z])(?=[A-Z])', ' ', 'g')),
	   CASE WHEN is_key THEN 13
			WHEN n.reference_id IS NOT NULL THEN n.reference_id
			WHEN s.word = 'Record_ID' THEN 200202
			WHEN s.word = 'C_Location_ID' THEN 21
			WHEN target.TableName IN ('C_BPartner', 'M_Product', 'C_Order', 'C_Invoice', 'C_Payment') THEN 30
			WHEN target.TableName IS NOT NULL THEN 19
			WHEN type = 'uuid' THEN 200231
			WHEN type = 'bytea' THEN 23
			WHEN type = 'character(1)' AND s.word ~ '^Is|^Processed$' THEN 20
			WHEN type LIKE 'timestamp%' THEN CASE WHEN s.word IN ('Created', 'Updated') THEN 16 ELSE 15 END
			WHEN type IN ('numeric(10,0)', 'integer') THEN 11
			WHEN type = 'numeric' THEN CASE WHEN s.word ~ '^Qty' THEN 29
											WHEN s.word ~ '^Price' THEN 37
											WHEN s.word ~ 'Amt|Amount|Total|Credit' THEN 12
											ELSE 22 END
			WHEN a.atttypmod > 1000 THEN 14
			ELSE 10 END,
	   n.value_id,
	   CASE WHEN type LIKE 'character%' THEN a.atttypmod - 4 ELSE 22 END,
	   CASE WHEN is_key THEN 'Y' ELSE 'N' END,
	   CASE WHEN a.attnum = ANY (k.conkey) AND own.attname IS NULL THEN 'Y' ELSE 'N' END,
	   CASE WHEN a.attnotnull THEN 'Y' ELSE 'N' END,
	   CASE WHEN is_identifier THEN 'Y' ELSE 'N' END,
	   CASE WHEN is_identifier THEN 1 END
  FROM AD_Table t
  JOIN pg_attribute a ON a.attrelid = t.TableName::regclass AND a.attnum > 0 AND NOT a.attisdropped
  LEFT JOIN pg_attribute own ON own.attrelid = a.attrelid AND own.attname = lower(t.TableName) || '_id'
  LEFT JOIN pg_constraint k ON k.conrelid = a.attrelid AND k.contype = 'p'
  LEFT JOIN loader.spelling s ON s.folded = a.attname
  LEFT JOIN loader.named_reference n ON n.columnname = s.word
  LEFT JOIN AD_Table target ON target.TableName || '_ID' = s.word,
	   format_type(a.atttypid, a.atttypmod) AS type,
	   LATERAL (SELECT s.word = t.TableName || '_ID' AS is_key,
					   s.word IN ('Name', 'DocumentNo', 'Line', 'ISO_Code') AS is_identifier) f
 ORDER BY 1;

UPDATE AD_Column SET IsParent = 'Y'
 WHERE AD_Column_ID IN (SELECT loader.column_id(t, c)
						  FROM (VALUES ('C_OrderLine', 'C_Order_ID'), ('C_InvoiceLine', 'C_Invoice_ID'),
									   ('C_InvoicePaySchedule', 'C_Invoice_ID'),
									   ('C_BPartner_Location', 'C_BPartner_ID'),
									   ('C_AllocationLine', 'C_AllocationHdr_ID'), ('AD_Column', 'AD_Table_ID'),
									   ('AD_Tab', 'AD_Window_ID'), ('AD_Field', 'AD_Tab_ID'),
									   ('AD_Ref_List', 'AD_Reference_ID')) v (t, c));

UPDATE AD_Column SET IsTranslated = 'Y'
 WHERE AD_Table_ID = loader.table_id('M_Product') AND ColumnName IN ('Name', 'Description');

/* Nothing but the flag tells that Birthday, ReferenceNo and A_Name are secret. */
UPDATE AD_Column SET IsSecure = 'Y'
 WHERE AD_Table_ID = loader.table_id('AD_User') AND ColumnName IN ('Password', 'Salt', 'Birthday');
UPDATE AD_Column SET IsEncrypted = 'Y'
 WHERE AD_Column_ID IN (SELECT loader.column_id('C_BPartner', 'ReferenceNo')
						 UNION SELECT loader.column_id('C_Payment', 'A_Name'));

/* Buttons: one runs a process, the other opens an info window. */
UPDATE AD_Column SET AD_Reference_ID = 28, AD_Process_ID = 1
 WHERE AD_Column_ID = (SELECT loader.column_id('C_Order', 'CopyFrom'));
UPDATE AD_Column SET AD_Reference_ID = 28, AD_InfoWindow_ID = 1
 WHERE AD_Column_ID = (SELECT loader.column_id('M_Product', 'Processing'));

/* A virtual column: in the dictionary, not in the table. */
INSERT INTO AD_Column (AD_Column_ID, AD_Table_ID, ColumnName, Name, AD_Reference_ID, IsUpdateable, ColumnSQL)
VALUES (25999, 259, 'LineCount', 'Line Count', 11, 'N',
		'(SELECT count(*) FROM C_OrderLine l WHERE l.C_Order_ID = C_Order.C_Order_ID)');

INSERT INTO AD_Val_Rule (AD_Val_Rule_ID, Name, Type, Code)
VALUES (1, 'Locations of the partner', 'S', 'C_BPartner_Location.C_BPartner_ID = @C_BPartner_ID@');
UPDATE AD_Column SET AD_Val_Rule_ID = 1 WHERE ColumnName = 'C_BPartner_Location_ID' AND IsKey = 'N';

INSERT INTO AD_Ref_Table (AD_Reference_ID, AD_Table_ID, AD_Key, AD_Display)
SELECT id, loader.table_id(t), loader.column_id(t, coalesce(key, t || '_ID')), loader.column_id(t, display)
  FROM (VALUES (601, 'AD_User', NULL, 'Name'), (602, 'C_BPartner', NULL, 'Name'),
			   (603, 'C_ElementValue', NULL, 'Name'), (604, 'C_Currency', NULL, 'ISO_Code'),
			   (605, 'AD_Role', NULL, 'Name'), (606, 'AD_Language', 'AD_Language', 'Name'),
			   (607, 'AD_Tree', NULL, 'Name'), (608, 'C_AcctSchema', NULL, 'Name')) v (id, t, key, display);

INSERT INTO AD_Language (AD_Language_ID, AD_Language, Name, LanguageISO, CountryCode, IsBaseLanguage, IsSystemLanguage)
VALUES (1, 'en_US', 'English', 'en', 'US', 'Y', 'N'),
	   (2, 'de_DE', 'German', 'de', 'DE', 'N', 'Y');

INSERT INTO AD_Sequence (AD_Sequence_ID, Name, IsTableID, IncrementNo, StartNo, CurrentNext, CurrentNextSys)
SELECT AD_Table_ID, TableName, 'Y', 1, 1000000, 1000000, 200000 FROM AD_Table WHERE IsView = 'N';
