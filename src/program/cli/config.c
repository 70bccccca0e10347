/*
 * config.c
 *		"ai-gateway config": the configuration as a file.
 *
 * The database writes, reads and applies the file; see schema/config/.  Here
 * its bytes become text, and its changes are printed.
 */
#include <errno.h>
#include <iconv.h>

#include "program/db/database.h"
#include "program/text/text.h"

#define MAX_FILE_BYTES (16 * 1024 * 1024)
#define EXIT_DIFFERENT 5

/* The columns of apply_config() and diff_config(). */
enum
{
	ACTION,
	SECTION,
	NAME,
	SETTING,
	OLD_VALUE,
	NEW_VALUE,
	WIDENS
};

/* Up to MAX_FILE_BYTES, followed by a NUL. */
static char *
read_bytes(const char *path, size_t *length)
{
	FILE *file = is_equal(path, "-") ? stdin : fopen(path, "rb");
	char *bytes = allocate(MAX_FILE_BYTES + 1);

	if (file != NULL)
		*length = fread(bytes, 1, MAX_FILE_BYTES + 1, file);
	if (file == NULL || ferror(file))
		die("could not read \"%s\": %s", path, strerror(errno));
	if (*length > MAX_FILE_BYTES)
		die("\"%s\" is larger than 16 MB. Split it by section.", path);
	fclose(file);
	bytes[*length] = '\0';
	return bytes;
}

/* A file is UTF-8, unless its byte order mark says UTF-16. */
static char *
read_text(const char *path)
{
	size_t left;
	char *bytes = read_bytes(path, &left);
	bool is_utf16 =
		starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF");
	iconv_t decoder = iconv_open("UTF-8", is_utf16 ? "UTF-16" : "UTF-8");
	size_t room = 2 * left;
	char *text = allocate(room + 1);
	char *in = bytes;
	char *out = text;
	int line = 1;

	if (starts_with(bytes, "\uFEFF"))
	{
		in += strlen("\uFEFF");
		left -= strlen("\uFEFF");
	}
	iconv(decoder, &in, &left, &out, &room);
	*out = '\0';
	if (left > 0 || text + strlen(text) != out)
	{
		for (const char *c = text; *c != '\0'; c++)
			line += *c == '\n';
		die("line %d of \"%s\" is not UTF-8 text. Save the file as UTF-8.",
			line, path);
	}
	iconv_close(decoder);
	free(bytes);
	return text;
}

static void
print_field(const char *before, const PGresult *changes, int row, int column)
{
	char *visible;

	if (PQgetisnull(changes, row, column))
		return;
	visible = visible_text(PQgetvalue(changes, row, column), NULL);
	printf("%s%s", before, visible);
	free(visible);
}

static bool
field_is(const PGresult *changes, int row, int column, const char *value)
{
	return is_equal(PQgetvalue(changes, row, column), value);
}

static int
count_rows(const PGresult *changes, int column, const char *value)
{
	int count = 0;

	for (int row = 0; row < PQntuples(changes); row++)
		count += field_is(changes, row, column, value);
	return count;
}

static void
print_change(const PGresult *changes, int row)
{
	printf("%-6s %s", PQgetvalue(changes, row, ACTION),
		   PQgetvalue(changes, row, SECTION));
	print_field(" (", changes, row, NAME);
	putchar(')');
	print_field(" ", changes, row, SETTING);

	if (field_is(changes, row, ACTION, "keep"))
		fputs(PQgetisnull(changes, row, SETTING)
				  ? ": not in the file; --prune removes it"
				  : ": only alter_agent() undoes a revocation",
			  stdout);
	else if (!field_is(changes, row, ACTION, "remove"))
	{
		print_field(": ", changes, row, OLD_VALUE);
		print_field(PQgetisnull(changes, row, OLD_VALUE) ? ": " : " -> ",
					changes, row, NEW_VALUE);
	}
	puts(field_is(changes, row, WIDENS, "t") ? "  [widens access]" : "");
}

static void
print_changes(const PGresult *changes, bool are_made)
{
	int count = PQntuples(changes) - count_rows(changes, ACTION, "keep");
	bool has_new_agent = false;

	for (int row = 0; row < PQntuples(changes); row++)
	{
		print_change(changes, row);
		has_new_agent |= field_is(changes, row, ACTION, "add") &&
						 field_is(changes, row, SECTION, "agents");
	}
	if (count == 0)
		puts("Nothing to change.");
	else
		printf("Changes %s: %d. Widening access: %d.\n",
			   are_made ? "made" : "to make", count,
			   count_rows(changes, WIDENS, "t"));
	if (has_new_agent && are_made)
		puts(
			"Give each new agent its password with SELECT ai_gateway.rotate_password('NAME').");
	close_output(stdout, NULL);
}

static PGconn *
connect_as_administrator(void)
{
	bool is_administrator;

	return connect_as_person("ai_gateway_admin", "manage the configuration",
							 &is_administrator);
}

/* The output is opened last, so that a failure leaves an old file whole. */
static int
export_config(void)
{
	PGconn *connection = connect_as_administrator();
	PGresult *result =
		query_or_die(connection, "SELECT ai_gateway.export_config()", 0, NULL);
	FILE *file = open_output(options.output);

	fprintf(file, "%s\n", PQgetvalue(result, 0, 0));
	close_output(file, options.output);
	PQclear(result);
	PQfinish(connection);
	return EXIT_SUCCESS;
}

int
run_config(void)
{
	bool applies = is_equal(options.action, "apply");
	char *text;
	PGconn *connection;
	PGresult *changes;
	bool differs;

	if (is_equal(options.action, "export"))
		return export_config();

	text = read_text(options.file);
	connection = connect_as_administrator();
	changes = query_or_die(
		connection,
		applies ? "SELECT * FROM ai_gateway.apply_config($1, $2)"
				: "SELECT * FROM ai_gateway.diff_config($1, $2)",
		2, (const char *[]){text, options.prune ? "true" : "false"});
	execute(connection, applies ? "COMMIT" : "ROLLBACK");
	print_changes(changes, applies);
	differs = PQntuples(changes) > 0;
	PQclear(changes);
	PQfinish(connection);
	free(text);
	return options.check && differs ? EXIT_DIFFERENT : EXIT_SUCCESS;
}
