/* Two tenants beside System, their organizations and their users. */

INSERT INTO AD_Client (AD_Client_ID, Value, Name, AD_Language, RequestEMail, RequestUserPW) VALUES
	(0, 'SYSTEM', 'System', 'en_US', NULL, NULL),
	(10, 'HARBOR', 'Harbor Tools', 'en_US', 'help@harbor.example', 'secret-harbor-mailbox'),
	(20, 'ALPINE', 'Alpine Cycles', 'de_DE', 'hilfe@alpine.example', 'secret-alpine-mailbox');

INSERT INTO C_AcctSchema (C_AcctSchema_ID, AD_Client_ID, Name, C_Currency_ID) VALUES
	(10, 10, 'Harbor books', 100),
	(20, 20, 'Alpine books', 102);

INSERT INTO AD_Tree (AD_Tree_ID, AD_Client_ID, Name, TreeType, IsDefault) VALUES
	(10, 10, 'Harbor organizations', 'OO', 'Y'),
	(20, 20, 'Alpine organizations', 'OO', 'Y');

INSERT INTO AD_ClientInfo (AD_Client_ID, C_AcctSchema1_ID, AD_Tree_Org_ID) VALUES
	(0, NULL, NULL), (10, 10, 10), (20, 20, 20);

WITH org (id, client, name, parent, summary, active, node_active) AS (
	VALUES (0, 0, '*', NULL, 'N', 'Y', NULL),
		   (100, 10, 'All Harbor', 0, 'Y', 'Y', 'Y'),
		   (101, 10, 'Head Office', 100, 'N', 'Y', 'Y'),
		   (110, 10, 'North', 100, 'Y', 'Y', 'Y'),
		   (111, 10, 'Boston', 110, 'N', 'Y', 'Y'),
		   (112, 10, 'Great Lakes', 110, 'Y', 'Y', 'Y'),
		   (113, 10, 'Chicago', 112, 'N', 'Y', 'Y'),
		   (114, 10, 'Duluth', 112, 'N', 'N', 'Y'),
		   (115, 10, 'Toledo', 112, 'N', 'Y', 'N'),
		   (120, 10, 'South', 100, 'Y', 'Y', 'Y'),
		   (121, 10, 'Houston', 120, 'N', 'Y', 'Y'),
		   (122, 10, 'Miami', 120, 'N', 'Y', 'Y'),
		   (201, 20, 'Innsbruck', 0, 'N', 'Y', 'Y'),
		   (202, 20, 'Munich', 0, 'N', 'Y', 'Y')
), nodes AS (
	INSERT INTO AD_TreeNode (AD_Tree_ID, AD_Client_ID, Node_ID, Parent_ID, SeqNo, IsActive)
	SELECT client, client, id, parent, id, node_active FROM org WHERE id <> 0
)
INSERT INTO AD_Org (AD_Org_ID, AD_Client_ID, Value, Name, IsSummary, IsActive)
SELECT id, client, name, name, summary, active FROM org;

/* Every secret text in the sample starts with "secret", so a test can search a result for leaks. */
INSERT INTO AD_User (AD_User_ID, AD_Client_ID, Name, Value, EMail, Password, Salt, UserPIN, EMailUserPW,
					 SecurityQuestion, Answer, Birthday, DatePasswordChanged)
SELECT id, client, v.name, login, login || '@' || lower(c.Value) || '.example',
	   'secret-password-' || id, 'secret-salt-' || id, 'secret-pin-' || id, 'secret-mail-' || id,
	   'secret-question-' || id, 'secret-answer-' || id,
	   date '1975-01-01' + id * 397 % 9000, date '2025-01-01' + id % 100
  FROM (VALUES (10, 0, 'System'), (100, 0, 'SuperUser'),
			   (101, 10, 'Harbor Administrator'), (102, 10, 'General Manager'), (103, 10, 'North Rep'),
			   (104, 10, 'South Rep'), (105, 10, 'Boston Clerk'), (106, 10, 'Miami Clerk'),
			   (107, 10, 'Storekeeper'), (108, 10, 'Support Agent'), (109, 10, 'Bookkeeper'),
			   (110, 10, 'Account Manager'), (111, 10, 'New Hire'), (112, 10, 'Holiday Cover'),
			   (113, 10, 'Past Cover'), (114, 10, 'Locked User'), (115, 10, 'Former Employee'),
			   (201, 20, 'Alpine Owner'), (202, 20, 'Alpine Rep')) v (id, client, name)
  JOIN AD_Client c ON c.AD_Client_ID = client,
	   replace(lower(v.name), ' ', '.') AS login
 ORDER BY id;

UPDATE AD_User SET IsLocked = 'Y', DateAccountLocked = '2025-06-01', FailedLoginCount = 5 WHERE AD_User_ID = 114;
UPDATE AD_User SET IsActive = 'N' WHERE AD_User_ID = 115;
