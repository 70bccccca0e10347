/*
 * builtins.h
 *		Which of PostgreSQL's own functions and types a caller may use.
 */
#ifndef AIG_BUILTINS_H
#define AIG_BUILTINS_H

/* For the raw parse tree, where a function is still only a name. */
extern bool aig_builtin_name_allowed(const char *name);

/* For the analysed tree.  Both are false for all that initdb did not make. */
extern bool aig_builtin_function_allowed(Oid funcid);
extern bool aig_builtin_type_allowed(Oid typid);

/* matching.c: the same two questions for unaccent() and its like. */
struct FuncCall;
extern bool aig_qualify_matching_call(struct FuncCall *call);
extern bool aig_is_matching_function(Oid funcid);

#endif /* AIG_BUILTINS_H */
