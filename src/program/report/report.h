/*
 * report.h
 *		The audit report, as read from the database.
 */
#ifndef AIG_REPORT_H
#define AIG_REPORT_H

#include "program/db/database.h"
#include "program/text/text.h"

typedef struct Section
{
	const char *title;
	const char *sql;
	bool ends_in_note; /* a terminal gets the last column on its own line */
	bool is_for_administrators;
	bool is_from_figures; /* "sql" takes the result of figures_sql */
	PGresult *rows;		  /* NULL if the login may not read it */
} Section;

typedef struct Report
{
	PGresult *chain;   /* one row, with these columns */
	PGresult *totals;  /* one row of numbers */
	PGresult *periods; /* oldest first, with these columns */
	Section *sections; /* ends with an empty one */
} Report;

enum
{
	CHAIN_IS_SOUND,
	CHAIN_STATE,
	CHAIN_HEAD,
	CHAIN_SUBJECT
};

enum
{
	PERIOD_START,
	PERIOD_UNIT,
	PERIOD_CALLS,
	PERIOD_REFUSALS,
	PERIOD_ERRORS
};

#define NOT_FOR_AUDITORS "Only a member of ai_gateway_admin can see this."

/* table.c */
extern bool is_number_column(const PGresult *rows, int column);
extern void print_table(FILE *file, const PGresult *rows, bool ends_in_note);
extern void print_csv_row(FILE *file, const PGresult *rows, bool names);

/* html.c */
extern void write_html(FILE *file, const Report *report);

#endif /* AIG_REPORT_H */
