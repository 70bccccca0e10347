/*
 * digits.c
 *		Reading the database's JSON with every digit of its numbers.
 *
 * cJSON's numbers are doubles.  Here each becomes a "raw" value with the text
 * that it was written as: they come in the text in the order of the tree.
 */
#include "program/console/console.h"

#define NUMBER_CHARACTERS "+-.0123456789eE"

/* From a place outside any string, the next number or else the text's end. */
static const char *
next_number(const char *text)
{
	for (;; text++)
	{
		text += strcspn(text, "\"-0123456789");
		if (*text != '"')
			return text;
		for (text++; *text != '"'; text++)
		{
			text += *text == '\\';
			if (*text == '\0')
				return text;
		}
	}
}

/* Returns where in the text the value's numbers end. */
static const char *
restore_digits(cJSON *value, const char *text)
{
	if (cJSON_IsNumber(value))
	{
		const char *number = next_number(text);

		text = number + strspn(number, NUMBER_CHARACTERS);
		value->type = cJSON_Raw;
		value->valuestring = format("%.*s", (int) (text - number), number);
	}
	for (cJSON *child = value->child; child != NULL; child = child->next)
		text = restore_digits(child, text);
	return text;
}

/* cJSON cannot read a long number, so it gets a copy with a 0 for each. */
static char *
with_zeros(const char *text)
{
	char *copy = format("%s", text);

	for (const char *at = next_number(text); *at != '\0'; at = next_number(at))
	{
		size_t length = strspn(at, NUMBER_CHARACTERS);

		memset(copy + (at - text), ' ', length);
		copy[at - text] = '0';
		at += length;
	}
	return copy;
}

/* NULL if it is not JSON, or is more than cJSON can read. */
cJSON *
json_parse_exactly(const char *text)
{
	char *shape = with_zeros(text);
	cJSON *json = cJSON_Parse(shape);

	free(shape);
	if (json != NULL)
		restore_digits(json, text);
	return json;
}
