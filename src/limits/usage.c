/*
 * usage.c
 *		Calls a minute, and the daily budgets.
 *
 * The counters are in shared memory, where all connections see the same and
 * no rollback refunds them.  A day is UTC's.  After a restart the day's
 * spending is read back from the audit.
 *
 * A person's calls are counted together, whatever their portal, client or role,
 * against the limits of the role of the call.  People have room of their own,
 * so that they cannot crowd out the agents.
 *
 * Rows and bytes are known when a call ends, so a result that is more than
 * what is left is refused then, whole.  Run time cannot be taken back, so a
 * call reserves its time limit as it starts, and returns what it did not use.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

#include "limits/usage.h"

#define TRANCHE "ai_gateway usage"

/* Refusals at the door that get an audit row each, in a minute. */
#define REFUSALS_IN_FULL 60

/* Of the requests that ran nothing, so much is kept whole in a minute. */
#define FAILED_BYTES_IN_FULL (128 * 1024)

/* One more than a minute has, since a minute can start inside a second. */
#define SECONDS 61

/* The calls of one second.  They count until a minute after the last. */
typedef struct Second
{
	TimestampTz last;
	int calls;
} Second;

typedef struct UsageKey
{
	Oid database;
	Account account;
} UsageKey;

typedef struct Usage
{
	UsageKey key;
	TimestampTz busy_until;
	Second seconds[SECONDS];

	TimestampTz refusals_since;
	int refusals;
	size_t failed_bytes;

	TimestampTz day;
	TimestampTz counted_since; /* earlier spending of the day is missing */
	Spending spent;
	int64 reserved_us;
} Usage;

typedef struct Room
{
	int size;
	HTAB *usages;
} Room;

static Room logins;
static Room people;
static LWLock *lock;

/* A person who has no Usage has spent nothing since this time. */
static TimestampTz *people_known_since;

void
aig_usage_init(void)
{
	DefineCustomIntVariable(
		"ai_gateway.max_logins",
		"Most logins that can call the gateway within a minute.", NULL,
		&logins.size, 1000, 1, 1000000, PGC_POSTMASTER, 0, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"ai_gateway.max_people",
		"Most signed-in people who can call the gateway within a minute.",
		NULL, &people.size, 5000, 1, 1000000, PGC_POSTMASTER, 0, NULL, NULL,
		NULL);
}

void
aig_usage_request_memory(void)
{
	RequestAddinShmemSpace(hash_estimate_size(logins.size, sizeof(Usage)));
	RequestAddinShmemSpace(hash_estimate_size(people.size, sizeof(Usage)));
	RequestAddinShmemSpace(sizeof(TimestampTz));
	RequestNamedLWLockTranche(TRANCHE, 1);
}

static void
attach_room(Room *room, const char *name)
{
	HASHCTL options = {.keysize = sizeof(UsageKey),
					   .entrysize = sizeof(Usage)};

	room->usages = ShmemInitHash(name, room->size, room->size, &options,
								 HASH_ELEM | HASH_BLOBS);
}

void
aig_usage_attach_memory(void)
{
	bool found;

	attach_room(&logins, TRANCHE);
	attach_room(&people, TRANCHE " of people");
	people_known_since =
		ShmemInitStruct(TRANCHE " known since", sizeof(TimestampTz), &found);
	if (!found)
		*people_known_since = GetCurrentTimestamp();
	lock = &GetNamedLWLockTranche(TRANCHE)->lock;
}

static bool
is_full(const Room *room)
{
	return hash_get_num_entries(room->usages) >= room->size;
}

static void
forget_the_idle(Room *room, TimestampTz now)
{
	HASH_SEQ_STATUS scan;
	Usage *usage;

	hash_seq_init(&scan, room->usages);
	while ((usage = hash_seq_search(&scan)) != NULL)
	{
		if (usage->busy_until + USECS_PER_MINUTE >= now)
			continue;
		if (room == &people)
			*people_known_since = now;
		hash_search(room->usages, &usage->key, HASH_REMOVE, NULL);
	}
}

/* Takes the lock.  NULL if there is no room for another account. */
static Usage *
lock_usage(Account account, TimestampTz now)
{
	Room *room = IsPersons(account) ? &people : &logins;
	UsageKey key = {MyDatabaseId, account};
	TimestampTz day = now - now % USECS_PER_DAY;
	Usage *usage;

	LWLockAcquire(lock, LW_EXCLUSIVE);
	usage = hash_search(room->usages, &key, HASH_FIND, NULL);
	if (usage == NULL)
	{
		if (is_full(room))
			forget_the_idle(room, now);
		if (is_full(room))
			return NULL;
		usage = hash_search(room->usages, &key, HASH_ENTER, NULL);
		*usage = (Usage){key, .day = day, .counted_since = now};

		/* Spare a thousand people each reading the day's audit. */
		if (room == &people && *people_known_since <= day)
			usage->counted_since = day;
	}
	if (usage->day < day)
	{
		usage->day = usage->counted_since = day;
		usage->spent = (Spending){0};
		usage->reserved_us = 0;
	}
	usage->busy_until = Max(usage->busy_until, now);
	return usage;
}

static void
add_spending(Spending *total, Spending more)
{
	total->rows += more.rows;
	total->bytes += more.bytes;
	total->time_us += more.time_us;
}

static Spending
what_is_left(const Ticket *ticket, const Usage *usage)
{
	return (Spending){Max(ticket->budget.rows - usage->spent.rows, 0),
					  Max(ticket->budget.bytes - usage->spent.bytes, 0),
					  Max(ticket->budget.time_us - usage->spent.time_us, 0)};
}

/* An error that is yet to be thrown, or that is only reported. */
ErrorData *
aig_refusal(int code, char *message, char *hint)
{
	ErrorData *error = palloc(sizeof(ErrorData));

	*error = (ErrorData){
		.elevel = ERROR, .sqlerrcode = code, .message = message, .hint = hint};
	return error;
}

ErrorData *
aig_refuse_until(Ticket *ticket, TimestampTz when, char *message,
				 const char *advice)
{
	ticket->retry_after = (int) Max(
		(when - GetCurrentTimestamp() + USECS_PER_SEC - 1) / USECS_PER_SEC, 1);
	return aig_refusal(
		ERRCODE_CONFIGURATION_LIMIT_EXCEEDED, message,
		psprintf("Retry in %d seconds%s.", ticket->retry_after, advice));
}

static ErrorData *
refuse_for_today(Ticket *ticket, int64 budget, const char *unit)
{
	return aig_refuse_until(
		ticket, ticket->day + USECS_PER_DAY,
		psprintf("the daily budget of " INT64_FORMAT " %s is spent", budget,
				 unit),
		", after midnight UTC, or ask the administrator to raise it");
}

static ErrorData *
refuse_for_time(Ticket *ticket, int64 left_us)
{
	if (left_us <= 0)
		return refuse_for_today(ticket, ticket->budget.time_us / 1000,
								"ms of run time");
	return aig_refuse_until(
		ticket, 0,
		"running calls hold the rest of the daily budget of run time", "");
}

/* The refusal of a call that the daily budget of run time has cut short. */
ErrorData *
aig_out_of_time(Ticket *ticket)
{
	return refuse_for_time(ticket, ticket->left.time_us - ticket->reserved_us);
}

static ErrorData *
check_rate(Ticket *ticket, const Usage *usage, int limit, TimestampTz now)
{
	TimestampTz oldest = now;

	ticket->calls_left = limit - 1;
	for (const Second *second = usage->seconds;
		 second < usage->seconds + SECONDS; second++)
	{
		if (second->last + USECS_PER_MINUTE <= now)
			continue;
		ticket->calls_left -= second->calls;
		oldest = Min(oldest, second->last);
	}
	if (ticket->calls_left >= 0)
		return NULL;
	return aig_refuse_until(
		ticket, oldest + USECS_PER_MINUTE,
		psprintf("the limit of %d calls a minute is reached", limit),
		", and ask for more in each call");
}

static ErrorData *
check_budgets(Ticket *ticket, const Usage *usage)
{
	if (ticket->left.rows == 0)
		return refuse_for_today(ticket, ticket->budget.rows, "rows");
	if (ticket->left.bytes == 0)
		return refuse_for_today(ticket, ticket->budget.bytes, "bytes");
	if (ticket->left.time_us <= usage->reserved_us)
		return refuse_for_time(ticket, ticket->left.time_us);
	return NULL;
}

static void
count_call(Usage *usage, TimestampTz now)
{
	Second *second = &usage->seconds[now / USECS_PER_SEC % SECONDS];

	if (second->last + USECS_PER_MINUTE <= now)
		second->calls = 0;
	second->calls++;
	second->last = Max(second->last, now);
}

/*
 * Add what the audit says was spent today before the counters began.  Reading
 * it takes a while, so the lock is let go meanwhile.
 */
static Usage *
count_whole_day(Usage *usage, const Agent *agent, Account account,
				TimestampTz now)
{
	TimestampTz day = usage->day;
	TimestampTz until = usage->counted_since;
	Spending earlier;

	LWLockRelease(lock);
	earlier =
		aig_audited_spending(account, agent->name, agent->id, day, until);
	usage = lock_usage(account, now);
	if (usage != NULL && usage->counted_since == until)
	{
		add_spending(&usage->spent, earlier);
		usage->counted_since = day;
	}
	return usage;
}

static ErrorData *
claim(Ticket *ticket, Usage *usage, const Agent *agent, bool is_free)
{
	TimestampTz now = GetCurrentTimestamp();
	int64 timeout_us = agent->limits.timeout_ms * INT64CONST(1000);
	ErrorData *refusal;

	ticket->day = usage->day;
	ticket->left = what_is_left(ticket, usage);
	refusal = is_free ? NULL : check_budgets(ticket, usage);
	if (refusal == NULL)
		refusal = check_rate(ticket, usage, agent->calls_per_minute, now);
	if (refusal != NULL)
		return refusal;

	count_call(usage, now);
	if (!is_free && ticket->budget.time_us != NO_BUDGET)
		ticket->reserved_us =
			Min(timeout_us, ticket->left.time_us - usage->reserved_us);
	usage->reserved_us += ticket->reserved_us;
	usage->busy_until = Max(usage->busy_until, now + timeout_us);
	ticket->is_open = true;
	return NULL;
}

/* Count a call, or refuse it.  aig_settle() must follow. */
void
aig_take_ticket(Ticket *ticket, const Agent *agent, Account account,
				TimestampTz start, bool is_free)
{
	bool has_budget = agent->budget.rows != NO_BUDGET ||
					  agent->budget.bytes != NO_BUDGET ||
					  agent->budget.time_us != NO_BUDGET;
	Usage *usage = lock_usage(account, start);
	ErrorData *refusal;

	ticket->account = account;
	ticket->budget = agent->budget;
	if (usage != NULL && has_budget && usage->counted_since > usage->day)
		usage = count_whole_day(usage, agent, account, start);

	if (usage != NULL)
		refusal = claim(ticket, usage, agent, is_free);
	else if (IsPersons(account))
		refusal = aig_refuse_until(
			ticket, start + USECS_PER_MINUTE,
			"too many people are using the gateway",
			", or ask the administrator to raise ai_gateway.max_people");
	else
		refusal = aig_refuse_until(
			ticket, start + USECS_PER_MINUTE,
			"too many logins are using the gateway",
			", or ask the administrator to raise ai_gateway.max_logins");
	LWLockRelease(lock);
	if (refusal != NULL)
		ThrowErrorData(refusal);
}

static ErrorData *
refuse_result(Ticket *ticket, int64 cost, int64 left, const char *unit)
{
	return aig_refuse_until(
		ticket, ticket->day + USECS_PER_DAY,
		psprintf("the result has " INT64_FORMAT
				 " %s, and the daily budget has " INT64_FORMAT " left",
				 cost, unit, left),
		", after midnight UTC, or ask for less now");
}

/*
 * Charge a call.  If its result is more than the budget has left, only its time
 * is charged, and the refusal to send in its place is returned.
 */
ErrorData *
aig_settle(Ticket *ticket, Spending cost, bool may_refuse)
{
	ErrorData *refusal = NULL;
	Usage *usage;

	if (!ticket->is_open)
		return NULL;
	ticket->is_open = false;

	/* A call belongs to the day on which it began. */
	usage = lock_usage(ticket->account, GetCurrentTimestamp());
	if (usage != NULL && usage->day == ticket->day)
	{
		Spending left = what_is_left(ticket, usage);

		if (may_refuse && cost.rows > left.rows)
			refusal = refuse_result(ticket, cost.rows, left.rows, "rows");
		else if (may_refuse && cost.bytes > left.bytes)
			refusal = refuse_result(ticket, cost.bytes, left.bytes, "bytes");
		add_spending(&usage->spent,
					 refusal ? (Spending){.time_us = cost.time_us} : cost);
		usage->reserved_us = Max(usage->reserved_us - ticket->reserved_us, 0);
	}
	LWLockRelease(lock);
	return refusal;
}

static Usage *
lock_refusals(Account account)
{
	TimestampTz now = GetCurrentTimestamp();
	Usage *usage = lock_usage(account, now);

	if (usage != NULL && usage->refusals_since + USECS_PER_MINUTE <= now)
	{
		usage->refusals_since = now;
		usage->refusals = 0;
		usage->failed_bytes = 0;
	}
	return usage;
}

/* Count a refusal at the door.  Are there too many to give each a row? */
bool
aig_refusals_flood(Account account)
{
	Usage *usage = lock_refusals(account);
	bool flood = usage == NULL || usage->refusals == REFUSALS_IN_FULL;

	if (!flood)
		usage->refusals++;
	LWLockRelease(lock);
	return flood;
}

/*
 * Count a request that failed past the door.  Are they too long to keep whole?
 */
bool
aig_failures_flood(Account account, size_t bytes)
{
	Usage *usage = lock_refusals(account);
	bool flood = usage == NULL || usage->failed_bytes >= FAILED_BYTES_IN_FULL;

	if (!flood)
		usage->failed_bytes += bytes;
	LWLockRelease(lock);
	return flood;
}
