/*
 * linger.c
 *		Closing a connection so that the client can still read our reply.
 *
 * A request that is too long is refused before all of it has arrived.  Closing
 * a socket with unread input resets the connection, and a client that is still
 * sending then gets an error in place of the refusal.  So we keep the socket
 * open, and discard what comes, until the client has closed its end.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

#include "program/http/server.h"

/* Beyond so many, a socket is closed at once. */
#define MAX_LINGERING 128

static atomic_int lingering;

/* Reads some of what has come; false once no more can. */
static bool
discard_input(int socket)
{
	char unwanted[16384];
	ssize_t length = recv(socket, unwanted, sizeof(unwanted), MSG_DONTWAIT);

	return length > 0 || (length < 0 && errno == EAGAIN);
}

/* A thread, which frees its argument. */
static void *
await_close(void *argument)
{
	struct pollfd *input = argument;
	double deadline = monotonic_seconds() + options.client_timeout;

	while (discard_input(input->fd) && monotonic_seconds() < deadline)
		poll(input, 1, 1000);
	close(input->fd);
	free(input);
	lingering--;
	return NULL;
}

/* Called by one thread only, just before libmicrohttpd closes the socket. */
void
linger_on(int socket)
{
	struct pollfd *input;
	pthread_t thread;

	if (lingering >= MAX_LINGERING || !discard_input(socket))
		return;
	input = allocate(sizeof(struct pollfd));
	*input = (struct pollfd){dup(socket), POLLIN, 0};
	lingering++;
	if (pthread_create(&thread, NULL, await_close, input) == 0)
		pthread_detach(thread);
	else
	{
		close(input->fd);
		free(input);
		lingering--;
	}
}
