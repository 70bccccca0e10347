/*
 * trail.h
 *		What verifying, erasing and expiring the trail share.
 */
#ifndef AIG_TRAIL_H
#define AIG_TRAIL_H

#include "audit/internal.h"

#define UNKNOWN_KEY "signed with a key that is not in the key file"

/* archive.c */
#define ARCHIVE_LINK_COLUMNS 2

typedef struct Archive
{
	char *name;
	int64 first; /* the positions that its name gives */
	int64 last;
} Archive;

/* Returns whether to go on. */
typedef bool (*ArchiveVisitor)(const Link *link, const AuditRow *row,
							   void *arg);

extern List *aig_list_archives(void);
extern bool aig_is_shaped_as_archive(const OwnTable *table);
extern void aig_each_archived_row(OwnTable *table, bool in_order,
								  ArchiveVisitor visit, void *arg);

/* cuts.c */
typedef struct Cut
{
	int64 first;
	Link last; /* its position and MAC */
} Cut;

extern List *aig_recorded_cuts(List *archives);
extern int64 aig_archived_through(OwnTable *links, List *cuts);
extern char *aig_head_text(const Link *link);
extern bool aig_read_head(const char *text, Link *link);

/* erased.c */
typedef struct Erasure
{
	pg_uuid_t record; /* the audit row of the act */
	int64 after;	  /* a position that comes before that row's */
} Erasure;

extern void aig_sign_erased_row(AuditRow *row, const Erasure *erasure);
extern const char *aig_problem_with_row(const AuditRow *row, OwnTable *audit,
										int64 archived);

/* expire.c */
extern bool aig_expire_audit(TimestampTz before);

/* scrub.c */
extern bool aig_row_mentions(const AuditRow *row, text *pattern);
extern bool aig_scrub_row(AuditRow *row, text *pattern);

/* verify.c */
extern void aig_require_sound_through(int64 position);

#endif /* AIG_TRAIL_H */
