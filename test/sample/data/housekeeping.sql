/* Settings, logs and work tables: the places where secrets and copies of other rows collect. */

INSERT INTO AD_SysConfig (AD_SysConfig_ID, AD_Client_ID, Name, Value, ConfigurationLevel) VALUES
	(1, 0, 'SYSTEM_NATIVE_SEQUENCE', 'N', 'S'),
	(2, 0, 'SYSTEM_IN_MAINTENANCE_MODE', 'N', 'S'),
	(3, 0, 'READ_TABLES_NOT_IN_TABLE_ACCESS_INCLUDE_LIST', 'N', 'C'),
	(4, 0, 'IDENTIFIER_SEPARATOR', '_', 'C'),
	(5, 10, 'CARRIER_API_KEY', 'secret-harbor-carrier', 'C'),
	(6, 20, 'CARRIER_API_KEY', 'secret-alpine-carrier', 'C');

INSERT INTO AD_Session (AD_Session_ID, AD_Client_ID, CreatedBy, AD_Role_ID, LoginDate, WebSession, Remote_Addr, Processed)
VALUES (1, 10, 101, 101, '2025-03-03', 'secret-cookie-1', '192.0.2.10', 'Y'),
	   (2, 20, 201, 201, '2025-03-04', 'secret-cookie-2', '192.0.2.20', 'N');

INSERT INTO AD_ChangeLog (AD_ChangeLog_ID, AD_Client_ID, AD_Session_ID, AD_Table_ID, AD_Column_ID, Record_ID,
						  OldValue, NewValue, EventChangeLog)
SELECT id, client, session, loader.table_id('C_BPartner'), loader.column_id('C_BPartner', c), record, before, after, 'U'
  FROM (VALUES (1, 10, 1, 'TaxID', 1001, 'secret-tax-old', 'secret-tax-1001'),
			   (2, 10, 1, 'SO_CreditLimit', 1007, '100000', '250000'),
			   (3, 20, 2, 'TaxID', 2001, 'secret-tax-old', 'secret-tax-2001')
	   ) v (id, client, session, c, record, before, after);

INSERT INTO AD_Password_History (AD_Password_History_ID, AD_Client_ID, AD_User_ID, Password, Salt, DatePasswordChanged)
VALUES (1, 10, 102, 'secret-password-old', 'secret-salt-old', '2024-02-01');

INSERT INTO AD_Image (AD_Image_ID, AD_Client_ID, Name, BinaryData)
VALUES (1, 10, 'Harbor logo', decode('89504e470d0a1a0a' || repeat('00', 248), 'hex'));

INSERT INTO AD_PInstance_Log (AD_PInstance_ID, Log_ID, P_Date, P_Msg) VALUES
	(10, 1, '2025-12-01', 'Aging run for Harbor Tools'),
	(20, 1, '2025-12-01', 'Aging run for Alpine Cycles');

INSERT INTO T_Aging (AD_PInstance_ID, AD_Client_ID, C_BPartner_ID, C_Currency_ID, OpenAmt)
SELECT AD_Client_ID, AD_Client_ID, C_BPartner_ID, C_Currency_ID, sum(OpenAmt)
  FROM RV_OpenItem
 WHERE IsSOTrx = 'Y'
 GROUP BY 2, 3, 4
 ORDER BY 2, 3, 4;
