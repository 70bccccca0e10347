-- The inventory of personal data, and who can read it.
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never
\set ON_ERROR_ROLLBACK on
BEGIN;
CREATE FUNCTION test.classes(pattern text) RETURNS SETOF text LANGUAGE sql AS $$
	SELECT format('%s %s: %s', table_name, class, string_agg(column_name, ' ' ORDER BY lower(column_name) COLLATE "C"))
	  FROM personal_data() WHERE table_name ILIKE pattern
	 GROUP BY table_name, class ORDER BY lower(table_name) COLLATE "C", class
$$;
SELECT classes('%');

-- A site's own table.  Its name is a person's, since it has a contact; the second line is of look-alikes.
CREATE TABLE adempiere.Z_Driver (
	Name text, A_EMail text, Z_MobileNo varchar(20), HomeStreet text, DateOfBirth date, Z_IBAN text, BaseSalary numeric,
	IsEMailSent char(1), Phone_ID numeric, EMailCount integer, Capacity text, EMailPassword text, SalaryDate date,
	Z_Field1 text, Z_Code integer);
CREATE TABLE adempiere.Z_Driver_Trl (Z_Code integer, Z_Field1 text);
CREATE TABLE adempiere.Z_Truck (Name text, Z_Code integer, Z_Note text);
SELECT classes('z\_%');

-- Copies in import tables, and a card's magnetic stripe.
CREATE TABLE adempiere.I_HR_Movement (BPartner_Value text, BPartner text, Amount numeric, Swipe text, ISDN text);
SELECT classes('i\_hr\_movement');
DROP TABLE adempiere.I_HR_Movement;

-- A site's column goes by its label too.
ALTER TABLE M_Product ADD Z_Field2 text;
INSERT INTO AD_Column (AD_Column_ID, AD_Client_ID, AD_Table_ID, ColumnName, Name, AD_Reference_ID, EntityType)
SELECT 1000000, 0, AD_Table_ID, 'Z_Field2', 'Buyer''s e-mail', 10, 'U' FROM AD_Table WHERE TableName = 'M_Product';
SELECT * FROM personal_data() WHERE table_name = 'M_Product';

-- A view's column goes by what it is made of, and by its name only if a function fills it.
CREATE FUNCTION adempiere.z_look_up(integer) RETURNS text LANGUAGE sql RETURN 'x';
CREATE VIEW adempiere.Z_Inner AS
SELECT d.Name || ' <' || A_EMail || '>' AS who, t.Name AS email, z_look_up(1) AS phone FROM Z_Driver d, Z_Truck t;
CREATE VIEW adempiere.Z_Outer AS SELECT upper(who) AS x FROM Z_Inner UNION SELECT City FROM C_Location;
SELECT * FROM personal_data() WHERE table_name IN ('z_inner', 'z_outer');

-- The site's rules come first, and the most exact of them.  One that names its column holds for any type.
SELECT classify_column('*', 'Z_Code', 'pay'), classify_column(' "z_DRIVER" ', 'Z_Code', ' Name '),
	   classify_column('Z_Driver', 'Z_Field*', 'address'), classify_column('Z_Driver', 'A_EMail', 'none');
SELECT classes('z\_%');
SELECT classify_column('Z_Driver', 'A_EMail', NULL);
SELECT * FROM personal_data() WHERE table_name = 'z_driver' AND column_name IN ('a_email', 'z_code');
SELECT details FROM audit_administration WHERE act = 'classify_column' AND details ->> 'class' IS NULL;

SELECT classify_column('Z_Driver', 'A_EMail', NULL);
SELECT classify_column('Z_Driver', 'Name', 'secret');
SELECT classify_column('Z_Driver', 'N_me', 'name');
SELECT classify_column('Z_%', 'Name', 'name');
SELECT classify_column(NULL, 'Name', 'name');

-- Who can read which: only what is granted, and a view shows what its sources do.
SET client_min_messages = error;
SELECT count(create_agent('regress_clerk', '102', tables => '{RV_BPartner, C_Location}'));
RESET client_min_messages;
SELECT add_mask('AD_User', 'EMail');
SELECT * FROM personal_data_readers('regress_clerk');
SELECT count(*) FROM personal_data_readers('regress_catalog');

-- The report agrees with what each agent's own calls get.
SELECT count(*) > 50 AS compared, count(*) FILTER (WHERE (access = 'masked') <> is_redacted) AS differing
  FROM personal_data_readers() r,
	   LATERAL (SELECT bool_or(line LIKE 'redacted%') AS is_redacted
				  FROM ask(substr(agent, 9), format('SELECT count(%s) FROM %s', column_name, table_name)) line) asked
 WHERE agent IN ('regress_clerk', 'regress_support', 'regress_trainee');

-- An agent that cannot take its role does not spoil the report.
UPDATE AD_Role SET IsActive = 'N' WHERE AD_Role_ID = 103;
SELECT count(*) > 100, count(*) FILTER (WHERE agent = 'regress_north') FROM personal_data_readers();
SELECT personal_data_readers('nobody');
SET SESSION AUTHORIZATION regress_south;
SELECT personal_data();
ROLLBACK;
