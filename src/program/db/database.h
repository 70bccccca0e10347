/*
 * database.h
 *		One agent's connection, and a call on it.
 */
#ifndef AIG_DATABASE_H
#define AIG_DATABASE_H

#include <libpq-fe.h>

#include "program/program.h"

#define SQLSTATE_UNAVAILABLE "08006"
#define SQLSTATE_LOGIN_REFUSED "28000"
#define SQLSTATE_NOT_INSTALLED "0A001"
#define SQLSTATE_READ_ONLY "25006"
#define SQLSTATE_SIZE 6

/* The values of error.cause. */
#define CAUSE_UNKNOWN_TOOL "unknown_tool"
#define CAUSE_INVALID_TOKEN "invalid_token"
#define CAUSE_ARGUMENT_TOO_LARGE "argument_too_large"

typedef enum Server
{
	STANDBY, /* or the primary, if there is none */
	PRIMARY,
	SERVERS
} Server;

/* Only a connection known to lead straight to a server gets a prepared call. */
typedef enum Preparation
{
	MAY_BE_POOLED,
	DIRECT,
	PREPARED
} Preparation;

/*
 * One agent's way to the database.  It connects when first used, and again
 * after the server has gone.
 */
typedef struct Link
{
	/* A remote client's; NULL to use the program's own environment. */
	char *user;
	char *password;
	bool is_agent;		/* they have been seen to be an agent's */
	bool wants_auditor; /* in the agent's place, for the metrics */
	bool is_portal;		/* our own login, used for remote clients */
	PGconn *connections[SERVERS];
	Preparation preparations[SERVERS];
} Link;

/* A request with a person's token; see http/person.c. */
typedef struct Person Person;
typedef struct ToolCall ToolCall;

/* On whose behalf calls are made. */
typedef struct Caller
{
	Link *link;
	const char *session;
	const char *signature; /* on the portal's link, a person's token */

	/* A person has no link.  This function borrows one for each call. */
	Person *person;
	char *(*call_for_person)(const struct Caller *caller, ToolCall *call);

	/* Asked now and then while a call runs; may be NULL. */
	bool (*has_cancelled)(void *context);
	void *context;
} Caller;

struct ToolCall
{
	const char *name;
	const char *text; /* the client's JSON, or NULL */
	const char *path; /* of the arguments in it, as an SQL array */
	cJSON *more;	  /* further arguments, or NULL; the call frees it */
	int max_bytes;	  /* 0 for the agent's own limit */

	/* Set on success, if the result has them and they are wanted. */
	bool wants_document;
	char *document;
	char *etag;

	/* For an export: where the CSV goes.  It is whole only on success. */
	FILE *file;
};

/* database.c */
extern char *call_tool(const Caller *caller, ToolCall *call);
extern char *call_function(const Caller *caller, Server wanted,
						   const char *function, const cJSON *arguments);

/* spool.c */
extern char *export_to_spool(const Caller *caller, ToolCall *call);
extern char *describe_caveats(const char *envelope);

/* link.c */
extern char *link_open(Link *link, Server server);
extern bool link_is_open(const Link *link);
extern void link_close(Link *link);
extern char *link_unavailable(const Link *link, const PGconn *connection,
							  const char *what);

/* envelope.c */
extern char *failure(const char *code, const char *message, const char *hint);
extern bool is_success(const char *envelope);
extern bool fails_with(const char *envelope, const char *field,
					   const char *prefix);
extern char *describe_failure(const char *envelope);

/* connection.c */
extern bool has_choice_of_hosts(void);
extern PGconn *connect_to(Server server, const char *user,
						  const char *password, const char *database);
extern void read_connection_sqlstate(const PGconn *connection,
									 char code[SQLSTATE_SIZE]);
extern bool server_is_up(void);
extern PGconn *connect_or_die(Server server);
extern void execute(PGconn *connection, const char *sql);
extern void begin_as_person(PGconn *connection, const char *begin);
extern PGconn *connect_as_person(const char *role, const char *action,
								 bool *is_administrator);
extern PGresult *query_or_die(PGconn *connection, const char *sql, int count,
							  const char *const *values);

#endif /* AIG_DATABASE_H */
