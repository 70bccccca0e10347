/*
 * metrics.c
 *		/metrics, for Prometheus.
 *
 * The figures are those of ai_gateway.metrics(), asked as the auditor whose
 * credentials came with the request, and then the pool's.  A scrape has its own
 * connection, since it is most wanted when the pool has none to spare.
 *
 * With a choice of hosts, counters come from the primary alone.  A standby's
 * lag behind, and Prometheus would take a step back for a restart from zero.
 */
#include <stdatomic.h>

#include "program/http/server.h"

#define MAX_SCRAPES 4
#define TEXT_FORMAT "text/plain; version=0.0.4; charset=utf-8"

#define ASK_FOR(arguments)                                                     \
	"SET LOCAL statement_timeout = '5s'; SELECT ai_gateway.metrics(" arguments \
	"), ai_gateway.audited_tenants() IS NULL"

static atomic_int scrapes;

typedef struct Scrape
{
	Link link;
	FILE *out;
	bool sees_all; /* the auditor is not confined */
} Scrape;

/* Returns NULL, or a failure's envelope.  "is_empty" may be NULL. */
static char *
copy_from(Scrape *scrape, Server server, const char *sql, bool *is_empty)
{
	char *problem = link_open(&scrape->link, server);
	PGconn *connection = scrape->link.connections[server];
	PGresult *result;

	if (problem != NULL)
		return problem;
	result = PQexec(connection, sql);
	if (PQresultStatus(result) == PGRES_TUPLES_OK)
	{
		fputs(PQgetvalue(result, 0, 0), scrape->out);
		scrape->sees_all = is_equal(PQgetvalue(result, 0, 1), "t");
		if (is_empty != NULL)
			*is_empty = PQgetlength(result, 0, 0) == 0;
	}
	else
	{
		const char *reason = PQerrorMessage(connection);

		say("the metrics could not be read: %.*s", (int) strcspn(reason, "\n"),
			reason);
		problem =
			failure(SQLSTATE_UNAVAILABLE, "the metrics could not be read",
					"The log of ai-gateway serve has the cause.");
	}
	PQclear(result);
	return problem;
}

static void
begin_family(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP ai_gateway_%s %s\n# TYPE ai_gateway_%s %s\n", name,
			help, name, type);
}

static void
write_single(FILE *out, const char *name, const char *type, const char *help,
			 long value)
{
	begin_family(out, name, type, help);
	fprintf(out, "ai_gateway_%s %ld\n", name, value);
}

static void
write_pool(FILE *out)
{
	PoolState pool = pool_state();

	write_single(out, "pool_size", "gauge",
				 "Connections that the pool can lend.", options.pool_size);
	write_single(out, "pool_busy", "gauge", "Connections that are lent.",
				 pool.busy);
	write_single(out, "pool_waiting", "gauge",
				 "Requests that wait for a connection.", pool.waiting);
	write_single(out, "pool_turned_away_total", "counter",
				 "Requests that got no connection.", pool.turned_away);
}

/* Either server is enough for an answer. */
static char *
copy_from_both(Scrape *scrape)
{
	char *of_primary = copy_from(scrape, PRIMARY, ASK_FOR(""), NULL);
	char *of_standby;
	bool has_no_standby = true;

	if (of_primary && fails_with(of_primary, "code", SQLSTATE_LOGIN_REFUSED))
		return of_primary;
	of_standby = copy_from(scrape, STANDBY, ASK_FOR("standby_only => true"),
						   &has_no_standby);
	if (scrape->sees_all)
	{
		begin_family(scrape->out, "database_up", "gauge",
					 "Whether a server of this kind answered.");
		fprintf(
			scrape->out,
			"ai_gateway_database_up{server=\"primary\"} %d\nai_gateway_database_up{server=\"standby\"} %d\n",
			of_primary == NULL, !has_no_standby);
		free(of_primary);
		of_primary = NULL;
	}
	free(of_standby);
	return of_primary;
}

static Reply
scrape_as(const char *token, bool is_familiar, void *unused)
{
	Scrape scrape = {
		.link = {.user = format("%.*s", (int) strcspn(token, ":"), token),
				 .password = strchr(token, ':') + 1,
				 .wants_auditor = true,
				 .is_agent = is_familiar}};
	Reply reply = {MHD_HTTP_OK, .type = TEXT_FORMAT};
	size_t length;
	char *problem;

	scrape.out = open_memstream(&reply.body, &length);
	if (scrape.out == NULL)
		die("out of memory");
	if (++scrapes > MAX_SCRAPES)
		problem = failure_for_now("53400", "too many scrapes are running",
								  "Try again in a moment.", 1);
	else if (has_choice_of_hosts())
		problem = copy_from_both(&scrape);
	else
		problem = copy_from(&scrape, STANDBY, ASK_FOR(""), NULL);
	link_close(&scrape.link);
	free(scrape.link.user);
	scrapes--;

	if (scrape.sees_all)
		write_pool(scrape.out);
	fclose(scrape.out);
	if (problem == NULL)
		return reply;
	reply_free(reply);
	return reply_with(problem, false);
}

/* As "name:password", from either kind of Authorization header; or NULL. */
static char *
read_credentials(const HttpRequest *request)
{
	char *password = NULL;
	char *name =
		MHD_basic_auth_get_username_password(request->connection, &password);
	const char *bearer = bearer_token(request);
	char *token = name && password ? format("%s:%s", name, password)
				  : bearer		   ? format("%s", bearer)
								   : NULL;

	MHD_free(name);
	MHD_free(password);
	return token;
}

Reply
serve_metrics(const HttpRequest *request)
{
	char *token;
	Reply reply;

	if (!is_equal(request->method, "GET") &&
		!is_equal(request->method, "HEAD"))
		return reply_with_header(refuse(MHD_HTTP_METHOD_NOT_ALLOWED,
										"the metrics can only be read",
										"Use GET."),
								 MHD_HTTP_HEADER_ALLOW, "GET, HEAD");

	token = read_credentials(request);
	if (has_name_and_password(token))
		reply = try_token(request, token, scrape_as, NULL);
	else
		reply = refuse(
			MHD_HTTP_UNAUTHORIZED, "the request has no auditor's credentials",
			"Send the name and password of a member of ai_gateway_auditor, by Basic authentication or as Authorization: Bearer <name>:<password>.");
	free(token);
	return reply;
}
