/*
 * audit.h
 *		The record that every call leaves.
 *
 * A call's row goes into the caller's transaction (append.c), which the caller
 * can roll back.  So it also goes into the journal, a set of files outside any
 * transaction (journal/).  A background worker "replays" those files: once a
 * call's transaction has ended, it inserts the row if that is missing.  It
 * then "seals" the row, by adding a link for it to a hash chain (chain/),
 * which verify_audit() checks.  Rows and links carry a MAC, a message
 * authentication code, made with a key that is in no table.
 *
 * A standby can insert nothing, so it has only the journal, and "ships" that
 * to the primary (shipping/).  The rows and the chain together are the
 * "trail".
 */
#ifndef AIG_AUDIT_H
#define AIG_AUDIT_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"
#include "utils/jsonb.h"
#include "utils/uuid.h"

/* A row of AIG_QueryAudit.  NULL pointers and NO_ID are stored as NULL. */
typedef struct AuditEntry
{
	pg_uuid_t uuid;
	TimestampTz created;
	int32 client_id;
	int32 user_id;
	int32 created_by;
	int32 role_id;
	int32 agent_id;
	int32 session_id;
	const char *login;
	const char *tool;
	const char *sql;
	Jsonb *params;
	const char *secured_sql;
	const char *purpose;
	const char *status;
	const char *error_code;
	const char *error_message;
	int64 row_count;
	int64 bytes;
	int64 elapsed_us;
	List *tables; /* String */
	Jsonb *rows_read;
	bool alert;

	/* What a result that was given out said of itself; lists of String. */
	bool truncated;
	List *partial;
	List *redacted;
	List *warnings;

	/* Of a call with a person's token. */
	int32 sign_in_id; /* NO_ID unless the token and its sign-in were alive */
	const char *client_name;
	const char *oauth_client;
	const char *client_address;

	/* Not stored: much of the result will leave before the commit. */
	bool must_flush;
} AuditEntry;

/*
 * Whose calls are counted together: a login's own, or a person's, through any
 * portal and in any role.
 */
typedef struct Account
{
	Oid login;		 /* InvalidOid for a person */
	int32 person_id; /* NO_ID for a login */
} Account;

#define IsPersons(account) (!OidIsValid((account).login))

/* The rows, bytes and running time that a login has used since some time. */
typedef struct Spending
{
	int64 rows;
	int64 bytes;
	int64 time_us;
} Spending;

/* audit.c */
extern void aig_audit_init(void);
extern AuditEntry aig_new_entry(const char *login, const char *tool);
extern void aig_audit_intent(const AuditEntry *entry);
extern void aig_audit(const AuditEntry *entry);
extern void aig_audit_doomed(const AuditEntry *entry);
extern void aig_audit_without_journal(const AuditEntry *entry);

/* append.c */
extern bool aig_try_to_lock_audit(void);

/* row.c */
extern char *aig_join_strings(List *strings, const char *separator);

/* tally.c */
extern void aig_audit_tally(AuditEntry *entry, Account account);

/* leavers.c */
extern void aig_end_refused_sign_in(const AuditEntry *entry);

/* spending.c */
extern Spending aig_audited_spending(Account account, const char *login,
									 int32 agent_id, TimestampTz since,
									 TimestampTz until);

/* journal.c */
extern void aig_journal_request_memory(void);
extern void aig_journal_attach_memory(void);

/* requests.c */
extern void aig_seal_waiting(void);

/* once.c */
#define AIG_ONCE_MEMORY_SECONDS 600
extern bool aig_was_used(const char *name);
extern bool aig_first_use(const char *name);

/* keys.c */
extern char *aig_signing_key(const char *source);
extern char *aig_hmac_hex(const char *key, const char *data, size_t length);

#endif /* AIG_AUDIT_H */
