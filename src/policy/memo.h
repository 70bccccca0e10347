/*
 * memo.h
 *		Many small conclusions, each kept for as long as its evidence holds.
 */
#ifndef AIG_MEMO_H
#define AIG_MEMO_H

#include "utils/hsearch.h"

#include "policy/evidence.h"

/* Declare one as static, with the fields before the gap. */
typedef struct Memo
{
	const char *name;
	Size key_size;
	bool key_is_proof; /* so the evidence is not asked */

	MemoryContext context;
	HTAB *entries;
	int loads; /* since the context was last emptied */
} Memo;

/* What it returns must be allocated in evidence->context. */
typedef void *(*MemoLoader)(Evidence *evidence, const void *key);

extern void *aig_recall(Memo *memo, const void *key, MemoLoader load);

#endif /* AIG_MEMO_H */
