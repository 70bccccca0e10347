/*
 * token.h
 *		The person whom a token on a portal's connection stands for.
 */
#ifndef AIG_TOKEN_H
#define AIG_TOKEN_H

#include "identity/agent.h"

#define ERRCODE_INVALID_TOKEN ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION

typedef struct PortalLogin
{
	const char
		*public_url; /* of its console; NULL until it has announced one */
} PortalLogin;

extern const PortalLogin *aig_find_portal(const char *login);
extern Agent *aig_check_token(const char *signature, int32 role_id,
							  AuditEntry *entry);

#endif /* AIG_TOKEN_H */
