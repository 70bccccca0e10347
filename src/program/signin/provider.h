/*
 * provider.h
 *		Company sign-on: signing a person in at an OpenID Connect provider.
 *
 *	sign_on.c	the pages, and the browser's way there and back
 *	provider.c	what we ask of the provider: its endpoints, a token, its keys
 *	id_token.c	checking the ID token
 *	encoding.c	base64url, and JSON inside it
 *
 * The program learns only that the provider vouches for a subject.  Which ERP
 * user that is, if any, the database decides; see people/identities.sql.
 */
#ifndef AIG_PROVIDER_H
#define AIG_PROVIDER_H

#include <time.h>

#include "program/program.h"

/* What an ID token must say. */
typedef struct Expected
{
	const char *issuer;
	const char *client_id;
	const char *nonce;
	time_t now;
} Expected;

/* provider.c; NULL comes with a problem, which is the caller's to free */
extern bool is_error_code(const char *text);
extern cJSON *discover_provider(char **problem);
extern cJSON *redeem_code(const cJSON *provider, const char *code,
						  const char *redirect_uri, const char *verifier,
						  const char *nonce, char **problem);

/* id_token.c */
extern cJSON *verify_id_token(const char *token, const cJSON *keys,
							  const Expected *expected, const char **problem);

/* encoding.c */
extern char *to_base64url(const void *bytes, size_t length);
extern cJSON *json_from_base64url(const char *text);
extern bool json_lists(const cJSON *array, const char *text);

#endif /* AIG_PROVIDER_H */
