/*
 * provider.c
 *		What we ask of the provider: its endpoints, an ID token, and its keys.
 *
 * Anyone can start a sign-on, so the discovery document is kept for a while.
 * The keys are fetched anew for each ID token, which is rare enough.  A new key
 * thus works at once, and a withdrawn one stops working at once.
 */
#include <pthread.h>

#include "program/console/console.h"
#include "program/signin/provider.h"

#define DISCOVERY_SECONDS 300

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cJSON *discovered;
static double discovered_at;

/* The JSON object of a reply with status 200.  "what" names it in a problem. */
static cJSON *
fetch_object(const Fetch *request, const char *what, char **problem)
{
	Fetched fetched = fetch(request);
	const char *unused;
	const char *error;
	cJSON *json;

	if (fetched.body == NULL)
	{
		*problem = format("could not fetch the provider's %s: %s", what,
						  fetched.problem);
		return NULL;
	}
	json = json_parse(fetched.body, fetched.length, &unused);
	free(fetched.body);
	if (fetched.status == MHD_HTTP_OK && cJSON_IsObject(json))
		return json;

	error = json_text(json, "error");
	*problem = format("the provider gave no %s: status %ld%s%s", what,
					  fetched.status, is_error_code(error) ? ", " : "",
					  is_error_code(error) ? error : "");
	cJSON_Delete(json);
	return NULL;
}

/* OAuth's error codes are short words, and only such are repeated to people. */
bool
is_error_code(const char *text)
{
	size_t length = text ? strspn(text, "abcdefghijklmnopqrstuvwxyz_") : 0;

	return length > 0 && length <= 40 && text[length] == '\0';
}

static int
length_without_slash(const char *url)
{
	size_t length = strlen(url);

	return (int) (length > 0 && url[length - 1] == '/' ? length - 1 : length);
}

/* People write an issuer with and without its last slash. */
static bool
is_our_issuer(const char *issuer)
{
	int length = length_without_slash(options.oidc_issuer);

	return issuer != NULL && length_without_slash(issuer) == length &&
		   strncmp(issuer, options.oidc_issuer, length) == 0;
}

/* One that a Location header can hold, and as well protected as the issuer. */
static bool
is_endpoint(const char *url)
{
	if (!starts_with(url, "https://") &&
		!(starts_with(url, "http://") &&
		  starts_with(options.oidc_issuer, "http://")))
		return false;
	for (const char *c = url; *c != '\0'; c++)
		if (*c <= ' ' || *c > '~' || *c == '#')
			return false;
	return true;
}

static char *
problem_in_discovery(const cJSON *provider)
{
	static const char *const endpoints[] = {"authorization_endpoint",
											"token_endpoint", "jwks_uri"};

	if (!is_our_issuer(json_text(provider, "issuer")))
		return format("the provider's discovery document names another "
					  "issuer than --oidc-issuer");
	for (size_t i = 0; i < lengthof(endpoints); i++)
		if (!is_endpoint(json_text(provider, endpoints[i])))
			return format("the provider's discovery document has no usable %s",
						  endpoints[i]);
	return NULL;
}

static cJSON *
fetch_discovery(char **problem)
{
	char *url =
		format("%.*s/.well-known/openid-configuration",
			   length_without_slash(options.oidc_issuer), options.oidc_issuer);
	cJSON *provider =
		fetch_object(&(Fetch){url}, "discovery document", problem);

	free(url);
	if (provider == NULL)
		return NULL;
	*problem = problem_in_discovery(provider);
	if (*problem == NULL)
		return provider;
	cJSON_Delete(provider);
	return NULL;
}

/* The provider's discovery document, with an issuer and all its endpoints. */
cJSON *
discover_provider(char **problem)
{
	cJSON *provider = NULL;

	pthread_mutex_lock(&lock);
	if (monotonic_seconds() - discovered_at < DISCOVERY_SECONDS)
		provider = cJSON_Duplicate(discovered, true);
	pthread_mutex_unlock(&lock);
	if (provider != NULL)
		return provider;

	provider = fetch_discovery(problem);
	pthread_mutex_lock(&lock);
	cJSON_Delete(discovered);
	discovered = cJSON_Duplicate(provider, true);
	discovered_at = monotonic_seconds();
	pthread_mutex_unlock(&lock);
	return provider;
}

/* Basic authentication is the default, if the provider lists no method. */
static bool
wants_secret_in_form(const cJSON *provider)
{
	const cJSON *methods =
		json_get(provider, "token_endpoint_auth_methods_supported");

	return json_lists(methods, "client_secret_post") &&
		   !json_lists(methods, "client_secret_basic");
}

/* Posts the form to the token endpoint, as our client.  Frees the form. */
static cJSON *
fetch_tokens(const cJSON *provider, cJSON *form, char **problem)
{
	char *user = NULL;
	char *password = NULL;
	char *query;
	cJSON *tokens;

	if (options.oidc_client_secret != NULL && !wants_secret_in_form(provider))
	{
		user = url_encode(options.oidc_client_id); /* RFC 6749, 2.3.1 */
		password = url_encode(options.oidc_client_secret);
	}
	else
	{
		cJSON_AddStringToObject(form, "client_id", options.oidc_client_id);
		cJSON_AddStringToObject(form, "client_secret",
								options.oidc_client_secret);
	}
	query = url_with_query("", form);
	tokens = fetch_object(&(Fetch){json_text(provider, "token_endpoint"),
								   query + strlen("?"), user, password},
						  "ID token", problem);
	free(query);
	free(password);
	free(user);
	cJSON_Delete(form);
	return tokens;
}

static cJSON *
claims_of(const cJSON *provider, const char *id_token, const char *nonce,
		  char **problem)
{
	cJSON *set = fetch_object(&(Fetch){json_text(provider, "jwks_uri")},
							  "keys", problem);
	Expected expected = {json_text(provider, "issuer"), options.oidc_client_id,
						 nonce, time(NULL)};
	const char *flaw;
	cJSON *claims;

	if (set == NULL)
		return NULL;
	claims =
		verify_id_token(id_token, json_get(set, "keys"), &expected, &flaw);
	if (claims == NULL)
		*problem = format("%s", flaw);
	cJSON_Delete(set);
	return claims;
}

/* The checked claims of the ID token for which the code stands. */
cJSON *
redeem_code(const cJSON *provider, const char *code, const char *redirect_uri,
			const char *verifier, const char *nonce, char **problem)
{
	cJSON *form = one_argument("grant_type", "authorization_code");
	cJSON *tokens;
	cJSON *claims = NULL;

	cJSON_AddStringToObject(form, "code", code);
	cJSON_AddStringToObject(form, "redirect_uri", redirect_uri);
	cJSON_AddStringToObject(form, "code_verifier", verifier);
	tokens = fetch_tokens(provider, form, problem);
	if (json_text(tokens, "id_token") != NULL)
		claims =
			claims_of(provider, json_text(tokens, "id_token"), nonce, problem);
	else if (tokens != NULL)
		*problem = format("the provider's answer holds no ID token");
	cJSON_Delete(tokens);
	return claims;
}
