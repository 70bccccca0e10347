/* Roles, each showing one kind of rule, and who holds them. README.md says what each may see. */

INSERT INTO AD_Role (AD_Role_ID, AD_Client_ID, Name, IsAccessAllOrgs, IsShowAcct) VALUES
	(0, 0, 'System Administrator', 'Y', 'Y'),
	(101, 10, 'Harbor Admin', 'Y', 'Y'),
	(102, 10, 'Harbor Manager', 'Y', 'Y'),
	(103, 10, 'North Sales', 'N', 'N'),
	(104, 10, 'South Sales', 'N', 'N'),
	(105, 10, 'Branch Clerk', 'N', 'N'),
	(106, 10, 'Warehouse', 'Y', 'N'),
	(107, 10, 'Catalog Reader', 'Y', 'N'),
	(108, 10, 'Support', 'Y', 'N'),
	(109, 10, 'Junior Accountant', 'Y', 'Y'),
	(110, 10, 'Key Accounts', 'Y', 'N'),
	(111, 10, 'Field Sales', 'Y', 'N'),
	(112, 10, 'Trainee', 'N', 'N'),
	(113, 10, 'Staff Template', 'N', 'N'),
	(114, 10, 'No Payments Template', 'N', 'N'),
	(115, 10, 'No Organizations', 'N', 'N'),
	(116, 10, 'Retired Role', 'Y', 'N'),
	(201, 20, 'Alpine Manager', 'Y', 'Y'),
	(202, 20, 'Alpine Sales', 'N', 'N');

UPDATE AD_Role SET UserLevel = 'S  ', IsAccessAdvanced = 'Y' WHERE AD_Role_ID = 0;
UPDATE AD_Role SET IsClientAdministrator = 'Y', IsAccessAdvanced = 'Y', IsPersonalAccess = 'Y', IsPersonalLock = 'Y'
 WHERE AD_Role_ID = 101;
UPDATE AD_Role SET IsPersonalLock = 'Y' WHERE AD_Role_ID = 102;
UPDATE AD_Role SET AD_Tree_Org_ID = 10 WHERE AD_Role_ID = 103;
UPDATE AD_Role SET IsUseUserOrgAccess = 'Y' WHERE AD_Role_ID = 105;
UPDATE AD_Role SET PredefinedContextVariables = 'InvoiceCeiling=2000' WHERE AD_Role_ID = 111;
UPDATE AD_Role SET IsMasterRole = 'Y' WHERE AD_Role_ID IN (113, 114);
UPDATE AD_Role SET IsActive = 'N' WHERE AD_Role_ID = 116;

INSERT INTO AD_User_Roles (AD_User_ID, AD_Role_ID, AD_Client_ID)
SELECT holder, AD_Role_ID, AD_Client_ID
  FROM (VALUES (10, 0), (100, 0), (100, 101), (100, 201), (101, 101), (102, 102), (102, 103), (102, 104),
			   (103, 103), (103, 111), (104, 104), (104, 111), (105, 105), (106, 105), (107, 106), (107, 107),
			   (108, 108), (109, 109), (110, 110), (111, 112), (111, 115), (111, 116), (111, 102),
			   (112, 104), (113, 104), (114, 102), (115, 102), (201, 201), (202, 202)) v (holder, role)
  JOIN AD_Role ON AD_Role_ID = role
 ORDER BY 1, 2;
UPDATE AD_User_Roles SET IsActive = 'N' WHERE (AD_User_ID, AD_Role_ID) = (111, 102);

/* Organizations. Branch Clerk's own row counts for nothing, since that role takes the user's list. */
INSERT INTO AD_Role_OrgAccess (AD_Role_ID, AD_Client_ID, AD_Org_ID, IsReadOnly, IsActive) VALUES
	(103, 10, 110, 'N', 'Y'),
	(104, 10, 121, 'N', 'Y'), (104, 10, 122, 'Y', 'Y'), (104, 10, 111, 'N', 'N'),
	(105, 10, 101, 'N', 'Y'),
	(112, 10, 111, 'N', 'Y'),
	(113, 10, 101, 'N', 'Y'),
	(202, 20, 201, 'N', 'Y');

INSERT INTO AD_User_OrgAccess (AD_User_ID, AD_Client_ID, AD_Org_ID) VALUES (105, 10, 111), (106, 10, 122);

/* Tables. */
INSERT INTO AD_Table_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, AccessTypeRule, IsExclude, IsReadOnly, IsActive)
SELECT 10, role, loader.table_id(t), type, exclude, read_only, active
  FROM (VALUES (106, 'C_Invoice', 'A', 'Y', 'N', 'Y'),
			   (106, 'C_Payment', 'A', 'Y', 'N', 'Y'),
			   (106, 'Fact_Acct', 'A', 'Y', 'N', 'Y'),
			   (106, 'C_Order', 'A', 'Y', 'Y', 'Y'),
			   (106, 'M_Product', 'R', 'Y', 'N', 'Y'),
			   (106, 'C_BPartner', 'A', 'Y', 'N', 'N'),
			   (107, 'M_Product', 'A', 'N', 'Y', 'Y'),
			   (107, 'M_Product_Trl', 'A', 'N', 'Y', 'Y'),
			   (107, 'M_Product_Category', 'A', 'N', 'Y', 'Y'),
			   (112, 'C_BankAccount', 'A', 'Y', 'Y', 'Y'),
			   (114, 'C_Payment', 'A', 'Y', 'N', 'Y'),
			   (114, 'C_BankAccount', 'A', 'Y', 'N', 'Y')) v (role, t, type, exclude, read_only, active);

/* Columns. */
INSERT INTO AD_Column_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, AD_Column_ID, IsExclude, IsReadOnly)
SELECT 10, role, loader.table_id(t), loader.column_id(t, c), exclude, read_only
  FROM (VALUES (108, 'C_BPartner', 'SO_CreditLimit', 'Y', 'N'),
			   (108, 'C_BPartner', 'Rating', 'Y', 'N'),
			   (108, 'C_BPartner', 'Name', 'Y', 'Y'),
			   (108, 'C_OrderLine', 'PriceCost', 'Y', 'N'),
			   (108, 'M_Product_Category', 'M_Product_Category_ID', 'N', 'N'),
			   (108, 'M_Product_Category', 'Name', 'N', 'N'),
			   (113, 'C_OrderLine', 'PriceCost', 'Y', 'N')) v (role, t, c, exclude, read_only);

/* Records. */
INSERT INTO AD_Record_Access (AD_Client_ID, AD_Role_ID, AD_Table_ID, Record_ID, IsExclude, IsReadOnly, IsDependentEntities)
SELECT 10, role, loader.table_id(t), record, exclude, read_only, dependent
  FROM (VALUES (109, 'C_BPartner', 1007, 'Y', 'N', 'Y'),
			   (109, 'C_ElementValue', 106, 'Y', 'N', 'Y'),
			   (109, 'M_Product', 1008, 'Y', 'Y', 'N'),
			   (110, 'C_BPartner', 1001, 'N', 'N', 'Y'),
			   (110, 'C_BPartner', 1003, 'N', 'N', 'Y'),
			   (113, 'M_Product', 1008, 'Y', 'N', 'N')) v (role, t, record, exclude, read_only, dependent);

INSERT INTO AD_Private_Access (AD_Client_ID, AD_User_ID, AD_Table_ID, Record_ID, IsActive) VALUES
	(10, 102, loader.table_id('C_Order'), 10007, 'Y'),
	(10, 102, loader.table_id('C_Order'), 10020, 'Y'),
	(10, 101, loader.table_id('C_Order'), 10020, 'Y'),
	(10, 102, loader.table_id('C_Order'), 10001, 'N');

INSERT INTO AD_TableValRule (AD_Client_ID, AD_Role_ID, AD_User_ID, AD_Table_ID, Code) VALUES
	(10, 111, NULL, loader.table_id('C_Order'), 'C_Order.SalesRep_ID = @#AD_User_ID@'),
	(10, 111, NULL, loader.table_id('C_Invoice'), 'C_Invoice.GrandTotal <= @+InvoiceCeiling@'),
	(10, 111, NULL, loader.table_id('C_BPartner'),
	 $$C_BPartner.C_BP_Group_ID IN (SELECT g.C_BP_Group_ID FROM C_BP_Group g WHERE g.Value <> 'VENDOR')$$),
	(10, NULL, 106, loader.table_id('C_Order'), $$C_Order.IsSOTrx = 'Y'$$),
	(20, NULL, NULL, loader.table_id('C_Payment'), 'C_Payment.C_Currency_ID = @$C_Currency_ID@');

/* Roles within roles. */
INSERT INTO AD_Role_Included (AD_Client_ID, AD_Role_ID, Included_Role_ID, SeqNo) VALUES
	(10, 112, 113, 10),
	(10, 113, 114, 10);

INSERT INTO AD_User_Substitute (AD_User_Substitute_ID, AD_Client_ID, Name, AD_User_ID, Substitute_ID, ValidFrom, ValidTo)
VALUES (1, 10, 'Covers for the north', 103, 112, '2024-01-01', NULL),
	   (2, 10, 'Covered for the north', 103, 113, '2024-07-01', '2024-07-31');

/* Windows, processes and info windows. */
WITH menu (role, windows, processes, info_windows) AS (
	SELECT unnest(roles), windows::int[], processes::int[], info_windows::int[]
	  FROM (VALUES ('{0}'::int[], '{9}', '{}', '{}'),
				   ('{101,201}', '{1,2,3,4,5,6,7,8,9}', '{1,2,3,4}', '{1,2}'),
				   ('{102}', '{1,2,3,4,5,6,7,8}', '{1,2,3,4}', '{1,2}'),
				   ('{103,104,105,110,111,202}', '{1,2,3,5}', '{1,2}', '{1,2}'),
				   ('{106}', '{2,3,4}', '{}', '{1}'),
				   ('{107}', '{2}', '{}', '{}'),
				   ('{108,113}', '{1,2,3}', '{}', '{}'),
				   ('{109}', '{1,5,6,7,8}', '{2,3,4}', '{2}')) v (roles, windows, processes, info_windows)
), access AS (
	SELECT AD_Client_ID, menu.* FROM menu JOIN AD_Role ON AD_Role_ID = role ORDER BY role
), window_access AS (
	INSERT INTO AD_Window_Access (AD_Client_ID, AD_Role_ID, AD_Window_ID, IsReadWrite)
	SELECT AD_Client_ID, role, unnest(windows), CASE WHEN role IN (107, 108) THEN 'N' ELSE 'Y' END FROM access
), process_access AS (
	INSERT INTO AD_Process_Access (AD_Client_ID, AD_Role_ID, AD_Process_ID)
	SELECT AD_Client_ID, role, unnest(processes) FROM access
)
INSERT INTO AD_InfoWindow_Access (AD_Client_ID, AD_Role_ID, AD_InfoWindow_ID)
SELECT AD_Client_ID, role, unnest(info_windows) FROM access;

/* An inactive row of its own takes an inherited window from Trainee. */
INSERT INTO AD_Window_Access (AD_Client_ID, AD_Role_ID, AD_Window_ID, IsActive) VALUES (10, 112, 1, 'N');
