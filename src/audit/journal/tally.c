/*
 * tally.c
 *		Counting a flood of refusals in one row.
 *
 * A login or a person that is refused again and again must not fill the disk.
 * Its "tally" is a journal file of one record, rewritten in place with a
 * higher count for each refusal.  It takes constant room and survives a crash.
 * After a while the worker "closes" the tally, by renaming it as an ordinary
 * journal file, which is then replayed like any other.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "audit/internal.h"

/* The rest of a name must have no dot; see aig_set_aside(). */
#define TALLY_PREFIX "tally-"

/* A tally keeps the worker connected, so it is closed soon after the flood. */
#define IDLE_SECONDS 1
#define MAX_AGE_MS 60000

PG_FUNCTION_INFO_V1(aig_tally_act);

/* NULL if there is no tally yet. */
static AuditRow *
read_tally(const char *path)
{
	FILE *file = AllocateFile(path, PG_BINARY_R);
	JournalRecord record;
	bool found;

	if (file == NULL)
		return NULL;
	found = aig_read_record(file, &record);
	FreeFile(file);
	return found ? aig_decode_row(&record.encoded) : NULL;
}

/* A person's are kept apart by what leavers.c needs to know of them. */
static char *
tally_name(const AuditEntry *entry, Account account)
{
	if (!IsPersons(account))
		return psprintf(TALLY_PREFIX "%u", account.login);
	return psprintf(TALLY_PREFIX "%d_%d_%s", account.person_id,
					entry->sign_in_id, entry->error_code);
}

/*
 * Counts a refusal.  The row describes the first one of the tally, and "entry"
 * is given that row's UUID.
 */
static void
count_in(const char *name, AuditEntry *entry)
{
	char *path = aig_journal_path(MyDatabaseId, name);
	JournalRecord record = {InvalidFullTransactionId};
	AuditRow *row;
	bool is_new;
	int fd;
	int cause;
	bool written;

	LWLockAcquire(aig_tally_lock(), LW_EXCLUSIVE);
	row = read_tally(path);
	is_new = row == NULL;
	if (is_new)
	{
		row = aig_entry_to_row(entry);
		row->isnull[AUDIT_ROLLED_BACK] =
			true; /* tells replay.c that it is a tally */
	}
	else
	{
		aig_set_column(
			row, AUDIT_CALLS,
			Int64GetDatum(DatumGetInt64(row->values[AUDIT_CALLS]) + 1));
		entry->uuid = *DatumGetUUIDP(row->values[AUDIT_UUID]);
	}
	aig_encode_row(row, &record.encoded);

	fd = aig_journal_create(path, O_WRONLY);
	written = fd >= 0 && aig_write_record(fd, &record);
	cause = errno;
	if (fd >= 0)
		close(fd);
	LWLockRelease(aig_tally_lock());

	errno = cause;
	if (!written)
		aig_journal_failed();
	if (is_new)
		aig_wake_launcher();
}

void
aig_audit_tally(AuditEntry *entry, Account account)
{
	count_in(tally_name(entry, account), entry);
}

/* tally_act(act text, details jsonb, refusal text) */
Datum
aig_tally_act(PG_FUNCTION_ARGS)
{
	Oid login = GetSessionUserId();
	AuditEntry entry = aig_new_entry(GetUserNameFromId(login, false),
									 text_to_cstring(PG_GETARG_TEXT_PP(0)));

	entry.params = PG_GETARG_JSONB_P(1);
	entry.status = "PermissionDenied";
	entry.error_code =
		pstrdup(unpack_sql_state(ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION));
	entry.error_message = text_to_cstring(PG_GETARG_TEXT_PP(2));
	count_in(psprintf(TALLY_PREFIX "%u_%s", login, entry.tool), &entry);
	PG_RETURN_VOID();
}

bool
aig_is_tally(const char *name)
{
	return strncmp(name, TALLY_PREFIX, strlen(TALLY_PREFIX)) == 0;
}

/* The name that a tally takes when it is closed. */
static char *
closed_name(const AuditRow *row)
{
	char *name = palloc0(JOURNAL_NAME_LENGTH + 1);

	hex_encode(DatumGetPointer(row->values[AUDIT_UUID]), UUID_LEN, name);
	return name;
}

static void
close_tally(const char *path, bool whatever_its_age)
{
	char *directory = aig_journal_path(MyDatabaseId, NULL);
	AuditRow *row = read_tally(path);
	struct stat status;

	if (row == NULL)
	{
		unlink(path);
		return;
	}
	if (!whatever_its_age && stat(path, &status) == 0 &&
		time(NULL) - status.st_mtime <= IDLE_SECONDS &&
		!TimestampDifferenceExceeds(
			DatumGetTimestampTz(row->values[AUDIT_CREATED]),
			GetCurrentTimestamp(), MAX_AGE_MS))
		return;

	if (rename(path, aig_journal_path(MyDatabaseId, closed_name(row))) != 0)
		aig_log_journal_fault(directory);
}

void
aig_close_tallies(bool all)
{
	ListCell *cell;

	foreach(cell, aig_journal_files(MyDatabaseId))
	{
		if (!aig_is_tally(strVal(lfirst(cell))))
			continue;
		LWLockAcquire(aig_tally_lock(), LW_EXCLUSIVE);
		close_tally(aig_journal_path(MyDatabaseId, strVal(lfirst(cell))), all);
		LWLockRelease(aig_tally_lock());
	}
}

/* Is there a file of this name, or a tally that will take it? */
bool
aig_has_journal_file(const char *name)
{
	bool found = false;
	ListCell *cell;

	LWLockAcquire(aig_tally_lock(), LW_SHARED);
	foreach(cell, aig_journal_files(MyDatabaseId))
	{
		const char *own = strVal(lfirst(cell));
		AuditRow *tally = aig_is_tally(own)
							  ? read_tally(aig_journal_path(MyDatabaseId, own))
							  : NULL;

		found |= strcmp(tally ? closed_name(tally) : own, name) == 0;
	}
	LWLockRelease(aig_tally_lock());
	return found;
}
