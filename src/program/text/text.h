/*
 * text.h
 *		Showing people text that a model or the ERP wrote.
 */
#ifndef AIG_TEXT_H
#define AIG_TEXT_H

#include "program/program.h"

/* visible.c */
extern char *visible_text(const char *text, int *width);

/* thousands.c */
extern char *with_thousands(const char *number);

/* template.c */
extern void write_template(FILE *file, const char *text, const cJSON *data);
extern char *fill_template(const char *text, const cJSON *data);

#endif /* AIG_TEXT_H */
