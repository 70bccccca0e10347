/*
 * costly_rules.h
 *		Which built-ins are costly, and what a call of each may cost.
 */
#ifndef AIG_COSTLY_RULES_H
#define AIG_COSTLY_RULES_H

#include "fmgr.h"
#include "nodes/primnodes.h"

/*
 * Most costly functions go through one argument, the pattern, once for each
 * unit of another, the subject.  At worst they take
 *
 *		rate * subject_size(subject) * pattern_size(pattern)
 *
 * nanoseconds.  The others have only "estimate", in the same unit.
 */
typedef struct CostModel
{
	double rate;
	double (*subject_size)(Datum value);
	double (*pattern_size)(Datum value);
	double (*estimate)(FunctionCallInfo fcinfo);
} CostModel;

typedef struct CostRule
{
	Oid funcid;
	const char *name; /* as a caller writes it */
	const CostModel *model;
	int subject; /* argument numbers, from 0; they may be equal */
	int pattern;
} CostRule;

/* Ends with a rule whose funcid is InvalidOid. */
extern const CostRule aig_cost_rules[];

extern const CostRule *aig_cost_rule(Oid funcid);
extern bool aig_pattern_is_cheap(const CostRule *rule, Node *pattern);
extern void aig_check_cost(const CostRule *rule, FunctionCallInfo fcinfo);
extern void aig_check_tsquery_input(FunctionCallInfo fcinfo);
extern void aig_check_json_path(Datum path, Datum document, int variables);

#endif /* AIG_COSTLY_RULES_H */
