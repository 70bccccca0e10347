/*
 * throttle.c
 *		How often a client may fail to log in.
 *
 * Failures are counted against the client's address, and against that address
 * together with the name that was tried.  They are never counted against a
 * name alone, which would let anyone lock an agent out.  Many clients can
 * share an address, as behind a proxy.  So a token that has logged in from an
 * address is "familiar" there, and is let through until it fails.
 *
 * A count is a leaky bucket: each failure adds one, and it drains at a steady
 * rate.  Attempts under way take up room in it too, so that guesses cannot get
 * past the limit by coming at once.
 *
 * Both tables have a fixed size, and hold hashes.  Two keys with one hash
 * would share a limit; PostgreSQL still checks every password.
 */
#include <math.h>
#include <pthread.h>
#include <sys/param.h>

#include "program/http/server.h"

/* Far more than the two that each of the server's connections can be using. */
#define BUCKETS 4096
#define FAMILIAR_TOKENS 1024

/* PostgreSQL ignores the rest of a longer name. */
#define NAME_BYTES 63

typedef struct Limit
{
	int failures;		  /* in a row */
	double drain_seconds; /* for each */
} Limit;

static const Limit limits[LOGIN_LIMITS] = {
	[BY_ADDRESS] = {60, 1},
	[BY_ADDRESS_AND_NAME] = {10, 6},
};

struct Bucket
{
	uint64_t key;
	double empty_at; /* the time by which its failures have drained */
	int under_way;
};

typedef struct Familiar
{
	uint64_t key; /* 0 if the entry is free */
	double last_used;
} Familiar;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t attempt_ended = PTHREAD_COND_INITIALIZER;
static Bucket buckets[BUCKETS];
static Familiar familiar[FAMILIAR_TOKENS];

/* The key's bucket; else the emptiest that is not in use, given to the key. */
static Bucket *
find_bucket(uint64_t key)
{
	Bucket *spare = buckets;

	for (Bucket *bucket = buckets; bucket < buckets + BUCKETS; bucket++)
	{
		if (bucket->key == key)
			return bucket;
		if (spare->under_way > 0 ||
			(bucket->under_way == 0 && bucket->empty_at < spare->empty_at))
			spare = bucket;
	}
	*spare = (Bucket){key};
	return spare;
}

/* The key's entry; else the one that has been unused for longest. */
static Familiar *
find_familiar(uint64_t key)
{
	Familiar *oldest = familiar;

	for (Familiar *each = familiar; each < familiar + FAMILIAR_TOKENS; each++)
	{
		if (each->key == key)
			return each;
		if (each->last_used < oldest->last_used)
			oldest = each;
	}
	return oldest;
}

/* Until the bucket has room for so many more failures; 0 if it has now. */
static double
seconds_until_room(const Bucket *bucket, const Limit *limit, int failures)
{
	double to_drain = MAX(bucket->empty_at - monotonic_seconds(), 0);

	return MAX(to_drain - (limit->failures - failures) * limit->drain_seconds,
			   0);
}

/*
 * Takes a place in each of the attempt's buckets, and returns true, if there
 * is room even should all the attempts under way fail.  Sets "retry_after" if
 * there is no room even should they all succeed.
 */
static bool
take_places(Attempt *attempt, const uint64_t *keys, int *retry_after)
{
	bool has_room = true;

	for (int i = 0; i < LOGIN_LIMITS; i++)
	{
		Bucket *bucket = attempt->buckets[i] = find_bucket(keys[i]);
		int wait = (int) ceil(seconds_until_room(bucket, &limits[i], 1));

		bucket->under_way++;
		has_room &=
			seconds_until_room(bucket, &limits[i], bucket->under_way) == 0;
		*retry_after = MAX(*retry_after, wait);
	}
	if (has_room)
	{
		*retry_after = 0;
		return true;
	}
	for (int i = 0; i < LOGIN_LIMITS; i++)
		attempt->buckets[i]->under_way--;
	return false;
}

/*
 * Returns 0 if the token may be tried, and throttle_end() must then follow.
 * Otherwise returns the seconds after which to come back.
 */
int
throttle_begin(Attempt *attempt, uint64_t origin, const char *token)
{
	size_t name_length = MIN(strcspn(token, ":"), NAME_BYTES);
	uint64_t keys[LOGIN_LIMITS] = {[BY_ADDRESS] = origin,
								   [BY_ADDRESS_AND_NAME] =
									   hash_bytes(origin, token, name_length)};
	int retry_after = 0;

	attempt->key = hash_bytes(origin, token, strlen(token));
	pthread_mutex_lock(&lock);
	for (;;)
	{
		attempt->is_familiar =
			find_familiar(attempt->key)->key == attempt->key;
		if (attempt->is_familiar || take_places(attempt, keys, &retry_after) ||
			retry_after > 0)
			break;
		pthread_cond_wait(&attempt_ended, &lock);
	}
	pthread_mutex_unlock(&lock);
	return retry_after;
}

void
throttle_end(const Attempt *attempt, LoginOutcome outcome)
{
	double now = monotonic_seconds();
	Familiar *entry;

	pthread_mutex_lock(&lock);
	entry = find_familiar(attempt->key);
	if (outcome == LOGIN_ACCEPTED)
		*entry = (Familiar){attempt->key, now};
	else if (outcome == LOGIN_REFUSED && entry->key == attempt->key)
		*entry = (Familiar){0};

	for (int i = 0; i < LOGIN_LIMITS && !attempt->is_familiar; i++)
	{
		Bucket *bucket = attempt->buckets[i];

		bucket->under_way--;
		if (outcome == LOGIN_REFUSED)
			bucket->empty_at =
				MAX(bucket->empty_at, now) + limits[i].drain_seconds;
	}
	pthread_mutex_unlock(&lock);
	pthread_cond_broadcast(&attempt_ended);
}
