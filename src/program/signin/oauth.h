/*
 * oauth.h
 *		The authorization server of "serve --public-url".
 *
 * The database judges every request and stores all state; see
 * schema/people/oauth.sql.  These files only put that into HTTP.
 *
 *	discovery.c			the metadata by which a client finds the rest
 *	authorize.c			/authorize: the consent page, and the way back
 *	client_documents.c	clients whose id is the URL of their metadata
 *	endpoints.c			/token, /revoke and /register, which programs call
 */
#ifndef AIG_OAUTH_H
#define AIG_OAUTH_H

#include "program/console/console.h"

#define RESOURCE_METADATA_PATH "/.well-known/oauth-protected-resource"
#define ISSUER_METADATA_PATH "/.well-known/oauth-authorization-server"
#define AUTHORIZE_PATH "/authorize"
#define TOKEN_PATH "/token"
#define REVOKE_PATH "/revoke"
#define REGISTER_PATH "/register"

/* Of a registration, and of a client's document. */
#define MAX_METADATA_BYTES (16 * 1024)

/* discovery.c */
extern Reply describe_resource(Visit *visit);
extern Reply describe_issuer(Visit *visit);
extern cJSON *oauth_arguments(const Visit *visit);

/* authorize.c */
extern Reply authorize(Visit *visit);
extern Reply answer_consent(Visit *visit);
extern char *name_of_client(const HttpRequest *request, const char *client_id);

/* client_documents.c */
extern bool is_barred_client(const char *client_id);
extern Reply read_client_document(Visit *visit, const char *url);

/* endpoints.c */
extern Reply grant_tokens(Visit *visit);
extern Reply revoke_token(Visit *visit);
extern Reply register_client(Visit *visit);
extern cJSON *metadata_arguments(const HttpRequest *request, const char *text,
								 size_t length, const char **problem);
extern cJSON *oauth_error(const cJSON *error);

#endif /* AIG_OAUTH_H */
