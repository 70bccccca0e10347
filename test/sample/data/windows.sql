/* Windows, reports, info windows, charts and their translations. */

INSERT INTO AD_Window (AD_Window_ID, Name, Description, WindowType, IsSOTrx) VALUES
	(1, 'Business Partner', 'Customers, vendors and employees', 'M', 'Y'),
	(2, 'Product', 'Goods and services', 'M', 'Y'),
	(3, 'Sales Order', 'Orders from customers', 'T', 'Y'),
	(4, 'Purchase Order', 'Orders to vendors', 'T', 'N'),
	(5, 'Sales Invoice', 'Invoices and credit memos to customers', 'T', 'Y'),
	(6, 'Purchase Invoice', 'Invoices from vendors', 'T', 'N'),
	(7, 'Payment', 'Receipts and payments', 'T', 'Y'),
	(8, 'Account', 'The chart of accounts', 'M', 'Y'),
	(9, 'User', 'Logins and their roles', 'M', 'Y');

INSERT INTO AD_Tab (AD_Tab_ID, AD_Window_ID, SeqNo, TabLevel, Name, AD_Table_ID, AD_Column_ID, WhereClause)
SELECT id, id / 10, id % 10 * 10, CASE id % 10 WHEN 1 THEN 0 ELSE 1 END, name,
	   loader.table_id(t), loader.column_id(t, link), filter
  FROM (VALUES (11, 'Business Partner', 'C_BPartner', NULL, NULL),
			   (12, 'Location', 'C_BPartner_Location', NULL, NULL),
			   (13, 'Contact', 'AD_User', 'C_BPartner_ID', NULL),
			   (21, 'Product', 'M_Product', NULL, NULL),
			   (22, 'Translation', 'M_Product_Trl', NULL, NULL),
			   (31, 'Order', 'C_Order', NULL, $$C_Order.IsSOTrx='Y'$$),
			   (32, 'Order Line', 'C_OrderLine', NULL, NULL),
			   (41, 'Order', 'C_Order', NULL, $$C_Order.IsSOTrx='N'$$),
			   (42, 'Order Line', 'C_OrderLine', NULL, NULL),
			   (51, 'Invoice', 'C_Invoice', NULL, $$C_Invoice.IsSOTrx='Y'$$),
			   (52, 'Invoice Line', 'C_InvoiceLine', NULL, NULL),
			   (53, 'Payment Schedule', 'C_InvoicePaySchedule', NULL, NULL),
			   (54, 'Invoice Tax', 'C_InvoiceTax', NULL, NULL),
			   (61, 'Invoice', 'C_Invoice', NULL, $$C_Invoice.IsSOTrx='N'$$),
			   (62, 'Invoice Line', 'C_InvoiceLine', NULL, NULL),
			   (71, 'Payment', 'C_Payment', NULL, NULL),
			   (72, 'Allocation', 'C_AllocationLine', 'C_Payment_ID', NULL),
			   (81, 'Account', 'C_ElementValue', NULL, NULL),
			   (82, 'Postings', 'Fact_Acct', 'Account_ID', NULL),
			   (91, 'User', 'AD_User', NULL, NULL),
			   (92, 'Roles', 'AD_User_Roles', NULL, NULL)) v (id, name, t, link, filter);

UPDATE AD_Tab SET IsTranslationTab = 'Y' WHERE AD_Tab_ID = 22;
UPDATE AD_Tab SET IsInfoTab = 'Y', Parent_Column_ID = loader.column_id('C_ElementValue', 'C_ElementValue_ID')
 WHERE AD_Tab_ID = 82;
UPDATE AD_Tab SET IsAdvancedTab = 'Y' WHERE AD_Tab_ID = 92;

UPDATE AD_Table t SET AD_Window_ID = w.sales, PO_Window_ID = w.purchases
  FROM (SELECT AD_Table_ID, min(AD_Window_ID) FILTER (WHERE IsSOTrx = 'Y') AS sales,
			   min(AD_Window_ID) FILTER (WHERE IsSOTrx = 'N') AS purchases
		  FROM AD_Tab JOIN AD_Window USING (AD_Window_ID)
		 GROUP BY AD_Table_ID) w
 WHERE w.AD_Table_ID = t.AD_Table_ID;

INSERT INTO AD_Field (AD_Field_ID, AD_Tab_ID, AD_Column_ID, Name, SeqNo, IsDisplayed, SortNo, DisplayLogic, ObscureType)
SELECT t.AD_Tab_ID * 100 + c.AD_Column_ID % 100, t.AD_Tab_ID, c.AD_Column_ID, c.Name, c.AD_Column_ID % 100 * 10,
	   CASE WHEN c.AD_Reference_ID IN (13, 200231) THEN 'N' ELSE 'Y' END,
	   c.SeqNo,
	   CASE WHEN c.ColumnName LIKE 'CreditCard%' THEN '@TenderType@=C' END,
	   CASE WHEN c.ColumnName = 'CreditCardNumber' THEN '904' END
  FROM AD_Tab t
  JOIN AD_Column c USING (AD_Table_ID)
 WHERE c.ColumnName NOT IN ('Created', 'CreatedBy', 'Updated', 'UpdatedBy')
 ORDER BY 1;

INSERT INTO AD_ReportView (AD_ReportView_ID, Name, AD_Table_ID) VALUES
	(1, 'Open Items', loader.table_id('RV_OpenItem')),
	(2, 'Invoiced by Month', loader.table_id('RV_C_Invoice_Month')),
	(3, 'Aging', loader.table_id('T_Aging'));

INSERT INTO AD_Process (AD_Process_ID, Value, Name, AccessLevel, IsReport, AD_ReportView_ID, Classname) VALUES
	(1, 'CopyOrderLines', 'Copy Order Lines', '1', 'N', NULL, 'sample.CopyOrderLines'),
	(2, 'OpenItems', 'Open Items', '3', 'Y', 1, NULL),
	(3, 'InvoicedByMonth', 'Invoiced by Month', '3', 'Y', 2, NULL),
	(4, 'Aging', 'Aging', '3', 'Y', 3, 'sample.Aging');

INSERT INTO AD_InfoWindow (AD_InfoWindow_ID, Name, AD_Table_ID, FromClause) VALUES
	(1, 'Product Info', loader.table_id('M_Product'), 'M_Product p'),
	(2, 'Partner Info', loader.table_id('RV_BPartner'), 'RV_BPartner b');

INSERT INTO AD_Process_Para (AD_Process_Para_ID, AD_Process_ID, SeqNo, Name, ColumnName, AD_Reference_ID, IsMandatory, IsRange, DefaultValue) VALUES
	(1, 2, 10, 'Sales', 'IsSOTrx', 20, 'Y', 'N', 'Y'),
	(2, 2, 20, 'Business Partner', 'C_BPartner_ID', 30, 'N', 'N', '-1'),
	(3, 2, 30, 'Document No', 'DocumentNo', 10, 'N', 'N', NULL),
	(4, 3, 10, 'Month', 'DateInvoiced', 15, 'Y', 'Y', NULL);

INSERT INTO AD_ReportView_Column (AD_ReportView_ID, AD_Column_ID)
SELECT 1, loader.column_id('RV_OpenItem', name) FROM unnest(ARRAY['DocumentNo', 'C_BPartner_ID', 'DueDate', 'OpenAmt']) name;

INSERT INTO AD_Menu (AD_Menu_ID, AD_Window_ID, Name) SELECT AD_Window_ID, AD_Window_ID, Name FROM AD_Window;
UPDATE AD_Menu SET Name = 'Assortment' WHERE AD_Window_ID = 2;

INSERT INTO AD_Chart (AD_Chart_ID, AD_Client_ID, Name, ChartType, IsTimeSeries, TimeUnit, TimeScope) VALUES
	(1, 0, 'Orders by Status', 'BS', 'N', NULL, 0),
	(2, 0, 'Invoiced by Year', 'LC', 'Y', 'Y', 0),
	(3, 20, 'Alpine Payments', 'PC', 'N', NULL, 0);
INSERT INTO AD_ChartDatasource (AD_ChartDatasource_ID, AD_Chart_ID, Name, ValueColumn, CategoryColumn, DateColumn, SeriesColumn, FromClause, WhereClause) VALUES
	(1, 1, 'Orders', 'count(*)', 'o.DocStatus', NULL, 'g.Name', 'C_Order o JOIN AD_Org g ON g.AD_Org_ID = o.AD_Org_ID', 'o.AD_Client_ID = @#AD_Client_ID@'),
	(2, 2, 'Sales', 'sum(i.GrandTotal)', NULL, 'i.DateInvoiced', NULL, 'C_Invoice i', $$i.IsSOTrx = 'Y' AND i.DateInvoiced < SYSDATE$$),
	(3, 3, 'Payments', 'sum(PayAmt)', 'TenderType', NULL, NULL, 'C_Payment', NULL);

INSERT INTO AD_System (AD_System_ID, ReleaseNo) VALUES (0, '13');

/* A little German. */
INSERT INTO AD_Table_Trl (AD_Table_ID, AD_Language, Name) VALUES (259, 'de_DE', 'Auftrag'), (318, 'de_DE', 'Rechnung'), (291, 'de_DE', 'Geschäftspartner');
INSERT INTO AD_Column_Trl (AD_Column_ID, AD_Language, Name) VALUES (loader.column_id('C_Order', 'DocStatus'), 'de_DE', 'Belegstatus');
INSERT INTO AD_Window_Trl (AD_Window_ID, AD_Language, Name) VALUES (4, 'de_DE', 'Bestellung');
INSERT INTO AD_Tab_Trl (AD_Tab_ID, AD_Language, Name) VALUES (42, 'de_DE', 'Position');
INSERT INTO AD_Field_Trl (AD_Field_ID, AD_Language, Name) SELECT AD_Field_ID, 'de_DE', 'Summe' FROM AD_Field WHERE Name = 'Grand Total';
INSERT INTO AD_Ref_List_Trl (AD_Ref_List_ID, AD_Language, Name) SELECT AD_Ref_List_ID, 'de_DE', 'Fertiggestellt' FROM AD_Ref_List WHERE Value = 'CO';
