/*
 * status.c
 *		From a call's result to the status of the HTTP reply.
 */
#include "program/http/server.h"

/* The first row that fits gives the status; if none does, it is 400. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a few rows */
static const struct Status
{
	const char *code; /* an SQLSTATE, or its class */
	int status;
	const char *cause;	/* NULL for any */
	bool is_about_path; /* fits only if the URL's path names a thing */
} statuses[] = {
	{SQLSTATE_LOGIN_REFUSED, MHD_HTTP_UNAUTHORIZED},
	/* insufficient_privilege */
	{"42501", MHD_HTTP_FORBIDDEN},
	/* undefined_function */
	{"42883", MHD_HTTP_NOT_FOUND, CAUSE_UNKNOWN_TOOL},
	/* undefined_table, undefined_object, no_data_found */
	{"42P01", MHD_HTTP_NOT_FOUND, .is_about_path = true},
	{"42704", MHD_HTTP_NOT_FOUND, .is_about_path = true},
	{"P0002", MHD_HTTP_NOT_FOUND, .is_about_path = true},
	/* program_limit_exceeded */
	{"54000", MHD_HTTP_CONTENT_TOO_LARGE, CAUSE_ARGUMENT_TOO_LARGE},
	/* internal_error */
	{"XX", MHD_HTTP_INTERNAL_SERVER_ERROR},
	{SQLSTATE_UNAVAILABLE, MHD_HTTP_SERVICE_UNAVAILABLE},
	{SQLSTATE_NOT_INSTALLED, MHD_HTTP_SERVICE_UNAVAILABLE},
	{SQLSTATE_READ_ONLY, MHD_HTTP_SERVICE_UNAVAILABLE},
	/* disk_full: the audit's journal cannot be written */
	{"53100", MHD_HTTP_SERVICE_UNAVAILABLE},
	/* cannot_connect_now: a standby is too far behind */
	{"57P03", MHD_HTTP_SERVICE_UNAVAILABLE},
};

static int
status_of(const cJSON *error, bool path_names_a_thing)
{
	for (const struct Status *row = statuses;
		 row < statuses + lengthof(statuses); row++)
		if (starts_with(json_text(error, "code"), row->code) &&
			(!row->cause || is_equal(json_text(error, "cause"), row->cause)) &&
			(!row->is_about_path || path_names_a_thing))
			return row->status;
	return MHD_HTTP_BAD_REQUEST;
}

/* The envelope becomes the reply's body. */
Reply
reply_with(char *envelope, bool path_names_a_thing)
{
	Reply reply = {MHD_HTTP_OK, envelope};
	cJSON *parsed;
	const cJSON *wait;

	if (is_success(envelope))
		return reply;
	parsed = cJSON_Parse(envelope);
	wait = json_get(json_get(parsed, "error"), "retry_after");
	if (wait != NULL)
	{
		char seconds[16];

		snprintf(seconds, sizeof(seconds), "%d", wait->valueint);
		reply.status = MHD_HTTP_TOO_MANY_REQUESTS;
		reply_add_header(&reply, MHD_HTTP_HEADER_RETRY_AFTER, seconds);
	}
	else
		reply.status =
			status_of(json_get(parsed, "error"), path_names_a_thing);
	cJSON_Delete(parsed);
	return reply;
}

/* For a request that we turn down ourselves, without calling a tool. */
Reply
refuse(int status, const char *message, const char *hint)
{
	const char *code =
		status == MHD_HTTP_UNAUTHORIZED ? SQLSTATE_LOGIN_REFUSED : "08P01";

	return (Reply){status, failure(code, message, hint)};
}

/* The value is copied.  A name may be added more than once. */
void
reply_add_header(Reply *reply, const char *name, const char *value)
{
	Header **end = &reply->headers;

	while (*end != NULL)
		end = &(*end)->next;
	*end = allocate(sizeof(Header));
	**end = (Header){NULL, name, format("%s", value)};
}

Reply
reply_with_header(Reply reply, const char *name, const char *value)
{
	reply_add_header(&reply, name, value);
	return reply;
}

void
reply_free(Reply reply)
{
	free(reply.body);
	if (reply.download != NULL)
		download_free(reply.download);
	while (reply.headers != NULL)
	{
		Header *first = reply.headers;

		reply.headers = first->next;
		free(first->value);
		free(first);
	}
}

/* An envelope that reply_with() turns into a 429. */
char *
failure_for_now(const char *code, const char *message, const char *hint,
				int retry_after)
{
	char *text = failure(code, message, hint);
	cJSON *envelope = cJSON_Parse(text);

	cJSON_AddNumberToObject(json_get(envelope, "error"), "retry_after",
							retry_after);
	free(text);
	return json_print(envelope);
}
