/*
 * audit.h
 *		The record that every call leaves.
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
	const char *agent;
	const char *tool;
	const char *sql;
	Jsonb *params;
	const char *secured_sql;
	const char *purpose;
	const char *status;
	const char *error_code;
	const char *error_message;
	int64 row_count;
	int64 elapsed_us;
	List *tables;
} AuditEntry;

extern pg_uuid_t aig_new_uuid(TimestampTz when);
extern void aig_audit(const AuditEntry *entry);

#endif /* AIG_AUDIT_H */
