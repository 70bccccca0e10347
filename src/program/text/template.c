/*
 * template.c
 *		Filling a page of HTML with data.
 *
 *	{{name}}				the member "name" of the current object, or else of
 *							the nearest object around it that has one
 *	{{#name}}...{{/name}}	once for each element of an array, and once for an
 *							object, a number, true or a string that is not empty
 *	{{^name}}...{{/name}}	once if {{#name}} would give nothing
 *
 * An absent member gives nothing.  A block cannot hold another of its name.
 * Strings are always escaped, so no value can become markup; only a cJSON
 * "raw" value is written as it is.
 */
#include "program/text/text.h"

typedef struct Scope
{
	const cJSON *data;
	const struct Scope *outer;
} Scope;

static void write_in_scope(FILE *file, const char *text, const Scope *scope);

static const cJSON *
look_up(const Scope *scope, const char *name)
{
	const cJSON *value = NULL;

	for (; scope != NULL && value == NULL; scope = scope->outer)
		value = json_get(scope->data, name);
	return value;
}

static void
write_escaped_line(FILE *file, const char *line)
{
	char *visible = visible_text(line, NULL);

	for (const char *c = visible; *c != '\0'; c++)
	{
		if (strchr("<>&\"'", *c) != NULL)
			fprintf(file, "&#%d;", *c);
		else
			fputc(*c, file);
	}
	free(visible);
}

/* Line breaks are kept, for the style sheet to show or not. */
static void
write_escaped(FILE *file, const char *text)
{
	char *lines = format("%s", text);

	for (char *rest = lines; rest != NULL;)
	{
		write_escaped_line(file, strsep(&rest, "\n"));
		if (rest != NULL)
			fputc('\n', file);
	}
	free(lines);
}

static void
write_value(FILE *file, const cJSON *value)
{
	if (cJSON_IsString(value))
		write_escaped(file, value->valuestring);
	else if (cJSON_IsNumber(value))
		fprintf(file, "%.15g", value->valuedouble);
	else if (cJSON_IsRaw(value))
		fputs(value->valuestring, file);
}

static bool
is_empty(const cJSON *value)
{
	return value == NULL || cJSON_IsNull(value) || cJSON_IsFalse(value) ||
		   (cJSON_IsArray(value) && value->child == NULL) ||
		   is_equal(cJSON_GetStringValue(value), "");
}

/* "text" follows the tag that opens a block.  Returns what follows its end. */
static const char *
write_block(FILE *file, const char *text, const char *tag, const Scope *scope)
{
	char *closing = format("{{/%s}}", tag + 1);
	const char *end = strstr(text, closing);
	const cJSON *value = look_up(scope, tag + 1);
	char *block;

	if (end == NULL)
		die("a template lacks %s", closing);
	block = format("%.*s", (int) (end - text), text);
	if (*tag == '#' && cJSON_IsArray(value))
		for (const cJSON *each = value->child; each; each = each->next)
			write_in_scope(file, block, &(Scope){each, scope});
	else if (is_empty(value) == (*tag == '^'))
		write_in_scope(file, block, &(Scope){value, scope});
	end += strlen(closing);
	free(block);
	free(closing);
	return end;
}

static void
write_in_scope(FILE *file, const char *text, const Scope *scope)
{
	const char *start;

	while ((start = strstr(text, "{{")) != NULL)
	{
		const char *end = strstr(start, "}}");
		char *tag;

		if (end == NULL)
			die("a template lacks }}");
		tag = format("%.*s", (int) (end - start - 2), start + 2);
		fwrite(text, 1, start - text, file);
		text = end + 2;
		if (*tag == '#' || *tag == '^')
			text = write_block(file, text, tag, scope);
		else
			write_value(file, look_up(scope, tag));
		free(tag);
	}
	fputs(text, file);
}

void
write_template(FILE *file, const char *text, const cJSON *data)
{
	write_in_scope(file, text, &(Scope){data});
}

char *
fill_template(const char *text, const cJSON *data)
{
	char *filled;
	size_t length;
	FILE *file = open_memstream(&filled, &length);

	if (file == NULL)
		die("out of memory");
	write_template(file, text, data);
	if (fclose(file) != 0)
		die("out of memory");
	return filled;
}
