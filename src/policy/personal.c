/*
 * personal.c
 *		Which columns hold personal data, and what an agent gets in their place.
 *
 * schema/privacy/classes.sql has the rules that give a column its class.  What
 * they say of a relation is the same for every agent, so it is asked once, and
 * kept while the site's rules and the dictionary stay as they are.  Nothing is
 * asked for an agent that is shown personal data.
 *
 * A pseudonym is the first 64 bits of SHA-256 over the agent's secret and the
 * value.  The secret has a fixed length and the digest is cut short, so this
 * is as good a keyed function as an HMAC, at half the work.  The column has no
 * part in it: equal values must join wherever they stand.
 */
#include "postgres.h"

#include <openssl/evp.h>

#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "fmgr.h"
#include "parser/parse_func.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "policy/internal.h"
#include "policy/memo.h"

#define PREFIX "ps_"
#define PREFIX_LENGTH (sizeof(PREFIX) - 1)
#define DIGEST_BYTES 8
#define PSEUDONYM_LENGTH (PREFIX_LENGTH + 2 * DIGEST_BYTES)

typedef struct RelationKey
{
	Oid erp;
	Oid relid;
} RelationKey;

static Memo inventory = {"ai_gateway personal columns", sizeof(RelationKey)};

/* Returns a Bitmapset of attribute numbers. */
static void *
load_personal_columns(Evidence *evidence, const void *key)
{
	const RelationKey *relation = key;
	Oid argument = REGCLASSOID;
	Oid function = LookupFuncName(list_make2(makeString(AIG_INTERNAL_SCHEMA),
											 makeString("personal_attnums")),
								  1, &argument, false);
	Row *entry =
		aig_read_row_where(evidence, (Search){relation->erp, "ad_table"},
						   "tablename", get_rel_name(relation->relid));
	Bitmapset *columns = NULL;
	MemoryContext caller;
	List *attnums;
	ListCell *cell;

	/* A view's classes follow from those of whatever lies below it. */
	evidence->rests_on_all = get_rel_relkind(relation->relid) == RELKIND_VIEW;
	aig_evidence_rests_on(evidence, relation->relid);

	/* The function reads these rows again, by the same snapshot. */
	aig_read_rows(evidence, (Search){aig_own_namespace(), "class_override"});
	if (entry != NULL)
		aig_read_rows(evidence,
					  (Search){relation->erp, "ad_column", "ad_table_id",
							   aig_row_id(entry, "ad_table_id")});
	attnums = aig_array_ids(DatumGetArrayTypeP(
		OidFunctionCall1(function, ObjectIdGetDatum(relation->relid))));

	caller = MemoryContextSwitchTo(evidence->context);
	foreach(cell, attnums)
		columns = bms_add_member(columns, lfirst_int(cell));
	MemoryContextSwitchTo(caller);
	return columns;
}

/* The personal columns that the agent is not shown; good until the next use. */
const Bitmapset *
aig_recall_personal_columns(const Policy *policy, Oid relid)
{
	if (policy->grants->personal_data == PERSONAL_SHOWN)
		return NULL;
	return aig_recall(&inventory, &(RelationKey){policy->grants->erp, relid},
					  load_personal_columns);
}

/* The same, as attribute numbers that are good until the end of the call. */
const Bitmapset *
aig_personal_columns(const TablePolicy *policy)
{
	Table *table = (Table *) unconstify(TablePolicy *, policy);
	const Bitmapset *columns;

	if (table->classed_in_call == table->owner->call)
		return table->personal_columns;

	columns = aig_recall_personal_columns(table->owner, policy->relid);
	if (!bms_equal(columns, table->personal_columns))
	{
		MemoryContext caller = MemoryContextSwitchTo(table->context);

		if (table->classed_in_call != 0)
			aig_policy_changed(table->owner);
		table->personal_columns = bms_copy(columns);
		MemoryContextSwitchTo(caller);
	}
	table->classed_in_call = table->owner->call;
	return table->personal_columns;
}

/* A date or an amount has no stand-in that would not be taken for true. */
bool
aig_gives_pseudonyms(const Policy *policy, Oid type)
{
	return policy->grants->personal_data == PERSONAL_PSEUDONYMS &&
		   (type == TEXTOID || type == VARCHAROID || type == BPCHAROID);
}

/*
 * PostgreSQL's own SHA-256 has OpenSSL look the algorithm up for every digest,
 * which takes several times as long as the digest.  So the backend keeps a
 * context of OpenSSL's, in which that is done.
 */
static EVP_MD_CTX *
hash_context(void)
{
	static EVP_MD_CTX *kept;
	EVP_MD_CTX *context;

	if (kept != NULL)
		return kept;
	context = EVP_MD_CTX_new();
	if (context == NULL || !EVP_DigestInit_ex(context, EVP_sha256(), NULL))
	{
		EVP_MD_CTX_free(context);
		elog(ERROR, "could not prepare SHA-256");
	}
	kept = context;
	return kept;
}

/* An empty text stays empty, so that a query can still tell it from others. */
text *
aig_pseudonym(const char *secret, text *value)
{
	EVP_MD_CTX *context = hash_context();
	uint8 digest[EVP_MAX_MD_SIZE];
	char pseudonym[PSEUDONYM_LENGTH];

	if (VARSIZE_ANY_EXHDR(value) == 0)
		return value;
	if (!EVP_DigestInit_ex(context, NULL, NULL) ||
		!EVP_DigestUpdate(context, secret, strlen(secret)) ||
		!EVP_DigestUpdate(context, VARDATA_ANY(value),
						  VARSIZE_ANY_EXHDR(value)) ||
		!EVP_DigestFinal_ex(context, digest, NULL))
		elog(ERROR, "could not compute a pseudonym");

	memcpy(pseudonym, PREFIX, PREFIX_LENGTH);
	hex_encode((const char *) digest, DIGEST_BYTES, pseudonym + PREFIX_LENGTH);
	return cstring_to_text_with_len(pseudonym, PSEUDONYM_LENGTH);
}

/* What the agent gets of a personal text. */
text *
aig_conceal(const Policy *policy, text *value)
{
	const Grants *grants = policy->grants;

	if (grants->personal_data == PERSONAL_SHOWN)
		return value;
	if (grants->pseudonym_secret == NULL)
		return cstring_to_text(MASK_TEXT);
	return aig_pseudonym(grants->pseudonym_secret, value);
}

/* Does the text have something of a pseudonym's form in it? */
bool
aig_contains_pseudonym(const char *string)
{
	while ((string = strstr(string, PREFIX)) != NULL)
	{
		string += PREFIX_LENGTH;
		if (strspn(string, "0123456789abcdef") == 2 * DIGEST_BYTES)
			return true;
	}
	return false;
}
