/*
 * closeness.c
 *		How well a stored name answers a search text, quickly enough to ask it
 *		of every row.
 *
 * We may add no index to the ERP's tables, and pg_trgm takes microseconds to
 * compare two names.  So ai_find scans with closeness(), and gives pg_trgm only
 * the best rows.
 *
 * Case and accents are folded away, and the search text is cut into words of
 * letters and digits.  Each word is looked for anywhere in the name, with up to
 * one typo from 4 letters on, and two from 8.  A typo is a wrong, missing or
 * surplus letter, or two that have changed places.
 *
 * All words are looked for in one pass, by the "shift-and" method of Wu and
 * Manber.  Each letter of the search text has one bit of a 64-bit state.  The
 * bit is set if its word, up to that letter, matches what has just been read.
 * There is one such state for each number of typos.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "common/string.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/formatting.h"

#include "query/pipeline.h"

#define MAX_LETTERS 64 /* of a search text; the rest only counts as length */
#define MAX_TYPOS 2
#define LETTERS_PER_TYPO 4
#define MAX_FOLDED                                                            \
	3 /* one character can fold to several, as a ligature does */
#define CACHED_CHARACTERS 509

/* A character's bytes as a number.  BREAK is all that separates words. */
typedef uint32 Letter;
#define BREAK 0

/* What a character folds to, and where the search text has those letters. */
typedef struct Folding
{
	uint32 character;
	int count;
	Letter letters[MAX_FOLDED];
	uint64 places[MAX_FOLDED];
} Folding;

typedef struct Word
{
	uint64 end; /* the bit of its last letter */
	int length;
} Word;

typedef struct Sought
{
	text *source;
	int encoding;
	int length; /* in letters, also those that have no bit */
	Letter letters[MAX_LETTERS];
	uint64 starts; /* the bit of each word's first letter */
	int nwords;
	Word words[MAX_LETTERS];
	Folding cache[CACHED_CHARACTERS];
} Sought;

/* What a pass over a name has found: the bits that were ever set. */
typedef struct Found
{
	uint64 with_typos[MAX_TYPOS + 1];
	uint64 whole; /* as a word of its own, without a typo */
	int length;	  /* of the name, in letters */
} Found;

PG_FUNCTION_INFO_V1(aig_closeness);

/* Reads the character at *at, and steps over it. */
static inline uint32
next_character(int encoding, const char **at, const char *end)
{
	uint32 character = (unsigned char) **at;
	int64 size = IS_HIGHBIT_SET(character)
					 ? Min(pg_encoding_mblen(encoding, *at), end - *at)
					 : 1;

	for (int i = 1; i < size; i++)
		character = character << 8 | (unsigned char) (*at)[i];
	*at += size;
	return character;
}

static char *
without_case_and_accent(const char *character, int size)
{
	static const Oid types[] = {TEXTOID};
	char *plain;

	if (!IS_HIGHBIT_SET(*character))
		return asc_tolower(character, size);

	plain = TextDatumGetCString(OidFunctionCall1(
		aig_own_function("unaccent", lengthof(types), types),
		PointerGetDatum(cstring_to_text_with_len(character, size))));
	return pg_is_ascii(plain)
			   ? asc_tolower(plain, strlen(plain))
			   : str_tolower(plain, strlen(plain), DEFAULT_COLLATION_OID);
}

static bool
separates_words(uint32 character)
{
	return character < 0x80 && !(character >= 'a' && character <= 'z') &&
		   !(character >= '0' && character <= '9');
}

static pg_noinline Folding
fold(const Sought *sought, uint32 character, const char *bytes, int size)
{
	Folding folding = {.character = character};
	const char *at = without_case_and_accent(bytes, size);
	const char *end = at + strlen(at);

	for (; at < end && folding.count < MAX_FOLDED; folding.count++)
	{
		Letter letter = next_character(sought->encoding, &at, end);

		if (separates_words(letter))
			continue;
		folding.letters[folding.count] = letter;
		for (int i = 0; i < Min(sought->length, MAX_LETTERS); i++)
			if (sought->letters[i] == letter)
				folding.places[folding.count] |= UINT64CONST(1) << i;
	}
	return folding;
}

/* The next character, folded.  No text has character 0, the cache's "empty". */
static inline const Folding *
next_folded(Sought *sought, const char **at, const char *end)
{
	const char *start = *at;
	uint32 character = next_character(sought->encoding, at, end);
	Folding *slot = &sought->cache[character % CACHED_CHARACTERS];

	if (unlikely(slot->character != character))
		*slot = fold(sought, character, start, (int) (*at - start));
	return slot;
}

static void
add_letter(Sought *sought, Letter letter, bool starts_word)
{
	unsigned int place = sought->length++;

	if (place >= MAX_LETTERS)
		return;
	sought->letters[place] = letter;
	if (starts_word)
	{
		sought->starts |= UINT64CONST(1) << place;
		sought->nwords++;
	}
	sought->words[sought->nwords - 1].end = UINT64CONST(1) << place;
	sought->words[sought->nwords - 1].length++;
}

static Sought *
prepare(text *source, MemoryContext context)
{
	Sought *sought = MemoryContextAllocZero(context, sizeof(Sought));
	const char *at = VARDATA_ANY(source);
	const char *end = at + VARSIZE_ANY_EXHDR(source);
	Letter previous = BREAK;

	sought->source = MemoryContextAlloc(context, VARSIZE_ANY(source));
	memcpy(sought->source, source, VARSIZE_ANY(source));

	/* SQL_ASCII stores what it is sent, and the ERP sends UTF-8. */
	sought->encoding = GetDatabaseEncoding() == PG_SQL_ASCII
						   ? PG_UTF8
						   : GetDatabaseEncoding();
	while (at < end)
	{
		const Folding *folding = next_folded(sought, &at, end);

		for (int i = 0; i < folding->count; i++)
		{
			if (folding->letters[i] != BREAK)
				add_letter(sought, folding->letters[i], previous == BREAK);
			previous = folding->letters[i];
		}
	}

	/* These were folded before all places were known. */
	memset(sought->cache, 0, sizeof(sought->cache));
	return sought;
}

static Found
scan(Sought *sought, const text *name)
{
	const char *at = VARDATA_ANY(name);
	const char *end = at + VARSIZE_ANY_EXHDR(name);
	const uint64 starts = sought->starts;

	/* The states.  Leaving out a word's first letters takes no reading. */
	uint64 exact = 0;
	uint64 one = starts;
	uint64 two = starts | starts << 1;
	uint64 from_break = 0; /* exact, and since the start of a word */

	/* The states that wait for the second of two exchanged letters. */
	uint64 swap_one = 0;
	uint64 swap_two = 0;
	uint64 may_start = starts;
	Found found = {0};

	while (at < end)
	{
		const Folding *folding = next_folded(sought, &at, end);

		for (int i = 0; i < folding->count; i++)
		{
			uint64 places = folding->places[i];
			uint64 next_exact = exact << 1 | starts;
			uint64 next_one = one << 1 | starts;
			uint64 new_exact = next_exact & places;

			/* The letter is right, wrong, surplus, after a gap, or swapped. */
			uint64 new_one = (next_one & places) | next_exact | exact |
							 new_exact << 1 | (swap_one & places << 1);

			two = (two << 1 & places) | next_one | one | new_one << 1 |
				  (swap_two & places << 1);
			one = new_one;
			exact = new_exact;
			swap_one = next_exact << 1 & places;
			swap_two = next_one << 1 & places;

			found.with_typos[0] |= exact;
			found.with_typos[1] |= one;
			found.with_typos[2] |= two;

			if (folding->letters[i] == BREAK)
				found.whole |= from_break;
			else
				found.length++;
			from_break = ((from_break << 1 & ~starts) | may_start) & places;
			may_start = folding->letters[i] == BREAK ? starts : 0;
		}
	}
	found.whole |= from_break;
	return found;
}

static double
score(const Sought *sought, const Found *found)
{
	int letters = Min(sought->length, MAX_LETTERS);
	int matched = 0;
	int whole = 0;

	for (int i = 0; i < sought->nwords; i++)
	{
		const Word *word = &sought->words[i];
		int allowed = Min(word->length / LETTERS_PER_TYPO, MAX_TYPOS);
		int typos = 0;

		while (typos <= allowed && !(found->with_typos[typos] & word->end))
			typos++;
		if (typos <= allowed)
			matched += word->length - typos;
		if (found->whole & word->end)
			whole += word->length;
	}

	/* Most of the search text must be there, or else most of the name. */
	if (matched * 2 <= letters &&
		(matched < LETTERS_PER_TYPO || matched * 4 < found->length * 3))
		return 0;

	/* Whole words, and then a like length, decide between equal matches. */
	return (8.0 * matched / letters + 1.0 * whole / letters +
			1.0 * Min(found->length, sought->length) /
				Max(found->length, sought->length)) /
		   10;
}

/* closeness(name text, sought text): from 0, for no match, to 1. */
Datum
aig_closeness(PG_FUNCTION_ARGS)
{
	text *source = PG_GETARG_TEXT_PP(1);
	Sought *sought = fcinfo->flinfo->fn_extra;
	Found found;

	if (sought == NULL || VARSIZE_ANY(sought->source) != VARSIZE_ANY(source) ||
		memcmp(sought->source, source, VARSIZE_ANY(source)) != 0)
	{
		fcinfo->flinfo->fn_extra = prepare(source, fcinfo->flinfo->fn_mcxt);
		if (sought != NULL)
		{
			pfree(sought->source);
			pfree(sought);
		}
		sought = fcinfo->flinfo->fn_extra;
	}
	found = scan(sought, PG_GETARG_TEXT_PP(0));
	PG_RETURN_FLOAT8(score(sought, &found));
}
