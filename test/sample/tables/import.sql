/* Import tables: a row waits here until someone runs the import. */

CALL loader.create_table(591, 'I_Order', 'Import Order', '2', $$
	IsSOTrx char(1) DEFAULT 'Y', C_DocType_ID numeric(10), DocumentNo varchar(30), DateOrdered timestamp,
	C_BPartner_ID numeric(10), C_BPartner_Location_ID numeric(10), SalesRep_ID numeric(10), Description varchar(255),
	DeliveryRule char(1), M_Product_ID numeric(10), QtyOrdered numeric DEFAULT 0, PriceActual numeric DEFAULT 0,
	LineDescription varchar(255), C_Order_ID numeric(10),
	I_IsImported char(1) NOT NULL DEFAULT 'N', I_ErrorMsg varchar(2000), Processed char(1) DEFAULT 'N' $$);

CALL loader.create_table(598, 'I_Invoice', 'Import Invoice', '2', $$
	IsSOTrx char(1) DEFAULT 'Y', C_DocType_ID numeric(10), DocumentNo varchar(30), DateInvoiced timestamp,
	C_BPartner_ID numeric(10), C_BPartner_Location_ID numeric(10), Description varchar(255),
	M_Product_ID numeric(10), QtyOrdered numeric DEFAULT 0, PriceActual numeric DEFAULT 0, C_Invoice_ID numeric(10),
	I_IsImported char(1) NOT NULL DEFAULT 'N', I_ErrorMsg varchar(2000), Processed char(1) DEFAULT 'N' $$);

CALL loader.create_table(533, 'I_BPartner', 'Import Business Partner', '2', $$
	Value varchar(40), Name varchar(60), TaxID varchar(20), C_BP_Group_ID numeric(10), IsVendor char(1) DEFAULT 'N',
	Address1 varchar(60), City varchar(60), C_Country_ID numeric(10), EMail varchar(60), Password varchar(20),
	C_BPartner_ID numeric(10),
	I_IsImported char(1) NOT NULL DEFAULT 'N', I_ErrorMsg varchar(2000), Processed char(1) DEFAULT 'N' $$);
