/*
 * internal.h
 *		What the files of audit/ share among themselves.
 */
#ifndef AIG_AUDIT_INTERNAL_H
#define AIG_AUDIT_INTERNAL_H

#include "access/genam.h"
#include "access/transam.h"
#include "lib/stringinfo.h"
#include "nodes/execnodes.h"
#include "storage/latch.h"
#include "storage/lwlock.h"

#include "audit/audit.h"
#include "compat.h"
#include "policy/evidence.h"

/* In the data directory. */
#define OWN_DIRECTORY "ai_gateway"

/* The columns of AIG_QueryAudit.  The numbers are part of what is signed. */
typedef enum AuditColumn
{
	AUDIT_ID,
	AUDIT_UUID,
	AUDIT_CREATED,
	AUDIT_CLIENT,
	AUDIT_ORG,
	AUDIT_CREATED_BY,
	AUDIT_USER,
	AUDIT_ROLE,
	AUDIT_PROVIDER,
	AUDIT_AGENT,
	AUDIT_TOOL,
	AUDIT_SQL,
	AUDIT_PARAMS,
	AUDIT_SECURED_SQL,
	AUDIT_PURPOSE,
	AUDIT_STATUS,
	AUDIT_ERROR_CODE,
	AUDIT_ERROR_MESSAGE,
	AUDIT_ROW_COUNT,
	AUDIT_TIME,
	AUDIT_TABLES,
	AUDIT_ROLLED_BACK,
	AUDIT_BYTES,
	AUDIT_CALLS,
	AUDIT_SESSION,
	AUDIT_ALERT,
	AUDIT_MAC,
	AUDIT_TRUNCATED,
	AUDIT_PARTIAL,
	AUDIT_REDACTED,
	AUDIT_WARNINGS,
	AUDIT_SIGN_IN,
	AUDIT_CLIENT_NAME,
	AUDIT_OAUTH_CLIENT,
	AUDIT_CLIENT_ADDRESS,
	AUDIT_ROWS_READ,
	AUDIT_COLUMNS
} AuditColumn;

typedef struct AuditRow
{
	Datum values[AUDIT_COLUMNS];
	bool isnull[AUDIT_COLUMNS];
} AuditRow;

/* audit.c */
extern pg_uuid_t aig_new_uuid(TimestampTz when);

/* row.c */
extern AuditRow *aig_entry_to_row(const AuditEntry *entry);
extern void aig_row_from_slot(AuditRow *row, TupleTableSlot *slot);
extern void aig_set_column(AuditRow *row, AuditColumn column, Datum value);
extern bool aig_is_row_of(const AuditRow *row, const char *tool);
extern Oid aig_column_type(AuditColumn column);
extern void aig_check_audit_columns(TupleDesc desc);
extern void aig_encode_row(const AuditRow *row, StringInfo out);
extern AuditRow *aig_decode_row(StringInfo encoded);
extern pg_uuid_t aig_first_uuid_at(TimestampTz when);

/* keys.c */
#define MAC_BYTES 36

typedef enum MacPurpose
{
	MAC_ROW = 'R',
	MAC_ERASED = 'E',
	MAC_LINK = 'L',
	MAC_SHIPMENT = 'S',
	MAC_SIGNING_KEY = 'K'
} MacPurpose;

typedef enum MacCheck
{
	MAC_GOOD,
	MAC_BAD,
	MAC_KEY_UNKNOWN
} MacCheck;

extern void aig_keys_init(void);
extern void aig_fill_random(void *bytes, size_t length);
extern void aig_create_keys(void);
extern void aig_read_keys(void);
extern bytea *aig_mac(MacPurpose purpose, const StringInfoData *data);
extern MacCheck aig_check_mac(MacPurpose purpose, const StringInfoData *data,
							  const bytea *mac);

/* table.c */
typedef struct OwnTable
{
	Relation rel;
	TupleTableSlot *slot; /* the row found, or the row to insert */
	Relation uuid_index;
	IndexScanDesc uuid_scan;
	EState *estate;
	ResultRelInfo *target;
} OwnTable;

extern Oid aig_own_relation(const char *name);
extern OwnTable *aig_open_table(const char *name, LOCKMODE mode);
extern bool aig_find_any(OwnTable *table);
extern bool aig_find_by_uuid(OwnTable *table, Datum uuid);
extern bool aig_find_next(OwnTable *table);
extern void aig_insert(OwnTable *table, const Datum *values,
					   const bool *isnull, int count);
extern void aig_update(OwnTable *table, int first, const Datum *values,
					   const bool *isnull, int count);
extern void aig_close_table(OwnTable *table);

/* append.c */
extern void aig_require_sequence_set(void);
extern OwnTable *aig_open_audit(LOCKMODE mode);
extern void aig_append_row(OwnTable *audit, AuditRow *row, StringInfo encoded);

/* erased.c */
extern MacCheck aig_check_row(const AuditRow *row);

/* journal.c, journal_file.c */
#define JOURNAL_NAME_LENGTH (2 * UUID_LEN)

typedef struct JournalRecord
{
	FullTransactionId xid; /* that may hold the row; invalid if none does */
	StringInfoData encoded;
} JournalRecord;

/* Returns whether to go on. */
typedef bool (*CallVisitor)(const JournalRecord *record, AuditRow *row,
							void *arg);

extern char *aig_journal_root;
extern void aig_journal_init(void);
extern char *aig_journal_path(Oid database, const char *name);
extern int aig_journal_create(const char *path, int flags);
extern void aig_journal_write(const pg_uuid_t *call,
							  const JournalRecord *record, bool flush);
extern void aig_journal_amend(const AuditRow *row);
extern void aig_journal_release(void);
extern bool aig_write_record(int fd, const JournalRecord *record);
extern bool aig_read_record(FILE *file, JournalRecord *record);
extern bool aig_each_call(const char *path, CallVisitor visit, void *arg);
extern void aig_set_aside(const char *path, const char *reason);
extern List *aig_list_directory(const char *path);
extern List *aig_journal_files(Oid database);
extern TimestampTz aig_oldest_in_journal(void);
extern List *aig_claim_journal_files(List *names);
extern LWLock *aig_tally_lock(void);

/* faults.c */
extern void aig_faults_request_memory(void);
extern void aig_faults_attach_memory(void);
extern void aig_log_journal_fault(const char *directory);
pg_noreturn extern void aig_journal_failed(void);
extern void aig_journal_succeeded(void);
extern bool aig_can_list_journal(const char *directory);

/* tally.c */
extern bool aig_is_tally(const char *name);
extern void aig_close_tallies(bool all);
extern bool aig_has_journal_file(const char *name);

/* requests.c */
extern void aig_requests_request_memory(void);
extern void aig_requests_attach_memory(void);
extern void aig_wake_launcher(void);
extern void aig_become_launcher(void);
extern void aig_become_worker(void);
extern List *aig_requesting_databases(void);
extern bool aig_accept_requests(void);
extern void aig_finish_requests(void);

/* chain.c */
typedef struct Link
{
	int64 position; /* from 1; 0 for the chain's beginning */
	int64 audit_id;
	pg_uuid_t audit_uuid;
	char mac[MAC_BYTES];
} Link;

typedef struct Chain
{
	OwnTable *table;
	Link head;
} Chain;

/*
 * A condition for aig_each_audit_row().  The inner query needs only the two
 * indexes on UUIDs.  It misses a row without one, which cannot be genuine.
 */
#define UNSEALED_ROWS                                                                   \
	"aig_queryaudit_uu IN (SELECT u.aig_queryaudit_uu FROM ai_gateway.aig_queryaudit u" \
	" WHERE NOT EXISTS (SELECT FROM ai_gateway.audit_chain c WHERE c.audit_uu = u.aig_queryaudit_uu))"

extern OwnTable *aig_open_links(LOCKMODE mode);
extern void aig_each_link(OwnTable *links, ScanDirection direction,
						  bool (*visit)(const Link *link, void *arg),
						  void *arg);
extern Link aig_end_of_chain(OwnTable *links, ScanDirection direction);
extern void aig_link_contents(const Link *previous, const Link *link,
							  const AuditRow *row, StringInfo out);
extern Chain *aig_open_chain(void);
extern void aig_extend_chain(Chain *chain, const AuditRow *row);
extern void aig_each_audit_row(const char *condition,
							   bool (*visit)(const AuditRow *row, void *arg),
							   void *arg);

/* replay.c */
extern bool aig_replay_file(const char *path, bool raises_alerts);
extern bool aig_file_is_pending(const char *path);
extern void aig_seal_strays(void);

/* leavers.c */
extern void aig_replay_refusal(const AuditRow *row);

/* drop_guard.c */
extern void aig_drop_guard_init(void);

/* ship.c */
extern bool aig_send_file(const char *path);
extern bool aig_file_has_arrived(const char *path);

/* primary.c */
extern void aig_primary_init(void);
extern void aig_send_to_primary(StringInfo shipment);
extern void aig_leave_primary(TimestampTz made_by);

/* once.c */
extern void aig_forget_old_uses(void);

/* launcher.c */
extern void aig_register_launcher(void);
extern void aig_reload_if_asked(void);

#endif /* AIG_AUDIT_INTERNAL_H */
