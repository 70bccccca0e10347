/*
 * pool.c
 *		Connections to the database, each for one token.
 *
 * PostgreSQL checks a token when a connection is opened for it.  That is then
 * lent only for the very same token, and for a short life, so a password that
 * has been changed behind our back soon stops working.
 */
#include <pthread.h>
#include <time.h>

#include "program/http/server.h"

#define WAIT_SECONDS 10
#define LIFE_SECONDS 60

typedef struct Slot
{
	Link link;	 /* must be first */
	char *token; /* NULL if the slot is empty */
	bool is_lent;
	time_t opened;
} Slot;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;
static Slot slots[MAX_POOL_SIZE];

/* Compares in a time that does not depend on where they differ. */
static bool
is_same_token(const char *kept, const char *given)
{
	size_t length = strlen(kept);
	int difference = length != strlen(given);

	for (size_t i = 0; given[i] != '\0'; i++)
		difference |= given[i] ^ kept[i % length];
	return difference == 0;
}

static void
empty(Slot *slot)
{
	link_close(&slot->link);
	free(slot->link.user);
	free(slot->token);
	*slot = (Slot){0};
}

/* An idle slot: one that has this token; else an empty one; else the oldest. */
static Slot *
choose(const char *token)
{
	Slot *best = NULL;

	for (Slot *slot = slots; slot < slots + options.pool_size; slot++)
	{
		if (slot->is_lent)
			continue;
		if (slot->token != NULL && is_same_token(slot->token, token))
			return slot;
		if (best == NULL || slot->opened < best->opened)
			best = slot;
	}
	if (best == NULL)
		return NULL;

	empty(best);
	best->token = format("%s", token);
	best->link.is_portal = is_equal(token, AS_PORTAL);
	if (!best->link.is_portal)
	{
		best->link.user = format("%.*s", (int) strcspn(token, ":"), token);
		best->link.password = strchr(best->token, ':') + 1;
	}
	best->opened = time(NULL);
	return best;
}

/* "token" is "name:password".  NULL if none came free in time. */
Link *
pool_take(const char *token)
{
	struct timespec deadline = {time(NULL) + WAIT_SECONDS, 0};
	Slot *slot;

	pthread_mutex_lock(&lock);
	while ((slot = choose(token)) == NULL &&
		   pthread_cond_timedwait(&returned, &lock, &deadline) == 0)
		;
	if (slot != NULL)
		slot->is_lent = true;
	pthread_mutex_unlock(&lock);
	return slot ? &slot->link : NULL;
}

static bool
is_old(const Slot *slot)
{
	return slot->opened + LIFE_SECONDS < time(NULL);
}

void
pool_return(Link *link)
{
	Slot *slot = (Slot *) link;

	pthread_mutex_lock(&lock);
	slot->is_lent = false;
	if (!link_is_open(link) || is_old(slot))
		empty(slot);
	pthread_mutex_unlock(&lock);
	pthread_cond_signal(&returned);
}

void
pool_sweep(bool all)
{
	pthread_mutex_lock(&lock);
	for (Slot *slot = slots; slot < slots + options.pool_size; slot++)
		if (!slot->is_lent && (all || is_old(slot)))
			empty(slot);
	pthread_mutex_unlock(&lock);
}
