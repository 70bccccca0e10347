/* Currencies, partners, products and accounts. Harbor's ids start with 1, Alpine's with 2. */

INSERT INTO C_Currency (C_Currency_ID, ISO_Code, CurSymbol, Description, StdPrecision) VALUES
	(100, 'USD', '$', 'US Dollar', 2),
	(102, 'EUR', U&'\20AC', 'Euro', 2);

UPDATE C_Currency SET IsEuro = 'Y' WHERE ISO_Code = 'EUR';

INSERT INTO C_ConversionType (C_ConversionType_ID, Value, Name, IsDefault) VALUES (1, 'S', 'Spot', 'Y');

INSERT INTO C_Conversion_Rate (C_Conversion_Rate_ID, AD_Client_ID, C_Currency_ID, C_Currency_ID_To,
							   C_ConversionType_ID, ValidFrom, ValidTo, MultiplyRate, DivideRate)
SELECT id, client, source, target, 1, valid_from::timestamp, valid_to::timestamp, rate, round(1 / rate, 6)
  FROM (VALUES (1, 0, 102, 100, '2024-01-01', '2024-12-31', 1.08), (2, 0, 102, 100, '2025-01-01', '2099-12-31', 1.12),
			   (3, 0, 100, 102, '2024-01-01', '2024-12-31', 0.93), (4, 0, 100, 102, '2025-01-01', '2099-12-31', 0.89),
			   (5, 20, 100, 102, '2025-01-01', '2099-12-31', 0.91)
	   ) v (id, client, source, target, valid_from, valid_to, rate);

INSERT INTO C_Country (C_Country_ID, Name, CountryCode) VALUES
	(1, 'United States', 'US'), (2, 'Germany', 'DE'), (3, 'Austria', 'AT');

INSERT INTO C_BP_Group (C_BP_Group_ID, AD_Client_ID, Value, Name) VALUES
	(11, 10, 'TRADE', 'Trade Customers'), (12, 10, 'RETAIL', 'Retail Customers'), (13, 10, 'VENDOR', 'Vendors'),
	(21, 20, 'CUSTOMER', 'Kunden'), (23, 20, 'VENDOR', 'Lieferanten');

/* A partner, its address and its location share an id. */
WITH partner (id, org, name, bp_group, rep, credit, city, country) AS (
	VALUES (1001, 0, 'Anchor Builders', 11, 103, 50000, 'Boston', 1),
		   (1002, 0, 'Birch Lane Farm', 12, 103, 8000, 'Madison', 1),
		   (1003, 0, 'Cobalt Marine', 11, 104, 75000, 'Galveston', 1),
		   (1004, 0, 'Delta Roofing', 11, 104, 30000, 'Mobile', 1),
		   (1005, 0, 'Eastgate Schools', 12, 103, 12000, 'Albany', 1),
		   (1006, 0, U&'F\00F6hr Werft GmbH', 11, 104, 60000, 'Kiel', 2),
		   (1007, 0, 'Granite Defense Works', 11, 102, 250000, 'Norfolk', 1),
		   (1008, 111, 'Hill & Dale Hardware', 12, 103, 5000, 'Salem', 1),
		   (1009, 122, 'Islander''s Boatyard', 12, 104, 5000, 'Key West', 1),
		   (1010, 0, 'Juniper Farm Supply', 12, NULL, 0, 'Boise', 1),
		   (1011, 0, 'Keystone Steel', 13, NULL, 0, 'Pittsburgh', 1),
		   (1012, 0, 'Lindwurm Werkzeug AG', 13, NULL, 0, 'Solingen', 2),
		   (2001, 0, 'Bergrad Verleih', 21, 202, 20000, 'Salzburg', 3),
		   (2002, 0, 'Stadtkurier eG', 21, 202, 15000, 'Augsburg', 2),
		   (2003, 0, 'Summit Bike Tours', 21, 202, 10000, 'Denver', 1),
		   (2011, 0, 'Rahmenbau Tirol', 23, NULL, 0, 'Kufstein', 3)
), addresses AS (
	INSERT INTO C_Location (C_Location_ID, AD_Client_ID, AD_Org_ID, Address1, City, Postal, C_Country_ID)
	SELECT id, id / 1000 * 10, org, id % 100 * 7 || ' Market Street', city, 10000 + id * 37 % 80000, country
	  FROM partner
), locations AS (
	INSERT INTO C_BPartner_Location (C_BPartner_Location_ID, AD_Client_ID, AD_Org_ID, C_BPartner_ID, C_Location_ID,
									 Name, Phone)
	SELECT id, id / 1000 * 10, org, id, id, city, '555-01' || right(id::text, 2) FROM partner
)
INSERT INTO C_BPartner (C_BPartner_ID, AD_Client_ID, AD_Org_ID, Value, Name, C_BP_Group_ID, IsCustomer, IsVendor,
						SalesRep_ID, SO_CreditLimit, TaxID, ReferenceNo, Rating)
SELECT id, id / 1000 * 10, org, 'BP' || id, name, bp_group,
	   CASE bp_group % 10 WHEN 3 THEN 'N' ELSE 'Y' END, CASE bp_group % 10 WHEN 3 THEN 'Y' ELSE 'N' END,
	   rep, credit, CASE WHEN id <> 1010 THEN 'secret-tax-' || id END, 'secret-cipher-' || id, chr(65 + id % 3)
  FROM partner;

UPDATE C_BPartner SET IsActive = 'N' WHERE C_BPartner_ID = 1010;

/* Contacts are users who cannot log in. */
INSERT INTO AD_User (AD_User_ID, AD_Client_ID, AD_Org_ID, C_BPartner_ID, Name, EMail, EMailVerify)
SELECT C_BPartner_ID, AD_Client_ID, AD_Org_ID, C_BPartner_ID, 'Buyer at ' || Name,
	   'buyer@' || lower(Value) || '.example', 'secret-verify-' || C_BPartner_ID
  FROM C_BPartner
 WHERE C_BPartner_ID IN (1001, 1003, 1007, 2001);

INSERT INTO M_Product_Category (M_Product_Category_ID, AD_Client_ID, Value, Name, PlannedMargin) VALUES
	(11, 10, 'HAND', 'Hand Tools', 40), (12, 10, 'POWER', 'Power Tools', 30), (13, 10, 'SERVICE', 'Services', 60),
	(21, 20, 'BIKE', 'Bikes', 35), (22, 20, 'PART', 'Parts', 45);

CREATE TABLE loader.product (id, name, german, category, price, weight) AS VALUES
	(1001, 'Claw Hammer', 'Klauenhammer', 11, 18.50, 0.6),
	(1002, 'Chisel Set', 'Stechbeitelsatz', 11, 42.00, 1.1),
	(1003, 'Spirit Level', 'Wasserwaage', 11, 27.90, 0.8),
	(1004, 'Pipe Wrench', 'Rohrzange', 11, 33.25, 1.4),
	(1005, 'Cordless Drill', 'Akkubohrer', 12, 149.00, 1.9),
	(1006, 'Angle Grinder', 'Winkelschleifer', 12, 96.00, 2.3),
	(1007, 'Table Saw', U&'Tischkreiss\00E4ge', 12, 640.00, 31),
	(1008, 'Prototype Laser Cutter', 'Laserschneider (Prototyp)', 12, 1850.00, 54),
	(1009, 'Blade Sharpening', 'Schleifdienst', 13, 12.00, 0),
	(2001, 'Touring Bike', 'Tourenrad', 21, 1190.00, 14),
	(2002, 'Cargo Bike', 'Lastenrad', 21, 2650.00, 32),
	(2003, 'Brake Pads', U&'Bremsbel\00E4ge', 22, 14.90, 0.1);

INSERT INTO M_Product (M_Product_ID, AD_Client_ID, Value, Name, SKU, M_Product_Category_ID, ProductType, IsStocked, Weight)
SELECT id, id / 1000 * 10, 'P' || id, name, upper(left(name, 3)) || '-' || id, category,
	   CASE weight WHEN 0 THEN 'S' ELSE 'I' END, CASE weight WHEN 0 THEN 'N' ELSE 'Y' END, weight
  FROM loader.product;

INSERT INTO M_Product_Trl (M_Product_ID, AD_Client_ID, AD_Language, Name, IsTranslated)
SELECT id, id / 1000 * 10, 'de_DE', german, 'Y' FROM loader.product;

/* These ids are the tenant's id times 10, plus the number in the list. */
INSERT INTO C_DocType (C_DocType_ID, AD_Client_ID, Name, DocBaseType, IsSOTrx)
SELECT client * 10 + n, client, name, base, sales
  FROM (VALUES (10), (20)) c (client),
	   (VALUES (1, 'Sales Order', 'SOO', 'Y'), (2, 'Purchase Order', 'POO', 'N'),
			   (3, 'Customer Invoice', 'ARI', 'Y'), (4, 'Vendor Invoice', 'API', 'N'),
			   (5, 'Credit Memo', 'ARC', 'Y'), (6, 'Receipt', 'ARR', 'Y'),
			   (7, 'Vendor Payment', 'APP', 'N')) t (n, name, base, sales)
 ORDER BY 1;

INSERT INTO C_ElementValue (C_ElementValue_ID, AD_Client_ID, Value, Name, AccountType, IsBankAccount)
SELECT client * 10 + n, client, value, name, type, CASE n WHEN 1 THEN 'Y' ELSE 'N' END
  FROM (VALUES (10), (20)) c (client),
	   (VALUES (1, '1100', 'Bank', 'A'), (2, '1200', 'Receivables', 'A'), (3, '2100', 'Payables', 'L'),
			   (4, '4100', 'Sales', 'R'), (5, '5100', 'Purchases', 'E'), (6, '6100', 'Salaries', 'E')
	   ) a (n, value, name, type)
 ORDER BY 1;

/* A tenant's tax and payment term have the tenant's id. */
INSERT INTO C_Tax (C_Tax_ID, AD_Client_ID, Name, Rate) VALUES (10, 10, 'Sales Tax', 5), (20, 20, 'Umsatzsteuer', 20);

INSERT INTO C_PaymentTerm (C_PaymentTerm_ID, AD_Client_ID, Name, NetDays) VALUES
	(10, 10, 'Net 30', 30), (20, 20, '30 Tage netto', 30);

INSERT INTO C_BankAccount (C_BankAccount_ID, AD_Client_ID, Name, BankAccountType, C_Currency_ID, AccountNo, IBAN) VALUES
	(10, 10, 'Harbor checking', 'C', 100, 'secret-account-10', NULL),
	(20, 20, 'Alpine Girokonto', 'C', 102, 'secret-account-20', 'secret-iban-20');
