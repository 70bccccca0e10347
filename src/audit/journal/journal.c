/*
 * journal.c
 *		Writing the journal, and handing its files over to the worker.
 *
 * Each backend appends to a file of its own, in a directory for its database,
 * so callers never wait for each other.  The file is named after its first
 * call.  A slot in shared memory says which file a backend has, and whether it
 * is in a call.  The worker takes a file away between calls, or asks for it if
 * a call is under way; a file that no slot names will not grow again.
 *
 * A record reaches the kernel before the call's result reaches the caller, and
 * so survives any crash of PostgreSQL.  Against a power cut it is flushed,
 * unless a commit is about to make the row itself durable.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "access/xact.h"
#include "common/file_perm.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/ipc.h"
#include "storage/shmem.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "audit/internal.h"
#include "audit/journal/retention.h"
#include "compat.h"

#define TRANCHE "ai_gateway journal"

typedef struct Slot
{
	bool in_call;
	bool wanted;						/* by the worker, after this call */
	char file[JOURNAL_NAME_LENGTH + 1]; /* empty if none */
} Slot;

char *aig_journal_root;

/*
 * A backend takes SLOT_LOCK shared to change its own slot, so backends do not
 * wait for each other.  The worker takes it exclusively to go through them
 * all.
 */
static LWLockPadded *locks;
static Slot *slots;

#define SLOT_LOCK (&locks[0].lock)
#define TALLY_LOCK (&locks[1].lock)

static bool holding;
static int journal_fd = -1;
static bool unflushed;
static bool name_unflushed;

void
aig_journal_init(void)
{
	DefineCustomStringVariable(
		"ai_gateway.journal_directory", "Directory of the audit journal.",
		"A relative path starts at the data directory.", &aig_journal_root,
		OWN_DIRECTORY "/journal", PGC_POSTMASTER, GUC_SUPERUSER_ONLY, NULL,
		NULL, NULL);
	aig_retention_init();
}

void
aig_journal_request_memory(void)
{
	RequestAddinShmemSpace(mul_size(MaxBackends, sizeof(Slot)));
	RequestNamedLWLockTranche(TRANCHE, 2);
	aig_requests_request_memory();
	aig_faults_request_memory();
}

void
aig_journal_attach_memory(void)
{
	bool found;

	slots = ShmemInitStruct(TRANCHE, MaxBackends * sizeof(Slot), &found);
	locks = GetNamedLWLockTranche(TRANCHE);
	if (!found)
	{
		memset(slots, 0, MaxBackends * sizeof(Slot));
		aig_create_keys();
	}
	aig_requests_attach_memory();
	aig_faults_attach_memory();
}

LWLock *
aig_tally_lock(void)
{
	return TALLY_LOCK;
}

/* With a NULL name, the database's directory. */
char *
aig_journal_path(Oid database, const char *name)
{
	return psprintf("%s/%u%s%s", aig_journal_root, database, name ? "/" : "",
					name ? name : "");
}

/* Open a file, making its directory if need be; -1 with errno on failure. */
int
aig_journal_create(const char *path, int flags)
{
	int fd = BasicOpenFile(path, flags | O_CREAT | O_CLOEXEC | PG_BINARY);
	char *directory;

	if (fd >= 0 || errno != ENOENT)
		return fd;
	directory = pstrdup(path);
	get_parent_directory(directory);
	if (pg_mkdir_p(directory, pg_dir_create_mode) != 0 && errno != EEXIST)
		return -1;
	return BasicOpenFile(path, flags | O_CREAT | O_CLOEXEC | PG_BINARY);
}

static void
close_journal(void)
{
	if (journal_fd >= 0)
	{
		close(journal_fd);
		ReleaseExternalFD();
	}
	journal_fd = -1;
	unflushed = false;
}

static void
release_slot(bool give_up_file)
{
	Slot *slot = &slots[compat_backend_number()];

	LWLockAcquire(SLOT_LOCK, LW_SHARED);
	if (give_up_file || slot->wanted)
		slot->file[0] = '\0';
	slot->in_call = false;
	slot->wanted = false;
	LWLockRelease(SLOT_LOCK);
	holding = false;
}

/* The call is over, and the worker may have the file. */
void
aig_journal_release(void)
{
	if (holding)
		release_slot(false);
}

static bool
flush_journal(void)
{
	if (name_unflushed && fsync_fname_ext(aig_journal_path(MyDatabaseId, NULL),
										  true, false, LOG) != 0)
		return false;
	name_unflushed = false;
	if (pg_fdatasync(journal_fd) != 0)
		return false;
	unflushed = false;
	return true;
}

/*
 * An abort discards the row, though the caller may have had the data, say in
 * the text of an error.  The journal record is then all that is left, so it is
 * flushed.
 */
static void
end_transaction(XactEvent event, void *arg)
{
	if (event == XACT_EVENT_ABORT && unflushed && !flush_journal())
		ereport(LOG, errcode_for_file_access(),
				errmsg("could not flush the audit journal: %m"));
	if (event == XACT_EVENT_ABORT || event == XACT_EVENT_COMMIT)
	{
		unflushed = false;
		aig_journal_release();
	}
}

/* After the last transaction has ended, and before the slot is reused. */
static void
end_backend(int code, Datum arg)
{
	release_slot(true);
}

/*
 * The failed write may have left half a record, and a reader stops there.  So
 * the file is given up, and the next call starts a new one.
 */
static void
journal_failed(void)
{
	int cause = errno;

	close_journal();
	release_slot(true);
	errno = cause;
	aig_journal_failed();
}

/* Has our open file been removed or moved, so that no worker will find it? */
static bool
is_lost(const char *name)
{
	char *path = aig_journal_path(MyDatabaseId, name);
	bool lost = access(path, F_OK) != 0;

	pfree(path);
	return lost;
}

/*
 * Keep the worker from taking our file until aig_journal_release().  If we
 * have no file, start one that is named after this call.
 */
static void
hold_journal(const pg_uuid_t *call)
{
	static bool callbacks_registered;
	Slot *slot = &slots[compat_backend_number()];
	char name[JOURNAL_NAME_LENGTH + 1] = {0};
	bool is_new;

	if (!callbacks_registered)
	{
		RegisterXactCallback(end_transaction, NULL);
		on_shmem_exit(end_backend, 0);
		callbacks_registered = true;
	}

	hex_encode((const char *) call->data, UUID_LEN, name);
	LWLockAcquire(SLOT_LOCK, LW_SHARED);
	slot->in_call = true;
	is_new = slot->file[0] == '\0';
	if (is_new)
		strlcpy(slot->file, name, sizeof(slot->file));
	LWLockRelease(SLOT_LOCK);
	holding = true;
	if (!is_new)
	{
		if (!is_lost(slot->file))
			return;
		LWLockAcquire(SLOT_LOCK, LW_SHARED);
		strlcpy(slot->file, name, sizeof(slot->file));
		LWLockRelease(SLOT_LOCK);
	}

	close_journal();
	journal_fd = aig_journal_create(aig_journal_path(MyDatabaseId, name),
									O_WRONLY | O_APPEND | O_EXCL);
	if (journal_fd < 0)
		journal_failed();
	ReserveExternalFD();
	name_unflushed = true;
	aig_wake_launcher();
}

void
aig_journal_write(const pg_uuid_t *call, const JournalRecord *record,
				  bool flush)
{
	if (!holding)
		hold_journal(call);
	if (!aig_write_record(journal_fd, record))
		journal_failed();
	unflushed = true;
	if (flush && !flush_journal())
		journal_failed();
	aig_journal_succeeded();
}

/*
 * Replaces the call's record of intent with a more exact one, while an error
 * is being handled.  It takes no lock, and if it fails the earlier record
 * stands.
 */
void
aig_journal_amend(const AuditRow *row)
{
	JournalRecord record = {InvalidFullTransactionId};

	if (!holding)
		return;
	aig_encode_row(row, &record.encoded);
	if (!aig_write_record(journal_fd, &record))
		slots[compat_backend_number()].wanted = true;
}

/*
 * Takes the listed files away from the backends that are between calls, and
 * returns those that will not grow again.  The directory must have been listed
 * first: a backend names a file in its slot before it creates it, so the slots
 * then account for every file on the list.
 */
List *
aig_claim_journal_files(List *names)
{
	List *busy = NIL;

	LWLockAcquire(SLOT_LOCK, LW_EXCLUSIVE);
	for (Slot *slot = slots; slot < slots + MaxBackends; slot++)
	{
		if (slot->file[0] == '\0' ||
			!list_member(names, makeString(slot->file)))
			continue;
		if (slot->in_call)
		{
			slot->wanted = true;
			busy = lappend(busy, makeString(pstrdup(slot->file)));
		}
		else
			slot->file[0] = '\0';
	}
	LWLockRelease(SLOT_LOCK);
	return list_difference(names, busy);
}
