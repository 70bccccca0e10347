/*
 * append.c
 *		Numbering, signing and inserting an audit row.
 *
 * Each row carries its own MAC, so that a genuine row can be told from a
 * forged one before it is in the chain.  That matters after a restore, since
 * the newest rows of any dump have no links yet.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/sequence.h"
#include "storage/lmgr.h"
#include "utils/rel.h"

#include "audit/internal.h"
#include "version.h"

#define ID_SEQUENCE "aig_queryaudit_id_seq"

/*
 * Refuses calls while a dump is being restored.  Such a call would take a row
 * number that the dump needs, and the whole table would fail to load; it could
 * also be answered before the masks are back.  A restore sets the sequence
 * after it has loaded all tables, so an unused sequence is the sign.
 */
void
aig_require_sequence_set(void)
{
	static Oid used_sequence;
	Oid relid = aig_own_relation(ID_SEQUENCE);
	OwnTable *sequence;
	bool is_called;
	bool isnull;

	if (relid == used_sequence)
		return;
	sequence = aig_open_table(ID_SEQUENCE, AccessShareLock);
	is_called =
		aig_find_any(sequence) &&
		DatumGetBool(slot_getattr(sequence->slot, SEQ_COL_CALLED, &isnull));
	aig_close_table(sequence);
	if (!is_called)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the gateway is being restored, or has no agents yet"),
			errhint(
				"Retry later, or ask the administrator to run ai_gateway.create_agent()."));
	used_sequence = relid;
}

/* Without waiting.  A read-only transaction inserts no row, and needs no lock. */
bool
aig_try_to_lock_audit(void)
{
	return XactReadOnly ||
		   ConditionalLockRelationOid(aig_own_relation("aig_queryaudit"),
									  RowExclusiveLock);
}

OwnTable *
aig_open_audit(LOCKMODE mode)
{
	OwnTable *audit;

	aig_require_matching_version();
	audit = aig_open_table("aig_queryaudit", mode);
	aig_check_audit_columns(RelationGetDescr(audit->rel));
	return audit;
}

/* Numbers, signs and inserts the row, and returns its encoding as well. */
void
aig_append_row(OwnTable *audit, AuditRow *row, StringInfo encoded)
{
	int64 id = nextval_internal(aig_own_relation(ID_SEQUENCE), false);

	aig_set_column(row, AUDIT_ID, Int64GetDatum(id));
	aig_encode_row(row, encoded);
	aig_set_column(row, AUDIT_MAC, PointerGetDatum(aig_mac(MAC_ROW, encoded)));
	aig_insert(audit, row->values, row->isnull, AUDIT_COLUMNS);
}
