/*
 * faults.c
 *		Telling the administrator that the journal cannot be written.
 *
 * A call that cannot be journaled is refused, and the refusal goes to the
 * caller as a result, which PostgreSQL does not log.  So every failure is
 * noted here, in shared memory.  The server log gets one line a minute at
 * most, however many calls fail, and checkup() asks journal_fault().
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/shmem.h"
#include "storage/spin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "audit/internal.h"

#define LOG_INTERVAL_MS 60000

typedef struct Faults
{
	slock_t mutex;
	Oid database; /* whose latest write failed; InvalidOid if none's did */
	int cause;	  /* that write's errno */
	TimestampTz next_log;
	int64 unlogged; /* failures since the last line in the log */
} Faults;

PG_FUNCTION_INFO_V1(aig_journal_fault);

static Faults *faults;

void
aig_faults_request_memory(void)
{
	RequestAddinShmemSpace(sizeof(Faults));
}

void
aig_faults_attach_memory(void)
{
	bool found;

	faults = ShmemInitStruct("ai_gateway faults", sizeof(Faults), &found);
	if (found)
		return;
	*faults = (Faults){0};
	SpinLockInit(&faults->mutex);
}

/* Logs errno as the cause, unless the log has had such a line just now. */
void
aig_log_journal_fault(const char *directory)
{
	int cause = errno;
	TimestampTz now = GetCurrentTimestamp();
	int64 failures;
	bool is_due;

	SpinLockAcquire(&faults->mutex);
	failures = ++faults->unlogged;
	is_due = now >= faults->next_log;
	if (is_due)
	{
		faults->unlogged = 0;
		faults->next_log = TimestampTzPlusMilliseconds(now, LOG_INTERVAL_MS);
	}
	SpinLockRelease(&faults->mutex);

	errno = cause;
	if (is_due)
		ereport(
			LOG, errcode_for_file_access(),
			errmsg("the audit journal cannot be written in \"%s\": %m",
				   directory),
			errdetail(
				"Calls are refused, and may leave no audit row. This is logged once a minute at most; failures since the last time: " INT64_FORMAT
				".",
				failures),
			errhint(
				"Make room on the disk, or let the server write to the directory."),
			errhidestmt(true), errhidecontext(true));
}

/* Notes a failed write, whose cause is in errno, and raises the error. */
void
aig_journal_failed(void)
{
	int cause = errno;
	char *directory = aig_journal_path(MyDatabaseId, NULL);

	SpinLockAcquire(&faults->mutex);
	faults->database = MyDatabaseId;
	faults->cause = cause;
	SpinLockRelease(&faults->mutex);

	errno = cause;
	aig_log_journal_fault(directory);
	errno = cause;
	ereport(
		ERROR, errcode(ERRCODE_DISK_FULL),
		errmsg("the audit journal cannot be written: %m"),
		errhint(
			"No call is answered until the administrator has mended that; ai_gateway.checkup() says how."));
}

/* Every call comes here, so the usual case takes no lock. */
void
aig_journal_succeeded(void)
{
	if (faults->database != MyDatabaseId)
		return;
	SpinLockAcquire(&faults->mutex);
	if (faults->database == MyDatabaseId)
		faults->database = InvalidOid;
	SpinLockRelease(&faults->mutex);
}

/*
 * For the background processes, which would fail and be restarted without end
 * if they tried to list a directory that they cannot.  A missing one is empty.
 */
bool
aig_can_list_journal(const char *directory)
{
	if (access(psprintf("%s/.", directory), R_OK) == 0 || errno == ENOENT)
		return true;
	aig_log_journal_fault(directory);
	return false;
}

/* Writes a file as a call would; returns the errno, or 0 if all went well. */
static int
try_writing(void)
{
	/* The dot keeps the worker from taking it for a journal file. */
	char *path =
		aig_journal_path(MyDatabaseId, psprintf("trial.%d", MyProcPid));
	int fd = aig_journal_create(path, O_WRONLY | O_TRUNC);
	int cause = 0;

	if (fd < 0)
		return errno;
	if (write(fd, "", 1) < 0 || pg_fdatasync(fd) != 0)
		cause = errno;
	close(fd);
	unlink(path);
	return cause;
}

/*
 * journal_fault() RETURNS text: the directory, and why the journal cannot be
 * written there; NULL if it can.  A trial finds a fault before any call does.
 * The latest call's failure counts too, since a trial of one byte can succeed
 * where a record finds no room.
 */
Datum
aig_journal_fault(PG_FUNCTION_ARGS)
{
	char *directory = aig_journal_path(MyDatabaseId, NULL);
	int cause = try_writing();

	if (cause == 0 && access(directory, R_OK) != 0)
		cause = errno;

	SpinLockAcquire(&faults->mutex);
	if (cause == 0 && faults->database == MyDatabaseId)
		cause = faults->cause;
	SpinLockRelease(&faults->mutex);

	if (cause == 0)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(
		cstring_to_text(psprintf("\"%s\": %s", directory, strerror(cause))));
}
