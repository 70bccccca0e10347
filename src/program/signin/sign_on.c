/*
 * sign_on.c
 *		The browser's way to the provider and back: the code flow, with PKCE.
 *
 * A sign-on under way is a "trip", which only the browser keeps, in a cookie:
 * a random verifier, where to go afterwards, and perhaps an invitation.  The
 * state, the nonce and PKCE's challenge are hashes of the verifier, as OpenID
 * Connect Core 15.5.2 suggests.  So whoever sees our URLs cannot make a cookie
 * that fits them, and a code serves only the browser that asked for it.  The
 * database takes each nonce once.
 */
#include <gnutls/crypto.h>

#include "program/signin/provider.h"
#include "program/signin/sign_on.h"

#define TRIP_COOKIE "sign_on"
#define TRIP_SECONDS (15 * 60)

/* Browsers drop a cookie of more than 4096 bytes. */
#define MAX_TRIP_BYTES 3900

#define SHA256_BYTES 32

#define TRY_AGAIN                                                             \
	"Sign in again. If this happens again, show this page to your "           \
	"administrator."

EMBED_TEXT(invitation_html, "src/program/signin/invitation.html");

/* With no "purpose", this is PKCE's S256. */
static char *
derive(const cJSON *trip, const char *purpose)
{
	char *text = format("%s%s", purpose, json_text(trip, "verifier"));
	unsigned char hash[SHA256_BYTES];

	if (gnutls_hash_fast(GNUTLS_DIG_SHA256, text, strlen(text), hash) != 0)
		die("could not compute SHA-256");
	free(text);
	return to_base64url(hash, sizeof(hash));
}

/* Frees the value. */
static void
add_text(cJSON *object, const char *name, char *value)
{
	cJSON_AddStringToObject(object, name, value);
	free(value);
}

static char *
redirect_uri(void)
{
	return format("%s%s", options.public_url, CALLBACK_PATH);
}

static Reply
refuse_without_provider(Visit *visit)
{
	return error_page(visit, MHD_HTTP_NOT_FOUND,
					  "this gateway has no company sign-on",
					  "Go to the start page, and use your ERP password.");
}

Reply
show_invitation(Visit *visit)
{
	cJSON *result;

	if (options.oidc_issuer == NULL)
		return refuse_without_provider(visit);
	result = portal_call(visit->request, "portal_invitation",
						 one_argument("invitation", visit->part));
	if (json_get(result, "error") != NULL)
		return refusal_page(visit, result);
	cJSON_AddStringToObject(result, "invitation", visit->part);
	visit->is_dialog = true;
	let_form_lead_to_provider(visit);
	return render_page(visit, MHD_HTTP_OK, invitation_html, result);
}

/*
 * A browser holds each redirect after a form to the page's policy, and a
 * provider may pass the person on to any other.
 */
void
let_form_lead_to_provider(Visit *visit)
{
	visit->form_action =
		starts_with(options.oidc_issuer, "http:") ? "https: http:" : "https:";
}

static char *
authorization_url(const cJSON *provider, const cJSON *trip)
{
	cJSON *query = one_argument("response_type", "code");
	char *url;

	cJSON_AddStringToObject(query, "client_id", options.oidc_client_id);
	cJSON_AddStringToObject(query, "scope", "openid");
	add_text(query, "redirect_uri", redirect_uri());
	add_text(query, "state", derive(trip, "state "));
	add_text(query, "nonce", derive(trip, "nonce "));
	add_text(query, "code_challenge", derive(trip, ""));
	cJSON_AddStringToObject(query, "code_challenge_method", "S256");
	url = url_with_query(json_text(provider, "authorization_endpoint"), query);
	cJSON_Delete(query);
	return url;
}

static Reply
start_trip(Visit *visit, const cJSON *provider)
{
	cJSON *trip = one_argument("next", safe_next(visit_field(visit, "next")));
	char *url;
	char *text;
	char *cookie;
	Reply reply;

	add_text(trip, "verifier", random_text());
	cJSON_AddStringToObject(trip, "invitation",
							visit_field(visit, "invitation"));
	url = authorization_url(provider, trip);
	text = json_print(trip);
	cookie = to_base64url(text, strlen(text));
	if (strlen(cookie) > MAX_TRIP_BYTES)
		reply = error_page(visit, MHD_HTTP_BAD_REQUEST,
						   "the address that led here is too long to keep",
						   "Sign in on the start page first, and then "
						   "connect your assistant again.");
	else
	{
		set_cookie(visit, TRIP_COOKIE, cookie, TRIP_SECONDS);
		reply = redirect_to(visit, url);
	}
	free(cookie);
	free(text);
	free(url);
	return reply;
}

Reply
go_to_provider(Visit *visit)
{
	char *problem = NULL;
	cJSON *provider;
	Reply reply;

	if (options.oidc_issuer == NULL)
		return refuse_without_provider(visit);
	provider = discover_provider(&problem);
	reply = provider
				? start_trip(visit, provider)
				: error_page(visit, MHD_HTTP_BAD_GATEWAY, problem, TRY_AGAIN);
	cJSON_Delete(provider);
	free(problem);
	return reply;
}

/* The browser's trip, if the provider's answer belongs to it. */
static cJSON *
trip_answered(const Visit *visit)
{
	cJSON *trip = json_from_base64url(visit_cookie(visit, TRIP_COOKIE));
	char *state = json_text(trip, "verifier") ? derive(trip, "state ") : NULL;
	bool belongs = is_equal(state, visit_field(visit, "state"));

	free(state);
	if (belongs)
		return trip;
	cJSON_Delete(trip);
	return NULL;
}

static char *
problem_in_answer(const Visit *visit, const cJSON *provider)
{
	const char *error = visit_field(visit, "error");
	const char *issuer = visit_field(visit, "iss");
	const cJSON *names_itself =
		json_get(provider, "authorization_response_iss_parameter_supported");

	/* RFC 9207 */
	if ((issuer != NULL || cJSON_IsTrue(names_itself)) &&
		!is_equal(issuer, json_text(provider, "issuer")))
		return format("the answer is not from the company's provider");
	if (error != NULL || visit_field(visit, "code") == NULL)
		return format("the provider did not sign you in: %s",
					  is_error_code(error) ? error : "it gave no code");
	return NULL;
}

/* The claims of whoever signed in at the provider; or NULL, with a problem. */
static cJSON *
claims_of_trip(const Visit *visit, const cJSON *trip, char **problem)
{
	cJSON *provider = discover_provider(problem);
	char *nonce = derive(trip, "nonce ");
	char *uri = redirect_uri();
	cJSON *claims = NULL;

	if (provider != NULL)
		*problem = problem_in_answer(visit, provider);
	if (*problem == NULL)
		claims = redeem_code(provider, visit_field(visit, "code"), uri,
							 json_text(trip, "verifier"), nonce, problem);
	free(uri);
	free(nonce);
	cJSON_Delete(provider);
	return claims;
}

static Reply
sign_in_as(Visit *visit, const cJSON *claims, const cJSON *trip)
{
	cJSON *arguments = one_argument("address", client_address(visit->request));

	cJSON_AddStringToObject(arguments, "issuer", json_text(claims, "iss"));
	cJSON_AddStringToObject(arguments, "subject", json_text(claims, "sub"));
	cJSON_AddStringToObject(arguments, "nonce", json_text(claims, "nonce"));
	cJSON_AddStringToObject(arguments, "invitation",
							json_text(trip, "invitation"));
	return finish_sign_in(
		visit,
		portal_call(visit->request, "portal_sign_in_with_identity", arguments),
		json_text(trip, "next"));
}

static Reply
refuse_sign_on(Visit *visit, const char *problem)
{
	cJSON *arguments = one_argument("address", client_address(visit->request));

	cJSON_AddStringToObject(arguments, "reason", problem);
	cJSON_Delete(
		portal_call(visit->request, "portal_sign_on_failed", arguments));
	return error_page(visit, MHD_HTTP_FORBIDDEN, problem, TRY_AGAIN);
}

/* A stray answer leaves the cookie alone: the right one may be yet to come. */
static Reply
end_trip(Visit *visit)
{
	cJSON *trip = trip_answered(visit);
	char *problem = NULL;
	cJSON *claims;
	Reply reply;

	if (trip == NULL)
		return refuse_sign_on(
			visit, "this sign-in was not started in this browser, or is over");
	clear_cookie(visit, TRIP_COOKIE);
	claims = claims_of_trip(visit, trip, &problem);
	reply = claims ? sign_in_as(visit, claims, trip)
				   : refuse_sign_on(visit, problem);
	cJSON_Delete(claims);
	cJSON_Delete(trip);
	free(problem);
	return reply;
}

/*
 * A failure costs an audit row and perhaps a request to the provider, so it is
 * throttled.  That is by address alone, and apart from agents' logins.
 */
Reply
return_from_provider(Visit *visit)
{
	uint64_t origin = hash_bytes(hash_client_address(visit->request),
								 TRIP_COOKIE, sizeof(TRIP_COOKIE));
	Attempt attempt;
	char *no_name;
	int wait;
	Reply reply;

	if (options.oidc_issuer == NULL)
		return refuse_without_provider(visit);
	no_name = random_text();
	wait = throttle_begin(&attempt, origin, no_name);
	free(no_name);
	if (wait > 0)
		return error_page(visit, MHD_HTTP_TOO_MANY_REQUESTS,
						  "too many sign-ins from your address have failed",
						  "Wait a minute, and sign in again.");
	reply = end_trip(visit);
	throttle_end(&attempt, reply.status == MHD_HTTP_SEE_OTHER ? LOGIN_UNDECIDED
															  : LOGIN_REFUSED);
	return reply;
}
