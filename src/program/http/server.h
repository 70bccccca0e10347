/*
 * server.h
 *		What the parts of "ai-gateway serve" share.
 */
#ifndef AIG_SERVER_H
#define AIG_SERVER_H

#include <microhttpd.h>

#include "program/db/database.h"

#define OPENAPI_PATH "/api/ai/openapi.json"
#define HEALTH_PATH "/api/ai/health"
#define SESSION_HEADER "X-AI-Session"
#define SIGNATURE_HEADER "X-AI-Signature"

typedef struct Client Client;

typedef struct HttpRequest
{
	struct MHD_Connection *connection;
	Client *client;
	const char *method;
	const char *path;
	char *body;
	size_t length;
	bool has_nul; /* in its URL, where it would cut a name or value short */
	bool is_admitted; /* so its reply is waited for when we stop */
} HttpRequest;

/* The server takes its texts. */
typedef struct Reply
{
	int status;
	char *body;		  /* may be NULL */
	const char *type; /* NULL for JSON */
	const char *header;
	char *header_value;
} Reply;

typedef struct Route
{
	const char *method;
	const char *path;	 /* at most one {part} */
	const char *tool;	 /* NULL if the body names it */
	const char *part_as; /* the argument that the part is */
	const char *query;	 /* the parameters to document, with blanks between */
	const char *summary;
	bool has_etag;
	const char *body; /* the members to document, each as "name:type" */
} Route;

/* server.c */
extern const char *header(const HttpRequest *request, const char *name);
extern Reply refuse(int status, const char *message, const char *hint);
extern Reply begin_as_agent(const HttpRequest *request, Caller *caller);

/* clients.c */
extern void clients_notify(void *unused, struct MHD_Connection *connection,
						   void **context,
						   enum MHD_ConnectionNotificationCode event);
extern void client_set_busy(Client *client, bool busy);
extern void client_name_call(Client *client, char *name);
extern bool client_has_cancelled(void *client);
extern bool client_has_left(void *client);
extern void clients_cancel(const char *name);
extern void clients_sweep(bool cancel_all);

/* pool.c */
extern Link *pool_take(const char *token);
extern void pool_return(Link *link);
extern void pool_sweep(bool all);

/* mcp_route.c, api.c, openapi.c */
extern Reply serve_mcp(const HttpRequest *request);
extern Reply serve_api(const HttpRequest *request);
extern Reply reply_with(char *envelope, bool names_a_thing);
extern const Route routes[];
extern char *openapi_document(void);

#endif /* AIG_SERVER_H */
