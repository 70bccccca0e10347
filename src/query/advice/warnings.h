/*
 * warnings.h
 *		What the files that find warnings share.  warnings.c has the map.
 */
#ifndef AIG_WARNINGS_H
#define AIG_WARNINGS_H

#include "policy/meaning.h"
#include "query/advice/advice.h"

typedef struct Warning
{
	const char *code;
	char *message;
	char *hint;
} Warning;

/* A comparison that is right or wrong according to the value compared with. */
typedef struct ValueTest
{
	int param;		   /* the lifted constant, or 0 */
	bool is_list;	   /* that constant is an array of values to test */
	char *label;	   /* of the column; NULL for an expression */
	bool equates;	   /* by = or <> */
	bool pseudonymous; /* what is compared is made of pseudonyms */
	bool ends_day;	   /* the value is the last moment that passes */
	bool any_case;	   /* the column is under upper() or lower() */
	Oid like;		   /* the function, if the value is a pattern */
	Oid code_relid;	   /* the flag or list column, if it is one */
	AttrNumber code_attnum;
} ValueTest;

/* What is kept with a plan. */
struct Advice
{
	List *warnings; /* Warning */
	List *tests;	/* ValueTest, to make of each call's constants */
	List *relids;	/* whose meaning went into it */
};

typedef struct Level Level;

/* What is noted of a source's column. */
#define MARK_KNOWN 0x01	   /* see determine.c */
#define MARK_FIXED 0x02	   /* it has one value in each sum */
#define MARK_TESTED 0x04   /* a condition or a grouping looks at it ... */
#define MARK_LISTED 0x08   /* ... or lets several values pass ... */
#define MARK_EXCLUDED 0x10 /* ... or all but some */

/*
 * One use of a table, or of something with branches: a view, a CTE, or a
 * subquery in FROM or in an expression.  With neither, such as a function or
 * VALUES, nothing is known of it.
 */
typedef struct Source
{
	Level *level;
	Oid relid;					 /* of a table or a view */
	List *branches;				 /* Level; several for a UNION */
	SubLink *link;				 /* if it stands in an expression */
	bool distinct;				 /* a set operation removes its duplicates */
	const TableMeaning *meaning; /* NULL until first asked for */

	int ncolumns;
	uint8 *marks; /* by attribute number */
	bool row_known;
	bool row_fixed;
	Level *chosen;		  /* the branch that the known row comes from */
	AttrNumber bounds[2]; /* columns known to lie below, and above, a value */
} Source;

/* One use of a SELECT. */
struct Level
{
	Query *query;
	Level *outer;	  /* where its outward Vars point */
	Source *owner;	  /* of which it is a branch */
	Source *view;	  /* that the caller named; NULL in the caller's text */
	Source **sources; /* by range table index; NULL for a join */
	List *from;		  /* the same, as a list */
	List *sublinks;	  /* Source */
	List *conditions; /* that WHERE and every ON join by AND */

	/* It and the levels within it are these of Outline.levels. */
	int first;
	int last;
};

typedef struct Outline
{
	Policy *policy;
	Advice *advice;
	List *levels;
	List *views;	/* Relation, open while we point into their definitions */
	int steps_left; /* see aig_step() */
	Level *root;	/* the level of the sum in hand */
	bool learned;
} Outline;

/* An expression, and the level whose Vars it uses. */
typedef struct Place
{
	Level *level;
	Node *node;
} Place;

/* Where a value comes from. */
typedef struct Origin
{
	Source *source;
	AttrNumber attnum;
	Source *named; /* the first table or view on the way there, or NULL */
	AttrNumber named_attnum;
} Origin;

/* A call of sum() or avg(). */
typedef struct Sum
{
	Level *level;
	const char *verb; /* "summed" */
	Node *argument;
	List *groups; /* the expressions that it is grouped or partitioned by */
	List *tests;  /* Place: its FILTER, and the WHENs of its argument */
} Sum;

/* The values that go into an expression. */
typedef struct Operands
{
	bool through_groups; /* look into subqueries that aggregate */
	List *origins;		 /* Origin */
	List *computed;		 /* Origin: the arguments of the ERP's functions */
	List *tests;		 /* Place: the WHENs on the way */
	bool converted;		 /* by one of the ERP's currency functions */
} Operands;

/* What an operator says of its left operand. */
typedef enum Relating
{
	RELATES_OTHERWISE,
	RELATES_EQUAL,
	RELATES_UNEQUAL,
	RELATES_LESS,
	RELATES_AT_MOST,
	RELATES_GREATER,
	RELATES_AT_LEAST,
	RELATES_LIKE
} Relating;

typedef bool (*ColumnVisitor)(Outline *outline, Source *source,
							  AttrNumber attnum, void *context);

/* outline.c */
extern void aig_build_outline(Outline *outline, Query *query);
extern void aig_close_outline(Outline *outline);
extern void aig_warn(List **warnings, const char *code, char *message,
					 char *hint);
extern bool aig_step(Outline *outline);
extern bool aig_is_table(const Source *source);
extern bool aig_is_within(const Source *source, const Level *root);
extern bool aig_merges_rows(const Level *level);
extern Source *aig_sublink_source(const Level *level, const SubLink *link);
extern List *aig_conjuncts(Node *condition);
extern Relating aig_relating(Oid opno);
extern const TableMeaning *aig_meaning(Outline *outline, Oid relid);
extern const TableMeaning *aig_source_meaning(Outline *outline,
											  Source *source);

/* origins.c */
extern Node *aig_strip_casts(Node *node);
extern Source *aig_locate(Place *place, AttrNumber *attnum);
extern Place aig_output(Level *branch, AttrNumber attnum);
extern Origin aig_origin_at(Origin way, Source *source, AttrNumber attnum);
extern bool aig_visit_columns(Outline *outline, Place place,
							  ColumnVisitor visit, void *context);
extern List *aig_origins(Outline *outline, Place place);
extern void aig_find_operands(Outline *outline, Place place, Origin way,
							  Operands *operands);
extern const ColumnMeaning *aig_origin_meaning(Outline *outline,
											   const Origin *origin);
extern char *aig_origin_label(Outline *outline, const Origin *origin);
extern const char *aig_aggregate_name(Oid function);

/* determine.c */
extern void aig_forget(Outline *outline, Level *root);
extern void aig_know_row(Outline *outline, Source *source);
extern void aig_know_values(Outline *outline, Level *level, List *values);
extern void aig_deduce(Outline *outline, List *conditions);
extern List *aig_sources_within(const Outline *outline, const Level *root);

/* fan_out.c, mixed.c, comparisons.c */
extern void aig_check_fan_out(Outline *outline, const Sum *sum);
extern void aig_check_mixing(Outline *outline, const Sum *sum);
extern void aig_check_comparisons(Outline *outline, Level *level);

/* guesses.c */
extern char *aig_pseudonym_in(Outline *outline, Place place);

/* values.c */
extern bool aig_is_text(Oid type);
extern List *aig_members_of(const Const *list);
extern char *aig_text_of(const Const *value);
extern void aig_test_value(Policy *policy, const ValueTest *test,
						   const Const *value, List **warnings);
extern void aig_warn_of_guess(const char *label, List **warnings);
extern void aig_warn_of_day_end(const ValueTest *test, List **warnings);

#endif /* AIG_WARNINGS_H */
