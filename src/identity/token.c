/*
 * token.c
 *		The person whom a token on a portal's connection stands for.
 *
 * A portal is a login with no rights of its own.  Each of its calls carries
 * "<token>[ <address>[ <resource>]]" in place of a signature.  The token leads
 * to a sign-in, and that to a user and an admitted role.  All four are looked
 * at in every call, and nothing is written or left on the connection, so a
 * standby or a pooler makes no difference.
 *
 * With a resource, the call comes from a client, which needs an access token
 * that was issued for that resource.  Without, it is the console's own.  A
 * personal token serves for both.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "identity/identity.h"
#include "identity/token.h"
#include "policy/memo.h"
#include "rights/rights.h"

#define MAX_SIGNATURE_BYTES 2048
#define MAX_ADDRESS_BYTES 64
#define ADDRESS_CHARACTERS "0123456789abcdefABCDEF.:"

typedef struct Presented
{
	char *token;
	char *address;
	char *resource;
} Presented;

/* A row of ai_gateway.token, with its sign-in. */
typedef struct Token
{
	char *purpose;
	TimestampTz expires;
	bool has_ended;
	int32 sign_in_id;
	int32 user_id;
	int32 agent_id;
	char *label;
	char *oauth_client;
	char *resource;
	char *flaw; /* why the ERP ends the sign-in, if it does */
} Token;

/* A sign-in, its user and their assignment, each in one version. */
typedef struct Versions
{
	int32 sign_in_id;
	TransactionId authors[3];
	ItemPointerData addresses[3];
	uint16 padding;
} Versions;

static Memo flaws = {"ai_gateway flaws", sizeof(Versions),
					 .key_is_proof = true};
static Memo portals = {"ai_gateway portals", sizeof(NameData)};
static Memo tokens = {"ai_gateway tokens", sizeof(TokenHash)};

static char *
lasting_text(const Evidence *evidence, const Row *row, const char *column)
{
	char *text = aig_row_text(row, column);

	return text ? MemoryContextStrdup(evidence->context, text) : NULL;
}

static void *
load_portal(Evidence *evidence, const void *name)
{
	Row *row = aig_read_row(evidence, (Search){aig_own_namespace(), "portal",
											   "name", .text = name});
	PortalLogin *portal;

	if (row == NULL)
		return NULL;
	portal = MemoryContextAlloc(evidence->context, sizeof(PortalLogin));
	portal->public_url = lasting_text(evidence, row, "public_url");
	return portal;
}

/* NULL if the login is no portal's.  The result lasts until the next search. */
const PortalLogin *
aig_find_portal(const char *login)
{
	NameData name;

	namestrcpy(&name, login);
	return aig_recall(&portals, &name, load_portal);
}

static void *
load_flaw(Evidence *evidence, const void *versions)
{
	Loan loan = aig_borrow(KEEPER_ROLE, OWN_SEARCH_PATH);
	char *flaw;

	SPI_connect();
	SPI_execute(psprintf("SELECT flaw_of_sign_in(%d)",
						 ((const Versions *) versions)->sign_in_id),
				true, 0);
	flaw = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
	if (flaw != NULL)
		flaw = MemoryContextStrdup(evidence->context, flaw);
	SPI_finish();
	aig_give_back(loan);
	return flaw;
}

/*
 * schema/people/standing.sql knows what ends a sign-in, even an absence that is
 * over.  Asking it costs several calls' time.  But each absence changes the
 * user's row or the assignment's, so the answer stands while those do, even
 * when an ANALYZE outdates the evidence.  The role and the tenant are left to
 * the policy.
 */
static char *
find_flaw(Evidence *evidence, const Token *token, const Row *sign_in)
{
	const Agent *role = aig_admitted_role(token->agent_id);
	Oid erp = role->grants->erp;
	const Row *rows[] = {
		sign_in,
		aig_read_row(evidence,
					 (Search){erp, "ad_user", "ad_user_id", token->user_id}),
		aig_read_row_where(
			evidence,
			(Search){erp, "ad_user_roles", "ad_user_id", token->user_id},
			"ad_role_id", psprintf("%d", linitial_int(role->role_ids)))};
	Versions versions = {token->sign_in_id};
	char *flaw;

	for (size_t i = 0; i < lengthof(rows); i++)
	{
		if (rows[i] == NULL)
			continue;
		versions.authors[i] =
			HeapTupleHeaderGetRawXmin(rows[i]->tuple->t_data);
		versions.addresses[i] = rows[i]->tuple->t_self;
	}
	flaw = aig_recall(&flaws, &versions, load_flaw);
	return flaw ? MemoryContextStrdup(evidence->context, flaw) : NULL;
}

static void *
load_token(Evidence *evidence, const void *hash)
{
	Oid own = aig_own_namespace();
	Row *row = aig_read_row(
		evidence, (Search){own, "token", "token_hash", .text = hash});
	Row *sign_in =
		row ? aig_read_row(evidence, (Search){own, "sign_in", "sign_in_id",
											  aig_row_id(row, "sign_in_id")})
			: NULL;
	Token *token;

	if (sign_in == NULL)
		return NULL;
	token = MemoryContextAlloc(evidence->context, sizeof(Token));
	*token = (Token){
		.purpose = lasting_text(evidence, row, "purpose"),
		.expires = Min(aig_row_time(row, "expires"),
					   aig_row_time(sign_in, "expires")),
		.has_ended = aig_row_time(sign_in, "ended") != DT_NOEND,
		.sign_in_id = aig_row_id(sign_in, "sign_in_id"),
		.user_id = aig_row_id(sign_in, "ad_user_id"),
		.agent_id = aig_row_id(sign_in, "agent_id"),
		.label = lasting_text(evidence, sign_in, "label"),
		.oauth_client = lasting_text(evidence, sign_in, "client_id"),
		.resource = lasting_text(evidence, sign_in, "resource"),
	};
	token->flaw = find_flaw(evidence, token, sign_in);
	return token;
}

static void
require(bool condition, const char *problem)
{
	if (!condition)
		ereport(ERROR, errcode(ERRCODE_INVALID_TOKEN), errmsg("%s", problem),
				errhint("Sign in again."));
}

static Presented
parse(const char *signature)
{
	Presented given;
	char *rest;

	require(signature != NULL,
			"a call through a portal needs a person's token");
	require(strlen(signature) <= MAX_SIGNATURE_BYTES, "the token is unknown");
	rest = pstrdup(signature);
	given.token = strsep(&rest, " ");
	given.address = strsep(&rest, " ");
	given.resource = rest;

	/* What is no address may be a misplaced credential; do not audit it. */
	if (given.address != NULL &&
		(strpbrk(given.address, ".:") == NULL ||
		 strspn(given.address, ADDRESS_CHARACTERS) != strlen(given.address) ||
		 strlen(given.address) > MAX_ADDRESS_BYTES))
		given.address = NULL;
	return given;
}

static bool
is_meant_for(const Token *token, const char *resource)
{
	if (strcmp(token->purpose, "personal") == 0)
		return true;
	if (resource == NULL)
		return strcmp(token->purpose, "console") == 0;
	return strcmp(token->purpose, "access") == 0 && token->resource != NULL &&
		   strcmp(token->resource, resource) == 0;
}

/* audit/leavers.c ends the sign-in, as the row names it and no role. */
static void
require_no_flaw(const Token *token, AuditEntry *entry)
{
	if (token->flaw == NULL)
		return;
	entry->role_id = NO_ID;
	ereport(
		ERROR, errcode(ERRCODE_INVALID_TOKEN), errmsg("%s", token->flaw),
		errhint("Sign in again. If you cannot, ask the ERP's administrator."));
}

static bool
may_take(const Agent *role, int32 user_id)
{
	const Standing *standing = aig_standing(role->grants->erp, user_id);

	return (standing->client_id == 0 ||
			standing->client_id == role->client_id) &&
		   aig_holds_role(standing, linitial_int(role->role_ids),
						  role->client_id);
}

/*
 * Returns the admitted role of the call: that of the sign-in, unless "role_id"
 * asks for another.  "entry" is told what is known, even of a token that fails.
 */
Agent *
aig_check_token(const char *signature, int32 role_id, AuditEntry *entry)
{
	Presented given = parse(signature);
	TokenHash hash = aig_token_hash(given.token);
	const Token *token;
	Agent *role;

	entry->client_address = given.address;
	token = aig_recall(&tokens, &hash, load_token);
	require(token != NULL, "the token is unknown");

	role = aig_admitted_role(token->agent_id);
	entry->agent_id = role->id;
	entry->client_id = role->client_id;
	entry->user_id = entry->created_by = token->user_id;
	entry->client_name = pstrdup(token->label);
	entry->oauth_client =
		token->oauth_client ? pstrdup(token->oauth_client) : NULL;
	require(is_meant_for(token, given.resource),
			"the token was issued for another use");
	require(!token->has_ended, "the token's sign-in has ended");
	require(token->expires > GetCurrentTimestamp(), "the token has expired");

	entry->sign_in_id = token->sign_in_id;
	require_no_flaw(token, entry);
	if (role_id == NO_ID || role_id == linitial_int(role->role_ids))
		return role;

	/* The person consented to one role, and the model writes "role_id". */
	if (strcmp(token->purpose, "access") == 0)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("this connection was not given role %d", role_id),
			errhint(
				"Leave out role_id and session, or ask the user to switch this connection's role in the console, under Connections."));

	aig_require_good_standing(role);
	role = aig_admission_of(role_id);
	if (role == NULL || !may_take(role, token->user_id))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("role %d is not one of your admitted roles", role_id),
				errhint("ai_whoami() lists them; or leave out role_id."));
	return role;
}
