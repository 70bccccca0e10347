/*
 * discovery.c
 *		What we tell a client that knows only our URL.
 *
 * We are both the resource, <public URL>/mcp, and its issuer, <public URL>.
 * Neither is ever taken from a request's Host.
 */
#include "program/signin/oauth.h"

static void
add_url(cJSON *object, const char *name, const char *path)
{
	char *url = format("%s%s", options.public_url, path);

	cJSON_AddStringToObject(object, name, url);
	free(url);
}

/* RFC 9728. */
Reply
describe_resource(Visit *visit)
{
	cJSON *metadata = one_argument("resource_name", "iDempiere AI gateway");

	cJSON_AddStringToObject(metadata, "resource", portal_resource());
	cJSON_AddItemToArray(
		cJSON_AddArrayToObject(metadata, "authorization_servers"),
		cJSON_CreateString(options.public_url));
	cJSON_AddRawToObject(metadata, "bearer_methods_supported", "[\"header\"]");
	return (Reply){MHD_HTTP_OK, json_print(metadata)};
}

/* RFC 8414.  There are no scopes: the person's role says what is allowed. */
Reply
describe_issuer(Visit *visit)
{
	const char *methods =
		"[\"none\",\"client_secret_basic\",\"client_secret_post\"]";
	cJSON *metadata = one_argument("issuer", options.public_url);

	add_url(metadata, "authorization_endpoint", AUTHORIZE_PATH);
	add_url(metadata, "token_endpoint", TOKEN_PATH);
	add_url(metadata, "revocation_endpoint", REVOKE_PATH);
	add_url(metadata, "registration_endpoint", REGISTER_PATH);
	cJSON_AddRawToObject(metadata, "response_types_supported", "[\"code\"]");
	cJSON_AddRawToObject(metadata, "response_modes_supported", "[\"query\"]");
	cJSON_AddRawToObject(metadata, "grant_types_supported",
						 "[\"authorization_code\",\"refresh_token\"]");
	cJSON_AddRawToObject(metadata, "code_challenge_methods_supported",
						 "[\"S256\"]");
	cJSON_AddRawToObject(metadata, "token_endpoint_auth_methods_supported",
						 methods);
	cJSON_AddRawToObject(
		metadata, "revocation_endpoint_auth_methods_supported", methods);
	cJSON_AddTrueToObject(metadata,
						  "authorization_response_iss_parameter_supported");

	/* A client that hears of documents does not go on to register. */
	cJSON_AddBoolToObject(metadata, "client_id_metadata_document_supported",
						  options.client_domains.count > 0);
	return (Reply){MHD_HTTP_OK, json_print(metadata)};
}

/* For a portal function: the request's fields, and the resource that we are. */
cJSON *
oauth_arguments(const Visit *visit)
{
	cJSON *arguments = cJSON_CreateObject();

	cJSON_AddItemToObject(arguments, "request",
						  cJSON_Duplicate(visit->fields, true));
	cJSON_AddStringToObject(arguments, "audience", portal_resource());
	return arguments;
}
