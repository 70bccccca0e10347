/*
 * thousands.c
 *		1234567.891 as 1,234,567.891
 */
#include "program/text/text.h"

char *
with_thousands(const char *number)
{
	size_t first = *number == '-';
	size_t point = first + strspn(number + first, "0123456789");
	char *text = allocate(2 * strlen(number) + 1);
	char *end = text;

	for (size_t i = 0; number[i] != '\0'; i++)
	{
		if (i > first && i < point && (point - i) % 3 == 0)
			*end++ = ',';
		*end++ = number[i];
	}
	return text;
}
