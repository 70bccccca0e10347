/*
 * login.c
 *		From a request's bearer token to a connection of that agent.
 *
 * throttle.c says whether the token may be tried, pool.c lends a link for it,
 * and db/link.c has PostgreSQL check it.  A token without a colon is not an
 * agent's; with --public-url it goes to person.c.
 */
#include <math.h>
#include <strings.h>
#include <unistd.h>

#include "program/http/server.h"

/*
 * A right password takes longer to refuse than a wrong one, so refusals leave
 * only at whole multiples of this time.
 */
#define REFUSAL_SECONDS 0.25

/*
 * A throttled client that shares its address with an agent still learns that
 * its guess is not that agent's token.  This holds up each such guess.
 */
#define THROTTLED_SECONDS 1

const char *
bearer_token(const HttpRequest *request)
{
	const char *credentials = header(request, MHD_HTTP_HEADER_AUTHORIZATION);

	if (credentials == NULL || strncasecmp(credentials, "Bearer ", 7) != 0)
		return NULL;
	return credentials + 7 + strspn(credentials + 7, " ");
}

/* libpq would fill in an empty part from our own environment. */
bool
has_name_and_password(const char *token)
{
	const char *colon = token ? strchr(token, ':') : NULL;

	return colon != NULL && colon != token && colon[1] != '\0';
}

static Reply
refuse_for_now(int retry_after)
{
	return reply_with(
		failure_for_now(
			SQLSTATE_LOGIN_REFUSED, "too many failed logins from this address",
			"Check the token, and try again after retry_after seconds.",
			retry_after),
		false);
}

static Reply
log_in(const char *token, bool is_familiar, void *context)
{
	Link **link = context;
	Claim claim = {FOR_AGENT, hash_bytes(HASH_START, token, strlen(token)),
				   token};
	char *problem = pool_take(&claim, link);

	if (problem != NULL)
		return reply_with(problem, false);
	(*link)->is_agent |= is_familiar;
	problem = link_open(*link, STANDBY);
	if (problem == NULL)
		return (Reply){0};
	pool_return(*link);
	return reply_with(problem, false);
}

/* Has "use" log in with the token, unless the throttle forbids it. */
Reply
try_token(const HttpRequest *request, const char *token, TokenUse use,
		  void *context)
{
	double start = monotonic_seconds();
	Attempt attempt;
	int retry_after;
	Reply reply;

	retry_after =
		throttle_begin(&attempt, hash_client_address(request), token);
	if (retry_after > 0)
	{
		sleep(THROTTLED_SECONDS);
		return refuse_for_now(retry_after);
	}

	reply = use(token, attempt.is_familiar, context);
	if (reply.status == MHD_HTTP_UNAUTHORIZED)
	{
		double past = fmod(monotonic_seconds() - start, REFUSAL_SECONDS);

		usleep((useconds_t) ((REFUSAL_SECONDS - past) * 1e6));
		throttle_end(&attempt, LOGIN_REFUSED);
	}
	else
		throttle_end(&attempt, reply.status < MHD_HTTP_BAD_REQUEST
								   ? LOGIN_ACCEPTED
								   : LOGIN_UNDECIDED);
	return reply;
}

/* On success the status is 0, and end_calls() must follow. */
Reply
begin_calls(const HttpRequest *request, Caller *caller)
{
	const char *token = bearer_token(request);

	*caller = (Caller){.session = header(request, SESSION_HEADER),
					   .signature = header(request, SIGNATURE_HEADER),
					   .has_cancelled = client_has_left,
					   .context = request->client};
	if (has_name_and_password(token))
		return try_token(request, token, log_in, &caller->link);
	if (options.public_url != NULL)
		return begin_with_token(request, token, caller);
	return refuse(MHD_HTTP_UNAUTHORIZED, "the request has no bearer token",
				  "Send the header Authorization: Bearer <agent>:<password>.");
}

/* Returns the reply, or else a refusal that must take its place. */
Reply
end_calls(Caller *caller, Reply reply)
{
	if (caller->person != NULL)
		return end_with_token(caller->person, reply);
	pool_return(caller->link);
	return reply;
}
