/*
 * spending.c
 *		What the audit says that a login or a person has been given.
 *
 * The daily budgets are counted in shared memory, which a restart empties.
 * The counts then start from what this file adds up.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "audit/internal.h"

static bool
has_id(const AuditRow *row, AuditColumn column, int32 id)
{
	return !row->isnull[column] && DatumGetInt32(row->values[column]) == id;
}

static bool
is_charged_to(const AuditRow *row, Account account, const char *login,
			  int32 agent_id)
{
	if (IsPersons(account))
		return !row->isnull[AUDIT_SIGN_IN] &&
			   has_id(row, AUDIT_CREATED_BY, account.person_id);
	return has_id(row, AUDIT_PROVIDER, agent_id) &&
		   strcmp(TextDatumGetCString(row->values[AUDIT_AGENT]), login) == 0;
}

static void
add_row(Spending *spending, const AuditRow *row)
{
	spending->rows += DatumGetInt64(row->values[AUDIT_ROW_COUNT]);
	spending->bytes += DatumGetInt64(row->values[AUDIT_BYTES]);
	spending->time_us +=
		(int64) (1000 * DatumGetFloat8(DirectFunctionCall1(
							numeric_float8, row->values[AUDIT_TIME])));
}

/* "login" and "agent_id" are those of the account, unless it is a person's. */
Spending
aig_audited_spending(Account account, const char *login, int32 agent_id,
					 TimestampTz since, TimestampTz until)
{
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "ai_gateway spending", ALLOCSET_DEFAULT_SIZES);
	pg_uuid_t first = aig_first_uuid_at(since);
	Spending spending = {0};
	OwnTable *audit;
	Relation index;
	IndexScanDesc scan;
	ScanKeyData key;

	/* After a crash, the last calls are still in the journal. */
	if (aig_journal_files(MyDatabaseId) != NIL)
		aig_seal_waiting();

	/* The lock comes first; see policy/snapshot.c. */
	audit = aig_open_audit(AccessShareLock);
	PushActiveSnapshot(GetLatestSnapshot());
	index = index_open(aig_own_relation("aig_queryaudit_by_uuid"),
					   AccessShareLock);
	scan = compat_index_beginscan(audit->rel, index, GetActiveSnapshot(), 1);
	ScanKeyInit(&key, 1, BTGreaterEqualStrategyNumber, F_UUID_GE,
				UUIDPGetDatum(&first));
	index_rescan(scan, &key, 1, NULL, 0);
	while (index_getnext_slot(scan, ForwardScanDirection, audit->slot))
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);
		AuditRow row;

		CHECK_FOR_INTERRUPTS();
		aig_row_from_slot(&row, audit->slot);
		if (is_charged_to(&row, account, login, agent_id) &&
			DatumGetTimestampTz(row.values[AUDIT_CREATED]) < until)
			add_row(&spending, &row);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
	}
	index_endscan(scan);
	index_close(index, NoLock);
	aig_close_table(audit);
	PopActiveSnapshot();
	return spending;
}
