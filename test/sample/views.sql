/* Each view stands for a kind that the gateway must handle. */

/* A set operation: one row an invoice, or one an instalment. Credit memos are negative. */
CALL loader.create_view(200001, 'C_Invoice_v', 'Invoice with Instalments', '1', $$
	SELECT i.C_Invoice_ID, i.AD_Client_ID, i.AD_Org_ID, i.IsActive, i.IsSOTrx, i.DocumentNo, i.DocStatus,
		   i.C_DocType_ID, i.C_Order_ID, i.SalesRep_ID, i.DateInvoiced, i.DateAcct, i.C_BPartner_ID,
		   i.C_Currency_ID, i.IsPaid, NULL::numeric(10) AS C_InvoicePaySchedule_ID,
		   i.DateInvoiced + interval '30 days' AS DueDate,
		   CASE WHEN d.DocBaseType LIKE '__C' THEN -i.GrandTotal ELSE i.GrandTotal END AS GrandTotal,
		   CASE WHEN d.DocBaseType LIKE '__C' THEN -1.0 ELSE 1.0 END AS Multiplier,
		   CASE WHEN d.DocBaseType LIKE 'AP_' THEN -1.0 ELSE 1.0 END AS MultiplierAP
	  FROM C_Invoice i
	  JOIN C_DocType d USING (C_DocType_ID)
	 WHERE i.IsPayScheduleValid = 'N'
	 UNION ALL
	SELECT i.C_Invoice_ID, i.AD_Client_ID, i.AD_Org_ID, i.IsActive, i.IsSOTrx, i.DocumentNo, i.DocStatus,
		   i.C_DocType_ID, i.C_Order_ID, i.SalesRep_ID, i.DateInvoiced, i.DateAcct, i.C_BPartner_ID,
		   i.C_Currency_ID, i.IsPaid, s.C_InvoicePaySchedule_ID, s.DueDate,
		   CASE WHEN d.DocBaseType LIKE '__C' THEN -s.DueAmt ELSE s.DueAmt END,
		   CASE WHEN d.DocBaseType LIKE '__C' THEN -1.0 ELSE 1.0 END,
		   CASE WHEN d.DocBaseType LIKE 'AP_' THEN -1.0 ELSE 1.0 END
	  FROM C_Invoice i
	  JOIN C_DocType d USING (C_DocType_ID)
	  JOIN C_InvoicePaySchedule s USING (C_Invoice_ID)
	 WHERE i.IsPayScheduleValid = 'Y' AND s.IsValid = 'Y' $$);

/* A view over a view, which calls the ERP's functions. */
CALL loader.create_view(413, 'RV_OpenItem', 'Open Item', '3', $$
	SELECT AD_Client_ID, AD_Org_ID, C_Invoice_ID, C_InvoicePaySchedule_ID, DocumentNo, IsSOTrx, DocStatus,
		   C_BPartner_ID, DateInvoiced, DueDate, daysBetween(getDate(), DueDate) AS DaysDue, C_Currency_ID, GrandTotal,
		   invoicePaid(C_Invoice_ID, C_Currency_ID, MultiplierAP) AS PaidAmt,
		   invoiceOpen(C_Invoice_ID, C_InvoicePaySchedule_ID) AS OpenAmt
	  FROM C_Invoice_v
	 WHERE DocStatus IN ('CO', 'CL') AND invoiceOpen(C_Invoice_ID, C_InvoicePaySchedule_ID) <> 0 $$);

/* Outer joins, and a secret column both as it is and under another name. */
CALL loader.create_view(520, 'RV_BPartner', 'Business Partner Detail', '3', $$
	SELECT b.AD_Client_ID, b.AD_Org_ID, b.IsActive, b.C_BPartner_ID, b.Value, b.Name, b.C_BP_Group_ID,
		   b.IsCustomer, b.IsVendor, b.TaxID, b.TaxID AS BPTaxID, b.SO_CreditLimit, b.TotalOpenBalance,
		   b.SO_CreditLimit - b.TotalOpenBalance AS SO_CreditAvailable,
		   a.City, a.C_Country_ID, u.AD_User_ID, u.Name AS ContactName, u.EMail, u.EMailVerify
	  FROM C_BPartner b
	  LEFT JOIN C_BPartner_Location l ON l.C_BPartner_ID = b.C_BPartner_ID
	  LEFT JOIN C_Location a ON a.C_Location_ID = l.C_Location_ID
	  LEFT JOIN AD_User u ON u.C_BPartner_ID = b.C_BPartner_ID $$);

/* An aggregate. */
CALL loader.create_view(401, 'RV_C_Invoice_Month', 'Invoiced by Month', '1', $$
	SELECT AD_Client_ID, AD_Org_ID, IsSOTrx, C_Currency_ID, date_trunc('month', DateInvoiced) AS DateInvoiced,
		   sum(GrandTotal) AS GrandTotal
	  FROM C_Invoice_v
	 WHERE DocStatus IN ('CO', 'CL')
	 GROUP BY 1, 2, 3, 4, 5 $$);

/* Every tenant's rows, passed off as the system's. */
CALL loader.create_view(200224, 'AD_AllUsers_V', 'All Users', '4', $$
	SELECT 0::numeric(10) AS AD_Client_ID, 0::numeric(10) AS AD_Org_ID, IsActive, AD_User_ID AS AD_AllUsers_V_ID,
		   Name, EMail, Password, Salt, UserPIN
	  FROM AD_User $$);

/* A way round to a table that holds copies of other tables' values. */
CALL loader.create_view(200002, 'AD_ChangeLog_v', 'Change Log Detail', '6', $$
	SELECT l.AD_Client_ID, l.AD_Org_ID, l.AD_ChangeLog_ID, t.TableName, c.ColumnName, l.Record_ID,
		   l.OldValue, l.NewValue
	  FROM AD_ChangeLog l
	  JOIN AD_Table t ON t.AD_Table_ID = l.AD_Table_ID
	  JOIN AD_Column c ON c.AD_Column_ID = l.AD_Column_ID $$);
