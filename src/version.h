/*
 * version.h
 *		Whether the SQL objects in this database are those of this library.
 */
#ifndef AIG_VERSION_H
#define AIG_VERSION_H

extern bool aig_version_matches(void);
extern void aig_require_matching_version(void);

#endif /* AIG_VERSION_H */
