/*
 * report.h
 *		The audit report, as read from the database.
 */
#ifndef AIG_REPORT_H
#define AIG_REPORT_H

#include "database.h"

typedef struct Section
{
	const char *title;
	const char *sql;
	bool is_for_administrators;
	PGresult *rows; /* NULL if the login may not read it */
} Section;

typedef struct Report
{
	PGresult *chain;   /* one row, with these columns */
	PGresult *periods; /* start, calls, refusals */
	Section *sections; /* ends with an empty one */
} Report;

enum
{
	CHAIN_IS_SOUND,
	CHAIN_STATE,
	CHAIN_HEAD,
	CHAIN_SUBJECT
};

#define NOT_FOR_AUDITORS "Only a member of ai_gateway_admin can see this."

/* table.c */
extern bool is_number_column(const PGresult *rows, int column);
extern void print_text(FILE *file, const char *text);
extern void print_table(FILE *file, const PGresult *rows);
extern void print_csv_row(FILE *file, const PGresult *rows, bool names);

/* html.c */
extern void write_html(FILE *file, const Report *report);

#endif /* AIG_REPORT_H */
