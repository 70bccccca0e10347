/*
 * watchdog.c
 *		Making a call notice that it has been told to stop.
 *
 * The time limit, a cancel, a revocation and a leader's order to its parallel
 * workers all come down to a flag, which PostgreSQL reads at each
 * CHECK_FOR_INTERRUPTS().  There is none between the calls of an expression,
 * and none in many built-ins: translate() on two long strings can run for
 * hours.  So during a call a timer ticks with the CPU time that the process
 * uses.  Nothing happens until a flag has gone unread from one tick to the
 * next.  Then we take two steps, each of which ends in PostgreSQL's own ProcessInterrupts(), so
 * that the call fails and is audited as if it had checked by itself.
 *
 * 1. It makes allocation in the current memory context check for interrupts.
 * That is safe because any allocation may raise an error already, and under
 * the memory limit any does.  It stops whatever builds something as it goes:
 * the analyser, the planner, a series of calls, the fetching of long values,
 * the filling of a cache.
 *
 * 2. What goes on after that is a loop that only reads, or writes to memory
 * that it was given before.  We leave it from the signal handler.  An error
 * raised at an arbitrary instruction is harmless unless something that
 * outlives the call is half changed, so we wait for a tick at which all of the
 * following hold.
 *
 *	- Interrupts are not held off.  That rules out critical sections, LWLocks
 *	  and the cleaning up after an error.  Nor is a wait or any I/O under way.
 *
 *	- The flag has been ignored for PATIENCE ticks, and several of them found
 *	  the process in this very function, under the same callers.  So this is
 *	  the loop itself, and not code that runs once on the way out of it.
 *	  Spinlocks, buffer pins, locks and the publishing of a cache entry leave
 *	  no trace that we could test, but each is a few instructions, and a loop
 *	  that repeats them scans or builds something.  A scan checks for
 *	  interrupts, and building ends at step 1.
 *
 *	- No allocator is among the innermost frames, nor the catalog cache.  Those
 *	  are what a loop can use without meeting step 1: it may only free, call a
 *	  library that uses malloc(), or find entries that are cached already.
 *
 * The second point rests on how PostgreSQL's code is written, and on callers
 * being confined to the functions in builtins.c and those that were vetted.
 * test/fuzz/survey tries each built-in, and test/t/time_limit.pl stops calls
 * at random moments.  What a library had from malloc() when it was left is
 * lost, and counts against the connection's memory (limits.c).
 *
 * The frames come from the compiler's unwinder, which allocates nothing.  If
 * it cannot read the stack, we stay.
 */
#include "postgres.h"

#include <signal.h>
#include <sys/time.h>
#include <unwind.h>

#include "libpq/pqsignal.h"
#include "miscadmin.h"
#include "utils/catcache.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "compat.h"
#include "limits/watchdog.h"

/* The kernel rounds this up to its own tick, which is at most 10 ms. */
#define TICK_US 4000

/* Step 2 needs a place that came up SIGHTINGS times in PATIENCE ticks. */
#define PATIENCE 32
#define SIGHTINGS 4

/* How many frames tell places apart, and how many are searched. */
#define PLACE_DEPTH 3
#define STACK_DEPTH 8

/* The addresses of the interrupted function and its callers, in that order. */
typedef struct Stack
{
	uintptr_t functions[STACK_DEPTH];
	int depth;
} Stack;

static volatile sig_atomic_t watching;
static volatile sig_atomic_t ticking;

/* The ticks since the flag was set, and where the latest of them fell. */
static volatile sig_atomic_t ignored_ticks;
static Stack recent[PATIENCE];

/* Those of an ordinary memory context, and the same with step 1's check. */
static const MemoryContextMethods *usual_methods;
static MemoryContextMethods checking_methods;

static bool
must_stop(void)
{
	return watching && (QueryCancelPending || ProcDiePending) &&
		   INTERRUPTS_CAN_BE_PROCESSED();
}

/* PostgreSQL's own checks get their turn first. */
static bool
is_overdue(void)
{
	return ignored_ticks > 1 && must_stop();
}

/* Step 1.  A context keeps this for life, and is no different for it. */
static void *
check_and_allocate(COMPAT_ALLOC_PARAMETERS)
{
	if (is_overdue())
		ProcessInterrupts();
	return usual_methods->alloc(COMPAT_ALLOC_ARGUMENTS);
}

/* The unwinder starts in the handler, and marks a frame that a signal hit. */
static _Unwind_Reason_Code
note_frame(struct _Unwind_Context *frame, void *arg)
{
	Stack *stack = arg;
	int was_interrupted = 0;

	_Unwind_GetIPInfo(frame, &was_interrupted);
	if (stack->depth == 0 && !was_interrupted)
		return _URC_NO_REASON;

	/* We have interrupted another signal's handler, which must finish. */
	if (was_interrupted && stack->depth > 0 && stack->depth <= PLACE_DEPTH + 1)
		return _URC_END_OF_STACK;

	stack->functions[stack->depth++] = _Unwind_GetRegionStart(frame);
	return stack->depth < STACK_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool
keeps_state(uintptr_t function)
{
	const void *const keepers[] = {
		malloc,
		calloc,
		realloc,
		free,
		usual_methods->alloc,
		usual_methods->realloc,
		usual_methods->free_p,
		usual_methods->reset,
		usual_methods->delete_context,
		MemoryContextDelete,
		SearchCatCache,
		SearchCatCache1,
		SearchCatCache2,
		SearchCatCache3,
		SearchCatCache4,
		ReleaseCatCache,
	};

	for (size_t i = 0; i < lengthof(keepers); i++)
		if (function == (uintptr_t) keepers[i])
			return true;
	return false;
}

/* Notes where this tick fell, and says whether step 2 may leave from there. */
static bool
is_in_bare_loop(void)
{
	Stack *here = &recent[ignored_ticks % PATIENCE];
	int sightings = 0;

	*here = (Stack){0};
	_Unwind_Backtrace(note_frame, here);
	if (ignored_ticks < PATIENCE || here->depth < STACK_DEPTH ||
		*my_wait_event_info != 0)
		return false;

	for (int i = 0; i < STACK_DEPTH; i++)
		if (keeps_state(here->functions[i]))
			return false;
	for (int i = 0; i < PATIENCE; i++)
		if (memcmp(recent[i].functions, here->functions,
				   PLACE_DEPTH * sizeof(uintptr_t)) == 0)
			sightings++;
	return sightings >= SIGHTINGS;
}

static void
set_ticking(bool on)
{
	struct timeval period = {.tv_usec = on ? TICK_US : 0};

	ticking = on;
	setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

static void
tick(SIGNAL_ARGS)
{
	int saved_errno = errno;

	if (!watching)
		set_ticking(false);
	else if (!QueryCancelPending && !ProcDiePending)
		ignored_ticks = 0;
	else if (must_stop() && CurrentMemoryContext != ErrorContext)
	{
		ignored_ticks++;
		if (is_overdue() && CurrentMemoryContext->methods == usual_methods)
			CurrentMemoryContext->methods = &checking_methods;
		if (is_in_bare_loop())
		{
			/* An error does not restore the signal mask. */
			ignored_ticks = 0;
			sigprocmask(SIG_SETMASK, &UnBlockSig, NULL);
			ProcessInterrupts();
		}
	}
	errno = saved_errno;
}

/*
 * The timer is stopped by the first tick that falls outside a call, so most
 * short calls find it running and make no system call.
 */
void
aig_start_watchdog(void)
{
	if (usual_methods == NULL)
	{
		usual_methods = TopMemoryContext->methods;
		checking_methods = *usual_methods;
		checking_methods.alloc = check_and_allocate;

		/* The unwinder sets itself up on first use: not in a handler, then. */
		_Unwind_Backtrace(note_frame, &(Stack){0});
		pqsignal(SIGPROF, tick);
	}

	ignored_ticks = 0;
	watching = true;
	if (!ticking)
		set_ticking(true);
}

void
aig_stop_watchdog(void)
{
	watching = false;
}
