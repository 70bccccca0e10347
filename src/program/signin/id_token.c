/*
 * id_token.c
 *		Checking an ID token, as OpenID Connect Core 3.1.3.7 asks.
 *
 * libjose checks the signature.  We choose what it may use: an algorithm from
 * the list below, and a key from the provider's own set.  A key or a URL in
 * the token's header is never looked at, and no claim is read until the
 * signature holds.
 */
#include <jose/jose.h>

#include "program/signin/provider.h"

/* How far the provider's clock may be from ours. */
#define CLOCK_SKEW_SECONDS 120

/*
 * A token is fetched moments after it is made, though a provider may date it
 * back.  The database remembers a nonce for longer than this.
 */
#define MAX_AGE_SECONDS (15 * 60)

#define MAX_SUBJECT_BYTES 255

/* Asymmetric ones only: with HS256, a public key would serve as the secret. */
static const struct
{
	const char *name;
	const char *key_type;
} algorithms[] = {
	{"RS256", "RSA"}, {"RS384", "RSA"}, {"RS512", "RSA"},
	{"PS256", "RSA"}, {"PS384", "RSA"}, {"PS512", "RSA"},
	{"ES256", "EC"},  {"ES384", "EC"},	{"ES512", "EC"},
};

static const char *
key_type_for(const char *algorithm)
{
	for (size_t i = 0; i < lengthof(algorithms); i++)
		if (is_equal(algorithm, algorithms[i].name))
			return algorithms[i].key_type;
	return NULL;
}

/* NULL unless the text is three runs of base64url with dots between. */
static json_t *
split_token(const char *token)
{
	size_t header = strspn(token, JOSE_B64_MAP);
	const char *payload;
	const char *signature;
	size_t length;

	if (token[header] != '.')
		return NULL;
	payload = token + header + 1;
	length = strspn(payload, JOSE_B64_MAP);
	if (payload[length] != '.')
		return NULL;
	signature = payload + length + 1;
	if (signature[strspn(signature, JOSE_B64_MAP)] != '\0')
		return NULL;
	return json_pack("{s:s%, s:s%, s:s}", "protected", token, header,
					 "payload", payload, length, "signature", signature);
}

static cJSON *
decode_part(const json_t *jws, const char *part)
{
	return json_from_base64url(json_string_value(json_object_get(jws, part)));
}

/* Its parameters are those of jose_cfg_err_t. */
static void
ignore_error(void *unused, const char *file, int line, uint64_t code,
			 const char *pattern, va_list arguments)
{
}

/* libjose honours the key's "use", "key_ops" and "alg", if it has them. */
static bool
is_signed_with(const json_t *jws, const cJSON *key)
{
	char *text = cJSON_PrintUnformatted(key);
	json_t *jwk = json_loads(text, 0, NULL);
	jose_cfg_t *config = jose_cfg();
	bool holds;

	jose_cfg_set_err_func(config, ignore_error, NULL);
	holds = jwk != NULL && jose_jws_ver(config, jws, NULL, jwk, true);
	jose_cfg_decref(config);
	json_decref(jwk);
	free(text);
	return holds;
}

static const char *
problem_in_signature(const json_t *jws, const cJSON *header, const cJSON *keys)
{
	const char *key_type = key_type_for(json_text(header, "alg"));
	const char *key_id = json_text(header, "kid");
	const cJSON *key;

	if (key_type == NULL)
		return "the ID token is not signed with RSA or ECDSA";
	if (json_get(header, "crit") != NULL)
		return "the ID token needs an extension that is not supported";
	cJSON_ArrayForEach(key, keys)
	{
		/* libjose would take a member "keys" for a further set. */
		if (is_equal(json_text(key, "kty"), key_type) &&
			json_get(key, "keys") == NULL &&
			(key_id == NULL || is_equal(json_text(key, "kid"), key_id)) &&
			is_signed_with(jws, key))
			return NULL;
	}
	return "the ID token's signature fits none of the provider's keys";
}

/* A token for others too must name us as the party that it was issued to. */
static bool
is_for_client(const cJSON *claims, const char *client_id)
{
	const cJSON *audience = json_get(claims, "aud");

	if ((json_get(claims, "azp") != NULL ||
		 cJSON_GetArraySize(audience) > 1) &&
		!is_equal(json_text(claims, "azp"), client_id))
		return false;
	return is_equal(cJSON_GetStringValue(audience), client_id) ||
		   json_lists(audience, client_id);
}

static const char *
problem_in_times(const cJSON *claims, double now)
{
	const cJSON *expires = json_get(claims, "exp");
	const cJSON *issued = json_get(claims, "iat");
	const cJSON *begins = json_get(claims, "nbf");

	if (!cJSON_IsNumber(expires) || !cJSON_IsNumber(issued) ||
		(begins != NULL && !cJSON_IsNumber(begins)))
		return "the ID token does not say when it is valid";
	if (expires->valuedouble <= now - CLOCK_SKEW_SECONDS)
		return "the ID token has expired";
	if (issued->valuedouble < now - MAX_AGE_SECONDS)
		return "the ID token was issued too long ago";
	if (issued->valuedouble > now + CLOCK_SKEW_SECONDS ||
		(begins != NULL && begins->valuedouble > now + CLOCK_SKEW_SECONDS))
		return "the ID token is not valid yet";
	return NULL;
}

static const char *
problem_in_claims(const cJSON *claims, const Expected *expected)
{
	const char *subject = json_text(claims, "sub");

	if (!is_equal(json_text(claims, "iss"), expected->issuer))
		return "the ID token is from another issuer";
	if (!is_for_client(claims, expected->client_id))
		return "the ID token is for another application";
	if (!is_equal(json_text(claims, "nonce"), expected->nonce))
		return "the ID token is for another sign-in";
	if (subject == NULL || subject[0] == '\0' ||
		strlen(subject) > MAX_SUBJECT_BYTES)
		return "the ID token names no subject";
	return problem_in_times(claims, (double) expected->now);
}

/* The token's claims; or NULL, with a problem.  "keys" is an array of JWKs. */
cJSON *
verify_id_token(const char *token, const cJSON *keys, const Expected *expected,
				const char **problem)
{
	json_t *jws = split_token(token);
	cJSON *header = decode_part(jws, "protected");
	cJSON *claims = NULL;

	*problem = header ? problem_in_signature(jws, header, keys)
					  : "the ID token is malformed";
	if (*problem == NULL)
	{
		claims = decode_part(jws, "payload");
		*problem = claims ? problem_in_claims(claims, expected)
						  : "the ID token is malformed";
	}
	cJSON_Delete(header);
	json_decref(jws);
	if (*problem == NULL)
		return claims;
	cJSON_Delete(claims);
	return NULL;
}
