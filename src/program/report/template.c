/*
 * template.c
 *		Filling a page of HTML with data.
 *
 *	{{name}}				the member "name" of the current object
 *	{{#name}}...{{/name}}	once for each element of an array, once for an
 *							object, and once if it is true
 *
 * An absent member gives nothing.  Strings are always escaped, so no value
 * can become markup; only a cJSON "raw" value is written as it is.
 */
#include "program/report/report.h"

static void
write_escaped(FILE *file, const char *text)
{
	char *visible = visible_text(text, NULL);

	for (const char *c = visible; *c != '\0'; c++)
	{
		if (strchr("<>&\"'", *c) != NULL)
			fprintf(file, "&#%d;", *c);
		else
			fputc(*c, file);
	}
	free(visible);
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

/* "text" follows {{#name}}.  Returns what follows {{/name}}. */
static const char *
write_block(FILE *file, const char *text, const char *name, const cJSON *data)
{
	char *closing = format("{{/%s}}", name);
	const char *end = strstr(text, closing);
	const cJSON *value = json_get(data, name);
	char *block;

	if (end == NULL)
		die("a template lacks %s", closing);
	block = format("%.*s", (int) (end - text), text);
	if (cJSON_IsArray(value))
		for (const cJSON *each = value->child; each; each = each->next)
			write_template(file, block, each);
	else if (cJSON_IsObject(value))
		write_template(file, block, value);
	else if (cJSON_IsTrue(value))
		write_template(file, block, data);
	end += strlen(closing);
	free(block);
	free(closing);
	return end;
}

void
write_template(FILE *file, const char *text, const cJSON *data)
{
	const char *tag;

	while ((tag = strstr(text, "{{")) != NULL)
	{
		const char *end = strstr(tag, "}}");
		char *name;

		if (end == NULL)
			die("a template lacks }}");
		name = format("%.*s", (int) (end - tag - 2), tag + 2);
		fwrite(text, 1, tag - text, file);
		text = end + 2;
		if (*name == '#')
			text = write_block(file, text, name + 1, data);
		else
			write_value(file, json_get(data, name));
		free(name);
	}
	fputs(text, file);
}
