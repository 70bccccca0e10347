/*
 * adviser.h
 *		What the gate does for the query path, which cannot take a tool's rights.
 */
#ifndef AIG_ADVISER_H
#define AIG_ADVISER_H

/* sql_tools.c: an Adviser; see query/query.h. */
extern char *aig_advise(const char *function, const char *name,
						const char *sources);

#endif /* AIG_ADVISER_H */
