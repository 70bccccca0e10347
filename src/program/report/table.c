/*
 * table.c
 *		Rows for a terminal, and for a spreadsheet.
 *
 * An agent wrote some of the text, so none of it may act on its reader.
 */
#include <sys/param.h>

#include "program/report/report.h"

#define INT8OID 20
#define INT4OID 23
#define NUMERICOID 1700

bool
is_number_column(const PGresult *rows, int column)
{
	Oid type = PQftype(rows, column);

	return type == INT8OID || type == INT4OID || type == NUMERICOID;
}

/* Row -1 has the names. */
static const char *
cell(const PGresult *rows, int row, int column)
{
	return row < 0 ? PQfname(rows, column) : PQgetvalue(rows, row, column);
}

static void
print_row(FILE *file, const PGresult *rows, int row, const int *widths,
		  int columns)
{
	for (int column = 0; column < columns; column++)
	{
		int width;
		char *text = visible_text(cell(rows, row, column), &width);
		int padding = widths[column] - width;

		if (is_number_column(rows, column))
			fprintf(file, "  %*s%s", padding, "", text);
		else
			fprintf(file, "  %s%*s", text, column < columns - 1 ? padding : 0,
					"");
		free(text);
	}
	fputc('\n', file);
}

void
print_table(FILE *file, const PGresult *rows, bool ends_in_note)
{
	int columns = PQnfields(rows) - (ends_in_note ? 1 : 0);
	int *widths = allocate(columns * sizeof(int));

	for (int row = -1; row < PQntuples(rows); row++)
		for (int column = 0; column < columns; column++)
		{
			int width;

			free(visible_text(cell(rows, row, column), &width));
			widths[column] = MAX(widths[column], width);
		}

	print_row(file, rows, -1, widths, columns);
	for (int row = 0; row < PQntuples(rows); row++)
	{
		print_row(file, rows, row, widths, columns);
		if (ends_in_note)
		{
			char *note = visible_text(cell(rows, row, columns), NULL);

			fprintf(file, "      %s\n", note);
			free(note);
		}
	}
	free(widths);
}

/*
 * The first row, or the names.  A spreadsheet would run text that starts as a
 * formula, so an apostrophe goes before it.
 */
void
print_csv_row(FILE *file, const PGresult *rows, bool names)
{
	for (int column = 0; column < PQnfields(rows); column++)
	{
		const char *text = cell(rows, names ? -1 : 0, column);
		char first = text[strspn(text, " \t\r\n")];

		fputs(column > 0 ? "," : "", file);
		if (*text == '\0' || is_number_column(rows, column))
		{
			fputs(text, file);
			continue;
		}
		fputs(first != '\0' && strchr("=+-@", first) ? "\"'" : "\"", file);
		for (; *text != '\0'; text++)
			fputs(*text == '"' ? "\"\"" : (char[]){*text, '\0'}, file);
		fputc('"', file);
	}
	fputs("\r\n", file);
}
