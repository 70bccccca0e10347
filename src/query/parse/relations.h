/*
 * relations.h
 *		Figure relations: named SELECTs that a query reads as it would tables.
 */
#ifndef AIG_RELATIONS_H
#define AIG_RELATIONS_H

#include "query/pipeline.h"

/* What the expansions of one statement share. */
typedef struct Expansions
{
	int text_length; /* in bytes; a location past it is in a definition */
	int count;
	List *arguments; /* the raw expression that each $1 stands for */
} Expansions;

/* One reference to a relation. */
typedef struct Expansion
{
	char *name;
	Node *argument;	  /* as the referrer wrote it, or NULL */
	Node *definition; /* SelectStmt */
	Alias *mark;
	bool is_exempt; /* it is every_allocation or every_rate */
} Expansion;

/* relations.c: in the raw tree */
extern Expansion *aig_expand_relation(Expansions *all, Node *item,
									  Expansion *within, int position);
extern Node *aig_relation_argument(const Expansions *all, ParseState *pstate,
								   const ParamRef *ref);
extern bool aig_qualify_missing_rate(FuncCall *call);
extern bool aig_is_reserved_alias(const Alias *alias);
extern bool aig_is_exempt_alias(const Alias *alias);

/* relations.c: in the analysed tree */
extern bool aig_is_expansion(const Query *query);
extern const char *aig_relation_name(const RangeTblEntry *rte);
extern bool aig_relation_needs_fence(const RangeTblEntry *rte);
extern void aig_require_closed_relation(const RangeTblEntry *rte);
extern bool aig_is_missing_rate(Oid funcid);

/* names.c */
extern void aig_check_and_expand(Pipeline *pipeline, Node *statement,
								 Expansions *expansions);

#endif /* AIG_RELATIONS_H */
