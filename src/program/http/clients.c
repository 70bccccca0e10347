/*
 * clients.c
 *		The open HTTP connections: their deadlines, and cancelling their calls.
 *
 * libmicrohttpd's timeout starts again with every byte, so a slow client could
 * keep its thread for ever.  Here it has so long to send a whole request, and
 * as long again to take the reply.
 */
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <time.h>

#include "program/http/server.h"

struct Client
{
	LIST_ENTRY(Client) entries;
	int socket;
	time_t deadline; /* 0 while we are working for it */
	char *call;		 /* by which another connection can cancel it */
	atomic_bool cancelled;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, Client) clients;

void
client_set_busy(Client *client, bool busy)
{
	pthread_mutex_lock(&lock);
	client->deadline = busy ? 0 : time(NULL) + options.client_timeout;
	client->cancelled = false;
	free(client->call);
	client->call = NULL;
	pthread_mutex_unlock(&lock);
}

void
clients_notify(void *unused, struct MHD_Connection *connection, void **context,
			   enum MHD_ConnectionNotificationCode event)
{
	Client *client = *context;

	if (event == MHD_CONNECTION_NOTIFY_CLOSED)
		linger_on(client->socket);
	pthread_mutex_lock(&lock);
	if (event == MHD_CONNECTION_NOTIFY_STARTED)
	{
		*context = client = allocate(sizeof(Client));
		client->socket = MHD_get_connection_info(
							 connection, MHD_CONNECTION_INFO_CONNECTION_FD)
							 ->connect_fd;
		client->deadline = time(NULL) + options.client_timeout;
		LIST_INSERT_HEAD(&clients, client, entries);
	}
	else
	{
		LIST_REMOVE(client, entries);
		free(client);
	}
	pthread_mutex_unlock(&lock);
}

/* Lets clients_cancel() find the running call.  The name is freed with it. */
void
client_name_call(Client *client, char *name)
{
	pthread_mutex_lock(&lock);
	client->call = name;
	pthread_mutex_unlock(&lock);
}

bool
client_has_cancelled(void *client)
{
	return ((Client *) client)->cancelled;
}

bool
client_has_left(void *client)
{
	struct pollfd socket = {((Client *) client)->socket, POLLRDHUP, 0};

	return client_has_cancelled(client) || poll(&socket, 1, 0) > 0;
}

void
clients_cancel(const char *name)
{
	Client *client;

	pthread_mutex_lock(&lock);
	LIST_FOREACH(client, &clients, entries)
	{
		if (is_equal(client->call, name))
			client->cancelled = true;
	}
	pthread_mutex_unlock(&lock);
}

/* Cuts off the clients that are past their deadline. */
void
clients_sweep(bool cancel_all)
{
	Client *client;

	pthread_mutex_lock(&lock);
	LIST_FOREACH(client, &clients, entries)
	{
		if (cancel_all)
			client->cancelled = true;
		if (client->deadline != 0 && client->deadline < time(NULL))
			shutdown(client->socket, SHUT_RDWR);
	}
	pthread_mutex_unlock(&lock);
}
