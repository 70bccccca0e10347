/*
 * person.c
 *		A request with a person's token.
 *
 * The token goes to the database with each tool call, on a connection of the
 * portal's that is borrowed for just that call.  A request that calls no tool,
 * such as MCP's "initialize", has its token checked before the reply leaves.
 *
 * The pool is shared by person, not by token, so we must know whose a token is
 * before it takes a connection.  A token's owner never changes, and we remember
 * it by the token's hash.  That decides in which queue a call waits, and never
 * whether it is allowed.
 */
#include <pthread.h>

#include "program/http/server.h"

#define TOKEN_CHARACTERS                                                      \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
#define MAX_TOKEN_LENGTH 128

/* Two tokens that share a place only cost each other a lookup. */
#define OWNERS 32768
#define NOBODY 0

#define HINT_SIGN_IN                                                          \
	"Sign in again, or make a new personal token in the console."

struct Person
{
	const HttpRequest *request;
	char token[MAX_TOKEN_LENGTH + 1];
	uint64_t hash;
	int id;
	bool is_checked; /* the database has seen the token, in this request */
	bool has_called;
	char *refusal; /* an envelope, which is to be the whole reply */
};

typedef struct Owner
{
	uint64_t hash;
	int id;
} Owner;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Owner owners[OWNERS];

static int
recall_owner(uint64_t hash)
{
	Owner owner;

	pthread_mutex_lock(&lock);
	owner = owners[hash % OWNERS];
	pthread_mutex_unlock(&lock);
	return owner.hash == hash ? owner.id : NOBODY;
}

static void
remember_owner(uint64_t hash, int id)
{
	pthread_mutex_lock(&lock);
	owners[hash % OWNERS] = (Owner){hash, id};
	pthread_mutex_unlock(&lock);
}

static char *
invalid_token(const char *message, const char *hint)
{
	char *text = failure(SQLSTATE_LOGIN_REFUSED, message, hint);
	cJSON *envelope = cJSON_Parse(text);

	cJSON_AddStringToObject(json_get(envelope, "error"), "cause",
							CAUSE_INVALID_TOKEN);
	free(text);
	return json_print(envelope);
}

/* A 401 tells an OAuth client where to find out how to sign in (RFC 9728). */
static Reply
reply_with_challenge(char *envelope)
{
	bool is_invalid = fails_with(envelope, "cause", CAUSE_INVALID_TOKEN);
	Reply reply = reply_with(envelope, false);
	char *challenge;

	if (reply.status != MHD_HTTP_UNAUTHORIZED)
		return reply;
	challenge = format(
		"Bearer realm=\"ai_gateway\", %sresource_metadata=\"%s/.well-known/oauth-protected-resource/mcp\"",
		is_invalid ? "error=\"invalid_token\", " : "", options.public_url);
	reply_add_header(&reply, MHD_HTTP_HEADER_WWW_AUTHENTICATE, challenge);
	free(challenge);
	return reply;
}

static char *
call_as(Person *person, Caller caller, ToolCall *call)
{
	Claim claim = {FOR_PERSON, person->id, NULL, caller.has_cancelled,
				   caller.context};
	char *envelope = pool_take(&claim, &caller.link);
	char *credentials;

	if (envelope != NULL)
	{
		/* In a batch, the answers to earlier calls must not be lost. */
		if (!person->has_called && person->refusal == NULL)
			person->refusal = format("%s", envelope);
		cJSON_Delete(call->more);
		return envelope;
	}

	credentials = format("%s %s %s", person->token,
						 client_address(person->request), portal_resource());
	caller.call_for_person = NULL;
	caller.signature = credentials;
	envelope = call_tool(&caller, call);
	pool_return(caller.link);
	free(credentials);

	person->is_checked = person->has_called = true;
	if (person->refusal == NULL &&
		fails_with(envelope, "cause", CAUSE_INVALID_TOKEN))
		person->refusal = format("%s", envelope);
	return envelope;
}

/* Once the request is refused, the rest of a batch is not run. */
static char *
call_for_person(const Caller *caller, ToolCall *call)
{
	if (caller->person->refusal == NULL)
		return call_as(caller->person, *caller, call);
	cJSON_Delete(call->more);
	return format("%s", caller->person->refusal);
}

/* Sets the person's id, or else the refusal. */
static void
look_up(Person *person)
{
	cJSON *found = portal_identify(person->request, STANDBY, person->token);

	/* The token may be too new for the standby to have it. */
	if (cJSON_IsNull(json_get(found, "person")) && has_choice_of_hosts())
	{
		cJSON_Delete(found);
		found = portal_identify(person->request, PRIMARY, person->token);
	}
	if (json_get(found, "error") != NULL)
	{
		person->refusal = json_print(found);
		return;
	}

	person->is_checked = true;
	if (!cJSON_IsNumber(json_get(found, "person")))
		person->refusal = invalid_token(
			"the token is unknown, has been revoked, or is not for this server",
			HINT_SIGN_IN);
	else
	{
		person->id = json_get(found, "person")->valueint;
		remember_owner(person->hash, person->id);

		/* The gate says why, and audits it, and ends a leaver's sign-in. */
		if (!cJSON_IsTrue(json_get(found, "is_alive")))
		{
			free(call_as(person, (Caller){0},
						 &(ToolCall){.name = "ai_whoami"}));
			if (person->refusal == NULL)
				person->refusal = invalid_token("the token is no longer valid",
												HINT_SIGN_IN);
		}
	}
	cJSON_Delete(found);
}

/* "token" may be NULL.  On success the status is 0; see begin_calls(). */
Reply
begin_with_token(const HttpRequest *request, const char *token, Caller *caller)
{
	size_t length = token ? strspn(token, TOKEN_CHARACTERS) : 0;
	Person *person;

	if (token == NULL)
		return reply_with_challenge(failure(
			SQLSTATE_LOGIN_REFUSED, "the request has no bearer token",
			"Sign in with OAuth, or send the header Authorization: Bearer <personal token>."));

	/* With a blank in it, a token could name its own address and resource. */
	if (length == 0 || length > MAX_TOKEN_LENGTH ||
		token[length + strspn(token + length, " \t")] != '\0')
		return reply_with_challenge(
			invalid_token("this is not a token of ours", HINT_SIGN_IN));
	if (caller->signature != NULL)
		return refuse(MHD_HTTP_BAD_REQUEST,
					  SIGNATURE_HEADER " does not go with a person's token",
					  "Leave it out: the token says who is calling.");

	person = allocate(sizeof(Person));
	person->request = request;
	memcpy(person->token, token, length);
	person->hash = hash_bytes(HASH_START, token, length);
	person->id = recall_owner(person->hash);
	if (person->id == NOBODY)
		look_up(person);
	if (person->refusal != NULL)
		return end_with_token(person, (Reply){0});
	caller->person = person;
	caller->call_for_person = call_for_person;
	return (Reply){0};
}

/* Frees the person.  Returns the reply, or else a refusal in its place. */
Reply
end_with_token(Person *person, Reply reply)
{
	if (!person->is_checked && person->refusal == NULL)
		look_up(person);
	if (person->refusal != NULL)
	{
		/* So a dead token cannot go on filling its owner's queue. */
		if (fails_with(person->refusal, "cause", CAUSE_INVALID_TOKEN))
			remember_owner(person->hash, NOBODY);
		reply_free(reply);
		reply = reply_with_challenge(person->refusal);
	}
	free(person);
	return reply;
}
