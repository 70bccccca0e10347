/*
 * identity.h
 *		For whom an agent calls: what a session or a signature establishes.
 */
#ifndef AIG_IDENTITY_H
#define AIG_IDENTITY_H

#include "common/sha2.h"

#include "identity/agent.h"

typedef struct Caller
{
	int32 person_id;		/* NO_ID if the agent acts for itself */
	const char *key_source; /* of the person's signing key */
	const char *language;	/* empty for the tenant's */
} Caller;

/* What a signature is checked against. */
typedef struct SignedRequest
{
	const char *tool;
	List *arguments;  /* DefElem: each name, with its value as a String */
	bool only_checks; /* so the signature is not used up */
} SignedRequest;

/* SHA-256 in hex, as tokens are stored. */
typedef struct TokenHash
{
	char hex[PG_SHA256_DIGEST_STRING_LENGTH];
} TokenHash;

/* session.c */
extern TokenHash aig_token_hash(const char *token);
extern int32 aig_session_role(const char *token, int32 person_id);
extern void aig_join_session(const Agent *agent, const char *token,
							 Caller *caller, AuditEntry *entry);

/* signature.c */
extern void aig_check_signature(const Agent *agent, const char *text,
								const SignedRequest *request, Caller *caller);
extern char *aig_key_source(const Agent *agent, int32 person_id);

/* server_log.c */
extern void aig_password_init(void);

#endif /* AIG_IDENTITY_H */
