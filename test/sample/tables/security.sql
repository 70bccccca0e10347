/* Tenants, organizations, users, roles, and the tables that hold access rules. */

CALL loader.create_table(112, 'AD_Client', 'Tenant', '6', $$
	Value varchar(40) NOT NULL, Name varchar(60) NOT NULL, Description varchar(255),
	RequestEMail varchar(60), RequestUserPW varchar(255), AD_Language varchar(6),
	IsUseASP char(1) NOT NULL DEFAULT 'N', AuthenticationType varchar(10) NOT NULL DEFAULT 'AAS' $$);

CALL loader.create_table(227, 'AD_ClientInfo', 'Tenant Info', '6', $$
	C_AcctSchema1_ID numeric(10), AD_Tree_Org_ID numeric(10), TimeZone varchar(60) $$,
	primary_key => 'AD_Client_ID');

CALL loader.create_table(155, 'AD_Org', 'Organization', '7', $$
	Value varchar(40) NOT NULL, Name varchar(60) NOT NULL, Description varchar(255),
	IsSummary char(1) NOT NULL DEFAULT 'N' $$);
CREATE UNIQUE INDEX ON AD_Org (AD_Client_ID, Value);

CALL loader.create_table(288, 'AD_Tree', 'Tree', '6', $$
	Name varchar(60) NOT NULL, TreeType char(2) NOT NULL,
	IsAllNodes char(1) NOT NULL DEFAULT 'Y', IsDefault char(1) NOT NULL DEFAULT 'N' $$);

CALL loader.create_table(289, 'AD_TreeNode', 'Tree Node', '7', $$
	AD_Tree_ID numeric(10) NOT NULL, Node_ID numeric(10) NOT NULL, Parent_ID numeric(10), SeqNo numeric(10) $$,
	primary_key => 'AD_Tree_ID, Node_ID');
CREATE INDEX ON AD_TreeNode (Parent_ID);

CALL loader.create_table(114, 'AD_User', 'User/Contact', '7', $$
	Name varchar(60) NOT NULL, Description varchar(255), Value varchar(40), Title varchar(40),
	Password varchar(1024), Salt varchar(32), UserPIN varchar(20),
	EMail varchar(60), EMailUser varchar(60), EMailUserPW varchar(255), EMailVerify varchar(40),
	Phone varchar(40), Birthday timestamp, Supervisor_ID numeric(10), C_BPartner_ID numeric(10),
	NotificationType char(1) NOT NULL DEFAULT 'X', IsFullBPAccess char(1) NOT NULL DEFAULT 'Y',
	LDAPUser varchar(60), IsLocked char(1) NOT NULL DEFAULT 'N', DateAccountLocked timestamp,
	FailedLoginCount numeric(10) NOT NULL DEFAULT 0, DatePasswordChanged timestamp, DateLastLogin timestamp,
	IsNoPasswordReset char(1) NOT NULL DEFAULT 'N', IsExpired char(1) NOT NULL DEFAULT 'N',
	IsNoExpire char(1) NOT NULL DEFAULT 'N', SecurityQuestion varchar(1024), Answer varchar(1024),
	AuthenticationType varchar(10), PasswordHashAlgorithm varchar(40), SaltAlgorithm varchar(40) $$);
CREATE INDEX ON AD_User (Name, AD_User_ID);
CREATE INDEX ON AD_User (EMail);
CREATE INDEX ON AD_User (C_BPartner_ID);

CALL loader.create_table(200066, 'AD_Password_History', 'Password History', '6', $$
	AD_User_ID numeric(10) NOT NULL, Password varchar(1024), Salt varchar(32), DatePasswordChanged timestamp $$);

CALL loader.create_table(156, 'AD_Role', 'Role', '6', $$
	Name varchar(60) NOT NULL, Description varchar(255), UserLevel char(3) DEFAULT ' CO', RoleType varchar(2),
	IsManual char(1) NOT NULL DEFAULT 'Y', IsMasterRole char(1) NOT NULL DEFAULT 'N',
	IsClientAdministrator char(1) NOT NULL DEFAULT 'N', IsAccessAdvanced char(1) DEFAULT 'N',
	IsShowAcct char(1) NOT NULL DEFAULT 'Y',
	IsPersonalLock char(1) NOT NULL DEFAULT 'N', IsPersonalAccess char(1) NOT NULL DEFAULT 'N',
	IsCanExport char(1) NOT NULL DEFAULT 'Y', IsCanReport char(1) NOT NULL DEFAULT 'Y',
	IsAccessAllOrgs char(1) NOT NULL DEFAULT 'N', IsUseUserOrgAccess char(1) NOT NULL DEFAULT 'N',
	AD_Tree_Org_ID numeric(10), MaxQueryRecords numeric(10) NOT NULL DEFAULT 0,
	PredefinedContextVariables varchar(4000) $$);

CALL loader.create_table(157, 'AD_User_Roles', 'User Roles', '6', $$
	AD_User_ID numeric(10) NOT NULL, AD_Role_ID numeric(10) NOT NULL $$,
	primary_key => 'AD_User_ID, AD_Role_ID');
CREATE INDEX ON AD_User_Roles (AD_Role_ID, AD_Client_ID, AD_Org_ID, IsActive, AD_User_ID);

CALL loader.create_table(422, 'AD_Role_OrgAccess', 'Role Organization Access', '6', $$
	AD_Role_ID numeric(10) NOT NULL, IsReadOnly char(1) NOT NULL DEFAULT 'N' $$,
	primary_key => 'AD_Role_ID, AD_Org_ID');

CALL loader.create_table(769, 'AD_User_OrgAccess', 'User Organization Access', '6', $$
	AD_User_ID numeric(10) NOT NULL, IsReadOnly char(1) NOT NULL DEFAULT 'N' $$,
	primary_key => 'AD_User_ID, AD_Org_ID');

CALL loader.create_table(565, 'AD_Table_Access', 'Table Access', '6', $$
	AD_Role_ID numeric(10) NOT NULL, AD_Table_ID numeric(10) NOT NULL, AccessTypeRule char(1) NOT NULL DEFAULT 'A',
	IsReadOnly char(1) NOT NULL DEFAULT 'N', IsCanReport char(1) NOT NULL DEFAULT 'Y',
	IsCanExport char(1) NOT NULL DEFAULT 'Y', IsExclude char(1) NOT NULL DEFAULT 'Y' $$,
	primary_key => 'AD_Role_ID, AD_Table_ID, AccessTypeRule');

CALL loader.create_table(571, 'AD_Column_Access', 'Column Access', '6', $$
	AD_Role_ID numeric(10) NOT NULL, AD_Column_ID numeric(10) NOT NULL,
	IsReadOnly char(1) NOT NULL DEFAULT 'N', IsExclude char(1) NOT NULL DEFAULT 'Y', AD_Table_ID numeric(10) $$,
	primary_key => 'AD_Role_ID, AD_Column_ID');

CALL loader.create_table(567, 'AD_Record_Access', 'Record Access', '6', $$
	AD_Role_ID numeric(10) NOT NULL, AD_Table_ID numeric(10) NOT NULL, Record_ID numeric(10) NOT NULL,
	IsReadOnly char(1) NOT NULL DEFAULT 'N', IsExclude char(1) NOT NULL DEFAULT 'Y',
	IsDependentEntities char(1) NOT NULL DEFAULT 'N' $$,
	primary_key => 'AD_Role_ID, AD_Table_ID, Record_ID');

CALL loader.create_table(627, 'AD_Private_Access', 'Private Access', '7', $$
	AD_User_ID numeric(10) NOT NULL, AD_Table_ID numeric(10) NOT NULL, Record_ID numeric(10) NOT NULL $$,
	primary_key => 'AD_User_ID, AD_Table_ID, Record_ID');
CREATE INDEX ON AD_Private_Access (AD_Table_ID, IsActive, AD_User_ID, Record_ID);

CALL loader.create_table(200415, 'AD_TableValRule', 'Table Validation Rule', '6', $$
	Description varchar(255), AD_Table_ID numeric(10) NOT NULL, Code varchar(4000) NOT NULL,
	AD_Role_ID numeric(10), AD_User_ID numeric(10) $$,
	primary_key => '');
CREATE UNIQUE INDEX ON AD_TableValRule (AD_Table_ID, AD_Client_ID, coalesce(AD_Role_ID, -1), coalesce(AD_User_ID, -1));

CALL loader.create_table(53222, 'AD_Role_Included', 'Included Role', '6', $$
	AD_Role_ID numeric(10) NOT NULL, Included_Role_ID numeric(10) NOT NULL, SeqNo numeric(10) NOT NULL $$,
	primary_key => 'AD_Role_ID, Included_Role_ID');
CREATE INDEX ON AD_Role_Included (Included_Role_ID, AD_Client_ID, AD_Org_ID);

CALL loader.create_table(642, 'AD_User_Substitute', 'User Substitute', '6', $$
	AD_User_ID numeric(10) NOT NULL, Name varchar(60) NOT NULL, Description varchar(255),
	Substitute_ID numeric(10) NOT NULL, ValidFrom timestamp, ValidTo timestamp $$);

CALL loader.create_table(201, 'AD_Window_Access', 'Window Access', '6', $$
	AD_Window_ID numeric(10) NOT NULL, AD_Role_ID numeric(10) NOT NULL, IsReadWrite char(1) NOT NULL DEFAULT 'Y' $$,
	primary_key => 'AD_Window_ID, AD_Role_ID');
CREATE INDEX ON AD_Window_Access (AD_Role_ID);

CALL loader.create_table(197, 'AD_Process_Access', 'Process Access', '6', $$
	AD_Process_ID numeric(10) NOT NULL, AD_Role_ID numeric(10) NOT NULL, IsReadWrite char(1) NOT NULL DEFAULT 'Y' $$,
	primary_key => 'AD_Process_ID, AD_Role_ID');

CALL loader.create_table(200054, 'AD_InfoWindow_Access', 'Info Window Access', '6', $$
	AD_InfoWindow_ID numeric(10) NOT NULL, AD_Role_ID numeric(10) NOT NULL $$,
	primary_key => 'AD_Role_ID, AD_InfoWindow_ID');
CREATE INDEX ON AD_InfoWindow_Access (AD_InfoWindow_ID);

CALL loader.create_table(566, 'AD_Session', 'Session', '6', $$
	WebSession varchar(255), Remote_Addr varchar(60), Remote_Host varchar(120),
	Processed char(1) NOT NULL DEFAULT 'N', Description varchar(2000), AD_Role_ID numeric(10),
	LoginDate timestamp, ServerName varchar(80) $$);
