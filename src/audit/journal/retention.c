/*
 * retention.c
 *		How long things are kept, and having the worker delete them then.
 *
 * The periods are settings of the server, not rows of ours, since whoever can
 * shorten the audit's can destroy it.  They can differ by database, which the
 * launcher cannot see.  So, as in sweep.c, a database that has one keeps a
 * "mark" beside its journal.  This one's time is when the worker is next due.
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include "access/xlog.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

#include "audit/chain/trail.h"
#include "audit/journal/retention.h"
#include "rights/rights.h"

#define MARK "retention.due"

typedef enum Kept
{
	KEPT_AUDIT,
	KEPT_SESSIONS,
	KEPT_TOKENS,
	KEPT_DRAFTS,
	KEPT_KINDS
} Kept;

static struct
{
	const char *name;
	const char *description;
	char *value;
} periods[KEPT_KINDS] = {
	{"ai_gateway.keep_audit", "How long audit rows and archives are kept."},
	{"ai_gateway.keep_sessions", "How long ended sessions are kept."},
	{"ai_gateway.keep_tokens", "How long expired tokens are kept."},
	{"ai_gateway.keep_drafts", "How long decided or lapsed drafts are kept."},
};

/*
 * Zero is for ever.  A number needs its unit, or else "365" would delete all
 * but the last six minutes.  With a leading zero it would be read as octal.
 */
static bool
read_period(const char *value, int *seconds)
{
	const char *unit = value + strspn(value, "0123456789. ");

	*seconds = 0;
	if (value[0] == '\0' || strcmp(value, "0") == 0 ||
		pg_strcasecmp(value, "off") == 0)
		return true;
	return value[0] != '0' && strspn(unit, "dhms") > 0 &&
		   parse_int(value, seconds, GUC_UNIT_S, NULL) && *seconds > 0;
}

static bool
check_period(char **value, void **extra, GucSource source)
{
	int seconds;

	if (read_period(*value, &seconds))
		return true;
	GUC_check_errhint(
		"Give a number with one of the units d, h, min and s, such as '400d'; or 'off'.");
	return false;
}

void
aig_retention_init(void)
{
	for (int i = 0; i < KEPT_KINDS; i++)
		DefineCustomStringVariable(periods[i].name, periods[i].description,
								   NULL, &periods[i].value, "off", PGC_SUSET,
								   0, check_period, NULL, NULL);
}

static int
seconds_of(Kept kind)
{
	int seconds;

	return read_period(periods[kind].value, &seconds) ? seconds : 0;
}

/* A time too far ahead counts too: the clock may have been set back. */
static bool
is_due(const struct stat *mark)
{
	time_t wait = mark->st_mtime - time(NULL);

	return wait <= 0 || wait > SECS_PER_HOUR;
}

bool
aig_retention_is_overdue(Oid database)
{
	struct stat mark;

	return !RecoveryInProgress() &&
		   stat(aig_journal_path(database, MARK), &mark) == 0 && is_due(&mark);
}

void
aig_stop_retention(Oid database)
{
	unlink(aig_journal_path(database, MARK));
}

/* A fault of the directory is the journal's to report. */
static void
come_again_in(int seconds)
{
	char *path = aig_journal_path(MyDatabaseId, MARK);
	int fd = aig_journal_create(path, O_WRONLY);
	time_t due = time(NULL) + seconds;

	if (fd < 0)
		return;
	close(fd);
	utime(path, &(struct utimbuf){due, due});
}

/*
 * Once an hour, or as often as the shortest period.  The mark is moved
 * beforehand, so that an attempt that fails waits for its turn.
 */
bool
aig_should_expire(void)
{
	int pause = 0;
	struct stat mark;

	for (int i = 0; i < KEPT_KINDS; i++)
		if (seconds_of(i) > 0)
			pause = Min(seconds_of(i), pause > 0 ? pause : SECS_PER_HOUR);
	if (pause == 0)
	{
		aig_stop_retention(MyDatabaseId);
		return false;
	}
	if (stat(aig_journal_path(MyDatabaseId, MARK), &mark) == 0 &&
		!is_due(&mark) && mark.st_mtime <= time(NULL) + pause)
		return false;
	come_again_in(pause);
	return true;
}

void
aig_expire_old_audit(void)
{
	int seconds = seconds_of(KEPT_AUDIT);

	if (seconds > 0 &&
		!aig_expire_audit(GetCurrentTimestamp() - seconds * USECS_PER_SEC))
		come_again_in(1);
}

void
aig_expire_old_records(void)
{
	aig_run_as_keeper(psprintf(
		"SELECT expire_records(%d, %d, %d)", seconds_of(KEPT_SESSIONS),
		seconds_of(KEPT_TOKENS), seconds_of(KEPT_DRAFTS)));
}
