/*
 * endpoints.c
 *		/token, /revoke and /register: what a client calls without a browser.
 *
 * The database's refusals have OAuth's word for them in "oauth".  Any other
 * failure is ours, and must not make a client throw away its tokens.
 */
#include <strings.h>

#include "program/signin/oauth.h"

/* RFC 6749 allows a description only printable ASCII, without " and \. */
static char *
describe(const char *message, const char *hint)
{
	char *text = format("%s. %s", message, hint ? hint : "");

	for (char *c = text; *c != '\0'; c++)
		if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
			*c = '\'';
	return text;
}

static cJSON *
error_of(const char *word, const char *message, const char *hint)
{
	cJSON *error = one_argument("error", word);
	char *description = describe(message, hint);

	cJSON_AddStringToObject(error, "error_description", description);
	free(description);
	return error;
}

/* From an error of the database's oauth_error() to OAuth's form of it. */
cJSON *
oauth_error(const cJSON *error)
{
	return error_of(json_text(error, "oauth"), json_text(error, "message"),
					json_text(error, "hint"));
}

static Reply
refuse_as(const char *word, const char *message, const char *hint)
{
	Reply reply = {MHD_HTTP_BAD_REQUEST,
				   json_print(error_of(word, message, hint))};

	if (is_equal(word, "invalid_client"))
	{
		reply.status = MHD_HTTP_UNAUTHORIZED;
		reply_add_header(&reply, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
						 "Basic realm=\"ai_gateway\"");
	}
	else if (is_equal(word, "temporarily_unavailable"))
	{
		reply.status = MHD_HTTP_TOO_MANY_REQUESTS;
		reply_add_header(&reply, MHD_HTTP_HEADER_RETRY_AFTER, "60");
	}
	return reply;
}

/* Frees the result. */
static Reply
reply_from(cJSON *result, int status)
{
	const cJSON *error = json_get(result, "error");
	Reply reply;

	if (error == NULL)
		reply = (Reply){status, cJSON_PrintUnformatted(result)};
	else if (json_text(error, "oauth") != NULL)
		reply =
			refuse_as(json_text(error, "oauth"), json_text(error, "message"),
					  json_text(error, "hint"));
	else
		reply = (Reply){MHD_HTTP_SERVICE_UNAVAILABLE,
						json_print(error_of("temporarily_unavailable",
											json_text(error, "message"),
											json_text(error, "hint")))};
	reply_add_header(&reply, MHD_HTTP_HEADER_PRAGMA, "no-cache");
	cJSON_Delete(result);
	return reply;
}

/* Whether the field has this value now: it must not have had another. */
static bool
settle_field(Visit *visit, const char *name, char *escaped)
{
	const char *given = visit_field(visit, name);

	if (escaped == NULL || MHD_http_unescape(escaped) != strlen(escaped) ||
		!is_utf8(escaped))
		return false;
	if (given == NULL)
		cJSON_AddStringToObject(visit->fields, name, escaped);
	return given == NULL || is_equal(given, escaped);
}

/* Puts the client's id and secret among the fields, if they are in a header. */
static bool
take_basic_credentials(Visit *visit)
{
	const char *credentials =
		header(visit->request, MHD_HTTP_HEADER_AUTHORIZATION);
	char *secret = NULL;
	char *id;
	bool is_sound;

	if (credentials == NULL || strncasecmp(credentials, "Basic ", 6) != 0)
		return true;
	id = MHD_basic_auth_get_username_password(visit->request->connection,
											  &secret);
	is_sound = settle_field(visit, "client_id", id) &&
			   settle_field(visit, "client_secret", secret);
	MHD_free(id);
	MHD_free(secret);
	return is_sound;
}

/* The status is 0 if the fields may go to the database. */
static Reply
check_client_request(Visit *visit)
{
	/* A URL ends up in the logs of proxies. */
	if (MHD_get_connection_values(visit->request->connection,
								  MHD_GET_ARGUMENT_KIND, NULL, NULL) > 0)
		return refuse_as("invalid_request", "the URL has a query",
						 "Send a form, in the body of the request.");
	if (!take_basic_credentials(visit))
		return refuse_as(
			"invalid_client",
			"the Authorization header is malformed, or disagrees with the form",
			"Send client_id and client_secret in one of them.");
	if (is_barred_client(visit_field(visit, "client_id")))
		return refuse_as(
			"invalid_client", "this client's domain is not allowed here",
			"The administrator can name it with --allow-client-domain.");
	return (Reply){0};
}

Reply
grant_tokens(Visit *visit)
{
	Reply reply = check_client_request(visit);

	if (reply.status != 0)
		return reply;
	return reply_from(portal_call(visit->request, "portal_grant_tokens",
								  oauth_arguments(visit)),
					  MHD_HTTP_OK);
}

Reply
revoke_token(Visit *visit)
{
	Reply reply = check_client_request(visit);
	cJSON *arguments;

	if (reply.status != 0)
		return reply;
	arguments = oauth_arguments(visit);
	cJSON_DeleteItemFromObject(arguments, "audience");
	return reply_from(
		portal_call(visit->request, "portal_revoke_token", arguments),
		MHD_HTTP_OK);
}

Reply
register_client(Visit *visit)
{
	const HttpRequest *request = visit->request;
	const char *problem;
	cJSON *arguments =
		metadata_arguments(request, request->body, request->length, &problem);

	if (arguments == NULL)
		return refuse_as(
			"invalid_client_metadata", problem,
			"Send a JSON object with client_name and redirect_uris.");
	return reply_from(
		portal_call(request, "portal_register_client", arguments),
		MHD_HTTP_CREATED);
}

/* For a function that keeps a client's metadata; or NULL, and a problem. */
cJSON *
metadata_arguments(const HttpRequest *request, const char *text, size_t length,
				   const char **problem)
{
	cJSON *metadata;
	cJSON *arguments;

	*problem = "the metadata is longer than 16 KiB";
	if (length > MAX_METADATA_BYTES ||
		(metadata = json_parse(text, length, problem)) == NULL)
		return NULL;
	if (!cJSON_IsObject(metadata))
	{
		*problem = "the metadata is not a JSON object";
		cJSON_Delete(metadata);
		return NULL;
	}
	arguments = one_argument("address", client_address(request));
	cJSON_AddItemToObject(arguments, "metadata", metadata);
	return arguments;
}
