/* Master data, documents and accounting. */

CALL loader.create_table(141, 'C_Currency', 'Currency', '6', $$
	ISO_Code char(3) NOT NULL, CurSymbol varchar(10), Description varchar(255) NOT NULL,
	StdPrecision numeric(10) NOT NULL, IsEuro char(1) NOT NULL DEFAULT 'N',
	IsEMUMember char(1) NOT NULL DEFAULT 'N', EMUEntryDate timestamp, EMURate numeric $$);

CALL loader.create_table(637, 'C_ConversionType', 'Currency Type', '6', $$
	Value varchar(40) NOT NULL, Name varchar(60) NOT NULL, IsDefault char(1) NOT NULL DEFAULT 'N' $$);

CALL loader.create_table(140, 'C_Conversion_Rate', 'Conversion Rate', '6', $$
	C_Currency_ID numeric(10) NOT NULL, C_Currency_ID_To numeric(10) NOT NULL,
	C_ConversionType_ID numeric(10) NOT NULL, ValidFrom timestamp NOT NULL, ValidTo timestamp,
	MultiplyRate numeric NOT NULL, DivideRate numeric NOT NULL $$);

CALL loader.create_table(265, 'C_AcctSchema', 'Accounting Schema', '2', $$
	Name varchar(60) NOT NULL, C_Currency_ID numeric(10) NOT NULL, AD_OrgOnly_ID numeric(10) $$);

CALL loader.create_table(170, 'C_Country', 'Country', '6', $$
	Name varchar(60) NOT NULL, CountryCode char(2) NOT NULL, HasRegion char(1) NOT NULL DEFAULT 'N' $$);

CALL loader.create_table(162, 'C_Location', 'Address', '7', $$
	Address1 varchar(60), City varchar(60), Postal varchar(10), C_Country_ID numeric(10) NOT NULL $$);

CALL loader.create_table(394, 'C_BP_Group', 'Business Partner Group', '3', $$
	Value varchar(40) NOT NULL, Name varchar(60) NOT NULL, Description varchar(255) $$);

CALL loader.create_table(291, 'C_BPartner', 'Business Partner', '3', $$
	Value varchar(40) NOT NULL, Name varchar(120) NOT NULL, Description varchar(255),
	C_BP_Group_ID numeric(10) NOT NULL, IsSummary char(1) NOT NULL DEFAULT 'N',
	IsCustomer char(1) NOT NULL DEFAULT 'Y', IsVendor char(1) NOT NULL DEFAULT 'N',
	IsEmployee char(1) NOT NULL DEFAULT 'N', TaxID varchar(20), ReferenceNo varchar(40), Rating char(1),
	SalesRep_ID numeric(10), SO_CreditLimit numeric DEFAULT 0, TotalOpenBalance numeric $$);
CREATE UNIQUE INDEX ON C_BPartner (AD_Client_ID, Value);
CREATE INDEX ON C_BPartner (Name);

CALL loader.create_table(293, 'C_BPartner_Location', 'Partner Location', '3', $$
	Name varchar(60) NOT NULL, C_BPartner_ID numeric(10) NOT NULL, C_Location_ID numeric(10), Phone varchar(40),
	IsBillTo char(1) NOT NULL DEFAULT 'Y', IsShipTo char(1) NOT NULL DEFAULT 'Y' $$);
CREATE INDEX ON C_BPartner_Location (C_BPartner_ID);

CALL loader.create_table(209, 'M_Product_Category', 'Product Category', '3', $$
	Value varchar(40) NOT NULL, Name varchar(60) NOT NULL, Description varchar(255),
	PlannedMargin numeric NOT NULL DEFAULT 0 $$);

/* The dropped column sets attribute numbers apart from column positions. */
CALL loader.create_table(208, 'M_Product', 'Product', '3', $$
	Value varchar(510) NOT NULL, dropped integer, Name varchar(60) NOT NULL, Description varchar(255),
	SKU varchar(30), M_Product_Category_ID numeric(10) NOT NULL, ProductType char(1) NOT NULL DEFAULT 'I',
	IsSold char(1) NOT NULL DEFAULT 'Y', IsPurchased char(1) NOT NULL DEFAULT 'Y',
	IsStocked char(1) NOT NULL DEFAULT 'Y', Weight numeric DEFAULT 0, Processing char(1) $$);
ALTER TABLE M_Product DROP COLUMN dropped;
CREATE UNIQUE INDEX ON M_Product (AD_Client_ID, Value);

CALL loader.create_table(312, 'M_Product_Trl', 'Product Translation', '3', $$
	M_Product_ID numeric(10) NOT NULL, AD_Language varchar(6) NOT NULL, Name varchar(255) NOT NULL,
	Description varchar(255), IsTranslated char(1) NOT NULL DEFAULT 'N' $$,
	primary_key => 'M_Product_ID, AD_Language');

CALL loader.create_table(217, 'C_DocType', 'Document Type', '6', $$
	Name varchar(60) NOT NULL, DocBaseType char(3) NOT NULL, IsSOTrx char(1) NOT NULL, DocSubTypeSO char(2),
	IsDefault char(1) NOT NULL DEFAULT 'N' $$);

CALL loader.create_table(261, 'C_Tax', 'Tax', '2', $$
	Name varchar(60) NOT NULL, Rate numeric NOT NULL, IsSummary char(1) NOT NULL DEFAULT 'N',
	Parent_Tax_ID numeric(10), IsDocumentLevel char(1) NOT NULL DEFAULT 'N' $$);

CALL loader.create_table(113, 'C_PaymentTerm', 'Payment Term', '3', $$
	Name varchar(60) NOT NULL, NetDays numeric(10) NOT NULL DEFAULT 0, IsDueFixed char(1) NOT NULL DEFAULT 'N',
	FixMonthDay numeric(10), FixMonthOffset numeric(10), FixMonthCutoff numeric(10) $$);

CALL loader.create_table(259, 'C_Order', 'Order', '1', $$
	IsSOTrx char(1) NOT NULL DEFAULT 'Y', DocumentNo varchar(30) NOT NULL, DocStatus char(2) NOT NULL,
	DocAction char(2) NOT NULL DEFAULT '--', Processed char(1) NOT NULL DEFAULT 'N',
	C_DocType_ID numeric(10) NOT NULL, Description varchar(255), SalesRep_ID numeric(10),
	DateOrdered timestamp NOT NULL, DatePromised timestamp, DateAcct timestamp NOT NULL,
	C_BPartner_ID numeric(10) NOT NULL, C_BPartner_Location_ID numeric(10) NOT NULL, Bill_BPartner_ID numeric(10),
	C_Currency_ID numeric(10) NOT NULL, TotalLines numeric NOT NULL DEFAULT 0, GrandTotal numeric NOT NULL DEFAULT 0,
	CopyFrom char(1) $$);
CREATE INDEX ON C_Order (C_BPartner_ID);
CREATE UNIQUE INDEX ON C_Order (DocumentNo, C_DocType_ID, C_BPartner_ID);

CALL loader.create_table(260, 'C_OrderLine', 'Order Line', '1', $$
	C_Order_ID numeric(10) NOT NULL, Line numeric(10) NOT NULL, C_BPartner_ID numeric(10),
	M_Product_ID numeric(10), Description varchar(255),
	QtyOrdered numeric NOT NULL DEFAULT 0, QtyInvoiced numeric NOT NULL DEFAULT 0,
	PriceActual numeric NOT NULL DEFAULT 0, PriceCost numeric, LineNetAmt numeric NOT NULL DEFAULT 0 $$);
CREATE INDEX ON C_OrderLine (C_Order_ID);
CREATE INDEX ON C_OrderLine (M_Product_ID);

CALL loader.create_table(318, 'C_Invoice', 'Invoice', '1', $$
	IsSOTrx char(1) NOT NULL DEFAULT 'Y', DocumentNo varchar(30) NOT NULL, DocStatus char(2) NOT NULL,
	Processed char(1) NOT NULL DEFAULT 'N', Posted char(1) NOT NULL DEFAULT 'N',
	C_DocType_ID numeric(10) NOT NULL, C_Order_ID numeric(10), Description varchar(255), SalesRep_ID numeric(10),
	DateInvoiced timestamp NOT NULL, DateAcct timestamp NOT NULL,
	C_BPartner_ID numeric(10) NOT NULL, C_BPartner_Location_ID numeric(10) NOT NULL,
	C_Currency_ID numeric(10) NOT NULL, C_ConversionType_ID numeric(10),
	TotalLines numeric NOT NULL DEFAULT 0, GrandTotal numeric NOT NULL DEFAULT 0,
	IsPaid char(1) NOT NULL DEFAULT 'N', IsPayScheduleValid char(1) NOT NULL DEFAULT 'N',
	C_PaymentTerm_ID numeric(10), C_Project_ID numeric(10), IsTaxIncluded char(1) NOT NULL DEFAULT 'Y',
	IsOverrideCurrencyRate char(1) NOT NULL DEFAULT 'N', CurrencyRate numeric $$);
CREATE INDEX ON C_Invoice (C_BPartner_ID);
CREATE INDEX ON C_Invoice (C_Order_ID);

CALL loader.create_table(333, 'C_InvoiceLine', 'Invoice Line', '1', $$
	C_Invoice_ID numeric(10) NOT NULL, Line numeric(10) NOT NULL, C_OrderLine_ID numeric(10),
	M_Product_ID numeric(10), QtyInvoiced numeric NOT NULL DEFAULT 0,
	PriceActual numeric NOT NULL DEFAULT 0, LineNetAmt numeric NOT NULL DEFAULT 0,
	C_Tax_ID numeric(10), TaxAmt numeric, C_Charge_ID numeric(10), C_Project_ID numeric(10) $$);
CREATE INDEX ON C_InvoiceLine (C_Invoice_ID);

CALL loader.create_table(334, 'C_InvoiceTax', 'Invoice Tax', '1', $$
	C_Invoice_ID numeric(10) NOT NULL, C_Tax_ID numeric(10) NOT NULL,
	TaxBaseAmt numeric NOT NULL, TaxAmt numeric NOT NULL $$,
	primary_key => 'C_Invoice_ID, C_Tax_ID');

CALL loader.create_table(551, 'C_InvoicePaySchedule', 'Invoice Payment Schedule', '1', $$
	C_Invoice_ID numeric(10) NOT NULL, DueDate timestamp NOT NULL, DueAmt numeric NOT NULL,
	IsValid char(1) NOT NULL DEFAULT 'Y' $$);
CREATE INDEX ON C_InvoicePaySchedule (C_Invoice_ID);

CALL loader.create_table(335, 'C_Payment', 'Payment', '1', $$
	DocumentNo varchar(30) NOT NULL, DocStatus char(2) NOT NULL, C_DocType_ID numeric(10) NOT NULL,
	IsReceipt char(1) NOT NULL, DateTrx timestamp NOT NULL, DateAcct timestamp NOT NULL,
	C_BPartner_ID numeric(10), C_Invoice_ID numeric(10), C_BankAccount_ID numeric(10), TenderType char(1) NOT NULL,
	CreditCardType char(1), CreditCardNumber varchar(20), CreditCardVV varchar(4),
	CreditCardExpMM numeric(10), CreditCardExpYY numeric(10), R_CVV2Match char(1),
	RoutingNo varchar(20), AccountNo varchar(20), IBAN varchar(40), A_Name varchar(60),
	C_Currency_ID numeric(10) NOT NULL, PayAmt numeric NOT NULL, IsAllocated char(1) NOT NULL DEFAULT 'N',
	C_ConversionType_ID numeric(10), IsOverrideCurrencyRate char(1) NOT NULL DEFAULT 'N', CurrencyRate numeric,
	ConvertedAmt numeric, C_Charge_ID numeric(10), C_Project_ID numeric(10), Reversal_ID numeric(10) $$);
CREATE INDEX ON C_Payment (C_BPartner_ID);

CALL loader.create_table(297, 'C_BankAccount', 'Bank Account', '3', $$
	Name varchar(60) NOT NULL, BankAccountType char(1) NOT NULL, C_Currency_ID numeric(10) NOT NULL,
	AccountNo varchar(20) NOT NULL, IBAN varchar(40) $$);

CALL loader.create_table(735, 'C_AllocationHdr', 'Allocation', '1', $$
	DocumentNo varchar(30) NOT NULL, DocStatus char(2) NOT NULL, DateTrx timestamp NOT NULL,
	DateAcct timestamp NOT NULL, C_Currency_ID numeric(10) NOT NULL $$);

CALL loader.create_table(390, 'C_AllocationLine', 'Allocation Line', '1', $$
	C_AllocationHdr_ID numeric(10) NOT NULL, C_BPartner_ID numeric(10), C_Invoice_ID numeric(10),
	C_Payment_ID numeric(10), Amount numeric NOT NULL,
	DiscountAmt numeric NOT NULL DEFAULT 0, WriteOffAmt numeric NOT NULL DEFAULT 0 $$);
CREATE INDEX ON C_AllocationLine (C_Invoice_ID);

CALL loader.create_table(188, 'C_ElementValue', 'Account', '2', $$
	Value varchar(40) NOT NULL, Name varchar(120) NOT NULL, AccountType char(1) NOT NULL,
	IsBankAccount char(1) DEFAULT 'N' $$);

CALL loader.create_table(270, 'Fact_Acct', 'Accounting Fact', '3', $$
	Fact_Acct_ID numeric(10) NOT NULL, C_AcctSchema_ID numeric(10) NOT NULL, Account_ID numeric(10) NOT NULL,
	DateAcct timestamp NOT NULL, AD_Table_ID numeric(10) NOT NULL, Record_ID numeric(10) NOT NULL,
	PostingType char(1) NOT NULL DEFAULT 'A', C_BPartner_ID numeric(10), C_Currency_ID numeric(10) NOT NULL,
	AmtSourceDr numeric NOT NULL, AmtSourceCr numeric NOT NULL,
	AmtAcctDr numeric NOT NULL, AmtAcctCr numeric NOT NULL, Description varchar(255) $$,
	primary_key => 'Fact_Acct_ID, DateAcct', partition_by => 'RANGE (DateAcct)');
CREATE TABLE Fact_Acct_2024 PARTITION OF Fact_Acct FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');
CREATE TABLE Fact_Acct_2025 PARTITION OF Fact_Acct FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE TABLE Fact_Acct_default PARTITION OF Fact_Acct DEFAULT;
CREATE INDEX ON Fact_Acct (AD_Client_ID, AD_Org_ID, C_AcctSchema_ID, Account_ID);

CALL loader.create_table(631, 'T_Aging', 'Aging Report', '3', $$
	AD_PInstance_ID numeric(10) NOT NULL, C_BPartner_ID numeric(10) NOT NULL, C_Currency_ID numeric(10) NOT NULL,
	OpenAmt numeric NOT NULL $$,
	primary_key => 'AD_PInstance_ID, C_BPartner_ID, C_Currency_ID');
