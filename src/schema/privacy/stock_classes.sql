-- The stock rules that give a column its class; classes.sql applies them.
--
-- They go by the kind of name rather than list the ERP's columns, so that they hold for a plug-in's and a site's too.
-- "*" stands for any characters, and "(people)" for a table that is not the ERP's own and has a column of class
-- contact or birth.  The first rule that fits decides, so exceptions come first.

CREATE TABLE stock_class (
	rank		integer NOT NULL,
	table_name	text NOT NULL,
	column_name	text NOT NULL,
	class		text NOT NULL
);

INSERT INTO stock_class
SELECT rank, table_name, column_name, class
  FROM (VALUES
	-- Formats, templates, machines and public directories.
	(1, 'none', 'c_bank c_city c_country c_taxpostal cm_broadcastserver cm_media_server', '*'),
	(2, 'none', '*', '*password* *pwd *pw *emailverify *emailfooter *emailheader *emailsubject *emailmessage'),
	(3, 'none', '*', '*addressid *addressvalidation* validateaddress dbaddress hostaddress proxyaddress webaddress'),
	(4, 'none', '*', '*acity *icity *ocity *automobile* *microphone* *headphone* *sewage'),
	(5, 'none', 'w_store', 'name'),

	(10, 'contact', '*', '*email* *e_mail* *phone* *telefon* *mobile* *fax *faxno *faxnumber tel *_tel *whatsapp*'),
	(11, 'contact', '*', 'creatorcontact recipientto recipientcc recipientbcc remote_addr remote_host *ip_address'),
	(12, 'contact', '*', 'isdn requestuser wstoreuser'),	-- a phone number, and the logins of mailboxes

	(20, 'birth', '*', '*birth* dob *_dob'),

	(30, 'bank', '*', '*iban iban* *bban *accountno *accountnumber *payeeaccount *routingno *swiftcode *sortcode'),
	(31, 'bank', '*', '*creditcardnumber *cardnumber *cardno creditcardvv swipe micr *bankaccount'),

	(40, 'address', '*', '*address* *street* *city *postal *postal_add *postalcode *postcode *zip *zipcode'),
	(41, 'address', '*', 'a_state a_country regionname'),
	(42, 'address', 'c_bpartner_location', 'name'),	-- the ERP makes it of the city and the street

	(50, 'pay', '*', '*salary* *wage *wages *wageamt *payrate *hourlyrate *grosspay *netpay *bonusamt'),
	(51, 'pay', '*', 'grossramt grossrcost overtimeamt overtimecost'),
	(52, 'pay', 'hr_attribute hr_movement i_hr_movement', 'amount qty'),
	(53, 'pay', '*payroll* *payslip* *salary*', '*amt *amount'),

	(60, 'name', '*', '*firstname *lastname *middlename *surname *fullname *givenname *familyname *maidenname'),
	(61, 'name', '*', '*nickname *username *contactname *contactperson *bpname *partnername *customername *vendorname'),
	(62, 'name', '*', '*employeename *drivername *holdername *personname *ownername *payee *payeename *recipientname'),
	(63, 'name', '*', 'a_name developername ldapuser bpartner *bpartnervalue *bpartner_value'),
	-- Numbers that a state gives a person identify as a name does.
	(64, 'name', '*', '*taxid ssn *_ssn a_ident_dl *nationalcode *nationalid *sscode *passport *passportno'),
	-- A search key is often made of the name.
	(65, 'name', 'ad_user c_bpartner i_bpartner s_resource', 'name name2 value'),
	(66, 'name', '(people) *employee a_registration b_buyer b_seller i_invoice i_order t_1099extract', 'name name2')
	) rules(rank, class, tables, columns),
	   string_to_table(tables, ' ') table_name, string_to_table(columns, ' ') column_name;
