/*
 * memo.c
 *		Many small conclusions, each kept for as long as its evidence holds.
 *
 * Nothing is freed singly.  A conclusion that is outdated stays where it is,
 * and after MAX_LOADS of them, good or not, the memo starts afresh.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "policy/memo.h"

#define MAX_LOADS 5000

/* In an entry of the hash table, it follows the key. */
typedef struct Conclusion
{
	Evidence *evidence; /* NULL while there is none */
	void *value;
} Conclusion;

static void
start_afresh(Memo *memo)
{
	HASHCTL options = {.keysize = memo->key_size,
					   .entrysize =
						   MAXALIGN(memo->key_size) + sizeof(Conclusion)};

	if (memo->context == NULL)
		memo->context = AllocSetContextCreate(
			TopMemoryContext, "ai_gateway memo", ALLOCSET_SMALL_MINSIZE,
			ALLOCSET_SMALL_INITSIZE, ALLOCSET_DEFAULT_INITSIZE);
	memo->entries = NULL;
	MemoryContextReset(memo->context);
	options.hcxt = memo->context;
	memo->entries = hash_create(memo->name, 16, &options,
								HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	memo->loads = 0;
}

/* The result is good until this memo is next asked. */
void *
aig_recall(Memo *memo, const void *key, MemoLoader load)
{
	Conclusion *known;
	MemoryContext caller;
	Evidence *evidence;
	char *entry;
	bool found;

	if (memo->entries == NULL || memo->loads >= MAX_LOADS)
		start_afresh(memo);
	entry = hash_search(memo->entries, key, HASH_ENTER, &found);
	known = (Conclusion *) (entry + MAXALIGN(memo->key_size));
	if (found && known->evidence != NULL &&
		(memo->key_is_proof || aig_evidence_holds(known->evidence)))
		return known->value;

	known->evidence = NULL;
	memo->loads++;
	caller = MemoryContextSwitchTo(memo->context);
	evidence = aig_new_evidence();
	MemoryContextSwitchTo(caller);

	known->value = load(evidence, key);
	known->evidence = evidence;
	return known->value;
}
