/*
 * limits.c
 *		Bounds on a call's time, memory and temporary files.
 *
 * Time: a timer of our own requests a query cancel, and a flag tells that from
 * a real one.  watchdog.c sees to it that the request is noticed.
 *
 * Memory: PostgreSQL has no limit, so on Linux we lower RLIMIT_DATA to the
 * process's present size plus the allowance; malloc() then fails, which is an
 * ordinary error.  Parallel workers inherit settings but not resource limits,
 * so a hidden setting carries the allowance to them, and starts their watchdog.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "access/parallel.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/guc.h"
#include "utils/timeout.h"

#include "limits/sandbox.h"
#include "limits/watchdog.h"

#define WORKER_MEMORY_SETTING "ai_gateway.worker_memory"

static TimeoutId timer;
static bool timer_registered;
static volatile sig_atomic_t timed_out;

static int worker_memory_mb;
static struct rlimit usual_data_limit;
static bool memory_limited;

static void
time_is_up(void)
{
	timed_out = true;
	QueryCancelPending = true;
	InterruptPending = true;
	SetLatch(MyLatch);
}

#ifdef __linux__

/* The sixth field of statm is the size of data and stack, in pages. */
static rlim_t
data_size(void)
{
	static int statm = -1;
	char line[160] = {0};
	char *field = line;

	if (statm < 0)
	{
		statm = BasicOpenFile("/proc/self/statm", O_RDONLY | O_CLOEXEC);
		if (statm >= 0)
			ReserveExternalFD();
	}
	if (statm < 0 || pread(statm, line, sizeof(line) - 1, 0) <= 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not measure the server process's memory: %m"),
				errhint("The memory limit needs /proc to be mounted."));

	for (int i = 0; i < 5; i++)
		field += strcspn(field, " ") + 1;
	return strtoul(field, NULL, 10) * sysconf(_SC_PAGESIZE);
}

/*
 * PostgreSQL keeps some things for good, such as each time zone that a query
 * makes up.  So a connection's calls may add up to twice the allowance.
 */
static void
limit_memory(int megabytes)
{
	static rlim_t first_size;
	rlim_t allowance = (rlim_t) megabytes * 1024 * 1024;
	rlim_t size = data_size();
	struct rlimit limit;

	if (first_size == 0)
		first_size = size;

	if (getrlimit(RLIMIT_DATA, &usual_data_limit) != 0)
		elog(ERROR, "could not read the memory limit: %m");
	limit = usual_data_limit;
	limit.rlim_cur =
		Min(limit.rlim_cur, Min(size, first_size + allowance) + allowance);
	if (setrlimit(RLIMIT_DATA, &limit) != 0)
		elog(ERROR, "could not set the memory limit: %m");
	memory_limited = true;
}

#else

/* Elsewhere RLIMIT_DATA does not cover mmap(), and so bounds nothing. */
static void
limit_memory(int megabytes)
{
}

#endif

static void
assign_worker_memory(int megabytes, void *extra)
{
	if (InitializingParallelWorker && megabytes > 0)
	{
		limit_memory(megabytes);
		aig_start_watchdog();
	}
}

void
aig_limits_init(void)
{
	DefineCustomIntVariable(WORKER_MEMORY_SETTING,
							"Carries a call's memory limit to its workers.",
							NULL, &worker_memory_mb, 0, 0, INT_MAX, PGC_SUSET,
							GUC_NO_SHOW_ALL | GUC_DISALLOW_IN_FILE, NULL,
							assign_worker_memory, NULL);
}

void
aig_limit_space(const Limits *limits)
{
	aig_set("temp_file_limit", psprintf("%d", limits->temp_file_mb * 1024));
	aig_set(WORKER_MEMORY_SETTING, psprintf("%d", limits->memory_mb));
	limit_memory(limits->memory_mb);
}

void
aig_limit_time(const Limits *limits)
{
	if (!timer_registered)
		timer = RegisterTimeout(USER_TIMEOUT, time_is_up);
	timer_registered = true;
	enable_timeout_after(timer, limits->timeout_ms);
	aig_start_watchdog();
}

/* Cannot fail.  Returns whether the time ran out. */
bool
aig_lift_limits(void)
{
	aig_stop_watchdog();
	if (memory_limited)
		setrlimit(RLIMIT_DATA, &usual_data_limit);
	memory_limited = false;

	if (timer_registered)
		disable_timeout(timer, false);
	if (!timed_out)
		return false;

	/* The request may have come too late to be noticed. */
	QueryCancelPending = false;
	timed_out = false;
	return true;
}
