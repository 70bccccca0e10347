/*
 * signature.c
 *		Proof that a person stands behind a call.
 *
 * A signature is "<AD_User_ID>:<Unix time>:<HMAC-SHA256 in hex>", made with
 * the person's key for this agent.  The HMAC covers these lines, each with
 * its newline: the agent, the person, the time, the tool, and, in order of
 * name, "<name>:<bytes>:<value>" for every other argument that is not NULL.
 * The lengths keep text from moving between arguments.
 */
#include "postgres.h"

#include <time.h>

#include "nodes/parsenodes.h"
#include "utils/formatting.h"

#include "identity/identity.h"

#define VALID_SECONDS 300
#define CLOCK_SKEW_SECONDS 60
#define HMAC_DIGITS 64

StaticAssertDecl(VALID_SECONDS + CLOCK_SKEW_SECONDS < AIG_ONCE_MEMORY_SECONDS,
				 "a signature must be remembered for as long as it is valid");

typedef struct Signature
{
	char person[10];
	char time[32]; /* a fraction tells equal requests apart */
	char hmac[HMAC_DIGITS + 1];
} Signature;

/* NULL if the person is not registered for the agent. */
char *
aig_key_source(const Agent *agent, int32 person_id)
{
	Row *person = aig_read_row_where(
		NULL, (Search){aig_own_namespace(), "person", "agent_id", agent->id},
		"ad_user_id", psprintf("%d", person_id));

	return person ? aig_row_text(person, "key_source") : NULL;
}

static void
require(bool condition, const char *problem, const char *hint)
{
	if (!condition)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("the signature %s", problem), errhint("%s", hint));
}

static Signature
parse(const char *text)
{
	Signature signature = {0};
	char rest;
	int fields = sscanf(asc_tolower(text, strlen(text)),
						" %9[0-9]:%31[0-9.]:%64[0-9a-f] %c", signature.person,
						signature.time, signature.hmac, &rest);

	require(fields == 3 && strlen(signature.hmac) == HMAC_DIGITS,
			"is malformed",
			"Write it as <AD_User_ID>:<Unix time>:<HMAC-SHA256 in hex>.");
	return signature;
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst_node(DefElem, a)->defname,
				  lfirst_node(DefElem, b)->defname);
}

static char *
expected_hmac(const Agent *agent, const SignedRequest *request,
			  const Signature *signature, const char *key_source)
{
	List *arguments = list_copy(request->arguments);
	StringInfoData message;
	ListCell *cell;

	initStringInfo(&message);
	appendStringInfo(&message, "%s\n%s\n%s\n%s\n", agent->name,
					 signature->person, signature->time, request->tool);
	list_sort(arguments, compare_names);
	foreach(cell, arguments)
	{
		DefElem *argument = lfirst(cell);
		char *value = strVal(argument->arg);

		if (strcmp(argument->defname, "signature") != 0)
			appendStringInfo(&message, "%s:%zu:%s\n", argument->defname,
							 strlen(value), value);
	}
	return aig_hmac_hex(aig_signing_key(key_source), message.data,
						message.len);
}

/*
 * Compares in constant time, so that timing does not show where they differ.
 */
static bool
is_same_hmac(const char *a, const char *b)
{
	int difference = 0;

	for (int i = 0; i < HMAC_DIGITS; i++)
		difference |= a[i] ^ b[i];
	return difference == 0;
}

/* Checks the signature and uses it up; fills in "caller" with who signed. */
void
aig_check_signature(const Agent *agent, const char *text,
					const SignedRequest *request, Caller *caller)
{
	const char *sign_again = "Have the request signed again.";
	Signature signature;
	int32 person_id;
	char *key_source;
	double age;

	signature = parse(text);
	person_id = atoi(signature.person);
	key_source = aig_key_source(agent, person_id);
	require(
		key_source != NULL &&
			is_same_hmac(
				signature.hmac,
				expected_hmac(agent, request, &signature, key_source)),
		"does not match",
		"Sign exactly this request, with the key that the person was given for this agent.");

	age = (double) time(NULL) - strtod(signature.time, NULL);
	require(age <= VALID_SECONDS, "is more than five minutes old", sign_again);
	require(age >= -CLOCK_SKEW_SECONDS, "is dated in the future",
			"Give the time in seconds, and check the signer's clock.");
	require(caller->person_id == NO_ID || caller->person_id == person_id,
			"is not that of the session's person",
			"Leave out the signature or the session.");
	require(request->only_checks ? !aig_was_used(signature.hmac)
								 : aig_first_use(signature.hmac),
			"has been used", sign_again);

	caller->person_id = person_id;
	caller->key_source = key_source;
}
