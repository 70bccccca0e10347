/*
 * login.c
 *		From a request's bearer token to a connection of that agent.
 *
 * throttle.c says whether the token may be tried, pool.c lends a link for it,
 * and db/link.c has PostgreSQL check it.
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

/* "name:password", or NULL. */
static const char *
bearer_token(const HttpRequest *request)
{
	const char *credentials = header(request, MHD_HTTP_HEADER_AUTHORIZATION);
	const char *token;
	const char *colon;

	if (credentials == NULL || strncasecmp(credentials, "Bearer ", 7) != 0)
		return NULL;
	token = credentials + 7 + strspn(credentials + 7, " ");
	colon = strchr(token, ':');

	/* libpq would fill in an empty part from our own environment. */
	return colon != NULL && colon != token && colon[1] != '\0' ? token : NULL;
}

static Reply
refuse_for_now(int retry_after)
{
	char *text = failure(
		SQLSTATE_LOGIN_REFUSED, "too many failed logins from this address",
		"Check the token, and try again after retry_after seconds.");
	cJSON *envelope = cJSON_Parse(text);

	cJSON_AddNumberToObject(json_get(envelope, "error"), "retry_after",
							retry_after);
	free(text);
	return reply_with(json_print(envelope), false);
}

static Reply
log_in(const char *token, bool is_familiar, Link **link)
{
	char *problem;

	*link = pool_take(token);
	if (*link == NULL)
		return refuse(MHD_HTTP_SERVICE_UNAVAILABLE,
					  "every connection to the database is busy",
					  "Try again in a moment.");
	(*link)->is_agent |= is_familiar;
	problem = link_open(*link, STANDBY);
	if (problem == NULL)
		return (Reply){0};
	pool_return(*link);
	return reply_with(problem, false);
}

/* On success the status is 0, and pool_return(caller->link) must follow. */
Reply
begin_as_agent(const HttpRequest *request, Caller *caller)
{
	const char *token = bearer_token(request);
	double start = monotonic_seconds();
	Attempt attempt;
	int retry_after;
	Reply reply;

	if (token == NULL)
		return refuse(
			MHD_HTTP_UNAUTHORIZED, "the request has no bearer token",
			"Send the header Authorization: Bearer <agent>:<password>.");
	retry_after =
		throttle_begin(&attempt, hash_client_address(request), token);
	if (retry_after > 0)
	{
		sleep(THROTTLED_SECONDS);
		return refuse_for_now(retry_after);
	}

	*caller = (Caller){NULL, header(request, SESSION_HEADER),
					   header(request, SIGNATURE_HEADER), client_has_left,
					   request->client};
	reply = log_in(token, attempt.is_familiar, &caller->link);
	if (reply.status == MHD_HTTP_UNAUTHORIZED)
	{
		double past = fmod(monotonic_seconds() - start, REFUSAL_SECONDS);

		usleep((useconds_t) ((REFUSAL_SECONDS - past) * 1e6));
		throttle_end(&attempt, LOGIN_REFUSED);
	}
	else
		throttle_end(&attempt,
					 reply.status == 0 ? LOGIN_ACCEPTED : LOGIN_UNDECIDED);
	return reply;
}
