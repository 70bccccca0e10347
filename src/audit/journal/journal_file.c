/*
 * journal_file.c
 *		The journal as it lies on disk.
 *
 * A file is a series of records: a header, then a row as row.c encodes it.
 * Reading stops at the first record that is incomplete or fails its checksum.
 * The call of such a record returned nothing, unless the power failed before
 * the record was flushed.
 */
#include "postgres.h"

#include <sys/uio.h>

#include "funcapi.h"
#include "miscadmin.h"
#include "port/pg_bswap.h"
#include "port/pg_crc32c.h"
#include "storage/fd.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "audit/internal.h"

/* In network byte order. */
typedef struct RecordHeader
{
	uint64 xid;
	uint32 length;
	pg_crc32c crc; /* of all the rest */
} RecordHeader;

PG_FUNCTION_INFO_V1(aig_journal_status);

static pg_crc32c
checksum(const RecordHeader *header, const StringInfoData *encoded)
{
	pg_crc32c crc;

	INIT_CRC32C(crc);
	COMP_CRC32C(crc, header, offsetof(RecordHeader, crc));
	COMP_CRC32C(crc, encoded->data, encoded->len);
	FIN_CRC32C(crc);
	return pg_hton32(crc);
}

/* False, with errno set, on failure. */
bool
aig_write_record(int fd, const JournalRecord *record)
{
	RecordHeader header = {pg_hton64(U64FromFullTransactionId(record->xid)),
						   pg_hton32(record->encoded.len)};
	struct iovec parts[] = {{&header, sizeof(header)},
							{record->encoded.data, record->encoded.len}};

	header.crc = checksum(&header, &record->encoded);
	errno = ENOSPC; /* which is what a short write means */
	return writev(fd, parts, lengthof(parts)) ==
		   (ssize_t) (sizeof(header) + record->encoded.len);
}

static bool
read_exactly(FILE *file, void *buffer, size_t length)
{
	if (fread(buffer, 1, length, file) == length)
		return true;
	if (ferror(file))
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read the audit journal: %m"));
	return false;
}

bool
aig_read_record(FILE *file, JournalRecord *record)
{
	RecordHeader header;
	uint32 length;

	if (!read_exactly(file, &header, sizeof(header)))
		return false;
	length = pg_ntoh32(header.length);
	if (!AllocSizeIsValid(length))
		return false;

	record->xid = FullTransactionIdFromU64(pg_ntoh64(header.xid));
	record->encoded =
		(StringInfoData){palloc(length), (int) length, (int) length, 0};
	return read_exactly(file, record->encoded.data, length) &&
		   header.crc == checksum(&header, &record->encoded);
}

static bool
is_same_call(const AuditRow *a, const AuditRow *b)
{
	return memcmp(DatumGetUUIDP(a->values[AUDIT_UUID]),
				  DatumGetUUIDP(b->values[AUDIT_UUID]), UUID_LEN) == 0;
}

/*
 * Visits a file's calls, and returns whether it got through them all.  A
 * call's records are adjacent, and only the last counts.  So a record is
 * visited only when the next has been read and belongs to another call.  Two
 * records are thus in memory at a time, each in a context of its own.
 */
bool
aig_each_call(const char *path, CallVisitor visit, void *arg)
{
	FILE *file = AllocateFile(path, PG_BINARY_R);
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext turns[2];
	JournalRecord records[2];
	AuditRow *waiting = NULL;
	bool more = true;

	/* The worker may have finished with a file that another has listed. */
	if (file == NULL && errno == ENOENT)
		return true;
	if (file == NULL)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not open file \"%s\": %m", path));
	for (int i = 0; i < 2; i++)
		turns[i] = AllocSetContextCreate(caller, "ai_gateway journal",
										 ALLOCSET_DEFAULT_SIZES);

	for (int turn = 0; more; turn = 1 - turn)
	{
		AuditRow *row = NULL;

		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(turns[turn]);
		MemoryContextSwitchTo(turns[turn]);
		if (aig_read_record(file, &records[turn]))
			row = aig_decode_row(&records[turn].encoded);

		if (waiting != NULL && (row == NULL || !is_same_call(waiting, row)))
			more = visit(&records[1 - turn], waiting, arg);
		if (row == NULL)
			break;
		waiting = row;
	}
	MemoryContextSwitchTo(caller);
	FreeFile(file);
	return more;
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(strVal(lfirst(a)), strVal(lfirst(b)));
}

/* The names in a directory that have no dot, sorted; NIL if it is missing. */
List *
aig_list_directory(const char *path)
{
	DIR *directory = AllocateDir(path);
	List *names = NIL;
	struct dirent *entry;

	if (directory == NULL && errno == ENOENT)
		return NIL;
	while ((entry = ReadDir(directory, path)) != NULL)
		if (strchr(entry->d_name, '.') == NULL)
			names = lappend(names, makeString(pstrdup(entry->d_name)));
	FreeDir(directory);
	list_sort(names, compare_names);
	return names;
}

/* Oldest first, as their names are UUIDs; tallies come last. */
List *
aig_journal_files(Oid database)
{
	return aig_list_directory(aig_journal_path(database, NULL));
}

/*
 * Renames a file or directory that cannot be replayed, to keep it for the
 * administrator.  aig_list_directory() skips the new name, as it has a dot.
 */
void
aig_set_aside(const char *path, const char *reason)
{
	char *kept =
		psprintf("%s.orphan." INT64_FORMAT, path, GetCurrentTimestamp());

	if (rename(path, kept) == 0)
		ereport(
			LOG,
			errmsg("audit journal \"%s\" was set aside as \"%s\", because %s",
				   path, kept, reason));
}

/* When the oldest file was begun; DT_NOEND if there is none but tallies. */
TimestampTz
aig_oldest_in_journal(void)
{
	List *names = aig_journal_files(MyDatabaseId);
	char *oldest = names != NIL ? strVal(linitial(names)) : "";

	if (strlen(oldest) != JOURNAL_NAME_LENGTH)
		return DT_NOEND;

	/* The first twelve digits are the milliseconds since 1970. */
	return time_t_to_timestamptz(0) +
		   1000 * strtoll(pnstrdup(oldest, 12), NULL, 16);
}

/* journal_status(OUT waiting_files integer, OUT oldest timestamptz) */
Datum
aig_journal_status(PG_FUNCTION_ARGS)
{
	TimestampTz oldest = aig_oldest_in_journal();
	Datum values[] = {
		Int32GetDatum(list_length(aig_journal_files(MyDatabaseId))),
		TimestampTzGetDatum(oldest)};
	bool isnull[] = {false, oldest == DT_NOEND};
	TupleDesc desc;

	get_call_result_type(fcinfo, NULL, &desc);
	PG_RETURN_DATUM(HeapTupleGetDatum(
		heap_form_tuple(BlessTupleDesc(desc), values, isnull)));
}
