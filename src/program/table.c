/*
 * table.c
 *		Rows for a terminal, and for a spreadsheet.
 *
 * An agent wrote some of the text, so none of it may act on its reader.
 */
#include <limits.h>
#include <sys/param.h>
#include <wchar.h>
#include <wctype.h>

#include "report.h"

#define MAX_WIDTH 100

#define INT8OID 20
#define INT4OID 23
#define NUMERICOID 1700

bool
is_number_column(const PGresult *rows, int column)
{
	Oid type = PQftype(rows, column);

	return type == INT8OID || type == INT4OID || type == NUMERICOID;
}

/*
 * Returns the width.  Without a file it only measures.  What moves the cursor
 * or turns the text around becomes a blank.
 */
static int
print_up_to(FILE *file, const char *text, int max_width)
{
	mbstate_t state = {0};
	const char *end = text + strlen(text);
	int width = 0;

	while (text < end && width < max_width)
	{
		wchar_t character;
		size_t length = mbrtowc(&character, text, end - text, &state);
		bool is_visible =
			length <= 4 && iswprint(character) && wcwidth(character) > 0;

		if (length > 4)
			break;
		if (file != NULL)
			fwrite(is_visible ? text : " ", 1, is_visible ? length : 1, file);
		width += is_visible ? wcwidth(character) : 1;
		text += length;
	}
	return width;
}

void
print_text(FILE *file, const char *text)
{
	print_up_to(file, text, INT_MAX);
}

/* Row -1 has the names. */
static const char *
cell(const PGresult *rows, int row, int column)
{
	return row < 0 ? PQfname(rows, column) : PQgetvalue(rows, row, column);
}

void
print_table(FILE *file, const PGresult *rows)
{
	int columns = PQnfields(rows);
	int *widths = allocate(columns * sizeof(int));

	for (int row = -1; row < PQntuples(rows); row++)
		for (int column = 0; column < columns; column++)
			widths[column] =
				MAX(widths[column],
					print_up_to(NULL, cell(rows, row, column), MAX_WIDTH));

	for (int row = -1; row < PQntuples(rows) && PQntuples(rows) > 0; row++)
	{
		for (int column = 0; column < columns; column++)
		{
			int padding =
				widths[column] -
				print_up_to(NULL, cell(rows, row, column), MAX_WIDTH);
			bool is_number = is_number_column(rows, column);

			fprintf(file, "  %*s", is_number ? padding : 0, "");
			print_up_to(file, cell(rows, row, column),
						column < columns - 1 ? MAX_WIDTH : INT_MAX);
			fprintf(file, "%*s",
					is_number || column == columns - 1 ? 0 : padding, "");
		}
		fputc('\n', file);
	}
	if (PQntuples(rows) == 0)
		fputs("  None.\n", file);
	free(widths);
}

/* The first row, or the names.  A spreadsheet would run text that starts as a
 * formula. */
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
