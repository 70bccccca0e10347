"""What the gateway promises about the tables and columns of a stock iDempiere."""

import re

CLOSED_TABLES = re.compile(
    r"""t_.* | i_.* | ad_archive.* | ad_attachment.* | ad_pinstance.*
      | ad_accesslog | ad_changelog | ad_issue | ad_package_imp_backup
      | ad_usermail | ad_wf_eventaudit | ad_wf_processdata | c_onlinetrxhistory
      | (ad_alert|ad_ldap|ad_workflow|c_acct|imp_|r_request)processorlog
      | ad_schedulerlog | ad_attribute_value | ad_image | ad_labelassignment
      | ad_postit | ad_tableattribute | cm_chat | cm_chatentry | k_index
      | ad_preference | ad_sysconfig | (exp|imp)_processorparameter
      | ad_authorizationaccount | ad_authorizationcredential
      | ad_password_history | ad_passwordresettoken | mfa_registereddevice
      | mfa_registration | rest_authtoken | rest_refreshtoken
      | sso_principalconfig | ad_private_access | ad_record_access""",
    re.VERBOSE,
)

SECRET_SUFFIXES = ("password", "apikey", "secret", "creditcard", "token")

PAYMENTS = "C_Payment C_PaymentTransaction I_Payment"

# (columns, tables).  No release has every one of the pairs.
SECRETS = [
    ("Password Salt UserPIN", "AD_User AD_AllUsers_V AD_Password_History"),
    ("Password", "AD_System AD_StorageProvider I_BPartner CM_Media_Server"),
    ("Password", "C_BankAccount_Processor C_BankStatementLoader"),
    ("EMailUserPW SecurityQuestion Answer EMailVerify", "AD_User RV_BPartner"),
    ("RequestUserPW", "AD_Client AD_SMTP"),
    ("ProxyPassword", "C_PaymentProcessor C_BankStatementLoader"),
    ("ProxyPassword", "C_AddressValidationCfg M_ShippingProcessorCfg"),
    ("ConnectionKey ConnectionPassword", "M_ShippingProcessor C_AddressValidation"),
    ("PasswordInfo", "EXP_Processor IMP_Processor"),
    ("AccessToken RefreshToken", "AD_AuthorizationAccount"),
    ("MFASecret MFALastSecret", "MFA_Registration"),
    ("OneTimeCode VerifiedTokenHash", "AD_PasswordResetToken"),
    (
        "CreditCardNumber AccountNo RoutingNo IBAN",
        f"{PAYMENTS} C_BP_BankAccount C_POSPayment",
    ),
    (
        "CreditCardVV CreditCardExpMM CreditCardExpYY A_Ident_SSN A_Ident_DL",
        f"{PAYMENTS} C_BP_BankAccount",
    ),
    ("Micr VoiceAuthCode SwiftCode", f"{PAYMENTS} C_POSPayment"),
    ("AccountNo IBAN BBAN", "C_BankAccount"),
    ("BankAccountNo IBAN RoutingNo", "I_BankStatement I_Payment"),
    ("TaxID", "C_BPartner AD_OrgInfo I_BPartner RV_BPartner T_1099Extract"),
    ("EncryptionKey", "AD_System"),
    ("WebSession", "AD_Session"),
    ("AuthorizationClientSecret", "AD_AuthorizationCredential"),
    ("SSO_ApplicationSecretKey", "SSO_PrincipalConfig"),
    ("MFADeviceIdentifier", "MFA_RegisteredDevice"),
    ("EMail_From_Pwd", "C_BP_EDI"),
    ("PIN AccountNo", "C_BankStatementLoader"),
    ("LookupPassword", "C_Country"),
    ("TextMsg", "AD_WF_Activity AD_WF_Process"),
]

SECRET_PAIRS = {
    (table, column)
    for columns, tables in SECRETS
    for table in tables.lower().split()
    for column in columns.lower().split()
}

# Names that are a secret only in the tables listed for them.
AMBIGUOUS = {"accountno", "answer", "pin", "routingno", "swiftcode", "textmsg"}

SECRET_NAMES = {column for _, column in SECRET_PAIRS} - AMBIGUOUS

# Names that a search for substrings would take for secrets.
LOOK_ALIKES = """
    Classname ActionClassName SourceClassName ProcessName IsSuppressNull
    IsAlternateReturnAddress SaltAlgorithm C_BankAccount_ID C_BP_BankAccount_ID
    BankAccountType IsBankAccount DatePasswordChanged IsNoPasswordReset
    AD_PasswordRule_ID Days_Reuse_Password PasswordHashAlgorithm TokenEndpoint
    TokenStatus AccessTokenTimestamp CreditCardType R_CVV2Match LDAPUser LDAPHost
    LDAPDomain LdapPort AD_LdapProcessor_ID RequiresTaxCertificate
""".lower().split()


def is_secret(table, column):
    return column not in LOOK_ALIKES and (
        column.endswith(SECRET_SUFFIXES)
        or column in SECRET_NAMES
        or (table, column) in SECRET_PAIRS
    )
