/*
 * append.c
 *		Numbering, signing and inserting an audit row.
 *
 * Each row carries its own MAC, so that a true row can be told from a forged
 * one before it is in the chain, as the newest rows of any dump are not.
 */
#include "postgres.h"

#include "commands/sequence.h"
#include "utils/rel.h"

#include "audit/internal.h"

OwnTable *
aig_open_audit(LOCKMODE mode)
{
	OwnTable *audit = aig_open_table("aig_queryaudit", mode);

	aig_check_audit_columns(RelationGetDescr(audit->rel));
	return audit;
}

/* Returns the row's encoding as well. */
void
aig_append_row(OwnTable *audit, AuditRow *row, StringInfo encoded)
{
	int64 id =
		nextval_internal(aig_own_relation("aig_queryaudit_id_seq"), false);

	aig_set_column(row, AUDIT_ID, Int64GetDatum(id));
	aig_encode_row(row, encoded);
	aig_set_column(row, AUDIT_MAC, PointerGetDatum(aig_mac(MAC_ROW, encoded)));
	aig_insert(audit, row->values, row->isnull, AUDIT_COLUMNS);
}

MacCheck
aig_check_row(const AuditRow *row)
{
	StringInfoData encoded;

	aig_encode_row(row, &encoded);
	return aig_check_mac(MAC_ROW, &encoded,
						 row->isnull[AUDIT_MAC]
							 ? NULL
							 : DatumGetByteaPP(row->values[AUDIT_MAC]));
}
