/*
 * erased.c
 *		The signature of a row, which may have had a text erased from it.
 *
 * A link covers its row's MAC, so that MAC must stay if the chain and its
 * saved heads are to hold.  An erasure therefore adds to it:
 *
 *		the first MAC | the erasure's UUID | a position | a second MAC
 *
 * The second covers all before it, and the row as it now reads.  Only erase.c
 * makes one, and only for a row that was sound until then.  A later erasure
 * replaces all but the first MAC.
 *
 * The UUID is that of the audit row which records the erasure.  Without that
 * row the second MAC counts for nothing, so neither a rollback nor cutting off
 * the chain's tail gives an erasure that is not on record.  The record is not
 * looked for once the chain has been archived past the position, which is
 * where the chain ended at the time.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "utils/builtins.h"

#include "audit/chain/trail.h"

#define PREAMBLE_BYTES (MAC_BYTES + UUID_LEN + (int) sizeof(int64))

static bytea *
as_bytea(const char *bytes, int length)
{
	return (bytea *) cstring_to_text_with_len(bytes, length);
}

/* What the second MAC covers. */
static void
erased_contents(const char *preamble, const AuditRow *row, StringInfo out)
{
	aig_encode_row(row, out);
	appendBinaryStringInfo(out, preamble, PREAMBLE_BYTES);
}

void
aig_sign_erased_row(AuditRow *row, const Erasure *erasure)
{
	StringInfoData signature;
	StringInfoData contents;

	initStringInfo(&signature);
	appendBinaryStringInfo(
		&signature, VARDATA_ANY(DatumGetByteaPP(row->values[AUDIT_MAC])),
		MAC_BYTES);
	appendBinaryStringInfo(&signature, (const char *) erasure->record.data,
						   UUID_LEN);
	pq_sendint64(&signature, erasure->after);
	erased_contents(signature.data, row, &contents);
	appendBinaryStringInfo(&signature, VARDATA(aig_mac(MAC_ERASED, &contents)),
						   MAC_BYTES);
	aig_set_column(row, AUDIT_MAC,
				   PointerGetDatum(as_bytea(signature.data, signature.len)));
}

/* NULL unless the row is signed as one that was erased from. */
static char *
preamble_of(const AuditRow *row)
{
	bytea *mac;

	if (row->isnull[AUDIT_MAC])
		return NULL;
	mac = DatumGetByteaPP(row->values[AUDIT_MAC]);
	return VARSIZE_ANY_EXHDR(mac) == PREAMBLE_BYTES + MAC_BYTES
			   ? VARDATA_ANY(mac)
			   : NULL;
}

MacCheck
aig_check_row(const AuditRow *row)
{
	char *preamble = preamble_of(row);
	StringInfoData contents;

	if (preamble != NULL)
	{
		erased_contents(preamble, row, &contents);
		return aig_check_mac(MAC_ERASED, &contents,
							 as_bytea(preamble + PREAMBLE_BYTES, MAC_BYTES));
	}
	aig_encode_row(row, &contents);
	return aig_check_mac(MAC_ROW, &contents,
						 row->isnull[AUDIT_MAC]
							 ? NULL
							 : DatumGetByteaPP(row->values[AUDIT_MAC]));
}

static bool
is_on_record(char *preamble, OwnTable *audit, int64 archived)
{
	StringInfoData fields = {preamble, PREAMBLE_BYTES, PREAMBLE_BYTES,
							 MAC_BYTES};
	Datum uuid = PointerGetDatum(pq_getmsgbytes(&fields, UUID_LEN));
	AuditRow record;

	if (!aig_find_by_uuid(audit, uuid))
		return pq_getmsgint64(&fields) < archived;
	aig_row_from_slot(&record, audit->slot);
	return !DatumGetBool(record.values[AUDIT_ROLLED_BACK]) &&
		   aig_check_row(&record) != MAC_BAD;
}

/*
 * What is wrong with a row, or NULL.  "audit" is open for our own searches, so
 * the row must not be in its slot.
 */
const char *
aig_problem_with_row(const AuditRow *row, OwnTable *audit, int64 archived)
{
	MacCheck check = aig_check_row(row);
	char *preamble = preamble_of(row);

	if (check != MAC_GOOD)
		return check == MAC_BAD ? "edited" : UNKNOWN_KEY;
	if (preamble != NULL && !is_on_record(preamble, audit, archived))
		return "edited by an erasure that is not on record";
	return NULL;
}
