"""Checks of signing in with a password, on the ERP's own tables."""

import scenarios
from database import ROLE, Connection
from tap import require

USER = "GardenUser"
PASSWORD = "a better one"


def signs_in(portal, password, cause):
    result = portal.value("SELECT ai_gateway.portal_sign_in(%s, %s)", USER, password)
    require(result.get("error", {}).get("cause") == cause, f"the answer is {result}")
    require(("token" in result) == (cause is None), f"the answer is {result}")


def set_password(copy, password):
    copy.run(
        """UPDATE AD_User SET Password = %s, Salt = NULL, IsLocked = 'N', IsExpired = 'N'
           WHERE Name = %s""",
        password,
        USER,
    )


def test_passwords(tap, copy, _questions):
    tap.prefix = "passwords: "
    copy.run("CREATE EXTENSION ai_gateway")
    copy.run("DELETE FROM AD_SysConfig WHERE Name ~ '^USER_|^USE_EMAIL_FOR_LOGIN$'")
    copy.run("SELECT ai_gateway.admit_role(%s, tables => '{C_Order}')", ROLE)
    name = f"{copy.name}_portal"
    copy.logins.append(name)
    created = copy.value("SELECT ai_gateway.create_portal(%s)", name)
    portal = Connection(copy.name, user=name, password=created["password"])
    copy.agents.append(portal)

    set_password(copy, USER)
    tap.check("the stock one", signs_in, portal, USER, "stock_password")
    set_password(copy, PASSWORD)
    tap.check("the right one", signs_in, portal, PASSWORD, None)
    tap.check("a wrong one", signs_in, portal, USER, "wrong_password")

    if copy.kind("MFA_Registration"):
        copy.run(
            """INSERT INTO MFA_Registration (MFA_Registration_ID, MFA_Method_ID, Name,
                   AD_Client_ID, AD_Org_ID, CreatedBy, UpdatedBy, AD_User_ID, IsValid)
               SELECT 1, 1, 'Phone', AD_Client_ID, 0, 100, 100, AD_User_ID, 'Y'
               FROM AD_User WHERE Name = %s""",
            USER,
        )
        tap.check("a second factor", signs_in, portal, PASSWORD, "mfa")
        copy.run("DROP TABLE MFA_Registration CASCADE")

    copy.run("UPDATE AD_User SET LDAPUser = Name WHERE Name = %s", USER)
    copy.run("UPDATE AD_System SET LDAPHost = 'ldap.example', LDAPDomain = 'example'")
    tap.check("LDAP", signs_in, portal, PASSWORD, "ldap")
    copy.run("UPDATE AD_System SET LDAPHost = NULL")

    scenarios.older_release(copy)
    tap.check("an older release", signs_in, portal, PASSWORD, None)
