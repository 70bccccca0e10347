/*
 * stock.c
 *		What we know about a stock iDempiere: its secrets and its functions.
 *
 * The administrator's overrides come before all of these lists.  Names are in
 * lower case, and lists of names are separated by single spaces.
 */
#include "postgres.h"

#include "policy/internal.h"

/* Tables that exist to hold secrets, or values copied from other tables. */
static const char closed_tables[] =
	/* credentials */
	"ad_authorizationaccount ad_authorizationcredential ad_password_history "
	"ad_passwordresettoken mfa_registereddevice mfa_registration "
	"rest_authtoken rest_refreshtoken sso_principalconfig "
	/* settings, among which are credentials */
	"ad_preference ad_sysconfig exp_processorparameter imp_processorparameter "
	/* logs */
	"ad_accesslog ad_changelog ad_issue ad_package_imp_backup ad_usermail "
	"ad_wf_eventaudit ad_wf_processdata aig_queryaudit c_onlinetrxhistory "
	/* logs of the ERP's servers, which quote the rows that they worked on */
	"ad_alertprocessorlog ad_ldapprocessorlog ad_schedulerlog "
	"ad_workflowprocessorlog c_acctprocessorlog imp_processorlog "
	"r_requestprocessorlog "
	/* attached to a record of any table, whose rules do not reach them */
	"ad_attribute_value ad_image ad_labelassignment ad_postit "
	"ad_tableattribute cm_chat cm_chatentry k_index "
	/* rules that name the very records they hide */
	"ad_private_access ad_record_access";

static const char *const closed_prefixes[] = {"ad_archive", "ad_attachment",
											  "ad_pinstance", "i_", "t_"};

static const char *const secret_suffixes[] = {"password", "apikey", "secret",
											  "creditcard", "token"};

static const char harmless_columns[] = "days_reuse_password";

/* Names that mean a secret in whatever table or view they stand. */
static const char secret_columns[] =
	"a_ident_dl a_ident_ssn bankaccountno bban connectionkey creditcardexpmm "
	"creditcardexpyy creditcardnumber creditcardvv email_from_pwd emailuserpw "
	"emailverify encryptionkey iban mfadeviceidentifier micr onetimecode "
	"passwordinfo requestuserpw salt securityquestion "
	"sso_applicationsecretkey taxid userpin verifiedtokenhash voiceauthcode "
	"websession wstoreuserpw";

#define PAYMENT_TABLES "c_payment c_paymenttransaction c_pospayment i_payment"

/* Names that are harmless elsewhere: a bank's own routing number is public. */
static const struct
{
	const char *column;
	const char *tables;
} secret_in_tables[] = {
	{"accountno",
	 PAYMENT_TABLES " c_bankaccount c_bankstatementloader c_bp_bankaccount"},
	{"answer", "ad_user"},
	{"pin", "c_bankstatementloader"},
	{"routingno", PAYMENT_TABLES " c_bp_bankaccount i_bankstatement"},
	{"swiftcode", PAYMENT_TABLES},
	/* A workflow keeps a summary of its document, amounts included. */
	{"textmsg", "ad_wf_activity ad_wf_process"},
};

/* Functions that read no table, those behind the date operators included. */
static const char pure_functions[] =
	"add_months adddays charat daysbetween firstof generate_uuid getdate "
	"instr isintersectcsv nvl round subtractdays trunc uuid_v7_to_timestamp";

#define CONVERSION "c_currency c_currency - c_conversiontype ad_client ad_org"

/*
 * Functions that read tables, with the table of which each argument is a key;
 * "-" is an argument that is no key.  Left out on purpose: get_Sysconfig and
 * toRecordId, which read anything; invoiceWriteOff, which runs a function
 * named in a setting; get1099bucket, which sums invoices that the caller may
 * not see.
 */
static const struct
{
	const char *names;
	const char *arguments;
} reading_functions[] = {
	{"acctbalance", "c_elementvalue - -"},
	{"bompricelimit bompricelist bompricestd",
	 "m_product m_pricelist_version"},
	{"bomqtyavailable bomqtyonhand bomqtyonhandforreservation bomqtyordered bomqtyreserved",
	 "m_product m_warehouse m_locator"},
	{"bpartnerremitlocation", "c_bpartner"},
	{"currencybase", "- c_currency - ad_client ad_org"},
	{"currencyconvert", "- " CONVERSION},
	{"currencyconvertinvoice", "c_invoice c_currency - -"},
	{"currencyconvertpayment", "c_payment c_currency - -"},
	{"currencyrate", CONVERSION},
	{"currencyround", "- c_currency -"},
	{"documentno", "pp_mrp"},
	{"invoicediscount", "c_invoice - c_invoicepayschedule"},
	{"invoiceopen", "c_invoice c_invoicepayschedule"},
	{"invoiceopentodate", "c_invoice c_invoicepayschedule -"},
	{"invoicepaid", "c_invoice c_currency -"},
	{"invoicepaidtodate", "c_invoice c_currency - -"},
	{"ismemberofacctschema", "ad_client ad_org c_acctschema"},
	{"nextbusinessday", "- ad_client"},
	{"paymentallocated", "c_payment c_currency"},
	{"paymentavailable", "c_payment"},
	{"paymenttermdiscount", "- c_currency c_paymentterm - -"},
	{"paymenttermduedate", "c_paymentterm -"},
	{"paymenttermduedays", "c_paymentterm - -"},
	{"prodqtyordered prodqtyreserved", "m_product m_warehouse"},
	{"productattribute", "m_attributesetinstance"},
};

static bool
is_listed(const char *name, const char *list)
{
	size_t length = strlen(name);

	while (*list != '\0')
	{
		size_t word = strcspn(list, " ");

		if (word == length && strncmp(list, name, length) == 0)
			return true;
		list += word + (list[word] == ' ');
	}
	return false;
}

bool
aig_stock_table_is_closed(const char *table)
{
	for (size_t i = 0; i < lengthof(closed_prefixes); i++)
		if (strncmp(table, closed_prefixes[i], strlen(closed_prefixes[i])) ==
			0)
			return true;
	return is_listed(table, closed_tables);
}

bool
aig_stock_column_is_secret(const char *table, const char *column)
{
	size_t length = strlen(column);

	if (is_listed(column, harmless_columns))
		return false;
	for (size_t i = 0; i < lengthof(secret_suffixes); i++)
	{
		size_t suffix = strlen(secret_suffixes[i]);

		if (length >= suffix &&
			strcmp(column + length - suffix, secret_suffixes[i]) == 0)
			return true;
	}
	for (size_t i = 0; i < lengthof(secret_in_tables); i++)
		if (strcmp(column, secret_in_tables[i].column) == 0)
			return is_listed(table, secret_in_tables[i].tables);
	return is_listed(column, secret_columns);
}

/* NULL unless a stock function has this name and this many arguments. */
VettedFunction *
aig_stock_function(const char *name, int nargs)
{
	VettedFunction *function = palloc0(sizeof(VettedFunction));

	if (is_listed(name, pure_functions))
		return function;

	for (size_t i = 0; i < lengthof(reading_functions); i++)
	{
		char *arguments;
		char *table;

		if (!is_listed(name, reading_functions[i].names))
			continue;
		arguments = pstrdup(reading_functions[i].arguments);
		while ((table = strsep(&arguments, " ")) != NULL)
			function->key_tables = lappend(
				function->key_tables, strcmp(table, "-") == 0 ? NULL : table);
		return list_length(function->key_tables) == nargs ? function : NULL;
	}
	return NULL;
}
